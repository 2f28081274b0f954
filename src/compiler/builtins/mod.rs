//! OpenCL C's built-in functions: their signatures, and what each call becomes in the IR.

mod signature;

pub use signature::*;
