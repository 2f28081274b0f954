//! Judges the shaders that `scripts/cts-validation.ts` has recorded: `wgsl_verdicts [--naga] < FILE.jsonl`.
//!
//! It prints a line of JSON for each line that it reads. With `--naga`, that has naga's verdict too.

use std::error::Error;
use std::io::Write;

use clscope_compiler::diagnostic::{Diagnostic, Severity};
use clscope_compiler::source::SourceMap;
use clscope_compiler::wgsl::{self, tree::Module, tree::OverrideId};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use serde_json::{Value, json};

/// WebGPU's optional features, as far as naga has them.
const FIREFOX: Capabilities = Capabilities::MULTISAMPLED_SHADING
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::CLIP_DISTANCES)
    .union(Capabilities::DUAL_SOURCE_BLENDING)
    .union(Capabilities::PRIMITIVE_INDEX)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::TEXTURE_EXTERNAL)
    .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS)
    .union(Capabilities::IMMEDIATES)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::SUBGROUP);

fn main() -> Result<(), Box<dyn Error>> {
    let asks_naga = std::env::args().any(|argument| argument == "--naga");
    let mut out = std::io::BufWriter::new(std::io::stdout());
    for line in std::io::stdin().lines() {
        let question: Value = serde_json::from_str(&line?)?;
        let code = question["code"].as_str().ok_or("a line has no code")?;
        let mut diagnostics = Vec::new();
        let module =
            wgsl::check(SourceMap::default().add("shader.wgsl", code), question["wgpu"] == true, &mut diagnostics);
        let first =
            |wanted: &dyn Fn(&Diagnostic) -> bool| diagnostics.iter().find(|it| wanted(it)).map(|it| &it.message);
        let verdict = json!({
            "moduleError": first(&Diagnostic::is_error),
            "pipelineError": module.as_ref().and_then(|module| pipeline_error(module, question.get("pipeline")?)),
            "firefoxNote": first(&|it| it.severity == Severity::Note && it.message.contains("Firefox")),
            "nagaError": if asks_naga { naga_error(code) } else { None },
        });
        writeln!(out, "{verdict}")?;
    }
    Ok(out.flush()?)
}

fn pipeline_error(module: &Module, pipeline: &Value) -> Option<String> {
    let mut given = vec![None; module.overrides.len()];
    for (key, number) in pipeline["constants"].as_object().into_iter().flatten() {
        let is_meant = |it: &wgsl::tree::Override| it.id.map_or(it.name.clone(), |id| id.to_string()) == *key;
        let Some(index) = module.overrides.iter().position(is_meant) else { return Some(format!("no override {key}")) };
        given[index] = number.as_f64().and_then(|number| module.override_value(OverrideId(index as u32), number));
        if given[index].is_none() {
            return Some("an override cannot hold its value".into());
        }
    }
    let name = pipeline["entryPoint"].as_str();
    let entry = module.entry_points.iter().find(|entry| name.is_none_or(|name| module[entry.function].name == name));
    let Some(entry) = entry else { return Some("no such entry point".into()) };
    Some(module.specialize(entry, &given).err()?.swap_remove(0).message)
}

fn naga_error(code: &str) -> Option<String> {
    let judge = || match naga::front::wgsl::parse_str(code) {
        Ok(module) => Validator::new(ValidationFlags::all(), FIREFOX).validate(&module).err().map(|error| {
            let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
            causes.last().map(ToString::to_string).unwrap_or_default()
        }),
        Err(error) => Some(error.message().to_owned()),
    };
    std::panic::catch_unwind(judge).unwrap_or(Some("naga panics".into()))
}
