//! How a launch spells images and samplers.

use serde::{Deserialize, Serialize};

use crate::cl::constants::{self, *};
use crate::cl::{ImageFormat, ImageShape};

/// Each kind, its type, and what the items of its `size` are.
const KINDS: [(&str, u32, &[&str]); 6] = [
    ("1d", MEM_OBJECT_IMAGE1D, &["width"]),
    ("1d-buffer", MEM_OBJECT_IMAGE1D_BUFFER, &["width"]),
    ("1d-array", MEM_OBJECT_IMAGE1D_ARRAY, &["width", "layers"]),
    ("2d", MEM_OBJECT_IMAGE2D, &["width", "height"]),
    ("2d-array", MEM_OBJECT_IMAGE2D_ARRAY, &["width", "height", "layers"]),
    ("3d", MEM_OBJECT_IMAGE3D, &["width", "height", "depth"]),
];

#[derive(Debug)]
pub(super) struct ImageSpec {
    pub shape: ImageShape,
    pub format: ImageFormat,
    /// The number of pixels, or `u64::MAX` if that overflows.
    pub pixels: u64,
}

impl ImageSpec {
    pub fn new(
        kind: &str,
        size: Option<Vec<u64>>,
        order: Option<String>,
        channel_type: Option<String>,
    ) -> Result<Self, String> {
        let Some(&(_, image_type, axes)) = KINDS.iter().find(|row| row.0 == kind) else {
            return Err(format!("`image` is one of {}, not {kind}", KINDS.map(|row| row.0).join(", ")));
        };
        let size = size.filter(|size| size.len() == axes.len());
        let size = size.ok_or_else(|| format!("a {kind} image needs a `size` of [{}]", axes.join(", ")))?;
        let along = |axis: &str| axes.iter().position(|name| *name == axis).map_or(0, |index| size[index]);
        let [width, height, depth, array_size] = ["width", "height", "depth", "layers"].map(along);
        Ok(Self {
            shape: ImageShape { image_type, width, height, depth, array_size, ..ImageShape::default() },
            format: ImageFormat {
                order: constant("order", order, RGBA)?,
                data_type: constant("type", channel_type, FLOAT)?,
            },
            pixels: size.iter().copied().fold(1, u64::saturating_mul),
        })
    }
}

/// A constant by its name, with or without `CL_`.
fn constant(key: &str, name: Option<String>, default: u32) -> Result<u32, String> {
    let Some(name) = name else { return Ok(default) };
    let bare = name.strip_prefix("CL_").unwrap_or(&name);
    let found = constants::NAMED.iter().find(|(known, _)| known["CL_".len()..].eq_ignore_ascii_case(bare));
    found
        .map(|(_, value)| *value as u32)
        .ok_or_else(|| format!("{name} is not a channel `{key}`, such as {}", spell(default)))
}

/// How a sampler reads an image.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SamplerSettings"))]
#[serde(default, deny_unknown_fields, expecting = "an object with any of `normalized`, `addressing` and `filter`")]
pub struct SamplerSpec {
    /// Whether coordinates run from 0 to 1 instead of counting pixels. The default is false.
    #[cfg_attr(feature = "typescript", ts(as = "Option<bool>", optional))]
    pub normalized: bool,
    /// The default is `clamp-to-edge`.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Addressing>", optional))]
    pub addressing: Addressing,
    /// The default is `nearest`.
    #[cfg_attr(feature = "typescript", ts(as = "Option<Filter>", optional))]
    pub filter: Filter,
}

/// What a sampler reads at coordinates outside the image.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SamplerAddressing"))]
#[serde(rename_all = "kebab-case")]
#[repr(u32)]
pub enum Addressing {
    None = ADDRESS_NONE,
    #[default]
    ClampToEdge = ADDRESS_CLAMP_TO_EDGE,
    Clamp = ADDRESS_CLAMP,
    Repeat = ADDRESS_REPEAT,
    MirroredRepeat = ADDRESS_MIRRORED_REPEAT,
}

/// Whether a sampler takes the nearest pixel or blends the neighbouring ones.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SamplerFilter"))]
#[serde(rename_all = "kebab-case")]
#[repr(u32)]
pub enum Filter {
    #[default]
    Nearest = FILTER_NEAREST,
    Linear = FILTER_LINEAR,
}
