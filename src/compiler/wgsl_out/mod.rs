//! Translates one kernel to WGSL.
//!
//! WGSL has no pointer arithmetic, no 8-, 16- or 64-bit integers, and no `printf`. Each pass in `lower_and_write`
//! removes one such thing from the IR, until the writer can print what is left. In order:
//!
//! | Module | Removes or does |
//! |---|---|
//! | `sub_groups` | The sub-group functions that WGSL lacks |
//! | `arguments`, `objects` | Kernel parameters and function variables, which all become globals |
//! | `device_addresses` | Turns the addresses that a CUDA host knows into the shader's, and back |
//! | `printf` | `printf`, which becomes stores to a buffer |
//! | `orders` | Refuses a kernel that needs more than relaxed atomics |
//! | `memory::guard_writes` | Puts a bounds test around each write |
//! | `integers` | 64-bit arithmetic whose values fit 32 bits |
//! | `work_items` | Global offsets, and launches that take several dispatches |
//! | `memory::lower` | Pointers, which become indices into arrays of words |
//! | `scalars` | Every type but `bool` and the 32-bit ones |
//! | `outline`, `nesting` | Control flow that is too deep or too awkward for WGSL |
//! | `writer` | Prints the text, and describes its bindings |
//!
//! Others are only for speed, and most of them only for a launch that [is large](Specialization::is_large):
//!
//! | Module | Does |
//! |---|---|
//! | `sampling` | Has real textures do linear filtering |
//! | `double_choices` | Keeps in floats the doubles that only hold floats and constants |
//! | `double_estimates` | Finds in floats what most formulas of doubles round to |
//! | `known_values` | Makes constants of the arguments and sizes that launches repeat |
//! | `loops` | Unrolls loops, turns small private arrays into values, and moves loads out of loops |
//! | `initializers` | Makes tables of long initialisers, which are slow to compile |
//! | `memory::share_words`, `regroup` | Joins neighbouring work-items that store bytes, and runs a long row of groups in one dispatch |
//!
//! The module's pointers must have 64 bits. Tint, the compiler in Chromium and Dawn, is the strictest judge of WGSL, so
//! its rules are the ones followed.

mod arguments;
mod as_written;
mod constant_arguments;
mod device_addresses;
mod dispatch;
mod double_choices;
mod double_estimates;
mod group_box;
mod helpers;
mod initializers;
mod integers;
mod known_values;
mod loops;
mod memory;
mod nesting;
mod objects;
mod orders;
mod outline;
mod printf;
mod regroup;
mod rewrite;
mod sampling;
mod scalars;
mod shader;
mod specialization;
mod split_wgsl;
mod sub_groups;
mod web_text;
mod words;
mod work_items;
mod writer;

pub use dispatch::*;
pub use group_box::GroupBox;
pub use printf::MAX_PRINTF_BUFFER_BYTES;
pub use regroup::Regrouping;
pub use shader::*;
pub use specialization::*;
pub use split_wgsl::*;
pub use web_text::WebText;

use super::diagnostic::Diagnostic;
use super::ir::{Definition, GlobalId, InlineHint, Module, Op, Pipeline};
use super::passes::{self, Facts, Plan};
use super::{Compilation, Language, builtins};
use integers::Launch;
use objects::{Objects, Origin};

/// The most parameters that WGSL allows a function.
const MAX_PARAMETERS: usize = 255;

/// What a shader is made for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// For `emit`: loops keep the shape that they have in the source.
    Show,
    /// For a launch: small loops are unrolled.
    Run,
}

/// Gives a readable shader for a kernel of `module`, which `compilation` holds. A WGSL kernel is its own shader.
pub fn emit(
    compilation: &Compilation,
    module: &Module,
    kernel: usize,
    specialization: &Specialization,
    capabilities: &Capabilities,
) -> Result<Shader, Diagnostic> {
    match compilation.language {
        Language::OpenCl | Language::Cuda => translate_for(Purpose::Show, module, kernel, specialization, capabilities),
        Language::Wgsl => Ok(as_written::shader(compilation.wgsl(), module, kernel)),
    }
}

/// Gives a shader for a launch. What WebGPU cannot express gets an error at its place in the source.
pub fn translate(
    module: &Module,
    kernel: usize,
    specialization: &Specialization,
    capabilities: &Capabilities,
) -> Result<Shader, Diagnostic> {
    translate_for(Purpose::Run, module, kernel, specialization, capabilities)
}

