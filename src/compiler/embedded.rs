//! What the readers of scripts share: the choice among a script's programs, and the messages about its strings.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Missing, Severity};
use crate::options::BuildOptions;
use crate::source::Span;

/// One of the shaders, or CUDA programs, in a script.
#[derive(Clone, Debug)]
pub struct EmbeddedShader {
    /// What `-shader` calls it: the name of its constant, property or function.
    pub name: String,
    pub span: Span,
    pub is_chosen: bool,
}

/// What messages call one of a script's programs, and what makes a string one.
pub(crate) struct Words(&'static str, &'static str);

pub(crate) const WGSL: Words = Words("shader", "a compute shader");
pub(crate) const CUDA: Words = Words("source", "a `__global__` function");

/// Lists what was `found`, with a name and a place each, in `programs`. Gives the index that `-shader` names, or else
/// the `usual` one.
pub(crate) fn choose(
    mut found: Vec<(String, Span)>,
    usual: Option<usize>,
    options: &BuildOptions,
    Words(noun, content): &Words,
    programs: &mut Vec<EmbeddedShader>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<usize> {
    let mut counts = FxHashMap::<String, usize>::default();
    for (name, _) in &mut found {
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        *name += &if *count > 1 { format!("-{count}") } else { String::new() };
    }
    let names = found.iter().take(12).map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
    let chosen = match &options.shader {
        Some(wanted) => found.iter().position(|(name, _)| name == wanted),
        None => usual.filter(|&index| index < found.len()),
    };
    let refusal = |message: String| Some(Diagnostic::error(Span::NONE, message));
    diagnostics.extend(match (chosen.map(|index| &found[index]), &options.shader) {
        (Some((name, span)), None) if found.len() > 1 => {
            let message = format!("this is '{name}', one of {} {noun}s in the file: {names}", found.len());
            let note = Diagnostic::new(Severity::Note, Span { end: span.start + 1, ..*span }, message);
            Some(note.with_hint("choose one with the build option -shader=NAME"))
        }
        (Some(_), _) => None,
        (None, Some(wanted)) if !found.is_empty() => {
            refusal(format!("no {noun} is named '{wanted}'; there are: {names}"))
        }
        (None, _) => refusal(format!("no string in this script holds {content}")),
    });
    let describe = |(index, (name, span))| EmbeddedShader { name, span, is_chosen: chosen == Some(index) };
    programs.extend(found.into_iter().enumerate().map(describe));
    chosen
}

/// The error for a placeholder. Its `name` is empty if no `-D` could fill it.
pub(crate) fn no_value(name: &str, span: Span) -> Diagnostic {
    if name.is_empty() {
        return Diagnostic::error(span, "only running the script would give this value")
            .with_hint("put it in a constant, whose value -D can then give");
    }
    Diagnostic::error(span, format!("'{name}' has no value"))
        .with_hint(format!("the host program supplies it; give it with -D {name}=VALUE"))
        .with_missing(Missing::Macro(name.into()))
}

pub(crate) fn changed_by_script(span: Span) -> Diagnostic {
    Diagnostic::warning(span, "the script changes the text here, and clscope reads it without that change")
}

pub(crate) fn too_much_work(limit: usize) -> Diagnostic {
    Diagnostic::error(
        Span::NONE,
        format!("the script's strings take too long to put together: the limit is {limit} steps"),
    )
}
