//! Ties the declarations of one function together: prototypes, definitions outside a class, and specialisations.

use super::name::functions_among;
use super::scope::Wanted;
use super::template::{Specialization, parameters_of};
use super::{Args, Checked, Cxx, Declared, Entity, InstanceId, Overloads, ScopeId, ScopeKind, error, site};
use crate::opencl::cxx::syntax::*;
use crate::source::Span;

impl<'a> Cxx<'a> {
    /// The instance of the definition, if `id` is that of a prototype in a namespace.
    pub(super) fn canonical(&mut self, id: InstanceId) -> InstanceId {
        if let Some(canonical) = self[id].canonical {
            return canonical;
        }
        let own = self[id].declared;
        let mut others =
            if own.is_defined() || self.class_of_scope(own.scope).is_some() { Vec::new() } else { self.siblings(id) };
        others.retain(|other| other.is_defined());
        // The user's definition comes after the toolkit's.
        let canonical = others.into_iter().rev().find_map(|other| self.same_function(id, other)).unwrap_or(id);
        self[canonical].is_device |= self[id].is_device && !self.is_toolkit(self[id].name().span);
        self[canonical].is_host |= own.has(Flag::Host);
        self[id].canonical = Some(canonical);
        canonical
    }

    /// The declarations of the same name in the same scope.
    pub(super) fn siblings(&self, id: InstanceId) -> Vec<Declared<'a>> {
        let entries = self[self[id].declared.scope].names.get(self[id].name().text).into_iter().flatten();
        entries
            .filter_map(|(entity, _)| if let Entity::Function(other) = entity { Some(*other) } else { None })
            .collect()
    }

    /// The instance of `other`, if that declares the same function.
    pub(super) fn same_function(&mut self, id: InstanceId, other: Declared<'a>) -> Option<InstanceId> {
        let (own, given) = (self[id].declared.syntax, Vec::from_iter(self[id].arguments.iter().cloned().map(Some)));
        let shape = |it: &Function| {
            (it.template.as_ref().map(Vec::len), it.signature.parameters.len(), it.signature.qualifiers)
        };
        (shape(own) == shape(other.syntax)).then_some(())?;
        let other = self.substituting(|cxx| cxx.instance(other, given, own.path.last.name.span)).ok()?;
        (self[other].parameters == self[id].parameters && self[other].result == self[id].result).then_some(other)
    }

    /// The declaration that has the body of `id`, with the scope to check that in.
    pub(super) fn definition(&mut self, id: InstanceId) -> Option<Declared<'a>> {
        let own = self[id].declared;
        let outside =
            self.known.outside_members.get(self[id].name().text).filter(|_| self.class_of_scope(own.scope).is_some());
        let mut outside = outside.cloned().unwrap_or_default();
        outside.retain(Declared::is_defined);
        if own.is_template() {
            let all = self.siblings(id).into_iter().chain(outside.iter().copied());
            for other in all.filter(|other| other.is_specialization() && other.is_defined()).collect::<Vec<_>>() {
                if self.specialized(other) == Ok(id) {
                    return Some(Declared { scope: own.scope, ..other });
                }
            }
        }
        // A definition for one instance of the class comes before that for any.
        clscope_base::sort::sort_by_key(&mut outside, |it| parameters_of(&it.syntax.class_template).len());
        let outside = outside.into_iter().find_map(|other| self.substituting(|cxx| cxx.member_definition(id, other)));
        outside.or(own.is_defined().then_some(Declared { scope: self[id].bindings, ..own }))
    }

    /// If `path`, which is written in `outside`, names a member of `members`, the scope to check its definition in. That
    /// binds the `parameters` that the definition gives the class's template.
    pub(super) fn scope_for_outside(
        &mut self,
        members: ScopeId,
        parameters: &'a Template<'a>,
        path: &'a Path<'a>,
        outside: ScopeId,
    ) -> Option<ScopeId> {
        let (mut bindings, mut scope) = (outside, members);
        if !parameters_of(parameters).is_empty() {
            let qualifier = path.qualifiers.iter().find(|segment| segment.arguments.is_some())?;
            let is_named = |&class: &super::ClassId| self[class].name.text == qualifier.name.text;
            let class = self.enclosing(members).find_map(|scope| self.class_of_scope(scope).filter(is_named))?;
            let (template, arguments) = self[class].template.clone()?;
            bindings =
                self.match_specialization(template, Specialization::new(parameters, qualifier, outside), &arguments)?;
            scope = self.new_scope(members, ScopeKind::Bindings);
            self[scope].names = self[bindings].names.clone();
        }
        (self.substituting(|cxx| cxx.within(bindings, |cxx| cxx.qualifier_of(path))) == Ok(Some(members)))
            .then_some(scope)
    }

    /// `other`, if it defines the member `id` outside its class.
    fn member_definition(&mut self, id: InstanceId, other: Declared<'a>) -> Option<Declared<'a>> {
        let (members, syntax) = (self[id].declared.scope, other.syntax);
        let mut scope = self.scope_for_outside(members, &syntax.class_template, &syntax.path, other.scope)?;
        let given = self[id].arguments.iter().cloned().map(Some).collect::<Vec<_>>();
        (given.len() == parameters_of(&syntax.template).len() && !other.is_specialization()).then_some(())?;
        if !given.is_empty() {
            scope = self.bind_arguments(parameters_of(&syntax.template), given, scope, Span::NONE).ok()?.0;
        }
        let (parameters, result) =
            self.outside_functions(scope, |cxx| cxx.resolve_signature(&syntax.signature)).ok()?;
        let is_same = parameters == self[id].parameters
            && syntax.signature.qualifiers == self[id].declared.syntax.signature.qualifiers;
        (is_same && (self[id].name().text != CONVERSION || result == self[id].result))
            .then_some(Declared { syntax, scope })
    }

    /// The instance that an explicit specialisation or instantiation names.
    pub(super) fn specialized(&mut self, Declared { syntax, scope }: Declared<'a>) -> Checked<InstanceId> {
        let (key, name) = ((site(syntax, scope), Args::default()), syntax.path.last.name);
        if let Some(&id) = self.known.instance_ids.get(&key) {
            return Ok(id);
        }
        let id = self.outside_functions(scope, |cxx| {
            let candidates = functions_among(cxx.find_path(&syntax.path, Wanted::Anything)?);
            let arguments = syntax.path.last.arguments.as_ref().map(|it| cxx.template_arguments(it)).transpose()?;
            let inner = cxx.qualifier_of(&syntax.path)?.unwrap_or(scope);
            let (parameters, result) = cxx.within(inner, |cxx| cxx.resolve_signature(&syntax.signature))?;
            let templates = candidates
                .into_iter()
                .filter(|it| it.is_template() && it.syntax.signature.qualifiers == syntax.signature.qualifiers);
            let functions =
                Overloads { arguments: arguments.map(Args::from), ..Overloads::new(name, templates.collect(), None) };
            let found = cxx.function_of_type(&functions, &parameters, result);
            found.ok_or_else(|| error(name.span, format!("this matches no template named '{}'", name.text)))
        })?;
        self.known.instance_ids.insert(key, id);
        Ok(id)
    }
}
