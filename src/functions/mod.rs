//! Every kernel of a source as shaders that serve any launch, for a host that has no compiler.
//!
//! `run` translates a kernel for one launch. Here nothing of the launch is known, so each fact becomes an input:
//!
//! | Fact | Is left to |
//! |---|---|
//! | The local size, `local` arguments and `extern __shared__` | Pipeline constants |
//! | The offset, the groups of each dispatch, each buffer's size and each image's format | Uniforms |
//! | Arguments that overlap | A second shader, which takes them all in one buffer |
//! | Features that a WGSL kernel needs | A translation, for devices that lack them |
//!
//! `pkg/src/function` is that host.

mod link;
mod parameter;
mod shaders;

use std::sync::Arc;

use serde::Serialize;

use self::link::Linked;
use self::parameter::Parameter;
use self::shaders::{FunctionShader, Translator};
use crate::cl::{Code, Result, error};
use crate::compiler::diagnostic::{Diagnostic, LocatedDiagnostic, Severity};
use crate::compiler::ir::{Conversion, Function, Instruction, Module, Op};
use crate::compiler::kernel::Kernel;
use crate::compiler::wgsl::lower::with_defaults;
use crate::compiler::{Compilation, Compiler, Includes, Language};
use crate::device::Profile;
use crate::emit::webgpu_profile;
use crate::report::InspectOptions;
use crate::single_kernel::{build, failed};

/// The kernels of one source.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FunctionFile {
    pub language: Language,
    pub kernels: Vec<FunctionKernel>,
    pub refused: Vec<RefusedKernel>,
    /// A WGSL source as one text of standard WGSL.
    pub wgsl: Option<String>,
    /// The warnings and notes of the build and the translations, with a warning for each refused kernel.
    pub diagnostics: Vec<LocatedDiagnostic>,
}

/// A kernel that WebGPU cannot run, or only in a launch.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RefusedKernel {
    pub name: String,
    pub reason: LocatedDiagnostic,
}

/// What it takes to call one kernel.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FunctionKernel {
    pub name: String,
    /// In the order that shaders count arguments in.
    pub parameters: Vec<Parameter>,
    pub required_size: Option<[u32; 3]>,
    pub size_hint: Option<[u32; 3]>,
    /// The most work-items that a group gets if the caller gives no size.
    pub usual_items: u64,
    /// The first argument of `__launch_bounds__`.
    pub most_items: Option<u32>,
    /// Whether it could tell a buffer that is passed twice from two, even if it writes neither.
    pub compares_pointers: bool,
    pub shader: FunctionShader,
    /// For arguments that overlap. Absent if none may.
    pub overlapping: Option<FunctionShader>,
    /// For devices that lack a feature of `shader`.
    pub portable: Option<FunctionShader>,
}

/// Fails if the source has errors, or has no kernel that can be called. A WGSL source needs none.
pub fn describe(
    compiler: Compiler,
    file: &[u8],
    profile: &Arc<Profile>,
    options: &InspectOptions,
    includes: &dyn Includes,
) -> Result<FunctionFile> {
    let (request, profile) = (options.check()?, webgpu_profile(profile)?);
    let compilation = build(compiler, file, &profile, &request, includes)?;
    let is_wgsl = compilation.language == Language::Wgsl;
    if let Some(why) = compilation.missing_kernel().filter(|_| !is_wgsl) {
        return Err(failed(Code::INVALID_KERNEL_NAME, "the program has no kernel", &compilation, why));
    }
    let locate = |mut diagnostic: Diagnostic| {
        compilation.language.reword_diagnostic(&mut diagnostic);
        diagnostic.locate(&compilation.sources)
    };
    let (mut kernels, mut refused, mut diagnostics) = (Vec::new(), Vec::new(), compilation.located_diagnostics());
    let module = compilation.module.as_ref().expect("a build that succeeds has a module");
    let is_wanted = |kernel: &Kernel| request.kernel.is_none_or(|name| kernel.answers_to(name));
    if let Some(name) = request.kernel.filter(|_| !module.kernels.iter().any(is_wanted)) {
        return Err(error!(INVALID_KERNEL_NAME, "there is no kernel named '{name}'"));
    }
    for (index, kernel) in module.kernels.iter().enumerate().filter(|(_, it)| is_wanted(it)) {
        let mut warnings = Vec::new();
        match describe_kernel(&compilation, module, index, &profile, &mut warnings) {
            Ok(kernel) => kernels.push(kernel),
            Err(reason) => {
                let reason = locate(reason);
                diagnostics.push(reason.as_warning(&format!("`{}` cannot be called as a function: ", kernel.name)));
                refused.push(RefusedKernel { name: kernel.name.clone(), reason });
            }
        }
        for warning in warnings.into_iter().filter(|_| !compilation.options.inhibit_warnings) {
            let warning = locate(Diagnostic { severity: Severity::Warning, ..warning });
            diagnostics.extend((!diagnostics.contains(&warning)).then_some(warning));
        }
    }
    if let Some(first) = refused.first().filter(|_| kernels.is_empty()) {
        let error = error!(INVALID_PROGRAM_EXECUTABLE, "the kernel cannot be translated: {}", first.reason.message);
        return Err(error.with_diagnostics(refused.into_iter().map(|kernel| kernel.reason).collect()));
    }
    // The build has warned of these.
    for (name, reason) in &compilation.left_out {
        refused.push(RefusedKernel { name: name.clone(), reason: locate(reason.clone()) });
    }
    let wgsl = compilation.checked.as_ref().map(|tree| with_defaults(tree, compilation.wgsl(), &compilation.overrides));
    Ok(FunctionFile { language: compilation.language, kernels, refused, wgsl, diagnostics })
}

fn describe_kernel(
    compilation: &Compilation,
    module: &Module,
    index: usize,
    profile: &Arc<Profile>,
    warnings: &mut Vec<Diagnostic>,
) -> std::result::Result<FunctionKernel, Diagnostic> {
    let kernel = &module.kernels[index];
    let linked = Linked::of(compilation, module, index)?;
    let translator = Translator::new(compilation, (module, index), &linked, profile)?;
    let compares_pointers = linked.module.functions.iter().any(compares_pointers);
    let (shader, overlapping, portable) = if compilation.language == Language::Wgsl {
        let (shader, portable) = translator.of_wgsl(warnings)?;
        (shader, None, portable)
    } else {
        let shader = translator.apart(warnings)?;
        let overlapping = (compares_pointers || shader.writes()).then(|| translator.overlapping()).flatten();
        (shader, overlapping, None)
    };
    let most_items = kernel.cuda.as_ref().and_then(|cuda| cuda.max_threads);
    Ok(FunctionKernel {
        name: kernel.name.clone(),
        parameters: linked.parameters,
        required_size: kernel.required_work_group_size,
        size_hint: kernel.work_group_size_hint,
        usual_items: profile.limits.usual_local_size.min(most_items.map_or(u64::MAX, u64::from)),
        most_items,
        compares_pointers,
        shader,
        overlapping,
        portable,
    })
}

fn compares_pointers(function: &Function) -> bool {
    function.body.any(&|Instruction { op, operands, .. }| match op {
        Op::Compare(_) => operands.iter().all(|&it| function.ty(it).is_pointer() && function.as_constant(it).is_none()),
        _ => *op == Op::Convert(Conversion::PointerToInteger),
    })
}
