//! What the simulator is asked to look for, and what it finds.

use serde::Serialize;

use crate::compiler::diagnostic::Severity;
use crate::compiler::source::Span;

/// The modelled hardware by which accesses are judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    /// Banks of local memory, each 4 bytes wide, if the device's are known.
    pub local_memory_banks: Option<u32>,
    /// The bytes that one transaction fetches from global memory.
    pub transaction_bytes: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckOutput {
    pub findings: Vec<Finding>,
}

/// One fault or lesson. Repeats at one place are one finding.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The first occurrence. Its message says what to change.
    pub site: Site,
    pub count: u64,
    /// The other side of a race, or the barrier where the rest of a group waits.
    pub related: Vec<Site>,
}

/// A work-item at a place in the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub span: Span,
    /// Its global id.
    pub work_item: [u64; 3],
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    OutOfBounds,
    DataRace,
    BarrierDivergence,
    Uninitialized,
    BankConflict,
    Uncoalesced,
}

impl FindingKind {
    pub fn severity(self) -> Severity {
        match self {
            FindingKind::BankConflict | FindingKind::Uncoalesced => Severity::Note,
            _ => Severity::Error,
        }
    }
}
