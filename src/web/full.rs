//! The full wasm module: everything that the small one has, and running kernels.
//!
//! Exports only translate: `pkg/src` is their one caller, and the rules live in the other crates.

mod allocator;
mod attachments;
mod borrowed_cuda;
mod builtins;
mod clock;
mod contents;
mod convert;
mod emit;
mod gpu;
mod inspect;
mod objects;
mod panic;
mod predict;
mod result;
mod runtime;
mod suggest;
mod tune;
mod wasm_engine;

use clscope::report::Inspector;

const INSPECTOR: Inspector = Inspector::full(borrowed_cuda::COMPILER);

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
    wasm_engine::install();
}
