//! The PTX instructions that compute one value from others. A modifier that is not listed, such as `.sat` or `.cc`, makes
//! an instruction unknown.

use std::sync::Arc;

use super::{Assembler, Statement, type_named};
use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::BinaryOp::*;
use crate::ir::*;

impl Assembler<'_, '_> {
    pub(super) fn compute(&mut self, statement: &Statement, sources: &[&str]) -> Option<Value> {
        let (ty, is_signed) = statement.ty()?;
        match (statement.name, statement.modifiers(), sources) {
            ("mov", [], [x]) => self.read(x, ty),
            ("selp", [], [a, b, condition]) => {
                let (a, b, condition) = (self.read(a, ty)?, self.read(b, ty)?, self.read(condition, Type::Bool)?);
                Some(self.builder.select(condition, a, b))
            }
            ("cvt", [rounding @ .., to], [x]) => {
                let x = self.read(x, ty)?;
                self.convert(x, is_signed, rounding, type_named(to)?)
            }
            ("shl" | "shr", [], [x, count]) if ty.is_integer() => {
                let (x, count) = (self.read(x, ty)?, self.read(count, Type::I32)?);
                let right = if is_signed { AShr } else { LShr };
                Some(self.shift(if statement.name == "shl" { Shl } else { right }, x, count))
            }
            (name, modifiers, _) => {
                let values = self.read_all(sources, ty)?;
                match (name, modifiers, &values[..]) {
                    ("setp", [relation], &[a, b]) if ty != Type::Bool => self.compare(relation, is_signed, a, b),
                    _ if ty.is_float() => self.on_floats(name, modifiers, &values),
                    _ if ty.is_integer() => self.on_integers(name, modifiers, is_signed, &values),
                    _ => None,
                }
            }
        }
    }