fn translate_for(
    purpose: Purpose,
    module: &Module,
    kernel: usize,
    specialization: &Specialization,
    capabilities: &Capabilities,
) -> Result<Shader, Diagnostic> {
    // The library's functions and merged variables have no place in the source.
    let blame = |error: Diagnostic| {
        if error.span.is_none() { Diagnostic { span: module.kernels[kernel].span, ..error } } else { error }
    };
    lower_and_write(purpose, module, kernel, specialization, capabilities).map_err(blame)
}

fn lower_and_write(
    purpose: Purpose,
    module: &Module,
    kernel: usize,
    specialization: &Specialization,
    capabilities: &Capabilities,
) -> Result<Shader, Diagnostic> {
    let local_size = specialization.local_size.or(module.kernels[kernel].required_work_group_size);
    let facts = Facts { local_size };
    let mut objects = Objects::default();
    let mut module = optimized(module, kernel, &mut objects, specialization, capabilities)?;
    let known = known_values::worth_binding(&module, specialization);
    let specialization = &Specialization { known, ..specialization.clone() };
    let large_group = specialization.local_size.filter(|_| specialization.is_large);
    device_addresses::refuse_unlinked(&module)?;
    sub_groups::refuse_meetings_across_branches(&module)?;

    let warnings = Vec::from_iter(sub_groups::emulation_warning(&module, capabilities));
    module.run("emulate_collectives", |module| emulate_collectives(module, &mut objects, local_size, capabilities));
    module.try_run("lower_sub_groups", |module| sub_groups::lower(module, capabilities))?;
    module.try_run("soften_doubles", builtins::soften_doubles)?;
    module.try_run("bind_known_values", |module| known_values::bind(module, &specialization.known))?;
    module.try_run("bind_arguments", |module| arguments::bind_arguments(module, &mut objects, specialization))?;
    let printf_calls = module.try_run("lower_printf", |module| printf::lower(module, &mut objects, purpose))?;
    module.run("propagate_constant_arguments", |module| constant_arguments::propagate(module, facts));
    module.run("tabulate_initializers", initializers::tabulate);
    if specialization.is_large || specialization.may_be_large {
        unroll_short_loops(&mut module, &Launch { objects: &objects, specialization, local_size })?;
    }

    module.try_run("hoist_variables", |module| objects::hoist_variables(module, &mut objects))?;
    orders::refuse_observable(&module, &objects, specialization)?;
    module.try_run("guard_writes", |module| memory::guard_writes(module, &mut objects, specialization))?;
    module.run("narrow_integers", |module| {
        integers::narrow(module, &Launch { objects: &objects, specialization, local_size })
    });
    module.try_run("lower_work_items", |module| work_items::lower(module, &mut objects, specialization))?;
    module.run("share_buffers", |module| arguments::share_buffers(module, &mut objects, specialization));
    module.try_run("sum_by_exchanges", |module| memory::sum_by_exchanges(module, facts))?;
    let regrouping = regroup(&mut module, &mut objects, large_group, specialization.is_folded)?;
    let representations = module
        .try_run("lower_memory", |module| memory::lower(module, &mut objects, capabilities, large_group, regrouping))?;
    module.try_run("lower_scalars", scalars::lower)?;
    module.run("clean_up", |module| passes::clean_up_module(module, facts));
    if purpose == Purpose::Run {
        module.run("lighten_barriers", memory::lighten_barriers);
        shorten_loops(&mut module, &Launch { objects: &objects, specialization, local_size })?;
    }

    module.try_run("localize_addresses", memory::localize_addresses)?;
    module.run("outline_deep_regions", outline::outline_deep_regions);
    module.run("converge_barriers", passes::converge_barriers);
    module.run("define_undefined_values", |module| define_undefined_values(module, facts));
    module.run("reshape_nesting", |module| module.functions.iter_mut().for_each(nesting::reshape));

    let shader = writer::write(&module, &objects, &representations, local_size, capabilities.arithmetic)?;
    if shader.bindings.workgroup_bytes > capabilities.local_memory {
        let (needed, limit) = (shader.bindings.workgroup_bytes, capabilities.local_memory);
        let message = format!("this kernel needs {needed} bytes of local memory, and the device has {limit}");
        return Err(Diagnostic::error(module.kernels[0].span, message));
    }
    Ok(Shader { printf_calls, warnings, regrouping, ..shader })
}

