//! The wasm module that is all that a report on CUDA needs. It also compiles CUDA for the full module.

mod allocator;
mod convert;
mod inspect;
mod panic;

use wasm_bindgen::prelude::*;

use clscope::compiler::transfer;
use clscope::report::Inspector;

const INSPECTOR: Inspector = Inspector::CUDA;

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
}

/// Answers a request of `borrowed_cuda.rs`.
#[wasm_bindgen]
pub fn compile_for_full(
    request: &[u8],
    #[wasm_bindgen(unchecked_param_type = "(path: string) => Uint8Array | undefined")] read: JsValue,
) -> Vec<u8> {
    transfer::answer(request, &convert::includes(read))
}
