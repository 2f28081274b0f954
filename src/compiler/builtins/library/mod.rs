//! The built-ins that are written in OpenCL C, under `source`, and the two passes that make a module call them: `link`
//! and `soften_doubles`.
//!
//! Only the functions that a module needs are compiled, so a kernel that calls none costs nothing. `link` finds a
//! function by its name: `float_NAME` or `double_NAME`, or `relaxed_NAME` under `-cl-fast-relaxed-math`. An adapter's
//! [`Arithmetic`] may allow `fused_NAME` or `direct_NAME`.
//!
//! | Under `source` | Holds |
//! |---|---|
//! | `real` | What floats and doubles share, above all the special values. It is compiled once for each type. |
//! | `float`, `double` | Each type's algorithms for ordinary arguments. `double/soft.cl` is the arithmetic of doubles. |
//! | `wide` | A number with a 64-bit significand, in which the functions of doubles are computed |
//! | `image` | Sampling, and the pixel formats |
//! | `texture` | WGSL's textures, on top of images, and CUDA's. Their front ends call these functions by name. |
//!
//! Its comments use these words: the *digits* of a number are the bits of its significand, its *size* is its absolute
//! value, and its *magnitude* is its bits without the sign. An *ordinary* number is not zero, infinite or NaN.

mod arithmetic;
mod index;
mod link;
mod soften;

pub use arithmetic::Arithmetic;
pub use link::{SHADER_FMA, SHADER_SAMPLE, link, link_for};
pub use soften::soften_doubles;

use super::table::LIBRARY_EXTENSION;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::options::BuildOptions;
use crate::preprocess::preprocess;
use crate::source::Span;
use crate::{Input, Target, opencl, passes};
use clscope_base::sort::sort_by_key;

/// Builds what replaces one instruction.
struct Replacement<'a, 'f> {
    builder: Builder<'f>,
    /// The library functions called so far. They will be added after the module's functions, in this order.
    imports: &'a mut Vec<String>,
    /// The id that the first of `imports` will have.
    first_import: usize,
}

impl Replacement<'_, '_> {
    fn call(&mut self, name: &str, operands: &[Value], results: &[Type]) -> Values {
        let position = self.imports.iter().position(|import| import == name).unwrap_or_else(|| {
            self.imports.push(name.to_owned());
            self.imports.len() - 1
        });
        self.builder.emit(Op::Call(FunctionId((self.first_import + position) as u32)), operands, results)
    }

    fn value(&mut self, name: &str, operands: &[Value], result: Type) -> Value {
        self.call(name, operands, &[result])[0]
    }
}

/// Offers each instruction to `replace`, which either builds a replacement and gives its results, or gives `None`. Then
/// adds the library functions that the replacements call.
fn replace_instructions(
    module: &mut Module,
    replace: impl Fn(&mut Replacement, &Instruction) -> Option<Values>,
) -> Result<(), Diagnostic> {
    let (first_import, size_type) = (module.functions.len(), module.size_type());
    let mut imports = Vec::new();
    for function in &mut module.functions {
        let mut body = std::mem::take(&mut function.body);
        let mut replacement =
            Replacement { builder: Builder::new(function, size_type), imports: &mut imports, first_import };
        body.visit_blocks_mut(&mut |block| {
            for instruction in &mut block.instructions {
                replacement.builder.span = instruction.span;
                if let Some(results) = replace(&mut replacement, instruction) {
                    substitute(&mut replacement.builder, instruction, &results);
                }
            }
        });
        function.body = body;
    }
    if !imports.is_empty() {
        append(module, compile(&imports, module.pointer_bytes)?, &imports)?;
    }
    Ok(())
}

/// Puts what was built in place of `instruction`. Later code uses the results of `instruction`, so the replacement
/// defines those same values: directly if it is one instruction, and otherwise as the results of a scope.
fn substitute(builder: &mut Builder, instruction: &mut Instruction, results: &[Value]) {
    let mut built = builder.take_instructions();
    if let [only] = &mut built[..]
        && only.results[..] == *results
    {
        *instruction = Instruction::new(only.op.clone(), &only.operands, &instruction.results, only.span);
        return;
    }
    let label = builder.function.new_label();
    let block = Block::new(built, Exit::new(Jump::Break(label), results));
    *instruction = Instruction::region(Op::Scope(label), &[], &instruction.results, vec![block], instruction.span);
}

/// A module with the named functions and all that they use.
fn compile(names: &[String], pointer_bytes: u32) -> Result<Module, Diagnostic> {
    let target = Target {
        pointer_bytes,
        opencl_version: 120,
        extensions: ["cl_khr_fp16", "cl_khr_fp64", LIBRARY_EXTENSION].map(str::to_owned).into(),
        ..Target::PLAIN
    };
    let (source, options) = (index::source_of(names), BuildOptions::default());
    let mut preprocessed = preprocess(&Input::new(&source), &options, &target);
    let mut diagnostics = preprocessed.diagnostics.clone();
    let module = opencl::compile_library(&mut preprocessed, &options, &target, names, &mut diagnostics);
    match diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        None => module.ok_or_else(|| defect("it does not compile")),
        Some(error) => {
            let (before, after) = preprocessed.sources.line_around(error.span).unwrap_or_default();
            Err(defect(&format!("{}, in `{before}{after}`", error.message)))
        }
    }
}

fn defect(what: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("a bug in clscope's built-in library: {what}"))
}

/// Moves `library` to the end of `module`, with the functions named by `imports` first.
fn append(module: &mut Module, library: Module, imports: &[String]) -> Result<(), Diagnostic> {
    if let Some(missing) = imports.iter().find(|&name| library.functions.iter().all(|function| function.name != *name))
    {
        return Err(defect(&format!("it lacks `{missing}`")));
    }
    let mut library = Pipeline::new("the built-in library", library);
    library.for_each_function(|function| passes::clean_up_passes(function, passes::Facts::default()));
    let library = library.finish();
    let mut functions: Vec<(usize, Function)> = library.functions.into_iter().enumerate().collect();
    sort_by_key(&mut functions, |(_, function)| {
        imports.iter().position(|name| *name == function.name).unwrap_or(usize::MAX)
    });
    let mut new_ids = vec![FunctionId(0); functions.len()];
    for (position, &(old, _)) in functions.iter().enumerate() {
        new_ids[old] = FunctionId((module.functions.len() + position) as u32);
    }
    let first_global = module.globals.len() as u32;
    module.globals.extend(library.globals.into_iter().map(|global| Global { span: Span::NONE, ..global }));
    for (_, mut function) in functions {
        function.renumber_globals(|id| Some(GlobalId(first_global + id.0)));
        // The library's spans would point into the user's source.
        function.span = Span::NONE;
        function.variables.iter_mut().for_each(|variable| variable.span = Span::NONE);
        function.body.visit_blocks_mut(&mut |block| {
            for instruction in &mut block.instructions {
                instruction.span = Span::NONE;
                if let Op::Call(callee) = &mut instruction.op {
                    *callee = new_ids[callee.index()];
                }
            }
        });
        module.add_function(function);
    }
    Ok(())
}
