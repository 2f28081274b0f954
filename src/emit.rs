//! One kernel of a source as standalone WGSL.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::cl::{Code, Error, Result, error, require};
use crate::compiler::diagnostic::{Diagnostic, LocatedDiagnostic};
use crate::compiler::ir::Module;
use crate::compiler::source::Span;
use crate::compiler::wgsl_out::{self, ArgumentFacts, Capabilities, Shader, Specialization, SubGroupSupport};
use crate::compiler::{Compilation, Failure, Includes, Input, compile};
use crate::device::{Driver, KernelModel, Overrides, Profile};
use crate::report::{DeviceName, InspectOptions, InvalidOption, Request};
use crate::text;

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

/// A `profile` that is not WebGPU's, with its 64-bit pointers, stands for `webgpu-baseline`.
pub fn emit(file: &[u8], profile: &Arc<Profile>, options: &InspectOptions, includes: &dyn Includes) -> Result<Emitted> {
    let request = options.check().map_err(|InvalidOption(reason)| Error::new(Code::INVALID_VALUE, reason))?;
    let profile = match profile.driver {
        Driver::WebGpu if profile.language.pointer_bytes == 8 => profile.clone(),
        _ => Profile::model("webgpu-baseline").map_err(|error| error!(INVALID_DEVICE, "{error}"))?,
    };
    let compilation = build(file, &profile, &request, includes)?;
    let module = compilation.module.as_ref().expect("a build that succeeds has a module");
    if let Some(why) = request.kernel.and_then(|name| compilation.why_left_out(name)) {
        return Err(failed(Code::BUILD_PROGRAM_FAILURE, "the program does not compile", &compilation, why.clone()));
    }
    let kernel = choose_kernel(module, request.kernel)?;

    let overrides = Overrides {
        build_options: request.build_options.to_owned(),
        language: Some(compilation.language),
        sub_group_size: request.sub_group_size,
        ..Overrides::default()
    };
    let model = KernelModel::new(&profile, module, kernel, &overrides).map_err(|why| error!(INVALID_VALUE, "{why}"))?;
    let shader = wgsl_out::emit(&compilation, module, kernel, &specialize(&model, &request)?, &capabilities(&model))
        .map_err(|why| {
            failed(Code::INVALID_PROGRAM_EXECUTABLE, "the kernel cannot be translated", &compilation, why)
        })?;

    let warnings = shader.warnings.iter().map(|warning| warning.locate(&compilation.sources));
    Ok(Emitted {
        version: EMITTED_VERSION,
        device: DeviceName::of(&profile),
        constants: compilation.overrides.iter().cloned().collect(),
        source_lines: shader.line_spans.iter().map(|&span| main_file_line(&compilation, span)).collect(),
        diagnostics: compilation.located_diagnostics().into_iter().chain(warnings).collect(),
        shader,
    })
}

fn build(file: &[u8], profile: &Profile, request: &Request, includes: &dyn Includes) -> Result<Compilation> {
    let Request { language, build_options: options, .. } = *request;
    let unbuilt = |code, diagnostics| Error { diagnostics, ..Error::new(code, "the program does not compile") };
    let source = text::decode(file).map_err(|binary| {
        unbuilt(
            Code::BUILD_PROGRAM_FAILURE,
            vec![LocatedDiagnostic::about_file(request.file_name(""), binary.to_string())],
        )
    })?;
    let file_name = request.file_name(&source);
    let compilation = compile(&Input { source: &source, file_name, language, options, includes }, &profile.target());
    match (compilation.failure, compilation.missing_kernel()) {
        (Some(Failure::Options), _) => Err(unbuilt(Code::INVALID_BUILD_OPTIONS, compilation.located_diagnostics())),
        (Some(Failure::Source), _) => Err(unbuilt(Code::BUILD_PROGRAM_FAILURE, compilation.located_diagnostics())),
        (None, Some(why)) => Err(failed(Code::INVALID_KERNEL_NAME, "the program has no kernel", &compilation, why)),
        (None, None) => Ok(compilation),
    }
}

fn failed(code: Code, summary: &str, compilation: &Compilation, reason: Diagnostic) -> Error {
    let message = format!("{summary}: {}", reason.message);
    Error { code, message, diagnostics: vec![reason.locate(&compilation.sources)] }
}

fn choose_kernel(module: &Module, wanted: Option<&str>) -> Result<usize> {
    let names: Vec<_> = module.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    let (found, problem) = match wanted {
        Some(wanted) => (names.iter().position(|name| *name == wanted), format!("there is no kernel named '{wanted}'")),
        None => ((names.len() == 1).then_some(0), "a shader holds one kernel, so name one".to_owned()),
    };
    found.ok_or_else(|| error!(INVALID_KERNEL_NAME, "{problem}; the kernels are: {}", names.join(", ")))
}

/// The sizes that the caller gave, once the device has been found to allow them.
fn specialize(model: &KernelModel, request: &Request) -> Result<Specialization> {
    let declaration = &model.declaration;
    for &index in request.local_arguments.keys() {
        let name = &declaration.name;
        require!(declaration.takes_local(index), INVALID_VALUE, "argument {index} of '{name}' is no `local` pointer");
    }
    let sizes: Vec<_> = (0..declaration.arguments.len()).map(|index| request.local_arguments.get(&index)).collect();
    let bytes: Vec<_> = sizes.iter().map(|size| size.copied().unwrap_or(0)).collect();
    let local = request.local.map_or_else(|| model.default_local_size(), <[u64]>::to_vec);
    model
        .check_launch(&local, &bytes)
        .map_err(|refusal| Error::new(Code::from_name(refusal.name).unwrap_or(Code::INVALID_VALUE), refusal.message))?;
    let facts = |size: &Option<&u64>| size.map_or(ArgumentFacts::Unknown, |&bytes| ArgumentFacts::Local(bytes as u32));
    Ok(Specialization {
        local_size: request
            .local
            .map(|local| std::array::from_fn(|axis| local.get(axis).map_or(1, |&size| size as u32))),
        arguments: sizes.iter().map(facts).collect(),
        ..Specialization::default()
    })
}

fn capabilities(model: &KernelModel) -> Capabilities {
    let Profile { limits, sub_groups, .. } = &*model.profile;
    let narrow = |limit: u64| u32::try_from(limit).unwrap_or(u32::MAX);
    Capabilities {
        sub_group_size: narrow(model.sub_group_size.value),
        sub_groups: SubGroupSupport::of(narrow(model.sub_group_size.value), sub_groups.hardware_sizes()),
        storage_buffers: limits.storage_buffers.map_or(Capabilities::default().storage_buffers, narrow),
        local_memory: narrow(limits.local_memory),
    }
}

fn main_file_line(Compilation { sources, .. }: &Compilation, span: Span) -> Option<u32> {
    sources.locate(span).filter(|place| place.file == &*sources.files()[0].name).map(|place| place.line)
}
