//! The brackets of a program's tokens, and from them how far each declaration extends and where its name can be used.
//!
//! The tokens are preprocessed, so brackets in macros and under conditions count as the compiler sees them. Those that
//! half-typed code leaves open are closed where their statement or block ends.

use std::ops::RangeInclusive;

use clscope::compiler::Language;
use clscope::compiler::preprocess::Symbols;
use clscope::compiler::source::Span;
use clscope::compiler::survey::{Kind, Token};
use rustc_hash::FxHashMap;

/// The most tokens that are searched for either end of a declaration's head.
const MAX_HEAD: usize = 2048;
/// How much of a declaration is shown, in bytes.
const MAX_SHOWN: usize = 2000;

pub struct Structure {
    pub tokens: Vec<Token>,
    symbols: Symbols,
    language: Language,
    /// For a bracket, the index of the other. For any other token, its own.
    partners: Vec<usize>,
    /// The innermost bracket that is open before each token.
    parents: Vec<Option<usize>>,
    by_span: FxHashMap<Span, usize>,
}

/// A declaration's tokens.
pub struct Extent {
    pub first: usize,
    pub last: usize,
    /// The `{` of a function, struct or namespace.
    pub body: Option<usize>,
}

pub fn is_function(kind: Kind) -> bool {
    matches!(kind, Kind::Function | Kind::Kernel | Kind::Method)
}

fn is_control(word: &str) -> bool {
    matches!(word, "for" | "if" | "while" | "switch" | "catch")
}

impl Structure {
    pub fn new(tokens: Vec<Token>, symbols: Symbols, language: Language) -> Self {
        let text = |index: usize| tokens.get(index).map_or("", |token| symbols.text(token.text));
        let (mut partners, mut parents, mut open) = (Vec::from_iter(0..tokens.len()), Vec::new(), Vec::<usize>::new());
        for index in 0..tokens.len() {
            let word = text(index);
            let is_left_open = |&mut last: &mut usize| {
                text(last) != "{" && (word == "}" || (word == ";" && !is_control(text(last.wrapping_sub(1)))))
            };
            while let Some(unclosed) = open.pop_if(is_left_open) {
                partners[unclosed] = index - 1;
            }
            parents.push(open.last().copied());
            match (open.last().map(|&last| text(last)), word) {
                (_, "(" | "[" | "{") => open.push(index),
                (Some("("), ")") | (Some("["), "]") | (Some("{"), "}") => {
                    partners[index] = open.pop().unwrap_or(index);
                    let opener = partners[index];
                    partners[opener] = index;
                }
                _ => {}
            }
        }
        open.into_iter().for_each(|unclosed| partners[unclosed] = tokens.len() - 1);
        let by_span = tokens.iter().enumerate().rev().map(|(index, token)| (token.span, index)).collect();
        Self { tokens, symbols, language, partners, parents, by_span }
    }

