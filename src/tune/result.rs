//! What a search found. Its serialised form is the JSON of `clscope tune --json`.

use clscope_base::sort::sort_by_key;
use serde::Serialize;

use crate::cl::{Code, Error};
use crate::device::Origin;
use crate::launch::Settings;
use crate::predict::{Bound, Prediction};
use crate::report::DeviceName;

/// The candidates that a search tried.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Tuning {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    pub device: DeviceName,
    /// Whether every allowed candidate was tried. If not, a faster one may have been missed.
    pub complete: bool,
    /// Why the search is incomplete.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    /// How many candidates the restrictions allow. Absent if the space is too large to count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed: Option<u64>,
    /// For a measured search, the model whose predictions chose and ordered the candidates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ordered_by: Option<DeviceName>,
    /// The candidate that stands for the launch as it was.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number | boolean | string>"))]
    pub baseline: Settings,
    /// The fastest first, and those that failed last.
    pub candidates: Vec<Candidate>,
}

/// What ended a search early: its signal, its `budget` of candidates, or its `seconds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TuningStop"))]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    Cancelled,
    Budget,
    Time,
}

/// One value for each parameter, with either its time or an error.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Candidate {
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number | boolean | string>"))]
    pub parameters: Settings,
    /// `measured` on `webgpu`, and `estimated` on a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<Time>,
    /// What limits an estimated time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<Bound>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Fault>,
}

impl Candidate {
    pub(super) fn untried(parameters: Settings) -> Self {
        Self { parameters, ms: None, bound: None, error: None }
    }

    /// Orders by time, with failures last.
    pub(super) fn rank(&self) -> u64 {
        self.ms.as_ref().map_or(u64::MAX, |ms| ms.value.to_bits())
    }
}

pub(super) fn fastest_first(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    sort_by_key(&mut candidates, Candidate::rank);
    candidates
}

/// A candidate's time, in milliseconds.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CandidateTime", optional_fields))]
pub struct Time {
    pub value: f64,
    pub origin: Origin,
    /// The least and the most that an estimate is likely to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

impl Time {
    pub(super) fn predicted(Prediction { ms, .. }: &Prediction) -> Self {
        Self { value: ms.value, origin: Origin::Estimated, range: Some(ms.range) }
    }

    pub(super) fn measured(value: f64) -> Self {
        Self { value, origin: Origin::Measured, range: None }
    }
}

/// Why a candidate has no time.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CandidateError"))]
pub struct Fault {
    /// Whether it does not compile, cannot be launched, or gives a wrong output.
    #[cfg_attr(feature = "typescript", ts(type = r#""build" | "launch" | "output""#))]
    pub kind: &'static str,
    pub message: String,
}

impl Fault {
    pub(super) fn of(error: Error) -> Self {
        let is_unbuilt = matches!(error.code, Code::BUILD_PROGRAM_FAILURE | Code::INVALID_BUILD_OPTIONS);
        let message = match error.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            Some(first) => first.rendered.lines().next().unwrap_or_default().to_owned(),
            None => error.message,
        };
        Self { kind: if is_unbuilt { "build" } else { "launch" }, message }
    }

    pub(super) fn wrong_output(difference: &str) -> Self {
        Self { kind: "output", message: format!("its output differs from the reference's: {difference}") }
    }
}
