//! `strtod` and `strtof`: the number that a text starts with, correctly rounded.

use std::str::FromStr;

use crate::memory::Memory;
use crate::stop::Stop;

/// How much of a text is looked at, at first. A parser calls `strtod` all along a long text, so its end is not sought.
const FIRST_WINDOW: u64 = 64;
/// The most that can follow a number and still make it longer, as `inity` does after `inf`.
const LOOKAHEAD: u64 = 8;

/// Reads the number at `text`, which has no space before it, and stores its length in the `size_t` at `length_to`.
pub fn parse<T: FromStr>(memory: &mut Memory, text: u64, length_to: u64, narrow: fn(f64) -> T) -> Result<T, Stop> {
    let mut window = FIRST_WINDOW;
    loop {
        let (value, length) = leading_number(memory.c_string(text, window)?, narrow).unwrap_or((narrow(0.0), 0));
        if length as u64 + LOOKAHEAD <= window {
            memory.write(length_to, &(length as u64).to_le_bytes())?;
            return Ok(value);
        }
        window *= 2;
    }
}

fn leading_number<T: FromStr>(text: &[u8], narrow: fn(f64) -> T) -> Option<(T, usize)> {
    let sign = usize::from(matches!(text.first(), Some(b'+' | b'-')));
    let unsigned = &text[sign..];
    let starts_with =
        |word: &str| unsigned.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word.as_bytes()));
    if starts_with("0x")
        && let Some((magnitude, length)) = hexadecimal(&unsigned[2..])
    {
        return Some((narrow(if text[0] == b'-' { -magnitude } else { magnitude }), sign + 2 + length));
    }
    let length = match ["infinity", "inf", "nan"].into_iter().find(|word| starts_with(word)) {
        Some(word) => word.len(),
        None => {
            let digits = significand_length(unsigned, 10)?;
            digits + exponent_length(&unsigned[digits..], b'e')
        }
    };
    Some((str::from_utf8(&text[..sign + length]).ok()?.parse().ok()?, sign + length))
}

fn count_digits(text: &[u8], radix: u32) -> usize {
    text.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()
}

fn significand_length(text: &[u8], radix: u32) -> Option<usize> {
    let whole = count_digits(text, radix);
    let fraction = text[whole..].strip_prefix(b".").map(|rest| count_digits(rest, radix));
    (whole + fraction.unwrap_or(0) > 0).then(|| whole + fraction.map_or(0, |digits| digits + 1))
}

fn exponent_length(text: &[u8], letter: u8) -> usize {
    if text.first().map(u8::to_ascii_lowercase) != Some(letter) {
        return 0;
    }
    let start = 1 + usize::from(matches!(text.get(1), Some(b'+' | b'-')));
    match count_digits(&text[start..], 10) {
        0 => 0,
        digits => start + digits,
    }
}

/// The value and length of what follows `0x`.
fn hexadecimal(text: &[u8]) -> Option<(f64, usize)> {
    let digits = significand_length(text, 16)?;
    let length = digits + exponent_length(&text[digits..], b'p');
    let written = text.get(digits + 1..length).and_then(|exponent| str::from_utf8(exponent).ok()?.parse::<f64>().ok());
    let (mut significand, mut exponent, mut is_fraction) = (0u64, written.unwrap_or(0.0), false);
    for &byte in &text[..digits] {
        match char::from(byte).to_digit(16) {
            None => is_fraction = true,
            Some(digit) if significand >> 60 == 0 => {
                significand = significand << 4 | u64::from(digit);
                exponent -= if is_fraction { 4.0 } else { 0.0 };
            }
            // A digit that does not fit can still break a tie.
            Some(digit) => {
                significand |= u64::from(digit != 0);
                exponent += if is_fraction { 0.0 } else { 4.0 };
            }
        }
    }
    Some((libm::ldexp(significand as f64, exponent as i32), length))
}