    /// Empty for an index that no token has.
    pub fn at(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| self.symbols.text(token.text))
    }

    pub fn token_of(&self, span: Span) -> Option<usize> {
        self.by_span.get(&span).copied()
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.parents.get(index).copied().flatten()
    }

    /// The tokens on one line, with a space wherever they had any.
    pub fn text(&self, tokens: impl Iterator<Item = usize>) -> String {
        let mut text = String::new();
        for index in tokens {
            let (word, is_tight) = (self.at(index), matches!(self.at(index), ")" | "," | ";") || text.ends_with('('));
            let would_join = text.ends_with(crate::words::is_name_part) && word.starts_with(crate::words::is_name_part);
            text.extend((would_join || (self.tokens[index].spaced && !is_tight && !text.is_empty())).then_some(' '));
            if text.len() + word.len() > MAX_SHOWN {
                return text + "…";
            }
            text += word;
        }
        text
    }

    pub fn is_parameter(&self, name: usize) -> bool {
        self.parent(name).is_some_and(|open| self.at(open) == "(" && !is_control(self.at(open.wrapping_sub(1))))
    }

    /// Of the declaration whose name is the token at `name`.
    pub fn extent(&self, name: usize, kind: Kind) -> Extent {
        let (first, body_before) = self.start(name, kind);
        let has_body = is_function(kind) || matches!(kind, Kind::Struct | Kind::Enumeration | Kind::Namespace);
        let (mut at, mut angles, mut has_value) = (name + 1, 0, false);
        while at < name + MAX_HEAD || has_value {
            match self.at(at) {
                "{" if has_body => return Extent { first, last: self.partners[at], body: Some(at) },
                ";" => return Extent { first, last: at, body: body_before },
                "" | ")" | "]" | "}" => break,
                "," if angles == 0 && (!has_body || body_before.is_some()) => break,
                ">" if angles == 0 && kind == Kind::TemplateParameter => break,
                "<" if !has_value => angles += 1,
                ">" if !has_value => angles -= 1,
                "=" => has_value = true,
                _ => {}
            }
            at = self.partners[at].max(at) + 1;
        }
        Extent { first, last: at.min(self.tokens.len()) - 1, body: body_before }
    }

    /// A declaration's first token, and the `{` of a struct that it defines before its name.
    fn start(&self, name: usize, kind: Kind) -> (usize, Option<usize>) {
        let is_listed = matches!(kind, Kind::Parameter | Kind::TemplateParameter | Kind::Enumerator)
            || (kind == Kind::Field && self.language == Language::Wgsl);
        let (mut at, mut angles, mut body) = (name, 0, None);
        let mut follows_brace = self.language != Language::Wgsl && !is_function(kind);
        while at > name.saturating_sub(MAX_HEAD) {
            let word = self.at(at - 1);
            match word {
                "}" if follows_brace && body.is_none() => body = Some(self.partners[at - 1]),
                ";" | "{" | "}" | "(" | "[" => break,
                "," if is_listed && angles == 0 => break,
                "<" if angles == 0 => break,
                ":" if matches!(self.at(at.wrapping_sub(2)), "public" | "private" | "protected") => break,
                "<" => angles -= 1,
                ">" => angles += 1,
                _ => {}
            }
            follows_brace &= matches!(word, "*" | ")" | "__attribute__");
            at = self.partners[at - 1].min(at - 1);
        }
        (at, body)
    }

    /// The tokens between the brackets that `open` starts, as gaps: gap `n` is before token `n`.
    pub fn inside(&self, open: usize) -> RangeInclusive<usize> {
        let close = self.partners[open];
        open + 1..=if close != open && self.partners[close] == open { close } else { close + 1 }
    }

    /// The gaps of the block that holds a local name. A parameter's block is its list and the body after that.
    pub fn block(&self, name: usize, kind: Kind) -> RangeInclusive<usize> {
        let mut parents = std::iter::successors(self.parent(name), |&open| self.parent(open));
        let open = match kind {
            Kind::TemplateParameter => return name..=self.statement_end(name),
            Kind::Label => parents.filter(|&open| self.opens_function(open)).last(),
            Kind::Enumerator => parents.nth(1),
            _ => parents.next(),
        };
        match open {
            Some(open) if self.at(open) == "{" => self.inside(open),
            // A structured binding's brackets have no body of their own.
            Some(open) if self.at(open) == "[" && self.at(self.partners[open] + 1) != "(" => self.block(open, kind),
            Some(open) => open + 1..=self.statement_end(self.partners[open] + 1),
            None => 0..=self.tokens.len(),
        }
    }

    fn opens_function(&self, open: usize) -> bool {
        self.at(open) == "{" && matches!(self.at(open.wrapping_sub(1)), ")" | "const")
    }

    /// The first `;` from `at` on, or the end of the first braces.
    fn statement_end(&self, mut at: usize) -> usize {
        loop {
            match self.at(at) {
                "{" if !matches!(self.at(self.partners[at] + 1), "else" | "{" | ",") => return *self.inside(at).end(),
                "" | ";" | "}" => return at,
                _ => at = self.partners[at].max(at) + 1,
            }
        }
    }
}
