//! Chooses among the partial and explicit specialisations of a class or variable template.

use super::deduce::Deduction;
use super::template::{Parameters, Specialization, TemplateKind, flattened, parameters_of};
use super::{Arg, Checked, ClassId, Cxx, Entity, Kind, ScopeId, ScopeKind, TemplateId, error};
use crate::opencl::cxx::syntax::*;
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// Gives an instance of a class template the definition that fits it best, if there is one.
    pub(super) fn choose_definition(&mut self, class: ClassId) -> Checked {
        let Some((id, arguments)) = self[class].template.clone() else { return Ok(()) };
        let TemplateKind::Class { declarations, specializations } = &self[id].kind else { return Ok(()) };
        let (primary, span) = (declarations.iter().copied().find(|it| it.members.is_some()), self[id].name.span);
        let defined: Vec<_> = specializations.iter().copied().filter(|(it, _)| it.members.is_some()).collect();
        let patterns = defined.iter().map(|&(it, scope)| Specialization::new(&it.template, &it.path.last, scope));
        let (syntax, bindings) = match (self.best_specialization(id, patterns.collect(), &arguments, span)?, primary) {
            (Some((index, scope)), _) => (defined[index].0, scope),
            (None, Some(primary)) => {
                let given = arguments.iter().cloned().map(Some).collect();
                (primary, self.bind_arguments(parameters_of(&primary.template), given, self[id].scope, span)?.0)
            }
            (None, None) => return Ok(()),
        };
        let scope = self[class].scope;
        (self[scope].parent, self[class].syntax) = (Some(bindings), Some(syntax));
        Ok(())
    }

    /// The index of the most specialised one that matches, with its bindings.
    #[inline(never)]
    pub(super) fn best_specialization(
        &mut self,
        id: TemplateId,
        all: Vec<Specialization<'a>>,
        arguments: &[Arg],
        span: Span,
    ) -> Checked<Option<(usize, ScopeId)>> {
        let matching = all
            .iter()
            .enumerate()
            .filter_map(|(index, &it)| Some((index, self.match_specialization(id, it, arguments)?)));
        let matching: Vec<_> = matching.collect();
        self.count_step(span)?;
        let mut beats =
            |a: usize, b: usize| a == b || all[a].parameters.is_empty() || self.is_as_specialized(all[a], all[b]);
        match matching.iter().find(|&&(own, _)| matching.iter().all(|&(other, _)| beats(own, other))) {
            None if !matching.is_empty() => {
                Err(error(span, format!("several specializations of '{}' match", self[id].name.text)))
            }
            best => Ok(best.copied()),
        }
    }

    /// The scope that binds its parameters, if it matches.
    pub(super) fn match_specialization(
        &mut self,
        id: TemplateId,
        own: Specialization<'a>,
        arguments: &[Arg],
    ) -> Option<ScopeId> {
        let span = self[id].name.span;
        let attempt = |cxx: &mut Self| {
            let mut deduction = Deduction::new(own.parameters);
            cxx.within(own.scope, |cxx| cxx.deduce_arguments(&mut deduction, own.arguments, &flattened(arguments)))
                .then_some(())?;
            let (scope, _) = cxx.bind_arguments(own.parameters, deduction.found, own.scope, span).ok()?;
            let written = cxx.within(scope, |cxx| cxx.template_arguments(own.arguments)).ok()?;
            (*cxx.bind_template(id, &written, span).ok()?.1 == *arguments).then_some(scope)
        };
        self.substituting(attempt)
    }

    /// A scope in which each parameter stands for itself.
    pub(super) fn placeholders(&mut self, parameters: Parameters<'a>, parent: ScopeId) -> ScopeId {
        let scope = self.new_scope(parent, ScopeKind::Bindings);
        for (index, parameter) in (0..).zip(parameters) {
            let own = if parameter.ty.is_some() {
                Arg::Parameter(index)
            } else {
                Arg::Type(self.intern(Kind::Parameter(index)))
            };
            self.bind(
                scope,
                parameter.name,
                Entity::Bound(if parameter.is_pack { Arg::Pack([own].into()) } else { own }),
            );
        }
        scope
    }

    /// Whether `b` matches whatever `a` does.
    fn is_as_specialized(&mut self, a: Specialization<'a>, b: Specialization<'a>) -> bool {
        let has_pack = |it: Specialization| matches!(it.arguments.last(), Some(Argument::Expansion(..)));
        if has_pack(a) && !has_pack(b) {
            return false;
        }
        let (scope, mut arguments) = (self.placeholders(a.parameters, a.scope), Vec::new());
        for argument in a.arguments {
            let checked = self
                .substituting(|cxx| cxx.within(scope, |cxx| cxx.template_arguments(std::slice::from_ref(argument))));
            arguments.extend(checked.unwrap_or(vec![Arg::Parameter(u32::MAX)]));
        }
        self.within(b.scope, |cxx| {
            cxx.deduce_arguments(&mut Deduction::for_ordering(b.parameters), b.arguments, &arguments)
        })
    }
}
