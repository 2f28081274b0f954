//! Finds the program's kernels, checks all that they can reach, and reports the errors in that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::launch::Launch;
use super::scope::Wanted;
use super::{Checked, Cxx, Declared, InstanceId, Operand, ScopeId, Ty, error};
use crate::diagnostic::{Diagnostic, Severity};
use crate::opencl::cxx::KernelFacts;
use crate::opencl::cxx::syntax::{Body, Declaration, Flag, Name, Path};
use crate::opencl::limits::{MAX_ERRORS, MAX_KERNELS, MAX_WARNINGS};
use crate::source::Span;
use clscope_base::sort::sort_by_key;

pub struct CheckedKernel {
    pub name: String,
    /// That of each parameter.
    pub type_names: Vec<String>,
    pub facts: KernelFacts,
}

impl<'a> Cxx<'a> {
    pub(super) fn check_program(&mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Vec<CheckedKernel>> {
        (self.c.dialect.has_half, self.c.dialect.has_double) = (true, true);
        let (mut found, functions) = (std::mem::take(&mut self.roots.errors), self.roots.functions.clone());
        let (mut kernels, mut host) = (Vec::new(), Vec::new());
        for &function in functions.iter().filter(|it| it.has(Flag::Global) && !it.is_template()) {
            self.root(function).map_or_else(|error| found.push(*error), |id| kernels.push(id));
        }
        for (request, scope) in std::mem::take(&mut self.roots.requests) {
            match self.requested(request, scope) {
                Ok(Some(id)) if self[id].declared.has(Flag::Global) => kernels.push(id),
                Ok(other) => host.extend(other),
                Err(error) => found.push(*error),
            }
        }
        let launches = self.launches(&functions, host);
        kernels.extend(launches.iter().map(|launch| launch.kernel));
        let mut seen = FxHashSet::default();
        kernels.retain(|&id| seen.insert(id) && self.definition(id).is_some());
        sort_by_key(&mut kernels, |&id| self[id].name().position);
        found.extend(self.uninstantiated(&functions, &kernels));
        let mut roots = kernels.clone();
        if !functions.iter().any(|function| function.has(Flag::Global)) {
            for &function in functions.iter().filter(|it| it.has(Flag::Device) && it.syntax.template.is_none()) {
                self.root(function).map_or_else(|error| found.push(*error), |id| roots.push(id));
            }
        }
        let reached = self.define_for_device(roots, &kernels, &mut found);
        let failed = reached.iter().copied().find(|&id| self[id].outcome.as_ref().is_some_and(|it| it.has_errors));
        found.extend(reached.iter().flat_map(|&id| &self[id].outcome).flat_map(|outcome| outcome.diagnostics.clone()));
        let kernels =
            self.describe_kernels(&kernels, &launches).map_err(|error| found.push(*error)).unwrap_or_default();
        if let Some(id) = failed.filter(|_| !found.iter().any(Diagnostic::is_error)) {
            found.push(*error(self[id].name().span, "this function needs host code that could not be checked"));
        }
        self.report(found, diagnostics).then_some(kernels)
    }

    fn root(&mut self, function: Declared<'a>) -> Checked<InstanceId> {
        let span = function.syntax.path.last.name.span;
        let id = if function.is_specialization() {
            self.specialized(function)
        } else {
            self.instance(function, Vec::new(), span)
        }?;
        self.request(id, span).map(|()| id)
    }

    /// Checks a static assertion, or gives the instance that a declaration asks for.
    fn requested(&mut self, request: &'a Declaration<'a>, scope: ScopeId) -> Checked<Option<InstanceId>> {
        let (id, span) = match request {
            // One that cannot be evaluated is about a library that we lack.
            Declaration::StaticAssertion(condition, message) => {
                let fails = self.outside_functions(scope, |cxx| cxx.constant_truth(condition, "")) == Ok(false);
                return if fails {
                    self.outside_functions(scope, |cxx| cxx.static_assertion(condition, message)).map(|()| None)
                } else {
                    Ok(None)
                };
            }
            Declaration::Instantiation(syntax) => {
                let span = syntax.path.last.name.span;
                match self.specialized(Declared { syntax, scope }) {
                    Err(_) if !syntax.specifiers.has(Flag::Global) => {
                        return Ok(self.outside_functions(scope, |cxx| cxx.host_template(&syntax.path)));
                    }
                    id => (id?, span),
                }
            }
            Declaration::Requested(path) => {
                (self.outside_functions(scope, |cxx| cxx.kernel_named(path))?, path.last.name.span)
            }
            _ => return Ok(None),
        };
        self.request(id, span).map(|()| Some(id))
    }

    /// An instance of a host template whose parameters have unknown types.
    fn host_template(&mut self, path: &'a Path<'a>) -> Option<InstanceId> {
        let found = self.find_path(path, Wanted::Anything).ok()?;
        let Operand::Functions(functions) = self.named(path, found).ok()? else { return None };
        self.search_without_arguments(&functions);
        self.frame.outcome.callees.pop()
    }

    fn kernel_named(&mut self, path: &'a Path<'a>) -> Checked<InstanceId> {
        let (Name { text, span, .. }, found) = (path.last.name, self.find_path(path, Wanted::Anything)?);
        if let Operand::Functions(mut functions) = self.named(path, found)? {
            functions.candidates.retain(|candidate| candidate.has(Flag::Global));
            if !functions.candidates.is_empty() {
                return self.only_function(&functions);
            }
        }
        Err(error(span, format!("'{text}' is not a kernel")))
    }

    /// Those of every host function, and of the templates that `roots` or those functions call.
    fn launches(&mut self, functions: &[Declared<'a>], mut roots: Vec<InstanceId>) -> Vec<Launch> {
        let is_host = |it: &Declared| !it.has(Flag::Global) && !it.has(Flag::Device);
        let has_launch = |it: &Declared| matches!(&it.syntax.body, Body::Defined(body) if body.tokens.iter().any(|token| token.text == "<<<"));
        let mut members: Vec<_> = self.known.outside_members.values().flatten().copied().filter(has_launch).collect();
        sort_by_key(&mut members, |member| member.syntax.path.last.name.position);
        let mut searched = self.launching_methods(&members, &has_launch);
        let has_templates = functions.iter().any(|it| it.is_template() && (it.has(Flag::Global) || has_launch(it)));
        searched.extend(
            functions.iter().filter(|it| is_host(it) && !it.is_template() && (has_templates || has_launch(it))),
        );
        for function in searched {
            let span = function.syntax.path.last.name.span;
            roots.extend(if function.is_specialization() {
                self.root(function).ok()
            } else {
                self.host_instance(function, Vec::new(), span)
            });
        }
        let reached = self.define_reachable(roots, false);
        reached.iter().flat_map(|&id| &self[id].outcome).flat_map(|outcome| outcome.launches.clone()).collect()
    }

    /// The member functions that hold a launch, of the classes that are no templates.
    fn launching_methods(
        &mut self,
        outside: &[Declared<'a>],
        has_launch: &dyn Fn(&Declared) -> bool,
    ) -> Vec<Declared<'a>> {
        let mut methods = Vec::new();
        for member in outside.iter().filter(|member| member.syntax.class_template.is_none()) {
            let scope = self
                .substituting(|cxx| cxx.outside_functions(member.scope, |cxx| cxx.qualifier_of(&member.syntax.path)));
            methods.push(Declared { scope: scope.ok().flatten().unwrap_or(member.scope), ..*member });
        }
        for class in (0..self.known.classes.len() as u32)
            .map(super::ClassId)
            .filter(|&it| self[it].template.is_none())
            .collect::<Vec<_>>()
        {
            let (scope, members) =
                (self[class].scope, self[class].syntax.into_iter().flat_map(|syntax| syntax.members.iter().flatten()));
            let own = members.filter_map(|member| {
                if let Declaration::Function(syntax) = member { Some(Declared { syntax, scope }) } else { None }
            });
            for method in own.filter(|method| has_launch(method)) {
                drop(self.substituting(|cxx| cxx.open(class, Span::NONE)));
                methods.push(method);
            }
        }
        methods.retain(|method| method.syntax.template.is_none());
        methods
    }

    /// Checks all that `roots` may call, directly or through pointers.
    fn define_for_device(
        &mut self,
        roots: Vec<InstanceId>,
        kernels: &[InstanceId],
        errors: &mut Vec<Diagnostic>,
    ) -> Vec<InstanceId> {
        let mut reached = self.define_reachable(roots, true);
        loop {
            let outcomes = reached.iter().flat_map(|&id| &self[id].outcome);
            let mut calls: Vec<_> = outcomes.flat_map(|outcome| outcome.indirect_calls.clone()).collect();
            let (mut types, mut seen) = (FxHashSet::default(), FxHashSet::from_iter(reached.iter().copied()));
            calls.retain(|&(ty, _)| types.insert(ty));
            let count = reached.len();
            for &call in &calls {
                reached.extend(self.targets(call).into_iter().flatten().filter(|&target| seen.insert(target)));
            }
            if reached.len() == count {
                errors.extend(
                    calls
                        .into_iter()
                        .filter_map(|call| self.finish_dispatcher(call, kernels).err().map(|error| *error)),
                );
                return reached;
            }
            reached = self.define_reachable(reached, true);
        }
    }

    /// Checks `roots` and the functions that they call, on the device or else on the host.
    fn define_reachable(&mut self, mut reached: Vec<InstanceId>, on_device: bool) -> Vec<InstanceId> {
        let (mut seen, mut next) = (FxHashSet::from_iter(reached.iter().copied()), 0);
        while let Some(&id) = reached.get(next).filter(|_| self.fatal.is_none()) {
            next += 1;
            self.define(id);
            let callees = self[id].outcome.iter().flat_map(|outcome| &outcome.callees);
            reached.extend(callees.filter(|&&callee| self[callee].is_device == on_device && seen.insert(callee)));
        }
        reached
    }

    /// A note for each template kernel that nothing instantiates, or else its syntax error.
    fn uninstantiated(&self, functions: &[Declared<'a>], kernels: &[InstanceId]) -> Vec<Diagnostic> {
        let used: FxHashSet<_> = kernels.iter().map(|&id| self[id].name().position).collect();
        let unused = functions.iter().filter(|it| {
            it.has(Flag::Global) && it.is_template() && !used.contains(&it.syntax.path.last.name.position)
        });
        let diagnose = |function: &Declared| {
            if let Body::Defined(body) = &function.syntax.body
                && let Some(error) = &body.first_error
            {
                return (**error).clone();
            }
            let Name { text, span, .. } = function.syntax.path.last.name;
            let parameters: Vec<_> =
                function.syntax.template.iter().flatten().map(|parameter| parameter.name.text).collect();
            let note = Diagnostic::new(
                Severity::Note,
                span,
                format!("the kernel '{text}' is a template, and nothing here gives its arguments"),
            );
            let form = format!("{text}<{}>", parameters.join(", "));
            note.with_hint(format!("give them with the option 'instantiate', in the form {form}"))
                .with_missing(crate::diagnostic::Missing::Instance(form.into()))
        };
        unused.map(diagnose).collect()
    }

    fn describe_kernels(&mut self, kernels: &[InstanceId], launches: &[Launch]) -> Checked<Vec<CheckedKernel>> {
        let mut blocks = FxHashMap::default();
        for launch in launches.iter().filter(|launch| launch.is_launched) {
            let size = launch.block.and_then(|block| self.block_size(block));
            blocks
                .entry(launch.kernel)
                .and_modify(|known: &mut Option<_>| *known = known.filter(|_| *known == size))
                .or_insert(size);
        }
        let (mut described, mut symbols) = (Vec::new(), FxHashMap::default());
        for &id in kernels {
            let span = self[id].name().span;
            if described.len() == MAX_KERNELS {
                return Err(error(span, format!("there are too many kernels: the limit is {MAX_KERNELS}")));
            }
            if self[id].result.is_some_and(|result| result != Ty::VOID) {
                return Err(error(span, "a kernel must return 'void'")
                    .with_hint("write the result through a pointer argument")
                    .into());
            }
            let symbol = self.symbol(id);
            if let Some(previous) = symbol.clone().and_then(|symbol| symbols.insert(symbol, span)) {
                return Err(error(span, format!("redefinition of '{}'", self[id].name().text))
                    .with_note(previous, "previous definition is here")
                    .into());
            }
            let (bounds, launch_block) = (self.launch_bounds(id)?, blocks.get(&id).copied().flatten());
            let facts = KernelFacts {
                symbol,
                max_threads: bounds.first().copied(),
                min_blocks: bounds.get(1).copied(),
                launch_block,
                ..Default::default()
            };
            let name = if self.is_extern_c(id) { self[id].name().text.to_owned() } else { self.function_name(id) };
            let type_names = self[id].parameters.iter().map(|&ty| self.argument_type_name(ty)).collect();
            described.push(CheckedKernel { name, type_names, facts });
            self.c.program.definitions.extend(self.known.instances[id.0 as usize].lowered);
        }
        Ok(described)
    }

    fn launch_bounds(&mut self, id: InstanceId) -> Checked<Vec<u32>> {
        let Some(Declared { syntax, scope }) = self.definition(id) else { return Ok(Vec::new()) };
        let bounds = syntax.specifiers.launch_bounds.iter().flat_map(|bounds| bounds.iter());
        let bound = |bound| {
            let value = self.outside_functions(scope, |cxx| cxx.integer_constant(bound, "a launch bound"))?;
            u32::try_from(value).map_err(|_| error(bound.span, format!("{value} cannot be a launch bound")))
        };
        bounds.map(bound).collect()
    }

    /// Adds each diagnostic once, and says whether none is an error. Only a limit's error is shown if one was exceeded.
    fn report(&mut self, found: Vec<Diagnostic>, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let (mut seen, mut counts) = (FxHashSet::default(), [0, 0]);
        for diagnostic in self.fatal.take().map_or(found, |fatal| vec![*fatal]) {
            let (count, most) =
                if diagnostic.is_error() { (&mut counts[0], MAX_ERRORS) } else { (&mut counts[1], MAX_WARNINGS) };
            if *count < most
                && seen.insert((diagnostic.span.start, diagnostic.span.expansion, diagnostic.message.clone()))
            {
                *count += 1;
                diagnostics.push(diagnostic);
            }
        }
        counts[0] == 0
    }
}
