//! Primary expressions: constants, names, calls, parentheses, and the keywords that give a value.

use super::{Failed, Keyword, NameKind, Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::opencl::syntax::{Kind, Recovery, Specifier};
use crate::preprocess::{Punct, TokenKind};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed {
        match self.token().kind {
            TokenKind::Identifier if self.keyword().is_some() => self.nested(Self::keyword_expression)?,
            TokenKind::Identifier => self.name_or_call()?,
            TokenKind::Punct(Punct::LParen) => self.nested(Self::parentheses)?,
            TokenKind::Number => self.leaf(Kind::Number),
            TokenKind::Character => self.leaf(Kind::Character),
            TokenKind::String => self.string()?,
            _ => return Err(self.expected("an expression")),
        }
        Ok(())
    }

    /// `name arguments?`
    fn name_or_call(&mut self) -> Parsed {
        let symbol = self.token().text;
        let kind = self.names.kind(symbol);
        if kind == Some(NameKind::Type) {
            return Err(self.type_in_expression());
        }
        self.leaf(Kind::Name);
        if self.at(Punct::LParen) {
            self.tree.open_around_last(Kind::Call);
            self.nested(Self::arguments)?;
            self.close();
        } else if kind.is_none() && !self.names.is_unknown_type(symbol) {
            self.names.declare(symbol, NameKind::UsedAsValue);
        }
        Ok(())
    }

    #[cold]
    fn type_in_expression(&mut self) -> Failed {
        let ty = self.spelling(self.token());
        let error = Diagnostic::error(self.advance(), format!("expected an expression, not the type '{ty}'"));
        let hint = self.at(Punct::LParen).then(|| format!("the type goes in parentheses: '({ty})(...)'"));
        self.error(Diagnostic { hint, ..error }, Recovery::Skipped)
    }

    /// Whether a call such as `(min)(a, b)` is next. People write that to bypass a macro of the same name.
    pub(super) fn at_parenthesized_callee(&self) -> bool {
        let name = self.peek(1);
        self.is_name(name)
            && matches!(self.name_kind(name), None | Some(NameKind::Function | NameKind::UsedAsValue))
            && self.peek(2).is(Punct::RParen)
            && self.peek(3).is(Punct::LParen)
    }

    /// `'(' expression ')' | '(' block ')' | '(' name ')' arguments`
    fn parentheses(&mut self) -> Parsed {
        if self.at_parenthesized_callee() {
            self.open(Kind::Call);
            self.parenthesized_node(Kind::Parenthesized, |parser| parser.name("a name").map(drop))?;
            return self.arguments().map(|()| self.close());
        }
        let open = self.open_and_advance(Kind::Parenthesized);
        if self.at(Punct::LBrace) {
            *self.tree.open_kind() = Kind::StatementExpression;
            if !self.is_in_function {
                return Err(self.fail(open, "a statement expression must be inside a function"));
            }
            self.nested(|parser| parser.in_scope(Self::block))?;
        } else {
            self.expression()?;
        }
        self.expect_closing(Punct::RParen, open).map(|()| self.close())
    }

    /// One or more adjacent string literals.
    pub(super) fn string(&mut self) -> Parsed {
        if self.token().kind != TokenKind::String {
            return Err(self.expected("a string literal"));
        }
        self.open(Kind::String);
        while self.token().kind == TokenKind::String {
            self.advance();
        }
        self.close();
        Ok(())
    }

    fn keyword_expression(&mut self) -> Parsed {
        let kind = match self.keyword() {
            Some(Keyword::Expression(kind)) => kind,
            Some(Keyword::Specifier(Specifier::Basic(_))) if self.peek(1).is(Punct::LParen) => {
                return Err(self.type_in_expression());
            }
            _ => return Err(self.expected_name("an expression")),
        };
        self.open_and_advance(kind);
        match kind {
            Kind::Extension => self.unary()?,
            Kind::Sizeof | Kind::Alignof | Kind::VecStep => self.type_or_operand()?,
            Kind::GenericSelection => self.in_parentheses(Self::generic_selection)?,
            Kind::Offsetof => self.in_parentheses(Self::offset_of)?,
            Kind::TypesCompatible => {
                self.in_parentheses(|parser| parser.type_name().and_then(|()| parser.last_type()))?
            }
            Kind::AsType | Kind::ConvertVector => {
                self.in_parentheses(|parser| parser.assignment().and_then(|()| parser.last_type()))?
            }
            _ => {}
        }
        self.close();
        Ok(())
    }

    /// `assignment (',' (type-name | 'default') ':' assignment)*`
    fn generic_selection(&mut self) -> Parsed {
        self.assignment()?;
        while self.eat(Punct::Comma) {
            self.open(Kind::GenericAssociation);
            if self.at_keyword(Keyword::Default) {
                self.leaf(Kind::Default);
            } else {
                self.type_name()?;
            }
            self.expect(Punct::Colon)?;
            self.assignment()?;
            self.close();
        }
        Ok(())
    }

    /// `type-name ',' name postfix*`
    fn offset_of(&mut self) -> Parsed {
        self.type_name()?;
        self.expect(Punct::Comma)?;
        self.name("a member's name")?;
        self.postfixes()
    }

    /// `',' type-name`
    fn last_type(&mut self) -> Parsed {
        self.expect(Punct::Comma)?;
        self.type_name()
    }
}
