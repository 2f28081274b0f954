//! Where compiled code finds its data, outside the kernel's memory.
//!
//! The *context* holds what is the same for a whole group. Each quad has a *frame*, with its lanes' masks and the values
//! that outlive a run. A mask has a bit for each lane. Places are given out as the generator first asks for them.

use rustc_hash::FxHashMap;

use super::graph::{Graph, JoinId, ValueId};
use clscope_compiler::ir::WorkItemQuery;

pub const VECTOR_BYTES: u32 = 16;

/// In the context: for each mask, a vector with all bits set in its lanes.
pub const MASK_VECTORS: u32 = 0;
/// In the context: where idle lanes read and write.
pub const JUNK: u32 = 256;
/// The largest access that compiled code makes.
pub const JUNK_BYTES: u32 = 256;
/// In the context: not 0 once an atomic whose result is used has changed something.
pub const CHANGED: u32 = JUNK + JUNK_BYTES;
const FIRST_INPUT: u32 = CHANGED + VECTOR_BYTES;

/// In a frame: the mask of the active lanes.
pub const ACTIVE: u32 = 0;
/// In a frame: the offset of its first lane's part of the private store.
pub const PRIVATE_OFFSET: u32 = 4;

/// An entry in the table of objects, which serves pointers whose object is known only at run time. It has the pointer to
/// the object's start, its address in the host's memory, its size unless it is private, and its size if it is.
pub mod object {
    pub const POINTER: u32 = 0;
    pub const HOST_ADDRESS: u32 = 8;
    pub const SHARED_SIZE: u32 = 12;
    pub const PRIVATE_SIZE: u32 = 16;
    pub const ENTRY_BYTES: u32 = 32;
}

/// Compiled code reaches this far into an object, so that its offsets can be sums in 32 bits.
pub const MAX_OBJECT_BYTES: u64 = 1 << 30;

/// A vector in the context. All but `Bits` have the same number in each lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    Bits([u64; 2]),
    /// A value that is fixed for the launch.
    Value(ValueId),
    /// The answer for the group's first lane.
    Query(WorkItemQuery, u8),
    /// Where the object that starts at this pointer lies in the host's memory.
    HostAddress(ValueId),
    /// How many offsets in that object have room for this many bytes.
    Room(ValueId, u32),
    JunkAddress,
    ObjectTable,
    ObjectCount,
}

/// Something in each frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Value(ValueId),
    /// The mask of the lanes that wait at a join. It is 0 while the join is not open.
    Waiting(JoinId),
    /// How far each lane's answer is from that of the group's first lane.
    Query(WorkItemQuery, u8),
}

pub struct Layout {
    pub inputs: FxHashMap<Input, u32>,
    pub slots: FxHashMap<Slot, u32>,
    /// The offsets of the values' slots again, by value, for speed. 0 for a value that has none.
    pub value_slots: Vec<u32>,
    pub frame_bytes: u32,
}

impl Layout {
    pub fn new(graph: &Graph) -> Self {
        let (inputs, slots) = Default::default();
        Self { inputs, slots, value_slots: vec![0; graph.values.len()], frame_bytes: VECTOR_BYTES }
    }

    pub fn context_bytes(&self) -> u32 {
        FIRST_INPUT + self.inputs.len() as u32 * VECTOR_BYTES
    }

    pub fn input(&mut self, input: Input) -> u32 {
        let end = self.context_bytes();
        *self.inputs.entry(input).or_insert(end)
    }

    pub fn slot(&mut self, slot: Slot, graph: &Graph) -> u32 {
        *self.slots.entry(slot).or_insert_with(|| {
            let offset = self.frame_bytes;
            self.frame_bytes += VECTOR_BYTES;
            if let Slot::Value(id) = slot {
                let value = &graph.values[id];
                self.frame_bytes += if value.ty.bits() == 64 && value.stride.is_none() { VECTOR_BYTES } else { 0 };
                self.value_slots[id] = offset;
            }
            offset
        })
    }
}

/// A number of up to 32 bits, or else of 64, in each lane of a vector.
pub fn splat(bits: u64, is_wide: bool) -> [u64; 2] {
    [if is_wide { bits } else { bits << 32 | bits & u64::from(u32::MAX) }; 2]
}
