//! Puts the bodies of the toolkit's functions in place of their calls. Their instructions then have the call's position,
//! so every later message points at the user's line.

use crate::analysis::call_order;
use crate::ir::*;
use crate::passes::{Facts, clean_up, inline_call};
use crate::source::Span;

pub fn inline_toolkit(module: &mut Module, is_ours: &dyn Fn(Span) -> bool) {
    let order = call_order(module, module.kernels.iter().map(|kernel| kernel.function));
    let mut is_ready = vec![false; module.functions.len()];
    for &id in &order.functions {
        let mut function = std::mem::take(&mut module.functions[id.index()]);
        let mut body = std::mem::take(&mut function.body);
        body.visit_blocks_mut(&mut |block| {
            for call in &mut block.instructions {
                if let Op::Call(callee) = call.op
                    && is_ready[callee.index()]
                {
                    inline_call(call, module.function(callee), &mut function);
                }
            }
        });
        function.body = body;
        if is_ours(function.span) {
            // The user's reports and shaders should not name our variables.
            function.variables.iter_mut().for_each(|variable| (variable.name, variable.span) = Default::default());
            clean_up(&mut function, module, Facts::default());
            is_ready[id.index()] = true;
        }
        module.functions[id.index()] = function;
    }
    for function in &mut module.functions {
        function.body.visit_blocks_mut(&mut |block| {
            for instruction in &mut block.instructions {
                if let Op::Remark { is_kept, .. } = &mut instruction.op {
                    *is_kept = false;
                }
            }
        });
    }
}
