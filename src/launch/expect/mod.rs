//! What a launch should give, and the verdict on what it gave.
//!
//! This file reads `expect`. `verdict` applies it to an outcome, and `compare` to one buffer. Every key is either
//! checked or refused, and an expectation that could not fail is refused too.

mod alike;
mod compare;
mod verdict;

use super::given::{Given, Path};
use crate::backend::{FindingKind, Trace, TracedSpace};
use crate::cl::Result;
pub(crate) use alike::first_difference;
pub(super) use verdict::Target;
pub use verdict::Verdict;

/// The keys that make `expect` an expectation. Without any, it is a note for people.
pub const EXPECT_FIELDS: [&str; 7] = ["args", "printf", "stdout", "findings", "clean", "budget", "reference"];
/// The keys that may go with those.
const OTHER_FIELDS: [&str; 2] = ["tolerance", "about"];

#[derive(Debug)]
pub struct Expectation {
    /// An object keyed by argument. Each entry has passed [`check_buffer`].
    args: Given,
    /// For an entry of `args` that has none, and for the reference.
    tolerance: Option<f64>,
    printf: Option<String>,
    stdout: Option<String>,
    findings: Option<Vec<ExpectedFinding>>,
    clean: Option<bool>,
    budget: Option<Costs<Option<u64>>>,
    pub(super) reference: Option<String>,
}

#[derive(Debug)]
struct ExpectedFinding {
    /// Without it, any error will do.
    kind: Option<FindingKind>,
    /// Without them, any line will do.
    lines: Option<Vec<u64>>,
}

/// What a checked launch cost in all its dispatches, or what it may cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Costs<T = u64> {
    /// Of global memory.
    pub transactions: T,
    /// The cycles of local memory beyond those of the best layout.
    pub bank_conflicts: T,
}

impl Costs {
    /// Adds one dispatch.
    pub(super) fn add(&mut self, trace: &Trace) {
        for access in &trace.accesses {
            match access.space {
                TracedSpace::Global => self.transactions += access.cost,
                TracedSpace::Local => self.bank_conflicts += access.cost.saturating_sub(access.ideal_cost),
            }
        }
    }
}

impl Expectation {
    /// Whether `given` has any of [`EXPECT_FIELDS`].
    pub(super) fn is_stated(given: &Given) -> bool {
        EXPECT_FIELDS.iter().any(|key| given.get(key).is_some())
    }

    /// Reads the `expect` of a whole program, which has no buffers to compare.
    pub fn of_program(json: &[u8]) -> Result<Self> {
        let given: Given = super::Json::decode(json)?.read()?;
        given.check_keys(&["stdout", "clean", "findings", "about"], Path::Root("expect"))?;
        Self::read(given)
    }

    pub(super) fn read(given: Given) -> Result<Self> {
        let path = Path::Root("expect");
        given.check_keys(&[&EXPECT_FIELDS[..], &OTHER_FIELDS].concat(), path)?;
        let budget = given.get("budget").map(|budget| read_budget(budget, path.key("budget"))).transpose()?;
        let mut expectation = Self {
            args: Given::Null,
            tolerance: read_tolerance(&given, path)?,
            printf: given.read("printf", path)?,
            stdout: given.read("stdout", path)?,
            findings: given.get("findings").map(|list| read_findings(list, path.key("findings"))).transpose()?,
            clean: given.read("clean", path)?,
            budget,
            reference: given.read("reference", path)?,
        };
        if let Given::Object(entries) = given {
            expectation.args = entries.into_iter().find(|(key, _)| key == "args").unwrap_or_default().1;
        }
        let path = path.key("args");
        if !matches!(expectation.args, Given::Null | Given::Object(_)) {
            return Err(expectation.args.unexpected("an object keyed by argument", path));
        }
        expectation.args.entries().iter().try_for_each(|(key, buffer)| check_buffer(buffer, path.key(key)))?;
        let Self { args, printf, stdout, reference, .. } = &expectation;
        if args.entries().is_empty()
            && [printf, stdout, reference].iter().all(|it| it.is_none())
            && !expectation.needs_check()
        {
            return Err(
                Path::Root("expect").error(format!("it checks nothing; give any of {}", EXPECT_FIELDS.join(", ")))
            );
        }
        Ok(expectation)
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

fn read_budget(given: &Given, path: Path) -> Result<Costs<Option<u64>>> {
    given.check_keys(&["transactions", "bankConflicts"], path)?;
    let budget =
        Costs { transactions: given.read("transactions", path)?, bank_conflicts: given.read("bankConflicts", path)? };
    budget
        .transactions
        .or(budget.bank_conflicts)
        .map(|_| budget)
        .ok_or_else(|| path.error("give `transactions` or `bankConflicts`"))
}
