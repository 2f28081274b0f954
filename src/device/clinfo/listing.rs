//! Reading clinfo's report, in any of its forms, into the answers of each device.

use std::collections::BTreeMap;

use serde_json::Value;

use super::labelled;
use crate::DeviceError;
use crate::query::{Answer, DeviceQuery, Type};
use clscope_base::sort::collect_ordered;
use clscope_base::text;

/// The rows of one device that we know, by C name. A query that failed has none.
#[derive(Default)]
pub struct Listing(pub BTreeMap<&'static str, Answer>);

impl Listing {
    pub fn number(&self, name: &str) -> Option<u64> {
        self.0.get(name)?.number()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        let Answer::Text(text) = self.0.get(name)? else { return None };
        Some(text)
    }

    pub fn sizes(&self, name: &str) -> Option<&[u64]> {
        let Answer::Sizes(sizes) = self.0.get(name)? else { return None };
        Some(sizes)
    }

    pub fn required(&self, name: &str) -> Result<u64, DeviceError> {
        self.number(name).ok_or_else(|| self.lacks(name))
    }

    pub fn lacks(&self, name: &str) -> DeviceError {
        let device = self.text("CL_DEVICE_NAME").unwrap_or("a device");
        DeviceError::Import(format!("{device} has no readable `{name}`; paste the whole output"))
    }
}

/// The devices in a report. It is an error if there are none.
pub fn read(text: &str) -> Result<Vec<Listing>, DeviceError> {
    let text = &text::plain_output(text);
    // Drivers print warnings before the report, and people paste the command with it. Tools sort its keys.
    let first_key = ["\"platforms\"", "\"devices\""].iter().filter_map(|key| text.find(key)).min();
    let json_start = first_key.and_then(|key| text[..key].rfind('{'));
    let mut listings = json_start.map_or_else(|| Ok(read_raw(text)), |start| read_json(&text[start..]))?;
    if listings.is_empty() {
        listings = labelled::read(text);
    }
    if listings.is_empty() {
        return Err(DeviceError::Import("it lists no device; expected the whole output of `clinfo`".into()));
    }
    Ok(listings)
}

/// A line without its indentation, and without any line number or `>` that was pasted with it.
pub fn unindented(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t.:|>".contains(c))
}

/// Whether clinfo printed this in place of a value.
pub fn is_failure(value: &str) -> bool {
    value.starts_with('<') && value.contains(": error")
}

fn read_raw(text: &str) -> Vec<Listing> {
    let mut listings: Vec<Listing> = Vec::new();
    for line in text.lines() {
        let line = unindented(line);
        let row = line.strip_prefix('[').and_then(|tagged| tagged.split_once(']')).map_or(line, |(_, row)| row);
        let (name, value) = row.trim_start().split_once([' ', '\t']).unwrap_or((row.trim(), ""));
        let Some(query) = DeviceQuery::named(name) else { continue };
        if name == "CL_DEVICE_NAME" {
            listings.push(Listing::default());
        }
        let value = Some(value.trim_start()).filter(|value| !is_failure(value));
        if let (Some(listing), Some(answer)) = (listings.last_mut(), value.and_then(|value| query.ty.parse(value))) {
            listing.0.insert(query.name, answer);
        }
    }
    listings
}

fn read_json(text: &str) -> Result<Vec<Listing>, DeviceError> {
    let text = &without_handles(text);
    let document = serde_json::Deserializer::from_str(text).into_iter::<Value>().next().unwrap_or(Ok(Value::Null));
    let document =
        document.map_err(|error| DeviceError::Import(format!("it is not JSON: {}", text::json_fault(text, &error))))?;
    let platforms = document["devices"].as_array().into_iter().flatten();
    let devices = platforms.filter_map(|platform| platform["online"].as_array()).flatten().filter_map(Value::as_object);
    let answer = |(name, value): (&String, &Value)| {
        // Its entries all have one key, so a JSON reader keeps only the last.
        let query = DeviceQuery::named(name).filter(|query| query.name != "CL_DEVICE_OPENCL_C_ALL_VERSIONS")?;
        Some((query.name, json_answer(query.ty, value)?))
    };
    Ok(devices.map(|device| Listing(collect_ordered(device.iter().filter_map(answer)))).collect())
}

/// clinfo prints the handles of a GPU's peers in hexadecimal, which is not JSON. This replaces each by a decimal number
/// of the same length, so that the positions in errors stay right.
fn without_handles(json: &str) -> String {
    let (mut in_string, mut in_handle, mut previous) = (false, false, ' ');
    let mut text = String::with_capacity(json.len());
    for letter in json.chars() {
        let is_escaped = previous == '\\';
        if letter == '"' && !is_escaped {
            in_string = !in_string;
        }
        if !in_string && (previous, letter) == ('0', 'x') {
            // A number in JSON may not start with 0.
            text.pop();
            text.push('1');
            in_handle = true;
        }
        in_handle &= letter.is_ascii_alphanumeric();
        text.push(if in_handle { '1' } else { letter });
        previous = if is_escaped { ' ' } else { letter };
    }
    text
}

fn json_answer(ty: Type, value: &Value) -> Option<Answer> {
    // Some versions of clinfo have spaces around the key.
    let raw = |value: &Value| value.get("raw").or(value.get(" raw "))?.as_u64();
    match (ty, value) {
        (Type::NameVersions, Value::Object(entries)) => {
            let entry = |(name, entry): (&String, &Value)| Some((name.clone(), raw(entry)?.try_into().ok()?));
            entries.iter().map(entry).collect::<Option<_>>().map(Answer::NameVersions)
        }
        (Type::Properties(_), Value::Array(_)) => json_names(ty, value),
        // The names leave out bits that mean nothing for the query, as the other forms do.
        (Type::Mask(names), Value::Object(_)) => json_names(ty, value.get(names.json_key)?),
        (_, Value::Object(_)) => ty.read_json(&raw(value)?.into()),
        _ => ty.read_json(value),
    }
}

fn json_names(ty: Type, names: &Value) -> Option<Answer> {
    ty.parse(&names.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join("|"))
}
