//! Image formats: which exist, and how a colour is packed (OpenCL 3.0 API, section 5.3.1.1; OpenCL C, section 8.3).

use serde::Serialize;

use crate::enumerants::*;
use crate::error::Result;
use crate::number::{Number, Scalar};
use crate::{error, require};

/// How an image stores its pixels, as OpenCL's `cl_image_format` says it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ImageFormat {
    /// The channels of a pixel, as a constant such as `RGBA`.
    #[serde(rename = "channelOrder")]
    pub order: u32,
    /// The type of each channel, as a constant such as `UNORM_INT8`.
    #[serde(rename = "channelType")]
    pub data_type: u32,
}

/// The types that an order can have.
#[derive(Clone, Copy)]
enum Types {
    Any,
    Fractional,
    Bytes,
    Packed,
    Only(&'static [u32]),
}

/// Each order, the components of an RGBA colour that its channels hold, and its types.
const ORDERS: [(u32, &[usize], Types); 19] = [
    (R, &[0], Types::Any),
    (A, &[3], Types::Any),
    (RG, &[0, 1], Types::Any),
    (RA, &[0, 3], Types::Any),
    (RGB, &[0, 1, 2], Types::Packed),
    (RGBA, &[0, 1, 2, 3], Types::Any),
    (BGRA, &[2, 1, 0, 3], Types::Bytes),
    (ARGB, &[3, 0, 1, 2], Types::Bytes),
    (ABGR, &[3, 2, 1, 0], Types::Bytes),
    (INTENSITY, &[0], Types::Fractional),
    (LUMINANCE, &[0], Types::Fractional),
    (DEPTH, &[0], Types::Only(&[UNORM_INT16, FLOAT])),
    (Rx, &[0], Types::Any),
    (RGx, &[0, 1], Types::Any),
    (RGBx, &[0, 1, 2], Types::Packed),
    (sRGB, &[0, 1, 2], Types::Only(&[UNORM_INT8])),
    (sRGBx, &[0, 1, 2, 3], Types::Only(&[UNORM_INT8])),
    (sRGBA, &[0, 1, 2, 3], Types::Only(&[UNORM_INT8])),
    (sBGRA, &[2, 1, 0, 3], Types::Only(&[UNORM_INT8])),
];

/// Legal orders that kernels cannot read here.
const UNSUPPORTED_ORDERS: [u32; 7] = [Rx, RGx, RGBx, sRGB, sRGBx, sRGBA, sBGRA];

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Unorm,
    Snorm,
    Integer,
    Float,
    /// Red, green and blue, normalised, in one word: their widths, from the high bits down.
    Packed([u32; 3]),
}

/// Each channel type, what holds one channel (or a packed pixel), and how.
const TYPES: [(u32, Scalar, Encoding); 15] = [
    (SNORM_INT8, Scalar::Char, Encoding::Snorm),
    (SNORM_INT16, Scalar::Short, Encoding::Snorm),
    (UNORM_INT8, Scalar::UChar, Encoding::Unorm),
    (UNORM_INT16, Scalar::UShort, Encoding::Unorm),
    (UNORM_SHORT_565, Scalar::UShort, Encoding::Packed([5, 6, 5])),
    (UNORM_SHORT_555, Scalar::UShort, Encoding::Packed([5, 5, 5])),
    (UNORM_INT_101010, Scalar::UInt, Encoding::Packed([10, 10, 10])),
    (SIGNED_INT8, Scalar::Char, Encoding::Integer),
    (SIGNED_INT16, Scalar::Short, Encoding::Integer),
    (SIGNED_INT32, Scalar::Int, Encoding::Integer),
    (UNSIGNED_INT8, Scalar::UChar, Encoding::Integer),
    (UNSIGNED_INT16, Scalar::UShort, Encoding::Integer),
    (UNSIGNED_INT32, Scalar::UInt, Encoding::Integer),
    (HALF_FLOAT, Scalar::Half, Encoding::Float),
    (FLOAT, Scalar::Float, Encoding::Float),
];

/// A format that has been found legal and supported.
#[derive(Clone, Copy)]
pub struct PixelLayout {
    components: &'static [usize],
    /// The type of one channel, or of a whole packed pixel.
    pub scalar: Scalar,
    encoding: Encoding,
}

