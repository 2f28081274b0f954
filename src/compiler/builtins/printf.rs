//! Formats one `printf` call on the host: C99's conversions, with OpenCL's vector specifier.
//!
//! A specification that is malformed, or has no argument that it can print, appears as it was written.

use super::MAX_PRINTF_TEXT_BYTES;
use crate::ir::{Printf, PrintfArgument, Type, eval};

/// No double has this many digits after its point, so any more are zeros. Rust's formatter refuses a huge precision.
const MAX_EXACT_DIGITS: usize = 1100;

/// The bytes that a call prints. They need not be whole characters, since `%c` prints a string byte by byte.
/// `operands` holds the zero-extended bits of each operand of the `Op::Printf`.
///
/// Formatting stops once the text is past [`MAX_PRINTF_TEXT_BYTES`], which fails the launch.
pub fn format_printf(printf: &Printf, operands: &[u64]) -> Vec<u8> {
    format_printf_reading(printf, operands, &mut |_, _| None)
}

/// Gives the string at an address, or as many bytes of it as its second argument says.
pub type ReadText<'a> = &'a mut dyn FnMut(u64, usize) -> Option<Vec<u8>>;

/// The same, where a `%s` may have an address in place of a literal.
pub fn format_printf_reading(printf: &Printf, operands: &[u64], read_text: ReadText) -> Vec<u8> {
    let mut operands = Operands { arguments: &printf.arguments, operands, read_text, last_text: Vec::new() };
    format_arguments(&printf.format, &mut operands)
}

/// Whether a call prints a string that is in the kernel's memory.
pub fn printf_reads_memory(printf: &Printf, operand_count: usize) -> bool {
    let mut reads = false;
    format_printf_reading(printf, &vec![0; operand_count], &mut |_, _| {
        reads = true;
        None
    });
    reads
}

/// The arguments that are still to be printed. `None` says that the next one is missing, or of the wrong kind.
pub trait FormatArguments {
    /// The type and lanes of a number. Where arguments have no types, it is the `expected` one.
    fn number(&mut self, expected: Type) -> Option<(Type, &[u64])>;
    /// A string, of which no more than `most` bytes are read.
    fn text(&mut self, most: usize) -> Option<&[u8]>;
    /// What `%p` prints for a null pointer, if not its number.
    fn null_pointer(&self) -> Option<&'static str> {
        None
    }
}

pub fn format_arguments(format: &[u8], arguments: &mut dyn FormatArguments) -> Vec<u8> {
    let mut output = Vec::new();
    let mut rest = until_nul(format);
    while output.len() <= MAX_PRINTF_TEXT_BYTES
        && let Some(start) = rest.iter().position(|&byte| byte == b'%')
    {
        output.extend(&rest[..start]);
        let mut cursor = &rest[start + 1..];
        let text = Specification::parse(&mut cursor, arguments).and_then(|spec| spec.format(arguments));
        output.extend(text.as_deref().unwrap_or(&rest[start..rest.len() - cursor.len()]));
        rest = cursor;
    }
    output.extend(rest);
    output
}

fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or(text)
}

/// The arguments of a kernel's call.
struct Operands<'a, 'b> {
    arguments: &'a [PrintfArgument],
    operands: &'a [u64],
    read_text: ReadText<'b>,
    last_text: Vec<u8>,
}

impl<'a> Operands<'a, '_> {
    fn next(&mut self) -> Option<(&'a PrintfArgument, &'a [u64])> {
        let argument = self.arguments.split_off_first()?;
        let count = if let PrintfArgument::Lanes { count, .. } = *argument { count.into() } else { 0 };
        Some((argument, self.operands.split_off(..count)?))
    }
}

impl FormatArguments for Operands<'_, '_> {
    fn number(&mut self, _: Type) -> Option<(Type, &[u64])> {
        let (&PrintfArgument::Lanes { ty, .. }, lanes) = self.next()? else { return None };
        Some((ty, lanes))
    }

    fn text(&mut self, most: usize) -> Option<&[u8]> {
        match self.next()? {
            (PrintfArgument::Text(text), _) => Some(until_nul(&text[..text.len().min(most)])),
            (PrintfArgument::Lanes { ty: Type::I64, .. }, &[address]) => {
                self.last_text = (self.read_text)(address, most)?;
                Some(&self.last_text)
            }
            _ => None,
        }
    }
}

