//! Turns an early exit from a region into an `else` around the rest, since WGSL cannot break out of an `if`:
//!
//! ```text
//! scope { if (c) break scope; rest }   becomes   scope { if (c) {} else { rest } }
//! ```

use crate::ir::*;

/// Early exits become `else`s only down to this depth.
const MAX_ELSE_DEPTH: usize = 12;

pub fn reshape(function: &mut Function) {
    reshape_block(&mut function.body, &[], 0);
}

/// `ends` has the labels of the regions that end where this block does.
fn reshape_block(block: &mut Block, ends: &[Label], depth: usize) {
    let exits_early = |instruction: &Instruction| continuing_arm(instruction, ends).is_some();
    if let Some(position) = block.instructions.iter().position(exits_early)
        && depth + block.instructions.iter().filter(|it| exits_early(it)).count() <= MAX_ELSE_DEPTH
        && let Some(arm) = continuing_arm(&block.instructions[position], ends)
    {
        let rest = block.instructions.split_off(position + 1);
        let arm = &mut block.instructions[position].blocks[arm];
        arm.instructions.extend(rest);
        arm.exit = std::mem::take(&mut block.exit);
    }
    let falls_out = match block.exit.jump {
        Jump::Break(label) => block.exit.values.is_empty() && ends.contains(&label),
        jump => jump == Jump::Unreachable,
    };
    let count = block.instructions.len();
    for (position, region) in block.instructions.iter_mut().enumerate() {
        let Some(label) = region.op.label() else { continue };
        let mut inner = if falls_out && position + 1 == count { ends.to_vec() } else { Vec::new() };
        inner.push(label);
        if region.op.is_loop() {
            inner.clear();
        }
        region.blocks.iter_mut().for_each(|block| reshape_block(block, &inner, depth + 1));
    }
}

/// If one arm of an `if` leaves a region in `ends` and the other just carries on, the index of that other arm.
fn continuing_arm(region: &Instruction, ends: &[Label]) -> Option<usize> {
    let (Op::If(label), []) = (&region.op, &region.results[..]) else { return None };
    let leaves = |arm: &Block| matches!(arm.exit.jump, Jump::Break(target) if ends.contains(&target));
    let arm = 1 - region.blocks.iter().position(leaves)?;
    let mut breaks = 0;
    for block in &region.blocks {
        block.visit_blocks(&mut |block| breaks += usize::from(block.exit.jump == Jump::Break(*label)));
    }
    (breaks == 1 && region.blocks[arm].exit.jump == Jump::Break(*label)).then_some(arm)
}
