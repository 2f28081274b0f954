//! Applies the implicit conversions that `fit` ranks.

use super::fit::Allowed;
use super::{Category, Checked, Cxx, Kind, Operand, Ty, Value, error};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::{CONST, Flag};
use crate::opencl::tree::{ExprId, ExprKind, Operator};
use crate::opencl::types::TypeId;

impl<'a> Cxx<'a> {
    /// What initialises a variable or parameter of type `to`. For a reference, that is a pointer.
    pub(super) fn pass(&mut self, operand: Operand<'a>, to: Ty, allowed: Allowed) -> Checked<ExprId> {
        let span = self.operand_span(&operand);
        self.nested(span, |cxx| match (cxx.kind(to), operand) {
            (Kind::Reference { to, .. }, operand) if cxx.is_function(to) => {
                let pointer = cxx.pointer_to(to);
                cxx.pass(operand, pointer, allowed)
            }
            (Kind::Reference { .. }, operand) => cxx.bind_reference(operand, to, allowed),
            (Kind::Class(class), operand) => cxx.construct(class, vec![operand], allowed, span),
            (Kind::Array(..), operand) => cxx.array_value(to, operand).map(|value| value.id),
            (_, operand) => cxx.pass_scalar(operand, to.plain(), allowed),
        })
    }

    #[inline(never)]
    fn pass_scalar(&mut self, operand: Operand<'a>, to: Ty, allowed: Allowed) -> Checked<ExprId> {
        let span = self.operand_span(&operand);
        let value = match operand {
            Operand::List(items, _) if items.is_empty() => return Ok(self.constant(to, 0, span)?.id),
            Operand::List(mut items, _) if items.len() == 1 => return self.pass(items.remove(0).1, to, allowed),
            Operand::Functions(ref functions) if let Some(id) = self.function_for(functions, to) => {
                self.function_value(id, span)?
            }
            Operand::Value(value) if self.standard_fit(value, to).is_some() => value,
            Operand::Value(value) if let Some(id) = self.closure_as_function(value, to) => {
                let bits = self.take_address(id, self.pointee(to).unwrap_or(to));
                self.constant(to, bits, span)?
            }
            Operand::Value(value) if let Some(converted) = self.through_operator(value, to, allowed)? => converted,
            operand => return Err(self.cannot_convert(&operand, to)),
        };
        self.convert(value, to)
    }

    /// The result of the conversion operator that leads to `to`, if there is one.
    pub(super) fn through_operator(&mut self, value: Value, to: Ty, allowed: Allowed) -> Checked<Option<Value>> {
        let (span, Some(fit)) = (self.span(value), self.operator_fit(value, to, allowed)) else { return Ok(None) };
        let ambiguous = || {
            error(
                span,
                format!("the conversion from {} to {} is ambiguous", self.describe(value.ty), self.describe(to)),
            )
        };
        self.invoke(fit.via.ok_or_else(ambiguous)?, Some(value), Vec::new(), span).map(Some)
    }

    #[cold]
    pub(super) fn cannot_convert(&mut self, operand: &Operand<'a>, to: Ty) -> Box<Diagnostic> {
        let verb = if self.referent(to).is_some() { "bind" } else { "convert" };
        error(
            self.operand_span(operand),
            format!("cannot {verb} '{}' to {}", self.spell_operand(operand), self.describe(to)),
        )
    }

    /// Between any numbers, enumerations and pointers, as a cast does.
    pub(super) fn convert(&mut self, value: Value, to: Ty) -> Checked<ExprId> {
        let (value, span) = (self.read(value)?, self.span(value));
        if value.ty == to {
            return Ok(value.id);
        }
        let offset = match self.pointee(value.ty).zip(self.pointee(to)) {
            Some((from, to)) => self.offset_between(from, to, span)?.unwrap_or(0),
            None => 0,
        };
        let lowered = self.lower(to, span)?;
        if offset == 0 {
            let converted = self.c.cast(value.id, lowered, span);
            return self.confirm(converted);
        }
        // A null pointer stays null.
        let bound = self.c.add(ExprKind::Bound(value.id), self.c.type_of(value.id), span);
        let (moved, null, is_set) =
            (self.moved(bound, offset, lowered), self.c.constant(lowered, 0, span), self.c.convert_to_bool(bound));
        let choice = self.c.add(ExprKind::Conditional([is_set, moved, null]), lowered, span);
        Ok(self.c.add(ExprKind::Let(value.id, choice), lowered, span))
    }

