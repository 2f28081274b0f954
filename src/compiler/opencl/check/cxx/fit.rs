//! How well an argument fits a parameter: C++'s implicit conversion sequences, ranked but not yet applied.

use std::cmp::Ordering;

use super::deduce::Deduction;
use super::template::parameters_of;
use super::{Category, Cxx, InstanceId, Kind, Operand, Ty, Value};
use crate::opencl::cxx::syntax::{CONST, CONVERSION, Flag, Scalar};
use crate::opencl::tree::ExprKind;

/// Best first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    #[default]
    Exact,
    Promotion,
    Conversion,
    /// To C's `...`, which is worse than a user-defined conversion too.
    Ellipsis,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Fit {
    pub is_user_defined: bool,
    /// The constructor or conversion operator. The other fields then describe the step after it.
    pub via: Option<InstanceId>,
    pub rank: Rank,
    /// Orders the conversions of pointers and classes: to a nearer base, to `void *`, to `bool`.
    distance: u32,
    /// Those of what a pointer or reference leads to.
    qualifiers: Option<u8>,
    /// For a reference, whether it is an rvalue reference.
    binds_rvalue: Option<bool>,
    /// Whether braces become an `initializer_list`, which beats anything else that they can become.
    is_list: bool,
}

/// Which conversions may be used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Allowed {
    Standard,
    Implicit,
    /// For the items of a list as a constructor's arguments: `Implicit`, but none becomes an object to copy.
    Listed,
    /// Those marked `explicit` too.
    Explicit,
}

const TO_VOID: u32 = u32::MAX - 1;
const TO_BOOL: u32 = u32::MAX;

impl Fit {
    pub const ELLIPSIS: Self = Self {
        is_user_defined: true,
        via: None,
        rank: Rank::Ellipsis,
        distance: 0,
        qualifiers: None,
        binds_rvalue: None,
        is_list: false,
    };

    pub fn of(rank: Rank) -> Self {
        Self { rank, ..Self::default() }
    }

    pub fn user_defined() -> Self {
        Self { is_user_defined: true, ..Self::default() }
    }

    pub fn of_list(worst: Self) -> Self {
        Self { is_list: true, via: None, binds_rvalue: None, qualifiers: None, ..worst }
    }

    fn at_distance(distance: u32) -> Self {
        Self { distance, ..Self::of(if distance == 0 { Rank::Exact } else { Rank::Conversion }) }
    }

