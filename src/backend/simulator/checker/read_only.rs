//! Finds the buffers that a kernel cannot write. Reads of those race with nothing, so they need no history.

use crate::simulator::memory::{FIRST_BUFFER, Memory};
use clscope_compiler::analysis::call_order;
use clscope_compiler::ir::{Conversion, Function, Module, Op};

/// By store, whether any step may write to it.
pub fn written_stores(module: &Module, memory: &Memory) -> Vec<bool> {
    let (kernel, mut by_function) = (&module.kernels[0], vec![Vec::new(); module.functions.len()]);
    for id in call_order(module, [kernel.function]).functions {
        let Some(written) = written_parameters(module.function(id), &by_function) else {
            return vec![true; memory.stores.len()];
        };
        by_function[id.index()] = written;
    }
    let (mut stores, mut parameter) = (vec![true; memory.stores.len()], 0);
    let buffers = memory.arguments.iter().map(|&object| memory.objects[object].store);
    buffers.clone().filter(|&store| store >= FIRST_BUFFER).for_each(|store| stores[store] = false);
    for (argument, store) in kernel.arguments.iter().zip(buffers) {
        stores[store] |= by_function[kernel.function.index()][parameter];
        parameter += argument.kind.parameter_count();
    }
    stores
}

/// For each parameter, whether the function may write through it, or lets it out of sight. `None` if the function gets a
/// pointer from memory or from an integer, which could point anywhere.
fn written_parameters(function: &Function, callees: &[Vec<bool>]) -> Option<Vec<bool>> {
    let (mut written, mut has_unknown_pointer) = (vec![false; function.body.parameters.len()], false);
    let mut origins = vec![None; function.value_count()];
    function.body.parameters.iter().enumerate().for_each(|(at, value)| origins[value.index()] = Some(at));
    function.body.visit(&mut |instruction| {
        let (op, operands, result) = (&instruction.op, &instruction.operands, instruction.results.first());
        let gives_pointer = result.is_some_and(|&result| function.ty(result).is_pointer());
        has_unknown_pointer |= gives_pointer
            && matches!(op, Op::Load(_) | Op::UniformLoad | Op::Atomic(..) | Op::Convert(Conversion::IntegerToPointer));
        if let (Op::Offset { .. } | Op::Convert(Conversion::AddressSpace), Some(result)) = (op, result) {
            return origins[result.index()] = origins[operands[0].index()];
        }
        for (position, operand) in operands.iter().enumerate() {
            let Some(origin) = origins[operand.index()] else { continue };
            written[origin] |= match op {
                Op::Load(_) | Op::Compare(_) | Op::BufferSize | Op::ImageProperty(_) => false,
                Op::Remark { .. } => gives_pointer,
                Op::Copy { .. } => position == 0,
                Op::Call(callee) => callees[callee.index()][position],
                _ => true,
            };
        }
    });
    function.body.visit_blocks(&mut |block| {
        block.exit.values.iter().filter_map(|value| origins[value.index()]).for_each(|origin| written[origin] = true);
    });
    (!has_unknown_pointer).then_some(written)
}
