//! `struct`, `union` and `enum` specifiers.

use super::specifier::Specifiers;
use super::{Checked, Walker};
use crate::diagnostic::Diagnostic;
use crate::opencl::check::{Attribute, Enumeration};
use crate::opencl::syntax::{Kind, Node, TagKind};
use crate::opencl::types::{Member, TypeId};
use crate::preprocess::Punct;

impl<'a> Walker<'_, 'a> {
    #[inline(never)]
    pub(super) fn tagged_type(&mut self, kind: TagKind, node: &Node) -> Checked<TypeId> {
        let (mut attributes, mut name, mut span, mut fixed_type) = (Vec::new(), None, self.first_span(node), None);
        for (index, part) in self.parts(node).iter().enumerate() {
            match part.kind {
                Kind::AttributeSpecifier => self.attributes(part, &mut attributes)?,
                Kind::Name => (name, span) = (Some(self.name(part)), self.first_span(part)),
                Kind::TypeName => fixed_type = Some(self.type_name(part)?.ty),
                Kind::Enumerators => {
                    let mut enumeration = self.check.begin_enumeration(fixed_type, span);
                    self.enumerators(part, &mut enumeration)?;
                    self.attributes_from(node, index + 1, &mut attributes)?;
                    return Ok(self.check.define_enumeration(name, &enumeration, &attributes));
                }
                _ => {
                    let ty = self.check.tagged_type(kind, name, true, span);
                    let members = self.members(part)?;
                    self.attributes_from(node, index + 1, &mut attributes)?;
                    self.check.max_field_align = self.tree.pragmas_at(node).pack.map(u32::from);
                    self.check.define_record(ty, members, &attributes, span);
                    return Ok(ty);
                }
            }
        }
        self.finish(node)?;
        // `struct S;` declares a new type even if an outer scope has that tag (C99 6.7.2.3).
        Ok(self.check.tagged_type(kind, name, self.tree.token_after(node).is(Punct::Semicolon), span))
    }

    /// The attributes that are the children of `node` from `first` on.
    fn attributes_from(&mut self, node: &Node, first: usize, out: &mut Vec<Attribute>) -> Checked {
        self.parts(node)[first..].iter().try_for_each(|part| self.attributes(part, out))
    }

    fn members(&mut self, node: &Node) -> Checked<Vec<Member<'a>>> {
        let mut members = Vec::new();
        for part in self.parts(node) {
            // An error in one member does not affect the next.
            let _ = match part.kind {
                _ if self.check.is_stopped() => break,
                Kind::MemberDeclaration => self.member_declaration(part, &mut members),
                Kind::StaticAssertion => self.static_assertion(part),
                _ => self.finish(part),
            };
        }
        self.finish(node).map(|()| members)
    }

    fn member_declaration(&mut self, node: &Node, members: &mut Vec<Member<'a>>) -> Checked {
        let parts = self.parts(node);
        let specifiers = self.specifiers(&parts[0], Vec::new())?;
        if parts.len() == 1 {
            self.anonymous_member(&specifiers, members);
        }
        for part in &parts[1..] {
            self.member_declarator(part, &specifiers, members)?;
        }
        self.finish(node)
    }

    #[inline(never)]
    fn anonymous_member(&mut self, specifiers: &Specifiers, members: &mut Vec<Member<'a>>) {
        let record = self.check.types().as_record(specifiers.ty.ty);
        if specifiers.has_tag && record.is_some_and(|record| record.tag.is_none()) {
            let declaration = self.without_declarator(specifiers);
            members.push(self.check.field(&declaration));
        }
    }

    #[inline(never)]
    fn member_declarator(&mut self, node: &Node, specifiers: &Specifiers, members: &mut Vec<Member<'a>>) -> Checked {
        let is_bit_field = node.kind == Kind::BitField;
        let declarator = if is_bit_field { &self.parts(node)[0] } else { node };
        let declaration = self.declarator(declarator, specifiers)?.declaration;
        if is_bit_field {
            let error = Diagnostic::error(declaration.span, "bit-fields are not supported in OpenCL");
            self.check.report(error.with_hint("use a whole integer, with shifts and masks"));
            self.expression_at(node, 1)?;
        }
        members.extend(Some(self.check.field(&declaration)).filter(|member| !member.name.is_empty()));
        let next = self.tree.token_after(node);
        if next.is(Punct::RBrace) {
            self.check.warn(next.span, "expected ';' after the last member");
        }
        Ok(())
    }

    #[inline(never)]
    fn enumerators(&mut self, node: &Node, enumeration: &mut Enumeration) -> Checked {
        for enumerator in self.parts(node) {
            let (name, mut value) = (self.part(enumerator, 0)?, None);
            for part in &self.parts(enumerator)[1..] {
                match part.kind {
                    Kind::AttributeSpecifier => self.attributes(part, &mut Vec::new())?,
                    _ => value = self.integer_constant(part, "the value of an enumerator")?,
                }
            }
            self.finish(enumerator)?;
            self.check.enumerator(enumeration, self.name(name), value);
        }
        self.finish(node)
    }
}
