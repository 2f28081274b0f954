//! Devices as data, and what each would answer about a kernel.
//!
//! A [`Profile`] describes a device. A [`KernelModel`] is one kernel on one profile, and the tables in [`query`] turn
//! both into the answers of OpenCL's info calls. Nothing here touches a GPU or knows of handles, wgpu or JavaScript.

mod adapter;
pub mod clinfo;
pub mod estimate;
mod figure;
pub mod kernel;
mod models;
pub mod occupancy;
mod profile;
pub mod query;
mod relatives;
pub mod usage;
mod validate;
pub mod vendor;

pub use adapter::AdapterFacts;
pub use figure::{Figure, Origin};
pub use kernel::{KernelModel, LaunchError, Overrides, RegisterCounts};
pub use profile::*;

/// Why a device could not be found or loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeviceError {
    #[error("unknown device `{id}`; {} {}", if *near { "did you mean" } else { "the devices are" }, names.join(", "))]
    Unknown { id: String, names: Vec<&'static str>, near: bool },
    #[error("the `webgpu` device needs a WebGPU adapter, and there is none; `webgpu-baseline` needs no GPU")]
    NoAdapter,
    #[error("the profile is not JSON: {0}")]
    Syntax(String),
    #[error("bad profile: `{field}`: {problem}")]
    Field { field: String, problem: String },
    #[error("cannot import clinfo's output: {0}")]
    Import(String),
}

impl DeviceError {
    fn field(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Field { field: field.into(), problem: problem.into() }
    }
}
