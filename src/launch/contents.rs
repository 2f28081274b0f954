//! What a buffer or image holds at the start.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::malformed;
use crate::cl::{Number, Result, Scalar};

/// An array that comes beside a launch's JSON.
#[derive(Debug)]
pub struct Attachment {
    /// `None` for plain bytes, which are taken as they are.
    pub element: Option<Scalar>,
    pub bytes: Vec<u8>,
}

/// The `data` of a buffer or image: numbers in the JSON, or the index of an [`Attachment`].
#[derive(Debug)]
pub(super) enum Data {
    Numbers(Vec<Number>),
    Attached(usize),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = r#"expected "zero", "iota", "random" or a number"#)]
pub(super) enum Fill {
    Pattern(Pattern),
    Constant(Number),
}

/// Contents that are generated. `Iota` counts from 0.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    Zero,
    Iota,
    Random,
}

/// What the keys `data`, `fill`, `seed` and `range` say together.
#[derive(Debug)]
pub(super) enum Filling {
    Zero,
    Iota,
    Constant(Number),
    Random { seed: Option<u64>, range: Option<[Number; 2]> },
    Data(Data),
}

/// The array that a [`Filling`] is for.
pub(super) struct Target<'a> {
    pub element: Scalar,
    pub length: usize,
    /// The seed of a random fill that gives none.
    pub seed: u64,
    /// The path of the argument.
    pub field: &'a str,
}

impl Filling {
    pub fn new(
        data: Option<Data>,
        fill: Option<Fill>,
        seed: Option<u64>,
        range: Option<[Number; 2]>,
    ) -> std::result::Result<Self, &'static str> {
        match (data, fill) {
            (Some(_), Some(_)) => Err("give `data` or `fill`, not both"),
            (None, Some(Fill::Pattern(Pattern::Random))) => Ok(Filling::Random { seed, range }),
            _ if seed.is_some() || range.is_some() => Err(r#"`seed` and `range` go only with "fill": "random""#),
            (Some(data), None) => Ok(Filling::Data(data)),
            (None, Some(Fill::Pattern(Pattern::Iota))) => Ok(Filling::Iota),
            (None, Some(Fill::Constant(number))) => Ok(Filling::Constant(number)),
            (None, _) => Ok(Filling::Zero),
        }
    }

    /// The number of elements in `data`, if there is any.
    pub fn length(&self, element: Scalar, attachments: &[Attachment]) -> Option<u64> {
        match self {
            Filling::Data(Data::Numbers(numbers)) => Some(numbers.len() as u64),
            Filling::Data(Data::Attached(index)) => attachments
                .get(*index)
                .map(|array| array.bytes.len().div_ceil(array.element.unwrap_or(element).size()) as u64),
            _ => None,
        }
    }

    /// The initial bytes of `target`, or `None` if all are zero.
    pub fn bytes<'a>(&self, target: &Target, attachments: &'a [Attachment]) -> Result<Option<Cow<'a, [u8]>>> {
        let Target { element, length, field, .. } = *target;
        if let Some(given) = self.length(element, attachments).filter(|given| *given != length as u64) {
            return Err(malformed(
                &format!("{field}.data"),
                format!("it has {given} elements, and {length} are needed"),
            ));
        }
        let bytes = match self {
            Filling::Zero => return Ok(None),
            Filling::Iota => target.generate((0..).map(Number::Integer)),
            Filling::Constant(number) => {
                let one = element.encode_vector(1, &[*number]);
                one.map_err(|reason| malformed(&format!("{field}.fill"), reason))?.repeat(length)
            }
            Filling::Random { seed, range } => target.random(seed.unwrap_or(target.seed), *range)?,
            Filling::Data(Data::Numbers(numbers)) => target.encode(numbers.iter().copied())?,
            Filling::Data(Data::Attached(index)) => match attachments.get(*index) {
                Some(Attachment { element: Some(given), bytes }) if *given != element => {
                    target.encode(given.decode(bytes))?
                }
                Some(Attachment { bytes, .. }) if bytes.len().is_multiple_of(element.size()) => {
                    return Ok(Some(bytes.into()));
                }
                _ => {
                    return Err(malformed(
                        &format!("{field}.data"),
                        format!("expected whole elements of type {}", element.name()),
                    ));
                }
            },
        };
        Ok(Some(bytes.into()))
    }
}

