//! Reduces sub-group operations to those that WGSL has.
//!
//! A sub-group is a run of consecutive work-items, so its queries follow from the local linear id. Of the collectives,
//! WGSL has the reductions, sums and products over 32 bits; the others are built from shuffles.

use super::rewrite::{Lowered, Lowering, Rewriter, Words, rewrite_module};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::*;

pub fn lower(module: &mut Module, size: u32) -> Result<(), Diagnostic> {
    let exact_floats = !module.relaxed_math;
    rewrite_module(module, &mut SubGroups { size, exact_floats })
}

struct SubGroups {
    size: u32,
    exact_floats: bool,
}

impl Lowering for SubGroups {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let operands: Values = instruction.operands.iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        let result = match instruction.op {
            Op::WorkItem(query, _) => {
                let ty = builder.ty(instruction.results[0]);
                self.query(builder, query).map(|value| builder.resize(value, ty, false))
            }
            Op::Collective(Scope::SubGroup, collective) => self.collective(builder, collective, &operands),
            _ => None,
        };
        Ok(result.map_or(Lowered::Kept, Lowered::value))
    }
}

impl SubGroups {
    fn query(&self, builder: &mut Builder, query: WorkItemQuery) -> Option<Value> {
        Some(match query {
            WorkItemQuery::SubGroupId => self.of_linear_id(builder, BinaryOp::UDiv),
            WorkItemQuery::SubGroupLocalId => self.of_linear_id(builder, BinaryOp::URem),
            WorkItemQuery::SubGroupSize => self.own_size(builder),
            WorkItemQuery::MaxSubGroupSize => {
                let items = group_size(builder);
                builder.op_with(BinaryOp::UMin, items, self.size)
            }
            WorkItemQuery::SubGroupCount => {
                let items = group_size(builder);
                let rounded = builder.op_with(BinaryOp::Add, items, self.size - 1);
                builder.op_with(BinaryOp::UDiv, rounded, self.size)
            }
            _ => return None,
        })
    }

    fn of_linear_id(&self, builder: &mut Builder, op: BinaryOp) -> Value {
        let id = builder.work_item(WorkItemQuery::LocalLinearId, 0, Type::I32);
        builder.op_with(op, id, self.size)
    }

    fn own_size(&self, builder: &mut Builder) -> Value {
        let sub_group = self.of_linear_id(builder, BinaryOp::UDiv);
        let (first, items) = (builder.op_with(BinaryOp::Mul, sub_group, self.size), group_size(builder));
        let remaining = builder.op(BinaryOp::Sub, items, first);
        builder.op_with(BinaryOp::UMin, remaining, self.size)
    }

    /// `None` where WGSL has the operation.
    fn collective(&self, builder: &mut Builder, collective: Collective, operands: &[Value]) -> Option<Value> {
        use BinaryOp::*;
        use Collective::*;
        let x = operands[0];
        let ty = builder.ty(x);
        let is_word = matches!(ty, Type::I32 | Type::F32);
        match collective {
            Ballot => None,
            Shuffle => (!is_word).then(|| shuffle(builder, x, operands[1])),
            // WGSL's minimum and maximum may return a NaN.
            Reduce(op) if is_word && !(self.exact_floats && matches!(op, FMin | FMax)) => None,
            InclusiveScan(Add | Mul | FAdd | FMul) | ExclusiveScan(Add | Mul | FAdd | FMul) if is_word => None,
            Reduce(op @ (And | Or)) if ty == Type::Bool => {
                let word = builder.resize(x, Type::I32, false);
                let reduced = builder.value(Op::Collective(Scope::SubGroup, Reduce(op)), &[word], Type::I32);
                Some(is_set(builder, reduced))
            }
            Reduce(op) => {
                let (scanned, size) = (self.scan(builder, op, x), self.own_size(builder));
                let last = builder.op_with(Sub, size, 1);
                Some(shuffle(builder, scanned, last))
            }
            InclusiveScan(op) => Some(self.scan(builder, op, x)),
            ExclusiveScan(op) => {
                let scanned = self.scan(builder, op, x);
                let (exists, before) = self.earlier(builder, scanned, 1);
                let identity = builder.constant(ty, eval::identity(op, ty));
                Some(builder.select(exists, before, identity))
            }
        }
    }

    fn scan(&self, builder: &mut Builder, op: BinaryOp, mut x: Value) -> Value {
        for step in 0..self.size.next_power_of_two().ilog2() {
            let (exists, before) = self.earlier(builder, x, 1 << step);
            let combined = builder.binary(op, before, x);
            x = builder.select(exists, combined, x);
        }
        x
    }

    /// Whether the sub-group has a work-item `distance` before this one, and its `x`.
    fn earlier(&self, builder: &mut Builder, x: Value, distance: u32) -> (Value, Value) {
        let (lane, distance) = (self.of_linear_id(builder, BinaryOp::URem), builder.word(distance));
        let exists = builder.compare(Comparison::ULe, distance, lane);
        let source = builder.op(BinaryOp::Sub, lane, distance);
        let source = builder.select(exists, source, lane);
        (exists, shuffle(builder, x, source))
    }
}

fn group_size(builder: &mut Builder) -> Value {
    let [x, y, z] = [0, 1, 2].map(|dimension| builder.work_item(WorkItemQuery::LocalSize, dimension, Type::I32));
    let plane = builder.op(BinaryOp::Mul, x, y);
    builder.op(BinaryOp::Mul, plane, z)
}

fn is_set(builder: &mut Builder, word: Value) -> Value {
    let zero = builder.word(0);
    builder.compare(Comparison::Ne, word, zero)
}

/// Shuffles a value of any type, a word at a time.
fn shuffle(builder: &mut Builder, x: Value, lane: Value) -> Value {
    let ty = builder.ty(x);
    let word = |builder: &mut Builder, word| {
        builder.value(Op::Collective(Scope::SubGroup, Collective::Shuffle), &[word, lane], builder.ty(word))
    };
    match ty.bits() {
        32 => word(builder, x),
        64 => {
            let halves: Values = builder.reinterpret(&[x], Type::I32).iter().map(|&half| word(builder, half)).collect();
            builder.reinterpret(&halves, ty)[0]
        }
        bits => {
            let integer = builder.convert(Conversion::Bitcast, x, Type::integer(bits).unwrap_or(ty));
            let extended = builder.resize(integer, Type::I32, false);
            let shuffled = word(builder, extended);
            if ty == Type::Bool { is_set(builder, shuffled) } else { builder.reinterpret(&[shuffled], ty)[0] }
        }
    }
}
