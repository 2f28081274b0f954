//! Reduces sub-group operations to those that WGSL has.
//!
//! A sub-group is a run of consecutive work-items, so its queries follow from the local linear id. WGSL has reductions,
//! and scans by sum and product, over 32 bits. The other collectives are built from shuffles.
//!
//! Some adapters choose among several sub-group sizes for each shader. A kernel then gets the smallest, which is the
//! only one that the host's queries can promise. If the adapter chooses a wider one, each of its sub-groups is cut into
//! *parts* of the kernel's size.

use rustc_hash::FxHashSet;

use super::rewrite::{Lowered, Lowering, Rewriter, rewrite_module};
use super::words::Words;
use super::work_items::group_size;
use super::{Capabilities, SubGroupSupport};
use crate::analysis::{Uniformity, varies_in_hardware};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

pub fn lower(module: &mut Module, capabilities: &Capabilities) -> Result<(), Diagnostic> {
    let (size, is_part) = (capabilities.sub_group_size, capabilities.sub_groups == SubGroupSupport::Parts);
    let exact_floats = !module.relaxed_math;
    let is_wgsl = module.kernels[0].arguments.iter().any(|argument| argument.binding.is_some());
    rewrite_module(module, &mut SubGroups { size, is_part, exact_floats, shrinks_to_group: !is_wgsl })
}

/// A warning at the first sub-group function, if those have to go through local memory.
pub fn emulation_warning(module: &Module, capabilities: &Capabilities) -> Option<Diagnostic> {
    let mut first = None;
    for function in module.functions.iter().filter(|_| capabilities.sub_groups == SubGroupSupport::Emulated) {
        function.body.visit(&mut |instruction| {
            if matches!(instruction.op, Op::Collective(Scope::SubGroup, _)) {
                first.get_or_insert(instruction.span);
            }
        });
    }
    let message = format!(
        "sub-group functions are emulated in local memory, which can be 100 times slower: this WebGPU device does not \
         promise sub-groups of {} consecutive work-items",
        capabilities.sub_group_size
    );
    first.map(|span| Diagnostic::warning(span, message))
}

/// In CUDA, lanes that take different ways at a branch may still meet, each at its own call of a warp function. WGSL runs
/// one way after the other, so a kernel in which that could happen is refused.
pub fn refuse_meetings_across_branches(module: &Module) -> Result<(), Diagnostic> {
    let kernel = &module.kernels[0];
    if kernel.cuda.is_none() {
        return Ok(());
    }
    // Each function that synchronises has been inlined.
    let function = module.function(kernel.function);
    let uniformity = Uniformity::of(function, &varies_in_hardware);
    let calls_of = |block: &Block| {
        let mut calls = FxHashSet::default();
        block.visit(&mut |it| calls.extend(it.op.synchronizes().then(|| it.op.clone())));
        calls
    };
    let mut refusal = None;
    function.body.visit(&mut |region| {
        if region.blocks.len() > 1 && region.op.label().is_some_and(|label| uniformity.branch_diverges(label)) {
            let mut seen = FxHashSet::default();
            if !region.blocks.iter().flat_map(calls_of).all(|call| seen.insert(call)) {
                let message =
                    "WebGPU cannot let threads meet across the two ways of this branch, which both synchronise";
                let hint = "move the call out of the branch, or run the kernel on the simulator";
                refusal.get_or_insert(Diagnostic::error(region.span, message).with_hint(hint));
            }
        }
    });
    refusal.map_or(Ok(()), Err)
}

struct SubGroups {
    size: u32,
    /// The adapter's sub-groups may be wider than `size`.
    is_part: bool,
    exact_floats: bool,
    /// Whether the greatest size of a sub-group is at most that of the work-group. WGSL's `subgroup_size` is not.
    shrinks_to_group: bool,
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
            Op::Collective(Scope::SubGroup, Collective::Ballot) => {
                return Ok(Lowered::values(&self.ballot(builder, operands[0])));
            }
            Op::Collective(Scope::SubGroup, collective) => Some(self.collective(builder, collective, &operands)),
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
            WorkItemQuery::SubGroupSize => self.actual_size(builder),
            WorkItemQuery::MaxSubGroupSize if !self.shrinks_to_group => builder.word(self.size),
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

    /// The local linear id divided by the sub-group size, or the remainder, as `op` says.
    fn of_linear_id(&self, builder: &mut Builder, op: BinaryOp) -> Value {
        let id = builder.work_item(WorkItemQuery::LocalLinearId, 0, Type::I32);
        builder.op_with(op, id, self.size)
    }

