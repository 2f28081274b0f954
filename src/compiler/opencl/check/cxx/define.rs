//! Checks the body of an instance, and makes it a function of the typed tree.

use std::mem::{replace, take};
use std::rc::Rc;

use super::indirect::IndirectCall;
use super::launch::Launch;
use super::{Checked, Cxx, Declared, Entity, InstanceId, Object, Origin, ScopeId, Subject, Ty, error, follow_on};
use crate::diagnostic::Diagnostic;
use crate::ir::{AddressSpace, InlineHint};
use crate::opencl::check::Flow;
use crate::opencl::cxx::syntax::{Body, CONSTRUCTOR, Definition, Flag, Name, Signature};
use crate::opencl::limits::MAX_ERRORS;
use crate::opencl::tree::{self, FunctionId, Parameter, Statement};
use crate::opencl::types::TypeId;
use crate::source::Span;

/// What checking a body finds, beside its statements.
#[derive(Default)]
pub(super) struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    pub has_errors: bool,
    pub callees: Vec<InstanceId>,
    pub indirect_calls: Vec<IndirectCall>,
    pub launches: Vec<Launch>,
}

/// The state of the function, or other declaration, that is being checked.
#[derive(Default)]
pub(super) struct Frame {
    /// Tells its local variables from those of the functions around it.
    pub number: u32,
    pub instance: Option<InstanceId>,
    pub this: Option<Object>,
    /// Host code is checked only to find its launches.
    pub is_host: bool,
    /// Whether this is in an operand that never runs, as that of `sizeof` or a constant expression.
    pub is_unevaluated: bool,
    /// How many enclosing rules expect to fail at times, and so need no helpful message.
    pub substitutions: u32,
    pub origin: Option<Rc<Origin>>,
    pub outcome: Outcome,
}

pub(super) fn blank_function(name: &str, span: Span) -> tree::Function<'_> {
    tree::Function {
        name,
        span,
        result: TypeId::VOID,
        parameters: Vec::new(),
        inline: InlineHint::None,
        is_exported: false,
        is_inline: false,
        is_overloadable: false,
        is_kernel: false,
        never_returns: false,
        attributes: Default::default(),
        builtin: None,
        body: None,
    }
}

impl<'a> Cxx<'a> {
    fn in_frame<T>(&mut self, frame: Frame, scope: ScopeId, rule: impl FnOnce(&mut Self) -> T) -> (T, Outcome) {
        self.used.frames += 1;
        let outer = Box::new(replace(&mut self.frame, Frame { number: self.used.frames, ..frame }));
        let result = self.within(scope, rule);
        (result, replace(&mut self.frame, *outer).outcome)
    }

    pub(super) fn outside_functions<T>(&mut self, scope: ScopeId, rule: impl FnOnce(&mut Self) -> T) -> T {
        let (origin, substitutions) =
            (self.frame.origin.clone(), self.frame.substitutions + u32::from(self.frame.is_host));
        self.in_frame(Frame { origin, substitutions, is_unevaluated: true, ..Frame::default() }, scope, rule).0
    }

