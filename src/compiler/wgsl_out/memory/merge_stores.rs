//! Joins stores to neighbouring addresses, such as `p[i].x` and `p[i].y`, or the bytes of a pixel.
//!
//! A driver cannot do this once each store has its own bounds test. Joined, the stores may cover a vector or a word,
//! which then takes one plain store. A store only moves later within its block, and never past an instruction that
//! could observe the difference.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bounds::GuardLabels;
use super::points_to::{Analysis, Pointers, low_word_source};
use super::roots::RootTable;
use crate::ir::*;
use crate::wgsl_out::rewrite::definitions;

/// The most runs that wait for a neighbour at one time.
const MAX_WAITING: usize = 16;
/// An address with more varying terms than this is not compared with others.
const MAX_TERMS: usize = 4;

/// The part of an address that is not constant.
#[derive(Clone, PartialEq)]
struct Base {
    pointer: Value,
    /// Indices, each with its stride.
    terms: SmallVec<[(Value, u32); 2]>,
}

/// For the result of each `Op::Offset`: its base, and the constant number of bytes that it lies past that.
struct Addresses(FxHashMap<Value, (Base, i64)>);

/// The bytes that a load or a store touches.
struct Extent {
    /// Points to the first byte.
    pointer: Value,
    base: Base,
    /// Counted from the base.
    bytes: Range<i64>,
}

/// Stores to consecutive addresses, in order of address. Each may be inside the `if` that tests its bounds.
struct Run {
    stores: Vec<Instruction>,
    extent: Extent,
    lane_type: Type,
}

struct Merger<'a> {
    pointers: &'a Pointers,
    table: &'a RootTable,
    guards: GuardLabels,
    addresses: Addresses,
    /// A function that is still called takes no pointer, so it can reach its caller's memory only by an address that
    /// has escaped.
    calls_may_access_memory: bool,
    builder: Builder<'a>,
}

/// `guards` has an entry for each function.
pub fn merge_stores(module: &mut Module, table: &RootTable, guards: &[GuardLabels]) {
    let analysis = Analysis::of(module);
    let calls_may_access_memory = !analysis.escaped.is_empty();
    for ((function, pointers), &guards) in module.functions.iter_mut().zip(&analysis.functions).zip(guards) {
        let addresses = Addresses::of(function);
        let mut body = std::mem::take(&mut function.body);
        let builder = Builder::new(function, Type::I64);
        let mut merger = Merger { pointers, table, guards, addresses, calls_may_access_memory, builder };
        body.visit_blocks_mut(&mut |block| merger.block(block));
        function.body = body;
    }
}

impl Addresses {
    fn of(function: &Function) -> Self {
        let definitions = definitions(function);
        let mut addresses = Self(FxHashMap::default());
        function.body.visit(&mut |Instruction { op, operands, results, .. }| {
            let (&Op::Offset { stride }, &[pointer, index]) = (op, &operands[..]) else { return };
            let (term, addend) = split_index(function, &definitions, index);
            let (mut base, bytes) = addresses.get(pointer);
            base.terms.extend(term.map(|term| (term, stride)));
            // Accesses use the low 32 bits of an offset, so a larger one could pass for a neighbour's.
            let bytes = i32::try_from(i128::from(bytes) + i128::from(addend) * i128::from(stride));
            if let Ok(bytes) = bytes
                && base.terms.len() <= MAX_TERMS
            {
                addresses.0.insert(results[0], (base, bytes.into()));
            }
        });
        addresses
    }

    fn get(&self, pointer: Value) -> (Base, i64) {
        self.0.get(&pointer).cloned().unwrap_or((Base { pointer, terms: SmallVec::new() }, 0))
    }
}

