//! Choosing among overloads, by the rules of clang's `overloadable`, which are C++'s with C's laxer pointers.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Checker;
use super::convert::{drops_qualifiers, encloses};
use crate::builtins::{self, Element, Signature};
use crate::diagnostic::Diagnostic;
use crate::opencl::tree::{Callee, ExprId, FunctionId};
use crate::opencl::types::{Arithmetic, TypeId, TypeKind};
use crate::preprocess::Symbol;
use crate::source::Span;

/// The most candidates that a message lists.
const MAX_LISTED: usize = 4;

/// The overloads of one built-in function.
pub(super) type Builtins = Rc<[Overload]>;

#[derive(Clone)]
pub(super) struct Overload {
    pub callee: Callee,
    pub parameters: SmallVec<[TypeId; 4]>,
    pub result: TypeId,
}

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    AddsQualifiers,
    Promotion,
    Conversion,
    Splat,
    DropsQualifiers,
    OtherPointee,
}

type Fits = SmallVec<[Fit; 8]>;

/// An overload that needs no warning about a pointer beats one that does, whatever their other arguments.
fn beats(a: &Fits, b: &Fits) -> bool {
    let [a_warns, b_warns] = [a, b].map(|fits| fits.iter().any(|&fit| fit >= Fit::DropsQualifiers));
    if a_warns != b_warns { b_warns } else { a != b && a.iter().zip(b).all(|(a, b)| a <= b) }
}

