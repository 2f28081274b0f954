//! Moves code as every vendor's compiler does: short branches become selections, and invariants leave their loops.

use rustc_hash::FxHashSet;

use super::pointers::{Place, Pointers};
use clscope_compiler::ir::*;

/// Both sides of a branch are computed if they have no more instructions than this.
const MAX_SPECULATED: usize = 10;

pub fn is_cheap(op: &Op) -> bool {
    match op {
        Op::Binary(op) => !op.divides_integers() && *op != BinaryOp::FDiv,
        Op::Builtin(_) | Op::Unary(UnaryOp::Sqrt) => false,
        _ => op.is_pure(),
    }
}

/// Whether it is an `if` whose arms both end in it, and have only what passes the test.
pub fn is_plain_branch(region: &Instruction, test: impl Fn(&Op) -> bool) -> bool {
    let Op::If(label) = region.op else { return false };
    let is_plain = |arm: &Block| arm.exit.jump == Jump::Break(label) && arm.instructions.iter().all(|it| test(&it.op));
    region.blocks.iter().all(is_plain)
}

pub fn size_of_arms(region: &Instruction) -> usize {
    region.blocks.iter().map(|arm| arm.instructions.len()).sum()
}

/// The selections that give the results of a plain branch, once its arms have been run.
pub fn selections(region: &Instruction) -> impl Iterator<Item = Instruction> {
    region.results.iter().enumerate().map(|(index, &result)| {
        let [if_true, if_false] = [0, 1].map(|arm| region.blocks[arm].exit.values[index]);
        Instruction::new(Op::Select, &[region.operands[0], if_true, if_false], &[result], region.span)
    })
}

/// Returns whether any branch was replaced.
pub fn speculate(function: &mut Function) -> bool {
    let mut has_changed = false;
    let is_short = |it: &Instruction| size_of_arms(it) <= MAX_SPECULATED && is_plain_branch(it, is_cheap);
    function.body.visit_blocks_mut(&mut |block| {
        if !block.instructions.iter().any(is_short) {
            return;
        }
        has_changed = true;
        for mut instruction in std::mem::take(&mut block.instructions) {
            if is_short(&instruction) {
                instruction.blocks.iter_mut().for_each(|arm| block.instructions.append(&mut arm.instructions));
                block.instructions.extend(selections(&instruction));
            } else {
                block.instructions.push(instruction);
            }
        }
    });
    has_changed
}

pub fn hoist(function: &mut Function, pointers: &Pointers) {
    let mut body = std::mem::take(&mut function.body);
    body.visit_blocks_mut(&mut |block| {
        if !block.instructions.iter().any(|it| it.op.is_loop()) {
            return;
        }
        for mut instruction in std::mem::take(&mut block.instructions) {
            if instruction.op.is_loop() {
                let body = &mut instruction.blocks[0];
                let is_fenced = body.any(&|it| matches!(it.op, Op::Barrier { .. } | Op::Fence(..) | Op::Atomic(..)));
                let (written, varying) = (pointers.written_in(function, body), FxHashSet::default());
                Hoister { function, pointers, written, varying, hoisted: &mut block.instructions }
                    .block(body, !is_fenced);
            }
            block.instructions.push(instruction);
        }
    });
    function.body = body;
}

struct Hoister<'a> {
    function: &'a Function,
    pointers: &'a Pointers,
    written: Vec<Place>,
    /// The values that stay in the loop.
    varying: FxHashSet<Value>,
    hoisted: &'a mut Vec<Instruction>,
}

impl Hoister<'_> {
    fn block(&mut self, block: &mut Block, moves_loads: bool) {
        self.varying.extend(&block.parameters);
        for mut instruction in std::mem::take(&mut block.instructions) {
            let can_move = match instruction.op {
                Op::Load(access) => {
                    let place = self.pointers.place(self.function, instruction.operands[0]);
                    moves_loads && !access.volatile && !self.written.iter().any(|other| other.may_alias(place))
                }
                ref op => op.is_pure(),
            };
            if can_move && !instruction.operands.iter().any(|operand| self.varying.contains(operand)) {
                self.hoisted.push(instruction);
                continue;
            }
            // An inner loop has given up its invariants already.
            if !instruction.op.is_loop() {
                let moves_loads = moves_loads && matches!(instruction.op, Op::Scope(_));
                instruction.blocks.iter_mut().for_each(|inner| self.block(inner, moves_loads));
            }
            self.varying.extend(&instruction.results);
            block.instructions.push(instruction);
        }
    }
}
