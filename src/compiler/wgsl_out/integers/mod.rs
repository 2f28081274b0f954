//! Computes 64-bit integers in 32 bits where their values are small.
//!
//! `size_t` has 64 bits, as on a desktop driver, and WGSL has only 32. But a launch knows how large its ids and its
//! scalar arguments are. If `y` and `width` are at most 2¹⁴, then `y * width + x` fits a word, and needs no carry.
//!
//! `range` has the interval arithmetic, `analysis` finds the range of each value, and `narrow` rewrites the code. The
//! same ranges remove the bounds tests that cannot fail, and prove the alignment of accesses. `addends` rearranges sums.

mod addends;
mod analysis;
mod narrow;
mod range;

pub use addends::gather_addends;
pub use analysis::Ranges;
pub use range::Range;

use super::memory::guaranteed_alignment;
use super::objects::{Objects, Origin};
use super::{MAX_OBJECT_BYTES, Specialization, UniformValue};
use crate::ir::*;
use analysis::Inputs;

/// No adapter launches a larger work-group.
const MAX_GROUP_SIZE: u32 = 1 << 14;

/// Must run after the kernel's arguments are bound, and before its work-item functions are lowered.
pub fn narrow(module: &mut Module, launch: &Launch) {
    for function in &mut module.functions {
        narrow::narrow(function, &launch.ranges(function, &module.globals));
    }
}

/// Gives the ranges that follow from the launch.
pub struct Launch<'a> {
    pub objects: &'a Objects,
    pub specialization: &'a Specialization,
    pub local_size: Option<[u32; 3]>,
}

impl Inputs for (&Launch<'_>, &[Global]) {
    fn range(&self, function: &Function, instruction: &Instruction) -> Option<Range> {
        let buffer_size = Some(Range::up_to(MAX_OBJECT_BYTES.into()));
        match (&instruction.op, self.0.uniform(function, instruction)) {
            (&Op::WorkItem(query, dimension), _) => Some(self.0.work_item(query, dimension.into())),
            (Op::BufferSize, _) | (_, Some(UniformValue::BufferSize { .. })) => buffer_size,
            _ => self.0.argument(function, instruction),
        }
    }

    fn alignment(&self, id: GlobalId) -> u32 {
        guaranteed_alignment(&self.1[id.index()])
    }
}

impl Launch<'_> {
    pub fn ranges(&self, function: &Function, globals: &[Global]) -> Ranges {
        Ranges::of(function, &(self, globals))
    }

    /// The field of the uniforms that an instruction loads.
    fn uniform(&self, function: &Function, Instruction { op, operands, .. }: &Instruction) -> Option<UniformValue> {
        let (Op::Load(_), Definition::Global(id)) = (op, function.definition(*operands.first()?)) else { return None };
        if let Origin::Uniform(value) = *self.objects.origin(id) { Some(value) } else { None }
    }

    /// The range of the argument that an instruction loads.
    fn argument(&self, function: &Function, instruction: &Instruction) -> Option<Range> {
        let UniformValue::Argument { argument } = self.uniform(function, instruction)? else { return None };
        let facts = self.specialization.integers.arguments.get(argument)?;
        Some(Range { zeros: if facts.is_multiple_of_4 { 2 } else { 0 }, ..Range::up_to(facts.magnitude.largest()) })
    }

    fn work_item(&self, query: WorkItemQuery, dimension: usize) -> Range {
        use WorkItemQuery::*;
        let Specialization { integers, known, zero_offset, .. } = self.specialization;
        let end = match (known.groups[dimension], self.local_size) {
            (Some(groups), Some(size)) if *zero_offset => u64::from(groups) * u64::from(size[dimension]),
            _ => integers.ids[dimension].largest(),
        };
        let along = self.local_size.map_or(MAX_GROUP_SIZE, |size| size[dimension]);
        let in_group = self.local_size.map_or(MAX_GROUP_SIZE, |size| size.into_iter().fold(1, u32::saturating_mul));
        let most_groups = end / u64::from(self.local_size.map_or(1, |size| size[dimension].max(1)));
        Range::up_to(match query {
            GlobalId | GlobalOffset => end - 1,
            GlobalSize => end,
            GroupId => most_groups.saturating_sub(1),
            GroupCount => most_groups,
            LocalId => along.saturating_sub(1).into(),
            LocalSize => along.into(),
            LocalLinearId => in_group.saturating_sub(1).into(),
            _ => MAX_GROUP_SIZE.into(),
        })
    }
}
