//! The program's address space. Each allocation is a *block* with bytes of its own, so a pointer reaches nothing else.
//!
//! An address has its block's number in the upper 32 bits and an offset in the lower. So the usual access is two index
//! operations on [`Memory::open`]. All others miss there, and `access` looks into them: those outside a block, and those
//! to a block whose bytes a [`Guard`] holds.
//!
//! | Addresses | Hold |
//! |---|---|
//! | Below 2^32 | Nothing, for null pointers |
//! | To 2^42 | Managed and pinned blocks. Kernels use the same addresses |
//! | To 2^43 | *Packed* blocks, which are found by search: device memory, and what the row above has no number for |
//! | From 2^44 | All that only the host can use |

mod access;
mod block;
mod heap;

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut, Range};

pub use self::access::{Access, copy_open, open_bytes};
pub use self::block::{Block, BlockId, Guard, Hazard, Kind, Ticket, Unwritten};
use crate::limits::{MAX_BLOCK_BYTES, MAX_MEMORY_BYTES, MAX_REFUSED_ALLOCATIONS};
use crate::mistakes::Mistakes;
use crate::stop::{Attempt, Stop};
use clscope::backend::allocation::filled;

const OFFSET_BITS: u32 = 32;
const SHARED_NUMBERS: Range<usize> = 1..1 << 10;
const PACKED_ADDRESSES: Range<u64> = 1 << 42..1 << 43;
const FIRST_HOST_NUMBER: usize = 1 << 12;
/// Packed blocks start at multiples of this and are at least as far apart, so a stray pointer is nearest to its own.
const PACKED_GAP: u64 = 4 << 20;
/// A freed block's number is used again after this many more are freed. Until then, a dangling pointer is recognised.
const QUARANTINED_BLOCKS: usize = 1 << 16;
/// What a block's record counts towards the limit on memory.
const RECORD_BYTES: u64 = 128;
/// Moving this many bytes takes about as long as a step of the machine.
pub const BYTES_PER_STEP: u64 = 16;

pub struct Memory {
    /// By block, the bytes that may be accessed with no further test.
    pub open: Vec<Vec<u8>>,
    blocks: Vec<Block>,
    packed: BTreeMap<u64, BlockId>,
    next_packed_address: u64,
    /// Oldest first.
    freed: VecDeque<BlockId>,
    /// Those that have never been used come first.
    free_shared: VecDeque<BlockId>,
    with_hazards: Vec<BlockId>,
    used_bytes: u64,
    refusals: u32,
    /// Stands in for the bytes of a stray access that Linux would let pass.
    spare: Vec<u8>,
    /// The bytes that were accessed other than through `open`, for the machine to count as work.
    traffic: u64,
    /// Set while a stream's command accesses memory, since that is ordered with the commands before it.
    pub ignores_hazards: bool,
    /// Whether it keeps track of unwritten bytes.
    pub is_checked: bool,
    pub mistakes: Mistakes,
}

impl Memory {
    pub fn new(is_checked: bool) -> Self {
        Self {
            open: vec![Vec::new(); FIRST_HOST_NUMBER],
            blocks: (0..FIRST_HOST_NUMBER).map(|_| Block::default()).collect(),
            packed: BTreeMap::new(),
            next_packed_address: PACKED_ADDRESSES.start + PACKED_GAP,
            freed: VecDeque::new(),
            free_shared: SHARED_NUMBERS.map(BlockId).collect(),
            with_hazards: Vec::new(),
            used_bytes: 0,
            refusals: 0,
            spare: Vec::new(),
            traffic: 0,
            ignores_hazards: false,
            is_checked,
            mistakes: Mistakes::default(),
        }
    }

