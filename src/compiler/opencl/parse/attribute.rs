//! GNU attributes, `__attribute__((…))`.

use super::{Keyword, Parsed, Parser};
use crate::opencl::syntax::{Kind, KnownAttribute};
use crate::preprocess::{Punct, TokenKind};

impl Parser<'_> {
    /// `('__attribute__' '(' '(' attribute-list ')' ')')*`
    pub(super) fn attributes(&mut self) -> Parsed {
        while self.at_keyword(Keyword::Attribute) {
            self.open_and_advance(Kind::AttributeSpecifier);
            self.nested(|parser| parser.in_parentheses(|parser| parser.in_parentheses(Self::attribute_list)))?;
            self.close();
        }
        Ok(())
    }

    /// `attribute? (',' attribute?)*`
    fn attribute_list(&mut self) -> Parsed {
        self.open(Kind::AttributeList);
        loop {
            if self.token().kind == TokenKind::Identifier {
                self.attribute()?;
            }
            if !self.eat(Punct::Comma) {
                self.close();
                return Ok(());
            }
        }
    }

    /// `identifier ('(' … ')')?`
    fn attribute(&mut self) -> Parsed {
        let known = KnownAttribute::named(self.spelling(self.token()));
        self.open_and_advance(Kind::Attribute(known));
        match known {
            Some(KnownAttribute::VectorTypeHint) => self.in_parentheses(Self::type_name)?,
            _ if !self.at(Punct::LParen) => {}
            Some(_) => self.arguments()?,
            None => self.skip_brackets(Punct::LParen, Punct::RParen)?,
        }
        self.close();
        Ok(())
    }
}
