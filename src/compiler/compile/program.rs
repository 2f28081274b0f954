//! Compiles a whole CUDA or HIP program: `main` for the host, and its kernels for the device.
//!
//! As with nvcc, the source is read twice, and only the device's pass defines `__CUDA_ARCH__`.
//!
//! The host's module uses no operation that a kernel's does not. Its functions may be recursive, and its pointers of every
//! address space are addresses in one memory. A call of a function that the library declares with no body, and whose name
//! begins with `__`, is an `Op::Opaque` with that name.

use super::{Compilation, Input, Language, compile_with};
use crate::Target;
use crate::cuda::library::{Library, Pass};
use crate::cuda::{self, Platform};
use crate::diagnostic::Diagnostic;
use crate::ir::{FunctionId, GlobalId, Module, Pipeline};
use crate::opencl::cxx::{Compiled, Job, NamedKernel, NamedVariable};
use crate::preprocess::cuda::preprocess;
use crate::preprocess::{Preprocessed, Punct};
use crate::source::SourceMap;

pub struct Program {
    /// It has the diagnostics of both sides.
    pub device: Compilation,
    /// Present exactly when no diagnostic is an error.
    pub host: Option<Host>,
}

pub struct Host {
    /// Unoptimised, with no `goto`. The instructions of the library have no span.
    pub module: Module,
    /// For the spans of `module`.
    pub sources: SourceMap,
    /// It takes `argc` and `argv`, initialises the global variables, and calls `exit` with the result of `main`.
    pub entry: FunctionId,
    /// The address that host code has for each kernel, and its index among the device module's.
    pub kernels: Vec<(u64, usize)>,
    pub variables: Vec<DeviceVariable>,
}

/// A `__device__`, `__constant__` or `__managed__` variable that host code names.
pub struct DeviceVariable {
    pub name: String,
    /// What stands for it in the host's module, and has its initial value.
    pub shadow: GlobalId,
    /// `None` if no kernel uses it.
    pub device: Option<GlobalId>,
    pub is_managed: bool,
}

/// Never fails: whatever is wrong with the input is in the diagnostics of [`Program::device`].
pub fn compile(input: &Input, target: &Target, library: &Library) -> Program {
    let mut host = None;
    let device = compile_with(input, Language::Cuda, &mut |compilation, input| {
        host = compilation.compile_program(input, target, library);
    });
    Program { host: host.filter(|_| device.module.is_some()), device }
}

/// Goes by the tokens alone, since a report does not check host code.
pub(super) fn defines_main(unit: &Preprocessed) -> bool {
    let mut depth = 0;
    unit.tokens.array_windows().any(|[token, next]| {
        depth += i32::from(token.is(Punct::LBrace)) - i32::from(token.is(Punct::RBrace));
        depth == 0 && next.is(Punct::LParen) && token.spelling(&unit.symbols) == "main"
    })
}

impl Compilation {
    fn compile_program(&mut self, input: &Input, target: &Target, library: &Library) -> Option<Host> {
        let given = self.cuda_sources(input)?;
        let host = self.compile_side(given.clone(), input, target, library, Job::Host)?;
        let (sources, warnings) = (std::mem::take(&mut self.sources), std::mem::take(&mut self.diagnostics));
        let device = self.compile_side(given, input, target, library, Job::Device);
        for warning in warnings {
            self.add_from(&sources, warning);
        }
        let Compiled { mut module, named_kernels, variables, .. } = host;
        let mut device = device?;
        let kernels = named_kernels.iter().filter_map(|kernel| self.find_kernel(kernel, &sources, &device)).collect();
        let variables = variables.into_iter().filter_map(|it| pair(it, &mut module, &mut device)).collect();
        self.module = Some(device.module);
        let module = Pipeline::new("the front end", module).finish();
        Some(Host { module, sources, entry: FunctionId(0), kernels, variables })
    }

    fn compile_side(
        &mut self,
        sources: SourceMap,
        input: &Input,
        target: &Target,
        library: &Library,
        job: Job,
    ) -> Option<Compiled> {
        let is_host = job == Job::Host;
        let platform = Platform::new(input, target).for_side(is_host);
        let mut unit = preprocess(sources, input, &self.options, &platform, Some(&Pass { library, is_host }));
        self.diagnostics.append(&mut unit.diagnostics);
        self.diagnostics.iter_mut().for_each(|diagnostic| Language::Cuda.reword_diagnostic(diagnostic));
        // Unlike a report, a run needs every header.
        let is_whole = unit.complete && self.diagnostics.iter().all(|it| !it.is_error() || it.missing.is_none());
        let compiled = is_whole.then(|| cuda::compile(&mut unit, &self.options, &platform, job, &mut self.diagnostics));
        self.sources = unit.sources;
        compiled.flatten().filter(|_| !self.diagnostics.iter().any(Diagnostic::is_error))
    }

    /// Adds a diagnostic of the host's pass, unless the device's has it too. The two number macros' expansions apart.
    fn add_from(&mut self, sources: &SourceMap, mut diagnostic: Diagnostic) {
        diagnostic.span = sources.origin(diagnostic.span);
        diagnostic.notes.iter_mut().for_each(|note| note.0 = sources.origin(note.0));
        let is_same =
            |own: &Diagnostic| own.message == diagnostic.message && self.sources.origin(own.span) == diagnostic.span;
        if !self.diagnostics.iter().any(is_same) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn find_kernel(&mut self, kernel: &NamedKernel, sources: &SourceMap, device: &Compiled) -> Option<(u64, usize)> {
        let index = device.named_kernels.iter().position(|own| own.key == kernel.key);
        if index.is_none() {
            let error = Diagnostic::error(kernel.span, format!("the device's code has no kernel '{}'", kernel.key));
            self.add_from(sources, error.with_hint("define it, and keep its uses out of '#ifdef __CUDA_ARCH__'"));
        }
        Some((kernel.address, index?))
    }
}

/// The shadow takes the device's initial value, which may hold the address of one of the device's functions. The device's
/// variable loses it, so that no load is folded.
fn pair(variable: NamedVariable, host: &mut Module, device: &mut Compiled) -> Option<DeviceVariable> {
    let NamedVariable { name, global, is_managed, .. } = variable;
    let (shadow, own) = (global?, device.variables.iter().find(|own| own.name == name));
    let global = &mut host.globals[shadow.index()];
    if let Some(own) = own.filter(|own| own.initial_bytes.len() <= global.size as usize) {
        global.initializer = Some(own.initial_bytes.clone());
        own.global.into_iter().for_each(|id| device.module.globals[id.index()].initializer = None);
    }
    Some(DeviceVariable { name, shadow, device: own.and_then(|own| own.global), is_managed })
}
