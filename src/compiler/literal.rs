//! The values of numbers, characters and strings (C99 6.4.4 and 6.4.5).

use crate::builtins::Element;
use crate::ir::{Type, eval};

/// The type and bits of a number. `unsuffixed_float` is the type of `0.5`.
pub fn number(text: &str, unsuffixed_float: Element) -> Result<(Element, u64), String> {
    let (radix, rest) = match text.as_bytes() {
        // Most of a program's numbers.
        [digit @ b'0'..=b'9'] => return Ok((Element::Int, u64::from(digit - b'0'))),
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (digits, suffix) = split_digits(rest, radix.max(10));
    let is_float = match radix {
        16 => suffix.starts_with(['.', 'p', 'P']),
        _ => radix == 10 && suffix.starts_with(['.', 'e', 'E']),
    };
    if is_float {
        float(rest, radix, unsuffixed_float)
    } else if digits.is_empty() {
        Err(format!("invalid suffix '{}' on integer constant", &text[1..]))
    } else {
        integer(digits, if radix == 10 && digits.starts_with('0') { 8 } else { radix }, suffix)
    }
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !char::from(byte).is_digit(radix)).unwrap_or(text.len()))
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<(Element, u64), String> {
    // What is left of the suffix without its `u`.
    let length = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U'])).unwrap_or(suffix);
    if matches!(suffix, "f" | "F") {
        return Err(format!("invalid suffix '{suffix}' on integer constant; a float is written '{digits}.0f'"));
    }
    if !matches!(length, "" | "l" | "L" | "ll" | "LL") {
        return Err(format!("invalid suffix '{suffix}' on integer constant"));
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| match digits.chars().find(|c| !c.is_digit(radix)) {
        Some(digit) => format!("invalid digit '{digit}' in {} constant", if radix == 8 { "octal" } else { "binary" }),
        None => "integer literal is too large to be represented in any integer type".to_owned(),
    })?;
    let (is_unsigned, is_long) = (length.len() < suffix.len(), !length.is_empty());
    // The first type that fits. A decimal constant is unsigned only if it says so, or if nothing else can hold it.
    let element = if !is_long && !is_unsigned && i32::try_from(value).is_ok() {
        Element::Int
    } else if !is_long && (is_unsigned || radix != 10) && u32::try_from(value).is_ok() {
        Element::UInt
    } else if !is_unsigned && i64::try_from(value).is_ok() {
        Element::Long
    } else {
        Element::ULong
    };
    Ok((element, value))
}

fn float(text: &str, radix: u32, unsuffixed: Element) -> Result<(Element, u64), String> {
    let (whole, rest) = split_digits(text, radix);
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), |rest| split_digits(rest, radix));
    let (exponent, suffix) = match rest.strip_prefix(if radix == 16 { ['p', 'P'] } else { ['e', 'E'] }) {
        Some(rest) => exponent(rest)?,
        None if radix == 16 => return Err("hexadecimal floating constant requires an exponent".to_owned()),
        None => (0, rest),
    };
    let (element, ty) = match suffix {
        "f" | "F" => (Element::Float, Type::F32),
        "h" | "H" => (Element::Half, Type::F16),
        "" | "l" | "L" if unsuffixed == Element::Double => (Element::Double, Type::F64),
        "" | "l" | "L" => (Element::Float, Type::F32),
        _ => return Err(format!("invalid suffix '{suffix}' on floating constant")),
    };
    let decimal = &text[..text.len() - suffix.len()];
    let value = match (radix, ty) {
        _ if whole.is_empty() && fraction.is_empty() => None,
        (16, _) => Some(hexadecimal(whole, fraction, exponent, ty)),
        (_, Type::F32) => decimal.parse::<f32>().ok().map(f64::from),
        _ => decimal.parse().ok(),
    };
    value
        .map(|value| (element, eval::float_bits(ty, value)))
        .ok_or_else(|| "floating constant has no digits".to_owned())
}

/// An exponent, saturated, and what follows it.
fn exponent(text: &str) -> Result<(i64, &str), String> {
    let (digits, suffix) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text), 10);
    if digits.is_empty() {
        return Err("exponent has no digits".to_owned());
    }
    let magnitude = i64::from(digits.parse().unwrap_or(i32::MAX));
    Ok((if text.starts_with('-') { -magnitude } else { magnitude }, suffix))
}

/// A value that rounds to `ty` as the exact one would.
fn hexadecimal(whole: &str, fraction: &str, mut exponent: i64, ty: Type) -> f64 {
    // Later digits matter only for breaking a tie, so it is enough to set the last bit if any of them is not zero.
    let kept_bits = if ty == Type::F64 { 60 } else { 48 };
    let mut significand = 0u64;
    exponent -= 4 * fraction.len() as i64;
    for digit in whole.chars().chain(fraction.chars()).filter_map(|digit| digit.to_digit(16)) {
        if significand >> kept_bits == 0 {
            significand = significand << 4 | u64::from(digit);
        } else {
            significand |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    libm::scalbn(significand as f64, exponent.clamp(-2000, 2000) as i32)
}

/// The value of a character constant, as an `int`.
pub fn character(quoted: &str) -> Result<i32, String> {
    match bytes(quoted)?[..] {
        [] => Err("empty character constant".to_owned()),
        [byte] => Ok((byte as i8).into()),
        _ if !quoted.is_ascii() => Err("character too large for enclosing character literal type".to_owned()),
        ref several => Ok(several.iter().fold(0, |value, &byte| value << 8 | i32::from(byte))),
    }
}

/// What stands between the quotes, with its escapes resolved.
pub fn bytes(quoted: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(quoted.len());
    let mut rest = quoted.get(1..quoted.len() - 1).unwrap_or_default();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        rest = escape(escaped, &mut bytes)?;
    }
    bytes.extend_from_slice(rest.as_bytes());
    Ok(bytes)
}

/// Adds the bytes of the escape that `text` starts with, after its backslash, and returns what follows.
fn escape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Result<&'a str, String> {
    let code = |text: &'a str, radix: u32, most_digits: usize| {
        let (digits, rest) = text.split_at(split_digits(text, radix).0.len().min(most_digits));
        (u32::from_str_radix(digits, radix).ok(), rest)
    };
    let mut characters = text.chars();
    let (first, after) = (characters.next().unwrap_or('\\'), characters.as_str());
    let (character, rest) = match first {
        '0'..='7' | 'x' => {
            let (value, rest) = if first == 'x' { code(after, 16, usize::MAX) } else { code(text, 8, 3) };
            bytes.push(value.and_then(|value| value.try_into().ok()).ok_or("escape sequence does not give a byte")?);
            return Ok(rest);
        }
        'u' | 'U' => {
            let (value, rest) = code(after, 16, if first == 'u' { 4 } else { 8 });
            (value.and_then(char::from_u32).ok_or("invalid universal character")?, rest)
        }
        _ => (simple_escape(first), after),
    };
    bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    Ok(rest)
}

/// `\e` is an extension of GCC's and clang's. Any other character, such as a quote, stands for itself.
fn simple_escape(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        'e' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    }
}
