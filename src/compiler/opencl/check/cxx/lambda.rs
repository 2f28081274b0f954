//! Lambdas. Each is an object of a class of its own, with a field for each capture and the body as its `operator()`.

use rustc_hash::FxHashSet;

use super::class::{Field, Stage};
use super::fit::Allowed;
use super::pack::free_names;
use super::scope::Wanted;
use super::variable::Home;
use super::{Checked, ClassId, Cxx, Declared, Entity, Operand, Ty, Value, error};
use crate::opencl::cxx::syntax::{Body, Lambda, Name};
use crate::opencl::tree::{ExprId, ExprKind, Initializer};
use crate::source::Span;

impl<'a> Cxx<'a> {
    #[inline(never)]
    pub(super) fn lambda(&mut self, lambda: &'a Lambda<'a>, span: Span) -> Checked<Value> {
        let name = lambda.function.path.last.name;
        let class = self.new_class(Name { text: "", ..name }, self.scope, None);
        let (scope, mut values) = (self[class].scope, Vec::new());
        (self[class].is_closure, self[class].is_on_host, self[class].stage) = (true, self.frame.is_host, Stage::Open);
        for capture in &lambda.captures {
            let value = match &capture.value {
                Some(value) => Some(self.value(value)?),
                None => self.capturable(capture.name, true)?,
            };
            if let Some(value) = value {
                values.push(self.capture(class, capture.name, value, capture.is_reference)?);
            }
        }
        // A generic lambda's body is checked later, so whatever it seems to name is captured.
        if let (Some(is_reference), Body::Defined(body)) = (lambda.default_is_reference, &lambda.function.body) {
            let parameters = lambda.function.signature.parameters.iter().map(|parameter| parameter.name.text);
            let mut seen: FxHashSet<_> =
                parameters.chain(lambda.captures.iter().map(|capture| capture.name.text)).collect();
            for (text, span) in free_names(body.tokens).filter(|(text, _)| seen.insert(text)) {
                let name = Name { text, span, ..name };
                if let Some(value) = self.capturable(name, false)? {
                    values.push(self.capture(class, name, value, is_reference)?);
                }
            }
        }
        if let Some(this) = self.this_object(span)? {
            values.push(self.capture(class, Name { text: "this", ..name }, this, true)?);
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

    /// The variable of this name, if the body can reach it only through a capture.
    fn capturable(&mut self, name: Name<'a>, is_written: bool) -> Checked<Option<Value>> {
        let entity = self.find(name, Wanted::Anything)?.pop();
        let needs_capture = match entity {
            Some(Entity::Local(object) | Entity::Part(object, _)) => {
                object.home == Home::Frame(self.frame.number) && self.c.program[object.variable].value.is_none()
            }
            Some(Entity::Field(class, _)) => {
                self[class].is_closure
                    && self.frame.this.and_then(|this| self.pointee(this.ty)).map(Ty::plain) == Some(self[class].ty)
            }
            None if is_written => {
                return Err(error(name.span, format!("use of undeclared identifier '{}'", name.text)));
            }
            _ => false,
        };
        entity.filter(|_| needs_capture).map(|entity| self.value_of_entity(entity, name)).transpose()
    }

    /// Adds a field, and gives its value.
    fn capture(&mut self, class: ClassId, name: Name<'a>, value: Value, is_reference: bool) -> Checked<ExprId> {
        let ty = if is_reference { self.reference_to(value.ty, false) } else { value.ty };
        self.bind(self[class].scope, name, Entity::Field(class, self[class].fields.len()));
        self[class].fields.push(Field { name, syntax: None, ty, offset: 0 });
        if self.as_array(ty).is_some() {
            let place = self.place(value)?;
            return Ok(self.c.add(ExprKind::Load(place), self.c.type_of(place), name.span));
        }
        self.pass(Operand::Value(value), ty, Allowed::Explicit)
    }
}
