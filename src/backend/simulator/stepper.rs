//! Runs chosen groups of a dispatch one step at a time, for a caller that looks at each step before it is taken, and
//! that may save the machine's state and return to it. The debugger is that caller.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::deadlock::DeadlockDetector;
use super::grid::GridBarrier;
pub use super::group::Group;
pub use super::lanes::{Lane, Lanes};
use super::machine::{MIN_STEP_COST, Machine};
use super::meetings::Meetings;
pub use super::memory::{ADDRESS_BITS, ADDRESS_MASK, LOCAL, Memory, Object, PRIVATE, Target, read_bits};
use super::out_of_bounds::BoundsWarnings;
use super::program::{Action, LifetimeEvent, Program, Step, StepIndex, WaitSet};
use super::{Memories, STEP_BUDGET, check_size, lower, prepare};
use crate::*;
use clscope_compiler::cuda::GRID_BARRIER;
use clscope_compiler::ir::{AtomicOp, Module, Op, Remark, Scope};
use clscope_compiler::source::Span;

/// What a group may take in a plain run, where compiled code does four work-items' instructions for one step.
const STEPS_OPTIMIZED: u64 = 4 * STEP_BUDGET;
/// Code as it was written takes several times the steps that optimised code does.
const STEPS_AS_WRITTEN: u64 = 4 * STEPS_OPTIMIZED;

/// A kernel, ready to be stepped.
pub struct Code {
    program: Arc<Program>,
    step_budget: u64,
    /// By step.
    kinds: Vec<Upcoming>,
}

/// What a step does, as far as an observer cares.
#[derive(Clone, Debug, PartialEq)]
pub enum Upcoming {
    /// The remarks of these names.
    Statement(u32),
    Holds(u32),
    /// The callee's variables become undefined.
    Call {
        variables: Range<u32>,
    },
    Return,
    /// The variable becomes undefined.
    Declare(u32),
    /// The lanes may part, to meet again at the step `join`.
    Branch {
        join: StepIndex,
    },
    /// Lanes that have waited become active.
    Resume,
    /// The active lanes leave the kernel.
    Exit,
    /// One for the whole group, or for the grid.
    Barrier,
    Read,
    Write,
    Other,
}

impl Code {
    /// Every statement runs, and every variable is in memory.
    pub fn as_written(dispatch: &Dispatch) -> Result<Self, Failure> {
        Self::new(prepare::as_written(dispatch.module(), dispatch.kernel), STEPS_AS_WRITTEN, dispatch)
    }

    /// What a plain run executes.
    pub fn optimized(dispatch: &Dispatch) -> Result<Self, Failure> {
        Self::new(prepare::optimized(dispatch.module(), dispatch.kernel, &[]), STEPS_OPTIMIZED, dispatch)
    }

    fn new(module: Result<Module, Diagnostic>, step_budget: u64, dispatch: &Dispatch) -> Result<Self, Failure> {
        let unsupported = |error| Failure::at(FailureKind::Unsupported, error).reworded(dispatch.compilation.language);
        let program = module.and_then(lower::lower).map_err(unsupported)?;
        let resumed = |step: &Step| if let Action::Resume(wait_set) = step.action { Some(wait_set) } else { None };
        let resumes: FxHashMap<_, _> =
            program.steps.iter().zip(0..).filter_map(|it| Some((resumed(it.0)?, it.1))).collect();
        // The kernel's own function is the last, and ends by resuming the lanes that have returned.
        let exit = program.steps.iter().rev().find_map(resumed);
        let kinds = program.steps.iter().map(|step| classify(step, &resumes, exit)).collect();
        Ok(Self { program: program.into(), step_budget, kinds })
    }

    /// Whether the groups wait for each other, and so can only run all together.
    pub fn has_grid_barrier(&self) -> bool {
        self.program
            .steps
            .iter()
            .any(|step| matches!(&step.action, Action::Operation(Op::Opaque(it)) if **it == *GRID_BARRIER))
    }

    pub fn module(&self) -> &Module {
        &self.program.module
    }

    pub fn span(&self, step: StepIndex) -> Span {
        self.program.steps[step as usize].span
    }
}

fn classify(step: &Step, resumes: &FxHashMap<WaitSet, StepIndex>, exit: Option<WaitSet>) -> Upcoming {
    match step.action {
        Action::Operation(ref op) => match *op {
            Op::Remark { remark: Remark::Statement(statement), .. } => Upcoming::Statement(statement),
            Op::Remark { remark: Remark::Holds(slot), .. } => Upcoming::Holds(slot),
            Op::Barrier { scope: Scope::WorkGroup, .. } | Op::UniformLoad => Upcoming::Barrier,
            Op::Opaque(ref what) if **what == *GRID_BARRIER => Upcoming::Barrier,
            Op::Load(_) | Op::Atomic(AtomicOp::Load, _) => Upcoming::Read,
            Op::Store(_) | Op::Atomic(..) | Op::Copy { .. } | Op::Zero { .. } => Upcoming::Write,
            _ => Upcoming::Other,
        },
        // The wait set for a region's end is made just before those for its blocks.
        Action::Branch { first_wait_set, .. } => Upcoming::Branch { join: resumes[&(first_wait_set - 1)] },
        Action::Wait(wait_set) if Some(wait_set) == exit => Upcoming::Exit,
        Action::Resume(_) | Action::Repeat { .. } => Upcoming::Resume,
        Action::Call { ref variables, .. } => Upcoming::Call { variables: variables.clone() },
        Action::Return { .. } => Upcoming::Return,
        Action::Lifetime { variable, event: LifetimeEvent::Begins } => Upcoming::Declare(variable),
        _ => Upcoming::Other,
    }
}

