//! How a launch spells images and samplers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::argument::NewMemory;
use super::given::{Attachment, Given, Path};
use super::values::{Description, array_of, product};
use crate::cl::constants::{self, *};
use crate::cl::{Error, ImageFormat, ImageShape, Scalar};
use crate::compiler::builtins::{Element, ImageKind};
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind, DataType};
use crate::compiler::texture::{TextureClass, texel_of};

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
pub(crate) struct ImageSpec {
    pub shape: ImageShape,
    pub format: ImageFormat,
    /// Mip levels. The contents have them all, and the result the first.
    pub levels: u32,
    pub first_level_bytes: u64,
    /// For an image that is given by name: its rows, pixels and channels as arrays, which give the result its `shape`.
    pub result_type: Option<Arc<DataType>>,
}

impl ImageSpec {
    /// The keys that may go with `image`.
    pub const KEYS: &[&str] = &["size", "shape", "order", "type", "levels", "data", "fill", "seed", "range"];

    /// What `given` leaves out follows from the `parameter`, if that is known, and from the `shape` and type of its data.
    pub fn declare<'a>(given: &'a Given, parameter: Option<&Parameter>, path: Path) -> Result<NewMemory<'a>, Error> {
        let kind =
            parameter.and_then(|it| if let ArgumentKind::Image { kind, .. } = it.kind { Some(kind) } else { None });
        let stated: Option<String> = given.read("image", path)?;
        if stated.is_none() {
            given.check_keys(Self::KEYS, path)?;
        }
        let name = stated.as_deref().or(kind.map(kind_name)).unwrap_or_default();
        let Some(&(_, image_type, axes)) = KINDS.iter().find(|row| row.0 == name) else {
            return Err(path.error(format!("`image` is one of {}, not {name}", KINDS.map(|row| row.0).join(", "))));
        };
        let data_shape: Option<Vec<u64>> = given.read("shape", path)?;
        let split = data_shape.as_ref().and_then(|shape| shape.split_at_checked(axes.len()));
        let size = given.read("size", path)?.or(split.map(|(sides, _)| sides.iter().rev().copied().collect()));
        let size: Vec<u64> = size
            .filter(|size: &Vec<u64>| size.len() == axes.len())
            .ok_or_else(|| path.error(format!("a {name} image needs a `size` of [{}]", axes.join(", "))))?;
        let along = |axis: &str| axes.iter().position(|name| *name == axis).map_or(0, |index| size[index]);
        let [width, height, depth, array_size] = ["width", "height", "depth", "layers"].map(along);
        let shape = ImageShape { image_type, width, height, depth, array_size, ..ImageShape::default() };

        let order = match split.map(|(_, channels)| product(channels)) {
            _ if kind.is_some_and(ImageKind::is_depth) => DEPTH,
            Some(1) => R,
            Some(2) => RG,
            _ => RGBA,
        };
        let data_type =
            given.get("data").filter(|_| stated.is_none() || data_shape.is_some()).map_or(FLOAT, channel_type);
        // A WGSL texture decides what it can. A sampled one of floats takes many formats.
        let [order, data_type] = match parameter.and_then(Parameter::texture) {
            Some(texture) if matches!(texture.class, TextureClass::Storage(_)) => texture.image_format(),
            Some(texture) if texel_of(data_type) != texture.texel => [
                order,
                if (data_type, texture.texel) == (UNORM_INT8, Element::UInt) {
                    UNSIGNED_INT8
                } else {
                    texture.image_format()[1]
                },
            ],
            _ => [order, data_type],
        };
        let format = ImageFormat {
            order: constant("order", given.read("order", path)?, order).map_err(|problem| path.error(problem))?,
            data_type: constant("type", given.read("type", path)?, data_type).map_err(|problem| path.error(problem))?,
        };
        let pixel = format.layout().map_err(|error| error.within(&format!("`{path}`")))?;
        let mut nesting: Vec<u64> = size.iter().rev().copied().collect();
        nesting.push(pixel.size() / pixel.scalar.size() as u64);
        if let Some((sides, channels)) = split.filter(|(sides, rest)| [sides, &[product(rest)][..]].concat() != nesting)
        {
            return Err(path
                .key("shape")
                .error(format!("it is {:?}, and the image has {nesting:?}", [sides, channels].concat())));
        }
        let inner: Vec<u32> = nesting[1..].iter().map(|&length| length.try_into().unwrap_or(u32::MAX)).collect();
        let levels = given.read("levels", path)?.unwrap_or(1);
        let longest = if axes.contains(&"height") { width.max(height).max(depth).max(1) } else { 1 };
        if !(1..=longest.ilog2() + 1).contains(&levels) {
            return Err(path
                .key("levels")
                .error(format!("this image can have 1 to {} mip levels", longest.ilog2() + 1)));
        }
        let bytes_at = |level: u32| {
            let halved = |(&side, &axis): (&u64, &&str)| {
                if axis == "layers" || side == 0 { side } else { (side >> level).max(1) }
            };
            size.iter().zip(axes).map(halved).fold(pixel.size(), u64::saturating_mul)
        };
        let result_type = parameter.map(|_| array_of(pixel.scalar, &inner));
        Ok(NewMemory {
            ty: array_of(pixel.scalar, &[]),
            is_typed: stated.is_some(),
            size: (0..levels).map(bytes_at).fold(0, u64::saturating_add),
            contents: Description::from_keys(given, path)?.without_shape(),
            image: Some(Self { shape, format, levels, first_level_bytes: bytes_at(0), result_type }),
        })
    }

    /// The size in pixels along the axes that the image has, and 1 along the rest.
    pub fn region(&self) -> [u64; 3] {
        let ImageShape { width, height, depth, array_size, .. } = self.shape;
        let mut sizes = [width, height, depth, array_size].into_iter().filter(|size| *size > 0);
        std::array::from_fn(|_| sizes.next().unwrap_or(1))
    }
}

