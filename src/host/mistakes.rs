//! What has gone wrong in host code without ending the program. A check gives these as findings, and a plain run as
//! warnings.

use clscope::backend::{Finding, FindingKind, Site};
use clscope::compiler::diagnostic::Diagnostic;
use clscope::compiler::source::Span;

/// Other places that explain a mistake.
pub type Notes = Vec<(Span, String)>;

/// Beyond this many, a list helps nobody.
const MAX_LISTED: usize = 200;

#[derive(Default)]
pub struct Mistakes {
    /// The user's code that is running, or that called the library's.
    pub here: Span,
    pub findings: Vec<Finding>,
    /// What the user should know of the run, though the program is not at fault.
    pub remarks: Vec<Diagnostic>,
}

impl Mistakes {
    pub fn add(&mut self, kind: FindingKind, describe: impl FnOnce() -> (String, Notes)) {
        self.add_at(self.here, kind, describe);
    }

    /// Repeats at one place are only counted.
    pub fn add_at(&mut self, span: Span, kind: FindingKind, describe: impl FnOnce() -> (String, Notes)) {
        if let Some(known) = self.findings.iter_mut().find(|known| known.kind == kind && known.site.span == span) {
            known.count += 1;
        } else if self.findings.len() < MAX_LISTED {
            let (message, notes) = describe();
            let site = |(span, message)| Site { span, work_item: [0; 3], message };
            let related = notes.into_iter().filter(|(span, _)| !span.is_none()).map(site).collect();
            self.findings.push(Finding { kind, site: site((span, message)), count: 1, related });
        }
    }

    /// The same text is kept only once.
    pub fn remark(&mut self, remark: Diagnostic) {
        if self.remarks.len() < MAX_LISTED && self.remarks.iter().all(|known| known.message != remark.message) {
            self.remarks.push(remark);
        }
    }

    pub fn warn(&mut self, message: impl Into<String>) {
        self.remark(Diagnostic::warning(self.here, message));
    }
}
