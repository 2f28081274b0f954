//! WGSL's textures and samplers, and the OpenCL images and samplers that stand for them in a launch.

use crate::builtins::{Element, ImageKind};
use crate::transfer::{Decode, Encode};

/// A binding that is no buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Handle {
    Texture(TextureType),
    Sampler { compares: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct TextureType {
    pub dimension: ViewDimension,
    /// The type of a component, as the shader sees it.
    pub texel: Element,
    pub class: TextureClass,
}

/// WebGPU's `GPUTextureViewDimension`. A cube's faces are six layers of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum ViewDimension {
    D1,
    D2,
    D2Array,
    Cube,
    CubeArray,
    D3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum TextureClass {
    Sampled {
        is_depth: bool,
    },
    /// Each of its [`SAMPLES`] samples is the image's pixel.
    Multisampled {
        is_depth: bool,
    },
    External,
    Storage(TexelFormat),
}

/// The samples in each texel of a multisampled texture. WebGPU has no other count.
pub const SAMPLES: u32 = 4;

/// A storage texture's format, as the image that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct TexelFormat {
    pub order: Order,
    pub channel: Channel,
    pub packing: Packing,
}

/// The `cl_channel_order`s that WebGPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[borsh(use_discriminant = false)]
pub enum Order {
    R = 0x10B0,
    Rg = 0x10B2,
    Rgba = 0x10B5,
    Bgra = 0x10B6,
    Depth = 0x10BD,
}

/// The `cl_channel_type`s that WebGPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[borsh(use_discriminant = false)]
pub enum Channel {
    Snorm8 = 0x10D0,
    Snorm16,
    Unorm8,
    Unorm16,
    Sint8 = 0x10D7,
    Sint16,
    Sint32,
    Uint8,
    Uint16,
    Uint32,
    Float16,
    Float32,
}

/// A format that OpenCL lacks. Its image holds each texel as raw 32-bit words. The library's `TEXTURE_*` macros have
/// these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Packing {
    None,
    Rgb10a2Unorm,
    Rgb10a2Uint,
    Rg11b10Ufloat,
    R64Uint,
}

impl TexelFormat {
    /// The format that WGSL calls `name`, such as `rgba8unorm`.
    pub fn named(name: &str) -> Option<Self> {
        use Channel::*;
        let packed = |order, packing| Some(Self { order, channel: Uint32, packing });
        let (order, channel) = match name {
            "rgb10a2unorm" => return packed(Order::R, Packing::Rgb10a2Unorm),
            "rgb10a2uint" => return packed(Order::R, Packing::Rgb10a2Uint),
            "rg11b10ufloat" => return packed(Order::R, Packing::Rg11b10Ufloat),
            "r64uint" => return packed(Order::Rg, Packing::R64Uint),
            _ => name.split_at(name.find(|letter: char| letter.is_ascii_digit())?),
        };
        let order = match order {
            "r" => Order::R,
            "rg" => Order::Rg,
            "rgba" => Order::Rgba,
            "bgra" => Order::Bgra,
            _ => return None,
        };
        let names = "8snorm 16snorm 8unorm 16unorm 8sint 16sint 32sint 8uint 16uint 32uint 16float 32float".split(' ');
        let channels =
            [Snorm8, Snorm16, Unorm8, Unorm16, Sint8, Sint16, Sint32, Uint8, Uint16, Uint32, Float16, Float32];
        let (_, channel) = names.zip(channels).find(|(name, _)| *name == channel)?;
        Some(Self { order, channel, packing: Packing::None })
    }
}

/// The type of the components that a shader reads from an image of this `cl_channel_type`.
pub fn texel_of(channel_type: u32) -> Element {
    let is_within = |first: Channel, last: Channel| (first as u32..=last as u32).contains(&channel_type);
    if is_within(Channel::Sint8, Channel::Sint32) {
        Element::Int
    } else if is_within(Channel::Uint8, Channel::Uint32) {
        Element::UInt
    } else {
        Element::Float
    }
}

impl TextureType {
    pub fn is_depth(self) -> bool {
        matches!(self.class, TextureClass::Sampled { is_depth: true } | TextureClass::Multisampled { is_depth: true })
    }

    pub fn is_cube(self) -> bool {
        matches!(self.dimension, ViewDimension::Cube | ViewDimension::CubeArray)
    }

    pub fn packing(self) -> Packing {
        if let TextureClass::Storage(format) = self.class { format.packing } else { Packing::None }
    }

