//! WESL's conditional translation: `@if`, `@elif` and `@else` keep or remove the import, declaration, member, parameter,
//! statement or clause that they stand before. A block that is kept loses its braces, as in the `wesl` crate.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::declared_name;
use super::words::Words;
use super::{Linker, Values};
use crate::diagnostic::Diagnostic;
use crate::preprocess::limits::MAX_NESTING;
use crate::source::{SourceMap, Span};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

struct Conditions<'a> {
    words: &'a Words,
    values: &'a Values,
    /// The names that the file reads as `constants::NAME`. They are numbers, so 0 does not turn them off.
    constants: FxHashSet<&'a str>,
}

/// The names that files with conditions declare at module scope, whether or not those hold.
pub fn conditional_declarations(sources: &SourceMap) -> FxHashMap<String, Span> {
    let mut found = FxHashMap::default();
    for file in sources.files().iter().filter(|file| file.text.contains("#if") || file.text.contains("@if")) {
        let (words, mut at) = (Words::of(file), 0);
        while at < words.count() {
            let name = declared_name(&words, at);
            if matches!(words.at(at), "const" | "override" | "var" | "fn" | "struct" | "alias") {
                found.entry(words.at(name).to_owned()).or_insert(words.span(name..name + 1));
            }
            at = if words.at(at) == "fn" { words.skip(words.find(at + 1, &["{", "fn"])) } else { at + 1 };
        }
    }
    found
}

impl Linker<'_> {
    pub(super) fn apply_conditions(&mut self, file: usize, values: &Values) -> Option<usize> {
        let words = self.balanced_words(file)?;
        let constants = (0..words.count()).filter(|&at| words.at(at) == "constants" && words.at(at + 1) == "::");
        let constants = constants.map(|at| words.at(at + 2)).collect();
        let removed = Conditions { words: &words, values, constants }.removed();
        let removed = removed.map_err(|error| self.diagnostics.push(*error)).ok()?;
        let edits: Vec<_> = removed.into_iter().map(|range| (words.bytes(range), " ")).collect();
        self.edit(file, &words, &edits)
    }
}

