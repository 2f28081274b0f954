//! What generated code and the simulator's machine agree on: lanes, pointers and stores.

use clscope_compiler::ir::WorkItemQuery::{self, *};

/// A local linear id.
pub type Lane = u16;

/// A pointer in a register has an address in these low bits, and its object's number above them.
pub const ADDRESS_BITS: u32 = 44;
pub const ADDRESS_MASK: u64 = (1 << ADDRESS_BITS) - 1;
/// The most bytes that one offset moves a pointer. A longer move could wrap around the address space and land in the
/// object again. The limit is not a power of two, so that a few such moves do not add up to a whole turn either.
pub const MAX_OFFSET: i64 = (1 << (ADDRESS_BITS - 2)) + (1 << 33);

/// The indices of the stores of private and of local memory.
pub const PRIVATE: usize = 0;
pub const LOCAL: usize = 1;

#[inline]
pub fn is_same_for_launch(query: WorkItemQuery) -> bool {
    matches!(
        query,
        GlobalSize | LocalSize | GroupCount | GlobalOffset | WorkDimensions | MaxSubGroupSize | SubGroupCount
    )
}

#[inline]
pub fn is_same_for_group(query: WorkItemQuery) -> bool {
    query == GroupId || is_same_for_launch(query)
}
