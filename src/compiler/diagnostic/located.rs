//! Diagnostics as plain data with lines and columns, and as the text that clang would print.

use std::fmt::Write;

use serde::Serialize;

use super::{Diagnostic, Edit, Missing, Severity};
use crate::source::{SourceMap, Span};

/// A longer chain of macros is shown by its two ends.
const MAX_MACRO_NOTES: usize = 6;
/// How many characters of an excerpt are shown on each side of the caret.
const EXCERPT_REACH: usize = 120;

/// A range of text. Lines and columns count from 1, columns in UTF-16 units, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Position"))]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

/// An error, warning or note about the source. Lines and columns are as in a `Position`. A diagnostic about the whole
/// program is at line 1, column 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Diagnostic"))]
#[serde(rename_all = "camelCase")]
pub struct LocatedDiagnostic {
    pub severity: Severity,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// Further remarks that explain the diagnostic, such as where a name was first declared.
    pub notes: Vec<LocatedNote>,
    /// The macros that the text came through, outermost first, each at the place in its definition.
    pub macros: Vec<LocatedNote>,
    /// What to change.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub missing: Option<Missing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub fix: Option<LocatedFix>,
    /// The diagnostic as a compiler prints it, with excerpts and carets. Only this text follows `#line`.
    pub rendered: String,
}

/// A remark that belongs to a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "DiagnosticNote"))]
pub struct LocatedNote {
    pub message: String,
    /// Absent if the remark is about no place in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub place: Option<Place>,
}

/// Changes to the source that remove the cause of a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Fix"))]
pub struct LocatedFix {
    /// What the fix does, in a few words for a button.
    pub title: String,
    /// No two edits overlap.
    pub edits: Vec<LocatedEdit>,
}

/// Puts `text` in `place`, which may be in a macro's definition or in a header.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Edit"))]
pub struct LocatedEdit {
    pub place: Place,
    pub text: String,
}

impl Place {
    /// `None` for code that the user did not write.
    pub fn of(span: Span, sources: &SourceMap) -> Option<Self> {
        let (start, end) = (sources.locate(span)?, sources.locate_end(span)?);
        let file = start.file.to_owned();
        Some(Self { file, line: start.line, column: start.column, end_line: end.line, end_column: end.column })
    }
}

impl LocatedDiagnostic {
    /// An error about a file as a whole, such as one that cannot be decoded.
    pub fn about_file(file: &str, message: impl Into<String>) -> Self {
        let mut sources = SourceMap::default();
        sources.add(file, "");
        Diagnostic::error(Span::NONE, message).locate(&sources)
    }

    /// The same as a warning, with `preface` before its message.
    pub fn as_warning(&self, preface: &str) -> Self {
        let (severity, message) = (Severity::Warning, format!("{preface}{}", self.message));
        let headline = |severity: Severity, message: &str| format!("{}: {message}", severity.label());
        let rendered =
            self.rendered.replacen(&headline(self.severity, &self.message), &headline(severity, &message), 1);
        Self { severity, message, rendered, ..self.clone() }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Diagnostic {
    pub fn locate(&self, sources: &SourceMap) -> LocatedDiagnostic {
        let main_file = sources.files().first().map_or("", |file| &file.name);
        let mut rendered = String::new();
        // Appends one message, with its excerpt, to `rendered`, and gives its place.
        let mut render = |label: &str, span: Span, message: &str| {
            let span = sources.origin(span);
            let place = Place::of(span, sources);
            let _ = match place.as_ref().zip(sources.presumed(span.start)) {
                Some((Place { column, .. }, (file, line))) => {
                    write!(rendered, "{file}:{line}:{column}: {label}: {message}\n{}", excerpt(span, line, sources))
                }
                None => writeln!(rendered, "{main_file}: {label}: {message}"),
            };
            place
        };
        let place = render(self.severity.label(), self.span, &self.message);
        let mut note = |span: Span, message: String| LocatedNote { place: render("note", span, &message), message };

        let mut chain = sources.macro_chain(self.span);
        if chain.len() > MAX_MACRO_NOTES {
            chain.drain(MAX_MACRO_NOTES / 2..chain.len() - MAX_MACRO_NOTES / 2);
        }
        let macros =
            chain.into_iter().map(|(name, span)| note(span, format!("expanded from macro '{name}'"))).collect();
        let mut notes: Vec<_> = self.notes.iter().map(|(span, message)| note(*span, message.clone())).collect();
        notes.extend(sources.include_chain(self.span).last().map(|span| note(span, "included from here".to_owned())));
        if let Some(hint) = &self.hint {
            let _ = writeln!(rendered, "hint: {hint}");
        }

        let whole_program = || Place { file: main_file.to_owned(), line: 1, column: 1, end_line: 1, end_column: 1 };
        let Place { file, line, column, end_line, end_column } = place.unwrap_or_else(whole_program);
        let Self { severity, message, hint, missing, fix, .. } = self.clone();
        let locate_edit = |Edit { span, text }| Some(LocatedEdit { place: Place::of(span, sources)?, text });
        let fix = fix.and_then(|fix| {
            Some(LocatedFix { title: fix.title, edits: fix.edits.into_iter().map(locate_edit).collect::<Option<_>>()? })
        });
        LocatedDiagnostic {
            severity,
            message,
            file,
            line,
            column,
            end_line,
            end_column,
            notes,
            macros,
            hint,
            missing,
            fix,
            rendered,
        }
    }
}

impl Severity {
    fn label(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

/// `CL_PROGRAM_BUILD_LOG`: every diagnostic, then a count. It is empty when there is nothing to say.
pub fn build_log(diagnostics: &[LocatedDiagnostic]) -> String {
    let mut log: String = diagnostics.iter().map(|diagnostic| diagnostic.rendered.as_str()).collect();
    let count = |severity: Severity| match diagnostics.iter().filter(|d| d.severity == severity).count() {
        0 => None,
        1 => Some(format!("1 {}", severity.label())),
        many => Some(format!("{many} {}s", severity.label())),
    };
    let counts: Vec<String> = [Severity::Warning, Severity::Error].into_iter().filter_map(count).collect();
    if !counts.is_empty() {
        let _ = writeln!(log, "{} generated.", counts.join(" and "));
    }
    log
}

/// The line where `span` starts, and under it a caret and tildes.
fn excerpt(span: Span, line: u32, sources: &SourceMap) -> String {
    let Some((before, after)) = sources.line_around(span) else { return String::new() };
    let shown_from = before.char_indices().nth_back(EXCERPT_REACH).map_or(0, |(at, _)| at);
    let shown_to = after.char_indices().nth(EXCERPT_REACH).map_or(after.len(), |(at, _)| at);
    let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };

    let lead = printable(&[ellipsis(shown_from > 0), &before[shown_from..]].concat());
    let marked = printable(&after[..sources.text(span).len().min(shown_to)]);
    let tail = printable(&after[..shown_to]) + ellipsis(shown_to < after.len());
    let indent = " ".repeat(lead.chars().count());
    let tildes = "~".repeat(marked.chars().count().saturating_sub(1));
    format!("{line:>5} | {lead}{tail}\n      | {indent}^{tildes}\n")
}

/// Control characters would shift the caret, or drive the terminal that shows the log.
fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{fffd}")
}
