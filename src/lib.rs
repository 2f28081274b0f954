//! clscope's core: an OpenCL C and WGSL compiler, models of GPUs, and the OpenCL object model.
//!
//! Dependencies point inward, in the order of the modules below. `docs/architecture.md` has the map.

mod sort;
pub mod text;

pub mod compiler;

pub mod device;

pub mod backend;

pub mod cl;

#[cfg(feature = "execute")]
pub mod emit;
pub mod launch;
pub mod report;

#[cfg(feature = "icd")]
mod icd;
#[cfg(feature = "web")]
mod web;
