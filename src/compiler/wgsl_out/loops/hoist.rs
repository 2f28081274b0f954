//! Moves a load out of a loop if it reads the same place in every iteration, of memory that the shader never writes.
//!
//! That is safe even if the loop would not have reached the load, since WebGPU has no faults.

use rustc_hash::FxHashSet;

use crate::ir::*;

/// Each value that leaves a loop takes a register throughout it.
const MAX_VALUES: usize = 24;

/// Must run after memory is lowered, when all that is never written is in the constant space.
pub fn hoist_loads(module: &mut Module) {
    for function in &mut module.functions {
        let mut body = std::mem::take(&mut function.body);
        body.visit_blocks_mut(&mut |block| {
            for mut instruction in std::mem::take(&mut block.instructions) {
                if instruction.op.is_loop() {
                    block.instructions.extend(take_invariant_loads(function, &mut instruction.blocks[0]));
                }
                block.instructions.push(instruction);
            }
        });
        function.body = body;
    }
}

/// Removes those loads from a loop's body, with what computes their addresses.
fn take_invariant_loads(function: &Function, body: &mut Block) -> Vec<Instruction> {
    let mut varying: FxHashSet<Value> = body.parameters.iter().copied().collect();
    let mut moving = FxHashSet::default();
    for Instruction { op, operands, results, .. } in &body.instructions {
        let is_load = matches!(op, Op::Load(_)) && function.ty(operands[0]) == Type::Pointer(AddressSpace::Constant);
        let can_move = op.is_pure() || is_load && moving.len() + results.len() <= MAX_VALUES;
        if !can_move || operands.iter().any(|operand| varying.contains(operand)) {
            varying.extend(results.iter().copied());
        } else if is_load {
            moving.extend(results.iter().copied());
        }
    }
    let moves =
        |instruction: &Instruction, moving: &FxHashSet<Value>| instruction.results.iter().any(|it| moving.contains(it));
    for instruction in body.instructions.iter().rev() {
        if moves(instruction, &moving) {
            moving.extend(instruction.operands.iter().copied());
        }
    }
    body.instructions.extract_if(.., |instruction| moves(instruction, &moving)).collect()
}
