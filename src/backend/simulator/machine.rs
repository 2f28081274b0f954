//! Runs one dispatch: its groups in turn, and the control flow within each.

use std::sync::Arc;

use super::Memories;
use super::checker::{Checker, MachineView};
use super::compiled::{Journal, Stretches};
use super::deadlock::{DeadlockDetector, State};
use super::grid::GridBarrier;
use super::group::Group;
use super::lanes::{Lane, Lanes, merge, move_where};
use super::meetings::Meetings;
use super::memory::{Memory, PRIVATE, Target, read_bits};
use super::out_of_bounds::BoundsWarnings;
use super::program::*;
use super::registers::Registers;
use crate::*;
use clscope_compiler::Language;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::Op;
use clscope_compiler::kernel::{ArgumentKind, Layout};
use clscope_compiler::source::Span;

/// A step costs one unit of fuel for each active work-item, but at least this many, for the work of decoding it.
pub(super) const MIN_STEP_COST: usize = 16;
/// The least that a step takes from its group's budget. It is less than the step's fuel, to leave room for serial loops.
const MIN_STEP_CHARGE: usize = 4;

pub struct Machine {
    pub(super) program: Arc<Program>,
    dispatch: Dispatch,
    pub(super) group: Group,
    /// One past the last group to run.
    pub(super) end_group: u64,
    pub(super) memory: Memory,
    pub(super) registers: Registers<u64>,
    pub(super) active: Lanes,
    /// The targets of the running access. The list is kept here to save allocating one for each access.
    pub(super) targets: Vec<Target>,
    /// The store of all the `targets`, if they are known to share one.
    pub(super) common_store: Option<usize>,
    pub(super) printed: Vec<u8>,
    pub(super) checker: Option<Box<Checker>>,
    pub(super) bounds_warnings: BoundsWarnings,
    pub(super) deadlock: DeadlockDetector,
    /// `None` unless the kernel is CUDA's.
    pub(super) meetings: Option<Meetings>,
    pub(super) grid: GridBarrier,
    /// Why the running step fails the dispatch.
    pub(super) fault: Option<Box<Failure>>,
    /// The last `event_t` that an asynchronous copy was given.
    pub(super) last_event: u32,
    /// Work beyond the running step's usual cost, such as a long copy's.
    pub(super) extra_cost: u64,
    pub(super) wait_sets: Vec<Lanes>,
    /// By the wait set of a loop, how often the loop has gone round since it was entered.
    pub(super) iterations: Vec<u64>,
    pub(super) calls: Vec<StepIndex>,
    pub(super) next: StepIndex,
    step_budget: u64,
    pub(super) steps_left: u64,
    pub(super) min_step_charge: usize,
    /// Present while the running group may have to start again.
    pub(super) journal: Option<Journal>,
    pub(super) stretches: Option<Arc<Stretches>>,
}

impl Machine {
    pub fn new(
        program: Arc<Program>,
        dispatch: Dispatch,
        step_budget: u64,
        memories: &mut Memories,
    ) -> Result<Self, Failure> {
        if dispatch.range.group_size() > Lane::MAX.into() {
            let message = format!("the simulator runs work-groups of up to {} work-items", Lane::MAX);
            return Err(Failure::new(FailureKind::Resources, message));
        }
        let group = Group::new(dispatch.range, dispatch.sub_group_size);
        let registers = Registers::new(program.register_count, group.size())?;
        let memory = Memory::new(&program, &dispatch, memories)?;
        let language = dispatch.compilation.language;
        let checker = dispatch.check.map(|check| Checker::new(check, language, &program, &group, &memory));
        let checker = match checker.transpose() {
            Ok(checker) => checker.map(Box::new),
            Err(failure) => {
                memory.return_buffers(memories);
                return Err(failure);
            }
        };
        let mut machine = Self {
            wait_sets: vec![Lanes::new(); program.wait_set_count as usize],
            iterations: vec![0; program.wait_set_count as usize],
            program,
            dispatch,
            end_group: group.count(),
            group,
            memory,
            registers,
            active: Lanes::new(),
            targets: Vec::new(),
            common_store: None,
            printed: Vec::new(),
            checker,
            bounds_warnings: BoundsWarnings::default(),
            deadlock: DeadlockDetector::new(),
            meetings: (language == Language::Cuda).then(Meetings::default),
            grid: GridBarrier::default(),
            fault: None,
            last_event: 0,
            extra_cost: 0,
            calls: Vec::new(),
            next: 0,
            step_budget,
            steps_left: 0,
            min_step_charge: MIN_STEP_CHARGE,
            journal: None,
            stretches: None,
        };
        machine.checker.iter_mut().for_each(|checker| checker.swap_marks(&machine.memory, memories));
        machine.set_constants_and_arguments();
        machine.start_group(0);
        Ok(machine)
    }

