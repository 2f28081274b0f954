//! Joins stores to neighbouring addresses, such as `p[i].x` and `p[i].y`, or the bytes of a pixel.
//!
//! A driver cannot, once each has its own bounds test. Joined, they may cover a vector or a word, which then takes one
//! plain store. A store only moves later within its block, and only past what cannot tell.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::points_to::{Analysis, Pointers, low_word_source};
use super::roots::RootTable;
use crate::ir::*;
use crate::wgsl_out::rewrite::definitions;

/// The stores that wait for a neighbour at one time.
const MAX_WAITING: usize = 16;
/// An address with more varying terms is compared with no other.
const MAX_TERMS: usize = 4;

/// The part of an address that is not constant: a pointer, and indices with their strides.
type Base = (Value, SmallVec<[(Value, u32); 2]>);

/// The memory of a load or a store.
struct Extent {
    /// Its first byte.
    pointer: Value,
    base: Base,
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
    addresses: FxHashMap<Value, (Base, i64)>,
    /// A function that is still called takes no pointer, so it can reach its caller's memory only by an address that
    /// has escaped.
    calls_are_blind: bool,
    builder: Builder<'a>,
}

pub fn merge_stores(module: &mut Module, table: &RootTable) {
    let analysis = Analysis::of(module);
    for (function, pointers) in module.functions.iter_mut().zip(&analysis.functions) {
        let addresses = addresses(function);
        let mut body = std::mem::take(&mut function.body);
        let builder = Builder::new(function, Type::I64);
        let mut merger = Merger { pointers, table, addresses, calls_are_blind: analysis.escaped.is_empty(), builder };
        body.visit_blocks_mut(&mut |block| merger.block(block));
        function.body = body;
    }
}

/// Splits the result of each `Op::Offset` into a base and a constant number of bytes.
fn addresses(function: &Function) -> FxHashMap<Value, (Base, i64)> {
    let definitions = definitions(function);
    let constant = |value| function.as_constant(value).map(|bits| i64::from(bits as i32));
    let mut addresses = FxHashMap::<Value, (Base, i64)>::default();
    function.body.visit(&mut |Instruction { op, operands, results, .. }| {
        let (&Op::Offset { stride }, &[pointer, index]) = (op, &operands[..]) else { return };
        let index = low_word_source(function, &definitions, index);
        let sum = definitions[index.index()].filter(|it| it.op == Op::Binary(BinaryOp::Add));
        let (term, addend) =
            match (constant(index), sum.and_then(|it| Some((it.operands[0], constant(it.operands[1])?)))) {
                (Some(addend), _) => (None, addend),
                (None, Some((term, addend))) => (Some(low_word_source(function, &definitions, term)), addend),
                (None, None) => (Some(index), 0),
            };
        let (mut base, bytes) = addresses.get(&pointer).cloned().unwrap_or(((pointer, SmallVec::new()), 0));
        base.1.extend(term.map(|term| (term, stride)));
        if base.1.len() <= MAX_TERMS {
            // Accesses use the low 32 bits of an offset.
            let bytes = bytes.wrapping_add(addend.wrapping_mul(stride.into())) as i32;
            addresses.insert(results[0], (base, bytes.into()));
        }
    });
    addresses
}

/// The store that an instruction is, or that it does under a condition and with nothing else.
fn as_store(instruction: &Instruction) -> Option<(&Instruction, Option<Value>)> {
    let (store, condition) = match (&instruction.op, &instruction.blocks[..]) {
        (&Op::If(label), [if_true, if_false]) => {
            let goes_on = |block: &Block| block.exit == Exit::new(Jump::Break(label), &[]);
            let [store] = &if_true.instructions[..] else { return None };
            let is_plain = if_false.instructions.is_empty() && goes_on(if_true) && goes_on(if_false);
            (is_plain.then_some(store)?, Some(instruction.operands[0]))
        }
        _ => (instruction, None),
    };
    matches!(store.op, Op::Store(MemoryAccess { volatile: false, .. })).then_some((store, condition))
}

