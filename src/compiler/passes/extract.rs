//! Drops the functions and globals that no kernel reaches, and renumbers the rest.

use crate::analysis::call_order;
use crate::ir::*;
use crate::kernel::Kernel;
use clscope_base::sort::sort;

/// A module whose only kernel is `module.kernels[kernel]`.
pub fn extract_kernel(module: &Module, kernel: usize) -> Module {
    let kernels = vec![module.kernels[kernel].clone()];
    let kept = Kept::reached_by(module, &kernels);
    let functions = kept.functions.iter().map(|&id| module.function(id).clone()).collect();
    let globals = kept.globals.iter().map(|&id| module.global(id).clone()).collect();
    let mut extracted = Module { functions, globals, kernels, debug: module.debug.clone(), ..*module };
    kept.renumber(&mut extracted);
    extracted
}

pub fn remove_unreachable(module: &mut Module) {
    let kept = Kept::reached_by(module, &module.kernels);
    let mut index = 0..;
    module.functions.retain(|_| index.next().is_some_and(|id| kept.function(FunctionId(id)).is_some()));
    let mut index = 0..;
    module.globals.retain(|_| index.next().is_some_and(|id| kept.global(GlobalId(id)).is_some()));
    kept.renumber(module);
}

/// The old ids of what is kept. Both lists are sorted, and an item's new id is its position.
struct Kept {
    functions: Vec<FunctionId>,
    globals: Vec<GlobalId>,
}

impl Kept {
    fn reached_by(module: &Module, kernels: &[Kernel]) -> Self {
        let mut functions = call_order(module, kernels.iter().map(|kernel| kernel.function)).functions;
        sort(&mut functions);
        let mut pending: Vec<GlobalId> = kernels.iter().flat_map(|kernel| &kernel.local_variables).copied().collect();
        for function in functions.iter().map(|&id| module.function(id)) {
            function.body.visit_uses(&mut |value| {
                if let Definition::Global(id) = function.definition(value) {
                    pending.push(id);
                }
            });
        }
        let mut globals = std::collections::BTreeSet::new();
        while let Some(id) = pending.pop() {
            if globals.insert(id) {
                pending.extend(module.global(id).relocations.iter().map(|relocation| relocation.target));
            }
        }
        // A program-scope variable may hold a pointer that another kernel stored there, to any other such variable.
        if globals.iter().any(|&id| module.global(id).space == AddressSpace::Global) {
            globals.extend(
                (0..module.globals.len() as u32).map(GlobalId).filter(|&id| module.global(id).is_per_program()),
            );
        }
        Self { functions, globals: globals.into_iter().collect() }
    }

    /// The new id, if the function is kept.
    fn function(&self, old: FunctionId) -> Option<FunctionId> {
        self.functions.binary_search(&old).ok().map(|position| FunctionId(position as u32))
    }

    fn global(&self, old: GlobalId) -> Option<GlobalId> {
        self.globals.binary_search(&old).ok().map(|position| GlobalId(position as u32))
    }

    fn renumber(&self, module: &mut Module) {
        let function = |id: &mut FunctionId| *id = self.function(*id).unwrap_or(*id);
        let global = |id: &mut GlobalId| *id = self.global(*id).unwrap_or(*id);
        for kernel in &mut module.kernels {
            function(&mut kernel.function);
            kernel.local_variables.iter_mut().for_each(global);
        }
        module.globals.iter_mut().flat_map(|it| &mut it.relocations).for_each(|it| global(&mut it.target));
        for caller in &mut module.functions {
            caller.renumber_globals(|id| self.global(id));
            caller.body.visit_blocks_mut(&mut |block| {
                for instruction in &mut block.instructions {
                    if let Op::Call(callee) = &mut instruction.op {
                        function(callee);
                    }
                }
            });
        }
    }
}
