use wasm_bindgen::prelude::*;

use super::convert::{from_js, includes, profile, to_js};
use crate::convert::Exported;

#[wasm_bindgen]
pub fn emit(file: &[u8], options: &JsValue, read: JsValue, device: &JsValue) -> Exported<JsValue> {
    Ok(to_js(&clscope::emit::emit(file, &profile(device)?, &from_js(options)?, &includes(read))?)?)
}
