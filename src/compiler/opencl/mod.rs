//! The OpenCL C front end, from preprocessed tokens to IR.

use super::Target;
use super::diagnostic::Diagnostic;
use super::ir::Module;
use super::options::BuildOptions;
use super::preprocess::Preprocessed;
use super::source::Span;

pub fn compile(_: &Preprocessed, _: &BuildOptions, _: &Target, diagnostics: &mut Vec<Diagnostic>) -> Option<Module> {
    diagnostics.push(Diagnostic::error(Span::NONE, "this build has no OpenCL C parser"));
    None
}

/// Reports the errors of one unit, which may use what others define.
pub fn check(unit: &Preprocessed, options: &BuildOptions, target: &Target, diagnostics: &mut Vec<Diagnostic>) {
    compile(unit, options, target, diagnostics);
}

/// Compiles units into one module.
pub fn link(
    units: &[(Preprocessed, BuildOptions)],
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    compile(&units[0].0, &units[0].1, target, diagnostics)
}
