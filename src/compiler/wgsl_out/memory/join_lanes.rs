//! Lets the lanes of a sub-group pool their stores of bytes or shorts, so that each stores a whole word and needs no atomics.
//!
//! This serves the kernels that `share_words` cannot: those with loops or barriers. The lanes vote on whether all of them
//! are there, and fill words in order. Each then stores the word of its neighbours too. That keeps its own accesses in
//! order, which a store by one lane for all would not.

use crate::ir::BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
use crate::ir::*;
use crate::wgsl_out::sub_groups::hardware_size;
use crate::wgsl_out::words::Words;

/// A region with a sub-group function cannot move to a function of its own, as one that is deeply nested must.
const MAX_DEPTH: usize = 16;

pub fn can_join_lanes(module: &Module) -> bool {
    module.functions.iter().all(|function| function.body.depth() <= MAX_DEPTH && !stores_while_leaving_loop(function))
}

/// Lanes leave such a loop one by one, so they have nothing to pool. A vote there also makes the driver run the store
/// in every round that some lane leaves, and not once after the loop.
fn stores_while_leaving_loop(function: &Function) -> bool {
    let is_narrow_store = |it: &Instruction| matches!(it.op, Op::Store(_)) && function.ty(it.operands[1]).bits() < 32;
    let stores_and_leaves = |it: &Instruction| it.jumps_out() && it.any(&is_narrow_store);
    function.body.any(&|region| region.op.is_loop() && region.blocks[0].instructions.iter().any(stores_and_leaves))
}

/// Stores the low `size` bytes of `bits`, 1 or 2, at the byte `offset`. `whole` stores a word that holds them, and `apart`
/// stores them alone.
pub fn store(
    builder: &mut Builder,
    (offset, size, bits): (Value, u32, Value),
    whole: impl FnOnce(&mut Builder, Value),
    apart: impl FnOnce(&mut Builder),
) {
    let (id, width) = (builder.work_item(WorkItemQuery::LocalLinearId, 0, Type::I32), hardware_size(builder));
    let (last_lane, lanes_per_word) = (builder.op_with(Sub, width, 1), 4 / size);
    let lane = builder.op(And, id, last_lane);
    let [place, first_lane] = [lanes_per_word - 1, !(lanes_per_word - 1)].map(|mask| builder.op_with(And, lane, mask));
    let (first_offset, byte) = (shuffle(builder, offset, first_lane), builder.op_with(Mul, place, size));
    let word_start = builder.op_with(And, first_offset, !3);
    let expected = builder.op(Add, word_start, byte);
    let follows_on = builder.compare(Comparison::Eq, offset, expected);
    let votes = builder.emit(Op::Collective(Scope::SubGroup, Collective::Ballot), &[follows_on], &[Type::I32; 4]);
    let count = votes.iter().fold(builder.word(0), |count, &word| {
        let ayes = builder.unary(UnaryOp::PopCount, word);
        builder.op(Add, count, ayes)
    });
    let together = |builder: &mut Builder| {
        let (own, shift) = (builder.op_with(And, bits, (1 << (8 * size)) - 1), builder.op_with(Mul, byte, 8));
        let word = (0..lanes_per_word.ilog2()).fold(builder.op(Shl, own, shift), |word, step| {
            let other_lane = builder.op_with(Xor, lane, 1 << step);
            let others = shuffle(builder, word, other_lane);
            builder.op(Or, word, others)
        });
        whole(builder, word);
        Values::new()
    };
    let all_follow_on = builder.compare(Comparison::Eq, count, width);
    builder.if_else(all_follow_on, together, |builder| {
        apart(builder);
        Values::new()
    });
}

fn shuffle(builder: &mut Builder, word: Value, lane: Value) -> Value {
    builder.value(Op::Collective(Scope::SubGroup, Collective::Shuffle), &[word, lane], Type::I32)
}
