//! The order of a dispatch's groups. Each runs to its end, unless it gets to CUDA's `grid.sync()`: then its state is put
//! away, until every group has got there or has ended.

use std::collections::VecDeque;

use super::machine::Machine;
use super::meetings::Meetings;
use super::memory::{LOCAL, PRIVATE};
use crate::{Failure, FailureKind};

/// The most state of all the groups that wait.
const MAX_PAUSED_BYTES: usize = 1 << 30;

#[derive(Clone)]
struct PausedGroup {
    index: u64,
    registers: Vec<u64>,
    /// Private and local memory.
    stores: [Vec<u8>; 2],
    meetings: Meetings,
    steps_left: u64,
}

#[derive(Clone, Default)]
pub struct GridBarrier {
    arrived: VecDeque<PausedGroup>,
    /// The groups that are past the last barrier, and have yet to go on.
    released: VecDeque<PausedGroup>,
    has_opened: bool,
}

impl GridBarrier {
    pub fn paused_groups(&self) -> usize {
        self.arrived.len() + self.released.len()
    }
}

impl Machine {
    /// Leaves the running group, which has ended or waits for the grid. Tells whether there is another to run.
    pub(super) fn next_group(&mut self) -> Result<bool, Failure> {
        if self.meetings.as_mut().is_some_and(Meetings::leave_grid_barrier) {
            self.pause()?;
        } else {
            self.check(|checker, machine| checker.end_group(machine));
        }
        if !self.grid.has_opened && self.group.index + 1 < self.end_group {
            self.start_group(self.group.index + 1);
            return Ok(true);
        }
        if self.grid.released.is_empty() && !self.grid.arrived.is_empty() {
            (self.grid.released, self.grid.has_opened) = (std::mem::take(&mut self.grid.arrived), true);
            self.check(|checker, machine| checker.open_grid_barrier(machine));
        }
        Ok(self.grid.released.pop_front().is_some_and(|group| self.resume(group)))
    }

    fn pause(&mut self) -> Result<(), Failure> {
        let (registers, stores) = (self.registers.all(), [PRIVATE, LOCAL].map(|it| self.memory.stores[it].clone()));
        let most = MAX_PAUSED_BYTES / (size_of_val(registers) + stores[0].len() + stores[1].len()).max(1);
        if self.grid.arrived.len() >= most {
            let message = format!(
                "all blocks must be resident to meet at a barrier across the grid, and the simulator has room for \
                 {most} of these: launch fewer, and let each loop over its work"
            );
            return Err(Failure::new(FailureKind::Resources, message));
        }
        self.grid.arrived.push_back(PausedGroup {
            index: self.group.index,
            registers: registers.iter().map(|cell| cell.get()).collect(),
            stores,
            meetings: self.meetings.replace(Meetings::default()).unwrap_or_default(),
            steps_left: self.steps_left,
        });
        Ok(())
    }

    fn resume(&mut self, PausedGroup { index, registers, stores, meetings, steps_left }: PausedGroup) -> bool {
        self.start_group(index);
        self.registers.all().iter().zip(registers).for_each(|(cell, value)| cell.set(value));
        [self.memory.stores[PRIVATE], self.memory.stores[LOCAL]] = stores;
        (self.meetings, self.steps_left) = (Some(meetings), steps_left);
        self.check(|checker, machine| checker.resume_group(machine));
        self.take_next_strand()
    }
}
