//! Declarators, which wrap a type in pointers, references, arrays and functions, and may name it.

use std::rc::Rc;

use super::declaration::Place;
use super::names::{Context, FUNCTION, TEMPLATE, TYPE, VALUE};
use super::specifier::{Head, flag_named, is_specifier};
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;

pub struct Declarator<'a> {
    /// Its name is empty if the declarator is abstract.
    pub path: Path<'a>,
    pub ty: Rc<Type<'a>>,
    pub is_pack: bool,
}

enum Suffix<'a> {
    Array(Option<Expr<'a>>),
    /// Its result is `void` unless the flag says that it was written after `->`.
    Function(Signature<'a>, bool),
}

impl<'a> Parser<'a> {
    /// A type as it is written in a cast.
    pub(super) fn type_name(&mut self) -> Parsed<Rc<Type<'a>>> {
        let (base, mut specifiers) = self.required_specifiers()?;
        let declarator = self.declarator(base, Place::Parameter, &mut specifiers)?;
        if declarator.is_pack {
            self.position -= 1;
        }
        if declarator.path.last.name.text.is_empty() { Ok(declarator.ty) } else { Err(self.expected("')'")) }
    }

    pub(super) fn required_specifiers(&mut self) -> Parsed<(Rc<Type<'a>>, Specifiers<'a>)> {
        let mut head = Head::default();
        self.specifiers(Place::Parameter, &mut head)?;
        Ok((head.ty.ok_or_else(|| self.expected("a type"))?, head.specifiers))
    }

    pub(super) fn declarator(
        &mut self,
        base: Rc<Type<'a>>,
        place: Place<'a>,
        specifiers: &mut Specifiers<'a>,
    ) -> Parsed<Declarator<'a>> {
        self.nested(|parser| {
            let mut ty = parser.pointers(base, specifiers)?;
            if parser.starts_inner_declarator() {
                // What follows the parentheses applies first.
                let inner = parser.position;
                parser.skip_group();
                let ty = parser.suffixes(ty, Place::Parameter, specifiers)?;
                let end = std::mem::replace(&mut parser.position, inner);
                let declarator = parser.between("(", ")", |parser| parser.declarator(ty, place, specifiers))?;
                parser.position = end;
                return Ok(declarator);
            }
            let is_pack = place == Place::Parameter && parser.eat("...");
            let is_named = parser.starts_path() || parser.at("operator") || parser.at("~");
            let path = if is_named { parser.path(Context::Declaration)? } else { Path::plain(parser.name_here("")) };
            if path.last.name.text == CONVERSION {
                let (target, _) = parser.required_specifiers()?;
                ty = parser.pointers(target, specifiers)?;
            }
            Ok(Declarator { ty: parser.suffixes(ty, place, specifiers)?, path, is_pack })
        })
    }

    fn starts_inner_declarator(&mut self) -> bool {
        let is_name_of_function = self.is_name(1) && self.peek(2).text == ")" && self.peek(3).text == "(";
        let is_pointer = |parser: &mut Self| {
            parser.advance();
            matches!(parser.text(), "*" | "&" | "&&") || parser.member_pointer_class().is_some()
        };
        self.at("(") && (is_name_of_function || self.look_ahead(is_pointer))
    }

    /// Reads the `Class::` of `Class::*`, if that comes next.
    fn member_pointer_class(&mut self) -> Option<Rc<Type<'a>>> {
        (self.is_name(0) && matches!(self.peek(1).text, "::" | "<")).then_some(())?;
        self.attempt(|parser| {
            let (span, path) = (parser.span(), parser.path(Context::Expression)?);
            parser.expect("::").map(|()| Type::new(TypeKind::Named(path), span))
        })
    }

    pub(super) fn pointers(&mut self, mut ty: Rc<Type<'a>>, specifiers: &mut Specifiers<'a>) -> Parsed<Rc<Type<'a>>> {
        loop {
            let span = ty.span;
            let kind = match self.text() {
                "*" => TypeKind::Pointer(ty),
                text @ ("&" | "&&") => TypeKind::Reference { to: ty, is_rvalue: text == "&&" },
                _ if let Some(class) = self.member_pointer_class() => TypeKind::MemberPointer { class, to: ty },
                _ => return Ok(ty),
            };
            self.advance();
            self.deepen()?;
            let (qualifiers, is_restrict) = self.qualifiers();
            self.attributes(specifiers)?;
            self.keywords_after_pointer(specifiers);
            ty = Rc::new(Type { kind, qualifiers, is_restrict, span: self.span_from(span) });
        }
    }

    /// As in `float *__device__ f()`.
    fn keywords_after_pointer(&mut self, specifiers: &mut Specifiers<'a>) {
        while matches!(self.text(), "__device__" | "__host__" | "__forceinline__" | "inline") {
            flag_named(self.advance().text).into_iter().for_each(|flag| specifiers.set(flag));
        }
    }

    /// Any `const` and `volatile`, and whether there is a `__restrict__`.
    fn qualifiers(&mut self) -> (u8, bool) {
        let (mut qualifiers, mut is_restrict) = (0, false);
        loop {
            match self.text() {
                "const" => qualifiers |= CONST,
                "volatile" => qualifiers |= VOLATILE,
                "__restrict__" | "__restrict" => is_restrict = true,
                _ => return (qualifiers, is_restrict),
            }
            self.advance();
        }
    }

    fn suffixes(&mut self, base: Rc<Type<'a>>, place: Place, specifiers: &mut Specifiers<'a>) -> Parsed<Rc<Type<'a>>> {
        let mut suffixes = Vec::new();
        loop {
            self.attributes(specifiers)?;
            if self.at("[") {
                let length = |parser: &mut Self| (!parser.at("]")).then(|| parser.expression()).transpose();
                suffixes.push(Suffix::Array(self.between("[", "]", length)?));
            } else if self.at("(") && suffixes.is_empty() && self.starts_parameters(place) {
                let (signature, has_result) = self.signature(specifiers)?;
                suffixes.push(Suffix::Function(signature, has_result));
            } else {
                break;
            }
            self.deepen()?;
        }
        let span = base.span;
        Ok(suffixes.into_iter().rfold(base, |inner, suffix| match suffix {
            Suffix::Array(length) => Type::new(TypeKind::Array(inner, length), span),
            Suffix::Function(signature, true) => Type::new(TypeKind::Function(signature.into()), span),
            Suffix::Function(rest, false) => {
                Type::new(TypeKind::Function(Signature { result: inner, ..rest }.into()), span)
            }
        }))
    }

    /// Tells `T name(int)` from `T name(1)`.
    fn starts_parameters(&mut self, place: Place) -> bool {
        // Two brackets start a parameter's attribute, and one starts a lambda.
        let is_certain = matches!([self.peek(1).text, self.peek(2).text], [")" | "...", _] | ["[", "["]);
        if !matches!(place, Place::Block | Place::Namespace) || is_certain {
            return true;
        }
        self.look_ahead(|parser| {
            parser.advance();
            let is_unknown = parser.starts_path() && parser.names.unqualified(parser.text()) & (VALUE | FUNCTION) == 0;
            if place == Place::Namespace && (is_unknown || is_specifier(parser.text())) {
                return true;
            }
            parser.starts_type() && parser.required_specifiers().is_ok() && !matches!(parser.text(), "(" | "{")
        })
    }

    /// The parameters and what follows them, and whether that gives the result's type.
    pub(super) fn signature(&mut self, specifiers: &mut Specifiers<'a>) -> Parsed<(Signature<'a>, bool)> {
        self.in_scope(|parser| {
            let mut is_variadic = false;
            let parameters = parser.between("(", ")", |parser| {
                if parser.at("void") && parser.peek(1).text == ")" {
                    parser.advance();
                }
                parser.separated(")", |parser| {
                    is_variadic = parser.eat("...");
                    (!is_variadic).then(|| parser.parameter()).transpose()
                })
            })?;
            let (qualifiers, _) = parser.qualifiers();
            let needs_rvalue = matches!(parser.text(), "&" | "&&").then(|| parser.advance().text == "&&");
            let result = parser.after_parameters(specifiers)?;
            let (has_result, parameters) = (result.is_some(), parameters.into_iter().flatten().collect());
            let result = result.unwrap_or_else(|| Type::new(TypeKind::Void, parser.span()));
            Ok((Signature { result, parameters, is_variadic, qualifiers, needs_rvalue }, has_result))
        })
    }

    pub(super) fn after_parameters(&mut self, specifiers: &mut Specifiers<'a>) -> Parsed<Option<Rc<Type<'a>>>> {
        loop {
            self.attributes(specifiers)?;
            match self.text() {
                "mutable" => specifiers.set(Flag::Mutable),
                "noexcept" | "throw" if self.peek(1).text == "(" => drop(self.advance()),
                "noexcept" | "constexpr" => {}
                "override" | "final" => specifiers.set(Flag::Virtual),
                "__host__" => specifiers.set(Flag::Host),
                "__device__" => specifiers.set(Flag::Device),
                _ => return self.eat("->").then(|| self.type_name()).transpose(),
            }
            self.skip_group();
        }
    }

    pub(super) fn parameter(&mut self) -> Parsed<Parameter<'a>> {
        let start = self.position;
        let (base, mut specifiers) = self.required_specifiers()?;
        let Declarator { path, ty, is_pack } = self.declarator(base, Place::Parameter, &mut specifiers)?;
        let name = path.last.name;
        let pack = is_pack.then(|| &self.tokens[start..name.position as usize]);
        self.names.declare(name.text, VALUE, false);
        let default = self.eat("=").then(|| self.list_or_assignment()).transpose()?;
        Ok(Parameter { name, ty, default, pack })
    }

    pub(super) fn template_parameters(&mut self) -> Parsed<Vec<TemplateParameter<'a>>> {
        self.expect("<")?;
        let parameters = self.separated(">", |parser| parser.nested(Self::template_parameter))?;
        self.expect(">").map(|()| parameters)
    }

    fn template_parameter(&mut self) -> Parsed<TemplateParameter<'a>> {
        let mut sort = TYPE;
        if self.eat("template") {
            self.in_scope(Self::template_parameters)?;
            sort |= TEMPLATE;
        }
        let is_dependent_name = self.peek(1).text == "::" || self.is_name(1) && matches!(self.peek(2).text, "::" | "<");
        let (ty, is_pack, name) = if (self.at("typename") || self.at("class")) && !is_dependent_name {
            self.advance();
            (None, self.eat("..."), self.optional_name())
        } else {
            let (base, mut specifiers) = self.required_specifiers()?;
            let Declarator { path, ty, is_pack } = self.declarator(base, Place::Parameter, &mut specifiers)?;
            sort = VALUE;
            (Some(ty), is_pack, path.last.name)
        };
        self.names.declare(name.text, sort, false);
        let default = self.eat("=").then(|| self.template_argument()).transpose()?;
        Ok(TemplateParameter { name, ty, default, is_pack })
    }
}
