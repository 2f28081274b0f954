//! Declarators, parameter lists and type names.

use super::specifier::Specifiers;
use super::{Checked, Walker};
use crate::opencl::check::{Attribute, Declaration};
use crate::opencl::syntax::{Kind, Name, Node};
use crate::opencl::tree::Parameter;
use crate::opencl::types::{Qualified, Qualifiers, TypeId};
use crate::preprocess::Punct;
use crate::source::Span;

pub(super) struct Declared<'a> {
    pub declaration: Declaration<'a>,
    /// As in `int a[const 4]`. They belong to the pointer that such a parameter becomes.
    array_qualifiers: Qualifiers,
}

/// One step from a type to a derived type (C99 6.2.5).
enum Derivation<'a> {
    Pointer(Qualifiers),
    Array(Option<i128>),
    /// An array whose length has been reported as wrong.
    Invalid,
    Function(Vec<Parameter<'a>>),
}

/// What has been gathered from a declarator and those within its parentheses.
#[derive(Default)]
struct Gathered<'a> {
    name: Option<Name>,
    /// In the order that one says them: `*a[4]` is an array of pointers.
    derivations: Vec<(Derivation<'a>, Span)>,
    array_qualifiers: Qualifiers,
    attributes: Vec<Attribute>,
}

impl<'a> Walker<'_, 'a> {
    pub(super) fn type_name(&mut self, node: &Node) -> Checked<Qualified> {
        let parts = self.parts(node);
        let specifiers = self.specifiers(&parts[0], Vec::new())?;
        Ok(self.declarator(&parts[1], &specifiers)?.declaration.ty)
    }

    #[inline(never)]
    pub(super) fn declarator(&mut self, node: &Node, specifiers: &Specifiers) -> Checked<Declared<'a>> {
        let is_invalid = node.kind == Kind::Invalid;
        let mut gathered = Gathered::default();
        self.gather(if is_invalid { &self.parts(node)[0] } else { node }, &mut gathered)?;
        let declared = self.derive(specifiers, gathered);
        if is_invalid {
            self.finish(node)?;
        }
        Ok(declared)
    }

    /// What the specifiers declare with no declarator, such as an anonymous struct.
    pub(super) fn without_declarator(&mut self, specifiers: &Specifiers) -> Declaration<'a> {
        self.derive(specifiers, Gathered::default()).declaration
    }

    fn gather(&mut self, node: &Node, out: &mut Gathered<'a>) -> Checked {
        let mut pointers = Vec::new();
        for part in self.parts(node) {
            match part.kind {
                Kind::AttributeSpecifier => self.attributes(part, &mut out.attributes)?,
                Kind::Pointer => {
                    let qualifiers = self.qualifiers(part, &mut out.attributes)?;
                    pointers.push((Derivation::Pointer(qualifiers), self.first_span(part)));
                }
                Kind::Name => out.name = Some(self.name(part)),
                Kind::Declarator => self.gather(part, out)?,
                _ => {
                    let suffix = if part.kind == Kind::Array { self.array(part, out)? } else { self.parameters(part)? };
                    out.derivations.push((suffix, self.span(part)));
                }
            }
        }
        while let Some(pointer) = pointers.pop() {
            out.derivations.push(pointer);
        }
        self.finish(node)
    }

    /// Applies the derivations to the type that the specifiers name.
    #[inline(never)]
    fn derive(&mut self, specifiers: &Specifiers, mut gathered: Gathered<'a>) -> Declared<'a> {
        let mut ty = specifiers.ty.with_type(self.check.vectorized(specifiers.ty.ty, &gathered.attributes));
        let mut parameters = None;
        while let Some((derivation, span)) = gathered.derivations.pop() {
            match derivation {
                Derivation::Pointer(qualifiers) => ty = Qualified { ty: self.check.pointer_to(ty, span), qualifiers },
                Derivation::Array(length) => ty.ty = self.check.array_of(ty.ty, length, span),
                Derivation::Invalid => ty.ty = TypeId::ERROR,
                Derivation::Function(own) if gathered.derivations.is_empty() => parameters = Some(own),
                Derivation::Function(_) => {
                    self.check.error(span, "pointers to functions are not allowed in OpenCL C");
                    ty.ty = TypeId::ERROR;
                }
            }
        }
        let Specifiers { class, is_inline, is_kernel, span, .. } = *specifiers;
        let attributes = specifiers.attributes.iter().cloned().chain(gathered.attributes).collect();
        let (name, span) = (gathered.name, gathered.name.map_or(span, |name| name.span));
        let declaration = Declaration { name, span, ty, parameters, class, is_inline, is_kernel, attributes };
        Declared { declaration, array_qualifiers: gathered.array_qualifiers }
    }

    /// The qualifiers of a pointer or an array. Attributes among them are added to `attributes`.
    fn qualifiers(&mut self, node: &Node, attributes: &mut Vec<Attribute>) -> Checked<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        for part in self.parts(node) {
            match part.kind {
                Kind::AttributeSpecifier => self.attributes(part, attributes)?,
                Kind::Specifier(qualifier) => self.add_qualifier(qualifier, self.first_span(part), &mut qualifiers),
                _ => break,
            }
        }
        Ok(qualifiers)
    }

    fn array(&mut self, node: &Node, out: &mut Gathered<'a>) -> Checked<Derivation<'a>> {
        let qualifiers = self.qualifiers(node, &mut out.attributes)?;
        if out.derivations.is_empty() {
            out.array_qualifiers = qualifiers;
        }
        let length = match self.parts(node).last() {
            None | Some(Node { kind: Kind::Specifier(_) | Kind::AttributeSpecifier, .. }) => None,
            Some(length) => Some(self.expression(length)?),
        };
        self.finish(node)?;
        let Some(length) = length else { return Ok(Derivation::Array(None)) };
        Ok(self.check.array_length(length).map_or(Derivation::Invalid, |length| Derivation::Array(Some(length))))
    }

    #[inline(never)]
    fn parameters(&mut self, node: &Node) -> Checked<Derivation<'a>> {
        let mut parameters = Vec::new();
        for parameter in self.parts(node) {
            let parts = self.parts(parameter);
            let specifiers = self.specifiers(&parts[0], Vec::new())?;
            let is_alone = parameters.is_empty() && self.tree.token_after(&parts[0]).is(Punct::RParen);
            if is_alone && self.check.types().is_void(specifiers.ty.ty) {
                break;
            }
            let Declared { declaration, array_qualifiers } = self.declarator(&parts[1], &specifiers)?;
            parameters.push(self.check.parameter(&declaration, array_qualifiers));
        }
        self.finish(node).map(|()| Derivation::Function(parameters))
    }
}
