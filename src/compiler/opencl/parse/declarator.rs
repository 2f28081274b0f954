//! Declarators, parameter lists and type names.

use smallvec::SmallVec;

use super::specifier::Specifiers;
use super::{Keyword, Parsed, Parser, Specifier};
use crate::compiler::opencl::check::{Attribute, Declaration, Name, StorageClass};
use crate::compiler::opencl::tree::Parameter;
use crate::compiler::opencl::types::{Qualified, Qualifiers, TypeId};
use crate::compiler::preprocess::Punct;
use crate::compiler::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
    Abstract,
}

enum Derivation<'a> {
    Pointer(Qualifiers),
    Array(Option<i128>),
    /// An array whose length has been reported as wrong.
    Invalid,
    Function(Vec<Parameter<'a>>),
}

#[derive(Default)]
struct Declarator<'a> {
    name: Option<Name>,
    /// From the name outwards.
    derivations: Vec<(Derivation<'a>, Span)>,
    /// Those within the first brackets, which belong to the pointer that an array parameter is.
    array_qualifiers: Qualifiers,
    attributes: Vec<Attribute>,
}

impl<'a> Parser<'_, 'a> {
    /// `specifiers abstract-declarator`
    pub(super) fn type_name(&mut self) -> Parsed<Qualified> {
        self.nested(|parser| {
            let specifiers = parser.specifiers(Vec::new())?;
            let (declaration, _) = parser.declarator(&specifiers, Naming::Abstract)?;
            if declaration.parameters.is_some() || declaration.class.is_some() || declaration.is_kernel {
                return Err(parser.fail(declaration.span, "expected the type of a value here"));
            }
            Ok(declaration.ty)
        })
    }

    /// Also gives the qualifiers within the first brackets.
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        naming: Naming,
    ) -> Parsed<(Declaration<'a>, Qualifiers)> {
        let mut declarator = Declarator::default();
        self.attributes(&mut declarator.attributes)?;
        self.pointer_declarator(naming, &mut declarator)?;
        if self.eat_keyword(Keyword::Asm) {
            self.skip_brackets(Punct::LParen, Punct::RParen)?;
        }
        self.attributes(&mut declarator.attributes)?;
        let array_qualifiers = declarator.array_qualifiers;
        Ok((self.derive(specifiers, declarator), array_qualifiers))
    }

    fn derive(&mut self, specifiers: &Specifiers, mut declarator: Declarator<'a>) -> Declaration<'a> {
        let mut ty = specifiers.ty.with_type(self.check.vectorized(specifiers.ty.ty, &declarator.attributes));
        let mut parameters = None;
        while let Some((derivation, span)) = declarator.derivations.pop() {
            match derivation {
                Derivation::Pointer(qualifiers) => ty = Qualified { ty: self.check.pointer_to(ty, span), qualifiers },
                Derivation::Array(length) => ty.ty = self.check.array_of(ty.ty, length, span),
                Derivation::Invalid => ty.ty = TypeId::ERROR,
                Derivation::Function(own) if declarator.derivations.is_empty() => parameters = Some(own),
                Derivation::Function(_) => {
                    self.check.error(span, "pointers to functions are not allowed in OpenCL C");
                    ty.ty = TypeId::ERROR;
                }
            }
        }
        let Specifiers { class, is_inline, is_kernel, span, .. } = *specifiers;
        let attributes = specifiers.attributes.iter().cloned().chain(declarator.attributes).collect();
        let (name, span) = (declarator.name, declarator.name.map_or(span, |name| name.span));
        Declaration { name, span, ty, parameters, class, is_inline, is_kernel, attributes }
    }

    /// `('*' qualifiers)* (name | '(' declarator ')')? suffixes`
    fn pointer_declarator(&mut self, naming: Naming, out: &mut Declarator<'a>) -> Parsed<()> {
        let mut pointers = SmallVec::<[(Qualifiers, Span); 2]>::new();
        while self.at(Punct::Star) {
            let span = self.advance();
            pointers.push((self.qualifiers(&mut out.attributes)?, span));
        }
        if self.at(Punct::LParen) && (naming == Naming::Required || self.starts_declarator(naming)) {
            self.nested(|parser| parser.parenthesized(|parser| parser.pointer_declarator(naming, out)))?;
        } else if self.at(Punct::Caret) {
            return Err(self.fail(self.span(), "blocks are not supported, since device-side enqueue is not"));
        } else if self.at(Punct::Amp) {
            return Err(self.fail(self.span(), "OpenCL C has no references; use a pointer"));
        } else if naming == Naming::Required {
            out.name = Some(self.expect_name("a name")?);
        } else if naming == Naming::Optional {
            out.name = self.eat_name();
        }
        while self.at(Punct::LBracket) || self.at(Punct::LParen) {
            let span = self.span();
            let derivation = if self.at(Punct::LParen) {
                Derivation::Function(self.nested(Self::parameters)?)
            } else {
                self.array(out)?
            };
            out.derivations.push((derivation, self.since(span)));
        }
        out.derivations
            .extend(pointers.into_iter().rev().map(|(qualifiers, span)| (Derivation::Pointer(qualifiers), span)));
        Ok(())
    }

    /// Whether the `(` that is next holds a declarator, and not parameters.
    fn starts_declarator(&self, naming: Naming) -> bool {
        let next = self.peek(1);
        let is_name = naming == Naming::Optional && self.name_of(next).is_some() && !self.starts_type(next);
        is_name || [Punct::Star, Punct::LParen, Punct::LBracket, Punct::Caret].into_iter().any(|punct| next.is(punct))
    }

    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            self.attributes(attributes)?;
            if !self.qualifier(&mut qualifiers) {
                return Ok(qualifiers);
            }
        }
    }

    /// `'[' 'static'? qualifiers length? ']'`
    fn array(&mut self, out: &mut Declarator<'a>) -> Parsed<Derivation<'a>> {
        let open = self.advance();
        let is_static = Keyword::Specifier(Specifier::Class(StorageClass::Static));
        self.eat_keyword(is_static);
        let qualifiers = self.qualifiers(&mut out.attributes)?;
        self.eat_keyword(is_static);
        if out.derivations.is_empty() {
            out.array_qualifiers = qualifiers;
        }
        let length = if self.at(Punct::RBracket) { None } else { Some(self.nested(Self::assignment)?) };
        self.close(Punct::RBracket, open)?;
        Ok(match length.map(|length| self.check.array_length(length)) {
            Some(None) => Derivation::Invalid,
            length => Derivation::Array(length.flatten()),
        })
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter<'a>>> {
        let open = self.advance();
        let mut parameters = Vec::new();
        while !(parameters.is_empty() && self.at(Punct::RParen)) {
            if self.at(Punct::Ellipsis) {
                return Err(self.fail(self.span(), "variadic functions are not allowed in OpenCL C"));
            }
            let specifiers = self.specifiers(Vec::new())?;
            if parameters.is_empty() && self.at(Punct::RParen) && self.check.types().is_void(specifiers.ty.ty) {
                break;
            }
            let (declaration, array_qualifiers) = self.declarator(&specifiers, Naming::Optional)?;
            if declaration.parameters.is_some() {
                return Err(self.fail(declaration.span, "pointers to functions are not allowed in OpenCL C"));
            }
            parameters.push(self.check.parameter(&declaration, array_qualifiers));
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.close(Punct::RParen, open)?;
        Ok(parameters)
    }
}
