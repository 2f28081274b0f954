//! Tells which accesses are ordered by barriers, and by waiting for asynchronous copies.
//!
//! The clock ticks at the start of each group, and at each barrier, release and asynchronous copy. Each access is
//! stamped with the time. An access is ordered before a work-item's next one if both work-items have passed a barrier
//! since.

use super::cells::Record;
use crate::simulator::group::Group;
use crate::simulator::lanes::Lane;
use clscope_compiler::ir::{FenceFlags, MemoryScope, Scope};

/// The lane that is recorded for an asynchronous copy's accesses, since any work-item may make them. No group is this
/// large.
pub const ASYNC_COPY_LANE: Lane = Lane::MAX;

/// When a work-item last passed a work-group barrier, and a sub-group barrier, whose flags named one memory. It is kept
/// for each work-item, since a barrier does not order a work-item that misses it.
#[derive(Clone, Copy, Default)]
struct LastBarriers {
    group: u32,
    sub_group: u32,
}

pub struct Clock {
    pub time: u32,
    /// When each group so far started.
    group_starts: Vec<u32>,
    pub group_start: u32,
    /// When the whole group last passed a barrier.
    pub last_barrier: u32,
    /// The same for barriers whose flags name global memory, and local memory.
    last_fence: [u32; 2],
    /// Whether the whole group has taken part in each barrier so far.
    pub barriers_were_whole: bool,
    sub_group_size: u32,
    /// By lane, for global memory and for local memory.
    last_barriers: [Vec<LastBarriers>; 2],
    /// The start times of the asynchronous copies that have not been awaited, in order.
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
            barriers_were_whole: true,
            sub_group_size: group.sub_group_size,
            last_barriers: [(); 2].map(|()| vec![LastBarriers::default(); group.size() as usize]),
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
        if scope == Scope::WorkGroup && active.len() == self.last_barriers[0].len() {
            self.last_barrier = time;
            for (last_fence, covers) in self.last_fence.iter_mut().zip([flags.global, flags.local]) {
                *last_fence = if covers { time } else { *last_fence };
            }
        } else {
            self.barriers_were_whole = false;
        }
        for (last_barriers, _) in
            self.last_barriers.iter_mut().zip([flags.global, flags.local]).filter(|(_, covers)| *covers)
        {
            for &lane in active {
                let LastBarriers { group, sub_group } = &mut last_barriers[usize::from(lane)];
                *(if scope == Scope::WorkGroup { group } else { sub_group }) = time;
            }
        }
    }

    /// Whether a barrier orders what any work-item of the running group did at `time` before all that the group does now.
    pub fn is_behind_barrier(&self, time: u32, is_local: bool) -> bool {
        (self.group_start..self.last_fence[usize::from(is_local)]).contains(&time)
    }

    /// When the whole group last passed a barrier for a memory, or else started.
    pub fn fenced(&self, is_local: bool) -> u32 {
        self.last_fence[usize::from(is_local)].max(self.group_start)
    }

    /// The narrowest scope that holds both `lane` and the work-item that made an earlier access.
    #[inline(always)]
    pub fn distance(&self, earlier: Record, lane: Lane) -> MemoryScope {
        let sub_group = |lane: Lane| u32::from(lane) / self.sub_group_size;
        if earlier.time < self.group_start {
            MemoryScope::Device
        } else if sub_group(earlier.lane) == sub_group(lane) {
            MemoryScope::SubGroup
        } else {
            MemoryScope::WorkGroup
        }
    }

    /// Whether no barrier or wait orders an earlier access before the one that `lane` makes now.
    #[inline(always)]
    pub fn is_concurrent(&self, earlier: Record, mut lane: Lane, is_local: bool) -> bool {
        if earlier.time < self.group_start {
            return earlier.time != 0 && !is_local;
        }
        if earlier.lane == ASYNC_COPY_LANE {
            let is_same_copy = lane == ASYNC_COPY_LANE && self.time == earlier.time;
            return !is_same_copy && self.copies.binary_search(&earlier.time).is_ok();
        }
        let last_barriers = &self.last_barriers[usize::from(is_local)];
        if lane == ASYNC_COPY_LANE {
            // Any work-item may copy the element, so take one that is far from the earlier access, and likely in
            // another sub-group.
            lane =
                if usize::from(earlier.lane) < last_barriers.len() / 2 { last_barriers.len() as Lane - 1 } else { 0 };
        }
        let (theirs, ours) = (last_barriers[usize::from(earlier.lane)], last_barriers[usize::from(lane)]);
        if earlier.lane == lane || earlier.time < theirs.group.min(ours.group) {
            return false;
        }
        let is_behind_sub_group_barrier = earlier.time < theirs.sub_group.min(ours.sub_group)
            && self.distance(earlier, lane) == MemoryScope::SubGroup;
        !is_behind_sub_group_barrier
    }
}