#[derive(Default)]
struct Specification {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// What `hh` or `h` narrows an integer to.
    narrowed: Option<Type>,
    /// Whether `l` or its like asks for 64 bits.
    is_long: bool,
    conversion: u8,
}

fn take_while<'a>(cursor: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = cursor.split_at(cursor.iter().take_while(|byte| test(byte)).count());
    *cursor = rest;
    taken
}

fn skip(cursor: &mut &[u8], byte: u8) -> bool {
    cursor.strip_prefix(&[byte]).map(|rest| *cursor = rest).is_some()
}

/// A width or a precision: digits, or `*` for the next argument.
fn field(cursor: &mut &[u8], arguments: &mut dyn FormatArguments) -> Option<i64> {
    // A field this wide is already too much text.
    let limit = MAX_PRINTF_TEXT_BYTES as i64 + 1;
    if skip(cursor, b'*') {
        return Some(Type::I32.sign_extend(*arguments.number(Type::I32)?.1.first()?).clamp(-limit, limit));
    }
    let digits = take_while(cursor, u8::is_ascii_digit);
    Some(digits.iter().fold(0, |value, digit| (10 * value + i64::from(digit - b'0')).min(limit)))
}

impl Specification {
    fn parse(cursor: &mut &[u8], arguments: &mut dyn FormatArguments) -> Option<Self> {
        let mut spec = Self { flags: take_while(cursor, |byte| b"-+ #0'".contains(byte)).to_vec(), ..Self::default() };
        let width = field(cursor, arguments)?;
        spec.width = width.unsigned_abs() as usize;
        spec.flags.extend((width < 0).then_some(b'-'));
        if skip(cursor, b'.') {
            spec.precision = field(cursor, arguments)?.try_into().ok();
        }
        // The argument itself says how many lanes it has.
        if skip(cursor, b'v') {
            take_while(cursor, u8::is_ascii_digit);
        }
        let length = take_while(cursor, |byte| b"hlzjtL".contains(byte));
        spec.is_long = length.first().is_some_and(|&letter| letter != b'h');
        spec.narrowed = match length {
            b"hh" => Some(Type::I8),
            b"h" => Some(Type::I16),
            _ => None,
        };
        spec.conversion = *cursor.split_off_first()?;
        b"%diouxXfFeEgGaAcsp".contains(&spec.conversion).then_some(spec)
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn format(&self, arguments: &mut dyn FormatArguments) -> Option<Vec<u8>> {
        let expected = match self.conversion {
            b'%' => return Some(vec![b'%']),
            b's' => return Some(self.pad("", arguments.text(self.precision.unwrap_or(usize::MAX))?, false)),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => Type::F64,
            _ if self.is_long || self.conversion == b'p' => Type::I64,
            _ => Type::I32,
        };
        let null_pointer = arguments.null_pointer().filter(|_| self.conversion == b'p');
        let (ty, lanes) = arguments.number(expected)?;
        if let (Some(text), [0]) = (null_pointer, lanes) {
            return Some(self.pad("", text.as_bytes(), false));
        }
        let mut text = Vec::new();
        for (index, &bits) in lanes.iter().enumerate() {
            text.extend((index > 0).then_some(b','));
            text.extend(self.lane(ty, bits & ty.mask()));
            if text.len() > MAX_PRINTF_TEXT_BYTES {
                break;
            }
        }
        Some(text)
    }

    fn lane(&self, ty: Type, bits: u64) -> Vec<u8> {
        match self.conversion {
            b'c' => self.pad("", &[bits as u8], false),
            b'p' => self.pad("0x", format!("{bits:x}").as_bytes(), true),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => self.integer(self.narrowed.unwrap_or(ty), bits),
            _ => self.float(eval::float_value(ty, bits)),
        }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        if is_negative {
            "-"
        } else if self.has(b'+') {
            "+"
        } else if self.has(b' ') {
            " "
        } else {
            ""
        }
    }

    fn integer(&self, ty: Type, bits: u64) -> Vec<u8> {
        let (signed, unsigned) = (ty.sign_extend(bits), bits & ty.mask());
        let (prefix, mut digits) = match self.conversion {
            b'd' | b'i' => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            _ => (if self.has(b'#') && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
        };
        let significant = digits.trim_start_matches('0');
        digits = "0".repeat(self.precision.unwrap_or(1).saturating_sub(significant.len())) + significant;
        if self.conversion == b'o' && self.has(b'#') && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn float(&self, value: f64) -> Vec<u8> {
        let (sign, magnitude) = (self.sign(value.is_sign_negative()), value.abs());
        if !value.is_finite() {
            return self.pad(sign, if value.is_nan() { b"nan" } else { b"inf" }, false);
        }
        let precision = self.precision.unwrap_or(6);
        let style = self.conversion.to_ascii_lowercase();
        let (mut digits, exponent) = match style {
            b'f' => (fixed(magnitude, precision), None),
            b'e' => scientific(magnitude, precision),
            b'g' => self.shortest(magnitude, precision.max(1)),
            _ => hexadecimal(magnitude, self.precision),
        };
        if self.has(b'#') && !digits.contains('.') {
            digits.push('.');
        }
        digits += &match exponent {
            Some(exponent) if style == b'a' => format!("p{exponent:+}"),
            Some(exponent) => format!("e{exponent:+03}"),
            None => String::new(),
        };
        self.pad(&[sign, if style == b'a' { "0x" } else { "" }].concat(), digits.as_bytes(), true)
    }

    /// `%g`: the style of `%f` or of `%e`, whichever suits the exponent.
    fn shortest(&self, magnitude: f64, significant: usize) -> (String, Option<i32>) {
        let significant = if self.has(b'#') { significant } else { significant.min(MAX_EXACT_DIGITS) };
        let (digits, exponent) = match scientific(magnitude, significant - 1) {
            (_, Some(exponent)) if (-4..significant as i32).contains(&exponent) => {
                (fixed(magnitude, (significant as i32 - 1 - exponent) as usize), None)
            }
            other => other,
        };
        if self.has(b'#') { (digits, exponent) } else { (without_trailing_zeros(digits), exponent) }
    }

    /// Fills the field. Zeros go between the prefix and the body.
    fn pad(&self, prefix: &str, body: &[u8], may_use_zeros: bool) -> Vec<u8> {
        let filler = |byte| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        let mut text = if self.has(b'-') {
            [prefix.as_bytes(), body, &filler(b' ')].concat()
        } else if self.has(b'0') && may_use_zeros {
            [prefix.as_bytes(), &filler(b'0'), body].concat()
        } else {
            [&filler(b' '), prefix.as_bytes(), body].concat()
        };
        if self.conversion.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }
}

fn without_trailing_zeros(digits: String) -> String {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.').to_owned() } else { digits }
}

/// The digits of `%f`.
fn fixed(magnitude: f64, precision: usize) -> String {
    let exact = precision.min(MAX_EXACT_DIGITS);
    format!("{magnitude:.exact$}") + &"0".repeat(precision - exact)
}

/// The digits and the exponent of `%e`.
fn scientific(magnitude: f64, precision: usize) -> (String, Option<i32>) {
    let exact = precision.min(MAX_EXACT_DIGITS);
    let text = format!("{magnitude:.exact$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, ""));
    (digits.to_owned() + &"0".repeat(precision - exact), exponent.parse().ok())
}

/// The digits of `%a`, and its exponent of two.
fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, Option<i32>) {
    const FRACTION_DIGITS: usize = 13;
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const EXPONENT_BIAS: i32 = f64::MAX_EXP - 1;
    let biased = (magnitude.to_bits() >> FRACTION_BITS) as i32;
    let leading_one = u64::from(biased != 0) << FRACTION_BITS;
    let significand = leading_one | magnitude.to_bits() & ((1 << FRACTION_BITS) - 1);
    // Round to `kept` digits after the point, with ties to even.
    let kept = precision.unwrap_or(FRACTION_DIGITS).min(FRACTION_DIGITS);
    let unit = 1u64 << (4 * (FRACTION_DIGITS - kept));
    let (quotient, twice_rest) = (significand / unit, significand % unit * 2);
    let rounded = quotient + u64::from(twice_rest > unit || twice_rest == unit && quotient % 2 == 1);
    let mut digits = format!("{rounded:00$x}", kept + 1);
    digits.extend(std::iter::repeat_n('0', precision.unwrap_or(0).saturating_sub(kept)));
    if digits.len() > 1 {
        digits.insert(1, '.');
    }
    let digits = if precision.is_none() { without_trailing_zeros(digits) } else { digits };
    (digits, Some(if magnitude == 0.0 { 0 } else { biased.max(1) - EXPONENT_BIAS }))
}
