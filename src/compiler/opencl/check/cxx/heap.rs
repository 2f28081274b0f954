//! `new`, `delete`, and calls of destructors. An array whose elements have a destructor keeps their count before them.

use super::fit::Allowed;
use super::initialize::Given;
use super::{Checked, Cxx, Operand, Overloads, Ty, Value, error};
use crate::opencl::cxx::syntax::{Expr, New};
use crate::opencl::tree::ExprId;
use crate::preprocess::Punct;
use crate::source::Span;

impl<'a> Cxx<'a> {
    pub(super) fn size_of(&mut self, ty: Ty, span: Span) -> Checked<Value> {
        let lowered = self.lower_complete(ty, span)?;
        self.constant(self.size_type(), self.c.types().size(lowered).into(), span)
    }

    /// The bytes before an array's first element.
    fn header_bytes(&mut self, element: Ty, span: Span) -> Checked<i64> {
        let align = self.lower_complete(element, span).map(|lowered| self.c.types().align(lowered))?;
        Ok(if self.specials(element, span)?.needs_destructor { align.max(8).into() } else { 0 })
    }

    /// Calls `operator new` or its kin: that of the class, if there is one, or else the global one.
    fn call_allocator(&mut self, text: &'a str, class: Ty, arguments: &[Value], span: Span) -> Checked<ExprId> {
        let own = self.as_class(class).map(|class| self.methods(class, text, span)).transpose()?.unwrap_or_default();
        if own.is_empty() {
            return Ok(self.call_support(text, arguments, span)?.id);
        }
        let arguments = arguments.iter().copied().map(Operand::Value).collect();
        Ok(self.call_overloads(&Overloads::new(self.name_at(text, span), own, None), arguments, span)?.id)
    }

    /// A count of elements, as a `long`.
    pub(super) fn count(&mut self, expression: &'a Expr<'a>) -> Checked<ExprId> {
        let value = self.value(expression).and_then(|value| self.builtin_operand(value))?;
        if self.arithmetic(value.ty).is_none_or(|scalar| scalar.is_float()) {
            return Err(error(
                expression.span,
                format!("the size of an array must be an integer, not {}", self.describe(value.ty)),
            ));
        }
        self.convert(value, Ty::LONG)
    }

    #[inline(never)]
    pub(super) fn new_expression(&mut self, syntax: &'a New<'a>, span: Span) -> Checked<Value> {
        let (mut ty, mut count) =
            (self.resolve(&syntax.ty)?, syntax.count.as_ref().map(|it| self.count(it)).transpose()?);
        if let (None, Some((element, Some(length)))) = (count, self.as_array(ty)) {
            (ty, count) = (element, Some(self.long(length.into(), span)));
        }
        self.check_concrete(ty, span)?;
        let placement = syntax.placement.iter().map(|it| self.value(it)).collect::<Checked<Vec<_>>>()?;
        let (given, pointer) = (syntax.initializer.as_ref().map(|it| self.given(it)).transpose()?, self.pointer_to(ty));
        let (lowered, bound_count) = (self.lower(pointer, span)?, count.map(|count| self.bound(count)));
        let place = match placement[..] {
            [only] => Some(self.read(only)?).filter(|it| self.pointee(it.ty).is_some()),
            _ => None,
        };
        let owner = if syntax.is_global { Ty::VOID } else { self.innermost_element(ty) };
        let memory = match (place, bound_count) {
            (Some(place), _) => place.id,
            (None, Some(count)) => self.allocate_array(ty, owner, count, &placement, span)?,
            (None, None) => self
                .size_of(ty, span)
                .and_then(|size| self.call_allocator("new", owner, &[&[size], &placement[..]].concat(), span))?,
        };
        let memory = self.c.convert_pointer(memory, lowered);
        let first = self.bound(memory);
        let making = match (bound_count, given) {
            (Some(count), given) => self.initialize_elements(first, ty, count, given, span)?,
            (None, given) => {
                let value = match given {
                    Some(given) => Some(self.initial_value(ty, given, span)?),
                    None => self.default_value(ty, span)?,
                };
                let object = self.dereference(first, ty.plain(), span)?;
                Vec::from_iter(value.map(|value| self.initialize_at(object, value)).transpose()?)
            }
        };
        let result = self.with_effects(memory, making);
        let result = count.map_or(result, |count| self.binding(count, result));
        self.confirm(Value::prvalue(result, pointer))
    }

