//! The reports that people read, as plain data. `pkg/src/report.ts` has the same shapes for TypeScript.
//!
//! Whatever is wrong with the input is a diagnostic in the report. Only an option that no input could make right is an
//! error.

mod advice;
mod catalogue;
mod inspector;
mod kernel;
mod layout;
mod options;
mod portability;
mod program;

use std::sync::Arc;

use serde::{Serialize, Serializer};

pub use advice::{Advice, AdviceKind};
pub use catalogue::{QueryDescription, queries};
pub use inspector::Inspector;
pub use kernel::KernelReport;
pub(crate) use options::Request;
pub use options::{InspectOptions, InvalidOption};

use crate::compiler::Includes;
use crate::compiler::diagnostic::LocatedDiagnostic;
use crate::device::{Driver, Limits, Profile, RegisterFile, SubGroups, Unit};

pub const REPORT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub version: u32,
    pub device: DeviceSummary,
    /// Absent if the input could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<&'static str>,
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// Also those that the `kernel` option leaves out.
    pub kernel_names: Vec<String>,
    pub kernels: Vec<KernelReport>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub version: u32,
    pub reports: Vec<Report>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceSummary {
    pub id: String,
    pub name: String,
    pub vendor: String,
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<String>,
    pub limits: Limits,
    pub sub_groups: SubGroups,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub registers: Option<RegisterFile>,
}

/// A JSON object that keeps the order of a query table.
#[derive(Clone, Debug)]
pub struct ByName<T>(pub Vec<(&'static str, T)>);

impl<T: Serialize> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl DeviceSummary {
    pub fn of(profile: &Profile) -> Self {
        let kind = match profile.driver {
            _ if profile.is_live() => "live",
            Driver::Simulator => "simulator",
            _ => "model",
        };
        Self {
            id: profile.id.clone(),
            name: profile.name.clone(),
            vendor: profile.vendor.clone(),
            kind,
            choice: profile.choice.clone(),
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
