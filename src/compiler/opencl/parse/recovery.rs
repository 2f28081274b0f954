//! Recording syntax errors, and finding where to resume after one.

use super::{Failed, Keyword, Parsed, Parser, Rule};
use crate::diagnostic::Diagnostic;
use crate::opencl::limits::{MAX_NESTING, MAX_SYNTAX_ERRORS};
use crate::opencl::syntax::{Kind, Recovery, SyntaxError};
use crate::preprocess::{Punct, Token, TokenKind};
use crate::source::Span;

impl<'a> Parser<'a> {
    /// Adds an error as the last child of the innermost open node.
    #[cold]
    pub(super) fn error(&mut self, diagnostic: Diagnostic, mut recovery: Recovery) -> Failed {
        if self.tree.error_count() + 1 >= MAX_SYNTAX_ERRORS {
            recovery = Recovery::Stopped;
        }
        self.is_stopped |= recovery == Recovery::Stopped;
        self.tree.error(SyntaxError { diagnostic, recovery }, self.position);
        Failed
    }

    #[cold]
    pub(super) fn fail(&mut self, span: Span, message: &str) -> Failed {
        self.error(Diagnostic::error(span, message), Recovery::Skipped)
    }

    /// Reads a token that does not belong here, and carries on after it.
    #[cold]
    pub(super) fn stray_token(&mut self, error: Diagnostic) {
        self.open_and_advance(Kind::Invalid);
        self.error(error, Recovery::Continued);
        self.close();
    }

    /// Refuses the declarator that was just read.
    #[cold]
    pub(super) fn invalid_declarator(&mut self, span: Span, message: &str) -> Failed {
        self.tree.open_around_last(Kind::Invalid);
        self.fail(span, message)
    }

    #[cold]
    pub(super) fn too_deep(&mut self) -> Failed {
        let error = Diagnostic::error(self.span(), format!("this is nested more than {MAX_NESTING} levels deep"));
        self.error(error.with_hint("move a part of it to a variable or a function"), Recovery::Stopped)
    }

