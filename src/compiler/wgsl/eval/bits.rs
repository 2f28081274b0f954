//! The built-in functions of integers and of bit patterns.

use super::composite;
use super::number::{Outcome, float, width, wrap};
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::types::Scalar;
use crate::wgsl::value::Value;

fn low_bits(count: i128) -> i128 {
    (1 << count) - 1
}

/// `count` bits of `value` from bit `offset`, as a signed or unsigned number.
fn field(value: i128, offset: i128, count: i128, is_signed: bool) -> i128 {
    let bits = (value >> offset) & low_bits(count);
    if is_signed && count > 0 && bits >> (count - 1) == 1 { bits - (1 << count) } else { bits }
}

/// One component of the result, which the caller wraps to its type.
pub fn of_integers(builtin: Builtin, scalar: Scalar, arguments: &[&Value]) -> i128 {
    let [a, b, c, d] = [0, 1, 2, 3].map(|index| arguments.get(index).map_or(0, |argument| argument.int()));
    let (bits, unused) = (arguments[0].bits(scalar), 64 - width(scalar));
    match builtin {
        Abs => a.abs(),
        Sign => a.signum(),
        Min => a.min(b),
        Max => a.max(b),
        Clamp => a.max(b).min(c),
        CountLeadingZeros => (bits.leading_zeros() - unused).into(),
        CountTrailingZeros => bits.trailing_zeros().min(width(scalar)).into(),
        CountOneBits => bits.count_ones().into(),
        FirstLeadingBit => 63 - i128::from((a.max(!a) as u64).leading_zeros()),
        FirstTrailingBit if a == 0 => -1,
        FirstTrailingBit => bits.trailing_zeros().into(),
        ReverseBits => (bits.reverse_bits() >> unused).into(),
        ExtractBits => field(a, b, c, !scalar.is_unsigned()),
        _ => (a & !(low_bits(d) << c)) | ((b & low_bits(d)) << c),
    }
}

fn from_bits(bits: u64, scalar: Scalar) -> Outcome {
    let number = match scalar {
        Scalar::F16 => half::f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        Scalar::F64 => f64::from_bits(bits),
        _ => return Ok(Value::Int(wrap(bits.into(), scalar))),
    };
    float(number, scalar).map_err(|_| "these bits are infinity or NaN, which a constant may not be".into())
}

/// Each type is given as its scalar and how many of them. They have the same size.
pub fn bitcast(value: &Value, from: (Scalar, usize), to: (Scalar, usize)) -> Outcome {
    let (from_bytes, to_bytes) = (from.0.bytes() as usize, to.0.bytes() as usize);
    let byte = |at: usize| (value.part(at / from_bytes).bits(from.0) >> (8 * (at % from_bytes))) & 0xff;
    let mut lane = |lane| from_bits((0..to_bytes).map(|at| byte(lane * to_bytes + at) << (8 * at)).sum(), to.0);
    if to.1 == 1 { lane(0) } else { composite(to.1, &mut lane) }
}

pub fn packed_dot(builtin: Builtin, left: &Value, right: &Value) -> Value {
    let byte = |value: &Value, index: i128| field(value.int(), 8 * index, 8, builtin == Dot4I8Packed);
    Value::Int((0..4).map(|index| byte(left, index) * byte(right, index)).sum())
}

/// `count` is how many components the `u32` holds.
pub fn pack_or_unpack(builtin: Builtin, value: &Value, count: usize) -> Outcome {
    let (name, size) = (builtin.name(), 32 / count as i128);
    let is_signed = name.contains("snorm") || name.contains("I8");
    let most = low_bits(size - i128::from(is_signed));
    let least = if is_signed { -1.0 } else { 0.0 };
    if name.starts_with("un") {
        return composite(count, &mut |lane| match field(value.int(), size * lane as i128, size, is_signed) {
            bits if builtin == Unpack2x16float => from_bits(bits as u64, Scalar::F16),
            bits if name.ends_with("norm") => float((bits as f64 / most as f64).max(least), Scalar::F32),
            bits => Ok(Value::Int(bits)),
        });
    }
    let mut packed = 0;
    for lane in 0..count {
        let part = value.part(lane);
        let bits = match builtin {
            Pack2x16float => float(part.float(), Scalar::F16)?.bits(Scalar::F16).into(),
            Pack4xI8 | Pack4xU8 => part.int(),
            Pack4xI8Clamp | Pack4xU8Clamp => part.int().clamp(!most, most),
            _ => (0.5 + most as f32 * part.float().clamp(least, 1.0) as f32).floor() as i128,
        };
        packed |= (bits & low_bits(size)) << (size * lane as i128);
    }
    Ok(Value::Int(packed))
}
