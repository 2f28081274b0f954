//! Runs the preprocessor on a file that has `#` directives, and writes its tokens out as text.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::library::Library;
use super::words::{self, Words};
use super::{Linker, Signs, Values, placeholders};
use crate::Input;
use crate::diagnostic::Diagnostic;
use crate::options::{BuildOptions, MacroOption};
use crate::preprocess::wgsl::{Project, preprocess};
use crate::preprocess::{Symbols, Token, TokenKind};
use crate::rewrite::Rewrite;
use crate::source::{SourceFile, SourceMap, Span};
use crate::wgsl::lexer::{LINE_BREAKS, comment_length};

struct File<'a> {
    library: &'a Library<'a>,
    text: &'a str,
    /// Vello and naga_oil replace no name in the code, and naga_oil wants a value for each name in an `#if`.
    has_imports: bool,
    /// The names that `-D` gives.
    given: &'a Values,
    /// The names that the source declares or uses in placeholders, and how many of the map's files have been searched.
    own_names: RefCell<(FxHashSet<String>, usize)>,
}

impl Project for File<'_> {
    fn comment_length(&self) -> fn(&str) -> Option<usize> {
        comment_length
    }

    fn pasted(&self, name: &str, span: Span) -> Option<String> {
        self.library.pasted(name, span, || self.text.contains(&format!("{name}::")))
    }

    /// With `-DN=8`, `override N: u32;` and `const N = {N}u;` keep their first `N`.
    fn replaces(&self, name: &str, sources: &SourceMap) -> bool {
        if self.has_imports || !self.given.contains_key(name) {
            return !self.has_imports;
        }
        let (names, searched) = &mut *self.own_names.borrow_mut();
        sources.files()[*searched..].iter().for_each(|file| add_own_names(file, names));
        *searched = sources.files().len();
        !names.contains(name)
    }

    fn unset_in_condition(&self, name: &str, span: Span) -> Option<Diagnostic> {
        self.has_imports.then(|| crate::embedded::no_value(name, span))
    }
}

fn add_own_names(file: &SourceFile, names: &mut FxHashSet<String>) {
    let words = Words::of(file);
    for at in 0..words.count() {
        if matches!(words.before(at), "override" | "const" | "let" | "var") {
            names.insert(words.at(at).to_owned());
        } else if let Some((name, _)) = placeholders::at(&words, at) {
            names.insert(name.to_owned());
        }
    }
}

impl Linker<'_> {
    /// Gives the preprocessed file, and leaves in `values` the macros that are defined at its end.
    pub(super) fn preprocess(&mut self, index: usize, signs: Signs, values: &mut Values) -> Option<usize> {
        let SourceFile { name, text, .. } = &self.sources.files()[index];
        let (name, text) = (name.clone(), text.clone());
        let input = Input { source: &text, file_name: &name, ..*self.input };
        let options = BuildOptions { macros: self.macros(values), ..self.options.clone() };
        let project = File {
            library: &self.library,
            text: &text,
            has_imports: signs.hash_imports,
            given: values,
            own_names: RefCell::new((FxHashSet::default(), index)),
        };
        let sources = std::mem::take(&mut self.sources);
        let (output, macros) = preprocess(sources, index, &input, &options, &project);
        values.retain(|name, _| !is_macro_name(name));
        values.extend(macros);
        self.sources = output.sources;
        self.diagnostics.extend(output.diagnostics);
        if !output.complete {
            return None;
        }
        let text = as_text(&output.tokens, &output.symbols, &self.sources);
        self.add(text, index)
    }

    /// `values`, and the function-like macros of `-D`.
    fn macros(&self, values: &Values) -> Vec<MacroOption> {
        let is_function = |it: &&MacroOption| matches!(it, MacroOption::Define { name, .. } if name.contains('('));
        let objects = values.iter().filter(|(name, _)| is_macro_name(name));
        let objects = objects.map(|(name, value)| MacroOption::Define { name: name.clone(), value: value.clone() });
        objects.chain(self.options.macros.iter().filter(is_function).cloned()).collect()
    }
}

/// `-D` also takes an override's `@id`, and a path such as `this.size` for a script.
fn is_macro_name(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit()) && name.chars().all(words::is_word)
}

/// Keeps the comments and the layout wherever the preprocessor left the text alone.
fn as_text(tokens: &[Token], symbols: &Symbols, sources: &SourceMap) -> Rewrite {
    let mut text = Rewrite::default();
    let mut previous: Option<&Token> = None;
    for token in tokens {
        let (Some(file), None) = (sources.file_at(token.span.start), text.overflow) else { break };
        let slice =
            |start: u32, end: u32| file.text.get(start.checked_sub(file.base)? as usize..(end - file.base) as usize);
        let (Span { start, end, expansion }, spelling) = (token.span, token.spelling(symbols));
        let from = previous.map_or(file.base, |previous| previous.span.end);
        let is_same_file = sources.file_at(from).is_some_and(|other| other.base == file.base);
        match slice(from, start) {
            // `-X` with `X` as `-1` is not `--1`.
            _ if previous.is_some_and(|previous| would_merge(previous, token)) => text.replace(" ", token.span),
            Some(gap) if words::split(gap).next().is_none() => {
                text.copy(gap, Span { start: from, end: start, expansion: 0 })
            }
            gap if !is_same_file || gap.is_some_and(|gap| gap.contains(LINE_BREAKS)) => {
                let before = slice(file.base, start).unwrap_or_default();
                text.replace(&["\n", &before[before.trim_end_matches([' ', '\t']).len()..]].concat(), token.span);
            }
            _ => text.replace(if token.spaced { " " } else { "" }, token.span),
        }
        if expansion == 0 && slice(start, end) == Some(spelling) {
            text.copy(spelling, token.span);
        } else {
            text.replace(spelling, token.span);
        }
        previous = Some(token);
    }
    text
}

fn would_merge(first: &Token, second: &Token) -> bool {
    let is_expanded = first.span.expansion != 0 || second.span.expansion != 0;
    let merges = match (first.kind, second.kind) {
        (TokenKind::Punct(first), TokenKind::Punct(second)) => {
            matches!([first.spelling(), second.spelling()], ["-", "-"] | ["+", "+"] | ["&", "&"] | ["/", "*" | "/"])
        }
        (TokenKind::Identifier | TokenKind::Number, TokenKind::Identifier | TokenKind::Number) => !second.spaced,
        _ => false,
    };
    is_expanded && merges
}