/// What `image` is for a parameter of this kind.
pub(crate) fn kind_name(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::Image1d => "1d",
        ImageKind::Image1dBuffer => "1d-buffer",
        ImageKind::Image1dArray => "1d-array",
        ImageKind::Image2d | ImageKind::Image2dDepth => "2d",
        ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => "2d-array",
        ImageKind::Image3d => "3d",
    }
}

/// The channel type that suits a typed array. Small unsigned integers are what photos hold.
fn channel_type(data: &Given) -> u32 {
    let Given::Attached(Attachment { element: Some(element), .. }) = data else { return FLOAT };
    match element {
        Scalar::UChar => UNORM_INT8,
        Scalar::UShort => UNORM_INT16,
        Scalar::Char => SIGNED_INT8,
        Scalar::Short => SIGNED_INT16,
        Scalar::Int => SIGNED_INT32,
        Scalar::UInt => UNSIGNED_INT32,
        _ => FLOAT,
    }
}

/// The name of a channel order or type, as a launch spells it.
pub(crate) fn constant_name(code: u32) -> String {
    spell(code).replacen("CL_", "", 1)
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
#[serde(default, deny_unknown_fields, expecting = "an object with keys such as `addressing` and `filter`")]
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
    /// Only for WGSL: the addressing along the second axis, if it differs.
    #[serde(rename = "addressingV", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub addressing_v: Option<Addressing>,
    /// Only for WGSL: the addressing along the third axis, if it differs.
    #[serde(rename = "addressingW", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub addressing_w: Option<Addressing>,
    /// Only for WGSL: the filter at levels of detail above 0, if it differs.
    #[serde(rename = "minFilter", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub min_filter: Option<Filter>,
    /// Only for WGSL: the filter between mip levels. The default is `nearest`.
    #[serde(rename = "mipmapFilter", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub mipmap_filter: Option<Filter>,
    /// Only for WGSL: the least level of detail, a multiple of 0.25. The default is 0.
    #[serde(rename = "lodMinClamp", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub lod_min_clamp: Option<f32>,
    /// Only for WGSL: the greatest level of detail, a multiple of 0.25. By default there is none.
    #[serde(rename = "lodMaxClamp", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub lod_max_clamp: Option<f32>,
    /// Only for WGSL's `sampler_comparison`. The default is `less`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub compare: Option<Comparison>,
}

/// How a reference must compare with a texel of a depth texture to pass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SamplerComparison"))]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    // In the order of their numbers in `SamplerBits`.
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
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
