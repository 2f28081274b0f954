//! The C++ of CUDA.

mod behaviour;
mod host;
mod kernels;
mod limits;
mod programs;
mod support;
