//! CUDA and HIP: all that they add to the C++ of `opencl::cxx`.
//!
//! | Module | Job |
//! |---|---|
//! | `platform` | The macros and the warp of each device |
//! | `toolkit`, `declarations` | The toolkit's headers, which are under `headers`, and the choice of what a program needs |
//! | `library` | The same, with the headers that a whole program has beside those |
//! | `intrinsics` | The IR for the few functions that the headers cannot write in C++ |
//! | `ptx` | The IR for inline PTX, and through it for `wmma` |
//! | `shared_addresses` | PTX's 32-bit addresses of shared memory |
//! | `inline` | Gives the toolkit's code the positions of the user's calls |
//! | `recursion` | Copies a whole program's recursive device functions, a level at a time |
//! | `data_types` | Shows vectors and narrow floats to the host as numbers |
//! | `survey` | What each name means, for editors |
//! | `texture` | The layout of texture objects, and the IR that reads them |
//! | `reach`, `link` | Find the memory that a kernel reaches beyond its arguments, and pass that to it for a launch |
//!
//! What can be inspected but not run becomes an `Op::Opaque`.

mod data_types;
mod declarations;
mod inline;
mod intrinsics;
pub mod library;
mod link;
mod platform;
mod ptx;
mod reach;
mod recursion;
pub(crate) mod shared_addresses;
mod survey;
mod texture;
pub(crate) mod toolkit;

use std::sync::Arc;

pub use self::intrinsics::{CLOCK, GRID_BARRIER};
pub use self::link::{AddressTable, Linkage, link};
pub(crate) use self::platform::Platform;
pub(crate) use self::ptx::multiply_matrices;
pub use self::reach::{Handles, PointerField, Reach, pointer_fields, variables_of};
pub(crate) use self::survey::survey;
pub(crate) use self::texture::specialize_textures;
pub use self::texture::{AddressMode, TextureDescription, TextureRead, texel_of};
use crate::analysis::call_order;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::kernel::{CudaKernel, Kernel};
use crate::opencl::cxx::{self, Compiled, Job, KernelFacts, Toolkit};
use crate::options::BuildOptions;
use crate::passes::remove_unreachable;
use crate::preprocess::{Preprocessed, Punct};
use crate::source::Span;

/// There is a result unless an error was added to `diagnostics`.
pub(crate) fn compile(
    unit: &mut Preprocessed,
    options: &BuildOptions,
    platform: &Platform,
    job: Job,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Compiled> {
    let toolkit = Toolkit { intrinsic: intrinsics::emit, assembly: ptx::emit };
    let compiled = cxx::compile(unit, options, &platform.target(), &toolkit, job, diagnostics);
    let is_ours = |span: Span| unit.sources.file_at(span.start).is_none_or(|file| file.name == toolkit::FILE);
    diagnostics.iter_mut().for_each(|diagnostic| blame_user(diagnostic, &is_ours));
    let mut compiled = compiled?;
    let Compiled { module, kernels, dynamic_shared, variables, .. } = &mut compiled;
    if job == Job::Host {
        (module.relaxed_math, module.needs_rounded_divide_sqrt) = (false, false);
        return Some(compiled);
    }
    let dynamic_shared = *dynamic_shared;
    // As with nvcc, division and square roots are correctly rounded unless fast math is asked for.
    (module.relaxed_math, module.needs_rounded_divide_sqrt) = (options.fast_relaxed_math, !options.fast_relaxed_math);
    if let Some(id) = dynamic_shared {
        module.globals[id.index()].size = options.dynamic_shared.unwrap_or(0);
    }
    let named: Vec<_> = variables.iter().filter_map(|variable| variable.global).collect();
    leave_to_host(unit, module, &named);
    // They are found again by name, once the module's globals are renumbered.
    for (variable, id) in variables.iter().filter(|_| job == Job::Device).filter_map(|it| Some((it, it.global?))) {
        module.globals[id.index()].name.clone_from(&variable.name);
    }
    inline::inline_toolkit(module, &is_ours);
    if job == Job::Device {
        recursion::unroll(module);
    }
    for (index, mut facts) in kernels.drain(..).enumerate() {
        facts.symbol.take_if(|symbol| !platform.agrees_with(symbol));
        let mut kernel = module.kernels[index].clone();
        // The toolkit's other variables stand for what a GPU does with no shared memory.
        kernel
            .local_variables
            .retain(|&id| !is_ours(module.global(id).span) || module.global(id).name.ends_with("storage"));
        complete(&mut kernel, facts, module, platform, dynamic_shared);
        module.kernels[index] = kernel;
    }
    remove_unreachable(module);
    data_types::describe_as_numbers(module);
    for variable in variables {
        let is_own = |global: &Global| global.data_type.is_some() && global.name == variable.name;
        variable.global = module.globals.iter().position(is_own).map(|index| GlobalId(index as u32));
    }
    Some(compiled)
}

/// Moves a diagnostic out of the toolkit's text, which the user cannot open, to the use that led there.
fn blame_user(diagnostic: &mut Diagnostic, is_ours: &dyn Fn(Span) -> bool) {
    diagnostic.notes.retain(|&(span, _)| !is_ours(span));
    if is_ours(diagnostic.span) {
        diagnostic.span = if diagnostic.notes.is_empty() { Span::NONE } else { diagnostic.notes[0].0 };
    }
}

/// Marks the `variables` that the host can set, by leaving only those their types. One that is all zeros loses its
/// initialiser if it is a `__constant__` or the host program copies to it, so that no load of it is folded.
fn leave_to_host(unit: &Preprocessed, module: &mut Module, variables: &[GlobalId]) {
    for (id, global) in (0..).map(GlobalId).zip(&mut module.globals) {
        if global.is_per_program() && !variables.contains(&id) {
            global.data_type = None;
        }
    }
    let mut copied_to = Vec::new();
    for (at, token) in unit.tokens.iter().enumerate().filter(|_| !variables.is_empty()) {
        if token.spelling(&unit.symbols).contains("MemcpyToSymbol") {
            let argument = unit.tokens[at..].iter().take(16).take_while(|token| !token.is(Punct::Comma));
            copied_to.extend(argument.map(|token| token.spelling(&unit.symbols)));
        }
    }
    for &id in variables {
        let global = &mut module.globals[id.index()];
        let is_blank = global.relocations.is_empty() && global.initializer.iter().flatten().all(|&byte| byte == 0);
        let is_copied_to = global.name.rsplit("::").next().is_some_and(|name| copied_to.contains(&name));
        if is_blank && (is_copied_to || global.space == AddressSpace::Constant) {
            global.initializer = None;
        }
    }
}

fn complete(
    kernel: &mut Kernel,
    facts: KernelFacts,
    module: &Module,
    platform: &Platform,
    dynamic_shared: Option<GlobalId>,
) {
    let mut uses_warp = false;
    for function in call_order(module, [kernel.function]).functions.into_iter().map(|id| module.function(id)) {
        function.body.visit(&mut |instruction| {
            uses_warp |= matches!(
                instruction.op,
                Op::Collective(Scope::SubGroup, _)
                    | Op::Remark { remark: Remark::Meeting, .. }
                    | Op::WorkItem(WorkItemQuery::SubGroupLocalId | WorkItemQuery::SubGroupId, _)
            );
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
        ..CudaKernel::default()
    }));
}
