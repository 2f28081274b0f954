//! The large arrays of a launch, which travel beside its JSON.

use wasm_bindgen::prelude::*;

use clscope::cl::Scalar;
use clscope::launch::Attachment;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** An array that a launch's JSON names by its index. Without an `element`, it is plain bytes. */
export type Attachment = { bytes: Uint8Array; element?: data.ScalarType };
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Attachment")]
    pub type JsAttachment;

    #[wasm_bindgen(method, getter)]
    fn bytes(this: &JsAttachment) -> Vec<u8>;

    #[wasm_bindgen(method, getter)]
    fn element(this: &JsAttachment) -> Option<String>;
}

pub fn copy_attachment(array: &JsAttachment) -> Attachment {
    Attachment { element: array.element().and_then(|name| Scalar::from_name(&name)), bytes: array.bytes() }
}
