//! `__attribute__((…))` and `_Alignas`.

use super::{Keyword, Parsed, Parser, Specifier};
use crate::compiler::opencl::check::{Attribute, AttributeKind, takes_expressions};
use crate::compiler::preprocess::{Punct, TokenKind};

impl Parser<'_, '_> {
    /// Any number of attribute lists.
    pub(super) fn attributes(&mut self, out: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat_keyword(Keyword::Specifier(Specifier::Attribute)) {
            self.nested(|parser| {
                parser.parenthesized(|parser| parser.parenthesized(|parser| parser.attribute_list(out)))
            })?;
        }
        Ok(())
    }

    fn attribute_list(&mut self, out: &mut Vec<Attribute>) -> Parsed<()> {
        let (first, span) = (self.position, self.span());
        loop {
            if self.token().kind == TokenKind::Identifier {
                out.extend(self.attribute()?);
            }
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        let mut text = String::new();
        for token in &self.source.tokens[first..self.position] {
            text.extend((token.spaced && !text.is_empty()).then_some(' '));
            text.push_str(self.spelling(token));
        }
        out.push(Attribute { kind: AttributeKind::Spelling(text), span });
        Ok(())
    }

    fn attribute(&mut self) -> Parsed<Option<Attribute>> {
        let written = self.spelling(self.token());
        let name = written.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(written);
        let span = self.advance();
        let mut arguments = Vec::new();
        if name == "vec_type_hint" {
            let ty = self.parenthesized(Self::type_name)?;
            return Ok(Some(self.check.vector_type_hint(ty.ty, span)));
        } else if self.at(Punct::LParen) && takes_expressions(name) {
            arguments = self.arguments()?;
        } else if self.at(Punct::LParen) {
            self.skip_brackets(Punct::LParen, Punct::RParen)?;
        }
        Ok(self.check.attribute(name, &arguments, span))
    }

    /// `_Alignas ( type-name | constant-expression )`
    pub(super) fn alignas(&mut self) -> Parsed<Option<Attribute>> {
        let span = self.advance();
        let align = self.parenthesized(|parser| {
            if !parser.starts_type(parser.token()) {
                return parser.nested(Self::assignment);
            }
            let ty = parser.type_name()?.ty;
            Ok(parser.check.measure(ty, span, |check| check.types().align(ty)))
        })?;
        Ok(self.check.attribute("aligned", &[align], span))
    }
}
