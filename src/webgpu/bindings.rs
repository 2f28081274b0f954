//! Gives a pipeline's bindings their buffers.

use wgpu::BufferBindingType;

use super::batch::{Batch, WORD};
use super::launch::Prepared;
use super::memory::Memories;
use super::objects::{Bound, Slot, create_bind_group};
use clscope_backend::{ArgumentValue, Dispatch, Failure, FailureKind, ImageDescription, MemoryRange};
use clscope_compiler::wgsl_out::{self, ImageShape, PackedPart, Resource, SPLIT_UNIFORM_BYTES};

/// The size of a struct in the uniform address space is rounded up to this.
const UNIFORM_MULTIPLE: u64 = 16;

/// The bind groups of one launch.
pub struct Bindings {
    pub groups: Vec<wgpu::BindGroup>,
    pub write_backs: Vec<WriteBack>,
    /// Later launches can use them too, since no buffer was made for this launch alone.
    pub is_reusable: bool,
}

/// Bytes that the kernel writes in a temporary buffer, from `start` on, and that go back to `original` after the
/// launch.
pub struct WriteBack {
    pub temporary: wgpu::Buffer,
    pub start: u64,
    pub original: Bound,
}

pub struct Binder<'a> {
    batch: &'a mut Batch,
    memories: &'a Memories,
    dispatch: &'a Dispatch,
    bindings: Bindings,
}

impl<'a> Binder<'a> {
    pub fn new(batch: &'a mut Batch, memories: &'a Memories, dispatch: &'a Dispatch) -> Self {
        let bindings = Bindings { groups: Vec::new(), write_backs: Vec::new(), is_reusable: true };
        Self { batch, memories, dispatch, bindings }
    }

    pub fn bind(mut self, prepared: &Prepared) -> Result<Bindings, Failure> {
        let pipeline = &prepared.pipeline;
        let mut groups: Vec<Vec<Bound>> = pipeline.objects.layouts.iter().map(|_| Vec::new()).collect();
        for (index, slot) in pipeline.slots.iter().enumerate() {
            let bound = match &pipeline.shader {
                Some(shader) => self.bind_resource(slot.binding, &shader.bindings.entries[index].resource, prepared)?,
                None if slot.is_dynamic => self.bind_uniforms(slot.binding, SPLIT_UNIFORM_BYTES)?,
                None => self.bind_as_written(slot, index),
            };
            groups[slot.group as usize].push(bound);
        }
        let create = |(layout, bound): (_, &Vec<_>)| create_bind_group(&self.batch.gpu.device, layout, bound);
        self.bindings.groups = pipeline.objects.layouts.iter().zip(&groups).map(create).collect();
        Ok(self.bindings)
    }

    fn bind_resource(&mut self, binding: u32, resource: &Resource, prepared: &Prepared) -> Result<Bound, Failure> {
        let pipeline = &prepared.pipeline;
        let required = |buffer: &Option<wgpu::Buffer>| buffer.clone().expect("made with the pipeline");
        let buffer = match resource {
            Resource::Uniforms { size, .. } => return self.bind_uniforms(binding, (*size).into()),
            Resource::Buffer { arguments } => self.buffer(arguments[0]).clone(),
            Resource::Packed { parts } => self.pack(parts)?,
            Resource::Constants { .. } => required(&pipeline.constants),
            Resource::Printf { .. } => required(&prepared.printf),
            Resource::Scratch { .. } => required(&prepared.scratch),
        };
        Ok(Bound::whole(binding, &buffer))
    }

    fn bind_uniforms(&self, binding: u32, size: u64) -> Result<Bound, Failure> {
        let gpu = &self.batch.gpu;
        let limit = gpu.limits.max_uniform_buffer_binding_size.min(gpu.uniforms.size());
        if size > limit {
            let message = format!(
                "the arguments that are passed by value take {size} bytes, and the device has room for {limit}; \
                 pass large ones in a `constant` buffer"
            );
            return Err(Failure::new(FailureKind::Resources, message));
        }
        Ok(Bound::start(binding, &gpu.uniforms, size))
    }

