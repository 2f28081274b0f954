//! Calls: of functions, of objects, through pointers, and of types.

use super::fit::Allowed;
use super::name::functions_among;
use super::scope::{Found, Wanted, anywhere};
use super::{Arg, Checked, Cxx, Entity, InstanceId, Operand, Overloads, Ty, Value, error, unsupported};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::*;
use crate::opencl::tree::{self, Callee, ExprId};
use crate::source::Span;

impl<'a> Cxx<'a> {
    pub(super) fn call(&mut self, callee: &'a Expr<'a>, arguments: &'a [Expr<'a>], span: Span) -> Checked<Value> {
        let ExprKind::Name(path) = &*callee.kind else {
            let (callee, arguments) = (self.operand(callee), self.operands(arguments));
            return self.call_operand(callee?, arguments?, span);
        };
        let found = self.find_path(path, Wanted::Anything);
        if let Ok([entity @ (Entity::Alias(..) | Entity::Bound(Arg::Type(_) | Arg::Template(_)))]) = found.as_deref() {
            return self
                .type_of_entity(entity.clone(), &path.last)
                .and_then(|ty| self.functional_cast(ty, arguments, span));
        }
        let arguments = self.operands(arguments);
        self.call_named(path, found?, arguments, span)
    }

    #[inline(never)]
    fn call_named(
        &mut self,
        path: &'a Path<'a>,
        found: Found<'a>,
        arguments: Checked<Vec<Operand<'a>>>,
        span: Span,
    ) -> Checked<Value> {
        if !matches!(found.first(), None | Some(Entity::Function(_))) {
            return self.named(path, found).and_then(|callee| self.call_operand(callee, arguments?, span));
        }
        let (name, mut candidates) = (path.last.name, functions_among(found));
        let is_member = |it: &super::Declared| self.class_of_scope(it.scope).is_some() && !it.has(Flag::Friend);
        if let (Ok(arguments), false) = (&arguments, path.is_qualified() || candidates.iter().any(is_member)) {
            let types =
                arguments.iter().filter_map(|it| if let Operand::Value(value) = it { Some(value.ty) } else { None });
            self.find_associated(name, types.collect(), &mut candidates)?;
            // nvcc lets a template call a function that is declared after it.
            if candidates.is_empty() && self.is_in_template(self.scope) {
                candidates = functions_among(self.find(anywhere(name), Wanted::Anything)?);
            }
        }
        if candidates.is_empty() || name.text == "printf" && path.qualifiers.is_empty() {
            return self.builtin(name, arguments?, span)?.ok_or_else(|| self.unknown(path, "identifier"));
        }
        let callee = self.overloads(None, &path.last, candidates)?;
        let result = arguments.and_then(|arguments| self.call_operand(callee.clone(), arguments, span));
        if let (Err(_), Operand::Functions(functions), true) = (&result, &callee, self.frame.is_host) {
            self.search_without_arguments(functions);
        }
        result
    }

    #[inline(never)]
    fn call_operand(&mut self, callee: Operand<'a>, arguments: Vec<Operand<'a>>, span: Span) -> Checked<Value> {
        if let Operand::Functions(functions) = callee {
            return self.call_overloads(&functions, arguments, span);
        }
        let callee = self.as_value(callee)?;
        if let Some(class) = self.as_class(callee.ty) {
            let (name, candidates) = (self.name_at("()", span), self.methods(class, "()", span)?);
            return self.call_overloads(
                &Overloads { name, candidates, arguments: None, object: Some(callee) },
                arguments,
                span,
            );
        }
        let pointer = self.read(callee)?;
        self.call_through(pointer, self.pointee(pointer.ty).unwrap_or(Ty::VOID), arguments, span)
    }

    pub(super) fn call_overloads(
        &mut self,
        functions: &Overloads<'a>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Value> {
        let chosen = self
            .choose(functions, &arguments, Allowed::Implicit)
            .map_err(|failure| self.unresolved(failure, functions, &arguments))?;
        let result = self.invoke(chosen.id, functions.object, arguments, span)?;
        match functions
            .object
            .filter(|object| self[chosen.id].object.is_none() && self.c.program[object.id].has_effects)
        {
            Some(object) => self.comma(object, result),
            None => Ok(result),
        }
    }

    /// Calls a function that fits its arguments.
    pub(super) fn invoke(
        &mut self,
        chosen: InstanceId,
        object: Option<Value>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Value> {
        let id = self.canonical(chosen);
        self.check_callable(id, span)?;
        let operands = self.pass_arguments(chosen, object, arguments, span)?;
        let result = self.result_type(id, span)?;
        let call = match self.intrinsic(id, span)? {
            Some(callee) => self.add_call(callee, operands, result, span)?,
            None => self.call_instance(id, operands, result, span)?,
        };
        self.result(call, result)
    }

    #[inline(never)]
    fn check_callable(&mut self, id: InstanceId, span: Span) -> Checked {
        let (declared, name) = (self[id].declared, self[id].name().span);
        let (problem, hint) = match () {
            _ if matches!(declared.syntax.body, Body::Deleted) => ("is deleted", None),
            _ if declared.has(Flag::Global) => {
                ("is a kernel, which cannot be called", Some("launch it from the host, with <<<grid, block>>>"))
            }
            _ if self.frame.is_host || self.frame.is_unevaluated => return Ok(()),
            _ if !self[id].is_device => (
                "is a host function, which device code cannot call",
                Some("declare it '__device__', or '__host__ __device__'"),
            ),
            _ if declared.syntax.signature.is_variadic => {
                return Err(unsupported(span, "a call of a function that takes '...'"));
            }
            _ => return Ok(()),
        };
        let error = Diagnostic::error(span, format!("'{}' {problem}", self.function_name(id)))
            .with_note(name, "it is declared here");
        Err(Diagnostic { hint: hint.map(str::to_owned), ..error }.into())
    }

    fn pass_arguments(
        &mut self,
        id: InstanceId,
        object: Option<Value>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Vec<ExprId>> {
        let (parameters, mut operands) = (self[id].parameters.clone(), Vec::new());
        if let Some(ty) = self[id].object {
            let missing = || error(span, format!("the member function '{}' needs an object", self.function_name(id)));
            let object = object.ok_or_else(missing)?;
            operands.push(self.as_base(object, ty).and_then(|part| self.address(part))?);
        }
        let (written, mut arguments) = (&self[id].declared.syntax.signature.parameters, arguments.into_iter());
        for (index, &ty) in parameters.iter().enumerate() {
            let first = self.c.program.expressions.len();
            let default =
                (written.len() + index).checked_sub(parameters.len()).and_then(|at| written[at].default.as_ref());
            let argument = match (arguments.next(), default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.within(self[id].bindings, |cxx| cxx.operand(default))?,
                (None, None) => return Err(error(span, format!("too few arguments to '{}'", self.function_name(id)))),
            };
            operands.push(self.pass(argument, ty, Allowed::Implicit)?);
            self.move_toolkit_spans(first, span);
        }
        Ok(operands)
    }

    pub(super) fn add_call(
        &mut self,
        callee: Callee,
        operands: Vec<ExprId>,
        result: Ty,
        span: Span,
    ) -> Checked<ExprId> {
        let lowered = self.lower(result, span)?;
        let call = self.c.add(tree::ExprKind::Call(callee, operands.into()), lowered, span);
        self.confirm(call)
    }

    fn call_instance(&mut self, id: InstanceId, operands: Vec<ExprId>, result: Ty, span: Span) -> Checked<ExprId> {
        self.request(id, span)?;
        let are_constants = operands.iter().all(|&operand| self.c.program.constant(operand).is_some());
        let function = self.lowered_function(id, span)?;
        let call = self.add_call(Callee::Function(function), operands, result, span)?;
        if self.frame.is_unevaluated {
            return Ok(call);
        }
        // The function may be recursive, which only a constant expression can be.
        if are_constants
            && self[id].declared.has(Flag::Constexpr)
            && self.representation(result).is_some()
            && let Some(bits) = self.known_bits(call)
        {
            return Ok(self.constant(result, bits, span)?.id);
        }
        self.frame.outcome.callees.push(id);
        Ok(call)
    }
}
