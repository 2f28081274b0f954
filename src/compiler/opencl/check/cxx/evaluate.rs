//! Constant expressions. C's rules fold what they can, and the `interpreter` runs the rest.

use super::expression::string_bytes;
use super::interpreter::{Interpreter, Stop, from_bytes};
use super::{Checked, Cxx, Ty, Value, error};
use crate::opencl::cxx::limits::MAX_EVALUATION_STEPS;
use crate::opencl::cxx::syntax::{Expr, Flag};
use crate::opencl::cxx::token::Token;
use crate::opencl::tree::{ExprId, FunctionId};
use crate::opencl::types::Arithmetic;
use crate::source::Span;

/// The steps that an expression may take if it need not be a constant.
const OPTIONAL_STEPS: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Required,
    Optional,
    /// Any function may be called, and a variable that never changes may be read.
    OfHost,
}

impl<'a> Cxx<'a> {
    /// The inner error says why the expression is not constant. The outer is one in a function that it calls.
    fn run(&mut self, id: ExprId, need: Need) -> Checked<Result<Vec<u8>, Stop>> {
        loop {
            let left = MAX_EVALUATION_STEPS.saturating_sub(self.used.evaluation_steps);
            let steps = if need == Need::Required { left } else { (left / 2).min(OPTIONAL_STEPS) };
            let may_call = |function: FunctionId| {
                let instance = self.known.lowered_instances[function.0 as usize];
                instance.is_some_and(|id| need == Need::OfHost || self[id].declared.has(Flag::Constexpr))
            };
            let host_values = (need == Need::OfHost).then_some(&self.known.host_values);
            let mut interpreter =
                Interpreter::new(&self.c.program, &self.known.constants, host_values, &may_call, steps);
            let result = interpreter.bytes(id);
            self.used.evaluation_steps += steps - interpreter.steps_left;
            let Err(Stop::NoBody(function, span)) = result else { return Ok(result) };
            let Some(instance) = self.known.lowered_instances[function.0 as usize] else { return Ok(result) };
            self.define_now(instance, span)?;
            if self.c.program[function].body.is_none() {
                return Ok(result);
            }
        }
    }

    /// The bits of a scalar, if it happens to be constant.
    pub(super) fn known_bits(&mut self, id: ExprId) -> Option<u64> {
        self.c.program.constant(id).or_else(|| Some(from_bytes(&self.known_bytes(id)?)))
    }

    pub(super) fn known_bytes(&mut self, id: ExprId) -> Option<Vec<u8>> {
        self.run(id, Need::Optional).ok()?.ok()
    }

    pub(super) fn host_bytes(&mut self, id: ExprId) -> Option<Vec<u8>> {
        self.run(id, Need::OfHost).ok()?.ok()
    }

    /// The error says that `what` must be constant.
    pub(super) fn required_bytes(&mut self, id: ExprId, span: Span, what: &str) -> Checked<Vec<u8>> {
        self.run(id, Need::Required)?.map_err(|stop| {
            let (at, why) = match stop {
                Stop::NotConstant(at, why) => (at, why.to_owned()),
                Stop::NoBody(_, at) => (at, "this function has no definition yet".to_owned()),
                Stop::OutOfSteps => {
                    (span, format!("constant expressions have used their limit of {MAX_EVALUATION_STEPS} steps"))
                }
            };
            error(span, format!("{what} must be a constant expression")).with_note(at, why).into()
        })
    }

    pub(super) fn required_bits(&mut self, value: Value, span: Span, what: &str) -> Checked<u64> {
        let is_function = self.pointee(value.ty).is_some_and(|to| self.is_function(to));
        match self.c.program.constant(value.id) {
            Some(bits) => Ok(bits),
            None if is_function || self.representation(value.ty).is_some() => {
                Ok(from_bytes(&self.required_bytes(value.id, span, what)?))
            }
            None => Err(error(span, format!("{what} must be a constant number, not {}", self.describe(value.ty)))),
        }
    }

    #[inline(never)]
    pub(super) fn integer_constant(&mut self, expression: &'a Expr<'a>, what: &str) -> Checked<i128> {
        let value = self.unevaluated(|cxx| cxx.value(expression).and_then(|value| cxx.builtin_operand(value)))?;
        let invalid = || error(expression.span, format!("{what} must be an integer, not {}", self.describe(value.ty)));
        let scalar = self.representation(value.ty).filter(|scalar| !scalar.is_float()).ok_or_else(invalid)?;
        Ok(scalar.element().integer_value(self.required_bits(value, expression.span, what)?))
    }

    #[inline(never)]
    pub(super) fn constant_truth(&mut self, expression: &'a Expr<'a>, what: &str) -> Checked<bool> {
        let truth = self.unevaluated(|cxx| cxx.operand(expression).and_then(|operand| cxx.truth(operand)))?;
        Ok(self.required_bits(Value::prvalue(truth, Ty::BOOL), expression.span, what)? != 0)
    }

    pub(super) fn static_assertion(&mut self, condition: &'a Expr<'a>, message: &[Token]) -> Checked {
        if self.constant_truth(condition, "the condition of 'static_assert'")? {
            return Ok(());
        }
        let text = String::from_utf8_lossy(&string_bytes(message)?).into_owned();
        Err(error(condition.span, format!("static assertion failed{}{text}", if text.is_empty() { "" } else { ": " })))
    }
}
