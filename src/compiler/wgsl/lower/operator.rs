//! Operators and conversions.

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::{Shape, by_kind, is_signed, lane_type};
use crate::ir::BinaryOp::*;
use crate::ir::{Comparison, Conversion, NativeOp, Op, Type, UnaryOp, Value, Values};
use crate::wgsl::tree::{self, BinaryOp as Operator};
use crate::wgsl::types::{Scalar, TypeId};

impl Lowerer<'_, '_> {
    pub fn unary(&mut self, op: tree::UnaryOp, lanes: Values) -> Values {
        self.each_lane(&[lanes], |this, [x, ..]| match op {
            tree::UnaryOp::Negate => this.negate(x),
            tree::UnaryOp::Not | tree::UnaryOp::Complement => this.builder.unary(UnaryOp::Not, x),
        })
    }

    pub fn negate(&mut self, x: Value) -> Value {
        if self.builder.ty(x).is_float() {
            return self.builder.unary(UnaryOp::FNeg, x);
        }
        let zero = self.builder.constant(self.builder.ty(x), 0);
        self.builder.binary(Sub, zero, x)
    }

    #[inline(never)]
    pub fn binary(&mut self, op: Operator, operands: [Values; 2], shapes: [Shape; 2]) -> Values {
        let has_matrix = shapes.iter().any(|shape| shape.columns > 1);
        if op == Operator::Multiply && has_matrix && shapes.iter().all(|shape| shape.rows > 1) {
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

    fn binary_lane(&mut self, op: Operator, scalar: Scalar, a: Value, b: Value) -> Value {
        use Comparison::*;
        let mut compare = |choices, a, b| self.builder.compare(by_kind(scalar, choices), a, b);
        let op = match op {
            Operator::Equal => return compare([FEq, Eq, Eq], a, b),
            Operator::NotEqual => return compare([FNe, Ne, Ne], a, b),
            Operator::Less => return compare([FLt, SLt, ULt], a, b),
            Operator::LessEqual => return compare([FLe, SLe, ULe], a, b),
            Operator::Greater => return compare([FLt, SLt, ULt], b, a),
            Operator::GreaterEqual => return compare([FLe, SLe, ULe], b, a),
            Operator::Remainder if scalar.is_float() => {
                let quotient = self.divide(a, b);
                let whole = self.builder.unary(UnaryOp::Trunc, quotient);
                let multiple = self.builder.binary(FMul, b, whole);
                return self.builder.binary(FSub, a, multiple);
            }
            Operator::Divide if scalar.is_float() => return self.divide(a, b),
            Operator::Divide => by_kind(scalar, [SDiv, SDiv, UDiv]),
            Operator::Remainder => by_kind(scalar, [SRem, SRem, URem]),
            Operator::Add => by_kind(scalar, [FAdd, Add, Add]),
            Operator::Subtract => by_kind(scalar, [FSub, Sub, Sub]),
            Operator::Multiply => by_kind(scalar, [FMul, Mul, Mul]),
            Operator::And | Operator::LogicalAnd => And,
            Operator::Or | Operator::LogicalOr => Or,
            Operator::Xor => Xor,
            Operator::ShiftLeft => Shl,
            Operator::ShiftRight => by_kind(scalar, [AShr, AShr, LShr]),
        };
        // The count of a shift is always a `u32`.
        let b = self.builder.resize(b, self.builder.ty(a), false);
        self.builder.binary(op, a, b)
    }

    pub fn divide(&mut self, a: Value, b: Value) -> Value {
        self.native(NativeOp::Divide, &[a, b])
    }

    pub fn native(&mut self, op: NativeOp, operands: &[Value]) -> Value {
        let ty = self.builder.ty(operands[0]);
        let op = match (op, ty) {
            (NativeOp::Divide, Type::F64) => Op::Binary(FDiv),
            (NativeOp::Sqrt, Type::F64) => Op::Unary(UnaryOp::Sqrt),
            (_, Type::F64) => Op::Opaque("this function of an `f64`".into()),
            _ => Op::Native(op),
        };
        self.builder.value(op, operands, ty)
    }

    pub fn is_nonzero(&mut self, x: Value) -> Value {
        let ty = self.builder.ty(x);
        let zero = self.builder.constant(ty, 0);
        self.builder.compare(if ty.is_float() { Comparison::FNe } else { Comparison::Ne }, x, zero)
    }

    /// A pointer to a `buffer` becomes one to a smaller or an unsized one.
    #[inline(never)]
    pub fn convert(&mut self, values: Values, from: TypeId, to: TypeId) -> Values {
        let Some((from, to)) = self.source.shape(from).zip(self.source.shape(to)) else {
            return self
                .buffer_bytes(self.source.stored(to))
                .map_or(values.clone(), |bytes| smallvec![values[0], bytes]);
        };
        self.each_lane(&[values], |this, [x, ..]| this.convert_lane(x, from.scalar, to.scalar))
    }

    pub fn convert_lane(&mut self, x: Value, from: Scalar, to: Scalar) -> Value {
        let ty = lane_type(to);
        match (from, to) {
            _ if from == to => x,
            (_, Scalar::Bool) => self.is_nonzero(x),
            (Scalar::Bool, _) if to.is_float() => {
                let [one, zero] = [1.0, 0.0].map(|value| self.builder.float(ty, value));
                self.builder.select(x, one, zero)
            }
            _ if to.is_float() => {
                let choices = [Conversion::FloatResize, Conversion::SignedToFloat, Conversion::UnsignedToFloat];
                self.builder.convert(by_kind(from, choices), x, ty)
            }
            _ if from.is_float() => self.float_to_integer(x, to),
            _ => self.builder.resize(x, ty, is_signed(from)),
        }
    }

    /// A float out of range gives the nearest integer that both types hold exactly, as WGSL says.
    fn float_to_integer(&mut self, x: Value, to: Scalar) -> Value {
        let (ty, is_signed) = (lane_type(to), is_signed(to));
        let beyond = (1u128 << (ty.bits() - u32::from(is_signed))) as f32;
        let [least, most] = match self.builder.ty(x) {
            Type::F16 => [half::f16::MIN, half::f16::MAX].map(f64::from),
            Type::F32 => [-beyond, beyond.next_down()].map(f64::from),
            _ => [-f64::from(beyond), f64::from(beyond).next_down()],
        };
        let clamped = self.clamp_float(x, if is_signed { least } else { 0.0 }, most);
        self.builder.convert(
            if is_signed { Conversion::FloatToSigned } else { Conversion::FloatToUnsigned },
            clamped,
            ty,
        )
    }
}
