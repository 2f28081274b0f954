//! What a launch leaves behind: its text, its findings and its fault, or the news that it never started.

use super::Call;
use super::error::Code;
use crate::console::Output;
use crate::limits::MAX_OUTPUT_BYTES;
use crate::mistakes::Notes;
use crate::record::TimeOrigin;
use crate::stop::Attempt;
use clscope::backend::FindingKind;
use clscope::cl::{self, Event, ON_SIMULATOR};
use clscope::compiler::source::Span;

pub struct FailedLaunch {
    pub span: Span,
    pub message: String,
}

/// A launch in flight.
pub struct Started {
    /// Among the program's launches.
    pub index: usize,
    pub span: Span,
    /// What is wrong with its pointers. It is a mistake only if the kernel follows one.
    pub suspect: Option<(FindingKind, String, Notes)>,
}

impl Call<'_> {
    pub(super) fn note_fallback(&mut self, launch: usize, entry: Option<usize>, note: &str) {
        self.cuda.record.launches[launch].device = "simulator".to_owned();
        if let Some(entry) = entry.map(|index| &mut self.cuda.record.timeline[index]) {
            (entry.note, entry.origin) = (Some(note.to_owned()), TimeOrigin::Simulated);
        }
    }

    pub(super) fn end_launch(
        &mut self,
        started: &Started,
        event: Event,
        failure: Option<cl::Error>,
        entry: Option<usize>,
    ) -> Attempt<()> {
        let mut fault = None;
        if let Some(output) = self.runtime.kernel_output(event)?.cloned() {
            self.hold_text(&output.printf, started.span)?;
            output.findings.iter().for_each(|finding| self.cuda.record.add_finding(finding, started.index));
            for diagnostic in &output.diagnostics {
                self.cuda.record.add_diagnostic(diagnostic);
                if diagnostic.message.starts_with(ON_SIMULATOR) {
                    self.note_fallback(started.index, entry, &diagnostic.message);
                }
            }
            fault = output.has_wild_access.then_some(Code::IllegalAddress);
        }
        if let Some((kind, message, notes)) = started.suspect.clone().filter(|_| fault.is_some()) {
            self.memory.mistakes.add_at(started.span, kind, || (message, notes));
        }
        if let Some(error) = failure {
            error.diagnostics.iter().for_each(|diagnostic| self.cuda.record.add_diagnostic(diagnostic));
            fault = fault.or(Some(self.fault_of(error)?));
        }
        if let Some(code) = fault {
            self.cuda.fault.get_or_insert(code);
            self.cuda.record.launches[started.index].error = Some(code.name());
            entry.into_iter().for_each(|index| self.cuda.record.timeline[index].error = Some(code.name()));
        }
        Ok(())
    }

    /// The error for a kernel that ends itself. Any other failure is a limit of ours, which ends the program.
    fn fault_of(&mut self, error: cl::Error) -> Attempt<Code> {
        if error.message.contains("the kernel traps") {
            return Ok(Code::LaunchFailure);
        }
        if !error.message.contains("this assertion is false") {
            return Err(error.into());
        }
        let place = error.diagnostics.first().map(|place| format!("{}:{}: ", place.file, place.line));
        self.process
            .console
            .write(Output::Stderr, format!("{}{}\n", place.unwrap_or_default(), error.message).as_bytes())?;
        Ok(Code::Assert)
    }

    fn hold_text(&mut self, text: &str, launch: Span) -> Attempt<()> {
        if !text.is_empty() {
            self.cuda.held_text.push_str(text);
            self.cuda.last_printer = launch;
        }
        if self.cuda.held_text.len() > MAX_OUTPUT_BYTES {
            return self.process.console.write(Output::Stdout, self.cuda.held_text.as_bytes());
        }
        Ok(())
    }

    pub(super) fn report_lost_text(&mut self) {
        let message = "the program ends before it waits for this kernel, so what the kernel prints is lost: call \
                       `cudaDeviceSynchronize`";
        self.memory
            .mistakes
            .add_at(self.cuda.last_printer, FindingKind::Unawaited, || (message.to_owned(), Vec::new()));
    }

    pub(super) fn report_failed_launch(&mut self) {
        if let Some(FailedLaunch { span, message }) = self.cuda.failed_launch.take() {
            let message = format!("{message}; the program does not notice: test `cudaGetLastError` after a launch");
            self.memory.mistakes.add_at(span, FindingKind::FailedLaunch, || (message, Vec::new()));
        }
    }
}
