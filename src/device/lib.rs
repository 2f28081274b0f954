//! Devices as data, and what each would answer about a kernel. Nothing here touches a GPU or knows of handles, wgpu or
//! JavaScript.
//!
//! | Module | Job |
//! |---|---|
//! | `profile`, `validate` | A [`Profile`] describes one device. |
//! | `models`, `relatives`, `adapter`, [`clinfo`] | Profiles come from our JSON files, an architecture's name, the live adapter or clinfo's output. |
//! | [`estimate`], [`vendor`] | A kernel's registers and memory, its [`usage`], are predicted from its IR or read from a vendor's compiler. |
//! | [`occupancy`] | Each vendor's rule says how many work-groups fit on a compute unit. |
//! | [`kernel`] | A [`KernelModel`] puts these together for one kernel on one device. |
//! | [`query`] | Tables turn a profile and a kernel model into the answers of OpenCL's info calls. |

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
pub use models::DeviceFile;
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
