//! What a program has done with the device: its timeline, its launches, and what the kernels gave besides memory.

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::limits::MAX_TIMELINE_ENTRIES;
use clscope::cl::Finding;
use clscope::compiler::diagnostic::LocatedDiagnostic;
use clscope::compiler::source::{SourceMap, Span};

/// One call that allocates, moves or fills memory, launches a kernel, or waits.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct TimelineEntry {
    pub kind: Activity,
    /// The function, such as `cudaMemcpy`, or the kernel.
    pub call: String,
    pub file: String,
    pub line: u32,
    /// 0 is the default stream. The others count from 1.
    pub stream: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<CopyDirection>,
    /// The pointer that the device memory was first stored in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// An index into `launches`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launch: Option<usize>,
    /// In milliseconds since the program began, on the clock that the program reads.
    pub start: f64,
    /// In milliseconds. It is 0 for allocating and freeing, whose times are not modelled.
    pub duration: f64,
    pub origin: TimeOrigin,
    /// Why a launch did not run on WebGPU, or why the call failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The name of a `cudaError_t`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// The kind of an entry in a program's timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "TimelineKind"))]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Allocate,
    Free,
    Copy,
    Set,
    Launch,
    Synchronize,
}

/// Where a copy's bytes came from and went. They are in the order of `cudaMemcpyKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum CopyDirection {
    HostToHost,
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
}

/// Where a duration comes from: a model of the GPU, WebGPU, or the simulator, whose own times say nothing of a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum TimeOrigin {
    Predicted,
    Measured,
    Simulated,
}

/// One launch that a program asked for.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct ProgramLaunch {
    pub kernel: String,
    /// The mangled name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub grid: [u64; 3],
    pub block: [u64; 3],
    /// The bytes of `extern __shared__`.
    pub shared: u64,
    pub file: String,
    pub line: u32,
    /// The id of the device that ran it.
    pub device: String,
    /// The name of a `cudaError_t`, if it did not start or did not end well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A finding in a kernel, or in host code. One in host code has an empty `kernel`, and its `workItem` means nothing.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct ProgramFinding {
    #[serde(flatten)]
    pub finding: Finding,
    /// The first of `launches` in which it happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub launch: Option<usize>,
}

pub struct Record {
    /// Those of the host's code.
    pub sources: SourceMap,
    pub timeline: Vec<TimelineEntry>,
    pub omitted_entries: u64,
    pub launches: Vec<ProgramLaunch>,
    pub findings: Vec<ProgramFinding>,
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// The place and first words of each of `diagnostics`. Repeats of a launch name other threads, and add nothing.
    reported: FxHashSet<(String, u32, u32, String)>,
    /// The entry of the wait that is going on.
    open_wait: Option<usize>,
}

impl Record {
    pub fn new(sources: SourceMap) -> Self {
        let (timeline, launches, findings, diagnostics, reported) = Default::default();
        Self { sources, timeline, omitted_entries: 0, launches, findings, diagnostics, reported, open_wait: None }
    }

    pub fn line(&self, span: Span) -> (String, u32) {
        self.sources.line(span).map_or_else(Default::default, |(file, line)| (file.to_owned(), line))
    }

    /// Gives the entry's index, unless the timeline is full.
    pub fn add_entry(&mut self, entry: TimelineEntry) -> Option<usize> {
        let index = Some(self.timeline.len()).filter(|&length| length < MAX_TIMELINE_ENTRIES);
        self.open_wait = index.filter(|_| entry.kind == Activity::Synchronize);
        self.omitted_entries += u64::from(index.is_none());
        self.timeline.extend(index.map(|_| entry));
        index
    }

    pub fn end_wait(&mut self, nanoseconds: f64) {
        if let Some(entry) = self.open_wait.take().map(|index| &mut self.timeline[index]) {
            entry.duration = nanoseconds / 1e6 - entry.start;
        }
    }

    pub fn add_diagnostic(&mut self, diagnostic: &LocatedDiagnostic) {
        let LocatedDiagnostic { file, line, column, message, .. } = diagnostic;
        let gist = message.split(':').next().unwrap_or_default().to_owned();
        if self.reported.insert((file.clone(), *line, *column, gist)) {
            self.diagnostics.push(diagnostic.clone());
        }
    }

    pub fn add_finding(&mut self, finding: &Finding, launch: usize) {
        match self.findings.iter_mut().find(|known| known.finding.is_repeated_by(finding)) {
            Some(known) => known.finding.count += finding.count,
            None => self.findings.push(ProgramFinding { finding: finding.clone(), launch: Some(launch) }),
        }
    }
}
