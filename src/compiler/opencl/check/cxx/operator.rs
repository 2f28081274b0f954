//! The built-in operators, which C's rules build.

use super::fit::Allowed;
use super::{Category, Checked, Cxx, Kind, Operand, Ty, Value, error};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::{Expr, Name, Scalar};
use crate::preprocess::Punct;
use crate::source::Span;

fn is_comparison(operator: Punct) -> bool {
    matches!(operator, Punct::EqEq | Punct::BangEq | Punct::Less | Punct::Greater | Punct::LessEq | Punct::GreaterEq)
}

impl<'a> Cxx<'a> {
    pub(super) fn binary(
        &mut self,
        operator: Punct,
        left: Operand<'a>,
        right: Operand<'a>,
        name: Name<'a>,
    ) -> Checked<Value> {
        let mut operands = match self.overloaded(name, vec![left, right])? {
            Ok(result) => return Ok(result),
            Err(operands) => operands,
        };
        let (right, left, at) = (operands.remove(1), operands.remove(0), name.span);
        if let Punct::AmpAmp | Punct::PipePipe = operator {
            let (left, right) = (self.truth(left)?, self.truth(right)?);
            let result = self.c.binary(operator, left, right, at);
            return Ok(Value::prvalue(self.c.convert_to_bool(result), Ty::BOOL));
        }
        let left = self.as_value(left)?;
        if operator == Punct::Eq {
            return self.assign(left, right, at);
        }
        let right = self.as_value(right)?;
        match operator.compound_operator() {
            Some(inner) => self.compound_assign(inner, left, right, at),
            None if operator == Punct::Comma => self.comma(left, right),
            None => self.arithmetic_or_pointers(operator, left, right, at),
        }
    }

    pub(super) fn comma(&mut self, left: Value, right: Value) -> Checked<Value> {
        let left = self.discard(left)?;
        if right.category != Category::Prvalue
            && (self.as_class(right.ty).is_some() || self.as_array(right.ty).is_some())
        {
            let address = self.address(right).map(|address| self.after(left, address))?;
            return Ok(Value { category: right.category, ..self.dereference(address, right.ty, self.span(right))? });
        }
        let result = self.read(right).and_then(|value| self.value_after(left, value))?;
        if right.category == Category::Prvalue || self.known.bit_fields.contains_key(&right.id) {
            return Ok(Value::prvalue(result, self.decayed(right.ty)));
        }
        self.known.sequences.insert(result, (left, right));
        Ok(Value { id: result, declared: None, ..right })
    }

    #[cold]
    pub(super) fn invalid_operands(&self, operator: &str, left: Ty, right: Ty, at: Span) -> Box<Diagnostic> {
        error(
            at,
            format!(
                "invalid operands to '{operator}' ({} and {})",
                self.describe(left.plain()),
                self.describe(right.plain())
            ),
        )
    }

    #[inline(never)]
    fn arithmetic_or_pointers(&mut self, operator: Punct, left: Value, right: Value, at: Span) -> Checked<Value> {
        let (mut left, mut right) = (self.builtin_operand(left)?, self.builtin_operand(right)?);
        let invalid = |cxx: &Self| cxx.invalid_operands(operator.spelling(), left.ty, right.ty, at);
        let is_integer = |ty| self.arithmetic(ty).is_some_and(|scalar| !scalar.is_float());
        let ty = match (self.arithmetic(left.ty), self.arithmetic(right.ty), operator) {
            (Some(a), Some(b), Punct::Percent | Punct::Amp | Punct::Pipe | Punct::Caret | Punct::Shl | Punct::Shr)
                if a.is_float() || b.is_float() =>
            {
                return Err(invalid(self));
            }
            (Some(a), Some(b), _) => {
                let ty = Ty::of(if matches!(operator, Punct::Shl | Punct::Shr) { a.promoted() } else { a.common(b) });
                (left.id, right.id) = (self.convert(left, ty)?, self.convert(right, ty)?);
                ty
            }
            _ if is_comparison(operator) => {
                let common = self
                    .common_type(left, right)
                    .filter(|&ty| self.as_class(ty).is_none() && ty != Ty::VOID)
                    .ok_or_else(|| invalid(self))?;
                (left.id, right.id) = (self.convert(left, common)?, self.convert(right, common)?);
                common
            }
            (_, _, Punct::Plus | Punct::Minus) if is_integer(right.ty) && self.pointee(left.ty).is_some() => {
                self.stepped(left.ty, at)?
            }
            (_, _, Punct::Plus) if is_integer(left.ty) && self.pointee(right.ty).is_some() => {
                self.stepped(right.ty, at)?
            }
            (_, _, Punct::Minus)
                if self.pointee(left.ty).zip(self.pointee(right.ty)).is_some_and(|(a, b)| a.plain() == b.plain()) =>
            {
                self.stepped(left.ty, at)?;
                Ty::of(if self.c.types().pointer_bytes == 8 { Scalar::Long } else { Scalar::Int })
            }
            _ => return Err(invalid(self)),
        };
        let result = self.c.binary(operator, left.id, right.id, at);
        let result = if is_comparison(operator) {
            Value::prvalue(self.c.convert_to_bool(result), Ty::BOOL)
        } else {
            Value::prvalue(result, ty)
        };
        self.confirm(result)
    }

