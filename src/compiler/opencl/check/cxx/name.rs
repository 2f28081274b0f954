//! Names in expressions, `this`, and members.

use super::scope::{Found, Wanted};
use super::{Arg, Args, Category, Checked, ClassId, Cxx, Declared, Entity, Operand, Overloads, ScopeId, Value};
use super::{error, follow_on};
use crate::diagnostic::{Diagnostic, nearest};
use crate::opencl::cxx::syntax::*;
use crate::opencl::tree;
use crate::source::Span;

pub(super) fn functions_among(found: Found) -> Vec<Declared> {
    found
        .into_iter()
        .filter_map(|entity| if let Entity::Function(function) = entity { Some(function) } else { None })
        .collect()
}

impl<'a> Cxx<'a> {
    /// A name that the source does not spell, which sees every declaration.
    pub(super) fn name_at(&self, text: &'a str, span: Span) -> Name<'a> {
        Name { text, span, position: u32::MAX }
    }

    /// The expression that is `path`, whose last name means `found`.
    pub(super) fn named(&mut self, path: &'a Path<'a>, found: Found<'a>) -> Checked<Operand<'a>> {
        self.named_in(None, path, found)
    }

    pub(super) fn named_value(&mut self, path: &'a Path<'a>) -> Checked<Value> {
        self.find_path(path, Wanted::Anything)
            .and_then(|found| self.named(path, found))
            .and_then(|it| self.as_value(it))
    }

    /// `object` is what stands before a `.`.
    fn named_in(&mut self, object: Option<Value>, path: &'a Path<'a>, found: Found<'a>) -> Checked<Operand<'a>> {
        let name @ Name { text, span, .. } = path.last.name;
        let value = match found.first().cloned() {
            None if matches!(text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                self.string(self.frame.instance.map_or("", |id| self[id].name().text).into(), span)
            }
            None => return Err(self.unknown(path, "identifier")),
            Some(Entity::Function(_)) => return self.overloads(object, path, functions_among(found)),
            Some(Entity::Bound(Arg::Template(id))) => {
                let arguments = self.template_arguments(path.last.arguments.as_deref().unwrap_or_default())?;
                self.variable_instance(id, &arguments, span)
                    .and_then(|(syntax, scope)| self.static_variable(syntax, scope, span))?
            }
            Some(Entity::Failed) => return Err(follow_on()),
            Some(_) if path.last.arguments.is_some() => return Err(error(span, format!("'{text}' is not a template"))),
            Some(Entity::Field(class, index)) => self.field_named(object, class, index, name)?,
            Some(entity) => self.value_of_entity(entity, name)?,
        };
        // The object of a static member is still evaluated.
        match object.filter(|it| self.c.program[it.id].has_effects() && !matches!(found[0], Entity::Field(..))) {
            Some(object) => self.comma(object, value).map(Operand::Value),
            None => Ok(Operand::Value(value)),
        }
    }

    #[inline(never)]
    pub(super) fn value_of_entity(&mut self, entity: Entity<'a>, name: Name<'a>) -> Checked<Value> {
        let Name { text, span, .. } = name;
        match entity {
            Entity::Local(object) => self.use_object(object, span),
            Entity::Variable(syntax, scope) => self.static_variable(syntax, scope, span),
            Entity::Enumerator(id, index) => self.enumerator(id, index, span),
            Entity::Bound(Arg::Value(ty, bits)) => self.constant(ty, bits, span),
            Entity::Field(class, index) => self.field_named(None, class, index, name),
            Entity::Part(object, index) => {
                let whole = self.use_object(object, span)?;
                match self.as_class(whole.ty) {
                    Some(class) => self.field(whole, class, index, span),
                    None => self
                        .constant(super::Ty::INT, index as u64, span)
                        .and_then(|index| self.element(whole, index, span)),
                }
            }
            Entity::Locals(_) | Entity::Bound(Arg::Pack(_)) => {
                Err(error(span, format!("the pack '{text}' must be expanded with '...'")))
            }
            _ => Err(error(span, format!("'{text}' is not a value"))),
        }
    }

    fn static_variable(&mut self, syntax: &'a Variable<'a>, scope: ScopeId, span: Span) -> Checked<Value> {
        if !syntax.specifiers.has(Flag::Computed) {
            return self.static_object(syntax, scope).and_then(|object| self.use_object(object, span));
        }
        if self.is_host_pass() && self.will_run() {
            return Err(error(span, format!("'{}' exists only in device code", syntax.path.last.name.text)));
        }
        let first = self.c.program.expressions.len();
        let (ty, value) = self.within(scope, |cxx| {
            let given = syntax.initializer.as_ref().map(|initializer| cxx.given(initializer)).transpose()?;
            cxx.typed_value(syntax, given)
        })?;
        self.move_toolkit_spans(first, span);
        Ok(Value::prvalue(value.ok_or_else(follow_on)?, ty))
    }

    /// Makes the toolkit's expressions, from the one at index `first` on, stand where the user's code uses them.
    pub(super) fn move_toolkit_spans(&mut self, first: usize, span: Span) {
        for added in self.c.program.expressions_from(first) {
            if self.toolkit_files.contains(self.c.span(added)) {
                self.c.program[added].span = span;
            }
        }
    }

    #[inline(never)]
    pub(super) fn overloads(
        &mut self,
        object: Option<Value>,
        path: &'a Path<'a>,
        mut candidates: Vec<Declared<'a>>,
    ) -> Checked<Operand<'a>> {
        let (segment, is_qualified) = (&path.last, path.is_qualified());
        let written = segment.arguments.as_ref().map(|it| self.template_arguments(it)).transpose()?;
        let mut arguments = written.map(Args::from);
        if let (CONVERSION, Some(&[Arg::Type(to)])) = (segment.name.text, arguments.as_deref()) {
            let gives = |it: &Declared<'a>| {
                let instance = |cxx: &mut Self| cxx.instance(*it, Vec::new(), segment.name.span);
                !it.is_template() && self.substituting(instance).is_ok_and(|id| self[id].result == Some(to))
            };
            let exact: Vec<_> = candidates.iter().copied().filter(gives).collect();
            if !exact.is_empty() {
                (candidates, arguments) = (exact, None);
            }
        }
        let class = candidates
            .iter()
            .find_map(|it| self.class_of_scope(it.scope).filter(|_| !it.has(Flag::Friend) && !it.has(Flag::Static)));
        let object = match class {
            Some(class) if object.is_none() => self.implicit_object(class, segment.name.span)?,
            _ => object,
        };
        Ok(Operand::Functions(Overloads { name: segment.name, candidates, arguments, object, is_qualified }.into()))
    }

    /// The object that the current function was called on, which for a lambda is its closure.
    pub(super) fn own_object(&mut self, span: Span) -> Checked<Option<Value>> {
        let Some(this) = self.frame.this else { return Ok(None) };
        let pointer = self.use_object(this, span).and_then(|pointer| self.read(pointer))?;
        self.pointee(this.ty).map(|object| self.dereference(pointer.id, object, span)).transpose()
    }

    /// `*this`.
    pub(super) fn this_object(&mut self, span: Span) -> Checked<Option<Value>> {
        let Some(own) = self.own_object(span)? else { return Ok(None) };
        let Some(closure) = self.as_class(own.ty).filter(|&class| self[class].is_closure) else { return Ok(Some(own)) };
        let captured = self[closure].fields.iter().position(|field| field.name.text == "this");
        captured.map(|index| self.field(own, closure, index, span)).transpose()
    }

    /// The object that a member of `class` belongs to, where the member is named alone.
    fn implicit_object(&mut self, class: ClassId, span: Span) -> Checked<Option<Value>> {
        let object = if self[class].is_closure { self.own_object(span) } else { self.this_object(span) }?;
        let object = object.filter(|object| self.distance(object.ty, self[class].ty).is_some());
        if object.is_none() && self.frame.is_unevaluated {
            let pointer = self.pointer_to(self[class].ty);
            let null = self.constant(pointer, 0, span)?;
            return self.dereference(null.id, self[class].ty, span).map(Some);
        }
        Ok(object)
    }

    fn field_named(&mut self, object: Option<Value>, class: ClassId, index: usize, name: Name<'a>) -> Checked<Value> {
        match object.map_or_else(|| self.implicit_object(class, name.span), |object| Ok(Some(object)))? {
            Some(object) => self.field(object, class, index, name.span),
            None if self[class].is_closure => Err(error(name.span, format!("'{}' is not captured", name.text))),
            None => Err(error(name.span, format!("the member '{}' needs an object here", name.text))),
        }
    }

    /// A field of `class`, which is the object's own or a part of it.
    pub(super) fn field(&mut self, object: Value, class: ClassId, index: usize, at: Span) -> Checked<Value> {
        let span = self.span(object).to(at);
        let outer = self.as_class(object.ty).unwrap_or(class);
        self.complete(outer, at)?;
        let field = self[class].fields[index];
        let unrelated =
            |cxx: &Self| error(at, format!("'{}' is not a member of {}", field.name.text, cxx.describe(object.ty)));
        let offset = self.locate_part(outer, class).ok_or_else(|| unrelated(self))?.1 + field.offset;
        // `threadIdx.x` computes only `x`.
        if let Some(tree::Initializer { values, has_gaps: false }) = self.literal(object.id)
            && self.representation(field.ty).is_some()
            && field.bits.is_none()
            && !self.c.program[object.id].has_effects()
            && let Some(&(_, part)) = values.iter().find(|part| part.0 == offset)
            && !self[outer].is_union()
            && self[outer].parts.is_empty()
        {
            self.c.program[part].span = span;
            return Ok(Value::prvalue(part, field.ty));
        }
        let is_mutable = field.syntax.is_some_and(|syntax| syntax.specifiers.has(Flag::Mutable));
        let ty = self.qualify(field.ty, object.ty.without(if is_mutable { CONST } else { 0 }).qualifiers);
        let place = self.place(object).and_then(|whole| self.part_at(whole, offset, ty, span))?;
        let value = match field.bits {
            Some(bits) => self.bit_field(place, bits, ty),
            None => self.object_at(place, ty)?,
        };
        let value = Value { declared: Some(field.ty), ..value };
        let is_temporary = object.category != Category::Lvalue && self.referent(ty).is_none();
        Ok(if is_temporary { Value { category: Category::Xvalue, ..value } } else { value })
    }

    /// The object that `->` leads to.
    pub(super) fn arrow(&mut self, mut object: Value, span: Span) -> Checked<Value> {
        while self.as_class(object.ty).is_some() {
            self.count_step(span)?;
            let (ty, arrow) = (object.ty, self.name_at("->", span));
            let next = self.overloaded(arrow, vec![Operand::Value(object)])?.ok();
            let error = || {
                Diagnostic::error(span, format!("{} is not a pointer", self.describe(ty)))
                    .with_hint("use '.' instead of '->'")
            };
            object = next.filter(|next| next.ty.plain() != ty.plain()).ok_or_else(error)?;
        }
        self.indirection(object, self.span(object))
    }

    /// `object.path` or `object->path`.
    #[inline(never)]
    pub(super) fn member(&mut self, object: Value, is_arrow: bool, path: &'a Path<'a>) -> Checked<Operand<'a>> {
        let name @ Name { text, span, .. } = path.last.name;
        let object = if is_arrow { self.arrow(object, span)? } else { object };
        let Some(class) = self.as_class(object.ty) else {
            let error = Diagnostic::error(span, format!("{} has no members", self.describe(object.ty)));
            return Err(if self.pointee(object.ty).is_some() {
                error.with_hint("use '->' instead of '.'")
            } else {
                error
            }
            .into());
        };
        self.open(class, span)?;
        let found = if path.is_qualified() {
            self.find_path(path, Wanted::Anything)
        } else {
            self.find_member(class, name, Wanted::Anything, true)
        }?;
        if found.is_empty() {
            let hint = nearest(text, &mut self[self[class].scope].names.keys().copied())
                .map(|similar| format!("did you mean '{similar}'?"));
            return Err(Diagnostic {
                hint,
                ..*error(span, format!("no member named '{text}' in {}", self.describe(object.ty)))
            }
            .into());
        }
        self.named_in(Some(object), path, found)
    }
}
