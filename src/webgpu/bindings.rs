//! Gives a pipeline's bindings their buffers, textures and samplers.

use wgpu::{BindingType, BufferBindingType};

use super::as_written::IMMEDIATE_OFFSET;
use super::batch::{Batch, WORD};
use super::launch::Prepared;
use super::memory::Memories;
use super::objects::{Bound, Given, Slot, create_bind_group};
use super::textures::{Texture, create_sampler};
use clscope_backend::{ArgumentValue, Dispatch, Failure, FailureKind, ImageDescription, MemoryRange};
use clscope_compiler::texture::SamplerBits;
use clscope_compiler::wgsl_out::{self, ImageShape, PackedPart, Resource, SPLIT_UNIFORM_BYTES};

/// The size of a struct in the uniform address space is rounded up to this.
pub const UNIFORM_MULTIPLE: u64 = 16;

/// The bind groups of one launch.
pub struct Bindings {
    pub groups: Vec<wgpu::BindGroup>,
    pub write_backs: Vec<WriteBack>,
    /// Each texture, and whether the kernel may write it.
    pub textures: Vec<(Texture, bool)>,
    /// Later launches can use them too, since nothing was made for this launch alone.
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
        let bindings =
            Bindings { groups: Vec::new(), write_backs: Vec::new(), textures: Vec::new(), is_reusable: true };
        Self { batch, memories, dispatch, bindings }
    }

    /// `mirrors` has the texture of each image that a translated shader samples.
    pub fn bind(mut self, prepared: &Prepared, mirrors: &[wgpu::TextureView]) -> Result<Bindings, Failure> {
        let pipeline = &prepared.pipeline;
        let mut groups: Vec<Vec<_>> = pipeline.objects.layouts.iter().map(|_| Vec::new()).collect();
        for (index, slot) in pipeline.slots.iter().enumerate() {
            let given = match &pipeline.shader {
                Some(shader) => match index.checked_sub(shader.bindings.entries.len()) {
                    None => Given::Buffer(self.bind_resource(&shader.bindings.entries[index].resource, prepared)?),
                    Some(past) if past.is_multiple_of(2) => Given::Texture(mirrors[past / 2].clone()),
                    Some(past) => Given::Sampler(create_sampler(
                        &self.batch.gpu.device,
                        SamplerBits(shader.textures[past / 2].sampler),
                    )),
                },
                None => self.bind_as_written(slot, index)?,
            };
            groups[slot.group as usize].push((slot.binding, given));
        }
        let create = |(layout, bound): (_, &Vec<_>)| create_bind_group(&self.batch.gpu.device, layout, bound);
        self.bindings.groups = pipeline.objects.layouts.iter().zip(&groups).map(create).collect();
        Ok(self.bindings)
    }

    fn bind_resource(&mut self, resource: &Resource, prepared: &Prepared) -> Result<Bound, Failure> {
        let pipeline = &prepared.pipeline;
        let required = |buffer: &Option<wgpu::Buffer>| buffer.clone().expect("made with the pipeline");
        let buffer = match resource {
            Resource::Uniforms { size, .. } => return self.bind_uniforms((*size).into()),
            Resource::Buffer { arguments } => self.buffer(arguments[0]).clone(),
            Resource::Packed { parts } => self.pack(parts)?,
            Resource::Constants { .. } => required(&pipeline.constants),
            Resource::Printf { .. } => required(&prepared.printf),
            Resource::Scratch { .. } => required(&prepared.scratch),
        };
        Ok(Bound::whole(&buffer))
    }

    fn bind_uniforms(&self, size: u64) -> Result<Bound, Failure> {
        let gpu = &self.batch.gpu;
        let limit = gpu.limits.max_uniform_buffer_binding_size.min(gpu.uniforms.size());
        if size > limit {
            let message = format!(
                "the arguments that are passed by value take {size} bytes, and the device has room for {limit}; \
                 pass large ones in a `constant` buffer"
            );
            return Err(Failure::new(FailureKind::Resources, message));
        }
        Ok(Bound::start(&gpu.uniforms, size))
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
            self.substitute(&packed, start, Bound::whole(self.buffer(part.arguments[0])), part.written);
        }
        Ok(packed)
    }

    /// Binds an argument of a WGSL kernel, or after the last of those, the uniform of a split launch.
    fn bind_as_written(&mut self, slot: &Slot, argument: usize) -> Result<Given, Failure> {
        Ok(match (self.dispatch.arguments.get(argument), slot.ty) {
            (None, _) => Given::Buffer(self.bind_uniforms(SPLIT_UNIFORM_BYTES)?),
            (Some(ArgumentValue::Bytes(bytes)), _) => {
                let size = (bytes.len() as u64).next_multiple_of(UNIFORM_MULTIPLE);
                Given::Buffer(Bound { offset: IMMEDIATE_OFFSET as u64, ..self.bind_uniforms(size)? })
            }
            (Some(&ArgumentValue::Sampler(bits)), _) => {
                Given::Sampler(create_sampler(&self.batch.gpu.device, SamplerBits(bits)))
            }
            (Some(&ArgumentValue::Image(_, image)), ty) => {
                let declared = self.dispatch.declaration().arguments[argument].texture().expect("it takes an image");
                let buffer = self.buffer(argument);
                let texture = Texture::new(&self.batch.gpu.device, declared, image, buffer);
                texture.destroy_after(self.batch);
                let is_written = matches!(ty, BindingType::StorageTexture { access, .. } if access != wgpu::StorageTextureAccess::ReadOnly);
                let view = texture.view.clone();
                self.bindings.textures.push((texture, is_written));
                self.bindings.is_reusable = false;
                Given::Texture(view)
            }
            (_, BindingType::Buffer { ty, .. }) => Given::Buffer(self.bind_buffer(ty, argument)),
            _ => unreachable!("the slot was made for this argument"),
        })
    }

    /// A storage binding has exactly the argument's size, since `arrayLength` reveals it.
    fn bind_buffer(&mut self, ty: BufferBindingType, argument: usize) -> Bound {
        let (&MemoryRange { offset, size, .. }, buffer) = (self.range(argument), self.buffer(argument).clone());
        let limits = &self.batch.gpu.limits;
        let (size, alignment) = match ty {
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
        let bound = Bound { buffer, offset, size };
        if offset.is_multiple_of(alignment.into()) {
            return bound;
        }
        // OpenCL lets a sub-buffer start at any 128 bytes, and WebGPU's default for a binding is 256.
        let temporary = self.batch.temporary(size);
        self.substitute(&temporary, 0, bound, ty == BufferBindingType::Storage { read_only: false });
        Bound::start(&temporary, size)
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
        levels: image.levels,
        row_pitch: image.row_pitch,
        slice_pitch: image.slice_pitch,
        pixel_bytes: image.pixel_bytes,
        channel_order: image.channel_order,
        channel_type: image.channel_type,
    }
}
