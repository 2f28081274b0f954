//! Surveys C++. The checker is lazy, so this first makes it check all that the user wrote, with a log of the names that
//! it binds and looks for. `resolve` then ties the two together, and `describe` says what each declaration is.
//!
//! A template that nothing instantiates is checked with stand-ins for its arguments. That is a *guess*: it finds the
//! template's own names, and is not trusted for types, values or the choice of an overload.

mod describe;
mod resolve;

use rustc_hash::FxHashSet;

use super::class::Stage;
use super::scope::{Wanted, anywhere};
use super::template::{Parameters, TemplateKind, parameters_of};
use super::{Arg, Checked, ClassId, Cxx, Declared, Entity, InstanceId, ScopeId, ScopeKind, TemplateId, Ty};
use crate::Target;
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::limits::MAX_CHECK_STEPS;
use crate::opencl::cxx::syntax::{Declaration, Flag, ImplicitMembers, Name, Scalar};
use crate::opencl::cxx::{Job, Toolkit};
use crate::options::BuildOptions;
use crate::preprocess::Preprocessed;
use crate::survey::{PROBE, Survey};

/// The steps that one guess may take. A stand-in can miss the case that ends a template's recursion.
const MAX_GUESS_STEPS: u64 = 50_000;
/// A value that sizes of arrays and of warps usually accept.
const STAND_IN_VALUE: u64 = 32;

/// What the checker has learnt of a name at one place.
#[derive(Clone)]
pub(super) enum Fact<'a> {
    Binds(ScopeId, Entity<'a>),
    /// It was looked for in a scope that has it.
    IsIn(ScopeId, Wanted),
    /// Of its overloads, this one was chosen.
    Means(InstanceId),
}

pub(super) type Log<'a> = Vec<(Name<'a>, Fact<'a>)>;

/// How far each growing list has been gone through.
#[derive(Default)]
struct Progress {
    facts: usize,
    classes: usize,
    instances: usize,
    /// By the position of its name, each function and class that has been checked in some instance.
    checked: FxHashSet<u32>,
}

pub fn survey<'a>(
    unit: &'a Preprocessed,
    (declarations, implicit): (&'a [Declaration<'a>], &'a ImplicitMembers<'a>),
    options: &BuildOptions,
    target: &'a Target,
    (toolkit, job): (Toolkit, Job),
) -> Survey {
    let mut cxx = Cxx::new(unit, implicit, options, target, (toolkit, job));
    (cxx.known.log, cxx.c.scopes.log) = (Some(Vec::new()), Some(Vec::new()));
    cxx.declare_unit(declarations);
    for (request, scope) in std::mem::take(&mut cxx.roots.requests) {
        drop(cxx.quietly(|cxx| cxx.requested(request, scope)));
    }
    let mut progress = Progress::default();
    cxx.check_the_rest(&mut progress, false);
    let (errors, device_errors) = (cxx.count_errors(), cxx.device_errors());
    let (first_guess, real_instances) = (cxx.facts().len(), cxx.known.instances.len());
    progress.facts = 0;
    cxx.check_the_rest(&mut progress, true);
    cxx.restart_guess();
    let redeclarations = cxx.redeclarations(real_instances);
    let log = cxx.known.log.take().unwrap_or_default();
    Survey { errors, device_errors, redeclarations, ..cxx.resolve_names(&log, first_guess) }
}

impl<'a> Cxx<'a> {
    pub(super) fn is_surveying(&self) -> bool {
        self.known.log.is_some()
    }

    pub(super) fn note(&mut self, name: Name<'a>, fact: Fact<'a>) {
        if let Some(log) = &mut self.known.log {
            log.push((name, fact));
        }
    }

    pub(super) fn note_search(&mut self, scope: ScopeId, name: Name<'a>, wanted: Wanted) {
        if self.is_surveying()
            && !name.span.is_none()
            && (name.text == PROBE || self[scope].names.contains_key(name.text))
        {
            self.note(name, Fact::IsIn(scope, wanted));
        }
    }

    fn facts(&self) -> &[(Name<'a>, Fact<'a>)] {
        self.known.log.as_deref().unwrap_or_default()
    }

