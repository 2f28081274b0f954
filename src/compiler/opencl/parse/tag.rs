//! `struct`, `union` and `enum` specifiers.

use super::declarator::Naming;
use super::{Keyword, Parsed, Parser};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::opencl::check::{Declaration, Enumeration, TagKind};
use crate::compiler::opencl::types::{Member, TypeId};
use crate::compiler::preprocess::Punct;

impl<'a> Parser<'_, 'a> {
    /// `keyword attributes name? ('{' … '}' attributes)?`
    pub(super) fn tagged_type(&mut self, kind: TagKind) -> Parsed<TypeId> {
        let (start, mut attributes) = (self.advance(), Vec::new());
        self.attributes(&mut attributes)?;
        let name = self.eat_name();
        let span = name.map_or(start, |name| name.span);
        let has_fixed_type = kind == TagKind::Enum && self.at(Punct::Colon) && self.starts_type(self.peek(1));
        let fixed =
            if has_fixed_type { self.expect(Punct::Colon).and_then(|_| self.type_name()).map(Some)? } else { None };
        if !self.at(Punct::LBrace) {
            return match name {
                Some(_) => Ok(self.check.tagged_type(kind, name, self.at(Punct::Semicolon), span)),
                None => Err(self.expected_name("a tag or '{'")),
            };
        }
        if kind == TagKind::Enum {
            let enumeration = self.check.begin_enumeration(fixed.map(|fixed| fixed.ty), span);
            let values = self.nested(|parser| parser.enumerators(enumeration))?;
            self.attributes(&mut attributes)?;
            return Ok(self.check.define_enumeration(name, &values, &attributes));
        }
        let ty = self.check.tagged_type(kind, name, true, span);
        let members = self.nested(Self::members)?;
        self.attributes(&mut attributes)?;
        self.check.define_record(ty, members, &attributes, span);
        Ok(ty)
    }

    fn members(&mut self) -> Parsed<Vec<Member<'a>>> {
        let (open, mut members) = (self.advance(), Vec::new());
        while !self.at(Punct::RBrace) && !self.is_at_end() {
            self.recovering(|parser| parser.member_declaration(&mut members));
        }
        self.close(Punct::RBrace, open)?;
        Ok(members)
    }

    fn member_declaration(&mut self, members: &mut Vec<Member<'a>>) -> Parsed<()> {
        if self.eat(Punct::Semicolon) {
            return Ok(());
        } else if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers(Vec::new())?;
        if self.at(Punct::Semicolon) {
            let record = self.check.types().as_record(specifiers.ty.ty);
            if specifiers.has_tag && record.is_some_and(|record| record.tag.is_none()) {
                let (anonymous, _) = self.declarator(&specifiers, Naming::Abstract)?;
                members.push(self.check.field(&anonymous));
            }
            return self.semicolon("a member");
        }
        loop {
            let naming = if self.at(Punct::Colon) { Naming::Abstract } else { Naming::Required };
            let (declaration, _) = self.declarator(&specifiers, naming)?;
            self.member(&declaration, members)?;
            if self.at(Punct::RBrace) {
                self.check.warn(self.span(), "expected ';' after the last member");
                return Ok(());
            } else if !self.eat(Punct::Comma) {
                return self.semicolon("a member");
            }
        }
    }

    fn member(&mut self, declaration: &Declaration, members: &mut Vec<Member<'a>>) -> Parsed<()> {
        if declaration.parameters.is_some() || declaration.class.is_some() {
            return Err(self.fail(declaration.span, "a member cannot be a function or have a storage class"));
        }
        if self.eat(Punct::Colon) {
            let error = Diagnostic::error(declaration.span, "bit-fields are not supported in OpenCL");
            self.check.report(error.with_hint("use a whole integer, with shifts and masks"));
            self.assignment()?;
        }
        members.extend(Some(self.check.field(declaration)).filter(|member| !member.name.is_empty()));
        Ok(())
    }

    fn enumerators(&mut self, mut enumeration: Enumeration) -> Parsed<Enumeration> {
        let open = self.advance();
        loop {
            let name = self.expect_name("an enumerator")?;
            self.attributes(&mut Vec::new())?;
            let value = if self.eat(Punct::Eq) { self.integer_constant("the value of an enumerator")? } else { None };
            self.check.enumerator(&mut enumeration, name, value);
            if !self.eat(Punct::Comma) || self.at(Punct::RBrace) {
                return self.close(Punct::RBrace, open).map(|_| enumeration);
            }
        }
    }
}
