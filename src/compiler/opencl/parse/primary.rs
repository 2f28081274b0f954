//! Operands: literals, names, calls, parentheses, and the keywords that give a value.

use super::{Keyword, Parsed, Parser, Reported, Specifier};
use crate::compiler::builtins::Element;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::literal;
use crate::compiler::opencl::check::{Meaning, Name};
use crate::compiler::opencl::tree::{ExprId, ExprKind};
use crate::compiler::opencl::types::{Qualified, TypeId};
use crate::compiler::preprocess::{Punct, TokenKind};
use crate::compiler::source::Span;

impl Parser<'_, '_> {
    pub(super) fn primary(&mut self) -> Parsed<ExprId> {
        match self.token().kind {
            TokenKind::Identifier => match self.eat_name() {
                Some(name) if self.at(Punct::LParen) && !self.is_type(name) => self.nested(|parser| parser.call(name)),
                Some(name) => self.identifier(name),
                None => self.nested(Self::keyword_expression),
            },
            TokenKind::Punct(Punct::LParen) => self.nested(Self::parentheses),
            _ => self.literal(),
        }
    }

    fn is_type(&self, name: Name) -> bool {
        matches!(self.check.scopes.meaning(name.symbol), Some(Meaning::Typedef(_)))
    }

    fn identifier(&mut self, name: Name) -> Parsed<ExprId> {
        if self.is_type(name) {
            Err(self.type_in_expression(name.span, self.check.text(name.symbol)))
        } else {
            Ok(self.check.identifier(name))
        }
    }

    #[cold]
    fn type_in_expression(&mut self, span: Span, ty: &str) -> Reported {
        let hint = self.at(Punct::LParen).then(|| format!("the type goes in parentheses: '({ty})(...)'"));
        self.check.report(Diagnostic {
            hint,
            ..Diagnostic::error(span, format!("expected an expression, not the type '{ty}'"))
        });
        Reported
    }

    fn call(&mut self, name: Name) -> Parsed<ExprId> {
        let arguments = self.arguments()?;
        Ok(self.check.call(name, arguments, self.since(name.span)))
    }

    /// `'(' expression ')'`, a statement expression, or `'(' function ')' arguments`.
    fn parentheses(&mut self) -> Parsed<ExprId> {
        let open = self.advance();
        if self.at(Punct::LBrace) {
            return self.statement_expression(open);
        }
        if let Some(name) = self.name_of(self.token())
            && matches!(self.meaning_of(self.token()), None | Some(Meaning::Function))
            && self.peek(1).is(Punct::RParen)
            && self.peek(2).is(Punct::LParen)
        {
            self.advance();
            self.advance();
            return self.call(name);
        }
        let inner = self.expression()?;
        self.close(Punct::RParen, open).map(|_| inner)
    }

    fn statement_expression(&mut self, open: Span) -> Parsed<ExprId> {
        let Some(flow) = &mut self.check.flow else {
            return Err(self.fail(open, "a statement expression must be inside a function"));
        };
        flow.begin_statement_expression();
        let (first, mut statements) = (self.check.program.expressions.len(), Vec::new());
        let result = self.nested(|parser| parser.scoped(|parser| parser.block_items(&mut statements)));
        let expression = self.check.end_statement_expression(statements, first, self.since(open));
        result.and_then(|()| self.close(Punct::RParen, open)).map(|_| expression)
    }

