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
