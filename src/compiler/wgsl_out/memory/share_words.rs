//! Lets one invocation run the two or four work-items whose narrow stores fill a word, so that one plain store serves them.
//!
//! `out[i] = grey`, for a `uchar *out`, otherwise takes two atomics in each work-item. Here the kernel's body is copied for
//! each neighbour, and each copy holds its stores back:
//!
//! ```text
//! body(4i); body(4i + 1); body(4i + 2); body(4i + 3);
//! if (all four hold a store, and those fill one word) store the word; else make each store by itself;
//! ```
//!
//! A work-item makes the stores that it holds before it touches that buffer in any other way. Work-items that never wait
//! for each other may run in any order, so nothing else can tell.

use rustc_hash::FxHashMap;

use super::points_to::{Analysis, Pointers};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::{self, Copier, Facts};
use crate::wgsl_out::objects::Objects;
use crate::wgsl_out::regroup::{groups_to_run, return_past};
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, definitions, rewrite};
use crate::wgsl_out::words::{WORD_ACCESS, Words};

/// Beside more instructions than this, two atomics cost little.
const MAX_KERNEL_SIZE: usize = 700;
/// The most lanes of one work-item's store.
const MAX_LANES: usize = 3;
/// The most stores that a work-item holds, since each takes registers.
const MAX_HOLDERS: usize = 8;
/// How far to look into two addresses, to see that they are computed alike.
const MAX_DEPTH: usize = 6;

/// The store that a work-item holds back for one address.
struct Holder {
    root: GlobalId,
    ty: Type,
    lanes: usize,
    /// A variable, with 8 bytes each for a flag, the pointer and the lanes.
    variable: Value,
}

/// What a [`Holder`] has.
struct Held {
    is_full: Value,
    pointer: Value,
    lanes: Values,
}

const POINTER: Type = Type::Pointer(AddressSpace::Global);

/// Returns how many work-items each invocation runs. Must run after the work-item functions are lowered.
pub fn share_words(module: &mut Module, objects: &mut Objects, local_size: [u32; 3]) -> Result<u32, Diagnostic> {
    let facts = Facts { local_size: Some(local_size) };
    passes::clean_up_module(module, facts);
    let (kernel, size_type, analysis) = (module.kernels[0].function.index(), module.size_type(), Analysis::of(module));
    if !analysis.escaped.is_empty() || !are_independent(module) {
        return Ok(1);
    }
    let (function, pointers) = (&mut module.functions[kernel], &analysis.functions[kernel]);
    let (holders, by_pointer) = holders_for(function, pointers);
    let items = holders.iter().map(|holder| if holder.bytes() % 2 == 1 { 4 } else { 2 }).max().unwrap_or(1);
    if items == 1 || !local_size[0].is_multiple_of(items) {
        return Ok(1);
    }
    rewrite(function, size_type, &mut Holding { holders: &holders, by_pointer, in_use: 0, pointers })?;

    let body = std::mem::take(&mut function.body);
    let mut builder = Builder::new(function, size_type);
    let invocation = builder.work_item(WorkItemQuery::GlobalId, 0, Type::I32);
    let (groups, in_group) = (groups_to_run(&mut module.globals, objects, &mut builder), local_size[0] / items);
    let invocations = builder.op_with(BinaryOp::Mul, groups, in_group);
    return_past(&mut builder, invocation, invocations);
    let group = builder.op_with(BinaryOp::UDiv, invocation, in_group);
    let place = builder.op_with(BinaryOp::URem, invocation, in_group);
    let mut held: Vec<Vec<Held>> = holders.iter().map(|_| Vec::new()).collect();
    for item in 0..items {
        let [global, local] = [invocation, place].map(|position| {
            let first = builder.op_with(BinaryOp::Mul, position, items);
            builder.op_with(BinaryOp::Add, first, item)
        });
        holders.iter().for_each(|holder| holder.empty(&mut builder));
        run_work_item(&mut builder, &body, [global, local, group, groups]);
        holders.iter().zip(&mut held).for_each(|(holder, held)| held.push(holder.read(&mut builder)));
    }
    holders.iter().zip(&held).for_each(|(holder, held)| holder.store_together(&mut builder, held));
    builder.finish();
    passes::clean_up_module(module, facts);
    Ok(items)
}

