//! The values that a script's constants may have, and JavaScript's arithmetic.

use std::ops::Range;
use std::rc::Rc;

#[derive(Clone)]
pub enum Part {
    /// Bytes of a literal, and whether its escapes are to be read.
    Literal(Range<usize>, bool),
    /// Text that stands for these bytes.
    Computed(Rc<str>, Range<usize>),
    /// The name to ask for, if it has one.
    Unknown(Option<Rc<str>>, Range<usize>),
}

#[derive(Clone, Default)]
pub struct Text {
    pub parts: Vec<Part>,
    /// The literals with `@compute` that it holds, by their tokens.
    pub entry_literals: Vec<usize>,
}

#[derive(Clone)]
pub enum Value {
    Number(f64),
    Bool(bool),
    Text(Rc<Text>),
    /// An array or object literal, by its opening bracket.
    Collection(usize),
    /// An array that was computed.
    List(Rc<[Value]>),
    /// With the name to ask for, if it has one.
    Unknown(Option<Rc<str>>),
}

impl Value {
    pub const UNKNOWN: Self = Self::Unknown(None);
}

pub fn precedence(sign: &str) -> Option<u8> {
    Some(match sign {
        "||" | "??" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "===" | "!=" | "!==" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" | ">>>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        "**" => 11,
        _ => return None,
    })
}

pub fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "");
    let radix = [("0x", 16), ("0b", 2), ("0o", 8)].into_iter().find(|(prefix, _)| text.starts_with(prefix));
    match radix {
        Some((_, radix)) => u64::from_str_radix(&text[2..], radix).ok().map(|whole| whole as f64),
        None => text.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

pub fn arithmetic(sign: &str, a: f64, b: f64) -> Option<Value> {
    let (bits, other) = (a as i64 as i32, b as i64 as i32);
    Some(Value::Number(match sign {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "**" => libm::pow(a, b),
        "<<" => bits.wrapping_shl(other as u32).into(),
        ">>" => bits.wrapping_shr(other as u32).into(),
        ">>>" => (bits as u32).wrapping_shr(other as u32).into(),
        "&" => (bits & other).into(),
        "|" => (bits | other).into(),
        "^" => (bits ^ other).into(),
        "==" | "===" | "!=" | "!==" => return Some(Value::Bool((a == b) == sign.starts_with('='))),
        "<" | "<=" | ">" | ">=" => {
            return Some(Value::Bool(if a == b { sign.ends_with('=') } else { (a < b) == sign.starts_with('<') }));
        }
        _ => return None,
    }))
}

/// `Math.name(arguments)`.
pub fn math(name: &str, arguments: &[f64]) -> Option<f64> {
    match (name, arguments) {
        ("floor", [x]) => Some(x.floor()),
        ("ceil", [x]) => Some(x.ceil()),
        ("sqrt", [x]) => Some(x.sqrt()),
        ("log2", [x]) => Some(libm::log2(*x)),
        ("min", _) => arguments.iter().copied().reduce(f64::min),
        ("max", _) => arguments.iter().copied().reduce(f64::max),
        _ => None,
    }
}

/// `number.toFixed(digits)`, which rounds a tie away from zero where Rust rounds it to even.
pub fn to_fixed(number: f64, digits: f64) -> Option<String> {
    let (is_short, away) = (number.abs() * libm::pow(10.0, digits) < 1e12, number.abs().next_up().copysign(number));
    (is_short && (0.0..=20.0).contains(&digits)).then(|| format!("{away:.*}", digits as usize))
}
