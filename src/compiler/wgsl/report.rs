//! Collects the diagnostics of one shader, and decides what `-wgpu-extensions` lets pass.

use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Severity, nearest};
use crate::source::Span;

/// More than this are not read, and each one's hint may cost a search of all names.
const MAX_ERRORS: usize = 100;

#[derive(Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// Counts those that were left out too.
    pub errors: usize,
    pub allows_wgpu: bool,
    /// What [`Report::wgpu_only`] has been told of.
    pub wgpu_uses: Vec<&'static str>,
    /// Worth reading only if the shader is valid.
    pub firefox_notes: Vec<Diagnostic>,
    /// Present in a survey, where a function with a syntax error is still checked.
    pub log: Option<Vec<(Span, Fact)>>,
}

/// What the checker has learnt of a name at one place.
pub enum Fact {
    /// With the span of the declaration that it finds, if the shader has one.
    Uses(Span),
    /// It follows `.` on a value of this type.
    MemberOf(TypeId),
}

impl Report {
    pub fn note(&mut self, name: Span, fact: Fact) {
        if let Some(log) = &mut self.log {
            log.push((name, fact));
        }
    }

    /// Gives `None`, which throughout the parser and checker means that the error has been reported.
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.add(diagnostic);
        None
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.is_error();
        if if is_error { !self.is_full() } else { self.diagnostics.len() < MAX_ERRORS } {
            self.diagnostics.push(diagnostic);
        }
        self.errors += usize::from(is_error);
    }

    pub fn error(&mut self, span: Span, message: &str) {
        self.add(Diagnostic::error(span, message));
    }

    /// Reports an error after which nothing more is checked.
    pub fn stop(&mut self, span: Span, message: &str) {
        self.error(span, message);
        self.errors = MAX_ERRORS;
    }

    pub fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    /// Notes the first place where naga, which `refuses` tells of, would refuse the shader for that reason.
    pub fn firefox(&mut self, span: Span, refuses: &str) {
        let message = format!("Firefox may refuse this shader: its compiler, naga, {refuses}");
        if self.firefox_notes.len() < MAX_ERRORS && self.firefox_notes.iter().all(|note| note.message != message) {
            self.firefox_notes.push(Diagnostic::new(Severity::Note, span, message));
        }
    }

    /// Reports the first use of `what`, which wgpu accepts and Tint does not. Checking goes on as if it were valid.
    pub fn wgpu_only(&mut self, what: &'static str, error: Diagnostic) {
        if !self.wgpu_uses.contains(&what) {
            self.each_wgpu_only(what, error);
        }
    }

    /// As [`Report::wgpu_only`], for a fault that is mended one use at a time.
    pub fn each_wgpu_only(&mut self, what: &'static str, mut error: Diagnostic) {
        if !self.wgpu_uses.contains(&what) {
            self.wgpu_uses.push(what);
        }
        if self.allows_wgpu {
            (error.severity, error.is_advice) = (Severity::Warning, true);
            error.message += "; wgpu accepts this, but Chrome does not";
        } else {
            error.message += "; -wgpu-extensions accepts this, as wgpu does";
        }
        self.add(error);
    }
}

/// Adds a hint of the candidate that `name` may be a slip for.
pub fn suggest(error: Diagnostic, name: &str, candidates: &mut dyn Iterator<Item = &str>) -> Diagnostic {
    match nearest(name, candidates) {
        Some(meant) => error.with_hint(format!("did you mean '{meant}'?")),
        None => error,
    }
}

/// The error for a word that is not one of `known`, which are `what`.
pub fn unknown(name: &str, span: Span, what: &str, known: &[&str]) -> Diagnostic {
    let error = Diagnostic::error(span, format!("'{name}' is not {what}"));
    suggest(error.with_hint(format!("WGSL has {}", known.join(", "))), name, &mut known.iter().copied())
}
