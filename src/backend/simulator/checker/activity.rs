//! Counts how many lanes of each sub-group are active on each line, for the trace.

use std::collections::BTreeMap;

use super::view::MachineView;
use crate::LineTrace;
use crate::simulator::lanes::by_sub_group;
use crate::simulator::program::{Action, Program, Step, StepIndex};
use clscope_compiler::ir::Op;

#[derive(Clone, Copy, Default)]
struct Counts {
    sub_groups: u64,
    lanes: u64,
}

pub struct Activity {
    by_step: Vec<Counts>,
    /// The number of sub-groups with an active lane. It is cached until control flow changes the active lanes.
    sub_groups: Option<u64>,
}

impl Activity {
    pub fn new(program: &Program) -> Self {
        Self { by_step: vec![Counts::default(); program.steps.len()], sub_groups: None }
    }

    #[inline(always)]
    pub fn count(&mut self, step: &Step, site: StepIndex, machine: &MachineView) {
        if matches!(step.action, Action::Operation(Op::Remark { .. }) | Action::Lifetime { .. }) {
            return;
        }
        if matches!(step.action, Action::Operation(_) | Action::Branch { .. }) {
            let count = || by_sub_group(machine.active, machine.group.sub_group_size, |&lane| lane).count() as u64;
            let counts = &mut self.by_step[site as usize];
            counts.sub_groups += *self.sub_groups.get_or_insert_with(count);
            counts.lanes += machine.active.len() as u64;
        }
        if !matches!(step.action, Action::Operation(_) | Action::Move) {
            self.sub_groups = None;
        }
    }

    pub fn by_line(&self, machine: &MachineView) -> Vec<LineTrace> {
        let mut lines = BTreeMap::<_, Counts>::new();
        for (step, counts) in machine.program.steps.iter().zip(&self.by_step).filter(|(_, counts)| counts.lanes > 0) {
            if let Some(place) = machine.sources.locate(step.span) {
                let line = lines.entry((place.file, place.line)).or_default();
                line.sub_groups += counts.sub_groups;
                line.lanes += counts.lanes;
            }
        }
        let trace = |((file, line), counts): ((&str, u32), Counts)| {
            let active_lanes = counts.lanes as f64 / counts.sub_groups as f64;
            LineTrace { file: file.to_owned(), line, executions: counts.sub_groups, active_lanes }
        };
        lines.into_iter().map(trace).collect()
    }
}
