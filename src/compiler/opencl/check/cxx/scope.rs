//! Scopes, and looking names up in them. A scope outlives its block, since a lambda's body is checked later.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Arg, Checked, ClassId, Cxx, Declared, EnumId, Fact, Kind, Object, ScopeId, Ty, site};
use crate::opencl::cxx::syntax::{Alias, Name, Path, Variable};
use crate::source::Span;

impl ScopeId {
    pub const GLOBAL: ScopeId = ScopeId(0);
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScopeKind<'a> {
    Namespace(&'a str),
    Class(ClassId),
    Enumeration,
    /// A template's parameters.
    Bindings,
    Block,
}

/// What a name means.
#[derive(Clone)]
pub(super) enum Entity<'a> {
    Namespace(ScopeId),
    /// A class, enumeration or template, or what a template's parameter stands for.
    Bound(Arg),
    Alias(&'a Alias<'a>, ScopeId),
    /// Lookup replaces it with what it names.
    Using(&'a Path<'a>, ScopeId),
    /// One of a namespace or class, which is not checked yet.
    Variable(&'a Variable<'a>, ScopeId),
    Local(Object),
    /// The elements of a function's parameter pack, or of a lambda's capture of one.
    Locals(Rc<[Entity<'a>]>),
    /// A name of a structured binding: the object, and the index of its field or element.
    Part(Object, usize),
    Field(ClassId, usize),
    Enumerator(EnumId, usize),
    Function(Declared<'a>),
    /// Its declaration has an error.
    Failed,
}

/// One entity, or any number of functions.
pub(super) type Found<'a> = SmallVec<[Entity<'a>; 1]>;

pub(super) struct Scope<'a> {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind<'a>,
    /// Each entity has the position of the token from which it is visible.
    pub names: FxHashMap<&'a str, SmallVec<[(Entity<'a>, u32); 1]>>,
    /// The namespaces whose names are visible here: inline ones, and those of `using namespace`.
    pub used: Vec<ScopeId>,
}

impl<'a> Scope<'a> {
    pub fn new(parent: Option<ScopeId>, kind: ScopeKind<'a>) -> Self {
        Self { parent, kind, names: FxHashMap::default(), used: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Anything,
    /// What may stand before `::` or after `struct`.
    Scope,
}

impl Entity<'_> {
    pub fn is(&self, wanted: Wanted) -> bool {
        let is_scope = || matches!(self, Entity::Namespace(_) | Entity::Alias(..) | Entity::Using(..) | Entity::Failed);
        wanted == Wanted::Anything || is_scope() || matches!(self, Entity::Bound(it) if !matches!(it, Arg::Value(..)))
    }
}

/// The same name, as if it were used after everything.
pub(super) fn anywhere(name: Name) -> Name {
    Name { position: u32::MAX, ..name }
}

impl<'a> Cxx<'a> {
    pub(super) fn new_scope(&mut self, parent: ScopeId, kind: ScopeKind<'a>) -> ScopeId {
        self.scopes.push(Scope::new(Some(parent), kind));
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub(super) fn in_block<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.new_scope(self.scope, ScopeKind::Block);
        self.within(block, rule)
    }

    /// From `scope` outwards.
    pub(super) fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    pub(super) fn namespace_around(&self, scope: ScopeId) -> ScopeId {
        self.enclosing(scope).find(|&it| matches!(self[it].kind, ScopeKind::Namespace(_))).unwrap_or(ScopeId::GLOBAL)
    }

    pub(super) fn is_in_template(&self, scope: ScopeId) -> bool {
        self.enclosing(scope).any(|scope| self[scope].kind == ScopeKind::Bindings)
    }

    /// The position from which `name` is visible, if `scope` declares it.
    pub(super) fn visible_from(&self, scope: ScopeId, name: Name) -> u32 {
        let is_ordered = match self[scope].kind {
            ScopeKind::Namespace(_) => !self.is_toolkit(name.span),
            kind => kind == ScopeKind::Block,
        };
        if is_ordered { name.position } else { 0 }
    }

    pub(super) fn bind(&mut self, scope: ScopeId, name: Name<'a>, entity: Entity<'a>) {
        if name.text.is_empty() {
            return;
        }
        if self.is_surveying() {
            self.note(name, Fact::Binds(scope, entity.clone()));
        }
        self.mark_binding(scope, name, &entity);
        let from = self.visible_from(scope, name);
        self[scope].names.entry(name.text).or_default().push((entity, from));
    }

    /// The last entity of this name that `scope` itself declares.
    pub(super) fn declared_in(&self, scope: ScopeId, name: &str) -> Option<&Entity<'a>> {
        self[scope].names.get(name)?.last().map(|(entity, _)| entity)
    }

