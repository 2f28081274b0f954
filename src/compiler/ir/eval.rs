//! Evaluates the arithmetic operations. Constant folding and the simulator share these definitions, so they cannot
//! disagree.
//!
//! A value of any type is passed as its bits, zero-extended to a `u64`.

use half::f16;

use super::{BinaryOp, Comparison, Conversion, Function, NativeOp, Op, Type, UnaryOp, Value};

/// The exact value of a float's bits.
#[inline]
pub fn float_value(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => f16::from_bits(bits as u16).to_f64(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Rounds to nearest even. An `f64` has over twice the digits of the narrower types, so their arithmetic done in `f64`
/// and rounded here is still correctly rounded.
#[inline]
pub fn float_bits(ty: Type, value: f64) -> u64 {
    match ty {
        Type::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Narrows so that a second rounding gives what a single one would: an inexact result has its last bit set.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if !nearest.is_finite() || f64::from(nearest) == value {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

#[inline]
pub fn unary(op: UnaryOp, ty: Type, x: u64) -> u64 {
    let sign = 1 << (ty.bits() - 1);
    let on_float = |function: fn(f64) -> f64| float_bits(ty, function(float_value(ty, x)));
    match op {
        UnaryOp::Not => !x & ty.mask(),
        UnaryOp::CountLeadingZeros => (x.leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::CountTrailingZeros => x.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::PopCount => x.count_ones().into(),
        UnaryOp::ReverseBits => x.reverse_bits() >> (64 - ty.bits()),
        UnaryOp::FNeg => x ^ sign,
        UnaryOp::FAbs => x & !sign,
        UnaryOp::Floor => on_float(f64::floor),
        UnaryOp::Ceil => on_float(f64::ceil),
        UnaryOp::Trunc => on_float(f64::trunc),
        UnaryOp::RoundEven => on_float(f64::round_ties_even),
        UnaryOp::Sqrt => on_float(f64::sqrt),
    }
}

#[inline]
pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> u64 {
    let (signed_a, signed_b) = (ty.sign_extend(a), ty.sign_extend(b));
    let count = b as u32 & (ty.bits() - 1);
    let on_floats = |function: fn(f64, f64) -> f64| float_bits(ty, function(float_value(ty, a), float_value(ty, b)));
    let bits = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> ty.bits()) as u64,
        BinaryOp::UMulHigh => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
        BinaryOp::SDiv => signed_a.checked_div(signed_b).unwrap_or(signed_a) as u64,
        BinaryOp::UDiv => a.checked_div(b).unwrap_or(a),
        BinaryOp::SRem => signed_a.checked_rem(signed_b).unwrap_or(0) as u64,
        BinaryOp::URem => a.checked_rem(b).unwrap_or(0),
        BinaryOp::SMin => signed_a.min(signed_b) as u64,
        BinaryOp::SMax => signed_a.max(signed_b) as u64,
        BinaryOp::UMin => a.min(b),
        BinaryOp::UMax => a.max(b),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count,
        BinaryOp::LShr => a >> count,
        BinaryOp::AShr => (signed_a >> count) as u64,
        BinaryOp::FAdd => on_floats(|a, b| a + b),
        BinaryOp::FSub => on_floats(|a, b| a - b),
        BinaryOp::FMul => on_floats(|a, b| a * b),
        BinaryOp::FDiv => on_floats(|a, b| a / b),
        BinaryOp::FMin => on_floats(|a, b| if b < a || a.is_nan() { b } else { a }),
        BinaryOp::FMax => on_floats(|a, b| if a < b || a.is_nan() { b } else { a }),
    };
    bits & ty.mask()
}

#[inline]
pub fn compare(comparison: Comparison, ty: Type, a: u64, b: u64) -> bool {
    match comparison {
        Comparison::Eq => a == b,
        Comparison::Ne => a != b,
        Comparison::SLt => ty.sign_extend(a) < ty.sign_extend(b),
        Comparison::SLe => ty.sign_extend(a) <= ty.sign_extend(b),
        Comparison::ULt => a < b,
        Comparison::ULe => a <= b,
        Comparison::FEq => float_value(ty, a) == float_value(ty, b),
        Comparison::FNe => float_value(ty, a) != float_value(ty, b),
        Comparison::FLt => float_value(ty, a) < float_value(ty, b),
        Comparison::FLe => float_value(ty, a) <= float_value(ty, b),
    }
}

/// Conversions of pointers keep their bits.
#[inline]
pub fn convert(conversion: Conversion, from: Type, to: Type, x: u64) -> u64 {
    let signed_max = (to.mask() >> 1) as i64;
    let bits = match conversion {
        Conversion::SignExtend => from.sign_extend(x) as u64,
        // Straight to `f32`: going through `f64` would round a 64-bit integer twice.
        Conversion::SignedToFloat if to == Type::F32 => (from.sign_extend(x) as f32).to_bits().into(),
        Conversion::UnsignedToFloat if to == Type::F32 => (x as f32).to_bits().into(),
        Conversion::SignedToFloat => float_bits(to, from.sign_extend(x) as f64),
        Conversion::UnsignedToFloat => float_bits(to, x as f64),
        Conversion::FloatToSigned => (float_value(from, x) as i64).clamp(-signed_max - 1, signed_max) as u64,
        Conversion::FloatToUnsigned => (float_value(from, x) as u64).min(to.mask()),
        Conversion::FloatResize => float_bits(to, float_value(from, x)),
        _ => x,
    };
    bits & to.mask()
}

/// `y` is ignored by the operations that take one operand.
pub fn native(op: NativeOp, ty: Type, x: u64, y: u64) -> u64 {
    let (x, y) = (float_value(ty, x), float_value(ty, y));
    let result = match op {
        NativeOp::Sin => libm::sin(x),
        NativeOp::Cos => libm::cos(x),
        NativeOp::Tan => libm::tan(x),
        NativeOp::Asin => libm::asin(x),
        NativeOp::Acos => libm::acos(x),
        NativeOp::Atan => libm::atan(x),
        NativeOp::Sinh => libm::sinh(x),
        NativeOp::Cosh => libm::cosh(x),
        NativeOp::Tanh => libm::tanh(x),
        NativeOp::Asinh => libm::asinh(x),
        NativeOp::Acosh => libm::acosh(x),
        NativeOp::Atanh => libm::atanh(x),
        NativeOp::Exp => libm::exp(x),
        NativeOp::Exp2 => libm::exp2(x),
        NativeOp::Log => libm::log(x),
        NativeOp::Log2 => libm::log2(x),
        NativeOp::Sqrt => x.sqrt(),
        NativeOp::InverseSqrt => 1.0 / x.sqrt(),
        NativeOp::Divide => x / y,
        NativeOp::Pow => libm::pow(x, y),
        NativeOp::Atan2 => libm::atan2(x, y),
    };
    float_bits(ty, result)
}

/// The identity element of an associative operation: 0 for `Add`, 1 for `Mul`, and so on.
pub fn identity(op: BinaryOp, ty: Type) -> u64 {
    match op {
        BinaryOp::Mul => 1,
        BinaryOp::And | BinaryOp::UMin => ty.mask(),
        BinaryOp::SMin => ty.mask() >> 1,
        BinaryOp::SMax => 1 << (ty.bits() - 1),
        BinaryOp::FMul => float_bits(ty, 1.0),
        BinaryOp::FMin => float_bits(ty, f64::INFINITY),
        BinaryOp::FMax => float_bits(ty, f64::NEG_INFINITY),
        _ => 0,
    }
}

/// The result of an operation on these bits, or `None` if it is not arithmetic. `operand_type` is the type of the last
/// operand.
pub fn operation(op: &Op, operand_type: Type, operands: &[u64], result_type: Type) -> Option<u64> {
    Some(match (op, operands) {
        (&Op::Unary(op), &[x]) => unary(op, operand_type, x),
        (&Op::Binary(op), &[a, b]) => binary(op, operand_type, a, b),
        (&Op::Compare(comparison), &[a, b]) => compare(comparison, operand_type, a, b).into(),
        (Op::Select, &[condition, if_true, if_false]) => {
            if condition != 0 {
                if_true
            } else {
                if_false
            }
        }
        // Null is the only constant pointer.
        (&Op::Convert(conversion), &[x]) if x == 0 || !result_type.is_pointer() => {
            convert(conversion, operand_type, result_type, x)
        }
        (Op::MultiplyAdd, &[a, b, c]) => {
            binary(BinaryOp::FAdd, operand_type, binary(BinaryOp::FMul, operand_type, a, b), c)
        }
        (&Op::Native(op), &[x]) => native(op, operand_type, x, 0),
        (&Op::Native(op), &[x, y]) => native(op, operand_type, x, y),
        _ => return None,
    })
}

/// The result of an arithmetic operation whose operands are all constants.
pub fn fold(function: &Function, op: &Op, operands: &[Value], result_type: Type) -> Option<u64> {
    let mut bits = [0; 3];
    for (position, &operand) in operands.iter().enumerate() {
        *bits.get_mut(position)? = function.as_constant(operand)?;
    }
    operation(op, function.ty(*operands.last()?), &bits[..operands.len()], result_type)
}