    /// These registers serve every group, since no step writes them.
    fn set_constants_and_arguments(&mut self) {
        let mut values: Vec<u64> = self.program.constants.iter().map(|&it| self.memory.constant(it)).collect();
        for (index, argument) in self.program.module.kernels[0].arguments.iter().enumerate() {
            match (argument.kind, &self.dispatch.arguments[index]) {
                (ArgumentKind::Value(Layout { numeric: Some((_, lanes)), .. }), ArgumentValue::Bytes(bytes)) => {
                    let element_bytes = bytes.len() / usize::from(lanes).next_power_of_two();
                    values.extend(bytes.chunks(element_bytes).take(lanes.into()).map(read_bits));
                }
                (_, &ArgumentValue::Sampler(bits)) => values.push(bits.into()),
                _ => values.push(self.memory.pointer_to(self.memory.arguments[index])),
            }
        }
        let registers = (0..self.program.constants.len() as Register).chain(self.program.parameters.iter().copied());
        registers.zip(values).for_each(|(register, value)| self.registers.fill(register, value));
    }

    /// Starts the first of `groups`, and makes the dispatch end after the last.
    pub(super) fn select_groups(&mut self, groups: std::ops::Range<u64>) {
        self.end_group = groups.end;
        self.start_group(groups.start);
    }

    pub(super) fn start_group(&mut self, index: u64) {
        self.group.select(index);
        if self.active.len() != self.group.size() as usize {
            self.active.clear();
            self.active.extend(0..self.group.size() as Lane);
        }
        self.memory.start_group(&self.program.module.globals, &self.active);
        (self.next, self.steps_left) = (self.program.entry, self.step_budget);
        self.deadlock = DeadlockDetector::new();
        self.meetings.iter_mut().for_each(|meetings| *meetings = Meetings::default());
        if let Some(checker) = &mut self.checker {
            checker.start_group(&self.group, &self.memory);
        }
    }

    pub fn language(&self) -> Language {
        self.dispatch.compilation.language
    }

    pub fn progress(&self) -> f64 {
        self.group.index as f64 / self.group.count() as f64
    }

