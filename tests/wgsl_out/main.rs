//! Translation to WGSL: the text, the bindings and the refusals. `tests/node/wgsl-*.test.mjs` run the shaders.

mod bindings;
mod fixtures;
mod orders;
mod refusals;
mod text;

use clscope::compiler::builtins::Arithmetic;
use clscope::compiler::diagnostic::build_log;
use clscope::compiler::wgsl_out::{self, Capabilities, Shader, Specialization};
use clscope::compiler::{self, Compilation, Input};
use clscope::device::Profile;

const BEST_ARITHMETIC: Arithmetic =
    Arithmetic { fuses: true, skips_nan: true, has_close_functions: true, converts_halves: true };

fn compile(input: &Input) -> Compilation {
    let compilation = compiler::compile(input, &Profile::model("webgpu-baseline").unwrap().target());
    assert!(compilation.module.is_some(), "{}", build_log(&compilation.located_diagnostics()));
    compilation
}

/// The launch that leaves the least to the uniforms.
fn plain_launch() -> Specialization {
    Specialization { local_size: Some([64, 1, 1]), zero_offset: true, ..Specialization::default() }
}

/// The shader of one kernel, which naga has validated, or the line and text of the error.
fn emit(
    compilation: &Compilation,
    kernel: usize,
    specialization: &Specialization,
    capabilities: &Capabilities,
) -> Result<Shader, String> {
    let module = compilation.module.as_ref().unwrap();
    let shader = wgsl_out::emit(compilation, module, kernel, specialization, capabilities).map_err(|error| {
        let error = error.locate(&compilation.sources);
        format!("{}: {}", error.line, error.message)
    })?;
    assert_eq!(shader.line_spans.len(), shader.wgsl.lines().count());
    validate(&shader.wgsl);
    Ok(shader)
}

fn validate(wgsl: &str) {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    // naga has sub-groups without this directive, and refuses it.
    let wgsl =
        &wgsl_out::SUB_GROUP_DIRECTIVES.iter().fold(wgsl.to_owned(), |text, directive| text.replace(directive, ""));
    let module = naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    let verdict = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP).validate(&module);
    verdict.unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
}

fn translate(source: &str, specialization: &Specialization) -> Result<Shader, String> {
    emit(&compile(&Input::new(source)), 0, specialization, &Capabilities::default())
}
