//! The built-in `=`, `+=`, `++` and their kin.

use super::fit::Allowed;
use super::{Category, Checked, Cxx, Kind, Operand, Ty, Value, error};
use crate::ir::AddressSpace;
use crate::opencl::tree::{ExprId, ExprKind};
use crate::opencl::types::TypeId;
use crate::preprocess::Punct;
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// The place that an assignment writes.
    pub(super) fn writable(&mut self, target: Value, at: Span) -> Checked<ExprId> {
        let is_temporary_object = self.as_class(target.ty).is_some();
        if target.category != Category::Lvalue && !is_temporary_object || self.as_array(target.ty).is_some() {
            return Err(error(at, "expression is not assignable"));
        }
        if target.ty.is_const() {
            return Err(error(
                at,
                format!("cannot assign to a value of const-qualified type {}", self.describe(target.ty)),
            ));
        }
        let unit = self.known.bit_fields.get(&target.id).map(|&(unit, _)| unit);
        let place = unit.map_or_else(|| self.place(target), Ok)?;
        if self.c.program[place].ty().space() == AddressSpace::Constant {
            return Err(error(at, "device code cannot write to a '__constant__' variable"));
        }
        Ok(place)
    }

    #[inline(never)]
    pub(super) fn assign(&mut self, target: Value, source: Operand<'a>, at: Span) -> Checked<Value> {
        let (place, span) = (self.writable(target, at)?, self.span(target).to(self.operand_span(&source)));
        let value = match (self.as_class(target.ty), source) {
            (Some(_), source) if !self.specials(target.ty, at)?.assigns_as_bytes => {
                return Err(error(
                    at,
                    format!("no assignment of {} takes '{}'", self.describe(target.ty), self.spell_operand(&source)),
                ));
            }
            (Some(_), Operand::Value(source)) if self.distance(source.ty, target.ty).is_some() => {
                self.as_base(source, target.ty).and_then(|part| self.bytes_of(part))?
            }
            (Some(_), source) => {
                let value = self.pass(source, target.ty.plain(), Allowed::Implicit)?;
                self.bytes_of(Value::prvalue(value, target.ty))?
            }
            (None, source) => self.pass(source, target.ty.plain(), Allowed::Implicit)?,
        };
        if let Some(&(_, bits)) = self.known.bit_fields.get(&target.id) {
            return Ok(Value::prvalue(self.store_bits(place, bits, value), target.ty));
        }
        if let Some(assigned) = self.assign_without_padding(Value::lvalue(place, target.ty), value)? {
            return Ok(assigned);
        }
        Ok(Value::lvalue(self.c.add(ExprKind::Assign(place, value), self.c.type_of(place), span), target.ty))
    }

    /// An object that may be a base must leave its last padding alone, since a derived class's members may stand there.
    fn assign_without_padding(&mut self, target: Value, value: ExprId) -> Checked<Option<Value>> {
        let (span, size) = (self.span(target), self.c.types().size(self.c.type_of(value)));
        let Some(class) = self.as_class(target.ty) else { return Ok(None) };
        let bytes = if self[class].is_empty { 0 } else { self[class].data_size };
        if bytes == size || matches!(self.c.program[target.id].kind, ExprKind::Variable(_) | ExprKind::Element(..)) {
            return Ok(None);
        }
        let align = self.c.types().align(self.c.type_of(value));
        let (word, word_bytes) = if (bytes | align).is_multiple_of(4) { (TypeId::INT, 4) } else { (TypeId::CHAR, 1) };
        let (data, address) = (self.c.array_of(word, Some((bytes / word_bytes).into()), span), self.address(target)?);
        let (source, bound) = (self.bound(value), self.bound(address));
        let whole = self.dereference(bound, target.ty, span)?.id;
        let (to, from) = (self.bytes_at(whole, 0, data), self.bytes_at(source, 0, data));
        let copy = self.load_bytes(from);
        let copy = self.store_bytes(to, copy);
        let address = self.with_effects(address, vec![copy]);
        let address = self.binding(value, address);
        self.dereference(address, target.ty, span).map(Some)
    }

    #[inline(never)]
    pub(super) fn compound_assign(
        &mut self,
        operator: Punct,
        target: Value,
        operand: Value,
        at: Span,
    ) -> Checked<Value> {
        let operand = self.builtin_operand(operand)?;
        let is_stepped = self.pointee(target.ty).is_some() && matches!(operator, Punct::Plus | Punct::Minus);
        let Some(scalar) =
            self.arithmetic(operand.ty).filter(|_| is_stepped || matches!(self.kind(target.ty), Kind::Scalar(_)))
        else {
            return Err(self.invalid_operands(&format!("{}=", operator.spelling()), target.ty, operand.ty, at));
        };
        let (place, operand) = (self.writable(target, at)?, self.convert(operand, Ty::of(scalar))?);
        if let Some(result) = self.change_bits(operator, target, operand, false)? {
            return Ok(Value::prvalue(result, target.ty));
        }
        self.stepped(target.ty, at)?;
        let result = self.c.compound_assign(operator, place, operand, at);
        self.confirm(Value::lvalue(result, target.ty))
    }

    pub(super) fn increment(
        &mut self,
        operator: Punct,
        target: Value,
        is_postfix: bool,
        span: Span,
    ) -> Checked<ExprId> {
        if !matches!(self.kind(target.ty), Kind::Scalar(_) | Kind::Pointer(_)) {
            return Err(error(
                span,
                format!("cannot apply '{}' to a value of type {}", operator.spelling(), self.describe(target.ty)),
            ));
        }
        let place = self.stepped(target.ty, span).and_then(|_| self.writable(target, span))?;
        if self.known.bit_fields.contains_key(&target.id) {
            let (one, operator) =
                (self.long(1, span), if operator == Punct::PlusPlus { Punct::Plus } else { Punct::Minus });
            return Ok(self.change_bits(operator, target, one, is_postfix)?.unwrap_or(one));
        }
        let result = self.c.increment(operator, place, is_postfix, span);
        self.confirm(result)
    }
}
