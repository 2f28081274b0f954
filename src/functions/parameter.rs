//! What a caller passes for one argument.

use serde::Serialize;

use crate::compiler::builtins::ImageKind;
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{Argument, ArgumentKind, MAX_TYPE_PARTS};
use crate::compiler::texture::ViewDimension;
use crate::report::TypeLayout;

/// One argument of a kernel that is called as a function.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "FunctionParameter"))]
#[serde(rename_all = "camelCase")]
pub struct Parameter {
    /// For a pointer in a struct, its path, such as `A.elements`.
    pub name: String,
    pub type_name: String,
    #[cfg_attr(feature = "typescript", ts(type = r#""value" | "buffer" | "local" | "image" | "sampler""#))]
    pub kind: &'static str,
    pub role: Role,
    /// Of all its bytes.
    pub layout: TypeLayout,
    /// A buffer's size must be a multiple of this.
    pub granule: u32,
    /// An image's `GPUTextureViewDimension`, or `1d-array`.
    pub dimension: Option<&'static str>,
}

/// Where the source declares a parameter. A `field` is a pointer in a struct. A `variable` has `size` bytes, of which
/// the first may be `initial`. `shared` is CUDA's `extern __shared__`, with the `bytes` of the build options.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ParameterRole"))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Role {
    Argument,
    Field,
    Variable { size: u32, initial: Option<Vec<u8>> },
    Shared { bytes: Option<u32> },
}

impl Parameter {
    pub(super) fn of(argument: &Argument) -> Self {
        Self {
            name: argument.name.clone(),
            type_name: argument.type_name.clone(),
            kind: match argument.kind {
                ArgumentKind::Value(_) => "value",
                ArgumentKind::Pointer { space: AddressSpace::Local, .. } => "local",
                ArgumentKind::Pointer { .. } => "buffer",
                ArgumentKind::Image { .. } => "image",
                ArgumentKind::Sampler => "sampler",
            },
            role: Role::Argument,
            layout: TypeLayout::of(&argument.data_type, MAX_TYPE_PARTS),
            granule: granule(argument),
            dimension: dimension(argument),
        }
    }
}

/// The largest power of two, up to 16, that divides the size of any whole number of elements.
fn granule(argument: &Argument) -> u32 {
    match argument.kind {
        // A WGSL binding may end within an element, and `f16` is its smallest number.
        ArgumentKind::Pointer { .. } if argument.binding.is_some() => 2,
        ArgumentKind::Pointer { pointee, .. } if pointee.size > 0 => 1 << (pointee.size | 16).trailing_zeros(),
        _ => 1,
    }
}

fn dimension(argument: &Argument) -> Option<&'static str> {
    let ArgumentKind::Image { kind, .. } = argument.kind else { return None };
    Some(match (argument.texture().map(|texture| texture.dimension), kind) {
        (Some(ViewDimension::Cube), _) => "cube",
        (Some(ViewDimension::CubeArray), _) => "cube-array",
        (_, ImageKind::Image1d | ImageKind::Image1dBuffer) => "1d",
        (_, ImageKind::Image1dArray) => "1d-array",
        (_, ImageKind::Image2d | ImageKind::Image2dDepth) => "2d",
        (_, ImageKind::Image2dArray | ImageKind::Image2dArrayDepth) => "2d-array",
        (_, ImageKind::Image3d) => "3d",
    })
}
