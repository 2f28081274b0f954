//! Optimises host IR. Unlike a kernel it may recurse, and it may be large, so only small functions are inlined.

use super::{GROW_STACK, preserve};
use crate::libc::math;
use clscope::compiler::analysis::call_order;
use clscope::compiler::builtins::{self, Element};
use clscope::compiler::diagnostic::Diagnostic;
use clscope::compiler::ir::*;
use clscope::compiler::passes::{Facts, clean_up, inline_call};

/// A callee of this many instructions costs about as much to call as to run.
const SMALL_FUNCTION: usize = 24;
/// In a loop, inlining is worth more compile time. It also keeps small objects, such as iterators, in registers.
const SMALL_FUNCTION_IN_LOOP: usize = 100;
/// A caller this large or deep takes no more callees.
const MAX_CALLER_SIZE: usize = 8000;
const MAX_CALLER_DEPTH: usize = 200;

/// Gives the functions that `entry` reaches. Only they are optimised, and all keep their numbers.
pub fn optimize(module: &mut Module, entry: FunctionId, is_checked: bool) -> Result<Vec<FunctionId>, Diagnostic> {
    module.functions.iter_mut().for_each(use_native_math);
    builtins::link(module)?;
    let is_print = |function: &Function| matches!(&function.name[..], "printf" | "fprintf" | "sprintf" | "snprintf");
    let prints: Vec<_> = module.functions.iter().map(is_print).collect();
    // A function's size, once it is optimised and may be inlined.
    let mut sizes = vec![None; module.functions.len()];
    for id in call_order(module, [entry]).functions {
        let mut function = std::mem::take(&mut module.functions[id.index()]);
        preserve::loops(&mut function);
        if is_checked {
            preserve::early_reads(&mut function);
            preserve::printed_values(&mut function, &prints);
        }
        // The search for leaks needs `main`'s variables to be gone when the exit handlers run.
        if id != entry {
            let mut body = std::mem::take(&mut function.body);
            Inliner { module, sizes: &sizes, size: body.size(), caller: &mut function }.block(&mut body, 0, false);
            function.body = body;
        }
        clean_up(&mut function, module, Facts::default());
        // Only a return gives back what `alloca` took.
        let grows_stack = function.body.any(&|it| matches!(&it.op, Op::Opaque(name) if &**name == GROW_STACK));
        sizes[id.index()] = (!grows_stack).then(|| function.body.size());
        module.functions[id.index()] = function;
    }
    Ok(call_order(module, [entry]).functions)
}

/// The built-in library has only OpenCL's accuracy, and would be interpreted.
fn use_native_math(function: &mut Function) {
    function.body.visit_blocks_mut(&mut |block| {
        for instruction in &mut block.instructions {
            if let Op::Builtin(signature) = &instruction.op
                && matches!(signature.result.element, Element::Float | Element::Double)
                && signature.parameters.iter().all(|parameter| *parameter == signature.result)
                && (math::find(&signature.name).is_some() || signature.name == "fma")
            {
                let suffix = if signature.result.element == Element::Float { "f" } else { "" };
                instruction.op = Op::Opaque(format!("__clscope_{}{suffix}", signature.name).into());
            }
        }
    });
}

struct Inliner<'a> {
    module: &'a Module,
    sizes: &'a [Option<usize>],
    caller: &'a mut Function,
    size: usize,
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block, depth: usize, is_in_loop: bool) {
        let limit = if is_in_loop { SMALL_FUNCTION_IN_LOOP } else { SMALL_FUNCTION };
        for instruction in &mut block.instructions {
            let is_loop = instruction.op.is_loop();
            instruction.blocks.iter_mut().for_each(|inner| self.block(inner, depth + 1, is_in_loop || is_loop));
            if let Op::Call(callee) = instruction.op
                && let Some(size) = self.sizes[callee.index()].filter(|&size| size <= limit)
                && self.size + size <= MAX_CALLER_SIZE
                && depth <= MAX_CALLER_DEPTH
            {
                self.size += size;
                inline_call(instruction, self.module.function(callee), self.caller);
            }
        }
    }
}