impl ImageFormat {
    pub(crate) fn supported() -> impl Iterator<Item = Self> {
        let formats =
            ORDERS.iter().flat_map(|&(order, ..)| TYPES.iter().map(move |&(data_type, ..)| Self { order, data_type }));
        formats.filter(|format| format.layout().is_ok())
    }

    pub fn layout(self) -> Result<PixelLayout> {
        let invalid =
            |what: &str, value| error!(INVALID_IMAGE_FORMAT_DESCRIPTOR, "{} is not a channel {what}", spell(value));
        let unsupported = || {
            error!(IMAGE_FORMAT_NOT_SUPPORTED, "clscope has no images of {self}; ask for the supported image formats")
        };
        if self == (Self { order: RGBA, data_type: UNORM_INT_101010_2 }) {
            return Err(unsupported());
        }
        let &(_, components, types) =
            ORDERS.iter().find(|row| row.0 == self.order).ok_or_else(|| invalid("order", self.order))?;
        let &(_, scalar, encoding) =
            TYPES.iter().find(|row| row.0 == self.data_type).ok_or_else(|| invalid("type", self.data_type))?;
        let is_legal = match (types, encoding) {
            (_, Encoding::Packed(_)) | (Types::Packed, _) => {
                matches!((types, encoding), (Types::Packed, Encoding::Packed(_)))
            }
            (Types::Any, _) => true,
            (Types::Fractional, _) => encoding != Encoding::Integer,
            (Types::Bytes, _) => scalar.size() == 1,
            (Types::Only(types), _) => types.contains(&self.data_type),
        };
        require!(is_legal, INVALID_IMAGE_FORMAT_DESCRIPTOR, "OpenCL has no format {self}");
        if UNSUPPORTED_ORDERS.contains(&self.order) {
            return Err(unsupported());
        }
        Ok(PixelLayout { components, scalar, encoding })
    }
}

impl std::fmt::Display for ImageFormat {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} with {}", spell(self.order), spell(self.data_type))
    }
}

impl PixelLayout {
    /// The bytes of a pixel.
    pub fn size(self) -> u64 {
        let words = if let Encoding::Packed(_) = self.encoding { 1 } else { self.components.len() };
        (words * self.scalar.size()) as u64
    }

    /// The type of the components of a fill colour.
    pub fn color_type(self) -> Scalar {
        match (self.encoding, self.scalar) {
            (Encoding::Integer, Scalar::Char | Scalar::Short | Scalar::Int) => Scalar::Int,
            (Encoding::Integer, _) => Scalar::UInt,
            _ => Scalar::Float,
        }
    }

    /// The pixel that `write_image*` would store for an RGBA colour.
    pub(crate) fn pack(self, color: [f64; 4]) -> Vec<u8> {
        let scaled = |value: f64, least: f64, bits: u32| {
            let largest = ((1_u32 << bits) - 1) as f32;
            if value.is_nan() { 0.0 } else { f64::from((value.clamp(least, 1.0) as f32 * largest).round_ties_even()) }
        };
        let bits = 8 * self.scalar.size() as u32;
        let channels = self.components.iter().map(|component| color[*component]);
        let words: Vec<f64> = match self.encoding {
            Encoding::Unorm => channels.map(|value| scaled(value, 0.0, bits)).collect(),
            Encoding::Snorm => channels.map(|value| scaled(value, -1.0, bits - 1)).collect(),
            Encoding::Float => channels.collect(),
            Encoding::Integer => {
                let values = (1_u64 << bits) as f64;
                let least = if self.color_type() == Scalar::Int { -values / 2.0 } else { 0.0 };
                channels.map(|value| value.trunc().clamp(least, least + values - 1.0)).collect()
            }
            Encoding::Packed(widths) => {
                let append = |word: f64, (value, bits)| word * f64::from(1_u32 << bits) + scaled(value, 0.0, bits);
                vec![channels.zip(widths).fold(0.0, append)]
            }
        };
        let mut pixel = Vec::new();
        words.into_iter().for_each(|word| self.scalar.encode_wrapping(Number::Float(word), &mut pixel));
        pixel
    }
}