/// Whether the kernel is short, its work-items have no memory but buffers and cannot notice each other, and only its
/// own function asks for their ids.
fn are_independent(module: &Module) -> bool {
    let kernel = module.kernels[0].function.index();
    let is_plain = |(index, function): (usize, &Function)| {
        let mut has_only_buffers = true;
        function.body.visit_uses(&mut |value| {
            has_only_buffers &=
                !matches!(function.ty(value), Type::Pointer(AddressSpace::Private | AddressSpace::Local));
        });
        has_only_buffers
            && !function.body.any(&|instruction| match instruction.op {
                Op::WorkItem(WorkItemQuery::LocalLinearId | WorkItemQuery::MaxSubGroupSize, _) => true,
                Op::WorkItem(..) | Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } if index != kernel => true,
                Op::Load(access) | Op::Store(access) => access.volatile,
                Op::Atomic(..) | Op::Fence(..) => true,
                ref op => op.is_loop() || op.synchronizes(),
            })
    };
    module.functions[kernel].body.size() <= MAX_KERNEL_SIZE && module.functions.iter().enumerate().all(is_plain)
}

/// Whether two values are computed alike from the same sources, as an address that both arms of an `if` work out.
fn are_alike(function: &Function, definitions: &[Option<&Instruction>], [a, b]: [Value; 2], depth: usize) -> bool {
    let sources_are_alike = |(a, b): (&Instruction, &Instruction)| {
        let mut pairs = a.operands.iter().zip(&b.operands);
        a.op == b.op
            && matches!(a.op, Op::Offset { .. } | Op::Binary(_) | Op::Convert(_))
            && pairs.all(|(&a, &b)| are_alike(function, definitions, [a, b], depth - 1))
    };
    let may_be = depth > 0 && function.ty(a) == function.ty(b);
    a == b || may_be && definitions[a.index()].zip(definitions[b.index()]).is_some_and(sources_are_alike)
}

/// A holder for each address of a store to part of a word, if a neighbour's could follow on from it. The map gives the
/// holder of each pointer.
fn holders_for(function: &mut Function, pointers: &Pointers) -> (Vec<Holder>, FxHashMap<Value, usize>) {
    let (mut holders, mut addresses, mut by_pointer) = (Vec::new(), Vec::new(), FxHashMap::default());
    let (definitions, mut usual_kinds) = (definitions(function), FxHashMap::default());
    function.body.visit(&mut |Instruction { op, operands, .. }| {
        let (Op::Store(_), &[address, lane, ..]) = (op, &operands[..]) else { return };
        let (pointer, ty, lanes) = (pointers.get(function, address), function.ty(lane), operands.len() - 1);
        let Some(root) = pointer.only_root().filter(|_| function.ty(address) == POINTER) else { return };
        let holder = Holder { root, ty, lanes, variable: address };
        // After a joined store come its pieces, which run only at the end of a buffer.
        let is_usual = *usual_kinds.entry(root).or_insert((ty, lanes)) == (ty, lanes);
        let can_follow_on = holder.bytes().is_multiple_of(pointer.shape.scale);
        if !is_usual || !can_follow_on || holder.bytes().is_multiple_of(4) || lanes > MAX_LANES {
            return;
        }
        let known =
            addresses.iter().position(|&earlier| are_alike(function, &definitions, [earlier, address], MAX_DEPTH));
        if known.is_none() && holders.len() < MAX_HOLDERS {
            by_pointer.insert(address, holders.len());
            holders.push(holder);
            addresses.push(address);
        }
        by_pointer.extend(known.map(|position| (address, position)));
    });
    for holder in &mut holders {
        holder.variable =
            function.new_variable(Variable { name: String::new(), size: 24, align: 8, span: function.span });
    }
    (holders, by_pointer)
}

/// Adds a copy of the kernel's body. `ids` are its global, local and group id, and the count of groups, in the first
/// dimension.
fn run_work_item(builder: &mut Builder, body: &Block, ids: [Value; 4]) {
    use WorkItemQuery::*;
    let (mut copy, label) = (Copier::within(builder.function).apply(body, &[]), builder.function.new_label());
    copy.redirect(Jump::Return, Jump::Break(label));
    let zero = builder.word(0);
    copy.visit_blocks_mut(&mut |block| {
        for instruction in &mut block.instructions {
            let asks = |&query: &WorkItemQuery| instruction.op == Op::WorkItem(query, 0);
            if let Some(position) = [GlobalId, LocalId, GroupId, GroupCount].iter().position(asks) {
                (instruction.op, instruction.operands) =
                    (Op::Binary(BinaryOp::Add), Values::from_slice(&[ids[position], zero]));
            }
        }
    });
    builder.region(Op::Scope(label), &[], vec![copy], &[]);
}

impl Holder {
    fn bytes(&self) -> u32 {
        self.ty.bits() / 8 * self.lanes as u32
    }

    fn fields(&self, builder: &mut Builder) -> [Value; 3] {
        [0, 8, 16].map(|bytes| builder.offset_bytes(self.variable, bytes))
    }

