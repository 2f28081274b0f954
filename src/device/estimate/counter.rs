//! Recognises a loop that counts, as in `for (i = first; i < bound; i += step)`.

use clscope_compiler::ir::*;

pub struct Counter {
    /// The position in the loop's body of the `if` that ends it.
    pub test: usize,
    pub comparison: Comparison,
    pub first: Value,
    pub bound: Value,
    pub step: Value,
    /// The type that the comparison is made in.
    pub compared_as: Type,
    /// Whether the counter changes its width for the comparison, and for the step.
    pub is_compared_resized: bool,
    pub is_stepped_resized: bool,
}

/// The instruction of `block` itself that gives `value`.
pub fn producer(block: &Block, value: Value) -> Option<&Instruction> {
    block.instructions.iter().find(|instruction| instruction.results.first() == Some(&value))
}

/// The value that `value` is a wider or narrower copy of, or else itself.
fn unresized(block: &Block, value: Value) -> Value {
    use Conversion::*;
    let resizing = producer(block, value).filter(|it| matches!(it.op, Op::Convert(Truncate | SignExtend | ZeroExtend)));
    resizing.map_or(value, |instruction| instruction.operands[0])
}

impl Counter {
    pub fn of(function: &Function, region: &Instruction) -> Option<Self> {
        let (label, body) = (region.op.label()?, &region.blocks[0]);
        let test = body.instructions.iter().position(|it| it.any_jump(&|jump| jump == Jump::Break(label)))?;
        let branch = &body.instructions[test];
        let only_leaves = matches!(branch.op, Op::If(_)) && branch.blocks.iter().all(|arm| arm.instructions.is_empty());
        if !only_leaves || !branch.results.is_empty() || body.exit.jump != Jump::Continue(label) {
            return None;
        }
        let Instruction { op: Op::Compare(comparison), operands: compared, .. } = producer(body, branch.operands[0])?
        else {
            return None;
        };
        (0..2).find_map(|side| {
            let counted = unresized(body, compared[side]);
            let index = body.parameters.iter().chain(&body.exit.values).position(|&value| value == counted)?;
            let index = index % body.parameters.len();
            let next = body.exit.values[index];
            let sum = producer(body, unresized(body, next))?;
            let own = sum.operands.iter().position(|&operand| unresized(body, operand) == body.parameters[index])?;
            matches!(sum.op, Op::Binary(BinaryOp::Add | BinaryOp::Sub)).then(|| Self {
                test,
                comparison: *comparison,
                first: region.operands[index],
                bound: compared[1 - side],
                step: sum.operands[1 - own],
                compared_as: function.ty(compared[side]),
                is_compared_resized: counted != compared[side],
                is_stepped_resized: sum.results[0] != next,
            })
        })
    }

    /// How often the loop runs, if constants tell.
    pub fn trips(&self, function: &Function) -> Option<u64> {
        let constant = |value| function.as_constant(value).map(|bits| function.ty(value).sign_extend(bits));
        let (distance, step) = (constant(self.bound)?.abs_diff(constant(self.first)?), constant(self.step)?);
        let includes_bound = matches!(self.comparison, Comparison::SLe | Comparison::ULe);
        (step != 0).then(|| distance.saturating_add(includes_bound.into()).div_ceil(step.unsigned_abs()))
    }
}
