//! The conditional operator, and the common type of its arms or of compared pointers.

use super::fit::Allowed;
use super::{Category, Checked, Cxx, Operand, Ty, Value};
use crate::opencl::cxx::syntax::{self, Expr};
use crate::opencl::tree::{ExprId, ExprKind};
use crate::source::Span;

impl<'a> Cxx<'a> {
    pub(super) fn conditional(&mut self, [condition, a, b]: &'a [Expr<'a>; 3], span: Span) -> Checked<Value> {
        let condition = self.operand(condition).and_then(|condition| self.truth(condition));
        let known = condition.as_ref().ok().and_then(|&condition| self.c.program.constant(condition));
        let throws = [a, b].map(|arm| matches!(*arm.kind, syntax::ExprKind::Throw(_)));
        let a = self.in_branch(known == Some(0), |cxx| cxx.value(a));
        let b = self.in_branch(known == Some(1), |cxx| cxx.value(b));
        // The arms are checked even after an error, since each may name a kernel.
        let (condition, a, b) = (condition?, a?, b?);
        if throws[0] != throws[1] {
            let nothing = self.nothing(span).id;
            let arms = if throws[0] { [condition, a.id, nothing] } else { [condition, nothing, b.id] };
            let test = self.c.add(ExprKind::Conditional(arms), self.c.type_of(nothing), span);
            return self.comma(Value::prvalue(test, Ty::VOID), if throws[0] { b } else { a });
        }
        self.in_branch(known.is_some(), |cxx| cxx.choice(condition, a, b, span))
    }

    #[inline(never)]
    fn choice(&mut self, condition: ExprId, mut a: Value, mut b: Value, span: Span) -> Checked<Value> {
        if a.category == Category::Lvalue && b.category == Category::Lvalue {
            if self.distance(a.ty, b.ty).is_some() {
                a = self.as_base(a, b.ty)?;
            } else if self.distance(b.ty, a.ty).is_some() {
                b = self.as_base(b, a.ty)?;
            }
        }
        let (known, is_same) = (self.c.program.constant(condition), a.ty.plain() == b.ty.plain());
        let are_lvalues = is_same && a.category == Category::Lvalue && b.category == Category::Lvalue;
        if let (true, Some(bits)) = (are_lvalues, known) {
            return Ok(Value::lvalue(if bits != 0 { a.id } else { b.id }, self.qualify(a.ty, b.ty.qualifiers)));
        }
        let ty = match (self.arithmetic(a.ty), self.arithmetic(b.ty)) {
            _ if is_same && self.as_array(a.ty).is_none() => a.ty.plain(),
            (Some(a), Some(b)) => Ty::of(a.common(b)),
            _ => self.common_type(a, b).ok_or_else(|| self.invalid_operands("?:", a.ty, b.ty, span))?,
        };
        let is_lvalue = are_lvalues && ty == a.ty.plain();
        let mut arm = |value: Value| match is_lvalue || ty == Ty::VOID {
            true => self.read(value).map(|value| value.id),
            false => self.pass(Operand::Value(value), ty, Allowed::Implicit),
        };
        let (first, second) = (arm(a)?, arm(b)?);
        if let Some(bits) = known {
            return Ok(Value::prvalue(if bits != 0 { first } else { second }, ty));
        }
        if !is_lvalue && !self.is_trivial(ty, span)? {
            let choose = |cxx: &mut Self, object| {
                let [first, second] = [cxx.initialize_at(object, first)?, cxx.initialize_at(object, second)?];
                Ok(vec![cxx.c.add(ExprKind::Conditional([condition, first, second]), cxx.c.type_of(first), span)])
            };
            return self.made_by(ty, span, choose).map(|object| Value::prvalue(object, ty));
        }
        let result = self
            .lower(ty, span)
            .map(|lowered| self.c.add(ExprKind::Conditional([condition, first, second]), lowered, span))?;
        if !is_lvalue {
            return Ok(Value::prvalue(result, ty));
        }
        self.known.choices.insert(result, (condition, [a, b]));
        Ok(Value::lvalue(result, self.qualify(a.ty, b.ty.qualifiers)))
    }

    /// The type that two values which are not both numbers are compared or chosen in.
    pub(super) fn common_type(&mut self, a: Value, b: Value) -> Option<Ty> {
        let (first, second) = (self.decayed(a.ty), self.decayed(b.ty));
        if let Some((x, y)) = self.pointee(first).zip(self.pointee(second)) {
            let merged =
                [self.qualify(x, y.qualifiers), self.qualify(y, x.qualifiers)].map(|pointee| self.pointer_to(pointee));
            return merged
                .into_iter()
                .find(|&to| self.standard_fit(a, to).is_some() && self.standard_fit(b, to).is_some());
        }
        let mut reaches = |value: Value, to: Ty| {
            self.fit(&Operand::Value(value), to, Allowed::Implicit).is_some()
                && !(to == Ty::BOOL && self.pointee(value.ty).is_some())
        };
        match (reaches(a, second), reaches(b, first)) {
            (true, true) if first == second => Some(first),
            (true, false) => Some(second),
            (false, true) => Some(first),
            _ => None,
        }
    }

    /// Applies `rule` to code that never runs if `is_dead`, where some warnings would be false.
    pub(super) fn in_branch<T>(&mut self, is_dead: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.c.dead_branches += u32::from(is_dead);
        let result = rule(self);
        self.c.dead_branches -= u32::from(is_dead);
        result
    }
}