pub struct Stepper {
    machine: Machine,
    code: Arc<Code>,
    /// The memories that the dispatch does not use.
    others: Memories,
}

/// All of a stepper's state but its buffers and its checker.
pub struct Snapshot {
    group: u64,
    /// Less those that hold constants.
    registers: Vec<u64>,
    stores: [Vec<u8>; 2],
    active: Lanes,
    wait_sets: Vec<Lanes>,
    iterations: Vec<u64>,
    calls: Vec<StepIndex>,
    next: StepIndex,
    steps_left: u64,
    extra_cost: u64,
    last_event: u32,
    printed: usize,
    warnings: BoundsWarnings,
    deadlock: DeadlockDetector,
    meetings: Option<Meetings>,
    grid: GridBarrier,
}

impl Snapshot {
    pub fn bytes(&self) -> usize {
        let own = size_of_val(&self.registers[..]) + self.stores[PRIVATE].len() + self.stores[LOCAL].len();
        own * (1 + self.grid.paused_groups() + usize::from(self.deadlock.has_saved()))
            + size_of_val(&self.wait_sets[..])
    }
}

impl Stepper {
    /// It has a checker if the dispatch asks for one.
    pub fn new(
        code: Arc<Code>,
        dispatch: &Dispatch,
        groups: Range<u64>,
        mut memories: Memories,
    ) -> Result<Self, Failure> {
        let mut machine = check_size(&dispatch.range)
            .and_then(|()| Machine::new(code.program.clone(), dispatch.clone(), code.step_budget, &mut memories))
            .map_err(|failure| failure.reworded(dispatch.compilation.language))?;
        machine.select_groups(groups);
        Ok(Self { machine, code, others: memories })
    }

    /// Starts other groups, once the last have ended.
    pub fn select_groups(&mut self, groups: Range<u64>) {
        self.machine.select_groups(groups);
    }

    pub fn code(&self) -> &Arc<Code> {
        &self.code
    }

    pub fn group(&self) -> &Group {
        &self.machine.group
    }

    pub fn memory(&self) -> &Memory {
        &self.machine.memory
    }

    /// For undoing writes to a buffer.
    pub fn store_mut(&mut self, store: usize) -> &mut [u8] {
        &mut self.machine.memory.stores[store]
    }

    pub fn active(&self) -> &[Lane] {
        &self.machine.active
    }

    /// The lanes that a branch or a jump keeps waiting. A lane that is neither here nor active waits for a meeting.
    pub fn parked(&self) -> impl Iterator<Item = Lane> {
        self.machine.wait_sets.iter().flatten().copied()
    }

    pub fn next_index(&self) -> StepIndex {
        self.machine.next
    }

    pub fn upcoming(&self) -> &Upcoming {
        &self.code.kinds[self.machine.next as usize]
    }

    fn next_step(&self) -> &Step {
        &self.code.program.steps[self.machine.next as usize]
    }

    /// Of the next step or, within a built-in function, of its call.
    pub fn span(&self) -> Span {
        self.machine.span()
    }

    /// For each operand of the next step, its value in each lane.
    pub fn operands(&self) -> impl ExactSizeIterator<Item = &[Cell<u64>]> {
        self.next_step().operands.iter().map(|&register| self.machine.registers.row(register))
    }

    /// Whether the next step is a branch at which the active lanes go different ways.
    pub fn diverges(&self) -> bool {
        let (Action::Branch { op, .. }, Some(selectors)) = (&self.next_step().action, self.operands().next()) else {
            return false;
        };
        let arm = |&lane: &Lane| op.arm_for(selectors[usize::from(lane)].get());
        !self.machine.registers.is_uniform(self.next_step().operands[0], self.active())
            && self.active().iter().any(|lane| arm(lane) != arm(&self.active()[0]))
    }

