//! Sets `override` declarations from `-D`.

use crate::diagnostic::Diagnostic;
use crate::options::{BuildOptions, MacroOption};
use crate::source::Span;
use crate::wgsl::tree::{Module, Override, OverrideId};
use crate::wgsl::value::Value;

/// For each override, the value that `-D` gives it. A later `-D` or `-U` cancels an earlier one. `None` after an error.
pub fn from_options(
    tree: &Module,
    options: &BuildOptions,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Option<Value>>> {
    let mut given = vec![None; tree.overrides.len()];
    for option in &options.macros {
        let (MacroOption::Define { name, .. } | MacroOption::Undefine(name)) = option;
        let is_meant = |it: &Override| it.name == *name || it.id.is_some_and(|id| name.parse() == Ok(id));
        let Some(index) = tree.overrides.iter().position(is_meant) else {
            let message = format!("the shader has no override named '{name}', so that option does nothing");
            let is_wanted = options.vendor_option("-Wno-unused-macros").is_none();
            diagnostics.extend(is_wanted.then(|| Diagnostic::warning(Span::NONE, message)));
            continue;
        };
        given[index] = None;
        if let MacroOption::Define { value: text, .. } = option {
            given[index] = number(text).and_then(|number| tree.override_value(OverrideId(index as u32), number));
            if given[index].is_none() {
                let Override { span, ty, .. } = tree.overrides[index];
                let message =
                    format!("-D {name}={text} is not a value of this override's type, {}", tree.type_name(ty));
                diagnostics.push(Diagnostic::error(span, message));
                return None;
            }
        }
    }
    Some(given)
}

/// The given values as WebGPU takes them. It names an override by its `@id` if it has one.
pub fn constants(tree: &Module, given: &[Option<Value>]) -> Vec<(String, f64)> {
    let constant = |(declared, value): (&Override, &Option<Value>)| {
        Some((declared.id.map_or_else(|| declared.name.clone(), |id| id.to_string()), value.as_ref()?.float()))
    };
    tree.overrides.iter().zip(given).filter_map(constant).collect()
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
