//! Texture and surface objects. A `cudaArray` is device memory, which the headers lay out.

use super::Call;
use super::error::{Code, Status};
use crate::memory::BlockId;
use clscope::cl;
use clscope::compiler::builtins::Element;
use clscope::compiler::cuda::{AddressMode, TextureDescription};

pub struct Texture {
    object: cl::Memory,
    pub texels: BlockId,
    pub description: TextureDescription,
}

/// `kind` is a `cudaChannelFormatKind`.
fn channel(kind: u64, bits: u64) -> Option<Element> {
    let by_size = match kind {
        0 => [Some(Element::Char), Some(Element::Short), Some(Element::Int)],
        1 => [Some(Element::UChar), Some(Element::UShort), Some(Element::UInt)],
        2 => [None, Some(Element::Half), Some(Element::Float)],
        _ => return None,
    };
    by_size[[8, 16, 32].iter().position(|&size| size == bits)?]
}

impl Call<'_> {
    /// `fields` points to a `__clscope_texture_fields`.
    pub(super) fn create_texture(&mut self, to: u64, fields: u64) -> Status {
        let [address, row_pitch, slice_pitch, width, height, depth, channels, kind, bits, rest @ ..] =
            self.memory.words::<19>(fields)?;
        let [x, y, z, is_filtered, is_normalized, reads_normalized, border @ ..] = rest;
        self.memory.store(to, 8, 0)?;
        let texels = self.block_at(address).ok_or(Code::InvalidValue)?;
        let modes = [AddressMode::Wrap, AddressMode::Clamp, AddressMode::Mirror, AddressMode::Border];
        let narrow = |size: u64| u32::try_from(size).unwrap_or(u32::MAX);
        let description = TextureDescription {
            offset: address - self.memory[texels].address,
            extent: [width, height, depth].map(narrow),
            row_pitch: narrow(row_pitch),
            slice_pitch: narrow(slice_pitch),
            channels: channels as u8,
            channel: channel(kind, bits).ok_or(Code::InvalidChannelDescriptor)?,
            address_modes: [x, y, z].map(|mode| modes.get(mode as usize).copied().unwrap_or_default()),
            is_filtered: is_filtered != 0,
            has_normalized_coordinates: is_normalized != 0,
            reads_normalized: reads_normalized != 0,
            border: border.map(|bits| f64::from_bits(bits) as f32),
        };
        let buffer = self.buffer(texels)?;
        let object = self.runtime.create_texture_object(buffer, &description).map_err(|error| {
            self.memory.mistakes.warn(format!("no texture is made: {}", error.message));
            Code::InvalidValue
        })?;
        let handle = self.runtime.buffer_address(object, "")?;
        self.cuda.textures.insert(handle, Texture { object, texels, description });
        Ok(self.memory.store(to, 8, handle)?)
    }

    pub(super) fn destroy_texture(&mut self, handle: u64) -> Status {
        if handle != 0 {
            self.runtime.release_all(self.cuda.textures.remove(&handle).ok_or(Code::InvalidValue)?.object.0);
        }
        Ok(())
    }
}
