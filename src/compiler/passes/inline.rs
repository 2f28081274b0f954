//! Replaces calls by the bodies of their callees.

use super::copy::Copier;
use super::remove_unreachable;
use crate::analysis::call_order;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// The most instructions that a function may have once its calls are inlined.
pub const MAX_INLINED_SIZE: usize = 600_000;
/// The deepest that its regions may then nest.
pub const MAX_INLINED_DEPTH: usize = 600;
/// A caller this large takes only the callees that it must.
const OPTIONAL_INLINING_SIZE: usize = 100_000;
/// So do all, once this many instructions have been copied. A long chain of calls would copy its square.
const OPTIONAL_INLINING_COPIES: usize = 250_000;
/// A callee this small costs less inlined than called.
const SMALL_FUNCTION: usize = 24;

/// Which calls to inline beyond those that must be: of functions that take or return pointers, or that synchronise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    /// Small functions and `always_inline` ones.
    Small,
    /// All but `noinline` ones, as GPU compilers do, until the caller is very large.
    Eager,
    /// Every call.
    All,
}

/// What a decision needs to know of a callee whose own calls are already inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    depth: usize,
    required: bool,
}

impl Summary {
    fn of(function: &Function) -> Self {
        let parameters = function.body.parameters.iter().map(|&parameter| function.ty(parameter));
        let has_pointers = parameters.chain(function.results.iter().copied()).any(Type::is_pointer);
        let required = has_pointers || function.body.any(&|instruction| instruction.op.synchronizes());
        Self { size: function.body.size(), depth: function.body.depth(), required }
    }
}

/// Makes each kernel one function, and changes nothing else.
pub fn inline_all_calls(module: &mut Module) -> Result<(), Diagnostic> {
    inline_bottom_up(module, Inlining::All, usize::MAX, &mut |_, _| {})
}

/// Inlines into each function that a kernel reaches, callees first, and hands it to `then` before its callers see it.
/// It fails rather than hand over more than `budget` instructions in all.
pub(super) fn inline_bottom_up(
    module: &mut Module,
    policy: Inlining,
    budget: usize,
    then: &mut dyn FnMut(&mut Function, &Module),
) -> Result<(), Diagnostic> {
    let order = call_order(module, module.kernels.iter().map(|kernel| kernel.function));
    if let Some(error) = order.recursion {
        return Err(error);
    }
    let mut summaries = vec![Summary::default(); module.functions.len()];
    let (mut copied, mut handed) = (0, 0);
    for id in order.functions {
        let mut caller = std::mem::take(&mut module.functions[id.index()]);
        let mut body = std::mem::take(&mut caller.body);
        let mut inliner =
            Inliner { module, policy, summaries: &summaries, size: body.size(), copied, caller: &mut caller };
        let mut outcome = inliner.block(&mut body, 0);
        (copied, handed) = (inliner.copied, handed + inliner.size);
        caller.body = body;
        if handed > budget {
            let message = format!("`{}` and what it calls are past the limit of {budget} instructions", caller.name);
            outcome = Err(Diagnostic::error(caller.span, message));
        }
        if outcome.is_ok() {
            then(&mut caller, module);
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
    size: usize,
    /// Into all callers so far.
    copied: usize,
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block, depth: usize) -> Result<(), Diagnostic> {
        for instruction in &mut block.instructions {
            instruction.blocks.iter_mut().try_for_each(|inner| self.block(inner, depth + 1))?;
            if let Op::Call(callee) = instruction.op
                && self.wants(callee)
            {
                self.inline(instruction, callee, depth)?;
            }
        }
        Ok(())
    }

    fn wants(&self, callee: FunctionId) -> bool {
        let summary = self.summaries[callee.index()];
        let has_room = self.size + summary.size <= OPTIONAL_INLINING_SIZE
            && self.copied + summary.size <= OPTIONAL_INLINING_COPIES;
        summary.required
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
        let label = self.caller.new_label();
        let mut body = Copier::between(callee, self.caller, call.span).apply(&callee.body, &call.operands);
        body.redirect(Jump::Return, Jump::Break(label));
        *call = Instruction::region(Op::Scope(label), &[], &call.results, vec![body], call.span);
        Ok(())
    }
}
