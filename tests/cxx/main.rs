//! The C++ of CUDA.

mod behaviour;
mod kernels;
mod limits;
mod programs;
mod support;
