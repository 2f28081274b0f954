//! The local variables that a compiler keeps. It drops one that is never read, or never written.

use clscope_compiler::analysis::call_order;
use clscope_compiler::ir::{AddressSpace, Definition, Module, Op, Value};

/// `module` holds one optimised kernel.
pub fn live_bytes(module: &Module) -> u64 {
    let (mut is_read, mut is_written) = (vec![false; module.globals.len()], vec![false; module.globals.len()]);
    for id in call_order(module, [module.kernels[0].function]).functions {
        let function = module.function(id);
        let root = |index| match function.definition(Value(index)) {
            Definition::Global(global) => Some(global.index()),
            _ => None,
        };
        // By value, the global that it points into.
        let mut roots: Vec<_> = (0..function.value_count() as u32).map(root).collect();
        function.body.visit(&mut |instruction| {
            for (position, operand) in instruction.operands.iter().enumerate() {
                let Some(global) = roots[operand.index()] else { continue };
                match (&instruction.op, position) {
                    (Op::Offset { .. }, 0) => roots[instruction.results[0].index()] = Some(global),
                    (Op::Load(_), 0) => is_read[global] = true,
                    (Op::Store(_) | Op::Zero { .. }, 0) => is_written[global] = true,
                    _ => (is_read[global], is_written[global]) = (true, true),
                }
            }
        });
        function.body.visit_blocks(&mut |block| {
            for global in block.exit.values.iter().filter_map(|value| roots[value.index()]) {
                (is_read[global], is_written[global]) = (true, true);
            }
        });
    }
    let live = module.globals.iter().enumerate().filter(|&(index, _)| is_read[index] && is_written[index]);
    // CUDA's static memory leaves out `extern __shared__`, and the variables of our own headers.
    let kernel = &module.kernels[0];
    let is_static = |index: usize| {
        kernel.cuda.as_ref().is_none_or(|cuda| {
            kernel.local_variables.iter().rev().skip(cuda.has_dynamic_shared.into()).any(|id| id.index() == index)
        })
    };
    live.filter(|&(index, global)| global.space == AddressSpace::Local && is_static(index))
        .map(|(_, global)| u64::from(global.size))
        .sum()
}
