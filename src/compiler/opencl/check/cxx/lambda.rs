//! Lambdas. Each is an object of a class of its own, with a field for each capture and the body as its `operator()`.

use rustc_hash::FxHashSet;

use super::class::{Field, Stage};
use super::fit::Allowed;
use super::pack::free_names;
use super::scope::Wanted;
use super::variable::Home;
use super::{Checked, ClassId, Cxx, Declared, Entity, Operand, Overloads, Ty, Value, error};
use crate::opencl::cxx::syntax::{Body, Lambda, Name};
use crate::opencl::tree::{ExprId, ExprKind, Initializer};
use crate::source::Span;

impl<'a> Cxx<'a> {
    #[inline(never)]
    pub(super) fn lambda(&mut self, lambda: &'a Lambda<'a>, span: Span) -> Checked<Value> {
        let name = lambda.function.path.last.name;
        let class = self.new_class(Name { text: "", ..name }, self.scope, None);
        let (scope, mut values) = (self[class].scope, Vec::new());
        (self[class].is_closure, self[class].is_on_host, self[class].stage) = (true, self.frame.is_search, Stage::Open);
        self[class].owner = self.frame.instance;
        for capture in lambda.captures.iter().filter(|capture| capture.name.text != "this") {
            let value = match &capture.value {
                Some(value) if capture.is_reference => self.value(value)?,
                // It is declared as if with `auto`.
                Some(value) => {
                    let value = self.value(value)?;
                    let ty = self.decayed(value.ty);
                    Value::prvalue(self.pass(Operand::Value(value), ty, Allowed::Implicit)?, ty)
                }
                None if self.find(capture.name, Wanted::Anything)?.is_empty() => {
                    return Err(error(
                        capture.name.span,
                        format!("use of undeclared identifier '{}'", capture.name.text),
                    ));
                }
                None => {
                    self.capture_named(class, capture.name, capture.is_reference, &mut values)?;
                    continue;
                }
            };
            values.push(self.capture(class, capture.name, value, capture.is_reference)?);
        }
        // A generic lambda's body is checked later, so whatever it seems to name is captured.
        if let (Some(is_reference), Body::Defined(body)) = (lambda.default_is_reference, &lambda.function.body) {
            let parameters = lambda.function.signature.parameters.iter().map(|parameter| parameter.name.text);
            let mut seen: FxHashSet<_> =
                parameters.chain(lambda.captures.iter().map(|capture| capture.name.text)).collect();
            for (text, span) in free_names(body.tokens).filter(|(text, _)| seen.insert(text)) {
                self.capture_named(class, Name { text, span, ..name }, is_reference, &mut values)?;
            }
        }
        let written = lambda.captures.iter().find(|capture| capture.name.text == "this");
        if let Some(is_reference) = written.map(|it| it.is_reference).or(lambda.default_is_reference.map(|_| true))
            && let Some(this) = self.this_object(span)?
        {
            values.push(self.capture(class, Name { text: "this", ..name }, this, is_reference)?);
        }
        let function = Declared { syntax: &lambda.function, scope };
        self.bind(scope, name, Entity::Function(function));
        self.lay_out(class)?;
        self.search_lambda(function);
        let mut initializer = Initializer::default();
        for (index, value) in values.into_iter().enumerate() {
            self.add_part(value, self[class].fields[index].offset, &mut initializer);
        }
        Ok(Value::prvalue(self.filled(self[class].ty, initializer, span)?, self[class].ty))
    }

    /// The pointer to a function that a lambda converts to, if it captures nothing and is not generic.
    pub(super) fn closure_pointer_type(&mut self, value: Value) -> Option<Ty> {
        let class = self.as_class(value.ty).filter(|&class| self[class].is_closure && self[class].fields.is_empty())?;
        let name = self.name_at("()", self.span(value));
        let functions = Overloads::new(name, self.methods(class, name.text, name.span).ok()?, None);
        let id = self.only_function(&functions).ok()?;
        let result = self.result_type(id, name.span).ok()?;
        let function = self.function_type(result, self[id].parameters.iter().copied().collect());
        Some(self.pointer_to(function))
    }

    /// Captures the variable or pack of this name, if the body can reach it in no other way.
    fn capture_named(
        &mut self,
        class: ClassId,
        name: Name<'a>,
        is_reference: bool,
        values: &mut Vec<ExprId>,
    ) -> Checked {
        let (entity, first) = (self.find(name, Wanted::Anything)?.pop(), values.len());
        let elements = match &entity {
            Some(Entity::Locals(elements)) => &elements[..],
            entity => entity.as_slice(),
        };
        for element in elements.iter().filter(|element| self.needs_capture(element)).cloned().collect::<Vec<_>>() {
            let value = self.value_of_entity(element, name)?;
            values.push(self.capture(class, name, value, is_reference)?);
        }
        if let Some(Entity::Locals(_)) = entity {
            let fields = (first..values.len()).map(|index| Entity::Field(class, index));
            self.bind(self[class].scope, name, Entity::Locals(fields.collect()));
        }
        Ok(())
    }

    fn needs_capture(&self, entity: &Entity) -> bool {
        match *entity {
            Entity::Local(object) | Entity::Part(object, _) => {
                object.home == Home::Frame(self.frame.number) && self.c.program[object.variable].value.is_none()
            }
            Entity::Field(class, _) => {
                self[class].is_closure
                    && self.frame.this.and_then(|this| self.pointee(this.ty)).map(Ty::plain) == Some(self[class].ty)
            }
            _ => false,
        }
    }

    /// Adds a field, and gives its value.
    fn capture(&mut self, class: ClassId, name: Name<'a>, value: Value, is_reference: bool) -> Checked<ExprId> {
        let ty = if is_reference { self.reference_to(value.ty, false) } else { value.ty };
        self.bind(self[class].scope, name, Entity::Field(class, self[class].fields.len()));
        self[class].fields.push(Field { name, syntax: None, ty, offset: 0, bits: None });
        if self.as_array(ty).is_some() {
            let source = Value { id: self.place(value)?, ..value };
            if self.is_trivial(ty, name.span)? {
                return Ok(self.c.add(ExprKind::Load(source.id), self.c.type_of(source.id), name.span));
            }
            return self.made_by(ty, name.span, |cxx, copy| Ok(Vec::from_iter(cxx.copy_part(copy, source, false)?)));
        }
        self.pass(Operand::Value(value), ty, Allowed::Explicit)
    }
}
