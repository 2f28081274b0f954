//! Explains the names that WGSL uses and lacks: a condition leaves out their declarations, or the text is only a fragment,
//! before which its host puts more.

use crate::diagnostic::{Diagnostic, Missing};
use crate::source::{SourceFile, SourceMap, Span};
use crate::wgsl::link::conditional_declarations;

/// How many names the note lists.
const MAX_LISTED: usize = 20;

/// `diagnostics` are the checker's on the linked `file`, in which each undeclared name is `missing`. That stays only where
/// `-D NAME=VALUE` is a likely cure.
pub fn explain(file: &SourceFile, sources: &SourceMap, diagnostics: &mut [Diagnostic]) {
    if diagnostics.iter().all(|diagnostic| diagnostic.missing.is_none()) {
        return;
    }
    let left_out = conditional_declarations(sources);
    let (mut names, mut first) = (Vec::new(), None);
    for (index, diagnostic) in diagnostics.iter_mut().enumerate() {
        let Some(Missing::Macro(name)) = diagnostic.missing.take() else { continue };
        if let Some(&declaration) = left_out.get(&*name) {
            diagnostic.notes.push((declaration, "a condition leaves out this declaration; -D may set it".to_owned()));
            continue;
        }
        let rest = file.text.get(diagnostic.span.end.wrapping_sub(file.base) as usize..).unwrap_or_default();
        let is_function = rest.starts_with('(') && name.starts_with(char::is_lowercase);
        let is_misspelt = diagnostic.hint.is_some() && name.contains(char::is_lowercase);
        names.push(format!("'{name}'"));
        first = first.or(Some(index));
        diagnostic.missing = (!is_function && !is_misspelt).then_some(Missing::Macro(name));
    }
    if names.len() > MAX_LISTED + 1 {
        let more = format!("{} more", names.len() - MAX_LISTED);
        names.splice(MAX_LISTED.., [more]);
    }
    if let (Some(first), Some((last, others @ [_, ..]))) = (first, names.split_last()) {
        let advice = "if a host program puts them before this text, add their declarations, or give values with -D";
        diagnostics[first]
            .notes
            .push((Span::NONE, format!("nothing declares {} or {last}; {advice}", others.join(", "))));
    }
}
