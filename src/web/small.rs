//! The small wasm module, which is all that a report on OpenCL C needs.

mod allocator;
mod convert;
mod inspect;
mod panic;

use clscope::report::Inspector;

const INSPECTOR: Inspector = Inspector::SMALL;
const READS_CLINFO: bool = false;

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
}
