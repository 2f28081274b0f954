//! Joins stores to neighbouring addresses, such as `p[i].x` and `p[i].y`, or the bytes of a pixel.
//!
//! A driver cannot, once each index has its own clamp. Joined, they may cover a vector or a word, which then takes one
//! plain store. A store only moves later within its block, and only past what cannot tell.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::points_to::{Analysis, Pointers};
use crate::compiler::ir::*;
use crate::compiler::wgsl_out::rewrite::definitions;

/// WGSL's largest vector.
const MAX_BYTES: i64 = 16;
/// The stores that wait for a neighbour at one time.
const MAX_WAITING: usize = 16;
/// An address with more varying terms is compared with no other.
const MAX_TERMS: usize = 4;

/// The part of an address that is not constant: a pointer, and indices with their strides.
type Base = (Value, SmallVec<[(Value, u32); 2]>);

/// The memory of a load or a store.
struct Extent {
    pointer: Value,
    base: Base,
    bytes: Range<i64>,
}

struct Merger<'a> {
    function: &'a Function,
    pointers: &'a Pointers,
    addresses: FxHashMap<Value, (Base, i64)>,
    /// A function that is still called takes no pointer, so it can reach its caller's memory only by an address that
    /// has escaped.
    calls_are_blind: bool,
}

/// It makes no new values, so `analysis` stays true.
pub fn merge_stores(module: &mut Module, analysis: &Analysis) {
    for (function, pointers) in module.functions.iter_mut().zip(&analysis.functions) {
        let addresses = addresses(function);
        let mut body = std::mem::take(&mut function.body);
        let merger = Merger { function, pointers, addresses, calls_are_blind: analysis.escaped.is_empty() };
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
        let sum = definitions[index.index()].filter(|it| it.op == Op::Binary(BinaryOp::Add));
        let (term, addend) =
            match (constant(index), sum.and_then(|it| Some((it.operands[0], constant(it.operands[1])?)))) {
                (Some(addend), _) => (None, addend),
                (None, Some((term, addend))) => (Some(term), addend),
                (None, None) => (Some(index), 0),
            };
        let (mut base, bytes) = addresses.get(&pointer).cloned().unwrap_or(((pointer, SmallVec::new()), 0));
        base.1.extend(term.map(|term| (term, stride)));
        if base.1.len() <= MAX_TERMS {
            // Addresses have 32 bits.
            let bytes = bytes.wrapping_add(addend.wrapping_mul(stride.into())) as i32;
            addresses.insert(results[0], (base, bytes.into()));
        }
    });
    addresses
}

impl Merger<'_> {
    fn block(&self, block: &mut Block) {
        let mut kept: Vec<Option<Instruction>> = Vec::with_capacity(block.instructions.len());
        // Positions in `kept`, of the stores that could move down to here.
        let mut waiting: Vec<(usize, Extent)> = Vec::new();
        for mut instruction in std::mem::take(&mut block.instructions) {
            if !waiting.is_empty() && instruction.jumps_out() {
                waiting.clear();
            }
            waiting.retain(|(_, store)| !instruction.any(&|inner| self.notices(inner, store)));
            if let (Op::Store(_), Some(mut extent)) = (&instruction.op, self.extent(&instruction)) {
                let lane_type = |store: &Instruction| self.function.ty(store.operands[1]);
                while let Some(found) = waiting.iter().position(|(position, earlier)| {
                    earlier.adjoins(&extent) && kept[*position].as_ref().map(lane_type) == Some(lane_type(&instruction))
                }) && let (position, earlier_extent) = waiting.remove(found)
                    && let Some(mut earlier) = kept[position].take()
                {
                    let end = extent.bytes.end.max(earlier_extent.bytes.end);
                    if earlier_extent.bytes.start < extent.bytes.start {
                        std::mem::swap(&mut earlier, &mut instruction);
                        extent = earlier_extent;
                    }
                    instruction.operands.extend_from_slice(&earlier.operands[1..]);
                    extent.bytes.end = end;
                }
                if waiting.len() == MAX_WAITING {
                    waiting.remove(0);
                }
                waiting.push((kept.len(), extent));
            }
            kept.push(Some(instruction));
        }
        block.instructions = kept.into_iter().flatten().collect();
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
        let size = i64::from(self.function.ty(lanes[0]).bytes(4)) * lanes.len() as i64;
        Some(Extent { pointer, base, bytes: start..start + size })
    }

    /// Whether it matters to the instruction itself, apart from its blocks, that the store comes first.
    fn notices(&self, instruction: &Instruction, store: &Extent) -> bool {
        match (&instruction.op, self.extent(instruction)) {
            (_, Some(own)) if own.base == store.base => {
                own.bytes.start < store.bytes.end && store.bytes.start < own.bytes.end
            }
            (_, Some(own)) => {
                let [own, stored] = [own.pointer, store.pointer].map(|it| self.pointers.get(self.function, it).roots);
                own.iter().any(|root| stored.contains(root))
            }
            (Op::Call(_), _) => !self.calls_are_blind,
            (op, None) => !op.is_removable() && op.label().is_none(),
        }
    }
}

impl Extent {
    fn adjoins(&self, other: &Extent) -> bool {
        let (own, others) = (&self.bytes, &other.bytes);
        self.base == other.base
            && (own.end == others.start || others.end == own.start)
            && own.end.max(others.end) - own.start.min(others.start) <= MAX_BYTES
    }
}
