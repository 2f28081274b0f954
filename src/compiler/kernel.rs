//! What a kernel declares: the facts behind `clGetKernelInfo` and `clGetKernelArgInfo`.

use std::sync::Arc;

use super::builtins::{Access, Element, ImageKind};
pub use super::data_type::{DataType, Field, MAX_TYPE_DEPTH, MAX_TYPE_PARTS, NumberTypes, Shape};
use super::ir::{AddressSpace, FunctionId, GlobalId};
use super::source::Span;
use super::texture::{Handle, TextureType};
use crate::transfer::{Decode, Encode};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Kernel {
    pub name: String,
    pub span: Span,
    /// The function's parameters hold `arguments`, in order; see [`ArgumentKind::parameter_count`].
    pub function: FunctionId,
    pub arguments: Vec<Argument>,
    /// `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
    pub required_work_group_size: Option<[u32; 3]>,
    pub work_group_size_hint: Option<[u32; 3]>,
    pub required_sub_group_size: Option<u32>,
    /// The `local` variables, used or not, of this kernel and of the kernels that it calls, in source order.
    pub local_variables: Vec<GlobalId>,
    pub cuda: Option<Arc<CudaKernel>>,
}

/// What only a kernel in CUDA or HIP has.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct CudaKernel {
    /// The mangled name, if we can tell what nvcc's would be.
    pub symbol: Option<String>,
    /// The first two arguments of `__launch_bounds__`.
    pub max_threads: Option<u32>,
    pub min_blocks: Option<u32>,
    /// Whether the last of its `local_variables` is `extern __shared__`.
    pub has_dynamic_shared: bool,
    /// Whether it comes from `cuda::link`, so that its last argument is an `AddressTable`.
    pub is_linked: bool,
    /// Empty unless it is linked.
    pub textures: Vec<KnownTexture>,
}

/// The texture object that a launch passes at `offset` in an argument.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct KnownTexture {
    pub argument: usize,
    pub offset: u32,
    /// The argument that is its buffer.
    pub texels: usize,
    /// With an offset in that buffer for an address.
    pub descriptor: [u32; 16],
}

/// Whether `wanted` means the kernel with this name. A CUDA kernel also answers to its symbol, which tells overloads
/// apart, and to its name with other spacing.
pub fn is_named(wanted: &str, name: &str, cuda: Option<&CudaKernel>) -> bool {
    let is_respaced = || plain_letters(wanted).eq(plain_letters(name));
    wanted == name || cuda.is_some_and(|cuda| cuda.symbol.as_deref() == Some(wanted) || is_respaced())
}

/// Without blanks, and without the suffixes of numbers: `sum<256>` names `sum<256u>`.
fn plain_letters(name: &str) -> impl Iterator<Item = char> {
    let (mut is_in_word, mut is_in_number) = (false, false);
    name.chars().filter(move |&letter| {
        let continues = letter.is_alphanumeric() || letter == '_';
        is_in_number = continues && (is_in_number || !is_in_word && letter.is_ascii_digit());
        is_in_word = continues;
        !(letter.is_whitespace() || is_in_number && matches!(letter, 'u' | 'l'))
    })
}

impl Kernel {
    /// The lanes in a warp of a CUDA kernel that uses warps. It must run with these, whatever the device's sub-groups.
    pub fn warp_size(&self) -> Option<u32> {
        self.cuda.as_ref().and(self.required_sub_group_size)
    }

    /// The position of the first of the function's parameters that carry an argument.
    pub fn first_parameter(&self, argument: usize) -> usize {
        self.arguments[..argument].iter().map(|argument| argument.kind.parameter_count()).sum()
    }

    pub fn answers_to(&self, wanted: &str) -> bool {
        is_named(wanted, &self.name, self.cuda.as_deref())
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Argument {
    pub name: String,
    /// `CL_KERNEL_ARG_TYPE_NAME`.
    pub type_name: String,
    pub kind: ArgumentKind,
    /// The type of all its bytes. For a pointer in C, that is an array without a length.
    pub data_type: Arc<DataType>,
    pub qualifiers: Qualifiers,
    /// Where a WGSL kernel binds it.
    pub binding: Option<Binding>,
    pub span: Span,
}

/// `CL_KERNEL_ARG_TYPE_QUALIFIER`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    /// The bytes that its buffer must have, counting one element of a run-time array. 0 for a texture or sampler.
    pub min_size: u32,
    /// `None` for a buffer.
    pub handle: Option<Handle>,
}

impl Argument {
    /// The type of a WGSL texture.
    pub fn texture(&self) -> Option<TextureType> {
        if let Handle::Texture(texture) = self.binding?.handle? { Some(texture) } else { None }
    }

    /// See [`TextureType::image_format`].
    pub fn image_format(&self) -> Option<[u32; 2]> {
        self.texture().map(TextureType::image_format)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum ArgumentKind {
    /// A pointer to `global`, `constant` or `local` memory. WGSL's `storage` is global, and its `uniform` constant.
    Pointer { space: AddressSpace, pointee: Layout },
    /// A scalar or vector arrives as one parameter per lane. A struct or union arrives as a `constant` pointer to its
    /// bytes.
    Value(Layout),
    /// Arrives as a `global` pointer to its pixels, which `Op::ImageProperty` describes.
    Image { kind: ImageKind, access: Access },
    /// Arrives as an `i32` of `CLK_*` bits.
    Sampler,
}

/// A type as the host sees it, with typedefs resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Layout {
    /// 0 for `void` and incomplete types.
    pub size: u32,
    pub align: u32,
    /// The element and number of lanes of a scalar or vector; `None` for anything else.
    pub numeric: Option<(Element, u8)>,
}

impl ArgumentKind {
    /// How many parameters of the kernel's IR function carry this argument.
    pub fn parameter_count(&self) -> usize {
        match self {
            ArgumentKind::Value(Layout { numeric: Some((_, lanes)), .. }) => usize::from(*lanes),
            _ => 1,
        }
    }
}

/// A WGSL `override`.
#[derive(Clone, Debug)]
pub struct DeclaredOverride {
    pub name: String,
    pub id: Option<u16>,
}

impl DeclaredOverride {
    /// Whether `key` is this override's name or `@id`.
    pub fn answers_to(&self, key: &str) -> bool {
        self.name == key || self.id.is_some_and(|id| key.parse() == Ok(id))
    }
}
