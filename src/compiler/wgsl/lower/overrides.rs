//! Sets `override` declarations from `-D`.

use crate::diagnostic::Diagnostic;
use crate::options::{BuildOptions, MacroOption};
use crate::source::{SourceFile, Span};
use crate::wgsl::lexer::tokens;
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

/// WebGPU names an override by its `@id` if it has one.
fn key_of(declared: &Override) -> String {
    declared.id.map_or_else(|| declared.name.clone(), |id| id.to_string())
}

/// The given values as WebGPU takes them.
pub fn constants(tree: &Module, given: &[Option<Value>]) -> Vec<(String, f64)> {
    let constant = |(declared, value): (&Override, &Option<Value>)| Some((key_of(declared), value.as_ref()?.float()));
    tree.overrides.iter().zip(given).filter_map(constant).collect()
}

/// The text of `file`, with each of these [`constants`] as its override's default.
pub fn with_defaults(tree: &Module, file: &SourceFile, constants: &[(String, f64)]) -> String {
    let declared_at = |end: u32| tree.overrides.iter().find(|it| it.span.end == file.base + end);
    let (mut text, mut copied, mut is_replacing) = (String::new(), 0, false);
    let mut follows_keyword = false;
    for token in tokens(&file.text, usize::MAX).iter() {
        let (start, end) = (token.start as usize, token.end as usize);
        if is_replacing && &file.text[start..end] == ";" {
            (copied, is_replacing) = (start, false);
        } else if follows_keyword
            && let Some(declared) = declared_at(end as u32)
            && let Some((_, value)) = constants.iter().find(|(own, _)| *own == key_of(declared))
        {
            let ty = tree.type_name(declared.ty);
            let literal = match ty.as_str() {
                "bool" => (*value != 0.0).to_string(),
                "i32" | "u32" => (*value as i64).to_string(),
                _ => format!("{value:?}"),
            };
            text.extend([&file.text[copied..end], ": ", &ty, " = ", &literal]);
            is_replacing = true;
        }
        follows_keyword = &file.text[start..end] == "override";
    }
    text + &file.text[copied..]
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
