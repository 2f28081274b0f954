//! Parameters, as a function's type and its body see them.

use super::{Checked, Cxx, Declared, Entity, InstanceId, Object, Ty, error, follow_on};
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{Flag, Name, Scalar, Signature};
use crate::opencl::tree::{self, Parameter, Statement, VariableId};
use crate::opencl::types::TypeId;

impl<'a> Cxx<'a> {
    /// Binds the parameters in the current scope, where a `decltype` or the body can name them. If `is_called`, an object
    /// that is not trivial is the caller's.
    pub(super) fn declare_parameters(&mut self, signature: &'a Signature<'a>, is_called: bool) -> Checked<Vec<Object>> {
        let mut all = Vec::new();
        for parameter in &signature.parameters {
            let mut objects = Vec::new();
            let types = self.parameter_types(parameter);
            if types.is_err() && (self.frame.is_search || self.is_surveying() && self.frame.instance.is_some()) {
                self.keep(follow_on());
                self.bind(self.scope, parameter.name, Entity::Failed);
                continue;
            }
            for ty in types? {
                let ty = if self.as_array(ty).is_some() || self.is_function(ty) { self.decayed(ty) } else { ty };
                if ty.plain() == Ty::VOID {
                    return Err(error(parameter.ty.span, "a parameter cannot have the type 'void'"));
                }
                if is_called && self.substituting(|cxx| cxx.is_trivial(ty, parameter.ty.span)) == Ok(false) {
                    objects.push(self.indirect_object(parameter.name, ty)?);
                    continue;
                }
                // A type that holds a template's parameter has no lowered form, nor any value.
                let lowered = if self.is_dependent(ty) {
                    TypeId::ERROR.into()
                } else {
                    self.lower_in(ty, AddressSpace::Private, parameter.ty.span)?
                };
                objects.push(self.new_object(parameter.name, ty, lowered));
            }
            let entity = if parameter.pack.is_some() {
                Entity::Locals(objects.iter().copied().map(Entity::Local).collect())
            } else {
                Entity::Local(objects[0])
            };
            self.bind(self.scope, parameter.name, entity);
            all.extend(objects);
        }
        Ok(all)
    }

    #[inline(never)]
    pub(super) fn receive_parameters(
        &mut self,
        id: InstanceId,
        declared: Declared<'a>,
        out: &mut Vec<Statement>,
    ) -> Checked {
        let (name, mut objects) = (self[id].name(), Vec::new());
        if let Some(object) = self[id].object {
            let pointer = self.pointer_to(object);
            let lowered = self.lower_in(pointer, AddressSpace::Private, name.span)?;
            self.frame.this = Some(self.new_object(Name { text: "this", ..name }, pointer, lowered));
        }
        objects.extend(self.frame.this.inspect(|&this| self.mark_this(this)));
        let signature = &declared.syntax.signature;
        objects.extend(self.declare_parameters(signature, !declared.has(Flag::Global))?);
        if signature.is_variadic {
            let slots = self.pointer_to(Ty::of(Scalar::Char));
            let lowered = self.lower_in(slots, AddressSpace::Private, name.span)?;
            self.frame.variadic = Some(self.new_object(Name { text: "", ..name }, slots, lowered));
        }
        for object in objects.into_iter().chain(self.frame.variadic) {
            let span = self.c.program[object.variable].span;
            if !self.frame.is_search && !self.is_surveying() {
                self.lower_complete(object.ty, span)?;
            }
            let is_restrict = signature.parameters.iter().any(|it| it.name.span == span && it.ty.is_restrict);
            let variable =
                if declared.has(Flag::Global) { self.receive_from_host(object, out) } else { object.variable };
            self.add_parameter(variable, is_restrict);
        }
        Ok(())
    }

    pub(super) fn add_parameter(&mut self, variable: VariableId, is_restrict: bool) {
        let function = self.c.flow().function;
        let tree::Variable { name, mut ty, span, .. } = self.c.program[variable];
        ty.qualifiers.is_restrict = is_restrict;
        self.c.program.functions[function.0 as usize].parameters.push(Parameter { name, ty, span });
        self.c.flow().parameters.push(variable);
    }

    /// A kernel's pointer arrives as one to global memory, and is copied to the generic pointer that the body names.
    fn receive_from_host(&mut self, object: Object, out: &mut Vec<Statement>) -> tree::VariableId {
        let tree::Variable { name, ty, span, .. } = self.c.program[object.variable];
        let Some(pointee) = self.c.types().pointee(ty.ty) else { return object.variable };
        if let Some(pointee) = self.pointee(object.ty).or(self.referent(object.ty)) {
            // The host wants the layout, if there is one.
            drop(self.substituting(|cxx| cxx.lower_complete(pointee, span)));
        }
        let global = ty.with_type(self.c.program.types.pointer_to(pointee.in_space(AddressSpace::Global)));
        let received = self.c.program.add_variable(tree::Variable::new(name, global, tree::Storage::Automatic, span));
        let place = self.c.variable(received, span);
        let value = self.c.rvalue(place);
        let values = vec![(0, self.c.convert_pointer(value, ty.ty))];
        out.push(Statement::Declare(object.variable, Some(tree::Initializer { values, has_gaps: false })));
        received
    }
}
