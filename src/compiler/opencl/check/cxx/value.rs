//! Checked expressions, and the steps between an object, its value and its address.

use super::{Args, Checked, Cxx, Declared, Kind, Ty, error, unsupported};
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{Name, VOLATILE};
use crate::opencl::tree::{ExprId, ExprKind, Initializer, Operator};
use crate::opencl::types::TypeId;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Category {
    Lvalue,
    Xvalue,
    Prvalue,
}

/// An expression of the typed tree, with its type in C++, which is never a reference.
///
/// An lvalue is usually a place. The result of an assignment, `?:` or a comma is not, since it is nearly always just read.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub id: ExprId,
    pub ty: Ty,
    pub category: Category,
    /// The type that a variable or field was declared with.
    pub declared: Option<Ty>,
}

impl Value {
    pub fn prvalue(id: ExprId, ty: Ty) -> Self {
        Self { id, ty: ty.plain(), category: Category::Prvalue, declared: None }
    }

    pub fn lvalue(id: ExprId, ty: Ty) -> Self {
        Self { id, ty, category: Category::Lvalue, declared: None }
    }
}

/// An expression whose meaning may depend on how it is used.
#[derive(Clone)]
pub(super) enum Operand<'a> {
    Value(Value),
    Functions(Box<Overloads<'a>>),
    /// `{…}`. Each item has the name that designates it, or an empty one.
    List(Vec<(&'a str, Operand<'a>)>, Span),
}

#[derive(Clone)]
pub(super) struct Overloads<'a> {
    pub name: Name<'a>,
    pub candidates: Vec<Declared<'a>>,
    /// The template arguments that were written.
    pub arguments: Option<Args>,
    /// What member functions would be called on.
    pub object: Option<Value>,
    /// Whether it is named with `::`, so that a call is not virtual.
    pub is_qualified: bool,
}

