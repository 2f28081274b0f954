//! Functions. An *instance* is a declaration with its template arguments, if it has any, and its types resolved.

use std::rc::Rc;

use super::deduce::Deduction;
use super::define::Outcome;
use super::name::functions_among;
use super::scope::Wanted;
use super::template::{Specialization, distribute, parameters_of};
use super::{Arg, Args, Checked, Cxx, Entity, InstanceId, Origin, Overloads, ScopeId, ScopeKind, Ty, Value};
use super::{error, site};
use crate::opencl::cxx::syntax::*;
use crate::opencl::tree::FunctionId;
use crate::source::Span;

/// A function's declaration, with the scope in which its types and body are checked.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub syntax: &'a Function<'a>,
    pub scope: ScopeId,
}

impl PartialEq for Declared<'_> {
    fn eq(&self, other: &Self) -> bool {
        site(self.syntax, self.scope) == site(other.syntax, other.scope)
    }
}

impl Declared<'_> {
    pub fn is_template(&self) -> bool {
        !parameters_of(&self.syntax.template).is_empty()
    }

    /// `template <> …`.
    pub fn is_specialization(&self) -> bool {
        self.syntax.template.is_some() && !self.is_template()
    }

    pub fn is_defined(&self) -> bool {
        matches!(self.syntax.body, Body::Defined(_))
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.syntax.specifiers.has(flag)
    }
}

pub(super) struct Instance<'a> {
    pub declared: Declared<'a>,
    /// The scope that binds its template's parameters, or else that of its declaration.
    pub bindings: ScopeId,
    pub arguments: Args,
    pub parameters: Rc<[Ty]>,
    /// `None` until the body has decided an `auto`.
    pub result: Option<Ty>,
    /// The type of `*this`.
    pub object: Option<Ty>,
    pub is_device: bool,
    /// The instance that stands for all declarations of this function, once that has been looked for.
    canonical: Option<InstanceId>,
    pub lowered: Option<FunctionId>,
    pub origin: Option<Rc<Origin>>,
    /// Present from when its body begins to be checked.
    pub outcome: Option<Outcome>,
}

impl<'a> Instance<'a> {
    pub fn name(&self) -> Name<'a> {
        self.declared.syntax.path.last.name
    }
}

impl<'a> Cxx<'a> {
    /// `given` has an entry for each of the template's parameters.
    pub(super) fn instance(
        &mut self,
        declared: Declared<'a>,
        given: Vec<Option<Arg>>,
        span: Span,
    ) -> Checked<InstanceId> {
        let Declared { syntax, scope } = declared;
        let key = given.iter().cloned().collect::<Option<Args>>().map(|arguments| (site(syntax, scope), arguments));
        if let Some(&id) = key.as_ref().and_then(|key| self.known.instance_ids.get(key)) {
            return Ok(id);
        }
        let id = self.nested(span, |cxx| {
            cxx.outside_functions(scope, |cxx| {
                let (bindings, arguments) = match declared.is_template() {
                    true => cxx.bind_arguments(parameters_of(&syntax.template), given, scope, span)?,
                    false => (scope, Args::default()),
                };
                let key = (site(syntax, scope), arguments.clone());
                if let Some(&id) = cxx.known.instance_ids.get(&key) {
                    return Ok(id);
                }
                let types = cxx.within(bindings, |cxx| cxx.resolve_signature(&syntax.signature))?;
                let id = cxx.add_instance(declared, bindings, arguments, types);
                Ok(*cxx.known.instance_ids.entry(key).or_insert(id))
            })
        })?;
        self.known.instance_ids.extend(key.map(|key| (key, id)));
        Ok(id)
    }

    /// An instance of a host function, to search for launches. If its types are unknown, no call can find it.
    pub(super) fn host_instance(
        &mut self,
        declared: Declared<'a>,
        given: Vec<Option<Arg>>,
        span: Span,
    ) -> Option<InstanceId> {
        let id = self.substituting(|cxx| cxx.instance(declared, given.clone(), span)).ok().or_else(|| {
            let parameters = parameters_of(&declared.syntax.template);
            let (bindings, arguments) = self.bind_arguments(parameters, given, declared.scope, span).ok()?;
            let key = (site(&declared.syntax.signature, declared.scope), arguments.clone());
            let known = self.known.instance_ids.get(&key).copied();
            let id = known
                .unwrap_or_else(|| self.add_instance(declared, bindings, arguments, (Rc::default(), Some(Ty::VOID))));
            self.known.instance_ids.insert(key, id);
            Some(id)
        })?;
        self.request(id, span).ok().map(|()| id)
    }

    #[inline(never)]
    fn add_instance(
        &mut self,
        declared: Declared<'a>,
        bindings: ScopeId,
        arguments: Args,
        (parameters, result): (Rc<[Ty]>, Option<Ty>),
    ) -> InstanceId {
        let signature = &declared.syntax.signature;
        let class =
            self.class_of_scope(declared.scope).filter(|_| !declared.has(Flag::Static) && !declared.has(Flag::Friend));
        let object = class.map(|class| self.qualify(self[class].ty, signature.qualifiers));
        let name = declared.syntax.path.last.name;
        let result = match object {
            // A constructor gives back its `this`.
            Some(object) if name.text == CONSTRUCTOR => Some(self.pointer_to(object)),
            _ => result,
        };
        let is_host_lambda =
            class.is_some_and(|class| self[class].is_closure && self[class].is_on_host) && !declared.has(Flag::Device);
        let is_marked = [Flag::Device, Flag::Global, Flag::Constexpr].into_iter().any(|flag| declared.has(flag));
        let is_device = is_marked && !is_host_lambda || self.is_toolkit(name.span);
        let id = InstanceId(self.known.instances.len() as u32);
        let (canonical, lowered, origin, outcome) = Default::default();
        self.known.instances.push(Instance {
            declared,
            bindings,
            arguments,
            parameters,
            result,
            object,
            is_device,
            canonical,
            lowered,
            origin,
            outcome,
        });
        id
    }

