//! What one dispatch does, as numbers. Sampling makes them, and the formula needs nothing else, so its constants can be
//! fitted to stored counts.
//!
//! Unless it says otherwise, a count is of the average work-group, with loops at their full length. A *line* of memory
//! is 128 bytes, a *block* 64 and a *sector* 32. A *row* is a line of the source, as an index into a table of them.

use serde::{Deserialize, Serialize};

pub const LINE_BYTES: f64 = 128.0;
pub const BLOCK_BYTES: f64 = 64.0;
pub const SECTOR_BYTES: f64 = 32.0;
/// Distances between two uses of a line are sorted by their logarithm into this many bins.
pub const DISTANCE_BINS: usize = 20;
/// The loads that a wave has registers to keep in flight.
pub const LOADS_IN_FLIGHT: usize = 20;

/// Instructions that some GPU runs at a rate of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Float,
    Double,
    /// Of integers, and moves.
    Add,
    /// Shifts, bitwise operations, comparisons and selections.
    Logic,
    /// Of integers.
    Multiply,
    /// Reciprocals, roots, and the hardware's own sines and logarithms.
    Special,
    /// From floats to whole numbers, and between floating types.
    Round,
    FromInteger,
    /// Integer work that is the same for a whole wave.
    Scalar,
    /// Branches, and the issue of loads and stores.
    Control,
}

pub const CLASSES: usize = Class::Control as usize + 1;

/// Instructions of one wave, by [`Class`].
pub type Work = [f64; CLASSES];

/// Operations that each wait for the one before.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Chain {
    pub instructions: f64,
    /// Round trips to local memory.
    pub local: f64,
    /// Round trips to global memory or its caches.
    pub global: f64,
}

/// Code that the same work-items run from start to end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Segment {
    /// How often any of the group runs it.
    pub passes: f64,
    /// How often a wave does.
    pub waves: f64,
    /// How often a work-item does.
    pub lanes: f64,
    pub rows: Vec<RowWork>,
    /// Whether it is the arm of a short branch. Its waits are then in the chain of the last segment that is not.
    pub is_arm: bool,
    /// The longest of one pass.
    pub chain: Chain,
    /// How many passes wait for memory together. The chain is already divided by it.
    pub overlap: f64,
}

/// What one row adds to one pass of a segment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowWork {
    pub row: usize,
    pub work: Work,
    /// A multiply-add is two.
    pub flops: f64,
    pub double_flops: f64,
    pub barriers: f64,
    /// Exchanges between the lanes of a wave.
    pub shuffles: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Load,
    Store,
    Atomic,
}

/// The hardware that serves an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Route {
    #[default]
    Global,
    /// AMD's scalar unit, which reads global memory for a whole wave.
    Scalar,
    Texture,
    Local,
    Constant,
    /// A private array that is not in registers.
    Scratch,
    Spill,
}

/// Loads, stores or atomics of one segment whose addresses differ only by constants.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    pub segment: usize,
    pub row: usize,
    pub kind: Kind,
    pub route: Route,
    /// An index into [`Counts::streams`], for memory that has one.
    pub stream: Option<usize>,
    /// Whether it is an atomic on floats, which local memory may have to retry.
    pub is_float_atomic: bool,
    pub traffic: Traffic,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Traffic {
    /// Instructions, each for one wave.
    pub requests: f64,
    /// What the work-items ask for.
    pub bytes: f64,
    /// The turns that requests take: for banks, for distinct constants, for atomics on one address, or for filtering.
    pub turns: f64,
    /// The same if no two work-items were in each other's way.
    pub ideal_turns: f64,
    /// The distinct lines and sectors of each request, added up.
    pub lines: f64,
    pub sectors: f64,
    /// Those of a store's sectors that it does not fill.
    pub partial_sectors: f64,
    /// Requests in which some four neighbouring work-items are not within four elements.
    pub scattered: f64,
    /// The sectors that the group had not touched before, and the lines that have any such.
    pub fresh_sectors: f64,
    pub fresh_lines: f64,
    /// The other sectors. Those in bin `n` were last used from 2ⁿ to 2ⁿ⁺¹ new lines ago.
    pub reused: [f64; DISTANCE_BINS],
}

/// How the launch uses one buffer or image.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stream {
    /// The bytes from the first to the last that any group touches.
    pub extent: f64,
    /// The same for one group.
    pub span: f64,
    pub read: Volume,
    pub written: Volume,
    /// The share of a group's reads that distant groups make too.
    pub common: f64,
    /// The shares that its neighbours make too. Bit 0 of the index stands for the one along x, 1 for y and 2 for z.
    pub shared: [f64; 8],
}

/// The distinct memory that a group touches.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Volume {
    pub bytes: f64,
    pub sectors: f64,
    pub blocks: f64,
    pub lines: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// The groups along each axis.
    pub grid: [f64; 3],
    pub work_items: f64,
    pub is_cuda: bool,
    pub wave_size: f64,
    /// The groups that fit on a unit.
    pub resident: f64,
    /// The local memory of each.
    pub local_bytes: f64,
    /// The scratch and spills of one work-item.
    pub private_bytes: f64,
    pub segments: Vec<Segment>,
    pub accesses: Vec<Access>,
    pub streams: Vec<Stream>,
    /// The turns of the whole launch's atomics on the line that has most.
    pub hottest_line: f64,
    /// The work of the busiest group that was sampled, over the average.
    pub imbalance: f64,
}

impl Counts {
    pub fn groups(&self) -> f64 {
        self.grid.iter().product()
    }

    pub fn has_barriers(&self) -> bool {
        self.segments.iter().flat_map(|segment| &segment.rows).any(|row| row.barriers > 0.0)
    }

    pub fn waves_per_group(&self) -> f64 {
        (self.work_items / self.wave_size).ceil()
    }
}

impl Traffic {
    pub fn add(&mut self, other: &Self, weight: f64) {
        macro_rules! add {
            ($($field:ident),*) => {
                let Self { $($field,)* reused } = other;
                $(self.$field += weight * $field;)*
                self.reused.iter_mut().zip(reused).for_each(|(sum, term)| *sum += weight * term);
            };
        }
        add!(
            requests,
            bytes,
            turns,
            ideal_turns,
            lines,
            sectors,
            partial_sectors,
            scattered,
            fresh_sectors,
            fresh_lines
        );
    }

    pub fn scale(&mut self, factor: f64) {
        self.add(&self.clone(), factor - 1.0);
    }
}

impl Volume {
    pub fn add(&mut self, other: Self, weight: f64) {
        self.bytes += weight * other.bytes;
        self.sectors += weight * other.sectors;
        self.blocks += weight * other.blocks;
        self.lines += weight * other.lines;
    }

    pub fn scale(&mut self, factor: f64) {
        self.add(*self, factor - 1.0);
    }
}
