//! Drops all that no probe and no branch depends on. A matrix product keeps its indices and loses its arithmetic.

use super::pointers::{Place, Pointers, accessed, receivers};
use clscope_backend::MemoryId;
use clscope_compiler::ir::*;
use clscope_compiler::passes::remove_dead_code;

/// Returns the memories that the rest still reads.
pub fn slice(function: &mut Function, pointers: &Pointers) -> Vec<MemoryId> {
    let mut body = std::mem::take(&mut function.body);
    let needed = vec![false; function.value_count()];
    let mut slicer = Slicer { function, pointers, needed, read: Vec::new(), has_grown: true };
    while std::mem::take(&mut slicer.has_grown) {
        slicer.mark(&body, &mut Vec::new());
    }
    // What is removable goes with the dead code, which also drops its users.
    let mut dropped = Vec::new();
    body.visit_blocks_mut(&mut |block| {
        let is_dropped = |it: &mut Instruction| it.blocks.is_empty() && !it.op.is_removable() && !slicer.keeps(it);
        dropped.extend(block.instructions.extract_if(.., is_dropped).flat_map(|it| it.results));
    });
    let steering = slicer.read.iter().filter_map(|place| place.memory).collect();
    let mut is_dropped = vec![false; function.value_count()];
    dropped.iter().for_each(|value| is_dropped[value.index()] = true);
    body.replace_uses(&mut |value| {
        if is_dropped[value.index()] { function.undefined(function.ty(value)) } else { value }
    });
    function.body = body;
    remove_dead_code(function);
    steering
}

struct Slicer<'a> {
    function: &'a Function,
    pointers: &'a Pointers,
    /// By value.
    needed: Vec<bool>,
    /// Where needed values are loaded from, so that stores there are needed too.
    read: Vec<Place>,
    has_grown: bool,
}

impl Slicer<'_> {
    fn need(&mut self, value: Value) {
        self.has_grown |= !std::mem::replace(&mut self.needed[value.index()], true);
    }

    fn pass_on(&mut self, from: &[Value], to: &[Value]) {
        for (&from, to) in from.iter().zip(to) {
            if self.needed[to.index()] {
                self.need(from);
            }
        }
    }

    fn keeps(&self, instruction: &Instruction) -> bool {
        let written = accessed(instruction)[1].map(|pointer| self.pointers.place(self.function, pointer));
        matches!(instruction.op, Op::Remark { remark: Remark::Probe(_), .. })
            || instruction.results.iter().any(|result| self.needed[result.index()])
            || written.is_some_and(|written| self.read.iter().any(|read| read.may_overlap(written)))
    }

    fn mark<'a>(&mut self, block: &'a Block, regions: &mut Vec<&'a Instruction>) {
        self.pass_on(&block.exit.values, receivers(block.exit.jump, regions));
        for instruction in block.instructions.iter().rev() {
            regions.push(instruction);
            instruction.blocks.iter().for_each(|inner| self.mark(inner, regions));
            regions.pop();
            if instruction.op.is_loop() {
                self.pass_on(&instruction.operands, &instruction.blocks[0].parameters);
            } else if !instruction.blocks.is_empty() || self.keeps(instruction) {
                instruction.operands.iter().for_each(|&operand| self.need(operand));
                let place = accessed(instruction)[0].map(|pointer| self.pointers.place(self.function, pointer));
                if let Some(place) = place.filter(|place| !self.read.contains(place)) {
                    self.read.push(place);
                    self.has_grown = true;
                }
            }
        }
    }
}
