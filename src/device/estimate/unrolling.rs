//! Which loops LLVM unrolls for AMD GPUs, in full and in part.

use rustc_hash::FxHashSet;

use clscope_compiler::ir::*;
use clscope_compiler::passes::{Copier, Unrolling};

pub const FULL: Unrolling = Unrolling {
    threshold: 300,
    private_array_threshold: 2700,
    local_array_threshold: 1000,
    earned_threshold,
    counts_resizing: true,
};
const BRANCH_BONUS: usize = 200;
/// The size that a loop is unrolled in part to, and the most where a pragma asks for it.
const PARTIAL_SIZE: usize = 150;
const MAX_PARTIAL_SIZE: usize = 2000;
/// The most copies when the number of iterations is known, and when it is not.
const COUNTED_COPIES: usize = 16;
const UNCOUNTED_COPIES: usize = 8;

/// How a loop's own instructions, outside its inner loops, use what changes from one iteration to the next.
struct Shape<'a> {
    function: &'a Function,
    changing: FxHashSet<Value>,
    branches: usize,
    indexes_local: bool,
}

impl<'a> Shape<'a> {
    fn of(function: &'a Function, body: &Block) -> Self {
        let changing = body.parameters.iter().copied().collect();
        let mut shape = Self { function, changing, branches: 0, indexes_local: false };
        shape.survey(body);
        shape
    }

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
/// remove.
fn earned_threshold(function: &Function, body: &Block) -> usize {
    (FULL.threshold + BRANCH_BONUS * Shape::of(function, body).branches).min(FULL.private_array_threshold)
}

/// Unrolls innermost loops partly, so that they run several iterations for each test. Returns whether any loop changed.
/// The remainder loop that a compiler adds needs no more registers, and is left out, so the result is fit only for
/// counting registers.
pub fn unroll_in_part(function: &mut Function) -> bool {
    let (mut body, mut changed) = (std::mem::take(&mut function.body), false);
    body.visit_blocks_mut(&mut |block| {
        for region in &mut block.instructions {
            if let Some((test, copies)) = plan(function, region) {
                repeat_body(function, region, test, copies);
                changed = true;
            }
        }
    });
    function.body = body;
    changed
}

/// The position of the `if` that ends the loop, and how many copies to make.
fn plan(function: &Function, region: &Instruction) -> Option<(usize, usize)> {
    let Op::Loop { label, unroll } = region.op else { return None };
    let body = &region.blocks[0];
    let test = body.instructions.iter().position(|it| it.any_jump(&|jump| jump == Jump::Break(label)))?;
    let (branch, before) = (&body.instructions[test], &body.instructions[..test]);
    let only_leaves = matches!(branch.op, Op::If(_))
        && branch.results.is_empty()
        && branch.blocks.iter().all(|arm| arm.instructions.is_empty());
    let comparison = before.iter().rfind(|it| it.results == branch.operands).filter(|_| only_leaves)?;
    let counter = body.parameters.iter().position(|parameter| comparison.operands.contains(parameter))?;
    let is_constant = |value: &Value| function.as_constant(*value).is_some();
    let next = body.instructions.iter().rfind(|it| it.results.first() == body.exit.values.get(counter))?;
    if next.op != Op::Binary(BinaryOp::Add)
        || body.exit.jump != Jump::Continue(label)
        || body.any(&|inner| inner.op.is_loop())
    {
        return None;
    }
    let has_constant_trips = is_constant(&region.operands[counter])
        && [comparison, next].iter().all(|it| it.operands.iter().any(is_constant));
    let size = body.size();
    let fitting = 1 << (PARTIAL_SIZE / size).max(1).ilog2();
    let copies = match unroll {
        UnrollHint::By(count) => count as usize,
        _ if has_constant_trips && unroll == UnrollHint::None => fitting.min(COUNTED_COPIES),
        _ if body.any(&|inner| inner.op.synchronizes()) => 1,
        UnrollHint::Full => UNCOUNTED_COPIES,
        _ if Shape::of(function, body).indexes_local => fitting.min(UNCOUNTED_COPIES),
        _ => 1,
    };
    let copies = copies.min(MAX_PARTIAL_SIZE / size);
    (copies > 1).then_some((test, copies))
}

fn repeat_body(function: &mut Function, region: &mut Instruction, test: usize, copies: usize) {
    let Op::Loop { label, unroll } = &mut region.op else { return };
    *unroll = UnrollHint::By(1);
    let mut body = std::mem::take(&mut region.blocks[0]);
    let parameters = region.operands.iter().map(|&first| function.new_value(function.ty(first))).collect::<Values>();
    let (mut arguments, mut iterations) = (parameters.clone(), Vec::new());
    for index in 0..copies {
        let (mut copy, iteration) = (Copier::within(function).apply(&body, &arguments), function.new_label());
        copy.redirect(Jump::Continue(*label), Jump::Break(iteration));
        arguments = parameters.iter().map(|&it| function.new_value(function.ty(it))).collect();
        iterations.push(Instruction::region(Op::Scope(iteration), &[], &arguments, vec![copy], region.span));
        if index == 0 {
            body.instructions.remove(test);
        }
    }
    region.blocks[0] = Block { parameters, ..Block::new(iterations, Exit::new(Jump::Continue(*label), &arguments)) };
}
