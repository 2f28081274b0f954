//! Rewrites the collectives that WGSL lacks as exchanges through local memory.
//!
//! Each work-item writes its value to its slot of a `local` array. After a barrier, it reads the slots that it needs. A
//! second barrier keeps the next collective from overwriting the slots too soon.
//!
//! WGSL has no sub-group barrier, so those become work-group barriers too. `converge_barriers` then brings along the
//! work-items that would not have reached them.

use crate::ir::*;

/// Emulates work-group collectives, and sub-group ones unless `native_sub_groups`. It adds `local` variables for
/// work-groups of up to `invocations`. An emulated sub-group is a run of consecutive local linear ids.
pub fn emulate_collectives(module: &mut Module, invocations: u32, native_sub_groups: bool) {
    let is_emulated =
        |op: &Op| matches!(op, Op::Collective(scope, _) if *scope == Scope::WorkGroup || !native_sub_groups);
    let (size_type, pointer_bytes) = (module.size_type(), module.pointer_bytes);
    for index in 0..module.functions.len() {
        let function = &module.functions[index];
        let (mut slot_bytes, mut in_sub_groups) = (0, false);
        function.body.visit(&mut |instruction| {
            if is_emulated(&instruction.op) {
                slot_bytes = function.ty(instruction.operands[0]).bytes(pointer_bytes).max(slot_bytes).max(4);
                in_sub_groups |= matches!(instruction.op, Op::Collective(Scope::SubGroup, _));
            }
        });
        let mut array =
            |name, bytes: u32| module.add_global(Global::local(name, invocations.saturating_mul(bytes), bytes));
        let slots = (slot_bytes > 0).then(|| array("exchange", slot_bytes));
        let presence = in_sub_groups.then(|| array("taking_part", 4));

        let function = &mut module.functions[index];
        let mut body = std::mem::take(&mut function.body);
        let mut builder = Builder::new(function, size_type);
        let mut address = |id: Option<GlobalId>| id.map(|id| builder.global_address(id, AddressSpace::Local));
        let exchange = address(slots).map(|slots| Exchange { slots, slot_bytes, presence: address(presence) });
        body.visit_blocks_mut(&mut |block| {
            for instruction in &mut block.instructions {
                match (&mut instruction.op, exchange) {
                    (Op::Barrier { scope, .. }, _) => *scope = Scope::WorkGroup,
                    (op, Some(exchange)) if is_emulated(op) => exchange.replace(&mut builder, instruction),
                    _ => {}
                }
            }
        });
        if let Some(exchange) = exchange {
            exchange.set_presence(&mut builder, false);
            body.instructions.splice(0..0, builder.take_instructions());
        }
        function.body = body;
    }
}

/// The addresses of the `local` arrays.
#[derive(Clone, Copy)]
struct Exchange {
    /// A slot for each work-item.
    slots: Value,
    slot_bytes: u32,
    /// A word for each work-item, which is set while it is in a sub-group collective. Only some of a sub-group may call
    /// one.
    presence: Option<Value>,
}

fn barrier(builder: &mut Builder) {
    builder.emit(Op::Barrier { scope: Scope::WorkGroup, local: true, global: false }, &[], &[]);
}

fn query(builder: &mut Builder, query: WorkItemQuery) -> Value {
    builder.work_item(query, 0, Type::I32)
}

/// Adds a loop that runs while its counter, which starts at `first`, is below `end`. `step` gets the counter and the
/// state, and gives their next values. Returns the last state.
fn count_up(
    builder: &mut Builder,
    (first, end): (Value, Value),
    state: &[Value],
    step: impl FnOnce(&mut Builder, Value, &[Value]) -> (Value, Values),
) -> Values {
    let label = builder.function.new_label();
    let initial: Values = std::iter::once(first).chain(state.iter().copied()).collect();
    let types: Vec<Type> = initial.iter().map(|&value| builder.ty(value)).collect();
    let parameters: Values = types.iter().map(|&ty| builder.function.new_value(ty)).collect();
    builder.begin_block();
    let done = builder.compare(Comparison::ULe, end, parameters[0]);
    builder.if_then(done, |builder| builder.exit(Jump::Break(label), &parameters[1..]));
    let (counter, mut next) = step(builder, parameters[0], &parameters[1..]);
    next.insert(0, counter);
    let body = Block { parameters, ..builder.end_block(Jump::Continue(label), &next) };
    builder.region(Op::Loop { label, unroll: UnrollHint::None }, &initial, vec![body], &types[1..])
}

