//! Expressions that do not begin with an operand: literals, names, parentheses, and the keywords that give a value.

use super::names::{Context, TYPE};
use super::specifier::{is_type_word, type_of_words};
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;
use crate::preprocess::TokenKind;

#[rustfmt::skip]
fn is_trait(name: &str) -> bool {
    matches!(name, "__is_same" | "__is_enum" | "__is_class" | "__is_union" | "__is_empty" | "__is_base_of"
        | "__is_convertible" | "__is_trivially_copyable" | "__is_trivially_destructible" | "__is_polymorphic"
        | "__is_abstract" | "__is_function" | "__is_member_pointer" | "__is_constructible" | "__is_assignable")
}

impl<'a> Parser<'a> {
    pub(super) fn primary(&mut self) -> Parsed<ExprKind<'a>> {
        match self.text() {
            "(" => self.between("(", ")", Self::parenthesized),
            "[" => self.in_scope(Self::lambda),
            _ => self.word(),
        }
    }

    fn parenthesized(&mut self) -> Parsed<ExprKind<'a>> {
        if self.at("{") {
            return self.nested(Self::block).map(ExprKind::Statements);
        }
        let left = (!self.at("...")).then(|| self.fold_operand()).transpose()?;
        match left {
            Some((inner, _)) if self.at(")") => Ok(ExprKind::Parenthesized(inner)),
            left => self.fold(left),
        }
    }

    fn fold_operand(&mut self) -> Parsed<(Expr<'a>, Pattern<'a>)> {
        let start = self.position;
        Ok((self.expression()?, self.tokens_from(start)))
    }

    #[inline(never)]
    fn fold(&mut self, left: Option<(Expr<'a>, Pattern<'a>)>) -> Parsed<ExprKind<'a>> {
        let mut operator = self.any_operator();
        if left.is_some() {
            if self.peek(1).text != "..." && self.peek(2).text != "..." {
                return Err(self.expected("')'"));
            }
            self.skip_operator();
        }
        self.expect("...")?;
        let mut right = None;
        if left.is_none() || !self.at(")") {
            operator = self.any_operator();
            self.skip_operator();
            right = Some(self.fold_operand()?);
        }
        Ok(ExprKind::Fold { operator: operator.ok_or_else(|| self.expected("an operator"))?, left, right })
    }

    #[inline(never)]
    fn word(&mut self) -> Parsed<ExprKind<'a>> {
        let (token, start) = (self.peek(0), self.span());
        let kind = match (token.kind, token.text) {
            (TokenKind::String, _) => {
                let text = self.strings();
                return Ok(if self.is_name(0) {
                    ExprKind::Suffixed(text, self.name()?)
                } else {
                    ExprKind::String(text)
                });
            }
            (_, "u8") if self.peek(1).kind == TokenKind::String => {
                self.advance();
                return self.word();
            }
            (TokenKind::Number, text) => ExprKind::Number(text),
            (TokenKind::Character, text) => ExprKind::Character(text),
            (_, text @ ("true" | "false")) => ExprKind::Boolean(text == "true"),
            (_, "nullptr") => ExprKind::Null,
            (_, "this") => ExprKind::This,
            (_, "sizeof" | "alignof" | "__alignof__" | "__alignof") => return self.measurement(),
            (_, "static_cast") => return self.named_cast(Cast::Static),
            (_, "reinterpret_cast") => return self.named_cast(Cast::Reinterpret),
            (_, "const_cast") => return self.named_cast(Cast::Const),
            (_, "dynamic_cast") => return self.named_cast(Cast::Dynamic),
            (_, "throw" | "typeid" | "noexcept") => return self.run_time_word(),
            (_, "__builtin_bit_cast" | "__builtin_offsetof") => return self.type_builtin(),
            (_, name) if is_trait(name) => {
                self.advance();
                let types = self.between("(", ")", |parser| parser.separated(")", Self::template_argument))?;
                return Ok(ExprKind::Trait(name, types));
            }
            (_, "typename" | "decltype") => match self.computed_type()? {
                TypeKind::Named(path) if token.text == "decltype" => return Ok(ExprKind::Name(path)),
                ty => return Ok(ExprKind::Construct(Type::new(ty, start), self.constructor_arguments()?)),
            },
            (_, word) if is_type_word(word) => {
                let ty = type_of_words(&mut [word]).ok_or_else(|| self.expected("an expression"))?;
                self.advance();
                return Ok(ExprKind::Construct(Type::new(ty, start), self.constructor_arguments()?));
            }
            _ if self.starts_path() || self.at("operator") => return self.name_or_construction(),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        Ok(kind)
    }

    fn name_or_construction(&mut self) -> Parsed<ExprKind<'a>> {
        let (start, path) = (self.span(), self.path(Context::Expression)?);
        let sort = self.names.sort_of(&path);
        if self.at("{") && (sort == 0 || sort & TYPE != 0) {
            return Ok(ExprKind::Construct(Type::new(TypeKind::Named(path), start), vec![self.list()?]));
        }
        Ok(ExprKind::Name(path))
    }

    fn run_time_word(&mut self) -> Parsed<ExprKind<'a>> {
        match self.advance().text {
            "throw" if matches!(self.text(), ";" | ")" | "," | ":") => Ok(ExprKind::Throw(None)),
            "throw" => self.assignment().map(|value| ExprKind::Throw(Some(value))),
            "typeid" => self.between("(", ")", |parser| parser.nested(Self::type_or_value)).map(ExprKind::Typeid),
            _ => self.call_arguments().map(|_| ExprKind::Unsupported("the 'noexcept' operator")),
        }
    }

    fn measurement(&mut self) -> Parsed<ExprKind<'a>> {
        let is_size = self.advance().text == "sizeof";
        if self.eat("...") {
            return self.between("(", ")", Self::name).map(ExprKind::PackSize);
        }
        let ty = self.attempt(|parser| {
            parser.between("(", ")", |parser| match parser.starts_type() {
                true => parser.nested(Self::type_name),
                false => Err(parser.expected("a type")),
            })
        });
        let operand = match ty {
            Some(ty) => Argument::Type(ty),
            None => Argument::Value(self.nested(Self::unary)?),
        };
        Ok(if is_size { ExprKind::Sizeof(operand) } else { ExprKind::Alignof(operand) })
    }

    fn named_cast(&mut self, cast: Cast) -> Parsed<ExprKind<'a>> {
        self.advance();
        let ty = self.between("<", ">", Self::type_name)?;
        Ok(ExprKind::Cast(cast, ty, self.between("(", ")", Self::expression)?))
    }

    fn type_builtin(&mut self) -> Parsed<ExprKind<'a>> {
        let is_cast = self.advance().text == "__builtin_bit_cast";
        self.between("(", ")", |parser| {
            let ty = parser.type_name()?;
            parser.expect(",")?;
            if is_cast {
                return Ok(ExprKind::Cast(Cast::Bits, ty, parser.assignment()?));
            }
            let (start, path) = (ty.span, Path::plain(parser.name()?));
            let null = ExprKind::Cast(
                Cast::Any,
                Type::new(TypeKind::Pointer(ty), start),
                parser.finish(ExprKind::Null, start),
            );
            let first = ExprKind::Member { object: parser.finish(null, start), is_arrow: true, path: path.into() };
            parser.suffixes_of(parser.finish(first, start)).map(ExprKind::Offsetof)
        })
    }
}
