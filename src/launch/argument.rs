//! The forms that an argument takes in a launch.

use serde::Deserialize;

use super::contents::{Attachment, Data, Fill, Filling};
use super::image::{ImageSpec, SamplerSpec};
use crate::cl::{Number, Scalar};

#[derive(Debug, Deserialize)]
#[serde(try_from = "Fields")]
pub(super) enum Argument {
    Buffer {
        element: Scalar,
        length: Option<u64>,
        filling: Filling,
    },
    Image(ImageSpec, Filling),
    /// `element` is absent for `bytes`.
    Value {
        element: Option<Scalar>,
        bytes: Vec<u8>,
    },
    Local(u64),
    SameAs(usize),
    /// One of the launch's `buffers`.
    Use(String),
    Null,
    Sampler(SamplerSpec),
    /// Whatever `suggest` chooses for the parameter.
    Default,
}

impl Argument {
    /// The size of the buffer or image that the argument declares, if that is well formed. Overflow gives `u64::MAX`.
    pub fn memory_bytes(&self, attachments: &[Attachment]) -> Option<u64> {
        match self {
            Argument::Buffer { element, length, filling } => {
                Some(length.or(filling.length(*element, attachments))?.saturating_mul(element.size() as u64))
            }
            Argument::Image(spec, _) => Some(spec.pixels.saturating_mul(spec.format.layout().ok()?.size())),
            _ => None,
        }
    }
}

/// Each key that says what an argument is, and the others that may go with it.
const FORMS: [(&str, &[&str]); 10] = [
    ("buffer", &["data", "length", "fill", "seed", "range"]),
    ("image", &["size", "order", "type", "data", "fill", "seed", "range"]),
    ("scalar", &["value"]),
    ("bytes", &[]),
    ("local", &[]),
    ("sameAs", &[]),
    ("use", &[]),
    ("null", &[]),
    ("sampler", &[]),
    ("default", &[]),
];

/// Declares the keys of all forms together, so that serde reports a bad value with its path.
macro_rules! fields {
    ($($field:ident $key:literal: $ty:ty,)*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = r#"an object such as { "buffer": "float", "length": 1024 }"#)]
        struct Fields {
            $(#[serde(rename = $key)] $field: Option<$ty>,)*
        }

        impl Fields {
            fn keys(&self) -> Vec<&'static str> {
                [$(self.$field.is_some().then_some($key)),*].into_iter().flatten().collect()
            }
        }
    };
}

fields! {
    buffer "buffer": Scalar,
    image "image": String,
    scalar "scalar": String,
    bytes "bytes": String,
    local "local": u64,
    same_as "sameAs": usize,
    name "use": String,
    null "null": bool,
    sampler "sampler": SamplerSpec,
    default "default": bool,
    data "data": Data,
    length "length": u64,
    fill "fill": Fill,
    seed "seed": u64,
    range "range": [Number; 2],
    value "value": Data,
    size "size": Vec<u64>,
    order "order": String,
    channel_type "type": String,
}

impl TryFrom<Fields> for Argument {
    type Error = String;

    fn try_from(fields: Fields) -> Result<Self, String> {
        check_keys(&fields.keys())?;
        let filling = Filling::new(fields.data, fields.fill, fields.seed, fields.range)?;
        Ok(if let Some(element) = fields.buffer {
            Argument::Buffer { element, length: fields.length, filling }
        } else if let Some(kind) = fields.image {
            Argument::Image(ImageSpec::new(&kind, fields.size, fields.order, fields.channel_type)?, filling)
        } else if let Some(name) = fields.scalar {
            scalar(&name, fields.value)?
        } else if let Some(hex) = fields.bytes {
            bytes(&hex)?
        } else if let Some(size) = fields.local {
            Argument::Local(size)
        } else if let Some(index) = fields.same_as {
            Argument::SameAs(index)
        } else if let Some(name) = fields.name {
            Argument::Use(name)
        } else if let Some(sampler) = fields.sampler {
            Argument::Sampler(sampler)
        } else if let Some(is_default) = fields.default {
            is_default.then_some(Argument::Default).ok_or("`default` can only be true")?
        } else {
            (fields.null == Some(true)).then_some(Argument::Null).ok_or("`null` can only be true")?
        })
    }
}

fn check_keys(keys: &[&str]) -> Result<(), String> {
    let Some((form, companions)) = FORMS.iter().find(|(form, _)| keys.contains(form)) else {
        return Err(format!(
            "an argument needs one of the keys {}",
            FORMS.map(|(form, _)| format!("`{form}`")).join(", ")
        ));
    };
    match keys.iter().find(|key| *key != form && !companions.contains(key)) {
        Some(key) => Err(format!("`{key}` does not go with `{form}`")),
        None => Ok(()),
    }
}

/// A value of a type such as `float4`.
pub(super) fn scalar(name: &str, value: Option<Data>) -> Result<Argument, String> {
    let (element, lanes) = name.split_at(name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
    let element = Scalar::from_name(element).filter(|_| ["", "2", "3", "4", "8", "16"].contains(&lanes));
    let element =
        element.ok_or_else(|| format!("`{name}` is not a scalar or vector type, such as `uint` or `float4`"))?;
    let Some(Data::Numbers(numbers)) = value else {
        return Err("`scalar` needs a `value`: a number, or one for each lane".into());
    };
    Ok(Argument::Value { element: Some(element), bytes: element.encode_vector(lanes.parse().unwrap_or(1), &numbers)? })
}

/// A value that is given as its bytes, in hexadecimal.
pub(super) fn bytes(hex: &str) -> Result<Argument, String> {
    let digits: Option<Vec<u32>> =
        hex.chars().filter(|letter| !letter.is_whitespace()).map(|letter| letter.to_digit(16)).collect();
    let digits = digits
        .filter(|digits| digits.len().is_multiple_of(2))
        .ok_or("`bytes` needs two hexadecimal digits for each byte")?;
    let bytes = digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect();
    Ok(Argument::Value { element: None, bytes })
}
