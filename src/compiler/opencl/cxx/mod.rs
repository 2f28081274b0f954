//! CUDA C++, as a dialect of the C front end.
//!
//! It has its own `syntax` and `parse`, and its checker, `check::cxx`, adds C++'s rules to those of C. The typed tree that
//! comes out is C's: a class is a struct, a reference is a pointer, and each instance of a template is a function.
//! Nothing outside names this module but CUDA's entry point, so a program that reads only OpenCL C links none of it.

pub mod limits;
mod parse;
pub(super) mod syntax;
pub(super) mod token;

use super::check::cxx::{CheckedUnit, translation_unit};
use super::lower;
use crate::Target;
use crate::analysis::call_order;
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::{self, AddressSpace, Builder, Definition, GlobalId, Module, Value, Values};
use crate::options::BuildOptions;
use crate::preprocess::Preprocessed;
use crate::source::{SourceMap, Span};
use crate::survey::Survey;
use clscope_base::sort::sort_by_key;

/// The name of the file that holds the toolkit's declarations.
pub const TOOLKIT_FILE: &str = "<cuda>";

/// The name of the function that starts the host's side of a program. No function of the user's can have it.
pub(super) const ENTRY: &str = "(entry)";

/// What a compilation is for. As with nvcc, a whole program is compiled once for each side.
#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    /// The kernels of a file, whatever its host code needs.
    Kernels,
    Device,
    Host,
}

/// An output of an `asm` statement: its constraint, its type, and its old value if it is read too.
pub type AssemblyOutput<'a> = (&'a str, ir::Type, Option<Value>);

/// Gives one value for each output. Each input has its constraint.
pub type EmitAssembly = fn(&mut Builder, text: &str, &[AssemblyOutput], inputs: &[(&str, Value)]) -> Values;

/// A pointer among the `parameters` has the element that it points to.
pub type EmitIntrinsic = fn(&mut Builder, name: &str, parameters: &[Element], result: Element, &[Value]) -> Values;

/// How to lower what C++ cannot express.
#[derive(Clone, Copy)]
pub struct Toolkit {
    /// A call of a function that has no body, and whose name begins with `__clscope_`.
    pub intrinsic: EmitIntrinsic,
    pub assembly: EmitAssembly,
}

pub struct Compiled {
    pub module: Module,
    /// One for each of the module's kernels.
    pub kernels: Vec<KernelFacts>,
    /// The `local` global of size 0 at which every `extern __shared__` variable starts.
    pub dynamic_shared: Option<GlobalId>,
    /// The `__constant__` and `__device__` variables that the host may name.
    pub variables: Vec<NamedVariable>,
    /// Those of the module or, for the host, those that its code names.
    pub named_kernels: Vec<NamedKernel>,
}

pub struct NamedVariable {
    pub name: String,
    /// `None` if the module does not use it.
    pub global: Option<GlobalId>,
    pub initial_bytes: Vec<u8>,
    pub is_managed: bool,
}

