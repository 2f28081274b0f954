//! The arithmetic of rectangular transfers, in which no sum or product of the application's may overflow.

use crate::error::Result;
use crate::object::memory::MemoryObject;
use crate::{error, require};
use clscope_backend::{MemoryId, Region};

/// One side of a rectangular transfer. The origin counts bytes, rows and slices; a pitch of 0 means tightly packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rectangle {
    pub origin: [u64; 3],
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Rectangle {
    pub(super) fn at(offset: u64) -> Self {
        Self { origin: [offset, 0, 0], ..Self::default() }
    }

    /// The rectangle's rows in a memory that starts at offset 0, such as the host's.
    pub(super) fn rows(&self, shape: [u64; 3]) -> Result<Region> {
        require!(shape[0] > 0, INVALID_VALUE, "a map or a rectangle cannot have a size of 0");
        require!(!shape.contains(&0), INVALID_VALUE, "the region {shape:?} is empty; unused dimensions have size 1");
        let row_pitch = if self.row_pitch == 0 { shape[0] } else { self.row_pitch };
        require!(
            row_pitch >= shape[0],
            INVALID_VALUE,
            "the row pitch, {row_pitch}, is less than a row of {} bytes",
            shape[0]
        );
        let too_far = || error!(INVALID_VALUE, "the transfer reaches past the end of any memory");
        let slice = row_pitch.checked_mul(shape[1]).ok_or_else(too_far)?;
        let slice_pitch = if self.slice_pitch == 0 { slice } else { self.slice_pitch };
        require!(
            slice_pitch >= slice,
            INVALID_VALUE,
            "the slice pitch, {slice_pitch}, is less than a slice of {slice} bytes"
        );
        let reach = |start: u64, [x, y, z]: [u64; 3]| {
            start.checked_add(x)?.checked_add(y.checked_mul(row_pitch)?)?.checked_add(z.checked_mul(slice_pitch)?)
        };
        let offset = reach(0, self.origin).ok_or_else(too_far)?;
        reach(offset, [shape[0], shape[1] - 1, shape[2] - 1]).ok_or_else(too_far)?;
        Ok(Region { memory: MemoryId(0), offset, shape, row_pitch, slice_pitch })
    }

    /// The rectangle's rows in a memory object's storage.
    pub(super) fn rows_in(&self, memory: &MemoryObject, shape: [u64; 3]) -> Result<Region> {
        let rows = self.rows(shape)?;
        let std::ops::Range { start, end } = rows.extent();
        require!(
            end <= memory.size,
            INVALID_VALUE,
            "bytes {start} to {end} are not all within the buffer, which has {}",
            memory.size
        );
        Ok(Region { memory: memory.storage, offset: memory.offset + rows.offset, ..rows })
    }

    /// For buffers, though not for images, the slice pitch must be a multiple of the row pitch.
    pub(super) fn require_whole_rows(&self, shape: [u64; 3]) -> Result<()> {
        let Region { row_pitch, slice_pitch, .. } = self.rows(shape)?;
        require!(
            slice_pitch.is_multiple_of(row_pitch),
            INVALID_VALUE,
            "the slice pitch, {slice_pitch}, is not a multiple of the row pitch, {row_pitch}"
        );
        Ok(())
    }
}

/// Merges adjacent rows into longer ones, where they are adjacent in every region. The regions have one shape.
pub(super) fn join_rows<const N: usize>(mut regions: [Region; N]) -> [Region; N] {
    for _ in 0..2 {
        if regions.iter().all(|region| region.shape[1] == 1 || region.row_pitch == region.shape[0]) {
            for region in &mut regions {
                let [length, rows, slices] = region.shape;
                (region.shape, region.row_pitch) = ([length * rows, slices, 1], region.slice_pitch);
            }
        }
    }
    regions
}

pub(super) fn overlap(first: &Region, second: &Region) -> bool {
    if first.memory != second.memory {
        return false;
    }
    let mut others = second.rows().peekable();
    first.rows().any(|row| {
        while others.next_if(|other| other.end <= row.start).is_some() {}
        others.peek().is_some_and(|other| other.start < row.end)
    })
}
