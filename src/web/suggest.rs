//! The export that suggests a launch.

use wasm_bindgen::prelude::*;

use crate::attachments::{JsAttachment, copy_attachment};
use crate::convert::{Exported, from_js, includes, profile};
use clscope::suggest::{self, Chosen};

/// Gives the launch as JSON. `chosen` is JSON too, and names its large arrays among `attachments`.
#[wasm_bindgen]
pub fn suggest_launch(
    file: &[u8],
    #[wasm_bindgen(unchecked_param_type = "data.ReportOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
    chosen: &[u8],
    attachments: Vec<JsAttachment>,
) -> Exported<String> {
    let chosen = Chosen { json: chosen, attachments: attachments.iter().map(copy_attachment).collect() };
    Ok(suggest::suggest_launch(
        crate::INSPECTOR.compiler,
        file,
        &profile(device)?,
        &from_js(options)?,
        chosen,
        &includes(read),
    )?)
}
