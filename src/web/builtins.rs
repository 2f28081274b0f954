//! The list of OpenCL C's built-in functions, which the module for WGSL lacks.

use wasm_bindgen::prelude::*;

use crate::convert::{Exported, to_js};

#[wasm_bindgen(unchecked_return_type = "data.Builtin[]")]
pub fn builtins() -> Exported<JsValue> {
    Ok(to_js(&clscope::report::builtins())?)
}
