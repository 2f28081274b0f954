//! Finds barriers and collective functions that only a part of a group reaches, or reaches with other arguments.

use super::findings::Findings;
use super::view::MachineView;
use crate::FindingKind;
use crate::simulator::group::Group;
use crate::simulator::lanes::{Lane, by_sub_group};
use crate::simulator::program::{Register, StepIndex};
use clscope_compiler::ir::{Agreement, Op, Scope};

pub struct Divergence {
    /// For each lane, the last branch at which the active lanes went different ways. A finding names it as the cause.
    divergent_branches: Vec<StepIndex>,
}

impl Divergence {
    pub fn new(group: &Group) -> Self {
        Self { divergent_branches: vec![0; group.size() as usize] }
    }

    pub fn branch(&mut self, op: &Op, selector: Register, machine: &MachineView) {
        if machine.registers.is_uniform(selector, machine.active) {
            return;
        }
        let arm = |&lane: &Lane| op.arm_for(machine.registers.get(selector, lane));
        let first = machine.active.first().map(arm);
        if matches!(op, Op::If(_)) || machine.active.iter().any(|lane| Some(arm(lane)) != first) {
            machine.active.iter().for_each(|&lane| self.divergent_branches[usize::from(lane)] = machine.site);
        }
    }

    /// Reports each group or sub-group of which only a part is active. `what` names the thing that all must reach, such
    /// as "a barrier".
    pub fn require_all_present(&self, scope: Scope, what: &str, machine: &MachineView, findings: &mut Findings) {
        let (size, unit) = (machine.group.size_of(scope), unit(scope));
        for present in by_sub_group(machine.active, size, |&lane| lane) {
            let first = u32::from(present[0]) / size * size;
            let mut all = first as Lane..(first + size).min(machine.group.size()) as Lane;
            if present.len() == all.len() {
                continue;
            }
            findings.add(FindingKind::BarrierDivergence, [machine.span_of(machine.site); 2], 1, || {
                let expected = all.len();
                let absent = all.find(|lane| present.binary_search(lane).is_err()).unwrap_or_default();
                let branch = self.divergent_branches[usize::from(absent)];
                let description = format!(
                    "waits at {what} that only {} of the {expected} work-items of its {unit} reach, because of the \
                     condition on line {}: let all of them reach it, and guard only the work around it",
                    present.len(),
                    machine.line_of(branch),
                );
                let noun = what.split_once(' ').map_or(what, |(_article, noun)| noun);
                let other =
                    machine.site_of_lane(branch, absent, &format!("goes another way here, and misses the {noun}"));
                (machine.site_of_lane(machine.site, present[0], &description), vec![other])
            });
        }
    }
}

fn unit(scope: Scope) -> &'static str {
    if scope == Scope::WorkGroup { "work-group" } else { "sub-group" }
}

/// The first two active lanes of one group or sub-group whose values differ.
pub fn disagreement<T: PartialEq>(scope: Scope, machine: &MachineView, value: impl Fn(Lane) -> T) -> Option<[Lane; 2]> {
    by_sub_group(machine.active, machine.group.size_of(scope), |&lane| lane)
        .find_map(|lanes| Some([lanes[0], *lanes.iter().find(|&&lane| value(lane) != value(lanes[0]))?]))
}

/// Checks arguments that must be the same throughout the scope. With no `agreement`, they are a barrier's.
pub fn check_agreement(
    scope: Scope,
    agreement: Option<Agreement>,
    arguments: &[Register],
    machine: &MachineView,
    findings: &mut Findings,
) {
    let differing = |&argument| disagreement(scope, machine, |lane| machine.registers.get(argument, lane));
    let Some([first, different]) = arguments.iter().find_map(differing) else { return };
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
    findings.add(kind, [machine.span_of(machine.site); 2], 1, || {
        let (other, unit) = (machine.name_of(first), unit(scope));
        let description = format!("{action} than {other} does, where the whole {unit} must agree: {advice}");
        (machine.site_of_lane(machine.site, different, &description), Vec::new())
    });
}