    /// Adds what `scope` itself declares. Anything but a function replaces what came before it.
    fn collect(&mut self, scope: ScopeId, name: Name<'a>, wanted: Wanted, found: &mut Found<'a>) -> Checked {
        self.note_search(scope, name, wanted);
        let Some(entries) = self[scope].names.get(name.text) else { return Ok(()) };
        let visible = entries.iter().filter(|(entity, from)| *from <= name.position && entity.is(wanted));
        let visible: Found = visible.map(|(entity, _)| entity.clone()).collect();
        self.used.steps += visible.len() as u64 / 16;
        let mut add = |entity: Entity<'a>| {
            if !matches!((&entity, found.first()), (Entity::Function(_), Some(Entity::Function(_)))) {
                found.clear();
            }
            found.push(entity);
        };
        for entity in visible {
            match entity {
                Entity::Using(path, scope) => {
                    self.named_by_using(path, scope).into_iter().filter(|it| it.is(wanted)).for_each(&mut add)
                }
                entity => add(entity),
            }
        }
        Ok(())
    }

    /// Nothing if the path is unknown, as in `using std::cout`, or leads back here.
    fn named_by_using(&mut self, path: &'a Path<'a>, scope: ScopeId) -> Found<'a> {
        let found = self.check_once(site(path, scope), path.last.name, |cxx| cxx.find_path(path, Wanted::Anything));
        found.unwrap_or_default()
    }

    /// Adds the namespaces that `scope` uses, and those that they use.
    fn add_used(&self, scope: ScopeId, used: &mut Vec<ScopeId>) {
        let (mut next, mut current) = (used.len(), Some(scope));
        while let Some(scope) = current {
            for &namespace in &self[scope].used {
                if !used.contains(&namespace) {
                    used.push(namespace);
                }
            }
            current = used.get(next).copied();
            next += 1;
        }
    }

    /// Unqualified lookup, from the current scope.
    pub(super) fn find(&mut self, name: Name<'a>, wanted: Wanted) -> Checked<Found<'a>> {
        self.find_among(name, wanted, true)
    }

    fn find_among(&mut self, name: Name<'a>, wanted: Wanted, has_members: bool) -> Checked<Found<'a>> {
        let (mut found, mut used, mut next) = (Found::new(), Vec::new(), Some(self.scope));
        while let Some(scope) = next {
            self.add_used(scope, &mut used);
            match self[scope].kind {
                ScopeKind::Class(_) if !has_members => {}
                ScopeKind::Class(class) => found = self.find_member(class, name, wanted, false)?,
                ScopeKind::Namespace(_) => {
                    // The names of a used namespace appear in the nearest one that encloses both it and the use.
                    for &namespace in &used {
                        if self.enclosing(namespace).any(|outer| outer == scope) {
                            self.collect(namespace, name, wanted, &mut found)?;
                        }
                    }
                    self.collect(scope, name, wanted, &mut found)?;
                }
                _ => self.collect(scope, name, wanted, &mut found)?,
            }
            if !found.is_empty() {
                break;
            }
            next = self[scope].parent;
        }
        Ok(found)
    }

    /// The same for an operator, which passes over the members of classes.
    pub(super) fn find_operator(&mut self, name: Name<'a>) -> Checked<Found<'a>> {
        self.find_among(name, Wanted::Anything, false)
    }

    /// Lookup of `scope::name`.
    pub(super) fn find_in(&mut self, scope: ScopeId, name: Name<'a>, wanted: Wanted) -> Checked<Found<'a>> {
        if let ScopeKind::Class(class) = self[scope].kind {
            return self.find_member(class, name, wanted, true);
        }
        let (mut found, mut used) = (Found::new(), Vec::new());
        self.add_used(scope, &mut used);
        // The toolkit does not see the user's declarations, which may hide its own.
        let name = if self.is_toolkit(name.span) { name } else { anywhere(name) };
        used.into_iter().chain([scope]).try_for_each(|scope| self.collect(scope, name, wanted, &mut found))?;
        Ok(found)
    }

    /// An unqualified name is not looked for in the bases that depend on a template's parameters.
    pub(super) fn find_member(
        &mut self,
        class: ClassId,
        name: Name<'a>,
        wanted: Wanted,
        is_qualified: bool,
    ) -> Checked<Found<'a>> {
        let mut found = Found::new();
        self.collect(self[class].scope, name, wanted, &mut found)?;
        for index in 0..self[class].parts.len() {
            let part = self[class].parts[index];
            if found.is_empty() && (is_qualified || !part.is_dependent) {
                found = self.nested(name.span, |cxx| cxx.find_member(part.class, name, wanted, true))?;
            }
        }
        Ok(found)
    }

    /// Argument-dependent lookup: adds the functions of the namespaces that `types` belong to.
    pub(super) fn find_associated(
        &mut self,
        name: Name<'a>,
        mut types: Vec<Ty>,
        functions: &mut Vec<Declared<'a>>,
    ) -> Checked {
        let (mut namespaces, mut next) = (Vec::new(), 0);
        while let Some(&ty) = types.get(next) {
            next += 1;
            let mut inner = Vec::new();
            match self.kind(ty) {
                Kind::Pointer(to) | Kind::Array(to, _) => inner.push(to),
                Kind::Enumeration(id) => namespaces.push(self.namespace_around(self[id].parent)),
                Kind::Class(id) => {
                    namespaces.push(self.namespace_around(self[id].parent));
                    // Opening a class declares its friends. One that cannot be opened has none.
                    if self.open(id, name.span).is_ok() {
                        inner.extend(self[id].parts.iter().map(|part| self[part.class].ty));
                    }
                    for argument in self[id].arguments().iter() {
                        argument.add_types(&mut inner);
                    }
                }
                _ => {}
            }
            inner.retain(|ty| !types.contains(ty));
            types.extend(inner);
        }
        namespaces.dedup();
        for namespace in namespaces {
            for entity in self.find_in(namespace, anywhere(name), Wanted::Anything)? {
                match entity {
                    Entity::Function(function) if !functions.contains(&function) => functions.push(function),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The scope that holds the members of a class or enumeration.
    pub(super) fn scope_of(&mut self, ty: Ty, span: Span) -> Checked<ScopeId> {
        match self.kind(ty) {
            Kind::Class(id) => self.open(id, span).map(|()| self[id].scope),
            Kind::Enumeration(id) => Ok(self[id].scope),
            _ => Err(super::error(span, format!("{} is not a class, namespace or enumeration", self.describe(ty)))),
        }
    }
}
