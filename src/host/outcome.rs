//! The result of a program. Its serialised form is the JSON of `clscope run FILE.cu --json`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cuda::Captured;
use crate::record::{ProgramFinding, ProgramLaunch, TimelineEntry};
use clscope::compiler::diagnostic::LocatedDiagnostic;
use clscope::launch::Verdict;
use clscope::report::DeviceName;

/// What a whole program printed and did.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ProgramResult", optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    /// The device that the program saw. Each launch says where it ran.
    pub device: DeviceName,
    pub stdout: String,
    pub stderr: String,
    /// As a shell gives it: 139 after a wild access, 134 after `abort`, and 137 past one of clscope's limits.
    pub exit_code: u8,
    /// Why the program did not end by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    pub launches: Vec<ProgramLaunch>,
    /// In the order of the calls.
    pub timeline: Vec<TimelineEntry>,
    /// How many later calls the timeline has no room for.
    pub timeline_omitted: u64,
    /// The mistakes that `check` found in the host's code and in the kernels. Empty without it.
    pub findings: Vec<ProgramFinding>,
    /// The warnings and notes of the build and the run. Without `check`, they include the mistakes that a plain run sees.
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// How the result compares with `expect`, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The files that the program wrote, by path.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, Uint8Array>"))]
    pub files: BTreeMap<String, Vec<u8>>,
    /// The launch that `capture` names, with its arguments as they were just before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "NamedLaunch"))]
    pub captured: Option<Captured>,
}
