//! Where an implicit double would be an error, as in `float4 * 0.5` or `pow(x, 2.2)`, takes its constants as floats.
//!
//! The expression is built again as if each had an `f`, so none of it is computed in `double`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::implicit_double::{Expressions, Origin};
use super::overload::Overload;
use super::{Checker, Name};
use crate::builtins::{Element, Signature};
use crate::diagnostic::Diagnostic;
use crate::ir::Conversion;
use crate::opencl::tree::{Callee, ExprId, ExprKind};
use crate::opencl::types::TypeId;

impl Checker<'_> {
    fn can_demote(&self, id: ExprId) -> bool {
        self.is_implicit_double(id) && self.dialect.target.demotes_double_constants
    }

    /// An implicit double as a float, with a warning that says `why`. Anything else stays as it is.
    pub fn demote(&mut self, id: ExprId, why: &str) -> ExprId {
        if !self.can_demote(id) {
            return id;
        }
        self.warn_of_demotion([id].into_iter().collect(), why);
        self.rebuild_as_float(id)
    }

    /// Demotes `operand` if `other` is a vector of floats.
    pub(super) fn demote_beside(&mut self, operand: ExprId, other: ExprId) -> ExprId {
        if !self.can_demote(operand) || !matches!(self.types().vector(self.type_of(other)), Some((Element::Float, _))) {
            return operand;
        }
        self.demote(operand, &format!("a double cannot be combined with {}", self.describe(other)))
    }

    /// For a call that is ambiguous or matches nothing: the overload that a device with no doubles would choose. If
    /// there is one, the arguments are demoted.
    pub(super) fn resolve_as_floats<'o>(
        &mut self,
        name: Name,
        overloads: impl Iterator<Item = &'o Overload> + Clone,
        arguments: &mut Vec<ExprId>,
    ) -> Option<&'o Overload> {
        let is_explicit = |&id: &ExprId| self.is_double(self.type_of(id)) && !self.is_implicit_double(id);
        if !self.dialect.target.demotes_double_constants || arguments.iter().any(is_explicit) {
            return None;
        }
        let floats: Vec<_> = arguments.iter().map(|&argument| self.rebuild_as_float(argument)).collect();
        let without_doubles = overloads.clone().filter(|own| !own.parameters.iter().any(|&ty| self.is_double(ty)));
        let chosen = self.resolve(without_doubles, &floats).ok()?;
        let types = self.spell_list(arguments.iter().map(|&id| self.type_of(id)));
        let why = format!("the call to '{}({types})' is ambiguous", self.text(name.symbol));
        let demoted: Expressions = arguments.iter().copied().filter(|&id| self.is_implicit_double(id)).collect();
        // An `f` does not help `sqrt(2)`, or `ldexp(0.5, int4)`.
        if self.resolve(overloads, &floats).is_err() {
            let warning = Diagnostic::advice(name.span, format!("{why}, so it is computed in 'float'"));
            self.report(warning.with_hint("other compilers refuse it; cast the arguments to the type that you mean"));
        } else {
            self.warn_of_demotion(demoted, &why);
        }
        *arguments = floats;
        Some(chosen)
    }

    fn warn_of_demotion(&mut self, roots: Expressions, why: &str) {
        let constants = self.constants_of(&roots);
        let what = if constants.len() > 1 { "the constants are taken as floats" } else { "it is taken as a float" };
        let message = format!("a constant with no 'f' is a double, but {why}, so {what}");
        let warning = Diagnostic::advice(self.span(*constants.first().unwrap_or(&roots[0])), message);
        let hint = "other compilers refuse this; write a float with an 'f', as in 0.5f, or build with \
                    -cl-single-precision-constant";
        self.doubles.demoted.push((roots, warning.with_hint(hint)));
    }

    /// Whether the built-in's overload for floats can take the same arguments, once the implicit doubles are floats.
    fn has_float_form(&self, signature: &Signature, arguments: &[ExprId]) -> bool {
        // In `fract(0.1, &an_int)`, the pointer became a `double *` only to suit the overload.
        let points_to_double = |&argument: &ExprId| {
            let original = match self.program[argument].kind {
                ExprKind::Retype(pointer) | ExprKind::Convert(Conversion::AddressSpace, pointer) => pointer,
                _ => argument,
            };
            self.types().pointee(self.type_of(original)).is_some_and(|pointee| self.is_double(pointee.ty))
        };
        // The `select` of doubles takes a `long`, which that of floats does not.
        signature.name != "select" && !arguments.iter().any(points_to_double)
    }

    fn rebuild_as_float(&mut self, root: ExprId) -> ExprId {
        let ty = TypeId::of(Element::Float);
        let mut floats: FxHashMap<ExprId, ExprId> = FxHashMap::default();
        for (id, origin) in self.parts_of(&[root]) {
            let float = |id: ExprId| floats.get(&id).copied().unwrap_or(id);
            // `Ok` is the same operation on floats. `Err` is a value that is only converted.
            let kind = match (origin, &self.program[id].kind) {
                (Origin::Constant(value), _) => Ok(ExprKind::Constant(value.to_bits().into())),
                (Origin::Widened(narrow), _) => Err(narrow),
                (Origin::Unary(op, operand), _) => Ok(ExprKind::Unary(op, float(operand))),
                (Origin::Binary(operator, left, right), _) => Ok(ExprKind::Binary(operator, float(left), float(right))),
                (_, ExprKind::Conditional(operands)) => Ok(ExprKind::Conditional(operands.map(float))),
                (_, &ExprKind::Let(first, body)) => Ok(ExprKind::Let(first, float(body))),
                (_, ExprKind::Call(callee, arguments))
                    if let Callee::Builtin(signature) = &**callee
                        && self.has_float_form(signature, arguments) =>
                {
                    let callee = Callee::Builtin(Arc::new(for_floats(signature)));
                    Ok(ExprKind::call(callee, arguments.iter().copied().map(float).collect()))
                }
                _ => Err(id),
            };
            let rebuilt = match kind {
                Ok(kind) => self.add(kind, ty, self.span(id)),
                Err(value) => self.convert(value, Element::Float),
            };
            floats.insert(id, rebuilt);
        }
        floats.get(&root).copied().unwrap_or(root)
    }
}

fn for_floats(signature: &Signature) -> Signature {
    let mut signature = signature.clone();
    for ty in signature.parameters.iter_mut().chain([&mut signature.result]) {
        if ty.element == Element::Double {
            ty.element = Element::Float;
        }
    }
    signature
}
