//! naga's errors as diagnostics.

use std::error::Error;

use naga::WithSpan;
use naga::front::wgsl::ParseError;
use naga::valid::ValidationError;

use super::locate;
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Span};

/// Hints, by a phrase of the message that they explain.
const HINTS: [(&str, &str); 3] = [
    ("found \"#\"", "WGSL has no preprocessor: use `const`, or an `override` that -D can set"),
    ("found \"?\"", "WGSL has no `?:`: use `select(if_false, if_true, condition)`"),
    ("can't work with", "WGSL converts nothing implicitly: write `f32(x)`, `i32(x)` or `u32(x)`"),
];

pub fn of_parser(error: &ParseError, file: &SourceFile) -> Diagnostic {
    let mut labels = error.labels().map(|(span, label)| (locate(span, file), label.to_owned()));
    let notes: Vec<&str> = error.notes().collect();
    if notes.iter().any(|note| note.contains("recursion limit")) {
        return Diagnostic::error(Span::NONE, "brackets are nested too deeply: the limit is 200 levels")
            .with_hint("split it up with `let` or functions");
    }
    let (mut span, label) = labels.next().unwrap_or_default();
    let mut labels = labels.filter(|(_, label)| !label.is_empty());
    // naga has no span for a variable within an expression. The next label shows where another type was needed.
    if span.is_none() {
        span = labels.next().map_or(span, |(other, _)| other);
    }
    let found = file.text.get(span.start.wrapping_sub(file.base) as usize..).and_then(|rest| rest.chars().next());
    if let Some(error) = found.filter(|c| !c.is_alphanumeric()).and_then(|c| Diagnostic::pasted(c, span, "WGSL")) {
        return error;
    }
    let mut diagnostic = Diagnostic::error(span, error.message());
    diagnostic.notes.extend(labels);
    let adds_something = label.contains(' ') && !error.message().contains(&label) && !label.starts_with("unknown");
    diagnostic.hint = Some(notes.join("; ")).filter(|notes| !notes.is_empty()).or(adds_something.then_some(label));
    with_known_hint(diagnostic)
}

/// The validator wraps the cause in its expression, statement and function, and lists their spans outermost first.
pub fn of_validator(error: &WithSpan<ValidationError>, file: &SourceFile) -> Diagnostic {
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
    let mut messages: Vec<String> = causes.map(|cause| without_handles(&cause.to_string())).collect();
    let innermost = messages.pop().unwrap_or_default();
    messages.retain(|message| !message.ends_with("is invalid") || message.starts_with("global"));
    messages.push(innermost);
    let spans: Vec<Span> = error.spans().map(|(span, _)| locate(*span, file)).filter(|span| !span.is_none()).collect();
    let within_first = |span: &&Span| spans[0].start <= span.start && span.end <= spans[0].end;
    let span = spans.iter().skip(1).find(within_first).or(spans.first()).copied().unwrap_or_default();
    with_known_hint(Diagnostic::error(span, messages.join(": ")))
}

/// Drops the `[12]`s that number naga's arenas, and the capital that our messages do not begin with.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let number = word.trim_end_matches([',', ':']).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let mut text = message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    text
}

fn with_known_hint(diagnostic: Diagnostic) -> Diagnostic {
    match HINTS.iter().find(|(phrase, _)| diagnostic.message.contains(phrase)) {
        Some((_, hint)) => diagnostic.with_hint(*hint),
        None => diagnostic,
    }
}
