//! The answers of queries, their C types, and the text that `clinfo --raw` and profiles write them as.

use serde::Serialize;
use serde_json::Value;

use super::Names;

/// An answer, by the way that C stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// `cl_bool`.
    Bool(bool),
    /// `cl_uint`, enumerants and versions included.
    Uint(u32),
    /// `cl_ulong`, masks included.
    Ulong(u64),
    /// `size_t`.
    Size(u64),
    /// An array of `size_t` or `intptr_t`.
    Sizes(Vec<u64>),
    /// `char[]`, without its NUL.
    Text(String),
    /// An array of `cl_name_version`.
    NameVersions(Vec<(String, u32)>),
    /// A struct.
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Uint,
    Ulong,
    Size,
    Sizes,
    Text,
    Version,
    NameVersions,
    Enum(&'static Names),
    Mask(&'static Names),
    Properties(&'static Names),
    /// AMD's place on the PCI bus.
    Topology,
}

const TOPOLOGY_BYTES: usize = 24;
/// Where bus, device and function are in `cl_device_topology_amd`.
const TOPOLOGY_ADDRESS: usize = 21;
const TOPOLOGY_TYPE_PCIE: u8 = 1;

/// `CL_MAKE_VERSION`, of a version written as in `__OPENCL_VERSION__`.
pub(super) const fn version(number: u32) -> u32 {
    (number / 100) << 22 | (number / 10 % 10) << 12
}

impl Answer {
    /// The value of a scalar.
    pub fn number(&self) -> Option<u64> {
        match *self {
            Answer::Bool(value) => Some(value.into()),
            Answer::Uint(value) => Some(value.into()),
            Answer::Ulong(value) | Answer::Size(value) => Some(value),
            _ => None,
        }
    }
}

impl Type {
    pub fn c_name(self) -> String {
        match self {
            Type::Bool => "cl_bool".into(),
            Type::Uint => "cl_uint".into(),
            Type::Ulong => "cl_ulong".into(),
            Type::Size => "size_t".into(),
            Type::Sizes => "size_t[]".into(),
            Type::Text => "char[]".into(),
            Type::Version => "cl_version".into(),
            Type::NameVersions => "cl_name_version[]".into(),
            Type::Enum(names) | Type::Mask(names) => names.c_type.into(),
            Type::Properties(names) => format!("{}[]", names.c_type),
            Type::Topology => "cl_device_topology_amd".into(),
        }
    }

    /// The answer of this type that holds `number`, or an empty one if the type is not a scalar.
    pub fn of(self, number: u64) -> Answer {
        match self {
            Type::Bool => Answer::Bool(number != 0),
            Type::Uint | Type::Version | Type::Enum(_) => Answer::Uint(number.try_into().unwrap_or(u32::MAX)),
            Type::Ulong | Type::Mask(_) => Answer::Ulong(number),
            Type::Size => Answer::Size(number),
            Type::Sizes | Type::Properties(_) => Answer::Sizes(Vec::new()),
            Type::Text => Answer::Text(String::new()),
            Type::NameVersions => Answer::NameVersions(Vec::new()),
            Type::Topology => topology([0; 3]),
        }
    }

    /// Reads a profile's value: a boolean, a number, an array of numbers, or text as [`Type::parse`] takes it.
    pub fn read_json(self, value: &Value) -> Option<Answer> {
        match (self, value) {
            (_, Value::String(text)) => self.parse(text),
            (Type::Bool, _) => value.as_bool().map(Answer::Bool),
            (Type::Sizes, Value::Array(items)) => {
                items.iter().map(Value::as_u64).collect::<Option<_>>().map(Answer::Sizes)
            }
            _ => self.exactly(value.as_u64()?),
        }
    }

    /// The inverse of [`Type::spell`].
    pub fn parse(self, text: &str) -> Option<Answer> {
        let named = |names: &Names| -> Option<Vec<u64>> {
            let words = text.split('|').map(str::trim).filter(|word| !word.is_empty());
            words.map(|word| names.value_of(word).or_else(|| integer(word))).collect()
        };
        match self {
            Type::Text => (!text.contains('\0')).then(|| Answer::Text(text.to_owned())),
            Type::Bool => ["CL_FALSE", "CL_TRUE"].contains(&text.trim()).then(|| Answer::Bool(text.contains("TRUE"))),
            Type::Uint | Type::Ulong | Type::Size | Type::Version => self.exactly(integer(text.trim())?),
            Type::Sizes => text.split_whitespace().map(integer).collect::<Option<_>>().map(Answer::Sizes),
            Type::Enum(names) => names.value_of(text.trim()).map(|value| self.of(value)),
            Type::Mask(names) => Some(self.of(named(names)?.iter().fold(0, |mask, bit| mask | bit))),
            Type::Properties(names) => named(names).map(Answer::Sizes),
            Type::NameVersions => parse_name_versions(text).map(Answer::NameVersions),
            Type::Topology => {
                let mut parts = text.rsplit([' ', ':', '.']).map(|part| u8::from_str_radix(part, 16).ok());
                let (function, device, bus) = (parts.next()??, parts.next()??, parts.next()??);
                Some(topology([bus, device, function]))
            }
        }
    }

    /// The text of `clinfo --raw`.
    pub fn spell(self, answer: &Answer) -> String {
        let number = answer.number().unwrap_or(0);
        let name = |names: &Names, value: u64| names.of(value).map_or(format!("{value:#x}"), |name| name.c_name.into());
        let words = |words: Vec<String>, separator: &str| words.join(separator);
        match (self, answer) {
            (_, Answer::Text(text)) => text.clone(),
            (_, Answer::Bool(value)) => if *value { "CL_TRUE" } else { "CL_FALSE" }.into(),
            (Type::Version, _) => hex(number),
            (Type::Enum(names), _) => name(names, number),
            (Type::Mask(names), _) => words(names.bits_of(number).map(|bit| bit.c_name.into()).collect(), " | "),
            (Type::Properties(names), Answer::Sizes(values)) => {
                words(values.iter().map(|value| name(names, *value)).collect(), " | ")
            }
            (_, Answer::Sizes(sizes)) => words(sizes.iter().map(u64::to_string).collect(), " "),
            (_, Answer::NameVersions(list)) => {
                words(list.iter().map(|(name, version)| format!("{name}:{}", hex((*version).into()))).collect(), " ")
            }
            (_, Answer::Bytes(bytes)) => match bytes.get(TOPOLOGY_ADDRESS..) {
                Some([bus, device, function]) => format!("PCI-E, 0000:{bus:02x}:{device:02x}.{function}"),
                _ => String::new(),
            },
            _ => number.to_string(),
        }
    }

    /// The answer of this type that holds `number`, if the type can hold it.
    fn exactly(self, number: u64) -> Option<Answer> {
        Some(self.of(number)).filter(|answer| answer.number() == Some(number))
    }
}

/// As C's `%#x` prints it.
pub fn hex(number: u64) -> String {
    if number == 0 { "0".into() } else { format!("{number:#x}") }
}

fn integer(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

/// Names may hold spaces, as in `OpenCL C:0x400000 OpenCL C:0x401000`.
fn parse_name_versions(mut text: &str) -> Option<Vec<(String, u32)>> {
    let mut list = Vec::new();
    while !text.trim().is_empty() {
        let (name, rest) = text.split_once(':')?;
        let (number, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        list.push((name.trim().to_owned(), integer(number)?.try_into().ok()?));
        text = rest;
    }
    Some(list)
}

fn topology(address: [u8; 3]) -> Answer {
    let mut bytes = vec![0; TOPOLOGY_BYTES];
    bytes[0] = TOPOLOGY_TYPE_PCIE;
    bytes[TOPOLOGY_ADDRESS..].copy_from_slice(&address);
    Answer::Bytes(bytes)
}
