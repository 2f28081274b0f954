//! The OpenCL C front end.

mod behaviour;
mod doubles;
mod kernels;
mod limits;
mod programs;
mod support;
mod syntax;
