//! Operators, from the comma down to casts and postfixes.

use smallvec::SmallVec;

use super::{Parsed, Parser};
use crate::compiler::opencl::tree::ExprId;
use crate::compiler::opencl::types::{Qualified, TypeId};
use crate::compiler::preprocess::{Punct, TokenKind};
use crate::compiler::source::Span;

/// How tightly a binary operator binds, from 1.
fn precedence(operator: Punct) -> Option<u8> {
    use Punct::*;
    Some(match operator {
        PipePipe => 1,
        AmpAmp => 2,
        Pipe => 3,
        Caret => 4,
        Amp => 5,
        EqEq | BangEq => 6,
        Less | Greater | LessEq | GreaterEq => 7,
        Shl | Shr => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    })
}

/// The operator that a compound assignment applies.
fn compounded(assignment: Punct) -> Option<Punct> {
    use Punct::*;
    Some(match assignment {
        PlusEq => Plus,
        MinusEq => Minus,
        StarEq => Star,
        SlashEq => Slash,
        PercentEq => Percent,
        AmpEq => Amp,
        PipeEq => Pipe,
        CaretEq => Caret,
        ShlEq => Shl,
        ShrEq => Shr,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    fn punct(&self) -> Option<Punct> {
        if let TokenKind::Punct(punct) = self.token().kind { Some(punct) } else { None }
    }

    /// `assignment (',' assignment)*`
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.at(Punct::Comma) {
            let (at, right) = (self.advance(), self.assignment()?);
            left = self.check.binary(Punct::Comma, left, right, at);
        }
        Ok(left)
    }

    /// `conditional (assignment-operator assignment)?`
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let left = self.conditional()?;
        let Some(operator) = self.punct().filter(|&punct| punct == Punct::Eq || compounded(punct).is_some()) else {
            return Ok(left);
        };
        let (at, right) = (self.advance(), self.nested(Self::assignment)?);
        Ok(match compounded(operator) {
            Some(operator) => self.check.compound_assign(operator, left, right, at),
            None => self.check.assign(left, right, at),
        })
    }

    /// `binary ('?' expression? ':' conditional)?`
    fn conditional(&mut self) -> Parsed<ExprId> {
        let condition = self.binary()?;
        if self.at(Punct::Question) { self.nested(|parser| parser.arms(condition)) } else { Ok(condition) }
    }

    fn arms(&mut self, condition: ExprId) -> Parsed<ExprId> {
        let at = self.advance();
        let value = self.check.program.constant(condition);
        let if_true =
            if self.at(Punct::Colon) { None } else { Some(self.dead_if(value == Some(0), Self::expression)?) };
        self.expect(Punct::Colon)?;
        let if_false = self.dead_if(value.is_some_and(|bits| bits != 0), Self::conditional)?;
        Ok(self.check.conditional(condition, if_true, if_false, at))
    }

    /// Parses what is never evaluated if `is_dead`.
    pub(super) fn dead_if<T>(&mut self, is_dead: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.check.dead_branches += u32::from(is_dead);
        let result = parse(self);
        self.check.dead_branches -= u32::from(is_dead);
        result
    }

    /// Operands and binary operators, with a stack of those that wait for their right operand.
    fn binary(&mut self) -> Parsed<ExprId> {
        let mut waiting = SmallVec::<[(ExprId, Punct, u8, Span); 2]>::new();
        loop {
            let mut operand = self.unary()?;
            let next = self.punct().and_then(|punct| Some((punct, precedence(punct)?)));
            while let Some(&(left, operator, own, at)) = waiting.last()
                && next.is_none_or(|(_, next)| own >= next)
            {
                waiting.pop();
                operand = self.check.binary(operator, left, operand, at);
            }
            let Some((operator, own)) = next else { return Ok(operand) };
            waiting.push((operand, operator, own, self.advance()));
        }
    }

    /// `None` after an error.
    pub(super) fn integer_constant(&mut self, what: &str) -> Parsed<Option<i128>> {
        let expression = self.conditional()?;
        Ok(self.check.integer_constant(expression, what))
    }

    /// `constant ('...' constant)?`
    pub(super) fn constant_range(&mut self, what: &str) -> Parsed<Option<(i128, i128)>> {
        let first = self.integer_constant(what)?;
        Ok(first.zip(if self.eat(Punct::Ellipsis) { self.integer_constant(what)? } else { first }))
    }

    /// `prefix-operator unary | '(' type-name ')' unary | postfix`
    pub(super) fn unary(&mut self) -> Parsed<ExprId> {
        use Punct::*;
        match self.punct() {
            Some(operator @ (Plus | Minus | Tilde | Bang | Star | Amp | PlusPlus | MinusMinus)) => {
                self.nested(|parser| parser.prefixed(operator))
            }
            Some(LParen) if self.starts_cast() => self.nested(Self::cast),
            _ => {
                let operand = self.primary()?;
                self.postfixes(operand)
            }
        }
    }

    /// Whether the `(` that is next holds a type, if only an unknown one, as in `(real)x` or `(real *)p`.
    fn starts_cast(&self) -> bool {
        let first = self.peek(1);
        let Some(name) = self.name_of(first).filter(|_| self.meaning_of(first).is_none()) else {
            return self.starts_type(first);
        };
        let (second, third) = (self.peek(2), self.peek(3));
        self.check.is_unknown_type(name)
            || second.is(Punct::Star) && third.is(Punct::RParen)
            || second.is(Punct::RParen) && matches!(third.kind, TokenKind::Identifier | TokenKind::Number)
    }

    fn prefixed(&mut self, operator: Punct) -> Parsed<ExprId> {
        let (at, operand) = (self.advance(), self.unary()?);
        let span = self.since(at);
        Ok(match operator {
            Punct::Star => self.check.dereference(operand, span),
            Punct::Amp => self.check.address_of(operand, span),
            Punct::PlusPlus | Punct::MinusMinus => self.check.increment(operator, operand, false, at),
            _ => self.check.unary(operator, operand, span),
        })
    }

    /// A cast, a compound literal or a vector literal.
    fn cast(&mut self) -> Parsed<ExprId> {
        let (start, ty) = (self.span(), self.parenthesized(Self::type_name)?);
        if self.at(Punct::LBrace) {
            return self.compound_literal(ty, start);
        }
        let starts_list = self.at(Punct::LParen) && !self.starts_type(self.peek(1)) && !self.peek(1).is(Punct::LBrace);
        if starts_list && (self.check.types().vector(ty.ty).is_some() || ty.ty == TypeId::ERROR) {
            let parts = self.arguments()?;
            let vector = self.check.vector_literal(ty.ty, parts, self.since(start));
            return self.postfixes(vector);
        }
        let operand = self.unary()?;
        Ok(self.check.cast(operand, ty.ty, self.since(start)))
    }

    fn compound_literal(&mut self, ty: Qualified, start: Span) -> Parsed<ExprId> {
        let init = self.initializer()?;
        let literal = self.check.compound_literal(ty, &init, self.since(start));
        self.postfixes(literal)
    }

    /// The operand of `sizeof` and its kin: `'(' type-name ')' | unary`. Gives the expression too, if it is one.
    pub(super) fn unevaluated(&mut self) -> Parsed<(Qualified, Option<ExprId>)> {
        let start = self.span();
        let expression = if self.at(Punct::LParen) && self.starts_type(self.peek(1)) {
            let ty = self.parenthesized(Self::type_name)?;
            if !self.at(Punct::LBrace) {
                return Ok((ty, None));
            }
            self.compound_literal(ty, start)?
        } else {
            self.dead_if(true, Self::unary)?
        };
        self.check.only_read(expression);
        Ok((self.check.program[expression].ty, Some(expression)))
    }

    /// `('[' expression ']' | '.' name | '->' name | '++' | '--')*`
    pub(super) fn postfixes(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        loop {
            operand = match self.punct() {
                Some(Punct::LBracket) => {
                    let (open, index) = (self.advance(), self.nested(Self::expression)?);
                    let span = self.check.span(operand).to(self.close(Punct::RBracket, open)?);
                    self.check.subscript(operand, index, span)
                }
                Some(operator @ (Punct::Dot | Punct::Arrow)) => {
                    self.advance();
                    self.member_of(operand, operator == Punct::Arrow)?
                }
                Some(operator @ (Punct::PlusPlus | Punct::MinusMinus)) => {
                    let at = self.advance();
                    self.check.increment(operator, operand, true, at)
                }
                Some(Punct::LParen) if !self.starts_line() => self.call_of_value(operand)?,
                _ => return Ok(operand),
            };
        }
    }

    pub(super) fn member_of(&mut self, whole: ExprId, through_pointer: bool) -> Parsed<ExprId> {
        let name = self.expect_name("a member's name")?;
        let text = self.check.text(name.symbol);
        Ok(if through_pointer {
            self.check.arrow(whole, text, name.span)
        } else {
            self.check.member(whole, text, name.span)
        })
    }

    #[cold]
    fn call_of_value(&mut self, callee: ExprId) -> Parsed<ExprId> {
        if !self.check.is_poison(callee) {
            self.check.error(self.span(), "only a function can be called; is an operator missing?");
        }
        self.nested(Self::arguments).map(|_| self.check.poison(self.previous))
    }

    /// `'(' assignment,* ')'`
    pub(super) fn arguments(&mut self) -> Parsed<Vec<ExprId>> {
        let (open, mut arguments) = (self.expect(Punct::LParen)?, Vec::new());
        while !(arguments.is_empty() && self.at(Punct::RParen)) {
            arguments.push(self.assignment()?);
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.close(Punct::RParen, open).map(|_| arguments)
    }
}