    /// Gives `visit` each range of bytes that the next step will access, with its length. For a copy, it is what the
    /// copy writes. What is out of bounds is left out.
    pub fn visit_accesses(&self, mut visit: impl FnMut(Target, usize)) {
        let (step, Machine { memory, registers, .. }) = (self.next_step(), &self.machine);
        let Action::Operation(op) = &step.action else { return };
        let (size, count) = match *op {
            Op::Copy { bytes, .. } | Op::Zero { bytes, .. } => (bytes, 1),
            Op::Store(_) | Op::Atomic(AtomicOp::Store, _) => {
                (step.operand_type.bytes(memory.pointer_bytes), step.operands.len() as u32 - 1)
            }
            Op::Load(_) | Op::UniformLoad | Op::Atomic(..) => {
                (step.result_type.bytes(memory.pointer_bytes), step.results.len() as u32)
            }
            _ => return,
        };
        for &lane in self.active() {
            let pointer = registers.get(step.operands[0], lane);
            if let Some(whole) = memory.target(pointer, size * count, lane) {
                visit(whole, (size * count) as usize);
                continue;
            }
            let parts =
                (0..count).filter_map(|index| memory.target(pointer.wrapping_add((index * size).into()), size, lane));
            parts.for_each(|part| visit(part, size as usize));
        }
    }

    /// Where a lane's copy of a variable lies in the private store.
    pub fn variable_bytes(&self, variable: u32, lane: Lane) -> Range<usize> {
        let (memory, object) = (self.memory(), self.memory().first_variable + variable as usize);
        memory.start(object, lane)..memory.start(object, lane) + memory.objects[object].size as usize
    }

    /// What the next step costs, in the units of the simulator's budget.
    pub fn cost(&self) -> u64 {
        self.active().len().max(MIN_STEP_COST) as u64 + self.machine.extra_cost
    }

    /// Takes one step, and tells whether the groups have ended.
    pub fn step(&mut self) -> Result<bool, Failure> {
        self.machine.run(&mut 1).map_err(|failure| failure.reworded(self.machine.language()))
    }

    pub fn printed(&self) -> &[u8] {
        &self.machine.printed
    }

    /// What the checker has found so far, slow patterns aside.
    pub fn findings(&self) -> &[Finding] {
        self.machine.checker.as_ref().map_or(&[], |checker| checker.findings())
    }

    /// The most cycles or transactions that a request of the access at `span` has wasted so far, by the checker's count.
    pub fn worst_waste(&self, span: Span) -> u32 {
        self.machine.checker.as_ref().map_or(0, |checker| checker.worst_waste(span))
    }

    /// What the groups have given so far, besides their writes.
    pub fn output(&self) -> Output {
        let BoundsWarnings { warnings: mut diagnostics, has_wild_access } = self.machine.bounds_warnings.clone();
        diagnostics.iter_mut().for_each(|diagnostic| self.machine.language().reword_diagnostic(diagnostic));
        let printf = String::from_utf8_lossy(self.printed()).into_owned();
        Output { printf, diagnostics, has_wild_access, ..Output::default() }
    }

    /// All memories, as they are now.
    pub fn copy_memories(&self) -> Memories {
        let own = self.memory().buffers().map(|(store, id)| (id, self.memory().stores[store].clone()));
        self.others.clone().into_iter().chain(own).collect()
    }

    pub fn into_memories(mut self) -> Memories {
        self.machine.finish(&mut self.others);
        self.others
    }

    fn varying_registers(&self) -> &[Cell<u64>] {
        &self.machine.registers.all()[self.code.program.constants.len() * self.group().size() as usize..]
    }

    pub fn save(&self) -> Snapshot {
        let machine = &self.machine;
        Snapshot {
            group: machine.group.index,
            registers: self.varying_registers().iter().map(Cell::get).collect(),
            stores: [PRIVATE, LOCAL].map(|store| machine.memory.stores[store].clone()),
            active: machine.active.clone(),
            wait_sets: machine.wait_sets.clone(),
            iterations: machine.iterations.clone(),
            calls: machine.calls.clone(),
            next: machine.next,
            steps_left: machine.steps_left,
            extra_cost: machine.extra_cost,
            last_event: machine.last_event,
            printed: machine.printed.len(),
            warnings: machine.bounds_warnings.clone(),
            deadlock: machine.deadlock.clone(),
            meetings: machine.meetings.clone(),
            grid: machine.grid.clone(),
        }
    }

    /// Returns to an earlier state. The caller undoes the writes to buffers.
    pub fn restore(&mut self, saved: &Snapshot) {
        self.varying_registers().iter().zip(&saved.registers).for_each(|(cell, &value)| cell.set(value));
        let machine = &mut self.machine;
        machine.group.select(saved.group);
        machine.memory.stores[..2].clone_from_slice(&saved.stores);
        machine.active.clone_from(&saved.active);
        machine.wait_sets.clone_from(&saved.wait_sets);
        machine.iterations.clone_from(&saved.iterations);
        machine.calls.clone_from(&saved.calls);
        (machine.next, machine.steps_left) = (saved.next, saved.steps_left);
        (machine.extra_cost, machine.last_event) = (saved.extra_cost, saved.last_event);
        machine.printed.truncate(saved.printed);
        machine.bounds_warnings.clone_from(&saved.warnings);
        machine.deadlock.clone_from(&saved.deadlock);
        machine.meetings.clone_from(&saved.meetings);
        machine.grid.clone_from(&saved.grid);
    }
}
