//! Operators, from the comma down to casts and postfix operators.

use super::{Parsed, Parser};
use crate::opencl::syntax::Kind;
use crate::preprocess::{Punct, TokenKind};

/// How tightly a binary operator binds, from 1.
pub fn precedence(operator: Punct) -> Option<u8> {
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

impl Parser<'_> {
    fn punct(&self) -> Option<Punct> {
        if let TokenKind::Punct(punct) = self.token().kind { Some(punct) } else { None }
    }

    /// Opens a node around the operand that was just read, and reads the operator that follows it.
    fn open_at_operator(&mut self, kind: Kind) {
        self.tree.open_around_last(kind);
        self.advance();
    }

    /// `assignment (',' assignment)*`
    pub(super) fn expression(&mut self) -> Parsed {
        self.assignment()?;
        while self.at(Punct::Comma) {
            self.open_at_operator(Kind::Binary(Punct::Comma));
            self.assignment()?;
            self.close();
        }
        Ok(())
    }

    /// An expression, or [`Kind::Omitted`] if `end` is next.
    pub(super) fn optional_expression(&mut self, end: Punct) -> Parsed {
        if !self.at(end) {
            return self.expression();
        }
        self.tree.leaf(Kind::Omitted, self.position, self.position);
        Ok(())
    }

    /// `conditional (assignment-operator assignment)?`
    pub(super) fn assignment(&mut self) -> Parsed {
        self.conditional()?;
        if let Some(operator) = self.punct().filter(|&punct| punct == Punct::Eq || punct.compound_operator().is_some())
        {
            self.open_at_operator(Kind::Assignment(operator));
            self.nested(Self::assignment)?;
            self.close();
        }
        Ok(())
    }

    /// `binary ('?' expression? ':' conditional)?`
    pub(super) fn conditional(&mut self) -> Parsed {
        self.binary()?;
        if !self.at(Punct::Question) {
            return Ok(());
        }
        self.tree.open_around_last(Kind::Conditional);
        self.nested(|parser| {
            parser.advance();
            parser.optional_expression(Punct::Colon)?;
            parser.expect(Punct::Colon)?;
            parser.conditional().map(|()| parser.close())
        })
    }

    /// `conditional ('...' conditional)?`
    pub(super) fn constant_range(&mut self) -> Parsed {
        self.conditional()?;
        if self.eat(Punct::Ellipsis) { self.conditional() } else { Ok(()) }
    }

    /// `unary (binary-operator unary)*`, without recursion. An operator's node stays open until an operator that binds
    /// no more tightly follows: in `a + b * c - d`, the `-` closes the `*` and then the `+`.
    fn binary(&mut self) -> Parsed {
        let depth = self.tree.depth();
        loop {
            self.unary()?;
            let next = self.punct().and_then(|punct| Some((punct, precedence(punct)?)));
            while self.tree.depth() > depth
                && let Kind::Binary(open) = *self.tree.open_kind()
                && next.is_none_or(|(_, next)| precedence(open) >= Some(next))
            {
                self.close();
            }
            let Some((operator, _)) = next else { return Ok(()) };
            self.open_at_operator(Kind::Binary(operator));
        }
    }

    /// `prefix-operator unary | cast | primary postfix*`
    pub(super) fn unary(&mut self) -> Parsed {
        use Punct::*;
        match self.punct() {
            Some(operator @ (Plus | Minus | Tilde | Bang | Star | Amp | PlusPlus | MinusMinus)) => {
                self.nested(|parser| {
                    parser.open_and_advance(Kind::Prefix(operator));
                    parser.unary().map(|()| parser.close())
                })
            }
            Some(LParen) if self.starts_cast() => self.nested(Self::cast),
            _ => {
                self.primary()?;
                self.postfixes()
            }
        }
    }

    /// Whether the `(` that is next holds a type, or a name that has been mistaken for one before.
    fn starts_cast(&self) -> bool {
        let first = self.peek(1);
        self.must_be_cast() || self.is_undeclared_name(first) && self.names.is_unknown_type(first.text)
    }

    /// Whether the `(` that is next can only start a cast. The type may be unknown, as in `(real)x` or `(real *)p`.
    fn must_be_cast(&self) -> bool {
        let first = self.peek(1);
        if !self.is_undeclared_name(first) {
            return self.starts_type(first);
        }
        let (second, third) = (self.peek(2), self.peek(3));
        second.is(Punct::Star) && third.is(Punct::RParen)
            || second.is(Punct::RParen) && matches!(third.kind, TokenKind::Identifier | TokenKind::Number)
    }

    /// `'(' type-name ')' (initializer-list postfix* | arguments postfix* | unary)`
    fn cast(&mut self) -> Parsed {
        self.open(Kind::Cast);
        self.in_parentheses(Self::type_name)?;
        if self.at(Punct::LBrace) {
            return self.compound_literal();
        }
        let may_be_vector_literal = self.at(Punct::LParen)
            && !self.peek(1).is(Punct::LBrace)
            && !self.must_be_cast()
            && !self.at_parenthesized_callee();
        if may_be_vector_literal {
            self.arguments()?;
            self.postfixes()?;
        } else {
            self.unary()?;
        }
        self.close();
        Ok(())
    }

    /// Reads the braces that make the open node, which holds a type name, a compound literal.
    fn compound_literal(&mut self) -> Parsed {
        *self.tree.open_kind() = Kind::CompoundLiteral;
        self.initializer()?;
        self.close();
        self.postfixes()
    }

    /// The operand of `sizeof`, `_Alignof` or `vec_step`: `'(' type-name ')' | unary`.
    pub(super) fn type_or_operand(&mut self) -> Parsed {
        if !self.at(Punct::LParen) || !self.starts_type(self.peek(1)) {
            return self.unary();
        }
        let start = self.position;
        self.in_parentheses(Self::type_name)?;
        if !self.at(Punct::LBrace) {
            return Ok(());
        }
        self.tree.open_around_last_from(Kind::CompoundLiteral, start);
        self.compound_literal()
    }

    /// `('[' expression ']' | '.' name | '->' name | '++' | '--' | arguments)*`
    pub(super) fn postfixes(&mut self) -> Parsed {
        loop {
            match self.punct() {
                Some(Punct::LBracket) => {
                    let open = self.span();
                    self.open_at_operator(Kind::Subscript);
                    self.nested(Self::expression)?;
                    self.expect_closing(Punct::RBracket, open)?;
                }
                Some(operator @ (Punct::Dot | Punct::Arrow)) => {
                    self.open_at_operator(Kind::Member(operator));
                    self.name("a member's name")?;
                }
                Some(operator @ (Punct::PlusPlus | Punct::MinusMinus)) => {
                    self.open_at_operator(Kind::Postfix(operator))
                }
                // A `(` on a new line more likely follows a missing `;`.
                Some(Punct::LParen) if !self.starts_line() => {
                    self.tree.open_around_last(Kind::IndirectCall);
                    self.nested(Self::arguments)?;
                }
                _ => return Ok(()),
            }
            self.close();
        }
    }

    /// `'(' assignment,* ')'`
    pub(super) fn arguments(&mut self) -> Parsed {
        let open = self.open_and_advance(Kind::Arguments);
        let mut has_more = !self.at(Punct::RParen);
        while has_more {
            self.assignment()?;
            has_more = self.eat(Punct::Comma);
        }
        self.expect_closing(Punct::RParen, open).map(|()| self.close())
    }
}
