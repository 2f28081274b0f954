//! Keeps a texture beside each image that a translated shader filters.
//!
//! An image lives in a buffer. Its texture is copied from that before the first launch that samples it, and again after
//! anything that may have written the buffer.

use wgpu::{BindingType, SamplerBindingType, TextureSampleType};

use super::Gpu;
use super::batch::Batch;
use super::memory::Memories;
use super::objects::Slot;
use super::textures::{Texture, binding_type, view_dimension};
use super::transfer::Transfers;
use clscope_backend::{ArgumentValue, Dispatch, ImageDescription, MemoryId, MemoryRange};
use clscope_compiler::builtins::{Access, Element, ImageKind};
use clscope_compiler::kernel::ArgumentKind;
use clscope_compiler::texture::{TextureClass, TextureType, ViewDimension, texel_of};
use clscope_compiler::wgsl_out::{SampledImage, Shader};

const FILTERABLE: TextureSampleType = TextureSampleType::Float { filterable: true };

struct Mirror {
    source: (MemoryId, ImageDescription, usize),
    texture: Texture,
    is_current: bool,
}

#[derive(Default)]
pub struct Mirrors(Vec<Mirror>);

fn texture_type(dimensions: usize) -> TextureType {
    let dimension = if dimensions == 3 { ViewDimension::D3 } else { ViewDimension::D2 };
    TextureType { dimension, class: TextureClass::Sampled { is_depth: false }, texel: Element::Float }
}

/// Whether an argument is an image that is only read, and that this device can make a texture of and filter.
pub fn is_filterable(gpu: &Gpu, kind: ArgumentKind, range: &MemoryRange, image: &ImageDescription) -> bool {
    let ArgumentKind::Image { kind: kind @ (ImageKind::Image2d | ImageKind::Image3d), access: Access::ReadOnly } = kind
    else {
        return false;
    };
    let is_packed = range.offset == 0
        && image.row_pitch == image.width * image.pixel_bytes
        && (image.depth == 1 || image.slice_pitch == image.row_pitch * image.height);
    let binding = binding_type(gpu, texture_type(kind.dimensions().into()), Access::ReadOnly, image);
    is_packed
        && texel_of(image.channel_type) == Element::Float
        && matches!(binding, Ok(BindingType::Texture { sample_type: FILTERABLE, .. }))
}

/// The slots of a shader's textures and samplers, which follow those of its buffers.
pub fn slots(shader: &Shader) -> impl Iterator<Item = Slot> {
    let types = shader.textures.iter().flat_map(|image| {
        let view_dimension = view_dimension(texture_type(image.dimensions));
        let texture = BindingType::Texture { sample_type: FILTERABLE, view_dimension, multisampled: false };
        [texture, BindingType::Sampler(SamplerBindingType::Filtering)]
    });
    (shader.bindings.entries.len() as u32..).zip(types).map(|(binding, ty)| Slot { group: 0, binding, ty })
}

impl Mirrors {
    /// The texture of a sampled image, with the image's contents as they are at this point of the batch.
    pub fn current(
        &mut self,
        (batch, transfers): (&mut Batch, &mut Transfers),
        memories: &Memories,
        dispatch: &Dispatch,
        sampled: &SampledImage,
    ) -> wgpu::TextureView {
        let ArgumentValue::Image(range, image) = dispatch.arguments[sampled.argument] else {
            unreachable!("only an image is filterable")
        };
        let (source, memory) = ((range.memory, image, sampled.dimensions), memories.valid(range.memory));
        let position = self.0.iter().position(|mirror| mirror.source == source).unwrap_or_else(|| {
            let texture = Texture::new(&batch.gpu.device, texture_type(sampled.dimensions), image, &memory.buffer);
            self.0.push(Mirror { source, texture, is_current: false });
            self.0.len() - 1
        });
        let mirror = &mut self.0[position];
        // The application may write a buffer that it has been given at any time.
        if !std::mem::replace(&mut mirror.is_current, true) || memory.is_shared() {
            mirror.texture.copy(batch, transfers, false);
        }
        mirror.texture.view.clone()
    }

    pub fn note_write(&mut self, memory: MemoryId) {
        self.0.iter_mut().filter(|mirror| mirror.source.0 == memory).for_each(|mirror| mirror.is_current = false);
    }

    /// Notes all that a launch may write.
    pub fn note_launch(&mut self, dispatch: &Dispatch) {
        for (argument, value) in dispatch.declaration().arguments.iter().zip(&dispatch.arguments) {
            if let Some(range) = value.memory_range()
                && !matches!(argument.kind, ArgumentKind::Image { access: Access::ReadOnly, .. })
            {
                self.note_write(range.memory);
            }
        }
    }

    pub fn free(&mut self, memory: MemoryId, batch: &mut Batch) {
        self.0
            .extract_if(.., |mirror| mirror.source.0 == memory)
            .for_each(|mirror| mirror.texture.destroy_after(batch));
    }
}
