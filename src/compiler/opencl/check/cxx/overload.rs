//! Overload resolution.

use std::cmp::Ordering;

use super::deduce::Deduction;
use super::fit::{Allowed, Fit};
use super::template::parameters_of;
use super::{ClassId, Cxx, Declared, InstanceId, Operand, Overloads, Ty, Value, error};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::*;
use crate::source::Span;

/// The most candidates that a message lists.
const MAX_LISTED: usize = 4;

#[derive(Clone)]
pub(super) struct Viable {
    pub id: InstanceId,
    /// The first is that of the object, if there is one.
    pub fits: Vec<Fit>,
}

pub(super) enum Failure {
    /// With the error of the first candidate whose types could not be resolved.
    NoneViable(Option<Box<Diagnostic>>),
    Ambiguous(Vec<InstanceId>),
}

impl Failure {
    pub fn is_ambiguous(&self) -> bool {
        matches!(self, Failure::Ambiguous(_))
    }
}

/// `Less` if `a` is the better for some argument and the worse for none. `None` if each is the better for some.
pub(super) fn compare_fits(a: &[Fit], b: &[Fit]) -> Option<Ordering> {
    let mut orders = a.iter().zip(b).map(|(a, b)| a.compare(b)).filter(|order| order.is_ne());
    let first = orders.next().unwrap_or(Ordering::Equal);
    orders.all(|order| order == first).then_some(first)
}

pub(super) fn takes(signature: &Signature, count: usize) -> bool {
    let needed = signature.parameters.iter().filter(|it| it.default.is_none() && it.pack.is_none()).count();
    let is_open = signature.is_variadic || signature.parameters.iter().any(|it| it.pack.is_some());
    count >= needed && (is_open || count <= signature.parameters.len())
}

