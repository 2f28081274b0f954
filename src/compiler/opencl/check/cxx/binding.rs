//! Names for the parts of one object: structured bindings, and the members of a union that has no name.

use super::fit::Allowed;
use super::initialize::Given;
use super::{Arg, Args, Checked, Cxx, Entity, Object, Operand, Overloads, Ty, error};
use crate::opencl::cxx::syntax::{self, Name};
use crate::opencl::tree::Statement;
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// `auto [a, b] = value`. A range-based `for` has its value `given`.
    pub(super) fn bindings(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        names: &[Name<'a>],
        given: Option<Given<'a>>,
        out: &mut Vec<Statement>,
    ) -> Checked {
        let span = syntax.ty.span;
        let initial = if given.is_some() { self.typed_value(syntax, given) } else { self.initial(syntax) };
        names.iter().for_each(|&name| self.bind(self.scope, name, Entity::Failed));
        let object = initial.and_then(|(ty, value)| self.automatic(syntax, ty, value, None, out))?;
        let whole = self.referent(object.ty).unwrap_or(object.ty);
        let tuple_size = self.tuple_size(whole, span);
        let count = match (tuple_size, self.as_class(whole)) {
            (Some(count), _) => count,
            (_, Some(class)) if self[class].parts.is_empty() => {
                self.complete(class, span).map(|()| self[class].fields.len())?
            }
            _ => self.as_array(whole).and_then(|(_, length)| length).unwrap_or(0) as usize,
        };
        if count != names.len() {
            return Err(error(span, format!("{} cannot be split into {} names", self.describe(whole), names.len())));
        }
        for (index, &name) in names.iter().enumerate() {
            let entity = match tuple_size {
                Some(_) => Entity::Local(self.tuple_element(object, index, name, out)?),
                None => Entity::Part(object, index),
            };
            self.bind(self.scope, name, entity);
        }
        Ok(())
    }

    /// `std::tuple_size<T>::value`, if there is one.
    fn tuple_size(&mut self, ty: Ty, span: Span) -> Option<usize> {
        self.as_class(ty)?;
        let Entity::Bound(Arg::Template(template)) = self.find_standard("tuple_size", span).ok()?? else { return None };
        let value = self.substituting(|cxx| -> Checked<_> {
            let (name, size) =
                (cxx.name_at("value", span), cxx.apply_template(template, vec![Arg::Type(ty.plain())], span)?);
            let found =
                cxx.scope_of(size, span).and_then(|scope| cxx.find_in(scope, name, super::scope::Wanted::Anything))?;
            found.into_iter().next().map(|it| cxx.value_of_entity(it, name).and_then(|it| cxx.read(it))).transpose()
        });
        self.known_bits(value.ok()??.id).map(|count| count as usize)
    }

    /// A reference to `get<index>(whole)`.
    fn tuple_element(
        &mut self,
        whole: Object,
        index: usize,
        name: Name<'a>,
        out: &mut Vec<Statement>,
    ) -> Checked<Object> {
        let (span, whole) = (name.span, self.use_object(whole, name.span)?);
        let mut get = Overloads::new(self.name_at("get", span), Vec::new(), Some(whole));
        get.arguments = Some(Args::from([Arg::Value(self.size_type(), index as u64)]));
        get.candidates =
            self.as_class(whole.ty).map(|class| self.methods(class, "get", span)).transpose()?.unwrap_or_default();
        let mut arguments = Vec::new();
        if get.candidates.is_empty() {
            self.find_associated(get.name, vec![whole.ty], &mut get.candidates)?;
            arguments.extend(get.object.take().map(Operand::Value));
        }
        let element = self.call_overloads(&get, arguments, span)?;
        let ty = self.reference_to(element.ty, element.category != super::Category::Lvalue);
        let value = self.pass(Operand::Value(element), ty, Allowed::Implicit)?;
        self.temporary_variable(name, ty, Some(value), out)
    }

    pub(super) fn bind_fields(&mut self, union: Object, at: Name<'a>) -> Checked {
        let fields = self.as_class(union.ty).map(|class| self[class].fields.clone()).unwrap_or_default();
        for (index, field) in fields.into_iter().enumerate() {
            self.bind(self.scope, Name { position: at.position, ..field.name }, Entity::Part(union, index));
        }
        Ok(())
    }
}