    fn on_floats(&mut self, name: &str, modifiers: &[&str], values: &[Value]) -> Option<Value> {
        let (ty, builder) = (self.builder.ty(*values.first()?), &mut *self.builder);
        let library = |builder: &mut Builder| {
            let element = Element::NUMBERS.into_iter().find(|element| element.ir_type() == Some(ty))?;
            let result = BuiltinType::scalar(element);
            let signature = Signature { name: name.to_owned(), parameters: vec![result; values.len()], result };
            Some(builder.value(Op::Builtin(Arc::new(signature)), values, ty))
        };
        let native = |builder: &mut Builder, op, operands: &[Value]| builder.value(Op::Native(op), operands, ty);
        Some(match (name, modifiers, values) {
            ("add", [] | ["rn"], &[a, b]) => builder.binary(FAdd, a, b),
            ("sub", [] | ["rn"], &[a, b]) => builder.binary(FSub, a, b),
            ("mul", [] | ["rn"], &[a, b]) => builder.binary(FMul, a, b),
            ("div", ["rn" | "full"], &[a, b]) => builder.binary(FDiv, a, b),
            ("min", [], &[a, b]) => builder.binary(FMin, a, b),
            ("max", [], &[a, b]) => builder.binary(FMax, a, b),
            ("abs", [], &[x]) => builder.unary(UnaryOp::FAbs, x),
            ("neg", [], &[x]) => builder.unary(UnaryOp::FNeg, x),
            ("sqrt", ["rn"], &[x]) => builder.unary(UnaryOp::Sqrt, x),
            ("fma", ["rn"], [_, _, _]) | ("tanh", ["approx"], [_]) => library(builder)?,
            (_, ["approx"] | ["approx", "ftz"], _) if ty == Type::F32 => match (name, values) {
                ("ex2", [_]) => native(builder, NativeOp::Exp2, values),
                ("lg2", [_]) => native(builder, NativeOp::Log2, values),
                ("sin", [_]) => native(builder, NativeOp::Sin, values),
                ("cos", [_]) => native(builder, NativeOp::Cos, values),
                ("sqrt", [_]) => native(builder, NativeOp::Sqrt, values),
                ("rsqrt", [_]) => native(builder, NativeOp::InverseSqrt, values),
                ("div", [_, _]) => native(builder, NativeOp::Divide, values),
                ("rcp", &[x]) => {
                    let one = builder.float(ty, 1.0);
                    native(builder, NativeOp::Divide, &[one, x])
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn on_integers(&mut self, name: &str, modifiers: &[&str], is_signed: bool, values: &[Value]) -> Option<Value> {
        let ty = self.builder.ty(*values.first()?);
        let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        let (op, a, b) = match (name, modifiers, values) {
            ("add", [], &[a, b]) => (Add, a, b),
            ("sub", [], &[a, b]) => (Sub, a, b),
            ("and", [], &[a, b]) => (And, a, b),
            ("or", [], &[a, b]) => (Or, a, b),
            ("xor", [], &[a, b]) => (Xor, a, b),
            ("min", [], &[a, b]) => (by_sign(SMin, UMin), a, b),
            ("max", [], &[a, b]) => (by_sign(SMax, UMax), a, b),
            ("mul", ["lo"], &[a, b]) => (Mul, a, b),
            ("mul", ["hi"], &[a, b]) => (by_sign(SMulHigh, UMulHigh), a, b),
            ("mul", ["wide"], &[a, b]) => {
                let wide = Type::integer(2 * ty.bits())?;
                (Mul, self.builder.resize(a, wide, is_signed), self.builder.resize(b, wide, is_signed))
            }
            ("mad", ["lo" | "hi"], &[a, b, c]) => (Add, self.on_integers("mul", modifiers, is_signed, &[a, b])?, c),
            ("neg", [], &[x]) => (Sub, self.builder.constant(ty, 0), x),
            ("abs", [], &[x]) => (SMax, x, self.on_integers("neg", &[], true, values)?),
            ("not", [], &[x]) => return Some(self.builder.unary(UnaryOp::Not, x)),
            ("brev", [], &[x]) => return Some(self.builder.unary(UnaryOp::ReverseBits, x)),
            ("popc", [], &[x]) => return Some(self.builder.unary(UnaryOp::PopCount, x)),
            ("clz", [], &[x]) => return Some(self.builder.unary(UnaryOp::CountLeadingZeros, x)),
            ("bfe", [], &[x, start, length]) if ty == Type::I32 && !is_signed => {
                let [start, length] = [start, length].map(|it| self.builder.binary_constant(And, it, 0xff));
                let ones = self.builder.constant(ty, u64::MAX);
                let above = self.shift(Shl, ones, length);
                (And, self.shift(LShr, x, start), self.builder.unary(UnaryOp::Not, above))
            }
            ("lop3", [], &[a, b, c, table]) => return self.look_up([a, b, c], table),
            _ => return None,
        };
        Some(self.builder.binary(op, a, b))
    }

    /// Unlike the IR's, PTX's shifts go on past the width.
    fn shift(&mut self, op: BinaryOp, x: Value, count: Value) -> Value {
        let ty = self.builder.ty(x);
        let clamped = self.builder.binary_constant(UMin, count, u64::from(ty.bits() - 1));
        let is_within = self.builder.compare(Comparison::Eq, clamped, count);
        let clamped = self.builder.resize(clamped, ty, false);
        let (shifted, zero) = (self.builder.binary(op, x, clamped), self.builder.constant(ty, 0));
        if op == AShr { shifted } else { self.builder.select(is_within, shifted, zero) }
    }

    /// The bitwise function whose truth table is `table`, with the first input as the highest bit of a row's number.
    fn look_up(&mut self, inputs: [Value; 3], table: Value) -> Option<Value> {
        let (table, builder) = (self.builder.function.as_constant(table)?, &mut *self.builder);
        let mut result = builder.constant(builder.ty(inputs[0]), 0);
        for row in (0..8).filter(|row| table >> row & 1 == 1) {
            let term =
                |at: usize| if row << at & 4 == 0 { builder.unary(UnaryOp::Not, inputs[at]) } else { inputs[at] };
            let [a, b, c] = [0, 1, 2].map(term);
            let both = builder.binary(And, a, b);
            let all = builder.binary(And, both, c);
            result = builder.binary(Or, result, all);
        }
        Some(result)
    }

    fn compare(&mut self, relation: &str, is_signed: bool, a: Value, b: Value) -> Option<Value> {
        use Comparison::*;
        let is_float = self.builder.ty(a).is_float();
        let [equal, less, at_most] = match (is_float, is_signed) {
            (true, _) => [FEq, FLt, FLe],
            (false, true) => [Eq, SLt, SLe],
            (false, false) => [Eq, ULt, ULe],
        };
        let (comparison, a, b) = match relation {
            "eq" => (equal, a, b),
            "ne" if !is_float => (Ne, a, b),
            "lt" => (less, a, b),
            "le" => (at_most, a, b),
            "gt" => (less, b, a),
            "ge" => (at_most, b, a),
            _ => return None,
        };
        Some(self.builder.compare(comparison, a, b))
    }

    fn convert(&mut self, x: Value, is_signed: bool, rounding: &[&str], (to, _): (Type, bool)) -> Option<Value> {
        let from = self.builder.ty(x);
        let conversion = match rounding {
            [] if from.is_integer() && to.is_integer() => return Some(self.builder.resize(x, to, is_signed)),
            [] | ["rn"] if from.is_float() && to.is_float() => Conversion::FloatResize,
            ["rn"] if from.is_integer() && to.is_float() && is_signed => Conversion::SignedToFloat,
            ["rn"] if from.is_integer() && to.is_float() => Conversion::UnsignedToFloat,
            _ => return None,
        };
        Some(self.builder.convert(conversion, x, to))
    }
}
