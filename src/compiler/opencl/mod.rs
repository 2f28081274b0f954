//! The OpenCL C front end, from preprocessed tokens to IR.
//!
//! `parse` reads the tokens once and hands each construct to `check`, as C's grammar needs to know what a name
//! means. The checker builds the typed `tree`, from which `lower` takes what the kernels reach. Where the
//! specification leaves a choice, and in what is accepted at all, clang is the model.

mod check;
mod dialect;
pub mod limits;

mod lower;
mod parse;
mod slow_doubles;
mod tree;
mod types;

use super::Target;
use super::diagnostic::Diagnostic;
use super::ir::Module;
use super::options::BuildOptions;
use super::preprocess::Preprocessed;

/// Compiles a whole program. There is a module unless an error was added to `diagnostics`.
pub fn compile(
    unit: &Preprocessed,
    options: &BuildOptions,
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    compile_library(unit, options, target, &[], diagnostics)
}

/// The same, but the module also has the named `functions`, which no kernel need call.
pub fn compile_library(
    unit: &Preprocessed,
    options: &BuildOptions,
    target: &Target,
    functions: &[String],
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let trees = [typed_tree(unit, options, target, diagnostics)?];
    let module = lower::lower(&trees, functions, diagnostics)?;
    diagnostics.extend(slow_doubles::warnings(&trees, &module, &unit.sources));
    Some(module)
}

/// Reports the errors of one unit, which may use what others define.
pub fn check(unit: &Preprocessed, options: &BuildOptions, target: &Target, diagnostics: &mut Vec<Diagnostic>) {
    typed_tree(unit, options, target, diagnostics);
}

/// Compiles one or more units into one module.
pub fn link(
    units: &[(Preprocessed, BuildOptions)],
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let trees: Vec<_> = units.iter().map(|(unit, options)| typed_tree(unit, options, target, diagnostics)).collect();
    let trees = trees.into_iter().collect::<Option<Vec<_>>>()?;
    let module = lower::lower(&trees, &[], diagnostics)?;
    // The last unit's sources include those of the others.
    diagnostics.extend(slow_doubles::warnings(&trees, &module, &units.last()?.0.sources));
    Some(module)
}

fn typed_tree<'a>(
    unit: &'a Preprocessed,
    options: &BuildOptions,
    target: &'a Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<tree::Program<'a>> {
    let mut checker = check::Checker::new(unit, options, target);
    parse::translation_unit(unit, &mut checker);
    checker.finish(diagnostics)
}
