//! What a session is asked to do.

use clscope::backend::FindingKind;
use serde::Deserialize;

use crate::{Breakpoint, ElementChoice, Moment, Slice};

/// What the debugger needs of a `Finding`.
#[derive(Clone, Debug, Deserialize)]
pub struct FindingChoice {
    pub kind: FindingKind,
    pub dispatch: Option<usize>,
    #[serde(flatten)]
    pub site: FindingSite,
    pub related: Vec<FindingSite>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FindingSite {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub work_item: Vec<u64>,
    pub message: String,
}

/// What a session can be asked that may take long.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Step,
    StepOver,
    StepOut,
    Back,
    BackOver,
    ToBarrier,
    Continue,
    ReverseContinue,
    Restart,
    RunTo {
        line: u32,
        file: Option<String>,
    },
    Select {
        work_item: Vec<u64>,
        dispatch: Option<usize>,
    },
    GoTo(Moment),
    GoToFinding {
        finding: FindingChoice,
        related: Option<usize>,
    },
    GoToStore {
        target: ElementChoice,
        is_before_now: bool,
    },
    FindWriters {
        name: String,
        range: Slice,
    },
    Finish,
    /// Runs the launch from its start with these log points, for one work-item or for all.
    Log {
        points: Vec<Breakpoint>,
        work_item: Option<Vec<u64>>,
        limit: usize,
    },
}

/// Where a session starts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    pub work_item: Option<Vec<u64>>,
    pub dispatch: Option<usize>,
    pub history_bytes: Option<usize>,
}
