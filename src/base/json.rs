//! Reads a type from parsed JSON, and names the field that does not fit.
//!
//! `serde_json::from_value` with `serde_path_to_error` does that too, in three times the wasm: it compiles each struct's
//! reader both for an object and for an array of its fields. Its messages also name Rust's types.

use std::fmt::{self, Display};

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Expected, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, map};

/// How much of a string a message quotes.
const QUOTED_BYTES: usize = 40;

pub fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(Reader(value))
}

/// Reads a file that is compiled in, and that a test therefore has read.
pub fn embedded<T: DeserializeOwned>(text: &str) -> T {
    let value = serde_json::from_str(text).ok();
    value.and_then(|value| read(&value).ok()).expect("the file is as its type describes")
}

/// A value as a message shows it. It spells no fraction, since that would add 8 kB to every download.
pub fn describe(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => match (number.as_u64(), number.as_i64()) {
            (Some(whole), _) => whole.to_string(),
            (_, Some(negative)) => negative.to_string(),
            _ => "a floating-point number".to_owned(),
        },
        Value::String(text) => format!("\"{}\"", &text[..text.floor_char_boundary(QUOTED_BYTES)]),
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
    }
}

/// Why a value is not of the type that was asked for. It is boxed, so that every `Result` stays small.
#[derive(Debug)]
pub struct Misfit(Box<(String, String)>);

type Result<T> = std::result::Result<T, Misfit>;

impl Misfit {
    /// Such as `.limits.sizes[2]`, and empty for the value itself.
    pub fn path(&self) -> &str {
        &self.0.0
    }

    fn new(problem: fmt::Arguments) -> Self {
        Self(Box::new((String::new(), problem.to_string())))
    }

    fn within(mut self, step: fmt::Arguments) -> Self {
        self.0.0.insert_str(0, &step.to_string());
        self
    }

    fn at_key(self, key: &str) -> Self {
        self.within(format_args!(".{key}"))
    }

    fn at_index(self, index: usize) -> Self {
        self.within(format_args!("[{index}]"))
    }
}

impl Display for Misfit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.1)
    }
}

impl std::error::Error for Misfit {}

impl de::Error for Misfit {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(format_args!("{problem}"))
    }

    fn invalid_type(_: de::Unexpected, expected: &dyn Expected) -> Self {
        Self::new(format_args!("expected {expected}"))
    }

    fn invalid_value(found: de::Unexpected, expected: &dyn Expected) -> Self {
        match found {
            de::Unexpected::Unsigned(_) | de::Unexpected::Signed(_) => Self::custom("the number is out of range"),
            _ => Self::invalid_type(found, expected),
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Value);

impl Reader<'_> {
    fn expected(self, what: &str) -> Misfit {
        Misfit::new(format_args!("expected {what}, and found {}", describe(self.0)))
    }
}

/// Methods that take one kind of JSON value.
macro_rules! scalars {
    ($($as_kind:ident, $visit:ident, $what:literal: $($method:ident)*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.0.$as_kind().ok_or_else(|| self.expected($what))?)
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Misfit;

    scalars! {
        as_bool, visit_bool, "true or false": deserialize_bool;
        as_u64, visit_u64, "a whole number, 0 or more": deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
        as_i64, visit_i64, "a whole number": deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64;
        as_f64, visit_f64, "a number": deserialize_f32 deserialize_f64;
        as_str, visit_str, "a string": deserialize_char deserialize_str deserialize_string deserialize_identifier;
    }

    serde::forward_to_deserialize_any!(i128 u128 bytes byte_buf unit unit_struct);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(_) => self.deserialize_bool(visitor),
            Value::Number(number) if number.is_u64() => self.deserialize_u64(visitor),
            Value::Number(number) if number.is_i64() => self.deserialize_i64(visitor),
            Value::Number(_) => self.deserialize_f64(visitor),
            Value::String(_) => self.deserialize_str(visitor),
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(Items(self.0.as_array().ok_or_else(|| self.expected("an array"))?.iter().enumerate()))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        match self.0.as_array().map(Vec::len) {
            Some(found) if found != length => {
                Err(Misfit::new(format_args!("expected {length} items, and found {found}")))
            }
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, length: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(Entries::of(self)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(StrDeserializer::new(name)),
            Value::Object(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries::of(self)?))
            }
            _ => Err(self.expected("a string")),
        }
    }
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Misfit;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Reader(item)).map(Some).map_err(|misfit| misfit.at_index(index))
    }
}

struct Entries<'a> {
    rest: map::Iter<'a>,
    current: (&'a str, &'a Value),
}

impl<'a> Entries<'a> {
    fn of(object: Reader<'a>) -> Result<Self> {
        let rest = object.0.as_object().ok_or_else(|| object.expected("an object"))?.iter();
        Ok(Self { rest, current: ("", &Value::Null) })
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Misfit;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.current = (key, value);
        seed.deserialize(StrDeserializer::<Misfit>::new(key)).map(Some).map_err(|misfit| misfit.at_key(key))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = self.current;
        seed.deserialize(Reader(value)).map_err(|misfit| misfit.at_key(key))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Default, Deserialize, PartialEq)]
    #[serde(default, deny_unknown_fields)]
    struct Sample {
        count: u8,
        offset: i32,
        scale: Option<f64>,
        pair: [u64; 2],
        shapes: Vec<Shape>,
        rest: BTreeMap<String, Value>,
    }

    #[derive(Debug, Deserialize, PartialEq)]
    enum Shape {
        Point,
        Line(u32),
        Box { side: u32 },
    }

    #[test]
    fn reads_what_serde_json_reads() {
        let value = json!({
            "count": 255, "offset": -3, "scale": 2, "pair": [1, u64::MAX],
            "shapes": ["Point", {"Line": 4}, {"Box": {"side": 5}}],
            "rest": {"any": [null, true, -1, 0.5, "text", {"a": 1}]},
        });
        assert_eq!(read::<Sample>(&value).unwrap(), serde_json::from_value(value).unwrap());
    }

    #[test]
    fn names_the_field_that_does_not_fit() {
        for (value, expected) in [
            (json!([1]), ": expected an object, and found an array"),
            (json!({"count": 256}), ".count: the number is out of range"),
            (json!({"count": -1}), ".count: expected a whole number, 0 or more, and found -1"),
            (json!({"offset": 0.5}), ".offset: expected a whole number, and found a floating-point number"),
            (json!({"scale": "2"}), ".scale: expected a number, and found \"2\""),
            (json!({"pair": [1, 2, 3]}), ".pair: expected 2 items, and found 3"),
            (json!({"shapes": ["Point", {"Box": {}}]}), ".shapes[1].Box: missing field `side`"),
            (json!({"cuont": 1}), ".cuont: unknown field `cuont`, expected one of `count`"),
        ] {
            let misfit = read::<Sample>(&value).unwrap_err();
            let message = format!("{}: {misfit}", misfit.path());
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