impl Conditions<'_> {
    /// The ranges of words to remove, in order.
    fn removed(&self) -> Result<Vec<Range<usize>>> {
        let words = self.words;
        // By the index after a conditional node, whether it or an earlier node of its chain was kept.
        let mut chains = FxHashMap::default();
        let mut closing_braces = Vec::new();
        let (mut removed, mut at) = (Vec::new(), 0);
        while at < words.count() {
            if closing_braces.pop_if(|brace| *brace == at).is_some() {
                removed.push(at..at + 1);
            }
            if words.at(at) != "@" {
                at += 1;
                continue;
            }
            let (start, node) = (at, words.skip_attributes(at));
            at = node;
            let Some(attribute) = self.conditional_among(start..node)? else { continue };
            let keyword = words.at(attribute + 1);
            let is_settled = match chains.get(&start) {
                _ if keyword == "if" => false,
                Some(&is_settled) => is_settled,
                None => return Err(self.error(attribute + 1, &format!("'@{keyword}' does not follow an '@if'"))),
            };
            let is_kept = (keyword == "else" || self.condition(attribute + 2)?) && !is_settled;
            let end = self.end_of_node(node).min(words.count());
            if keyword != "else" {
                chains.insert(end, is_settled || is_kept);
            }
            if !is_kept {
                removed.push(start..end);
                at = end;
                continue;
            }
            removed.push(attribute..words.skip_attribute(attribute));
            if words.at(node) == "{" {
                removed.push(node..node + 1);
                closing_braces.push(end - 1);
            }
        }
        Ok(removed)
    }

    fn error(&self, at: usize, message: &str) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(self.words.span(at..at + 1), message))
    }

    fn is_conditional(&self, attribute: usize) -> bool {
        matches!(self.words.at(attribute + 1), "if" | "elif" | "else")
    }

    /// As [`Words::find`], where `wanted` has `@`, but that passes other attributes. A node that lacks its end then stops
    /// at the next condition.
    fn find(&self, start: usize, wanted: &[&str]) -> usize {
        let mut at = self.words.find(start, wanted);
        while self.words.at(at) == "@" && !self.is_conditional(at) {
            at = self.words.find(at + 1, wanted);
        }
        at
    }

    /// The index of the `@` of the `@if`, `@elif` or `@else` in a run of attributes.
    fn conditional_among(&self, run: Range<usize>) -> Result<Option<usize>> {
        let attributes = std::iter::successors(Some(run.start), |&at| Some(self.words.skip_attribute(at)));
        let mut conditionals = attributes.take_while(|&at| at < run.end).filter(|&at| self.is_conditional(at));
        match (conditionals.next(), conditionals.next()) {
            (_, Some(second)) => Err(self.error(second + 1, "this has a condition already; join the two with '&&'")),
            (first, None) => Ok(first),
        }
    }

    /// The index after the node whose first word, after its attributes, is at `start`.
    fn end_of_node(&self, start: usize) -> usize {
        let words = self.words;
        let after = |wanted: &str, from: usize| {
            let found = self.find(from, &[wanted, "@"]);
            if words.at(found) == wanted { words.skip(found) } else { found }
        };
        let has_visibility = matches!(words.at(start), "public" | "private") && words.is_name(start + 1);
        match words.at(start + usize::from(has_visibility)) {
            _ if words.at(start + 1) == ":" && words.at(start) != "default" => self.end_of_member(start),
            "{" | "fn" | "struct" | "for" | "while" | "loop" | "switch" | "case" | "default" | "continuing" => {
                after("{", start)
            }
            "if" => {
                let mut end = after("{", start);
                while words.at(end) == "else" {
                    end = after("{", end);
                }
                end
            }
            _ => after(";", start),
        }
    }

    /// A member or a parameter ends after its comma, which is not one of those in `array<f32, 4>`.
    fn end_of_member(&self, start: usize) -> usize {
        let (words, mut at, mut depth) = (self.words, start, 0_usize);
        loop {
            at = self.find(at, &[",", "<", ">", "@"]);
            match words.at(at) {
                "," if depth == 0 => return at + 1,
                "," => {}
                "<" => depth += usize::from(words.is_name(at - 1) && words.at(at + 1) != "<"),
                ">" => depth = depth.saturating_sub(1),
                _ => return at,
            }
            at += 1;
        }
    }

    fn condition(&self, mut at: usize) -> Result<bool> {
        if self.words.at(at) != "(" {
            return Err(self.error(at, "expected a condition in parentheses"));
        }
        self.operand(&mut at, 0)
    }

    fn operand(&self, at: &mut usize, depth: usize) -> Result<bool> {
        let (words, start) = (self.words, *at);
        *at += 1;
        match words.at(start) {
            _ if depth == MAX_NESTING => {
                Err(self
                    .error(start, &format!("the condition is nested too deeply: the limit is {MAX_NESTING} levels")))
            }
            "!" => Ok(!self.operand(at, depth + 1)?),
            "(" => self.chain(at, depth + 1),
            "true" => Ok(true),
            "false" => Ok(false),
            name if words.is_name(start) => Ok(match self.values.get(name).map(String::as_str) {
                None | Some("false") => false,
                Some("0") => self.constants.contains(name),
                Some(_) => true,
            }),
            _ => Err(self.error(start, "expected the name of a condition, 'true' or 'false'")),
        }
    }

    /// Operands with `&&` and `||` between them, through the closing parenthesis.
    fn chain(&self, at: &mut usize, depth: usize) -> Result<bool> {
        let (mut any, mut all) = (false, self.operand(at, depth)?);
        loop {
            let start = *at;
            *at += 2;
            match [self.words.at(start), self.words.at(start + 1)] {
                ["&", "&"] => all &= self.operand(at, depth)?,
                ["|", "|"] => (any, all) = (any || all, self.operand(at, depth)?),
                [")", _] | [",", ")"] => {
                    *at -= usize::from(self.words.at(start) == ")");
                    return Ok(any || all);
                }
                _ => return Err(self.error(start, "a condition has only names, '!', '&&', '||' and parentheses")),
            }
        }
    }
}
