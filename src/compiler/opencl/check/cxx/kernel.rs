//! Finds the program's kernels, and describes them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::launch::Launch;
use super::scope::Wanted;
use super::{Checked, Cxx, Declared, InstanceId, Job, Operand, ScopeId, Ty, error};
use crate::diagnostic::{Diagnostic, Severity};
use crate::opencl::cxx::KernelFacts;
use crate::opencl::cxx::syntax::{Body, Declaration, Flag, Name, Path};
use crate::opencl::limits::MAX_KERNELS;
use clscope_base::sort::sort_by_key;

pub struct CheckedKernel {
    pub name: String,
    /// As in [`crate::opencl::cxx::NamedKernel`].
    pub key: String,
    /// That of each parameter.
    pub type_names: Vec<String>,
    pub facts: KernelFacts,
}

impl<'a> Cxx<'a> {
    pub(super) fn check_kernels(&mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Vec<CheckedKernel>> {
        let (mut found, functions) = (std::mem::take(&mut self.roots.errors), self.roots.functions.clone());
        let (mut kernels, mut host) = (Vec::new(), Vec::new());
        for &function in functions.iter().filter(|it| it.has(Flag::Global) && !it.is_template()) {
            self.root(function).map_or_else(|error| found.push(*error), |id| kernels.push(id));
        }
        for (request, scope) in std::mem::take(&mut self.roots.requests) {
            if let Declaration::ClassInstantiation(ty) = request {
                host.extend(
                    self.substituting(|cxx| cxx.outside_functions(scope, |cxx| cxx.all_methods(ty)))
                        .unwrap_or_default(),
                );
            }
            match self.requested(request, scope) {
                Ok(Some(id)) if self[id].declared.has(Flag::Global) => kernels.push(id),
                Ok(other) => host.extend(other),
                Err(error) => found.push(*error),
            }
        }
        if self.job == Job::Device {
            self.check_variables(&mut found);
        }
        self.search(&functions, host);
        let mut roots = Vec::new();
        if !functions.iter().any(|function| function.has(Flag::Global)) && self.job == Job::Kernels {
            for &function in functions.iter().filter(|it| it.has(Flag::Device) && it.syntax.template.is_none()) {
                self.root(function).map_or_else(|error| found.push(*error), |id| roots.push(id));
            }
        }
        // A kernel may launch another.
        let mut launches = Vec::new();
        loop {
            launches.append(&mut self.known.launches);
            kernels.extend(launches.iter().map(|launch| launch.kernel));
            let mut seen = FxHashSet::default();
            kernels.retain(|&id| seen.insert(id) && self.definition(id).is_some());
            sort_by_key(&mut kernels, |&id| self[id].name().position);
            self.check_reachable([&kernels[..], &roots].concat(), &mut found);
            if self.fatal.is_some() || self.known.launches.iter().all(|launch| seen.contains(&launch.kernel)) {
                break;
            }
        }
        launches.append(&mut self.known.launches);
        if self.job == Job::Kernels {
            found.extend(self.uninstantiated(&functions, &kernels));
        }
        let kernels =
            self.describe_kernels(&kernels, &launches).map_err(|error| found.push(*error)).unwrap_or_default();
        self.report(found, diagnostics).then_some(kernels)
    }

    pub(super) fn root(&mut self, function: Declared<'a>) -> Checked<InstanceId> {
        let span = function.syntax.path.last.name.span;
        let id = if function.is_specialization() {
            self.specialized(function)
        } else {
            self.instance(function, Vec::new(), span)
        }?;
        self.request(id, span).map(|()| id)
    }

    /// Checks a static assertion, or gives the instance that a declaration asks for.
    pub(super) fn requested(&mut self, request: &'a Declaration<'a>, scope: ScopeId) -> Checked<Option<InstanceId>> {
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
            Declaration::Requested { path, is_required } => {
                match self.outside_functions(scope, |cxx| cxx.kernel_named(path)) {
                    Err(_) if !is_required => return Ok(None),
                    id => (id?, path.last.name.span),
                }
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
            described.push(CheckedKernel { name, key: self.kernel_key(id), type_names, facts });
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
}
