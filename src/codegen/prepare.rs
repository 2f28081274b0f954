//! Gets a kernel's IR ready to be interpreted.

use super::host_arithmetic::use_host_arithmetic;
use super::image_formats::{Fact, bind_formats, hold_for_all_images};
use clscope_compiler::builtins;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::*;
use clscope_compiler::passes::{self, Plan};

/// A module of one kernel with its built-ins, for a run that may assume these `facts`.
pub fn optimized(module: &Module, kernel: usize, facts: &[Fact]) -> Result<Module, Diagnostic> {
    let mut module = without_debug_remarks(module, kernel)?;
    module.for_each_function(|function| {
        function.run("keep_remarks", |function| keep_remarks(function, |remark| *remark == Remark::Meeting));
    });
    let optimize = |module: &mut Module| passes::optimize(module, &Plan::for_wgsl(None));
    if !facts.is_empty() {
        if !hold_for_all_images(facts, &module.kernels[0]) {
            module.try_run("optimize", optimize)?;
        }
        module.run("bind_formats", |module| bind_formats(module, facts));
    }
    module.try_run("optimize", optimize)?;
    Ok(module.finish())
}

/// The same for a check. It is not optimised, since an optimiser may hide a fault.
pub fn checked(module: &Module, kernel: usize) -> Result<Module, Diagnostic> {
    let mut module = without_debug_remarks(module, kernel)?;
    module.for_each_function(|function| {
        let module = function.module();
        function.run("keep_remarks", |function| keep_remarks(function, |_| true));
        function.run("promote_for_checker", |function| {
            if let Some(faster) = with_variables_in_registers(function, module) {
                *function = faster;
            }
        });
    });
    Ok(module.finish())
}

/// The same for the debugger, with every variable in memory and every remark.
pub fn as_written(module: &Module, kernel: usize) -> Result<Module, Diagnostic> {
    let mut module = Pipeline::new("extract_kernel", passes::extract_kernel(module, kernel));
    link(&mut module)?;
    module.for_each_function(|function| function.run("keep_remarks", |function| keep_remarks(function, |_| true)));
    Ok(module.finish())
}

fn without_debug_remarks(module: &Module, kernel: usize) -> Result<Pipeline, Diagnostic> {
    let mut module = Pipeline::new("extract_kernel", passes::extract_kernel(module, kernel));
    if module.debug.is_some() {
        module.for_each_function(|function| function.run("keep_remarks", debug::strip));
    }
    link(&mut module)?;
    Ok(module)
}

fn link(module: &mut Pipeline) -> Result<(), Diagnostic> {
    module.run("use_host_arithmetic", use_host_arithmetic);
    module.try_run("link_builtins", builtins::link)
}

fn keep_remarks(function: &mut Function, is_wanted: fn(&Remark) -> bool) {
    function.body.visit_blocks_mut(&mut |block| {
        for instruction in &mut block.instructions {
            if let Op::Remark { remark, is_kept } = &mut instruction.op {
                *is_kept = is_wanted(remark);
            }
        }
    });
}

/// A faster function with the same accesses, unless a variable might be read before it is written. Then all of them
/// stay in memory, where the checker follows them and knows their names.
fn with_variables_in_registers(original: &Function, module: &Module) -> Option<Function> {
    let mut function = original.clone();
    // A struct in registers would have its padding loaded and stored like any field.
    let in_memory = Op::Remark { remark: Remark::InMemory, is_kept: true };
    function.body.visit_blocks_mut(&mut |block| {
        let copies = block.instructions.iter().filter(|it| matches!(it.op, Op::Copy { .. }));
        let remarks: Vec<_> =
            copies.map(|it| Instruction::new(in_memory.clone(), &it.operands, &[], it.span)).collect();
        block.instructions.extend(remarks);
    });
    passes::promote(&mut function, module);
    // Promotion masks a word whose first write covers only a part of it, and then takes the rest for zeros.
    let is_undefined = |value| function.definition(value) == Definition::Undefined;
    if function.body.any(&|it| it.op == Op::Binary(BinaryOp::And) && is_undefined(it.operands[0])) {
        return None;
    }
    function.body.visit_blocks_mut(&mut |block| {
        for instruction in &mut block.instructions {
            // An unused load can still be out of bounds.
            if let Op::Load(access) | Op::Store(access) = &mut instruction.op {
                access.volatile = true;
            }
        }
    });
    passes::remove_dead_code(&mut function);
    function.body.visit_blocks_mut(&mut |block| block.instructions.retain(|it| it.op != in_memory));
    let mut is_defined = true;
    function.body.visit_uses(&mut |value| is_defined &= function.definition(value) != Definition::Undefined);
    is_defined.then_some(function)
}
