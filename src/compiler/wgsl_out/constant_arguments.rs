//! Folds into each function the constants that all of its callers pass, such as an image's format.

use super::rewrite::substitute;
use crate::analysis::call_order;
use crate::ir::*;
use crate::passes::{self, Facts};

/// Visits callers first and cleans up each function, so that constants travel down a chain of calls.
pub fn propagate(module: &mut Module, facts: Facts) {
    // For each function that is still called, and each of its parameters: the constant that all calls so far pass, if
    // there is one.
    let mut agreed: Vec<Option<Vec<Option<u64>>>> = vec![None; module.functions.len()];
    let (size_type, kernel) = (module.size_type(), module.kernels[0].function);
    agreed[kernel.index()] = Some(Vec::new());
    for id in call_order(module, [kernel]).functions.into_iter().rev() {
        let mut function = std::mem::take(&mut module.functions[id.index()]);
        // A function that nothing calls any more stays empty.
        let Some(constants) = agreed[id.index()].clone() else { continue };
        let parameters = function.body.parameters.clone();
        substitute(&mut function, size_type, |builder, value| {
            let bits = constants[parameters.iter().position(|&parameter| parameter == value)?]?;
            Some(builder.constant(builder.ty(value), bits))
        });
        function.body.parameters = varying(&parameters, &constants);
        passes::clean_up(&mut function, module, facts);
        function.body.visit(&mut |Instruction { op, operands, .. }| {
            let Op::Call(callee) = op else { return };
            let passed = operands.iter().map(|&operand| function.as_constant(operand));
            let known = agreed[callee.index()].get_or_insert_with(|| passed.clone().collect());
            known.iter_mut().zip(passed).for_each(|(known, passed)| *known = known.filter(|_| *known == passed));
        });
        module.functions[id.index()] = function;
    }
    for function in &mut module.functions {
        function.body.visit_blocks_mut(&mut |block| {
            for Instruction { op, operands, .. } in &mut block.instructions {
                if let Op::Call(callee) = op
                    && let Some(constants) = &agreed[callee.index()]
                {
                    *operands = varying(operands, constants);
                }
            }
        });
    }
}

/// Leaves out the values that have a constant.
fn varying(values: &[Value], constants: &[Option<u64>]) -> Values {
    values.iter().zip(constants).filter(|(_, constant)| constant.is_none()).map(|(&value, _)| value).collect()
}
