//! Arithmetic on scalars, with the errors that WGSL asks for.

use crate::wgsl::tree::BinaryOp;
use crate::wgsl::types::Scalar;
use crate::wgsl::value::Value;

/// The error is a message.
pub type Outcome<T = Value> = Result<T, String>;

const F16_MAX: f64 = 65504.0;

/// `exact` in a float type, or a value that is not finite if it is out of range. WGSL lets a value round either way.
/// Tint takes the nearest `f32`, and from that the next `f16` towards zero.
pub fn round(exact: f64, scalar: Scalar) -> f64 {
    let single = f64::from(exact as f32);
    match scalar {
        Scalar::F32 => single,
        Scalar::F16 if single.abs() > F16_MAX => f64::INFINITY,
        Scalar::F16 => {
            let last_place = libm::ldexp(1.0, (libm::frexp(single).1 - 11).max(-24));
            (single / last_place).trunc() * last_place
        }
        _ => exact,
    }
}

pub fn float(exact: f64, scalar: Scalar) -> Outcome {
    match round(exact, scalar) {
        rounded if rounded.is_finite() => Ok(Value::Float(rounded)),
        _ if exact.is_nan() => Err("the result is not a number".into()),
        _ => Err(format!("the result does not fit in {}", scalar.name())),
    }
}

pub fn width(scalar: Scalar) -> u32 {
    8 * scalar.bytes()
}

/// The integer that has the low bits of `exact`.
pub fn wrap(exact: i128, scalar: Scalar) -> i128 {
    let unused = 128 - width(scalar);
    if scalar.is_unsigned() { ((exact << unused) as u128 >> unused) as i128 } else { (exact << unused) >> unused }
}

/// Concrete integers wrap around, and abstract ones must not overflow.
fn integer(exact: i128, scalar: Scalar) -> Outcome {
    if scalar.is_abstract() { fitting(exact, scalar) } else { Ok(Value::Int(wrap(exact, scalar))) }
}

fn fitting(exact: i128, scalar: Scalar) -> Outcome {
    if wrap(exact, scalar) == exact {
        Ok(Value::Int(exact))
    } else {
        Err(format!("the result does not fit in {}", scalar.name()))
    }
}

/// As a message shows it.
pub fn show(value: &Value) -> String {
    match *value {
        Value::Float(value) if value != 0.0 && !(1e-5..1e15).contains(&value.abs()) => format!("{value:e}"),
        Value::Int(value) if value < 0 => (value as i64).to_string(),
        Value::Int(value) => (value as u64).to_string(),
        _ => value.float().to_string(),
    }
}

pub fn convert_scalar(value: &Value, from: Scalar, to: Scalar) -> Outcome {
    let number = value.float();
    let converted = match *value {
        _ if to == Scalar::Bool => Ok(Value::Int((number != 0.0).into())),
        _ if to == Scalar::F32 && number.abs() > f32::MAX.into() => float(f64::INFINITY, to),
        Value::Int(exact) if to == Scalar::F32 => Ok(Value::Float((exact as f32).into())),
        _ if to.is_float() => float(number, to),
        Value::Int(exact) if from.is_abstract() => fitting(exact, to),
        Value::Int(exact) => integer(exact, to),
        // A float saturates at the nearest integer that its own type can hold too.
        _ => {
            let bits = width(to) - u32::from(!to.is_unsigned());
            let precision = if from.bytes() == 8 { f64::MANTISSA_DIGITS } else { f32::MANTISSA_DIGITS };
            let most = (1 << bits) - (1 << bits.saturating_sub(precision));
            Ok(Value::Int((number as i128).clamp(if to.is_unsigned() { 0 } else { -1 << bits }, most)))
        }
    };
    converted.map_err(|_| format!("{} does not fit in {}", show(value), to.name()))
}

/// `scalar` is the type of `left`. [`super::check_operands`] has ruled out integer division by zero and long shifts.
pub fn binary(op: BinaryOp, scalar: Scalar, left: &Value, right: &Value) -> Outcome {
    use BinaryOp::*;
    let (a, b, x, y) = (left.int(), right.int(), left.float(), right.float());
    let (is_less, is_equal) = if scalar.is_float() { (x < y, x == y) } else { (a < b, a == b) };
    let truth = |holds: bool| Ok(Value::Int(holds.into()));
    match op {
        Equal | NotEqual => truth(is_equal == (op == Equal)),
        Less | GreaterEqual => truth(is_less == (op == Less)),
        LessEqual | Greater => truth((is_less || is_equal) == (op == LessEqual)),
        And | LogicalAnd => Ok(Value::Int(a & b)),
        Or | LogicalOr => Ok(Value::Int(a | b)),
        Xor => Ok(Value::Int(a ^ b)),
        ShiftLeft => fitting(a.wrapping_shl(b.min(64) as u32), scalar),
        ShiftRight => Ok(Value::Int(a >> b.min(64))),
        Divide | Remainder if y == 0.0 => Err("this divides by zero".into()),
        Add if scalar.is_float() => float(x + y, scalar),
        Subtract if scalar.is_float() => float(x - y, scalar),
        Multiply if scalar.is_float() => float(x * y, scalar),
        Divide if scalar.is_float() => float(x / y, scalar),
        Remainder if scalar.is_float() => float(x - round(y * round(x / y, scalar).trunc(), scalar), scalar),
        Add => integer(a + b, scalar),
        Subtract => integer(a - b, scalar),
        Multiply => integer(a.wrapping_mul(b), scalar),
        Divide => fitting(a / b, scalar),
        Remainder => fitting(a / b, scalar).map(|_| Value::Int(a % b)),
    }
}