impl Merger<'_> {
    fn block(&mut self, block: &mut Block) {
        // A store leaves a place empty, which its run fills unless that moves on.
        let mut places: Vec<Vec<Instruction>> = Vec::with_capacity(block.instructions.len());
        let mut waiting: Vec<(usize, Run)> = Vec::new();
        for instruction in std::mem::take(&mut block.instructions) {
            let leaves = !waiting.is_empty() && instruction.jumps_out();
            let must_stay =
                |(_, run): &mut (usize, Run)| leaves || instruction.any(&|it| self.notices(it, &run.extent));
            let mut finished: Vec<_> = waiting.extract_if(.., must_stay).collect();
            match as_store(&instruction).and_then(|(store, _)| Some((self.extent(store)?, store.operands[1]))) {
                Some((extent, lane)) => {
                    let mut run = Run { stores: vec![instruction], extent, lane_type: self.builder.ty(lane) };
                    while let Some(found) = waiting.iter().position(|(_, earlier)| self.can_join(earlier, &run)) {
                        run = waiting.remove(found).1.joined(run);
                    }
                    finished.extend((waiting.len() == MAX_WAITING).then(|| waiting.remove(0)));
                    waiting.push((places.len(), run));
                    places.push(Vec::new());
                }
                None => places.push(vec![instruction]),
            }
            finished.into_iter().for_each(|(place, run)| places[place] = self.emit(run));
        }
        waiting.into_iter().for_each(|(place, run)| places[place] = self.emit(run));
        block.instructions = places.into_iter().flatten().collect();
    }

    /// For a load or a store that is not volatile.
    fn extent(&self, instruction: &Instruction) -> Option<Extent> {
        let lanes = match instruction.op {
            Op::Load(MemoryAccess { volatile: false, .. }) => &instruction.results[..],
            Op::Store(MemoryAccess { volatile: false, .. }) => &instruction.operands[1..],
            _ => return None,
        };
        let pointer = instruction.operands[0];
        let (base, start) = self.addresses.get(&pointer).cloned().unwrap_or(((pointer, SmallVec::new()), 0));
        let size = i64::from(self.builder.ty(lanes[0]).bits() / 8) * lanes.len() as i64;
        Some(Extent { pointer, base, bytes: start..start + size })
    }

    /// Whether it matters to the instruction itself, apart from its blocks, that the store comes first.
    fn notices(&self, instruction: &Instruction, store: &Extent) -> bool {
        match (&instruction.op, self.extent(instruction)) {
            (_, Some(own)) if own.base == store.base => {
                own.bytes.start < store.bytes.end && store.bytes.start < own.bytes.end
            }
            (_, Some(own)) => {
                let [own, stored] =
                    [own.pointer, store.pointer].map(|it| self.pointers.get(self.builder.function, it).roots);
                own.iter().any(|&root| stored.iter().any(|&other| self.table.may_overlap(root, other)))
            }
            (Op::Call(_), _) => !self.calls_are_blind,
            (op, None) => !op.is_removable() && op.label().is_none(),
        }
    }

    /// Whether `bytes` bytes from a pointer are in bounds, or out of them, all together: they are known to lie in one
    /// aligned block, and their object is a whole number of such blocks.
    fn is_all_or_nothing(&self, pointer: Value, bytes: i64) -> bool {
        let pointer = self.pointers.get(self.builder.function, pointer);
        let holds =
            |block: u32| pointer.shape.remainder(block).is_some_and(|start| i64::from(start) + bytes <= block.into());
        (1..=self.table.granule(&pointer.roots).ilog2()).any(|power| holds(1 << power))
    }

    /// Parts of a word are joined wherever they lie, since each would take atomics of its own.
    fn can_join(&self, a: &Run, b: &Run) -> bool {
        let (first, second) = if a.extent.bytes.start < b.extent.bytes.start { (a, b) } else { (b, a) };
        let is_short = |run: &Run| run.extent.length() < 4;
        first.extent.base == second.extent.base
            && first.extent.bytes.end == second.extent.bytes.start
            && first.lane_type == second.lane_type
            && (is_short(first) && is_short(second)
                || self.is_all_or_nothing(first.extent.pointer, first.extent.length() + second.extent.length()))
    }

    fn emit(&mut self, run: Run) -> Vec<Instruction> {
        if run.stores.len() == 1 {
            return run.stores;
        }
        let pieces: Vec<_> = run.stores.iter().filter_map(as_store).collect();
        let mut joined = pieces[0].0.clone();
        pieces[1..].iter().for_each(|(store, _)| joined.operands.extend_from_slice(&store.operands[1..]));
        let mut conditions: Values = pieces.iter().filter_map(|&(_, condition)| condition).collect();
        let is_all_or_nothing = self.is_all_or_nothing(run.extent.pointer, run.extent.length());
        if is_all_or_nothing {
            conditions.truncate(usize::from(pieces[0].1.is_some()));
        }
        let builder = &mut self.builder;
        builder.span = joined.span;
        let Some(all_fit) = conditions.into_iter().reduce(|a, b| builder.binary(BinaryOp::And, a, b)) else {
            return vec![joined];
        };
        let push = |stores: Vec<Instruction>| {
            move |builder: &mut Builder| {
                stores.into_iter().for_each(|store| builder.push(store));
                Values::new()
            }
        };
        builder.if_else(all_fit, push(vec![joined]), push(if is_all_or_nothing { Vec::new() } else { run.stores }));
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
