//! The small wasm module, which is all that a report on OpenCL C needs.

mod allocator;
mod builtins;
mod convert;
mod inspect;
mod panic;

use clscope::report::Inspector;

const INSPECTOR: Inspector = Inspector::SMALL;

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
}
