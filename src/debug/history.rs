//! Checkpoints of the observed group, within a bound on their memory.
//!
//! A checkpoint copies the group's own state. Of buffers, it keeps only the pages that are written before the next one.
//! When there are too many, the history is thinned out, most of all in the distant past. The first always stays, so any
//! time can be reached again.

use std::ops::Range;

use clscope::backend::simulator::stepper::{Snapshot, Stepper};
use rustc_hash::FxHashMap;

use crate::lanes::Lanes;
use crate::writers::{Home, PAGE_BYTES, Page, Writers, pages_of};

/// The simulator's steps between two checkpoints, which bounds the work of a step back: a few milliseconds.
const INTERVAL: u64 = 400_000;

/// What an observation counts.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// The machine's steps.
    pub time: u64,
    /// The last time at which the observed group was the running one.
    pub own_time: u64,
    pub log_lines: usize,
}

struct OldPage {
    home: Home,
    bytes: Box<[u8]>,
    writers: Option<Page>,
}

struct Checkpoint {
    counts: Counts,
    machine: Snapshot,
    lanes: Lanes,
    /// By store and number.
    pages: FxHashMap<(usize, usize), OldPage>,
    bytes: usize,
}

pub struct History {
    checkpoints: Vec<Checkpoint>,
    /// With `None`, nothing is kept.
    limit: Option<usize>,
    work_since_last: u64,
    /// Whether anything has been added since the bound was last checked.
    has_grown: bool,
}

impl OldPage {
    fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len() + self.writers.as_deref().map_or(0, size_of_val)
    }
}

impl History {
    pub fn new(limit: Option<usize>) -> Self {
        Self { checkpoints: Vec::new(), limit, work_since_last: 0, has_grown: false }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.limit);
    }

    pub fn bytes(&self) -> usize {
        self.checkpoints.iter().map(|checkpoint| checkpoint.bytes).sum()
    }

    /// The time of the last checkpoint before `time`.
    pub fn time_before(&self, time: u64) -> Option<u64> {
        self.checkpoints.iter().map(|checkpoint| checkpoint.counts.time).rfind(|&own| own < time)
    }

    /// Takes a checkpoint if one is due, and counts the work of the stepper's next step.
    #[inline]
    pub fn before_step(&mut self, counts: Counts, stepper: &Stepper, lanes: &Lanes) {
        // Copying a large state must not cost more than the steps between the copies.
        let is_due = self.checkpoints.last().is_none_or(|last| {
            self.work_since_last >= INTERVAL && self.work_since_last >= last.machine.bytes() as u64 / 8
        });
        if is_due && self.limit.is_some() {
            let (machine, lanes) = (stepper.save(), lanes.clone());
            let bytes = machine.bytes() + lanes.bytes();
            self.checkpoints.push(Checkpoint { counts, machine, lanes, pages: FxHashMap::default(), bytes });
            (self.work_since_last, self.has_grown) = (0, true);
        }
        if std::mem::take(&mut self.has_grown) {
            while Some(self.bytes()) > self.limit && self.thin_out(counts.time) {}
        }
        self.work_since_last += stepper.cost();
    }

    /// Removes the checkpoint that leaves the smallest gap for its age, unless only the first and the last are left.
    fn thin_out(&mut self, now: u64) -> bool {
        let time = |index: usize| self.checkpoints[index].counts.time;
        let loss = |&index: &usize| ((time(index + 1) - time(index - 1)) << 16) / (now - time(index));
        let Some(index) = (1..self.checkpoints.len() - 1).min_by_key(loss) else { return false };
        let removed = self.checkpoints.remove(index);
        let Checkpoint { pages, bytes, .. } = &mut self.checkpoints[index - 1];
        for (key, page) in removed.pages {
            pages.entry(key).or_insert_with(|| {
                *bytes += page.size();
                page
            });
        }
        true
    }

    /// Keeps the pages that hold `bytes`, which are about to be written.
    pub fn keep(&mut self, (store, home): (usize, Home), bytes: &Range<usize>, stepper: &Stepper, writers: &Writers) {
        let Some(last) = self.checkpoints.last_mut() else { return };
        for (number, _) in pages_of(bytes) {
            last.pages.entry((store, number)).or_insert_with(|| {
                let rest = &stepper.memory().stores[store][number * PAGE_BYTES..];
                let bytes = rest[..rest.len().min(PAGE_BYTES)].into();
                let page = OldPage { home, bytes, writers: writers.page(home, number).cloned() };
                last.bytes += page.size();
                self.has_grown = true;
                page
            });
        }
    }

    /// Returns to the last checkpoint that is no later than `time`, and forgets those after it.
    pub fn rewind(&mut self, time: u64, stepper: &mut Stepper, writers: &mut Writers) -> Option<(Counts, Lanes)> {
        let index = self.checkpoints.iter().rposition(|checkpoint| checkpoint.counts.time <= time)?;
        for checkpoint in self.checkpoints[index..].iter_mut().rev() {
            for ((store, number), page) in checkpoint.pages.drain() {
                checkpoint.bytes -= page.size();
                stepper.store_mut(store)[number * PAGE_BYTES..][..page.bytes.len()].copy_from_slice(&page.bytes);
                writers.put_back(page.home, number, page.writers);
            }
        }
        self.checkpoints.truncate(index + 1);
        self.work_since_last = 0;
        let Checkpoint { counts, machine, lanes, .. } = &self.checkpoints[index];
        stepper.restore(machine);
        Some((*counts, lanes.clone()))
    }
}
