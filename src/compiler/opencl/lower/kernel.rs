//! The facts that each kernel declares, as clang's metadata gives them.

use rustc_hash::FxHashSet;

use super::data_type::DataTypes;
use super::{InUnit, Instance, Linker};
use crate::builtins::Element;
use crate::ir::{self, AddressSpace, Op};
use crate::kernel::{Argument, ArgumentKind, Kernel, Layout, Qualifiers};
use crate::opencl::tree::{FunctionId, Parameter};
use crate::opencl::types::{TypeId, TypeKind, Types};
use clscope_base::sort::sort_by_key;

impl Linker<'_> {
    pub(super) fn add_kernel(&mut self, function: InUnit<FunctionId>) {
        let (types, kernel) = (&self.units[function.unit].types, self.function(function));
        let takes_aggregate = kernel.parameters.iter().any(|parameter| types.is_aggregate(parameter.ty.ty));
        let aggregate_space = if takes_aggregate { AddressSpace::Constant } else { AddressSpace::Private };
        let data_types = &mut self.data_types[function.unit];
        let arguments = kernel.parameters.iter().map(|parameter| argument(types, data_types, parameter)).collect();
        let function = self.instantiate(Instance { function, aggregate_space });
        self.module.kernels.push(Kernel {
            name: kernel.name.to_owned(),
            span: kernel.span,
            function,
            arguments,
            attributes: kernel.attributes.spellings.join(" "),
            required_work_group_size: kernel.attributes.required_work_group_size,
            work_group_size_hint: kernel.attributes.work_group_size_hint,
            required_sub_group_size: kernel.attributes.required_sub_group_size,
            local_variables: Vec::new(),
            cuda: None,
        });
    }

    /// Fills in each kernel's `local_variables`, once every function is lowered.
    pub(super) fn list_local_variables(&mut self) {
        for index in 0..self.module.kernels.len() {
            let root = self.module.kernels[index].function;
            let mut variables = Vec::new();
            for function in if self.calls_a_kernel { self.reachable_from(root) } else { vec![root] } {
                let function = self.instances[function.index()].function;
                let declared = self.function(function).body.iter().flat_map(|body| &body.local_variables);
                variables.extend(declared.map(|&id| InUnit { unit: function.unit, id }));
            }
            sort_by_key(&mut variables, |variable| (variable.unit, variable.id.0));
            variables.dedup();
            let span = self.module.kernels[index].span;
            self.module.kernels[index].local_variables =
                variables.into_iter().map(|variable| self.global(variable, span)).collect();
        }
    }

    fn reachable_from(&self, root: ir::FunctionId) -> Vec<ir::FunctionId> {
        let (mut found, mut seen) = (vec![root], FxHashSet::from_iter([root]));
        let mut next = 0;
        while let Some(&function) = found.get(next) {
            self.module.function(function).body.visit(&mut |instruction| {
                if let Op::Call(callee) = instruction.op
                    && seen.insert(callee)
                {
                    found.push(callee);
                }
            });
            next += 1;
        }
        found
    }
}

fn argument(types: &Types, data_types: &mut DataTypes, parameter: &Parameter) -> Argument {
    let ty = parameter.ty.ty;
    let kind = match types.kind(ty) {
        TypeKind::Pointer(pointee) => {
            ArgumentKind::Pointer { space: pointee.space(), pointee: layout(types, pointee.ty) }
        }
        TypeKind::Basic(Element::Image(kind, access)) => ArgumentKind::Image { kind, access },
        TypeKind::Basic(Element::Sampler) => ArgumentKind::Sampler,
        _ => ArgumentKind::Value(layout(types, ty)),
    };
    let qualifiers = types.pointee(ty).map_or(Qualifiers::default(), |pointee| Qualifiers {
        is_const: pointee.is_read_only(),
        is_restrict: parameter.ty.qualifiers.is_restrict,
        is_volatile: pointee.qualifiers.is_volatile,
    });
    let (name, type_name) = (parameter.name.to_owned(), types.argument_type_name(ty));
    let data_type = data_types.of_parameter(types, ty);
    Argument { name, type_name, kind, data_type, qualifiers, binding: None, span: parameter.span }
}

fn layout(types: &Types, ty: TypeId) -> Layout {
    let numeric = match types.kind(ty) {
        TypeKind::Atomic(element) => Some((element, 1)),
        _ => types.numeric(ty),
    };
    Layout { size: types.size(ty), align: types.align(ty), numeric }
}
