//! The work-group that is running, and what its work-items can ask about it.

use super::lanes::Lane;
use crate::NdRange;
use clscope_compiler::ir::{Scope, WorkItemQuery};

pub struct Group {
    range: NdRange,
    /// Groups are numbered with the first dimension fastest.
    pub index: u64,
    id: [u64; 3],
    local_ids: Vec<[u32; 3]>,
    pub sub_group_size: u32,
}

impl Group {
    pub fn new(range: NdRange, sub_group_size: u32) -> Self {
        let [x, y, _] = range.local;
        let local_ids = (0..range.group_size()).map(|lane| [lane % x, lane / x % y, lane / (x * y)]).collect();
        Self { range, index: 0, id: [0; 3], local_ids, sub_group_size: sub_group_size.max(1) }
    }

    pub fn size(&self) -> u32 {
        self.local_ids.len() as u32
    }

    /// The most work-items in the group, or in one of its sub-groups.
    pub fn size_of(&self, scope: Scope) -> u32 {
        if scope == Scope::WorkGroup { self.size() } else { self.sub_group_size }
    }

    pub fn count(&self) -> u64 {
        self.range.groups().into_iter().fold(1, u64::saturating_mul)
    }

    pub fn select(&mut self, index: u64) {
        (self.index, self.id) = (index, self.id_of(index));
    }

    fn id_of(&self, index: u64) -> [u64; 3] {
        let [x, y, _] = self.range.groups();
        [index % x, index / x % y, index / x / y]
    }

    fn global_coordinate(&self, id: [u64; 3], lane: Lane, axis: usize) -> u64 {
        self.range.offset[axis] + id[axis] * u64::from(self.range.local[axis]) + self.local_id(lane, axis)
    }

    #[inline(always)]
    pub fn local_id(&self, lane: Lane, axis: usize) -> u64 {
        self.local_ids[usize::from(lane)][axis].into()
    }

    /// The global id of a work-item of any group.
    pub fn work_item_in(&self, index: u64, lane: Lane) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.global_coordinate(self.id_of(index), lane, axis))
    }

    pub fn work_item(&self, lane: Lane) -> [u64; 3] {
        self.work_item_in(self.index, lane)
    }

    /// A work-item's name for a message, with only the dimensions in use.
    pub fn name(&self, [x, y, z]: [u64; 3]) -> String {
        match self.range.dimensions {
            1 => format!("work-item {x}"),
            2 => format!("work-item ({x}, {y})"),
            _ => format!("work-item ({x}, {y}, {z})"),
        }
    }

    pub fn sub_group_of(&self, lane: Lane) -> u32 {
        u32::from(lane) / self.sub_group_size
    }

    /// The work-items in a lane's sub-group, which are fewer in a group's last one.
    pub fn size_of_sub_group(&self, lane: Lane) -> u32 {
        self.sub_group_size.min(self.size() - self.sub_group_of(lane) * self.sub_group_size)
    }

    #[inline]
    pub fn answer(&self, query: WorkItemQuery, axis: usize, lane: Lane) -> u64 {
        match query {
            WorkItemQuery::GlobalId => self.global_coordinate(self.id, lane, axis),
            WorkItemQuery::LocalId => self.local_id(lane, axis),
            WorkItemQuery::GroupId => self.id[axis],
            WorkItemQuery::GlobalSize => self.range.global[axis],
            WorkItemQuery::LocalSize => self.range.local[axis].into(),
            WorkItemQuery::GroupCount => self.range.global[axis] / u64::from(self.range.local[axis]),
            WorkItemQuery::GlobalOffset => self.range.offset[axis],
            WorkItemQuery::WorkDimensions => self.range.dimensions.into(),
            WorkItemQuery::LocalLinearId => lane.into(),
            WorkItemQuery::SubGroupId => self.sub_group_of(lane).into(),
            WorkItemQuery::SubGroupLocalId => (u32::from(lane) % self.sub_group_size).into(),
            WorkItemQuery::SubGroupSize => self.size_of_sub_group(lane).into(),
            WorkItemQuery::MaxSubGroupSize => self.sub_group_size.into(),
            WorkItemQuery::SubGroupCount => self.size().div_ceil(self.sub_group_size).into(),
        }
    }
}
