//! The layout of a work-group's local memory: variables, then arguments, then our own, each at its type's alignment.

use serde::Serialize;

use super::KernelModel;
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::ArgumentKind;
use crate::compiler::source::Span;
use crate::device::Figure;

/// Our own block is made of 32-bit words.
const WORD_BYTES: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BlockKind {
    Variable,
    Argument,
    Implementation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block<'a> {
    pub kind: BlockKind,
    pub name: &'a str,
    pub offset: u64,
    pub bytes: u64,
    /// The index of an argument.
    pub argument: Option<usize>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LocalLayout<'a> {
    pub blocks: Vec<Block<'a>>,
    /// `CL_KERNEL_LOCAL_MEM_SIZE`. It saturates.
    pub total: u64,
}

impl<'a> LocalLayout<'a> {
    fn push(&mut self, kind: BlockKind, name: &'a str, bytes: u64, align: u64, argument: Option<usize>, span: Span) {
        let align = if bytes == 0 { 1 } else { align.max(1) };
        let offset = self.total.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        self.total = offset.saturating_add(bytes);
        self.blocks.push(Block { kind, name, offset, bytes, argument, span });
    }

    /// The bytes in blocks of one kind, without padding.
    pub fn bytes_of(&self, kind: BlockKind) -> u64 {
        self.blocks.iter().filter(|block| block.kind == kind).fold(0, |sum, block| sum.saturating_add(block.bytes))
    }
}

impl KernelModel {
    /// `local_arguments` has the bytes of each `local` argument at its index. One that is missing counts 0.
    pub fn local_layout(&self, local_arguments: &[u64]) -> LocalLayout<'_> {
        let mut layout = LocalLayout::default();
        for variable in &self.declaration.local_variables {
            let bytes = variable.size.next_multiple_of(self.variable_granule);
            layout.push(BlockKind::Variable, &variable.name, bytes, variable.align, None, variable.span);
        }
        for (index, argument) in self.declaration.arguments.iter().enumerate() {
            if let ArgumentKind::Pointer { space: AddressSpace::Local, pointee } = argument.kind {
                let bytes = local_arguments.get(index).copied().unwrap_or(0);
                layout.push(
                    BlockKind::Argument,
                    &argument.name,
                    bytes,
                    pointee.align.into(),
                    Some(index),
                    argument.span,
                );
            }
        }
        if self.synchronization_bytes > 0 {
            let bytes = self.synchronization_bytes;
            layout.push(BlockKind::Implementation, "synchronisation", bytes, WORD_BYTES, None, Span::NONE);
        }
        layout
    }

    /// The local memory that the compiler allocates, before any argument.
    pub fn static_local_bytes(&self) -> Figure {
        let allocated = self.usage.as_ref().and_then(|usage| usage.local_bytes);
        allocated.unwrap_or_else(|| Figure::exact(self.local_layout(&[]).total))
    }

    /// The local memory that a running group holds.
    pub fn allocated_local_bytes(&self, local_arguments: &[u64]) -> Figure {
        let arguments = self.local_layout(local_arguments).total.saturating_sub(self.local_layout(&[]).total);
        self.static_local_bytes().map(|bytes| bytes.saturating_add(arguments))
    }
}
