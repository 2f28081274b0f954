//! Makes the user's text acceptable to naga. Text is only blanked out or appended, so naga's spans still fit the user's
//! file.

use std::ops::Range;

use super::tokens::tokens;
use crate::diagnostic::Diagnostic;
use crate::source::SourceFile;

const MAX_DIRECTIVE_TOKENS: usize = 256;

/// naga lacks this built-in.
const SUBGROUP_ELECT: &str = "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }";

pub fn for_naga(file: &SourceFile, warnings: &mut Vec<Diagnostic>) -> String {
    let source = &*file.text;
    let mut text = source.to_owned();
    let enables_subgroups = blank_extension(source, &mut text, "enable", "subgroups");
    blank_extension(source, &mut text, "requires", "unrestricted_pointer_parameters");
    let (mut previous, mut needs_elect, mut first_use) = ("", false, None);
    for at in tokens(source) {
        let word = &source[at.clone()];
        match (previous, word) {
            ("fn", "subgroupElect") => return text,
            (_, "subgroupElect") => needs_elect = true,
            _ => {}
        }
        if matches!(word, "subgroup_size" | "subgroup_invocation_id") && is_builtin_attribute(&source[..at.start]) {
            first_use.get_or_insert(at);
        }
        previous = word;
    }
    if let Some(at) = first_use.filter(|_| !enables_subgroups) {
        warnings.push(Diagnostic::warning(file.span(at), "browsers need `enable subgroups;` at the top of the file"));
    }
    if needs_elect { text + SUBGROUP_ELECT } else { text }
}

fn is_builtin_attribute(before: &str) -> bool {
    before.trim_end().trim_end_matches('(').trim_end().ends_with("builtin")
}

/// naga rejects some extensions that work here. This blanks `extension` out of the `keyword` directives at the top of
/// `text`, and returns whether any named it.
fn blank_extension(source: &str, text: &mut String, keyword: &str, extension: &str) -> bool {
    let mut blank = |at: &Range<usize>| text.replace_range(at.clone(), &" ".repeat(at.len()));
    let (mut found, mut rest) = (false, tokens(source));
    loop {
        let directive: Vec<_> =
            rest.by_ref().take_while(|at| &source[at.clone()] != ";").take(MAX_DIRECTIVE_TOKENS).collect();
        let words: Vec<&str> = directive.iter().map(|at| &source[at.clone()]).collect();
        match words[..] {
            // It is the only extension, so the whole directive goes, with its semicolon.
            [first, only] | [first, only, ","] if (first, only) == (keyword, extension) => {
                let end = directive[directive.len() - 1].end;
                directive.iter().for_each(&mut blank);
                tokens(&source[end..])
                    .take(1)
                    .for_each(|semicolon| blank(&(end + semicolon.start..end + semicolon.end)));
            }
            [first, ..]
                if first == keyword
                    && let Some(position) = words.iter().position(|&word| word == extension) =>
            {
                directive[position..].iter().take(2).for_each(&mut blank);
            }
            ["enable" | "requires" | "diagnostic", ..] => continue,
            _ => return found,
        }
        found = true;
    }
}
