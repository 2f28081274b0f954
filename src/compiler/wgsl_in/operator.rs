//! Operators and conversions.

use naga::{BinaryOperator, Expression, Handle, Scalar, ScalarKind, UnaryOperator};

use super::function::Lowerer;
use super::types::{self, Shape};
use crate::ir::BinaryOp::*;
use crate::ir::{Comparison, Conversion, NativeOp, Op, Type, UnaryOp, Value, Values};

/// Chooses the variant of an operation for floats, for signed integers, or for unsigned integers and `bool`.
pub fn by_kind<T>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match scalar.kind {
        ScalarKind::Float => float,
        ScalarKind::Sint => signed,
        _ => unsigned,
    }
}

impl Lowerer<'_, '_> {
    pub fn unary(&mut self, op: UnaryOperator, operand: Handle<Expression>) -> Values {
        let lanes = self.values(operand);
        self.each_lane(&[lanes], |this, [x, ..]| match op {
            UnaryOperator::Negate => this.negate(x),
            UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => this.builder.unary(UnaryOp::Not, x),
        })
    }

    pub fn negate(&mut self, x: Value) -> Value {
        if self.builder.ty(x).is_float() {
            return self.builder.unary(UnaryOp::FNeg, x);
        }
        let zero = self.builder.constant(self.builder.ty(x), 0);
        self.builder.binary(Sub, zero, x)
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Handle<Expression>, right: Handle<Expression>) -> Values {
        let (operands, shapes) = ([left, right].map(|it| self.values(it)), [left, right].map(|it| self.shape_of(it)));
        let has_matrix = shapes.iter().any(|shape| shape.columns > 1);
        if op == BinaryOperator::Multiply && has_matrix && shapes.iter().all(|shape| shape.rows > 1) {
            return self.matrix_product(&operands, shapes[1]);
        }
        self.each_lane(&operands, |this, [a, b, ..]| this.binary_lane(op, shapes[0].scalar, a, b))
    }

    /// A matrix times a matrix or a vector, or a vector times a matrix. A vector on the left is a matrix of one row,
    /// and on the right a matrix of one column, so its lanes are already in order.
    fn matrix_product(&mut self, [left, right]: &[Values; 2], right_shape: Shape) -> Values {
        let rows = left.len() / right_shape.rows;
        let mut product = Values::new();
        for column in right.chunks(right_shape.rows) {
            for row in 0..rows {
                let lanes: Values = left.iter().skip(row).step_by(rows).copied().collect();
                product.push(self.dot(&lanes, column));
            }
        }
        product
    }

    fn binary_lane(&mut self, op: BinaryOperator, scalar: Scalar, a: Value, b: Value) -> Value {
        use Comparison::*;
        let mut compare = |choices, a, b| self.builder.compare(by_kind(scalar, choices), a, b);
        let op = match op {
            BinaryOperator::Equal => return compare([FEq, Eq, Eq], a, b),
            BinaryOperator::NotEqual => return compare([FNe, Ne, Ne], a, b),
            BinaryOperator::Less => return compare([FLt, SLt, ULt], a, b),
            BinaryOperator::LessEqual => return compare([FLe, SLe, ULe], a, b),
            BinaryOperator::Greater => return compare([FLt, SLt, ULt], b, a),
            BinaryOperator::GreaterEqual => return compare([FLe, SLe, ULe], b, a),
            BinaryOperator::Modulo if scalar.kind == ScalarKind::Float => {
                let quotient = self.divide(a, b);
                let whole = self.builder.unary(UnaryOp::Trunc, quotient);
                let multiple = self.builder.binary(FMul, b, whole);
                return self.builder.binary(FSub, a, multiple);
            }
            BinaryOperator::Divide if scalar.kind == ScalarKind::Float => return self.divide(a, b),
            BinaryOperator::Divide => by_kind(scalar, [SDiv, SDiv, UDiv]),
            BinaryOperator::Modulo => by_kind(scalar, [SRem, SRem, URem]),
            BinaryOperator::Add => by_kind(scalar, [FAdd, Add, Add]),
            BinaryOperator::Subtract => by_kind(scalar, [FSub, Sub, Sub]),
            BinaryOperator::Multiply => by_kind(scalar, [FMul, Mul, Mul]),
            BinaryOperator::And | BinaryOperator::LogicalAnd => And,
            BinaryOperator::InclusiveOr | BinaryOperator::LogicalOr => Or,
            BinaryOperator::ExclusiveOr => Xor,
            BinaryOperator::ShiftLeft => Shl,
            BinaryOperator::ShiftRight => by_kind(scalar, [AShr, AShr, LShr]),
        };
        // The count of a shift is always a `u32`.
        let b = self.builder.resize(b, self.builder.ty(a), false);
        self.builder.binary(op, a, b)
    }

    pub fn divide(&mut self, a: Value, b: Value) -> Value {
        self.native(NativeOp::Divide, &[a, b])
    }

    pub fn native(&mut self, op: NativeOp, operands: &[Value]) -> Value {
        self.builder.value(Op::Native(op), operands, self.builder.ty(operands[0]))
    }

    pub fn is_nonzero(&mut self, x: Value) -> Value {
        let ty = self.builder.ty(x);
        let zero = self.builder.constant(ty, 0);
        self.builder.compare(if ty.is_float() { Comparison::FNe } else { Comparison::Ne }, x, zero)
    }

    pub fn convert(&mut self, operand: Handle<Expression>, to: Scalar) -> Values {
        let (lanes, from) = (self.values(operand), self.shape_of(operand).scalar);
        self.each_lane(&[lanes], |this, [x, ..]| this.convert_lane(x, from, to))
    }

    pub fn convert_lane(&mut self, x: Value, from: Scalar, to: Scalar) -> Value {
        let ty = types::lane_type(to);
        match (from.kind, to.kind) {
            _ if from == to => x,
            (_, ScalarKind::Bool) => self.is_nonzero(x),
            (ScalarKind::Float, ScalarKind::Float) => self.builder.convert(Conversion::FloatResize, x, ty),
            (ScalarKind::Float, _) => self.float_to_integer(x, to),
            (ScalarKind::Sint, ScalarKind::Float) => self.builder.convert(Conversion::SignedToFloat, x, ty),
            (ScalarKind::Uint, ScalarKind::Float) => self.builder.convert(Conversion::UnsignedToFloat, x, ty),
            (_, ScalarKind::Float) => {
                let [one, zero] = [1.0, 0.0].map(|value| self.builder.float(ty, value));
                self.builder.select(x, one, zero)
            }
            (kind, _) => self.builder.resize(x, ty, kind == ScalarKind::Sint),
        }
    }

    /// A float out of range gives the nearest integer that both types hold exactly, as WGSL says.
    fn float_to_integer(&mut self, x: Value, to: Scalar) -> Value {
        let (from, ty, is_signed) = (self.builder.ty(x), types::lane_type(to), to.kind == ScalarKind::Sint);
        let beyond = (1u128 << (ty.bits() - u32::from(is_signed))) as f32;
        let [least, most] = match from {
            Type::F16 => [half::f16::MIN, half::f16::MAX].map(f64::from),
            _ => [-beyond, beyond.next_down()].map(f64::from),
        };
        let clamped = self.clamp_float(x, if is_signed { least } else { 0.0 }, most);
        self.builder.convert(
            if is_signed { Conversion::FloatToSigned } else { Conversion::FloatToUnsigned },
            clamped,
            ty,
        )
    }
}
