//! What a constructor does before its body.

use super::scope::Wanted;
use super::{Checked, ClassId, Cxx, Entity, error};
use crate::opencl::cxx::syntax::{Initializer, Path};
use crate::opencl::tree::Statement;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    /// A base, or the class itself.
    Class(ClassId),
    Field(ClassId, usize),
}

type Written<'a> = Vec<(Target, &'a Initializer<'a>, Span)>;

impl<'a> Cxx<'a> {
    pub(super) fn initialize_members(
        &mut self,
        class: ClassId,
        initializers: &'a [(Path<'a>, Initializer<'a>)],
        span: Span,
        out: &mut Vec<Statement>,
    ) -> Checked {
        self.complete(class, span)?;
        let mut written = Written::new();
        for (path, initializer) in initializers {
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
            self.mark_dynamic_type(class, span, out)?;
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
        let (ty, bits) = match target {
            Target::Class(class) => (self[class].ty, None),
            Target::Field(class, index) => (self[class].fields[index].ty, self[class].fields[index].bits),
        };
        let value = match (written.iter().position(|it| it.0 == target).map(|index| written.remove(index)), target) {
            (Some((_, initializer, span)), _) => {
                Some(self.given(initializer).and_then(|given| self.initial_value(ty, given, span))?)
            }
            (None, Target::Field(class, index)) => self.default_field(class, self[class].fields[index], span)?,
            (None, Target::Class(_)) => self.default_value(ty, span)?,
        };
        let part = self.own_part(ty, offset, value.map_or(span, |value| self.c.span(value)))?;
        if let Some(value) = value {
            let making = match bits {
                Some(bits) => self.store_bits(part.id, bits, value),
                None => self.initialize_at(part, value)?,
            };
            out.push(Statement::Expression(self.end_effects(making)));
            self.destroy_on_throw(part, out)?;
        }
        Ok(())
    }
}
