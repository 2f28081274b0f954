//! Calls: of functions, of objects, through pointers, and of types.

use super::argument::Operands;
use super::dispatch::Dispatch;
use super::fit::Allowed;
use super::name::functions_among;
use super::scope::{Found, Wanted, anywhere};
use super::{Arg, Category, Checked, Cxx, Entity, InstanceId, Operand, Overloads, Ty, Value, host_only};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::*;
use crate::opencl::tree::{self, Callee, ExprId};
use crate::source::Span;

#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    /// Whether a virtual function is called as it is named, as by `Base::f()`.
    pub is_direct: bool,
    /// Whether the arguments are evaluated from the left, as in braces.
    pub is_in_order: bool,
}

impl<'a> Cxx<'a> {
    pub(super) fn call(&mut self, callee: &'a Expr<'a>, arguments: &'a [Expr<'a>], span: Span) -> Checked<Value> {
        let path = match &*callee.kind {
            ExprKind::Name(path) => path,
            ExprKind::Member { object, is_arrow, path } if path.last.name.text == DESTRUCTOR => {
                return self.destructor_call(object, *is_arrow, path);
            }
            ExprKind::Parenthesized(inner)
                if let ExprKind::PointedMember { object, is_arrow, pointer } = &*inner.kind =>
            {
                return self.pointed_member([object, pointer], *is_arrow, Some(arguments), span);
            }
            _ => {
                let (callee, arguments) = (self.operand(callee), self.operands(arguments));
                return self.call_operand(callee?, arguments?, span);
            }
        };
        let found = self.find_path(path, Wanted::Anything);
        if let Ok([entity @ (Entity::Alias(..) | Entity::Bound(Arg::Type(_) | Arg::Template(_)))]) = found.as_deref() {
            return self.call_type(entity.clone(), path, arguments, span);
        }
        let arguments = self.operands(arguments);
        self.call_named(path, found?, arguments, span)
    }

    #[inline(never)]
    fn call_type(
        &mut self,
        ty: Entity<'a>,
        path: &'a Path<'a>,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Value> {
        if let (&Entity::Bound(Arg::Template(id)), None) = (&ty, &path.last.arguments) {
            let given = self.given_directly(arguments)?;
            return self.deduce_class(id, &given.operands, span).and_then(|ty| self.functional_cast(ty, given, span));
        }
        let ty = self.type_of_entity(ty, &path.last)?;
        self.given_directly(arguments).and_then(|given| self.functional_cast(ty, given, span))
    }

    /// `object.~T()`, where `T` need not be a class.
    #[inline(never)]
    fn destructor_call(&mut self, object: &'a Expr<'a>, is_arrow: bool, path: &'a Path<'a>) -> Checked<Value> {
        let span = path.last.name.span;
        let object =
            self.value(object).and_then(|object| if is_arrow { self.arrow(object, span) } else { Ok(object) })?;
        let effects = self.call_destructor(object, !path.is_qualified())?.map_or_else(|| self.discard(object), Ok)?;
        Ok(Value::prvalue(self.c.retype(effects, crate::opencl::types::TypeId::VOID), Ty::VOID))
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
        let is_device_printf = name.text == "printf" && !self.is_host_pass();
        if candidates.is_empty() || is_device_printf && path.qualifiers.iter().all(|it| it.name.text == "std") {
            return self.builtin(name, arguments?, span)?.ok_or_else(|| self.unknown(path, "identifier"));
        }
        let callee = self.overloads(None, path, candidates)?;
        let result = arguments.and_then(|arguments| self.call_operand(callee.clone(), arguments, span));
        if let (Err(_), Operand::Functions(functions), true) = (&result, &callee, self.frame.is_search) {
            self.search_without_arguments(functions);
        }
        result
    }

    #[inline(never)]
    pub(super) fn call_operand(
        &mut self,
        callee: Operand<'a>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Value> {
        if let Operand::Functions(functions) = callee {
            return self.call_overloads(&functions, arguments, span);
        }
        let mut callee = self.as_value(callee)?;
        if let Some(class) = self.as_class(callee.ty) {
            let (name, candidates) = (self.name_at("()", span), self.methods(class, "()", span)?);
            if !candidates.is_empty() {
                return self.call_overloads(&Overloads::new(name, candidates, Some(callee)), arguments, span);
            }
            callee = self.builtin_operand(callee)?;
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
        let manner = Manner { is_direct: functions.is_qualified, ..Manner::default() };
        let result = self.invoke_as(chosen.id, functions.object, arguments, manner, span)?;
        match functions
            .object
            .filter(|object| self[chosen.id].object.is_none() && self.c.program[object.id].has_effects())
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
        self.invoke_as(chosen, object, arguments, Manner::default(), span)
    }

    pub(super) fn invoke_as(
        &mut self,
        chosen: InstanceId,
        object: Option<Value>,
        arguments: Vec<Operand<'a>>,
        manner: Manner,
        span: Span,
    ) -> Checked<Value> {
        let id = self.canonical(chosen);
        self.check_callable(id, span)?;
        let operands = self.pass_arguments(chosen, object, arguments, manner, span)?;
        let result = self.result_type(id, span)?;
        if let Some(callee) = self.intrinsic(id, span)? {
            return self.add_call(callee, operands, result, span);
        }
        let is_exact = |object: Value| {
            object.category == Category::Prvalue || object.declared.is_some_and(|ty| self.referent(ty).is_none())
        };
        if !manner.is_direct && !self.frame.is_search && !object.is_some_and(is_exact) && self.is_virtual(id) {
            let dispatcher = self.dispatcher(Dispatch::Virtual(id), span)?;
            return self.add_call(Callee::Function(dispatcher), operands, result, span);
        }
        self.call_instance(id, operands, result, span)
    }

    /// Whether the side that is being compiled can call a function.
    pub(super) fn runs_here(&self, id: InstanceId) -> bool {
        if self.is_host_pass() { self[id].is_host } else { self[id].is_device }
    }

    #[inline(never)]
    fn check_callable(&mut self, id: InstanceId, span: Span) -> Checked {
        let (declared, name) = (self[id].declared, self[id].name().span);
        let (problem, hint) = match () {
            _ if matches!(declared.syntax.body, Body::Deleted) => ("is deleted", None),
            _ if declared.has(Flag::Global) => {
                ("is a kernel, which cannot be called", Some("launch it from the host, with <<<grid, block>>>"))
            }
            _ if !self.will_run() => return Ok(()),
            _ if self.runs_here(id) && (self.is_host_pass() || !declared.syntax.signature.is_variadic) => return Ok(()),
            _ if self.runs_here(id) => return Err(host_only(span, "a call of a function that takes '...'")),
            _ if self.is_host_pass() => {
                ("is a device function, which host code cannot call", Some("declare it '__host__ __device__'"))
            }
            _ => (
                "is a host function, which device code cannot call",
                Some("declare it '__device__', or '__host__ __device__'"),
            ),
        };
        let error = Diagnostic::error(span, format!("'{}' {problem}", self.function_name(id)))
            .with_note(name, "it is declared here");
        Err(Diagnostic { hint: hint.filter(|_| !self.is_toolkit(name)).map(str::to_owned), ..error }.into())
    }

    /// A result that is not trivial is made through a last operand, which the function gives back.
    pub(super) fn add_call(
        &mut self,
        callee: Callee,
        mut operands: Operands,
        result: Ty,
        span: Span,
    ) -> Checked<Value> {
        if let (Callee::Function(function), Some(flow), true) = (&callee, &self.c.flow, self.will_run()) {
            self.known.calls.push((flow.function, *function));
        }
        let passed = self.as_passed(result, span)?;
        let target = (passed != result).then(|| self.new_target(result, span)).transpose()?;
        operands.values.extend(target.map(|target| target.address));
        let lowered = self.lower(passed, span)?;
        let call = self.c.add(tree::ExprKind::call(callee, operands.values), lowered, span);
        let call = operands.ordered.into_iter().rfold(call, |body, operand| self.binding(operand, body));
        let value = target.map_or(Ok(call), |target| self.constructed(target, call, result))?;
        self.confirm(value).and_then(|value| self.result(value, result))
    }

    fn call_instance(&mut self, id: InstanceId, operands: Operands, result: Ty, span: Span) -> Checked<Value> {
        self.request(id, span)?;
        let are_constants = operands.values.iter().all(|&operand: &ExprId| self.c.program.constant(operand).is_some());
        let function = self.lowered_function(id, span)?;
        let call = self.add_call(Callee::Function(function), operands, result, span)?;
        if self.frame.is_unevaluated {
            return Ok(call);
        }
        // The function may be recursive, which on the device only a constant expression can be.
        if are_constants
            && self[id].declared.has(Flag::Constexpr)
            && self.representation(result).is_some()
            && let Some(bits) = self.known_bits(call.id)
        {
            return self.constant(result, bits, span);
        }
        self.frame.outcome.callees.push(id);
        Ok(call)
    }
}
