//! clinfo's report for people.

use serde::Serialize;

use super::{VALUE_COLUMN, dotted, line, spell};
use crate::device::Profile;
use crate::device::query::{Answer, DEVICE_QUERIES, DeviceQuery, Names, PLATFORM_QUERIES, Style, Type};

const NOTHING: &str = "(n/a)";
/// The last bit of `cl_device_fp_config`, which only single precision has.
const CORRECTLY_ROUNDED: &str = "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    /// The C name. Absent for a heading or a flag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'static str>,
    pub label: &'static str,
    pub depth: usize,
    /// It may have several lines.
    pub text: String,
    /// Whether the value is a default, because the profile does not give it.
    pub assumed: bool,
}

pub(super) fn print(profile: &Profile) -> String {
    let indented =
        |depth, label, text: &str| line(depth, label, &text.replace('\n', &format!("\n{:VALUE_COLUMN$}", "")));
    let platform = PLATFORM_QUERIES.iter().map(|query| {
        // The platform's one plain number is a time.
        let unit = if query.ty == Type::Ulong { "ns" } else { "" };
        indented(1, query.label, &(plain(query.ty, &query.answer()) + unit))
    });
    let platform: Vec<_> = platform.collect();
    let device: String = rows(profile).iter().map(|row| indented(row.depth + 1, row.label, &row.text)).collect();
    let (platforms, devices) = (line(0, "Number of platforms", "1"), line(0, "Number of devices", "1"));
    format!("{platforms}{}\n{}{devices}{device}", platform.concat(), platform[0])
}

/// The device's part of the report.
pub fn rows(profile: &Profile) -> Vec<Row> {
    let mut rows = Vec::new();
    for query in DEVICE_QUERIES.iter().filter(|query| !query.label.is_empty()) {
        let label = query.label.trim_start();
        let (depth, assumed) = ((query.label.len() - label.len()) / 2, query.is_assumed(profile));
        let row = |text| Row { name: Some(query.name), label, depth, text, assumed };
        let Some(answer) = query.listed_answer(profile) else {
            rows.extend(
                matches!(query.style, Style::Precision(_)).then(|| Row { assumed: false, ..row(NOTHING.into()) }),
            );
            continue;
        };
        rows.extend(query.heading.map(|(label, text)| Row {
            name: None,
            label,
            depth: 0,
            text: text.into(),
            assumed: false,
        }));
        rows.push(row(text(query, &answer, profile)));
        if let (Style::Flags(_) | Style::Precision(_), Type::Mask(names)) = (query.style, query.ty) {
            let is_single = matches!(query.style, Style::Flags(_));
            rows.extend(names.names.iter().filter(|bit| is_single || bit.c_name != CORRECTLY_ROUNDED).map(|bit| Row {
                name: None,
                label: bit.label,
                depth: depth + 1,
                text: yes_or_no(answer.number().unwrap_or(0) & bit.value != 0),
                assumed,
            }));
        }
    }
    rows
}

fn text(query: &DeviceQuery, answer: &Answer, profile: &Profile) -> String {
    let number = answer.number().unwrap_or(0);
    match (query.style, answer) {
        (Style::Hex, _) => spell(query, answer),
        (Style::Suffix(unit), _) => format!("{number}{unit}"),
        (Style::Memory, _) if number > 1024 => format!("{number} ({})", scaled(number)),
        (Style::Kibibytes, Answer::Sizes(sizes)) => {
            joined(sizes.iter().map(|size| format!("{size} ({})", scaled(size.saturating_mul(1024)))), " ")
        }
        (Style::Bits, _) => format!("{number} bits ({} bytes)", number / 8),
        (Style::Extent, Answer::Sizes(sizes)) => joined(sizes.iter().map(u64::to_string), "x"),
        (Style::Flags(text), _) => text.to_owned(),
        (Style::Precision(extension), _) => format!("({extension})"),
        // clinfo adds the date, in the machine's time zone. We give it in UTC, for the one offset that ROCm has.
        (Style::Time, _) => format!("{number}ns{}", if number == 0 { " (Thu Jan  1 00:00:00 1970)" } else { "" }),
        (Style::Joined(text), _) => text(profile),
        _ => plain(query.ty, answer),
    }
}

fn plain(ty: Type, answer: &Answer) -> String {
    let number = answer.number().unwrap_or(0);
    let label =
        |names: &Names, value: u64| names.of(value).map_or_else(|| format!("{value:#x}"), |name| name.label.into());
    let text = match (ty, answer) {
        (_, Answer::Bool(value)) => yes_or_no(*value),
        (Type::Version, _) => format!("{number:#x} ({})", dotted(number)),
        (Type::Enum(names), _) => label(names, number),
        (Type::Mask(names), _) => joined(names.bits_of(number).map(|bit| bit.label.into()), ", "),
        (Type::Properties(names), Answer::Sizes(values)) => {
            joined(values.iter().map(|value| label(names, *value)), ", ")
        }
        (_, Answer::Sizes(sizes)) => joined(sizes.iter().map(u64::to_string), ", "),
        (_, Answer::NameVersions(list)) => {
            let entry =
                |(name, version): &(String, u32)| format!("{name:<65}{version:#8x} ({})", dotted((*version).into()));
            joined(list.iter().map(entry), "\n")
        }
        _ => ty.spell(answer),
    };
    if text.is_empty() { NOTHING.into() } else { text }
}

fn yes_or_no(value: bool) -> String {
    if value { "Yes" } else { "No" }.into()
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

/// As C's `%.4g` prints it, in the largest unit that leaves more than 1.
fn scaled(bytes: u64) -> String {
    let (mut amount, mut units) = (bytes as f64, &["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][..]);
    while amount > 1024.0 {
        (amount, units) = (amount / 1024.0, &units[1..]);
    }
    let decimals = 3 - (amount as u64).max(1).ilog10() as usize;
    let digits = format!("{amount:.decimals$}");
    let digits = if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{digits}{}", units[0])
}
