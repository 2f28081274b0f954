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
    /// This and the next five are the live values of a [`super::code::Class`].
    Varying,
    Uniform,
    Scalar,
    Argument,
    /// With the masks that divergent branches save.
    Mask,
    Unfinished,
    /// What the node's own expansion needs.
    Working,
    /// The results of the divergent regions around the node.
    Merging,
    /// 1 where the node adds up a 64-bit address, whose operands cannot be overwritten half by half.
    Address,
    /// 1 where it accesses an image, whose coordinates must be in consecutive registers.
    Image,
}

pub const TERM_COUNT: usize = Term::Image as usize + 1;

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

    pub fn points(&self) -> Vec<Point> {
        let points = self.changes[..self.changes.len() - 1].iter().scan([0; TERM_COUNT], |sums, change| {
            *sums = std::array::from_fn(|term| sums[term] + change[term]);
            Some(sums.map(|width| width as f32 / WORD as f32))
        });
        points.collect()
    }
}