    /// The size of this work-item's sub-group. The last in a work-group may be short.
    fn actual_size(&self, builder: &mut Builder) -> Value {
        let sub_group = self.of_linear_id(builder, BinaryOp::UDiv);
        let (first, items) = (builder.op_with(BinaryOp::Mul, sub_group, self.size), group_size(builder));
        let remaining = builder.op(BinaryOp::Sub, items, first);
        builder.op_with(BinaryOp::UMin, remaining, self.size)
    }

    /// Lowers any collective but a ballot.
    fn collective(&self, builder: &mut Builder, collective: Collective, operands: &[Value]) -> Value {
        use BinaryOp::*;
        use Collective::*;
        let (x, ty) = (operands[0], builder.ty(operands[0]));
        let (Reduce(op) | InclusiveScan(op) | ExclusiveScan(op)) = collective else {
            return self.shuffle(builder, x, operands[1]);
        };
        let is_in_wgsl = match collective {
            // WGSL's minimum and maximum may return a NaN.
            Reduce(_) => !(self.exact_floats && matches!(op, FMin | FMax)),
            _ => matches!(op, Add | Mul | FAdd | FMul),
        };
        match ty {
            Type::I32 | Type::F32 if is_in_wgsl => self.native(builder, collective, op, x),
            Type::Bool if is_in_wgsl => {
                let word = builder.resize(x, Type::I32, false);
                let combined = self.native(builder, collective, op, word);
                is_set(builder, combined)
            }
            _ => self.by_shuffles(builder, collective, op, x),
        }
    }

    /// The first lane of this work-item's part, within the adapter's sub-group.
    fn first_lane(&self, builder: &mut Builder) -> Value {
        if !self.is_part {
            return builder.word(0);
        }
        let (id, width) = (builder.work_item(WorkItemQuery::LocalLinearId, 0, Type::I32), hardware_size(builder));
        let part_bits = builder.op_with(BinaryOp::Sub, width, self.size);
        builder.op(BinaryOp::And, id, part_bits)
    }

    /// Uses WGSL's own function. With parts it is called once for each, while the work-items of the other parts
    /// contribute the identity.
    fn native(&self, builder: &mut Builder, collective: Collective, op: BinaryOp, x: Value) -> Value {
        let ty = builder.ty(x);
        let combine = |builder: &mut Builder, x| builder.value(Op::Collective(Scope::SubGroup, collective), &[x], ty);
        if !self.is_part {
            return combine(builder, x);
        }
        let (this_part, width) = (self.first_lane(builder), hardware_size(builder));
        let identity = builder.constant(ty, eval::identity(op, ty));
        fold_lanes(builder, (width, self.size), identity, |builder, first, earlier| {
            let is_this_part = builder.compare(Comparison::Eq, first, this_part);
            let contribution = builder.select(is_this_part, x, identity);
            let combined = combine(builder, contribution);
            builder.select(is_this_part, combined, earlier)
        })
    }

    fn ballot(&self, builder: &mut Builder, vote: Value) -> Values {
        let words = builder.emit(Op::Collective(Scope::SubGroup, Collective::Ballot), &[vote], &[Type::I32; 4]);
        if !self.is_part {
            return words;
        }
        let first = self.first_lane(builder);
        let word_of_part = |start: u32| {
            let position = builder.op_with(BinaryOp::Add, first, start);
            let bits = bits_from(builder, &words, position);
            let lanes_in_word = self.size.saturating_sub(start).min(32);
            builder.op_with(BinaryOp::And, bits, u32::MAX.unbounded_shr(32 - lanes_in_word))
        };
        [0, 32, 64, 96].map(word_of_part).into_iter().collect()
    }

