//! Gets a kernel's IR ready to be interpreted.

use crate::compiler::builtins;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::*;
use crate::compiler::passes::{self, Plan};

/// A module of one kernel with its built-ins. A kernel that is to be `checked` is not optimised, since an optimiser may
/// hide a fault.
pub fn prepare(module: &Module, kernel: usize, checked: bool) -> Result<Module, Diagnostic> {
    let mut module = passes::extract_kernel(module, kernel);
    builtins::link(&mut module)?;
    if !checked {
        passes::optimize(&mut module, &Plan::for_wgsl(None))?;
        return Ok(module);
    }
    for index in 0..module.functions.len() {
        keep_bounds(&mut module.functions[index]);
        if let Some(function) = with_variables_in_registers(&module.functions[index], &module) {
            module.functions[index] = function;
        }
    }
    Ok(module)
}

fn keep_bounds(function: &mut Function) {
    function.body.visit_blocks_mut(&mut |block| {
        for instruction in &mut block.instructions {
            if let Op::Remark { is_kept, .. } = &mut instruction.op {
                *is_kept = true;
            }
        }
    });
}

/// A faster function with the same accesses, unless a variable might be read before it is written. Then all of them
/// stay in memory, where the checker follows them and knows their names.
fn with_variables_in_registers(original: &Function, module: &Module) -> Option<Function> {
    let mut function = original.clone();
    passes::promote(&mut function, module);
    function.body.visit_blocks_mut(&mut |block| {
        for instruction in &mut block.instructions {
            // An unused load can still be out of bounds.
            if let Op::Load(access) | Op::Store(access) = &mut instruction.op {
                access.volatile = true;
            }
        }
    });
    passes::remove_dead_code(&mut function, false);
    let mut is_defined = true;
    function.body.visit_uses(&mut |value| is_defined &= function.definition(value) != Definition::Undefined);
    is_defined.then_some(function)
}
