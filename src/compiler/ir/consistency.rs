//! The memory order and the memory scope of an atomic operation or a fence, as in OpenCL's memory model.

use crate::transfer::{Decode, Encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Consistency {
    pub order: MemoryOrder,
    /// The order of a compare-and-exchange that fails, and so only reads.
    pub failure_order: MemoryOrder,
    pub scope: MemoryScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum MemoryOrder {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// From the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum MemoryScope {
    WorkItem,
    SubGroup,
    WorkGroup,
    Device,
}

pub const CLK_LOCAL_MEM_FENCE: u64 = 1;
pub const CLK_GLOBAL_MEM_FENCE: u64 = 2;
const CLK_IMAGE_MEM_FENCE: u64 = 4;

/// The memories that a barrier or a fence covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct FenceFlags {
    pub local: bool,
    pub global: bool,
}

impl FenceFlags {
    pub const LOCAL: Self = Self { local: true, global: false };
    pub const BOTH: Self = Self { local: true, global: true };

    /// From a `cl_mem_fence_flags`. Images live in global memory, so their flag covers it too.
    pub fn from_bits(bits: u64) -> Self {
        Self {
            local: bits & CLK_LOCAL_MEM_FENCE != 0,
            global: bits & (CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE) != 0,
        }
    }
}

impl Consistency {
    /// WGSL's atomics are relaxed, and so are OpenCL 1.2's as devices implement them.
    pub const RELAXED: Self = Self::new(MemoryOrder::Relaxed, MemoryScope::Device);

    pub const fn new(order: MemoryOrder, scope: MemoryScope) -> Self {
        Self { order, failure_order: order, scope }
    }
}

impl MemoryOrder {
    pub fn acquires(self) -> bool {
        !matches!(self, MemoryOrder::Relaxed | MemoryOrder::Release)
    }

    pub fn releases(self) -> bool {
        !matches!(self, MemoryOrder::Relaxed | MemoryOrder::Acquire)
    }
}
