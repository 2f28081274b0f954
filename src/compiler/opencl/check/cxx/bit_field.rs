//! Bit-fields. One is read and written through its *unit*, the integer of its declared type that holds it.

use super::{Checked, Cxx, Ty, Value};
use crate::builtins::Element;
use crate::opencl::cxx::syntax::Scalar;
use crate::opencl::tree::{ExprId, ExprKind};
use crate::opencl::types::{Arithmetic, TypeId};
use crate::preprocess::Punct;

/// Where a bit-field is in its unit.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub shift: u8,
    pub width: u8,
}

impl<'a> Cxx<'a> {
    /// The value of the bit-field in `unit`, which an assignment can still write.
    pub(super) fn bit_field(&mut self, unit: ExprId, bits: Bits, ty: Ty) -> Value {
        let (declared, whole) = (self.c.type_of(unit), self.as_unit(unit));
        let whole = self.c.add(ExprKind::Load(whole), self.c.type_of(whole), self.c.span(unit));
        let value = self.extracted(whole, bits, declared);
        self.known.bit_fields.insert(value, (unit, bits));
        Value::lvalue(value, ty)
    }

    /// The type that a value has in arithmetic. A narrow bit-field is an `int`, even if it is unsigned.
    pub(super) fn promoted_bits(&self, value: Value) -> Option<Ty> {
        let is_narrow = self.known.bit_fields.get(&value.id)?.1.width < 32;
        (is_narrow && value.ty.plain() == Ty::of(Scalar::UnsignedInt)).then_some(Ty::INT)
    }

    /// A `bool` would lose its other bits when it is loaded.
    fn as_unit(&mut self, unit: ExprId) -> ExprId {
        if self.c.type_of(unit) == TypeId::BOOL { self.bytes_at(unit, 0, TypeId::of(Element::UChar)) } else { unit }
    }

    /// In 64 bits if the unit has as many, and else in 32.
    fn widened(&mut self, value: ExprId, unit: TypeId, is_signed: bool) -> (ExprId, u8) {
        let element = if self.c.types().size(unit) == 8 { Element::ULong } else { Element::UInt };
        (self.c.convert(value, if is_signed { element.signed() } else { element }), element.width() as u8)
    }

    fn with_constant(&mut self, operator: Punct, value: ExprId, bits: u64) -> ExprId {
        let span = self.c.span(value);
        let constant = self.c.constant(self.c.type_of(value), bits, span);
        self.c.binary(operator, value, constant, span)
    }

    fn extracted(&mut self, whole: ExprId, Bits { shift, width }: Bits, ty: TypeId) -> ExprId {
        let is_signed = self.c.types().integer(ty).is_some_and(Element::is_signed_integer);
        let (wide, all) = self.widened(whole, ty, is_signed);
        let at_top = self.with_constant(Punct::Shl, wide, (all - shift - width).into());
        let value = self.with_constant(Punct::Shr, at_top, (all - width).into());
        self.c.cast(value, ty, self.c.span(whole))
    }

    pub(super) fn store_bits(&mut self, unit: ExprId, bits: Bits, value: ExprId) -> ExprId {
        let (declared, place, span) = (self.c.type_of(unit), self.as_unit(unit), self.c.span(value));
        let bound = self.bound(value);
        let update = self.update_bits(place, bits, bound, false);
        let result = self.extracted(update, bits, declared);
        self.c.add(ExprKind::Let(value, result), declared, span)
    }

    fn update_bits(&mut self, place: ExprId, bits: Bits, value: ExprId, gives_old_value: bool) -> ExprId {
        let (ty, span, old) = (self.c.type_of(place), self.c.span(place), self.bound(place));
        let mask = u64::MAX >> (64 - bits.width) << bits.shift;
        let ((old, _), (new, _)) = (self.widened(old, ty, false), self.widened(value, ty, false));
        let moved = self.with_constant(Punct::Shl, new, bits.shift.into());
        let (others, own) = (self.with_constant(Punct::Amp, old, !mask), self.with_constant(Punct::Amp, moved, mask));
        let merged = self.c.binary(Punct::Pipe, others, own, span);
        let value = self.c.cast(merged, ty, span);
        self.c.add(ExprKind::Update { place, value, gives_old_value }, ty, span)
    }

    /// `target op= operand`, if `target` is a bit-field.
    pub(super) fn change_bits(
        &mut self,
        operator: Punct,
        target: Value,
        operand: ExprId,
        gives_old_value: bool,
    ) -> Checked<Option<ExprId>> {
        let Some(&(unit, bits)) = self.known.bit_fields.get(&target.id) else { return Ok(None) };
        let (declared, place, span) = (self.c.type_of(unit), self.as_unit(unit), self.span(target));
        let (old, bound) = (self.bound(place), self.bound(operand));
        let old = self.extracted(old, bits, declared);
        let new = self.c.binary(operator, old, bound, span);
        let new = self.c.cast(new, declared, span);
        let update = self.update_bits(place, bits, new, gives_old_value);
        let result = self.extracted(update, bits, declared);
        let result = self.binding(operand, result);
        self.confirm(Some(result))
    }
}
