//! Tries a dispatch under the checker, within a budget, and records how far it reaches into each argument. That is how
//! a suggested launch learns the lengths of its buffers.
//!
//! Groups run in order while the budget looks enough for all of them. Otherwise only the corners of the range run,
//! which is where indices are least and greatest.

use std::sync::Arc;

use super::machine::{MIN_STEP_COST, Machine};
use super::memory::ADDRESS_BITS;
use super::program::{Action, Program, Step};
use super::{Memories, lower, prepare};
use crate::*;
use clscope_compiler::ir::{AtomicOp, Indexed, Module, Op, Remark};

/// A kernel that is ready to be tried any number of times.
pub struct Trial(Arc<Program>);

/// In steps, each of which is one instruction for one work-item.
#[derive(Clone, Copy)]
pub struct Effort {
    /// What all groups together may take. Past this, only the corners run.
    pub for_all: u64,
    /// What one group may take. The trial gives up past this, or past the two together.
    pub for_group: u64,
}

/// The bytes of an argument that the kernel tried to access, in bounds or not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// At most 0.
    pub start: i64,
    pub end: i64,
    pub is_written: bool,
    pub is_changed: bool,
}

impl Reach {
    fn include(&mut self, offset: i64, bytes: u32) {
        (self.start, self.end) = (self.start.min(offset), self.end.max(offset.saturating_add(bytes.into())));
    }
}

pub struct Observation {
    /// By argument.
    pub reaches: Vec<Reach>,
    pub findings: Vec<Finding>,
    pub has_printed: bool,
    pub has_skipped_groups: bool,
    /// Why it ended early, if it did.
    pub failure: Option<Failure>,
    pub steps: u64,
    /// What all groups would take, going by those that ran.
    pub steps_for_all: u64,
}

impl Trial {
    pub fn new(module: &Module, kernel: usize) -> Result<Self, Failure> {
        let program = prepare::checked(module, kernel).and_then(lower::lower);
        Ok(Self(Arc::new(program.map_err(|error| Failure::at(FailureKind::Unsupported, error))?)))
    }

    /// `dispatch` must ask for a check.
    pub fn run(
        &self,
        dispatch: Dispatch,
        memories: Vec<(MemoryId, Vec<u8>)>,
        effort: Effort,
    ) -> Result<Observation, Failure> {
        let (mut memories, groups) = (Memories::from_iter(memories), dispatch.range.groups());
        let mut machine = Machine::new(self.0.clone(), dispatch, effort.for_group, &mut memories)?;
        machine.min_step_charge = MIN_STEP_COST;
        let mut reaches = vec![Reach::default(); machine.memory.objects.len()];
        let (mut steps, mut group, mut groups_run, mut has_skipped_groups) = (0, 0, 0, false);
        let failure = loop {
            let step = &self.0.steps[machine.next as usize];
            steps += machine.active.len().max(MIN_STEP_COST) as u64;
            let writes = observe(&machine, step, &mut reaches);
            match machine.run(&mut 1) {
                Ok(true) => break None,
                Ok(false) => {}
                Err(failure) => break Some(failure),
            }
            for target in machine.targets.iter().filter(|_| writes) {
                let reach = &mut reaches[target.object as usize];
                (reach.is_written, reach.is_changed) = (true, reach.is_changed || target.changed);
            }
            if machine.group.index != group {
                groups_run += 1;
                if steps > effort.for_all + effort.for_group {
                    break Some(Failure::new(FailureKind::Resources, "its work-groups take too long to try"));
                }
                let left = (machine.group.count() - machine.group.index).saturating_mul(steps / groups_run);
                let corner = next_corner(groups, machine.group.index);
                if steps.saturating_add(left) > effort.for_all && corner != machine.group.index {
                    has_skipped_groups = true;
                    machine.start_group(corner);
                }
                group = machine.group.index;
            }
        };
        let steps_for_all = (steps / (groups_run + 1)).saturating_mul(machine.group.count());
        let reaches =
            machine.memory.arguments.iter().map(|&object| if object == 0 { Reach::default() } else { reaches[object] });
        let (reaches, has_printed) = (reaches.collect(), !machine.printed.is_empty());
        let findings = machine.finish(&mut memories).check.map(|check| check.findings).unwrap_or_default();
        Ok(Observation { reaches, findings, has_printed, has_skipped_groups, failure, steps, steps_for_all })
    }
}

/// The first group from `index` on that is at a corner of the range.
fn next_corner([x, y, z]: [u64; 3], index: u64) -> u64 {
    let corners = (0..8).map(|bits| (bits & 1) * (x - 1) + x * ((bits >> 1 & 1) * (y - 1) + y * (bits >> 2) * (z - 1)));
    corners.filter(|&corner| corner >= index).min().unwrap_or(index)
}

/// Adds the accesses of the step that is about to run to `reaches`, by object. Gives whether it writes.
fn observe(machine: &Machine, step: &Step, reaches: &mut [Reach]) -> bool {
    let Action::Operation(op) = &step.action else { return false };
    let [loaded, stored] = [step.result_type, step.operand_type].map(|ty| ty.bytes(machine.memory.pointer_bytes));
    let (pointers, bytes, writes) = match *op {
        Op::Load(_) | Op::UniformLoad | Op::Atomic(AtomicOp::Load, _) => (1, loaded * step.results.len() as u32, false),
        Op::Store(_) | Op::Atomic(AtomicOp::Store, _) => (1, stored * (step.operands.len() as u32 - 1), true),
        Op::Atomic(..) => (1, loaded, true),
        Op::Zero { bytes, .. } => (1, bytes, true),
        Op::Copy { bytes, .. } => (2, bytes, true),
        Op::Remark { remark: Remark::Clamped(ref subscript), .. } => {
            if let Indexed::RuntimeArray { stride } = subscript.of {
                observe_index(machine, step, stride, reaches);
            }
            return false;
        }
        _ => return false,
    };
    for &register in &step.operands[..pointers] {
        let row = machine.registers.row(register);
        for pointer in machine.active.iter().map(|&lane| row[usize::from(lane)].get()) {
            reaches[(pointer >> ADDRESS_BITS) as usize].include(machine.memory.offset(pointer), bytes);
        }
    }
    writes
}

/// WGSL clamps an index before the access, so the item that the shader wants shows only in the remark.
fn observe_index(machine: &Machine, step: &Step, stride: u32, reaches: &mut [Reach]) {
    for &lane in &machine.active {
        let [pointer, index] = [0, 1].map(|operand| machine.registers.get(step.operands[operand], lane));
        // An unsigned index in the upper half has wrapped around from below 0.
        let offset = step.operand_type.sign_extend(index).saturating_mul(stride.into());
        reaches[(pointer >> ADDRESS_BITS) as usize]
            .include(offset.saturating_add(machine.memory.offset(pointer)), stride);
    }
}
