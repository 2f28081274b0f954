//! Pointers to members. One to a field is its offset plus 1, and one to a function is that function's number, so that 0
//! is null for both.

use super::dispatch::Dispatch;
use super::scope::Wanted;
use super::{Checked, Cxx, Entity, InstanceId, Kind, Operand, Ty, Value, error};
use crate::opencl::cxx::syntax::{Expr, ExprKind};
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// `&Class::field`, if `operand` is such a name.
    #[inline(never)]
    pub(super) fn field_pointer(&mut self, operand: &'a Expr<'a>) -> Checked<Option<Value>> {
        let ExprKind::Name(path) = &*operand.kind else { return Ok(None) };
        let found = if path.is_qualified() { self.find_path(path, Wanted::Anything)?.pop() } else { None };
        let Some(Entity::Field(class, index)) = found else { return Ok(None) };
        self.complete(class, operand.span)?;
        let field = self[class].fields[index];
        let ty = self.intern(Kind::MemberPointer(self[class].ty, field.ty));
        self.constant(ty, u64::from(field.offset) + 1, operand.span).map(Some)
    }

    pub(super) fn method_pointer(&mut self, id: InstanceId, object: Ty, span: Span) -> Checked<Value> {
        let function = self.type_of_function(id)?;
        if self.is_virtual(id) {
            self.dispatcher(Dispatch::Virtual(id), span)?;
        }
        let (ty, called) = (self.intern(Kind::MemberPointer(object, function)), self.with_object(object, function));
        let bits = self.take_address(id, called);
        self.constant(ty, bits, span)
    }

    /// The type of a function that takes the object first.
    fn with_object(&mut self, object: Ty, function: Ty) -> Ty {
        let Kind::Function(result, list) = self.kind(function) else { return function };
        let parameters = [&[self.pointer_to(object)], &self.parameter_list(list)[..]].concat();
        self.function_type(result, parameters.into())
    }

    /// `object.*pointer`, which is called with `arguments` if it is a function.
    #[inline(never)]
    pub(super) fn pointed_member(
        &mut self,
        [object, pointer]: [&'a Expr<'a>; 2],
        is_arrow: bool,
        arguments: Option<&'a [Expr<'a>]>,
        span: Span,
    ) -> Checked<Value> {
        let object = self.value(object).and_then(|it| if is_arrow { self.indirection(it, span) } else { Ok(it) })?;
        let pointer = self.value(pointer).and_then(|pointer| self.read(pointer))?;
        let (class, member) = match self.kind(pointer.ty) {
            Kind::MemberPointer(class, member) if self.distance(object.ty, class).is_some() => (class, member),
            _ => return Err(self.invalid_operands(if is_arrow { "->*" } else { ".*" }, object.ty, pointer.ty, span)),
        };
        let part = self.as_base(object, class)?;
        let this = Value::prvalue(self.address(part)?, self.pointer_to(part.ty));
        let arguments = arguments.map(|arguments| self.operands(arguments)).transpose()?;
        if self.is_function(member) {
            let mut arguments = arguments.ok_or_else(|| error(span, "this member function must be called"))?;
            arguments.insert(0, Operand::Value(this));
            let called = self.with_object(class, member);
            return self.call_through(pointer, called, arguments, span);
        }
        let before = self.moved_by(this.id, pointer.id, self.c.type_of(this.id));
        let (ty, address) =
            (self.qualify(member, object.ty.qualifiers), self.moved(before, -1, self.c.type_of(before)));
        let field = self.dereference(address, ty, span)?;
        arguments.map_or(Ok(field), |arguments| self.call_operand(Operand::Value(field), arguments, span))
    }
}
