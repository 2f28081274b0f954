//! The wasm module of a page that runs OpenCL C with no GPU. It takes the place of both the small and the full one.

mod allocator;
mod attachments;
mod clock;
mod contents;
mod convert;
mod inspect;
mod panic;
mod predict;
mod result;
mod runtime;
mod suggest;
mod wasm_engine;

use clscope::report::Inspector;

const INSPECTOR: Inspector = Inspector::SMALL;

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
    wasm_engine::install();
}
