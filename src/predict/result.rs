//! A prediction, as plain data.

use serde::Serialize;

use clscope_compiler::diagnostic::LocatedDiagnostic;
use clscope_device::Origin;

/// How long a launch would take on a device, and why.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Prediction {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    #[cfg_attr(feature = "typescript", ts(type = "DeviceName"))]
    pub device: Device,
    /// Of all steps and repeats, without copies to or from the host.
    pub ms: Time,
    pub bound: Bound,
    /// What each bound alone would take, slowest first.
    pub limits: Vec<Limit>,
    /// The lines that take time, largest share first.
    pub lines: Vec<Line>,
    pub roofline: Roofline,
    /// What would make it faster, largest first. One that would save under 2% is left out.
    pub savings: Vec<Saving>,
    /// One for each step that runs.
    pub steps: Vec<Step>,
    /// The warnings of the build and of the arguments, and why the range is wider than usual.
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// The launch's own `guessed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub guessed: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Device {
    pub id: String,
    pub name: String,
}

/// A time in milliseconds.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PredictedTime"))]
pub struct Time {
    pub value: f64,
    #[cfg_attr(feature = "typescript", ts(type = r#""estimated""#))]
    pub origin: Origin,
    /// The least and the most that it is likely to be.
    pub range: [f64; 2],
}

/// What keeps a launch from being faster:
/// - `memory`: the bandwidth of global memory.
/// - `cache`: the rate at which caches serve requests, atomics included.
/// - `local-memory`: the rate of local memory and of barriers.
/// - `arithmetic`: the rate at which instructions issue or compute.
/// - `latency`: waiting, with too few waves to fill the time.
/// - `launch`: starting the kernel and its work-groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Bound {
    Memory,
    Cache,
    LocalMemory,
    Arithmetic,
    Latency,
    Launch,
}

/// The time that a launch would take if only one thing bounded it.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PredictedLimit"))]
pub struct Limit {
    pub bound: Bound,
    pub ms: f64,
}

/// A waste of time that a change to the kernel or its launch could remove. Those that a report advises on are spelt as
/// its `AdviceKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Uncoalesced,
    BankConflicts,
    Atomics,
    Spill,
    Scratch,
    Doubles,
    Divergence,
    IdleLanes,
    Occupancy,
    LocalSize,
    TooFewGroups,
}

/// One line's part of the time. The kernel's first line has that of starting it and its work-groups.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PredictedLine"))]
pub struct Line {
    pub file: String,
    pub line: u32,
    /// From 0 to 1.
    pub share: f64,
    pub why: String,
    /// Present if much of the line's time is waste.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub cause: Option<Cause>,
}

/// The time that would go if a cause were wholly removed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PredictedSaving", optional_fields))]
pub struct Saving {
    pub cause: Cause,
    pub ms: f64,
    pub message: String,
    /// Where most of it is, unless it is of the whole kernel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// A launch's work, and the device's peak rates for it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Roofline {
    /// Floating-point operations. A multiply-add is two.
    pub flops: f64,
    /// What goes to and from global memory. It is 0 if all stays in the caches.
    pub bytes: f64,
    /// What goes to and from the cache that all units share.
    pub cache_bytes: f64,
    /// For the launch's mix of `float`s and `double`s.
    pub peak_gflops: f64,
    #[serde(rename = "bandwidthGBs")]
    pub bandwidth_gbs: f64,
    #[serde(rename = "cacheBandwidthGBs")]
    pub cache_bandwidth_gbs: f64,
}

/// The time of one step of a launch.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "PredictedStep"))]
pub struct Step {
    pub kernel: String,
    pub repeat: u32,
    /// Of one dispatch.
    pub ms: f64,
    pub bound: Bound,
}
