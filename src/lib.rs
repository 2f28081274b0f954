//! clscope's core: a compiler of OpenCL C, CUDA and WGSL, models of GPUs, and the OpenCL object model.
//!
//! This crate has the jobs that users ask for, as plain data: [`report`], [`suggest`], [`launch`], [`tune`], [`emit`] and
//! [`functions`]. The layers below them are crates of their own, exported here. `docs/architecture.md` has the map.

pub mod emit;
pub mod functions;
pub mod launch;
pub mod report;
mod single_kernel;
pub mod suggest;
pub mod tune;

pub use clscope_base::{json, text};
pub use clscope_predict as predict;
pub use {clscope_backend as backend, clscope_cl as cl, clscope_compiler as compiler, clscope_device as device};
