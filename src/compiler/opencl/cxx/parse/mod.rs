//! A recursive-descent parser for C++. It knows which names are types and which are templates, and nothing else of their
//! meaning. Where the grammar is ambiguous it tries one reading, and goes back if that fails.
//!
//! A statement or declaration with a syntax error becomes a `Broken` node, whose error is reported only if that code is
//! needed. That is what lets a file hold any host code.

mod allocation;
mod class;
mod declaration;
mod declarator;
mod expression;
mod function;
mod names;
mod primary;
mod specifier;
mod statement;

use self::names::{Names, is_keyword};
use super::limits::{MAX_NESTING, MAX_READS_PER_TOKEN};
use super::syntax::{Declaration, Name};
use super::token::Token;
use crate::diagnostic::Diagnostic;
use crate::preprocess::TokenKind;
use crate::source::Span;

type Parsed<T = ()> = Result<T, Box<Diagnostic>>;

/// What ends an expression that would otherwise go on at a `>`.
#[derive(Clone, Copy, PartialEq)]
enum Closer {
    None,
    TemplateArguments,
    Launch,
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    position: usize,
    names: Names<'a>,
    closer: Closer,
    nesting: u32,
    /// How many more tokens may be read, counting those that are read again.
    reads_left: usize,
    is_extern_c: bool,
    is_library: bool,
    access: class::Access,
    /// That of the last `operator""`.
    suffix: &'a str,
    /// The first syntax error in the function being read.
    first_error: Option<Box<Diagnostic>>,
    /// A limit that was exceeded, after which every rule fails.
    fatal: Option<Box<Diagnostic>>,
}

/// Fails only if the source exceeds a limit.
pub fn translation_unit<'a>(tokens: &'a [Token<'a>]) -> Parsed<Vec<Declaration<'a>>> {
    let mut parser = Parser {
        tokens,
        position: 0,
        names: Names::default(),
        closer: Closer::None,
        nesting: 0,
        reads_left: (tokens.len() + 4096) * MAX_READS_PER_TOKEN,
        is_extern_c: false,
        is_library: false,
        access: class::Access::default(),
        suffix: "",
        first_error: None,
        fatal: None,
    };
    let mut declarations = Vec::new();
    while !parser.is_at_end() {
        parser.declaration_or_broken(declaration::Place::Namespace, &mut declarations);
    }
    parser.fatal.map_or(Ok(declarations), Err)
}

impl<'a> Parser<'a> {
    fn peek(&self, distance: usize) -> &'a Token<'a> {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn text(&self) -> &'a str {
        self.peek(0).text
    }

    fn span(&self) -> Span {
        self.peek(0).span
    }

    /// From `start` to the last token that was read.
    fn span_from(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    fn tokens_from(&self, start: usize) -> &'a [Token<'a>] {
        &self.tokens[start..self.position]
    }

    fn is_at_end(&self) -> bool {
        self.peek(0).kind == TokenKind::End || self.fatal.is_some()
    }

    fn advance(&mut self) -> &'a Token<'a> {
        let token = self.peek(0);
        self.position += usize::from(token.kind != TokenKind::End);
        self.reads_left = self.reads_left.saturating_sub(1);
        token
    }

    fn at(&self, text: &str) -> bool {
        self.text() == text
    }

    fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) {
            return Ok(());
        }
        let mut error = self.expected(&format!("'{text}'"));
        if text == ";" {
            error.span = self.tokens[self.position.saturating_sub(1)].span;
        }
        Err(error)
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let found = if self.is_at_end() { "the end of the file".to_owned() } else { format!("'{}'", self.text()) };
        Diagnostic::error(self.span(), format!("expected {what} before {found}")).into()
    }

    fn unsupported(&self, what: &str) -> Box<Diagnostic> {
        super::unsupported(self.span(), what)
    }

    fn is_name(&self, distance: usize) -> bool {
        let token = self.peek(distance);
        token.kind == TokenKind::Identifier && !is_keyword(token.text)
    }

    /// A name that stands where the next token does.
    fn name_here(&self, text: &'a str) -> Name<'a> {
        Name { text, span: self.span(), position: self.position as u32 }
    }

    fn optional_name(&mut self) -> Name<'a> {
        let name = self.name_here(if self.is_name(0) { self.text() } else { "" });
        if !name.text.is_empty() {
            self.advance();
        }
        name
    }

    fn name(&mut self) -> Parsed<Name<'a>> {
        if self.is_name(0) { Ok(self.optional_name()) } else { Err(self.expected("a name")) }
    }

    /// Adjacent string literals.
    fn strings(&mut self) -> &'a [Token<'a>] {
        let start = self.position;
        while self.peek(0).kind == TokenKind::String {
            self.advance();
        }
        self.tokens_from(start)
    }

    /// Counts one more level of the tree, until the enclosing [`Parser::nested`] ends.
    fn deepen(&mut self) -> Parsed {
        self.nesting += 1;
        if self.fatal.is_none() && (self.nesting > MAX_NESTING || self.reads_left == 0) {
            let message = match self.reads_left {
                0 => "there are too many ways to read this code".to_owned(),
                _ => format!("this nests too deeply: the limit is {MAX_NESTING} levels"),
            };
            self.fatal = Some(Diagnostic::error(self.span(), message).into());
        }
        self.fatal.clone().map_or(Ok(()), Err)
    }

    /// Reads something that may contain its own kind.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.nesting;
        let result = self.deepen().and_then(|()| rule(self));
        self.nesting = outer;
        result
    }

    /// Goes back to where it began if `rule` fails.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.position;
        rule(self).map_err(|_| self.position = start).ok()
    }

    /// Runs `rule` only to see what comes next.
    fn look_ahead<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.position;
        let result = rule(self);
        self.position = start;
        result
    }

    fn closed_by<T>(&mut self, closer: Closer, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.closer, closer);
        let result = rule(self);
        self.closer = outer;
        result
    }

    fn in_scope<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.names.enter();
        let result = rule(self);
        self.names.leave(scope);
        result
    }

    fn between<T>(&mut self, open: &str, close: &str, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(open)?;
        let result = self.closed_by(Closer::None, rule)?;
        self.expect(close).map(|()| result)
    }

    /// Items with commas between them, up to but not including `close`.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.at(close) || (close != "}" && !items.is_empty()) {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        Ok(items)
    }

    /// Skips one token or, from an opening bracket, all that it encloses.
    fn skip_group(&mut self) {
        let mut depth = 0u32;
        loop {
            match self.advance().text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 || self.is_at_end() {
                return;
            }
        }
    }

    /// Skips the statement or declaration that begins at `start`. Only braces count, since a missing parenthesis is a
    /// common mistake.
    fn skip_from(&mut self, start: usize) {
        self.position = start;
        let mut depth = 0u32;
        while !(self.is_at_end() || depth == 0 && self.at("}") && self.position > start) {
            let text = self.advance().text;
            match text {
                "{" => depth += 1,
                "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 && (text == ";" || text == "}" && !matches!(self.text(), ")" | "," | ";" | "else")) {
                return;
            }
        }
    }
}
