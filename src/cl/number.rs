//! Numbers as a host language gives them, and as the bytes of OpenCL C's scalar types.

use std::fmt;

use half::f16;
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use clscope_compiler::builtins::Element;

/// A numeric scalar type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ScalarType"))]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

/// In the order of [`Element::NUMBERS`], which is also the order of the variants.
const SCALARS: [Scalar; Element::NUMBERS.len()] = {
    use Scalar::*;
    [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
};

impl Scalar {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_element(Element::named(name)?)
    }

    pub fn from_element(element: Element) -> Option<Self> {
        SCALARS.into_iter().find(|scalar| scalar.element() == element)
    }

    pub fn name(self) -> &'static str {
        self.element().name()
    }

    pub fn size(self) -> usize {
        match self {
            Scalar::Char | Scalar::UChar => 1,
            Scalar::Short | Scalar::UShort | Scalar::Half => 2,
            Scalar::Int | Scalar::UInt | Scalar::Float => 4,
            Scalar::Long | Scalar::ULong | Scalar::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        self.element().is_float()
    }

    pub fn element(self) -> Element {
        Element::NUMBERS[self as usize]
    }

    /// The reason why `number` is not of this type, if any. A float is rounded; an integer must be whole and in range.
    pub fn check(self, number: Number) -> Result<(), String> {
        if self.is_float() {
            return Ok(());
        }
        let values = 1_i128 << (8 * self.size());
        let least = if self.element().is_signed_integer() { -values / 2 } else { 0 };
        let most = least + values - 1;
        if !number.to_integer().is_some_and(|integer| (least..=most).contains(&integer)) {
            return Err(format!("{number} is not of type {}, a whole number from {least} to {most}", self.name()));
        }
        Ok(())
    }

    /// Appends the bytes of `number`, if it passes [`Scalar::check`].
    pub fn encode(self, number: Number, bytes: &mut Vec<u8>) -> Result<(), String> {
        self.check(number).map(|()| self.encode_wrapping(number, bytes))
    }

    /// Appends the bytes of `number`, keeping an integer's low bits.
    pub fn encode_wrapping(self, number: Number, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.resize(start + self.size(), 0);
        self.write_wrapping(number, &mut bytes[start..]);
    }

    /// As [`Scalar::encode_wrapping`], into a `place` of this type's size.
    pub fn write_wrapping(self, number: Number, place: &mut [u8]) {
        let bits = match self {
            Scalar::Half => f16::from_f64(number.to_float()).to_bits().into(),
            Scalar::Float => (number.to_float() as f32).to_bits().into(),
            Scalar::Double => number.to_float().to_bits(),
            _ => number.to_integer().unwrap_or(0) as u64,
        };
        place.copy_from_slice(&bits.to_le_bytes()[..self.size()]);
    }

    /// The bytes of a scalar or vector. One number fills every lane, and a 3-vector is padded to 4.
    pub fn encode_vector(self, lanes: usize, numbers: &[Number]) -> Result<Vec<u8>, String> {
        let padded = lanes.next_power_of_two();
        if ![1, lanes, padded].contains(&numbers.len()) {
            return Err(format!("{} numbers were given for {lanes} of type {}", numbers.len(), self.name()));
        }
        let mut bytes = Vec::new();
        numbers.iter().cycle().take(lanes).try_for_each(|number| self.encode(*number, &mut bytes))?;
        bytes.resize(padded * self.size(), 0);
        Ok(bytes)
    }

    /// The numbers in an array of this type.
    pub fn decode(self, bytes: &[u8]) -> impl Iterator<Item = Number> {
        bytes.chunks_exact(self.size()).map(move |element| {
            let bits = element.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
            let unused = 64 - 8 * self.size();
            match self {
                Scalar::Half => Number::Float(f16::from_bits(bits as u16).to_f64()),
                Scalar::Float => Number::Float(f32::from_bits(bits as u32).into()),
                Scalar::Double => Number::Float(f64::from_bits(bits)),
                _ if self.element().is_signed_integer() => {
                    Number::Integer((((bits << unused) as i64) >> unused).into())
                }
                _ => Number::Integer(bits.into()),
            }
        })
    }
}

/// In JSON, what a number cannot hold is a string: a large integer in decimal, `"NaN"`, `"Infinity"`, `"-Infinity"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

impl Number {
    /// The largest integer up to which a JSON or JavaScript number is exact.
    const MAX_SAFE: i128 = (1 << 53) - 1;

    /// What a message says that a number may be.
    pub const SPELLINGS: &str = r#"a number, a decimal integer in a string, "NaN", "Infinity" or "-Infinity""#;

    pub fn from_text(text: &str) -> Option<Self> {
        match text {
            "NaN" => Some(Number::Float(f64::NAN)),
            "Infinity" => Some(Number::Float(f64::INFINITY)),
            "-Infinity" => Some(Number::Float(f64::NEG_INFINITY)),
            "-0" => Some(Number::Float(-0.0)),
            _ => text.parse().map(Number::Integer).ok(),
        }
    }

    /// The number as a size, if it is one.
    pub fn to_whole(self) -> Option<u64> {
        self.to_integer()?.try_into().ok()
    }

    pub fn to_float(self) -> f64 {
        match self {
            Number::Integer(integer) => integer as f64,
            Number::Float(float) => float,
        }
    }

    pub fn to_integer(self) -> Option<i128> {
        match self {
            Number::Integer(integer) => Some(integer),
            Number::Float(float) => (float.fract() == 0.0).then_some(float as i128),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Number::Integer(integer) => integer.fmt(formatter),
            Number::Float(f64::INFINITY) => formatter.write_str("Infinity"),
            Number::Float(f64::NEG_INFINITY) => formatter.write_str("-Infinity"),
            Number::Float(float) => float.fmt(formatter),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Number::Integer(integer) if integer.abs() <= Self::MAX_SAFE => serializer.serialize_i64(integer as i64),
            Number::Float(float) if float.is_finite() => serializer.serialize_f64(float),
            _ => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Number::SPELLINGS)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Number, E> {
        Ok(Number::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Number, E> {
        Ok(Number::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Number, E> {
        Ok(Number::Float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Number, E> {
        Number::from_text(text).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
