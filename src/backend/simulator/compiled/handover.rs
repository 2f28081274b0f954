//! The steps that the interpreter takes for compiled code: `printf`, collective functions, atomics on `half`s, and CUDA's
//! meetings.
//!
//! Some of these need more than their operands: lanes that must wait for others, a shuffle from an idle lane, or a loop
//! that may be spinning. The interpreter then gets the group's whole state, and runs the rest of the group.

use super::driver::Driver;
use super::host::lanes_of;
use crate::Failure;
use crate::simulator::compute::shuffle_source;
use crate::simulator::lanes::{Lane, Lanes};
use crate::simulator::machine::Machine;
use crate::simulator::meetings::Meetings;
use crate::simulator::program::{Action, Step};
use clscope_codegen::wasm::graph::{JoinId, NodeIndex};
use clscope_codegen::wasm::layout::Slot;
use clscope_compiler::ir::{AtomicOp, Collective, Op, Scope};

/// After so many atomics in a row that change nothing, the interpreter looks for a deadlock.
const MAX_IDLE_POLLS: u32 = 4096;

impl Driver {
    /// Returns whether compiled code goes on afterwards.
    pub(super) fn interpret(&mut self, index: NodeIndex, machine: &mut Machine) -> Result<bool, Failure> {
        let (compiled, program) = (self.state.compiled.clone(), machine.program.clone());
        let node = &compiled.graph.nodes[index];
        let step @ Step { action: Action::Operation(op), .. } = &program.steps[node.step as usize] else {
            unreachable!("only an operation is interpreted")
        };
        if self.exchange(op, node, machine.group.sub_group_size as usize) {
            machine.extra_cost += self.quads.len() as u64;
            return Ok(true);
        }
        let count: usize = self.quads.clone().map(|quad| self.active_mask(quad).count_ones() as usize).sum();
        let is_barrier = matches!(op, Op::Barrier { scope: Scope::WorkGroup, .. });
        if count == 0 || is_barrier && self.let_exit(machine.group.size() as usize - count, machine) {
            return Ok(true);
        }
        self.show_step(index, machine);
        for (&register, &value) in step.operands.iter().zip(&node.operands) {
            let Some([column]) = self.state.columns([value]) else { unreachable!("a copy is in the frames") };
            let (frames, mask) = (self.state.frames_from(0), compiled.graph.values[value].ty.mask());
            machine.registers.generate(&machine.active, register, |lane| frames.read(column, lane.into()) & mask);
        }
        let may_spin = matches!(op, Op::Atomic(..)) && self.may_spin(machine);
        if may_spin || machine.must_wait(step) || shuffles_from_idle_lane(op, step, machine) {
            self.hand_over(index, machine);
            return Ok(false);
        }
        machine.waits_at(step);
        machine.operate(op, step);
        machine.extra_cost += count.max(machine.min_step_charge) as u64;
        if let (&Op::Atomic(atomic, _), true) = (op, step.is_result_used) {
            let has_changed = atomic != AtomicOp::Load && machine.targets.iter().any(|target| target.changed);
            self.idle_polls = if has_changed { 0 } else { self.idle_polls + 1 };
        }
        for (&register, &value) in step.results.iter().zip(&node.results) {
            machine.active.iter().for_each(|&lane| self.state.set(value, lane, machine.registers.get(register, lane)));
        }
        machine.fault.take().map_or(Ok(true), |fault| Err(*fault))
    }

    /// Gives the interpreter a node's step, and the active lanes.
    fn show_step(&self, index: NodeIndex, machine: &mut Machine) {
        self.state.compiled.go_to(index, machine);
        machine.active.clear();
        self.quads.clone().for_each(|quad| machine.active.extend(lanes_of(quad, self.active_mask(quad))));
    }

    fn may_spin(&self, machine: &Machine) -> bool {
        self.idle_polls >= MAX_IDLE_POLLS || machine.meetings.as_ref().is_some_and(Meetings::may_yield_after_poll)
    }

