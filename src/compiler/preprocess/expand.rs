//! Macro expansion (C99 6.10.3): finding invocations, collecting arguments and rescanning.
//!
//! A macro's replacement is pushed back on the input, so that it is rescanned like any other tokens. The macro is
//! *active* until the last of those tokens has been read. If its own name is read meanwhile, that token is marked
//! `never_expands`. So with `#define a a + 1`, `a` becomes `a + 1` and the expansion ends there (C99 6.10.3.4).

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use super::define::{Form, MacroId, Role};
use super::limits::{Limit, MAX_EXPANSION_STEPS, MAX_MACRO_TOKENS, MAX_NESTING};
use super::symbol::Symbol;
use super::token::{Punct, Token, TokenKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The steps that each invocation counts towards [`MAX_EXPANSION_STEPS`], besides one for each token.
const INVOCATION_STEPS: usize = 8;

const END: Token =
    Token { kind: TokenKind::End, text: Symbol::EMPTY, span: Span::NONE, spaced: false, never_expands: false };

#[derive(Default)]
pub struct Expander {
    /// A stack of tokens to read before the file's next one. An [`END`] marks the end of a list that is expanded in
    /// isolation, such as a macro's argument.
    pub pending: Vec<Token>,
    /// Each active macro, and the length that `pending` had before its replacement was pushed.
    active: Vec<(MacroId, usize)>,
    /// A stack on which each invocation keeps its arguments and builds its result.
    pub scratch: Vec<Token>,
    /// Set when a macro with white space before it expands to nothing. The next token inherits that space.
    has_pending_space: bool,
    depth: usize,
    steps: usize,
    /// `__COUNTER__`.
    pub counter: u32,
}

/// A macro's argument, as ranges of [`Expander::scratch`].
pub struct Argument {
    pub unexpanded: Range<usize>,
    /// Present only if the macro's body uses the expanded form.
    pub expanded: Option<Range<usize>>,
}

type Arguments = SmallVec<[Argument; 4]>;

impl Preprocessor<'_> {
    /// The next token, unexpanded. Any directives before it are executed.
    #[inline]
    pub(super) fn next_raw(&mut self) -> Token {
        while !self.is_stopped() {
            while let Some(&(id, base)) = self.expander.active.last()
                && base >= self.expander.pending.len()
            {
                self.macros.set_active(id, false);
                self.expander.active.pop();
            }
            let mut token = match self.expander.pending.pop() {
                Some(token) => {
                    Token { never_expands: token.never_expands || self.macros.is_active(token.text), ..token }
                }
                None => match self.lexer.next(&mut self.symbols) {
                    Some((hash, true)) if hash.is(Punct::Hash) => {
                        self.directive(hash);
                        continue;
                    }
                    Some((token, _)) => token,
                    None if self.leave_file() => continue,
                    None => break,
                },
            };
            token.spaced |= std::mem::take(&mut self.expander.has_pending_space);
            return token;
        }
        END
    }

    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_raw();
            match self.macro_named_by(&token) {
                Some(id) if self.invoke(id, token) => {}
                _ => return token,
            }
        }
    }

    #[inline(always)]
    pub(super) fn macro_named_by(&mut self, token: &Token) -> Option<MacroId> {
        if matches!(token.kind, TokenKind::Identifier) && !token.never_expands {
            self.find_macro(token.text)
        } else {
            None
        }
    }

    pub(super) fn is_before_parenthesis(&mut self) -> bool {
        match self.expander.pending.last() {
            Some(token) => token.is(Punct::LParen),
            None => self.lexer.peek_byte() == Some(b'('),
        }
    }

    /// Arranges for `tokens` to be read next, followed by [`TokenKind::End`].
    pub(super) fn begin_list(&mut self, tokens: &[Token]) {
        self.expander.pending.push(END);
        self.expander.pending.extend(tokens.iter().rev());
    }

    /// Expands the macros in `tokens`, which are part of a directive.
    pub(super) fn expand_list(&mut self, tokens: &[Token]) -> Vec<Token> {
        let start = self.expander.scratch.len();
        self.begin_list(tokens);
        self.expand_onto_scratch();
        self.expander.scratch.split_off(start)
    }

    fn expand_onto_scratch(&mut self) {
        loop {
            match self.next_expanded() {
                Token { kind: TokenKind::End, .. } => return,
                token => self.expander.scratch.push(token),
            }
        }
    }

    /// Counts work that is about to be done, and says whether the limits allow it.
    #[inline]
    pub(super) fn count_steps(&mut self, steps: usize, span: Span) -> bool {
        self.expander.steps += steps;
        if self.expander.steps > MAX_EXPANSION_STEPS {
            self.exceed(Limit::ExpansionSteps, span);
        } else if self.expander.scratch.len() + self.expander.pending.len() > MAX_MACRO_TOKENS {
            self.exceed(Limit::MacroTokens, span);
        }
        !self.is_stopped()
    }

    /// Limits the depth of recursion. Every recursive call in expansion goes through here.
    pub(super) fn nested<T>(&mut self, span: Span, expand: impl FnOnce(&mut Self) -> T) -> T {
        if self.expander.depth == MAX_NESTING {
            self.exceed(Limit::Nesting, span);
        }
        self.expander.depth += 1;
        let result = expand(self);
        self.expander.depth -= 1;
        result
    }

    /// Replaces an invocation with its expansion. Gives false for a function-like macro's name without arguments.
    pub(super) fn invoke(&mut self, id: MacroId, name: Token) -> bool {
        let base = self.expander.scratch.len();
        let form = self.macros[id].form;
        match form {
            Form::Operator(operator) => self.apply_operator(operator, name),
            Form::Object => self.push_expansion(id, name, &[]),
            Form::Function { .. } if !self.is_before_parenthesis() => return false,
            Form::Function { parameters, variadic } => {
                let mut arguments = Arguments::new();
                let parameters = usize::from(parameters);
                let splits = if variadic { parameters - 1 } else { parameters + 1 };
                if let Some(close) = self.collect_arguments(name, splits, &mut arguments) {
                    let name = Token { span: name.span.to(close), ..name };
                    if self.check_count(id, name, parameters, variadic, &mut arguments) {
                        self.nested(name.span, |this| this.expand_arguments(id, &mut arguments));
                        self.push_expansion(id, name, &arguments);
                    }
                }
            }
        }
        self.expander.scratch.truncate(base);
        true
    }

    /// Reads the arguments from `(` to `)` onto the scratch stack, and returns the span of `)`. Only the first `splits`
    /// commas separate arguments: any later ones belong to the variable arguments.
    pub(super) fn collect_arguments(&mut self, name: Token, splits: usize, arguments: &mut Arguments) -> Option<Span> {
        self.next_raw();
        let mut start = self.expander.scratch.len();
        let mut depth = 0;
        while self.count_steps(1, name.span) {
            let token = self.next_raw();
            let closes = depth == 0 && token.is(Punct::RParen);
            if closes || (depth == 0 && token.is(Punct::Comma) && arguments.len() < splits) {
                let end = self.expander.scratch.len();
                arguments.push(Argument { unexpanded: start..end, expanded: None });
                start = end;
                if closes {
                    return Some(token.span);
                }
            } else if token.kind == TokenKind::End {
                self.expander.pending.push(token);
                let message = format!("the arguments of macro '{}' are never closed by ')'", self.spelling(&name));
                self.report_fatal(Diagnostic::error(name.span, message));
                break;
            } else {
                depth += i32::from(token.is(Punct::LParen)) - i32::from(token.is(Punct::RParen));
                self.expander.scratch.push(token);
            }
        }
        None
    }

    fn check_count(&mut self, id: MacroId, name: Token, count: usize, variadic: bool, given: &mut Arguments) -> bool {
        if variadic && given.len() + 1 == count {
            given.push(Argument { unexpanded: 0..0, expanded: None });
        }
        if given.len() == count || (count == 0 && given.len() == 1 && given[0].unexpanded.is_empty()) {
            return true;
        }
        let macro_name = self.spelling(&name);
        let amount = if given.len() < count { "few" } else { "many" };
        let takes = if variadic { format!("at least {}", count - 1) } else { count.to_string() };
        let error = Diagnostic::error(
            name.span,
            format!("too {amount} arguments to macro '{macro_name}', which takes {takes}"),
        );
        self.report_fatal(error.with_note(self.macros[id].name, format!("macro '{macro_name}' is defined here")));
        false
    }

    /// C99 6.10.3.1: an argument is fully expanded, in isolation, before it is substituted.
    fn expand_arguments(&mut self, id: MacroId, arguments: &mut [Argument]) {
        for at in self.macros[id].body.clone() {
            let argument = match self.macros.body_tokens[at].role {
                Role::Expanded(index) => &mut arguments[usize::from(index)],
                Role::Optional(_) => &mut arguments[arguments.len() - 1],
                _ => continue,
            };
            if argument.expanded.is_none() {
                argument.expanded = Some(self.expand_argument(argument.unexpanded.clone()));
            }
        }
    }

    fn expand_argument(&mut self, unexpanded: Range<usize>) -> Range<usize> {
        let names_macro = |at: usize| {
            let token = self.expander.scratch[at];
            self.macro_named_by(&token).is_some()
        };
        if !unexpanded.clone().any(names_macro) {
            return unexpanded;
        }
        let Expander { pending, scratch, .. } = &mut self.expander;
        let start = scratch.len();
        pending.push(END);
        pending.extend(scratch[unexpanded].iter().rev());
        self.expand_onto_scratch();
        start..self.expander.scratch.len()
    }

    /// `name.span` covers the whole invocation.
    fn push_expansion(&mut self, id: MacroId, name: Token, arguments: &[Argument]) {
        let body = self.macros[id].body.clone();
        if !self.count_steps(INVOCATION_STEPS + body.len(), name.span) {
            return;
        }
        let call = self.begin_invocation(id, name.span, arguments);
        let base = self.expander.pending.len();
        if self.macros[id].is_plain {
            self.expander.pending.extend(body.rev().map(|at| call.relocate(self.macros.body_tokens[at].token, at)));
        } else {
            let start = self.expander.scratch.len();
            self.substitute(&call, body);
            self.expander.pending.extend(self.expander.scratch[start..].iter().rev());
        }
        match self.expander.pending[base..].last_mut() {
            Some(first) => first.spaced = name.spaced,
            None => self.expander.has_pending_space = name.spaced,
        }
        self.macros.set_active(id, true);
        self.expander.active.push((id, base));
    }
}
