//! What the machine does not know of each lane of the observed group: its statements, its variables' places, which of
//! its private bytes have been written, and the branches that it is inside.

use std::ops::Range;
use std::rc::Rc;

use clscope::backend::simulator::stepper::{Lane, PRIVATE, Stepper, Upcoming};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::source::Source;

#[derive(Clone)]
pub struct LaneState {
    /// For each call, the outermost first, its latest statement. A built-in function has none.
    pub frames: SmallVec<[Option<u32>; 4]>,
    /// The statement that the innermost call was at before its latest.
    pub earlier_statement: Option<u32>,
    /// The times at which its last two statements began, the latest first.
    pub stops: [Option<u64>; 2],
    /// The branches at which lanes parted, and whose ends this lane has not reached. The innermost is last.
    pub branches: SmallVec<[OpenBranch; 2]>,
    pub has_returned: bool,
}

#[derive(Clone, Copy)]
pub struct OpenBranch {
    pub step: u32,
    /// The statement that the lane's call was at.
    pub statement: Option<u32>,
    /// The number of calls, and the step at which the branch's lanes meet again.
    depth: u32,
    join: u32,
}

#[derive(Clone)]
pub struct Lanes {
    pub states: Vec<LaneState>,
    /// By slot, the values of each lane in turn. Checkpoints share those that have not changed.
    held: FxHashMap<u32, Rc<Vec<Option<u64>>>>,
    /// By byte of the private store.
    is_written: Vec<bool>,
}

impl LaneState {
    /// The latest statement of each of the user's calls, the innermost first.
    pub fn stack(&self) -> impl Iterator<Item = u32> {
        self.frames.iter().rev().flatten().copied()
    }
}

impl Lanes {
    pub fn new(stepper: &Stepper) -> Self {
        let (frames, branches) = (smallvec![None], SmallVec::new());
        let state = LaneState { frames, earlier_statement: None, stops: [None; 2], branches, has_returned: false };
        let is_written = vec![false; stepper.memory().stores[PRIVATE].len()];
        Self { states: vec![state; stepper.group().size() as usize], held: FxHashMap::default(), is_written }
    }

    pub fn of(&self, lane: Lane) -> &LaneState {
        &self.states[usize::from(lane)]
    }

    /// Nothing if the lane has not given the slot a value.
    pub fn held(&self, slot: u32, lane: Lane) -> &[Option<u64>] {
        let Some(values) = self.held.get(&slot) else { return &[] };
        let width = values.len() / self.states.len();
        Some(&values[usize::from(lane) * width..][..width])
            .filter(|own| own.first().is_some_and(Option::is_some))
            .unwrap_or(&[])
    }

    pub fn is_written(&self, bytes: Range<usize>) -> bool {
        self.is_written[bytes].contains(&true)
    }

    /// About what a copy takes.
    pub fn bytes(&self) -> usize {
        let held: usize = self.held.values().map(|values| size_of_val(&values[..])).sum();
        size_of_val(&self.states[..]) + self.is_written.len() + held
    }

    /// Notes the step that the stepper is about to take, after which the time will be `time`.
    pub fn before(&mut self, stepper: &Stepper, time: u64, source: &Source) {
        let (active, states) = (stepper.active(), &mut self.states);
        let mut for_each =
            |change: &dyn Fn(&mut LaneState)| active.iter().for_each(|&it| change(&mut states[usize::from(it)]));
        match *stepper.upcoming() {
            Upcoming::Statement(id) => for_each(&|state| {
                state.earlier_statement = state.frames.last_mut().and_then(|frame| frame.replace(id));
                if !source.statement(id).is_end {
                    state.stops = [Some(time), state.stops[0]];
                }
            }),
            Upcoming::Holds(slot) => self.hold(slot, stepper),
            Upcoming::Call { ref variables } => {
                for_each(&|state| state.frames.push(None));
                variables.clone().for_each(|variable| self.declare(variable, stepper));
            }
            // The kernel's own frame stays, so that its variables can still be read.
            Upcoming::Return => for_each(&|state| state.frames.truncate((state.frames.len() - 1).max(1))),
            Upcoming::Declare(variable) => self.declare(variable, stepper),
            Upcoming::Branch { join } if stepper.diverges() => for_each(&|state| {
                let (step, statement, depth) = (stepper.next_index(), state.stack().next(), state.frames.len() as u32);
                state.branches.push(OpenBranch { step, statement, depth, join });
            }),
            Upcoming::Exit => for_each(&|state| state.has_returned = true),
            Upcoming::Write => stepper.visit_accesses(|target, length| {
                if target.store == PRIVATE {
                    self.is_written[target.at..][..length].fill(true);
                }
            }),
            _ => {}
        }
    }

    /// The active lanes have been resumed at `step`, and so have left every branch that ends there or earlier.
    pub fn resumed(&mut self, stepper: &Stepper, step: u32) {
        for &lane in stepper.active() {
            let LaneState { frames, branches, has_returned, .. } = &mut self.states[usize::from(lane)];
            let depth = frames.len() as u32;
            while !*has_returned
                && branches.last().is_some_and(|it| it.depth > depth || it.depth == depth && it.join <= step)
            {
                branches.pop();
            }
        }
    }

    fn declare(&mut self, variable: u32, stepper: &Stepper) {
        stepper.active().iter().for_each(|&lane| self.is_written[stepper.variable_bytes(variable, lane)].fill(false));
    }

    fn hold(&mut self, slot: u32, stepper: &Stepper) {
        let width = stepper.operands().len();
        let held = Rc::make_mut(self.held.entry(slot).or_insert_with(|| vec![None; width * self.states.len()].into()));
        for (index, row) in stepper.operands().enumerate() {
            stepper
                .active()
                .iter()
                .map(|&it| usize::from(it))
                .for_each(|it| held[it * width + index] = Some(row[it].get()));
        }
    }
}
