//! CUDA's rule for `__syncthreads` and the `_sync` functions: each waits for the threads that it names, unless they exit.
//!
//! The simulator runs the ways of a branch one after the other, so it cannot wait. It notes who was absent and goes on.
//! That is right if they only exit. If one later reaches another meeting, a GPU would have paired the two or hung, so the
//! run fails. A check reports that, and also an absent thread that goes on to use memory.

use super::group::Group;
use super::lanes::{Lane, by_sub_group};
use super::machine::Machine;
use super::program::{Register, StepIndex};
use crate::{Failure, FailureKind};
use clscope_compiler::diagnostic::Diagnostic;

#[derive(Clone, Copy)]
pub struct Absence {
    pub site: StepIndex,
    pub waiting: Lane,
    pub absent: Lane,
    is_of_warp: bool,
}

#[derive(Default)]
pub struct Meetings {
    /// By lane, the first meeting that it missed. Empty until one has.
    missed: Vec<Option<Absence>>,
}

impl Absence {
    pub fn describe(&self, group: &Group) -> String {
        let absent = group.name(group.work_item(self.absent));
        let reason = if self.is_of_warp { "is in the mask but " } else { "" };
        format!("waits here for {absent}, which {reason}neither arrives nor exits")
    }

    pub fn advice(&self) -> &'static str {
        if self.is_of_warp {
            "let every lane of the mask reach this one call, or take the mask from __ballot_sync before the branch. \
             clscope cannot pair calls in different branches"
        } else {
            "let all threads reach this one call, and guard only the work around it"
        }
    }
}

impl Meetings {
    pub fn clear(&mut self) {
        self.missed.clear();
    }
}

impl Machine {
    /// The active lanes arrive at a warp function with this `mask`, or at the block's barrier.
    pub(super) fn meet(&mut self, mask: Option<Register>) {
        if self.meetings.is_none() {
            return;
        }
        self.report_absentee();
        let (site, size) = (self.site(), self.group.size());
        let width = if mask.is_some() { self.group.sub_group_size } else { size };
        let names = |caller, lane: Lane| {
            mask.is_none_or(|mask| self.registers.get(mask, caller) >> (u32::from(lane) % width % 64) & 1 == 1)
        };
        let missed = &mut self.meetings.get_or_insert_default().missed;
        for present in by_sub_group(&self.active, width, |&lane| lane) {
            let first = u32::from(present[0]) / width * width;
            let all = first as Lane..(first + width).min(size) as Lane;
            for absent in all.clone().filter(|lane| present.len() < all.len() && present.binary_search(lane).is_err()) {
                if let Some(&waiting) = present.iter().find(|&&caller| names(caller, absent)) {
                    missed.resize(size as usize, None);
                    missed[usize::from(absent)].get_or_insert(Absence {
                        site,
                        waiting,
                        absent,
                        is_of_warp: mask.is_some(),
                    });
                }
            }
        }
        if let Some(&lane) = self.active.iter().find(|&&lane| !names(lane, lane)) {
            self.check(|checker, machine| checker.left_out_of_mask(lane, machine));
        }
    }

    /// Reports an active lane that has missed a meeting, if there is one.
    pub(super) fn report_absentee(&mut self) {
        let Some(Meetings { missed }) = self.meetings.as_mut().filter(|it| !it.missed.is_empty()) else { return };
        let absences = self.active.iter().filter_map(|&lane| missed[usize::from(lane)].take());
        let Some(absence) = absences.reduce(|first, _| first) else { return };
        if self.checker.is_some() {
            return self.check(|checker, machine| checker.missed_meeting(absence, machine));
        }
        let waiting = self.group.name(self.group.work_item(absence.waiting));
        let span = self.program.steps[absence.site as usize].span;
        let error = Diagnostic::error(span, format!("{waiting} {}", absence.describe(&self.group)));
        let error = error.with_note(self.span(), "it goes on to here instead").with_hint(absence.advice());
        self.fault = Some(Box::new(Failure::at(FailureKind::Resources, error)));
    }
}
