//! Real textures and samplers, for WGSL that runs as written and for `mirrors`.
//!
//! An image lives in a buffer. A launch of WGSL copies it into a new texture, and back if the kernel may write it.

use wgpu::{BindingType, TextureFormat, TextureSampleType, TextureUsages, TextureViewDimension};

use super::Gpu;
use super::batch::Batch;
use super::transfer::{Rows, Transfers};
use clscope_backend::ImageDescription;
use clscope_compiler::builtins::{Access, Element};
use clscope_compiler::texture::*;

/// The formats with one, two and four channels. wgpu has no 16-bit normalised formats on the web.
const FORMATS: [(Channel, [TextureFormat; 3]); 10] = {
    use TextureFormat::*;
    [
        (Channel::Snorm8, [R8Snorm, Rg8Snorm, Rgba8Snorm]),
        (Channel::Unorm8, [R8Unorm, Rg8Unorm, Rgba8Unorm]),
        (Channel::Sint8, [R8Sint, Rg8Sint, Rgba8Sint]),
        (Channel::Sint16, [R16Sint, Rg16Sint, Rgba16Sint]),
        (Channel::Sint32, [R32Sint, Rg32Sint, Rgba32Sint]),
        (Channel::Uint8, [R8Uint, Rg8Uint, Rgba8Uint]),
        (Channel::Uint16, [R16Uint, Rg16Uint, Rgba16Uint]),
        (Channel::Uint32, [R32Uint, Rg32Uint, Rgba32Uint]),
        (Channel::Float16, [R16Float, Rg16Float, Rgba16Float]),
        (Channel::Float32, [R32Float, Rg32Float, Rgba32Float]),
    ]
};

/// `None` if there is no such format, or if no buffer can be copied to it, as to `depth32float`.
fn format_of(texture: TextureType, image: &ImageDescription) -> Option<TextureFormat> {
    let is =
        |order: Order, channel: Channel| [order as u32, channel as u32] == [image.channel_order, image.channel_type];
    match texture.packing() {
        Packing::Rgb10a2Unorm => Some(TextureFormat::Rgb10a2Unorm),
        Packing::Rgb10a2Uint => Some(TextureFormat::Rgb10a2Uint),
        Packing::Rg11b10Ufloat => Some(TextureFormat::Rg11b10Ufloat),
        Packing::R64Uint => None,
        Packing::None if is(Order::Bgra, Channel::Unorm8) => Some(TextureFormat::Bgra8Unorm),
        Packing::None if is(Order::Depth, Channel::Unorm16) => Some(TextureFormat::Depth16Unorm),
        Packing::None => FORMATS.iter().find_map(|&(channel, formats)| {
            Some(formats[[Order::R, Order::Rg, Order::Rgba].into_iter().position(|order| is(order, channel))?])
        }),
    }
}

pub fn view_dimension(texture: TextureType) -> TextureViewDimension {
    match texture.dimension {
        ViewDimension::D1 => TextureViewDimension::D1,
        ViewDimension::D2 => TextureViewDimension::D2,
        ViewDimension::D2Array => TextureViewDimension::D2Array,
        ViewDimension::Cube => TextureViewDimension::Cube,
        ViewDimension::CubeArray => TextureViewDimension::CubeArray,
        ViewDimension::D3 => TextureViewDimension::D3,
    }
}

/// How to bind `image` as `texture`, or why it cannot be. WebGPU itself tells whether it has a storage format.
pub fn binding_type(
    gpu: &Gpu,
    texture: TextureType,
    access: Access,
    image: &ImageDescription,
) -> Result<BindingType, &'static str> {
    let format =
        format_of(texture, image).ok_or("WebGPU cannot make a texture of this image's format from a buffer")?;
    let longest = match texture.dimension {
        ViewDimension::D1 => gpu.limits.max_texture_dimension_1d,
        ViewDimension::D3 => gpu.limits.max_texture_dimension_3d,
        _ => gpu.limits.max_texture_dimension_2d,
    };
    if image.width.max(image.height).max(image.depth) > longest
        || image.array_size > gpu.limits.max_texture_array_layers
    {
        return Err("the image is larger than the device's textures");
    }
    let view_dimension = view_dimension(texture);
    let sample_type = match (texture.class, texture.texel) {
        (TextureClass::Multisampled { .. } | TextureClass::External, _) => {
            return Err("WebGPU cannot make this kind of texture from a buffer");
        }
        (TextureClass::Storage(_), _) => {
            let access = match access {
                Access::ReadOnly => wgpu::StorageTextureAccess::ReadOnly,
                Access::WriteOnly => wgpu::StorageTextureAccess::WriteOnly,
                Access::ReadWrite => wgpu::StorageTextureAccess::ReadWrite,
            };
            return Ok(BindingType::StorageTexture { access, format, view_dimension });
        }
        (TextureClass::Sampled { is_depth: true }, _) => TextureSampleType::Depth,
        (_, Element::Int) => TextureSampleType::Sint,
        (_, Element::UInt) => TextureSampleType::Uint,
        _ => TextureSampleType::Float {
            filterable: image.channel_type != Channel::Float32 as u32
                || gpu.features.contains(wgpu::Features::FLOAT32_FILTERABLE),
        },
    };
    Ok(BindingType::Texture { sample_type, view_dimension, multisampled: false })
}

