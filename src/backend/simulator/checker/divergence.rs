//! Finds barriers that only a part of a group reaches.

use super::Moment;
use super::findings::Findings;
use crate::backend::FindingKind;
use crate::backend::simulator::group::Group;
use crate::backend::simulator::lanes::{Lane, by_sub_group};
use crate::backend::simulator::program::{Address, Register};
use crate::compiler::ir::{Op, Scope};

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

    /// `what` is something that all work-items of the scope must reach together.
    pub fn meet(&self, scope: Scope, what: &str, moment: &Moment, findings: &mut Findings) {
        let (size, unit) = match scope {
            Scope::WorkGroup => (moment.group.size(), "work-group"),
            Scope::SubGroup => (moment.group.sub_group_size, "sub-group"),
        };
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
                    "waits at a {what} that only {} of the {expected} work-items of its {unit} reach, because of the \
                     condition on line {}: let all of them reach it, and guard only the work around it",
                    present.len(),
                    moment.line_of(parting),
                );
                let other = moment.lane_at(parting, absent, &format!("goes another way here, and misses the {what}"));
                (moment.lane_at(moment.site, present[0], &predicate), vec![other])
            });
        }
    }
}
