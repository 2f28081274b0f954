//! How a kernel's arguments and local memory are laid out.

use serde::Serialize;

use crate::compiler::diagnostic::Place;
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{Argument, ArgumentKind};
use crate::compiler::source::SourceMap;
use crate::device::KernelModel;
use crate::device::kernel::BlockKind;

/// An argument's type with typedefs resolved. For a pointer it describes what is pointed to.
#[derive(Clone, Debug, Serialize)]
pub struct ArgumentLayout {
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub align: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lanes: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<Binding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    #[serde(rename = "minSize")]
    pub min_size: u32,
}

/// In bytes. The first three add up to `total`.
#[derive(Clone, Debug, Serialize)]
pub struct LocalMemory {
    pub r#static: u64,
    pub arguments: u64,
    /// All that the user did not ask for: alignment, and our own block.
    pub padding: u64,
    pub total: u64,
    pub limit: u64,
    pub blocks: Vec<LocalBlock>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LocalBlock {
    pub kind: BlockKind,
    pub name: String,
    pub offset: u64,
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
}

impl ArgumentLayout {
    pub(super) fn of(argument: &Argument, sources: &SourceMap) -> Self {
        let (kind, layout) = match argument.kind {
            ArgumentKind::Pointer { space: AddressSpace::Local, pointee } => ("local", Some(pointee)),
            ArgumentKind::Pointer { pointee, .. } => ("buffer", Some(pointee)),
            ArgumentKind::Value(layout) => ("value", Some(layout)),
            ArgumentKind::Image { .. } => ("image", None),
            ArgumentKind::Sampler => ("sampler", None),
        };
        let numeric = layout.and_then(|layout| layout.numeric);
        Self {
            kind,
            size: layout.map(|layout| layout.size),
            align: layout.map(|layout| layout.align),
            element: numeric.map(|(element, _)| element.name()),
            lanes: numeric.map(|(_, lanes)| lanes),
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
            limit: model.profile.limits.local_memory,
            blocks: blocks.collect(),
        }
    }
}
