//! The values of Python that go into a kernel's text, and its arithmetic on numbers.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use crate::rewrite::Rewrite;
use crate::source::Span;

/// Stands on both sides of a value's name, in a text that needs a value which is not known. Unicode keeps this code for
/// programs' own use.
pub const GAP: char = '\u{fdd0}';

#[derive(Clone)]
pub enum Value {
    Integer(i64),
    Real(f64),
    Text(Rc<Text>),
    /// A list, a tuple, a dictionary, or the arguments of a call.
    Items(Rc<[Item]>),
    /// What `locals()` gives.
    Variables,
    /// With the name for which `-D` would give it, or an empty one.
    Unknown(Rc<str>),
}

#[derive(Clone)]
pub struct Item {
    /// `**` for a dictionary that is spread.
    pub key: Option<Rc<str>>,
    pub value: Value,
}

#[derive(Default)]
pub struct Text {
    pub content: Rewrite,
    pub has_kernel: bool,
    /// Whether another text was made from it.
    pub is_ingredient: Cell<bool>,
    /// The function that compiles it, with its arguments.
    pub compiled_by: RefCell<Option<(String, Vec<Item>)>>,
    /// A call that changes it in a way that is not known.
    pub changed_at: Cell<Option<Span>>,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.content.text
    }

    pub fn append(&mut self, other: &Text, bytes: Range<usize>) {
        self.content.extend_from(&other.content, bytes);
        self.has_kernel |= other.has_kernel;
        self.changed_at.set(self.changed_at.get().or(other.changed_at.get()));
        other.is_ingredient.set(true);
    }

    /// Writes `value` as `str` does, in place of `origin`.
    pub fn write(&mut self, value: &Value, origin: Span) {
        match value {
            Value::Text(text) => self.append(text, 0..text.as_str().len()),
            Value::Integer(number) => self.content.replace(&number.to_string(), origin),
            Value::Real(number) => self.content.replace(&format!("{number:?}"), origin),
            Value::Unknown(name) => self.content.replace(&format!("{GAP}{name}{GAP}"), origin),
            _ => self.write(&Value::unknown(), origin),
        }
    }
}

pub fn keyed<'v>(items: &'v [Item], key: &str) -> Option<&'v Value> {
    items.iter().rfind(|item| item.key.as_deref() == Some(key)).map(|item| &item.value)
}

impl Value {
    pub fn unknown() -> Self {
        Self::Unknown("".into())
    }

    pub fn number(text: &str) -> Option<Self> {
        let digits = text.replace('_', "");
        let integer = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |it| i64::from_str_radix(it, 16));
        let is_real = digits.contains(['.', 'e', 'E']);
        integer.ok().map(Self::Integer).or_else(|| digits.parse().ok().filter(|_| is_real).map(Self::Real))
    }

    pub fn as_real(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            _ => None,
        }
    }

    /// The values of a list, or else the value alone.
    pub fn each(&self) -> Vec<&Value> {
        if let Self::Items(items) = self { items.iter().map(|item| &item.value).collect() } else { vec![self] }
    }

    pub fn arithmetic(&self, operator: &str, right: &Self) -> Self {
        let result = match (self, right) {
            // Either name would do. The other is asked for next.
            (unknown @ Self::Unknown(_), _) | (_, unknown @ Self::Unknown(_)) => Some(unknown.clone()),
            (&Self::Integer(a), &Self::Integer(b)) if operator != "/" => on_integers(a, operator, b).map(Self::Integer),
            _ => self.as_real().zip(right.as_real()).and_then(|(a, b)| on_reals(a, operator, b)).map(Self::Real),
        };
        result.unwrap_or_else(Self::unknown)
    }
}

fn on_integers(a: i64, operator: &str, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "//" if b > 0 => Some(a.div_euclid(b)),
        "%" if b > 0 => Some(a.rem_euclid(b)),
        "**" => a.checked_pow(b.try_into().ok()?),
        "<<" => a.checked_mul(on_integers(2, "**", b)?),
        ">>" => on_integers(a, "//", on_integers(2, "**", b)?),
        _ => None,
    }
}

fn on_reals(a: f64, operator: &str, b: f64) -> Option<f64> {
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        _ => return None,
    };
    result.is_finite().then_some(result)
}
