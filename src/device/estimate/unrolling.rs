//! Which loops a compiler unrolls, in full and in part. The thresholds in full are LLVM's for AMD GPUs, and the other
//! vendors' counts are no better with others.

use rustc_hash::FxHashSet;

use super::backend::Vendor;
use super::costs::{self, Setting};
use super::counter::Counter;
use clscope_compiler::ir::*;
use clscope_compiler::passes::Unrolling;

pub const FULL: Unrolling = Unrolling {
    threshold: 300,
    private_array_threshold: 2700,
    local_array_threshold: 1000,
    earned_threshold,
    size_of: size_once_unrolled,
};
const BRANCH_BONUS: usize = 200;
/// The size that a loop is unrolled in part to, and the most where a pragma asks for it.
const PARTIAL_SIZE: usize = 150;
const MAX_PARTIAL_SIZE: usize = 4000;
/// A loop's counter, its comparison and its branch are not copied.
const OVERHEAD: usize = 3;
/// The most copies when the number of iterations is not known.
const AMD_COPIES: usize = 8;
const NVIDIA_COPIES: usize = 4;
/// NVIDIA unrolls a loop up to this size twice: in its front end, and again in its assembler.
const TWICE_UNROLLED_SIZE: usize = 25;

/// A sum with a constant ends up in the offset of a load or store.
fn size_once_unrolled(function: &Function, instruction: &Instruction) -> usize {
    match instruction.op {
        Op::Binary(BinaryOp::Add) if function.as_constant(instruction.operands[1]).is_some() => 0,
        // LLVM expands it only after unrolling.
        Op::Binary(op) if op.divides_integers() => 1,
        _ => costs::size(function, instruction, Setting::default()),
    }
}

/// How a loop's own instructions, outside its inner loops, use what changes from one iteration to the next.
struct Shape<'a> {
    function: &'a Function,
    changing: FxHashSet<Value>,
    branches: usize,
    indexes_local: bool,
}

impl Shape<'_> {
    fn survey(&mut self, block: &Block) {
        for Instruction { op, operands, results, blocks, .. } in &block.instructions {
            let changes = operands.iter().any(|operand| self.changing.contains(operand));
            if changes {
                self.changing.extend(results);
            }
            match *op {
                Op::Loop { .. } => continue,
                Op::If(label) => {
                    let rejoins = blocks.iter().all(|arm| arm.exit.jump == Jump::Break(label));
                    self.branches += usize::from(changes && rejoins);
                }
                Op::Offset { .. } => {
                    self.indexes_local |=
                        changes && self.function.ty(operands[0]) == Type::Pointer(AddressSpace::Local);
                }
                _ => {}
            }
            blocks.iter().for_each(|inner| self.survey(inner));
        }
    }
}

/// The size up to which a loop is unrolled in full. LLVM raises it for each branch on the counter, which unrolling may
/// remove, and for a changing index into local memory, whose accesses it may then join.
fn earned_threshold(function: &Function, body: &Block) -> usize {
    let changing = body.parameters.iter().copied().collect();
    let mut shape = Shape { function, changing, branches: 0, indexes_local: false };
    shape.survey(body);
    let for_branches = (FULL.threshold + BRANCH_BONUS * shape.branches).min(FULL.private_array_threshold);
    for_branches.max(if shape.indexes_local { FULL.local_array_threshold } else { 0 })
}

/// Whether it is an index into a `local` array or argument itself, and not into a pointer that was derived from one.
fn indexes_local_array(function: &Function, Instruction { op, operands, .. }: &Instruction) -> bool {
    let (Op::Offset { .. }, &[array, index]) = (op, &operands[..]) else { return false };
    let is_named = function.definition(array) != Definition::Computed || function.body.parameters.contains(&array);
    is_named && function.ty(array) == Type::Pointer(AddressSpace::Local) && function.as_constant(index).is_none()
}

/// How many iterations of a loop run for each test. `size` is that of its body.
pub fn copies(function: &Function, region: &Instruction, counter: &Counter, size: usize, vendor: Vendor) -> usize {
    let (Op::Loop { unroll, .. }, body) = (&region.op, &region.blocks[0]) else { return 1 };
    let size = size.saturating_sub(OVERHEAD).max(1);
    let most = if vendor == Vendor::Nvidia { NVIDIA_COPIES } else { AMD_COPIES };
    let fitting = most.min(1 << (PARTIAL_SIZE / size).max(1).ilog2());
    // A remainder loop would let work-items meet at different barriers.
    let uncounted = if body.any(&|inner| inner.op.synchronizes()) { 1 } else { fitting };
    let has_constant_step = function.as_constant(counter.step).is_some();
    let copies = match (*unroll, counter.trips(function)) {
        _ if vendor == Vendor::Intel || counter.is_stepped_resized => 1,
        (UnrollHint::By(count), _) => count as usize,
        _ if body.any(&|inner| inner.op.is_loop()) => 1,
        (_, Some(trips)) => (2..=PARTIAL_SIZE / size).rfind(|&count| trips % count as u64 == 0).unwrap_or(uncounted),
        _ if vendor == Vendor::Nvidia => {
            // A signed counter cannot wrap, so its trips can be worked out at run time whatever its step.
            let is_signed = matches!(counter.comparison, Comparison::SLt | Comparison::SLe);
            let is_straight = body.instructions.iter().filter(|inner| !inner.blocks.is_empty()).count() == 1;
            match *unroll == UnrollHint::Full || has_constant_step || is_signed && !counter.is_compared_resized {
                true if is_straight && size <= TWICE_UNROLLED_SIZE => uncounted * uncounted,
                true => uncounted,
                false => 1,
            }
        }
        _ if !has_constant_step => 1,
        (UnrollHint::Full, _) => uncounted,
        _ if body.any(&|inner| indexes_local_array(function, inner)) => uncounted,
        _ => 1,
    };
    copies.min(MAX_PARTIAL_SIZE / size).max(1)
}
