//! Operators, by precedence.

use super::names::Context;
use super::{Closer, Parsed, Parser};
use crate::opencl::cxx::syntax::*;
use crate::opencl::parse::precedence;
use crate::preprocess::{Punct, TokenKind};
use crate::source::Span;

fn chain<'a>(first: Expr<'a>, mut rest: Vec<(Punct, Span, Expr<'a>)>) -> Expr<'a> {
    rest.shrink_to_fit();
    match rest.last() {
        Some((_, _, last)) => Expr { span: first.span.to(last.span), kind: ExprKind::Chain(first, rest).into() },
        None => first,
    }
}

impl<'a> Parser<'a> {
    pub(super) fn finish(&self, kind: ExprKind<'a>, start: Span) -> Expr<'a> {
        Expr { kind: kind.into(), span: self.span_from(start) }
    }

    /// The operator that comes next, unless it ends the expression or is part of a fold.
    fn operator(&self) -> Option<Punct> {
        let ends_launch = || [self.peek(1).text, self.peek(2).text, self.peek(3).text] == [">", ">", "("];
        let operator = self.any_operator()?;
        let is_closer = self.at(">")
            && (self.closer == Closer::TemplateArguments || self.closer == Closer::Launch && ends_launch());
        (!is_closer && self.peek(if operator == Punct::Shr { 2 } else { 1 }).text != "...").then_some(operator)
    }

    pub(super) fn any_operator(&self) -> Option<Punct> {
        match self.peek(0).kind {
            _ if self.peek(0).is_half_of_shift => Some(Punct::Shr),
            TokenKind::Punct(operator) if !self.at("<<<") => Some(operator),
            _ => None,
        }
    }

    pub(super) fn skip_operator(&mut self) -> Span {
        let first = self.advance();
        if first.is_half_of_shift { self.advance().span } else { first.span }
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        let (first, mut rest) = (self.assignment()?, Vec::new());
        while self.operator() == Some(Punct::Comma) {
            rest.push((Punct::Comma, self.skip_operator(), self.assignment()?));
        }
        Ok(chain(first, rest))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr<'a>> {
        self.nested(|parser| {
            let left = parser.conditional()?;
            match parser.operator().filter(|&it| it == Punct::Eq || it.compound_operator().is_some()) {
                Some(operator) => {
                    Ok(chain(left, vec![(operator, parser.skip_operator(), parser.list_or_assignment()?)]))
                }
                None => Ok(left),
            }
        })
    }

    pub(super) fn list_or_assignment(&mut self) -> Parsed<Expr<'a>> {
        if self.at("{") { self.list() } else { self.assignment() }
    }

    pub(super) fn list_or_expression(&mut self) -> Parsed<Expr<'a>> {
        if self.at("{") { self.list() } else { self.expression() }
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expr<'a>> {
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let (start, if_true) = (condition.span, self.expression()?);
        self.expect(":")?;
        let if_false = self.assignment()?;
        Ok(self.finish(ExprKind::Conditional([condition, if_true, if_false]), start))
    }

    fn binary(&mut self, least: u8) -> Parsed<Expr<'a>> {
        let (first, mut rest) = (self.pointed_member()?, Vec::new());
        while let Some(operator) = self.operator()
            && let Some(own) = precedence(operator).filter(|&own| own >= least)
        {
            rest.push((operator, self.skip_operator(), self.nested(|parser| parser.binary(own + 1))?));
        }
        Ok(chain(first, rest))
    }

    fn pointed_member(&mut self) -> Parsed<Expr<'a>> {
        let object = self.unary()?;
        if !matches!(self.text(), "." | "->") {
            return Ok(object);
        }
        let (start, is_arrow) = (object.span, self.advance().text == "->");
        let pointer = self.expect("*").and_then(|()| self.nested(Self::unary))?;
        Ok(self.finish(ExprKind::PointedMember { object, is_arrow, pointer }, start))
    }

    pub(super) fn unary(&mut self) -> Parsed<Expr<'a>> {
        use Punct::*;
        let start = self.span();
        let kind = match self.peek(0).kind {
            TokenKind::Punct(operator @ (Plus | Minus | Bang | Tilde | Star | Amp | PlusPlus | MinusMinus)) => {
                self.advance();
                ExprKind::Prefix(operator, self.nested(Self::unary)?)
            }
            TokenKind::Punct(LParen) => match self.cast()? {
                Some(cast) => cast,
                None => return self.postfix(),
            },
            _ if self.starts_allocation() => self.nested(Self::allocation)?,
            _ => return self.postfix(),
        };
        Ok(self.finish(kind, start))
    }

    /// `(type)operand`, if that is what the parenthesis begins.
    #[inline(never)]
    fn cast(&mut self) -> Parsed<Option<ExprKind<'a>>> {
        let start = self.position;
        self.advance();
        let is_unknown = self.starts_path() && self.names.unqualified(self.text()) == 0;
        let is_known = self.starts_type();
        self.position = start;
        let in_parentheses = |parser: &mut Self| parser.between("(", ")", Self::type_name);
        if (is_known || is_unknown)
            && let Some(ty) = self.attempt(in_parentheses)
            && !matches!(ty.kind, TypeKind::Function(_))
        {
            if is_known && self.at("{") {
                let (start, literal) = (ty.span, ExprKind::Construct(ty, vec![self.list()?]));
                return self.suffixes_of(self.finish(literal, start)).map(|whole| Some(*whole.kind));
            }
            let starts_operand = match self.peek(0).kind {
                TokenKind::Punct(_) => {
                    let is_type = is_known || matches!(ty.kind, TypeKind::Pointer(_));
                    is_type && matches!(self.text(), "(" | "+" | "-" | "!" | "~" | "*" | "&" | "++" | "--" | "::")
                }
                kind => kind != TokenKind::End,
            };
            if starts_operand {
                return Ok(Some(ExprKind::Cast(Cast::Any, ty, self.nested(Self::unary)?)));
            }
        }
        self.position = start;
        Ok(None)
    }

    fn postfix(&mut self) -> Parsed<Expr<'a>> {
        let start = self.span();
        self.primary().and_then(|kind| self.suffixes_of(self.finish(kind, start)))
    }

    pub(super) fn suffixes_of(&mut self, mut operand: Expr<'a>) -> Parsed<Expr<'a>> {
        let (start, outer) = (operand.span, self.nesting);
        while matches!(self.text(), "[" | "(" | "++" | "--" | "<<<")
            || matches!(self.text(), "." | "->") && self.peek(1).text != "*"
        {
            self.deepen()?;
            operand = self.suffix(operand).map(|kind| self.finish(kind, start))?;
        }
        self.nesting = outer;
        Ok(operand)
    }

    #[inline(never)]
    fn suffix(&mut self, operand: Expr<'a>) -> Parsed<ExprKind<'a>> {
        Ok(match self.text() {
            "[" => ExprKind::Subscript(operand, self.between("[", "]", Self::list_or_expression)?),
            "(" => ExprKind::Call(operand, self.call_arguments()?),
            _ => match self.advance().text {
                "++" => ExprKind::Postfix(Punct::PlusPlus, operand),
                "--" => ExprKind::Postfix(Punct::MinusMinus, operand),
                "<<<" => {
                    let configuration =
                        self.closed_by(Closer::Launch, |it| it.separated(">", Self::list_or_assignment))?;
                    (0..3).try_for_each(|_| self.expect(">"))?;
                    ExprKind::Launch { kernel: operand, configuration, arguments: self.call_arguments()? }
                }
                text => ExprKind::Member {
                    object: operand,
                    is_arrow: text == "->",
                    path: self.path(Context::Member)?.into(),
                },
            },
        })
    }

    pub(super) fn call_arguments(&mut self) -> Parsed<Vec<Expr<'a>>> {
        let mut arguments = self.between("(", ")", |parser| parser.separated(")", Self::item))?;
        if matches!(&arguments[..], [only] if matches!(*only.kind, ExprKind::List(_))) {
            let list = arguments.remove(0);
            arguments.push(Expr { span: list.span, kind: ExprKind::Parenthesized(list).into() });
        }
        Ok(arguments)
    }

    /// `(a, b)`, or `{a, b}` as one argument.
    pub(super) fn constructor_arguments(&mut self) -> Parsed<Vec<Expr<'a>>> {
        if self.at("{") { Ok(vec![self.list()?]) } else { self.call_arguments() }
    }

    pub(super) fn list(&mut self) -> Parsed<Expr<'a>> {
        let start = self.span();
        let items = self.nested(|parser| parser.between("{", "}", |parser| parser.separated("}", Self::item)))?;
        Ok(self.finish(ExprKind::List(items), start))
    }

    /// An argument, or an element of a list.
    fn item(&mut self) -> Parsed<Expr<'a>> {
        let (first, start) = (self.position, self.span());
        if self.eat(".") {
            let name = self.name()?;
            self.eat("=");
            return self.list_or_assignment().map(|value| self.finish(ExprKind::Designated(name, value), start));
        }
        let (item, pattern) = (self.list_or_assignment()?, self.tokens_from(first));
        Ok(if self.eat("...") { self.finish(ExprKind::Expansion(item, pattern), start) } else { item })
    }
}
