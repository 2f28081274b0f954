//! Deduces a template's arguments, by matching the syntax of a type against a real type.
//!
//! What cannot be deduced from is passed over. The caller substitutes what was found, which shows whether that matches too.

use super::list::listed_pattern;
use super::pack::free_names;
use super::scope::Wanted;
use super::template::{Parameters, TemplateKind, flattened, lone_path, parameters_of};
use super::{Arg, Category, Checked, ClassId, Cxx, Entity, Kind, Operand, TemplateId, Ty, Value, error};
use crate::opencl::cxx::syntax::*;

#[derive(Clone)]
pub(super) struct Deduction<'a> {
    parameters: Parameters<'a>,
    pub found: Vec<Option<Arg>>,
    /// How many of the first parameters were given arguments, and so are not deduced.
    pub explicit: usize,
    auto: Option<Ty>,
    /// Whether the real types stand for another template's. No substitution follows, so all must match here.
    is_ordering: bool,
}

impl<'a> Deduction<'a> {
    pub fn new(parameters: Parameters<'a>) -> Self {
        Self { parameters, found: vec![None; parameters.len()], explicit: 0, auto: None, is_ordering: false }
    }

    pub fn for_ordering(parameters: Parameters<'a>) -> Self {
        Self { is_ordering: true, ..Self::new(parameters) }
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|it| it.name.text == name).filter(|&index| index >= self.explicit)
    }

    /// The parameter that a path is, apart from any template arguments.
    fn parameter(&self, path: &Path) -> Option<usize> {
        self.index_of(path.last.name.text).filter(|_| !path.is_qualified())
    }

    fn set(&mut self, index: usize, argument: Arg) -> bool {
        match (self.found[index].get_or_insert_with(|| argument.clone()), &argument) {
            (Arg::Value(_, old), Arg::Value(_, new)) => old == new,
            (old, new) => old == new,
        }
    }

    /// Whether something can be deduced from `ty`.
    fn is_open(&self, ty: &'a Type<'a>) -> bool {
        match &ty.kind {
            TypeKind::Auto => true,
            TypeKind::Named(path) | TypeKind::Elaborated(path) => self.is_path_open(path),
            TypeKind::Pointer(inner) | TypeKind::Reference { to: inner, .. } => self.is_open(inner),
            TypeKind::MemberPointer { class, to } => self.is_open(class) || self.is_open(to),
            TypeKind::Array(element, length) => self.is_open(element) || self.length_parameter(length).is_some(),
            TypeKind::Function(own) => {
                self.is_open(&own.result) || own.parameters.iter().any(|it| self.is_open(&it.ty))
            }
            _ => false,
        }
    }

    fn is_path_open(&self, path: &'a Path<'a>) -> bool {
        let is_open = |segment: &'a Segment<'a>| {
            self.index_of(segment.name.text).is_some()
                || segment.arguments.iter().flatten().any(|it| self.is_argument_open(it))
        };
        let is_member_of_parameter = path.root.is_some() || path.qualifiers.iter().any(is_open);
        !is_member_of_parameter
            && (self.parameter(path).is_some()
                || path.last.arguments.iter().flatten().any(|it| self.is_argument_open(it)))
    }

    fn is_argument_open(&self, argument: &'a Argument<'a>) -> bool {
        match argument {
            Argument::Type(ty) => self.is_open(ty),
            Argument::Value(_) => lone_path(argument).is_some_and(|path| self.is_path_open(path)),
            Argument::Expansion(inner, _) => self.is_argument_open(inner),
        }
    }

    fn length_parameter(&self, length: &Option<Expr>) -> Option<usize> {
        if let ExprKind::Name(path) = &*length.as_ref()?.kind { self.parameter(path) } else { None }
    }

    /// Deduces the packs that `pattern` names, from `count` things. `each` matches one of them.
    pub fn for_pack(
        &mut self,
        pattern: Pattern<'a>,
        count: usize,
        each: &mut dyn FnMut(&mut Self, usize) -> bool,
    ) -> bool {
        let is_named = |index: &usize| free_names(pattern).any(|(name, _)| name == self.parameters[*index].name.text);
        let packs =
            (self.explicit..self.parameters.len()).filter(|&index| self.parameters[index].is_pack).filter(is_named);
        let packs: Vec<_> = packs.collect();
        let mut packs: Vec<_> = packs.into_iter().map(|index| (index, self.found[index].take(), Vec::new())).collect();
        for position in 0..count {
            if !each(self, position) {
                return false;
            }
            packs.iter_mut().for_each(|(index, _, elements)| elements.extend(self.found[*index].take()));
        }
        packs.into_iter().all(|(index, earlier, elements)| {
            self.found[index] = earlier;
            elements.len() != count || self.set(index, Arg::Pack(elements.into()))
        })
    }
}

