//! CUDA and HIP: all that they add to the C++ of `opencl::cxx`.
//!
//! | Module | Job |
//! |---|---|
//! | `platform` | The macros and the warp of each device |
//! | `toolkit`, `declarations` | The toolkit's headers, which are under `headers`, and the choice of what a program needs |
//! | `library` | The same, with the headers that a whole program has beside those |
//! | `intrinsics` | The IR for the few functions that the headers cannot write in C++ |
//! | `ptx` | The IR for inline PTX, and through it for `wmma` |
//! | `inline` | Gives the toolkit's code the positions of the user's calls |
//!
//! What can be inspected but not run becomes an `Op::Opaque`, or the kernel's [`CudaKernel::refusal`].

mod declarations;
mod inline;
mod intrinsics;
pub mod library;
mod platform;
mod ptx;
pub(crate) mod toolkit;

use std::sync::Arc;

pub(crate) use self::platform::Platform;
pub(crate) use self::ptx::multiply_matrices;
use crate::analysis::call_order;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::kernel::{CudaKernel, DataType, Kernel, Shape};
use crate::opencl::cxx::{self, Compiled, KernelFacts, Toolkit};
use crate::options::BuildOptions;
use crate::passes::remove_unreachable;
use crate::preprocess::{Preprocessed, Punct};
use crate::source::Span;

/// There is a module unless an error was added to `diagnostics`.
pub(crate) fn compile(
    unit: &Preprocessed,
    options: &BuildOptions,
    platform: &Platform,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let toolkit = Toolkit { intrinsic: intrinsics::emit, assembly: ptx::emit };
    let compiled = cxx::compile(unit, options, &platform.target(), &toolkit, diagnostics);
    let is_ours = |span: Span| unit.sources.file_at(span.start).is_none_or(|file| file.name == toolkit::FILE);
    diagnostics.iter_mut().for_each(|diagnostic| blame_user(diagnostic, &is_ours));
    let Compiled { mut module, kernels, dynamic_shared, host_variables } = compiled?;
    // As with nvcc, division and square roots are correctly rounded unless fast math is asked for.
    (module.relaxed_math, module.needs_rounded_divide_sqrt) = (options.fast_relaxed_math, !options.fast_relaxed_math);
    if let Some(id) = dynamic_shared {
        module.globals[id.index()].size = options.dynamic_shared.unwrap_or(0);
    }
    let filled = filled_by_host(unit, &mut module, &host_variables);
    inline::inline_toolkit(&mut module, &is_ours);
    for (index, facts) in kernels.into_iter().enumerate() {
        let mut kernel = module.kernels[index].clone();
        kernel.local_variables.retain(|&id| !is_ours(module.global(id).span));
        complete(&mut kernel, facts, &module, platform, dynamic_shared, &filled);
        module.kernels[index] = kernel;
    }
    remove_unreachable(&mut module);
    Some(module)
}

/// Moves a diagnostic out of the toolkit's text, which the user cannot open, to the use that led there.
fn blame_user(diagnostic: &mut Diagnostic, is_ours: &dyn Fn(Span) -> bool) {
    diagnostic.notes.retain(|&(span, _)| !is_ours(span));
    if is_ours(diagnostic.span) {
        diagnostic.span = if diagnostic.notes.is_empty() { Span::NONE } else { diagnostic.notes.remove(0).0 };
    }
}

/// The variables whose contents come from the host program: a `__constant__` with no initialiser, and any that it copies
/// to. Their contents become unknown, so that no load of them is folded.
fn filled_by_host(unit: &Preprocessed, module: &mut Module, variables: &[GlobalId]) -> Vec<GlobalId> {
    let mut copied_to = Vec::new();
    for (at, token) in unit.tokens.iter().enumerate().filter(|_| !variables.is_empty()) {
        if token.spelling(&unit.symbols).contains("MemcpyToSymbol") {
            let argument = unit.tokens[at..].iter().take(16).take_while(|token| !token.is(Punct::Comma));
            copied_to.extend(argument.map(|token| token.spelling(&unit.symbols)));
        }
    }
    let mut filled = Vec::new();
    for &id in variables {
        let global = &mut module.globals[id.index()];
        let is_blank = global.relocations.is_empty() && global.initializer.iter().flatten().all(|&byte| byte == 0);
        let is_copied_to = global.name.rsplit("::").next().is_some_and(|name| copied_to.contains(&name));
        if is_copied_to || (is_blank && global.space == AddressSpace::Constant) {
            global.initializer = None;
            filled.push(id);
        }
    }
    filled
}

fn complete(
    kernel: &mut Kernel,
    facts: KernelFacts,
    module: &Module,
    platform: &Platform,
    dynamic_shared: Option<GlobalId>,
    filled_by_host: &[GlobalId],
) {
    let (mut uses_warp, mut refusal) = (false, None);
    for function in call_order(module, [kernel.function]).functions.into_iter().map(|id| module.function(id)) {
        function.body.visit(&mut |instruction| {
            uses_warp |= matches!(
                instruction.op,
                Op::Collective(Scope::SubGroup, _)
                    | Op::Remark { remark: Remark::Meeting, .. }
                    | Op::WorkItem(WorkItemQuery::SubGroupLocalId | WorkItemQuery::SubGroupId, _)
            );
        });
        function.body.visit_uses(&mut |value| {
            if let Definition::Global(id) = function.definition(value)
                && filled_by_host.contains(&id)
            {
                refusal.get_or_insert_with(|| unfilled(module.global(id)));
            }
        });
    }
    let dynamic_shared = dynamic_shared.filter(|_| facts.uses_dynamic_shared);
    kernel.local_variables.extend(dynamic_shared);
    kernel.required_sub_group_size = uses_warp.then(|| platform.warp_size());
    kernel.work_group_size_hint = facts.launch_block;
    kernel.cuda = Some(Arc::new(CudaKernel {
        symbol: facts.symbol,
        max_threads: facts.max_threads,
        min_blocks: facts.min_blocks,
        has_dynamic_shared: dynamic_shared.is_some(),
        refusal: refusal
            .or_else(|| pointer_in_argument(kernel))
            .or_else(|| unsized_shared(module.global(dynamic_shared?))),
    }));
}

fn unfilled(variable: &Global) -> Diagnostic {
    Diagnostic::error(variable.span, format!("the host program fills `{}`, and a launch cannot", variable.name))
        .with_hint("pass its contents as an argument, or give it an initialiser and remove the copy")
}

fn unsized_shared(variable: &Global) -> Option<Diagnostic> {
    let error = Diagnostic::error(variable.span, "this `extern __shared__` array has no size");
    (variable.size == 0).then(|| error.with_hint("give its bytes as `shared`, or with the build option -shared=BYTES"))
}

fn pointer_in_argument(kernel: &Kernel) -> Option<Diagnostic> {
    let argument = kernel.arguments.iter().find(|argument| holds_pointer(&argument.data_type))?;
    let message = format!("`{}` holds a pointer, and a launch cannot put an address inside an argument", argument.name);
    Some(Diagnostic::error(argument.span, message).with_hint("pass each buffer as an argument of its own"))
}

fn holds_pointer(ty: &DataType) -> bool {
    match &ty.shape {
        Shape::Opaque => ty.name.contains(['*', '&']),
        Shape::Array { item, .. } => holds_pointer(item),
        _ => ty.fields().iter().any(|field| holds_pointer(&field.ty)),
    }
}
