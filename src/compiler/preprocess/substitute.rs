//! Builds a macro's replacement on the scratch stack: arguments, `#`, `##` and `__VA_OPT__`.

use std::ops::Range;

use super::Preprocessor;
use super::define::{Form, MacroId, Role};
use super::expand::Argument;
use super::scan::{Lexeme, scan};
use super::symbol::Symbol;
use super::token::{Punct, Token, TokenKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// One invocation of a macro.
pub struct Invocation<'a> {
    span: Span,
    arguments: &'a [Argument],
    variadic: bool,
    /// The index of the body's first token, and that token's [`Span::expansion`]. `None` for a predefined macro, which
    /// has no definition for a diagnostic to point at.
    first: Option<(usize, u32)>,
}

impl Invocation<'_> {
    /// Gives the invocation's span to `token`, which is at index `at` of the macros' body tokens.
    #[inline]
    pub fn relocate(&self, token: Token, at: usize) -> Token {
        let expansion = self.first.map_or(self.span.expansion, |(item, expansion)| expansion + (at - item) as u32);
        Token { span: Span { expansion, ..self.span }, ..token }
    }

    fn is_variable_arguments(&self, role: Role) -> bool {
        self.variadic && role == Role::Unexpanded(self.arguments.len() as u16 - 1)
    }
}

impl Preprocessor<'_> {
    pub(super) fn begin_invocation<'a>(
        &mut self,
        id: MacroId,
        span: Span,
        arguments: &'a [Argument],
    ) -> Invocation<'a> {
        let called = &self.macros[id];
        let body = called.body.clone();
        let first = called.definition.map(|at| (body.start, self.sources.add_expansion(at, body.len() as u32, span)));
        Invocation { span, arguments, variadic: matches!(called.form, Form::Function { variadic: true, .. }), first }
    }

    pub(super) fn substitute(&mut self, call: &Invocation, body: Range<usize>) {
        let mut at = body.start;
        // Where the left operand of a `##` would start. It may be empty, which C99 calls a placemarker.
        let mut left = self.expander.scratch.len();
        while at < body.end && !self.is_stopped() {
            let start = self.expander.scratch.len();
            if self.macros.body_tokens[at].role != Role::Paste || at + 1 == body.end {
                left = start;
                at = self.push_operand(call, at);
                continue;
            }
            // GNU: `, ## __VA_ARGS__` drops the comma when there are no variable arguments, and never pastes.
            let is_optional_comma = start > left
                && self.macros.body_tokens[at - 1].token.is(Punct::Comma)
                && call.is_variable_arguments(self.macros.body_tokens[at + 1].role);
            let operator = call.relocate(self.macros.body_tokens[at].token, at).span;
            at = self.push_operand(call, at + 1);
            let has_right = self.expander.scratch.len() > start;
            if is_optional_comma && !has_right {
                self.expander.scratch.pop();
            } else if !is_optional_comma && has_right && start > left {
                self.paste(start - 1, operator);
            }
        }
    }

    /// Pushes the replacement of the body token at `at`, and returns the index of the next one to replace.
    #[inline]
    fn push_operand(&mut self, call: &Invocation, at: usize) -> usize {
        let item = self.macros.body_tokens[at];
        let start = self.expander.scratch.len();
        let mut next = at + 1;
        match item.role {
            Role::Plain | Role::Paste => self.expander.scratch.push(call.relocate(item.token, at)),
            Role::Unexpanded(index) => self.push_argument(call, Some(&call.arguments[usize::from(index)].unexpanded)),
            Role::Expanded(index) => self.push_argument(call, call.arguments[usize::from(index)].expanded.as_ref()),
            Role::Stringify => next = self.push_string(call, at),
            Role::Optional(length) => {
                let inner = at + 2..at + 2 + length as usize;
                next = inner.end + 1;
                if call.arguments.last().and_then(|rest| rest.expanded.as_ref()).is_some_and(|rest| !rest.is_empty()) {
                    self.substitute(call, inner);
                }
            }
        }
        if let Some(first) = self.expander.scratch.get_mut(start) {
            first.spaced = item.token.spaced;
        }
        next
    }

    fn push_argument(&mut self, call: &Invocation, tokens: Option<&Range<usize>>) {
        if let Some(tokens) = tokens
            && self.count_steps(tokens.len(), call.span)
        {
            self.expander.scratch.extend_from_within(tokens.clone());
        }
    }

    fn push_string(&mut self, call: &Invocation, at: usize) -> usize {
        let start = self.expander.scratch.len();
        let next = self.push_operand(call, at + 1);
        let mut text = String::from('"');
        for (index, token) in self.expander.scratch.split_off(start).iter().enumerate() {
            if !self.count_steps(self.spelling(token).len(), call.span) {
                break;
            }
            text.extend((token.spaced && index > 0).then_some(' '));
            let is_quoted = matches!(token.kind, TokenKind::String | TokenKind::Character);
            for c in self.spelling(token).chars() {
                text.extend((c == '"' || (is_quoted && c == '\\')).then_some('\\'));
                text.push(c);
            }
        }
        text.push('"');
        let string = Token::new(TokenKind::String, self.symbols.intern(&text), Span::NONE);
        self.expander.scratch.push(call.relocate(string, at));
        next
    }

    /// Joins the token at `at` on the scratch stack with the one after it.
    fn paste(&mut self, at: usize, span: Span) {
        let (left, right) = (self.expander.scratch[at], self.expander.scratch[at + 1]);
        let text = [self.spelling(&left), self.spelling(&right)].concat();
        if !self.count_steps(text.len(), span) {
            return;
        }
        match (!text.is_empty()).then(|| scan(&text)) {
            Some((Lexeme::Token(kind), length)) if length == text.len() => {
                let text = if matches!(kind, TokenKind::Punct(_)) { Symbol::EMPTY } else { self.symbols.intern(&text) };
                self.expander.scratch[at] = Token { spaced: left.spaced, ..Token::new(kind, text, span) };
                self.expander.scratch.remove(at + 1);
            }
            _ => self.report(
                Diagnostic::error(span, format!("pasting formed '{text}', an invalid preprocessing token"))
                    .with_hint("'##' is only needed to make one token out of two; otherwise leave it out"),
            ),
        }
    }
}
