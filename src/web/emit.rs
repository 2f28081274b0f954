//! The exports that translate kernels to WGSL.

use wasm_bindgen::prelude::*;

use crate::convert::{Exported, from_js, includes, profile, to_js};

#[wasm_bindgen(unchecked_return_type = "data.EmitResult")]
pub fn emit(
    file: &[u8],
    #[wasm_bindgen(unchecked_param_type = "data.ReportOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
) -> Exported<JsValue> {
    Ok(to_js(&clscope::emit::emit(
        crate::INSPECTOR.compiler,
        file,
        &profile(device)?,
        &from_js(options)?,
        &includes(read),
    )?)?)
}

#[wasm_bindgen(unchecked_return_type = "functions.FunctionFile")]
pub fn describe_functions(
    file: &[u8],
    #[wasm_bindgen(unchecked_param_type = "data.ReportOptions")] options: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ReadHeader")] read: JsValue,
    #[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] device: &JsValue,
) -> Exported<JsValue> {
    let (profile, options) = (profile(device)?, from_js(options)?);
    Ok(to_js(&clscope::functions::describe(crate::INSPECTOR.compiler, file, &profile, &options, &includes(read))?)?)
}
