//! What a report says about a kernel's barriers, found by running passes on a copy of it.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::barriers::converge_barriers_given;
use super::{Inlining, emulate_collectives, narrow_doubles, optimize_for_analysis};
use crate::analysis::{Uniformity, call_order, varies_in_hardware, varies_in_wgsl};
use crate::ir::{Function, FunctionId, Instruction, Jump, Module, Op, Pipeline, Scope, Type};
use crate::source::Span;
use clscope_base::sort::sort_by_key;

/// Whether every work-item obviously reaches every barrier: all are in the kernel's outermost block, before any
/// `return`, and there is no collective.
fn is_plainly_convergent(module: &Module, kernel: FunctionId) -> bool {
    let synchronizes = |instruction: &Instruction| instruction.op.synchronizes();
    let mut may_have_returned = false;
    for instruction in &module.function(kernel).body.instructions {
        let is_plain_barrier = matches!(instruction.op, Op::Barrier { .. }) && !may_have_returned;
        if !is_plain_barrier && instruction.any(&synchronizes) {
            return false;
        }
        may_have_returned |= instruction.any_jump(&|jump| jump == Jump::Return);
    }
    let reached = call_order(module, [kernel]).functions;
    reached.into_iter().all(|id| id == kernel || !module.function(id).body.any(&synchronizes))
}

/// One kernel, whose optimised copy is made at most once for all questions and devices.
pub struct Synchronization<'a> {
    module: &'a Module,
    kernel: usize,
    /// `None` inside if there is nothing to find, or if the kernel is too large to analyse.
    optimized: OnceCell<Option<Module>>,
}

impl<'a> Synchronization<'a> {
    pub fn new(module: &'a Module, kernel: usize) -> Self {
        Self { module, kernel, optimized: OnceCell::new() }
    }

    fn optimize(&self, inlining: Inlining) -> Option<Module> {
        if is_plainly_convergent(self.module, self.module.kernels[self.kernel].function) {
            return None;
        }
        optimize_for_analysis(self.module, self.kernel, inlining, None).map(Pipeline::finish)
    }

    fn as_translated(&self) -> Option<&Module> {
        self.optimized.get_or_init(|| self.optimize(Inlining::Small)).as_ref()
    }

    /// The local memory that translation to WGSL adds to the kernel, for votes and emulated collectives. Each variable
    /// counts as WebGPU counts it, rounded up to 16 bytes.
    pub fn added_bytes(&self, invocations: u32, native_sub_groups: bool) -> u32 {
        let Some(module) = self.as_translated() else { return 0 };
        let mut module = Pipeline::new("optimize", module.clone());
        module.run("narrow_doubles", narrow_doubles);
        let first_added = module.globals.len();
        module.run("emulate_collectives", |module| emulate_collectives(module, invocations, native_sub_groups));
        module.run("converge_barriers", |module| converge_barriers_given(module, &varies_once_translated));
        let rounded = module.globals[first_added..]
            .iter()
            .map(|global| global.size.checked_next_multiple_of(16).unwrap_or(u32::MAX));
        rounded.fold(0, u32::saturating_add)
    }

    /// Each work-group barrier that only some work-items may reach, with the branch at which they diverge.
    pub fn divergent_barriers(&self) -> Vec<(Span, Span)> {
        // A call hides whether its result varies, so the copy at hand serves only if it has none left.
        let inlined = self.optimized.get().and_then(Option::as_ref).filter(|module| module.functions.len() == 1);
        let Some(module) = inlined.map(Cow::Borrowed).or_else(|| self.optimize(Inlining::Eager).map(Cow::Owned)) else {
            return Vec::new();
        };
        let function = module.function(module.kernels[0].function);
        let is_barrier = |op: &Op| matches!(op, Op::Barrier { scope: Scope::WorkGroup, .. });
        let mut found = Uniformity::of(function, &varies_in_hardware).in_divergent_control(function, &is_barrier);
        sort_by_key(&mut found, |(barrier, _)| barrier.start);
        found.dedup_by_key(|(barrier, _)| barrier.start);
        found
    }
}

/// Built-ins and operations on doubles become calls of the library, whose results are not known to be uniform.
fn varies_once_translated(function: &Function, instruction: &Instruction) -> bool {
    let on_doubles = || instruction.operands.iter().any(|&operand| function.ty(operand) == Type::F64);
    varies_in_wgsl(function, instruction)
        || matches!(instruction.op, Op::Builtin(_))
        || instruction.op.is_pure() && on_doubles()
}
