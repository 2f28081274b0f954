//! Which accesses are ordered by barriers, and by waiting for asynchronous copies.

use super::cells::Record;
use crate::simulator::group::Group;
use crate::simulator::lanes::Lane;
use clscope_compiler::ir::{FenceFlags, MemoryScope, Scope};

/// Stands for the lane in an asynchronous copy's accesses, which any work-item may make. No group is this large.
pub const COPIER: Lane = Lane::MAX;

/// When a work-item last passed a barrier that covered one memory. One that misses a barrier is not ordered by it.
#[derive(Clone, Copy, Default)]
struct Passed {
    group: u32,
    sub_group: u32,
}

pub struct Clock {
    pub time: u32,
    /// When each group so far started.
    group_starts: Vec<u32>,
    pub group_start: u32,
    /// The last that the whole group reached.
    pub last_barrier: u32,
    /// The same for barriers whose flags name global memory, and local memory.
    last_fence: [u32; 2],
    sub_group_size: u32,
    /// By lane, for global memory and for local memory.
    passed: [Vec<Passed>; 2],
    /// When the copies that nobody has waited for started, in order.
    pub copies: Vec<u32>,
}

impl Clock {
    pub fn new(group: &Group) -> Self {
        Self {
            time: 0,
            group_starts: Vec::new(),
            group_start: 0,
            last_barrier: 0,
            last_fence: [0; 2],
            sub_group_size: group.sub_group_size,
            passed: [(); 2].map(|()| vec![Passed::default(); group.size() as usize]),
            copies: Vec::new(),
        }
    }

    pub fn tick(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    pub fn start_group(&mut self) {
        self.group_start = self.tick();
        self.group_starts.push(self.group_start);
        self.copies.clear();
    }

    pub fn group_of(&self, record: Record) -> u32 {
        self.group_starts.partition_point(|&start| start <= record.time) as u32 - 1
    }

    pub fn barrier(&mut self, scope: Scope, flags: FenceFlags, active: &[Lane]) {
        let time = self.tick();
        if scope == Scope::WorkGroup && active.len() == self.passed[0].len() {
            self.last_barrier = time;
            for (last_fence, covers) in self.last_fence.iter_mut().zip([flags.global, flags.local]) {
                *last_fence = if covers { time } else { *last_fence };
            }
        }
        for (passed, _) in self.passed.iter_mut().zip([flags.global, flags.local]).filter(|(_, covers)| *covers) {
            for &lane in active {
                let Passed { group, sub_group } = &mut passed[usize::from(lane)];
                *(if scope == Scope::WorkGroup { group } else { sub_group }) = time;
            }
        }
    }

    /// Whether a barrier orders what any work-item of the running group did at `time` before all that the group does now.
    pub fn is_behind_barrier(&self, time: u32, is_local: bool) -> bool {
        (self.group_start..self.last_fence[usize::from(is_local)]).contains(&time)
    }

    /// The narrowest scope that holds both `lane` and the work-item that made an earlier access.
    #[inline(always)]
    pub fn distance(&self, earlier: Record, lane: Lane) -> MemoryScope {
        let sub_group = |lane: Lane| u32::from(lane) / self.sub_group_size;
        match earlier.time < self.group_start {
            true => MemoryScope::Device,
            false if sub_group(earlier.lane) == sub_group(lane) => MemoryScope::SubGroup,
            false => MemoryScope::WorkGroup,
        }
    }

    /// Whether an earlier access might, on another device, come after one by `lane` now.
    #[inline(always)]
    pub fn is_concurrent(&self, earlier: Record, mut lane: Lane, is_local: bool) -> bool {
        if earlier.time < self.group_start {
            return earlier.time != 0 && !is_local;
        }
        if earlier.lane == COPIER {
            return (lane, self.time) != (COPIER, earlier.time) && self.copies.binary_search(&earlier.time).is_ok();
        }
        let passed = &self.passed[usize::from(is_local)];
        if lane == COPIER {
            // The element may fall to the work-item that is furthest away.
            lane = if usize::from(earlier.lane) < passed.len() / 2 { passed.len() as Lane - 1 } else { 0 };
        }
        let (theirs, own) = (passed[usize::from(earlier.lane)], passed[usize::from(lane)]);
        earlier.lane != lane
            && earlier.time >= theirs.group.min(own.group)
            && (earlier.time >= theirs.sub_group.min(own.sub_group)
                || self.distance(earlier, lane) != MemoryScope::SubGroup)
    }
}
