//! PTX's arithmetic on floats, and its conversions.

use std::sync::Arc;

use super::{Assembler, type_named};
use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// The bits of a float that a `tf32` keeps.
pub(super) const TF32_BITS: u64 = 0xffff_e000;

impl Assembler<'_, '_> {
    pub(super) fn on_floats(&mut self, name: &str, modifiers: &[&str], values: &[Value]) -> Option<Value> {
        if let [others @ .., "ftz"] = modifiers {
            let flushed: Values = values.iter().map(|&value| self.flush(value)).collect::<Option<_>>()?;
            return self.on_floats(name, others, &flushed).and_then(|result| self.flush(result));
        }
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
            ("rcp", ["rn"], &[x]) => {
                let one = builder.float(ty, 1.0);
                builder.binary(FDiv, one, x)
            }
            ("min", [], &[a, b]) => builder.binary(FMin, a, b),
            ("max", [], &[a, b]) => builder.binary(FMax, a, b),
            ("abs", [], &[x]) => builder.unary(UnaryOp::FAbs, x),
            ("neg", [], &[x]) => builder.unary(UnaryOp::FNeg, x),
            ("sqrt", ["rn"], &[x]) => builder.unary(UnaryOp::Sqrt, x),
            ("fma", ["rn"], [_, _, _]) | ("tanh", ["approx"], [_]) => library(builder)?,
            (_, ["approx"], _) if ty == Type::F32 => match (name, values) {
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

    /// `.ftz`: a subnormal float becomes a zero of its sign.
    fn flush(&mut self, x: Value) -> Option<Value> {
        let (bits, builder) =
            (self.low_bits(x, Type::I32).filter(|_| self.builder.ty(x) == Type::F32)?, &mut *self.builder);
        let (exponent, zero) = (builder.binary_constant(And, bits, 0x7f80_0000), builder.constant(Type::I32, 0));
        let (is_tiny, sign) =
            (builder.compare(Comparison::Eq, exponent, zero), builder.binary_constant(And, bits, 1 << 31));
        let bits = builder.select(is_tiny, sign, bits);
        self.low_bits(bits, Type::F32)
    }

    /// `.f16x2`.
    pub(super) fn on_pairs(&mut self, name: &str, modifiers: &[&str], sources: &[&str]) -> Option<Value> {
        let words = self.read_all(sources, Type::I32)?;
        let pairs: Vec<Values> = words.iter().map(|&word| self.builder.reinterpret(&[word], Type::F16)).collect();
        let mut side = |at: usize| self.on_floats(name, modifiers, &pairs.iter().map(|it| it[at]).collect::<Values>());
        let halves = [side(0)?, side(1)?];
        Some(self.builder.reinterpret(&halves, Type::I32)[0])
    }

    pub(super) fn convert(&mut self, suffixes: &[&str], sources: &[&str]) -> Option<Value> {
        match (suffixes, sources) {
            (["rn", pair @ ("f16x2" | "bf16x2"), "f32"], [high, low]) => {
                let single = ["rn", pair.trim_end_matches("x2"), "f32"];
                let halves = [self.convert(&single, &[low])?, self.convert(&single, &[high])?];
                Some(self.builder.reinterpret(&halves, Type::I32)[0])
            }
            (["rn", "bf16", "f32"], [x]) => {
                let (x, bits, builder) = (self.read(x, Type::F32)?, self.read(x, Type::I32)?, &mut *self.builder);
                let kept = builder.binary_constant(LShr, bits, 16);
                let (odd, raised) = (builder.binary_constant(And, kept, 1), builder.binary_constant(Add, bits, 0x7fff));
                let (rounded, nan) = (builder.binary(Add, raised, odd), builder.constant(Type::I32, 0x7fff_0000));
                let is_number = builder.compare(Comparison::FEq, x, x);
                let bits = builder.select(is_number, rounded, nan);
                Some(builder.reinterpret(&[bits], Type::I16)[1])
            }
            (["f32", "bf16"], [x]) => {
                let halves = self.read_all(&["0", x], Type::I16)?;
                Some(self.builder.reinterpret(&halves, Type::F32)[0])
            }
            (["rna", "tf32", "f32"], [x]) => {
                let (x, bits, builder) = (self.read(x, Type::F32)?, self.read(x, Type::I32)?, &mut *self.builder);
                let raised = builder.binary_constant(Add, bits, 0x1000);
                let rounded = builder.binary_constant(And, raised, TF32_BITS);
                let is_number = builder.compare(Comparison::FEq, x, x);
                Some(builder.select(is_number, rounded, bits))
            }
            ([rounding @ .., to, from], [x]) => {
                let ((from, is_signed), (to, to_signed)) = (type_named(from)?, type_named(to)?);
                let x = self.read(x, from)?;
                let result = match rounding {
                    [] if from.is_integer() && to.is_integer() => self.builder.resize(x, to, is_signed),
                    ["rn"] if from.is_integer() && to.is_float() => {
                        let conversion =
                            if is_signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
                        self.builder.convert(conversion, x, to)
                    }
                    [] | ["rn"] if from.is_float() && to.is_float() => {
                        self.builder.convert(Conversion::FloatResize, x, to)
                    }
                    [direction] | [direction, "sat"] if from.is_float() => {
                        self.round(x, direction, rounding, to, to_signed)?
                    }
                    _ => return None,
                };
                Some(self.fill_register(result, to_signed))
            }
            _ => None,
        }
    }

    /// `.rni` and its kin: to a whole float, or to an integer of up to 32 bits, with saturation.
    fn round(&mut self, x: Value, direction: &str, modifiers: &[&str], to: Type, is_signed: bool) -> Option<Value> {
        let (from, builder) = (self.builder.ty(x), &mut *self.builder);
        let op = match direction {
            "rni" => UnaryOp::RoundEven,
            "rzi" => UnaryOp::Trunc,
            "rmi" => UnaryOp::Floor,
            "rpi" => UnaryOp::Ceil,
            _ => return None,
        };
        let whole = builder.unary(op, x);
        if !to.is_integer() || to == Type::I64 || from != Type::F32 {
            return (to == from && modifiers.len() == 1).then_some(whole);
        }
        let most = to.mask() >> u32::from(is_signed);
        let (least, past) = (if is_signed { -(most as f64) - 1.0 } else { 0.0 }, most as f64 + 1.0);
        let [least, past, zero] = [least, past, 0.0].map(|bound| builder.float(from, bound));
        let is_number = builder.compare(Comparison::FEq, x, x);
        let (raised, is_above) = (builder.binary(FMax, whole, least), builder.compare(Comparison::FLe, past, whole));
        let raised = builder.select(is_number, raised, zero);
        let conversion = if is_signed { Conversion::FloatToSigned } else { Conversion::FloatToUnsigned };
        let (integer, most) = (builder.convert(conversion, raised, Type::I32), builder.constant(Type::I32, most));
        Some(builder.select(is_above, most, integer))
    }
}
