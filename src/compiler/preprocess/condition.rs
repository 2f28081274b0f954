//! The integer expressions of `#if` (C99 6.10.1), in 64 bits.

use super::Preprocessor;
use super::define::parenthesized;
use super::limits::{Limit, MAX_MACRO_TOKENS, MAX_NESTING};
use super::token::{Punct, Token, TokenKind};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::literal;
use crate::source::Span;

#[derive(Clone, Copy)]
struct Integer {
    bits: i64,
    is_unsigned: bool,
}

impl From<bool> for Integer {
    fn from(value: bool) -> Self {
        Self { bits: value.into(), is_unsigned: false }
    }
}

const COMMA_PRECEDENCE: u8 = 0;
const CONDITIONAL_PRECEDENCE: u8 = 1;
const UNARY_PRECEDENCE: u8 = 12;

impl Preprocessor<'_> {
    /// Replaces macros and `defined`.
    pub(super) fn expand_condition(&mut self, line: &[Token]) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(line.len());
        self.begin_list(line);
        loop {
            match self.next_expanded() {
                Token { kind: TokenKind::End, .. } => break,
                token if tokens.len() == MAX_MACRO_TOKENS => self.exceed(Limit::MacroTokens, token.span),
                token if token.text == self.names.defined => tokens.push(self.defined(token)),
                token => tokens.push(token),
            }
        }
        tokens
    }

    /// `tokens` have been expanded. A condition with an error is false.
    pub(super) fn holds(&mut self, directive: Span, tokens: &[Token]) -> bool {
        self.evaluate(directive, tokens).map_err(|error| self.report(error)).is_ok_and(|value| value != 0)
    }

    /// Reads the operand of `defined`, and gives the `0` or `1` that replaces the operator and its operand.
    fn defined(&mut self, operator: Token) -> Token {
        let operand = if self.is_before_parenthesis() {
            self.operand_of(operator).unwrap_or_default()
        } else {
            Vec::from_iter(self.expander.pending.pop_if(|next| next.kind != TokenKind::End))
        };
        let is_defined = match operand[..] {
            [name @ Token { kind: TokenKind::Identifier, .. }] => self.find_macro(name.text).is_some(),
            _ => {
                self.error(operator.span, "'defined' must be followed by one macro name");
                false
            }
        };
        self.truth(is_defined, operator.span)
    }

    pub(super) fn truth(&mut self, is_true: bool, span: Span) -> Token {
        Token::new(TokenKind::Number, self.symbols.intern(if is_true { "1" } else { "0" }), span)
    }

    /// The value of `tokens`, which have been expanded.
    pub(super) fn evaluate(&self, directive: Span, tokens: &[Token]) -> Result<i64, Diagnostic> {
        let mut evaluator = Evaluator { preprocessor: self, directive, rest: tokens, depth: 0 };
        let value = evaluator.expression(COMMA_PRECEDENCE, true)?;
        match evaluator.rest.first() {
            None => Ok(value.bits),
            Some(assignment) if assignment.is(Punct::Eq) => {
                Err(evaluator.expected("an operator").with_hint("to compare, write '=='"))
            }
            Some(_) => Err(evaluator.expected("an operator")),
        }
    }
}

struct Evaluator<'a> {
    preprocessor: &'a Preprocessor<'a>,
    directive: Span,
    rest: &'a [Token],
    depth: usize,
}