    fn set_flag(&self, builder: &mut Builder, is_full: bool) {
        let flag = builder.word(is_full.into());
        builder.store(self.variable, &[flag], WORD_ACCESS);
    }

    /// Forgets the pointer and the lanes too, so that nothing keeps their old values.
    fn empty(&self, builder: &mut Builder) {
        builder.emit(Op::Declare, &[self.variable], &[]);
        self.set_flag(builder, false);
    }

    fn read(&self, builder: &mut Builder) -> Held {
        let [flag, pointer, lanes] = self.fields(builder);
        let (flag, zero) = (builder.load(flag, Type::I32, 1, WORD_ACCESS)[0], builder.word(0));
        Held {
            is_full: builder.compare(Comparison::Ne, flag, zero),
            pointer: builder.load(pointer, POINTER, 1, WORD_ACCESS)[0],
            lanes: builder.load(lanes, self.ty, self.lanes, WORD_ACCESS),
        }
    }

    fn store(builder: &mut Builder, held: &Held) {
        builder.if_then(held.is_full, |builder| builder.store(held.pointer, &held.lanes, MemoryAccess::aligned(1)));
    }

    fn release(&self, builder: &mut Builder) {
        let held = self.read(builder);
        Self::store(builder, &held);
        self.set_flag(builder, false);
    }

    /// Holds a store. One that was held before is for the same address, and is never made.
    fn hold(&self, builder: &mut Builder, pointer: Value, lanes: &[Value]) {
        let [_, pointer_field, lanes_field] = self.fields(builder);
        self.set_flag(builder, true);
        builder.store(pointer_field, &[pointer], WORD_ACCESS);
        builder.store(lanes_field, lanes, WORD_ACCESS);
    }

    /// Makes the stores that the work-items hold, as whole words if they fill them.
    fn store_together(&self, builder: &mut Builder, held: &[Held]) {
        let root = builder.global_address(self.root, AddressSpace::Global);
        let offset_of = |builder: &mut Builder, held: &Held| {
            let bytes = builder.value(Op::PointerDifference, &[held.pointer, root], builder.size_type);
            builder.resize(bytes, Type::I32, false)
        };
        let first = offset_of(builder, &held[0]);
        let (within_word, zero) = (builder.op_with(BinaryOp::And, first, 3), builder.word(0));
        let mut fills_words = builder.compare(Comparison::Eq, within_word, zero);
        for (item, held) in (0..).zip(held) {
            let (offset, expected) =
                (offset_of(builder, held), builder.op_with(BinaryOp::Add, first, item * self.bytes()));
            let follows_on = builder.compare(Comparison::Eq, offset, expected);
            let does_its_part = builder.binary(BinaryOp::And, held.is_full, follows_on);
            fills_words = builder.binary(BinaryOp::And, fills_words, does_its_part);
        }
        let together = |builder: &mut Builder| {
            let lanes: Values = held.iter().flat_map(|held| &held.lanes).copied().collect();
            builder.store(held[0].pointer, &lanes, WORD_ACCESS);
            Values::new()
        };
        let apart = |builder: &mut Builder| {
            held.iter().for_each(|held| Self::store(builder, held));
            Values::new()
        };
        builder.if_else(fills_words, together, apart);
    }
}

/// Makes a work-item hold its stores, and release them before other accesses to their buffers.
struct Holding<'a> {
    holders: &'a [Holder],
    by_pointer: FxHashMap<Value, usize>,
    /// How many holders the code so far has used.
    in_use: usize,
    pointers: &'a Pointers,
}

impl Lowering for Holding<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let (Instruction { op, operands, .. }, builder) = (instruction, &mut rewriter.builder);
        let addresses = match op {
            Op::Load(_) | Op::Store(_) => &operands[..1],
            Op::Copy { .. } | Op::Zero { .. } => &operands[..],
            _ => &[],
        };
        for &address in addresses {
            let is_like = |holder: &Holder| {
                matches!(op, Op::Store(_)) && (builder.ty(operands[1]), operands.len() - 1) == (holder.ty, holder.lanes)
            };
            let own = self.by_pointer.get(&address).copied().filter(|&own| is_like(&self.holders[own]));
            // Stores are made in the order of their holders, so one that goes back to an earlier holder cannot wait.
            if own.is_none_or(|own| own + 1 < self.in_use) {
                let roots = self.pointers.get(builder.function, address).roots;
                self.holders.iter().filter(|it| roots.contains(&it.root)).for_each(|holder| holder.release(builder));
            }
            if let Some(own) = own {
                self.in_use = self.in_use.max(own + 1);
                self.holders[own].hold(builder, address, &operands[1..]);
                return Ok(Lowered::REMOVED);
            }
        }
        Ok(Lowered::Kept)
    }
}