impl Target<'_> {
    fn encode(&self, numbers: impl Iterator<Item = Number>) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.length * self.element.size());
        for (index, number) in numbers.enumerate() {
            self.element
                .encode(number, &mut bytes)
                .map_err(|reason| malformed(&format!("{}.data[{index}]", self.field), reason))?;
        }
        Ok(bytes)
    }

    fn generate(&self, numbers: impl Iterator<Item = Number>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.length * self.element.size());
        numbers.take(self.length).for_each(|number| self.element.encode_wrapping(number, &mut bytes));
        bytes
    }

    /// Uniform numbers from the start of `range` to just below its end.
    fn random(&self, seed: u64, range: Option<[Number; 2]>) -> Result<Vec<u8>> {
        let bad_range = |problem: &str| malformed(&format!("{}.range", self.field), problem);
        let bits = split_mix(seed);
        // As many bits as the type holds, so that no fraction rounds up to 1.
        let fraction_bits = match self.element {
            Scalar::Half => Some(11),
            Scalar::Float => Some(f32::MANTISSA_DIGITS),
            Scalar::Double => Some(f64::MANTISSA_DIGITS),
            _ => None,
        };
        if let Some(count) = fraction_bits {
            let [low, high] = range.map_or([0.0, 1.0], |range| range.map(Number::to_float));
            if !(low < high && (high - low).is_finite()) {
                return Err(bad_range("expected two finite numbers, the lower first"));
            }
            let fraction = |bits: u64| (bits >> (64 - count)) as f64 / (1_u64 << count) as f64;
            return Ok(self.generate(bits.map(|bits| Number::Float(low + (high - low) * fraction(bits)))));
        }
        let usual = [0, if self.element == Scalar::Char { 128 } else { 256 }];
        let [Some(low), Some(high)] = range.map_or(usual.map(Some), |range| range.map(Number::to_integer)) else {
            return Err(bad_range("expected two whole numbers"));
        };
        if low >= high {
            return Err(bad_range("expected the lower number first; the higher is left out"));
        }
        self.element.encode_vector(2, &[low, high - 1].map(Number::Integer)).map_err(|reason| bad_range(&reason))?;
        Ok(self.generate(bits.map(|bits| Number::Integer(low + i128::from(bits) % (high - low)))))
    }
}

/// SplitMix64. The format promises this sequence, so it cannot come from a library that may change its own.
fn split_mix(seed: u64) -> impl Iterator<Item = u64> {
    (1_u64..).map(move |step| {
        let state = seed.wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        state ^ state >> 31
    })
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

/// Reads [`Data`]. Unlike an untagged enum, a visitor keeps the index of a bad element, and does not hold a large array twice.
struct DataVisitor;

/// A lone number counts as an array of one.
macro_rules! visit_number {
    ($($method:ident($ty:ty)),*) => {$(
        fn $method<E: de::Error>(self, value: $ty) -> std::result::Result<Data, E> {
            Number::deserialize(value.into_deserializer()).map(|number| Data::Numbers(vec![number]))
        }
    )*};
}

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number or an array of numbers")
    }

    visit_number!(visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> std::result::Result<Data, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Data::Numbers)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> std::result::Result<Data, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Reference {
            attachment: usize,
        }
        let reference = Reference::deserialize(MapAccessDeserializer::new(fields));
        reference
            .map(|reference| Data::Attached(reference.attachment))
            .map_err(|_| de::Error::invalid_type(de::Unexpected::Map, &self))
    }
}
