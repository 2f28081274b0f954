//! What a launch should give, and the verdict on what it gave.
//!
//! This file reads `expect`, with its further `input`s, its `budget` and its `reference`. `verdict` applies it to an
//! outcome, `compare` to one buffer and `time` to a prediction, and they write a `mark`. Every key is either checked or
//! refused, and an expectation that could not fail is refused too.

mod alike;
mod budget;
mod compare;
mod input;
mod mark;
mod reference;
mod time;
mod verdict;

use std::sync::Arc;

use self::budget::Budget;
use self::input::Input;
use super::given::{Given, Path};
use crate::backend::FindingKind;
use crate::cl::Result;
use crate::device::Profile;
pub(crate) use alike::first_difference;
pub use budget::{Costs, Tally};
pub use mark::{Mark, Verdict};
pub(super) use reference::{Outcomes, Reference};
pub(super) use verdict::Target;

/// The keys that make `expect` an expectation. Without any, it is a note for people.
pub const EXPECT_FIELDS: [&str; 8] = ["args", "printf", "stdout", "findings", "clean", "budget", "reference", "inputs"];
/// The keys that may go with those.
const OTHER_FIELDS: [&str; 4] = ["tolerance", "device", "intendedRaces", "about"];

#[derive(Clone, Debug)]
pub struct Expectation {
    /// An object keyed by argument. Each entry has passed [`check_buffer`].
    args: Given,
    /// For an entry of `args` that has none, and for the reference.
    tolerance: Option<f64>,
    printf: Option<String>,
    stdout: Option<String>,
    findings: Option<Vec<ExpectedFinding>>,
    clean: Option<bool>,
    /// Whether the program may say that a race is intended, and so keep it from the checker.
    intended_races: Option<bool>,
    budget: Option<Budget>,
    /// The fewest kernels that a whole program must launch.
    launches: Option<usize>,
    pub(super) reference: Option<Reference>,
    /// The model that marks, wherever the launch runs.
    pub(super) device: Option<Arc<Profile>>,
    pub(super) inputs: Vec<Input>,
}

#[derive(Clone, Debug)]
struct ExpectedFinding {
    /// Without it, any error will do.
    kind: Option<FindingKind>,
    /// Without them, any line will do.
    lines: Option<Vec<u64>>,
}

impl Expectation {
    /// Whether `given` has any of [`EXPECT_FIELDS`].
    pub(super) fn is_stated(given: &Given) -> bool {
        EXPECT_FIELDS.iter().any(|key| given.get(key).is_some())
    }

    /// Reads the `expect` of a whole program, which has no buffers to compare.
    pub fn of_program(json: &[u8]) -> Result<Self> {
        let given: Given = super::Json::decode(json)?.read()?;
        let path = Path::Root("expect");
        given.check_keys(&["stdout", "clean", "findings", "launches", "intendedRaces", "about"], path)?;
        Self::read_keys(given, None, path)?.unless_empty()
    }

    pub(super) fn read(given: Given) -> Result<Self> {
        let path = Path::Root("expect");
        given.check_keys(&[&EXPECT_FIELDS[..], &OTHER_FIELDS].concat(), path)?;
        let (device, inputs) = (read_model(&given, path)?, given.get("inputs").cloned());
        let mut expectation = Self::read_keys(given, device, path)?;
        if let Some(inputs) = inputs {
            // Several inputs make it an exercise, and the right values may come by luck, as from a race.
            expectation.clean = expectation.clean.or(expectation.findings.is_none().then_some(true));
            expectation.intended_races.get_or_insert(false);
            expectation.inputs = Input::read_all(&inputs, &expectation, path.key("inputs"))?;
        }
        expectation.unless_empty()
    }

