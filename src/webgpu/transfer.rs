//! Reads, writes, copies and fills of any bytes.
//!
//! WebGPU moves whole words in one row. Everything else goes through `blit.wgsl`.

use super::batch::{Batch, Staged, WORD, split_words};
use super::memory::Memories;
use super::objects::{Bound, Given, Slot, create_bind_group, create_pipeline};
use clscope_backend::{Failure, Payload, Region};

/// The work-group size of `blit.wgsl`.
const GROUP_SIZE: u64 = 64;

/// Where rows lie in a buffer.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub offset: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl<'a> Rows<'a> {
    fn of(region: &Region, memories: &'a Memories) -> Self {
        let Region { memory, offset, row_pitch, slice_pitch, .. } = *region;
        Self { buffer: &memories.valid(memory).buffer, offset, row_pitch, slice_pitch }
    }

    /// Rows that follow each other without gaps, from the buffer's start.
    pub fn packed(buffer: &'a wgpu::Buffer, [length, rows, _]: [u64; 3]) -> Self {
        Self { buffer, offset: 0, row_pitch: length, slice_pitch: length * rows }
    }

    fn are_contiguous(&self, [length, rows, slices]: [u64; 3]) -> bool {
        (rows == 1 || self.row_pitch == length) && (slices == 1 || self.slice_pitch == length * rows)
    }

    fn are_whole_words(&self, shape: [u64; 3]) -> bool {
        self.are_contiguous(shape) && self.offset.is_multiple_of(WORD) && size(shape).is_multiple_of(WORD)
    }
}

fn size(shape: [u64; 3]) -> u64 {
    shape.iter().product()
}

#[derive(Default)]
pub struct Transfers {
    /// The pipeline of `blit.wgsl`, made at the first use.
    blit: Option<(wgpu::ComputePipeline, wgpu::BindGroupLayout)>,
}

impl Transfers {
    pub fn write(
        &mut self,
        batch: &mut Batch,
        memories: &Memories,
        target: &Region,
        data: Payload,
    ) -> Result<(), Failure> {
        if !target.is_one_row() {
            return data.into_whole().map(|data| self.write_bytes(batch, memories, target, &data));
        }
        data.pieces(|start, piece| {
            let part = Region::linear(target.memory, target.offset + start, piece.len() as u64);
            self.write_bytes(batch, memories, &part, piece);
        })
    }

    fn write_bytes(&mut self, batch: &mut Batch, memories: &Memories, target: &Region, data: &[u8]) {
        let memory = memories.valid(target.memory);
        let rows = Rows::of(target, memories);
        let (words, tail) = split_words(data);
        let tail_is_padding = memory.is_ours && target.extent().end == memory.size;
        if rows.are_contiguous(target.shape) && rows.offset.is_multiple_of(WORD) && (tail.is_none() || tail_is_padding)
        {
            if memories.may_alias {
                batch.submit();
            }
            batch.write(target.memory, rows.buffer, rows.offset, words);
            if let Some(tail) = tail {
                batch.write(target.memory, rows.buffer, rows.offset + words.len() as u64, &tail);
            }
        } else {
            let source = batch.temporary_with(data);
            self.copy_rows(batch, Rows::packed(&source, target.shape), rows, target.shape);
            batch.mark_used(target.memory);
        }
    }

    pub fn read(&mut self, batch: &mut Batch, memories: &Memories, source: &Region) -> Staged {
        let rows = Rows::of(source, memories);
        let staged = if rows.are_contiguous(source.shape) {
            batch.read(rows.buffer, source.extent())
        } else {
            let packed = self.pack(batch, rows, source.shape);
            batch.read(&packed, 0..source.packed_size())
        };
        batch.mark_used(source.memory);
        staged
    }

