//! What a kernel may take and return (OpenCL C 6.11).

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::limits::MAX_KERNELS;
use crate::opencl::tree::{FunctionId, Parameter};
use crate::opencl::types::{Qualified, TypeId};

impl Checker<'_> {
    pub(super) fn check_kernel(&mut self, id: FunctionId, is_definition: bool) {
        let (kernel, mut errors) = (&self.program[id], Vec::new());
        if !self.types().is_void(kernel.result) && kernel.result != TypeId::ERROR {
            let error = Diagnostic::error(kernel.span, "kernel must have void return type");
            errors.push(error.with_hint("write the result to a 'global' buffer argument"));
        }
        if !kernel.is_exported {
            errors.push(Diagnostic::error(kernel.span, "kernel functions cannot be declared static"));
        }
        let has_same_name =
            |&other: &FunctionId| self.program[other].is_kernel && self.program[other].name == kernel.name;
        if is_definition && kernel.is_overloadable && self.program.definitions.iter().any(has_same_name) {
            errors.push(Diagnostic::error(kernel.span, "kernels cannot share a name, since the host finds them by it"));
        }
        errors.extend(kernel.parameters.iter().filter_map(|parameter| self.kernel_parameter_error(parameter)));
        errors.into_iter().for_each(|error| self.report(error));
        self.kernel_count += usize::from(is_definition);
        self.limit(self.kernel_count, MAX_KERNELS, "kernels", self.program[id].span);
    }

    fn kernel_parameter_error(&self, parameter: &Parameter) -> Option<Diagnostic> {
        let (types, ty) = (self.types(), parameter.ty.ty);
        if let Some(pointee) = types.pointee(ty) {
            return self.kernel_pointer_error(parameter, pointee);
        }
        let error = || {
            Diagnostic::error(
                parameter.span,
                format!("{} cannot be used as the type of a kernel parameter", types.describe(ty)),
            )
        };
        let hint = "the host cannot know its size; use 'int', 'uint' or 'ulong'";
        if types.is_unportable(ty) {
            return Some(error().with_hint(hint));
        }
        let record = types.as_record(ty)?;
        if let Some(field) = record.unportable_member {
            return Some(
                error()
                    .with_note(field.span, format!("it has a field of type {}", types.describe(field.ty.ty)))
                    .with_hint(hint),
            );
        }
        let field = record.pointer_member.filter(|_| self.dialect.version < 200)?;
        Some(
            error()
                .with_note(field.span, "it holds this pointer")
                .with_hint("pass each buffer as an argument of its own"),
        )
    }

    fn kernel_pointer_error(&self, parameter: &Parameter, pointee: Qualified) -> Option<Diagnostic> {
        let types = self.types();
        if self.dialect.version < 200 && types.pointee(pointee.ty).is_some() {
            let error =
                Diagnostic::error(parameter.span, "kernel parameter cannot be declared as a pointer to a pointer");
            return Some(error.with_hint("pass one flat buffer, and index it as 'row * width + column'"));
        }
        let mut pointees = std::iter::successors(Some(pointee), |outer| types.pointee(outer.ty));
        pointees.any(|pointee| matches!(pointee.space(), AddressSpace::Private | AddressSpace::Generic)).then(|| {
            let message = "pointer arguments to kernel functions must reside in '__global', '__constant' or '__local' address space";
            let written = types.spell(pointee.in_space(AddressSpace::Global));
            Diagnostic::error(parameter.span, message).with_hint(format!("for a buffer, write '{written} *{}'", parameter.name))
        })
    }
}
