//! The WGSL front end. naga parses and validates a shader, and the modules here lower its compute entry points to
//! kernels.
//!
//! | Step | Modules |
//! |---|---|
//! | Refuse what would overflow naga's stack; hide what naga wrongly rejects | `limits`, `prepare`, `pointers`, `subgroup` |
//! | Parse and validate, and reword naga's errors | `errors` |
//! | Give each `override` its value | `overrides` |
//! | Lower the module's variables and entry points | `interface` |
//! | Lower each function | `function`, `statement`, `expression`, and a module for each kind of operation |
//!
//! The IR that results follows WGSL's rules: variables start as zero, and an index out of bounds is clamped. For
//! division by zero and for long shifts, the IR's operations already do what WGSL says.

mod bits;
mod errors;
mod expression;
mod function;
mod interface;
mod limits;
mod math;
mod memory;
mod operator;
mod overrides;
mod pointers;
mod prepare;
mod statement;
mod subgroup;
mod texture;
pub(super) mod tokens;
mod types;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use super::Target;
use super::diagnostic::{Diagnostic, Severity};
use super::ir::Module;
use super::kernel::DeclaredOverride;
use super::options::BuildOptions;
use super::source::{SourceFile, Span};

/// What WebGPU offers, with its optional features, and wgpu's 64-bit integers. The capabilities of the vertex and
/// fragment stages are here because a file may hold such shaders beside its compute shaders.
const CAPABILITIES: Capabilities = Capabilities::MULTISAMPLED_SHADING
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::CLIP_DISTANCES)
    .union(Capabilities::DUAL_SOURCE_BLENDING)
    .union(Capabilities::PRIMITIVE_INDEX)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::TEXTURE_EXTERNAL)
    .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS)
    .union(Capabilities::IMMEDIATES)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::SHADER_INT64)
    .union(Capabilities::SUBGROUP)
    .union(Capabilities::SUBGROUP_BARRIER);

pub struct Shader {
    pub module: Module,
    /// The overrides that `-D` sets, as WebGPU's pipeline constants.
    pub overrides: Vec<(String, f64)>,
    /// The entry points that cannot be built with those values, each with its error.
    pub left_out: Vec<(String, Diagnostic)>,
}

/// `None` if the shader does not parse.
pub fn declared_overrides(file: &SourceFile) -> Option<Vec<DeclaredOverride>> {
    parse(file, &mut Vec::new()).ok().map(|module| overrides::declared(&module))
}

/// Gives `None` after adding an error to `diagnostics`.
pub fn compile(
    file: &SourceFile,
    options: &BuildOptions,
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Shader> {
    translate(file, options, target, diagnostics).map_err(|error| diagnostics.push(*error)).ok()
}

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

fn translate(
    file: &SourceFile,
    options: &BuildOptions,
    target: &Target,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Shader> {
    let mut parsed = parse(file, warnings)?;
    subgroup::make_indices_unsigned(&mut parsed);
    let pointer_arguments = pointers::replace_pointer_parameters(&mut parsed);
    let info = validate(&parsed, file)?;
    pointers::check_types(&pointer_arguments, &parsed, &info, file)?;
    let mut left_out = Vec::new();
    let overrides = overrides::from_options(&parsed, options, file, warnings)?;
    let module = if parsed.overrides.is_empty() {
        interface::lower(&parsed, &info, file, target)?
    } else {
        // An override that only another stage uses needs no value.
        parsed.entry_points.retain(|entry| entry.stage == naga::ShaderStage::Compute);
        let (resolved, info) = overrides::apply_where_possible(parsed, &info, &overrides, file, &mut left_out)?;
        interface::lower(&resolved, &info, file, target)?
    };
    warnings.extend(left_out.iter().map(|(_, error)| Diagnostic { severity: Severity::Warning, ..error.clone() }));
    Ok(Shader { module, overrides, left_out })
}

fn parse(file: &SourceFile, warnings: &mut Vec<Diagnostic>) -> Result<naga::Module> {
    limits::check(file)?;
    let text = prepare::for_naga(file, warnings);
    naga::front::wgsl::parse_str(&text).map_err(|error| errors::of_parser(&error, file).into())
}

fn validate(module: &naga::Module, file: &SourceFile) -> Result<ModuleInfo> {
    let mut validator = Validator::new(ValidationFlags::all(), CAPABILITIES);
    validator.validate(module).map_err(|error| errors::of_validator(&error, file).into())
}

/// Converts one of naga's spans. Text that `prepare` appended has no place in the user's file.
fn locate(span: naga::Span, file: &SourceFile) -> Span {
    match span.to_range() {
        Some(range) if range.start <= file.text.len() => file.span(range.start..range.end.min(file.text.len())),
        _ => Span::NONE,
    }
}