    pub fn image_kind(self) -> ImageKind {
        match (self.dimension, self.is_depth()) {
            (ViewDimension::D1, _) => ImageKind::Image1d,
            (ViewDimension::D3, _) => ImageKind::Image3d,
            (ViewDimension::D2, false) => ImageKind::Image2d,
            (ViewDimension::D2, true) => ImageKind::Image2dDepth,
            (_, false) => ImageKind::Image2dArray,
            (_, true) => ImageKind::Image2dArrayDepth,
        }
    }

    /// The `cl_channel_order` and `cl_channel_type` of an image that suits. A storage texture takes no other.
    pub fn image_format(self) -> [u32; 2] {
        let channel = match (self.class, self.texel) {
            (TextureClass::Storage(format), _) => return [format.order as u32, format.channel as u32],
            (_, Element::Int) => Channel::Sint32,
            (_, Element::UInt) => Channel::Uint32,
            _ => Channel::Float32,
        };
        [if self.is_depth() { Order::Depth } else { Order::Rgba } as u32, channel as u32]
    }
}

/// A sampler's `CLK_*` bits, and above them what only WGSL's samplers have. The library reads these fields too.
///
/// | Bits | Hold |
/// |---|---|
/// | 6 | Whether it minifies with the other filter |
/// | 7 | Whether it blends two mip levels |
/// | 8 to 11, 12 to 15 | The `CLK_ADDRESS_*` of the second and third axes, or 0 for that of the first |
/// | 16 to 19 | 1 more than the comparison, or 0 |
/// | 20 to 25, 26 to 31 | In quarters: the least level of detail, and how far the greatest is below [`Self::MAX_LEVEL`] |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct SamplerBits(pub u32);

/// What a sampler reads outside its texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapping {
    Edge,
    Border,
    Repeat,
    Mirror,
}

impl SamplerBits {
    /// The bits that say how a sampler wraps. Without them it clamps to the edge.
    pub const ADDRESSING: u32 = 0xee0e;
    /// A comparison has a bit for each outcome that passes: the reference is less than the texel, equal, or greater.
    pub const LESS: u32 = 1;
    /// A level of detail that no texture has.
    pub const MAX_LEVEL: f32 = 15.75;

    pub fn is_linear(self) -> bool {
        self.0 & 0x20 != 0
    }

    pub fn minifies_linearly(self) -> bool {
        self.is_linear() != (self.0 & 0x40 != 0)
    }

    /// With a filter of its own for levels of detail above 0.
    pub fn minifying(self, is_linear: bool) -> Self {
        Self(self.0 | u32::from(is_linear != self.is_linear()) << 6)
    }

    pub fn blends_levels(self) -> bool {
        self.0 & 0x80 != 0
    }

    /// Whether it has anything that OpenCL's samplers lack.
    pub fn is_extended(self) -> bool {
        self.0 >> 6 != 0
    }

    /// For each axis.
    pub fn wrappings(self) -> [Wrapping; 3] {
        [0, 8, 12].map(|shift| match [self.0 >> shift & 0xe, self.0 & 0xe] {
            [4, _] | [0, 4] => Wrapping::Border,
            [6, _] | [0, 6] => Wrapping::Repeat,
            [8, _] | [0, 8] => Wrapping::Mirror,
            _ => Wrapping::Edge,
        })
    }

    pub fn comparison(self) -> Option<u32> {
        (self.0 >> 16 & 0xf).checked_sub(1)
    }

    /// The least and the greatest level of detail.
    pub fn level_range(self) -> [f32; 2] {
        [(self.0 >> 20 & 0x3f) as f32 / 4.0, Self::MAX_LEVEL - (self.0 >> 26) as f32 / 4.0]
    }

    /// `None` unless the levels are in order, and are whole quarters from 0 on.
    pub fn with_level_range(self, range: [f32; 2]) -> Option<Self> {
        let [least, greatest] = range.map(|level| level.min(Self::MAX_LEVEL));
        let bits = Self(self.0 | ((4.0 * least) as u32) << 20 | ((4.0 * (Self::MAX_LEVEL - greatest)) as u32) << 26);
        (least <= greatest && bits.level_range() == [least, greatest]).then_some(bits)
    }

    /// Sets fields that were 0.
    pub fn extended(self, [second, third]: [u32; 2], blends_levels: bool, comparison: Option<u32>) -> Self {
        Self(
            self.0
                | u32::from(blends_levels) << 7
                | second << 8
                | third << 12
                | comparison.map_or(0, |comparison| comparison + 1) << 16,
        )
    }
}
