//! The wasm module that is all that a report on WGSL needs.

mod allocator;
mod convert;
mod inspect;
mod panic;

use clscope::report::Inspector;

const INSPECTOR: Inspector = Inspector::WGSL;

/// wasm-bindgen calls this when the module is instantiated.
fn main() {
    panic::report_to_host();
}