impl Exchange {
    fn replace(self, builder: &mut Builder, instruction: &mut Instruction) {
        let Op::Collective(scope, collective) = instruction.op else { return };
        builder.span = instruction.span;
        builder.begin_block();
        let local_id = query(builder, WorkItemQuery::LocalLinearId);
        self.write(builder, local_id, instruction.operands[0]);
        let values = match scope {
            Scope::WorkGroup => {
                Values::from_elem(self.in_work_group(builder, collective, &instruction.operands, local_id), 1)
            }
            Scope::SubGroup => self.in_sub_group(builder, collective, &instruction.operands, local_id),
        };
        let label = builder.function.new_label();
        let body = builder.end_block(Jump::Break(label), &values);
        *instruction = Instruction::region(Op::Scope(label), &[], &instruction.results, vec![body], instruction.span);
    }

    fn write(self, builder: &mut Builder, index: Value, value: Value) {
        let address = builder.offset(self.slots, index, self.slot_bytes);
        let stored = if builder.ty(value) == Type::Bool { builder.resize(value, Type::I32, false) } else { value };
        builder.store(address, &[stored], MemoryAccess::aligned(self.slot_bytes));
    }

    fn read(self, builder: &mut Builder, index: Value, ty: Type) -> Value {
        let address = builder.offset(self.slots, index, self.slot_bytes);
        load(builder, address, ty, self.slot_bytes)
    }

    fn set_presence(self, builder: &mut Builder, present: bool) {
        if let Some(presence) = self.presence {
            let (local_id, word) =
                (query(builder, WorkItemQuery::LocalLinearId), builder.constant(Type::I32, present.into()));
            let address = builder.offset(presence, local_id, 4);
            builder.store(address, &[word], MemoryAccess::aligned(4));
        }
    }

    /// A reduction or a scan first makes each slot the inclusive scan up to it, in steps that double (Hillis and
    /// Steele). Each work-item then reads the slot that holds its answer.
    fn in_work_group(
        self,
        builder: &mut Builder,
        collective: Collective,
        operands: &[Value],
        local_id: Value,
    ) -> Value {
        let (ty, one) = (builder.ty(operands[0]), builder.constant(Type::I32, 1));
        let size = (0..3).fold(one, |size, dimension| {
            let along = builder.work_item(WorkItemQuery::LocalSize, dimension, Type::I32);
            builder.binary(BinaryOp::Mul, size, along)
        });
        barrier(builder);
        if let Collective::Reduce(op) | Collective::InclusiveScan(op) | Collective::ExclusiveScan(op) = collective {
            count_up(builder, (one, size), &operands[..1], |builder, distance, sum| {
                let sum = self.combine_with_earlier(builder, op, local_id, distance, sum[0]);
                barrier(builder);
                self.write(builder, local_id, sum);
                barrier(builder);
                (builder.binary_constant(BinaryOp::Shl, distance, 1), Values::from_elem(sum, 1))
            });
        }
        let result = match collective {
            Collective::ExclusiveScan(op) => {
                let identity = builder.constant(ty, eval::identity(op, ty));
                self.combine_with_earlier(builder, op, local_id, one, identity)
            }
            Collective::Reduce(_) => {
                let last = builder.binary(BinaryOp::Sub, size, one);
                self.read(builder, last, ty)
            }
            _ => self.read(builder, operands.get(1).copied().unwrap_or(local_id), ty),
        };
        barrier(builder);
        result
    }

