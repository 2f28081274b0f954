//! What the simulator is asked to look for, and what it finds.

use serde::{Deserialize, Serialize};

use clscope_compiler::diagnostic::{Diagnostic, Place, Severity};
use clscope_compiler::source::Span;

/// The comment by which a source says that a race is intended, in any case of letters.
pub const INTENDED_RACE: &str = "clscope: intended race";

/// Asks for a check, and describes the hardware for which the costs of accesses are counted.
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
    pub trace: Trace,
}

/// One fault or slow pattern. Repeats at one place are one finding.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The first occurrence. Its message says what to change.
    pub site: Site,
    pub count: u64,
    /// The other side of a race, or the barrier where the rest of a group waits.
    pub related: Vec<Site>,
}

impl Finding {
    pub fn diagnostic(&self, severity: Severity) -> Diagnostic {
        let notes = self.related.iter().map(|site| (site.span, site.message.clone())).collect();
        Diagnostic { notes, ..Diagnostic::new(severity, self.site.span, &self.site.message) }
    }
}

/// A work-item at a place in the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub span: Span,
    /// Its global id.
    pub work_item: [u64; 3],
    pub message: String,
}

/// What a finding is about. `bank-conflict` and `uncoalesced` only cost time, and `leak` memory; the others are faults.
/// Those from `invalid-pointer` on are found only in whole programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    OutOfBounds,
    DataRace,
    BarrierDivergence,
    Uninitialized,
    Misaligned,
    AsyncCopy,
    UndefinedBehaviour,
    BankConflict,
    Uncoalesced,
    InvalidPointer,
    InvalidCopy,
    UseAfterFree,
    Unawaited,
    FailedLaunch,
    Leak,
}

impl FindingKind {
    pub fn severity(self) -> Severity {
        match self {
            FindingKind::BankConflict | FindingKind::Uncoalesced => Severity::Note,
            FindingKind::Leak => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

/// How a checked kernel used memory and lanes on the simulator, as data for pictures.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    /// The number of lanes in a sub-group.
    pub sub_group_size: u32,
    /// The number of banks of local memory, each 4 bytes wide. Null where the device's number is unknown.
    pub banks: Option<u32>,
    /// The bytes that one transaction fetches from global memory.
    pub transaction_bytes: u32,
    /// Each access to local or global memory, in source order.
    pub accesses: Vec<AccessTrace>,
    /// Each line that ran, in source order.
    pub lines: Vec<LineTrace>,
    /// The first work-group's local memory at each of its barriers, and at its end.
    pub snapshots: Vec<Snapshot>,
    /// How many further barriers were passed after the limit on snapshots was reached.
    pub snapshots_omitted: u64,
}

/// All executions of one access to local or global memory. A request is one execution by one sub-group.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AccessTrace {
    #[serde(flatten)]
    pub place: Place,
    pub space: TracedSpace,
    pub kind: AccessKind,
    /// The variable or argument that is accessed.
    pub name: String,
    /// How many bytes each work-item accesses.
    pub bytes: u32,
    pub requests: u64,
    /// The lanes that took part, over all requests.
    pub lanes: u64,
    /// Bank cycles in local memory, transactions in global memory, over all requests.
    pub cost: u64,
    /// The cost if the same bytes were laid out in the best way.
    pub ideal_cost: u64,
    /// The request that was furthest from its ideal cost.
    pub worst: Request,
}

/// One execution of a memory access by one sub-group.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "AccessRequest"))]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// Bank cycles in local memory, transactions in global memory.
    pub cost: u32,
    /// The cost if the same bytes were laid out in the best way.
    pub ideal_cost: u32,
    /// The most different words that one bank is asked for at once. 1 is no conflict, as in all of global memory.
    pub ways: u32,
    /// For each lane, its byte address in the group's local memory or in the buffer. Null for an idle lane.
    pub addresses: Vec<Option<u64>>,
}

/// An address space whose accesses are traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum TracedSpace {
    Local,
    Global,
}

/// What an access does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

impl AccessKind {
    pub fn verb(self) -> &'static str {
        match self {
            AccessKind::Read => "reads",
            AccessKind::Write => "writes",
            AccessKind::Atomic => "updates",
        }
    }
}

/// How full the sub-groups were on one source line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct LineTrace {
    pub file: String,
    pub line: u32,
    /// The line's instructions, counted once for each sub-group that ran them.
    pub executions: u64,
    /// The mean number of lanes that took part, out of the sub-group size.
    pub active_lanes: f64,
}

/// A work-group's local memory at one moment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Snapshot {
    /// The barrier at which the snapshot was taken. Null at the kernel's end.
    pub barrier: Option<Place>,
    pub variables: Vec<VariableSnapshot>,
}

/// One `local` variable or argument in a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct VariableSnapshot {
    pub name: String,
    /// The size of an element. Elements are read as the type that was last stored in the variable.
    pub element_bytes: u32,
    /// The number of elements, of which `values` may hold only the first.
    pub length: u32,
    /// The first elements. Null where nothing has been written, and for NaN and infinity.
    pub values: Vec<Option<f64>>,
    /// For each value, the local linear id of the work-item that wrote it since the barrier before.
    pub writers: Vec<Option<u16>>,
}
