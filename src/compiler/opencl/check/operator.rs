//! Unary, binary and assignment operators (C99 6.5, OpenCL C 6.5).

use super::{Checker, Purpose};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOp, Comparison, UnaryOp};
use crate::opencl::tree::{ExprId, ExprKind, Operator};
use crate::opencl::types::{Arithmetic, TypeId};
use crate::preprocess::Punct;
use crate::source::Span;

/// Two operands converted to their common type, with that type's element and lanes.
pub(super) type Converted = (ExprId, ExprId, Element, u8);

/// Why two operands have no common type.
pub(super) enum Mismatch {
    Types,
    /// OpenCL C 6.4.6: a scalar must convert to a vector's element without loss of rank.
    ScalarRank,
}

/// The IR's operation, if the operator applies to this element.
fn operation(operator: Punct, element: Element) -> Option<Operator> {
    use BinaryOp::*;
    let pick = |signed, unsigned| if element.is_signed_integer() { signed } else { unsigned };
    let op = match (operator, element.is_float()) {
        (Punct::Plus, true) => FAdd,
        (Punct::Minus, true) => FSub,
        (Punct::Star, true) => FMul,
        (Punct::Slash, true) => FDiv,
        (Punct::Plus, _) => Add,
        (Punct::Minus, _) => Sub,
        (Punct::Star, _) => Mul,
        (Punct::Slash, _) => pick(SDiv, UDiv),
        (Punct::Percent, false) => pick(SRem, URem),
        (Punct::Amp, false) => And,
        (Punct::Pipe, false) => Or,
        (Punct::Caret, false) => Xor,
        (Punct::Shl, false) => Shl,
        (Punct::Shr, false) => pick(AShr, LShr),
        _ => return comparison(operator, element),
    };
    Some(Operator::Arithmetic(op))
}

pub(super) fn comparison(operator: Punct, element: Element) -> Option<Operator> {
    use Comparison::*;
    let [float, signed, unsigned] = match operator {
        Punct::EqEq => [FEq, Eq, Eq],
        Punct::BangEq => [FNe, Ne, Ne],
        Punct::Less | Punct::Greater => [FLt, SLt, ULt],
        Punct::LessEq | Punct::GreaterEq => [FLe, SLe, ULe],
        _ => return None,
    };
    let integer = if element.is_signed_integer() { signed } else { unsigned };
    let swapped = matches!(operator, Punct::Greater | Punct::GreaterEq);
    Some(Operator::Compare { comparison: if element.is_float() { float } else { integer }, swapped })
}

