//! Turns a kernel's IR into the code that the simulator runs. That happens once for each kernel, so this crate is built for
//! size, where the simulator is built for speed.
//!
//! 1. [`prepare`] extracts one kernel's IR, and optimises it unless it is to be checked. `host_arithmetic` and
//!    [`image_formats`] are its own passes.
//! 2. [`lower`] flattens the IR into a [`program`]: a list of steps on registers, which the interpreter takes.
//! 3. [`wasm`] turns a program that has much to do into WebAssembly.
//!
//! [`conventions`] has what that code and the simulator must agree on.

pub mod conventions;
mod host_arithmetic;
pub mod image_formats;
pub mod lower;
pub mod prepare;
pub mod program;
pub mod wasm;
