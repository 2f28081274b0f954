//! The outline of a module: its imports, its declarations, and the names that each of those takes from outside itself.
//!
//! It checks nothing. What is wrong in a declaration reaches the parser, if that declaration is linked.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{self, Import};
use super::words::Words;
use crate::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Outline {
    pub items: Vec<Item>,
    /// By name, the index in `items` of each declaration.
    pub declarations: FxHashMap<String, usize>,
    /// By name, each import and whether other modules may import it from here.
    pub imports: FxHashMap<String, (Import, bool)>,
    /// By name, a second import of that name with another path.
    pub rival_imports: FxHashMap<String, Import>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Import,
    /// `enable`, `requires` or `diagnostic`.
    Directive,
    /// A `const_assert`, or something that the parser will refuse.
    Nameless,
    Declaration,
    /// An entry point or an override. The host knows it by its name, which must not change.
    Exported,
    /// naga_oil's `override fn module::name`, which takes the place of that function.
    Replacement,
}

/// Every range is of words.
pub struct Item {
    pub kind: Kind,
    pub range: Range<usize>,
    pub name: Range<usize>,
    /// A word that only a dialect has, such as `public` or `virtual`.
    pub modifier: Option<usize>,
}

/// What one item names.
#[derive(Default)]
pub struct Uses {
    /// The names and paths that are not those of its own parameters and variables.
    pub references: Vec<Range<usize>>,
    pub locals: FxHashSet<String>,
}

impl Outline {
    pub fn of(words: &Words, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let (mut outline, mut at) = (Self::default(), 0);
        while at < words.count() {
            let item = match outline.import(words, at, diagnostics) {
                Some(end) => Item { kind: Kind::Import, range: at..end, name: at..at, modifier: None },
                None => Item::at(words, at),
            };
            if matches!(item.kind, Kind::Declaration | Kind::Exported) {
                outline.declarations.entry(words.at(item.name.start).to_owned()).or_insert(outline.items.len());
            }
            at = item.range.end;
            outline.items.push(item);
        }
        outline
    }

    /// Reads the import at `start`, if there is one, and gives the index after it.
    fn import(&mut self, words: &Words, start: usize, diagnostics: &mut Vec<Diagnostic>) -> Option<usize> {
        let (first, is_public) = match [words.at(start), words.at(start + 1), words.at(start + 2)] {
            ["#", "import" | "define_import_path", _] => (start + 2, false),
            ["import", ..] => (start + 1, false),
            ["public", "import", _] => (start + 2, true),
            ["@", "publish", "import"] => (start + 3, true),
            _ => return None,
        };
        let mut end = first;
        while !(matches!(words.at(end), "" | ";") || (words.at(start) == "#" && words.starts_line(end))) {
            end = words.skip(end);
        }
        if words.before(first) == "import" {
            let parsed = imports::parse(words, first..end).map_err(|error| diagnostics.push(*error));
            for import in parsed.unwrap_or_default() {
                match self.imports.get(&import.name) {
                    Some((first, _)) if first.path == import.path => {}
                    Some(_) => _ = self.rival_imports.insert(import.name.clone(), import),
                    None => _ = self.imports.insert(import.name.clone(), (import, is_public)),
                }
            }
        }
        Some(end + usize::from(words.at(end) == ";"))
    }
}

