//! Computes 64-bit integers in 32 bits where their values are small.
//!
//! `size_t` has 64 bits, as on a desktop driver, and WGSL has only 32. But a launch knows how large its ids and its
//! scalar arguments are. If `y` and `width` are at most 2¹⁴, then `y * width + x` fits a word, and needs no carry.
//!
//! `range` has the interval arithmetic, `analysis` finds the range of each value, and `narrow` rewrites the code. The
//! same ranges remove the bounds tests that cannot fail, and prove the alignment of accesses.

mod analysis;
mod narrow;
mod range;

use super::memory::guaranteed_alignment;
use super::objects::{Objects, Origin};
use super::{Integers, MAX_OBJECT_BYTES, UniformValue};
use crate::ir::*;
use analysis::{Inputs, Ranges};
use range::Range;

/// No adapter launches a larger work-group.
const MAX_GROUP_SIZE: u32 = 1 << 14;

/// Must run after the kernel's arguments are bound, and before its work-item functions are lowered.
pub fn narrow(module: &mut Module, objects: &Objects, integers: &Integers, local_size: Option<[u32; 3]>) {
    let launch = Launch { globals: &module.globals, objects, integers, local_size };
    for function in &mut module.functions {
        narrow::narrow(function, &Ranges::of(function, &launch));
    }
}

/// Gives the analysis the ranges that follow from the launch.
struct Launch<'a> {
    globals: &'a [Global],
    objects: &'a Objects,
    integers: &'a Integers,
    local_size: Option<[u32; 3]>,
}

impl Inputs for Launch<'_> {
    fn range(&self, function: &Function, instruction: &Instruction) -> Option<Range> {
        match instruction.op {
            Op::WorkItem(query, dimension) => Some(self.work_item(query, dimension.into())),
            Op::BufferSize => Some(Range::up_to(MAX_OBJECT_BYTES.into())),
            Op::Load(_) => {
                let Definition::Global(id) = function.definition(instruction.operands[0]) else { return None };
                match *self.objects.origin(id) {
                    Origin::Uniform(UniformValue::BufferSize { .. }) => Some(Range::up_to(MAX_OBJECT_BYTES.into())),
                    Origin::Uniform(UniformValue::Argument { argument }) => {
                        let facts = self.integers.arguments.get(argument)?;
                        let zeros = if facts.is_multiple_of_4 { 2 } else { 0 };
                        Some(Range { zeros, ..Range::up_to(facts.magnitude.largest()) })
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn alignment(&self, id: GlobalId) -> u32 {
        guaranteed_alignment(&self.globals[id.index()])
    }
}

impl Launch<'_> {
    fn work_item(&self, query: WorkItemQuery, dimension: usize) -> Range {
        use WorkItemQuery::*;
        let end = self.integers.ids[dimension].largest();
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
