//! Does arithmetic on doubles with integers, for devices that have no doubles.

use smallvec::smallvec;

use super::{Replacement, replace_instructions};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// Afterwards an `F64` is only moved, selected or bit-cast. Results are those of [`eval`], except for the payloads of
/// NaNs.
///
/// Run it after [`super::link`], since the library's functions use doubles too. The functions that it adds take no
/// pointers and have no variables, so they need no inlining. The module's functions and globals keep their ids.
pub fn soften_doubles(module: &mut Module) -> Result<(), Diagnostic> {
    replace_instructions(module, |replacement, Instruction { op, operands, results, .. }| {
        let (from, to) = (replacement.builder.ty(*operands.last()?), replacement.builder.ty(*results.first()?));
        if from != Type::F64 && to != Type::F64 {
            return None;
        }
        let result = match *op {
            Op::Unary(op) => replacement.value(unary_name(op)?, operands, to),
            Op::Binary(op) => replacement.value(binary_name(op)?, operands, to),
            Op::MultiplyAdd => {
                let product = replacement.value(binary_name(BinaryOp::FMul)?, &operands[..2], to);
                replacement.value(binary_name(BinaryOp::FAdd)?, &[product, operands[2]], to)
            }
            Op::Compare(comparison) => replacement.compare_doubles(comparison, operands),
            Op::Convert(conversion) => replacement.convert_double(conversion, operands[0], to)?,
            _ => return None,
        };
        Some(smallvec![result])
    })
}

fn unary_name(op: UnaryOp) -> Option<&'static str> {
    Some(match op {
        UnaryOp::FNeg => "soft_negate",
        UnaryOp::FAbs => "double_size",
        UnaryOp::Floor => "soft_floor",
        UnaryOp::Ceil => "soft_ceil",
        UnaryOp::Trunc => "soft_trunc",
        UnaryOp::RoundEven => "soft_rint",
        UnaryOp::Sqrt => "soft_sqrt",
        _ => return None,
    })
}

fn binary_name(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::FAdd => "soft_add",
        BinaryOp::FSub => "soft_subtract",
        BinaryOp::FMul => "soft_multiply",
        BinaryOp::FDiv => "soft_divide",
        BinaryOp::FMin => "soft_min",
        BinaryOp::FMax => "soft_max",
        _ => return None,
    })
}

impl Replacement<'_, '_> {
    fn compare_doubles(&mut self, comparison: Comparison, operands: &[Value]) -> Value {
        let (name, test) = match comparison {
            Comparison::FLt => ("soft_less", Comparison::Ne),
            Comparison::FLe => ("soft_less_or_equal", Comparison::Ne),
            Comparison::FNe => ("soft_equal", Comparison::Eq),
            _ => ("soft_equal", Comparison::Ne),
        };
        let (holds, zero) = (self.value(name, operands, Type::I32), self.builder.constant(Type::I32, 0));
        self.builder.compare(test, holds, zero)
    }

    fn convert_double(&mut self, conversion: Conversion, x: Value, to: Type) -> Option<Value> {
        use Conversion::*;
        Some(match (conversion, to) {
            (SignedToFloat | UnsignedToFloat, _) => {
                let signed = conversion == SignedToFloat;
                let long = self.builder.resize(x, Type::I64, signed);
                self.value(if signed { "soft_from_long" } else { "soft_from_ulong" }, &[long], to)
            }
            (FloatToSigned | FloatToUnsigned, _) => {
                let signed = conversion == FloatToSigned;
                let greatest = self.builder.constant(Type::I64, to.mask() >> u32::from(signed));
                let long = self.value(if signed { "soft_to_long" } else { "soft_to_ulong" }, &[x, greatest], Type::I64);
                self.builder.resize(long, to, signed)
            }
            (FloatResize, Type::F64) => {
                let float = self.builder.convert(FloatResize, x, Type::F32);
                self.value("soft_from_float", &[float], to)
            }
            (FloatResize, _) => {
                let float =
                    self.value(if to == Type::F16 { "soft_to_odd_float" } else { "soft_to_float" }, &[x], Type::F32);
                self.builder.convert(FloatResize, float, to)
            }
            _ => return None,
        })
    }
}
