//! Adds floats to a buffer by exchanges, where the kernel does nothing else with that buffer.
//!
//! WGSL has no atomic addition of floats. With a compare-and-exchange, one of the work-items that contend for a word
//! succeeds in each round, so their time grows with the square of their number. Here each carries a sum, and in each turn
//! either *takes* what the word holds and leaves it empty, or *leaves* its sum there and carries on with what it found.
//! It is done once it has left its sum in an empty word. Contenders thereby add each other's terms, as a tree would.
//!
//! The word holds no meaningful value until all are done, so nothing may read it, not even as an addition's result.

use rustc_hash::FxHashSet;
use smallvec::smallvec;

use super::points_to::{Analysis, Pointers};
use crate::diagnostic::Diagnostic;
use crate::ir::BinaryOp::{FAdd, LShr, Mul, Or, Shl};
use crate::ir::*;
use crate::passes::{self, Facts};
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, rewrite};
use crate::wgsl_out::words::Words;

/// The bits of -0, which changes no sum.
const EMPTY: u32 = 1 << 31;
const GOLDEN_RATIO: u32 = 0x9e37_79b9;

/// Must run once writes are guarded, since an exchange out of bounds would never find its word empty.
pub fn sum_by_exchanges(module: &mut Module, facts: Facts) -> Result<(), Diagnostic> {
    if !module.functions.iter().any(|function| function.body.any(&|it| adds_float(function, it))) {
        return Ok(());
    }
    // A guard passes the result on, even if nothing uses it.
    passes::clean_up_module(module, facts);
    let (analysis, size_type) = (Analysis::of(module), module.size_type());
    let ids = (0..module.globals.len() as u32).map(GlobalId);
    let mut sums: FxHashSet<GlobalId> = ids.filter(|&id| module.global(id).space == AddressSpace::Global).collect();
    for (function, pointers) in module.functions.iter().zip(&analysis.functions) {
        let mut used = FxHashSet::default();
        function.body.visit_uses(&mut |value| _ = used.insert(value));
        function.body.visit(&mut |it| {
            let addresses = match it.op {
                Op::Atomic(..) if adds_float(function, it) && !used.contains(&it.results[0]) => 0,
                Op::Atomic(..) | Op::Load(_) | Op::Store(_) | Op::Zero { .. } => 1,
                Op::Copy { .. } => 2,
                _ => 0,
            };
            for &address in &it.operands[..addresses] {
                pointers.get(function, address).roots.iter().for_each(|root| _ = sums.remove(root));
            }
        });
    }
    let mut functions = module.functions.iter_mut().zip(&analysis.functions);
    functions
        .try_for_each(|(function, pointers)| rewrite(function, size_type, &mut Exchanging { sums: &sums, pointers }))
}

fn adds_float(function: &Function, Instruction { op, operands, .. }: &Instruction) -> bool {
    matches!(op, Op::Atomic(AtomicOp::Update(FAdd), _)) && function.ty(operands[1]) == Type::F32
}

struct Exchanging<'a> {
    /// The roots that are only added to.
    sums: &'a FxHashSet<GlobalId>,
    pointers: &'a Pointers,
}

impl Lowering for Exchanging<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let (builder, operands) = (&mut rewriter.builder, &instruction.operands);
        let root = adds_float(builder.function, instruction).then(|| self.pointers.get(builder.function, operands[0]));
        if !root.and_then(|pointer| pointer.only_root()).is_some_and(|root| self.sums.contains(&root)) {
            return Ok(Lowered::Kept);
        }
        add(builder, operands[0], operands[1]);
        Ok(Lowered::REMOVED)
    }
}

fn add(builder: &mut Builder, address: Value, term: Value) {
    // The top bit says whether to take. Each work-item first takes and then leaves, which is all that it does alone.
    // Its later turns differ from its neighbours', since those that run in lockstep must not all take or all leave.
    let id = builder.work_item(WorkItemQuery::LocalLinearId, 0, Type::I32);
    let next_id = builder.op_with(BinaryOp::Add, id, 1);
    let hash = builder.op_with(Mul, next_id, GOLDEN_RATIO);
    let later_turns = builder.op_with(LShr, hash, 2);
    let first_turns = builder.op_with(Or, later_turns, 0b10 << 30);

    let label = builder.function.new_label();
    let [turns, sum] = [Type::I32, Type::F32].map(|ty| builder.function.new_value(ty));
    builder.begin_block();
    let (top_bit, empty, zero) = (builder.op_with(LShr, turns, 31), builder.word(EMPTY), builder.word(0));
    let leaves = builder.compare(Comparison::Eq, top_bit, zero);
    let bits = builder.convert(Conversion::Bitcast, sum, Type::I32);
    let left = builder.select(leaves, bits, empty);
    let found = builder.emit(Op::Atomic(AtomicOp::Exchange, Consistency::RELAXED), &[address, left], &[Type::I32])[0];
    let was_empty = builder.compare(Comparison::Eq, found, empty);
    let is_done = builder.binary(BinaryOp::And, leaves, was_empty);
    builder.if_then(is_done, |builder| builder.exit(Jump::Break(label), &[]));
    let found = builder.convert(Conversion::Bitcast, found, Type::F32);
    let both = builder.binary(FAdd, found, sum);
    let (next_sum, raised) = (builder.select(leaves, found, both), builder.op_with(Shl, turns, 1));
    let next_turns = builder.op(Or, raised, top_bit);
    let body = Block {
        parameters: smallvec![turns, sum],
        ..builder.end_block(Jump::Continue(label), &[next_turns, next_sum])
    };
    builder.region(Op::Loop { label, unroll: UnrollHint::By(1) }, &[first_turns, term], vec![body], &[]);
}
