//! The compiler: three languages, one IR, its passes and analyses, and the WGSL writer.
//!
//! It knows nothing of wgpu, OpenCL objects or devices: all it is told of a device is a [`Target`].
//!
//! [`compile`] is the way in. It runs [`preprocess`] and [`opencl`], or [`wgsl`], and gives an [`ir::Module`] with its
//! [`diagnostic`]s. [`passes`] rewrite a module, [`analysis`] measures one, and [`wgsl_out`] translates a kernel to WGSL.

pub mod analysis;
pub mod builtins;
mod compile;
pub mod cuda;
mod data_type;
pub mod diagnostic;
pub mod embedded;
pub mod ir;
pub mod kernel;
pub mod literal;
pub mod opencl;
pub mod options;
mod pages;
pub mod passes;
pub mod preprocess;
mod python;
mod rewrite;
pub mod source;
pub mod survey;
mod target;
pub mod texture;
pub mod transfer;
pub mod wgsl;
pub mod wgsl_out;
mod words;

pub use compile::*;
pub use target::*;
