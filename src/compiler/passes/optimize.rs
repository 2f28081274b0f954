//! The optimising pipeline.

use super::inline::inline_bottom_up;
use super::unroll::unroll;
use super::{Facts, Inlining, Unrolling, extract_kernel, promote, remove_dead_code, simplify};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module};

/// The instructions of a kernel and of the functions that it calls, each with its own calls inlined.
pub const MAX_ANALYZED_SIZE: usize = 500_000;
/// Each round unrolls one level of nested loops.
const MAX_UNROLL_ROUNDS: usize = 6;
/// Each round promotes the variables whose addresses were held in those of the round before.
const MAX_PROMOTE_ROUNDS: usize = 5;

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
        };
        Self { inlining: Inlining::Small, unrolling: Some(unrolling), local_size }
    }
}

/// Optimises the functions that kernels reach and drops the rest, so functions and globals get new numbers. It fails
/// on recursion, and when inlining that is required passes a limit.
pub fn optimize(module: &mut Module, plan: &Plan) -> Result<(), Diagnostic> {
    optimize_within(module, plan, usize::MAX)
}

/// A copy of one kernel, optimised to learn something of it. `None` if it recurses or is too large to be quick.
pub fn optimize_for_analysis(
    module: &Module,
    kernel: usize,
    inlining: Inlining,
    unrolling: Option<Unrolling>,
) -> Option<Module> {
    let mut module = extract_kernel(module, kernel);
    let local_size = module.kernels[0].required_work_group_size;
    optimize_within(&mut module, &Plan { inlining, unrolling, local_size }, MAX_ANALYZED_SIZE).ok()?;
    Some(module)
}

fn optimize_within(module: &mut Module, plan: &Plan, budget: usize) -> Result<(), Diagnostic> {
    let facts = Facts { local_size: plan.local_size };
    let mut growth = 0;
    inline_bottom_up(module, plan.inlining, budget, &mut |function, module| {
        clean_up(function, module, facts);
        for _ in 0..MAX_UNROLL_ROUNDS {
            if !plan.unrolling.is_some_and(|limits| unroll(function, limits, &mut growth)) {
                break;
            }
            clean_up(function, module, facts);
        }
    })
}

/// Promotes variables, simplifies and removes dead code in every function. Nothing is inlined or renumbered.
pub fn clean_up_module(module: &mut Module, facts: Facts) {
    for index in 0..module.functions.len() {
        let mut function = std::mem::take(&mut module.functions[index]);
        clean_up(&mut function, module, facts);
        module.functions[index] = function;
    }
}

/// The same for one function, which has been taken out of `module`.
pub fn clean_up(function: &mut Function, module: &Module, facts: Facts) {
    if promote(function, module) {
        remove_dead_code(function, false);
    }
    simplify(function, module, facts);
    for _ in 0..MAX_PROMOTE_ROUNDS {
        remove_dead_code(function, false);
        let promoted = promote(function, module);
        simplify(function, module, facts);
        if !promoted {
            break;
        }
    }
    remove_dead_code(function, false);
}
