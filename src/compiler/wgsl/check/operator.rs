//! Unary and binary operators.

use super::Checker;
use super::convert::join;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::syntax::Expr;
use crate::wgsl::tree::{BinaryOp, ExprId, ExprKind, Phase, UnaryOp};
use crate::wgsl::types::{Scalar, Type, TypeId};
use crate::wgsl::value::Value;

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> Option<ExprId> {
        let ty = self.type_of(operand);
        let (applies, needs): (fn(Scalar) -> bool, _) = match op {
            UnaryOp::Negate => (|scalar| scalar != Scalar::Bool && !scalar.is_unsigned(), "a signed number"),
            UnaryOp::Not => (|scalar| scalar == Scalar::Bool, "a bool"),
            UnaryOp::Complement => (Scalar::is_integer, "an integer"),
        };
        if self.module.types.lanes(ty).is_some_and(|(scalar, _)| applies(scalar)) {
            return self.add(ExprKind::Unary(op, operand), ty, span);
        }
        self.fail(span, &format!("'{}' needs {needs}, but this is {}", op.name(), self.name(ty)))
    }

    #[inline(never)]
    pub(super) fn short_circuit(
        &mut self,
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        span: Span,
    ) -> Option<ExprId> {
        let left = self.value(left);
        let deciding = Value::Int((op == BinaryOp::LogicalOr).into());
        let is_decided = left.is_some_and(|left| self.module.constant(left) == Some(&deciding));
        let (was_unevaluated, first) = (self.is_unevaluated, self.module.expressions.len());
        self.is_unevaluated |= is_decided;
        let whole = self.value(right).and_then(|right| self.binary(op, left?, right, span));
        self.is_unevaluated = was_unevaluated;
        let Some(unfolded) = whole.filter(|_| is_decided) else { return whole };
        // Pipeline creation must not evaluate the right operand either.
        (first..self.module.expressions.len()).for_each(|unused| self.module.expressions[unused].phase = Phase::Const);
        let folded = self.constant(deciding, Scalar::Bool.id(), span);
        self.uniformity.set_unfolded(folded, unfolded);
        Some(folded)
    }

    #[inline(never)]
    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Option<ExprId> {
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        let Some((scalar, ty)) = self.binary_type(op, left_type, right_type, self.are_constant(&[left, right])) else {
            let message =
                format!("'{}' does not apply to {} and {}", op.name(), self.name(left_type), self.name(right_type));
            let hint = self.operator_hint(op, left_type, right_type).map(String::from);
            return self.report.fail(Diagnostic { hint, ..Diagnostic::error(span, message) });
        };
        let left = self.convert_scalars(left, scalar)?;
        let right = self.convert_scalars(right, if op.is_shift() { Scalar::U32 } else { scalar })?;
        self.add(ExprKind::Binary(op, left, right), ty, span)
    }

    /// The scalar that the operation works on, and the type of its result.
    fn binary_type(
        &mut self,
        op: BinaryOp,
        left: TypeId,
        right: TypeId,
        is_constant: bool,
    ) -> Option<(Scalar, TypeId)> {
        use BinaryOp::*;
        // A vector is one column.
        let shape = |ty| match self.get(ty) {
            Type::Matrix { scalar, columns, rows } => Some((scalar, columns, rows)),
            _ => self.module.types.lanes(ty).map(|(scalar, rows)| (scalar, 1, rows)),
        };
        let ((first, columns, rows), (second, right_columns, right_rows)) = (shape(left)?, shape(right)?);
        let scalar =
            if op.is_shift() { second.converts_to(Scalar::U32).then_some(first) } else { join(first, second) }?;
        let scalar = if is_constant { scalar } else { scalar.concrete() };
        let applies = match op {
            And | Or => !scalar.is_float(),
            Xor | ShiftLeft | ShiftRight => scalar.is_integer(),
            Equal | NotEqual => true,
            LogicalAnd | LogicalOr => scalar == Scalar::Bool && rows == 1,
            _ => scalar != Scalar::Bool,
        };
        let (columns, rows) = match (op, (columns, rows), (right_columns, right_rows)) {
            _ if !applies => return None,
            (_, (1, _), (1, _)) if rows == right_rows => (1, rows),
            (Multiply, (1, 1), other) | (Multiply, other, (1, 1)) => other,
            (Add | Subtract | Divide | Remainder, (1, 1), (1, size)) => (1, size),
            (Add | Subtract | Divide | Remainder, (1, size), (1, 1)) => (1, size),
            (Add | Subtract, left, right) if left == right => left,
            (Multiply, (1, _), (2.., _)) if rows == right_rows => (1, right_columns),
            (Multiply, (2.., _), _) if columns == right_rows => (right_columns, rows),
            _ => return None,
        };
        let result = if op.is_comparison() { Scalar::Bool } else { scalar };
        Some((scalar, if columns == 1 { result.vector(rows) } else { self.id(Type::Matrix { scalar, columns, rows }) }))
    }

    fn operator_hint(&self, op: BinaryOp, left: TypeId, right: TypeId) -> Option<&'static str> {
        let ((first, size), (second, right_size)) = (self.module.types.lanes(left)?, self.module.types.lanes(right)?);
        Some(match op {
            _ if op.short_circuits() && first == second && first == Scalar::Bool => "for vectors, use '&' or '|'",
            _ if op.short_circuits() => "it needs bools: compare a number, as in `x != 0`",
            _ if op.is_shift() && !second.converts_to(Scalar::U32) => {
                "a shift's count must be unsigned: write `u32(n)`"
            }
            _ if !op.is_shift() && join(first, second).is_none() => {
                "WGSL converts nothing implicitly: write `f32(x)`, `i32(x)` or `u32(x)`"
            }
            _ if size != right_size && size.min(right_size) == 1 => "make the scalar a vector too, as in `vec3(x)`",
            BinaryOp::Xor if first == Scalar::Bool => "for bools, use '!='",
            _ => return None,
        })
    }
}
