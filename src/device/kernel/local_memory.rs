//! The layout of a work-group's local memory: the kernel's variables, then its `local` arguments, then what translation
//! to WGSL adds for synchronisation, each at its type's alignment.
//!
//! A vendor's compiler and driver lay it out in their own ways, so on their devices the sizes have a range.

use serde::Serialize;

use super::{KernelModel, LocalVariable};
use crate::{Driver, Figure, Origin};
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::kernel::ArgumentKind;
use clscope_compiler::source::Span;

/// The block that translation adds is made of 32-bit words.
const WORD_BYTES: u64 = 4;
/// The alignment of `long16`. ROCm rounds the static part and each argument's start up to it.
const WIDEST_ALIGNMENT: u64 = 128;
/// Intel's compiler starts each variable at a multiple of this.
pub(super) const INTEL_VARIABLE_ALIGNMENT: u64 = 32;
/// Intel's driver rounds its sizes up to this.
const INTEL_GRANULE: u64 = 1024;

/// What a block of local memory holds. `implementation` is what a kernel needs for synchronisation once it is
/// translated for WebGPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
        self.layout_with(local_arguments, self.declaration.dynamic_shared.as_ref())
    }

    /// The bytes of the layout without what a launch sizes.
    pub(super) fn declared_local_bytes(&self) -> u64 {
        self.layout_with(&[], None).total
    }

    /// The most local memory that a group may have. A CUDA host can ask for all of an SM's as `extern __shared__`.
    pub fn local_memory_limit(&self) -> u64 {
        let (usual, can_ask) = (self.profile.limits.local_memory, self.profile.driver == Driver::Nvidia);
        match &self.profile.unit {
            Some(unit)
                if can_ask && self.declaration.dynamic_shared.is_some() && self.declared_local_bytes() <= usual =>
            {
                usual.max(unit.local_memory.saturating_sub(unit.reserved_local_memory))
            }
            _ => usual,
        }
    }

    fn layout_with<'a>(&'a self, local_arguments: &[u64], dynamic: Option<&'a LocalVariable>) -> LocalLayout<'a> {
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
        if let Some(variable) = dynamic {
            layout.push(BlockKind::Argument, &variable.name, variable.size, variable.align, None, variable.span);
        }
        if self.synchronization_bytes > 0 {
            let bytes = self.synchronization_bytes;
            layout.push(BlockKind::Implementation, "synchronisation", bytes, WORD_BYTES, None, Span::NONE);
        }
        layout
    }

    /// `CL_KERNEL_LOCAL_MEM_SIZE`: the bytes of the layout, in a range that holds the driver's answer.
    pub fn local_bytes(&self, local_arguments: &[u64]) -> Figure {
        let (layout, fixed) = (self.local_layout(local_arguments), self.static_local_bytes());
        if self.profile.driver.is_ours() {
            return fixed.map(|bytes| bytes.saturating_add(self.argument_bytes(local_arguments)));
        }
        let [least, most] = fixed.bounds();
        // Beignet and older releases of Intel's driver may leave arguments out.
        let counted = if self.profile.driver.is_intel() { 0 } else { layout.bytes_of(BlockKind::Argument) };
        let figure = Figure::estimated(layout.total, least.saturating_add(counted), self.most_reported(most, &layout));
        let is_sure = fixed.origin != Origin::Estimated && figure.bounds() == [layout.total; 2];
        // A log beside OpenCL C may be of another build than that of NVIDIA's driver, which adds to it.
        let is_opencl = !self.declaration.is_name_only && self.declaration.cuda.is_none();
        let may_add = self.profile.driver == Driver::Nvidia && is_opencl;
        if is_sure { Figure::new(layout.total, fixed.origin).modelled_unless(!may_add) } else { figure }
    }

    /// The largest answer that the driver could give for `fixed` static bytes and the arguments in `layout`.
    fn most_reported(&self, fixed: u64, layout: &LocalLayout) -> u64 {
        let round = |bytes: u64, granule: u64| bytes.checked_next_multiple_of(granule).unwrap_or(u64::MAX);
        let arguments = || layout.blocks.iter().filter(|block| block.kind == BlockKind::Argument);
        let after =
            |start: u64| arguments().fold(start, |end, block| round(end, WIDEST_ALIGNMENT).saturating_add(block.bytes));
        let has_arguments = layout.bytes_of(BlockKind::Argument) > 0;
        match self.profile.driver {
            // With arguments, it counts the static part both before them and within their offsets.
            Driver::Neo if has_arguments => fixed.saturating_add(round(after(fixed), INTEL_GRANULE)),
            Driver::Rocm => after(round(fixed, WIDEST_ALIGNMENT)),
            _ if has_arguments => after(fixed),
            _ => fixed,
        }
    }

    /// The local memory that the compiler allocates, before any argument.
    pub fn static_local_bytes(&self) -> Figure {
        let declared = self.declared_local_bytes();
        match self.usage.as_ref().and_then(|usage| usage.local_bytes) {
            Some(built) => built,
            // What translation adds depends on the size of the group and on the adapter's sub-groups.
            None if self.profile.driver.is_ours() => {
                Figure::exact(declared).modelled_unless(self.synchronization_bytes == 0)
            }
            None => match Figure::estimated(declared, self.live_local_bytes(), self.most_static_bytes()) {
                figure if figure.bounds() == [0; 2] => Figure::modelled(0),
                figure => figure,
            },
        }
    }

    /// The bytes that are left if the compiler drops every variable that is never read or never written.
    fn live_local_bytes(&self) -> u64 {
        self.usage.as_ref().and_then(|usage| usage.live_local_bytes).unwrap_or(0)
    }

    /// The most bytes that a vendor's compiler could allocate for the variables, in whatever order it puts them.
    fn most_static_bytes(&self) -> u64 {
        let variables = || self.declaration.local_variables.iter();
        let aligned_to = |least: u64| {
            let align = variables().map(|variable| variable.align).fold(least, u64::max);
            (variables().map(|variable| variable.size.next_multiple_of(align)).sum::<u64>(), align)
        };
        match self.profile.driver {
            // AMD's compiler may give each work-item a copy of a private array there.
            Driver::Rocm => {
                let (bytes, _) = aligned_to(1);
                let private = self.private_bytes().map_or(0, |bytes| bytes.bounds()[1]);
                let room = self.profile.limits.local_memory.saturating_sub(bytes);
                bytes + private.saturating_mul(self.max_work_group_size.value).min(room)
            }
            Driver::Nvidia if self.declaration.cuda.is_some() => aligned_to(1).0,
            // NVIDIA's puts a byte of its own before them.
            Driver::Nvidia => {
                let (bytes, align) = aligned_to(1);
                bytes + align
            }
            Driver::Neo => match aligned_to(INTEL_VARIABLE_ALIGNMENT) {
                (0, _) => 0,
                (bytes, _) => bytes.next_power_of_two().max(INTEL_GRANULE),
            },
            _ => aligned_to(WIDEST_ALIGNMENT).0,
        }
    }

    fn argument_bytes(&self, local_arguments: &[u64]) -> u64 {
        self.local_layout(local_arguments).total.saturating_sub(self.declared_local_bytes())
    }

    /// The local memory that a running group holds, for occupancy. Its range is narrower than that of
    /// [`Self::local_bytes`]: occupancy rounds the size up, which hides padding, and AMD's compiler moves private
    /// arrays to local memory only where that costs no wave.
    pub fn allocated_local_bytes(&self, local_arguments: &[u64]) -> Figure {
        let Figure { value, origin, .. } = self.static_local_bytes();
        let live = self.live_local_bytes();
        let may_shrink = origin == Origin::Estimated && live < self.local_layout(&[]).bytes_of(BlockKind::Variable);
        let fixed = if may_shrink && !self.has_given_registers {
            Figure::estimated(value, live, value)
        } else {
            Figure::exact(value)
        };
        fixed.map(|bytes| bytes.saturating_add(self.argument_bytes(local_arguments)))
    }
}
