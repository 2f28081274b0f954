//! Equally long rows of bytes, as a copy or a fill covers them. A plain range is one row.

use std::ops::Range;

use clscope::backend::{MemoryId, Region};
use clscope::cl::{Extent, Rectangle};

#[derive(Clone, Copy)]
pub struct Rows {
    /// An address, or an offset in a buffer.
    pub start: u64,
    /// Bytes in a row, rows in a slice, and slices.
    pub shape: [u64; 3],
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Rows {
    pub fn linear(start: u64, size: u64) -> Self {
        Self::packed(start, [size, 1, 1])
    }

    pub fn packed(start: u64, shape: [u64; 3]) -> Self {
        Self { start, shape, row_pitch: shape[0], slice_pitch: shape[0].saturating_mul(shape[1]) }
    }

    pub fn packed_size(&self) -> u64 {
        self.shape.into_iter().fold(1, u64::saturating_mul)
    }

    /// From the first row's start to the last row's end.
    pub fn span(&self) -> u64 {
        let [length, rows, slices] = self.shape;
        let last_row =
            (slices - 1).saturating_mul(self.slice_pitch).saturating_add((rows - 1).saturating_mul(self.row_pitch));
        last_row.saturating_add(length)
    }

    pub fn each(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        let Self { start: offset, shape, row_pitch, slice_pitch } = *self;
        Region { memory: MemoryId(0), offset, shape, row_pitch, slice_pitch }.rows()
    }

    pub fn extent_with(self, other: Rows) -> Extent {
        if self.shape[1..] == [1, 1] {
            return Extent::Linear { offset: self.start, other_offset: other.start, size: self.shape[0] };
        }
        let rectangle = |rows: Rows| Rectangle {
            origin: [rows.start, 0, 0],
            row_pitch: rows.row_pitch,
            slice_pitch: if rows.shape[2] == 1 { 0 } else { rows.slice_pitch },
        };
        Extent::Rectangular { this: rectangle(self), other: rectangle(other), region: self.shape }
    }
}
