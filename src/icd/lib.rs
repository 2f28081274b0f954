//! The native driver: OpenCL's C entry points as an installable client driver (`cl_khr_icd`).
//!
//! It only translates. What it checks are C's own mistakes, such as a null pointer or a count without a list; every
//! other rule is in [`clscope::cl`]. No panic crosses the boundary.
//!
//! # Safety
//!
//! A pointer from the application is trusted exactly as far as the OpenCL specification requires it to be valid.
//! Handles are the exception: they are looked up, never followed.

#![expect(unsafe_code, reason = "C passes raw pointers")]
#![expect(unsafe_op_in_unsafe_fn, reason = "each entry point is one unsafe operation, under the contract above")]
#![expect(non_snake_case, reason = "entry points keep their names in C")]

mod c;
mod call;
mod capture;
mod context;
mod devices;
mod dispatch;
mod driver;
mod event;
mod handles;
mod image_commands;
mod info;
mod kernel;
mod map;
mod memory;
mod probe;
mod program;
mod transfer;
mod webgpu;