/// The kernel alone, with the built-ins that it calls, and with every function that takes a pointer inlined.
fn optimized(
    module: &Module,
    kernel: usize,
    objects: &mut Objects,
    specialization: &Specialization,
    capabilities: &Capabilities,
) -> Result<Pipeline, Diagnostic> {
    let local_size = specialization.local_size.or(module.kernels[kernel].required_work_group_size);
    let link = |module: &mut Module| builtins::link_for(module, capabilities.arithmetic);
    let mut module = passes::extract_kernel(module, kernel);
    device_addresses::refuse_unlinked(&module)?;
    crate::cuda::specialize_textures(&mut module)?;
    // A 64-bit parameter becomes two.
    for function in module.functions.iter_mut().filter(|function| function.body.parameters.len() * 2 > MAX_PARAMETERS) {
        function.inline = InlineHint::Always;
    }
    let mut module = Pipeline::new("extract_kernel", module);
    module.try_run("use_textures", |module| sampling::use_textures(module, objects, specialization))?;
    module.try_run("link_builtins", link)?;
    module.try_run("optimize", |module| passes::optimize(module, &Plan::for_wgsl(local_size)))?;
    module.run("narrow_doubles", passes::narrow_doubles);
    module.run("narrow_double_choices", |module| double_choices::narrow(module, Facts { local_size }));
    if specialization.is_large {
        module.try_run("estimate_doubles", double_estimates::estimate)?;
        module.try_run("link_builtins", link)?;
    }
    // Narrowing calls for the correctly rounded division and square root of floats.
    module.try_run("link_builtins", link)?;
    let mut refusal = None;
    for function in &module.functions {
        function.body.visit(&mut |instruction| {
            if let Op::Opaque(what) = &instruction.op {
                refusal.get_or_insert(Diagnostic::error(instruction.span, format!("WebGPU cannot run {what}")));
            }
        });
    }
    refusal.map_or(Ok(module), Err)
}

/// Must run after the arguments are bound, and while variables can still become values.
fn unroll_short_loops(module: &mut Pipeline, launch: &Launch) -> Result<(), Diagnostic> {
    // A counter is recognised only once it is a word.
    module.run("narrow_integers", |module| integers::narrow(module, launch));
    module.run("clean_up", |module| passes::clean_up_module(module, Facts { local_size: launch.local_size }));
    module.try_run("free_private_arrays", |module| loops::free_private_arrays(module, launch))?;
    if launch.specialization.is_large {
        module.run("unroll_fully", |module| loops::unroll_fully(module, launch));
    }
    Ok(())
}

/// `large_group` is the local size of a large launch.
fn regroup(
    module: &mut Pipeline,
    objects: &mut Objects,
    large_group: Option<[u32; 3]>,
    is_folded: bool,
) -> Result<Regrouping, Diagnostic> {
    let share_words = |size| module.try_run("share_words", |module| memory::share_words(module, objects, size));
    let items_per_invocation = large_group.map_or(Ok(1), share_words)?;
    if is_folded {
        module.try_run("fold_groups", |module| regroup::fold(module, objects))?;
    }
    Ok(Regrouping { items_per_invocation, is_folded })
}

/// Takes work out of the loops that remain, once every value is a word.
fn shorten_loops(module: &mut Pipeline, launch: &Launch) -> Result<(), Diagnostic> {
    let clean_up = |module: &mut Module| passes::clean_up_module(module, Facts { local_size: launch.local_size });
    let is_large = launch.specialization.is_large;
    module.run("hoist_loads", loops::hoist_loads);
    if module.run("unroll_partly", |module| loops::unroll_partly(module, is_large)) {
        module.run("clean_up", clean_up);
    }
    if is_large {
        module.try_run("gather_addends", |module| integers::gather_addends(module, launch))?;
        module.run("clean_up", clean_up);
    }
    Ok(())
}

/// Implements work-group functions, and sub-group functions if the adapter lacks them, with arrays in local memory. If
/// the local size is not known, those arrays take their length from its overrides.
fn emulate_collectives(
    module: &mut Module,
    objects: &mut Objects,
    local_size: Option<[u32; 3]>,
    capabilities: &Capabilities,
) {
    let first_added = module.globals.len();
    let invocations = local_size.map_or(1, |size| size.into_iter().fold(1, u32::saturating_mul));
    passes::emulate_collectives(module, invocations, capabilities.sub_groups != SubGroupSupport::Emulated);
    if local_size.is_none() {
        for (id, global) in (0..).map(GlobalId).zip(&mut module.globals).skip(first_added) {
            objects.set_origin(id, Origin::PerInvocation(std::mem::take(&mut global.size)));
        }
    }
}

/// Replaces undefined values by zero and folds the result, since Tint would refuse some operations on a literal zero.
fn define_undefined_values(module: &mut Module, facts: Facts) {
    let size_type = module.size_type();
    let mut found = false;
    for function in &mut module.functions {
        rewrite::substitute(function, size_type, |builder, value| {
            let is_undefined = builder.function.definition(value) == Definition::Undefined;
            found |= is_undefined;
            is_undefined.then(|| builder.constant(builder.ty(value), 0))
        });
    }
    if found {
        passes::clean_up_module(module, facts);
    }
}
