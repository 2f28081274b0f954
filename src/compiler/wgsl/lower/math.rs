//! The built-in functions on floats, vectors and matrices, by the formulas of the WGSL specification.

use std::f64::consts::PI;

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::{Shape, by_kind};
use crate::ir::BinaryOp::*;
use crate::ir::{BinaryOp, Comparison, Conversion, NativeOp, Op, Type, UnaryOp, Value, Values};
use crate::wgsl::builtin::Builtin;
use crate::wgsl::types::{Scalar, TypeId};

fn native_operation(function: Builtin) -> Option<NativeOp> {
    macro_rules! same_names {
        ($($name:ident)*) => { match function { $(Builtin::$name => Some(NativeOp::$name),)* _ => None } };
    }
    same_names!(Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Exp Exp2 Log Log2 Sqrt InverseSqrt Pow Atan2)
}

impl Lowerer<'_, '_> {
    /// `shape` is that of the first operand.
    pub fn math(&mut self, function: Builtin, shape: Shape, operands: &[Values], result: TypeId) -> Values {
        if let Some(values) = self.geometric(function, shape, operands).or_else(|| self.packing(function, operands)) {
            return values;
        }
        if matches!(function, Builtin::Frexp | Builtin::Ldexp) && shape.scalar == Scalar::F64 {
            return self.unsupported("this function of an `f64`", result);
        }
        if let Builtin::Modf | Builtin::Frexp = function {
            let split = |&x: &Value| if function == Builtin::Modf { self.modf(x) } else { self.frexp(x) };
            let (fractions, others) = operands[0].iter().map(split).unzip();
            return self.construct(result, &[fractions, others]);
        }
        let mut is_known = true;
        let lanes = self.each_lane(operands, |this, lanes| {
            let value = this
                .arithmetic(function, shape.scalar, lanes)
                .or_else(|| this.bit_function(function, shape.scalar, lanes));
            is_known &= value.is_some();
            value.unwrap_or(lanes[0])
        });
        if is_known { lanes } else { self.unsupported("this built-in function", result) }
    }

    fn arithmetic(&mut self, function: Builtin, scalar: Scalar, [x, y, z, _]: [Value; 4]) -> Option<Value> {
        let ty = self.builder.ty(x);
        let (min, max) = (by_kind(scalar, [FMin, SMin, UMin]), by_kind(scalar, [FMax, SMax, UMax]));
        Some(match function {
            _ if let Some(op) = native_operation(function) => self.native(op, &[x, y][..op.operand_count()]),
            Builtin::Abs if ty.is_float() => self.builder.unary(UnaryOp::FAbs, x),
            Builtin::Abs if scalar.is_unsigned() => x,
            Builtin::Abs => {
                let negated = self.negate(x);
                self.builder.binary(SMax, x, negated)
            }
            Builtin::Min => self.builder.binary(min, x, y),
            Builtin::Max => self.builder.binary(max, x, y),
            Builtin::Clamp => {
                let raised = self.builder.binary(max, x, y);
                self.builder.binary(min, raised, z)
            }
            Builtin::Saturate => self.clamp_float(x, 0.0, 1.0),
            Builtin::Radians => self.with_float(FMul, x, PI / 180.0),
            Builtin::Degrees => self.with_float(FMul, x, 180.0 / PI),
            Builtin::Ceil => self.builder.unary(UnaryOp::Ceil, x),
            Builtin::Floor => self.builder.unary(UnaryOp::Floor, x),
            Builtin::Round => self.builder.unary(UnaryOp::RoundEven, x),
            Builtin::Trunc => self.builder.unary(UnaryOp::Trunc, x),
            Builtin::Fract => {
                let floor = self.builder.unary(UnaryOp::Floor, x);
                self.builder.binary(FSub, x, floor)
            }
            Builtin::Sign if ty.is_float() => {
                let [minus_one, zero, one] = [-1.0, 0.0, 1.0].map(|value| self.builder.float(ty, value));
                let otherwise = self.if_less(x, zero, minus_one, zero);
                self.if_less(zero, x, one, otherwise)
            }
            Builtin::Sign => {
                let raised = self.builder.binary_constant(SMax, x, u64::MAX);
                self.builder.binary_constant(SMin, raised, 1)
            }
            Builtin::Fma => self.multiply_add(x, y, z),
            Builtin::Mix => {
                let one = self.builder.float(ty, 1.0);
                let rest = self.builder.binary(FSub, one, z);
                self.dot(&[x, y], &[rest, z])
            }
            Builtin::Step => {
                let [zero, one] = [0.0, 1.0].map(|value| self.builder.float(ty, value));
                self.if_less(y, x, zero, one)
            }
            Builtin::Smoothstep => self.smooth_step(x, y, z),
            Builtin::QuantizeToF16 => {
                let half = self.builder.convert(Conversion::FloatResize, x, Type::F16);
                self.builder.convert(Conversion::FloatResize, half, ty)
            }
            Builtin::Ldexp => self.ldexp(x, y),
            _ => return None,
        })
    }

