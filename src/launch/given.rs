//! A value as a launch gives it. What it means depends on the kernel's types, which are known only after the build.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use clscope_base::json;
use clscope_base::sort::sort_by_key;
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::malformed;
use crate::cl::{Error, Number, Result, Scalar};

/// The key of an object that stands for an [`Attachment`]. No field of a struct can have this name.
const ATTACHMENT_KEY: &str = "#attachment";

/// The only key of an object that stands for plain bytes.
pub(super) const BYTES_KEY: &str = "base64";

/// An array that comes beside a launch's JSON, which names it as `{ "#attachment": index }`.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// `None` for plain bytes, which are taken as they are.
    pub element: Option<Scalar>,
    pub bytes: Vec<u8>,
}

/// JSON, and typed arrays. A small object takes a fraction of what it would in a `serde_json::Value`.
#[derive(Clone, Debug, Default)]
pub(crate) enum Given {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<Given>),
    /// In order of key.
    Object(Vec<(String, Given)>),
    Attached(Attachment),
}

/// Where a value is in a launch. It is spelt out only for an error.
#[derive(Clone, Copy)]
pub(crate) enum Path<'a> {
    Root(&'a str),
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl<'a> Path<'a> {
    pub fn key(&'a self, key: &'a str) -> Self {
        Path::Key(self, key)
    }

    pub fn index(&'a self, index: usize) -> Self {
        Path::Index(self, index)
    }

    pub fn error(&self, problem: impl fmt::Display) -> Error {
        malformed(&self.to_string(), &problem as &dyn fmt::Display)
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Path::Root(name) => formatter.write_str(name),
            Path::Key(outer, key) => write!(formatter, "{outer}.{key}"),
            Path::Index(outer, index) => write!(formatter, "{outer}[{index}]"),
        }
    }
}

impl Given {
    /// Puts each attachment in the place that names it.
    pub fn attach(&mut self, attachments: &mut [Option<Attachment>]) {
        let index = self.entry(ATTACHMENT_KEY).and_then(|index| usize::try_from(index.number()?.to_integer()?).ok());
        match (index.and_then(|index| attachments.get_mut(index)?.take()), self) {
            (Some(attachment), place) => *place = Given::Attached(attachment),
            (None, Given::List(items)) => items.iter_mut().for_each(|item| item.attach(attachments)),
            (None, Given::Object(entries)) => entries.iter_mut().for_each(|(_, value)| value.attach(attachments)),
            _ => {}
        }
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Given::Object(_))
    }

    /// Empty unless it is an object.
    pub fn entries(&self) -> &[(String, Given)] {
        if let Given::Object(entries) = self { entries } else { &[] }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries().iter().map(|(key, _)| key.as_str())
    }

    pub fn entry(&self, key: &str) -> Option<&Given> {
        let entries = self.entries();
        entries.binary_search_by(|(own, _)| own.as_str().cmp(key)).ok().map(|index| &entries[index].1)
    }

    /// As [`Given::entry`], but `null` counts as left out.
    pub fn get(&self, key: &str) -> Option<&Given> {
        self.entry(key).filter(|value| !matches!(value, Given::Null))
    }

    /// Refuses anything but an object whose keys are all `known`.
    pub fn check_keys(&self, known: &[&str], path: Path) -> Result<()> {
        let expected = || known.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
        match self.keys().find(|key| !known.contains(key)) {
            Some(key) => Err(path.error(format!("unknown field `{key}`, expected one of {}", expected()))),
            None if self.is_object() => Ok(()),
            None => Err(self.unexpected(&format!("an object with any of {}", expected()), path)),
        }
    }

    /// `true` is 1. A string may stand for what JSON has no number for.
    pub fn number(&self) -> Option<Number> {
        match self {
            Given::Number(number) => Some(*number),
            Given::Bool(flag) => Some(Number::Integer((*flag).into())),
            Given::Text(text) => Number::from_text(text),
            _ => None,
        }
    }

    pub fn to_number(&self, path: Path) -> Result<Number> {
        self.number().ok_or_else(|| self.unexpected(Number::SPELLINGS, path))
    }

    /// The value of `key`, read as serde reads a `T`.
    pub fn read<T: DeserializeOwned>(&self, key: &str, path: Path) -> Result<Option<T>> {
        self.get(key).map(|value| value.parse(path.key(key))).transpose()
    }

    /// For small values: it goes through a copy.
    pub fn parse<T: DeserializeOwned>(&self, path: Path) -> Result<T> {
        let value = serde_json::to_value(self).map_err(|error| path.error(error))?;
        json::read(&value).map_err(|misfit| malformed(&format!("{path}{}", misfit.path()), misfit))
    }

    pub fn unexpected(&self, expected: &str, path: Path) -> Error {
        let found = match self {
            Given::Null => "null".to_owned(),
            Given::Bool(flag) => flag.to_string(),
            Given::Number(number) => number.to_string(),
            Given::Text(text) => format!("the string {:?}", &text[..text.floor_char_boundary(40)]),
            Given::List(_) | Given::Attached(Attachment { element: Some(_), .. }) => "an array".to_owned(),
            Given::Attached(_) => "bytes".to_owned(),
            Given::Object(_) => "an object".to_owned(),
        };
        path.error(format!("expected {expected}, and found {found}"))
    }
}

/// `4.0` is written as `4`, so that it can be read as a size.
impl Serialize for Given {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Given::Null => serializer.serialize_unit(),
            Given::Bool(flag) => serializer.serialize_bool(*flag),
            Given::Number(number) => match number.to_whole() {
                Some(whole) => serializer.serialize_u64(whole),
                None => number.serialize(serializer),
            },
            Given::Text(text) => serializer.serialize_str(text),
            Given::List(items) => serializer.collect_seq(items),
            Given::Object(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
            Given::Attached(Attachment { element, bytes }) => {
                serializer.collect_seq(element.unwrap_or(Scalar::UChar).decode(bytes).map(Given::Number))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Given {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(GivenVisitor)
    }
}

struct GivenVisitor;

macro_rules! visit_number {
    ($($method:ident($ty:ty)),*) => {$(
        fn $method<E: de::Error>(self, value: $ty) -> std::result::Result<Given, E> {
            Number::deserialize(value.into_deserializer()).map(Given::Number)
        }
    )*};
}

impl<'de> Visitor<'de> for GivenVisitor {
    type Value = Given;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a value")
    }

    visit_number!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_unit<E>(self) -> std::result::Result<Given, E> {
        Ok(Given::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> std::result::Result<Given, E> {
        Ok(Given::Bool(flag))
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Given, E> {
        Ok(Given::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> std::result::Result<Given, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Given::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> std::result::Result<Given, A::Error> {
        let mut entries: Vec<(String, Given)> = Vec::new();
        while let Some(entry) = access.next_entry()? {
            entries.push(entry);
        }
        if let [(key, Given::Text(text))] = &entries[..]
            && key == BYTES_KEY
        {
            let refuse = |error| de::Error::custom(format_args!("`{BYTES_KEY}` is not valid base64: {error}"));
            return Ok(Given::Attached(Attachment { element: None, bytes: STANDARD.decode(text).map_err(refuse)? }));
        }
        entries.shrink_to_fit();
        sort_by_key(&mut entries, |(key, _)| key.clone());
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(de::Error::custom(format_args!("duplicate field `{}`", pair[0].0))),
            None => Ok(Given::Object(entries)),
        }
    }
}
