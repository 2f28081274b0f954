//! Parameter packs. A pattern is expanded by checking it once for each element, in a scope where the pack's name means
//! that element.

use super::scope::Wanted;
use super::{Arg, Checked, Cxx, Entity, Operand, ScopeId, ScopeKind, Ty, Value, error};
use crate::opencl::cxx::syntax::*;
use crate::preprocess::{Punct, TokenKind};
use crate::source::Span;

pub(super) fn span_of(argument: &Argument) -> Span {
    match argument {
        Argument::Type(ty) => ty.span,
        Argument::Value(value) => value.span,
        Argument::Expansion(inner, _) => span_of(inner),
    }
}

/// The identifiers among `tokens` that are not members' names, nor the operand of `sizeof...`.
pub(super) fn free_names<'a>(tokens: Pattern<'a>) -> impl Iterator<Item = (&'a str, Span)> {
    let before = move |index: usize, distance| index.checked_sub(distance).map_or("", |at| tokens[at].text);
    let is_free = move |index| {
        !matches!(before(index, 1), "." | "->" | "::") && (before(index, 3), before(index, 2)) != ("sizeof", "...")
    };
    let names =
        tokens.iter().enumerate().filter(move |&(index, token)| token.kind == TokenKind::Identifier && is_free(index));
    names.map(|(_, token)| (token.text, token.span))
}

type Fold<'a> = Option<(Expr<'a>, Pattern<'a>)>;

impl<'a> Cxx<'a> {
    fn elements_of(&mut self, name: Name<'a>) -> Checked<Option<Vec<Entity<'a>>>> {
        Ok(match self.find(name, Wanted::Anything)?.pop() {
            Some(Entity::Bound(Arg::Pack(elements))) => Some(elements.iter().cloned().map(Entity::Bound).collect()),
            Some(Entity::Locals(elements)) => Some(elements.to_vec()),
            _ => None,
        })
    }

    pub(super) fn pack_size(&mut self, name: Name<'a>) -> Checked<Value> {
        let elements =
            self.elements_of(name)?.ok_or_else(|| error(name.span, format!("'{}' is not a pack", name.text)))?;
        self.constant(self.size_type(), elements.len() as u64, name.span)
    }

    /// A scope for each element of the packs that a pattern names, or `None` if it names none.
    fn element_scopes(&mut self, pattern: Pattern<'a>) -> Checked<Option<Vec<ScopeId>>> {
        let mut scopes: Option<Vec<ScopeId>> = None;
        for (text, span) in free_names(pattern) {
            let name = Name { text, span, position: u32::MAX };
            let Some(elements) = self.elements_of(name)? else { continue };
            self.used.steps += elements.len() as u64;
            let scopes = scopes.get_or_insert_with(|| {
                elements.iter().map(|_| self.new_scope(self.scope, ScopeKind::Bindings)).collect()
            });
            if scopes.len() != elements.len() {
                return Err(error(span, "the packs of one expansion have different lengths"));
            }
            scopes.iter().zip(elements).for_each(|(&scope, element)| self.bind(scope, name, element));
        }
        Ok(scopes)
    }

    pub(super) fn expand<T>(
        &mut self,
        pattern: Pattern<'a>,
        span: Span,
        rule: &dyn Fn(&mut Self) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let scopes = self.element_scopes(pattern)?.ok_or_else(|| error(span, "'...' has no pack to expand"))?;
        scopes.into_iter().map(|scope| self.within(scope, rule)).collect()
    }

    /// One type, or any number for a pack.
    pub(super) fn parameter_types(&mut self, parameter: &'a Parameter<'a>) -> Checked<Vec<Ty>> {
        match parameter.pack {
            Some(pattern) => self.expand(pattern, parameter.ty.span, &|cxx| cxx.resolve(&parameter.ty)),
            None => Ok(vec![self.resolve(&parameter.ty)?]),
        }
    }

    pub(super) fn fold(
        &mut self,
        operator: Punct,
        left: &'a Fold<'a>,
        right: &'a Fold<'a>,
        span: Span,
    ) -> Checked<Operand<'a>> {
        let (mut operands, mut is_from_right) = (Vec::new(), false);
        for (side, is_left) in [(left, true), (right, false)] {
            let Some((expression, pattern)) = side else { continue };
            let scopes = self.element_scopes(pattern)?;
            is_from_right |= is_left && scopes.is_some();
            for scope in scopes.unwrap_or(vec![self.scope]) {
                operands.push(self.within(scope, |cxx| cxx.operand(expression))?);
            }
        }
        if is_from_right {
            operands.reverse();
        }
        let mut operands = operands.into_iter();
        let Some(first) = operands.next() else {
            return match operator {
                Punct::AmpAmp | Punct::PipePipe => {
                    self.constant(Ty::BOOL, (operator == Punct::AmpAmp).into(), span).map(Operand::Value)
                }
                Punct::Comma => Ok(Operand::Value(self.nothing(span))),
                _ => Err(error(span, format!("'{}' cannot fold an empty pack", operator.spelling()))),
            };
        };
        operands.try_fold(first, |so_far, next| {
            let (left, right) = if is_from_right { (next, so_far) } else { (so_far, next) };
            self.binary(operator, left, right, self.name_at(operator.spelling(), span)).map(Operand::Value)
        })
    }
}
