//! Exercises: compares what a launch gave with what its author expects.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Contents, Outcome, malformed};
use crate::cl::{Number, Result};

/// The outputs that solve an exercise.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Expectation {
    /// What buffers must hold after the launch, by argument index.
    args: Option<BTreeMap<usize, ExpectedBuffer>>,
    /// The lines that the kernel must print, in any order.
    printf: Option<String>,
}

/// What one buffer must hold after a launch. As in a launch, a number that JSON lacks is written as a string.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object such as { "data": [1, 4, 9] }"#)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
struct ExpectedBuffer {
    /// The elements, from the first.
    #[cfg_attr(feature = "typescript", ts(optional, type = "(number | string)[]"))]
    data: Option<Vec<Number>>,
    /// Single elements, by index.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, number | string>"))]
    at: Option<BTreeMap<usize, Number>>,
    /// An element matches within `tolerance × max(1, |expected|)`. The default is 0.
    tolerance: Option<f64>,
}

/// Whether a launch gave what was expected of it.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verdict {
    pub passed: bool,
    /// A sentence for each way in which the result is not as expected.
    pub failures: Vec<String>,
}

impl Expectation {
    /// Gives `None` if `json` states no expectation, since a launch's `expect` may also be a note for people.
    pub fn read(json: Value) -> Result<Option<Self>> {
        if json["args"].is_null() && json["printf"].is_null() {
            return Ok(None);
        }
        let read = serde_path_to_error::deserialize(json);
        read.map(Some).map_err(|error| malformed(&format!("expect.{}", error.path()), error.inner()))
    }

    /// `names` are those of the kernel's arguments.
    pub(super) fn judge(&self, outcome: &Outcome, names: &[String]) -> Verdict {
        let mut failures = Vec::new();
        for (&index, expected) in self.args.iter().flatten() {
            let name = names.get(index).cloned().unwrap_or_else(|| format!("Argument {index}"));
            match outcome.args.get(index).and_then(Option::as_ref) {
                Some(contents) => expected.compare(contents, &name, &mut failures),
                None => failures.push(format!("{name} is not a buffer.")),
            }
        }
        if self.printf.as_ref().is_some_and(|expected| count_lines(expected) != count_lines(&outcome.printf)) {
            failures.push("The printed text is not as expected.".to_owned());
        }
        Verdict { passed: failures.is_empty(), failures }
    }
}

impl ExpectedBuffer {
    fn compare(&self, contents: &Contents, name: &str, failures: &mut Vec<String>) {
        let mut elements = self.at.clone().unwrap_or_default();
        for (index, &number) in self.data.iter().flatten().enumerate() {
            elements.entry(index).or_insert(number);
        }
        for (index, expected) in elements {
            let actual = contents.number(index);
            if !actual.is_some_and(|actual| matches(actual, expected, self.tolerance.unwrap_or(0.0))) {
                let actual = actual.map_or("missing".to_owned(), spell);
                failures.push(format!("{name}[{index}] is {actual}, and should be {}.", spell(expected)));
            }
        }
    }
}

fn matches(actual: Number, expected: Number, tolerance: f64) -> bool {
    // A 64-bit integer can lose digits as a float.
    if let (Number::Integer(integer), 0.0) = (actual, tolerance) {
        return expected.to_integer() == Some(integer);
    }
    let (actual, expected) = (actual.to_float(), expected.to_float());
    if !expected.is_finite() {
        return actual == expected || (actual.is_nan() && expected.is_nan());
    }
    // A `float` holds only the nearest value to a decimal such as 0.1.
    let is_nearest_float = expected.fract() != 0.0 && actual == f64::from(expected as f32);
    is_nearest_float || (actual - expected).abs() <= tolerance * expected.abs().max(1.0)
}

/// Rust would write out every zero of a very large or very small float.
fn spell(number: Number) -> String {
    match number {
        Number::Float(float) if float.is_normal() && !(1e-6..1e21).contains(&float.abs()) => format!("{float:e}"),
        _ => number.to_string(),
    }
}

/// How often each line occurs.
fn count_lines(text: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for line in text.trim_end().split('\n') {
        *counts.entry(line).or_default() += 1;
    }
    counts
}
