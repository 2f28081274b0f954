//! `throw` and `try`. The functions of `language.cuh` keep the exceptions, and lowering carries control to the handler.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::{Dispatch, NO_MATCH};
use super::fit::Allowed;
use super::{Checked, Cxx, Entity, Operand, Ty, Value, host_only};
use crate::opencl::cxx::syntax::{self, DESTRUCTOR, Expr, Handler, Parameter};
use crate::opencl::tree::{Arm, ExprId, FunctionId, Statement};
use crate::preprocess::Punct;
use crate::source::Span;

impl<'a> Cxx<'a> {
    #[inline(never)]
    pub(super) fn throw(&mut self, operand: &'a Option<Expr<'a>>, span: Span) -> Checked<Value> {
        if !self.will_run() {
            return Ok(self.nothing(span));
        }
        if !self.is_host_pass() {
            return Err(host_only(span, "'throw'"));
        }
        let call = match operand {
            None => self.call_support("__clscope_rethrow", &[], span)?,
            Some(operand) => {
                let value = self.value(operand)?;
                let ty = self.decayed(value.ty);
                let size = self.size_of(ty, span)?;
                let (memory, value) = (
                    self.call_support("__clscope_allocate_exception", &[size], span)?.id,
                    self.pass(Operand::Value(value), ty, Allowed::Implicit)?,
                );
                let bound = self.bound(memory);
                let making = self.dereference(bound, ty, span).and_then(|object| self.initialize_at(object, value))?;
                let object = Value::prvalue(self.with_effects(memory, vec![making]), self.pointer_to(ty));
                let thrown = &mut self.known.thrown;
                let index = thrown.iter().position(|&own| own == ty).unwrap_or(thrown.len());
                thrown.extend((index == thrown.len()).then_some(ty));
                let (number, name) = (self.constant(Ty::LONG, self.number_of(index), span)?, self.spell(ty));
                let name = self.string(name.into_bytes(), span);
                self.call_support("__clscope_throw", &[object, number, name], span)?
            }
        };
        let statements = self.unwind_after(call.id);
        Ok(Value::prvalue(self.run_statements(statements, None, span), Ty::VOID))
    }

    fn unwind_after(&mut self, call: ExprId) -> Vec<Statement> {
        self.known.throwers.push(self.c.flow().function);
        vec![Statement::Expression(call), Statement::Throw]
    }

    #[inline(never)]
    pub(super) fn try_statement(
        &mut self,
        body: &'a [syntax::Statement<'a>],
        handlers: &'a [Handler<'a>],
        span: Span,
    ) -> Checked<Statement> {
        if !self.is_host_pass() {
            // Its launches still count.
            let (body, ()) = self.scoped(|cxx, out| cxx.statements(body, out));
            return if self.will_run() { Err(host_only(span, "'try'")) } else { Ok(Statement::Block(body)) };
        }
        let first_call = self.known.calls.len();
        let (body, result) = self.scoped(|cxx, out| -> Checked {
            out.push(Statement::Expression(cxx.call_support("__clscope_enter_try", &[], span)?.id));
            cxx.call_support("__clscope_leave_try", &[], span).and_then(|leaving| cxx.defer(leaving.id, out))?;
            cxx.statements(body, out);
            Ok(())
        });
        self.known.tried.extend(self.known.calls[first_call..].iter().map(|&(_, callee)| callee));
        let mut arms = Vec::new();
        for handler in handlers {
            let (statements, condition) = self.scoped(|cxx, out| cxx.handler(handler, span, out));
            arms.push(Arm { condition: condition?, body: Statement::Block(statements), span });
        }
        let resuming = self.call_support("__clscope_resume", &[], span)?;
        let unhandled = Statement::Block(self.unwind_after(resuming.id));
        result.map(|()| Statement::Try([Statement::Block(body), Statement::If(arms, Some(unhandled.into()))].into()))
    }

    /// Gives the test of whether it takes the exception.
    fn handler(&mut self, handler: &'a Handler<'a>, span: Span, out: &mut Vec<Statement>) -> Checked<ExprId> {
        let outer = self.call_support("__clscope_begin_catch", &[], span)?;
        let outer = self.temporary_variable(self.name_at("", span), outer.ty, Some(outer.id), out)?;
        let outer = self.use_object(outer, span)?;
        self.call_support("__clscope_end_catch", &[outer], span).and_then(|ending| self.defer(ending.id, out))?;
        let condition = match &handler.parameter {
            Some(parameter) => self.receive_exception(parameter, out)?,
            None => self.constant(Ty::BOOL, 1, span)?.id,
        };
        self.statements(&handler.body, out);
        Ok(condition)
    }

    fn receive_exception(&mut self, parameter: &'a Parameter<'a>, out: &mut Vec<Statement>) -> Checked<ExprId> {
        let (ty, span) = (self.resolve(&parameter.ty)?, parameter.ty.span);
        let handled = self.referent(ty).unwrap_or(ty).plain();
        let [tested, offset] = ["__clscope_thrown_type", "__clscope_caught_type"].map(|name| {
            self.call_support(name, &[], span).and_then(|number| self.ask(Dispatch::Catch(handled), number.id, span))
        });
        let whole = self.call_support("__clscope_caught_object", &[], span)?.id;
        let address = self.moved_by(whole, offset?, self.c.type_of(whole));
        let object = self.dereference(address, handled, span)?;
        let value = self.pass(Operand::Value(object), ty, Allowed::Implicit)?;
        let variable = self.temporary_variable(parameter.name, ty, Some(value), out)?;
        self.bind(self.scope, parameter.name, Entity::Local(variable));
        let none = self.long(NO_MATCH, span);
        Ok(self.test(Punct::BangEq, tested?, none))
    }

    /// If a handler takes an exception, the offset of the part that it sees.
    pub(super) fn handles(&mut self, handled: Ty, thrown: Ty, span: Span) -> Checked<Option<i64>> {
        if let Some((to, from)) = self.pointee(handled).zip(self.pointee(thrown)) {
            let is_same_address = to.plain() == Ty::VOID || self.handles(to, from, span)? == Some(0);
            return Ok((to.covers(from) && is_same_address).then_some(0));
        }
        let Some(_) = self.distance(thrown, handled) else { return Ok(None) };
        Ok(Some(self.offset_between(thrown, handled, span)?.unwrap_or(0)))
    }

    /// Marks the functions that lie between a `try` and a `throw`. With no `try` open, a `throw` ends the program at once,
    /// so the others need no test after a call.
    pub(super) fn mark_throwers(&mut self) {
        let is_destructor = |function: FunctionId| {
            self.known.lowered_instances[function.0 as usize].is_some_and(|id| self[id].name().text == DESTRUCTOR)
        };
        let calls = || self.known.calls.iter().copied();
        let are_tried = reached(self.known.tried.clone(), calls());
        let mut throwers = self.known.throwers.clone();
        throwers.retain(|&function| !is_destructor(function));
        let returns = calls().map(|(caller, callee)| (callee, caller)).filter(|&(_, caller)| !is_destructor(caller));
        for function in reached(throwers, returns).intersection(&are_tried) {
            self.c.program.functions[function.0 as usize].may_throw = true;
        }
    }
}

fn reached(
    mut pending: Vec<FunctionId>,
    edges: impl Iterator<Item = (FunctionId, FunctionId)>,
) -> FxHashSet<FunctionId> {
    let (mut successors, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    edges.for_each(|(from, to)| successors.entry(from).or_default().push(to));
    while let Some(function) = pending.pop() {
        seen.insert(function);
        pending.extend(successors.remove(&function).into_iter().flatten());
    }
    seen
}
