//! A row of `clGetDeviceInfo`: when it applies, where its answer comes from, and how clinfo shows it.

use super::{Answer, DEVICE_QUERIES, Type};
use crate::Profile;

type Condition = fn(&Profile) -> bool;

pub struct DeviceQuery {
    pub name: &'static str,
    pub code: u32,
    pub ty: Type,
    /// What clinfo shows to people, with two spaces for each level of indentation. Empty if another row shows it.
    pub label: &'static str,
    pub style: Style,
    /// The label and the text of a line that people are shown first.
    pub heading: Option<(&'static str, &'static str)>,
    /// The field of the profile that the answer is computed from. If there is none, the profile's `info` may override
    /// the answer.
    pub field: Option<&'static str>,
    is_answered: Condition,
    is_listed: Condition,
    getter: Getter,
}

/// How clinfo shows a value to people, beyond what its type says.
#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    /// Also in the raw form.
    Hex,
    Suffix(&'static str),
    /// Bytes, and the same scaled.
    Memory,
    /// Several amounts in KiB.
    Kibibytes,
    Bits,
    /// Sizes joined by `x`.
    Extent,
    /// A line for each bit of a mask, under this text.
    Flags(&'static str),
    /// As `Flags`, for a type that needs this extension. Listed for people even without it.
    Precision(&'static str),
    /// Nanoseconds since 1970.
    Time,
    /// One line for this row and those that have no label.
    Joined(fn(&Profile) -> String),
}

#[derive(Clone, Copy)]
enum Getter {
    Unknown,
    Constant(u64),
    Number(fn(&Profile) -> u64),
    Other(fn(&Profile) -> Answer),
}

impl DeviceQuery {
    pub fn named(name: &str) -> Option<&'static DeviceQuery> {
        DEVICE_QUERIES.iter().find(|query| query.name == name)
    }

    /// `None` if the device's OpenCL version or extensions do not have the query.
    pub fn answer(&self, profile: &Profile) -> Option<Answer> {
        (self.is_answered)(profile).then(|| self.value(profile))
    }

    /// `None` if clinfo would not ask this device.
    pub fn listed_answer(&self, profile: &Profile) -> Option<Answer> {
        (self.is_listed)(profile).then(|| self.value(profile))
    }

    /// Whether the answer is a 0 that stands for a figure that the profile does not give.
    pub fn is_unknown(&self, profile: &Profile) -> bool {
        matches!(self.getter, Getter::Unknown) && !profile.info.contains_key(self.name)
    }

    fn value(&self, profile: &Profile) -> Answer {
        profile.info.get(self.name).and_then(|value| self.ty.read_json(value)).unwrap_or_else(|| match self.getter {
            Getter::Unknown => self.ty.of(0),
            Getter::Constant(number) => self.ty.of(number),
            Getter::Number(getter) => self.ty.of(getter(profile)),
            Getter::Other(getter) => getter(profile),
        })
    }
}

impl Profile {
    /// The answer to the numeric device query with this C name.
    pub fn number(&self, query: &str) -> Option<u64> {
        DeviceQuery::named(query)?.answer(self)?.number()
    }
}

/// A row that every device has, whose answer is 0 or empty unless the profile's `info` gives one.
pub(super) const fn row(name: &'static str, code: u32, ty: Type, label: &'static str) -> DeviceQuery {
    let (style, getter) = (Style::Plain, Getter::Constant(0));
    DeviceQuery {
        name,
        code,
        ty,
        label,
        style,
        heading: None,
        field: None,
        is_answered: |_| true,
        is_listed: |_| true,
        getter,
    }
}

impl DeviceQuery {
    /// The query exists only on devices that meet the condition.
    pub(super) const fn when(self, condition: Condition) -> Self {
        Self { is_answered: condition, is_listed: condition, ..self }
    }

    /// clinfo asks for it only on devices that meet the condition.
    pub(super) const fn listed(self, is_listed: Condition) -> Self {
        Self { is_listed, ..self }
    }

    pub(super) const fn shown(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// clinfo prints this line before the row.
    pub(super) const fn under(self, label: &'static str, text: &'static str) -> Self {
        Self { heading: Some((label, text)), ..self }
    }

    /// The answer, unless the profile's `info` gives one. `or_number` and `or_else` compute it.
    pub(super) const fn or(self, number: u64) -> Self {
        Self { getter: Getter::Constant(number), ..self }
    }

    /// The answer is 0 and marked as unknown, unless `info` gives one.
    pub(super) const fn or_unknown(self) -> Self {
        Self { getter: Getter::Unknown, ..self }
    }

    pub(super) const fn or_number(self, getter: fn(&Profile) -> u64) -> Self {
        Self { getter: Getter::Number(getter), ..self }
    }

    pub(super) const fn or_else(self, getter: fn(&Profile) -> Answer) -> Self {
        Self { getter: Getter::Other(getter), ..self }
    }

    /// The answer is computed from this field of the profile, so `info` may not give it.
    pub(super) const fn number_from(self, field: &'static str, getter: fn(&Profile) -> u64) -> Self {
        Self { field: Some(field), ..self.or_number(getter) }
    }

    pub(super) const fn from(self, field: &'static str, getter: fn(&Profile) -> Answer) -> Self {
        Self { field: Some(field), ..self.or_else(getter) }
    }
}
