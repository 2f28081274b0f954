//! Functions. An *instance* is a declaration with its template arguments, if it has any, and its types resolved.

use std::rc::Rc;

use super::deduce::Deduction;
use super::define::Outcome;
use super::template::{distribute, parameters_of};
use super::{Arg, Args, Checked, Cxx, InstanceId, Origin, Overloads, ScopeId, Ty, Value, error, site};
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
        matches!(self.syntax.body, Body::Defined(_) | Body::Defaulted)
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
    pub is_host: bool,
    /// The instance that stands for all declarations of this function, once that has been looked for.
    pub canonical: Option<InstanceId>,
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
            let key = (site(&*declared.syntax.signature, declared.scope), arguments.clone());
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
            // These give back their `this`.
            Some(object) if matches!(name.text, CONSTRUCTOR | DESTRUCTOR) => Some(self.pointer_to(object)),
            _ => result,
        };
        let is_host_lambda =
            class.is_some_and(|class| self[class].is_closure && self[class].is_on_host) && !declared.has(Flag::Device);
        let is_marked = [Flag::Device, Flag::Global, Flag::Constexpr].into_iter().any(|flag| declared.has(flag));
        let is_toolkits = self.is_toolkit(name.span) && !declared.has(Flag::Library) && !declared.has(Flag::Host);
        let is_device = is_marked && !is_host_lambda || is_toolkits || matches!(declared.syntax.body, Body::Defaulted);
        let is_host = !declared.has(Flag::Device) || declared.has(Flag::Host);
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
            is_host,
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
            let parameters =
                cxx.declare_parameters(signature, false)?.into_iter().map(|object| object.ty.plain()).collect();
            let result = (!signature.result.has_auto()).then(|| cxx.resolve(&signature.result)).transpose()?;
            Ok((parameters, result))
        })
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
        self.preferred(&matching).inspect(|&id| self.note(functions.name, super::Fact::Means(id)))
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
            [first, ..] if all.iter().all(|&id| id == first) => {
                self.note(functions.name, super::Fact::Means(first));
                Ok(first)
            }
            _ => Err(error(span, format!("'{text}' has several overloads, and nothing here chooses one"))),
        }
    }

    pub(super) fn type_of_function(&mut self, id: InstanceId) -> Checked<Ty> {
        let result = self.result_type(id, self[id].name().span)?;
        Ok(self.function_type(result, self[id].parameters.clone()))
    }

    /// A pointer to the function that a name means.
    pub(super) fn named_function(&mut self, functions: &Overloads<'a>) -> Checked<Value> {
        let (id, Name { text, span, .. }) = (self.only_function(functions)?, functions.name);
        if self[id].object.is_some() && !functions.is_qualified {
            return Err(error(span, format!("the member function '{text}' must be called")));
        }
        self.function_value(id, span)
    }

    pub(super) fn function_value(&mut self, id: InstanceId, span: Span) -> Checked<Value> {
        if self[id].declared.syntax.signature.is_variadic {
            return Err(super::unsupported(span, "a pointer to a function that takes '...'"));
        }
        if let Some(object) = self[id].object {
            return self.method_pointer(id, object, span);
        }
        self.note_kernel_use(id, span)?;
        let ty = self.type_of_function(id)?;
        let (pointer, bits) = (self.pointer_to(ty), self.take_address(id, ty));
        self.constant(pointer, bits, span)
    }
}