impl<'a> Overloads<'a> {
    pub fn new(name: Name<'a>, candidates: Vec<Declared<'a>>, object: Option<Value>) -> Self {
        Self { name, candidates, arguments: None, object, is_qualified: false }
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn span(&self, value: Value) -> Span {
        self.c.span(value.id)
    }

    pub(super) fn operand_span(&self, operand: &Operand) -> Span {
        match operand {
            Operand::Value(value) => self.span(*value),
            Operand::Functions(functions) => functions.name.span,
            Operand::List(_, span) => *span,
        }
    }

    pub(super) fn constant(&mut self, ty: Ty, bits: u64, span: Span) -> Checked<Value> {
        let lowered = self.lower(ty, span)?;
        Ok(Value::prvalue(self.c.constant(lowered, bits, span), ty))
    }

    /// An expression of type `void` that does nothing.
    pub(super) fn nothing(&mut self, span: Span) -> Value {
        let zero = self.c.constant(TypeId::INT, 0, span);
        Value::prvalue(self.c.retype(zero, TypeId::VOID), Ty::VOID)
    }

    /// What a call that returns `ty` would give. It serves only to rank conversions.
    pub(super) fn imagined(&mut self, ty: Ty, span: Span) -> Value {
        let id = self.c.error_expression(span);
        match self.kind(ty) {
            Kind::Reference { to, is_rvalue: true } => Value { category: Category::Xvalue, ..Value::lvalue(id, to) },
            Kind::Reference { to, .. } => Value::lvalue(id, to),
            _ => Value::prvalue(id, ty),
        }
    }

    pub(super) fn as_value(&mut self, operand: Operand<'a>) -> Checked<Value> {
        match operand {
            Operand::Value(value) => Ok(value),
            Operand::Functions(functions) => self.named_function(&functions),
            Operand::List(_, span) => Err(error(span, "a list in braces has no type here")),
        }
    }

    /// What an object holds, or the address of an array's first element. Call it at most once for an expression.
    pub(super) fn read(&mut self, value: Value) -> Checked<Value> {
        let (ty, span) = (self.decayed(value.ty), self.span(value));
        if self.as_array(value.ty).is_some() {
            let (pointer, lowered) = (self.address(value)?, self.lower(ty, span)?);
            return Ok(Value::prvalue(self.c.retype(pointer, lowered), ty));
        }
        if self.as_class(ty).is_some() {
            self.lower_complete(ty, span)?;
        }
        let id = self.c.rvalue(value.id);
        self.confirm(Value::prvalue(id, ty))
    }

    /// The place of an object. A prvalue is put in a temporary.
    pub(super) fn place(&mut self, value: Value) -> Checked<ExprId> {
        let span = self.span(value);
        if self.c.program.is_place(value.id) {
            return Ok(value.id);
        }
        if value.category != Category::Prvalue && !self.known.bit_fields.contains_key(&value.id) {
            let pointer = self.address_of_result(value)?;
            return Ok(self.dereference(pointer, value.ty, span)?.id);
        }
        if let Some(place) = self.materialized(value)? {
            return Ok(place);
        }
        if let ExprKind::Load(place) = self.c.program[value.id].kind
            && self.literal(value.id).is_some()
        {
            return Ok(place);
        }
        let lowered = self.lower_complete(value.ty, span)?;
        Ok(self.c.temporary(lowered.into(), Initializer { values: vec![(0, value.id)], has_gaps: false }, span))
    }

    /// If a value is read from a temporary, what that is filled with.
    pub(super) fn literal(&self, id: ExprId) -> Option<&Initializer> {
        let ExprKind::Load(place) = self.c.program[id].kind else { return None };
        if let ExprKind::CompoundLiteral(_, initializer) = &self.c.program[place].kind {
            Some(initializer)
        } else {
            None
        }
    }

    /// A generic pointer.
    pub(super) fn address(&mut self, value: Value) -> Checked<ExprId> {
        let (place, span, pointer) = (self.place(value)?, self.span(value), self.pointer_to(value.ty));
        let address = match self.c.program[place].kind {
            ExprKind::Dereference(address) => address,
            _ => self.c.address_of(place, span),
        };
        let lowered = self.lower(pointer, span)?;
        self.confirm(())?;
        Ok(self.c.convert_pointer(address, lowered))
    }

    /// The address of an lvalue that is not a place.
    fn address_of_result(&mut self, value: Value) -> Checked<ExprId> {
        let span = self.span(value);
        if let Some(&(condition, arms)) = self.known.choices.get(&value.id) {
            arms.iter().for_each(|arm| self.use_again(arm.id));
            let [a, b] = arms.map(|arm| self.nested(span, |cxx| cxx.address(Value { ty: value.ty, ..arm })));
            let (a, b) = (a?, b?);
            return Ok(self.c.add(ExprKind::Conditional([condition, a, b]), self.c.type_of(a), span));
        }
        if let Some(&(first, last)) = self.known.sequences.get(&value.id) {
            self.use_again(last.id);
            return self.nested(span, |cxx| cxx.address(last)).map(|address| self.after(first, address));
        }
        let mut effect = value.id;
        while let ExprKind::Let(_, inner) = self.c.program[effect].kind {
            effect = inner;
        }
        let refusal = || unsupported(span, "a reference to the result of this expression");
        match self.c.program[effect].kind {
            ExprKind::Assign(place, _) | ExprKind::Update { place, .. } if !self.c.program[place].has_effects() => {
                let address = self.address(Value::lvalue(place, value.ty))?;
                Ok(self.after(value.id, address))
            }
            ExprKind::Assign(place, _) | ExprKind::Update { place, .. } => {
                let copy = self.copy_of_place(place).ok_or_else(refusal)?;
                // The place is found first, and then serves both the assignment and the result.
                let address = self.address(Value::lvalue(copy, value.ty))?;
                let bound = self.bound(address);
                self.c.program[place].kind = ExprKind::Dereference(bound);
                Ok(self.with_effects(address, vec![value.id]))
            }
            _ => Err(refusal()),
        }
    }

    fn copy_of_place(&mut self, place: ExprId) -> Option<ExprId> {
        let kind = match self.c.program[place].kind {
            ExprKind::Dereference(pointer) => ExprKind::Dereference(pointer),
            ExprKind::Member(whole, offset) => ExprKind::Member(whole, offset),
            ExprKind::Element(array, index) => ExprKind::Element(array, index),
            _ => return None,
        };
        Some(self.c.add(kind, self.c.program[place].ty(), self.c.span(place)))
    }

    /// Records that a place which has been read is used once more.
    pub(super) fn use_again(&mut self, place: ExprId) {
        if let ExprKind::Variable(variable) = self.c.program[self.c.program.whole_object(place)].kind {
            self.c.program.variables[variable.0 as usize].non_read_uses += 1;
        }
    }

    /// `first, second`.
    pub(super) fn after(&mut self, first: ExprId, second: ExprId) -> ExprId {
        self.c.add(ExprKind::Binary(Operator::Comma, first, second), self.c.type_of(second), self.c.span(second))
    }

    pub(super) fn dereference(&mut self, pointer: ExprId, pointee: Ty, span: Span) -> Checked<Value> {
        let lowered = self.lower_in(pointee, AddressSpace::Generic, span)?;
        Ok(Value::lvalue(self.c.add(ExprKind::Dereference(pointer), lowered, span), pointee))
    }

    /// The value of something that has the type `ty`. If that is a reference, `id` gives its pointer.
    pub(super) fn result(&mut self, id: ExprId, ty: Ty) -> Checked<Value> {
        match self.kind(ty) {
            Kind::Reference { to, .. } if self.is_function(to) => Ok(Value::prvalue(id, self.pointer_to(to))),
            Kind::Reference { to, is_rvalue } => {
                let category = if is_rvalue { Category::Xvalue } else { Category::Lvalue };
                Ok(Value { category, ..self.dereference(id, to, self.c.span(id))? })
            }
            _ => Ok(Value::prvalue(id, ty)),
        }
    }

    /// The object that a variable or field at `place` stands for, which for a reference is another.
    pub(super) fn object_at(&mut self, place: ExprId, declared: Ty) -> Checked<Value> {
        let object = match self.referent(declared) {
            Some(_) => {
                let pointer = self.c.rvalue(place);
                let value = self.result(pointer, declared)?;
                if value.category == Category::Xvalue { Value::lvalue(value.id, value.ty) } else { value }
            }
            None => Value::lvalue(place, declared),
        };
        Ok(Value { declared: Some(declared), ..object })
    }

    /// The place of a base or field of the object at `whole`.
    pub(super) fn part_at(&mut self, whole: ExprId, offset: u32, ty: Ty, span: Span) -> Checked<ExprId> {
        let lowered = self.lower_in(ty, self.c.program[whole].ty().space(), span)?;
        Ok(self.c.add(ExprKind::Member(whole, offset), lowered, span))
    }

    /// An expression that has only the effects of `value`.
    pub(super) fn discard(&mut self, value: Value) -> Checked<ExprId> {
        let is_read = value.ty.qualifiers & VOLATILE != 0 && self.representation(value.ty).is_some();
        if self.known.constructions.contains_key(&value.id) {
            self.address(value)
        } else if !self.c.program.is_place(value.id) || is_read {
            Ok(self.c.rvalue(value.id))
        } else if self.c.program[value.id].has_effects() {
            self.address(value)
        } else {
            self.c.record_read(value.id);
            Ok(self.nothing(self.span(value)).id)
        }
    }
}
