//! The types and values of numeric literals.

use crate::wgsl::eval::{convert_scalar, round};
use crate::wgsl::types::Scalar;
use crate::wgsl::value::Value;

/// Those that start with `l` are wgpu's.
const SUFFIXES: [(&str, Scalar); 7] = [
    ("li", Scalar::I64),
    ("lu", Scalar::U64),
    ("lf", Scalar::F64),
    ("i", Scalar::I32),
    ("u", Scalar::U32),
    ("f", Scalar::F32),
    ("h", Scalar::F16),
];

/// Whether naga refuses this valid literal.
pub fn is_too_much_for_naga(text: &str, scalar: Scalar) -> bool {
    let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) else { return false };
    scalar == Scalar::F16 || (scalar == Scalar::AbstractFloat && hex_float(digits).is_some_and(|(_, lost)| lost))
}

pub fn number(text: &str) -> Result<(Scalar, Value), String> {
    let malformed = || format!("'{text}' is not a number in WGSL, whose suffixes are i, u, f and h");
    let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let body = hex.unwrap_or(text);
    let has_exponent = body.contains(if hex.is_some() { ['p', 'P'] } else { ['e', 'E'] });
    let is_float = has_exponent || body.contains('.');
    // Before a hexadecimal number's exponent, `f` is a digit.
    let may_follow = |scalar: Scalar| if scalar.is_float() { hex.is_none() || has_exponent } else { !is_float };
    let suffix = SUFFIXES.iter().find(|(suffix, scalar)| body.ends_with(suffix) && may_follow(*scalar));
    let unsuffixed = if is_float { Scalar::AbstractFloat } else { Scalar::AbstractInt };
    let (digits, scalar) = suffix.map_or((body, unsuffixed), |(it, scalar)| (&body[..body.len() - it.len()], *scalar));
    let out_of_range = || format!("{text} does not fit in {}", scalar.name());
    if !is_float {
        let radix = if hex.is_some() { 16 } else { 10 };
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(malformed());
        } else if radix == 10 && digits.len() > 1 && digits.starts_with('0') {
            return Err(format!("'{text}' starts with 0, which no decimal integer may in WGSL"));
        } else if scalar.is_integer() {
            let value = Value::Int(u64::from_str_radix(digits, radix).map_err(|_| out_of_range())?.into());
            return Ok((scalar, convert_scalar(&value, Scalar::AbstractInt, scalar).map_err(|_| out_of_range())?));
        }
    }
    let (exact, lost_bits) = match hex {
        Some(_) => hex_float(digits).ok_or_else(malformed)?,
        None => (digits.parse().map_err(|_| malformed())?, false),
    };
    let value = convert_scalar(&Value::Float(exact), Scalar::AbstractFloat, scalar).map_err(|_| match scalar {
        Scalar::F32 => format!("{}, whose largest value is 3.4028234e38, or exactly 0x1.fffffep127", out_of_range()),
        _ => out_of_range(),
    })?;
    if hex.is_some() && !scalar.is_abstract() && (lost_bits || round(exact, scalar) != exact) {
        return Err(format!("{} cannot hold {text} exactly, as it must for a hexadecimal literal", scalar.name()));
    }
    Ok((scalar, value))
}

/// The value of what follows `0x`, and whether it has more bits than an `f64`. As in Tint, those are cut off.
fn hex_float(digits: &str) -> Option<(f64, bool)> {
    let (mantissa, exponent) = digits.split_once(['p', 'P']).unwrap_or((digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let (mut bits, mut lost) = (0_u64, false);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = digit.to_digit(16)?;
        for bit in [8, 4, 2, 1].map(|mask| digit & mask != 0) {
            if bits >> (f64::MANTISSA_DIGITS - 1) == 0 {
                bits = bits << 1 | u64::from(bit);
            } else {
                (exponent, lost) = (exponent + 1, lost || bit);
            }
        }
    }
    let value = libm::ldexp(bits as f64, exponent.clamp(-4096, 4096) as i32);
    (whole.len() + fraction.len() > 0).then_some((value, lost || (value == 0.0 && bits != 0)))
}
