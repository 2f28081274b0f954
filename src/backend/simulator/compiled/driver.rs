//! Takes a group through the stages of its compiled kernel. It can pause between any two.

use std::ops::Range;
use std::sync::Arc;

use super::Compiled;
use super::host::Host;
use super::state::State;
use crate::Failure;
use crate::simulator::machine::Machine;
use clscope_codegen::wasm::layout::ACTIVE;
use clscope_codegen::wasm::stages::{Shortcut, Stage};
use clscope_compiler::ir::AtomicOp;

/// The iterations of a loop that a quad takes before the next has its turn. Neighbours mostly read neighbouring
/// addresses, which must still be in the cache by then.
const SHARED_ITERATIONS: u32 = 32;
/// The same for a quad that is alone.
const LONE_ITERATIONS: u32 = 1024;
/// In compiled code, a step is one instruction for one quad. A stage takes this many more, and this much fuel.
const STAGE_STEPS: u64 = 2;
const STAGE_FUEL: u64 = 4;
/// The compiled steps that take about as long as one of the interpreter's.
const STEPS_PER_FUEL: u64 = 4;

#[derive(PartialEq)]
pub enum Outcome {
    Paused,
    Ended,
    /// The interpreter is to run the rest of the group.
    HandedOver,
}

pub struct Driver {
    pub(super) state: State,
    pub(super) host: Host,
    next: usize,
    /// The quads that may have an active lane, until the running loop ends.
    pub(super) quads: Range<usize>,
    /// The same outside each running loop.
    outer_quads: Vec<Range<usize>>,
    /// The atomics in a row that have changed nothing.
    pub(super) idle_polls: u32,
    /// The atomic that the next run starts with, if it is to be counted among those.
    pub(super) polling: Option<AtomicOp>,
    /// The lanes that CUDA's barriers no longer wait for.
    pub(super) exited_count: usize,
}

impl Driver {
    pub(super) fn new(compiled: Arc<Compiled>, machine: &mut Machine) -> Option<Self> {
        let (state, host, outer_quads) = (State::new(compiled, machine)?, Host::default(), Vec::new());
        Some(Self { state, host, next: 0, quads: 0..0, outer_quads, idle_polls: 0, polling: None, exited_count: 0 })
    }

    pub fn start_group(&mut self, machine: &Machine) {
        self.state.start_group(machine);
        self.outer_quads.clear();
        (self.next, self.quads, self.idle_polls, self.exited_count) = (0, 0..self.state.quad_count, 0, 0);
    }

    pub fn run(&mut self, machine: &mut Machine, fuel: &mut u64) -> Result<Outcome, Failure> {
        let compiled = self.state.compiled.clone();
        while *fuel > 0 {
            let Some(&stage) = compiled.stages.get(self.next) else { return Ok(Outcome::Ended) };
            self.next += 1;
            let mut steps = 0;
            match stage {
                Stage::Run(run) => {
                    steps = self.call(&compiled, run, 0, machine);
                    if let Some(atomic) = self.polling.take() {
                        self.end_poll(atomic, machine);
                    }
                }
                Stage::Interpret(node) if !self.interpret(node, machine)? => return Ok(Outcome::HandedOver),
                Stage::Poll(node) if !self.begin_poll(node, machine) => return Ok(Outcome::HandedOver),
                Stage::Interpret(_) | Stage::Poll(_) => {}
                Stage::EnterLoop => self.outer_quads.push(self.quads.clone()),
                Stage::Repeat(head) => self.next = head,
                Stage::Head { wait_set, exit, .. } if !self.narrow_to_active_quads() => {
                    machine.iterations[wait_set as usize] = 0;
                    (self.next, self.quads) = (exit, self.outer_quads.pop().expect("the loop was entered"));
                }
                Stage::Head { wait_set, shortcut: Some(Shortcut { run, needs_one_quad }), .. }
                    if !needs_one_quad || self.quads.len() == 1 =>
                {
                    let iterations = if self.quads.len() == 1 { LONE_ITERATIONS } else { SHARED_ITERATIONS };
                    machine.iterations[wait_set as usize] += u64::from(iterations);
                    steps = self.call(&compiled, run, iterations, machine);
                    self.next -= 1;
                }
                Stage::Head { wait_set, .. } => machine.iterations[wait_set as usize] += 1,
            }
            let interpreted_steps = std::mem::take(&mut machine.extra_cost);
            *fuel = fuel.saturating_sub(STAGE_FUEL + steps / STEPS_PER_FUEL + interpreted_steps);
            machine.spend(STAGE_STEPS + steps + interpreted_steps)?;
        }
        Ok(Outcome::Paused)
    }

    /// Returns the steps that the run took.
    fn call(&mut self, compiled: &Compiled, run: usize, iterations: u32, machine: &mut Machine) -> u64 {
        let Self { state, host, quads, .. } = self;
        let [first, end] = [quads.start, quads.end].map(|quad| state.address(state.frame(quad)));
        let arguments = [state.context_address(), first, end, state.frame_bytes, iterations, run as u32];
        let steps =
            compiled.instance.call(arguments, &mut |call, bits| host.answer(call, bits, compiled, state, machine));
        host.report_strays(compiled, machine);
        steps.into()
    }

    #[inline(always)]
    pub(super) fn active_mask(&self, quad: usize) -> u32 {
        self.state.word(self.state.frame(quad) + ACTIVE)
    }

    /// Returns whether there is any.
    fn narrow_to_active_quads(&mut self) -> bool {
        let Some(first) = self.quads.clone().find(|&quad| self.active_mask(quad) != 0) else { return false };
        self.quads = first..self.quads.clone().rfind(|&quad| self.active_mask(quad) != 0).unwrap_or(first) + 1;
        true
    }
}