    pub fn copy(&mut self, batch: &mut Batch, memories: &Memories, source: &Region, target: &Region) {
        let (from, to) = (Rows::of(source, memories), Rows::of(target, memories));
        if source.memory == target.memory {
            // WebGPU lets no command both read and write one buffer.
            let packed = self.pack(batch, from, source.shape);
            self.copy_rows(batch, Rows::packed(&packed, source.shape), to, source.shape);
        } else {
            self.copy_rows(batch, from, to, source.shape);
        }
        batch.mark_used(source.memory);
        batch.mark_used(target.memory);
    }

    pub fn fill(&mut self, batch: &mut Batch, memories: &Memories, target: &Region, pattern: &[u8]) {
        let rows = Rows::of(target, memories);
        if rows.are_whole_words(target.shape) && pattern.iter().all(|&byte| byte == 0) {
            batch.encoder().clear_buffer(rows.buffer, rows.offset, Some(target.packed_size()));
        } else {
            let buffer = batch.temporary_with(pattern);
            let source = Rows { buffer: &buffer, offset: 0, row_pitch: 0, slice_pitch: 0 };
            self.blit(batch, source, pattern.len() as u64, rows, target.shape);
        }
        batch.mark_used(target.memory);
    }

    /// Copies rows into a temporary buffer, without gaps.
    fn pack(&mut self, batch: &mut Batch, source: Rows, shape: [u64; 3]) -> wgpu::Buffer {
        let packed = batch.temporary(size(shape));
        self.copy_rows(batch, source, Rows::packed(&packed, shape), shape);
        packed
    }

    pub fn copy_rows(&mut self, batch: &mut Batch, source: Rows, target: Rows, shape: [u64; 3]) {
        if source.are_whole_words(shape) && target.are_whole_words(shape) {
            let encoder = batch.encoder();
            encoder.copy_buffer_to_buffer(source.buffer, source.offset, target.buffer, target.offset, size(shape));
        } else {
            self.blit(batch, source, shape[0], target, shape);
        }
    }

    /// Copies with the shader. A source row repeats after `period` bytes, which is how a fill is done.
    fn blit(&mut self, batch: &mut Batch, source: Rows, period: u64, target: Rows, shape: [u64; 3]) {
        let [row_bytes, rows, slices] = shape;
        // The most words that a row can touch, wherever it starts.
        let steps_per_row = (row_bytes + WORD - 1).div_ceil(WORD);
        let steps = steps_per_row * rows * slices;
        // The fields of the shader's `Blit`, in order.
        let fields = [
            [source.offset, source.row_pitch, source.slice_pitch, period],
            [target.offset, target.row_pitch, target.slice_pitch, row_bytes],
            [rows, steps_per_row, steps, 0],
        ];
        let uniforms: Vec<u8> = fields.as_flattened().iter().flat_map(|&field| (field as u32).to_le_bytes()).collect();

        let gpu = batch.gpu.clone();
        let (pipeline, layout) = self.blit.get_or_insert_with(|| create_blit(&gpu.device));
        let bindings = [
            (0, Given::Buffer(Bound::start(&gpu.uniforms, uniforms.len() as u64))),
            (1, Given::Buffer(Bound::whole(source.buffer))),
            (2, Given::Buffer(Bound::whole(target.buffer))),
        ];
        let group = create_bind_group(&gpu.device, layout, &bindings);
        let groups = steps.div_ceil(GROUP_SIZE);
        let lines = groups.div_ceil(gpu.limits.max_compute_workgroups_per_dimension.into());

        let offset = batch.push_uniforms(&uniforms);
        let pass = batch.pass();
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[offset]);
        pass.dispatch_workgroups(groups.div_ceil(lines) as u32, lines as u32, 1);
    }
}

fn create_blit(device: &wgpu::Device) -> (wgpu::ComputePipeline, wgpu::BindGroupLayout) {
    use wgpu::BufferBindingType::Storage;
    let slots = [
        Slot::dynamic_uniform(0),
        Slot::buffer(0, 1, Storage { read_only: true }),
        Slot::buffer(0, 2, Storage { read_only: false }),
    ];
    let mut objects = create_pipeline(device, include_str!("blit.wgsl"), "main", &slots, &[]);
    (objects.pipeline, objects.layouts.swap_remove(0))
}
