//! The optimising pipeline: inlines calls, callees first, and then cleans up and unrolls each function.
//!
//! To *clean up* is to promote variables to values, simplify, and remove dead code. Other passes rely on that, and leave
//! their leftovers to it.

use super::inline::inline_bottom_up;
use super::unroll::{MAX_GROWTH, unroll};
use super::{Facts, Inlining, Unrolling, extract_kernel, promote, remove_dead_code, simplify};
use crate::diagnostic::Diagnostic;
use crate::ir::{Conversion, Function, FunctionPipeline, Module, Op, Pipeline};

/// The most instructions that [`optimize_for_analysis`] takes on. It counts a kernel and the functions that the kernel
/// calls, each after inlining.
pub const MAX_ANALYZED_SIZE: usize = 500_000;
/// Each round unrolls one level of nested loops.
const MAX_UNROLL_ROUNDS: usize = 6;
/// Promoting one variable can make another promotable. In `int x, *p = &x; *p = 1;`, `x` must stay in memory while its
/// address is stored in `p`, so the first round promotes `p` and the second `x`.
const MAX_PROMOTE_ROUNDS: usize = 5;

/// How to optimise.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub inlining: Inlining,
    pub unrolling: Option<Unrolling>,
    /// The work-group size of every kernel in the module, if it is known.
    pub local_size: Option<[u32; 3]>,
}

impl Plan {
    /// For code that a driver will compile again: it leaves the driver most of the inlining and unrolling.
    pub fn for_wgsl(local_size: Option<[u32; 3]>) -> Self {
        let unrolling = Unrolling {
            threshold: 64,
            private_array_threshold: 1200,
            local_array_threshold: 160,
            earned_threshold: |_, _| 0,
            // Translation narrows indices again, which removes most changes of an integer's width.
            size_of: |_, instruction| {
                use Conversion::*;
                usize::from(!matches!(instruction.op, Op::Declare | Op::Convert(ZeroExtend | SignExtend | Truncate)))
            },
        };
        Self { inlining: Inlining::Small, unrolling: Some(unrolling), local_size }
    }
}

/// Optimises the functions that kernels reach and drops the rest, so functions and globals get new numbers. It fails
/// on recursion, and when the calls that must be inlined make a function too large.
pub fn optimize(module: &mut Module, plan: &Plan) -> Result<(), Diagnostic> {
    optimize_within(module, plan, usize::MAX)
}

/// An optimised copy of one kernel, for a report to measure. `None` if the kernel recurses or is too large to be quick.
pub fn optimize_for_analysis(
    module: &Module,
    kernel: usize,
    inlining: Inlining,
    unrolling: Option<Unrolling>,
) -> Option<Pipeline> {
    let mut module = Pipeline::new("extract_kernel", extract_kernel(module, kernel));
    let plan = Plan { inlining, unrolling, local_size: module.kernels[0].required_work_group_size };
    module.try_run("optimize", |module| optimize_within(module, &plan, MAX_ANALYZED_SIZE)).ok()?;
    Some(module)
}

fn optimize_within(module: &mut Module, plan: &Plan, budget: usize) -> Result<(), Diagnostic> {
    let facts = Facts { local_size: plan.local_size };
    let mut room = MAX_GROWTH;
    inline_bottom_up(module, plan.inlining, budget, &mut |function| {
        clean_up_passes(function, facts);
        let Some(limits) = plan.unrolling else { return };
        for _ in 0..MAX_UNROLL_ROUNDS {
            if !function.run("unroll", |function| unroll(function, limits, &mut room)) {
                break;
            }
            clean_up_passes(function, facts);
        }
    })
}

/// Cleans up every function. Nothing is inlined or renumbered.
pub fn clean_up_module(module: &mut Module, facts: Facts) {
    for index in 0..module.functions.len() {
        let mut function = std::mem::take(&mut module.functions[index]);
        clean_up(&mut function, module, facts);
        module.functions[index] = function;
    }
}

/// Cleans up one function, which has been taken out of `module`.
pub fn clean_up(function: &mut Function, module: &Module, facts: Facts) {
    clean_up_passes(&mut FunctionPipeline::new(function, module), facts);
}

/// Cleans up a function that is in a pipeline already.
pub fn clean_up_passes(function: &mut FunctionPipeline, facts: Facts) {
    let module = function.module();
    let promote = |function: &mut Function| promote(function, module);
    let simplify = |function: &mut Function| simplify(function, module, facts);

    if function.run("promote", promote) {
        function.run("remove_dead_code", remove_dead_code);
    }
    function.run("simplify", simplify);
    for _ in 0..MAX_PROMOTE_ROUNDS {
        function.run("remove_dead_code", remove_dead_code);
        let promoted = function.run("promote", promote);
        function.run("simplify", simplify);
        if !promoted {
            break;
        }
    }
    function.run("remove_dead_code", remove_dead_code);
}
