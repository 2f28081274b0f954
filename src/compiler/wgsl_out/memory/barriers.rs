//! Stops a barrier from ordering buffers if no access to a written buffer can come before it.
//!
//! CUDA's `__syncthreads` orders all memory, which takes two barriers in WGSL. Most kernels write their results after the
//! last one.

use crate::ir::*;

/// Must run after `memory::lower`, which leaves only written roots in the global space.
pub fn lighten_barriers(module: &mut Module) {
    let kernel = module.kernels[0].function.index();
    let is_touching = |(index, function): (usize, &Function)| {
        index != kernel && function.body.any(&|it| touches_written_buffer(function, it))
    };
    if !module.functions.iter().enumerate().any(is_touching) {
        let function = &mut module.functions[kernel];
        let mut body = std::mem::take(&mut function.body);
        lighten_until_touched(function, &mut body);
        function.body = body;
    }
}

fn touches_written_buffer(function: &Function, Instruction { op, operands, .. }: &Instruction) -> bool {
    matches!(op, Op::Load(_) | Op::Store(_) | Op::Atomic(..))
        && function.ty(operands[0]) == Type::Pointer(AddressSpace::Global)
}

/// Returns whether it reached the end of the block.
fn lighten_until_touched(function: &Function, block: &mut Block) -> bool {
    block.instructions.iter_mut().all(|instruction| {
        if let Op::Barrier { global, local, .. } = &mut instruction.op {
            (*local, *global) = (true, false);
        }
        // In a loop, a later access comes before the next round's barriers.
        let touches = |it: &Instruction| touches_written_buffer(function, it);
        let is_touched = if instruction.op.is_loop() { instruction.any(&touches) } else { touches(instruction) };
        !is_touched && instruction.blocks.iter_mut().all(|inner| lighten_until_touched(function, inner))
    })
}
