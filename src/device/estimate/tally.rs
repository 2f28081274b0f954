//! The quantities that a register count is a weighted sum of, at each node.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::code::WORD;

/// All are in 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Term {
    /// 1, for what a compiler reserves.
    Base,
    /// This and the next four are the live values of a [`super::code::Class`].
    Varying,
    Uniform,
    Scalar,
    Argument,
    /// With the masks that divergent branches save.
    Mask,
    /// What the node's own expansion needs.
    Working,
    /// The results of the divergent regions around the node.
    Merging,
    /// The addresses that the loops around it compute, which strength reduction carries between iterations.
    Walking,
    /// Loads from global memory that are in flight if each is issued as early as it can be. This and the rest only
    /// hide latency, so a scheduler gives them up rather than lose a wave.
    EarlyLoads,
    /// The same for local memory.
    EarlyLocalLoads,
    /// The addresses of stores, computed ahead.
    EarlyAddresses,
    /// The expansions beside this one that do not depend on it, as on the lanes of a vector.
    Interleaved,
    /// How many operations of the basic block can run side by side, on average.
    Parallel,
    /// The loads of later iterations, if the loop is unrolled in part.
    Unrolled,
}

pub const TERM_COUNT: usize = Term::Unrolled as usize + 1;
/// The terms from this index on only hide latency.
pub const FIRST_OPTIONAL: usize = Term::EarlyLoads as usize;

/// By [`Term`].
pub type Point = [f32; TERM_COUNT];

/// Sums widths over ranges of nodes, in a time that does not depend on their lengths.
pub struct Tally {
    changes: Vec<[i32; TERM_COUNT]>,
}

impl Tally {
    pub fn new(nodes: usize) -> Self {
        let mut tally = Self { changes: vec![[0; TERM_COUNT]; nodes + 1] };
        tally.add(Term::Base, 0..nodes, WORD);
        tally
    }

    pub fn add(&mut self, term: Term, nodes: Range<usize>, width: u32) {
        if !nodes.is_empty() {
            self.changes[nodes.start][term as usize] += width as i32;
            self.changes[nodes.end][term as usize] -= width as i32;
        }
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.changes[..self.changes.len() - 1].iter().scan([0; TERM_COUNT], |sums, change| {
            *sums = std::array::from_fn(|term| sums[term] + change[term]);
            Some(sums.map(|width| width as f32 / WORD as f32))
        })
    }
}