pub fn create_sampler(device: &wgpu::Device, bits: SamplerBits) -> wgpu::Sampler {
    use wgpu::CompareFunction::*;
    let [address_mode_u, address_mode_v, address_mode_w] = bits.wrappings().map(|wrapping| match wrapping {
        Wrapping::Repeat => wgpu::AddressMode::Repeat,
        Wrapping::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrapping::Edge | Wrapping::Border => wgpu::AddressMode::ClampToEdge,
    });
    let filter = |is_linear| if is_linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    let mipmap_filter =
        if bits.blends_levels() { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest };
    let [lod_min_clamp, lod_max_clamp] = bits.level_range();
    let comparisons = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mag_filter: filter(bits.is_linear()),
        min_filter: filter(bits.minifies_linearly()),
        mipmap_filter,
        lod_min_clamp,
        lod_max_clamp,
        compare: bits.comparison().map(|comparison| comparisons[comparison as usize]),
        ..Default::default()
    })
}

/// An image in its buffer, and the texture that stands for it.
pub struct Texture {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    image: ImageDescription,
    buffer: wgpu::Buffer,
}

impl Texture {
    /// [`binding_type`] must have accepted the image.
    pub fn new(device: &wgpu::Device, ty: TextureType, image: ImageDescription, buffer: &wgpu::Buffer) -> Self {
        let is_storage = matches!(ty.class, TextureClass::Storage(_));
        let usage = if is_storage { TextureUsages::STORAGE_BINDING } else { TextureUsages::TEXTURE_BINDING };
        let dimension = view_dimension(ty);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent([image.width, image.height, image.depth * image.array_size]),
            mip_level_count: image.levels,
            sample_count: 1,
            dimension: dimension.compatible_texture_dimension(),
            format: format_of(ty, &image).expect("its binding has a type"),
            usage: usage | TextureUsages::COPY_DST | TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() });
        Self { texture, view, image, buffer: buffer.clone() }
    }

    pub fn destroy_after(&self, batch: &mut Batch) {
        batch.destroy_texture_later(self.texture.clone());
    }

    /// Copies the image to the texture, or the texture `back`. WebGPU wants each row to start at a multiple of 256
    /// bytes, so rows pass through a buffer that spaces them so.
    pub fn copy(&self, batch: &mut Batch, transfers: &mut Transfers, back: bool) {
        let mut offset = 0;
        for (mip_level, size @ [width, rows, slices]) in (0..).zip(self.image.level_extents()) {
            let shape = [width * self.image.pixel_bytes, rows, slices].map(u64::from);
            let row_pitch = shape[0].next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT.into());
            let buffer = &batch.temporary(row_pitch * shape[1] * shape[2]);
            let packed = Rows { offset, ..Rows::packed(&self.buffer, shape) };
            let spaced = Rows::packed(buffer, [row_pitch, shape[1], shape[2]]);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(row_pitch as u32),
                rows_per_image: Some(rows),
            };
            let in_buffer = wgpu::TexelCopyBufferInfo { buffer, layout };
            let in_texture = wgpu::TexelCopyTextureInfo { mip_level, ..self.texture.as_image_copy() };
            if back {
                batch.encoder().copy_texture_to_buffer(in_texture, in_buffer, extent(size));
                transfers.copy_rows(batch, spaced, packed, shape);
            } else {
                transfers.copy_rows(batch, packed, spaced, shape);
                batch.encoder().copy_buffer_to_texture(in_buffer, in_texture, extent(size));
            }
            offset += shape.iter().product::<u64>();
        }
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}
