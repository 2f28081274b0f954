//! How a launch fared on each of its inputs, and the verdict on them all.

use serde::Serialize;

use super::budget::Costs;

/// Whether a launch gave what was expected of it.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    pub passed: bool,
    /// A sentence for each way in which the result is not as expected.
    pub failures: Vec<String>,
}

/// How a launch fared on one input.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Mark {
    /// Such as `Input 2, a size that does not divide (n = 97)`. The launch's own is `Input 1`.
    pub input: String,
    pub passed: bool,
    /// Empty if it passed, or was not tried because the program did not finish on an earlier input.
    pub failures: Vec<String>,
    /// What to look at.
    pub hints: Vec<String>,
    /// The line of the first fault, or else the one that costs most of a budget that is exceeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The first wrong element.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<Element>,
    /// Present if the checker ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costs: Option<Costs>,
    /// The predicted time, if there is a budget for it and nothing else has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<f64>,
}

/// An element of a buffer.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MarkedElement"))]
pub struct Element {
    pub name: String,
    pub index: usize,
}

impl Verdict {
    /// A failure names its input, unless that is the launch's own.
    pub(in crate::launch) fn of(marks: &[Mark]) -> Self {
        let mut failures = marks[0].failures.clone();
        for Mark { input, failures: own, .. } in &marks[1..] {
            failures.extend(own.iter().map(|failure| format!("{input}: {failure}")));
        }
        Self { passed: failures.is_empty(), failures }
    }
}
