//! The export that predicts a launch's time.

use std::sync::Arc;

use wasm_bindgen::prelude::*;

use crate::attachments::{JsAttachment, copy_attachment};
use crate::convert::{Exported, includes, profile, to_js};
use clscope::launch::{self, Launch};

/// `json` names its large arrays among `attachments`.
#[wasm_bindgen(unchecked_return_type = "data.Prediction")]
pub fn predict(
    json: &[u8],
    attachments: Vec<JsAttachment>,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
) -> Exported<JsValue> {
    let launch = Launch::with_attachments(json, None, attachments.iter().map(copy_attachment).collect())?;
    Ok(to_js(&launch::predict(&launch, &profile(device)?, Some(Arc::new(includes(read))), crate::INSPECTOR.compiler)?)?)
}
