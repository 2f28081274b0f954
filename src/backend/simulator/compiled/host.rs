//! What compiled code leaves to the host: rare arithmetic, long copies, and accesses that are not plainly in bounds.

use super::state::State;
use super::{Compiled, QUAD};
use crate::AccessKind;
use crate::simulator::access::{BYTES_PER_STEP, updated};
use crate::simulator::compute::evaluate;
use crate::simulator::lanes::Lane;
use crate::simulator::machine::Machine;
use crate::simulator::memory::{Memory, Target, read_bits, write_bits};
use clscope_base::sort::sort_by_key;
use clscope_codegen::wasm::graph::{Action, Node, NodeIndex};
use clscope_compiler::ir::{AtomicOp, Conversion, Op};

/// What a call of the host costs for each lane, in the interpreter's steps.
const STEPS_PER_LANE: u64 = 4;

#[derive(Default)]
pub struct Host {
    /// For each node of the running stage that has gone out of bounds, the access that lockstep would have made first.
    strays: Vec<Stray>,
    /// The last address that became a pointer, and that pointer. Finding its object takes a search.
    last_pointer: (u64, u64),
    copied: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Stray {
    /// Within one call of a run, lockstep's order is that of these fields. A copy reads before it writes.
    order: (u64, NodeIndex, bool, Lane),
    pointer: u64,
    bytes: u32,
    components: usize,
    kind: AccessKind,
}

/// The lanes of a quad's mask.
pub fn lanes_of(quad: usize, mask: u32) -> impl Iterator<Item = Lane> {
    (0..QUAD).filter(move |lane| mask >> lane & 1 == 1).map(move |lane| (quad * QUAD + lane) as Lane)
}

fn bytes_at(memory: &mut Memory, target: Target, size: u32) -> &mut [u8] {
    &mut memory.stores[target.store][target.at..][..size as usize]
}

impl Host {
    /// Computes a node from two operands' `bits`, or else makes its access for a quad, in the iteration `bits[0]`.
    pub(super) fn answer(
        &mut self,
        [index, frame, mask]: [u32; 3],
        bits: [u64; 2],
        compiled: &Compiled,
        state: &mut State,
        machine: &mut Machine,
    ) -> u64 {
        let node = &compiled.graph.nodes[index as usize];
        match &node.action {
            Action::Compute(Op::Convert(Conversion::IntegerToPointer)) => {
                if self.last_pointer.0 != bits[0] {
                    self.last_pointer = (bits[0], machine.memory.pointer_at(bits[0]));
                }
                self.last_pointer.1
            }
            Action::Compute(op) => {
                machine.extra_cost += 1;
                evaluate(op, compiled.graph.types(node), &bits[..node.operands.len()], &machine.memory)
            }
            Action::Access(op) => {
                for lane in lanes_of(state.quad_at(frame), mask) {
                    machine.extra_cost += STEPS_PER_LANE;
                    self.access(op, node, (bits[0], index as usize, lane), state, machine);
                }
                0
            }
            _ => unreachable!("no other node calls the host"),
        }
    }

    fn access(
        &mut self,
        op: &Op,
        node: &Node,
        (iteration, index, lane): (u64, NodeIndex, Lane),
        state: &mut State,
        machine: &mut Machine,
    ) {
        let pointer = state.get(node.operands[0], lane, machine);
        let stray = |pointer, bytes, components, kind| Stray {
            order: (iteration, index, kind != AccessKind::Read, lane),
            pointer,
            bytes,
            components,
            kind,
        };
        if let Op::Copy { bytes, .. } | Op::Zero { bytes, .. } = *op {
            machine.extra_cost += u64::from(bytes) / BYTES_PER_STEP;
            self.copied.clear();
            let source = node.operands.get(1).map(|&source| state.get(source, lane, machine));
            if let Some(source) =
                source.and_then(|source| self.target(stray(source, bytes, 1, AccessKind::Read), machine))
            {
                self.copied.extend_from_slice(bytes_at(&mut machine.memory, source, bytes));
            }
            if let Some(target) = self.target(stray(pointer, bytes, 1, AccessKind::Write), machine) {
                self.copied.resize(bytes as usize, 0);
                bytes_at(&mut machine.memory, target, bytes).copy_from_slice(&self.copied);
            }
            return;
        }
        let (kind, values) = match op {
            Op::Store(_) => (AccessKind::Write, &node.operands[1..]),
            Op::Atomic(..) => (AccessKind::Atomic, &node.operands[1..2]),
            _ => (AccessKind::Read, &node.results[..]),
        };
        let ty = state.compiled.graph.values[values[0]].ty;
        let size = ty.bits() / 8;
        let is_swap = matches!(op, Op::Atomic(AtomicOp::CompareExchange, _));
        let last_operand = if is_swap { state.get(node.operands[2], lane, machine) } else { 0 };
        self.target(stray(pointer, size * values.len() as u32, values.len(), kind), machine);
        for (offset, &value) in (0..).step_by(size as usize).zip(values) {
            let operand = if kind == AccessKind::Read { 0 } else { state.get(value, lane, machine) };
            let target = machine.memory.target(pointer.wrapping_add(offset), size, lane);
            match (op, target.map(|target| bytes_at(&mut machine.memory, target, size))) {
                (_, bytes) if kind == AccessKind::Read => {
                    state.set(value, lane, bytes.map_or(0, |bytes| read_bits(bytes)))
                }
                (&Op::Atomic(atomic, _), bytes) => {
                    let old = bytes.as_deref().map_or(0, read_bits);
                    let new = updated(atomic, ty, old, |position| if position == 1 { operand } else { last_operand });
                    let has_changed = bytes.map(|bytes| write_bits(bytes, new)).is_some() && new != old;
                    if let Some(&result) = node.results.first() {
                        state.set(result, lane, old);
                        if has_changed {
                            state.note_change();
                        }
                    }
                }
                (_, Some(bytes)) => write_bits(bytes, operand),
                (_, None) => {}
            }
        }
    }

    /// Where an access lands. If it is out of bounds, it is noted.
    fn target(&mut self, access: Stray, machine: &mut Machine) -> Option<Target> {
        let target = machine.memory.target(access.pointer, access.bytes, access.order.3);
        if target.is_none() {
            machine.bounds_warnings.has_wild_access |= machine.memory.is_wild(access.pointer);
            match self.strays.iter_mut().find(|stray| stray.order.1 == access.order.1) {
                Some(stray) if access.order < stray.order => *stray = access,
                Some(_) => {}
                None => self.strays.push(access),
            }
        }
        target
    }

    /// Gives the warnings of the stage that has just run.
    #[inline]
    pub(super) fn report_strays(&mut self, compiled: &Compiled, machine: &mut Machine) {
        if self.strays.is_empty() {
            return;
        }
        sort_by_key(&mut self.strays, |stray| stray.order);
        for Stray { order: (_, index, _, lane), pointer, bytes, components, kind } in self.strays.drain(..) {
            compiled.go_to(index, machine);
            machine.report_access(lane, pointer, bytes, components, kind);
        }
    }
}

impl Compiled {
    /// Makes a node's step the machine's next.
    pub(super) fn go_to(&self, node: NodeIndex, machine: &mut Machine) {
        let Node { step, calls, .. } = self.graph.nodes[node];
        machine.next = step;
        machine.calls.clone_from(&self.graph.call_stacks[calls]);
    }
}
