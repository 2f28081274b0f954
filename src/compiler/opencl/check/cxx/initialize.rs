//! The initial values of objects: constructors, copies, and default member initialisers.

use super::class::Field;
use super::fit::Allowed;
use super::{Category, Checked, ClassId, Cxx, InstanceId, Operand, Ty, Value, error, unsupported};
use crate::opencl::cxx::limits::MAX_CONSTRUCTED_ELEMENTS;
use crate::opencl::cxx::syntax::{self, CONSTRUCTOR};
use crate::opencl::tree::{ExprId, ExprKind, Initializer};
use crate::source::Span;

/// An initialiser whose expressions are checked, and not yet converted.
pub(super) struct Given<'a> {
    pub operands: Vec<Operand<'a>>,
    pub allowed: Allowed,
}

impl<'a> Cxx<'a> {
    pub(super) fn given(&mut self, initializer: &'a syntax::Initializer<'a>) -> Checked<Given<'a>> {
        Ok(match initializer {
            syntax::Initializer::Copy(value) => {
                Given { operands: vec![self.operand(value)?], allowed: Allowed::Implicit }
            }
            syntax::Initializer::Direct(values) => {
                Given { operands: self.operands(values)?, allowed: Allowed::Explicit }
            }
        })
    }

    pub(super) fn initial_value(
        &mut self,
        ty: Ty,
        Given { mut operands, allowed }: Given<'a>,
        span: Span,
    ) -> Checked<ExprId> {
        match (self.as_class(ty), operands.len()) {
            (Some(class), _) => self.construct(class, operands, allowed, span),
            (_, 0 | 1) => self.pass(operands.pop().unwrap_or(Operand::List(Vec::new(), span)), ty, allowed),
            _ => Err(error(span, format!("{} is initialized by one value, not {}", self.describe(ty), operands.len()))),
        }
    }

    /// A new object of a class.
    pub(super) fn construct(
        &mut self,
        class: ClassId,
        mut arguments: Vec<Operand<'a>>,
        allowed: Allowed,
        span: Span,
    ) -> Checked<ExprId> {
        self.complete(class, span)?;
        let (ty, is_aggregate) = (self[class].ty, self[class].constructors.is_empty());
        let mut for_arguments = if allowed == Allowed::Explicit { Allowed::Implicit } else { Allowed::Standard };
        if let [Operand::List(items, _)] = &mut arguments[..] {
            let items = std::mem::take(items);
            let is_copy = matches!(items[..], [("", Operand::Value(only))] if self.distance(only.ty, ty).is_some());
            if is_aggregate && !is_copy {
                return self.aggregate(ty, items.into(), span).map(|value| value.id);
            }
            (arguments, for_arguments) = (items.into_iter().map(|(_, item)| item).collect(), Allowed::Implicit);
        }
        match arguments[..] {
            [] if is_aggregate || self[class].has_defaulted_constructor => {
                let mut initializer = Initializer { values: Vec::new(), has_gaps: true };
                self.default_parts(ty, 0, &mut initializer, span)?;
                return self.filled(ty, initializer, span);
            }
            [Operand::Value(value)] if value.ty.plain() == ty && value.category == Category::Prvalue => {
                return Ok(value.id);
            }
            [Operand::Value(value)]
                if self.distance(value.ty, ty).is_some() && self.is_copied_as_bytes(class, CONSTRUCTOR, span)? =>
            {
                return Ok(self.as_base(value, ty).and_then(|part| self.read(part))?.id);
            }
            _ => {}
        }
        self.call_constructor(class, arguments, [allowed, for_arguments], span)
    }

    #[inline(never)]
    fn call_constructor(
        &mut self,
        class: ClassId,
        arguments: Vec<Operand<'a>>,
        [allowed, for_arguments]: [Allowed; 2],
        span: Span,
    ) -> Checked<ExprId> {
        let (ty, constructors) = (self[class].ty, self.constructors(class, span, allowed));
        let chosen = self.choose(&constructors, &arguments, for_arguments);
        if let [Operand::Value(value)] = arguments[..]
            && !chosen.as_ref().is_ok_and(|chosen| !chosen.fits[0].is_user_defined)
            && let Some(converted) = self.through_operator(value, ty, allowed)?
        {
            return self.pass(Operand::Value(converted), ty, allowed);
        }
        match (chosen, &arguments[..]) {
            (Ok(chosen), _) => self.construct_with(chosen.id, ty, arguments, span),
            (Err(failure), [only]) if !failure.is_ambiguous() => Err(self.cannot_convert(only, ty)),
            (Err(failure), _) => Err(self.unresolved(failure, &constructors, &arguments)),
        }
    }

    fn construct_with(
        &mut self,
        constructor: InstanceId,
        ty: Ty,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<ExprId> {
        let lowered = self.lower(ty, span)?;
        let temporary = Value::lvalue(self.c.temporary(lowered.into(), Initializer::default(), span), ty);
        let call = self.invoke(constructor, Some(temporary), arguments, span)?.id;
        let object = self.dereference(call, ty, span).and_then(|object| self.read(object))?.id;
        self.known.constructions.insert(object, call);
        Ok(object)
    }

    /// Whether a class has no copy or move constructor, or assignment, of its own. `name` says which.
    pub(super) fn is_copied_as_bytes(&mut self, class: ClassId, name: &'a str, span: Span) -> Checked<bool> {
        if self.has_own_copy(class, name, span)? {
            return Ok(false);
        }
        let fields = self[class].fields.iter().filter_map(|field| self.as_class(self.innermost_element(field.ty)));
        for inner in fields.chain(self[class].parts.iter().map(|part| part.class)).collect::<Vec<_>>() {
            if !self.nested(span, |cxx| cxx.is_copied_as_bytes(inner, name, span))? {
                let what = format!(
                    "copying '{}' implicitly, while its part '{}' has its own way to copy,",
                    self.class_name(class),
                    self.class_name(inner)
                );
                return Err(unsupported(span, &what));
            }
        }
        Ok(true)
    }

    pub(super) fn has_own_copy(&mut self, class: ClassId, name: &'a str, span: Span) -> Checked<bool> {
        let (ty, scope) = (self[class].ty, self[class].scope);
        let all = if name == CONSTRUCTOR { self[class].constructors.clone() } else { self.methods(class, name, span)? };
        let mut own = all.into_iter().filter(|it| {
            it.scope == scope && it.syntax.template.is_none() && it.syntax.signature.parameters.len() == 1
        });
        Ok(own.any(|function| {
            let parameter = self
                .substituting(|cxx| cxx.instance(function, Vec::new(), span))
                .ok()
                .and_then(|id| self[id].parameters.first().copied());
            parameter.is_some_and(|parameter| self.referent(parameter).unwrap_or(parameter).plain() == ty)
        }))
    }

    /// The value of a temporary.
    pub(super) fn filled(&mut self, ty: Ty, initializer: Initializer, span: Span) -> Checked<ExprId> {
        let lowered = self.lower_complete(ty, span)?;
        let place = self.c.temporary(lowered.into(), initializer, span);
        Ok(self.c.add(ExprKind::Load(place), lowered, span))
    }

    /// Adds a part's value. That of a temporary is added piece by piece, which saves a copy.
    pub(super) fn add_part(&mut self, value: ExprId, offset: u32, into: &mut Initializer) {
        match self.literal(value) {
            Some(inner) => {
                into.values.extend(inner.values.iter().map(|&(within, part)| (offset + within, part)));
                into.has_gaps |= inner.has_gaps;
            }
            None => into.values.push((offset, value)),
        }
    }

    /// The value of an object that has no initialiser, or `None` if it is left as it is.
    pub(super) fn default_value(&mut self, ty: Ty, span: Span) -> Checked<Option<ExprId>> {
        let Some(class) = self.as_class(self.innermost_element(ty)) else { return Ok(None) };
        self.complete(class, span)?;
        if self.as_array(ty).is_none() && !self[class].constructors.is_empty() && !self[class].has_defaulted_constructor
        {
            return self.construct(class, Vec::new(), Allowed::Explicit, span).map(Some);
        }
        let mut initializer = Initializer::default();
        self.nested(span, |cxx| cxx.default_parts(ty, 0, &mut initializer, span))?;
        (!initializer.values.is_empty() || initializer.has_gaps).then(|| self.filled(ty, initializer, span)).transpose()
    }

    fn default_parts(&mut self, ty: Ty, offset: u32, into: &mut Initializer, span: Span) -> Checked {
        if let Some((element, length)) = self.as_array(ty) {
            return self.default_elements(element, offset, 0..length.unwrap_or(0), into, span);
        }
        let Some(class) = self.as_class(ty) else { return Ok(()) };
        for base in self[class].bases() {
            if let Some(value) = self.default_value(self[base.class].ty, span)? {
                self.add_base(base.class, value, offset + base.offset, into)?;
            }
        }
        for field in self[class].fields.clone() {
            let this = self.frame.this.take();
            let value = self.default_field(class, field, span);
            self.frame.this = this;
            value?.into_iter().for_each(|value| self.add_part(value, offset + field.offset, into));
        }
        Ok(())
    }

    /// An empty base shares its byte with a field, so nothing may be stored for it.
    pub(super) fn add_base(&mut self, base: ClassId, value: ExprId, offset: u32, into: &mut Initializer) -> Checked {
        if !self[base].is_empty {
            self.add_part(value, offset, into);
        } else if self.c.program[value].has_effects {
            return Err(unsupported(self.c.span(value), "an implicit call of an empty base's constructor"));
        }
        Ok(())
    }

    pub(super) fn default_elements(
        &mut self,
        element: Ty,
        offset: u32,
        indices: std::ops::Range<u32>,
        into: &mut Initializer,
        span: Span,
    ) -> Checked {
        let stride = self.lower_complete(element, span).map(|lowered| self.c.types().size(lowered))?;
        for index in indices.clone() {
            let Some(value) = self.default_value(element, span)? else { break };
            if indices.len() > MAX_CONSTRUCTED_ELEMENTS as usize {
                return Err(error(
                    span,
                    format!("too many elements need a constructor: the limit is {MAX_CONSTRUCTED_ELEMENTS}"),
                ));
            }
            self.add_part(value, offset + index * stride, into);
        }
        Ok(())
    }

    /// The value of a field that a constructor or list does not mention.
    pub(super) fn default_field(&mut self, class: ClassId, field: Field<'a>, span: Span) -> Checked<Option<ExprId>> {
        match field.syntax.and_then(|syntax| syntax.initializer.as_ref()) {
            Some(initializer) => self.within(self[class].scope, |cxx| {
                cxx.nested(span, |cxx| {
                    cxx.given(initializer).and_then(|given| cxx.initial_value(field.ty, given, span)).map(Some)
                })
            }),
            None if self[class].is_union() => Ok(None),
            None => self.default_value(field.ty, span),
        }
    }
}
