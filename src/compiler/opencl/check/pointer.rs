//! Arithmetic on pointers, and their comparison.

use super::Checker;
use super::convert::encloses;
use super::operator::comparison;
use crate::builtins::Element;
use crate::ir::BinaryOp;
use crate::opencl::tree::{ExprId, ExprKind, Operator};
use crate::opencl::types::{Arithmetic, TypeId};
use crate::preprocess::Punct;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn pointer_operation(
        &mut self,
        operator: Punct,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let [left_is_integer, right_is_integer] =
            [left, right].map(|id| self.types().integer(self.type_of(id)).is_some());
        match operator {
            Punct::Plus if left_is_integer => Some(self.offset(right, left, false, span)),
            Punct::Plus | Punct::Minus if right_is_integer => {
                Some(self.offset(left, right, operator == Punct::Minus, span))
            }
            Punct::Minus => self.pointer_difference(left, right, span),
            _ => {
                let compare = comparison(operator, Element::UInt)?;
                let (left, right) = self.pointer_conversions(left, right)?;
                Some(self.scalar_test(compare, left, right, span))
            }
        }
    }

    /// Converts an integer to a signed index that is no wider than a pointer.
    pub(super) fn index(&mut self, integer: ExprId) -> ExprId {
        let is_narrow = self.types().integer(self.type_of(integer)).is_some_and(|own| own.promoted() == Element::Int);
        self.convert(integer, if is_narrow { Element::Int } else { self.types().size_element().signed() })
    }

    /// The size of what a pointer points to, which is 1 for `void`.
    fn stride(&mut self, pointer: ExprId) -> u32 {
        let pointee = self.types().pointee(self.type_of(pointer)).map_or(TypeId::ERROR, |pointee| pointee.ty);
        if self.types().is_void(pointee) {
            return 1;
        }
        if !self.types().is_complete(pointee) {
            let message = format!("arithmetic on a pointer to an incomplete type {}", self.types().describe(pointee));
            self.error(self.span(pointer), message);
        }
        self.types().size(pointee)
    }

    pub(super) fn offset(&mut self, pointer: ExprId, integer: ExprId, backwards: bool, span: Span) -> ExprId {
        let (stride, index) = (self.stride(pointer), self.index(integer));
        let index = if backwards { self.negate(index, span) } else { index };
        self.add(ExprKind::Binary(Operator::Offset { stride }, pointer, index), self.type_of(pointer), span)
    }

    fn pointer_difference(&mut self, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        let types = self.types();
        if !types.compatible(types.pointee(self.type_of(left))?.ty, types.pointee(self.type_of(right))?.ty) {
            return None;
        }
        let ty = TypeId::of(types.size_element().signed());
        let stride = self.stride(left).max(1);
        let (left, right) = self.pointer_conversions(left, right)?;
        let bytes = self.add(ExprKind::Binary(Operator::PointerDifference, left, right), ty, span);
        let stride = self.constant(ty, stride.into(), span);
        Some(self.add(ExprKind::Binary(Operator::Arithmetic(BinaryOp::SDiv), bytes, stride), ty, span))
    }

    /// Converts two pointers, or a pointer and an integer, to their common type.
    pub(super) fn pointer_conversions(&mut self, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId)> {
        let (types, left_type, right_type) = (self.types(), self.type_of(left), self.type_of(right));
        let ty = match (types.pointee(left_type), types.pointee(right_type)) {
            (Some(_), _) if self.is_null(right) => left_type,
            (_, Some(_)) if self.is_null(left) => right_type,
            (Some(a), Some(b)) => {
                let mut merged = [(a, b), (b, a)].into_iter().find(|(a, b)| encloses(a.space(), b.space()))?.0;
                merged.qualifiers.is_const = a.qualifiers.is_const || b.qualifiers.is_const;
                merged.qualifiers.is_volatile = a.qualifiers.is_volatile || b.qualifiers.is_volatile;
                merged.ty = if types.compatible(a.ty, b.ty) { a.ty } else { TypeId::VOID };
                self.program.types.pointer_to(merged)
            }
            (Some(_), None) if types.integer(right_type).is_some() => {
                return Some((left, self.mistaken_pointer(right, left_type)));
            }
            (None, Some(_)) if types.integer(left_type).is_some() => {
                return Some((self.mistaken_pointer(left, right_type), right));
            }
            _ => return None,
        };
        Some((self.convert_pointer(left, ty), self.convert_pointer(right, ty)))
    }

    fn mistaken_pointer(&mut self, integer: ExprId, ty: TypeId) -> ExprId {
        let message = format!("an integer is used where the other operand is a pointer, {}", self.types().describe(ty));
        self.warn(self.span(integer), message);
        self.integer_to_pointer(integer, ty)
    }
}
