//! What compiled code assumes of a launch. Launches that agree on it share their code.

use super::QUAD;
use crate::simulator::lanes::Lane;
use crate::simulator::machine::Machine;
use clscope_compiler::ir::WorkItemQuery::{self, *};

/// The queries whose answers differ within a group.
const LANE_QUERIES: [(WorkItemQuery, u8); 7] = [
    (LocalId, 0),
    (LocalId, 1),
    (LocalId, 2),
    (LocalLinearId, 0),
    (SubGroupId, 0),
    (SubGroupLocalId, 0),
    (SubGroupSize, 0),
];

/// Compiled code takes ids to fit a signed 32-bit integer, also in the spare lanes of a group's last quad.
const MAX_ID: u64 = i32::MAX as u64 - QUAD as u64;

#[derive(PartialEq)]
pub struct Specialization {
    /// Each argument's store, which tells which arguments alias.
    stores: Vec<usize>,
    /// For each of [`LANE_QUERIES`].
    strides: [Option<i64>; 7],
    /// Whether a group is one work-item, so that every value is uniform.
    pub is_single: bool,
}

impl Specialization {
    /// `None` if the launch's ids are too large.
    pub fn of(machine: &Machine) -> Option<Self> {
        let (group, memory) = (&machine.group, &machine.memory);
        let end = |axis| group.answer(GlobalOffset, axis, 0).saturating_add(group.answer(GlobalSize, axis, 0));
        let strides = LANE_QUERIES.map(|(query, axis)| {
            let answer = |lane: usize| group.answer(query, axis.into(), lane as Lane) as i64;
            let fits = |stride, lane| answer(lane) == answer(lane / QUAD * QUAD) + stride * (lane % QUAD) as i64;
            (0..2).find(|&stride| (0..group.size() as usize).all(|lane| fits(stride, lane)))
        });
        let stores = memory.arguments.iter().map(|&object| memory.objects[object].store).collect();
        (0..3).all(|axis| end(axis) <= MAX_ID).then_some(Self { stores, strides, is_single: group.size() == 1 })
    }

    pub fn stride_of(&self, query: WorkItemQuery, axis: u8) -> Option<i64> {
        within_group(query, axis).map_or(Some(0), |index| self.strides[index])
    }
}

fn within_group(query: WorkItemQuery, axis: u8) -> Option<usize> {
    LANE_QUERIES.iter().position(|&it| it == (if query == GlobalId { LocalId } else { query }, axis))
}
