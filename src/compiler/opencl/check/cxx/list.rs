//! Lists in braces: how well one fits a type, `std::initializer_list`, and the choice among constructors.

use super::call::Manner;
use super::fit::{Allowed, Fit};
use super::{Arg, Checked, ClassId, Cxx, Declared, Entity, InstanceId, Operand, Ty, Value, error};
use crate::opencl::cxx::syntax::{Argument, CONST, Type, TypeKind};
use crate::opencl::tree::{ExprId, Initializer};
use crate::source::Span;

/// Each with the name that designates it, or an empty one.
pub(super) type Items<'a> = Vec<(&'a str, Operand<'a>)>;

const LIST: &str = "initializer_list";

/// The argument of an `initializer_list<…>` as it is written, or of a reference to one.
pub(super) fn listed_pattern<'a>(ty: &'a Type<'a>) -> Option<&'a Argument<'a>> {
    match &ty.kind {
        TypeKind::Reference { to, .. } => listed_pattern(to),
        TypeKind::Named(path) if path.last.name.text == LIST => path.last.arguments.as_ref()?.first(),
        _ => None,
    }
}

pub(super) fn takes_list(constructor: &Declared) -> bool {
    constructor.syntax.signature.parameters.first().is_some_and(|first| listed_pattern(&first.ty).is_some())
}

impl<'a> Cxx<'a> {
    /// The `T` of `std::initializer_list<T>`.
    pub(super) fn listed_type(&self, ty: Ty) -> Option<Ty> {
        let class = &self[self.as_class(ty)?];
        if let (LIST, Some(&Arg::Type(element))) = (class.name.text, class.arguments().first()) {
            Some(element)
        } else {
            None
        }
    }

    /// The type that `auto` takes from `= {…}`.
    pub(super) fn list_type(&mut self, first: Value, span: Span) -> Checked<Ty> {
        let Some(Entity::Bound(Arg::Template(list))) = self.find_standard(LIST, span)? else {
            return Err(error(span, "'auto' with a list needs 'std::initializer_list'"));
        };
        let element = Arg::Type(self.decayed(first.ty));
        self.apply_template(list, vec![element], span)
    }

    pub(super) fn is_aggregate(&self, class: ClassId) -> bool {
        self[class].constructors.is_empty() && !self[class].is_polymorphic
    }

    fn is_copy(&mut self, items: &[(&'a str, Operand<'a>)], to: Ty) -> bool {
        matches!(items, [("", Operand::Value(only))] if self.distance(only.ty, to).is_some())
    }

    pub(super) fn list_fit(&mut self, items: &[(&'a str, Operand<'a>)], to: Ty, allowed: Allowed) -> Option<Fit> {
        if let Some(element) = self.listed_type(to).filter(|_| !self.is_copy(items, to)) {
            let mut fits = items.iter().map(|(_, item)| self.fit(item, element, Allowed::Implicit));
            let worse = |a: Fit, b: Option<Fit>| b.map(|b| if a.compare(&b).is_lt() { b } else { a });
            return fits.try_fold(Fit::default(), worse).map(Fit::of_list);
        }
        let Some(class) = self.as_class(to) else {
            return match (items, self.as_array(to)) {
                ([], _) | (_, Some(_)) => Some(Fit::default()),
                ([(_, only)], _) => self.fit(only, to, allowed),
                _ => None,
            };
        };
        let span = self[class].name.span;
        self.substituting(|cxx| cxx.complete(class, span)).ok().filter(|_| allowed != Allowed::Standard)?;
        let is_made = match () {
            _ if self.is_copy(items, to) || items.is_empty() && self.has_implicit_default(class) => true,
            _ if self.is_aggregate(class) => self.fits_fields(items, class),
            _ => {
                self.list_constructor(class, items, Allowed::Explicit, span).is_some() || {
                    let (constructors, arguments) =
                        (self.constructors(class, span, Allowed::Explicit), values_of(items));
                    self.choose(&constructors, &arguments, Allowed::Listed).is_ok()
                }
            }
        };
        is_made.then(Fit::user_defined)
    }

    /// It looks no further than a field whose own braces may be left out.
    fn fits_fields(&mut self, items: &[(&'a str, Operand<'a>)], class: ClassId) -> bool {
        for (index, (designator, item)) in items.iter().enumerate() {
            if !designator.is_empty() || !self[class].parts.is_empty() {
                return true;
            }
            let Some(ty) = self[class].fields.get(index).map(|field| field.ty) else { return false };
            if self.as_array(ty).is_some() || self.fit(item, ty, Allowed::Implicit).is_none() {
                return self.as_array(ty).is_some() || self.as_class(ty).is_some_and(|inner| self.is_aggregate(inner));
            }
        }
        true
    }

    /// The constructor that takes the whole list as an `initializer_list`.
    fn list_constructor(
        &mut self,
        class: ClassId,
        items: &[(&'a str, Operand<'a>)],
        allowed: Allowed,
        span: Span,
    ) -> Option<InstanceId> {
        let mut constructors = self.constructors(class, span, allowed);
        let has_default = self.has_implicit_default(class)
            || constructors
                .candidates
                .iter()
                .any(|it| it.syntax.signature.parameters.iter().all(|it| it.default.is_some()));
        constructors.candidates.retain(|it| takes_list(it) && !(items.is_empty() && has_default));
        constructors.candidates.first()?;
        Some(self.choose(&constructors, &[Operand::List(items.to_vec(), span)], Allowed::Implicit).ok()?.id)
    }

    /// `Class{items}`.
    pub(super) fn construct_from_list(
        &mut self,
        class: ClassId,
        items: Items<'a>,
        allowed: Allowed,
        span: Span,
    ) -> Checked<ExprId> {
        let (ty, manner) = (self[class].ty, Manner { is_in_order: true, ..Manner::default() });
        let is_copy = self.is_copy(&items, ty);
        if let Some(element) = self.listed_type(ty).filter(|_| !is_copy) {
            return self.list_of(ty, element, items, span);
        }
        if self.is_aggregate(class) && !is_copy {
            return self.aggregate(ty, items.into(), span).map(|value| value.id);
        }
        if let Some(constructor) = self.list_constructor(class, &items, allowed, span) {
            return self.construct_with(constructor, ty, vec![Operand::List(items, span)], manner, span);
        }
        self.construct_from(class, values_of(&items), [allowed, Allowed::Listed], span)
    }

    /// An `initializer_list`: the address of a temporary array, and its length.
    fn list_of(&mut self, ty: Ty, element: Ty, items: Items<'a>, span: Span) -> Checked<ExprId> {
        let (mut parts, length) = (Initializer { values: Vec::new(), has_gaps: items.is_empty() }, items.len() as u32);
        if length > 0 {
            let (mut elements, stride) = (Initializer::default(), self.lower_complete(element, span)?);
            let array = self.array_of(self.qualify(element, CONST), Some(length));
            self.lower(array, span)?;
            for (index, (_, item)) in (0..).zip(items) {
                let value = self.pass(item, element, Allowed::Implicit)?;
                self.add_part(value, index * self.c.types().size(stride), &mut elements);
            }
            let first = self.filled(array, elements, span).and_then(|id| self.address(Value::prvalue(id, array)))?;
            parts.values = vec![(0, first), (8, self.long(length.into(), span))];
        }
        self.filled(ty, parts, span)
    }
}

fn values_of<'a>(items: &[(&'a str, Operand<'a>)]) -> Vec<Operand<'a>> {
    items.iter().map(|(_, item)| item.clone()).collect()
}
