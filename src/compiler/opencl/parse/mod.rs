//! A recursive-descent parser, which hands what it reads to the checker.
//!
//! A syntax error unwinds to the nearest statement, member or declaration, which is skipped. All recursion passes
//! through [`Parser::nested`].

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod keyword;
mod primary;
mod recovery;
mod specifier;
mod statement;
mod tag;

use self::keyword::{Keyword, Specifier};
use super::check::{Checker, Meaning, Name};
use super::limits::MAX_NESTING;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::UnrollHint;
use crate::compiler::preprocess::{Pragma, Preprocessed, Punct, Token, TokenKind};
use crate::compiler::source::Span;

/// A syntax error that has been reported.
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'p, 'a> {
    source: &'a Preprocessed,
    check: &'p mut Checker<'a>,
    keywords: Vec<Option<Keyword>>,
    /// The index of the next token, which is never a pragma.
    position: usize,
    /// The span of the last token that was read.
    previous: Span,
    /// What the pragmas just before the next token ask of a loop.
    unroll: UnrollHint,
    nesting: u32,
}

pub fn translation_unit<'a>(source: &'a Preprocessed, check: &mut Checker<'a>) {
    let keywords = keyword::by_symbol(&source.symbols, check.dialect.has_generic_space);
    let mut parser =
        Parser { source, check, keywords, position: 0, previous: Span::NONE, unroll: UnrollHint::None, nesting: 0 };
    parser.obey_pragmas();
    while !parser.is_at_end() {
        parser.recovering(Parser::external_declaration);
    }
}

impl<'a> Parser<'_, 'a> {
    fn token(&self) -> &'a Token {
        &self.source.tokens[self.position]
    }

    /// The token that comes `distance` after the next.
    fn peek(&self, distance: usize) -> &'a Token {
        let tokens = &self.source.tokens;
        let mut rest = tokens[self.position..].iter().filter(|token| !matches!(token.kind, TokenKind::Pragma(_)));
        rest.nth(distance).unwrap_or(&tokens[tokens.len() - 1])
    }

    fn span(&self) -> Span {
        self.token().span
    }

    /// From `start` to the last token that was read.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous)
    }

    fn spelling(&self, token: &Token) -> &'a str {
        token.spelling(&self.source.symbols)
    }

    fn is_at_end(&self) -> bool {
        self.token().kind == TokenKind::End || self.check.is_stopped()
    }

    /// Moves past a token, and returns its span.
    fn advance(&mut self) -> Span {
        self.previous = self.span();
        if self.token().kind != TokenKind::End {
            self.position += 1;
            self.obey_pragmas();
        }
        self.previous
    }

    fn obey_pragmas(&mut self) {
        self.unroll = UnrollHint::None;
        while let TokenKind::Pragma(pragma) = self.token().kind {
            match pragma {
                Pragma::Unroll => self.unroll = UnrollHint::Full,
                Pragma::UnrollBy(count) => self.unroll = UnrollHint::By(count.into()),
                Pragma::FpContract { on } => self.check.contracts = on,
                Pragma::Pack(align) => self.check.max_field_align = align.map(u32::from),
                // What the device has is always enabled.
                Pragma::Extension { .. } => {}
            }
            self.position += 1;
        }
    }

    fn at(&self, punct: Punct) -> bool {
        self.token().is(punct)
    }

    fn eat(&mut self, punct: Punct) -> bool {
        self.at(punct).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, punct: Punct) -> Parsed<Span> {
        if self.at(punct) { Ok(self.advance()) } else { Err(self.expected_token(punct)) }
    }

    fn keyword_of(&self, token: &Token) -> Option<Keyword> {
        if token.kind == TokenKind::Identifier { self.keywords[token.text.index()] } else { None }
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.token())
    }

    fn specifier(&self) -> Option<Specifier> {
        if let Some(Keyword::Specifier(specifier)) = self.keyword() { Some(specifier) } else { None }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        (self.keyword() == Some(keyword)).then(|| self.advance()).is_some()
    }

    /// An identifier that is no keyword.
    fn name_of(&self, token: &Token) -> Option<Name> {
        let is_name = token.kind == TokenKind::Identifier && self.keyword_of(token).is_none();
        is_name.then_some(Name { symbol: token.text, span: token.span })
    }

    fn eat_name(&mut self) -> Option<Name> {
        let name = self.name_of(self.token())?;
        self.advance();
        Some(name)
    }

    fn expect_name(&mut self, what: &str) -> Parsed<Name> {
        self.eat_name().ok_or_else(|| self.expected_name(what))
    }

    fn meaning_of(&self, token: &Token) -> Option<Meaning> {
        self.check.scopes.meaning(self.name_of(token)?.symbol)
    }

    fn starts_type(&self, token: &Token) -> bool {
        matches!(self.keyword_of(token), Some(Keyword::Specifier(_)))
            || matches!(self.meaning_of(token), Some(Meaning::Typedef(_)))
    }

    /// Parses something that may contain its own kind.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self) -> Reported {
        let error = Diagnostic::error(self.span(), format!("this is nested more than {MAX_NESTING} levels deep"));
        self.check.stop(error.with_hint("move a part of it to a variable or a function"));
        Reported
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let open = self.expect(Punct::LParen)?;
        let result = parse(self)?;
        self.close(Punct::RParen, open)?;
        Ok(result)
    }

    /// Reads the bracket that closes the one at `open`.
    fn close(&mut self, bracket: Punct, open: Span) -> Parsed<Span> {
        if self.at(bracket) { Ok(self.advance()) } else { Err(self.unclosed(bracket, open)) }
    }
}