    fn allocate_array(&mut self, ty: Ty, owner: Ty, count: ExprId, placement: &[Value], span: Span) -> Checked<ExprId> {
        let (header, size) = (self.header_bytes(ty, span)?, self.size_of(ty, span)?.id);
        let (bytes, extra) = (self.c.binary(Punct::Star, count, size, span), self.long(header, span));
        let bytes = Value::prvalue(self.c.binary(Punct::Plus, bytes, extra, span), self.size_type());
        let memory = self.call_allocator("new[]", owner, &[&[bytes], placement].concat(), span)?;
        if header == 0 {
            return Ok(memory);
        }
        let start = self.bound(memory);
        let stored = self.dereference(start, Ty::LONG, span).map(|header| self.store_bytes(header.id, count))?;
        let memory = self.with_effects(memory, vec![stored]);
        Ok(self.moved(memory, header, self.c.type_of(memory)))
    }

    /// Initialises an array whose length is known at run time. `first` and `count` have no effects.
    pub(super) fn initialize_elements(
        &mut self,
        first: ExprId,
        element: Ty,
        count: ExprId,
        given: Option<Given<'a>>,
        span: Span,
    ) -> Checked<Vec<ExprId>> {
        let (mut effects, mut start, is_zeroed) = (Vec::new(), 0, given.is_some());
        if let Some(listed) = given.and_then(|mut given| given.operands.pop()) {
            let array = self.array_of(element, None);
            let array = self.array_value(array, listed)?;
            start = self.as_array(array.ty).and_then(|(_, length)| length).unwrap_or(0);
            if start > 0 {
                effects.push(self.dereference(first, array.ty, span).and_then(|it| self.initialize_at(it, array.id))?);
            }
        }
        let range = [self.long(start.into(), span), count];
        effects.extend(self.for_each_index(range, &mut |cxx, index| {
            let value = match is_zeroed {
                true => Some(cxx.pass(Operand::List(Vec::new(), span), element, Allowed::Implicit)?),
                false => cxx.default_value(element, span)?,
            };
            value.map(|value| cxx.nth(first, element, index).and_then(|it| cxx.initialize_at(it, value))).transpose()
        })?);
        Ok(effects)
    }

    #[inline(never)]
    pub(super) fn delete_expression(&mut self, pointer: &'a Expr<'a>, is_array: bool, span: Span) -> Checked<Value> {
        let pointer = self.value(pointer).and_then(|value| self.builtin_operand(value))?;
        let invalid =
            || error(span, format!("'delete' needs a pointer to an object, not {}", self.describe(pointer.ty)));
        let ty = self.pointee(pointer.ty).filter(|&to| !self.is_function(to)).ok_or_else(invalid)?.plain();
        let bound = self.bound(pointer.id);
        let start = match ty {
            Ty::VOID => bound,
            _ if is_array => self.destroy_array(bound, ty, span)?,
            _ => self.dereference(bound, ty, span).and_then(|it| self.call_destructor(it, true))?.unwrap_or(bound),
        };
        let (start, text) =
            (Value::prvalue(start, self.pointer_to(Ty::VOID)), if is_array { "delete[]" } else { "delete" });
        // A class's own may take the size too.
        let release = self.call_allocator(text, ty, &[start], span).or_else(|error| {
            self.size_of(ty, span)
                .and_then(|size| self.call_allocator(text, ty, &[start, size], span))
                .map_err(|_| error)
        })?;
        let is_set = self.c.convert_to_bool(bound);
        let release = self.only_if(is_set, release);
        Ok(Value::prvalue(self.binding(pointer.id, release), Ty::VOID))
    }

    /// Gives the address that was allocated.
    fn destroy_array(&mut self, first: ExprId, element: Ty, span: Span) -> Checked<ExprId> {
        let header = self.header_bytes(element, span)?;
        if header == 0 {
            return Ok(first);
        }
        let start = self.moved(first, -header, self.c.type_of(first));
        let count = self.dereference(start, Ty::LONG, span).map(|count| self.load_bytes(count.id))?;
        Ok(self.destroy_each(first, element, count)?.map_or(start, |each| self.after(each, start)))
    }

    /// Destroys an object, through its virtual destructor if `may_be_derived`. A destructor gives back its `this`, which
    /// is then the address of the whole object.
    pub(super) fn call_destructor(&mut self, object: Value, may_be_derived: bool) -> Checked<Option<ExprId>> {
        let span = self.span(object);
        match self.as_class(object.ty) {
            Some(class) if may_be_derived && self.open(class, span).is_ok() && self[class].has_virtual_destructor => {
                let destructor = self.destructor(class, span)?;
                Ok(Some(self.invoke(destructor, Some(object), Vec::new(), span)?.id))
            }
            Some(_) => self.destroy(object),
            None => self
                .destroy(object)
                .and_then(|each| each.map(|each| self.address(object).map(|it| self.after(each, it))).transpose()),
        }
    }
}