    /// The types of the parameters, and that of the result unless it has `auto`.
    pub(super) fn resolve_signature(&mut self, signature: &'a Signature<'a>) -> Checked<(Rc<[Ty]>, Option<Ty>)> {
        self.in_block(|cxx| {
            let parameters = cxx.declare_parameters(signature)?.into_iter().map(|object| object.ty.plain()).collect();
            let result = (!signature.result.has_auto()).then(|| cxx.resolve(&signature.result)).transpose()?;
            Ok((parameters, result))
        })
    }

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

    /// `other`, if it defines the member `id` outside its class.
    fn member_definition(&mut self, id: InstanceId, other: Declared<'a>) -> Option<Declared<'a>> {
        let (members, syntax) = (self[id].declared.scope, other.syntax);
        let (class, qualifier) = (self.class_of_scope(members)?, syntax.path.qualifiers.last()?);
        let (mut bindings, mut scope) = (other.scope, members);
        if !parameters_of(&syntax.class_template).is_empty() {
            let (template, arguments) =
                self[class].template.clone().filter(|_| qualifier.name.text == self[class].name.text)?;
            bindings = self.match_specialization(
                template,
                Specialization::new(&syntax.class_template, qualifier, other.scope),
                &arguments,
            )?;
            scope = self.new_scope(members, ScopeKind::Bindings);
            self[scope].names = self[bindings].names.clone();
        }
        (self.within(bindings, |cxx| cxx.qualifier_of(&syntax.path)).ok()? == Some(members)).then_some(())?;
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
                Overloads { name, candidates: templates.collect(), arguments: arguments.map(Args::from), object: None };
            let found = cxx.function_of_type(&functions, &parameters, result);
            found.ok_or_else(|| error(name.span, format!("this matches no template named '{}'", name.text)))
        })?;
        self.known.instance_ids.insert(key, id);
        Ok(id)
    }

    /// The deduction for a candidate, begun with the arguments that were written. `None` if they cannot be its own.
    pub(super) fn begin_deduction(&self, candidate: Declared<'a>, written: &Option<Args>) -> Option<Deduction<'a>> {
        let parameters = parameters_of(&candidate.syntax.template);
        let mut deduction = Deduction::new(parameters);
        if let Some(written) = written {
            deduction.found = distribute(parameters, written).filter(|_| candidate.is_template())?;
            deduction.explicit = deduction.found.iter().flatten().count();
        }
        (!candidate.is_specialization()).then_some(deduction)
    }

    /// The overload that has these types.
    pub(super) fn function_of_type(
        &mut self,
        functions: &Overloads<'a>,
        parameters: &[Ty],
        result: Option<Ty>,
    ) -> Option<InstanceId> {
        let mut matching = Vec::new();
        for &candidate in &functions.candidates {
            let Some(mut deduction) = self.begin_deduction(candidate, &functions.arguments) else { continue };
            let signature = &candidate.syntax.signature;
            let is_deduced = self.within(candidate.scope, |cxx| {
                cxx.deduce_parameters(&mut deduction, signature, parameters)
                    && result.is_none_or(|result| cxx.deduce(&mut deduction, &signature.result, result))
            });
            if is_deduced
                && let Ok(id) = self.substituting(|cxx| cxx.instance(candidate, deduction.found, functions.name.span))
                && *self[id].parameters == *parameters
                && self[id].result.zip(result).is_none_or(|(own, wanted)| own == wanted)
            {
                matching.push(id);
            }
        }
        self.preferred(&matching)
    }

    /// The function that a name means where no arguments choose among its overloads.
    pub(super) fn only_function(&mut self, functions: &Overloads<'a>) -> Checked<InstanceId> {
        let (Name { text, span, .. }, mut all, mut failure) = (functions.name, Vec::new(), None);
        for &candidate in &functions.candidates {
            let Some(deduction) = self.begin_deduction(candidate, &functions.arguments) else { continue };
            match self.instance(candidate, deduction.found, span) {
                Ok(id) => all.push(self.canonical(id)),
                Err(error) => failure = Some(error),
            }
        }
        match all[..] {
            [] => {
                Err(failure
                    .unwrap_or_else(|| error(span, format!("no function '{text}' takes these template arguments"))))
            }
            [first, ..] if all.iter().all(|&id| id == first) => Ok(first),
            _ => Err(error(span, format!("'{text}' has several overloads, and nothing here chooses one"))),
        }
    }

    pub(super) fn type_of_function(&mut self, id: InstanceId) -> Checked<Ty> {
        let result = self.result_type(id, self[id].name().span)?;
        Ok(self.function_type(result, self[id].parameters.clone()))
    }

    /// A pointer to a function is the number of its instance, counting from 1.
    pub(super) fn function_value(&mut self, id: InstanceId, span: Span) -> Checked<Value> {
        if self[id].object.is_some() {
            return Err(error(span, format!("the member function '{}' must be called", self[id].name().text)));
        }
        self.note_kernel_use(id, span)?;
        let pointer = self.type_of_function(id).map(|function| self.pointer_to(function))?;
        self.constant(pointer, u64::from(id.0) + 1, span)
    }

    pub(super) fn function_at(&self, pointer: u64) -> Option<InstanceId> {
        pointer
            .checked_sub(1)
            .filter(|&index| index < self.known.instances.len() as u64)
            .map(|index| InstanceId(index as u32))
    }
}
