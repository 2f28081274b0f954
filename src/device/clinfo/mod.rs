//! clinfo's report of a device, in its three forms, and profiles made from that report.
//!
//! To print, this module, `human` and `json` walk [`DEVICE_QUERIES`], which has the order, the labels and the
//! conditions. To import, `listing` and `labelled` read a report into each device's answers, `choice` picks a device,
//! and `import` makes its profile.

mod chips;
mod choice;
mod human;
mod import;
mod json;
mod labelled;
mod listing;

use serde::Deserialize;

pub use choice::{choose, import};

use super::Profile;
use super::query::{Answer, DEVICE_QUERIES, DeviceQuery, ICD_SUFFIX, PLATFORM_QUERIES, Style, hex};

/// Where values start, after any prefix of the line.
const VALUE_COLUMN: usize = 50;

/// A form of `clinfo`'s output: its default, that of `--raw`, or that of `--json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ClinfoForm"))]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Human,
    Raw,
    Json,
}

/// What `clinfo`, `clinfo --raw` or `clinfo --json` prints for our platform with this one device.
pub fn print(profile: &Profile, form: Form) -> String {
    match form {
        Form::Human => human::print(profile),
        Form::Raw => print_raw(profile),
        Form::Json => json::print(profile),
    }
}

fn listed(profile: &Profile) -> impl Iterator<Item = (&'static DeviceQuery, Answer)> {
    DEVICE_QUERIES.iter().filter_map(|query| Some((query, query.listed_answer(profile)?)))
}

/// A label that is too long pushes its value to the right.
fn line(depth: usize, label: &str, value: &str) -> String {
    let label = "  ".repeat(depth) + label;
    format!("{label:<width$}  {value}\n", width = VALUE_COLUMN - 2)
}

fn spell(query: &DeviceQuery, answer: &Answer) -> String {
    match (query.style, answer.number()) {
        (Style::Hex, Some(number)) => hex(number),
        _ => query.ty.spell(answer),
    }
}

fn dotted(version: u64) -> String {
    format!("{}.{}.{}", version >> 22, version >> 12 & 0x3ff, version & 0xfff)
}

fn print_raw(profile: &Profile) -> String {
    let platform = PLATFORM_QUERIES.iter().map(|query| line(1, query.name, &query.ty.spell(&query.answer())));
    let platform: Vec<_> = platform.collect();
    let device = listed(profile).map(|(query, answer)| line(1, query.name, &spell(query, &answer)));
    let device: String = device.map(|line| format!("[{ICD_SUFFIX}/0]  {line}")).collect();
    let (count, name, devices) = (line(0, "#PLATFORMS", "1"), &platform[0], line(0, "#DEVICES", "1"));
    format!("{count}{}\n[{ICD_SUFFIX}/*]  {name}[{ICD_SUFFIX}/*]  {devices}{device}", platform.concat())
}
