//! The nodes of the operations that do more than compute: accesses, and the steps that the interpreter takes.

use super::Expansion;
use crate::wasm::graph::{Action, Node, ValueId, ValueIds};
use clscope_compiler::ir::{AtomicOp, Conversion, MemoryAccess, Op, Type};

impl Expansion<'_> {
    /// In memory, a pointer is an integer.
    pub(super) fn load(&mut self, op: &Op, operands: &[ValueId], types: &[Type]) -> ValueIds {
        if !types[0].is_pointer() {
            return self.add(Action::Access(op.clone()), operands, types);
        }
        let addresses = self.load(op, operands, &vec![self.program.module.size_type(); types.len()]);
        addresses.iter().map(|&it| self.compute(Op::Convert(Conversion::IntegerToPointer), &[it], types[0])).collect()
    }

    pub(super) fn store(&mut self, op: &Op, mut operands: ValueIds) -> ValueIds {
        let size_type = self.program.module.size_type();
        for value in &mut operands[1..] {
            if self.graph.values[*value].ty.is_pointer() {
                *value = self.compute(Op::Convert(Conversion::PointerToInteger), &[*value], size_type);
            }
        }
        self.add(Action::Access(op.clone()), &operands, &[])
    }

    pub(super) fn atomic(
        &mut self,
        op: &Op,
        atomic: AtomicOp,
        operands: ValueIds,
        types: &[Type],
        is_used: bool,
    ) -> ValueIds {
        let graph = &self.graph;
        let is_in_loop = graph.enclosing(self.region.unwrap_or(0)).any(|region| graph.regions[region].repeat.is_some());
        if is_used && (is_in_loop || atomic != AtomicOp::Load) {
            self.push(Action::Poll, &operands, &[]);
        }
        // In lockstep, any load or store is atomic.
        let plain = MemoryAccess::aligned(1);
        match atomic {
            AtomicOp::Load => self.load(&Op::Load(plain), &operands, types),
            AtomicOp::Store => self.store(&Op::Store(plain), operands),
            _ => self.add(Action::Access(op.clone()), &operands, if is_used { types } else { &[] }),
        }
    }

    /// The interpreter reads copies of the operands, which have plain places in the frames. The operands themselves follow
    /// them, and so stay alive for a handover.
    pub(super) fn copies(&mut self, operands: &[ValueId]) -> ValueIds {
        let copy = |&operand: &ValueId| self.add(Action::Copy, &[operand], &[self.graph.values[operand].ty])[0];
        let mut copies: ValueIds = operands.iter().map(copy).collect();
        copies.extend_from_slice(operands);
        copies
    }

    pub(super) fn interpret(&mut self, operands: &[ValueId], types: &[Type]) -> ValueIds {
        let copies = self.copies(operands);
        self.announce_meeting();
        self.add(Action::Interpret, &copies, types)
    }

    pub(super) fn announce_meeting(&mut self) {
        if let Some((step, copies)) = self.meeting.take() {
            self.graph.nodes.push(Node { step, ..self.node(Action::Interpret, &copies, &[]) });
        }
    }
}