    /// `Less` if `self` is the better.
    pub fn compare(&self, other: &Self) -> Ordering {
        if self.is_list != other.is_list {
            return other.is_list.cmp(&self.is_list);
        }
        if self.is_user_defined != other.is_user_defined || self.via != other.via {
            let kind = |fit: &Self| (fit.is_user_defined, fit.rank == Rank::Ellipsis);
            return kind(self).cmp(&kind(other));
        }
        let rvalues = self.binds_rvalue.zip(other.binds_rvalue).map_or(Ordering::Equal, |(own, other)| other.cmp(&own));
        let qualifiers =
            self.qualifiers.zip(other.qualifiers).map_or(Ordering::Equal, |(a, b)| a.count_ones().cmp(&b.count_ones()));
        (self.rank, self.distance).cmp(&(other.rank, other.distance)).then(rvalues).then(qualifiers)
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn fit(&mut self, operand: &Operand<'a>, to: Ty, allowed: Allowed) -> Option<Fit> {
        let span = self.operand_span(operand);
        self.nested(span, |cxx| {
            Ok(match cxx.kind(to) {
                Kind::Reference { to, is_rvalue } if !cxx.is_function(to) => {
                    cxx.reference_fit(operand, to, is_rvalue, allowed)
                }
                _ => cxx.value_fit(operand, to.plain(), allowed),
            })
        })
        .ok()?
    }

    /// How many levels of bases lie between an object's type and `to`, if a reference to `to` can be to that object.
    pub(super) fn distance(&mut self, from: Ty, to: Ty) -> Option<u32> {
        match (self.kind(from), self.kind(to)) {
            _ if from.plain() == to.plain() => Some(0),
            (Kind::Class(from), Kind::Class(to)) => {
                self.substituting(|cxx| cxx.locate_part(from, to)).map(|(levels, _)| levels)
            }
            _ => None,
        }
    }

    /// For the object of a member function.
    pub(super) fn object_fit(&mut self, object: Value, to: Ty) -> Option<Fit> {
        let distance = self.distance(object.ty, to).filter(|_| to.covers(object.ty))?;
        Some(Fit { qualifiers: Some(to.qualifiers), ..Fit::at_distance(distance) })
    }

    fn reference_fit(&mut self, operand: &Operand<'a>, to: Ty, is_rvalue: bool, allowed: Allowed) -> Option<Fit> {
        let takes_temporary = is_rvalue || to.qualifiers == CONST;
        let fit = match *operand {
            Operand::Value(value) if self.distance(value.ty, to).is_some() => {
                let can_bind = if value.category == Category::Lvalue { !is_rvalue } else { takes_temporary };
                self.object_fit(value, to).filter(|_| can_bind)?
            }
            _ if takes_temporary => {
                let fit = self.value_fit(operand, to.plain(), allowed)?;
                Fit { qualifiers: fit.qualifiers.or(Some(to.qualifiers)), ..fit }
            }
            Operand::Value(value) => {
                let reference = self.reference_to(to, false);
                self.operator_fit(value, reference, allowed)?
            }
            _ => return None,
        };
        Some(Fit { binds_rvalue: Some(is_rvalue), ..fit })
    }

    fn value_fit(&mut self, operand: &Operand<'a>, to: Ty, allowed: Allowed) -> Option<Fit> {
        match operand {
            Operand::List(items, _) => self.list_fit(items, to, allowed),
            Operand::Functions(functions) if self.as_class(to).is_none() => {
                self.function_for(functions, to).map(|_| Fit::default())
            }
            Operand::Functions(_) => self.constructor_fit(operand, to, allowed),
            Operand::Value(value) => {
                let standard = self.standard_fit(*value, to);
                standard
                    .or_else(|| self.constructor_fit(operand, to, allowed))
                    .or_else(|| self.operator_fit(*value, to, allowed))
                    .or_else(|| self.closure_as_function(*value, to).map(|_| Fit::user_defined()))
            }
        }
    }

    /// The overload that a pointer or reference of type `to` can lead to.
    pub(super) fn function_for(&mut self, functions: &super::Overloads<'a>, to: Ty) -> Option<InstanceId> {
        let (object, function) = match self.kind(to) {
            Kind::MemberPointer(object, function) if functions.is_qualified => (Some(object), function),
            _ => (None, self.pointee(to).or(self.referent(to))?),
        };
        let Kind::Function(result, list) = self.kind(function) else { return None };
        let mut functions = functions.clone();
        functions
            .candidates
            .retain(|it| it.syntax.signature.qualifiers == object.map_or(0, |object| object.qualifiers));
        let id = self.function_of_type(&functions, &self.parameter_list(list), Some(result))?;
        (self[id].object == object).then_some(id)
    }

    /// The `operator()` of a lambda that captures nothing, if a pointer of type `to` can lead to it.
    pub(super) fn closure_as_function(&mut self, value: Value, to: Ty) -> Option<InstanceId> {
        let class = self.as_class(value.ty).filter(|&class| self[class].is_closure && self[class].fields.is_empty())?;
        let Kind::Function(result, list) = self.kind(self.pointee(to)?) else { return None };
        let name = self.name_at("()", self.span(value));
        let functions = super::Overloads::new(name, self.methods(class, name.text, name.span).ok()?, None);
        let id = self.function_of_type(&functions, &self.parameter_list(list), None)?;
        (self.result_type(id, name.span) == Ok(result)).then_some(id)
    }

    pub(super) fn is_null(&self, value: Value) -> bool {
        let is_integer =
            matches!(self.kind(value.ty), Kind::Scalar(scalar) if !scalar.is_float() && scalar != Scalar::Bool);
        value.ty.plain() == Ty::NULL || is_integer && self.c.program.constant(value.id) == Some(0)
    }

    fn is_string_literal(&self, value: Value) -> bool {
        let is_unnamed =
            matches!(self.c.program[value.id].kind, ExprKind::Variable(id) if self.c.program[id].name.is_empty());
        is_unnamed && self.as_array(value.ty).is_some_and(|(element, _)| element.plain() == Ty::of(Scalar::Char))
    }

    pub(super) fn standard_fit(&mut self, value: Value, to: Ty) -> Option<Fit> {
        let from = self.decayed(value.ty);
        match (self.kind(from), self.kind(to)) {
            // C++ forbids this, and nvcc only warns.
            (_, Kind::Pointer(to)) if to == Ty::of(Scalar::Char) && self.is_string_literal(value) => {
                Some(Fit::at_distance(TO_VOID - 1))
            }
            (Kind::Pointer(from), Kind::Pointer(to)) => {
                let distance = match self.distance(from, to) {
                    None if to.plain() == Ty::VOID => TO_VOID,
                    None => self.only_adds_qualifiers(from, to).then_some(0)?,
                    Some(distance) => distance,
                };
                to.covers(from).then(|| Fit { qualifiers: Some(to.qualifiers), ..Fit::at_distance(distance) })
            }
            (Kind::Class(_), _) => self.distance(from, to).map(Fit::at_distance),
            _ if from == to => Some(Fit::default()),
            (_, Kind::Pointer(_) | Kind::MemberPointer(..) | Kind::Null) => {
                self.is_null(value).then(|| Fit::of(Rank::Conversion))
            }
            (Kind::Pointer(_) | Kind::MemberPointer(..), Kind::Scalar(Scalar::Bool)) => Some(Fit::at_distance(TO_BOOL)),
            (_, Kind::Scalar(to)) => {
                let from = self.arithmetic(from)?;
                let promotes = to == from || to == from.promoted() || (from, to) == (Scalar::Float, Scalar::Double);
                Some(Fit {
                    distance: u32::from(promotes && to != from),
                    ..Fit::of(if promotes { Rank::Promotion } else { Rank::Conversion })
                })
            }
            _ => None,
        }
    }

    /// As from `T **` to `const T *const *`, given what each points to.
    fn only_adds_qualifiers(&self, mut from: Ty, mut to: Ty) -> bool {
        while let (Some(inner_from), Some(inner_to), true) =
            (self.pointee(from), self.pointee(to), to.is_const() && to.covers(from))
        {
            (from, to) = (inner_from, inner_to);
        }
        from.plain() == to.plain() && to.covers(from)
    }

    pub(super) fn constructor_fit(&mut self, operand: &Operand<'a>, to: Ty, allowed: Allowed) -> Option<Fit> {
        let (class, span) = (self.as_class(to).filter(|_| allowed != Allowed::Standard)?, self.operand_span(operand));
        self.substituting(|cxx| cxx.open(class, span)).ok()?;
        let constructors = self.constructors(class, span, allowed);
        match self.choose(&constructors, std::slice::from_ref(operand), Allowed::Standard) {
            Ok(chosen) => Some(Fit { via: Some(chosen.id), ..Fit::user_defined() }),
            // An ambiguous conversion counts as one, and is an error only if it is used.
            Err(failure) => failure.is_ambiguous().then(Fit::user_defined),
        }
    }

    /// The conversion operators that can be called on `value`. A template among them is deduced from `to`.
    pub(super) fn conversion_operators(&mut self, value: Value, to: Option<Ty>) -> Vec<(InstanceId, Fit)> {
        let (span, mut all) = (self.span(value), Vec::new());
        let Some(class) = self.as_class(value.ty) else { return all };
        for operator in self.substituting(|cxx| cxx.methods(class, CONVERSION, span)).unwrap_or_default() {
            let mut deduction = Deduction::new(parameters_of(&operator.syntax.template));
            let result = &operator.syntax.signature.result;
            if to.is_none_or(|to| self.within(operator.scope, |cxx| cxx.deduce(&mut deduction, result, to)))
                && let Ok(id) = self.substituting(|cxx| cxx.instance(operator, deduction.found, span))
                && let Some(fit) = self[id].object.and_then(|object| self.object_fit(value, object))
            {
                all.push((id, fit));
            }
        }
        all
    }

    /// Through the best conversion operator.
    pub(super) fn operator_fit(&mut self, value: Value, to: Ty, allowed: Allowed) -> Option<Fit> {
        let (span, mut viable) = (self.span(value), Vec::new());
        for (id, object) in
            if allowed == Allowed::Standard { Vec::new() } else { self.conversion_operators(value, Some(to)) }
        {
            let Ok(result) = self.result_type(id, span) else { continue };
            let result = Operand::Value(self.imagined(result, span));
            let is_usable = |fit: &Fit, cxx: &Self| {
                !cxx[id].declared.has(Flag::Explicit) || allowed == Allowed::Explicit && fit.rank == Rank::Exact
            };
            viable.extend(
                self.fit(&result, to, Allowed::Standard)
                    .filter(|fit| is_usable(fit, self))
                    .map(|fit| (id, object, fit)),
            );
        }
        let order = |a: &(InstanceId, Fit, Fit), b: &(InstanceId, Fit, Fit)| {
            a.1.compare(&b.1)
                .then(a.2.compare(&b.2))
                .then(self[a.0].declared.is_template().cmp(&self[b.0].declared.is_template()))
        };
        let best = viable.iter().min_by(|a, b| order(a, b))?;
        let is_unique = viable.iter().all(|other| other.0 == best.0 || order(best, other).is_lt());
        Some(Fit { is_user_defined: true, via: is_unique.then_some(best.0), ..best.2 })
    }
}
