//! The conditional operator, on scalars and on vectors.

use super::Checker;
use super::operator::Mismatch;
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::opencl::tree::{ExprId, ExprKind};
use crate::opencl::types::{Arithmetic, TypeId};
use crate::preprocess::Punct;
use crate::source::Span;

impl Checker<'_> {
    /// `condition ? if_true : if_false`, or GNU's `condition ?: if_false`.
    pub fn conditional(&mut self, condition: ExprId, if_true: Option<ExprId>, if_false: ExprId, at: Span) -> ExprId {
        let condition = self.rvalue(condition);
        let (ty, span) = (self.type_of(condition), self.span(condition));
        if if_true.is_some() || self.program.constant(condition).is_some() {
            return self.choose(condition, if_true.unwrap_or(condition), if_false, at);
        }
        let bound = self.add(ExprKind::Bound(condition), ty, span);
        let chosen = self.choose(bound, bound, if_false, at);
        self.add(ExprKind::Let(condition, chosen), self.type_of(chosen), self.span(chosen))
    }

    fn choose(&mut self, condition: ExprId, if_true: ExprId, if_false: ExprId, at: Span) -> ExprId {
        let (if_true, if_false) = (self.rvalue(if_true), self.rvalue(if_false));
        let span = self.span(condition).to(self.span(if_false));
        if [condition, if_true, if_false].iter().any(|&id| self.is_error(id)) {
            return self.error_expression(span);
        }
        let result = match self.types().numeric(self.type_of(condition)) {
            Some((element, _)) if element.is_float() => {
                let message =
                    format!("the condition of '?:' cannot have the floating type {}", self.describe(condition));
                return self.reject(Diagnostic::error(self.span(condition), message).with_hint("compare it: 'x != 0'"));
            }
            Some((element, lanes @ 2..)) => self.choose_lanes([condition, if_true, if_false], element, lanes, span),
            _ => self.choose_arm([condition, if_true, if_false], span),
        };
        result.unwrap_or_else(|why| self.reject(self.invalid_operands(why, Punct::Question, if_true, if_false, at)))
    }

    fn choose_arm(&mut self, [condition, a, b]: [ExprId; 3], span: Span) -> Result<ExprId, Mismatch> {
        let (types, a_type, b_type) = (self.types(), self.type_of(a), self.type_of(b));
        let (a, b) = if types.is_void(a_type) || types.is_void(b_type) {
            (self.retype(a, TypeId::VOID), self.retype(b, TypeId::VOID))
        } else if types.pointee(a_type).or(types.pointee(b_type)).is_some() {
            self.pointer_conversions(a, b).ok_or(Mismatch::Types)?
        } else if types.numeric(a_type).is_none() && types.same(a_type, b_type) {
            (a, b)
        } else {
            self.usual_conversions(a, b).map(|(a, b, ..)| (a, b))?
        };
        let condition = self.condition(condition);
        Ok(match self.program.constant(condition) {
            Some(0) => b,
            Some(_) => a,
            None => self.add(ExprKind::Conditional([condition, a, b]), self.type_of(a), span),
        })
    }

    fn choose_lanes(
        &mut self,
        [condition, a, b]: [ExprId; 3],
        mask: Element,
        lanes: u8,
        span: Span,
    ) -> Result<ExprId, Mismatch> {
        let are_scalars = [a, b].iter().all(|&id| self.types().arithmetic(self.type_of(id)).is_some());
        let why = "the results of '?:' must be as wide as the lanes of its condition";
        let [a, b] = [a, b].map(|id| if are_scalars && mask.width() == 32 { self.demote(id, why) } else { id });
        let (a, b, element, own_lanes) = match [a, b].map(|id| self.types().arithmetic(self.type_of(id))) {
            [Some(first), Some(second)] => {
                let element = if first.rank() > second.rank() { first } else { second };
                (self.widen(a, element, lanes), self.widen(b, element, lanes), element, lanes)
            }
            _ => self.usual_conversions(a, b)?,
        };
        if own_lanes != lanes || element.width() != mask.width() {
            let (condition, result) = (self.describe(condition), self.describe(a));
            let message = format!(
                "the condition {condition} and the result {result} differ in the number or size of their elements"
            );
            return Ok(self.invalid(span, message));
        }
        Ok(self.add(ExprKind::Select([condition, a, b]), self.type_of(a), span))
    }
}