    /// Combines `value` with the slot `distance` before this work-item's, if there is one.
    fn combine_with_earlier(
        self,
        builder: &mut Builder,
        op: BinaryOp,
        local_id: Value,
        distance: Value,
        value: Value,
    ) -> Value {
        let exists = builder.compare(Comparison::ULe, distance, local_id);
        let combined = |builder: &mut Builder| {
            let index = builder.binary(BinaryOp::Sub, local_id, distance);
            let earlier = self.read(builder, index, builder.ty(value));
            Values::from_elem(builder.binary(op, earlier, value), 1)
        };
        builder.if_else(exists, combined, |_| Values::from_elem(value, 1))[0]
    }

    /// Each work-item loops over the slots of its sub-group, which is short.
    fn in_sub_group(
        self,
        builder: &mut Builder,
        collective: Collective,
        operands: &[Value],
        local_id: Value,
    ) -> Values {
        let (ty, lane) = (builder.ty(operands[0]), query(builder, WorkItemQuery::SubGroupLocalId));
        let (base, zero) = (builder.binary(BinaryOp::Sub, local_id, lane), builder.constant(Type::I32, 0));
        self.set_presence(builder, true);
        barrier(builder);
        let end = match collective {
            Collective::InclusiveScan(_) => builder.binary_constant(BinaryOp::Add, lane, 1),
            Collective::ExclusiveScan(_) => lane,
            _ => query(builder, WorkItemQuery::SubGroupSize),
        };
        let results = match collective {
            Collective::Shuffle => {
                let index = builder.binary(BinaryOp::Add, base, operands[1]);
                Values::from_elem(self.read(builder, index, ty), 1)
            }
            Collective::Ballot => count_up(builder, (zero, end), &[zero; 4], |builder, other, words| {
                let no = builder.bool(false);
                let vote = self.contribution(builder, base, other, no);
                (builder.binary_constant(BinaryOp::Add, other, 1), with_bit(builder, words, other, vote))
            }),
            Collective::Reduce(op) | Collective::InclusiveScan(op) | Collective::ExclusiveScan(op) => {
                let identity = builder.constant(ty, eval::identity(op, ty));
                count_up(builder, (zero, end), &[identity], |builder, other, sum| {
                    let term = self.contribution(builder, base, other, identity);
                    let sum = builder.binary(op, sum[0], term);
                    (builder.binary_constant(BinaryOp::Add, other, 1), Values::from_elem(sum, 1))
                })
            }
        };
        barrier(builder);
        self.set_presence(builder, false);
        results
    }

    /// The value of lane `lane` of the sub-group at `base`, or `absent` if it takes no part.
    fn contribution(self, builder: &mut Builder, base: Value, lane: Value, absent: Value) -> Value {
        let index = builder.binary(BinaryOp::Add, base, lane);
        let value = self.read(builder, index, builder.ty(absent));
        let Some(presence) = self.presence else { return value };
        let address = builder.offset(presence, index, 4);
        let present = load(builder, address, Type::Bool, 4);
        builder.select(present, value, absent)
    }
}

/// A `bool` is kept as a word.
fn load(builder: &mut Builder, address: Value, ty: Type, align: u32) -> Value {
    let stored =
        builder.load(address, if ty == Type::Bool { Type::I32 } else { ty }, 1, MemoryAccess::aligned(align))[0];
    let zero = builder.constant(Type::I32, 0);
    if ty == Type::Bool { builder.compare(Comparison::Ne, stored, zero) } else { stored }
}

/// `words` with bit number `position` set if `set` is.
fn with_bit(builder: &mut Builder, words: &[Value], position: Value, set: Value) -> Values {
    let bit = builder.resize(set, Type::I32, false);
    let (mask, word_index) =
        (builder.binary(BinaryOp::Shl, bit, position), builder.binary_constant(BinaryOp::LShr, position, 5));
    let update = |(index, &word): (u64, &Value)| {
        let index = builder.constant(Type::I32, index);
        let (is_this_word, updated) =
            (builder.compare(Comparison::Eq, word_index, index), builder.binary(BinaryOp::Or, word, mask));
        builder.select(is_this_word, updated, word)
    };
    (0..).zip(words).map(update).collect()
}
