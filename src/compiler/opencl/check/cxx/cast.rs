//! Casts.

use super::fit::Allowed;
use super::initialize::Given;
use super::{Category, Checked, Cxx, Kind, Operand, Ty, Value, error};
use crate::opencl::cxx::syntax::Cast;
use crate::opencl::tree::{ExprId, ExprKind, Initializer};
use crate::opencl::types::TypeId;
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// `T(arguments)` or `T{arguments}`.
    pub(super) fn functional_cast(&mut self, to: Ty, mut given: Given<'a>, span: Span) -> Checked<Value> {
        match given.operands[..] {
            [] if to.plain() == Ty::VOID => Ok(self.nothing(span)),
            [Operand::Value(_)] => self.cast(Cast::Any, given.operands.remove(0), to, span),
            [Operand::List(..)] if self.as_array(to).is_some() => self.array_value(to, given.operands.remove(0)),
            [Operand::List(ref items, _)] if let (Kind::Enumeration(_), [(_, only)]) = (self.kind(to), &items[..]) => {
                self.cast(Cast::Static, only.clone(), to, span)
            }
            _ => self.initial_value(to, given, span).and_then(|id| self.result(id, to)),
        }
    }

    #[inline(never)]
    pub(super) fn cast(&mut self, cast: Cast, operand: Operand<'a>, to: Ty, span: Span) -> Checked<Value> {
        let is_static = matches!(cast, Cast::Any | Cast::Static);
        if is_static && to.plain() == Ty::VOID {
            let effects = match operand {
                Operand::Value(value) => self.discard(value)?,
                _ => self.nothing(span).id,
            };
            return Ok(Value::prvalue(self.c.retype(effects, TypeId::VOID), Ty::VOID));
        }
        if (is_static || cast == Cast::Dynamic)
            && (self.as_class(to).is_some() || self.fit(&operand, to, Allowed::Explicit).is_some())
        {
            let id = self.initial_value(to, Given::one(operand, Allowed::Explicit), span)?;
            return self.result(id, to);
        }
        let value = self.as_value(operand)?;
        let converted = match self.referent(to) {
            _ if cast == Cast::Dynamic => return self.dynamic_cast(value, to, span),
            _ if cast == Cast::Bits => return self.bit_cast(value, to, span),
            Some(referent) => self.cast_object(cast, value, referent)?,
            None => self.cast_scalar(cast, value, to.plain())?,
        };
        let invalid =
            || error(span, format!("cannot cast {} to {} in this way", self.describe(value.ty), self.describe(to)));
        self.result(converted.ok_or_else(invalid)?, to)
    }

    /// The address of the object, seen as one of type `to`.
    fn cast_object(&mut self, cast: Cast, value: Value, to: Ty) -> Checked<Option<ExprId>> {
        let span = self.span(value);
        let offset = if cast == Cast::Reinterpret { None } else { self.offset_between(value.ty, to, span)? };
        let is_related = offset.is_some() || value.ty.plain() == to.plain();
        if value.category == Category::Prvalue || !is_related && matches!(cast, Cast::Static | Cast::Const) {
            return Ok(None);
        }
        let (address, pointer) = (self.address(value)?, self.pointer_to(to));
        let lowered = self.lower(pointer, span)?;
        Ok(Some(match offset {
            Some(offset) if offset != 0 => self.moved(address, offset, lowered),
            _ => self.c.retype(address, lowered),
        }))
    }

    fn cast_scalar(&mut self, cast: Cast, value: Value, to: Ty) -> Checked<Option<ExprId>> {
        let (from, span) = (self.decayed(value.ty), self.span(value));
        let is_integer = |cxx: &Self, ty| cxx.representation(ty).is_some_and(|scalar| !scalar.is_float());
        let reinterprets = matches!(cast, Cast::Any | Cast::Reinterpret);
        let is_allowed = match (self.pointee(from), self.pointee(to)) {
            (Some(_), Some(_)) if cast == Cast::Reinterpret => {
                let (pointer, lowered) = (self.read(value)?.id, self.lower(to, span)?);
                let converted = self.c.cast(pointer, lowered, span);
                return self.confirm(Some(converted));
            }
            (Some(a), Some(b)) => {
                cast != Cast::Static || a.plain() == Ty::VOID || self.offset_between(a, b, span)?.is_some()
            }
            (Some(_), None) => reinterprets && is_integer(self, to),
            (None, Some(_)) => reinterprets && is_integer(self, from) || from == Ty::NULL,
            _ if from == to => self.as_class(to).is_none(),
            _ if from == Ty::NULL => reinterprets && is_integer(self, to),
            _ => {
                matches!(cast, Cast::Any | Cast::Static)
                    && self.representation(from).is_some()
                    && self.representation(to).is_some()
            }
        };
        is_allowed.then(|| self.convert(value, to)).transpose()
    }

    fn bit_cast(&mut self, value: Value, to: Ty, span: Span) -> Checked<Value> {
        let (source, target) = (self.lower_complete(value.ty, span)?, self.lower_complete(to, span)?);
        if self.c.types().size(source) != self.c.types().size(target) {
            return Err(error(span, format!("{} and {} differ in size", self.describe(value.ty), self.describe(to))));
        }
        if self.representation(value.ty).and(self.representation(to)).is_some() && to.plain() != Ty::BOOL {
            let bits = self.read(value).map(|value| self.c.reinterpret(value.id, target, span))?;
            return self.confirm(Value::prvalue(bits, to));
        }
        // The bytes are stored into a temporary of the other type.
        let bytes = match self.as_array(value.ty) {
            Some(_) => self.place(value).map(|place| self.c.add(ExprKind::Load(place), source, span))?,
            None => self.read(value)?.id,
        };
        let temporary =
            self.c.temporary(target.into(), Initializer { values: vec![(0, bytes)], has_gaps: false }, span);
        let whole = self.part_at(temporary, 0, to.plain(), span)?;
        self.read(Value::lvalue(whole, to.plain()))
    }
}
