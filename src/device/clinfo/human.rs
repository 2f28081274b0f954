//! clinfo's report for people.

use super::{VALUE_COLUMN, dotted, line, listed, spell};
use crate::Profile;
use crate::query::{Answer, DEVICE_QUERIES, DeviceQuery, Names, PLATFORM_QUERIES, Style, Type, hex};

const NOTHING: &str = "(n/a)";
/// The last bit of `cl_device_fp_config`, which only single precision has.
const CORRECTLY_ROUNDED: &str = "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT";

pub fn print(profile: &Profile) -> String {
    let platform = PLATFORM_QUERIES.iter().map(|query| {
        // The platform's one plain number is a time.
        let unit = if query.ty == Type::Ulong { "ns" } else { "" };
        row(query.label, &(plain(query.ty, &query.answer()) + unit))
    });
    let platform: Vec<_> = platform.collect();
    let shown = DEVICE_QUERIES.iter().filter(|query| !query.label.is_empty());
    let device: String = shown.map(|query| rows(query, profile)).collect();
    let (platforms, devices) = (line(0, "Number of platforms", "1"), line(0, "Number of devices", "1"));
    format!("{platforms}{}\n{}{devices}{device}{}", platform.concat(), platform[0], unknown(profile))
}

/// A label may be indented further, and a text may have several lines.
fn row(label: &str, text: &str) -> String {
    line(1, label, &text.replace('\n', &format!("\n{:VALUE_COLUMN$}", "")))
}

/// One query, with its heading and its flags.
fn rows(query: &DeviceQuery, profile: &Profile) -> String {
    let is_optional_type = matches!(query.style, Style::Precision(_));
    let Some(answer) = query.listed_answer(profile) else {
        return if is_optional_type { row(query.label, NOTHING) } else { String::new() };
    };
    let mut rows = query.heading.map(|(label, text)| row(label, text)).unwrap_or_default();
    rows += &row(query.label, &text(query, &answer, profile));
    if let (Style::Flags(_) | Style::Precision(_), Type::Mask(names)) = (query.style, query.ty) {
        let bits = names.names.iter().filter(|bit| !(is_optional_type && bit.c_name == CORRECTLY_ROUNDED));
        rows.extend(bits.map(|bit| line(2, bit.label, &yes_or_no(answer.number().unwrap_or(0) & bit.value != 0))));
    }
    rows
}

/// A last line, which clinfo does not print, that lists the rows whose 0 stands for an unknown figure.
fn unknown(profile: &Profile) -> String {
    let unknown = listed(profile).filter(|(query, _)| query.is_unknown(profile));
    match joined(unknown.map(|(query, _)| query.label.trim_start().to_owned()), ", ") {
        labels if labels.is_empty() => labels,
        labels => format!("\n{}", line(0, "Not known, and shown as 0", &labels)),
    }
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
        (Type::Version, _) => format!("{} ({})", hex(number), dotted(number)),
        (Type::Enum(names), _) => label(names, number),
        (Type::Mask(names), _) => joined(names.bits_of(number).map(|bit| bit.label.into()), ", "),
        (Type::Properties(names), Answer::Sizes(values)) => {
            joined(values.iter().map(|value| label(names, *value)), ", ")
        }
        (_, Answer::Sizes(sizes)) => joined(sizes.iter().map(u64::to_string), ", "),
        (_, Answer::NameVersions(list)) => {
            let entry = |(name, version): &(String, u32)| {
                format!("{name:<65}{:>8} ({})", hex((*version).into()), dotted((*version).into()))
            };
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