/// Splits an index such as `i + 1` into its varying term, if it has one, and its constant.
fn split_index(function: &Function, definitions: &[Option<&Instruction>], index: Value) -> (Option<Value>, i64) {
    let constant = |value| function.as_constant(value).map(|bits| function.ty(value).sign_extend(bits));
    let index = low_word_source(function, definitions, index);
    if let Some(addend) = constant(index) {
        return (None, addend);
    }
    if let Some(Instruction { op: Op::Binary(BinaryOp::Add), operands, .. }) = definitions[index.index()]
        && let Some(addend) = constant(operands[1])
    {
        return (Some(low_word_source(function, definitions, operands[0])), addend);
    }
    (Some(index), 0)
}

impl Merger<'_> {
    fn block(&mut self, block: &mut Block) {
        // One slot for each instruction. A run waits with the slot of its last store, and the slots of its other stores
        // stay empty.
        let mut slots: Vec<Vec<Instruction>> = Vec::with_capacity(block.instructions.len());
        let mut waiting: Vec<(usize, Run)> = Vec::new();
        for instruction in std::mem::take(&mut block.instructions) {
            let leaves_block = !waiting.is_empty() && instruction.jumps_out();
            let must_come_first = |(_, run): &mut (usize, Run)| {
                leaves_block || instruction.any(&|inner| self.observes(inner, &run.extent))
            };
            let mut finished: Vec<_> = waiting.extract_if(.., must_come_first).collect();
            let store = self.as_store(&instruction).map(|(store, _)| store);
            match store.and_then(|store| Some((self.extent(store)?, store.operands[1]))) {
                Some((extent, lane)) => {
                    let mut run = Run { stores: vec![instruction], extent, lane_type: self.builder.ty(lane) };
                    while let Some(found) = waiting.iter().position(|(_, earlier)| self.can_join(earlier, &run)) {
                        run = waiting.remove(found).1.joined(run);
                    }
                    if waiting.len() == MAX_WAITING {
                        finished.push(waiting.remove(0));
                    }
                    waiting.push((slots.len(), run));
                    slots.push(Vec::new());
                }
                None => slots.push(vec![instruction]),
            }
            finished.into_iter().for_each(|(slot, run)| slots[slot] = self.emit(run));
        }
        waiting.into_iter().for_each(|(slot, run)| slots[slot] = self.emit(run));
        block.instructions = slots.into_iter().flatten().collect();
    }

    /// The store that an instruction is, or that it guards, with its bounds test. An `if` from the source does not
    /// count, since joined stores share one condition.
    fn as_store<'i>(&self, instruction: &'i Instruction) -> Option<(&'i Instruction, Option<Value>)> {
        let (store, test) = match (&instruction.op, &instruction.operands[..]) {
            (&Op::If(label), &[test]) if self.guards.contains(label) => {
                (instruction.blocks[0].instructions.first()?, Some(test))
            }
            _ => (instruction, None),
        };
        matches!(store.op, Op::Store(MemoryAccess { volatile: false, .. })).then_some((store, test))
    }

    /// `None` unless the instruction is a load or a store that is not volatile.
    fn extent(&self, instruction: &Instruction) -> Option<Extent> {
        let lanes = match instruction.op {
            Op::Load(MemoryAccess { volatile: false, .. }) => &instruction.results[..],
            Op::Store(MemoryAccess { volatile: false, .. }) => &instruction.operands[1..],
            _ => return None,
        };
        let pointer = instruction.operands[0];
        let (base, start) = self.addresses.get(pointer);
        let size = i64::from(self.builder.ty(lanes[0]).bits() / 8) * lanes.len() as i64;
        Some(Extent { pointer, base, bytes: start..start + size })
    }

    /// Whether the store has to come before the instruction. The instruction's blocks are not considered.
    fn observes(&self, instruction: &Instruction, store: &Extent) -> bool {
        let roots = |extent: &Extent| self.pointers.get(self.builder.function, extent.pointer).roots;
        match (&instruction.op, self.extent(instruction)) {
            (_, Some(access)) if access.base == store.base => {
                access.bytes.start < store.bytes.end && store.bytes.start < access.bytes.end
            }
            (_, Some(access)) => {
                let (accessed, stored) = (roots(&access), roots(store));
                accessed.iter().any(|&root| stored.iter().any(|&other| self.table.may_overlap(root, other)))
            }
            (Op::Call(_), _) => self.calls_may_access_memory,
            (op, None) => !op.is_removable() && op.label().is_none(),
        }
    }

    /// Whether `bytes` bytes from a pointer are either all in bounds or all out of them. That holds if they lie in one
    /// aligned block, and their object is a whole number of such blocks.
    fn is_all_or_nothing(&self, pointer: Value, bytes: i64) -> bool {
        let pointer = self.pointers.get(self.builder.function, pointer);
        let fit_block =
            |block: u32| pointer.shape.remainder(block).is_some_and(|start| i64::from(start) + bytes <= block.into());
        (1..=self.table.granule(&pointer.roots).ilog2()).any(|power| fit_block(1 << power))
    }

    /// Parts of a word are joined wherever they lie, since each would take two atomics.
    fn can_join(&self, a: &Run, b: &Run) -> bool {
        let (first, second) = if a.extent.bytes.start < b.extent.bytes.start { (a, b) } else { (b, a) };
        let is_part_of_word = |run: &Run| run.extent.length() < 4;
        first.extent.base == second.extent.base
            && first.extent.bytes.end == second.extent.bytes.start
            && (first.lane_type == second.lane_type || first.lane_type.bits().min(second.lane_type.bits()) >= 32)
            && (is_part_of_word(first) && is_part_of_word(second)
                || self.is_all_or_nothing(first.extent.pointer, first.extent.length() + second.extent.length()))
    }

    /// One store for the whole run. If only some of it may be in bounds, the separate stores remain in the `else`.
    fn emit(&mut self, run: Run) -> Vec<Instruction> {
        if run.stores.len() == 1 {
            return run.stores;
        }
        let pieces: Vec<_> = run.stores.iter().filter_map(|store| self.as_store(store)).collect();
        let mut joined = pieces[0].0.clone();
        pieces[1..].iter().for_each(|(store, _)| joined.operands.extend_from_slice(&store.operands[1..]));
        let is_all_or_nothing = self.is_all_or_nothing(run.extent.pointer, run.extent.length());
        let tested_pieces = if is_all_or_nothing { &pieces[..1] } else { &pieces[..] };
        let tests: Values = tested_pieces.iter().filter_map(|&(_, test)| test).collect();

        let builder = &mut self.builder;
        builder.span = joined.span;
        // The fields of a struct may differ in type, and a store's lanes may not.
        if joined.operands[1..].iter().any(|&lane| builder.ty(lane) != run.lane_type) {
            let lanes: Values = joined.operands.drain(1..).collect();
            joined.operands.extend(lanes.iter().flat_map(|&lane| builder.reinterpret(&[lane], Type::I32)));
        }
        let Some(all_fit) = tests.into_iter().reduce(|a, b| builder.binary(BinaryOp::And, a, b)) else {
            builder.push(joined);
            return builder.take_instructions();
        };
        let push = |stores: Vec<Instruction>| {
            move |builder: &mut Builder| {
                stores.into_iter().for_each(|store| builder.push(store));
                Values::new()
            }
        };
        let otherwise = if is_all_or_nothing { Vec::new() } else { run.stores };
        builder.if_else(all_fit, push(vec![joined]), push(otherwise));
        builder.take_instructions()
    }
}

impl Extent {
    fn length(&self) -> i64 {
        self.bytes.end - self.bytes.start
    }
}

impl Run {
    fn joined(self, other: Run) -> Run {
        let (mut first, second) =
            if self.extent.bytes.start < other.extent.bytes.start { (self, other) } else { (other, self) };
        first.stores.extend(second.stores);
        first.extent.bytes.end = second.extent.bytes.end;
        first
    }
}
