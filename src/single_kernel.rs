//! Builds a source and picks one of its kernels, for the jobs that need exactly one. Unlike a report, which describes
//! what is wrong with a source, these jobs fail with an OpenCL error.

use crate::cl::{Code, Error, Result, error, require_reader};
use crate::compiler::diagnostic::{Diagnostic, LocatedDiagnostic};
use crate::compiler::ir::Module;
use crate::compiler::{Compilation, Compiler, Failure, Includes, Input};
use crate::device::Profile;
use crate::report::Request;
use crate::text;

pub struct SingleKernel {
    pub compilation: Compilation,
    /// The kernel's index in the module.
    pub index: usize,
}

impl SingleKernel {
    /// The kernel that `request` names, or else the program's only kernel.
    pub fn build(
        compiler: Compiler,
        file: &[u8],
        profile: &Profile,
        request: &Request,
        includes: &dyn Includes,
    ) -> Result<Self> {
        let compilation = build(compiler, file, profile, request, includes)?;
        if let Some(why) = compilation.missing_kernel() {
            return Err(failed(Code::INVALID_KERNEL_NAME, "the program has no kernel", &compilation, why));
        }
        if let Some(why) = request.kernel.and_then(|name| compilation.why_left_out(name)) {
            return Err(failed(Code::BUILD_PROGRAM_FAILURE, "the program does not compile", &compilation, why.clone()));
        }
        let index = choose_kernel(module_of(&compilation), request.kernel)?;
        Ok(Self { compilation, index })
    }

    pub fn module(&self) -> &Module {
        module_of(&self.compilation)
    }
}

fn module_of(compilation: &Compilation) -> &Module {
    compilation.module.as_ref().expect("a build that succeeds has a module")
}

/// Fails if the source or the options have errors.
pub fn build(
    compiler: Compiler,
    file: &[u8],
    profile: &Profile,
    request: &Request,
    includes: &dyn Includes,
) -> Result<Compilation> {
    let Request { language, build_options: ref options, .. } = *request;
    let unbuilt = |code, diagnostics| Error { diagnostics, ..Error::new(code, "the program does not compile") };
    let source = text::decode(file).map_err(|binary| {
        unbuilt(
            Code::BUILD_PROGRAM_FAILURE,
            vec![LocatedDiagnostic::about_file(request.file_name(""), binary.to_string())],
        )
    })?;
    let file_name = request.file_name(&source);
    let input = Input { source: &source, file_name, language, options, includes };
    require_reader(compiler, input.language())?;
    let compilation = (compiler.compile)(&input, &profile.target());
    match compilation.failure {
        Some(Failure::Options) => Err(unbuilt(Code::INVALID_BUILD_OPTIONS, compilation.located_diagnostics())),
        Some(Failure::Source) => Err(unbuilt(Code::BUILD_PROGRAM_FAILURE, compilation.located_diagnostics())),
        None => Ok(compilation),
    }
}

/// An error whose message is `summary` and the reason, and whose one diagnostic is that reason.
pub fn failed(code: Code, summary: &str, compilation: &Compilation, reason: Diagnostic) -> Error {
    let message = format!("{summary}: {}", reason.message);
    Error { code, message, diagnostics: vec![reason.locate(&compilation.sources)] }
}

fn choose_kernel(module: &Module, wanted: Option<&str>) -> Result<usize> {
    let names: Vec<_> = module.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    let is_wanted = |&index: &usize| wanted.is_none_or(|wanted| module.kernels[index].answers_to(wanted));
    let problem = match (&(0..names.len()).filter(is_wanted).collect::<Vec<_>>()[..], wanted) {
        (&[only], _) => return Ok(only),
        ([], Some(wanted)) => format!("there is no kernel named '{wanted}'"),
        (_, Some(wanted)) => format!("'{wanted}' is overloaded, so name one by its symbol"),
        (_, None) => "the program has several kernels, so name one".to_owned(),
    };
    Err(error!(INVALID_KERNEL_NAME, "{problem}; the kernels are: {}", names.join(", ")))
}
