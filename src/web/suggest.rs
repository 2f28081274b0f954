//! The export that chooses default arguments.

use wasm_bindgen::prelude::*;

use crate::convert::{Exported, from_js, includes, profile, to_js};
use clscope::launch;

#[wasm_bindgen(unchecked_return_type = "LaunchArgument[]")]
pub fn suggest_arguments(
    file: &[u8],
    #[wasm_bindgen(unchecked_param_type = "data.ReportOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "readonly number[]")] global: &JsValue,
) -> Exported<JsValue> {
    let global: Vec<u64> = from_js(global).map_err(|error| error.within("`global`"))?;
    Ok(to_js(&launch::suggest_arguments(file, &*profile(device)?, &from_js(options)?, &global, &includes(read))?)?)
}
