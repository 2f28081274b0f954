//! The host's side of a shader's interface: the uniforms of each dispatch, and the layout of packed buffers.

use super::{Bindings, GroupBox, ImageField, PackedPart, Resource, UniformValue};

/// The parts of a packed buffer start at multiples of this.
const PACKED_ALIGNMENT: u64 = 16;

/// An NDRange. Unused dimensions have one group and an offset of zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub dimensions: u32,
    pub offset: [u64; 3],
    pub groups: [u32; 3],
}

/// What the host passes for one argument.
#[derive(Clone, Copy, Debug)]
pub enum ArgumentValue<'a> {
    /// A by-value argument, or a sampler's `CLK_*` bits.
    Bytes(&'a [u8]),
    /// A buffer or image of `size` bytes that starts `offset` bytes into a GPU buffer of `buffer_size` bytes.
    Memory { offset: u32, size: u32, buffer_size: u64, image: Option<ImageShape> },
    /// A `local` argument or a null pointer.
    None,
}

/// An image's dimensions and format. A dimension that it lacks is 1. Pitches are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageShape {
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub array_size: u32,
    pub levels: u32,
    pub row_pitch: u32,
    pub slice_pitch: u32,
    pub pixel_bytes: u32,
    pub channel_order: u32,
    pub channel_type: u32,
}

/// Where each part of a packed buffer starts, and the size of the whole.
pub fn pack(parts: &[PackedPart], arguments: &[ArgumentValue]) -> (Vec<u64>, u64) {
    let mut end = 0;
    let starts = parts.iter().map(|part| {
        let start = end;
        if let Some(ArgumentValue::Memory { buffer_size, .. }) = arguments.get(part.arguments[0]) {
            end += buffer_size.next_multiple_of(PACKED_ALIGNMENT);
        }
        start
    });
    (starts.collect(), end.max(PACKED_ALIGNMENT))
}

impl ImageShape {
    fn field(&self, field: ImageField) -> u32 {
        match field {
            ImageField::Width => self.width,
            ImageField::Height => self.height,
            ImageField::Depth => self.depth,
            ImageField::ArraySize => self.array_size,
            ImageField::Levels => self.levels,
            ImageField::RowPitch => self.row_pitch,
            ImageField::SlicePitch => self.slice_pitch,
            ImageField::PixelBytes => self.pixel_bytes,
            ImageField::ChannelOrder => self.channel_order,
            ImageField::ChannelType => self.channel_type,
        }
    }
}

impl Bindings {
    /// The uniforms of the dispatch that runs these groups. Empty if the shader has none.
    pub fn uniforms(&self, grid: &Grid, run: GroupBox, arguments: &[ArgumentValue]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for entry in &self.entries {
            let Resource::Uniforms { size, fields } = &entry.resource else { continue };
            bytes.resize(*size as usize, 0);
            for field in fields {
                let word = self.uniform_word(field.value, grid, run, arguments).to_le_bytes();
                let source = match field.value {
                    UniformValue::Argument { argument } => match arguments.get(argument) {
                        Some(ArgumentValue::Bytes(value)) => value,
                        _ => &[][..],
                    },
                    _ => &word,
                };
                let length = source.len().min(field.size as usize);
                bytes[field.offset as usize..][..length].copy_from_slice(&source[..length]);
            }
        }
        bytes
    }

    fn uniform_word(&self, value: UniformValue, grid: &Grid, run: GroupBox, arguments: &[ArgumentValue]) -> u32 {
        match value {
            UniformValue::BufferOffset { argument } => match arguments.get(argument) {
                Some(ArgumentValue::Memory { offset, .. }) => *offset,
                _ => 0,
            },
            UniformValue::BufferSize { argument } => match arguments.get(argument) {
                Some(ArgumentValue::Memory { size, .. }) => *size,
                _ => 0,
            },
            UniformValue::PartStart { argument } => self.part_start(argument, arguments) as u32,
            UniformValue::Image { argument, property } => match arguments.get(argument) {
                Some(ArgumentValue::Memory { image: Some(shape), .. }) => shape.field(property),
                _ => 0,
            },
            UniformValue::GlobalOffset { dimension } => grid.offset[usize::from(dimension)] as u32,
            UniformValue::GlobalOffsetHigh { dimension } => (grid.offset[usize::from(dimension)] >> 32) as u32,
            UniformValue::GroupCount { dimension } => grid.groups[usize::from(dimension)],
            UniformValue::GroupOffset { dimension } => run.first[usize::from(dimension)],
            UniformValue::DispatchGroups => run.groups[0],
            UniformValue::WorkDimensions => grid.dimensions,
            UniformValue::Argument { .. } | UniformValue::Zero => 0,
        }
    }

    fn part_start(&self, argument: usize, arguments: &[ArgumentValue]) -> u64 {
        let in_entry = |resource: &Resource| {
            let Resource::Packed { parts } = resource else { return None };
            let position = parts.iter().position(|part| part.arguments.contains(&argument))?;
            Some(pack(parts, arguments).0[position])
        };
        self.entries.iter().find_map(|entry| in_entry(&entry.resource)).unwrap_or(0)
    }
}
