//! Operators: which overload applies, or else the built-in one, which C's rules then build.

use std::cmp::Ordering;

use super::fit::{Allowed, Fit, Rank};
use super::name::functions_among;
use super::overload::{Failure, compare_fits};
use super::scope::Wanted;
use super::{Category, Checked, Cxx, Kind, Operand, Overloads, Ty, Value, error};
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{CONST, Expr, Name, Scalar};
use crate::opencl::tree::{ExprId, ExprKind};
use crate::preprocess::Punct;
use crate::source::Span;

fn is_comparison(operator: Punct) -> bool {
    matches!(operator, Punct::EqEq | Punct::BangEq | Punct::Less | Punct::Greater | Punct::LessEq | Punct::GreaterEq)
}

impl<'a> Cxx<'a> {
    /// Calls the overloaded operator that fits best. It gives the operands back if the built-in one applies instead.
    pub(super) fn overloaded(
        &mut self,
        name: Name<'a>,
        mut operands: Vec<Operand<'a>>,
    ) -> Checked<Result<Value, Vec<Operand<'a>>>> {
        let types: Vec<_> = operands
            .iter()
            .filter_map(|it| if let Operand::Value(value) = it { Some(value.ty) } else { None })
            .collect();
        let (&Operand::Value(first), true) =
            (&operands[0], types.iter().any(|&ty| matches!(self.kind(ty), Kind::Class(_) | Kind::Enumeration(_))))
        else {
            return Ok(Err(operands));
        };
        let (mut viable, mut cause) = (Vec::new(), None);
        let mut functions = Overloads { name, candidates: Vec::new(), arguments: None, object: Some(first) };
        if let Some(class) = self.as_class(first.ty) {
            functions.candidates = self.methods(class, name.text, name.span)?;
            // A class's implicit assignment hides those of its bases.
            functions.candidates.retain(|it| name.text != "=" || it.scope == self[class].scope);
            self.add_viable(&functions, &operands[1..], Allowed::Implicit, &mut viable, &mut cause);
        }
        if !matches!(name.text, "=" | "[]" | "->" | "()") {
            let found = self.within(self.namespace_around(self.scope), |cxx| cxx.find(name, Wanted::Anything))?;
            let mut free = Overloads { candidates: functions_among(found), object: None, ..functions.clone() };
            self.find_associated(name, types, &mut free.candidates)?;
            self.add_viable(&free, &operands, Allowed::Implicit, &mut viable, &mut cause);
        }
        if let Some(builtin) = if viable.is_empty() { None } else { self.builtin_fits(name, &operands)? } {
            viable.retain(|own| match compare_fits(&builtin, &own.fits) {
                Some(Ordering::Less) => false,
                Some(Ordering::Equal) => {
                    name.text != "=" || !self[own.id].declared.is_template() || own.fits[1].is_user_defined
                }
                _ => true,
            });
        }
        let span = operands
            .iter()
            .fold(name.span, |span, operand| self.operand_span(&operands[0]).to(span.to(self.operand_span(operand))));
        match self.best(viable, cause) {
            Ok(chosen) if self[chosen.id].object.is_some() => {
                self.invoke(chosen.id, Some(first), operands.split_off(1), span).map(Ok)
            }
            Ok(chosen) => self.invoke(chosen.id, None, operands, span).map(Ok),
            Err(Failure::NoneViable(_)) => Ok(Err(operands)),
            Err(failure) => Err(self.unresolved(failure, &functions, &operands)),
        }
    }

    /// How well the operands fit the built-in operator, or a class's implicit assignment, if they do.
    fn builtin_fits(&mut self, name: Name<'a>, operands: &[Operand<'a>]) -> Checked<Option<Vec<Fit>>> {
        if let ("=", [Operand::Value(left), right]) = (name.text, operands) {
            let Some(class) = self.as_class(left.ty) else { return Ok(None) };
            let source = self.reference_to(self.qualify(left.ty.plain(), CONST), false);
            let is_implicit = !self.has_own_copy(class, "=", name.span)?;
            return Ok(self
                .fit(right, source, Allowed::Implicit)
                .filter(|_| is_implicit)
                .map(|fit| vec![Fit::default(), fit]));
        }
        let fit = |operand: &Operand<'a>| {
            let &Operand::Value(value) = operand else { return None };
            match self.kind(value.ty) {
                Kind::Class(_) => (!self.operators_to_builtin(value).is_empty()).then(Fit::user_defined),
                Kind::Enumeration(_) => Some(Fit::of(Rank::Promotion)),
                Kind::Scalar(scalar) if scalar.promoted() != scalar => Some(Fit::of(Rank::Promotion)),
                _ => Some(Fit::default()),
            }
        };
        Ok(operands.iter().map(fit).collect())
    }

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
        let (left, right) = (self.discard(left)?, self.read(right)?);
        Ok(Value::prvalue(self.after(left, right.id), right.ty))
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
    fn stepped(&mut self, pointer: Ty, at: Span) -> Checked<Ty> {
        if let Some(pointee) = self.pointee(pointer).filter(|pointee| pointee.plain() != Ty::VOID) {
            self.lower_complete(pointee, at)?;
        }
        Ok(pointer.plain())
    }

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
        let place = self.place(target)?;
        if self.c.program[place].ty.space() == AddressSpace::Constant {
            return Err(error(at, "device code cannot write to a '__constant__' variable"));
        }
        Ok(place)
    }

    #[inline(never)]
    pub(super) fn assign(&mut self, target: Value, source: Operand<'a>, at: Span) -> Checked<Value> {
        let (place, span) = (self.writable(target, at)?, self.span(target).to(self.operand_span(&source)));
        let value = match (self.as_class(target.ty), source) {
            (Some(class), source)
                if !self.complete(class, at).and_then(|()| self.is_copied_as_bytes(class, "=", at))? =>
            {
                return Err(error(
                    at,
                    format!("no assignment of {} takes '{}'", self.describe(target.ty), self.spell_operand(&source)),
                ));
            }
            (Some(_), Operand::Value(source)) if self.distance(source.ty, target.ty).is_some() => {
                self.as_base(source, target.ty).and_then(|part| self.read(part))?.id
            }
            (_, source) => self.pass(source, target.ty.plain(), Allowed::Implicit)?,
        };
        Ok(Value::lvalue(self.c.add(ExprKind::Assign(place, value), self.c.type_of(place), span), target.ty))
    }

    #[inline(never)]
    fn compound_assign(&mut self, operator: Punct, target: Value, operand: Value, at: Span) -> Checked<Value> {
        let operand = self.builtin_operand(operand)?;
        let is_stepped = self.pointee(target.ty).is_some() && matches!(operator, Punct::Plus | Punct::Minus);
        let Some(scalar) =
            self.arithmetic(operand.ty).filter(|_| is_stepped || matches!(self.kind(target.ty), Kind::Scalar(_)))
        else {
            return Err(self.invalid_operands(&format!("{}=", operator.spelling()), target.ty, operand.ty, at));
        };
        let (place, operand) = (self.writable(target, at)?, self.convert(operand, Ty::of(scalar))?);
        self.stepped(target.ty, at)?;
        let result = self.c.compound_assign(operator, place, operand, at);
        self.confirm(Value::lvalue(result, target.ty))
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
            Punct::Amp => Value::prvalue(self.address(value)?, self.pointer_to(value.ty)),
            Punct::PlusPlus | Punct::MinusMinus => {
                Value::lvalue(self.increment(operator, value, false, span)?, value.ty)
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

    fn increment(&mut self, operator: Punct, target: Value, is_postfix: bool, span: Span) -> Checked<ExprId> {
        if !matches!(self.kind(target.ty), Kind::Scalar(_) | Kind::Pointer(_)) {
            return Err(error(
                span,
                format!("cannot apply '{}' to a value of type {}", operator.spelling(), self.describe(target.ty)),
            ));
        }
        let place = self.stepped(target.ty, span).and_then(|_| self.writable(target, span))?;
        let result = self.c.increment(operator, place, is_postfix, span);
        self.confirm(result)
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
        let (base, index) = (self.value(base)?, self.value(index)?);
        match self.overloaded(self.name_at("[]", span), vec![Operand::Value(base), Operand::Value(index)])? {
            Ok(result) => Ok(result),
            Err(_) if self.arithmetic(base.ty).is_some() && self.arithmetic(index.ty).is_none() => {
                self.element(index, base, span)
            }
            Err(_) => self.element(base, index, span),
        }
    }

    /// The built-in `[]`.
    #[inline(never)]
    pub(super) fn element(&mut self, base: Value, index: Value, span: Span) -> Checked<Value> {
        let (base, element) = match self.as_array(base.ty) {
            Some((element, _)) => (self.place(base)?, element),
            None => {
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
        let place = self.convert(index, Ty::of(scalar)).map(|index| self.c.subscript(base, index, span))?;
        self.confirm(Value::lvalue(place, element))
    }
}