impl Item {
    fn at(words: &Words, start: usize) -> Self {
        let first = words.skip_attributes(start);
        let is_modified = match words.at(first) {
            "public" | "private" | "virtual" => true,
            word => word == "override" && words.at(first + 1) == "fn",
        };
        let keyword = first + usize::from(is_modified);
        let name = declared_name(words, keyword);
        let is_entry = || (start..first).any(|at| words.before(at) == "@" && is_stage(words.at(at)));
        let kind = match words.at(keyword) {
            "enable" | "requires" | "diagnostic" => Kind::Directive,
            _ if !words.is_name(name) => Kind::Nameless,
            "fn" if words.at(first) == "override" => Kind::Replacement,
            "fn" if is_entry() => Kind::Exported,
            "override" => Kind::Exported,
            "fn" | "struct" | "const" | "var" | "alias" => Kind::Declaration,
            _ => Kind::Nameless,
        };
        let last = words.find(keyword, &[if matches!(words.at(keyword), "fn" | "struct") { "{" } else { ";" }]);
        let name = match kind {
            Kind::Directive | Kind::Nameless => start..start,
            Kind::Replacement => name..end_of_path(words, name),
            _ => name..name + 1,
        };
        Self { kind, range: start..words.skip(last).min(words.count()), name, modifier: is_modified.then_some(first) }
    }

    pub fn uses(&self, words: &Words) -> Uses {
        let mut uses = Uses::default();
        // The locals that are in scope, with how often each is declared; and each with the index where its scope ends.
        let (mut visible, mut declared) = (FxHashMap::<&str, usize>::default(), Vec::<(&str, usize)>::new());
        // A parameter is in scope from its function's body on, and a variable after its statement.
        let mut pending = Vec::new();
        let mut scope_ends = vec![self.range.end];
        let is_function = words.before(self.name.start) == "fn";
        let mut at = if self.kind == Kind::Directive { self.range.end } else { self.range.start };
        while at < self.range.end {
            while scope_ends.len() > 1 && scope_ends.pop_if(|end| *end <= at).is_some() {}
            while let Some((name, _)) = declared.pop_if(|(_, end)| *end <= at) {
                *visible.entry(name).or_default() -= 1;
            }
            let (word, mut next) = (words.at(at), at + 1);
            match word {
                _ if self.name.contains(&at) || self.modifier == Some(at) => {}
                // Their arguments are words with a fixed meaning.
                "@" if matches!(words.at(next), "builtin" | "interpolate" | "diagnostic") => {
                    next = words.skip_attribute(at)
                }
                "@" | "." if words.is_name(next) => next += 1,
                "{" | ";" => {
                    scope_ends.extend((word == "{").then(|| words.skip(at)));
                    for name in pending.drain(..).map(|name| words.at(name)) {
                        *visible.entry(name).or_default() += 1;
                        declared.push((name, scope_ends[scope_ends.len() - 1]));
                        uses.locals.insert(name.to_owned());
                    }
                }
                "for" => scope_ends.push(words.skip(words.skip_attributes(words.skip(next)))),
                "let" | "const" | "var" if scope_ends.len() > 1 => pending.push(declared_name(words, at)),
                _ if pending.last() == Some(&at) || !(words.is_name(at) || word.starts_with('"')) => {}
                // A parameter or a member. Within a function's body, this is the value of a `case`.
                _ if words.at(next) == ":" && (!is_function || scope_ends.len() == 1) => {
                    pending.extend(is_function.then_some(at));
                }
                _ => {
                    next = end_of_path(words, at);
                    if next > at + 1 || visible.get(word).is_none_or(|&count| count == 0) {
                        uses.references.push(at..next);
                    }
                }
            }
            at = next;
        }
        uses
    }
}

fn is_stage(attribute: &str) -> bool {
    matches!(attribute, "compute" | "vertex" | "fragment")
}

/// The index of the name that the keyword at `keyword` declares, past the `<storage, read>` of a `var`.
pub fn declared_name(words: &Words, keyword: usize) -> usize {
    let close = (keyword + 2..keyword + 7).take_while(|&at| words.is_name(at) || matches!(words.at(at), "," | ">"));
    let close = close.filter(|_| words.at(keyword + 1) == "<").find(|&at| words.at(at) == ">");
    close.unwrap_or(keyword) + 1
}

fn end_of_path(words: &Words, start: usize) -> usize {
    let mut end = start + 1;
    while words.at(end) == "::" && words.is_name(end + 1) {
        end += 2;
    }
    end
}