    fn geometric(&mut self, function: Builtin, shape: Shape, operands: &[Values]) -> Option<Values> {
        let (a, b) = (&operands[0], &operands[operands.len().min(2) - 1]);
        Some(match function {
            Builtin::Dot => smallvec![self.dot(a, b)],
            Builtin::Length => smallvec![self.length(a)],
            Builtin::Distance => {
                let difference = self.each_lane(operands, |this, [a, b, ..]| this.builder.binary(FSub, a, b));
                smallvec![self.length(&difference)]
            }
            Builtin::Normalize => {
                let length = self.length(a);
                a.iter().map(|&lane| self.divide(lane, length)).collect()
            }
            Builtin::Cross => {
                let lane = |[i, j]: [usize; 2]| self.determinant(&[a[i], a[j], b[i], b[j]], 2);
                [[1, 2], [2, 0], [0, 1]].into_iter().map(lane).collect()
            }
            Builtin::FaceForward => {
                let (facing, zero) = (self.dot(b, &operands[2]), self.builder.float(shape.lane_type(), 0.0));
                self.each_lane(&operands[..1], |this, [lane, ..]| {
                    let negated = this.negate(lane);
                    this.if_less(facing, zero, lane, negated)
                })
            }
            Builtin::Reflect => {
                let along = self.dot(b, a);
                let scale = self.with_float(FMul, along, -2.0);
                self.each_lane(operands, |this, [incident, normal, ..]| this.multiply_add(scale, normal, incident))
            }
            Builtin::Refract => self.refract(operands),
            Builtin::Transpose => {
                (0..shape.rows).flat_map(|row| a.iter().skip(row).step_by(shape.rows).copied()).collect()
            }
            Builtin::Determinant => smallvec![self.determinant(a, shape.rows)],
            _ => return None,
        })
    }

    pub fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        let first = self.builder.binary(if self.builder.ty(a[0]).is_float() { FMul } else { Mul }, a[0], b[0]);
        a.iter().zip(b).skip(1).fold(first, |sum, (&a, &b)| self.multiply_add(a, b, sum))
    }

    pub fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        let ty = self.builder.ty(a);
        if ty.is_float() {
            return self.builder.value(Op::MultiplyAdd, &[a, b, c], ty);
        }
        let product = self.builder.binary(Mul, a, b);
        self.builder.binary(Add, product, c)
    }

    fn length(&mut self, lanes: &[Value]) -> Value {
        if let [x] = *lanes {
            return self.builder.unary(UnaryOp::FAbs, x);
        }
        let squared = self.dot(lanes, lanes);
        self.native(NativeOp::Sqrt, &[squared])
    }

    /// Expands along the first column.
    fn determinant(&mut self, lanes: &[Value], size: usize) -> Value {
        if size == 1 {
            return lanes[0];
        }
        let cofactor = |row: usize| {
            let rest = lanes[size..].iter().enumerate().filter(|(position, _)| position % size != row);
            let minor = self.determinant(&rest.map(|(_, &lane)| lane).collect::<Values>(), size - 1);
            if row.is_multiple_of(2) { minor } else { self.negate(minor) }
        };
        let cofactors: Values = (0..size).map(cofactor).collect();
        self.dot(&lanes[..size], &cofactors)
    }

    fn refract(&mut self, operands: &[Values]) -> Values {
        let (cosine, ratio) = (self.dot(&operands[1], &operands[0]), operands[2][0]);
        let [minus_one, zero, one] = [-1.0, 0.0, 1.0].map(|value| self.builder.float(self.builder.ty(ratio), value));
        let (minus_sine_squared, ratio_squared) =
            (self.multiply_add(cosine, cosine, minus_one), self.dot(&[ratio], &[ratio]));
        let k = self.multiply_add(ratio_squared, minus_sine_squared, one);
        let root = self.native(NativeOp::Sqrt, &[k]);
        let bend = self.multiply_add(ratio, cosine, root);
        let bend = self.negate(bend);
        self.each_lane(operands, |this, [incident, normal, ..]| {
            let refracted = this.dot(&[ratio, bend], &[incident, normal]);
            this.if_less(k, zero, zero, refracted)
        })
    }

    fn smooth_step(&mut self, low: Value, high: Value, x: Value) -> Value {
        let [above, width] = [x, high].map(|value| self.builder.binary(FSub, value, low));
        let fraction = self.divide(above, width);
        let t = self.clamp_float(fraction, 0.0, 1.0);
        let (minus_twice, squared) = (self.with_float(FMul, t, -2.0), self.builder.binary(FMul, t, t));
        let factor = self.with_float(FAdd, minus_twice, 3.0);
        self.builder.binary(FMul, squared, factor)
    }

    fn modf(&mut self, x: Value) -> (Value, Value) {
        let whole = self.builder.unary(UnaryOp::Trunc, x);
        (self.builder.binary(FSub, x, whole), whole)
    }

    fn if_less(&mut self, a: Value, b: Value, if_true: Value, if_false: Value) -> Value {
        let is_less = self.builder.compare(Comparison::FLt, a, b);
        self.builder.select(is_less, if_true, if_false)
    }

    pub fn with_float(&mut self, op: BinaryOp, x: Value, constant: f64) -> Value {
        let constant = self.builder.float(self.builder.ty(x), constant);
        self.builder.binary(op, x, constant)
    }

    pub fn clamp_float(&mut self, x: Value, low: f64, high: f64) -> Value {
        let raised = self.with_float(FMax, x, low);
        self.with_float(FMin, raised, high)
    }
}
