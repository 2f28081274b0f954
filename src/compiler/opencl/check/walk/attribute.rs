//! `__attribute__((…))` and `_Alignas`.

use super::{Checked, Walker};
use crate::opencl::check::{Attribute, AttributeKind};
use crate::opencl::syntax::{Kind, KnownAttribute, Node};

impl Walker<'_, '_> {
    /// Adds the attributes of a [`Kind::AttributeSpecifier`] to `out`.
    pub(super) fn attributes(&mut self, node: &Node, out: &mut Vec<Attribute>) -> Checked {
        let list = self.part(node, 0)?;
        for attribute in self.parts(list) {
            out.extend(self.attribute(attribute)?);
        }
        let mut text = String::new();
        for token in self.tree.tokens(list) {
            text.extend((token.spaced && !text.is_empty()).then_some(' '));
            text.push_str(token.spelling(&self.tree.source.symbols));
        }
        out.push(Attribute { kind: AttributeKind::Spelling(text), span: self.first_span(list) });
        self.finish(node)
    }

    fn attribute(&mut self, node: &Node) -> Checked<Option<Attribute>> {
        let (name, span) = (KnownAttribute::plain_name(self.text(node)), self.first_span(node));
        let Kind::Attribute(Some(known)) = node.kind else {
            self.finish(node)?;
            self.check.ignore_attribute(name, span);
            return Ok(None);
        };
        let mut arguments = Vec::new();
        match self.parts(node) {
            [type_name @ Node { kind: Kind::TypeName, .. }] => {
                let ty = self.type_name(type_name)?.ty;
                self.finish(node)?;
                self.check.check_vector_type_hint(ty, span);
            }
            [list] => arguments = self.arguments(list)?,
            _ => self.finish(node)?,
        }
        Ok(self.check.attribute(known, name, &arguments, span))
    }

    pub(super) fn alignas(&mut self, node: &Node) -> Checked<Option<Attribute>> {
        let (operand, span) = (self.part(node, 0)?, self.first_span(node));
        let align = if operand.kind == Kind::TypeName {
            let ty = self.type_name(operand)?.ty;
            self.check.size_or_alignment(ty, span, |check| check.types().align(ty))
        } else {
            self.expression(operand)?
        };
        self.finish(node)?;
        Ok(self.check.attribute(KnownAttribute::Aligned, "aligned", &[align], span))
    }
}
