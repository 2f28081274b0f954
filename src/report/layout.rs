//! How a kernel's arguments and local memory are laid out.

use serde::Serialize;

use super::type_layout::TypeLayout;
use crate::compiler::diagnostic::Place;
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{Argument, ArgumentKind, Shape};
use crate::compiler::source::SourceMap;
use crate::device::KernelModel;
use crate::device::kernel::BlockKind;

/// The fields and other parts of types that one report spells out. Its arguments have equal shares.
const MAX_REPORT_PARTS: usize = 1 << 20;
/// An array, and its element.
const PARTS_OF_A_BUFFER: usize = 2;

/// An argument's type with typedefs resolved. For `buffer` and `local`, it describes what the pointer points to.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ArgumentLayout {
    pub kind: ArgumentCategory,
    /// In bytes. 0 where unknown, as for `void`. Absent for images and samplers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub size: Option<u32>,
    /// In bytes. Absent for images and samplers.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub align: Option<u32>,
    /// The type of a scalar, or of a vector's lanes. Absent for any other type.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub element: Option<ElementType>,
    /// 1 for a scalar. Three lanes take the room of four.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub lanes: Option<u8>,
    /// The type of all its bytes, field by field. For a pointer in C, that is an array without a `length`. Absent for
    /// images and samplers, and in the report on a code object.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub r#type: Option<TypeLayout>,
    /// Present in a WGSL kernel.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub binding: Option<Binding>,
    /// Where the argument is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub position: Option<Place>,
}

/// What the host passes for an argument. `buffer` is for a pointer to `global` or `constant` memory, and `local` for
/// the size of a `local` array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum ArgumentCategory {
    Buffer,
    Local,
    Value,
    Image,
    Sampler,
}

/// The name of a scalar type.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = r#"ScalarType | "bool""#))]
pub struct ElementType(pub &'static str);

/// Where a WGSL kernel binds an argument.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ArgumentBinding"))]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    /// The fewest bytes that the buffer may have.
    #[serde(rename = "minSize")]
    pub min_size: u32,
}

/// The local memory of one work-group, in bytes. `static`, `arguments` and `padding` add up to `total`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LocalMemory {
    /// The `local` variables that the kernel declares.
    pub r#static: u64,
    /// The kernel's `local` arguments, at the sizes that `localArgs` gives, or CUDA's `extern __shared__`.
    pub arguments: u64,
    /// All that the user did not ask for: alignment, and the `implementation` block.
    pub padding: u64,
    /// The answer to `CL_KERNEL_LOCAL_MEM_SIZE`.
    pub total: u64,
    /// The most that the device gives one work-group.
    pub limit: u64,
    /// In order of offset. The gaps between the blocks are alignment.
    pub blocks: Vec<LocalBlock>,
}

/// One variable or argument in a work-group's local memory.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LocalBlock {
    pub kind: BlockKind,
    pub name: String,
    pub offset: u64,
    /// 0 for an argument whose size has not been given.
    pub bytes: u64,
    /// The index of an `argument`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub argument: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub position: Option<Place>,
}

impl ArgumentLayout {
    /// The layouts of one of a report's `kernels`.
    pub(super) fn of_all(arguments: &[Argument], kernels: usize, sources: &SourceMap) -> Vec<Self> {
        let most_parts = (MAX_REPORT_PARTS / kernels.max(1) / arguments.len().max(1)).max(PARTS_OF_A_BUFFER);
        arguments.iter().map(|argument| Self::of(argument, most_parts as u32, sources)).collect()
    }

    fn of(argument: &Argument, most_parts: u32, sources: &SourceMap) -> Self {
        let (kind, layout) = match argument.kind {
            ArgumentKind::Pointer { space: AddressSpace::Local, pointee } => (ArgumentCategory::Local, Some(pointee)),
            ArgumentKind::Pointer { pointee, .. } => (ArgumentCategory::Buffer, Some(pointee)),
            ArgumentKind::Value(layout) => (ArgumentCategory::Value, Some(layout)),
            ArgumentKind::Image { .. } => (ArgumentCategory::Image, None),
            ArgumentKind::Sampler => (ArgumentCategory::Sampler, None),
        };
        let numeric = layout.and_then(|layout| layout.numeric);
        // A code object has only a type's name.
        let is_described = argument.data_type.shape != Shape::Opaque || argument.data_type.size > 0;
        Self {
            kind,
            size: layout.map(|layout| layout.size),
            align: layout.map(|layout| layout.align),
            element: numeric.map(|(element, _)| ElementType(element.name())),
            lanes: numeric.map(|(_, lanes)| lanes),
            r#type: layout.filter(|_| is_described).map(|_| TypeLayout::of(&argument.data_type, most_parts)),
            binding: argument.binding.map(|at| Binding { group: at.group, binding: at.binding, min_size: at.min_size }),
            position: Place::of(argument.span, sources),
        }
    }
}

impl LocalMemory {
    pub(super) fn of(model: &KernelModel, local_arguments: &[u64], sources: &SourceMap) -> Self {
        let layout = model.local_layout(local_arguments);
        let [variables, arguments] = [BlockKind::Variable, BlockKind::Argument].map(|kind| layout.bytes_of(kind));
        let blocks = layout.blocks.iter().map(|block| LocalBlock {
            kind: block.kind,
            name: block.name.to_owned(),
            offset: block.offset,
            bytes: block.bytes,
            argument: block.argument,
            position: Place::of(block.span, sources),
        });
        Self {
            r#static: variables,
            arguments,
            padding: layout.total.saturating_sub(variables).saturating_sub(arguments),
            total: layout.total,
            limit: model.local_memory_limit(),
            blocks: blocks.collect(),
        }
    }
}
