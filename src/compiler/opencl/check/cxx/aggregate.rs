//! Lists in braces that initialise arrays and classes with no constructor.

use std::collections::VecDeque;

use super::fit::Allowed;
use super::{Checked, ClassId, Cxx, Operand, Ty, Value, error};
use crate::opencl::cxx::syntax::Scalar;
use crate::opencl::tree::{ExprKind, Initializer};
use crate::source::Span;

type Items<'a> = VecDeque<(&'a str, Operand<'a>)>;

impl<'a> Cxx<'a> {
    /// The value of an array, whose type gets its length if it has none.
    pub(super) fn array_value(&mut self, ty: Ty, operand: Operand<'a>) -> Checked<Value> {
        let span = self.operand_span(&operand);
        match operand {
            Operand::List(items, _) if !matches!(items[..], [(_, Operand::Value(only))] if self.text_for(ty, only).is_some()) => {
                self.aggregate(ty, items.into(), span)
            }
            Operand::List(mut items, _) => self.array_value(ty, items.remove(0).1),
            Operand::Value(value) if let Some(bytes) = self.text_for(ty, value) => {
                let characters = bytes
                    .into_iter()
                    .chain([0])
                    .map(|byte| Ok(("", Operand::Value(self.constant(Ty::of(Scalar::Char), byte.into(), span)?))));
                let characters = characters.collect::<Checked<_>>()?;
                self.aggregate(ty, characters, span)
            }
            operand => Err(self.cannot_convert(&operand, ty)),
        }
    }

    /// The bytes of a string literal, if `array` is one of characters.
    fn text_for(&self, array: Ty, value: Value) -> Option<Vec<u8>> {
        let (ExprKind::Variable(id), (element, _)) = (&self.c.program[value.id].kind, self.as_array(array)?) else {
            return None;
        };
        let is_character =
            matches!(self.representation(element), Some(Scalar::Char | Scalar::SignedChar | Scalar::UnsignedChar));
        let variable = &self.c.program[*id];
        Some(variable.data.as_ref().filter(|_| is_character && variable.name.is_empty())?.bytes.clone())
    }

    pub(super) fn aggregate(&mut self, ty: Ty, mut items: Items<'a>, span: Span) -> Checked<Value> {
        let mut initializer = Initializer::default();
        let ty = self.fill(ty, &mut items, 0, &mut initializer, span)?;
        if let Some((_, extra)) = items.front() {
            return Err(error(self.operand_span(extra), format!("too many initializers for {}", self.describe(ty))));
        }
        Ok(Value { ty, ..Value::prvalue(self.filled(ty, initializer, span)?, ty) })
    }

    /// Takes as many items as an aggregate has parts. Gives its type, with a length.
    fn fill(&mut self, ty: Ty, items: &mut Items<'a>, offset: u32, into: &mut Initializer, span: Span) -> Checked<Ty> {
        if let Some((element, length)) = self.as_array(ty) {
            let (stride, mut count) =
                (self.lower_complete(element, span).map(|lowered| self.c.types().size(lowered))?, 0);
            while items.front().is_some_and(|item| item.0.is_empty()) && length.is_none_or(|length| count < length) {
                let array = self.array_of(element, Some(length.unwrap_or(count + 1)));
                self.lower(array, span)?;
                self.fill_part(element, items, offset + count * stride, into, span)?;
                count += 1;
            }
            let length = length.unwrap_or(count);
            into.has_gaps |= count < length;
            self.default_elements(element, offset, count..length, into, span)?;
            return Ok(self.array_of(element, Some(length)));
        }
        let Some(class) = self.as_class(ty) else { return Ok(ty) };
        self.complete(class, span)?;
        for base in self[class].bases() {
            let item = if items.front().is_some_and(|item| item.0.is_empty()) { items.pop_front() } else { None };
            let value = self.pass(
                item.map_or(Operand::List(Vec::new(), span), |item| item.1),
                self[base.class].ty,
                Allowed::Implicit,
            )?;
            self.add_base(base.class, value, offset + base.offset, into);
        }
        self.fill_fields(class, items, offset, into, span).map(|()| ty)
    }

    fn fill_fields(
        &mut self,
        class: ClassId,
        items: &mut Items<'a>,
        offset: u32,
        into: &mut Initializer,
        span: Span,
    ) -> Checked {
        let is_union = self[class].is_union();
        into.has_gaps |= is_union;
        for field in self[class].fields.clone().into_iter().filter(|it| it.bits.is_none() || !it.name.text.is_empty()) {
            match items.front_mut() {
                Some((designator, _)) if designator.is_empty() || *designator == field.name.text => {
                    *designator = "";
                    match field.bits.and_then(|_| items.pop_front()) {
                        Some((_, item)) => self
                            .pass(item, field.ty, Allowed::Implicit)
                            .map(|it| self.add_field(field, it, offset, into))?,
                        None => self.fill_part(field.ty, items, offset + field.offset, into, span)?,
                    }
                    if is_union {
                        break;
                    }
                }
                Some(_) if is_union => {}
                _ if self.referent(field.ty).is_some() => {
                    return Err(error(span, format!("the reference '{}' has no initializer", field.name.text)));
                }
                _ => {
                    into.has_gaps = true;
                    self.add_default(class, field, offset, into, span)?;
                }
            }
        }
        Ok(())
    }

    /// Takes one item or, for an aggregate whose braces are left out, several.
    fn fill_part(&mut self, ty: Ty, items: &mut Items<'a>, offset: u32, into: &mut Initializer, span: Span) -> Checked {
        let Some((_, item)) = items.pop_front() else { return Ok(()) };
        let is_whole = match (&item, self.as_class(ty)) {
            (Operand::List(..), _) => true,
            (_, Some(class)) => {
                self.complete(class, span)?;
                !self.is_aggregate(class) || self[class].is_empty || self.fit(&item, ty, Allowed::Implicit).is_some()
            }
            (Operand::Value(value), _) if self.text_for(ty, *value).is_some() => true,
            _ => self.as_array(ty).is_none_or(|(_, length)| length.unwrap_or(0) == 0),
        };
        if is_whole {
            let value = self.pass(item, ty, Allowed::Implicit)?;
            if self.referent(ty).is_some() {
                self.frame.cleanups.bound_to_members.push(value);
            }
            self.add_part(value, offset, into);
            return Ok(());
        }
        items.push_front(("", item));
        self.nested(span, |cxx| cxx.fill(ty, items, offset, into, span)).map(drop)
    }
}
