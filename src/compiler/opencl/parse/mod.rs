//! A recursive-descent parser, from tokens to a [`SyntaxTree`]. It knows which names are types, and nothing else of
//! their meaning.
//!
//! Each grammar rule is a function that opens a node, reads its children and closes it. After a syntax error the rules
//! return early, up to the nearest statement, member or declaration, where `recovery` closes the nodes that are still
//! open and skips ahead. All recursion passes through [`Parser::nested`], which limits its depth.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod keyword;
mod names;
mod primary;
mod recovery;
mod specifier;
mod statement;
mod tag;

pub(super) use self::expression::precedence;
use self::keyword::Keyword;
use self::names::{NameKind, Names};
use super::dialect::Dialect;
use super::limits::MAX_NESTING;
use super::syntax::{Builder, Kind, Name, Pragmas, Specifier, SyntaxTree};
use crate::preprocess::{Pragma, Preprocessed, Punct, Token, TokenKind};
use crate::source::Span;

/// A syntax error that has been added to the tree.
struct Failed;

type Parsed<T = ()> = Result<T, Failed>;

/// A grammar rule. As a function pointer, it spares the wasm module a copy of each helper for each rule.
type Rule<'a> = fn(&mut Parser<'a>) -> Parsed;

struct Parser<'a> {
    source: &'a Preprocessed,
    tokens: &'a [Token],
    tree: Builder,
    keywords: Vec<Option<Keyword>>,
    names: Names,
    /// The index of the next token, which is never a pragma.
    position: usize,
    /// The token at that index.
    next: &'a Token,
    /// The span of the last token that was read.
    previous: Span,
    nesting: u32,
    is_in_function: bool,
    is_stopped: bool,
}

/// A tree that is `in_parts` can be read only once.
pub fn translation_unit<'a>(
    source: &'a Preprocessed,
    tokens: &'a [Token],
    dialect: &Dialect,
    in_parts: bool,
) -> SyntaxTree<'a> {
    let mut parser = Parser {
        source,
        tokens,
        tree: Builder::new(tokens.len(), in_parts),
        keywords: keyword::by_symbol(&source.symbols, dialect.has_generic_space),
        names: Names::new(&source.symbols, dialect),
        position: 0,
        next: &tokens[0],
        previous: Span::NONE,
        nesting: 0,
        is_in_function: false,
        is_stopped: false,
    };
    parser.read_pragmas();
    parser.open(Kind::TranslationUnit);
    let mut run = parser.tree.begin_run();
    while !parser.is_at_end() {
        parser.recovering(Parser::external_declaration);
        parser.tree.extend_run(&mut run, parser.position);
    }
    parser.close();
    parser.tree.finish(source, tokens)
}

/// Reading tokens.
impl<'a> Parser<'a> {
    fn token(&self) -> &'a Token {
        self.next
    }

    fn step(&mut self) {
        self.position += 1;
        self.next = &self.tokens[self.position];
    }

    /// The token that comes `distance` after the next.
    fn peek(&self, mut distance: usize) -> &'a Token {
        let mut position = self.position;
        while distance > 0 && position + 1 < self.tokens.len() {
            position += 1;
            distance -= usize::from(!self.tokens[position].is_pragma());
        }
        &self.tokens[position]
    }

    fn span(&self) -> Span {
        self.token().span
    }

    fn spelling(&self, token: &Token) -> &'a str {
        token.spelling(&self.source.symbols)
    }

    fn is_at_end(&self) -> bool {
        matches!(self.token().kind, TokenKind::End) || self.is_stopped
    }

    /// Moves past a token, and returns its span.
    fn advance(&mut self) -> Span {
        let token = self.token();
        self.previous = token.span;
        if !matches!(token.kind, TokenKind::End) {
            self.step();
            if self.token().is_pragma() {
                self.read_pragmas();
            }
        }
        token.span
    }

    #[cold]
    fn read_pragmas(&mut self) {
        while let TokenKind::Pragma(pragma) = self.token().kind {
            self.step();
            let current = self.tree.pragmas();
            match pragma {
                Pragma::FpContract { on } => {
                    self.tree.set_pragmas(Pragmas { fp_contract: on, ..current }, self.position)
                }
                Pragma::Pack(pack) => self.tree.set_pragmas(Pragmas { pack, ..current }, self.position),
                // The checker finds an unroll hint before its loop, and the device's extensions are always enabled.
                Pragma::Unroll | Pragma::UnrollBy(_) | Pragma::Extension { .. } => {}
            }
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

    /// Reads the bracket that closes the one at `open`.
    fn expect_closing(&mut self, bracket: Punct, open: Span) -> Parsed {
        if self.eat(bracket) { Ok(()) } else { Err(self.unclosed(bracket, open)) }
    }

    fn keyword_of(&self, token: &Token) -> Option<Keyword> {
        if matches!(token.kind, TokenKind::Identifier) { self.keywords.as_slice()[token.text.index()] } else { None }
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_of(self.token())
    }

    fn specifier(&self) -> Option<Specifier> {
        if let Some(Keyword::Specifier(specifier)) = self.keyword() { Some(specifier) } else { None }
    }

    fn at_keyword(&self, keyword: Keyword) -> bool {
        self.keyword() == Some(keyword)
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.at_keyword(keyword).then(|| self.advance()).is_some()
    }

    /// Whether a token is an identifier and not a keyword.
    fn is_name(&self, token: &Token) -> bool {
        matches!(token.kind, TokenKind::Identifier) && self.keyword_of(token).is_none()
    }

    fn name_kind(&self, token: &Token) -> Option<NameKind> {
        if self.is_name(token) { self.names.kind(token.text) } else { None }
    }

    fn is_undeclared_name(&self, token: &Token) -> bool {
        self.is_name(token) && self.names.kind(token.text).is_none()
    }

    fn starts_type(&self, token: &Token) -> bool {
        self.keyword_of(token).is_some_and(Keyword::starts_specifiers) || self.name_kind(token) == Some(NameKind::Type)
    }
}

/// Building nodes.
impl<'a> Parser<'a> {
    fn open(&mut self, kind: Kind) {
        self.tree.open(kind, self.position);
    }

    /// Opens a node and reads its first token, whose span is returned.
    fn open_and_advance(&mut self, kind: Kind) -> Span {
        self.open(kind);
        self.advance()
    }

    fn close(&mut self) {
        self.tree.close(self.position);
    }

    /// Reads one token as a node.
    fn leaf(&mut self, kind: Kind) {
        let start = self.position;
        self.advance();
        self.tree.leaf(kind, start, self.position);
    }

    /// Reads a [`Kind::Name`], if one is next.
    fn optional_name(&mut self) -> Option<Name> {
        let token = self.token();
        self.is_name(token).then(|| self.leaf(Kind::Name)).map(|()| Name::of(token))
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        self.optional_name().ok_or_else(|| self.expected_name(what))
    }

    /// Reads something that may contain its own kind.
    fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.nesting >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    fn in_scope(&mut self, rule: Rule<'a>) -> Parsed {
        let scope = self.names.enter_scope();
        let result = rule(self);
        self.names.leave_scope(scope);
        result
    }

    fn in_parentheses(&mut self, rule: Rule<'a>) -> Parsed {
        let open = self.expect(Punct::LParen)?;
        rule(self)?;
        self.expect_closing(Punct::RParen, open)
    }

    /// Reads a node that is `'(' rule ')'`.
    fn parenthesized_node(&mut self, kind: Kind, rule: Rule<'a>) -> Parsed {
        self.open(kind);
        self.in_parentheses(rule)?;
        self.close();
        Ok(())
    }
}
