//! `struct`, `union` and `enum` specifiers.

use super::declarator::Naming;
use super::{Keyword, NameKind, Parsed, Parser};
use crate::opencl::syntax::{Kind, TagKind};
use crate::preprocess::Punct;

impl Parser<'_> {
    /// `keyword attributes name? (':' type-name)? ((members | enumerators) attributes)?`
    pub(super) fn tagged_type(&mut self, kind: TagKind) -> Parsed {
        self.open_and_advance(Kind::Tagged(kind));
        self.attributes()?;
        let tag = self.optional_name();
        if let Some(tag) = tag {
            self.names.declare_tag(tag.symbol);
        }
        if kind == TagKind::Enum && self.at(Punct::Colon) && self.starts_type(self.peek(1)) {
            self.advance();
            self.type_name()?;
        }
        if self.at(Punct::LBrace) {
            self.nested(if kind == TagKind::Enum { Self::enumerators } else { Self::members })?;
            self.attributes()?;
        } else if tag.is_none() {
            return Err(self.expected_name("a tag or '{'"));
        }
        self.close();
        Ok(())
    }

    /// `'{' (member-declaration | static-assertion | ';')* '}'`
    fn members(&mut self) -> Parsed {
        let open = self.open_and_advance(Kind::Members);
        while !self.at(Punct::RBrace) && !self.is_at_end() {
            if self.at_keyword(Keyword::StaticAssert) {
                self.recovering(Self::static_assertion);
            } else if !self.eat(Punct::Semicolon) {
                self.recovering(Self::member_declaration);
            }
        }
        self.expect_closing(Punct::RBrace, open).map(|()| self.close())
    }

    /// `specifiers (declarator (':' assignment)?),* ';'`
    fn member_declaration(&mut self) -> Parsed {
        self.open(Kind::MemberDeclaration);
        let specifiers = self.specifiers()?;
        let mut has_more = !self.at(Punct::Semicolon);
        while has_more {
            let naming = if self.at(Punct::Colon) { Naming::Abstract } else { Naming::Required };
            let declarator = self.declarator(&specifiers, naming)?;
            if declarator.is_function || specifiers.class.is_some() {
                let message = "a member cannot be a function or have a storage class";
                return Err(self.invalid_declarator(declarator.span, message));
            }
            if self.eat(Punct::Colon) {
                self.tree.open_around_last(Kind::BitField);
                self.assignment()?;
                self.close();
            }
            // As in clang, the last member may lack its `;`. The checker warns of it.
            if self.at(Punct::RBrace) {
                self.close();
                return Ok(());
            }
            has_more = self.eat(Punct::Comma);
        }
        self.close_with_semicolon("a member")
    }

    /// `'{' (name attributes ('=' conditional)?),+ ','? '}'`
    fn enumerators(&mut self) -> Parsed {
        let open = self.open_and_advance(Kind::Enumerators);
        loop {
            self.open(Kind::Enumerator);
            let name = self.name("an enumerator")?;
            self.attributes()?;
            if self.eat(Punct::Eq) {
                self.conditional()?;
            }
            self.close();
            self.names.declare(name.symbol, NameKind::Value);
            if !self.eat(Punct::Comma) || self.at(Punct::RBrace) {
                return self.expect_closing(Punct::RBrace, open).map(|()| self.close());
            }
        }
    }
}
