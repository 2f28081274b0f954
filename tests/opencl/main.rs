//! The OpenCL C front end.

mod behaviour;
mod kernels;
mod limits;
mod programs;
mod support;
