//! Checks the body of an instance, and makes it a function of the typed tree.

use std::mem::{replace, take};
use std::rc::Rc;

use super::cleanup::Cleanups;
use super::dispatch::Dispatch;
use super::result::{Returned, named_result};
use super::{Checked, Cxx, Declared, InstanceId, Object, Origin, ScopeId, Subject, Ty, error, follow_on};
use crate::diagnostic::Diagnostic;
use crate::ir::InlineHint;
use crate::opencl::check::{Checker, Flow};
use crate::opencl::cxx::syntax::{Body, CONSTRUCTOR, DESTRUCTOR, Flag, Name};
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
    pub dispatches: Vec<(Dispatch, Span)>,
}

/// The state of the function, or other declaration, that is being checked.
#[derive(Default)]
pub(super) struct Frame {
    /// Tells its local variables from those of the functions around it.
    pub number: u32,
    pub instance: Option<InstanceId>,
    /// That of its name, unless it is defined in a class.
    pub position: Option<u32>,
    pub this: Option<Object>,
    /// The parameter that points to the arguments of `...`.
    pub variadic: Option<Object>,
    pub result: Returned,
    pub cleanups: Cleanups,
    /// Whether this is host code in a pass for the device, which checks it only to find its launches.
    pub is_search: bool,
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
        may_throw: false,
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
            (self.frame.origin.clone(), self.frame.substitutions + u32::from(self.frame.is_search));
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
            Some(outcome) if outcome.has_errors && !self.frame.is_search => {
                Err(outcome.diagnostics.iter().find(|it| it.is_error()).cloned().map_or_else(follow_on, Box::new))
            }
            _ => Ok(()),
        }
    }

    /// The function of the typed tree, which gets its types and body when the instance is defined.
    pub(super) fn lowered_function(&mut self, id: InstanceId, span: Span) -> Checked<FunctionId> {
        let function = self.reserve_function(id);
        if let Some(result) = self[id].result {
            self.c.program.functions[function.0 as usize].result = self.lower_result(result, span)?;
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
            CONSTRUCTOR => self
                .class_of_scope(declared.scope)
                .map(|class| self[class].name.text)
                .filter(|it| !it.is_empty())
                .unwrap_or("constructor"),
            DESTRUCTOR => "destructor",
            _ if is_identifier => text,
            _ => "operator",
        };
        let function = tree::Function {
            inline,
            is_kernel: declared.has(Flag::Global),
            never_returns: declared.has(Flag::NoReturn),
            ..blank_function(name, span)
        };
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
        let Some(declared) = self.definition(id) else { return };
        let is_search = !self.is_host_pass() && !self[id].is_device;
        let is_in_class = self.class_of_scope(declared.scope).is_some() && !declared.syntax.path.is_qualified();
        let position = (!is_in_class).then_some(declared.syntax.path.last.name.position);
        let frame =
            Frame { instance: Some(id), position, is_search, origin: self[id].origin.clone(), ..Frame::default() };
        let check = |cxx: &mut Self| cxx.check_body(id, declared).unwrap_or_else(|error| cxx.keep(error));
        let function = self.reserve_function(id);
        self[id].outcome = Some(self.in_function(function, frame, declared.scope, check).1);
    }

    fn in_function<T>(
        &mut self,
        function: FunctionId,
        frame: Frame,
        scope: ScopeId,
        rule: impl FnOnce(&mut Self) -> T,
    ) -> (T, Outcome) {
        let Checker { flow, diagnostics, dead_branches, error_count, .. } = &mut self.c;
        let outer =
            Box::new((flow.replace(Flow::new(function)), take(diagnostics), take(dead_branches), take(error_count)));
        let (result, mut outcome) = self.in_frame(frame, scope, rule);
        let warnings = take(&mut self.c.diagnostics);
        outcome.diagnostics.extend(warnings.into_iter().filter(|warning| !self.is_toolkit(warning.span)));
        (self.c.flow, self.c.diagnostics, self.c.dead_branches, self.c.error_count) = *outer;
        (result, outcome)
    }

    /// A function that the source does not spell, unless `rule` adds no statement to it.
    pub(super) fn generate<T>(
        &mut self,
        name: &'a str,
        types: Vec<TypeId>,
        rule: impl FnOnce(&mut Self, &mut Vec<Statement>) -> Checked<T>,
    ) -> Checked<(Option<FunctionId>, T)> {
        let (span, mut statements) = (Span::NONE, Vec::new());
        let parameters: Vec<_> = types.into_iter().map(|ty| self.scratch(ty, span)).collect();
        let declared = parameters.iter().map(|&it| Parameter { name: "", ty: self.c.program[it].ty, span }).collect();
        let function = self.add_function(tree::Function { parameters: declared, ..blank_function(name, span) }, None);
        let frame = Frame { origin: self.frame.origin.clone(), ..Frame::default() };
        let (result, outcome) = self.in_function(function, frame, self.scope, |cxx| {
            cxx.c.flow().parameters.clone_from(&parameters);
            rule(cxx, &mut statements).and_then(|result| cxx.confirm(result))
        });
        if statements.is_empty() || result.is_err() {
            return Ok((None, result?));
        }
        let generated = &mut self.known.generated;
        generated.callees.extend(outcome.callees);
        generated.dispatches.extend(outcome.dispatches);
        generated.diagnostics.extend(outcome.diagnostics);
        let body = tree::Body {
            parameters,
            statements,
            local_variables: Vec::new(),
            is_unstructured: false,
            expressions: None,
        };
        self.c.program.functions[function.0 as usize].body = Some(body);
        Ok((Some(function), result?))
    }

    fn check_body(&mut self, id: InstanceId, declared: Declared<'a>) -> Checked {
        let (statements, end) = self.scoped(|cxx, out| cxx.body_statements(id, declared, out));
        self.finish_body(id, statements, end?)
    }

    /// Gives the span of the body's end.
    fn body_statements(&mut self, id: InstanceId, declared: Declared<'a>, out: &mut Vec<Statement>) -> Checked<Span> {
        let (name, class) = (self[id].name().text, self[id].object.and_then(|object| self.as_class(object)));
        let written = if let Body::Defined(definition) = &declared.syntax.body { Some(definition) } else { None };
        let [start, end] = match (written, class) {
            (Some(written), _) => {
                [written.tokens.first(), written.tokens.last()].map(|it| it.map_or(Span::NONE, |it| it.span))
            }
            (None, class) => [class.map_or(Span::NONE, |class| self[class].name.span); 2],
        };
        self.receive_parameters(id, declared, out)?;
        match (name, class) {
            (DESTRUCTOR, Some(class)) => self.own_parts(class, end, out)?,
            (_, Some(class)) if written.is_none() && !self[id].parameters.is_empty() => {
                self.copy_parts(id, class, out)?
            }
            (CONSTRUCTOR, Some(class)) => {
                self.initialize_members(class, written.map_or(&[], |it| &it.initializers), start, out)?;
            }
            _ => {}
        }
        if let Some(written) = written {
            self.frame.result.named = named_result(&written.statements);
            self.statements(&written.statements, out);
            if Statement::can_all_complete(out) {
                out.extend(self.mark(end, true));
            }
        }
        match name {
            CONSTRUCTOR | DESTRUCTOR => out.push(self.return_statement(None, end)?),
            "main" if declared.scope == ScopeId::GLOBAL && self[id].result == Some(Ty::INT) => {
                let success = self.constant(Ty::INT, 0, end)?.id;
                out.push(self.leave_function(Vec::new(), Some(success), end));
            }
            _ if written.is_none() => out.push(self.return_this(end)?),
            _ => {}
        }
        Ok(end)
    }

    #[inline(never)]
    fn finish_body(&mut self, id: InstanceId, statements: Vec<Statement>, end: Span) -> Checked {
        let has_errors = self.frame.outcome.has_errors;
        if !has_errors {
            let result = *self[id].result.get_or_insert(Ty::VOID);
            self.result_object(result, end)?.into_iter().for_each(|memory| self.add_parameter(memory.variable, false));
            self.finish_gotos()?;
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
            Some(tree::Body { parameters, statements, local_variables, is_unstructured, expressions: None });
        Ok(())
    }
}
