//! The automatic conversions, which are all from abstract types, and so of constants.

use std::sync::Arc;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::builtin::Builtin;
use crate::wgsl::eval::{self, Operand, Outcome};
use crate::wgsl::tree::ExprId;
use crate::wgsl::types::{Count, Facts, Io, Member, Scalar, Struct, Type, TypeId, round_up};
use crate::wgsl::value::Value;

/// The type that both convert to.
pub fn join(left: Scalar, right: Scalar) -> Option<Scalar> {
    if left.converts_to(right) { Some(right) } else { right.converts_to(left).then_some(left) }
}

impl Checker<'_> {
    /// The scalar that decides how `ty` converts. Of structs, only the results of built-in functions have one.
    fn leaf(&self, ty: TypeId) -> Option<Scalar> {
        match self.get(ty) {
            Type::Array(element, _) => self.leaf(element),
            Type::Struct(_) => self.leaf(self.result_structs.iter().find(|(.., result)| *result == ty)?.1),
            _ => self.module.types.scalar(ty),
        }
    }

    /// The type of the same shape, with another scalar.
    pub(super) fn with_scalar(&mut self, ty: TypeId, scalar: Scalar) -> TypeId {
        match self.get(ty) {
            Type::Scalar(_) => scalar.id(),
            Type::Vector(_, size) => scalar.vector(size),
            Type::Matrix { columns, rows, .. } => self.id(Type::Matrix { scalar, columns, rows }),
            Type::Array(element, count) => {
                let element = self.with_scalar(element, scalar);
                self.id(Type::Array(element, count))
            }
            _ if let Some(&(builtin, argument, _)) = self.result_structs.iter().find(|(.., result)| *result == ty) => {
                let argument = self.with_scalar(argument, scalar);
                self.result_struct(builtin, argument)
            }
            _ => ty,
        }
    }

    /// The type that `frexp`, `modf` or `atomicCompareExchangeWeak` gives for `argument`.
    pub(super) fn result_struct(&mut self, builtin: Builtin, argument: TypeId) -> TypeId {
        if let Some(&(.., known)) = self.result_structs.iter().find(|it| (it.0, it.1) == (builtin, argument)) {
            return known;
        }
        let exponent = if self.holds(argument, Facts::ABSTRACT) { Scalar::AbstractInt } else { Scalar::I32 };
        let fields = match builtin {
            Builtin::Frexp => [("fract", argument), ("exp", self.with_scalar(argument, exponent))],
            Builtin::Modf => [("fract", argument), ("whole", argument)],
            _ => [("old_value", argument), ("exchanged", Scalar::Bool.id())],
        };
        let mut end = 0;
        let members = fields.map(|(name, ty)| {
            let Facts { size, align, .. } = self.module.types.facts(ty);
            end = round_up(end, align) + size;
            Member { name: name.into(), span: Span::NONE, ty, offset: end - size, size, align, io: Io::default() }
        });
        let name = format!("the result of {}({})", builtin.name(), self.name(argument));
        let ty = self.module.types.add_struct(Struct { name, span: Span::NONE, members: members.into() });
        self.result_structs.push((builtin, argument, ty));
        ty
    }

    pub(super) fn converts(&mut self, from: TypeId, to: TypeId) -> bool {
        from == to
            || match (self.leaf(from), self.leaf(to)) {
                (Some(old), Some(new)) => old.converts_to(new) && self.with_scalar(from, new) == to,
                _ => false,
            }
    }

    /// The type that all of `values` convert to.
    pub(super) fn common_type(&mut self, values: &[ExprId]) -> Option<TypeId> {
        values.iter().try_fold(self.type_of(*values.first()?), |common, &value| match self.type_of(value) {
            ty if self.converts(ty, common) => Some(common),
            ty => self.converts(common, ty).then_some(ty),
        })
    }

    pub(super) fn concrete_type(&mut self, ty: TypeId) -> TypeId {
        match self.leaf(ty) {
            Some(scalar) if scalar.is_abstract() => self.with_scalar(ty, scalar.concrete()),
            _ => ty,
        }
    }

    pub(super) fn concrete(&mut self, value: ExprId) -> Option<ExprId> {
        let ty = self.concrete_type(self.type_of(value));
        self.convert(value, ty)
    }

    /// Converts `value`, which is for `what`, or says why it does not.
    pub(super) fn coerce(&mut self, value: ExprId, to: TypeId, what: &str) -> Option<ExprId> {
        let from = self.type_of(value);
        if self.converts(from, to) {
            return self.convert(value, to);
        } else if to == TypeId::ERROR {
            return None;
        }
        let message = format!("{what} needs {}, but this is {}", self.name(to), self.name(from));
        let hint = match (self.get(from), self.get(to)) {
            (Type::Scalar(_), Type::Scalar(Scalar::Bool)) => Some("compare it, as in `x != 0`".into()),
            (Type::Vector(Scalar::Bool, _), Type::Scalar(Scalar::Bool)) => Some("use `all(…)` or `any(…)`".into()),
            (Type::Vector(_, old), Type::Vector(_, new)) if old != new => None,
            (Type::Scalar(_), Type::Scalar(_) | Type::Vector(..)) | (Type::Vector(..), Type::Vector(..)) => {
                Some(format!("WGSL converts nothing implicitly: write `{}(…)`", self.name(to)))
            }
            (_, Type::Pointer(view)) if view.store == from => Some("take its address with `&`".into()),
            (Type::Pointer(view), _) if view.store == to => Some("read it with `*`".into()),
            _ => None,
        };
        self.report.fail(Diagnostic { hint, ..Diagnostic::error(self.span_of(value), message) })
    }

    /// Converts `value` to a type that it [`Self::converts`] to. That fails only for a number out of range.
    pub(super) fn convert(&mut self, value: ExprId, to: TypeId) -> Option<ExprId> {
        let from = self.type_of(value);
        if from == to {
            return Some(value);
        }
        let outcome = self.convert_value(&self.module.constant(value)?.clone(), from, to);
        self.folded(outcome, to, self.span_of(value))
    }

    pub(super) fn convert_scalars(&mut self, value: ExprId, scalar: Scalar) -> Option<ExprId> {
        let ty = self.with_scalar(self.type_of(value), scalar);
        self.convert(value, ty)
    }

    fn convert_value(&mut self, value: &Value, from: TypeId, to: TypeId) -> Outcome {
        let parts = match (value, self.get(to)) {
            (Value::Composite(parts), Type::Array(..) | Type::Struct(_)) => parts,
            (Value::Repeated(_), _) => return Ok(self.zero(to)),
            _ => return eval::convert(&self.module.types, Operand { ty: from, value }, to),
        };
        let key = (parts.as_ptr() as usize, to);
        if let Some((_, made)) = self.made_values.get(&key) {
            return Ok(made.clone());
        }
        let mut converted = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            converted.push(self.convert_value(
                part,
                self.module.types.part(from, index),
                self.module.types.part(to, index),
            )?);
        }
        let made = Value::Composite(converted.into());
        self.made_values.insert(key, (value.clone(), made.clone()));
        Ok(made)
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Value {
        let count = match (self.get(ty), self.module.types.element(ty)) {
            (Type::Scalar(scalar), _) => return if scalar.is_float() { Value::Float(0.0) } else { Value::Int(0) },
            (Type::Array(element, _), _) => return Value::Repeated(Arc::new(self.zero(element))),
            _ if let Some((_, made)) = self.made_values.get(&(0, ty)) => return made.clone(),
            (_, Some((_, Count::Fixed(count)))) => count as usize,
            _ => self.module.types.members(ty).len(),
        };
        let parts: Vec<_> = (0..count).map(|index| self.zero(self.module.types.part(ty, index))).collect();
        let made = Value::Composite(parts.into());
        self.made_values.insert((0, ty), (Value::Int(0), made.clone()));
        made
    }
}
