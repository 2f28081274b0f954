//! Runs one dispatch: its groups in turn, and the control flow within each.

use std::sync::Arc;

use super::Memories;
use super::checker::{Checker, Moment};
use super::deadlock::{Deadlock, State};
use super::group::Group;
use super::lanes::{Lane, Lanes, merge};
use super::memory::{Memory, PRIVATE, Target, read_bits};
use super::program::*;
use super::registers::Registers;
use super::strays::Strays;
use crate::*;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::Op;
use clscope_compiler::kernel::{ArgumentKind, Layout};
use clscope_compiler::source::Span;

/// What an instruction costs however few work-items run it, in steps.
const LEAST_COST: usize = 16;

pub struct Machine {
    program: Arc<Program>,
    dispatch: Dispatch,
    pub(super) group: Group,
    pub(super) memory: Memory,
    pub(super) registers: Registers<u64>,
    pub(super) active: Lanes,
    /// The running access's, kept here to save allocating.
    pub(super) targets: Vec<Target>,
    pub(super) printed: String,
    pub(super) checker: Option<Box<Checker>>,
    pub(super) strays: Strays,
    pub(super) deadlock: Deadlock,
    /// The last that an asynchronous copy was given.
    pub(super) last_event: u32,
    /// Work beyond the running step's usual cost, such as a long copy's.
    pub(super) extra_cost: u64,
    rooms: Vec<Lanes>,
    /// For each loop's room, how often the loop has gone round since it was entered.
    iterations: Vec<u64>,
    calls: Vec<Address>,
    next: Address,
    step_budget: u64,
    steps_left: u64,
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
                memory.give_back(memories);
                return Err(failure);
            }
        };
        let mut machine = Self {
            rooms: vec![Lanes::new(); program.room_count as usize],
            iterations: vec![0; program.room_count as usize],
            program,
            dispatch,
            group,
            memory,
            registers,
            active: Lanes::new(),
            targets: Vec::new(),
            printed: String::new(),
            checker,
            strays: Strays::default(),
            deadlock: Deadlock::new(),
            last_event: 0,
            extra_cost: 0,
            calls: Vec::new(),
            next: 0,
            step_budget,
            steps_left: 0,
        };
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

    fn start_group(&mut self, index: u64) {
        self.group.select(index);
        self.active.clear();
        self.active.extend(0..self.group.size() as Lane);
        self.memory.start_group(&self.program.module.globals, &self.active);
        (self.next, self.steps_left) = (self.program.entry, self.step_budget);
        self.deadlock = Deadlock::new();
        if let Some(checker) = &mut self.checker {
            checker.start_group(&self.group, &self.memory);
        }
    }

    pub fn progress(&self) -> f64 {
        self.group.index as f64 / self.group.count() as f64
    }

    /// Takes steps until `fuel` is spent, and returns whether the dispatch has ended.
    pub fn run(&mut self, fuel: &mut u64) -> Result<bool, Failure> {
        let program = self.program.clone();
        while *fuel > 0 {
            let step = &program.steps[self.next as usize];
            let cost = self.active.len().max(LEAST_COST) as u64 + std::mem::take(&mut self.extra_cost);
            *fuel = fuel.saturating_sub(cost);
            self.steps_left = self.steps_left.checked_sub(cost).ok_or_else(|| self.out_of_steps())?;
            if let Some(checker) = &mut self.checker {
                self.extra_cost += checker.settle()?;
                self.check(|checker, moment| checker.before(step, moment));
            }
            if matches!(step.action, Action::Repeat { .. }) {
                self.look_for_deadlock()?;
            }
            if self.take(step) {
                continue;
            }
            self.check(|checker, moment| checker.end_group(moment));
            if self.group.index + 1 == self.group.count() {
                return Ok(true);
            }
            self.start_group(self.group.index + 1);
        }
        Ok(false)
    }

    /// Returns whether the group has more to do.
    fn take(&mut self, step: &Step) -> bool {
        let mut next = self.next + 1;
        match step.action {
            Action::Operation(ref op) => self.operate(op, step),
            Action::Move => {
                for (&from, &to) in step.operands.iter().zip(&step.results) {
                    self.registers.combine(&self.active, to, [from; 2], |value, _| value);
                }
            }
            Action::Branch { ref op, second_room } => self.branch(op, step.operands[0], second_room),
            Action::Wait(room) => merge(&mut self.active, &mut self.rooms[room as usize]),
            Action::Resume(room) => merge(&mut self.rooms[room as usize], &mut self.active),
            Action::Repeat { room, start } => {
                merge(&mut self.rooms[room as usize], &mut self.active);
                let iterations = &mut self.iterations[room as usize];
                (*iterations, next) = (if self.active.is_empty() { 0 } else { *iterations + 1 }, start);
            }
            Action::Lifetime { .. } => {}
            Action::Call { entry, .. } => {
                self.calls.push(self.next);
                next = entry;
            }
            Action::Return { .. } => match self.calls.pop() {
                Some(call) => next = call + 1,
                None => return false,
            },
        }
        self.next = if self.active.is_empty() { step.when_idle } else { next };
        true
    }

    fn branch(&mut self, op: &Op, selector: Register, second_room: Room) {
        let (selectors, rooms) = (self.registers.row(selector), &mut self.rooms[second_room as usize..]);
        self.active.retain(|&lane| match op.arm_for(selectors[usize::from(lane)].get()) {
            Some(arm @ 1..) => {
                rooms[arm - 1].push(lane);
                false
            }
            _ => true,
        });
    }

    /// The running step, or where it is in the built-in library, the user's call that led there.
    fn site(&self) -> Address {
        let has_span = |&address: &Address| !self.program.steps[address as usize].span.is_none();
        std::iter::once(self.next).chain(self.calls.iter().rev().copied()).find(has_span).unwrap_or(self.next)
    }

    pub(super) fn span(&self) -> Span {
        self.program.steps[self.site() as usize].span
    }

    /// Lets the checker, if there is one, look at the running step.
    #[inline]
    pub(super) fn check(&mut self, look: impl FnOnce(&mut Checker, &Moment)) {
        if let Some(mut checker) = self.checker.take() {
            let Self { program, group, memory, registers, active, targets, .. } = &*self;
            let (sources, site) = (&self.dispatch.compilation.sources, self.site());
            look(&mut checker, &Moment { program, sources, group, memory, registers, active, targets, site });
            self.checker = Some(checker);
        }
    }

    #[inline]
    fn look_for_deadlock(&mut self) -> Result<(), Failure> {
        let steps_taken = self.step_budget - self.steps_left;
        if !self.deadlock.wants_a_look(steps_taken) {
            return Ok(());
        }
        let (registers, private) = (self.registers.all(), &self.memory.stores[PRIVATE]);
        let state =
            State { next: self.next, calls: &self.calls, rooms: &self.rooms, active: &self.active, registers, private };
        let Some(waiting) = self.deadlock.look(steps_taken, state, &self.iterations) else { return Ok(()) };
        let span = self.loops().find(|&(room, _)| room == waiting).map_or(self.span(), |(_, span)| span);
        let line = self.on_line(span);
        let message = format!(
            "the loop{line} waits on an atomic for ever: no work-item that could change it runs meanwhile, and OpenCL \
             does not promise that one will"
        );
        let hint = "a group runs in lockstep, and groups run in order: take, use and release a lock within one pass of \
                    the loop, use a barrier within a group, or wait only for an earlier group";
        Err(Failure::at(FailureKind::Resources, Diagnostic::error(span, message).with_hint(hint)))
    }

    /// The room and the place of each loop in the source.
    fn loops(&self) -> impl Iterator<Item = (usize, Span)> {
        self.program.steps.iter().filter_map(|step| match step.action {
            Action::Repeat { room, .. } if !step.span.is_none() => Some((room as usize, step.span)),
            _ => None,
        })
    }

    fn on_line(&self, span: Span) -> String {
        let place = self.dispatch.compilation.sources.locate(span);
        place.map(|place| format!(" on line {}", place.line)).unwrap_or_default()
    }

    /// Blames the open loop that has gone round most.
    fn out_of_steps(&self) -> Failure {
        let loops = self.loops().map(|(room, span)| (self.iterations[room], span));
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
        self.check(|checker, moment| check = Some(checker.output(moment)));
        self.memory.give_back(memories);
        let (sub_group_size, diagnostics) = (Some(self.group.sub_group_size), self.strays.warnings);
        Output { printf: self.printed, sub_group_size, check, diagnostics, ..Output::default() }
    }
}