    pub(super) fn unevaluated<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.frame.is_unevaluated, true);
        let result = rule(self);
        self.frame.is_unevaluated = outer;
        result
    }

    pub(super) fn substituting<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.substitutions += 1;
        let result = rule(self);
        self.frame.substitutions -= 1;
        result
    }

    /// Keeps an error with the function being checked, so that checking can go on.
    #[cold]
    pub(super) fn keep(&mut self, mut error: Box<Diagnostic>) {
        self.frame.outcome.has_errors = true;
        if !error.message.is_empty() && self.fatal.is_none() && self.frame.outcome.diagnostics.len() < MAX_ERRORS {
            self.add_chain(&mut error, self.frame.origin.clone());
            self.frame.outcome.diagnostics.push(*error);
        }
    }

    /// Records the first place that needs an instance.
    pub(super) fn request(&mut self, id: InstanceId, span: Span) -> Checked {
        if self[id].origin.is_none() {
            self[id].origin = Some(self.origin(Subject::Function(id), span)?);
        }
        Ok(())
    }

    pub(super) fn result_type(&mut self, id: InstanceId, span: Span) -> Checked<Ty> {
        if self[id].result.is_none() {
            self.request(id, span)?;
            self.define_now(id, span)?;
        }
        let name = self[id].name().text;
        self[id].result.ok_or_else(|| error(span, format!("'{name}' is used before its result type is deduced")))
    }

    /// For a body that is needed at once. It fails with the body's first error.
    pub(super) fn define_now(&mut self, id: InstanceId, span: Span) -> Checked {
        self.nested(span, |cxx| {
            cxx.define(id);
            cxx.count_step(span)
        })?;
        match &self[id].outcome {
            Some(outcome) if outcome.has_errors && !self.frame.is_host => {
                Err(outcome.diagnostics.iter().find(|it| it.is_error()).cloned().map_or_else(follow_on, Box::new))
            }
            _ => Ok(()),
        }
    }

    /// The function of the typed tree, which gets its types and body when the instance is defined.
    pub(super) fn lowered_function(&mut self, id: InstanceId, span: Span) -> Checked<FunctionId> {
        let function = self.reserve_function(id);
        if let Some(result) = self[id].result {
            let lowered = if result.plain() == Ty::VOID { TypeId::VOID } else { self.lower_complete(result, span)? };
            self.c.program.functions[function.0 as usize].result = lowered;
        }
        Ok(function)
    }

    fn reserve_function(&mut self, id: InstanceId) -> FunctionId {
        if let Some(function) = self[id].lowered {
            return function;
        }
        let (Name { text, span, .. }, declared) = (self[id].name(), self[id].declared);
        let is_identifier = text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let inline = match declared.has(Flag::NoInline) {
            true => InlineHint::Never,
            false if declared.has(Flag::ForceInline) => InlineHint::Always,
            false => InlineHint::None,
        };
        let name = match text {
            CONSTRUCTOR => "constructor",
            _ if is_identifier => text,
            _ => "operator",
        };
        let function = tree::Function { inline, is_kernel: declared.has(Flag::Global), ..blank_function(name, span) };
        let function = self.add_function(function, Some(id));
        *self[id].lowered.insert(function)
    }

    pub(super) fn add_function(&mut self, function: tree::Function<'a>, instance: Option<InstanceId>) -> FunctionId {
        self.c.program.functions.push(function);
        self.known.lowered_instances.push(instance);
        FunctionId(self.c.program.functions.len() as u32 - 1)
    }

    /// Checks the body, unless that has begun. The function gets it only if it has no errors.
    pub(super) fn define(&mut self, id: InstanceId) {
        if self[id].outcome.is_some() {
            return;
        }
        self[id].outcome = Some(Outcome::default());
        let Some(declared @ Declared { syntax, scope }) = self.definition(id) else { return };
        let Body::Defined(definition) = &syntax.body else { return };
        let (function, pending_errors) = (self.reserve_function(id), take(&mut self.c.error_count));
        let outer = Box::new((
            self.c.flow.replace(Flow::new(function)),
            take(&mut self.c.diagnostics),
            take(&mut self.c.dead_branches),
        ));
        let frame = Frame {
            instance: Some(id),
            is_host: !self[id].is_device,
            origin: self[id].origin.clone(),
            ..Frame::default()
        };
        let check = |cxx: &mut Self| {
            cxx.in_block(|cxx| cxx.check_body(id, declared, definition)).unwrap_or_else(|error| cxx.keep(error))
        };
        let ((), mut outcome) = self.in_frame(frame, scope, check);
        let warnings = take(&mut self.c.diagnostics);
        outcome.diagnostics.extend(warnings.into_iter().filter(|warning| !self.is_toolkit(warning.span)));
        (self.c.flow, self.c.diagnostics, self.c.dead_branches) = *outer;
        (self[id].outcome, self.c.error_count) = (Some(outcome), pending_errors);
    }

    fn check_body(&mut self, id: InstanceId, declared: Declared<'a>, definition: &'a Definition<'a>) -> Checked {
        let mut statements = Vec::new();
        self.receive_parameters(id, declared, &mut statements)?;
        let is_constructor = self[id].name().text == CONSTRUCTOR;
        if is_constructor {
            self.initialize_members(definition, &mut statements)?;
        }
        self.statements(&definition.statements, &mut statements);
        let end = definition.tokens.last().map_or(Span::NONE, |token| token.span);
        if is_constructor {
            statements.push(self.return_statement(None, end)?);
        }
        self.finish_body(id, statements, end)
    }

    #[inline(never)]
    fn finish_body(&mut self, id: InstanceId, statements: Vec<Statement>, end: Span) -> Checked {
        let has_errors = self.frame.outcome.has_errors;
        if !has_errors {
            self[id].result.get_or_insert(Ty::VOID);
        }
        let function = self.lowered_function(id, end)?;
        let Some(flow) = self.c.flow.take().filter(|_| !has_errors) else { return Ok(()) };
        self.c.check_jumps(&flow);
        self.confirm(())?;
        if self.c.program[function].result != TypeId::VOID {
            self.c.check_returns(&flow, &statements, end);
        }
        let Flow { parameters, local_variables, is_unstructured, .. } = flow;
        self.c.program.functions[function.0 as usize].body =
            Some(tree::Body { parameters, statements, local_variables, is_unstructured });
        Ok(())
    }

    /// Binds the parameters in the current scope, where a `decltype` or the body can name them.
    pub(super) fn declare_parameters(&mut self, signature: &'a Signature<'a>) -> Checked<Vec<Object>> {
        let mut all = Vec::new();
        for parameter in &signature.parameters {
            let mut objects = Vec::new();
            let types = self.parameter_types(parameter);
            if types.is_err() && self.frame.is_host {
                self.keep(follow_on());
                self.bind(self.scope, parameter.name, Entity::Failed);
                continue;
            }
            for ty in types? {
                let ty = if self.as_array(ty).is_some() || self.is_function(ty) { self.decayed(ty) } else { ty };
                if ty.plain() == Ty::VOID {
                    return Err(error(parameter.ty.span, "a parameter cannot have the type 'void'"));
                }
                // A type that holds a template's parameter has no lowered form, nor any value.
                let lowered = if self.is_dependent(ty) {
                    TypeId::ERROR.into()
                } else {
                    self.lower_in(ty, AddressSpace::Private, parameter.ty.span)?
                };
                objects.push(self.new_object(parameter.name, ty, lowered));
            }
            let entity =
                if parameter.pack.is_some() { Entity::Locals(objects[..].into()) } else { Entity::Local(objects[0]) };
            self.bind(self.scope, parameter.name, entity);
            all.extend(objects);
        }
        Ok(all)
    }

    #[inline(never)]
    fn receive_parameters(&mut self, id: InstanceId, declared: Declared<'a>, out: &mut Vec<Statement>) -> Checked {
        let (name, mut objects) = (self[id].name(), Vec::new());
        if let Some(object) = self[id].object {
            let pointer = self.pointer_to(object);
            let lowered = self.lower_in(pointer, AddressSpace::Private, name.span)?;
            self.frame.this = Some(self.new_object(Name { text: "this", ..name }, pointer, lowered));
        }
        objects.extend(self.frame.this);
        let signature = &declared.syntax.signature;
        objects.extend(self.declare_parameters(signature)?);
        let mut parameters = Vec::new();
        for object in objects {
            let tree::Variable { name, span, .. } = self.c.program[object.variable];
            if !self.frame.is_host {
                self.lower_complete(object.ty, span)?;
            }
            let is_restrict = signature.parameters.iter().any(|it| it.name.span == span && it.ty.is_restrict);
            let variable =
                if declared.has(Flag::Global) { self.receive_from_host(object, out) } else { object.variable };
            let mut ty = self.c.program[variable].ty;
            ty.qualifiers.is_restrict = is_restrict;
            parameters.push(Parameter { name, ty, span });
            self.c.flow().parameters.push(variable);
        }
        let function = self.reserve_function(id);
        self.c.program.functions[function.0 as usize].parameters = parameters;
        Ok(())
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
