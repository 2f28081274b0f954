//! Prints the WGSL of a file's kernels, with no wasm build.
//!
//! `cargo run --example emit_wgsl -- FILE [--kernel NAME] [--options STRING] [--json]`

use std::error::Error;
use std::process::ExitCode;

use clscope::compiler::diagnostic::build_log;
use clscope::compiler::wgsl_out::{self, Capabilities, Specialization};
use clscope::compiler::{self, Input};
use clscope::device::Profile;
use serde_json::json;

#[derive(Default)]
struct Request {
    file: String,
    kernel: Option<String>,
    options: String,
    /// One line for each kernel, with its shader or its error.
    json: bool,
}

fn parse_request() -> Result<Request, Box<dyn Error>> {
    let (mut request, mut words) = (Request::default(), std::env::args().skip(1));
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(format!("{word} needs a value"));
        match word.as_str() {
            "--kernel" => request.kernel = Some(value()?),
            "--options" => request.options = value()?,
            "--json" => request.json = true,
            _ if word.starts_with("--") => return Err(format!("unknown option {word}").into()),
            _ => request.file = word,
        }
    }
    Ok(request)
}

/// Returns whether every kernel translates.
fn run() -> Result<bool, Box<dyn Error>> {
    let request = parse_request()?;
    let bytes = std::fs::read(&request.file).map_err(|error| format!("cannot read `{}`: {error}", request.file))?;
    let source = clscope::text::decode(&bytes)?;
    let includes = |path: &str| std::fs::read(path).ok();
    let input =
        Input { file_name: &request.file, options: &request.options, includes: &includes, ..Input::new(&source) };
    let compilation = compiler::compile(&input, &Profile::model("webgpu-baseline")?.target());
    let module = compilation.module.as_ref().ok_or_else(|| build_log(&compilation.located_diagnostics()))?;

    let mut succeeded = true;
    for (index, kernel) in module.kernels.iter().enumerate() {
        if request.kernel.as_ref().is_some_and(|name| *name != kernel.name) {
            continue;
        }
        let shader = wgsl_out::emit(&compilation, module, index, &Specialization::default(), &Capabilities::default());
        succeeded &= shader.is_ok();
        match (shader.map_err(|error| error.locate(&compilation.sources).rendered), request.json) {
            (Ok(shader), true) => println!("{}", json!({ "kernel": kernel.name, "shader": shader })),
            (Err(error), true) => println!("{}", json!({ "kernel": kernel.name, "error": error })),
            (Ok(shader), false) => println!("{}", shader.wgsl),
            (Err(error), false) => eprintln!("{error}"),
        }
    }
    Ok(succeeded)
}

fn main() -> ExitCode {
    match run() {
        Ok(succeeded) => ExitCode::from(u8::from(!succeeded)),
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