impl Checker<'_> {
    /// `+`, `-`, `~` and `!`.
    pub fn unary(&mut self, operator: Punct, operand: ExprId, span: Span) -> ExprId {
        let value = self.rvalue(operand);
        let (types, ty) = (self.types(), self.type_of(value));
        if operator == Punct::Bang && (types.arithmetic(ty).is_some() || types.pointee(ty).is_some()) {
            let truth = self.convert_to_bool(value);
            let negated = self.add(ExprKind::Unary(UnaryOp::Not, truth), TypeId::BOOL, span);
            return self.convert(negated, Element::Int);
        }
        let value = self.promote(value);
        let ty = self.type_of(value);
        match (operator, self.types().numeric(ty)) {
            _ if ty == TypeId::ERROR => value,
            (Punct::Plus, Some(_)) => value,
            (Punct::Minus, Some((element, _))) if element.is_float() => {
                self.add(ExprKind::Unary(UnaryOp::FNeg, value), ty, span)
            }
            (Punct::Minus, Some(_)) => self.negate(value, span),
            (Punct::Tilde, Some((element, _))) if !element.is_float() => {
                self.add(ExprKind::Unary(UnaryOp::Not, value), ty, span)
            }
            (Punct::Bang, Some((element, lanes))) => {
                let result = self.numeric_type(element.signed(), lanes);
                self.compare_with_zero(value, true, result, span)
            }
            _ => self.invalid(
                span,
                format!("invalid argument type {} to unary '{}'", self.describe(value), operator.spelling()),
            ),
        }
    }

    pub(super) fn negate(&mut self, integer: ExprId, span: Span) -> ExprId {
        let zero = self.zero_like(integer);
        self.add(ExprKind::Binary(Operator::Arithmetic(BinaryOp::Sub), zero, integer), self.type_of(integer), span)
    }

    /// Any binary operator but an assignment. `at` is the operator's span.
    pub fn binary(&mut self, operator: Punct, left: ExprId, right: ExprId, at: Span) -> ExprId {
        let (left, right) = (self.rvalue(left), self.rvalue(right));
        let span = self.span(left).to(self.span(right));
        if self.is_error(left) || self.is_error(right) {
            return self.error_expression(span);
        }
        let has_pointer = [left, right].iter().any(|&id| self.types().pointee(self.type_of(id)).is_some());
        let result = match operator {
            Punct::Comma => Ok(self.add(ExprKind::Binary(Operator::Comma, left, right), self.type_of(right), span)),
            Punct::AmpAmp | Punct::PipePipe => self.logical(operator == Punct::AmpAmp, left, right, span),
            _ if has_pointer => self.pointer_operation(operator, left, right, span).ok_or(Mismatch::Types),
            _ => self.arithmetic(operator, left, right, span),
        };
        result.unwrap_or_else(|mismatch| self.reject(self.invalid_operands(mismatch, operator, left, right, at)))
    }

    #[cold]
    pub(super) fn invalid_operands(
        &self,
        why: Mismatch,
        operator: Punct,
        a: ExprId,
        b: ExprId,
        at: Span,
    ) -> Diagnostic {
        let operands = format!("({} and {})", self.describe(a), self.describe(b));
        let (message, hint) = match why {
            Mismatch::ScalarRank => (
                format!("scalar operand type has greater rank than the type of the vector element {operands}"),
                Some(
                    "cast the scalar to the element's type; a float constant is written with an 'f', as in 0.5f".into(),
                ),
            ),
            Mismatch::Types => {
                let name = if operator == Punct::Question { "?:" } else { operator.spelling() };
                (format!("invalid operands to '{name}' {operands}"), self.operands_hint(operator, a, b))
            }
        };
        Diagnostic { hint, ..Diagnostic::error(at, message) }
    }

    /// The usual arithmetic conversions.
    pub(super) fn usual_conversions(&mut self, left: ExprId, right: ExprId) -> Result<Converted, Mismatch> {
        let (left, right) = (self.demote_beside(left, right), self.demote_beside(right, left));
        let numeric = |id| self.types().numeric(self.type_of(id)).ok_or(Mismatch::Types);
        let (element, lanes) = match (numeric(left)?, numeric(right)?) {
            ((a, 1), (b, 1)) => (if a.rank() > b.rank() { a } else { b }.promoted(), 1),
            ((scalar, 1), vector) | (vector, (scalar, 1)) if scalar.rank() <= vector.0.rank() => vector,
            ((_, 1), _) | (_, (_, 1)) => return Err(Mismatch::ScalarRank),
            (a, b) if a == b => a,
            _ => return Err(Mismatch::Types),
        };
        Ok((self.widen(left, element, lanes), self.widen(right, element, lanes), element, lanes))
    }

    /// A shift has the type of its left operand.
    fn shift_conversions(&mut self, left: ExprId, right: ExprId) -> Result<Converted, Mismatch> {
        let left = self.promote(left);
        match (self.types().numeric(self.type_of(left)), self.types().numeric(self.type_of(right))) {
            (Some((element, lanes)), Some((count, count_lanes)))
                if !count.is_float() && [1, lanes].contains(&count_lanes) =>
            {
                Ok((left, self.widen(right, element, lanes), element, lanes))
            }
            _ => Err(Mismatch::Types),
        }
    }

    fn arithmetic(&mut self, operator: Punct, left: ExprId, right: ExprId, span: Span) -> Result<ExprId, Mismatch> {
        let (left, right, element, lanes) = match operator {
            Punct::Shl | Punct::Shr => self.shift_conversions(left, right)?,
            _ => self.usual_conversions(left, right)?,
        };
        let operation = match operation(operator, element).ok_or(Mismatch::Types)? {
            Operator::Arithmetic(op @ (BinaryOp::FAdd | BinaryOp::FSub)) if self.fp_contract => {
                Operator::Contractible(op)
            }
            compare @ Operator::Compare { .. } if lanes == 1 => return Ok(self.scalar_test(compare, left, right, span)),
            other => other,
        };
        if operation.is_integer_division() && self.program.constant(right) == Some(0) && self.dead_branches == 0 {
            self.warn(span, "division by zero is undefined");
        }
        let result = if matches!(operation, Operator::Compare { .. }) { element.signed() } else { element };
        let ty = self.numeric_type(result, lanes);
        Ok(self.add(ExprKind::Binary(operation, left, right), ty, span))
    }

    /// A comparison, `&&` or `||` of scalars, which is an `int`.
    pub(super) fn scalar_test(&mut self, operator: Operator, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let holds = self.add(ExprKind::Binary(operator, left, right), TypeId::BOOL, span);
        self.convert(holds, Element::Int)
    }

    fn logical(&mut self, is_and: bool, left: ExprId, right: ExprId, span: Span) -> Result<ExprId, Mismatch> {
        let types = self.types();
        let is_scalar = |id| types.arithmetic(self.type_of(id)).is_some() || types.pointee(self.type_of(id)).is_some();
        if is_scalar(left) && is_scalar(right) {
            let (left, right) = (self.convert_to_bool(left), self.convert_to_bool(right));
            return Ok(match self.program.constant(left) {
                Some(bits) => self.convert(if (bits != 0) == is_and { right } else { left }, Element::Int),
                None => self.scalar_test(if is_and { Operator::And } else { Operator::Or }, left, right, span),
            });
        }
        let (left, right, element, lanes) = self.usual_conversions(left, right)?;
        let ty = self.numeric_type(element.signed(), lanes);
        let [left, right] = [left, right].map(|operand| self.compare_with_zero(operand, false, ty, span));
        let op = if is_and { BinaryOp::And } else { BinaryOp::Or };
        Ok(self.add(ExprKind::Binary(Operator::Arithmetic(op), left, right), ty, span))
    }

    pub fn assign(&mut self, place: ExprId, value: ExprId, at: Span) -> ExprId {
        let (ty, span) = (self.type_of(place), self.span(place).to(self.span(value)));
        if !self.is_assignable(place, at) {
            return self.error_expression(span);
        }
        let value = self.coerce(value, ty, Purpose::Assign);
        self.add(ExprKind::Assign(place, value), ty, span)
    }

    /// `place += value` and the other compound assignments. As in clang, the effects of `value` come before the load
    /// from `place`.
    pub fn compound_assign(&mut self, operator: Punct, place: ExprId, value: ExprId, at: Span) -> ExprId {
        let value = self.rvalue(value);
        let value = self.demote_beside(value, place);
        let span = self.span(place).to(self.span(value));
        if !self.program[value].has_effects() {
            return self.update(operator, place, value, false, at, span);
        }
        let bound = self.add(ExprKind::Bound(value), self.type_of(value), self.span(value));
        let update = self.update(operator, place, bound, false, at, span);
        self.add(ExprKind::Let(value, update), self.type_of(update), span)
    }

    /// `++` and `--`.
    pub fn increment(&mut self, operator: Punct, place: ExprId, is_postfix: bool, at: Span) -> ExprId {
        let (types, ty) = (self.types(), self.type_of(place));
        let span = if is_postfix { self.span(place).to(at) } else { at.to(self.span(place)) };
        let counts = types.numeric(ty).is_some_and(|(element, lanes)| lanes == 1 || !element.is_float());
        if !counts && types.pointee(ty).is_none() && ty != TypeId::ERROR {
            return self.invalid(
                at,
                format!("cannot apply '{}' to a value of type {}", operator.spelling(), self.describe(place)),
            );
        }
        let one = self.constant(TypeId::CHAR, 1, at);
        self.update(
            if operator == Punct::PlusPlus { Punct::Plus } else { Punct::Minus },
            place,
            one,
            is_postfix,
            at,
            span,
        )
    }

    fn update(
        &mut self,
        operator: Punct,
        place: ExprId,
        operand: ExprId,
        gives_old_value: bool,
        at: Span,
        span: Span,
    ) -> ExprId {
        if !self.is_assignable(place, at) {
            return self.error_expression(span);
        }
        let ty = self.type_of(place);
        let old = self.add(ExprKind::Bound(place), ty, self.span(place));
        let new = self.binary(operator, old, operand, at);
        let value = self.coerce(new, ty, Purpose::Assign);
        self.add(ExprKind::Update { place, value, gives_old_value }, ty, span)
    }
}
