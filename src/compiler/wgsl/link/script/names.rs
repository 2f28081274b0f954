//! The tokens of a script, and which declaration each name in it means.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{Kind, Token};

pub struct Script<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
    /// By name, and by the first token of its scope.
    bindings: FxHashMap<(&'a str, usize), Binding>,
    /// For each token, the start of the innermost scope that it is in.
    scopes: Vec<usize>,
    /// By its start, the scope around each scope.
    outer_scopes: FxHashMap<usize, usize>,
    /// The names that are given a new value, or whose contents are changed, anywhere.
    changed: FxHashSet<&'a str>,
}

#[derive(Clone, Copy)]
struct Binding {
    /// The first token of its initialiser. `None` for a parameter and the like.
    value: Option<usize>,
}

const TOP: usize = usize::MAX;
/// No name is looked for further out than this.
const MAX_SCOPES: usize = 256;

impl<'a> Script<'a> {
    pub fn new(text: &'a str, tokens: Vec<Token>) -> Self {
        let (bindings, outer_scopes, changed) = Default::default();
        let mut script = Self { text, tokens, bindings, scopes: Vec::new(), outer_scopes, changed };
        let mut open: Vec<Range<usize>> = Vec::new();
        for at in 0..script.tokens.len() {
            while open.pop_if(|scope| scope.end <= at).is_some() {}
            let outer = open.last().map_or(TOP, |scope| scope.start);
            if let Some(end) = script.scope_from(at, open.last().map_or(script.tokens.len(), |scope| scope.end)) {
                script.outer_scopes.insert(at, outer);
                open.push(at..end);
            }
            let scope = open.last().map_or(TOP, |scope| scope.start);
            script.scopes.push(scope);
            if script.kind(at) == Some(Kind::Name) && script.before(at) != "." {
                script.note_name(at, scope);
            }
        }
        script
    }

    pub fn kind(&self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    /// Empty past the end, and for a template's text, which could look like any other token.
    pub fn at(&self, at: usize) -> &'a str {
        let token = self.tokens.get(at).filter(|token| token.kind != Kind::TemplateText);
        token.map_or("", |token| &self.text[token.bytes.clone()])
    }

    pub fn before(&self, at: usize) -> &'a str {
        self.at(at.wrapping_sub(1))
    }

    /// The index after this token, or after all that it encloses.
    pub fn skip(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(at + 1, |token| token.next)
    }

    pub fn starts_line(&self, at: usize) -> bool {
        let pair = self.tokens.get(at.wrapping_sub(1)).zip(self.tokens.get(at));
        pair.is_none_or(|(before, token)| self.text[before.bytes.end..token.bytes.start].contains(['\n', '\r']))
    }

    /// The first of `wanted` from `at` on, if it comes soon enough to end a type annotation.
    fn after_type(&self, mut at: usize, wanted: &[&str]) -> Option<usize> {
        if self.at(at) != ":" {
            return wanted.contains(&self.at(at)).then_some(at);
        }
        for _ in 0..32 {
            at = self.skip(at);
            match self.at(at) {
                word if wanted.contains(&word) && self.before(at) != ":" => return Some(at),
                ";" | ")" | "}" | "=" => return None,
                _ => {}
            }
        }
        None
    }

    /// The end of the scope that starts at `at`, if one does: a block, or a function or loop from its parenthesis on.
    pub fn scope_from(&self, at: usize, outer_end: usize) -> Option<usize> {
        let body = match self.at(at) {
            "{" => at,
            "(" if self.before(at) == "for" => self.skip(at),
            "(" if !matches!(self.before(at), "if" | "while" | "switch") => {
                self.after_type(self.skip(at), &["{", "=>"])?
            }
            _ if self.kind(at) == Some(Kind::Name) && self.at(at + 1) == "=>" => at + 1,
            _ => return None,
        };
        let mut end = body + usize::from(self.at(body) == "=>");
        if self.at(end) == "{" {
            return Some(self.skip(end).min(outer_end));
        }
        let starts_statement = |at: usize| matches!(self.at(at), "const" | "let" | "var" | "function" | "export");
        let limit = outer_end.min(end + (1 << 12));
        while end < limit && !matches!(self.at(end), ";" | "," | ")" | "]" | "}") && !starts_statement(end) {
            end = self.skip(end);
        }
        Some(end.min(outer_end))
    }

    fn note_name(&mut self, at: usize, scope: usize) {
        let (name, before) = (self.at(at), self.before(at));
        let parent = |at: usize| self.tokens[at].parent;
        let declares = |at: usize| matches!(self.before(at), "const" | "let" | "var");
        let opens_scope = |at: usize| self.at(at) == "(" && self.outer_scopes.contains_key(&at);
        // The name may stand in a pattern, as in `({ size }) =>` or `const [width, height] =`.
        let pattern = parent(at).filter(|&open| matches!(self.at(open), "{" | "[") && self.before(open) != "=");
        let is_listed = matches!(before, "(" | "," | "{" | "[" | "..." | ":");
        let is_parameter = is_listed && parent(pattern.unwrap_or(at)).is_some_and(opens_scope);
        let (scope, value) = if declares(at) || (before == "," && self.at(at + 1) == "=" && self.is_statement(at)) {
            (scope, self.after_type(at + 1, &["="]).map(|equals| equals + 1))
        } else if let Some(open) = pattern.filter(|&open| is_listed && (is_parameter || declares(open))) {
            (self.outer_scopes.get(&open).copied().unwrap_or(scope), None)
        } else if (is_parameter && before != ":") || self.at(at + 1) == "=>" {
            (scope, None)
        } else {
            return self.changed.extend(self.is_changed(at).then_some(name));
        };
        self.bindings.entry((name, scope)).and_modify(|it| it.value = None).or_insert(Binding { value });
    }

    /// Whether the token lies directly in a block, so that `, name =` continues a declaration.
    fn is_statement(&self, at: usize) -> bool {
        self.tokens[at]
            .parent
            .is_none_or(|open| self.at(open) == "{" && !matches!(self.before(open), "(" | "," | "const" | "let"))
    }

    /// Whether the name at `at`, or a member of it, is assigned to or has an item added.
    fn is_changed(&self, at: usize) -> bool {
        let mut end = at + 1;
        loop {
            end = match self.at(end) {
                "." if matches!(self.at(end + 1), "push" | "unshift" | "splice" | "pop") => return true,
                "." => end + 2,
                "[" => self.skip(end),
                "==" | "===" | "!=" | "!==" | "<=" | ">=" => return false,
                sign => {
                    let assigns = self.kind(end) == Some(Kind::Sign) && sign.ends_with('=');
                    return assigns || [sign, self.before(at)].iter().any(|sign| matches!(*sign, "++" | "--"));
                }
            };
        }
    }

    /// The first token of the initialiser of the name at `at`, if that name never has another value.
    pub fn initializer(&self, at: usize) -> Option<usize> {
        let name = self.at(at);
        self.bindings[&(name, self.declaring_scope(at)?)].value.filter(|_| !self.changed.contains(name))
    }

    /// The start of the scope that declares the name at `at`.
    pub fn declaring_scope(&self, at: usize) -> Option<usize> {
        let scopes = std::iter::successors(self.scopes.get(at).copied(), |scope| self.outer_scopes.get(scope).copied());
        scopes.take(MAX_SCOPES).find(|&scope| self.bindings.contains_key(&(self.at(at), scope)))
    }
}