impl<'a> Cxx<'a> {
    /// The class must be open.
    pub(super) fn constructors(&self, class: ClassId, span: Span, allowed: Allowed) -> Overloads<'a> {
        let candidates = self[class]
            .constructors
            .iter()
            .copied()
            .filter(|it| allowed == Allowed::Explicit || !it.has(Flag::Explicit));
        Overloads::new(Name { span, ..self[class].name }, candidates.collect(), None)
    }

    pub(super) fn choose(
        &mut self,
        functions: &Overloads<'a>,
        arguments: &[Operand<'a>],
        allowed: Allowed,
    ) -> Result<Viable, Failure> {
        let (mut viable, mut cause) = (Vec::new(), None);
        self.add_viable(functions, arguments, allowed, &mut viable, &mut cause);
        self.best(viable, cause).inspect(|best| self.note(functions.name, super::Fact::Means(best.id)))
    }

    pub(super) fn add_viable(
        &mut self,
        functions: &Overloads<'a>,
        arguments: &[Operand<'a>],
        allowed: Allowed,
        viable: &mut Vec<Viable>,
        cause: &mut Option<Box<Diagnostic>>,
    ) {
        for &candidate in functions.candidates.iter().filter(|it| takes(&it.syntax.signature, arguments.len())) {
            let Some(mut deduction) = self.begin_deduction(candidate, &functions.arguments) else { continue };
            if candidate.is_template()
                && !self.within(candidate.scope, |cxx| cxx.deduce_call(&mut deduction, candidate, arguments))
            {
                continue;
            }
            let is_only = functions.candidates.len() == 1;
            let instantiate = |cxx: &mut Self| cxx.instance(candidate, deduction.found, functions.name.span);
            match if is_only { instantiate(self) } else { self.substituting(instantiate) } {
                Ok(id) => {
                    viable.extend(self.fits(id, functions.object, arguments, allowed).map(|fits| Viable { id, fits }))
                }
                Err(error) => drop(cause.get_or_insert(error)),
            }
        }
    }

    pub(super) fn deduce_call(
        &mut self,
        deduction: &mut Deduction<'a>,
        candidate: Declared<'a>,
        arguments: &[Operand<'a>],
    ) -> bool {
        candidate.syntax.signature.parameters.iter().enumerate().all(|(index, parameter)| {
            let rest = arguments.get(index..).unwrap_or_default();
            let mut each =
                |deduction: &mut Deduction<'a>, at: usize| self.deduce_from(deduction, &parameter.ty, &rest[at]);
            match parameter.pack {
                Some(pattern) => deduction.for_pack(pattern, rest.len(), &mut each),
                None => rest.is_empty() || each(deduction, 0),
            }
        })
    }

    fn fits(
        &mut self,
        id: InstanceId,
        object: Option<Value>,
        arguments: &[Operand<'a>],
        allowed: Allowed,
    ) -> Option<Vec<Fit>> {
        let (parameters, signature) = (self[id].parameters.clone(), &self[id].declared.syntax.signature);
        let defaults = signature.parameters.iter().filter(|it| it.default.is_some()).count();
        (arguments.len() + defaults >= parameters.len()
            && (signature.is_variadic || arguments.len() <= parameters.len()))
        .then_some(())?;
        let is_copy = self[id].name().text == CONSTRUCTOR && arguments.len() == 1 && self.copies_own_class(id);
        let allowed = match allowed {
            Allowed::Listed if is_copy => Allowed::Standard,
            Allowed::Listed => Allowed::Implicit,
            allowed => allowed,
        };
        let mut fits = Vec::with_capacity(arguments.len() + 1);
        if let Some(object) = object {
            let is_rvalue = object.category != super::Category::Lvalue;
            let takes_temporary = signature.qualifiers == CONST && is_rvalue;
            signature.needs_rvalue.is_none_or(|needed| needed == is_rvalue || takes_temporary).then_some(())?;
            fits.push(self[id].object.map_or(Some(Fit::default()), |to| self.object_fit(object, to))?);
        }
        for (index, argument) in arguments.iter().enumerate() {
            fits.push(parameters.get(index).map_or(Some(Fit::ELLIPSIS), |&to| self.fit(argument, to, allowed))?);
        }
        Some(fits)
    }

    pub(super) fn best(&mut self, viable: Vec<Viable>, cause: Option<Box<Diagnostic>>) -> Result<Viable, Failure> {
        let mut beats = |a: &Viable, b: &Viable| match compare_fits(&a.fits, &b.fits) {
            Some(Ordering::Equal) => self.is_preferred(a.id, b.id),
            order => order == Some(Ordering::Less),
        };
        let best = viable
            .iter()
            .reduce(|best, next| if beats(next, best) { next } else { best })
            .ok_or(Failure::NoneViable(cause))?;
        let rivals: Vec<_> =
            viable.iter().filter(|other| other.id != best.id && !beats(best, other)).map(|other| other.id).collect();
        if rivals.is_empty() {
            Ok(best.clone())
        } else {
            Err(Failure::Ambiguous([best.id].into_iter().chain(rivals).collect()))
        }
    }

    /// The best of functions that fit equally well, as the instance that stands for all its declarations.
    pub(super) fn preferred(&mut self, ids: &[InstanceId]) -> Option<InstanceId> {
        let best = self.best(ids.iter().map(|&id| Viable { id, fits: Vec::new() }).collect(), None).ok()?;
        Some(self.canonical(best.id))
    }

    /// Breaks a tie. Two declarations of one function are each preferred to the other.
    fn is_preferred(&mut self, a: InstanceId, b: InstanceId) -> bool {
        if self.canonical(a) == self.canonical(b) {
            return true;
        }
        let (first, second) = (self[a].declared, self[b].declared);
        if first.is_template() != second.is_template() {
            return second.is_template();
        }
        if first.is_template() {
            let (forwards, backwards) =
                (self.is_at_least_as_specialized(first, second), self.is_at_least_as_specialized(second, first));
            if forwards != backwards {
                return forwards;
            }
        }
        // Of two with the same parameters, each side wants its own. The user's replaces the library's, and that the
        // toolkit's. A class's own constructor hides one that it inherits.
        let is_derived = matches!((self[a].object, self[b].object), (Some(a), Some(b)) if a.plain() != b.plain() && self.distance(a, b).is_some());
        if is_derived && (self[a].name().text == CONSTRUCTOR || self[a].parameters == self[b].parameters) {
            return true;
        }
        let merit = |id: InstanceId| {
            let (declared, is_users) = (self[id].declared, !self.is_toolkit(self[id].name().span));
            (self.runs_here(id), is_users, declared.has(Flag::Library), declared.syntax.signature.needs_rvalue)
        };
        let are_prototypes = !first.is_defined() && !second.is_defined();
        (merit(a) > merit(b) || merit(a) == merit(b) && are_prototypes) && self[a].parameters == self[b].parameters
    }

    /// Whether the template `b` takes whatever `a` does.
    fn is_at_least_as_specialized(&mut self, a: Declared<'a>, b: Declared<'a>) -> bool {
        let has_pack = |it: Declared| it.syntax.signature.parameters.iter().any(|parameter| parameter.pack.is_some());
        if has_pack(a) && !has_pack(b) {
            return false;
        }
        let scope = self.placeholders(parameters_of(&a.syntax.template), a.scope);
        let mut deduction = Deduction::for_ordering(parameters_of(&b.syntax.template));
        a.syntax.signature.parameters.iter().zip(&b.syntax.signature.parameters).all(|(own, other)| {
            let types = self.substituting(|cxx| cxx.outside_functions(scope, |cxx| cxx.parameter_types(own)));
            let Some(&ty) = types.as_deref().ok().and_then(<[Ty]>::first) else { return true };
            let (pattern, actual) = match (&other.ty.kind, self.referent(ty)) {
                // Of two references, the one with more qualifiers is the more specialised.
                (TypeKind::Reference { to, .. }, Some(actual))
                    if to.qualifiers & !actual.qualifiers != 0
                        && matches!(self.kind(actual), super::Kind::Parameter(_)) =>
                {
                    return false;
                }
                (TypeKind::Reference { to, .. }, referent) => (to, referent.unwrap_or(ty)),
                (_, referent) => (&other.ty, referent.unwrap_or(ty)),
            };
            let actual = self.qualify(actual.plain(), pattern.qualifiers);
            other.pack.is_some() || self.within(b.scope, |cxx| cxx.deduce(&mut deduction, pattern, actual))
        })
    }

    #[cold]
    pub(super) fn unresolved(
        &mut self,
        failure: Failure,
        functions: &Overloads<'a>,
        arguments: &[Operand<'a>],
    ) -> Box<Diagnostic> {
        let Name { text, span, .. } = functions.name;
        let types: Vec<_> = arguments.iter().map(|argument| self.spell_operand(argument)).collect();
        let is_operator = !text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let call = format!("'{}{text}({})'", if is_operator { "operator" } else { "" }, types.join(", "));
        let (mut error, listed) = match failure {
            Failure::Ambiguous(tied) => (
                error(span, format!("call to {call} is ambiguous")),
                tied.iter().map(|&id| self[id].declared).collect(),
            ),
            // A function that is no template has an error of its own.
            Failure::NoneViable(Some(cause)) if functions.candidates.iter().all(|it| !it.is_template()) => {
                return cause;
            }
            Failure::NoneViable(cause) => {
                let mut error = error(span, format!("no matching function for call to {call}"));
                error.notes.extend(
                    cause
                        .filter(|it| !it.message.is_empty())
                        .map(|it| (it.span, format!("a candidate was ruled out: {}", it.message))),
                );
                (error, functions.candidates.clone())
            }
        };
        for candidate in listed.into_iter().filter(|it| !it.is_specialization()).take(MAX_LISTED) {
            let objection = self.objection(candidate, functions, arguments).map(|it| format!(", but {it}"));
            let note = format!("this is a candidate{}", objection.unwrap_or_default());
            error.notes.push((candidate.syntax.path.last.name.span, note));
        }
        error
    }

    /// Why a function does not suit a call, where that is simple to say.
    fn objection(
        &mut self,
        candidate: Declared<'a>,
        functions: &Overloads<'a>,
        arguments: &[Operand<'a>],
    ) -> Option<String> {
        if !takes(&candidate.syntax.signature, arguments.len()) {
            return Some("it takes another number of arguments".to_owned());
        }
        if candidate.is_template() || self.frame.substitutions > 0 {
            return None;
        }
        let id = self.substituting(|cxx| cxx.instance(candidate, Vec::new(), functions.name.span)).ok()?;
        if let Some((object, to)) = functions.object.zip(self[id].object)
            && object.ty.qualifiers & !to.qualifiers & CONST != 0
        {
            return Some("it is not 'const', and the object is".to_owned());
        }
        let parameters = self[id].parameters.clone();
        let misfits = |(argument, &to): (&Operand<'a>, &Ty)| self.fit(argument, to, Allowed::Implicit).is_none();
        let at = arguments.iter().zip(parameters.iter()).position(misfits)?;
        let given = self.spell_operand(&arguments[at]);
        Some(format!("argument {} is '{given}' where it needs {}", at + 1, self.describe(parameters[at])))
    }
}
