//! Reads the log: which declaration each name found, and which declarations are of one thing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::scope::Wanted;
use super::super::template::TemplateKind;
use super::super::{ClassId, Cxx, Declared, Entity, InstanceId, ScopeId, ScopeKind};
use super::Fact;
use crate::opencl::check::survey::Fact as LabelFact;
use crate::opencl::cxx::syntax::Name;
use crate::source::Span;
use crate::survey::{Declaration, Kind, PROBE, Probed, Reach, Survey};

/// How many lambdas' captures and `using` declarations a name is followed through.
const MAX_ALIASES: usize = 16;

type Entry<'a> = (Name<'a>, Fact<'a>);

/// The log, by what it is searched for. Each number is an index into it.
struct Tables<'l, 'a> {
    log: &'l [Entry<'a>],
    bindings: FxHashMap<(ScopeId, &'a str), Vec<usize>>,
    /// By the place of a name, the bindings that it found.
    found: FxHashMap<Span, Vec<usize>>,
}

impl<'a> Cxx<'a> {
    /// The facts from `first_guess` on come from stand-ins.
    pub(super) fn resolve_names(&mut self, log: &[Entry<'a>], first_guess: usize) -> Survey {
        let tables = self.tables(log, first_guess);
        let mut survey = Survey::default();
        let mut chosen = FxHashMap::<Span, Vec<Name>>::default();
        for (name, fact) in &log[..first_guess] {
            if let Fact::Means(id) = *fact
                && self[id].name().text == name.text
            {
                chosen.entry(name.span).or_default().push(self[id].name());
            }
        }
        let declares = |&index: &usize| !self.is_alias(&tables, index);
        let declared: FxHashSet<Span> =
            tables.bindings.values().flatten().filter(|it| declares(it)).map(|&it| log[it].0.span).collect();
        for (&span, found) in tables.found.iter().filter(|(span, _)| !declared.contains(span)) {
            // One place may have several names: a range's also has the `begin` and `end` that its loop calls.
            let chosen = chosen.remove(&span).unwrap_or_default();
            let is_open = |&index: &usize| chosen.iter().all(|it| it.text != log[index].0.text);
            let open: Vec<usize> = found.iter().copied().filter(is_open).collect();
            let mut meanings = chosen.iter().map(|it| it.span).collect();
            self.add_meanings(&tables, &open, MAX_ALIASES, &mut meanings);
            let is_ours = |meaning: &Span| self.is_toolkit(*meaning) && self.is_toolkit(span);
            survey.uses.extend(meanings.into_iter().filter(|it| !is_ours(it)).map(|meaning| (span, meaning)));
        }
        let used: FxHashSet<Span> = survey.uses.iter().map(|&(_, meaning)| meaning).collect();
        let mut described = FxHashSet::default();
        for (index, (name, fact)) in log.iter().enumerate() {
            if let Fact::Binds(scope, entity) = fact
                && is_identifier(name.text)
                && (!self.is_toolkit(name.span) || used.contains(&name.span))
                && !self.is_alias(&tables, index)
                && (described.insert(name.span) || index < first_guess)
            {
                survey.declarations.push(self.describe_entity(*name, *scope, entity, index >= first_guess));
            }
        }
        // Definitions outside a class, specialisations and `extern` variables are in no scope.
        let kinds: FxHashMap<Span, usize> = survey.declarations.iter().map(|it| it.span).zip(0..).collect();
        for (other, known) in self.unbound_declarations() {
            if let Some(&like) = kinds.get(&known).filter(|_| described.insert(other)) {
                let Declaration { name, kind, reach, .. } = &survey.declarations[like];
                survey.declarations.push(Declaration::new(name, other, *kind, *reach));
            }
        }
        for (name, fact) in self.c.scopes.log.iter().flatten() {
            let label = Declaration::new(self.c.text(name.symbol), name.span, Kind::Label, Reach::Local);
            survey.declarations.extend(matches!(fact, LabelFact::Label).then_some(label));
        }
        survey.probed = self.probed(&tables);
        survey
    }

    fn tables<'l>(&self, log: &'l [Entry<'a>], first_guess: usize) -> Tables<'l, 'a> {
        let mut tables = Tables { log, bindings: FxHashMap::default(), found: FxHashMap::default() };
        for (index, (name, fact)) in log.iter().enumerate() {
            if let Fact::Binds(scope, _) = fact {
                tables.bindings.entry((*scope, name.text)).or_default().push(index);
            }
        }
        let (mut seen, mut is_real) = (FxHashSet::default(), FxHashSet::default());
        for (index, (name, fact)) in log.iter().enumerate() {
            let Fact::IsIn(scope, wanted) = *fact else { continue };
            let is_needless_guess = index >= first_guess && is_real.contains(&name.span);
            if !is_identifier(name.text) || is_needless_guess || !seen.insert((name.span, name.text, scope)) {
                continue;
            }
            let visible = self.visible(&tables, scope, *name, wanted);
            if !visible.is_empty() {
                is_real.extend((index < first_guess).then_some(name.span));
                tables.found.entry(name.span).or_default().extend(visible);
            }
        }
        tables
    }

    /// As `collect` chooses: every function, or else the last binding.
    fn visible(&self, tables: &Tables<'_, 'a>, scope: ScopeId, name: Name<'a>, wanted: Wanted) -> Vec<usize> {
        let mut visible = Vec::new();
        let is_function =
            |index: usize| matches!(tables.log[index].1, Fact::Binds(_, Entity::Function(_) | Entity::Using(..)));
        for &index in tables.bindings.get(&(scope, name.text)).into_iter().flatten() {
            let (declared, Fact::Binds(_, entity)) = &tables.log[index] else { continue };
            if self.visible_from(scope, *declared) <= name.position && entity.is(wanted) {
                if !(is_function(index) && visible.first().is_some_and(|&first| is_function(first))) {
                    visible.clear();
                }
                visible.push(index);
            }
        }
        visible
    }

    /// Whether a binding only stands for another: a `using`, a lambda's capture, or an element of a pack.
    fn is_alias(&self, tables: &Tables<'_, 'a>, index: usize) -> bool {
        let (name, Fact::Binds(scope, entity)) = &tables.log[index] else { return false };
        let is_capture = self.class_of_scope(*scope).is_some_and(|class| self[class].is_closure);
        let is_element = self[*scope].kind == ScopeKind::Bindings && name.position == u32::MAX;
        matches!(entity, Entity::Using(..)) || is_element || (is_capture && tables.found.contains_key(&name.span))
    }

    fn add_meanings(&self, tables: &Tables<'_, 'a>, found: &[usize], depth: usize, meanings: &mut Vec<Span>) {
        let mut followed = Vec::new();
        for &index in found {
            let span = tables.log[index].0.span;
            if !self.is_alias(tables, index) {
                meanings.extend((!meanings.contains(&span)).then_some(span));
            } else if let Some(further) = tables.found.get(&span).filter(|_| depth > 0 && !followed.contains(&span)) {
                followed.push(span);
                let others: Vec<usize> = further.iter().copied().filter(|&it| tables.log[it].0.span != span).collect();
                self.add_meanings(tables, &others, depth - 1, meanings);
            }
        }
    }

    fn probed(&mut self, tables: &Tables<'_, 'a>) -> Option<Probed> {
        let mut scopes = Vec::new();
        for (name, fact) in tables.log {
            match *fact {
                Fact::IsIn(scope, _) if name.text == PROBE && !scopes.contains(&scope) => scopes.push(scope),
                _ => {}
            }
        }
        let namespace = match self[*scopes.last()?].kind {
            ScopeKind::Namespace(_) => Some(self.scope_name(*scopes.last()?)),
            _ => None,
        };
        let mut members = Vec::new();
        for (name, fact) in tables.log.iter().filter(|(name, _)| is_identifier(name.text)) {
            if let Fact::Binds(scope, entity) = fact
                && scopes.contains(scope)
                && self.class_of_scope(*scope).is_none_or(|class| self[class].name.text != name.text)
            {
                members.push(self.describe_entity(*name, *scope, entity, false));
            }
        }
        Some(Probed { members, lanes: 0, namespace })
    }

    /// Each declaration that no scope holds, with one of the same thing that a scope does.
    fn unbound_declarations(&mut self) -> Vec<(Span, Span)> {
        let mut pairs = Vec::new();
        for class in &self.known.classes {
            pairs.extend(
                class
                    .syntax
                    .map(|syntax| syntax.path.last.name)
                    .filter(|it| !it.text.is_empty())
                    .map(|it| (it.span, class.name.span)),
            );
        }
        for template in &self.known.templates {
            if let TemplateKind::Class { declarations, specializations } = &template.kind {
                let all = declarations.iter().chain(specializations.iter().map(|(class, _)| class));
                pairs.extend(all.map(|class| (class.path.last.name.span, template.name.span)));
            }
        }
        for id in self.users_instances(self.known.instances.len()) {
            if self[id].outcome.is_some()
                && let Some(definition) = self.quietly(|cxx| cxx.definition(id))
            {
                pairs.push((definition.syntax.path.last.name.span, self[id].name().span));
            }
        }
        pairs.retain(|(other, known)| other != known);
        pairs
    }

    fn users_instances(&self, count: usize) -> Vec<InstanceId> {
        let is_users = |&id: &InstanceId| is_identifier(self[id].name().text) && !self.is_toolkit(self[id].name().span);
        (0..count as u32).map(InstanceId).filter(is_users).collect()
    }

    /// The instances from `real_instances` on are guesses, which may make two overloads look alike.
    pub(super) fn redeclarations(&mut self, real_instances: usize) -> Vec<(Span, Span)> {
        let mut pairs = self.unbound_declarations();
        let mut compared = FxHashSet::default();
        for id in self.users_instances(self.known.instances.len()) {
            let (own, span) = (self[id].declared, self[id].name().span);
            if !compared.insert(span) {
                continue;
            }
            self.restart_guess();
            let has_types = self[id].parameters.len() >= own.syntax.signature.parameters.len();
            for other in self.siblings(id).into_iter().filter(|other| *other != own && !own.is_defined()) {
                let is_same = if has_types && (id.0 as usize) < real_instances {
                    self.quietly(|cxx| cxx.same_function(id, other)).is_some()
                } else {
                    shape(own) == shape(other)
                };
                pairs.extend(is_same.then_some((span, other.syntax.path.last.name.span)));
            }
            if let Some(class) = self.class_of_scope(own.scope).filter(|&class| self[class].is_polymorphic) {
                pairs.extend(self.overridden(class, own).into_iter().map(|base| (span, base)));
            }
        }
        pairs
    }

    /// The methods of the bases that `method` may override.
    fn overridden(&mut self, class: ClassId, method: Declared<'a>) -> Vec<Span> {
        let (name, mut spans) = (method.syntax.path.last.name, Vec::new());
        for base in self[class].bases() {
            let inherited = self.quietly(|cxx| cxx.methods(base.class, name.text, Span::NONE)).unwrap_or_default();
            let alike = inherited.into_iter().filter(|other| shape(*other) == shape(method));
            spans.extend(alike.map(|other| other.syntax.path.last.name.span));
        }
        spans
    }
}

/// What two declarations of one function have in common, where their types are unknown.
fn shape(function: Declared) -> (Option<usize>, usize) {
    (function.syntax.template.as_ref().map(Vec::len), function.syntax.signature.parameters.len())
}

/// Operators, constructors and a lambda's `auto` have names too.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !name.contains(':')
        && !matches!(name, "this" | "auto" | "new" | "delete")
}
