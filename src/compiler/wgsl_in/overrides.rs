//! Sets `override` declarations from `-D`.

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::ModuleInfo;

use super::{Result, errors, locate};
use crate::diagnostic::{Diagnostic, Missing};
use crate::kernel::DeclaredOverride;
use crate::options::{BuildOptions, MacroOption};
use crate::source::{SourceFile, Span};

impl DeclaredOverride {
    /// `None` for those that naga makes for the lengths of arrays.
    fn of(declaration: &naga::Override) -> Option<Self> {
        Some(Self { name: declaration.name.clone()?, id: declaration.id })
    }
}

pub fn declared(module: &naga::Module) -> Vec<DeclaredOverride> {
    module.overrides.iter().filter_map(|(_, declaration)| DeclaredOverride::of(declaration)).collect()
}

/// WebGPU names an override by its `@id` if it has one.
fn key(declaration: &naga::Override) -> Option<String> {
    declaration.id.map(|id| id.to_string()).or_else(|| declaration.name.clone())
}

/// The values that `-D` gives to overrides, by [`key`]. A later `-D` or `-U` cancels an earlier one.
pub fn from_options(
    module: &naga::Module,
    options: &BuildOptions,
    file: &SourceFile,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<(String, f64)>> {
    let mut values: Vec<(String, f64)> = Vec::new();
    for option in &options.macros {
        let (MacroOption::Define { name, .. } | MacroOption::Undefine(name)) = option;
        let is_meant = |declaration| DeclaredOverride::of(declaration).is_some_and(|it| it.answers_to(name));
        let Some((handle, declaration)) = module.overrides.iter().find(|&(_, it)| is_meant(it)) else {
            let message = format!("the shader has no override named '{name}', so that option does nothing");
            warnings.push(Diagnostic::warning(Span::NONE, message));
            continue;
        };
        let key = key(declaration).unwrap_or_default();
        values.retain(|(earlier, _)| *earlier != key);
        if let MacroOption::Define { value: text, .. } = option {
            let scalar = module.types[declaration.ty].inner.scalar();
            let value = number(text).filter(|&value| scalar.is_some_and(|scalar| type_can_hold(scalar, value)));
            let message = || format!("-D {name}={text} is not a value of this override's type");
            let span = locate(module.overrides.get_span(handle), file);
            values.push((key, value.ok_or_else(|| Diagnostic::error(span, message()))?));
        }
    }
    Ok(values)
}

fn number(text: &str) -> Option<f64> {
    match text.trim() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        text if let Some(digits) = text.strip_prefix("0x") => {
            u32::from_str_radix(digits.trim_end_matches(['u', 'i']), 16).ok().map(f64::from)
        }
        text => text.strip_suffix(['u', 'i', 'f', 'h']).unwrap_or(text).parse().ok(),
    }
}

fn type_can_hold(scalar: naga::Scalar, value: f64) -> bool {
    match scalar.kind {
        naga::ScalarKind::Sint => f64::from(value as i32) == value,
        naga::ScalarKind::Uint => f64::from(value as u32) == value,
        _ if scalar == naga::Scalar::F16 => half::f16::from_f64(value).is_finite(),
        _ => (value as f32).is_finite(),
    }
}

/// A module in which every override is a constant. WebGPU resolves overrides for one entry point at a time, so an entry
/// point that fails goes to `left_out`, and the others are kept. It is an error only if all fail.
pub fn apply_where_possible(
    mut module: naga::Module,
    info: &ModuleInfo,
    values: &[(String, f64)],
    file: &SourceFile,
    left_out: &mut Vec<(String, Diagnostic)>,
) -> Result<(naga::Module, ModuleInfo)> {
    let error = match apply(&module, info, values, file) {
        Err(error) if module.entry_points.len() > 1 => error,
        outcome => return outcome,
    };
    let mut possible = Vec::new();
    for entry in std::mem::take(&mut module.entry_points) {
        let name = entry.name.clone();
        module.entry_points = vec![entry];
        match apply(&module, info, values, file) {
            Ok(_) => possible.append(&mut module.entry_points),
            Err(error) => {
                let message = format!("kernel '{name}' is not built: {}", error.message);
                left_out.push((name, Diagnostic { message, ..*error }));
            }
        }
    }
    module.entry_points = possible;
    if module.entry_points.is_empty() { Err(error) } else { apply(&module, info, values, file) }
}

fn apply(
    module: &naga::Module,
    info: &ModuleInfo,
    values: &[(String, f64)],
    file: &SourceFile,
) -> Result<(naga::Module, ModuleInfo)> {
    let declared = |wanted: &str| {
        let (handle, declaration) = module.overrides.iter().find(|(_, it)| key(it).as_deref() == Some(wanted))?;
        Some((declaration.name.clone()?, locate(module.overrides.get_span(handle), file)))
    };
    let resolved = process_overrides(module, info, None, &values.iter().cloned().collect());
    resolved.map(|(module, info)| (module.into_owned(), info.into_owned())).map_err(|error| {
        Box::new(match error {
            PipelineConstantError::MissingValue(key) if let Some((name, span)) = declared(&key) => {
                Diagnostic::error(span, format!("the override '{name}' has no value"))
                    .with_hint(format!("give it one with -D {name}=VALUE"))
                    .with_missing(Missing::Macro(name.into()))
            }
            PipelineConstantError::ValidationError(error) => errors::of_validator(&error, file),
            _ => {
                let named = module.overrides.iter().find(|(_, declaration)| declaration.name.is_some());
                let span = named.map_or(Span::NONE, |(handle, _)| locate(module.overrides.get_span(handle), file));
                Diagnostic::error(span, format!("the overrides' values make the shader invalid: {error}"))
            }
        })
    })
}
