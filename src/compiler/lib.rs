//! The compiler: two front ends, one IR, its passes and analyses, and the WGSL writer.
//!
//! It knows nothing of wgpu, OpenCL objects or devices: all it is told of a device is a [`Target`].

pub mod analysis;
pub mod builtins;
mod compile;
pub mod diagnostic;
pub mod ir;
pub mod kernel;
mod literal;
pub mod opencl;
pub mod options;
pub mod passes;
pub mod preprocess;
pub mod source;
mod target;
pub mod wgsl_in;
pub mod wgsl_out;

pub use compile::*;
pub use target::*;
