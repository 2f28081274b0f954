//! The result of a translation, and the description of its interface.
//!
//! [`Bindings`] is a stored format: it says enough to run the shader without clscope.

use std::sync::Arc;

use serde::Serialize;

use super::Regrouping;
use crate::diagnostic::Diagnostic;
use crate::ir::Printf;
use crate::source::Span;

pub const BINDINGS_VERSION: u32 = 1;
/// A shader that uses the adapter's sub-groups starts with these.
pub const SUB_GROUP_DIRECTIVES: [&str; 2] = ["enable subgroups;", "diagnostic(off, subgroup_uniformity);"];

/// One kernel as a WGSL module.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Shader {
    /// The module's text.
    pub wgsl: String,
    /// The name of its compute entry point.
    pub entry_point: String,
    pub bindings: Bindings,
    /// The source of each line of `wgsl`, or [`Span::NONE`].
    #[serde(skip)]
    pub line_spans: Vec<Span>,
    /// The calls that the records in the printf buffer name by index.
    #[serde(skip)]
    pub printf_calls: Vec<(Arc<Printf>, Span)>,
    /// Warnings about anything that makes the shader much slower than the kernel is on a native driver.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
    /// Each has two bindings after those of `bindings`: the texture, and its sampler.
    #[serde(skip)]
    pub textures: Vec<SampledImage>,
    #[serde(skip)]
    pub regrouping: Regrouping,
}

/// An image argument that a shader reads as a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampledImage {
    pub argument: usize,
    /// 2 or 3.
    pub dimensions: usize,
    /// The sampler's `CLK_*` bits.
    pub sampler: u32,
}

impl Shader {
    /// The source of a line of `wgsl`, which counts from 1.
    pub fn span_of_line(&self, line: usize) -> Option<Span> {
        self.line_spans.get(line.checked_sub(1)?).copied().filter(|span| !span.is_none())
    }
}

/// All that it takes to run an emitted shader without clscope.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Bindings {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    /// The shader's work-group size, with the overrides at their defaults.
    pub workgroup_size: [u32; 3],
    /// The work-group memory that WebGPU counts, with the overrides at their defaults.
    pub workgroup_bytes: u32,
    /// The WebGPU features that the device needs.
    pub features: Vec<&'static str>,
    /// The pipeline constants that the shader declares.
    pub overrides: Vec<Override>,
    /// The shader's bindings. It uses them all, so they suit `layout: "auto"`. An argument that the kernel never reads
    /// or writes through has no binding.
    pub entries: Vec<Entry>,
}

/// A pipeline constant for a size that was not known at translation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ShaderOverride"))]
pub struct Override {
    pub name: String,
    pub default: u32,
    #[serde(flatten)]
    pub meaning: OverrideMeaning,
}

/// What a pipeline constant sets: the local size in one dimension, or the bytes of a `local` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum OverrideMeaning {
    LocalSize {
        dimension: u8,
    },
    /// The bytes of a `local` argument.
    LocalBytes {
        argument: usize,
    },
}

/// One buffer binding of an emitted shader.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "BindingEntry"))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub group: u32,
    pub binding: u32,
    /// The variable's name in the shader.
    pub name: String,
    pub access: BindingAccess,
    /// The size of an element of its array. The shader cannot reach one that is only partly in the binding.
    pub element_bytes: u32,
    #[serde(flatten)]
    pub resource: Resource,
}

/// A binding's type, as WebGPU's `GPUBufferBindingType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum BindingAccess {
    Uniform,
    ReadOnlyStorage,
    Storage,
}

/// What the host must put in a binding's buffer, whose size must be a multiple of 16 bytes and not zero:
/// - `uniforms`: by-value arguments and facts about the launch.
/// - `buffer`: the memory of these arguments.
/// - `packed`: several buffers copied into one, because the adapter has too few bindings.
/// - `scratch`: room for private variables, `bytes` for each work-item of one dispatch.
/// - `constants`: the program's larger constants.
/// - `printf`: zeros, to which each call of `printf` appends a record.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "BindingResource"))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Resource {
    /// By-value arguments and facts about the launch.
    Uniforms { size: u32, fields: Vec<UniformField> },
    /// The GPU buffer that these arguments live in, from its first byte.
    Buffer { arguments: Vec<usize> },
    /// Several GPU buffers copied into one, because the adapter has too few bindings. See [`super::pack`].
    Packed { parts: Vec<PackedPart> },
    /// Room for private variables: `bytes` for each work-item of one dispatch. Its contents do not matter.
    Scratch { bytes: u32 },
    /// The program's larger constants.
    Constants { words: Vec<u32> },
    /// Zeroed before the launch. Word 0 counts the words that calls asked for; each call appends its number in
    /// `formats`, from 1, and a word for each numeric lane (two for 64 bits), if they fit.
    Printf { size: u32, formats: Vec<String> },
}

/// One of the buffers that are copied into a `packed` binding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackedPart {
    /// The indices of the arguments that point into this buffer.
    pub arguments: Vec<usize>,
    /// Whether the part must be copied back after the launch.
    pub written: bool,
}

/// One field of the `uniforms` binding. Its offset and size are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UniformField {
    pub name: String,
    pub offset: u32,
    pub size: u32,
    #[serde(flatten)]
    pub value: UniformValue,
}

/// What the host must put in a field of the `uniforms` binding. All kinds but `argument` are one `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum UniformValue {
    /// The bytes of a by-value argument as the host has them, or a sampler's `CLK_*` bits.
    Argument {
        argument: usize,
    },
    /// Where the part that holds the argument starts in a packed buffer, in bytes.
    PartStart {
        argument: usize,
    },
    /// Where the argument starts in its GPU buffer, in bytes.
    BufferOffset {
        argument: usize,
    },
    /// The size of an argument that is only a part of its GPU buffer, in bytes.
    BufferSize {
        argument: usize,
    },
    Image {
        argument: usize,
        property: ImageField,
    },
    GlobalOffset {
        dimension: u8,
    },
    /// The offset's upper 32 bits.
    GlobalOffsetHigh {
        dimension: u8,
    },
    /// The groups of the whole launch.
    GroupCount {
        dimension: u8,
    },
    /// The id of this dispatch's first group.
    GroupOffset {
        dimension: u8,
    },
    /// See [`Regrouping`], which no emitted shader has.
    #[cfg_attr(feature = "typescript", ts(skip))]
    DispatchGroups,
    WorkDimensions,
    /// Zero, which the shader's compiler cannot know. It keeps infinities and NaNs from being folded away.
    Zero,
}

/// A property of an image argument that a shader reads from its uniforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ImageField {
    Width,
    Height,
    Depth,
    ArraySize,
    Levels,
    RowPitch,
    SlicePitch,
    PixelBytes,
    ChannelOrder,
    ChannelType,
}
