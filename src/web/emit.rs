use wasm_bindgen::prelude::*;

use super::convert::{from_js, includes, profile, to_js};
use crate::cl::Result;

#[wasm_bindgen]
pub fn emit(file: &[u8], options: &JsValue, read: JsValue, device: &JsValue) -> Result<JsValue> {
    to_js(&crate::emit::emit(file, &profile(device)?, &from_js(options)?, &includes(read))?)
}
