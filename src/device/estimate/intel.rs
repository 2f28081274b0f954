//! When Intel's compiler does not try its wider sub-groups, however few registers a kernel needs. The rules are those
//! of `COpenCLKernel::checkSIMDCompileConds` and `Simd32ProfitabilityAnalysis` in intel/intel-graphics-compiler.

use super::costs::{self, Setting};
use super::counter::{Counter, producer};
use clscope_compiler::analysis::{Uniformity, varies_in_hardware};
use clscope_compiler::ir::*;

/// A larger kernel gets no sub-groups of 32.
const MAX_WIDE_INSTRUCTIONS: usize = 8000;
/// Lanes that idle through fewer iterations than this cost little.
const FEW_TRIPS: u64 = 100;

/// `module` holds one unrolled kernel. `None` if only registers limit the size.
pub fn widest_sub_group(module: &Module, architecture: &str) -> Option<u64> {
    let kernel = &module.kernels[0];
    let function = module.function(kernel.function);
    let has_calls = module.functions.len() > 1;
    // From Xe2 on, the narrowest size is 16, and the compiler no longer weighs what the widest gains.
    if architecture == "xe2" {
        return has_calls.then_some(16);
    }
    let group = kernel.required_work_group_size.or(kernel.work_group_size_hint);
    let work_items = group.map_or(u32::MAX, |size| size.into_iter().fold(1, u32::saturating_mul));
    if has_calls || work_items <= 8 {
        return Some(8);
    }
    let (mut size, mut uses_sub_groups) = (0, false);
    function.body.visit(&mut |instruction| {
        size += costs::size(function, instruction, Setting::default());
        uses_sub_groups |= matches!(
            instruction.op,
            Op::Collective(Scope::SubGroup, _) | Op::WorkItem(WorkItemQuery::SubGroupLocalId, _)
        );
    });
    let lanes = Uniformity::of(function, &varies_in_hardware);
    let loops = Loops { function, lanes, has_long_integers: architecture == "gen9" };
    (work_items <= 16 || size > MAX_WIDE_INSTRUCTIONS || uses_sub_groups || loops.waste_lanes(&function.body))
        .then_some(16)
}

struct Loops<'a> {
    function: &'a Function,
    lanes: Uniformity,
    /// Where 64-bit integers are emulated, the compiler does not recognise such a counter.
    has_long_integers: bool,
}

impl Loops<'_> {
    /// Whether lanes may leave an outermost loop of `block` at very different times.
    fn waste_lanes(&self, block: &Block) -> bool {
        block.instructions.iter().any(|instruction| match instruction.op {
            Op::Loop { label, .. } => {
                self.lanes.region_diverges(label) && !self.ends_together(block, instruction, label)
            }
            _ => instruction.blocks.iter().any(|inner| self.waste_lanes(inner)),
        })
    }

    fn ends_together(&self, around: &Block, region: &Instruction, label: Label) -> bool {
        let Some(counter) = Counter::of(self.function, region) else { return false };
        if counter.trips(self.function).is_some_and(|trips| trips < FEW_TRIPS) {
            return true;
        }
        let is_uniform = |value: &Value| self.lanes.is_uniform(*value);
        let has_uniform_count = producer(around, counter.bound).is_some_and(|Instruction { op, operands, .. }| {
            *op == Op::Binary(BinaryOp::Add) && operands.contains(&counter.first) && operands.iter().any(is_uniform)
        });
        let leaves = |jump| jump == Jump::Break(label) || jump == Jump::Return;
        let is_varying_exit = |it: &Instruction| {
            it.op.label().is_some_and(|branch| self.lanes.branch_diverges(branch)) && it.any_jump(&leaves)
        };
        let rest = &region.blocks[0].instructions[counter.test + 1..];
        is_uniform(&counter.step)
            && (is_uniform(&counter.bound) || has_uniform_count)
            && (self.has_long_integers || counter.compared_as != Type::I64)
            && !rest.iter().any(|instruction| instruction.any(&is_varying_exit))
    }
}
