//! One kernel of a source as standalone WGSL.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::cl::{Code, Error, Result, error, require};
use crate::compiler::diagnostic::LocatedDiagnostic;
use crate::compiler::source::Span;
use crate::compiler::wgsl_out::{self, ArgumentFacts, Capabilities, Shader, Specialization, SubGroupSupport};
use crate::compiler::{Compilation, Compiler, Includes, Language};
use crate::device::{Driver, KernelModel, Overrides, Profile};
use crate::report::{DeviceName, InspectOptions, Request};
use crate::single_kernel::{SingleKernel, failed};

const EMITTED_VERSION: u32 = 1;

/// One kernel as a standalone WGSL shader, with what a host needs to know to run it.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "EmitResult"))]
#[serde(rename_all = "camelCase")]
pub struct Emitted {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    /// The device whose limits and features the shader keeps to.
    pub device: DeviceName,
    #[serde(flatten)]
    pub shader: Shader,
    /// The pipeline constants that `-D` set on a WGSL source.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
    pub constants: BTreeMap<String, f64>,
    /// For each line of `wgsl`, the line of the main file that it comes from, or null.
    pub source_lines: Vec<Option<u32>>,
    /// The warnings and notes of the build and the translation.
    pub diagnostics: Vec<LocatedDiagnostic>,
}

/// The translator needs WebGPU's limits and 64-bit pointers, so any other profile is replaced by `webgpu-baseline`.
pub(crate) fn webgpu_profile(profile: &Arc<Profile>) -> Result<Arc<Profile>> {
    match profile.driver {
        Driver::WebGpu if profile.language.pointer_bytes == 8 => Ok(profile.clone()),
        _ => Profile::model("webgpu-baseline").map_err(|error| error!(INVALID_DEVICE, "{error}")),
    }
}

/// Translates one kernel within the limits of `profile`, if that is WebGPU's, and else of `webgpu-baseline`.
pub fn emit(
    compiler: Compiler,
    file: &[u8],
    profile: &Arc<Profile>,
    options: &InspectOptions,
    includes: &dyn Includes,
) -> Result<Emitted> {
    let request = options.check()?;
    let profile = webgpu_profile(profile)?;
    let built = SingleKernel::build(compiler, file, &profile, &request, includes)?;
    let (compilation, module, kernel) = (&built.compilation, built.module(), built.index);

    let overrides = Overrides {
        build_options: request.build_options.to_owned(),
        language: Some(compilation.language),
        sub_group_size: request.sub_group_size,
        ..Overrides::default()
    };
    let model = KernelModel::new(&profile, module, kernel, &overrides).map_err(|why| error!(INVALID_VALUE, "{why}"))?;
    let specialization = specialize(&model, &request, compilation.language)?;
    let shader = wgsl_out::emit(compilation, module, kernel, &specialization, &capabilities(&model))
        .map_err(|why| failed(Code::INVALID_PROGRAM_EXECUTABLE, "the kernel cannot be translated", compilation, why))?;

    let warnings = shader.warnings.iter().map(|warning| warning.locate(&compilation.sources));
    Ok(Emitted {
        version: EMITTED_VERSION,
        device: DeviceName::of(&profile),
        constants: compilation.overrides.iter().cloned().collect(),
        source_lines: shader.line_spans.iter().map(|&span| main_file_line(compilation, span)).collect(),
        diagnostics: compilation.located_diagnostics().into_iter().chain(warnings).collect(),
        shader,
    })
}

/// The sizes that the caller gave, once the device has been found to allow them.
fn specialize(model: &KernelModel, request: &Request, language: Language) -> Result<Specialization> {
    let declaration = &model.declaration;
    for &index in request.local_arguments.keys() {
        let name = &declaration.name;
        require!(declaration.takes_local(index), INVALID_VALUE, "argument {index} of '{name}' is no `local` pointer");
    }
    let sizes: Vec<_> = (0..declaration.arguments.len()).map(|index| request.local_arguments.get(&index)).collect();
    let bytes: Vec<_> = sizes.iter().map(|size| size.copied().unwrap_or(0)).collect();
    let local = request.local.map_or_else(|| model.default_local_size(), <[u64]>::to_vec);
    let size = std::array::from_fn(|axis| local.get(axis).copied().unwrap_or(1));
    // WGSL comes back as written, whatever limits it needs.
    let is_as_written = language == Language::Wgsl && declaration.required_work_group_size == Some(size);
    if !is_as_written && let Err(mut refusal) = model.check_launch(&local, &bytes) {
        language.reword(&mut refusal.message);
        return Err(Error::new(Code::from_name(refusal.name).unwrap_or(Code::INVALID_VALUE), refusal.message));
    }
    let facts = |size: &Option<&u64>| size.map_or(ArgumentFacts::Unknown, |&bytes| ArgumentFacts::Local(bytes as u32));
    Ok(Specialization {
        local_size: request.local.map(|_| size.map(|size| size as u32)),
        arguments: sizes.iter().map(facts).collect(),
        ..Specialization::default()
    })
}

pub(crate) fn capabilities(model: &KernelModel) -> Capabilities {
    let Profile { limits, sub_groups, .. } = &*model.profile;
    let narrow = |limit: u64| u32::try_from(limit).unwrap_or(u32::MAX);
    Capabilities {
        sub_group_size: narrow(model.sub_group_size.value),
        sub_groups: SubGroupSupport::of(narrow(model.sub_group_size.value), sub_groups.hardware_sizes()),
        storage_buffers: limits.storage_buffers.map_or(Capabilities::default().storage_buffers, narrow),
        local_memory: narrow(limits.local_memory),
        ..Capabilities::default()
    }
}

fn main_file_line(Compilation { sources, .. }: &Compilation, span: Span) -> Option<u32> {
    sources.locate(span).filter(|place| place.file == &*sources.files()[0].name).map(|place| place.line)
}
