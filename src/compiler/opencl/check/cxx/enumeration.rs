//! Enumerations. Their values are worked out when the type or one of them is first used.

use super::{Arg, Checked, Cxx, Entity, EnumId, Kind, ScopeId, ScopeKind, Ty, Value, error, site};
use crate::opencl::cxx::syntax::{Enumeration, Name, Scalar};
use crate::opencl::types::Arithmetic;
use crate::source::Span;

pub(super) struct EnumInfo<'a> {
    pub syntax: &'a Enumeration<'a>,
    pub parent: ScopeId,
    pub scope: ScopeId,
    pub underlying: Scalar,
    /// What it becomes in arithmetic.
    pub promoted: Scalar,
    pub values: Vec<i128>,
    is_complete: bool,
}

fn holds(scalar: Scalar, value: i128) -> bool {
    let element = scalar.element();
    element.integer_value(value as u64 & u64::MAX >> (64 - element.width())) == value
}

fn smallest_for(choices: &[Scalar], values: &[i128]) -> Scalar {
    let fits = |&scalar: &Scalar| values.iter().all(|&value| holds(scalar, value));
    choices.iter().copied().find(fits).unwrap_or(Scalar::UnsignedLong)
}

const PROMOTIONS: [Scalar; 3] = [Scalar::Int, Scalar::UnsignedInt, Scalar::Long];

impl<'a> Cxx<'a> {
    /// Declares an enumeration in the current scope, the first time, and gives its type.
    pub(super) fn enumeration(&mut self, syntax: &'a Enumeration<'a>) -> Checked<Ty> {
        let parent = self.scope;
        if let Some(&ty) = self.known.types.get(&site(syntax, parent)) {
            return self.with_values(ty);
        }
        let (id, scope) =
            (EnumId(self.known.enumerations.len() as u32), self.new_scope(parent, ScopeKind::Enumeration));
        let (underlying, promoted) = (Scalar::Int, Scalar::Int);
        self.known.enumerations.push(EnumInfo {
            syntax,
            parent,
            scope,
            underlying,
            promoted,
            values: vec![],
            is_complete: false,
        });
        let ty = self.intern(Kind::Enumeration(id));
        self.known.types.insert(site(syntax, parent), ty);
        self.bind(parent, syntax.name, Entity::Bound(Arg::Type(ty)));
        for (index, &(name, _)) in syntax.enumerators.iter().enumerate() {
            self.bind(scope, name, Entity::Enumerator(id, index));
            if !syntax.is_scoped {
                self.bind(parent, name, Entity::Enumerator(id, index));
            }
        }
        Ok(ty)
    }

    /// If `ty` is an enumeration, works out its values, which decide its size.
    pub(super) fn with_values(&mut self, ty: Ty) -> Checked<Ty> {
        if let Kind::Enumeration(id) = self.kind(ty)
            && let (syntax, scope) = (self[id].syntax, self[id].scope)
            && !self[id].is_complete
            && !self.known.in_progress.contains(&site(syntax, scope))
        {
            self.check_once(site(syntax, scope), syntax.name, |cxx| cxx.evaluate_enumerators(id))?;
        }
        Ok(ty)
    }

    fn evaluate_enumerators(&mut self, id: EnumId) -> Checked {
        let syntax = self[id].syntax;
        let mut fixed = syntax.is_scoped.then_some(Scalar::Int);
        if let Some(ty) = &syntax.underlying {
            let integer = self.resolve(ty).map(|ty| self.arithmetic(ty))?.filter(|scalar| !scalar.is_float());
            fixed = Some(integer.ok_or_else(|| error(ty.span, "an enumeration's type must be an integer"))?);
        }
        (self[id].underlying, self[id].values) = (fixed.unwrap_or(Scalar::Int), Vec::new());
        for (name, value) in &syntax.enumerators {
            let next = self[id].values.last().map_or(0, |last| last + 1);
            let value =
                value.as_ref().map_or(Ok(next), |value| self.integer_constant(value, "an enumerator's value"))?;
            if let Some(scalar) = fixed.filter(|&scalar| !holds(scalar, value)) {
                return Err(error(name.span, format!("'{}' cannot hold {value}", scalar.name())));
            }
            self[id].values.push(value);
        }
        let info = &mut self[id];
        let stored = [Scalar::UnsignedInt, Scalar::Int, Scalar::UnsignedLong, Scalar::Long];
        info.underlying = fixed.unwrap_or_else(|| smallest_for(&stored, &info.values));
        info.promoted = fixed.unwrap_or_else(|| smallest_for(&PROMOTIONS, &info.values));
        info.is_complete = true;
        Ok(())
    }

    pub(super) fn enumerator(&mut self, id: EnumId, index: usize, span: Span) -> Checked<Value> {
        let ty = self.intern(Kind::Enumeration(id));
        self.with_values(ty)?;
        let Name { text, .. } = self[id].syntax.enumerators[index].0;
        let value = *self[id].values.get(index).ok_or_else(|| error(span, format!("'{text}' has no value yet")))?;
        // Before the closing brace, an enumerator is an integer.
        let is_fixed = self[id].syntax.underlying.is_some();
        let early = if is_fixed { self[id].underlying } else { smallest_for(&PROMOTIONS, &[value]) };
        self.constant(if self[id].is_complete { ty } else { Ty::of(early) }, value as u64, span)
    }
}
