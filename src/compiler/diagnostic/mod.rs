//! Messages about the user's source. A [`Diagnostic`] has spans, and [`Diagnostic::locate`] turns those into lines,
//! columns and excerpts.

mod located;
mod nearest;

use serde::Serialize;

pub use self::located::{LocatedDiagnostic, LocatedEdit, LocatedFix, LocatedNote, Place, build_log};
pub use self::nearest::nearest;

use super::source::Span;
use crate::transfer::{Decode, Encode};
use clscope_base::text::{artefact, imitated_ascii};

/// How serious a diagnostic or a finding is. Only an `error` fails a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Encode, Decode)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// Other places that explain this one.
    pub notes: Vec<(Span, String)>,
    /// What to change.
    pub hint: Option<String>,
    pub missing: Option<Missing>,
    pub fix: Option<Box<Fix>>,
    /// True for a warning that only clscope gives. `-Werror` does not make it an error, since the program builds with a
    /// vendor's compiler.
    pub is_advice: bool,
}

/// Changes to the source that remove the cause of a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Fix {
    /// What it does, in a few words for a button.
    pub title: String,
    /// In the order of the source. No two overlap.
    pub edits: Vec<Edit>,
}

/// New text for a span.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// Something that the user can supply without editing the source: a header, a macro for `-D` to define, or the
/// arguments of a template.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", content = "name", rename_all = "lowercase")]
pub enum Missing {
    Header(Box<str>),
    /// An undeclared name that is spelt like a macro, which `-D` would define.
    Macro(Box<str>),
    /// A template kernel with the names of its parameters, such as `reduce<T, N>`.
    Instance(Box<str>),
}

impl Diagnostic {
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity, message, span, notes: Vec::new(), hint: None, missing: None, fix: None, is_advice: false }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub fn advice(span: Span, message: impl Into<String>) -> Self {
        Self { is_advice: true, ..Self::warning(span, message) }
    }

    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push((span, message.into()));
        self
    }

    /// The error for `c`, if it is a character that comes from copying text out of a slide or a document, such as a
    /// curly quote.
    pub(super) fn pasted(c: char, span: Span, language: &str) -> Option<Self> {
        let error = Self::error(span, format!("{} is not valid in {language}", artefact(c)?));
        let hint = |(_, ascii)| format!("type {ascii} instead; slides and word processors substitute such characters");
        Some(Self { hint: imitated_ascii(c).map(hint), ..error })
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn with_missing(mut self, missing: Missing) -> Self {
        self.missing = Some(missing);
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
