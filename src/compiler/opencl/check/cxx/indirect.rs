//! Calls through a pointer that is not a constant. The IR has none, so each type of function gets a *dispatcher*, which
//! compares the pointer with every function of that type whose address is taken. Inlining usually removes it.

use super::fit::Allowed;
use super::{Checked, Cxx, InstanceId, Kind, Operand, Ty, Value, error, unsupported};
use crate::ir::{AddressSpace, InlineHint};
use crate::opencl::cxx::syntax::Flag;
use crate::opencl::tree::*;
use crate::preprocess::Punct;
use crate::source::Span;

/// The type of a function that is called through a pointer, and where.
pub(super) type IndirectCall = (Ty, Span);

impl<'a> Cxx<'a> {
    /// `pointer` points to a function of type `ty`.
    pub(super) fn call_through(
        &mut self,
        pointer: Value,
        ty: Ty,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Value> {
        let Kind::Function(result, list) = self.kind(ty) else {
            return Err(error(span, format!("a value of type {} cannot be called", self.describe(pointer.ty))));
        };
        let parameters = self.parameter_list(list);
        if arguments.len() != parameters.len() {
            return Err(error(span, format!("this function takes {} arguments", parameters.len())));
        }
        if let Some(function) = self.known_bits(pointer.id).and_then(|bits| self.function_at(bits)) {
            return self.invoke(function, None, arguments, span);
        }
        let mut operands = vec![pointer.id];
        for (argument, &parameter) in arguments.into_iter().zip(&*parameters) {
            operands.push(self.pass(argument, parameter, Allowed::Implicit)?);
        }
        if !self.known.dispatchers.contains_key(&ty) {
            let function = self.new_dispatcher(&operands, result, span)?;
            self.known.dispatchers.insert(ty, function);
        }
        self.frame.outcome.indirect_calls.extend((!self.frame.is_unevaluated).then_some((ty, span)));
        let call = self.add_call(Callee::Function(self.known.dispatchers[&ty]), operands, result, span)?;
        self.result(call, result)
    }

    fn new_dispatcher(&mut self, operands: &[ExprId], result: Ty, span: Span) -> Checked<FunctionId> {
        let result =
            if result.plain() == Ty::VOID { self.lower(result, span) } else { self.lower_complete(result, span) }?;
        let parameter = |&operand: &ExprId| Parameter {
            name: "",
            ty: self.c.program[operand].ty.in_space(AddressSpace::Private),
            span,
        };
        let parameters = operands.iter().map(parameter).collect();
        let function = Function {
            result,
            parameters,
            inline: InlineHint::Always,
            ..super::define::blank_function("dispatch", span)
        };
        Ok(self.add_function(function, None))
    }

    /// The functions that a call may reach, as far as is known.
    pub(super) fn targets(&mut self, (ty, span): IndirectCall) -> Checked<Vec<InstanceId>> {
        let taken = self.known.addresses_taken.iter().filter(|&&(own, _)| own == ty).map(|&(_, id)| id);
        let mut targets: Vec<_> = taken.collect();
        targets.retain(|&id| self[id].is_device && !self[id].declared.has(Flag::Global));
        targets.iter().try_for_each(|&id| self.request(id, span))?;
        Ok(targets)
    }

    /// Gives a dispatcher its body, once every function is checked.
    pub(super) fn finish_dispatcher(&mut self, call @ (ty, span): IndirectCall, kernels: &[InstanceId]) -> Checked {
        let (function, targets) = (self.known.dispatchers[&ty], self.targets(call)?);
        let mut received = kernels.iter().flat_map(|&kernel| self[kernel].parameters.iter());
        if targets.is_empty() || received.any(|&parameter| self.pointee(parameter) == Some(ty)) {
            return Err(unsupported(span, "a call through a pointer that comes from the host"));
        }
        if self.c.program[function].body.is_some() {
            return Ok(());
        }
        let (result, declared) = (self.c.program[function].result, self.c.program[function].parameters.clone());
        let variables =
            declared.iter().map(|it| self.c.program.add_variable(Variable::new("", it.ty, Storage::Automatic, span)));
        let (parameters, mut arms): (Vec<_>, _) = (variables.collect(), Vec::new());
        for target in targets {
            let mut values = Vec::new();
            for &parameter in &parameters {
                let place = self.c.variable(parameter, span);
                values.push(self.c.rvalue(place));
            }
            let (pointer, callee) = (values.remove(0), Callee::Function(self.lowered_function(target, span)?));
            let own = self.c.constant(self.c.type_of(pointer), u64::from(target.0) + 1, span);
            let (is_own, call) = (
                self.c.binary(Punct::EqEq, pointer, own, span),
                self.c.add(ExprKind::Call(callee, values.into()), result, span),
            );
            arms.push(Arm {
                condition: self.c.convert_to_bool(is_own),
                body: Statement::Return(Some(call), span),
                span,
            });
        }
        // A pointer to anything else would be undefined behaviour, so the last needs no test.
        let last = arms.pop().map(|arm| arm.body);
        let statements =
            if arms.is_empty() { Vec::from_iter(last) } else { vec![Statement::If(arms, last.map(Box::new))] };
        let body = Body { parameters, statements, local_variables: Vec::new(), is_unstructured: false };
        self.c.program.functions[function.0 as usize].body = Some(body);
        self.confirm(())
    }
}
