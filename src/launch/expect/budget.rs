//! What a launch may cost, and what the checker counted.

use std::sync::Arc;

use serde::Serialize;

use super::Mark;
use super::input::Changes;
use crate::backend::{AccessKind, AccessTrace, Trace, TracedSpace};
use crate::cl::Result;
use crate::device::Profile;
use crate::launch::given::{Given, Path};

const LIMITS: [&str; 5] = ["transactions", "bankConflicts", "atomics", "idleLanes", "ms"];

/// What a checked launch cost in all its dispatches.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MarkedCosts"))]
#[serde(rename_all = "camelCase")]
pub struct Costs {
    /// Of global memory.
    pub transactions: u64,
    /// The cycles of local memory beyond those of the best layout.
    pub bank_conflicts: u64,
    /// The atomic operations on global memory, one for each work-item that makes one.
    pub atomics: u64,
    /// The share of lanes that sit idle while their sub-group runs an instruction, from 0 to 1.
    pub idle_lanes: f64,
}

/// One kind of cost so far, and the place that has most of it.
#[derive(Debug, Default)]
struct Sum {
    total: u64,
    most: u64,
    line: u32,
    advice: String,
}

impl Sum {
    fn add(&mut self, cost: u64, line: u32, advice: &dyn Fn() -> String) {
        self.total += cost;
        if cost > self.most {
            (self.most, self.line, self.advice) = (cost, line, advice());
        }
    }
}

/// Adds up the traces of a launch's dispatches.
#[derive(Debug, Default)]
pub struct Tally {
    transactions: Sum,
    bank_conflicts: Sum,
    atomics: Sum,
    /// One for each lane and instruction.
    idle_lanes: Sum,
    all_lanes: u64,
}

impl Tally {
    pub(in crate::launch) fn add(&mut self, trace: &Trace) {
        for access in &trace.accesses {
            let AccessTrace { place, kind, name, requests, cost, ideal_cost, lanes, worst, .. } = access;
            let (line, verb) = (place.line, kind.verb());
            if access.space == TracedSpace::Local {
                self.bank_conflicts.add(cost.saturating_sub(*ideal_cost), line, &|| {
                    format!(
                        "Line {line} {verb} `{name}` with {}-way conflicts. Which bank does each lane ask?",
                        worst.ways
                    )
                });
                continue;
            }
            // A transaction more for each request comes from a misaligned start, or from a group of several rows.
            self.transactions.add(*cost, line, &|| match *cost > ideal_cost + requests {
                true => format!(
                    "Line {line} {verb} `{name}` in {cost} transactions, where {ideal_cost} would do. \
                     Which address does each lane ask for?"
                ),
                false => format!("Line {line} {verb} `{name}` in {cost} transactions. Could it do so less often?"),
            });
            if *kind == AccessKind::Atomic {
                self.atomics.add(*lanes, line, &|| {
                    format!("Line {line} updates `{name}` {lanes} times. Could work-items combine their values first?")
                });
            }
        }
        let size = f64::from(trace.sub_group_size);
        for activity in &trace.lines {
            let (line, active) = (activity.line, activity.active_lanes);
            self.all_lanes += activity.executions * u64::from(trace.sub_group_size);
            self.idle_lanes.add((activity.executions as f64 * (size - active)).round() as u64, line, &|| {
                format!("Line {line} runs with {} of a sub-group's {size} lanes, on average.", active.round())
            });
        }
    }

    pub(super) fn costs(&self) -> Costs {
        Costs {
            transactions: self.transactions.total,
            bank_conflicts: self.bank_conflicts.total,
            atomics: self.atomics.total,
            idle_lanes: self.idle_lanes.total as f64 / self.all_lanes.max(1) as f64,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Budget {
    transactions: Option<u64>,
    bank_conflicts: Option<u64>,
    atomics: Option<u64>,
    idle_lanes: Option<f64>,
    pub time: Option<TimeLimit>,
}

/// The most that a launch may be predicted to take.
#[derive(Clone, Debug)]
pub(super) struct TimeLimit {
    pub ms: f64,
    pub device: Arc<Profile>,
    /// Makes the launch large enough to fill a GPU. That launch is never run.
    pub size: Option<Changes>,
}

impl Budget {
    /// `device` is the model that the expectation names.
    pub fn read(given: &Given, device: Option<&Arc<Profile>>, path: Path) -> Result<Self> {
        given.check_keys(&[&LIMITS[..], &["size"]].concat(), path)?;
        if LIMITS.iter().all(|limit| given.get(limit).is_none()) {
            return Err(path.error(format!("give any of {}", LIMITS.join(", "))));
        }
        let idle_lanes = given.read("idleLanes", path)?;
        if idle_lanes.is_some_and(|share| !(0.0..1.0).contains(&share)) {
            return Err(path.key("idleLanes").error("give a share from 0 to below 1, such as 0.25"));
        }
        let size = given.get("size").map(|size| Changes::read(size, &[], path.key("size"))).transpose()?;
        let time = match (given.read::<f64>("ms", path)?, device) {
            (None, _) if size.is_some() => return Err(path.key("size").error("it goes only with `ms`")),
            (None, _) => None,
            (Some(ms), Some(device)) if ms > 0.0 => Some(TimeLimit { ms, device: device.clone(), size }),
            (Some(_), Some(_)) => return Err(path.key("ms").error("give a time above 0")),
            (Some(_), None) => return Err(path.key("ms").error("name the model that it is for, as `expect.device`")),
        };
        let (transactions, atomics) = (given.read("transactions", path)?, given.read("atomics", path)?);
        Ok(Self { transactions, bank_conflicts: given.read("bankConflicts", path)?, atomics, idle_lanes, time })
    }

    /// Applies every limit but that on time.
    pub fn judge(&self, tally: &Tally, mark: &mut Mark) {
        let mut exceed = |sum: &Sum, failure: String| {
            mark.failures.push(failure);
            mark.hints.push(sum.advice.clone());
            mark.line.get_or_insert(sum.line);
        };
        for (sum, limit, what) in [
            (&tally.transactions, self.transactions, "transactions of global memory"),
            (&tally.bank_conflicts, self.bank_conflicts, "bank conflicts"),
            (&tally.atomics, self.atomics, "atomic operations on global memory"),
        ] {
            if let Some(limit) = limit.filter(|limit| sum.total > *limit) {
                exceed(sum, format!("The launch has {} {what}, and the budget is {limit}.", sum.total));
            }
        }
        let share = tally.costs().idle_lanes;
        if let Some(limit) = self.idle_lanes.filter(|limit| share > *limit) {
            // Rounded apart, so that the two never read the same.
            let (share, limit) = ((share * 1000.0).ceil() / 10.0, (limit * 1000.0 + 1e-9).floor() / 10.0);
            exceed(
                &tally.idle_lanes,
                format!("The launch leaves {share}% of its lanes idle, and the budget is {limit}%."),
            );
        }
    }
}