impl Checker<'_> {
    /// Empty if no built-in function has this name here.
    pub(super) fn builtins_named(&mut self, symbol: Symbol) -> Builtins {
        if let Some(known) = self.builtins.get(&symbol) {
            return known.clone();
        }
        let overloads = self.import_builtins(self.text(symbol), self.dialect.version);
        self.builtins.insert(symbol, overloads.clone());
        overloads
    }

    pub(super) fn import_builtins(&mut self, name: &str, version: u32) -> Builtins {
        let mut signatures = self.known_overloads.of(name, version);
        if !self.dialect.has_double {
            signatures.retain(|own| own.parameters.iter().chain([&own.result]).all(|ty| ty.element != Element::Double));
        }
        let types = &mut self.program.types;
        let import = |signature: Arc<Signature>| Overload {
            parameters: signature.parameters.iter().map(|&ty| types.import_builtin(ty)).collect(),
            result: types.import_builtin(signature.result),
            callee: Callee::Builtin(signature),
        };
        signatures.into_iter().map(import).collect()
    }

    pub(super) fn overload_of(&self, id: FunctionId) -> Overload {
        let function = &self.program[id];
        let parameters = function.parameters.iter().map(|parameter| parameter.ty.ty).collect();
        Overload { callee: Callee::Function(id), parameters, result: function.result }
    }

    fn fit(&self, value: ExprId, to: TypeId) -> Option<Fit> {
        let (types, from) = (self.types(), self.type_of(value));
        Some(match (types.kind(from), types.kind(to)) {
            _ if types.same(from, to) => Fit::Exact,
            (TypeKind::Basic(from), TypeKind::Basic(to)) if from.is_arithmetic() && to.is_arithmetic() => {
                let promotes = from.promoted() == to || (from, to) == (Element::Float, Element::Double);
                if promotes { Fit::Promotion } else { Fit::Conversion }
            }
            (TypeKind::Basic(from), TypeKind::Vector(..)) if from.is_arithmetic() => Fit::Splat,
            (_, TypeKind::Basic(to)) if self.converts_to_opaque(value, to) => Fit::Conversion,
            (TypeKind::Pointer(_), TypeKind::Basic(Element::Bool)) => Fit::Conversion,
            (TypeKind::Pointer(from), TypeKind::Pointer(to))
                if encloses(to.space(), from.space()) && !self.is_null(value) =>
            {
                let is_same = types.compatible(from.ty, to.ty);
                match (is_same, from.space() == to.space()) {
                    (false, _) if !types.is_void(to.ty) => Fit::OtherPointee,
                    _ if drops_qualifiers(from, to) => Fit::DropsQualifiers,
                    (false, _) => Fit::Conversion,
                    (true, false) => Fit::Promotion,
                    (true, true) => Fit::AddsQualifiers,
                }
            }
            (_, TypeKind::Pointer(_)) if self.is_null(value) => Fit::Conversion,
            _ => return None,
        })
    }

    fn fits(&self, overload: &Overload, arguments: &[ExprId]) -> Option<Fits> {
        let pairs =
            (overload.parameters.len() == arguments.len()).then(|| arguments.iter().zip(&overload.parameters))?;
        pairs.map(|(&value, &ty)| self.fit(value, ty)).collect()
    }

    pub(super) fn is_viable(&self, overload: &Overload, arguments: &[ExprId]) -> bool {
        self.fits(overload, arguments).is_some()
    }

    /// The overload that fits each argument at least as well as any other does. Of two with the same parameters the
    /// earlier wins. If there is no best one, the error holds those that tie.
    pub(super) fn resolve<'o>(
        &self,
        overloads: impl Iterator<Item = &'o Overload> + Clone,
        arguments: &[ExprId],
    ) -> Result<&'o Overload, Vec<&'o Overload>> {
        let argument_types: SmallVec<[TypeId; 8]> = arguments.iter().map(|&id| self.type_of(id)).collect();
        if let Some(exact) = overloads.clone().find(|own| self.types().all_same(&own.parameters, &argument_types)) {
            return Ok(exact);
        }
        let mut best: Vec<(&Overload, Fits)> = Vec::new();
        for overload in overloads {
            let Some(fits) = self.fits(overload, arguments) else { continue };
            let repeats = |other: &Overload| self.types().all_same(&other.parameters, &overload.parameters);
            if !best.iter().any(|(other, other_fits)| beats(other_fits, &fits) || repeats(other)) {
                best.retain(|(_, other)| !beats(&fits, other));
                best.push((overload, fits));
            }
        }
        // `sqrt(2)` compiles on a device with no `half`, and should not stop doing so on one that has it.
        let is_half = |ty: &TypeId| self.types().numeric(*ty).is_some_and(|(element, _)| element == Element::Half);
        if !argument_types.iter().any(is_half) && best.iter().any(|(own, _)| !own.parameters.iter().any(is_half)) {
            best.retain(|(own, _)| !own.parameters.iter().any(is_half));
        }
        match best[..] {
            [(only, _)] => Ok(only),
            _ => Err(best.into_iter().map(|(overload, _)| overload).collect()),
        }
    }

    pub(super) fn spell_list(&self, types: impl Iterator<Item = TypeId>) -> String {
        types.map(|ty| self.types().spell(ty.into())).collect::<Vec<_>>().join(", ")
    }

    /// The error for an ambiguous call, whose best overloads are `tied`, or for one that no overload fits.
    #[cold]
    pub(super) fn unresolved(
        &self,
        name: &str,
        span: Span,
        arguments: &[ExprId],
        own: &[Overload],
        tied: &[&Overload],
    ) -> Diagnostic {
        let call = format!("'{name}({})'", self.spell_list(arguments.iter().map(|&id| self.type_of(id))));
        let prototype =
            |overload: &Overload| format!("{name}({})", self.spell_list(overload.parameters.iter().copied()));
        if !tied.is_empty() {
            let choices: Vec<_> = tied.iter().take(MAX_LISTED).map(|overload| prototype(overload)).collect();
            let hint = format!("it could be {}; cast the arguments to the types that you mean", choices.join(" or "));
            return Diagnostic::error(span, format!("call to {call} is ambiguous")).with_hint(hint);
        }
        let mut error = Diagnostic::error(span, format!("no matching function for call to {call}"));
        for overload in own.iter().take(MAX_LISTED) {
            if let Callee::Function(id) = overload.callee {
                error = error.with_note(self.program[id].span, format!("candidate: {}", prototype(overload)));
            }
        }
        let forms = builtins::prototypes(name);
        let hint = (!forms.is_empty())
            .then(|| format!("it is declared as {}", forms[..forms.len().min(MAX_LISTED)].join(" and ")));
        Diagnostic { hint: self.image_access_hint(name, arguments).or(hint), ..error }
    }
}