    /// The type of a pointer that is used in arithmetic, for which what it points to must have a size.
    pub(super) fn stepped(&mut self, pointer: Ty, at: Span) -> Checked<Ty> {
        if let Some(pointee) = self.pointee(pointer).filter(|pointee| pointee.plain() != Ty::VOID) {
            if let Kind::VariableArray(..) = self.kind(pointee) {
                return Err(super::unsupported(at, "arithmetic on a pointer to an array of variable length"));
            }
            self.lower_complete(pointee, at)?;
        }
        Ok(pointer.plain())
    }

    #[inline(never)]
    pub(super) fn prefix(&mut self, operator: Punct, operand: Operand<'a>, span: Span) -> Checked<Operand<'a>> {
        if let (Punct::Amp | Punct::Star, Operand::Functions(_)) = (operator, &operand) {
            return Ok(operand);
        }
        let value = self.as_value(operand)?;
        if let Ok(result) = self.overloaded(self.name_at(operator.spelling(), span), vec![Operand::Value(value)])? {
            return Ok(Operand::Value(result));
        }
        Ok(Operand::Value(match operator {
            Punct::Star => self.indirection(value, span)?,
            Punct::Amp if value.category != Category::Lvalue => {
                return Err(error(span, "cannot take the address of a temporary value"));
            }
            Punct::Amp if self.known.bit_fields.contains_key(&value.id) => {
                return Err(error(span, "cannot take the address of a bit-field"));
            }
            Punct::Amp => Value::prvalue(self.address(value)?, self.pointer_to(value.ty)),
            Punct::PlusPlus | Punct::MinusMinus => {
                Value::lvalue(self.increment(operator, value, false, span)?, value.ty)
            }
            Punct::Plus if self.as_array(value.ty).is_some() || self.pointee(value.ty).is_some() => self.read(value)?,
            Punct::Plus if let Some(pointer) = self.closure_pointer_type(value) => {
                Value::prvalue(self.pass(Operand::Value(value), pointer, Allowed::Implicit)?, pointer)
            }
            Punct::Bang => {
                let negated = self.truth(Operand::Value(value)).map(|truth| self.c.unary(operator, truth, span))?;
                Value::prvalue(self.c.convert_to_bool(negated), Ty::BOOL)
            }
            _ => {
                let value = self.builtin_operand(value)?;
                let invalid = || {
                    error(
                        span,
                        format!("invalid argument type {} to unary '{}'", self.describe(value.ty), operator.spelling()),
                    )
                };
                let ty = Ty::of(self.arithmetic(value.ty).ok_or_else(invalid)?.promoted());
                let result = self.convert(value, ty).map(|value| self.c.unary(operator, value, span))?;
                self.confirm(Value::prvalue(result, ty))?
            }
        }))
    }

    pub(super) fn postfix(&mut self, operator: Punct, value: Value, span: Span) -> Checked<Value> {
        let operands = vec![Operand::Value(value), Operand::Value(self.constant(Ty::INT, 0, span)?)];
        match self.overloaded(self.name_at(operator.spelling(), span), operands)? {
            Ok(result) => Ok(result),
            Err(_) => Ok(Value::prvalue(self.increment(operator, value, true, span)?, value.ty)),
        }
    }

    /// The built-in `*`.
    pub(super) fn indirection(&mut self, pointer: Value, span: Span) -> Checked<Value> {
        let pointer = self.builtin_operand(pointer)?;
        match self.pointee(pointer.ty).filter(|pointee| pointee.plain() != Ty::VOID) {
            Some(pointee) if self.is_function(pointee) => Ok(pointer),
            Some(pointee) => self.dereference(pointer.id, pointee, span),
            None => Err(error(
                span,
                format!("indirection requires a pointer to an object, not {}", self.describe(pointer.ty)),
            )),
        }
    }

    pub(super) fn subscript(&mut self, base: &'a Expr<'a>, index: &'a Expr<'a>, span: Span) -> Checked<Value> {
        let (base, index) = (self.value(base)?, self.operand(index)?);
        let index = match self.overloaded(self.name_at("[]", span), vec![Operand::Value(base), index])? {
            Ok(result) => return Ok(result),
            Err(mut operands) => self.as_value(operands.remove(1))?,
        };
        let is_reversed = self.arithmetic(base.ty).is_some() && self.arithmetic(index.ty).is_none();
        if is_reversed { self.element(index, base, span) } else { self.element(base, index, span) }
    }

    /// The built-in `[]`.
    #[inline(never)]
    pub(super) fn element(&mut self, base: Value, index: Value, span: Span) -> Checked<Value> {
        let (base, element) = match self.kind(base.ty) {
            Kind::Array(element, _) => (self.place(base)?, self.qualify(element, base.ty.qualifiers)),
            _ => {
                let pointer = self.builtin_operand(base)?;
                let invalid = || {
                    error(span, format!("subscripted value is not an array or pointer, but {}", self.describe(base.ty)))
                };
                (pointer.id, self.pointee(pointer.ty).ok_or_else(invalid)?)
            }
        };
        self.lower_complete(element, span)?;
        let index = self.builtin_operand(index)?;
        let invalid =
            || error(self.span(index), format!("a subscript must be an integer, not {}", self.describe(index.ty)));
        let scalar = self.arithmetic(index.ty).filter(|scalar| !scalar.is_float()).ok_or_else(invalid)?;
        if let Some(size) = self.variable_size(element, span)? {
            let bytes = self.convert(index, Ty::LONG).map(|index| self.c.binary(Punct::Star, index, size.id, span))?;
            let address = self.moved_by(base, bytes, self.c.type_of(base));
            return self.dereference(address, element, span);
        }
        let place = self.convert(index, Ty::of(scalar)).map(|index| self.c.subscript(base, index, span))?;
        self.confirm(Value::lvalue(place, element))
    }
}
