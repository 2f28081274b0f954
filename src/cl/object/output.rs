//! What a kernel leaves besides its memory, as plain data that needs no source map.

use std::sync::Arc;

use serde::Serialize;

use super::built_kernel::BuiltKernel;
use clscope_backend::{self as backend, FindingKind, Output, Trace};
use clscope_compiler::diagnostic::{Diagnostic, LocatedDiagnostic, Severity};
use clscope_compiler::source::SourceMap;

/// What an event remembers of its launch, to turn the back end's output into a [`KernelOutput`].
pub(crate) struct Launched {
    pub kernel: Arc<BuiltKernel>,
    /// What is known before it runs, such as that it goes to the simulator though its queue is WebGPU's.
    pub warnings: Box<[Diagnostic]>,
}

/// What one run of a kernel gave besides its writes to memory.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct KernelOutput {
    /// The text that the kernel printed.
    pub printf: String,
    /// Warnings and notes about this run.
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// How many slices it ran in, which is 1 unless it was long.
    #[serde(skip)]
    pub slices: u32,
    /// Whether the simulator saw an access that a GPU would fault on: through null, or far from any buffer.
    #[serde(skip)]
    pub has_wild_access: bool,
    /// The faults that checking found. Empty unless the context checks its kernels.
    pub findings: Vec<Finding>,
    /// What the check saw of memory and branches.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub trace: Option<Trace>,
}

/// A fault or a slow pattern that the simulator found while it checked a kernel. The position and `workItem` are those
/// of the first occurrence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    /// The name of the kernel that was running.
    pub kernel: String,
    /// In a launch of several steps or repeats, the dispatch in which it first happened. Absent for the first, 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub dispatch: Option<u32>,
    #[serde(flatten)]
    pub site: Site,
    /// How often it happened at this place.
    pub count: u64,
    /// The other side of a race, or the barrier where the rest of a group waits.
    pub related: Vec<Site>,
    /// The finding as a compiler would print it, with excerpts of the source.
    pub rendered: String,
}

/// What one work-item did at a place in the source. Lines and columns are as in a `Position`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "FindingSite"))]
#[serde(rename_all = "camelCase")]
pub struct Site {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The work-item's global id.
    pub work_item: [u64; 3],
    pub message: String,
}

impl KernelOutput {
    pub(crate) fn new(Launched { kernel, warnings }: Launched, output: Output) -> Self {
        let diagnostics = warnings.iter().chain(&output.diagnostics);
        let diagnostics = diagnostics.map(|diagnostic| diagnostic.locate(&kernel.compilation.sources)).collect();
        let findings = output
            .check
            .iter()
            .flat_map(|check| &check.findings)
            .map(|finding| Finding::locate(finding, &kernel.declaration().name, &kernel.compilation.sources))
            .collect();
        Self {
            printf: output.printf,
            diagnostics,
            slices: output.slices.max(1),
            has_wild_access: output.has_wild_access,
            findings,
            trace: output.check.map(|check| check.trace),
        }
    }
}

impl Finding {
    /// Whether `other` is the same thing at the same places, as another launch would find it.
    pub fn is_repeated_by(&self, other: &Finding) -> bool {
        let is_at = |(a, b): (&Site, &Site)| (a.line, a.column, &a.file) == (b.line, b.column, &b.file);
        is_at((&self.site, &other.site))
            && (self.kind, &self.kernel, self.related.len()) == (other.kind, &other.kernel, other.related.len())
            && self.related.iter().zip(&other.related).all(is_at)
    }

    pub fn locate(finding: &backend::Finding, kernel: &str, sources: &SourceMap) -> Self {
        let severity = finding.kind.severity();
        Self {
            kind: finding.kind,
            severity,
            kernel: kernel.to_owned(),
            dispatch: None,
            site: Site::new(&finding.site, sources),
            count: finding.count,
            related: finding.related.iter().map(|site| Site::new(site, sources)).collect(),
            rendered: finding.diagnostic(severity).locate(sources).rendered,
        }
    }
}

impl Site {
    fn new(site: &backend::Site, sources: &SourceMap) -> Self {
        let LocatedDiagnostic { file, line, column, end_line, end_column, message, .. } =
            Diagnostic::error(site.span, &site.message).locate(sources);
        Self { file, line, column, end_line, end_column, work_item: site.work_item, message }
    }
}
