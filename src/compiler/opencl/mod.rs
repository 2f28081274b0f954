//! The OpenCL C front end, from preprocessed tokens to IR.
//!
//! `parse` builds the [`syntax`] tree. `check` reads that and builds the typed `tree`, from which `lower` translates
//! what the kernels use. Where the specification leaves a choice, and in which programs are accepted, it follows clang.

mod check;
pub mod cxx;
mod dialect;
pub mod limits;

mod lower;
mod parse;
mod predeclared;
mod slow_doubles;
pub mod syntax;
mod tree;
mod types;

pub use self::check::check;
use self::dialect::Dialect;
use self::syntax::SyntaxTree;
pub use self::types::{Arithmetic, numeric_type_named};
use super::Target;
use super::diagnostic::Diagnostic;
use super::ir::Module;
use super::ir::debug::DebugInfo;
use super::options::BuildOptions;
use super::preprocess::{Preprocessed, Token};
use super::source::SourceMap;

/// Compiles a whole program. There is a module unless an error was added to `diagnostics`. If it has a kernel, the
/// unit's tokens are freed on the way.
pub fn compile(
    unit: &mut Preprocessed,
    options: &BuildOptions,
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    compile_library(unit, options, target, &[], diagnostics)
}

/// The same, with the debugger's table if the options ask for it.
pub fn compile_debuggable(
    unit: &mut Preprocessed,
    options: &BuildOptions,
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    match options.debug_info {
        true => link_for_debugger(&[(unit, options)], target, diagnostics),
        false => compile(unit, options, target, diagnostics),
    }
}

fn link_for_debugger(
    units: &[(&Preprocessed, &BuildOptions)],
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let (mut info, mut trees, mut slots) = (DebugInfo::default(), Vec::new(), 0);
    for &(unit, options) in units {
        let syntax = parse(unit, options, target);
        let tree = check::translation_unit_for_debugger(&syntax, options, target, (&mut info, slots), diagnostics)?;
        slots += trees.push_mut(tree).variables.len() as u32;
    }
    Some(Module { debug: Some(info.into()), ..lower::lower(&mut trees, &[], diagnostics)? })
}

/// Like [`compile`], but the module also has the named `functions`, which no kernel need call.
pub fn compile_library(
    unit: &mut Preprocessed,
    options: &BuildOptions,
    target: &Target,
    functions: &[String],
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let mut tokens = std::mem::take(&mut unit.tokens);
    let tree = typed_tree(unit, &tokens, options, target, diagnostics)?;
    if tree.definitions.iter().any(|&id| tree[id].is_kernel) {
        tokens = Vec::new();
    }
    let module = lower_and_advise(vec![tree], functions, &unit.sources, diagnostics);
    unit.tokens = tokens;
    module
}

/// The trees are freed before the advice is worked out, which copies functions.
fn lower_and_advise(
    mut trees: Vec<tree::Program>,
    functions: &[String],
    sources: &SourceMap,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    let module = lower::lower(&mut trees, functions, diagnostics)?;
    let mut doubles = Vec::new();
    while let Some(tree) = trees.pop() {
        doubles.extend(tree.double_arithmetic);
    }
    diagnostics.extend(slow_doubles::warnings(doubles, &module, sources));
    Some(module)
}

/// Any unit has a syntax tree, which holds its syntax errors. `options` and `target` decide which names are reserved.
pub fn parse<'a>(unit: &'a Preprocessed, options: &BuildOptions, target: &Target) -> SyntaxTree<'a> {
    parse::translation_unit(unit, &unit.tokens, &Dialect::new(options, target), false)
}

pub(crate) fn survey(unit: &Preprocessed, options: &BuildOptions, target: &Target) -> crate::survey::Survey {
    check::survey::survey(&parse(unit, options, target), options, target)
}

/// Compiles one or more units into one module.
pub fn link(
    units: &[(Preprocessed, BuildOptions)],
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Module> {
    if units.iter().any(|(_, options)| options.debug_info) {
        return link_for_debugger(
            &Vec::from_iter(units.iter().map(|(unit, options)| (unit, options))),
            target,
            diagnostics,
        );
    }
    let trees: Vec<_> =
        units.iter().map(|(unit, options)| typed_tree(unit, &unit.tokens, options, target, diagnostics)).collect();
    let trees = trees.into_iter().collect::<Option<Vec<_>>>()?;
    // The last unit's sources include those of the others.
    lower_and_advise(trees, &[], &units.last()?.0.sources, diagnostics)
}

fn typed_tree<'a>(
    unit: &'a Preprocessed,
    tokens: &[Token],
    options: &BuildOptions,
    target: &'a Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<tree::Program<'a>> {
    let syntax = parse::translation_unit(unit, tokens, &Dialect::new(options, target), true);
    check::translation_unit(unit, syntax, options, target, diagnostics)
}