impl<'a> Cxx<'a> {
    /// Deduces from an argument of a call.
    pub(super) fn deduce_from(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: &'a Type<'a>,
        argument: &Operand<'a>,
    ) -> bool {
        let value = match argument {
            _ if !deduction.is_open(pattern) => return true,
            Operand::Value(value) => *value,
            Operand::Functions(functions) => match self.named_function(functions) {
                Ok(pointer) if matches!(pattern.kind, TypeKind::Reference { is_rvalue: false, .. }) => {
                    self.pointee(pointer.ty).map_or(pointer, |function| Value::lvalue(pointer.id, function))
                }
                Ok(value) => value,
                Err(_) => return true,
            },
            Operand::List(items, _) => {
                let Some(Argument::Type(element)) = listed_pattern(pattern) else { return true };
                return items.iter().all(|(_, item)| self.deduce_from(deduction, element, item));
            }
        };
        let (pattern, actual) = match &pattern.kind {
            TypeKind::Reference { to, is_rvalue } => {
                let is_parameter =
                    matches!(&to.kind, TypeKind::Named(path) if path.is_plain()) || matches!(to.kind, TypeKind::Auto);
                let forwards = *is_rvalue && is_parameter && to.qualifiers == 0 && value.category == Category::Lvalue;
                (&**to, if forwards { self.reference_to(value.ty, false) } else { value.ty })
            }
            TypeKind::Array(element, _) => {
                return self
                    .decayed_pointee(value.ty)
                    .is_some_and(|actual| self.deduce_with_bases(deduction, element, actual));
            }
            _ => (pattern, self.decayed(value.ty)),
        };
        match (&pattern.kind, self.pointee(actual)) {
            (TypeKind::Pointer(inner), Some(pointee)) => self.deduce_with_bases(deduction, inner, pointee),
            _ => self.deduce_with_bases(deduction, pattern, actual),
        }
    }

    fn decayed_pointee(&mut self, ty: Ty) -> Option<Ty> {
        let decayed = self.decayed(ty);
        self.pointee(decayed)
    }

    fn deduce_with_bases(&mut self, deduction: &mut Deduction<'a>, pattern: &'a Type<'a>, actual: Ty) -> bool {
        let before = deduction.clone();
        if self.deduce(deduction, pattern, actual) {
            return true;
        }
        let Some(class) = self.as_class(actual).filter(|&class| self.open(class, pattern.span).is_ok()) else {
            return false;
        };
        self[class].bases().into_iter().any(|base| {
            *deduction = before.clone();
            self.nested(pattern.span, |cxx| Ok(cxx.deduce_with_bases(deduction, pattern, cxx[base.class].ty)))
                == Ok(true)
        })
    }

    /// The type of something declared with `auto`.
    pub(super) fn deduce_auto(&mut self, ty: &'a Type<'a>, expression: Option<&Expr>, value: Value) -> Checked<Ty> {
        if let (TypeKind::DecltypeAuto, Some(expression)) = (&ty.kind, expression) {
            return Ok(self.declared_type(expression, value));
        }
        let mut deduction = Deduction::new(&[]);
        if !self.deduce_from(&mut deduction, ty, &Operand::Value(value)) {
            return Err(error(ty.span, format!("cannot deduce 'auto' from {}", self.describe(value.ty))));
        }
        self.resolve_with(ty, deduction.auto)
    }

    pub(super) fn deduce(&mut self, deduction: &mut Deduction<'a>, pattern: &'a Type<'a>, actual: Ty) -> bool {
        if !deduction.is_open(pattern) {
            return !deduction.is_ordering
                || self.substituting(|cxx| cxx.resolve(pattern)).map_or(true, |ty| ty == actual);
        }
        if deduction.is_ordering && pattern.qualifiers & !actual.qualifiers != 0 {
            return false;
        }
        self.deduce_unqualified(deduction, pattern, actual.without(pattern.qualifiers))
    }

    pub(super) fn deduce_unqualified(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: &'a Type<'a>,
        actual: Ty,
    ) -> bool {
        match (&pattern.kind, self.kind(actual)) {
            (TypeKind::Auto, _) => *deduction.auto.get_or_insert(actual) == actual,
            (TypeKind::Named(path) | TypeKind::Elaborated(path), _) => {
                self.deduce_path(deduction, path, &Arg::Type(actual))
            }
            (TypeKind::Pointer(inner), Kind::Pointer(to)) => self.deduce(deduction, inner, to),
            (TypeKind::MemberPointer { class, to }, Kind::MemberPointer(owner, member)) => {
                owner.qualifiers == to.object_qualifiers()
                    && self.deduce(deduction, class, owner.plain())
                    && self.deduce(deduction, to, member)
            }
            (TypeKind::Reference { to: inner, is_rvalue: own }, Kind::Reference { to, is_rvalue })
                if *own == is_rvalue =>
            {
                self.deduce(deduction, inner, to)
            }
            (TypeKind::Array(inner, length), Kind::Array(element, count)) if length.is_some() == count.is_some() => {
                let parameter = deduction.length_parameter(length).zip(count);
                parameter.is_none_or(|(index, count)| deduction.set(index, Arg::Value(self.size_type(), count.into())))
                    && self.deduce(deduction, inner, self.qualify(element, actual.qualifiers))
            }
            (TypeKind::Function(signature), Kind::Function(result, list)) => {
                self.deduce(deduction, &signature.result, result)
                    && self.deduce_parameters(deduction, signature, &self.parameter_list(list))
            }
            _ => false,
        }
    }