    /// Returns whether compiled code is to make the atomic that follows a `Poll`.
    pub(super) fn begin_poll(&mut self, index: NodeIndex, machine: &mut Machine) -> bool {
        if self.quads.clone().all(|quad| self.active_mask(quad) == 0) {
            return true;
        }
        if self.may_spin(machine) {
            self.show_step(index, machine);
            self.hand_over(index, machine);
            return false;
        }
        let step = &machine.program.steps[self.state.compiled.graph.nodes[index].step as usize];
        let Action::Operation(Op::Atomic(atomic, _)) = step.action else { unreachable!("only an atomic polls") };
        self.polling = Some(atomic);
        true
    }

    pub(super) fn end_poll(&mut self, atomic: AtomicOp, machine: &mut Machine) {
        let has_changed = self.state.take_change();
        self.idle_polls = if has_changed { 0 } else { self.idle_polls + 1 };
        if let Some(meetings) = machine.meetings.as_mut().filter(|_| atomic != AtomicOp::Load) {
            meetings.note_poll(has_changed);
        }
    }

    /// Each quad's place for the lanes that wait at a join.
    fn places_of(&self, join: JoinId) -> Vec<u32> {
        let Some(&slot) = self.state.compiled.layout.slots.get(&Slot::Waiting(join)) else { return Vec::new() };
        (0..self.state.quad_count).map(|quad| self.state.frame(quad) + slot).collect()
    }

    /// Takes away the lanes that wait at a join.
    fn take_waiting(&mut self, join: JoinId) -> Lanes {
        let mut lanes = Lanes::new();
        for (quad, place) in self.places_of(join).into_iter().enumerate() {
            lanes.extend(lanes_of(quad, self.state.word(place)));
            self.state.set_word(place, 0);
        }
        lanes
    }

    /// If all the lanes that are absent from a barrier have nothing left to do, they exit. Returns whether that is so.
    fn let_exit(&mut self, absent: usize, machine: &mut Machine) -> bool {
        if absent == self.exited_count {
            return true;
        }
        let compiled = self.state.compiled.clone();
        let joins = (0..compiled.graph.joins.len()).filter(|&join| compiled.graph.leads_to_exit(join));
        let places = joins.clone().flat_map(|join| self.places_of(join));
        if self.exited_count + places.map(|place| self.state.word(place).count_ones() as usize).sum::<usize>() != absent
        {
            return false;
        }
        joins.for_each(|join| machine.mark_exited(&self.take_waiting(join)));
        self.exited_count = absent;
        true
    }

    /// Gives the interpreter the values and the waiting lanes that the group has just before a node.
    fn hand_over(&mut self, index: NodeIndex, machine: &mut Machine) {
        let (compiled, all): (_, Lanes) = (self.state.compiled.clone(), (0..machine.group.size() as Lane).collect());
        // Where two values share a register, the later one is alive.
        for binding in compiled.graph.bindings.iter().filter(|binding| binding.nodes.contains(&index)) {
            let value = &compiled.graph.values[binding.value];
            if value.last_use >= index || value.is_fixed_for_launch() {
                machine.registers.generate(&all, binding.register, |lane| self.state.get(binding.value, lane, machine));
            }
        }
        for (id, join) in compiled.graph.joins.iter().enumerate().filter(|(_, join)| join.is_open_at(index)) {
            let lanes = self.take_waiting(id);
            for (&register, &value) in join.registers.iter().zip(&join.values) {
                machine.registers.generate(&lanes, register, |lane| self.state.get(value, lane, machine));
            }
            machine.wait_sets[join.wait_set as usize] = lanes;
        }
    }
}

fn shuffles_from_idle_lane(op: &Op, step: &Step, machine: &Machine) -> bool {
    let &Op::Collective(scope, Collective::Shuffle) = op else { return false };
    let source =
        |&lane: &Lane| shuffle_source(&machine.group, scope, lane, machine.registers.get(step.operands[1], lane));
    machine.active.len() < machine.group.size() as usize
        && machine.active.iter().filter_map(source).any(|source| machine.active.binary_search(&source).is_err())
}
