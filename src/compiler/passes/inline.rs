//! Replaces calls by the bodies of their callees. A call becomes a `scope`, and each `return` a break from that scope.
//!
//! A function that takes or returns a pointer, or that has a barrier or a collective, is always inlined: translation to
//! WGSL follows pointers and proves uniformity only within one function.

use super::copy::Copier;
use super::remove_unreachable;
use crate::analysis::call_order;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// The most instructions that a function may have once its calls are inlined.
pub const MAX_INLINED_SIZE: usize = 600_000;
/// The deepest that a function's regions may nest once its calls are inlined.
pub const MAX_INLINED_DEPTH: usize = 600;
/// Once a caller is this large, only the calls that must be inlined are.
const OPTIONAL_INLINING_SIZE: usize = 100_000;
/// Likewise once this many instructions have been copied in the whole module. Without this limit, a chain of `n` calls
/// would be copied `n²` times.
const OPTIONAL_INLINING_COPIES: usize = 250_000;
/// A callee this small costs less inlined than called.
const SMALL_FUNCTION: usize = 24;

/// Which calls to inline, beyond those that must be inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    /// Small functions and `always_inline` ones.
    Small,
    /// All but `noinline` ones, as GPU compilers do, until the caller is very large.
    Eager,
    /// Every call.
    All,
}

/// A function as its callers see it, once the calls within it are inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    depth: usize,
    must_inline: bool,
}

impl Summary {
    fn of(function: &Function) -> Self {
        let parameters = function.body.parameters.iter().map(|&parameter| function.ty(parameter));
        let has_pointers = parameters.chain(function.results.iter().copied()).any(Type::is_pointer);
        let must_inline = has_pointers || function.body.any(&|instruction| instruction.op.synchronizes());
        Self { size: function.body.size(), depth: function.body.depth(), must_inline }
    }
}

/// Inlines every call, so that each kernel is one function. Nothing is optimised.
pub fn inline_all_calls(module: &mut Module) -> Result<(), Diagnostic> {
    inline_bottom_up(module, Inlining::All, usize::MAX, &mut |_| {})
}

/// Inlines calls in each function that a kernel reaches, callees first. `optimize` runs on each function before that
/// function is copied into its callers. It fails once the functions add up to more than `budget` instructions.
pub(super) fn inline_bottom_up(
    module: &mut Module,
    policy: Inlining,
    budget: usize,
    optimize: &mut dyn FnMut(&mut FunctionPipeline),
) -> Result<(), Diagnostic> {
    let order = call_order(module, module.kernels.iter().map(|kernel| kernel.function));
    if let Some(error) = order.recursion {
        return Err(error);
    }
    let mut summaries = vec![Summary::default(); module.functions.len()];
    let (mut copied, mut total_size) = (0, 0);
    for id in order.functions {
        let mut caller = std::mem::take(&mut module.functions[id.index()]);
        let mut pipeline = FunctionPipeline::new(&mut caller, module);
        let mut outcome = pipeline.run("inline", |caller| {
            let mut body = std::mem::take(&mut caller.body);
            let mut inliner = Inliner { module, policy, summaries: &summaries, size: body.size(), copied, caller };
            let outcome = inliner.block(&mut body, 0);
            copied = inliner.copied;
            total_size += inliner.size;
            caller.body = body;
            outcome
        });
        if total_size > budget {
            let message = format!("`{}` and what it calls are past the limit of {budget} instructions", pipeline.name);
            outcome = Err(Diagnostic::error(pipeline.span, message));
        }
        if outcome.is_ok() {
            optimize(&mut pipeline);
            summaries[id.index()] = Summary::of(&caller);
        }
        module.functions[id.index()] = caller;
        outcome?;
    }
    remove_unreachable(module);
    Ok(())
}

struct Inliner<'a> {
    module: &'a Module,
    policy: Inlining,
    summaries: &'a [Summary],
    caller: &'a mut Function,
    /// The caller's instructions so far.
    size: usize,
    /// The instructions copied into all callers so far.
    copied: usize,
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block, depth: usize) -> Result<(), Diagnostic> {
        for instruction in &mut block.instructions {
            instruction.blocks.iter_mut().try_for_each(|inner| self.block(inner, depth + 1))?;
            if let Op::Call(callee) = instruction.op
                && self.should_inline(callee)
            {
                self.inline(instruction, callee, depth)?;
            }
        }
        Ok(())
    }

    fn should_inline(&self, callee: FunctionId) -> bool {
        let summary = self.summaries[callee.index()];
        let has_room = self.size + summary.size <= OPTIONAL_INLINING_SIZE
            && self.copied + summary.size <= OPTIONAL_INLINING_COPIES;
        summary.must_inline
            || match (self.policy, self.module.function(callee).inline) {
                (Inlining::All, _) => true,
                (_, InlineHint::Never) => false,
                (Inlining::Eager, _) | (_, InlineHint::Always) => has_room,
                (Inlining::Small, InlineHint::None) => has_room && summary.size <= SMALL_FUNCTION,
            }
    }

    fn inline(&mut self, call: &mut Instruction, id: FunctionId, depth: usize) -> Result<(), Diagnostic> {
        let (callee, summary) = (self.module.function(id), self.summaries[id.index()]);
        self.size += summary.size;
        self.copied += summary.size;
        let excess = if self.size > MAX_INLINED_SIZE {
            Some(format!("{MAX_INLINED_SIZE} instructions"))
        } else {
            (depth + summary.depth >= MAX_INLINED_DEPTH).then(|| format!("{MAX_INLINED_DEPTH} nested blocks"))
        };
        if let Some(limit) = excess {
            let message = format!("inlining `{}` takes `{}` past the limit of {limit}", callee.name, self.caller.name);
            return Err(Diagnostic::error(call.span, message));
        }
        inline_call(call, callee, self.caller);
        Ok(())
    }
}

/// Puts a copy of `callee`'s body in place of `call`, which is in a block that has been taken out of `caller`.
pub fn inline_call(call: &mut Instruction, callee: &Function, caller: &mut Function) {
    let label = caller.new_label();
    let mut body = Copier::between(callee, caller, call.span).apply(&callee.body, &call.operands);
    body.redirect(Jump::Return, Jump::Break(label));
    *call = Instruction::region(Op::Scope(label), &[], &call.results, vec![body], call.span);
}
