//! Makes an object in the place where it will live.
//!
//! A *construction* is a prvalue that is made through a pointer, its *target*. That starts as the address of a temporary,
//! and is overwritten once the real place is known. Every prvalue of a class that is not trivial is one, so such an object
//! is never copied as bytes. The last word on "trivial" is [`Cxx::is_trivial`].

use super::bit_field::Bits;
use super::build::SMALL_OBJECT_BYTES;
use super::{Checked, Cxx, Ty, Value};
use crate::opencl::tree::{ExprId, ExprKind, Initializer, VariableId};
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub address: ExprId,
    storage: VariableId,
}

#[derive(Clone, Copy)]
pub(super) struct Construction {
    target: Target,
    /// Evaluates the target once, makes the object there, and gives its address.
    making: ExprId,
}

/// Why the value of a part cannot simply be stored at its offset.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    Bits(Bits),
    /// An empty base, which shares its byte with a field.
    Empty,
    /// It may be too large for a temporary.
    InPlace,
    /// No part: the variable is given the address of this offset, as the `this` of a default member initialiser.
    This(VariableId),
}

impl<'a> Cxx<'a> {
    pub(super) fn new_target(&mut self, ty: Ty, span: Span) -> Checked<Target> {
        let lowered = self.lower_complete(ty, span)?;
        let storage = VariableId(self.c.program.variables.len() as u32);
        let place = self.c.temporary(lowered.into(), Initializer::default(), span);
        Ok(Target { address: self.address(Value::lvalue(place, ty.plain()))?, storage })
    }

    /// The prvalue that `making` makes.
    pub(super) fn constructed(&mut self, target: Target, making: ExprId, ty: Ty) -> Checked<ExprId> {
        let place = self.dereference(making, ty.plain(), self.c.span(making))?.id;
        let object = self.load_bytes(place);
        self.known.constructions.insert(object, Construction { target, making });
        Ok(object)
    }

    /// The prvalue that some effects make of the object which `rule` is given.
    pub(super) fn made_by(
        &mut self,
        ty: Ty,
        span: Span,
        rule: impl FnOnce(&mut Self, Value) -> Checked<Vec<ExprId>>,
    ) -> Checked<ExprId> {
        let target = self.new_target(ty, span)?;
        let address = self.bound(target.address);
        let effects = self.dereference(address, ty.plain(), span).and_then(|object| rule(self, object))?;
        let making = self.with_effects(target.address, effects);
        self.constructed(target, making, ty)
    }

    /// If `value` is a construction, its place as a temporary.
    pub(super) fn materialized(&mut self, value: Value) -> Checked<Option<ExprId>> {
        let Some(&Construction { target, making }) = self.known.constructions.get(&value.id) else { return Ok(None) };
        let span = self.span(value);
        let object = Value::lvalue(self.c.variable(target.storage, span), value.ty);
        self.known.temporaries.insert(making, target.storage);
        let address = self.add_temporary(making, target.storage, object)?;
        Ok(Some(self.dereference(address, value.ty, span)?.id))
    }

    /// `effect, value`, which is still a construction if `value` is.
    pub(super) fn value_after(&mut self, effect: ExprId, value: Value) -> Checked<ExprId> {
        let Some(&Construction { target, making }) = self.known.constructions.get(&value.id) else {
            return Ok(self.after(effect, value.id));
        };
        let making = self.after(effect, making);
        self.constructed(target, making, value.ty)
    }

    /// Gives an object its first value.
    pub(super) fn initialize_at(&mut self, object: Value, value: ExprId) -> Checked<ExprId> {
        // An empty class may share its byte with another's field.
        let is_empty = self.as_class(object.ty).is_some_and(|class| self[class].is_empty);
        if is_empty && !self.known.constructions.contains_key(&value) {
            return Ok(value);
        }
        self.store_initial(object.id, value)
    }

    fn store_initial(&mut self, place: ExprId, value: ExprId) -> Checked<ExprId> {
        let span = self.c.span(value);
        if let Some(&Construction { target, making }) = self.known.constructions.get(&value) {
            let address = self.c.address_of(place, span);
            let address = self.c.convert_pointer(address, self.c.type_of(target.address));
            self.c.program[target.address].kind = ExprKind::Retype(address);
            return Ok(making);
        }
        let is_large = self.c.types().size(self.c.type_of(value)) > SMALL_OBJECT_BYTES;
        match self.literal(value).filter(|_| is_large).cloned() {
            Some(parts) => {
                let address = self.c.address_of(place, span);
                let bound = self.bound(address);
                let place = self.c.dereference(bound, span);
                self.store_parts(place, parts).map(|effects| self.with_effects(address, effects))
            }
            None => Ok(self.store_bytes(place, value)),
        }
    }

    /// `whole` has no effects.
    fn store_parts(&mut self, whole: ExprId, Initializer { values, has_gaps }: Initializer) -> Checked<Vec<ExprId>> {
        let mut effects = Vec::from_iter(has_gaps.then(|| self.zero(whole)));
        for (offset, value) in values {
            let place = self.bytes_at(whole, offset, self.c.type_of(value));
            effects.push(match self.known.placements.get(&value) {
                Some(&Placement::Bits(bits)) => self.store_bits(place, bits, value),
                Some(&Placement::This(variable)) => {
                    let (ty, span) = (self.c.program[variable].ty, self.c.span(value));
                    let address = self.c.address_of(place, span);
                    let values = vec![(0, self.c.convert_pointer(address, ty.ty))];
                    let this = ExprKind::CompoundLiteral(variable, Initializer { values, has_gaps: false }.into());
                    let this = self.c.add(this, ty, span);
                    self.c.address_of(this, span)
                }
                Some(Placement::Empty) if !self.known.constructions.contains_key(&value) => value,
                _ => self.store_initial(place, value)?,
            });
        }
        Ok(effects)
    }

    /// The prvalue that has these parts.
    pub(super) fn filled(&mut self, ty: Ty, mut parts: Initializer, span: Span) -> Checked<ExprId> {
        let lowered = self.lower_complete(ty, span)?;
        let needs_place = parts.values.iter().any(|(_, value)| self.known.placements.contains_key(value));
        if !needs_place && self.is_trivial(ty, span)? {
            let place = self.c.temporary(lowered.into(), parts, span);
            return Ok(self.c.add(ExprKind::Load(place), lowered, span));
        }
        parts.has_gaps &= !self.as_class(ty).is_some_and(|class| self[class].is_empty);
        let object = self.made_by(ty, span, |cxx, object| cxx.store_parts(object.id, parts))?;
        self.known.placements.insert(object, Placement::InPlace);
        Ok(object)
    }

    /// Adds a part's value. That of a temporary is added piece by piece, which saves a copy.
    pub(super) fn add_part(&mut self, value: ExprId, offset: u32, into: &mut Initializer) {
        match self.literal(value) {
            Some(inner) => {
                into.values.extend(inner.values.iter().map(|&(within, part)| (offset + within, part)));
                into.has_gaps |= inner.has_gaps;
            }
            None => into.values.push((offset, value)),
        }
    }

    /// The bytes of an object of a class. A prvalue that is not trivial lives on until its full expression ends.
    pub(super) fn bytes_of(&mut self, object: Value) -> Checked<ExprId> {
        if self.is_trivial(object.ty, self.span(object))? {
            return Ok(self.read(object)?.id);
        }
        self.place(object).map(|place| self.load_bytes(place))
    }
}
