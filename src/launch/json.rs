//! A launch's JSON as people and programs write it: with comments, trailing commas, and `4.0` for 4.

use std::fmt;

use serde::de::{self, DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::{MAX_FILE_BYTES, malformed};
use crate::cl::{Error, Number, Result};
use crate::text;

const WHOLE: &str = "a whole number, 0 or more";

/// Strict JSON, with everything on the line and in the column where the file has it.
pub(crate) struct Json(String);

impl Json {
    /// Takes any encoding that a source may have.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_FILE_BYTES {
            let problem = format!("it is too large: the limit is {} MiB", MAX_FILE_BYTES >> 20);
            return Err(malformed("", format!("{problem}; from JavaScript, give `data` as typed arrays")));
        }
        let written = text::decode(bytes).map_err(|binary| malformed("", binary))?;
        let mut plain = written.as_bytes().to_vec();
        if json_strip_comments::strip_slice(&mut plain).is_err() {
            // It stopped after blanking a `/` that starts no comment. The JSON reader will point at that.
            let slash = plain.iter().zip(written.bytes()).rposition(|(now, before)| *now != before);
            slash.into_iter().for_each(|at| plain[at] = b'/');
        }
        // The line breaks in a block comment were blanked too.
        written.match_indices('\n').for_each(|(at, _)| plain[at] = b'\n');
        Ok(Self(String::from_utf8(plain).expect("only whole comments and commas are blanked")))
    }

    /// serde would take an array's items for a struct's fields in order.
    pub fn require_object(&self) -> Result<()> {
        if self.0.trim_start().starts_with('{') {
            return Ok(());
        }
        Err(match serde_json::from_str::<IgnoredAny>(&self.0) {
            Err(error) if self.0.contains("\":") => self.syntax_error(&error),
            _ => malformed("", "expected a JSON object, which starts with `{`"),
        })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        let mut reader = serde_json::Deserializer::from_str(&self.0);
        let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
            if error.inner().is_data() {
                malformed(&error.path().to_string(), reworded(error.inner()))
            } else {
                self.syntax_error(error.inner())
            }
        })?;
        reader.end().map_err(|error| self.syntax_error(&error))?;
        Ok(value)
    }

    fn syntax_error(&self, error: &serde_json::Error) -> Error {
        let fault = text::json_fault(&self.0, error);
        // That hint is for the files that allow no comments.
        malformed("", format!("it is not JSON: {}", fault.trim_end_matches("; JSON has no comments")))
    }
}

/// serde's message, without Rust's names for types.
fn reworded(error: &serde_json::Error) -> String {
    error.to_string().replace("expected u64", &format!("expected {WHOLE}"))
}

/// A size or a count.
struct Whole(u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = u64;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(WHOLE)
            }

            fn visit_u64<E>(self, value: u64) -> std::result::Result<u64, E> {
                Ok(value)
            }

            fn visit_f64<E: de::Error>(self, value: f64) -> std::result::Result<u64, E> {
                Number::Float(value).to_whole().ok_or_else(|| E::invalid_value(de::Unexpected::Float(value), &self))
            }
        }
        deserializer.deserialize_any(Visitor).map(Whole)
    }
}

pub(super) fn sizes<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<u64>, D::Error> {
    optional_sizes(deserializer)?.ok_or_else(|| de::Error::custom("expected an array of sizes"))
}

pub(super) fn optional_sizes<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<Vec<u64>>, D::Error> {
    Ok(Option::<Vec<Whole>>::deserialize(deserializer)?.map(|sizes| sizes.iter().map(|size| size.0).collect()))
}

pub(super) fn optional_count<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<u64>, D::Error> {
    Ok(Option::<Whole>::deserialize(deserializer)?.map(|count| count.0))
}
