//! Makes the user's text acceptable to naga without moving any of it, and refuses what would overflow naga's stack.

use std::ops::Range;

use super::Result;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::source::{SourceFile, Span};

/// The operators, brackets and `else`s that may enclose one token. naga recurses once for each.
const MAX_DEPTH: usize = 256;

/// naga lacks this built-in.
const SUBGROUP_ELECT: &str = "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }";

pub fn for_naga(file: &SourceFile, warnings: &mut Vec<Diagnostic>) -> Result<String> {
    let source = &*file.text;
    let span =
        |at: &Range<usize>| Span { start: file.base + at.start as u32, end: file.base + at.end as u32, expansion: 0 };
    if let Some(at) = first_too_deep(source) {
        let message = format!("this is nested or chained too deeply: the limit is {MAX_DEPTH} levels");
        return Err(Diagnostic::error(span(&at), message).with_hint("split it up with `let` or functions").into());
    }
    let mut text = source.to_owned();
    let enables_subgroups = blank_extension(source, &mut text, "enable", "subgroups");
    blank_extension(source, &mut text, "requires", "unrestricted_pointer_parameters");
    let (mut previous, mut needs_elect, mut first_use) = ("", false, None);
    for at in tokens(source) {
        let word = &source[at.clone()];
        match (previous, word) {
            ("fn", "subgroupElect") => return Ok(text),
            (_, "subgroupElect") => needs_elect = true,
            _ => {}
        }
        if matches!(word, "subgroup_size" | "subgroup_invocation_id") && is_builtin_attribute(&source[..at.start]) {
            first_use.get_or_insert(at);
        }
        previous = word;
    }
    if let Some(at) = first_use.filter(|_| !enables_subgroups) {
        warnings.push(Diagnostic::warning(span(&at), "browsers need `enable subgroups;` at the top of the file"));
    }
    Ok(if needs_elect { text + SUBGROUP_ELECT } else { text })
}

fn is_builtin_attribute(before: &str) -> bool {
    before.trim_end().trim_end_matches('(').trim_end().ends_with("builtin")
}

/// Takes an extension that works here, but that naga rejects, out of its directives. Returns whether it was in one.
fn blank_extension(source: &str, text: &mut String, keyword: &str, extension: &str) -> bool {
    let mut blank = |at: &Range<usize>| text.replace_range(at.clone(), &" ".repeat(at.len()));
    let (mut found, mut rest) = (false, tokens(source));
    loop {
        let directive: Vec<_> = rest.by_ref().take_while(|at| &source[at.clone()] != ";").take(MAX_DEPTH).collect();
        let words: Vec<&str> = directive.iter().map(|at| &source[at.clone()]).collect();
        match words[..] {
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

/// The operators so far in one list item or statement.
#[derive(Clone, Copy, Default)]
struct Chain {
    /// Those that bind loosely, and `else`s.
    loose: usize,
    /// Those that bind tightly, since the last loose one.
    tight: usize,
}

/// Bounds the depth of the syntax tree without building it.
fn first_too_deep(source: &str) -> Option<Range<usize>> {
    let mut enclosing: Vec<(Chain, usize)> = Vec::new();
    let (mut chain, mut outer_depth, mut previous) = (Chain::default(), 0, "");
    tokens(source).find(|at| {
        let word = &source[at.clone()];
        match word {
            "(" | "[" | "{" => {
                chain.tight += usize::from(word == "[");
                enclosing.push((chain, outer_depth));
                outer_depth += 1 + std::mem::take(&mut chain).depth();
            }
            ")" | "]" | "}" => (chain, outer_depth) = enclosing.pop().unwrap_or_default(),
            "," | ";" => chain = Chain::default(),
            "else" => chain = Chain { loose: chain.loose + 1, tight: 0 },
            _ if previous == "}" => chain = Chain::default(),
            "&" | "|" if word == previous => {}
            "+" | "-" | "&" | "|" | "^" => chain = Chain { loose: chain.loose + 1, tight: 0 },
            "*" | "/" | "%" | "." | "!" | "~" => chain.tight += 1,
            _ => {}
        }
        previous = word;
        outer_depth + chain.depth() > MAX_DEPTH
    })
}

impl Chain {
    fn depth(self) -> usize {
        self.loose + self.tight
    }
}

/// Words, numbers and single other characters, outside comments.
fn tokens(source: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = source[position..].trim_start();
            let (start, first) = (source.len() - rest.len(), rest.chars().next()?);
            let comment = comment_length(rest);
            let length = comment.unwrap_or_else(|| match first {
                '0'..='9' => rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len()),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            });
            position = start + length;
            if comment.is_none() {
                return Some(start..position);
            }
        }
    })
}

/// Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
    }
    text.strip_prefix("/*")?;
    let (bytes, mut depth, mut at) = (text.as_bytes(), 1, 2);
    while depth > 0 && at < bytes.len() {
        (depth, at) = match bytes[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}
