//! What compiled code assumes of a launch. Launches that agree on it share their code.

use super::QUAD;
use crate::conventions::Lane;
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
    /// Whether barriers and warp functions follow CUDA's rule, and wait only for the threads that have not exited.
    pub has_meetings: bool,
}

impl Specialization {
    /// `answer` gives those of a group with `size` lanes. `None` if the launch's ids are too large.
    pub fn new(
        size: usize,
        answer: &dyn Fn(WorkItemQuery, usize, Lane) -> u64,
        stores: Vec<usize>,
        has_meetings: bool,
    ) -> Option<Self> {
        let end = |axis| answer(GlobalOffset, axis, 0).saturating_add(answer(GlobalSize, axis, 0));
        let strides = LANE_QUERIES.map(|(query, axis)| {
            let answer = |lane: usize| answer(query, axis.into(), lane as Lane) as i64;
            let fits = |stride, lane| answer(lane) == answer(lane / QUAD * QUAD) + stride * (lane % QUAD) as i64;
            (0..2).find(|&stride| (0..size).all(|lane| fits(stride, lane)))
        });
        (0..3).all(|axis| end(axis) <= MAX_ID).then_some(Self { stores, strides, is_single: size == 1, has_meetings })
    }

    pub fn stride_of(&self, query: WorkItemQuery, axis: u8) -> Option<i64> {
        within_group(query, axis).map_or(Some(0), |index| self.strides[index])
    }
}

fn within_group(query: WorkItemQuery, axis: u8) -> Option<usize> {
    LANE_QUERIES.iter().position(|&it| it == (if query == GlobalId { LocalId } else { query }, axis))
}
