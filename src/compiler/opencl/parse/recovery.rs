//! Reporting syntax errors, and finding the place to go on from.

use super::{Keyword, Parsed, Parser, Reported};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::preprocess::{Punct, TokenKind};
use crate::compiler::source::Span;

impl Parser<'_, '_> {
    #[cold]
    pub(super) fn fail(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.check.error(span, message);
        Reported
    }

    fn expectation(&self, what: &str) -> Diagnostic {
        let message = match self.token().kind {
            TokenKind::End => format!("expected {what} at the end of the file"),
            _ => format!("expected {what} before '{}'", self.spelling(self.token())),
        };
        Diagnostic::error(self.span(), message)
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Reported {
        self.check.report(self.expectation(what));
        Reported
    }

    #[cold]
    pub(super) fn expected_token(&mut self, punct: Punct) -> Reported {
        self.expected(&format!("'{}'", punct.spelling()))
    }

    #[cold]
    pub(super) fn expected_name(&mut self, what: &str) -> Reported {
        // A keyword where the name should be has often been read as a specifier already.
        let suspects = [Some(self.token()), self.position.checked_sub(1).map(|last| &self.source.tokens[last])];
        let words = suspects
            .into_iter()
            .flatten()
            .filter(|token| self.keyword_of(token).is_some())
            .map(|token| self.spelling(token));
        let reserved = words
            .into_iter()
            .find(|word| matches!(*word, "kernel" | "global" | "local" | "constant" | "private" | "generic" | "half"));
        let hint = reserved.map(|word| format!("'{word}' is a keyword in OpenCL C, and cannot be a name"));
        self.check.report(Diagnostic { hint, ..self.expectation(what) });
        Reported
    }

    #[cold]
    pub(super) fn unclosed(&mut self, bracket: Punct, open: Span) -> Reported {
        let error = self.expectation(&format!("'{}'", bracket.spelling()));
        self.check.report(error.with_note(open, "to match this bracket"));
        Reported
    }

    /// Reads a `;`. One that is missing at the end of a line is reported there, and taken as read.
    pub(super) fn semicolon(&mut self, after: &str) -> Parsed<()> {
        if self.eat(Punct::Semicolon) { Ok(()) } else { self.missing_semicolon(after) }
    }

    #[cold]
    pub(super) fn missing_semicolon(&mut self, after: &str) -> Parsed<()> {
        let end = Span { start: self.previous.end, end: self.previous.end, expansion: 0 };
        let ends_line = self.starts_line() || self.at(Punct::RBrace);
        self.check.error(if ends_line { end } else { self.span() }, format!("expected ';' after {after}"));
        if ends_line { Ok(()) } else { Err(Reported) }
    }

    /// Whether the next token is on a later line than the last.
    pub(super) fn starts_line(&self) -> bool {
        let sources = &self.source.sources;
        sources.locate_end(self.previous).map(|at| at.line) != sources.locate(self.span()).map(|at| at.line)
    }

    /// Parses a statement, member or declaration, and skips what is left of it after a syntax error.
    pub(super) fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) {
        let start = self.position;
        if parse(self).is_err() {
            self.skip_rest(start);
        }
    }

    /// How many `open` brackets from the token at `start` on are yet to be closed.
    fn open_since(&self, start: usize, open: Punct, close: Punct) -> usize {
        let read = self.source.tokens[start..self.position].iter();
        read.fold(0, |depth, token| (depth + usize::from(token.is(open))).saturating_sub(usize::from(token.is(close))))
    }

    #[cold]
    fn skip_rest(&mut self, start: usize) {
        let mut depth = self.open_since(start, Punct::LBrace, Punct::RBrace);
        while !self.is_at_end() && (depth > 0 || !self.at(Punct::RBrace)) {
            let token = self.token();
            self.advance();
            depth = depth + usize::from(token.is(Punct::LBrace)) - usize::from(token.is(Punct::RBrace));
            let goes_on = self.at(Punct::Comma) || self.at(Punct::RParen) || self.keyword() == Some(Keyword::Else);
            if depth == 0 && (token.is(Punct::Semicolon) || token.is(Punct::RBrace)) && !goes_on {
                return;
            }
        }
    }

    /// Parses the parenthesised head of a statement. After an error, goes on to its body if that can be found.
    pub(super) fn head<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let start = self.position;
        match self.parenthesized(parse) {
            Ok(head) => Ok(Some(head)),
            Err(Reported) => self.skip_head(start).map(|()| None),
        }
    }

    #[cold]
    fn skip_head(&mut self, start: usize) -> Parsed<()> {
        let mut depth = self.open_since(start, Punct::LParen, Punct::RParen);
        while depth > 0 && !self.at(Punct::LBrace) {
            if self.is_at_end() || self.at(Punct::RBrace) {
                return Err(Reported);
            }
            depth = depth + usize::from(self.at(Punct::LParen)) - usize::from(self.at(Punct::RParen));
            self.advance();
        }
        if self.position == start { Err(Reported) } else { Ok(()) }
    }

    /// Skips from an opening bracket to just past its partner.
    pub(super) fn skip_brackets(&mut self, open: Punct, close: Punct) -> Parsed<()> {
        let (start, mut depth) = (self.expect(open)?, 1);
        while depth > 0 {
            if self.is_at_end() {
                return Err(self.unclosed(close, start));
            }
            depth = depth + usize::from(self.at(open)) - usize::from(self.at(close));
            self.advance();
        }
        Ok(())
    }
}
