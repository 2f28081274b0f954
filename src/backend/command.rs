//! What a back end is asked to do. Offsets and sizes are in bytes, and need not be multiples of anything.

use std::ops::Range;
use std::sync::Arc;

use super::{Check, External, Payload};
use clscope_compiler::Compilation;
use clscope_compiler::ir::{ImageProperty, Module};
use clscope_compiler::kernel::{ArgumentKind, Kernel, Layout};

/// Where CUDA's buffers may lie. See `cuda::AddressTable`.
pub const DEVICE_ADDRESSES: Range<u64> = 1 << 32..3 << 42;
/// The object model chooses addresses from here on, and leaves the lower ones to its caller.
pub const CHOSEN_ADDRESSES: u64 = 1 << 43;

/// Names an allocation. The object model chooses it, and may allocate it again after freeing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemoryId(pub u64);

#[derive(Debug)]
pub enum Command {
    /// Makes `size` bytes, at least one, all zero.
    Allocate {
        memory: MemoryId,
        size: u64,
    },
    /// Takes the application's own buffer as a memory, with its contents. Freeing it must not destroy it.
    Import {
        memory: MemoryId,
        size: u64,
        buffer: External,
    },
    Free(MemoryId),
    /// `data` holds the rows, packed.
    Write {
        target: Region,
        data: Payload,
    },
    /// Completes with the rows, packed.
    Read(Region),
    /// The regions have one shape and do not overlap, but may be in one memory.
    Copy {
        source: Region,
        target: Region,
    },
    /// Repeats `pattern` along each row, whose length is a multiple of the pattern's.
    Fill {
        target: Region,
        pattern: Vec<u8>,
    },
    Dispatch(Box<Dispatch>),
}

/// Equally long rows of bytes in one memory. A plain range is one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub memory: MemoryId,
    pub offset: u64,
    /// Bytes in a row, rows in a slice, and slices. Each is at least 1.
    pub shape: [u64; 3],
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Region {
    pub fn linear(memory: MemoryId, offset: u64, size: u64) -> Self {
        Self { memory, offset, shape: [size, 1, 1], row_pitch: size, slice_pitch: size }
    }

    /// The bytes of each row, in packing order.
    pub fn rows(&self) -> impl Iterator<Item = Range<u64>> + Clone + use<> {
        let Self { offset, shape: [length, rows, slices], row_pitch, slice_pitch, .. } = *self;
        (0..slices)
            .flat_map(move |slice| (0..rows).map(move |row| offset + slice * slice_pitch + row * row_pitch))
            .map(move |start| start..start + length)
    }

    pub fn is_one_row(&self) -> bool {
        self.shape[1..] == [1, 1]
    }

    /// The size of all rows together.
    pub fn packed_size(&self) -> u64 {
        self.shape.iter().product()
    }

    /// From the first row's start to the last row's end.
    pub fn extent(&self) -> Range<u64> {
        let [length, rows, slices] = self.shape;
        self.offset..self.offset + (slices - 1) * self.slice_pitch + (rows - 1) * self.row_pitch + length
    }
}

#[derive(Clone, Debug)]
pub struct Dispatch {
    /// A successful build, so it has a module. One build is always the same `Arc`, so a cache can be keyed by a `Weak`
    /// of it.
    pub compilation: Arc<Compilation>,
    /// An index into the module's kernels.
    pub kernel: usize,
    pub range: NdRange,
    /// One for each of the kernel's arguments, of the matching kind.
    pub arguments: Vec<ArgumentValue>,
    /// The size that the kernel's queries report, which the simulator adopts.
    pub sub_group_size: u32,
    /// Asks the simulator to look for faults. WebGPU ignores it.
    pub check: Option<Check>,
    /// Whether the caller will ask how long the dispatch ran. Timing can slow it down.
    pub timed: bool,
}

impl Dispatch {
    pub fn module(&self) -> &Module {
        self.compilation.module.as_ref().expect("only successful builds are dispatched")
    }

    pub fn declaration(&self) -> &Kernel {
        &self.module().kernels[self.kernel]
    }

    /// For each argument, its bits if it is one integer.
    pub fn integer_arguments(&self) -> impl Iterator<Item = Option<u64>> {
        self.declaration().arguments.iter().zip(&self.arguments).map(|(argument, value)| match (argument.kind, value) {
            (ArgumentKind::Value(Layout { numeric: Some((element, 1)), .. }), ArgumentValue::Bytes(bytes))
                if element.is_integer() =>
            {
                Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }
            _ => None,
        })
    }
}

/// Unused dimensions have size 1 and offset 0. No size is 0, `local` divides `global`, and `offset + global` fits the
/// device's `size_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NdRange {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: [u32; 3],
}

impl NdRange {
    pub fn groups(&self) -> [u64; 3] {
        [0, 1, 2].map(|dimension| self.global[dimension] / u64::from(self.local[dimension]))
    }

    /// Work-items in a group.
    pub fn group_size(&self) -> u32 {
        self.local.iter().product()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArgumentValue {
    /// Several arguments may share a memory, and overlap.
    Buffer(MemoryRange),
    /// A null `global` or `constant` pointer.
    Null,
    /// The size of a `local` argument.
    Local(u32),
    /// A by-value argument, as long as its type: a 3-vector has 4 lanes.
    Bytes(Vec<u8>),
    Image(MemoryRange, ImageDescription),
    /// The `CLK_*` bits, as in a sampler literal of OpenCL C. See also `SamplerBits`.
    Sampler(u32),
}

impl ArgumentValue {
    /// The bytes of a buffer or an image.
    pub fn memory_range(&self) -> Option<&MemoryRange> {
        if let Self::Buffer(range) | Self::Image(range, _) = self { Some(range) } else { None }
    }
}

/// A buffer's or an image's part of a memory. Only a sub-buffer has an `offset`, which is a multiple of the device's
/// `CL_DEVICE_MEM_BASE_ADDR_ALIGN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryRange {
    pub memory: MemoryId,
    pub offset: u64,
    pub size: u64,
}

/// The answers to [`ImageProperty`]. The layers of an array are `slice_pitch` apart, also in a 1D array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageDescription {
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub array_size: u32,
    /// The smaller levels follow the first, without gaps.
    pub levels: u32,
    pub row_pitch: u32,
    pub slice_pitch: u32,
    pub pixel_bytes: u32,
    pub channel_order: u32,
    pub channel_type: u32,
}

impl ImageDescription {
    /// For each mip level: its pixels in a row, rows in a slice, and slices.
    pub fn level_extents(self) -> impl Iterator<Item = [u32; 3]> {
        (0..self.levels).map(move |level| {
            let [width, height, depth] = [self.width, self.height, self.depth].map(|size| (size >> level).max(1));
            [width, height, depth * self.array_size]
        })
    }

    pub fn property(&self, property: ImageProperty) -> u32 {
        match property {
            ImageProperty::Width => self.width,
            ImageProperty::Height => self.height,
            ImageProperty::Depth => self.depth,
            ImageProperty::ArraySize => self.array_size,
            ImageProperty::Levels => self.levels,
            ImageProperty::RowPitch => self.row_pitch,
            ImageProperty::SlicePitch => self.slice_pitch,
            ImageProperty::PixelBytes => self.pixel_bytes,
            ImageProperty::ChannelOrder => self.channel_order,
            ImageProperty::ChannelType => self.channel_type,
        }
    }
}