impl Evaluator<'_> {
    fn expected(&self, what: &str) -> Diagnostic {
        self.preprocessor.expected(what, self.directive, self.rest.first())
    }

    fn expect(&mut self, punct: Punct) -> Result<(), Diagnostic> {
        match self.rest {
            [first, rest @ ..] if first.is(punct) => self.rest = rest,
            _ => return Err(self.expected(&format!("'{}'", punct.spelling()))),
        }
        Ok(())
    }

    /// Reads operators of at least `lowest` precedence. Dividing by zero is an error only if
    /// `is_evaluated`, which is false for the right operand of `0 && x`.
    fn expression(&mut self, lowest: u8, is_evaluated: bool) -> Result<Integer, Diagnostic> {
        if self.depth == MAX_NESTING {
            return Err(Limit::Nesting.diagnostic(self.directive));
        }
        self.depth += 1;
        let mut left = self.operand(is_evaluated)?;
        while let [Token { kind: TokenKind::Punct(operator), span, .. }, rest @ ..] = self.rest
            && let Some(precedence) = precedence(*operator).filter(|&precedence| precedence >= lowest)
        {
            self.rest = rest;
            let holds = left.bits != 0;
            left = match operator {
                Punct::Question => {
                    let then = self.expression(COMMA_PRECEDENCE, is_evaluated && holds)?;
                    self.expect(Punct::Colon)?;
                    let otherwise = self.expression(CONDITIONAL_PRECEDENCE, is_evaluated && !holds)?;
                    let bits = if holds { then.bits } else { otherwise.bits };
                    Integer { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned }
                }
                Punct::AmpAmp => (self.expression(precedence + 1, is_evaluated && holds)?.bits != 0 && holds).into(),
                Punct::PipePipe => (self.expression(precedence + 1, is_evaluated && !holds)?.bits != 0 || holds).into(),
                _ => {
                    let right = self.expression(precedence + 1, is_evaluated)?;
                    if is_evaluated && right.bits == 0 && matches!(operator, Punct::Slash | Punct::Percent) {
                        return Err(Diagnostic::error(*span, "division by zero in a preprocessor expression")
                            .with_hint("a name that is not defined as a macro counts as 0 here"));
                    }
                    binary(*operator, left, right)
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, is_evaluated: bool) -> Result<Integer, Diagnostic> {
        let Some(token) = self.rest.split_off_first() else { return Err(self.expected("a value")) };
        let text = self.preprocessor.spelling(token);
        let error = |message: &str| Diagnostic::error(token.span, format!("'{text}' {message}"));
        match token.kind {
            TokenKind::Number => integer(text).ok_or_else(|| error("is not an integer, which is all that #if takes")),
            TokenKind::Character => character(text).ok_or_else(|| error("is not a valid character constant")),
            TokenKind::Identifier if parenthesized(self.rest).is_some() => {
                Err(error("is not defined as a function-like macro"))
            }
            TokenKind::Identifier => Ok((text == "true").into()),
            TokenKind::Punct(Punct::LParen) => {
                let value = self.expression(COMMA_PRECEDENCE, is_evaluated)?;
                self.expect(Punct::RParen).map(|()| value)
            }
            TokenKind::Punct(operator @ (Punct::Plus | Punct::Minus | Punct::Tilde | Punct::Bang)) => {
                let value = self.expression(UNARY_PRECEDENCE, is_evaluated)?;
                Ok(match operator {
                    Punct::Minus => Integer { bits: value.bits.wrapping_neg(), ..value },
                    Punct::Tilde => Integer { bits: !value.bits, ..value },
                    Punct::Bang => (value.bits == 0).into(),
                    _ => value,
                })
            }
            _ => Err(self.preprocessor.expected("a value", self.directive, Some(token))),
        }
    }
}

fn precedence(operator: Punct) -> Option<u8> {
    use Punct::*;
    Some(match operator {
        Comma => COMMA_PRECEDENCE,
        Question => CONDITIONAL_PRECEDENCE,
        PipePipe => 2,
        AmpAmp => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        EqEq | BangEq => 7,
        Less | Greater | LessEq | GreaterEq => 8,
        Shl | Shr => 9,
        Plus | Minus => 10,
        Star | Slash | Percent => 11,
        _ => return None,
    })
}

fn binary(operator: Punct, left: Integer, right: Integer) -> Integer {
    use Punct::*;
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, Shl | Shr));
    let widen = |value: Integer| if is_unsigned { i128::from(value.bits as u64) } else { i128::from(value.bits) };
    let (a, b) = (widen(left), widen(right));
    let distance = (right.bits as u64).min(64);
    let wide = match operator {
        EqEq => return (a == b).into(),
        BangEq => return (a != b).into(),
        Less => return (a < b).into(),
        Greater => return (a > b).into(),
        LessEq => return (a <= b).into(),
        GreaterEq => return (a >= b).into(),
        Pipe => a | b,
        Caret => a ^ b,
        Amp => a & b,
        Shl => a << distance,
        Shr => a >> distance,
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b).unwrap_or(0),
        Percent => a.checked_rem(b).unwrap_or(0),
        _ => return right,
    };
    Integer { bits: wide as i64, is_unsigned }
}

/// Every integer is 64 bits wide here, so one is unsigned only if it has a `u` suffix or exceeds `i64::MAX`.
fn integer(text: &str) -> Option<Integer> {
    let (_, bits) = literal::number(text, Element::Float).ok().filter(|(element, _)| element.is_integer())?;
    Some(Integer { bits: bits as i64, is_unsigned: bits >> 63 == 1 || text.contains(['u', 'U']) })
}

fn character(text: &str) -> Option<Integer> {
    Some(Integer { bits: literal::character(text).ok()?.into(), is_unsigned: false })
}