    /// Deduces from the parameters of a function's type.
    pub(super) fn deduce_parameters(
        &mut self,
        deduction: &mut Deduction<'a>,
        signature: &'a Signature<'a>,
        actual: &[Ty],
    ) -> bool {
        signature.parameters.iter().enumerate().all(|(index, parameter)| {
            let rest = actual.get(index..).unwrap_or_default();
            let mut each = |deduction: &mut Deduction<'a>, at: usize| match (&parameter.ty.kind, self.pointee(rest[at]))
            {
                (TypeKind::Array(element, _), Some(pointee)) => self.deduce(deduction, element, pointee),
                _ => self.deduce(deduction, &parameter.ty, self.qualify(rest[at], parameter.ty.qualifiers)),
            };
            match parameter.pack {
                Some(pattern) => deduction.for_pack(pattern, rest.len(), &mut each),
                None => !rest.is_empty() && each(deduction, 0),
            }
        })
    }

    fn deduce_path(&mut self, deduction: &mut Deduction<'a>, path: &'a Path<'a>, actual: &Arg) -> bool {
        let parameter = deduction.parameter(path);
        let Some(arguments) = &path.last.arguments else {
            return parameter.is_none_or(|index| deduction.set(index, actual.clone()));
        };
        let template = match parameter {
            Some(_) => None,
            None => self.template_named(path),
        };
        if let Some(template) = template.filter(|&id| !matches!(self[id].kind, TemplateKind::Class { .. })) {
            return self.nested(path.last.name.span, |cxx| {
                Ok(cxx.deduce_through_alias(deduction, template, arguments, actual))
            }) == Ok(true);
        }
        let class: Option<ClassId> = if let Arg::Type(ty) = actual { self.as_class(*ty) } else { None };
        let Some((own, actual)) = class.and_then(|class| self[class].template.clone()) else { return false };
        parameter.map_or(template == Some(own), |index| deduction.set(index, Arg::Template(own)))
            && self.deduce_arguments(deduction, arguments, &flattened(&actual))
    }

    fn template_named(&mut self, path: &'a Path<'a>) -> Option<TemplateId> {
        match self.substituting(|cxx| cxx.find_path(path, Wanted::Scope)).ok()?.pop()? {
            Entity::Bound(Arg::Template(id)) => Some(id),
            Entity::Bound(Arg::Type(ty)) => Some(self[self.as_class(ty)?].template.as_ref()?.0),
            _ => None,
        }
    }

    /// Deduces the alias's own parameters, and then matches its arguments against those.
    fn deduce_through_alias(
        &mut self,
        deduction: &mut Deduction<'a>,
        id: TemplateId,
        arguments: &'a [Argument<'a>],
        actual: &Arg,
    ) -> bool {
        let (TemplateKind::Alias(alias), &Arg::Type(actual)) = (&self[id].kind, actual) else { return true };
        let (alias, mut inner) = (*alias, Deduction::new(parameters_of(&alias.template)));
        self.within(self[id].scope, |cxx| cxx.deduce(&mut inner, &alias.ty, actual))
            && inner.found.iter().enumerate().take(arguments.len()).all(|(index, found)| {
                found.as_ref().is_none_or(|found| {
                    self.deduce_arguments(deduction, &arguments[index..=index], &flattened(std::slice::from_ref(found)))
                })
            })
    }

    /// `actual` may have more, for which the template has defaults.
    pub(super) fn deduce_arguments(
        &mut self,
        deduction: &mut Deduction<'a>,
        patterns: &'a [Argument<'a>],
        actual: &[Arg],
    ) -> bool {
        patterns.iter().enumerate().all(|(index, pattern)| {
            let rest = actual.get(index..).unwrap_or_default();
            match pattern {
                Argument::Expansion(inner, tokens) => deduction.for_pack(tokens, rest.len(), &mut |deduction, at| {
                    self.deduce_argument(deduction, inner, &rest[at])
                }),
                _ => rest.first().is_some_and(|actual| self.deduce_argument(deduction, pattern, actual)),
            }
        })
    }

    fn deduce_argument(&mut self, deduction: &mut Deduction<'a>, pattern: &'a Argument<'a>, actual: &Arg) -> bool {
        match (pattern, lone_path(pattern), actual) {
            _ if !deduction.is_argument_open(pattern) && !deduction.is_ordering => true,
            _ if !deduction.is_argument_open(pattern) => {
                match (self.substituting(|cxx| cxx.template_argument(pattern)), actual) {
                    (Ok(Arg::Value(_, own)), Arg::Value(_, bits)) => own == *bits,
                    (own, _) => own.map_or(true, |own| own == *actual),
                }
            }
            (_, Some(path), _) => self.deduce_path(deduction, path, actual),
            (Argument::Type(ty), _, &Arg::Type(actual)) => self.deduce(deduction, ty, actual),
            _ => false,
        }
    }
}