pub struct NamedKernel {
    /// Its name and types, which are the same on both sides.
    pub key: String,
    /// What a pointer to it holds on the host.
    pub address: u64,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelFacts {
    /// The mangled name, unless nvcc's holds a hash, or an expression that depends on a template's parameters.
    pub symbol: Option<String>,
    /// The arguments of `__launch_bounds__`.
    pub max_threads: Option<u32>,
    pub min_blocks: Option<u32>,
    /// The block size, if every launch in the file has the same constant one.
    pub launch_block: Option<[u32; 3]>,
    pub uses_dynamic_shared: bool,
}

/// There is a result unless an error was added to `diagnostics`. The host's starts at its first function. The unit's
/// tokens are freed on the way.
pub fn compile(
    unit: &mut Preprocessed,
    options: &BuildOptions,
    target: &Target,
    toolkit: &Toolkit,
    job: Job,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Compiled> {
    let tokens = token::tokens(&std::mem::take(&mut unit.tokens), &unit.symbols);
    let declarations = parse::translation_unit(&tokens).map_err(|error| diagnostics.push(*error)).ok()?;
    let implicit = syntax::implicit_members();
    let CheckedUnit { program, kernels, dynamic_shared, device_variables, mut named_kernels, debug } =
        translation_unit(unit, (&declarations, &implicit), options, target, (*toolkit, job), diagnostics)?;
    let mut programs = [program];
    let (mut module, global_of) = lower::lower_with_globals(&mut programs, &[ENTRY.to_owned()], diagnostics)?;
    module.debug = debug.map(Into::into);
    let dynamic_shared = dynamic_shared.and_then(&global_of);
    let mut facts = Vec::new();
    for (index, checked) in kernels.into_iter().enumerate() {
        let mut shared = shared_variables(&module, module.kernels[index].function);
        let uses_dynamic_shared = dynamic_shared.is_some_and(|dynamic| shared.contains(&dynamic));
        shared.retain(|&global| Some(global) != dynamic_shared);
        let kernel = &mut module.kernels[index];
        (kernel.name, kernel.local_variables) = (checked.name, shared);
        kernel.arguments.iter_mut().zip(checked.type_names).for_each(|(argument, name)| argument.type_name = name);
        named_kernels.push(NamedKernel { key: checked.key, address: 0, span: kernel.span });
        facts.push(KernelFacts { uses_dynamic_shared, ..checked.facts });
    }
    forget_toolkit_spans(&mut module, &ToolkitFiles::of(&unit.sources));
    let variables = device_variables.into_iter().map(|(id, name, is_managed)| {
        let initial_bytes = programs[0][id].data.as_ref().map(|data| data.bytes.clone()).unwrap_or_default();
        NamedVariable { name, global: global_of(id), initial_bytes, is_managed }
    });
    Some(Compiled { module, kernels: facts, dynamic_shared, variables: variables.collect(), named_kernels })
}

pub(crate) fn survey(
    unit: &Preprocessed,
    options: &BuildOptions,
    target: &Target,
    toolkit: &Toolkit,
    job: Job,
) -> Survey {
    let mut tokens = token::tokens(&unit.tokens, &unit.symbols);
    token::close_braces(&mut tokens);
    let Ok(declarations) = parse::translation_unit(&tokens) else { return Survey { errors: 1, ..Survey::default() } };
    super::check::cxx::survey(unit, (&declarations, &syntax::implicit_members()), options, target, (*toolkit, job))
}

/// Those that a function or its callees name, in the order of the source.
fn shared_variables(module: &Module, root: ir::FunctionId) -> Vec<GlobalId> {
    let mut variables = Vec::new();
    for function in call_order(module, [root]).functions.into_iter().map(|id| module.function(id)) {
        function.body.visit_uses(&mut |value| match function.definition(value) {
            Definition::Global(id) if module.global(id).space == AddressSpace::Local => variables.push(id),
            _ => {}
        });
    }
    sort_by_key(&mut variables, |&id| (module.global(id).span.start, id));
    variables.dedup();
    variables
}

/// An instruction with no span takes that of the call when it is inlined, so findings point at the user's line.
fn forget_toolkit_spans(module: &mut Module, toolkit: &ToolkitFiles) {
    for function in &mut module.functions {
        function.body.visit_blocks_mut(&mut |block| {
            block.instructions.iter_mut().filter(|it| toolkit.contains(it.span)).for_each(|it| it.span = Span::NONE);
        });
    }
}

/// The offsets of the toolkit's text.
pub(super) struct ToolkitFiles(Vec<std::ops::RangeInclusive<u32>>);

impl ToolkitFiles {
    pub fn of(sources: &SourceMap) -> Self {
        let files = sources.files().iter().filter(|file| &*file.name == TOOLKIT_FILE);
        Self(files.map(|file| file.base..=file.base + file.text.len() as u32).collect())
    }

    pub fn contains(&self, span: Span) -> bool {
        self.0.iter().any(|file| file.contains(&span.start))
    }
}

#[cold]
pub(super) fn unsupported(span: Span, what: &str) -> Box<Diagnostic> {
    Diagnostic::error(span, format!("{what} is not supported")).into()
}

#[cold]
pub(super) fn host_only(span: Span, what: &str) -> Box<Diagnostic> {
    Diagnostic::error(span, format!("{what} is not supported in device code")).into()
}
