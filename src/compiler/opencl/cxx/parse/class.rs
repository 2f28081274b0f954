//! Classes and enumerations.

use std::rc::Rc;

use super::declaration::Place;
use super::names::{Context, TEMPLATE, TYPE, VALUE};
use super::specifier::Head;
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;

/// Of the class being read.
#[derive(Default)]
pub struct Access {
    pub is_public: bool,
    pub has_hidden_field: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn class(&mut self, place: Place<'a>, head: &mut Head<'a>) -> Parsed<TypeKind<'a>> {
        let (pack, keyword) = (self.peek(0).pack, self.advance().text);
        let mut specifiers = Specifiers::default();
        self.attributes(&mut specifiers)?;
        let path = if self.starts_path() { self.path(Context::Declaration)? } else { Path::plain(self.name_here("")) };
        let name = path.last.name;
        self.eat("final");
        let is_definition = self.at("{") || self.at(":");
        if !is_definition && (!self.at(";") || head.specifiers.has(Flag::Friend) || place == Place::Parameter) {
            return Ok(TypeKind::Elaborated(path));
        }
        let template = head.templates.pop();
        self.declare(name, if template.is_some() { TYPE | TEMPLATE } else { TYPE }, place);
        let bases = if self.eat(":") { self.separated("{", Self::base)? } else { Vec::new() };
        let (mut members, mut has_hidden_field) = (is_definition.then(Vec::new), false);
        if let Some(members) = &mut members {
            let outer = std::mem::replace(&mut self.access, Access { is_public: keyword != "class", has_hidden_field });
            let result = self.in_scope(|parser| {
                parser.declare_later_members();
                parser.members(Place::Class(name.text), members)
            });
            has_hidden_field = std::mem::replace(&mut self.access, outer).has_hidden_field;
            result?;
            self.attributes(&mut specifiers)?;
        }
        let (typedef_name, is_union) = (self.typedef_name(head), keyword == "union");
        let class = Rc::new(Class {
            path,
            typedef_name,
            template,
            specifiers,
            is_union,
            has_hidden_field,
            pack,
            bases,
            members,
        });
        if name.text.is_empty() {
            return Ok(TypeKind::Class(class));
        }
        head.defined.push(Declaration::Class(class));
        Ok(TypeKind::Elaborated(Path::plain(name)))
    }

    /// A method may use a field that is declared after it, whose name must hide any type outside the class.
    fn declare_later_members(&mut self) {
        self.look_ahead(|parser| {
            parser.advance();
            let (mut is_alias, mut is_argument) = (false, false);
            while !parser.at("}") && !parser.is_at_end() {
                is_alias = matches!(parser.text(), "typedef" | "using" | "friend" | "struct" | "class" | "template")
                    || is_alias && !parser.at(";");
                if !is_alias && !is_argument && parser.is_name(0) && matches!(parser.peek(1).text, ";" | "[" | "=") {
                    parser.names.declare(parser.text(), VALUE, false);
                }
                is_argument = parser.at("<");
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
        let path = if self.starts_path() { self.path(Context::Declaration)? } else { Path::plain(self.name_here("")) };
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