    pub(super) fn moved(&mut self, pointer: ExprId, bytes: i64, to: TypeId) -> ExprId {
        let span = self.c.span(pointer);
        let bytes = self.c.constant(TypeId::INT, bytes as u64, span);
        self.c.add(ExprKind::Binary(Operator::Offset { stride: 1 }, pointer, bytes), to, span)
    }

    /// If one class is a base of the other, how far the object of type `to` is from that of type `from`.
    pub(super) fn offset_between(&mut self, from: Ty, to: Ty, span: crate::source::Span) -> Checked<Option<i64>> {
        let Some((a, b)) = self.as_class(from).zip(self.as_class(to)).filter(|(a, b)| a != b) else { return Ok(None) };
        for (derived, base, sign) in [(a, b, 1), (b, a, -1)] {
            if self.distance(self[derived].ty, self[base].ty).is_some() {
                self.complete(derived, span)?;
                return Ok(self.locate_part(derived, base).map(|(_, offset)| sign * i64::from(offset)));
            }
        }
        Ok(None)
    }

    /// The part of an object that is of the type `base`, which may be the whole.
    pub(super) fn as_base(&mut self, object: Value, base: Ty) -> Checked<Value> {
        let span = self.span(object);
        let Some(offset) = self.offset_between(object.ty, base, span)? else { return Ok(object) };
        let (whole, ty) = (self.place(object)?, self.qualify(base.plain(), object.ty.qualifiers));
        let category = if object.category == Category::Lvalue { Category::Lvalue } else { Category::Xvalue };
        Ok(Value { category, ..Value::lvalue(self.part_at(whole, offset as u32, ty, span)?, ty) })
    }

    #[inline(never)]
    fn bind_reference(&mut self, operand: Operand<'a>, reference: Ty, allowed: Allowed) -> Checked<ExprId> {
        let (to, span) = (self.referent(reference).unwrap_or(reference), self.operand_span(&operand));
        if self.fit(&operand, reference, allowed).is_none() {
            return Err(self.cannot_convert(&operand, reference));
        }
        let is_to_lvalue =
            matches!(self.kind(reference), Kind::Reference { is_rvalue: false, .. }) && to.qualifiers != CONST;
        let object = match operand {
            Operand::Value(value) if self.distance(value.ty, to).is_some() => value,
            Operand::Value(value)
                if self.as_class(to).is_some()
                    && !is_to_lvalue
                    && self.constructor_fit(&Operand::Value(value), to.plain(), allowed).is_none()
                    && let Some(result) = self.through_operator(value, reference, allowed)? =>
            {
                result
            }
            Operand::Value(value)
                if is_to_lvalue && let Some(result) = self.through_operator(value, reference, allowed)? =>
            {
                result
            }
            operand => Value::prvalue(self.pass(operand, to.plain(), allowed)?, to),
        };
        let address = self.as_base(object, to).and_then(|part| self.address(part))?;
        self.lower(reference, span).map(|lowered| self.c.retype(address, lowered))
    }

    /// The value of a condition.
    pub(super) fn truth(&mut self, operand: Operand<'a>) -> Checked<ExprId> {
        match operand {
            Operand::Value(value) if value.ty.plain() == Ty::NULL => self.convert(value, Ty::BOOL),
            operand => self.pass(operand, Ty::BOOL, Allowed::Explicit),
        }
    }

    /// The conversion operators that can make a class's object an operand of a built-in operator.
    pub(super) fn operators_to_builtin(&mut self, value: Value) -> Vec<super::InstanceId> {
        let mut all = self.conversion_operators(value, None);
        all.retain(|&(id, _)| {
            let result = self[id].result.map(|result| self.referent(result).unwrap_or(result));
            !self[id].declared.has(Flag::Explicit) && result.is_some_and(|result| self.as_class(result).is_none())
        });
        let best = all.iter().map(|(_, fit)| *fit).min_by(|a, b| a.compare(b));
        all.into_iter()
            .filter(|(_, fit)| best.is_some_and(|best| fit.compare(&best).is_eq()))
            .map(|(id, _)| id)
            .collect()
    }

    /// The value that a built-in operator takes.
    pub(super) fn builtin_operand(&mut self, value: Value) -> Checked<Value> {
        let span = self.span(value);
        let converted = match self.operators_to_builtin(value)[..] {
            [] if let Some(ty) = self.promoted_bits(value) => Value::prvalue(self.convert(value, ty)?, ty),
            [] => value,
            [only] => self.invoke(only, Some(value), Vec::new(), span)?,
            _ => {
                let message =
                    format!("{} converts to several types, so its use here is ambiguous", self.describe(value.ty));
                return Err(Diagnostic::error(span, message).with_hint("cast it to the type that you mean").into());
            }
        };
        self.read(converted)
    }
}
