//! Finds barriers and collective functions that only a part of a group reaches, or reaches with other arguments.

use super::Moment;
use super::findings::Findings;
use crate::FindingKind;
use crate::simulator::group::Group;
use crate::simulator::lanes::{Lane, by_sub_group};
use crate::simulator::program::{Address, Register};
use clscope_compiler::ir::{Agreement, Op, Scope};

pub struct Divergence {
    /// For each lane, the last branch at which its companions did not all go its way.
    partings: Vec<Address>,
}

impl Divergence {
    pub fn new(group: &Group) -> Self {
        Self { partings: vec![0; group.size() as usize] }
    }

    pub fn branch(&mut self, op: &Op, selector: Register, moment: &Moment) {
        let arm = |&lane: &Lane| op.arm_for(moment.registers.get(selector, lane));
        let first = moment.active.first().map(arm);
        if moment.active.iter().any(|lane| Some(arm(lane)) != first) {
            moment.active.iter().for_each(|&lane| self.partings[usize::from(lane)] = moment.site);
        }
    }

    /// `what` is something that all work-items of the scope must reach together, with its article.
    pub fn meet(&self, scope: Scope, what: &str, moment: &Moment, findings: &mut Findings) {
        let (size, unit) = (moment.group.size_of(scope), unit(scope));
        for present in by_sub_group(moment.active, size, |&lane| lane) {
            let first = u32::from(present[0]) / size * size;
            let mut all = first as Lane..(first + size).min(moment.group.size()) as Lane;
            if present.len() == all.len() {
                continue;
            }
            findings.add(FindingKind::BarrierDivergence, [moment.span_of(moment.site); 2], 1, || {
                let expected = all.len();
                let absent = all.find(|lane| present.binary_search(lane).is_err()).unwrap_or_default();
                let parting = self.partings[usize::from(absent)];
                let predicate = format!(
                    "waits at {what} that only {} of the {expected} work-items of its {unit} reach, because of the \
                     condition on line {}: let all of them reach it, and guard only the work around it",
                    present.len(),
                    moment.line_of(parting),
                );
                let noun = what.split_once(' ').map_or(what, |(_article, noun)| noun);
                let other = moment.lane_at(parting, absent, &format!("goes another way here, and misses the {noun}"));
                (moment.lane_at(moment.site, present[0], &predicate), vec![other])
            });
        }
    }
}

fn unit(scope: Scope) -> &'static str {
    if scope == Scope::WorkGroup { "work-group" } else { "sub-group" }
}

/// The first two active lanes of one group or sub-group whose values differ.
pub fn disagreement<T: PartialEq>(scope: Scope, moment: &Moment, value: impl Fn(Lane) -> T) -> Option<[Lane; 2]> {
    by_sub_group(moment.active, moment.group.size_of(scope), |&lane| lane)
        .find_map(|lanes| Some([lanes[0], *lanes.iter().find(|&&lane| value(lane) != value(lanes[0]))?]))
}

/// Checks arguments that must be the same throughout the scope. With no `agreement`, they are a barrier's.
pub fn check_agreement(
    scope: Scope,
    agreement: Option<Agreement>,
    arguments: &[Register],
    moment: &Moment,
    findings: &mut Findings,
) {
    let differing = |&argument| disagreement(scope, moment, |lane| moment.registers.get(argument, lane));
    let Some([first, odd]) = arguments.iter().find_map(differing) else { return };
    let (action, advice) = match agreement {
        None => {
            ("gives a barrier other flags or another scope", "pass the flags of every memory that any of them needs")
        }
        Some(Agreement::BroadcastId) => ("broadcasts from another id", "to swap values, use a shuffle or local memory"),
        Some(Agreement::Ballot) => {
            ("passes another ballot", "use sub_group_ballot_bit_extract for a ballot of its own")
        }
        Some(Agreement::BlockAddress) => ("names another block", "pass the start of the whole block"),
    };
    let kind = if agreement.is_some() { FindingKind::UndefinedBehaviour } else { FindingKind::BarrierDivergence };
    findings.add(kind, [moment.span_of(moment.site); 2], 1, || {
        let (other, unit) = (moment.name_of(first), unit(scope));
        let predicate = format!("{action} than {other} does, where the whole {unit} must agree: {advice}");
        (moment.lane_at(moment.site, odd, &predicate), Vec::new())
    });
}