    /// Takes steps until `fuel` is spent, and returns whether the dispatch has ended.
    pub fn run(&mut self, fuel: &mut u64) -> Result<bool, Failure> {
        while self.run_group(fuel)? {
            if !self.next_group()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes steps until `fuel` is spent, and returns whether the running group has ended or waits for the grid.
    pub(super) fn run_group(&mut self, fuel: &mut u64) -> Result<bool, Failure> {
        let program = self.program.clone();
        while *fuel > 0 {
            if self.take_stretch(fuel) {
                continue;
            }
            let (step, extra_cost) = (&program.steps[self.next as usize], std::mem::take(&mut self.extra_cost));
            *fuel = fuel.saturating_sub(self.active.len().max(MIN_STEP_COST) as u64 + extra_cost);
            self.spend(self.active.len().max(self.min_step_charge) as u64 + extra_cost)?;
            if !step.is_plain && self.waits_at(step) {
                continue;
            }
            if let Some(checker) = &mut self.checker {
                if !step.is_plain {
                    self.extra_cost += checker.take_extra_cost()?;
                }
                self.check(|checker, machine| checker.before(step, machine));
            }
            if matches!(step.action, Action::Repeat { .. }) {
                self.detect_deadlock()?;
            }
            let goes_on = self.execute(step);
            if let Some(fault) = self.fault.take() {
                return Err(*fault);
            }
            if !goes_on {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes steps from the running group's budget.
    #[inline]
    pub(super) fn spend(&mut self, steps: u64) -> Result<(), Failure> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or_else(|| self.out_of_steps())?;
        Ok(())
    }

    /// Executes one step, and returns whether the group has more to do.
    #[inline]
    pub(super) fn execute(&mut self, step: &Step) -> bool {
        let mut next = self.next + 1;
        match step.action {
            Action::Operation(ref op) => self.operate(op, step),
            Action::Move => {
                for (&from, &to) in step.operands.iter().zip(&step.results) {
                    self.registers.combine(&self.active, to, [from; 2], |value, _| value);
                }
            }
            Action::Branch { ref op, first_wait_set } => self.branch(op, step.operands[0], first_wait_set),
            Action::Wait(wait_set) => merge(&mut self.active, &mut self.wait_sets[wait_set as usize]),
            Action::Resume(wait_set) => merge(&mut self.wait_sets[wait_set as usize], &mut self.active),
            Action::Repeat { wait_set, start } => {
                merge(&mut self.wait_sets[wait_set as usize], &mut self.active);
                let iterations = &mut self.iterations[wait_set as usize];
                *iterations = if self.active.is_empty() { 0 } else { *iterations + 1 };
                self.yield_if_spinning(start);
                next = start;
            }
            Action::Lifetime { .. } => {}
            Action::Call { entry, .. } => {
                self.calls.push(self.next);
                next = entry;
            }
            Action::Return { .. } => match self.calls.pop() {
                // No lane is left if all wait at a meeting.
                Some(call) if self.active.is_empty() => {
                    self.next = self.program.steps[call as usize].when_idle;
                    return true;
                }
                Some(call) => next = call + 1,
                None => return self.exit(),
            },
        }
        self.next = if self.active.is_empty() { step.when_idle } else { next };
        true
    }

    fn branch(&mut self, op: &Op, selector: Register, first_wait_set: WaitSet) {
        let (selectors, wait_sets) = (self.registers.row(selector), &mut self.wait_sets[first_wait_set as usize..]);
        if let Some(&lane) = self.active.first()
            && self.registers.is_uniform(selector, &self.active)
        {
            if let Some(arm @ 1..) = op.arm_for(selectors[usize::from(lane)].get()) {
                wait_sets[arm - 1].append(&mut self.active);
            }
            return;
        }
        if let Op::If(_) = op {
            return move_where(&mut self.active, &mut wait_sets[0], |lane| selectors[usize::from(lane)].get() == 0);
        }
        self.active.retain(|&lane| match op.arm_for(selectors[usize::from(lane)].get()) {
            Some(arm @ 1..) => {
                wait_sets[arm - 1].push(lane);
                false
            }
            _ => true,
        });
    }

    /// The step to blame for a fault: the running one or, within the built-in library, the user's call that led there.
    #[inline]
    pub(super) fn site(&self) -> StepIndex {
        if self.has_span(self.next) { self.next } else { self.calling_site().unwrap_or(self.next) }
    }

    /// The innermost call in the user's source.
    #[inline(always)]
    pub(super) fn calling_site(&self) -> Option<StepIndex> {
        self.calls.iter().rev().copied().find(|&call| self.has_span(call))
    }

    #[inline(always)]
    fn has_span(&self, step: StepIndex) -> bool {
        self.program.steps[step as usize].span != Span::NONE
    }

    pub(super) fn span(&self) -> Span {
        self.program.steps[self.site() as usize].span
    }

    /// Lets the checker, if there is one, look at the running step.
    #[inline]
    pub(super) fn check(&mut self, observe: impl FnOnce(&mut Checker, &MachineView)) {
        if self.checker.is_none() {
            return;
        }
        let (language, site, common_store) = (self.language(), self.site(), self.common_store);
        if let Self { checker: Some(checker), program, group, memory, registers, active, targets, dispatch, .. } = self
        {
            let sources = &dispatch.compilation.sources;
            observe(
                checker,
                &MachineView {
                    program,
                    sources,
                    language,
                    group,
                    memory,
                    registers,
                    active,
                    targets,
                    common_store,
                    site,
                },
            );
        }
    }

    /// By the running group.
    pub(super) fn steps_taken(&self) -> u64 {
        self.step_budget - self.steps_left
    }

    #[inline]
    fn detect_deadlock(&mut self) -> Result<(), Failure> {
        let steps_taken = self.steps_taken();
        if !self.deadlock.is_watching(steps_taken) {
            return Ok(());
        }
        let (registers, private) = (self.registers.all(), &self.memory.stores[PRIVATE]);
        let state = State {
            next: self.next,
            calls: &self.calls,
            wait_sets: &self.wait_sets,
            active: &self.active,
            registers,
            private,
        };
        let Some(waiting) = self.deadlock.find_stuck_loop(steps_taken, state, &self.iterations) else { return Ok(()) };
        let span = self.loops().find(|&(wait_set, _)| wait_set == waiting).map_or(self.span(), |(_, span)| span);
        let line = self.on_line(span);
        let message = format!(
            "the loop{line} waits on an atomic for ever: no work-item that could change it runs meanwhile, and OpenCL \
             does not promise that one will"
        );
        let hint = if self.meetings.is_some() {
            "blocks run in order: wait only for an earlier block, or use grid.sync()"
        } else {
            "a group runs in lockstep, and groups run in order: take, use and release a lock within one pass of the \
             loop, use a barrier within a group, or wait only for an earlier group"
        };
        Err(Failure::at(FailureKind::Resources, Diagnostic::error(span, message).with_hint(hint)))
    }

    /// The wait set and the span of each loop in the user's source.
    fn loops(&self) -> impl Iterator<Item = (usize, Span)> {
        self.program.steps.iter().filter_map(|step| match step.action {
            Action::Repeat { wait_set, .. } if !step.span.is_none() => Some((wait_set as usize, step.span)),
            _ => None,
        })
    }

    fn on_line(&self, span: Span) -> String {
        let place = self.dispatch.compilation.sources.locate(span);
        place.map(|place| format!(" on line {}", place.line)).unwrap_or_default()
    }

    /// The failure for a group that has spent its budget. It names the open loop that has gone round most.
    fn out_of_steps(&self) -> Failure {
        let loops = self.loops().map(|(wait_set, span)| (self.iterations[wait_set], span));
        let busiest = loops.max_by_key(|&(iterations, _)| iterations).filter(|&(iterations, _)| iterations > 0);
        let span = busiest.map_or(self.span(), |(_, span)| span);
        let culprit = match (busiest, self.on_line(span)) {
            (Some((iterations, _)), line) => format!("the loop{line} had gone round {iterations} times"),
            (None, line) => format!("it was stopped{line}"),
        };
        let message = format!("a work-group passed the simulator's budget of {} steps: {culprit}", self.step_budget);
        let hint = "check that the loop's condition can become false without waiting for another work-item, or give \
                    each work-group less to do";
        Failure::at(FailureKind::Resources, Diagnostic::error(span, message).with_hint(hint))
    }

    pub fn finish(mut self, memories: &mut Memories) -> Output {
        let mut check = None;
        self.check(|checker, machine| check = Some(checker.output(machine)));
        self.checker.iter_mut().for_each(|checker| checker.swap_marks(&self.memory, memories));
        self.memory.return_buffers(memories);
        let BoundsWarnings { warnings: diagnostics, has_wild_access } = self.bounds_warnings;
        let sub_group_size = Some(self.group.sub_group_size);
        let printf = String::from_utf8_lossy(&self.printed).into_owned();
        Output { printf, sub_group_size, check, diagnostics, has_wild_access, ..Output::default() }
    }
}
