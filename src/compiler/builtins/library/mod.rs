//! The built-ins that are written in OpenCL C, and the passes that make a module call them.
//!
//! Only the functions that a module needs are compiled, so a kernel that calls none costs nothing.

mod index;
mod link;
mod soften;

pub use link::link;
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
    /// The library functions called so far. They will follow the module's own, in this order.
    imports: &'a mut Vec<String>,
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

/// Replaces each instruction that `replace` gives results for, and adds the library functions that those call.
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

/// Puts what was built in place of `instruction`, whose results stay the same values.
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
        features: Vec::new(),
        macros: Vec::new(),
        images: true,
        has_software_doubles: false,
        demotes_double_constants: false,
    };
    let (source, options) = (index::source_of(names), BuildOptions::default());
    let preprocessed = preprocess(&Input::new(&source), &options, &target);
    let mut diagnostics = preprocessed.diagnostics.clone();
    let module = opencl::compile_library(&preprocessed, &options, &target, names, &mut diagnostics);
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
fn append(module: &mut Module, mut library: Module, imports: &[String]) -> Result<(), Diagnostic> {
    if let Some(missing) = imports.iter().find(|&name| library.functions.iter().all(|function| function.name != *name))
    {
        return Err(defect(&format!("it lacks `{missing}`")));
    }
    passes::clean_up_module(&mut library, passes::Facts::default());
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