    fn quietly<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.substituting(|cxx| cxx.outside_functions(ScopeId::GLOBAL, rule))
    }

    fn restart_guess(&mut self) {
        (self.fatal, self.used.steps) = (None, MAX_CHECK_STEPS - MAX_GUESS_STEPS);
    }

    /// What is called comes before what is not, so that a template is checked with the arguments that it really has.
    fn check_the_rest(&mut self, progress: &mut Progress, may_guess: bool) {
        loop {
            if progress.instances < self.known.instances.len() {
                let id = InstanceId(progress.instances as u32);
                progress.instances += 1;
                self.check_if_requested(id, progress);
            } else if progress.classes < self.known.classes.len() {
                progress.classes += 1;
                self.check_class(ClassId(progress.classes as u32 - 1), progress);
            } else if let Some((name, fact)) = self.facts().get(progress.facts).cloned() {
                progress.facts += 1;
                if let (Fact::Binds(scope, entity), false) = (fact, self.is_toolkit(name.span)) {
                    if may_guess {
                        self.restart_guess();
                    }
                    drop(self.quietly(|cxx| cxx.check_entity(name, scope, entity, progress, may_guess)));
                }
            } else {
                return;
            }
        }
    }

    fn check_if_requested(&mut self, id: InstanceId, progress: &mut Progress) {
        let name = self[id].name();
        if self[id].origin.is_some() && !self.is_toolkit(name.span) && !name.span.is_none() && self.fatal.is_none() {
            progress.checked.insert(name.position);
            self.define(id);
            let definition = self.quietly(|cxx| cxx.definition(id));
            progress.checked.extend(definition.map(|it| it.syntax.path.last.name.position));
        }
    }

    fn check_class(&mut self, id: ClassId, progress: &mut Progress) {
        let name = self[id].name;
        if self.is_toolkit(name.span) || self.is_dependent(self[id].ty) || self[id].is_closure {
            return;
        }
        if progress.checked.insert(name.position) || self[id].stage != Stage::Declared {
            drop(self.quietly(|cxx| cxx.complete(id, name.span)));
            // No scope has a constructor, so nothing else would check it.
            for constructor in self[id].constructors.clone() {
                let (name, scope) = (constructor.syntax.path.last.name, constructor.scope);
                self.note(name, Fact::Binds(scope, Entity::Function(constructor)));
            }
        }
    }

    fn check_entity(
        &mut self,
        name: Name<'a>,
        scope: ScopeId,
        entity: Entity<'a>,
        progress: &mut Progress,
        may_guess: bool,
    ) -> Checked {
        match entity {
            Entity::Function(function)
                if (may_guess || !function.is_template()) && progress.checked.insert(name.position) =>
            {
                self.instantiate(function);
            }
            Entity::Bound(Arg::Template(id))
                if may_guess
                    && self[scope].kind != ScopeKind::Bindings
                    && !progress.checked.contains(&self[id].name.position) =>
            {
                self.guess_template(id)?;
            }
            Entity::Alias(alias, scope) => _ = self.alias(alias, scope)?,
            Entity::Variable(variable, scope) => _ = self.static_object(variable, scope)?,
            Entity::Enumerator(id, index) => _ = self.enumerator(id, index, name.span)?,
            Entity::Using(..) => _ = self.find_in(scope, anywhere(name), Wanted::Anything)?,
            _ => {}
        }
        Ok(())
    }

    /// Asks for an instance, which `check_the_rest` then checks.
    fn instantiate(&mut self, function: Declared<'a>) {
        let id = if function.is_specialization() {
            self.root(function).ok()
        } else {
            let given = self.stand_ins(parameters_of(&function.syntax.template), function.scope);
            self.host_instance(function, given, function.syntax.path.last.name.span)
        };
        // It may have been made long ago, as an overload that was not chosen.
        if let Some(id) = id.filter(|_| self.fatal.is_none()) {
            self.define(id);
        }
    }

    fn guess_template(&mut self, id: TemplateId) -> Checked {
        let (name, scope) = (self[id].name, self[id].scope);
        let given =
            self.stand_ins(self.template_parameters(id), scope).into_iter().map_while(|it| it).collect::<Vec<_>>();
        match self[id].kind {
            TemplateKind::Variable { .. } => self.variable_instance(id, &given, name.span).map(drop),
            _ => self.apply_template(id, given, name.span).map(drop),
        }
    }

    fn stand_ins(&mut self, parameters: Parameters<'a>, scope: ScopeId) -> Vec<Option<Arg>> {
        let mut given = Vec::new();
        for parameter in parameters {
            given.push(match &parameter.ty {
                _ if parameter.default.is_some() || parameter.is_pack => None,
                None => Some(Arg::Type(Ty::of(Scalar::Float))),
                Some(ty) => {
                    let ty = self.within(scope, |cxx| cxx.resolve(ty)).map_or(Ty::INT, Ty::plain);
                    Some(Arg::Value(ty, if ty == Ty::BOOL { 1 } else { STAND_IN_VALUE }))
                }
            });
        }
        given
    }

    fn count_errors(&self) -> usize {
        let outcomes = self.known.instances.iter().filter_map(|instance| instance.outcome.as_ref());
        let found = outcomes.flat_map(|outcome| &outcome.diagnostics).chain(self.known.skipped.iter().map(|it| it.0));
        found.filter(|it| it.is_error() && !self.is_toolkit(it.span)).count()
    }

    /// nvcc checks these functions whether or not they are called.
    fn device_errors(&self) -> Vec<Diagnostic> {
        let is_checked_by_nvcc = |it: &&super::Instance| {
            it.declared.has(Flag::Device) && !it.declared.has(Flag::Host) && !self.is_in_template(it.bindings)
        };
        let outcomes = self.known.instances.iter().filter(is_checked_by_nvcc).filter_map(|it| it.outcome.as_ref());
        let errors = outcomes.flat_map(|outcome| &outcome.diagnostics);
        let mut errors: Vec<_> = errors.filter(|it| it.is_error() && !self.is_toolkit(it.span)).cloned().collect();
        errors.iter_mut().for_each(|error| error.notes.retain(|&(span, _)| !self.is_toolkit(span)));
        errors
    }
}
