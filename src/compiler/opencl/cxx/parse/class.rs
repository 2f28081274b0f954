//! Classes and enumerations.

use std::rc::Rc;

use super::declaration::Place;
use super::names::{Context, TEMPLATE, TYPE, VALUE, plain_path};
use super::specifier::Head;
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;

impl<'a> Parser<'a> {
    pub(super) fn class(&mut self, place: Place<'a>, head: &mut Head<'a>) -> Parsed<TypeKind<'a>> {
        let (pack, is_union) = (self.peek(0).pack, self.advance().text == "union");
        let mut specifiers = Specifiers::default();
        self.attributes(&mut specifiers)?;
        let path = if self.starts_path() { self.path(Context::Declaration)? } else { plain_path(self.name_here("")) };
        let name = path.last.name;
        self.eat("final");
        let is_definition = self.at("{") || self.at(":");
        if !is_definition && (!self.at(";") || head.specifiers.has(Flag::Friend)) {
            return Ok(TypeKind::Elaborated(path));
        }
        let template = head.templates.pop();
        self.declare(name, if template.is_some() { TYPE | TEMPLATE } else { TYPE }, place);
        let bases = if self.eat(":") { self.separated("{", Self::base)? } else { Vec::new() };
        let mut members = is_definition.then(Vec::new);
        if let Some(members) = &mut members {
            self.in_scope(|parser| {
                parser.declare_later_members();
                parser.members(Place::Class(name.text), members)
            })?;
            self.attributes(&mut specifiers)?;
        }
        let typedef_name = self.typedef_name(head);
        let class = Rc::new(Class { path, typedef_name, template, specifiers, is_union, pack, bases, members });
        if name.text.is_empty() {
            return Ok(TypeKind::Class(class));
        }
        head.defined.push(Declaration::Class(class));
        Ok(TypeKind::Elaborated(plain_path(name)))
    }

    /// A method may use a field that is declared after it, whose name must hide any type outside the class.
    fn declare_later_members(&mut self) {
        self.look_ahead(|parser| {
            parser.advance();
            let mut is_alias = false;
            while !parser.at("}") && !parser.is_at_end() {
                is_alias = matches!(parser.text(), "typedef" | "using" | "friend" | "struct" | "class" | "template")
                    || is_alias && !parser.at(";");
                if !is_alias && parser.is_name(0) && matches!(parser.peek(1).text, ";" | "[") {
                    parser.names.declare(parser.text(), VALUE, false);
                }
                parser.skip_group();
            }
        });
    }

    fn typedef_name(&self, head: &Head) -> &'a str {
        if head.specifiers.has(Flag::Typedef) && self.is_name(0) { self.text() } else { "" }
    }

    fn base(&mut self) -> Parsed<(Argument<'a>, Pattern<'a>)> {
        while self.eat("public") || self.eat("private") || self.eat("protected") {}
        let (start, span, is_virtual) = (self.position, self.span(), self.eat("virtual"));
        self.eat("public");
        let (ty, _) = self.required_specifiers()?;
        let base =
            Argument::Type(if is_virtual { Type::new(TypeKind::Unsupported("a virtual base"), span) } else { ty });
        let pattern = self.tokens_from(start);
        Ok((if self.eat("...") { Argument::Expansion(base.into(), pattern) } else { base }, pattern))
    }

    pub(super) fn enumeration(&mut self, place: Place<'a>, head: &mut Head<'a>) -> Parsed<TypeKind<'a>> {
        self.advance();
        let is_scoped = self.eat("class") || self.eat("struct");
        self.attributes(&mut Specifiers::default())?;
        let path = if self.starts_path() { self.path(Context::Declaration)? } else { plain_path(self.name_here("")) };
        let name = path.last.name;
        let underlying = self.eat(":").then(|| self.nested(Self::required_specifiers)).transpose()?.map(|(ty, _)| ty);
        self.declare(name, TYPE, place);
        if !self.at("{") {
            return Ok(TypeKind::Named(path));
        }
        let enumerator = |parser: &mut Self| {
            let name = parser.name()?;
            parser.attributes(&mut Specifiers::default())?;
            if !is_scoped {
                parser.declare(name, VALUE, place);
            }
            Ok((name, parser.eat("=").then(|| parser.nested(Self::conditional)).transpose()?))
        };
        let enumerators = self.between("{", "}", |parser| parser.separated("}", enumerator))?;
        let typedef_name = self.typedef_name(head);
        let enumeration = Rc::new(Enumeration { name, typedef_name, is_scoped, underlying, enumerators });
        head.defined.push(Declaration::Enumeration(enumeration.clone()));
        Ok(TypeKind::Enumeration(enumeration))
    }
}
