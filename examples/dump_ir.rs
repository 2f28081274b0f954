//! Prints the diagnostics and the IR of each file, with no wasm build. A debug build also verifies the IR.
//!
//! `cargo run --example dump_ir -- FILE... [--options STRING] [--device ID] [--optimize | --passes] [--quiet]`

use std::error::Error;
use std::fmt::Display;
use std::process::ExitCode;

use clscope::compiler::diagnostic::build_log;
use clscope::compiler::{self, Input, Target, ir, passes, wgsl_out};
use clscope::device::Profile;
use clscope::text;

#[derive(Default)]
struct Request {
    files: Vec<String>,
    options: String,
    device: Option<String>,
    /// Each kernel on its own, optimised.
    optimize: bool,
    /// Each kernel after every pass that changes it on its way to WGSL.
    passes: bool,
    /// Only the diagnostics.
    quiet: bool,
}

fn parse_request() -> Result<Request, Box<dyn Error>> {
    let (mut request, mut words) = (Request::default(), std::env::args().skip(1));
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or(format!("{word} needs a value"));
        match word.as_str() {
            "--options" => request.options = value()?,
            "--device" => request.device = Some(value()?),
            "--optimize" => request.optimize = true,
            "--passes" => request.passes = true,
            "--quiet" => request.quiet = true,
            _ if word.starts_with("--") => return Err(format!("unknown option {word}").into()),
            _ => request.files.push(word),
        }
    }
    Ok(request)
}

/// Returns whether the file compiles.
fn dump(file: &str, request: &Request, target: &Target) -> Result<bool, Box<dyn Error>> {
    let bytes = std::fs::read(file)?;
    let (source, includes) = (text::decode(&bytes)?, |path: &str| std::fs::read(path).ok());
    let input = Input { file_name: file, options: &request.options, includes: &includes, ..Input::new(&source) };
    let compilation = compiler::compile(&input, target);
    eprint!("{}", build_log(&compilation.located_diagnostics()));
    let Some(module) = compilation.module else { return Ok(false) };
    let show = |text: &dyn Display| {
        if !request.quiet {
            println!("{text}");
        }
    };
    if !request.optimize && !request.passes {
        show(&module);
    }
    for kernel in 0..module.kernels.len() {
        if request.optimize {
            let mut alone = passes::extract_kernel(&module, kernel);
            passes::optimize(&mut alone, &passes::Plan::for_wgsl(None)).map_err(|error| error.message)?;
            show(&alone);
        }
        if request.passes {
            let mut refusal = None;
            let runs = ir::trace_passes(|| {
                refusal = wgsl_out::translate(&module, kernel, &Default::default(), &Default::default()).err();
            });
            for run in runs.iter().filter(|run| run.before != run.after) {
                show(&format_args!("// after {}\n{}", run.name, run.after));
            }
            refusal.map_or(Ok(()), |error| Err(error.message))?;
        }
    }
    Ok(true)
}

fn run() -> Result<bool, Box<dyn Error>> {
    let request = parse_request()?;
    let device = request.device.as_deref().unwrap_or("webgpu-baseline");
    let target = Profile::model(device)?.target();
    let mut all_compile = true;
    for file in &request.files {
        all_compile &= dump(file, &request, &target).map_err(|error| format!("{file}: {error}"))?;
    }
    Ok(all_compile)
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