    fn range(&self, argument: usize) -> &'a MemoryRange {
        self.dispatch.arguments[argument].memory_range().expect("only buffers and images have bindings")
    }

    fn buffer(&self, argument: usize) -> &'a wgpu::Buffer {
        &self.memories.valid(self.range(argument).memory).buffer
    }

    /// Copies `original` into `temporary` at `start`, for the kernel to use there.
    fn substitute(&mut self, temporary: &wgpu::Buffer, start: u64, original: Bound, is_written: bool) {
        self.batch.encoder().copy_buffer_to_buffer(&original.buffer, original.offset, temporary, start, original.size);
        self.bindings.is_reusable = false;
        if is_written {
            self.bindings.write_backs.push(WriteBack { temporary: temporary.clone(), start, original });
        }
    }

    fn pack(&mut self, parts: &[PackedPart]) -> Result<wgpu::Buffer, Failure> {
        let (starts, size) = wgsl_out::pack(parts, &shader_arguments(self.dispatch, self.memories));
        if size > self.batch.gpu.largest_binding() {
            let message = format!(
                "the kernel uses more buffers than the device's {} bindings, and the {size} bytes that would have to \
                 share one are more than a binding holds; pass fewer or smaller buffers",
                self.batch.gpu.limits.max_storage_buffers_per_shader_stage
            );
            return Err(Failure::new(FailureKind::Resources, message));
        }
        let packed = self.batch.temporary(size);
        for (part, start) in parts.iter().zip(starts) {
            self.substitute(&packed, start, Bound::whole(0, self.buffer(part.arguments[0])), part.written);
        }
        Ok(packed)
    }

    /// Binds an argument of a WGSL kernel. A storage binding has exactly the argument's size, since `arrayLength`
    /// reveals it.
    fn bind_as_written(&mut self, slot: &Slot, argument: usize) -> Bound {
        let (&MemoryRange { offset, size, .. }, buffer) = (self.range(argument), self.buffer(argument).clone());
        let limits = &self.batch.gpu.limits;
        let (size, alignment) = match slot.ty {
            BufferBindingType::Uniform => (
                size.next_multiple_of(UNIFORM_MULTIPLE).min(limits.max_uniform_buffer_binding_size / WORD * WORD),
                limits.min_uniform_buffer_offset_alignment,
            ),
            BufferBindingType::Storage { .. } => {
                // A binding is whole words. Only an array of `f16` has a use for the part of one.
                let binding = self.dispatch.declaration().arguments[argument].binding;
                let has_halves = binding.is_some_and(|binding| !u64::from(binding.min_size).is_multiple_of(WORD));
                (
                    if has_halves { size.next_multiple_of(WORD) } else { size / WORD * WORD },
                    limits.min_storage_buffer_offset_alignment,
                )
            }
        };
        let size = size.min(buffer.size() - offset);
        let bound = Bound { binding: slot.binding, buffer, offset, size };
        if offset.is_multiple_of(alignment.into()) {
            return bound;
        }
        // OpenCL lets a sub-buffer start at any 128 bytes, and WebGPU's default for a binding is 256.
        let temporary = self.batch.temporary(size);
        self.substitute(&temporary, 0, bound, slot.ty == BufferBindingType::Storage { read_only: false });
        Bound::start(slot.binding, &temporary, size)
    }
}

/// The arguments, in the terms of a translated shader.
pub fn shader_arguments<'a>(dispatch: &'a Dispatch, memories: &Memories) -> Vec<wgsl_out::ArgumentValue<'a>> {
    let convert = |argument: &'a ArgumentValue| match argument {
        ArgumentValue::Null | ArgumentValue::Local(_) => wgsl_out::ArgumentValue::None,
        ArgumentValue::Bytes(bytes) => wgsl_out::ArgumentValue::Bytes(bytes),
        ArgumentValue::Sampler(bits) => wgsl_out::ArgumentValue::Bytes(bytemuck::bytes_of(bits)),
        ArgumentValue::Buffer(range) | ArgumentValue::Image(range, _) => wgsl_out::ArgumentValue::Memory {
            offset: range.offset as u32,
            size: range.size as u32,
            buffer_size: memories.valid(range.memory).buffer.size(),
            image: if let ArgumentValue::Image(_, image) = argument { Some(shape(image)) } else { None },
        },
    };
    dispatch.arguments.iter().map(convert).collect()
}

fn shape(image: &ImageDescription) -> ImageShape {
    ImageShape {
        width: image.width,
        height: image.height,
        depth: image.depth,
        array_size: image.array_size,
        row_pitch: image.row_pitch,
        slice_pitch: image.slice_pitch,
        pixel_bytes: image.pixel_bytes,
        channel_order: image.channel_order,
        channel_type: image.channel_type,
    }
}
