//! The reports that people read, as plain data.
//!
//! Whatever is wrong with the input is a diagnostic in the report. Only an option that no input could make right is an
//! error.

mod advice;
mod catalogue;
mod cuda;
mod inspector;
mod kernel;
mod layout;
mod options;
mod portability;
mod program;
mod shader;
mod type_layout;
mod warnings;

use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

pub use advice::{Advice, AdviceKind};
pub use catalogue::{Builtin, QueryDescription, builtins, queries};
pub use inspector::Inspector;
pub use kernel::KernelReport;
pub(crate) use options::Request;
pub use options::{InspectOptions, InvalidOption};
pub use type_layout::TypeLayout;

use crate::compiler::Includes;
use crate::compiler::diagnostic::{LocatedDiagnostic, Place};
use crate::device::{Driver, Limits, Profile, RegisterFile, SubGroups, Unit};

pub const REPORT_VERSION: u32 = 1;

/// What a device's driver would say of the kernels in one file. If the source has errors, it has diagnostics and no
/// kernels.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    /// The device that the answers are for.
    pub device: DeviceSummary,
    /// What the file turned out to be. Absent if it could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(
        feature = "typescript",
        ts(
            optional,
            type = r#""opencl" | "wgsl" | "cuda" | "amd-code-object" | "amd-listing" | "amd-remarks" | "ptxas-log""#
        )
    )]
    pub language: Option<&'static str>,
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// The name of every kernel of the program, even if the `kernel` option leaves it out of `kernels`.
    pub kernel_names: Vec<String>,
    pub kernels: Vec<KernelReport>,
    /// True if the source is a whole CUDA program, which `runProgram` can run. Otherwise absent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub has_main: bool,
    /// If the source is JavaScript, TypeScript or a web page, the compute shaders in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub shaders: Option<Vec<EmbeddedShader>>,
}

/// A shader in a script's strings.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct EmbeddedShader {
    /// The build option `-shader=NAME` chooses it.
    pub name: String,
    pub position: Option<Place>,
    /// Whether the report is about this one.
    pub chosen: bool,
}

impl EmbeddedShader {
    fn all_of(compilation: &crate::compiler::Compilation) -> Option<Vec<Self>> {
        let all = compilation.embedded_shaders.iter().map(|shader| Self {
            name: shader.name.clone(),
            position: Place::of(shader.span, &compilation.sources),
            chosen: shader.is_chosen,
        });
        Some(all.collect::<Vec<_>>()).filter(|all| !all.is_empty())
    }
}

/// One source on many devices.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Comparison {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    /// A report for each device, without `portability` advice.
    pub reports: Vec<Report>,
}

/// A device, with the limits that views draw against.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DeviceSummary {
    /// The short name by which options choose the device, such as `amd-gfx906`.
    pub id: String,
    pub name: String,
    pub vendor: String,
    pub kind: DeviceKind,
    /// If the device was read from a file that lists several GPUs, a sentence that says which was taken and what the
    /// others are.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub choice: Option<String>,
    /// Whether its profile has the speeds that `predict` needs.
    pub timed: bool,
    pub limits: Limits,
    pub sub_groups: SubGroups,
    /// Absent where the hardware is unknown, as on WebGPU.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub unit: Option<Unit>,
    /// Absent where the hardware is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub registers: Option<RegisterFile>,
}

/// Whether a device is the WebGPU adapter of this machine, the simulator, or a model of some GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    Live,
    Simulator,
    Model,
}

/// The device that a result is for.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DeviceName {
    /// The short name by which options choose the device, such as `webgpu`.
    pub id: String,
    pub name: String,
}

impl DeviceName {
    pub fn of(profile: &Profile) -> Self {
        Self { id: profile.id.clone(), name: profile.name.clone() }
    }
}

/// A JSON object that keeps the order of a query table.
#[derive(Clone, Debug)]
pub struct ByName<T>(pub Vec<(&'static str, T)>);

impl<T: Serialize> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // As a struct's fields, the names become JavaScript strings only once.
        let mut fields = serializer.serialize_struct("ByName", self.0.len())?;
        self.0.iter().try_for_each(|(name, value)| fields.serialize_field(name, value))?;
        fields.end()
    }
}

impl DeviceSummary {
    pub fn of(profile: &Profile) -> Self {
        let kind = if profile.is_live() {
            DeviceKind::Live
        } else if profile.driver == Driver::Simulator {
            DeviceKind::Simulator
        } else {
            DeviceKind::Model
        };
        Self {
            id: profile.id.clone(),
            name: profile.name.clone(),
            vendor: profile.vendor.clone(),
            kind,
            choice: profile.choice.clone(),
            timed: profile.speed.is_some(),
            limits: profile.limits.clone(),
            sub_groups: profile.sub_groups.clone(),
            unit: profile.unit.clone(),
            registers: profile.registers.clone(),
        }
    }
}

/// The simulator and every model.
pub fn devices() -> Vec<DeviceSummary> {
    Profile::models().map(|profile| DeviceSummary::of(&profile)).collect()
}

/// What a driver would say of the kernels in `file`: a source, an AMD code object or bundle, or what a vendor's
/// compiler printed.
///
/// A vendor's output chooses its own device, unless it also has code for `profile`.
pub fn inspect(
    file: &[u8],
    profile: &Arc<Profile>,
    options: &InspectOptions,
    includes: &dyn Includes,
) -> Result<Report, InvalidOption> {
    Inspector::FULL.inspect(file, profile, options, includes)
}

/// [`inspect`] on each of `profiles`, or, for a vendor's output, on each device that it has code for. An option that a
/// device cannot follow, such as a sub-group size that it lacks, is left out for that device.
pub fn compare(
    file: &[u8],
    profiles: &[Arc<Profile>],
    options: &InspectOptions,
    includes: &dyn Includes,
) -> Result<Comparison, InvalidOption> {
    Inspector::FULL.compare(file, profiles, options, includes)
}
