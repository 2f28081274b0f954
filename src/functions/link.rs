//! Gives a kernel a parameter for all that its caller provides. In CUDA that includes the pointers in its structs, its
//! `__device__` and `__constant__` variables, and `extern __shared__`.

use std::sync::Arc;

use super::parameter::{Parameter, Role};
use crate::compiler::Compilation;
use crate::compiler::cuda::{self, Linkage, Reach};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::Module;
use crate::compiler::kernel::DataType;
use crate::compiler::passes::extract_kernel;

pub struct Linked {
    /// It has only this kernel.
    pub module: Module,
    pub parameters: Vec<Parameter>,
}

impl Linked {
    pub fn of(compilation: &Compilation, module: &Module, index: usize) -> Result<Self, Diagnostic> {
        let kernel = &module.kernels[index];
        let mut parameters: Vec<_> = kernel.arguments.iter().map(Parameter::of).collect();
        let Some(declared) = &kernel.cuda else {
            return Ok(Self { module: extract_kernel(module, index), parameters });
        };

        let (fields, variables) = (cuda::pointer_fields(kernel), cuda::variables_of(module, index, &|_| false));
        if let Some(global) = variables.iter().map(|&id| module.global(id)).find(|it| !it.relocations.is_empty()) {
            let message = format!("`{}` starts with an address, which only a launch can give it", global.name);
            return Err(Diagnostic::error(global.span, message));
        }
        let shared = kernel.local_variables.last().copied().filter(|_| declared.has_dynamic_shared);
        let linkage = Linkage { variables: variables.iter().copied().chain(shared).collect(), ..Linkage::default() };
        let mut linked = cuda::link(module, index, &linkage);
        let are_fields_replaced = !fields.is_empty() && Reach::of(&linked) != Reach::Anything;

        let derived = &mut linked.kernels[0];
        let roles = (fields.iter().map(|_| Role::Field))
            .chain(variables.iter().map(|&id| {
                let global = module.global(id);
                Role::Variable { size: global.size, initial: global.initializer.clone() }
            }))
            .chain(shared.map(|_| Role::Shared { bytes: compilation.options.dynamic_shared }));
        let added = derived.arguments[kernel.arguments.len()..].iter().zip(roles);
        parameters.extend(added.map(|(argument, role)| Parameter { role, ..Parameter::of(argument) }));

        // The caller has no device addresses. As one that is not linked, the kernel is refused wherever it needs them.
        derived.cuda = Some(Arc::clone(declared));
        for field in fields.iter().filter(|_| are_fields_replaced) {
            let argument = &mut derived.arguments[field.argument];
            argument.data_type = DataType::opaque(argument.type_name.clone());
        }
        Ok(Self { module: linked, parameters })
    }
}