    /// The work since the last call, in the machine's steps.
    pub fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.traffic) / BYTES_PER_STEP
    }

    pub fn add_steps(&mut self, steps: u64) {
        self.traffic += steps * BYTES_PER_STEP;
    }

    pub fn available_bytes(&self) -> u64 {
        MAX_MEMORY_BYTES - self.used_bytes
    }

    /// A shared block has a copy on each side, and a check has a mark for each byte.
    fn cost(&self, kind: Kind, size: u64) -> u64 {
        RECORD_BYTES + size * (1 + u64::from(kind.is_shared())) * (1 + u64::from(self.is_checked))
    }

    /// A block of zeros, made at the running line. `None` if there is no room, which the program may handle.
    pub fn allocate(&mut self, kind: Kind, size: u64) -> Attempt<Option<BlockId>> {
        let has_room = size <= MAX_BLOCK_BYTES
            && self.cost(kind, size) <= self.available_bytes()
            && (!kind.is_cudas() || self.next_packed_address + size < PACKED_ADDRESSES.end);
        let bytes = has_room.then(|| filled(0, if kind == Kind::Device { 0 } else { size }, "").ok());
        let Some(bytes) = bytes.flatten() else { return self.refuse().map(|()| None) };
        self.used_bytes += self.cost(kind, size);
        self.traffic += bytes.len() as u64;
        let shared = kind.is_shared().then(|| self.free_shared.pop_front()).flatten();
        let id = shared.unwrap_or_else(|| self.host_number());
        let mut address = (id.0 as u64) << OFFSET_BITS;
        if kind.is_cudas() && shared.is_none() {
            address = self.next_packed_address;
            self.next_packed_address = (address + size).next_multiple_of(PACKED_GAP) + PACKED_GAP;
            self.packed.insert(address, id);
        }
        self.open[id.0] = bytes;
        self[id] = Block { kind, address, size, made_at: self.mistakes.here, ..Block::default() };
        Ok(Some(id))
    }

    /// As [`Self::allocate`], for memory that the program cannot do without.
    pub fn reserve(&mut self, kind: Kind, size: u64) -> Attempt<BlockId> {
        self.allocate(kind, size)?.ok_or_else(|| Stop::limit(out_of_memory()))
    }

    fn refuse(&mut self) -> Attempt<()> {
        self.refusals += 1;
        if self.refusals > MAX_REFUSED_ALLOCATIONS {
            return Err(Stop::limit(out_of_memory()));
        }
        self.mistakes.warn(format!("this allocation fails: {}", out_of_memory()));
        Ok(())
    }

    fn host_number(&mut self) -> BlockId {
        if self.freed.len() > QUARANTINED_BLOCKS
            && let Some(id) = self.freed.pop_front()
        {
            self.packed.remove(&self.blocks[id.0].address);
            return id;
        }
        self.open.push(Vec::new());
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() - 1)
    }

    pub fn release(&mut self, id: BlockId) {
        self.used_bytes -= self.cost(self[id].kind, self[id].size);
        self.open[id.0] = Vec::new();
        (self[id].guard, self[id].freed_at) = (None, Some(self.mistakes.here));
        if SHARED_NUMBERS.contains(&id.0) { &mut self.free_shared } else { &mut self.freed }.push_back(id);
    }

    /// The block, living or freed, that an address is in or has strayed from.
    pub fn find(&self, address: u64) -> Option<BlockId> {
        if PACKED_ADDRESSES.contains(&address) {
            return self.packed.range(..=address + PACKED_GAP / 2).next_back().map(|(_, &id)| id);
        }
        let nearest = (address.wrapping_add(1 << (OFFSET_BITS - 1)) >> OFFSET_BITS) as usize;
        self.blocks.get(nearest).filter(|block| block.kind != Kind::Unused).map(|_| BlockId(nearest))
    }

    pub fn living_blocks(&self) -> impl Iterator<Item = (BlockId, &Block)> {
        (0..).map(BlockId).zip(&self.blocks).filter(|(_, block)| block.kind != Kind::Unused && block.freed_at.is_none())
    }

    /// The host's copy of a block, whoever holds it.
    pub fn bytes(&mut self, id: BlockId) -> &mut Vec<u8> {
        match &mut self.blocks[id.0].guard {
            Some(guard) => &mut guard.bytes,
            None => &mut self.open[id.0],
        }
    }

    /// Lets `change` work on a block's guard, and keeps the guard only if there is still a reason for it.
    pub fn with_guard<T>(&mut self, id: BlockId, change: impl FnOnce(&mut Guard) -> T) -> T {
        let (slot, open) = (&mut self.blocks[id.0].guard, &mut self.open[id.0]);
        let result =
            change(slot.get_or_insert_with(|| Box::new(Guard { bytes: std::mem::take(open), ..Guard::default() })));
        if let Some(guard) = slot.take_if(|guard| !guard.is_needed()) {
            *open = guard.bytes;
        }
        result
    }

    /// Under a check, takes a new block's zeros for bytes that have no value.
    pub fn mark_unwritten(&mut self, id: BlockId) {
        if self.is_checked {
            self.with_guard(id, |guard| guard.unwritten = Unwritten::all(guard.bytes.len()));
        }
    }

    pub fn add_hazard(&mut self, id: BlockId, hazard: Hazard) {
        if !self.with_hazards.contains(&id) {
            self.with_hazards.push(id);
        }
        self.with_guard(id, |guard| {
            // A loop repeats its copies, and the last of them is awaited last.
            let is_same = |old: &Hazard| {
                (&old.range, old.writes, old.ticket.stream) == (&hazard.range, hazard.writes, hazard.ticket.stream)
            };
            guard.hazards.retain(|old| !is_same(old));
            guard.hazards.push(hazard);
        });
    }

    pub fn remove_hazards(&mut self, is_awaited: impl Fn(Ticket) -> bool) {
        for id in std::mem::take(&mut self.with_hazards) {
            let has_more = self.with_guard(id, |guard| {
                guard.hazards.retain(|hazard| !is_awaited(hazard.ticket));
                !guard.hazards.is_empty()
            });
            self.with_hazards.extend(has_more.then_some(id));
        }
    }
}

fn out_of_memory() -> String {
    let (all, one) = (MAX_MEMORY_BYTES >> 20, MAX_BLOCK_BYTES >> 20);
    format!(
        "a program may have {all} MiB of host and device memory together, half that under a check, and {one} MiB in one piece"
    )
}

impl Index<BlockId> for Memory {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0]
    }
}

impl IndexMut<BlockId> for Memory {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.0]
    }
}
