//! The forms that an argument takes in a launch.
//!
//! A form with a key such as `buffer` or `scalar` states its own type, and a list of arguments has only those. Under a
//! name, anything else takes its type from the kernel's parameter.

use std::sync::Arc;

use super::given::{Attachment, Given, Path};
use super::image::{ImageSpec, SamplerSpec};
use super::pointers::{Pointers, names_memory};
use super::values::{Census, Description, Flat, Items, Members, Packer, array_of};
use crate::cl::{Error, Number, Result, Scalar, require};
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind, DataType};

/// Far above any device's limit on an argument that is passed by value. A larger one would only fill the host's memory.
const MAX_VALUE_BYTES: u32 = 16 << 20;

#[allow(clippy::large_enum_variant, reason = "most arguments are memory, and all are short-lived")]
pub(crate) enum Argument<'a> {
    Memory(NewMemory<'a>),
    /// `element` is the type that `scalar` states.
    Value {
        element: Option<Scalar>,
        bytes: Vec<u8>,
    },
    Local(u64),
    /// Another argument's name or index.
    SameAs(&'a Given),
    /// One of the launch's `buffers`, and how many bytes into it a CUDA pointer starts.
    Use(&'a str, u64),
    /// A sub-buffer of one of the launch's `buffers`, by its offset and size.
    Part(&'a str, u64, u64),
    Null,
    Sampler(SamplerSpec),
}

/// A buffer or image that the launch declares.
pub(crate) struct NewMemory<'a> {
    /// The type in which it is given, and in which the result has it.
    pub ty: Arc<DataType>,
    /// Whether the launch states that type.
    pub is_typed: bool,
    /// In bytes. Overflow gives `u64::MAX`.
    pub size: u64,
    pub contents: Description<'a>,
    pub image: Option<ImageSpec>,
}

/// Each key that says what an argument is, and the others that may go with it.
const FORMS: [(&str, &[&str]); 9] = [
    ("buffer", &["data", "length", "shape", "fill", "seed", "range"]),
    ("image", ImageSpec::KEYS),
    ("scalar", &["value"]),
    ("bytes", &[]),
    ("local", &[]),
    ("sameAs", &[]),
    ("use", &["offset", "size"]),
    ("null", &[]),
    ("sampler", &[]),
];

impl<'a> Argument<'a> {
    /// `parameter` is present for an argument that is given by name, and `pointers` in a CUDA launch.
    pub fn read(
        given: &'a Given,
        parameter: Option<&Parameter>,
        mut pointers: Option<&mut Pointers>,
        path: Path,
    ) -> Result<Self> {
        if let Some(Given::Text(_)) = given.get("file") {
            return Err(path.key("file").error("data files cannot be read here; give the numbers as `data`"));
        }
        if let Some((pointers, parameter)) = pointers.as_mut().zip(parameter).filter(|_| names_memory(given))
            && matches!(parameter.kind, ArgumentKind::Value(_))
            && let Some(address) = pointers.address_for(&parameter.data_type, given, path)?
        {
            return Ok(Argument::Value { element: None, bytes: address.to_le_bytes().into() });
        }
        match parameter {
            Some(parameter) if !states_form(given, parameter) => Self::by_type(given, parameter, pointers, path),
            _ => Self::by_form(given, parameter, path),
        }
    }

    fn by_form(given: &'a Given, parameter: Option<&Parameter>, path: Path) -> Result<Self> {
        let (form, value) = find_form(given, path)?;
        let at = path.key(form);
        let text =
            || if let Given::Text(text) = value { Ok(text.as_str()) } else { Err(value.unexpected("a string", at)) };
        Ok(match form {
            "buffer" => {
                let contents = Description::from_keys(given, path)?;
                Self::buffer(array_of(value.parse(at)?, &[]), true, contents, path)?
            }
            "image" => Argument::Memory(ImageSpec::declare(given, parameter, path)?),
            "scalar" => scalar(text()?, given.get("value"), path)?,
            "bytes" => Argument::Value { element: None, bytes: from_hex(text()?, path)? },
            "local" => Argument::Local(value.parse(at)?),
            "sameAs" => Argument::SameAs(value),
            "use" => match (given.read("offset", path)?.unwrap_or(0), given.read("size", path)?) {
                (offset, Some(size)) => Argument::Part(text()?, offset, size),
                (offset, None) => Argument::Use(text()?, offset),
            },
            "sampler" => Argument::Sampler(value.parse(at)?),
            "null" if matches!(value, Given::Bool(true)) => Argument::Null,
            _ => return Err(path.error(format!("`{form}` can only be true"))),
        })
    }

    fn by_type(given: &'a Given, parameter: &Parameter, pointers: Option<&mut Pointers>, path: Path) -> Result<Self> {
        let ty = &parameter.data_type;
        match parameter.kind {
            ArgumentKind::Image { .. } => ImageSpec::declare(given, Some(parameter), path).map(Argument::Memory),
            ArgumentKind::Sampler if given.is_object() => given.parse(path).map(Argument::Sampler),
            ArgumentKind::Sampler => Err(given.unexpected(r#"a sampler such as { "filter": "linear" }"#, path)),
            ArgumentKind::Pointer { space: AddressSpace::Local, pointee } => match given.read::<u64>("length", path)? {
                Some(length) if given.entries().len() == 1 && pointee.size > 0 => {
                    Ok(Argument::Local(length.saturating_mul(pointee.size.into())))
                }
                _ => Err(given
                    .unexpected(r#"a size in bytes as { "local": 1024 }, or in elements as { "length": 256 }"#, path)),
            },
            ArgumentKind::Pointer { .. } if matches!(given, Given::Null) => Ok(Argument::Null),
            ArgumentKind::Pointer { .. } => {
                let ty = type_of_array(given, ty).unwrap_or_else(|| ty.clone());
                let contents = Description::read(&ty, given, path)?;
                Self::buffer(ty, false, contents, path)
            }
            ArgumentKind::Value(layout) => {
                let size = ty.size;
                require!(
                    size <= MAX_VALUE_BYTES,
                    INVALID_ARG_SIZE,
                    "`{path}`: {size} bytes are too many to pass by value"
                );
                let value = Description::read(ty, given, path)?;
                let bytes = Packer { seed: 0, may_overflow: false, pointers }.pack(ty, &value, size as usize, path)?;
                let mut bytes = bytes.unwrap_or_default().into_owned();
                // WGSL's `vec3` is passed with the padding that its type leaves out.
                bytes.resize(layout.size as usize, 0);
                Ok(Argument::Value { element: None, bytes })
            }
        }
    }

    fn buffer(ty: Arc<DataType>, is_typed: bool, contents: Description<'a>, path: Path) -> Result<Self> {
        Ok(Argument::Memory(NewMemory { size: contents.size(&ty, path)?, ty, is_typed, contents, image: None }))
    }
}

/// Whether `given` is one of the [`FORMS`]. A struct may have a field called `local` or `use`, which holds no word.
fn states_form(given: &Given, parameter: &Parameter) -> bool {
    let ty = &parameter.data_type;
    let is_local = matches!(parameter.kind, ArgumentKind::Pointer { space: AddressSpace::Local, .. });
    let fields = if is_local { &[] } else { Items::of(ty).map_or(&**ty, |items| items.ty).fields() };
    let is_field = |key: &str| fields.iter().any(|field| field.name == key);
    let is_word = |value: &Given| matches!(value, Given::Text(_)) && value.number().is_none();
    FORMS.iter().any(|(form, companions)| {
        given.get(form).is_some_and(|value| is_word(value) || !is_field(form))
            && given.keys().all(|key| key == *form || companions.contains(&key) || !is_field(key))
    })
}

/// The key that says what the argument is, with its value.
fn find_form<'a>(given: &'a Given, path: Path) -> Result<(&'static str, &'a Given)> {
    let by_name = "to take its type from the kernel, key `args` by name";
    if !given.is_object() {
        let error = given.unexpected(r#"an object such as { "buffer": "float", "length": 1024 }"#, path);
        return Err(Error { message: format!("{}; {by_name}", error.message), ..error });
    }
    let Some((form, companions, value)) = FORMS.iter().find_map(|(form, rest)| Some((*form, rest, given.get(form)?)))
    else {
        let forms = FORMS.map(|(form, _)| format!("`{form}`")).join(", ");
        return Err(path.error(format!("an argument needs one of the keys {forms}; {by_name}")));
    };
    match given.keys().find(|key| *key != form && !companions.contains(key) && given.get(key).is_some()) {
        Some(key) if companions.is_empty() => Err(path.error(format!("`{key}` does not go with `{form}`"))),
        Some(key) => {
            Err(path.error(format!("`{key}` does not go with `{form}`, which takes {}", companions.join(", "))))
        }
        None => Ok((form, value)),
    }
}

/// The type of a typed array, if that is given for a pointer whose type says nothing, as a `void*`.
fn type_of_array(given: &Given, ty: &DataType) -> Option<Arc<DataType>> {
    let Given::Attached(Attachment { element, .. }) = given.get("data").unwrap_or(given) else { return None };
    let Census { slot, has_struct, .. } = Census::of(ty, Members::First);
    (slot.is_none() && !has_struct).then(|| array_of(element.unwrap_or(Scalar::UChar), &[]))
}

/// A value of a type such as `float4`.
fn scalar<'a>(name: &str, value: Option<&Given>, path: Path) -> Result<Argument<'a>> {
    let (element, lanes) = name.split_at(name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
    let element = Scalar::from_name(element).filter(|_| ["", "2", "3", "4", "8", "16"].contains(&lanes));
    let element = element
        .ok_or_else(|| path.error(format!("`{name}` is not a scalar or vector type, such as `uint` or `float4`")))?;
    let flat = value.and_then(Flat::of);
    let flat = flat.ok_or_else(|| path.error("`scalar` needs a `value`: a number, or one for each lane"))?;
    let at = path.key("value");
    let numbers: Vec<Number> =
        (0..flat.len()).map(|index| flat.number(index, at.index(index))).collect::<Result<_>>()?;
    let bytes = element.encode_vector(lanes.parse().unwrap_or(1), &numbers).map_err(|reason| path.error(reason))?;
    Ok(Argument::Value { element: Some(element), bytes })
}

fn from_hex(hex: &str, path: Path) -> Result<Vec<u8>> {
    let digits: Option<Vec<u32>> =
        hex.chars().filter(|letter| !letter.is_whitespace()).map(|letter| letter.to_digit(16)).collect();
    let digits = digits
        .filter(|digits| digits.len().is_multiple_of(2))
        .ok_or_else(|| path.error("`bytes` needs two hexadecimal digits for each byte"))?;
    Ok(digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect())
}