    /// Reads all but `inputs` and `device`. The caller has refused the keys that it does not allow.
    fn read_keys(given: Given, device: Option<Arc<Profile>>, path: Path) -> Result<Self> {
        let budget = given.get("budget").map(|budget| Budget::read(budget, device.as_ref(), path.key("budget")));
        let mut expectation = Self {
            args: Given::Null,
            tolerance: read_tolerance(&given, path)?,
            printf: given.read("printf", path)?,
            stdout: given.read("stdout", path)?,
            findings: given.get("findings").map(|list| read_findings(list, path.key("findings"))).transpose()?,
            clean: given.read("clean", path)?,
            intended_races: given.read("intendedRaces", path)?,
            budget: budget.transpose()?,
            launches: given.read("launches", path)?,
            reference: given.get("reference").map(|it| Reference::read(it, path.key("reference"))).transpose()?,
            device,
            inputs: Vec::new(),
        };
        if let Given::Object(entries) = given {
            expectation.args = entries.into_iter().find(|(key, _)| key == "args").unwrap_or_default().1;
        }
        let path = path.key("args");
        if !matches!(expectation.args, Given::Null | Given::Object(_)) {
            return Err(expectation.args.unexpected("an object keyed by argument", path));
        }
        expectation.args.entries().iter().try_for_each(|(key, buffer)| check_buffer(buffer, path.key(key)))?;
        Ok(expectation)
    }

    fn unless_empty(self) -> Result<Self> {
        if self.states_output() || self.reference.is_some() || self.launches.is_some() || self.needs_check() {
            return Ok(self);
        }
        Err(Path::Root("expect").error(format!("it checks nothing; give any of {}", EXPECT_FIELDS.join(", "))))
    }

    /// Whether it spells out any value or printed line.
    fn states_output(&self) -> bool {
        !self.args.entries().is_empty() || self.printf.is_some() || self.stdout.is_some()
    }

    /// Whether only the checker can tell if it is met.
    pub fn needs_check(&self) -> bool {
        self.clean == Some(true) || self.findings.is_some() || self.budget.is_some()
    }
}

fn check_buffer(given: &Given, path: Path) -> Result<()> {
    if !given.is_object() {
        return Err(given.unexpected(r#"an object such as { "data": [1, 4, 9] }"#, path));
    }
    // A result's `shape` may come along with its `data`.
    given.check_keys(&["data", "at", "tolerance", "shape"], path)?;
    read_tolerance(given, path)?;
    given.read::<Vec<u64>>("shape", path)?;
    let at = given.get("at");
    if let Some(at) = at.filter(|at| !at.is_object() || at.keys().any(|key| key.parse::<usize>().is_err())) {
        return Err(at.unexpected(r#"an object keyed by index, such as { "3": 16 }"#, path.key("at")));
    }
    if given.get("data").is_none() && at.is_none_or(|at| at.entries().is_empty()) {
        return Err(path.error("give all elements as `data`, or some as `at`"));
    }
    Ok(())
}

fn read_tolerance(given: &Given, path: Path) -> Result<Option<f64>> {
    match given.get("tolerance") {
        None => Ok(None),
        Some(Given::Number(number)) if number.to_float() >= 0.0 => Ok(Some(number.to_float())),
        Some(other) => Err(other.unexpected("a number, 0 or more", path.key("tolerance"))),
    }
}

fn read_findings(given: &Given, path: Path) -> Result<Vec<ExpectedFinding>> {
    let Given::List(items) = given else { return Err(given.unexpected("a list of findings", path)) };
    let read = |(index, item): (usize, &Given)| {
        let path = path.index(index);
        item.check_keys(&["kind", "lines"], path)?;
        Ok(ExpectedFinding { kind: item.read("kind", path)?, lines: item.read("lines", path)? })
    };
    items.iter().enumerate().map(read).collect()
}

/// The model that `given` names as its `device`.
fn read_model(given: &Given, path: Path) -> Result<Option<Arc<Profile>>> {
    let id: Option<String> = given.read("device", path)?;
    id.map(|id| Profile::model(&id).map_err(|error| path.key("device").error(error))).transpose()
}
