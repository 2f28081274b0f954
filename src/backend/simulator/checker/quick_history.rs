//! Records the accesses of a whole step in one pass, for as long as it is plain that they race with nothing. That is nearly
//! always so, in a kernel where only barriers of the whole group order accesses. [`Races`](super::races::Races) judges the
//! rest, and would have recorded these in the same way.

use std::cell::Cell;

use super::cells::{Cells, Record};
use super::clock::Clock;
use super::history::{AccessClass, PAGE_BYTES, Page, Role};
use crate::simulator::memory::Target;

/// A page's reads and writes have two planes each.
const MAX_CONFLICTING_PLANES: usize = 4;

/// One step's accesses to one store.
#[derive(Clone, Copy)]
pub struct QuickAccess {
    role: Role,
    bytes: usize,
    /// All but the lane is that of each access.
    record: Record,
    /// The times from 1 up to this one are those of the earlier groups that share the memory.
    earlier_times: u32,
    /// When the group last passed a barrier for this memory, or else started.
    fenced: u32,
}

/// Those of one page.
struct Planes<'a> {
    /// These two are of the access's own role. The second is empty if the page lacks it.
    first: &'a [Cell<Record>],
    second: &'a [Cell<Record>],
    conflicting: &'a [&'a [Cell<Record>]],
    /// The page's offset in its store, and the logarithm of its cells' size.
    start: usize,
    shift: u32,
}

impl QuickAccess {
    /// `access` is the number of the step's access.
    pub fn new(role: Role, access: u16, bytes: u32, is_local: bool, clock: &Clock) -> Self {
        let (record, fenced) = (Record { time: clock.time, lane: 0, access }, clock.fenced(is_local));
        Self {
            role,
            bytes: bytes as usize,
            record,
            earlier_times: if is_local { 0 } else { clock.group_start - 1 },
            fenced,
        }
    }

    /// Returns how many of the first `targets` it has recorded.
    pub fn record(&self, pages: &mut [Page], targets: &[Target]) -> usize {
        let mut done = 0;
        while let Some(target) = targets.get(done) {
            match self.record_in_page(&mut pages[target.at / PAGE_BYTES], &targets[done..]) {
                0 => break,
                count => done += count,
            }
        }
        done
    }

    fn record_in_page(self, page: &mut Page, targets: &[Target]) -> usize {
        let (shift, start) = (page.cell_bytes().ilog2(), targets[0].at / PAGE_BYTES * PAGE_BYTES);
        let (mut own, mut conflicting, mut count) = ([&[][..]; 2], [&[][..]; MAX_CONFLICTING_PLANES], 0);
        for plane in &mut page.planes {
            let Cells::Table(records) = &mut plane.cells else { return 0 };
            let records = Cell::from_mut(&mut records[..]).as_slice_of_cells();
            if plane.role == self.role {
                own[usize::from(plane.is_second)] = records;
            }
            if plane.role.class == AccessClass::AsyncCopy || count == MAX_CONFLICTING_PLANES {
                return 0;
            }
            if self.role.conflicts_with(plane.role) {
                (conflicting[count], count) = (records, count + 1);
            }
        }
        let ([first, second], conflicting) = (own, &conflicting[..count]);
        let (cells, misalignment) = (self.bytes >> shift, (1 << shift) - 1);
        if first.is_empty() || self.bytes & misalignment != 0 || self.bytes > PAGE_BYTES {
            return 0;
        }
        let planes = Planes { first, second, conflicting, start, shift };
        // With a loop of its own, the commonest case has no loops over cells.
        match cells {
            1 => targets.iter().take_while(|target| self.record_one(&planes, target, 1)).count(),
            _ => targets.iter().take_while(|target| self.record_one(&planes, target, cells)).count(),
        }
    }

    /// Returns false, having changed nothing, unless the access is plainly safe.
    #[inline(always)]
    fn record_one(&self, planes: &Planes, target: &Target, cells: usize) -> bool {
        let &Planes { first, second, conflicting, start, shift } = planes;
        let offset = target.at.wrapping_sub(start);
        if offset > PAGE_BYTES - self.bytes || offset >> shift << shift != offset {
            return false;
        }
        let covered = offset >> shift..(offset >> shift) + cells;
        let is_unfenced = |earlier: Record| earlier.time >= self.fenced && earlier.lane != target.lane;
        let is_of_earlier_group = |earlier: Record| earlier.time.wrapping_sub(1) < self.earlier_times;
        for plane in conflicting {
            if covered.clone().any(|cell| is_unfenced(plane[cell].get()) || is_of_earlier_group(plane[cell].get())) {
                return false;
            }
        }
        if second.is_empty() && covered.clone().any(|cell| is_unfenced(first[cell].get())) {
            return false;
        }
        let record = Record { lane: target.lane, ..self.record };
        for cell in covered {
            match first[cell].get() {
                earlier if is_unfenced(earlier) => second[cell].set(record),
                earlier if is_of_earlier_group(earlier) => {}
                _ => first[cell].set(record),
            }
        }
        true
    }
}
