//! The shape of an image. Its pixels lie in plain memory, row after row, where the built-in library samples them.

use crate::error::Result;
use crate::format::{ImageFormat, PixelLayout};
use crate::handle::Memory;
use crate::require;
use clscope_backend::{ImageDescription, MemoryId, Region};
use clscope_compiler::builtins::ImageKind;

/// `cl_image_desc`. Sizes that the type does not have are ignored, and a pitch of 0 means tightly packed.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImageShape {
    pub image_type: u32,
    pub width: u64,
    pub height: u64,
    pub depth: u64,
    pub array_size: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
    pub mip_levels: u32,
    pub samples: u32,
    /// The pixels of a `CL_MEM_OBJECT_IMAGE1D_BUFFER`.
    pub buffer: Option<Memory>,
}

#[derive(Clone, Copy)]
pub struct Image {
    pub image_type: u32,
    pub kind: ImageKind,
    pub format: ImageFormat,
    pub pixel: PixelLayout,
    /// Width, height, depth and array size; 0 for those that it does not have.
    pub sizes: [u64; 4],
    /// Mip levels. Only a WGSL kernel sees those after the first.
    pub levels: u32,
    /// The row and slice pitches of the host data under `CL_MEM_USE_HOST_PTR`.
    pub host_pitches: Option<[u64; 2]>,
}

impl Image {
    /// Pixels in a row, rows in a slice, and slices. The layers of an array are slices, also in a 1D array.
    pub fn extent(&self) -> [u64; 3] {
        let [width, height, depth, layers] = self.sizes;
        [width, height.max(1), depth.max(layers).max(1)]
    }

    pub fn row_pitch(&self) -> u64 {
        self.sizes[0] * self.pixel.size()
    }

    pub fn slice_pitch(&self) -> u64 {
        self.row_pitch() * self.extent()[1]
    }

    pub fn has_slices(&self) -> bool {
        self.sizes[2] + self.sizes[3] > 0
    }

    /// `CL_IMAGE_ROW_PITCH` and `CL_IMAGE_SLICE_PITCH`
    pub fn reported_pitches(&self) -> [u64; 2] {
        let [row, slice] = self.host_pitches.unwrap_or([self.row_pitch(), self.slice_pitch()]);
        [row, if self.has_slices() { slice } else { 0 }]
    }

    pub fn description(&self) -> ImageDescription {
        let [width, height, depth, array_size] = self.sizes.map(|size| size.max(1) as u32);
        ImageDescription {
            width,
            height,
            depth,
            array_size,
            levels: self.levels,
            row_pitch: self.row_pitch() as u32,
            slice_pitch: self.slice_pitch() as u32,
            pixel_bytes: self.pixel.size() as u32,
            channel_order: self.format.order,
            channel_type: self.format.data_type,
        }
    }

    /// Where the rows are in the host data of `shape`.
    pub fn host_rows(&self, shape: &ImageShape) -> Result<Region> {
        let [_, rows, slices] = self.extent();
        let row_pitch = if shape.row_pitch == 0 { self.row_pitch() } else { shape.row_pitch };
        require!(
            row_pitch >= self.row_pitch() && row_pitch.is_multiple_of(self.pixel.size()),
            INVALID_IMAGE_DESCRIPTOR,
            "the row pitch must be whole pixels and at least {} bytes, not {row_pitch}",
            self.row_pitch()
        );
        let least = row_pitch.saturating_mul(rows);
        let slice_pitch = if shape.slice_pitch == 0 || !self.has_slices() { least } else { shape.slice_pitch };
        require!(
            slice_pitch >= least && slice_pitch.is_multiple_of(row_pitch) && slice_pitch < u64::MAX / slices,
            INVALID_IMAGE_DESCRIPTOR,
            "the slice pitch must be whole rows and at least {least} bytes, not {slice_pitch}"
        );
        Ok(Region { memory: MemoryId(0), offset: 0, shape: [self.row_pitch(), rows, slices], row_pitch, slice_pitch })
    }
}
