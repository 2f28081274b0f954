//! What a constructor does before its body, and making an object in the place where it will live.

use super::scope::Wanted;
use super::{Checked, ClassId, Cxx, Entity, Ty, Value, error};
use crate::opencl::cxx::syntax::{Definition, Initializer};
use crate::opencl::tree::{ExprId, ExprKind, Statement};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// A base, or the class itself.
    Class(ClassId),
    Field(ClassId, usize),
}

type Written<'a> = Vec<(Target, &'a Initializer<'a>, Span)>;

impl<'a> Cxx<'a> {
    /// Gives the object at `place` its first value. A constructor runs on that object, and not on a temporary.
    pub(super) fn initialize_at(&mut self, place: ExprId, ty: Ty, value: ExprId) -> Checked<ExprId> {
        if let Some(&call) = self.known.constructions.get(&value) {
            let address = self.address(Value::lvalue(place, ty.plain()))?;
            if let ExprKind::Call(_, arguments) = &mut self.c.program.expressions[call.0 as usize].kind {
                arguments[0] = address;
            }
            return Ok(call);
        }
        // An empty class may share its byte with another's field.
        if self.as_class(ty).is_some_and(|class| self[class].is_empty) {
            return Ok(value);
        }
        Ok(self.c.add(ExprKind::Assign(place, value), self.c.type_of(place), self.c.span(value)))
    }

    pub(super) fn initialize_members(&mut self, definition: &'a Definition<'a>, out: &mut Vec<Statement>) -> Checked {
        let span = definition.tokens[0].span;
        let Some(class) = self.frame.this.and_then(|this| self.as_class(self.pointee(this.ty)?)) else { return Ok(()) };
        self.complete(class, span)?;
        let mut written = Written::new();
        for (path, initializer) in &definition.initializers {
            // A parameter of the same name does not hide the member.
            let outside = self[self.scope].parent.unwrap_or(self.scope);
            let (name, found) =
                (path.last.name, self.within(outside, |cxx| cxx.find_path(path, Wanted::Anything))?.pop());
            let target = match found.or(self.find_member(class, name, Wanted::Scope, true)?.pop()) {
                Some(Entity::Field(owner, index)) => Some(Target::Field(owner, index)),
                Some(entity) => self.type_of_entity(entity, &path.last).map(|ty| self.as_class(ty))?.map(Target::Class),
                None => None,
            };
            let unknown =
                || error(name.span, format!("'{}' is not a member or base of '{}'", name.text, self.class_name(class)));
            written.push((target.ok_or_else(unknown)?, initializer, name.span));
        }
        if written.first().is_some_and(|first| first.0 == Target::Class(class)) {
            self.initialize_part(Target::Class(class), 0, &mut written, span, out)?;
        } else {
            for base in self[class].bases() {
                self.initialize_part(Target::Class(base.class), base.offset, &mut written, span, out)?;
            }
            self.initialize_fields(class, 0, &mut written, span, out)?;
        }
        written.first().map_or(Ok(()), |extra| Err(error(extra.2, "this constructor cannot initialize that here")))
    }

    fn initialize_fields(
        &mut self,
        class: ClassId,
        offset: u32,
        written: &mut Written<'a>,
        span: Span,
        out: &mut Vec<Statement>,
    ) -> Checked {
        for (index, field) in self[class].fields.clone().into_iter().enumerate() {
            match self.as_class(field.ty).filter(|_| field.name.text.is_empty()) {
                Some(unnamed) => self.initialize_fields(unnamed, offset + field.offset, written, span, out)?,
                None => self.initialize_part(Target::Field(class, index), offset + field.offset, written, span, out)?,
            }
        }
        Ok(())
    }

    fn initialize_part(
        &mut self,
        target: Target,
        offset: u32,
        written: &mut Written<'a>,
        span: Span,
        out: &mut Vec<Statement>,
    ) -> Checked {
        let ty = match target {
            Target::Class(class) => self[class].ty,
            Target::Field(class, index) => self[class].fields[index].ty,
        };
        let value = match (written.iter().position(|it| it.0 == target).map(|index| written.remove(index)), target) {
            (Some((_, initializer, span)), _) => {
                Some(self.given(initializer).and_then(|given| self.initial_value(ty, given, span))?)
            }
            (None, Target::Field(class, index)) => self.default_field(class, self[class].fields[index], span)?,
            (None, Target::Class(_)) => self.default_value(ty, span)?,
        };
        if let (Some(value), Some(object)) = (value, self.own_object(span)?) {
            let place = self.part_at(object.id, offset, ty, self.c.span(value))?;
            out.push(Statement::Expression(self.initialize_at(place, ty, value)?));
        }
        Ok(())
    }
}