    pub(super) fn expectation(&self, what: &str) -> Diagnostic {
        let message = match self.token().kind {
            TokenKind::End => format!("expected {what} at the end of the file"),
            _ => format!("expected {what} before '{}'", self.spelling(self.token())),
        };
        Diagnostic::error(self.span(), message)
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Failed {
        self.error(self.expectation(what), Recovery::Skipped)
    }

    #[cold]
    pub(super) fn expected_token(&mut self, punct: Punct) -> Failed {
        self.expected(&format!("'{}'", punct.spelling()))
    }

    /// Like [`Parser::expected`], with a hint if one of OpenCL's keywords seems to have been used as a name.
    #[cold]
    pub(super) fn expected_name(&mut self, what: &str) -> Failed {
        // In `int local = 0`, the keyword has already been read as a specifier.
        let suspects = [Some(self.token()), self.position.checked_sub(1).map(|last| &self.tokens[last])];
        let reserved = suspects
            .into_iter()
            .flatten()
            .filter(|token| self.keyword_of(token).is_some())
            .map(|token| self.spelling(token))
            .find(|word| matches!(*word, "kernel" | "global" | "local" | "constant" | "private" | "generic" | "half"));
        let hint = reserved.map(|word| format!("'{word}' is a keyword in OpenCL C, and cannot be a name"));
        self.error(Diagnostic { hint, ..self.expectation(what) }, Recovery::Skipped)
    }

    #[cold]
    pub(super) fn unclosed(&mut self, bracket: Punct, open: Span) -> Failed {
        let error = self.expectation(&format!("'{}'", bracket.spelling()));
        self.error(error.with_note(open, "to match this bracket"), Recovery::Skipped)
    }

    /// Reads the `;` that ends the innermost node, and closes the node. A `;` that is missing at the end of a line is
    /// reported there, and parsing carries on as if it were present.
    pub(super) fn close_with_semicolon(&mut self, after: &str) -> Parsed {
        if !self.eat(Punct::Semicolon) {
            self.missing_semicolon(after)?;
        }
        self.close();
        Ok(())
    }

    #[cold]
    fn missing_semicolon(&mut self, after: &str) -> Parsed {
        let message = format!("expected ';' after {after}");
        if !self.starts_line() && !self.at(Punct::RBrace) {
            return Err(self.fail(self.span(), &message));
        }
        let end = Span { start: self.previous.end, end: self.previous.end, expansion: 0 };
        self.error(Diagnostic::error(end, message), Recovery::Continued);
        Ok(())
    }

    /// Whether the next token is on a later line than the previous one.
    pub(super) fn starts_line(&self) -> bool {
        let sources = &self.source.sources;
        sources.locate_end(self.previous).map(|at| at.line) != sources.locate(self.span()).map(|at| at.line)
    }

    /// Reads a statement, member or declaration, and skips what is left of it after a syntax error.
    pub(super) fn recovering(&mut self, rule: Rule<'a>) {
        let (start, depth) = (self.position, self.tree.depth());
        if rule(self).is_err() {
            self.skip_rest(start, depth);
        }
    }

    /// Closes nodes until `depth` are open.
    fn close_down_to(&mut self, depth: usize) {
        while self.tree.depth() > depth {
            self.close();
        }
    }

    /// How many `open` brackets, from the token at `start` on, have not been closed.
    fn unclosed_since(&self, start: usize, open: Punct, close: Punct) -> usize {
        self.tokens[start..self.position].iter().fold(0, |count, token| count_bracket(count, token, open, close))
    }

    /// Skips past the `;` or `}` that ends what began at the token `start`, or up to the `}` of the enclosing block.
    #[cold]
    fn skip_rest(&mut self, start: usize, depth: usize) {
        if self.tree.depth() == depth {
            // The rule failed before it opened a node, and the error must not be a direct child of the list.
            self.tree.open_around_last(Kind::Invalid);
        }
        self.close_down_to(depth);
        if self.is_at_end() {
            return;
        }
        let (first, mut braces) = (self.position, self.unclosed_since(start, Punct::LBrace, Punct::RBrace));
        while !self.is_at_end() && (braces > 0 || !self.at(Punct::RBrace)) {
            let token = self.token();
            self.advance();
            braces = count_bracket(braces, token, Punct::LBrace, Punct::RBrace);
            let continues = self.at(Punct::Comma) || self.at(Punct::RParen) || self.at_keyword(Keyword::Else);
            if braces == 0 && (token.is(Punct::Semicolon) || token.is(Punct::RBrace)) && !continues {
                break;
            }
        }
        if self.position > first {
            self.tree.leaf(Kind::Skipped, first, self.position);
        }
    }

    /// Reads the [`Kind::Header`] of a statement. After an error, resumes at the statement's body if that can be found.
    pub(super) fn header(&mut self, rule: Rule<'a>) -> Parsed {
        let start = self.position;
        self.open(Kind::Header);
        let depth = self.tree.depth();
        if self.in_parentheses(rule).is_err() {
            self.close_down_to(depth);
            self.skip_header(start)?;
        }
        self.close();
        Ok(())
    }

    #[cold]
    fn skip_header(&mut self, start: usize) -> Parsed {
        let mut parentheses = self.unclosed_since(start, Punct::LParen, Punct::RParen);
        while parentheses > 0 && !self.at(Punct::LBrace) {
            if self.is_at_end() || self.at(Punct::RBrace) {
                return Err(Failed);
            }
            parentheses = count_bracket(parentheses, self.token(), Punct::LParen, Punct::RParen);
            self.advance();
        }
        if self.position == start { Err(Failed) } else { Ok(()) }
    }

    /// Skips from an opening bracket to just past the one that closes it.
    pub(super) fn skip_brackets(&mut self, open: Punct, close: Punct) -> Parsed {
        let (start, mut count) = (self.expect(open)?, 1);
        while count > 0 {
            if self.is_at_end() {
                return Err(self.unclosed(close, start));
            }
            count = count_bracket(count, self.token(), open, close);
            self.advance();
        }
        Ok(())
    }
}

/// The number of unclosed brackets after `token`, given the `count` before it.
fn count_bracket(count: usize, token: &Token, open: Punct, close: Punct) -> usize {
    (count + usize::from(token.is(open))).saturating_sub(usize::from(token.is(close)))
}