    fn literal(&mut self) -> Parsed<ExprId> {
        let (text, span) = (self.spelling(self.token()), self.span());
        let value = match self.token().kind {
            TokenKind::Number => literal::number(text, self.check.dialect.unsuffixed_float),
            TokenKind::Character => literal::character(text).map(|value| (Element::Int, value as u64)),
            TokenKind::String => return self.string_bytes().map(|bytes| self.check.string(bytes, self.since(span))),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(match value {
            Ok((Element::Half, _)) if !self.check.dialect.has_half => {
                self.check.invalid(span, "a 'half' constant requires cl_khr_fp16")
            }
            Ok((element, bits)) => {
                let constant = self.check.constant(TypeId::of(element), bits, span);
                // Read again, since rounding the double would round twice.
                let as_float = || literal::number(text, Element::Float).map_or(0, |(_, bits)| bits as u32);
                self.check.note_double_constant(constant, || f32::from_bits(as_float()));
                constant
            }
            Err(message) => self.check.invalid(span, message),
        })
    }

    /// Adjacent string literals, joined.
    pub(super) fn string_bytes(&mut self) -> Parsed<Vec<u8>> {
        if self.token().kind != TokenKind::String {
            return Err(self.expected("a string literal"));
        }
        let mut bytes = Vec::new();
        while self.token().kind == TokenKind::String {
            match literal::bytes(self.spelling(self.token())) {
                Ok(more) => bytes.extend(more),
                Err(message) => self.check.error(self.span(), message),
            }
            self.advance();
        }
        Ok(bytes)
    }

    fn keyword_expression(&mut self) -> Parsed<ExprId> {
        use Keyword::{Alignof, AsType, Boolean, ConvertVector, Extension, FunctionName};
        use Keyword::{Generic, Offsetof, Sizeof, TypesCompatible, VecStep};
        let (word, start) = (self.spelling(self.token()), self.span());
        let Some(
            keyword @ (Boolean(_) | FunctionName | Extension | Sizeof | Alignof | VecStep | Generic | Offsetof | AsType
            | ConvertVector | TypesCompatible),
        ) = self.keyword()
        else {
            if matches!(self.specifier(), Some(Specifier::Basic(_))) && self.peek(1).is(Punct::LParen) {
                self.advance();
                return Err(self.type_in_expression(start, word));
            }
            return Err(self.expected_name("an expression"));
        };
        self.advance();
        match keyword {
            Boolean(value) => Ok(self.check.constant(TypeId::BOOL, value.into(), start)),
            FunctionName => {
                let name = self.check.flow.as_ref().map_or("", |flow| self.check.program[flow.function].name);
                Ok(self.check.string(name.into(), start))
            }
            Extension => self.unary(),
            Sizeof | Alignof | VecStep => self.measurement(keyword, start),
            Generic => self.parenthesized(Self::generic_selection),
            Offsetof => self.parenthesized(Self::offset_of),
            TypesCompatible => self.parenthesized(Self::types_compatible),
            _ => self.parenthesized(|parser| parser.vector_conversion(keyword == AsType, start)),
        }
    }

    fn measurement(&mut self, keyword: Keyword, start: Span) -> Parsed<ExprId> {
        let (Qualified { ty, .. }, expression) = self.unevaluated()?;
        let span = self.since(start);
        Ok(match (keyword, expression.map(|id| &self.check.program[id].kind)) {
            (Keyword::VecStep, _) => self.check.vector_step(ty, span),
            (Keyword::Sizeof, _) => self.check.measure(ty, span, |check| check.types().size(ty)),
            (_, Some(&ExprKind::Variable(id))) => self.check.measure(ty, span, |check| check.program.alignment_of(id)),
            _ => self.check.measure(ty, span, |check| check.types().align(ty)),
        })
    }

    /// `assignment (',' (type-name | 'default') ':' assignment)+`
    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let control = self.dead_if(true, Self::assignment)?;
        let control = self.check.rvalue(control);
        let (mut chosen, mut default, mut for_float) = (None, None, None);
        while self.eat(Punct::Comma) {
            let ty = if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            self.expect(Punct::Colon)?;
            let value = self.dead_if(true, Self::assignment)?;
            match ty {
                None => default = Some(value),
                Some(ty) if !ty.qualifiers.is_const && self.check.types().same(ty.ty, self.check.type_of(control)) => {
                    chosen = Some(value)
                }
                Some(ty) if self.check.types().same(ty.ty, TypeId::of(Element::Float)) => for_float = Some(value),
                Some(_) => {}
            }
        }
        let why = "no association of _Generic takes a double";
        let result = chosen.or(default).or_else(|| for_float.filter(|_| self.check.demote(control, why) != control));
        let result = result.or(self.check.is_poison(control).then_some(control));
        Ok(result.unwrap_or_else(|| {
            self.check.invalid(self.check.span(control), "no association of _Generic has this type")
        }))
    }

    /// `type-name ',' name postfixes`
    fn offset_of(&mut self) -> Parsed<ExprId> {
        let (start, ty) = (self.span(), self.type_name()?);
        self.expect(Punct::Comma)?;
        let whole = self.check.object_at_zero(ty.ty, start);
        let member = self.member_of(whole, false)?;
        let member = self.postfixes(member)?;
        let address = self.check.address_of(member, self.since(start));
        Ok(self.check.cast(address, TypeId::of(self.check.types().size_element()), self.since(start)))
    }

    fn types_compatible(&mut self) -> Parsed<ExprId> {
        let (start, first) = (self.span(), self.type_name()?);
        let second = self.expect(Punct::Comma).and_then(|_| self.type_name())?;
        let are_compatible = self.check.types().compatible(first.ty, second.ty);
        Ok(self.check.constant(TypeId::INT, are_compatible.into(), self.since(start)))
    }

    /// `assignment ',' type-name`
    fn vector_conversion(&mut self, keeps_bits: bool, start: Span) -> Parsed<ExprId> {
        let value = self.assignment()?;
        let ty = self.expect(Punct::Comma).and_then(|_| self.type_name())?.ty;
        let span = self.since(start);
        Ok(if keeps_bits {
            self.check.reinterpret(value, ty, span)
        } else {
            self.check.convert_vector(value, ty, span)
        })
    }
}