    /// Builds a reduction or a scan from shuffles. If all lanes are active that takes log₂(size) steps. Otherwise each
    /// lane is asked in turn.
    fn by_shuffles(&self, builder: &mut Builder, collective: Collective, op: BinaryOp, x: Value) -> Value {
        let (ty, yes) = (builder.ty(x), builder.bool(true));
        let (active, size) = (self.ballot(builder, yes), self.actual_size(builder));
        let (identity, lane) =
            (builder.constant(ty, eval::identity(op, ty)), self.of_linear_id(builder, BinaryOp::URem));
        let count = active[..self.size.div_ceil(32) as usize].iter().fold(builder.word(0), |count, &word| {
            let bits = builder.unary(UnaryOp::PopCount, word);
            builder.op(BinaryOp::Add, count, bits)
        });
        let by_doubling = |builder: &mut Builder| {
            let scanned = self.scan(builder, op, x);
            let result = match collective {
                Collective::InclusiveScan(_) => scanned,
                Collective::ExclusiveScan(_) => {
                    let (exists, before) = self.earlier(builder, scanned, 1);
                    builder.select(exists, before, identity)
                }
                _ => {
                    let last = builder.op_with(BinaryOp::Sub, size, 1);
                    self.shuffle(builder, scanned, last)
                }
            };
            Values::from_slice(&[result])
        };
        let in_turn = |builder: &mut Builder| {
            let end = match collective {
                Collective::InclusiveScan(_) => builder.op_with(BinaryOp::Add, lane, 1),
                Collective::ExclusiveScan(_) => lane,
                _ => size,
            };
            let width = builder.word(self.size);
            let result = fold_lanes(builder, (width, 1), identity, |builder, other, sum| {
                let (term, bits) = (self.shuffle(builder, x, other), bits_from(builder, &active, other));
                let bit = builder.op_with(BinaryOp::And, bits, 1);
                let (is_active, is_wanted) = (is_set(builder, bit), builder.compare(Comparison::ULt, other, end));
                let (counts, combined) =
                    (builder.binary(BinaryOp::And, is_active, is_wanted), builder.binary(op, sum, term));
                builder.select(counts, combined, sum)
            });
            Values::from_slice(&[result])
        };
        let are_all_active = builder.compare(Comparison::Eq, count, size);
        builder.if_else(are_all_active, by_doubling, in_turn)[0]
    }

    /// An inclusive scan in doubling steps, for which all lanes must be active.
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
        (exists, self.shuffle(builder, x, source))
    }

    /// Shuffles a value of any type, a word at a time.
    fn shuffle(&self, builder: &mut Builder, x: Value, lane: Value) -> Value {
        let (ty, first) = (builder.ty(x), self.first_lane(builder));
        let lane = builder.op(BinaryOp::Add, first, lane);
        let word = |builder: &mut Builder, word| {
            builder.value(Op::Collective(Scope::SubGroup, Collective::Shuffle), &[word, lane], builder.ty(word))
        };
        match ty.bits() {
            32 => word(builder, x),
            64 => {
                let halves: Values =
                    builder.reinterpret(&[x], Type::I32).iter().map(|&half| word(builder, half)).collect();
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
}

/// The size of the adapter's sub-group. This pass removes the kernel's uses of the query, so the writer takes it to
/// mean WGSL's `subgroup_size`.
pub fn hardware_size(builder: &mut Builder) -> Value {
    builder.work_item(WorkItemQuery::MaxSubGroupSize, 0, Type::I32)
}

fn is_set(builder: &mut Builder, word: Value) -> Value {
    let zero = builder.word(0);
    builder.compare(Comparison::Ne, word, zero)
}

/// The bits of a ballot from `position` to the end of their word.
fn bits_from(builder: &mut Builder, words: &[Value], position: Value) -> Value {
    let word = (1..).zip(&words[1..]).fold(words[0], |earlier, (index, &word)| {
        let start = builder.word(32 * index);
        let has_reached = builder.compare(Comparison::ULe, start, position);
        builder.select(has_reached, word, earlier)
    });
    builder.op(BinaryOp::LShr, word, position)
}

/// Builds a loop that calls `update(lane, state)` for every `step`th lane below `end`, and gives the last state.
fn fold_lanes(
    builder: &mut Builder,
    (end, step): (Value, u32),
    first: Value,
    update: impl FnOnce(&mut Builder, Value, Value) -> Value,
) -> Value {
    let (label, ty, zero) = (builder.function.new_label(), builder.ty(first), builder.word(0));
    let [lane, state] = [Type::I32, ty].map(|ty| builder.function.new_value(ty));
    builder.begin_block();
    let is_done = builder.compare(Comparison::ULe, end, lane);
    builder.if_then(is_done, |builder| builder.exit(Jump::Break(label), &[state]));
    let (updated, next) = (update(builder, lane, state), builder.op_with(BinaryOp::Add, lane, step));
    let parameters = Values::from_slice(&[lane, state]);
    let body = Block { parameters, ..builder.end_block(Jump::Continue(label), &[next, updated]) };
    builder.region(Op::Loop { label, unroll: UnrollHint::By(1) }, &[zero, first], vec![body], &[ty])[0]
}
