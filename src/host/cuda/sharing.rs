//! Managed and pinned memory, which has a copy on the host and one on the device.
//!
//! A launch takes each block that it can reach, and the host's copy is then *stale*. The host's next access to it misses,
//! and fetches the whole block. The bytes that differ are those that kernels wrote, so if the host has not waited for
//! those kernels, they become hazards.

use std::ops::Range;

use super::Call;
use super::commands::Work;
use super::rows::Rows;
use crate::memory::{BYTES_PER_STEP, BlockId, Hazard, Ticket, Unwritten};
use crate::stop::{Attempt, Stop};
use clscope::cl::Direction;
use clscope::compiler::source::Span;

/// Changed bytes that are nearer than this count as one range, since a kernel often writes the value that was there.
const SAME_RANGE_BYTES: usize = 64;
const MAX_RANGES: usize = 64;

/// The launches that may have written a block since it was fetched.
#[derive(Clone, Copy)]
pub enum Writers {
    None,
    /// They are in one stream, and this is the first. Until the host waits for it, it has waited for none.
    Since(Ticket, Span),
    /// They are in several streams, so a changed byte cannot be blamed on one.
    Several,
}

fn changed_ranges(old: &[u8], new: &[u8]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for at in (0..new.len()).filter(|&at| old[at] != new[at]) {
        match ranges.last_mut() {
            Some(last) if at < last.end + SAME_RANGE_BYTES => last.end = at + 1,
            _ => ranges.push(at..at + 1),
        }
        if ranges.len() == MAX_RANGES {
            break;
        }
    }
    ranges
}

impl Call<'_> {
    fn is_stale(&self, id: BlockId) -> bool {
        self.memory[id].guard.as_ref().is_some_and(|guard| guard.is_stale)
    }

    pub(super) fn require_current(&self, id: BlockId) -> Attempt<()> {
        if self.is_stale(id) { Err(Stop::Fetch(id)) } else { Ok(()) }
    }

    /// Under a check, fetches what awaited kernels wrote, so that the next kernel's writes can be told from theirs.
    pub(super) fn refresh(&self, id: BlockId) -> Attempt<()> {
        match self.cuda.allocations[&id].writers {
            Writers::Since(first, _) if self.memory.is_checked && self.cuda.streams.awaited.includes(first) => {
                self.require_current(id)
            }
            _ => Ok(()),
        }
    }

    /// Makes the device's copy the current one.
    pub(super) fn hand_over(&mut self, id: BlockId) -> Attempt<()> {
        if self.is_stale(id) {
            return Ok(());
        }
        let (buffer, Some(rows)) = (self.buffer(id)?, self.whole(id)) else { return Ok(()) };
        if self.memory.is_checked {
            let marks = self.memory.unwritten(self.memory[id].address, rows.packed_size());
            *self.runtime.unwritten_marks(buffer)? = marks.unwrap_or_default();
        }
        let bytes = self.memory.with_guard(id, |guard| {
            guard.is_stale = true;
            guard.bytes.clone()
        });
        self.cuda.copying_steps += rows.packed_size() / BYTES_PER_STEP;
        let event = self.cuda.gpu.transfer(self.runtime, buffer, rows, Direction::Write, bytes.into())?;
        self.submit_own(Work::Done(None), event);
        Ok(())
    }

    pub(super) fn whole(&self, id: BlockId) -> Option<Rows> {
        Some(Rows::linear(0, self.memory[id].size)).filter(|rows| rows.packed_size() > 0)
    }

    pub(super) fn add_writer(&mut self, id: BlockId, ticket: Ticket) {
        if let Some(allocation) = self.cuda.allocations.get_mut(&id) {
            allocation.writers = match allocation.writers {
                Writers::None => Writers::Since(ticket, self.memory.mistakes.here),
                Writers::Since(first, _) if first.stream == ticket.stream => allocation.writers,
                _ => Writers::Several,
            };
        }
    }

    /// Starts to bring a stale block back.
    pub fn fetch(&mut self, block: BlockId) -> Attempt<()> {
        let (buffer, rows) = (self.buffer(block)?, Rows::linear(0, self.memory[block].size));
        let (event, bytes) = self.cuda.gpu.read(self.runtime, buffer, rows)?;
        self.submit_own(Work::Fetch { bytes, block }, event);
        Ok(())
    }

    pub(super) fn receive(&mut self, id: BlockId, bytes: Vec<u8>) {
        let Some(allocation) = self.cuda.allocations.get_mut(&id) else { return };
        let (buffer, writers) = (allocation.buffer, std::mem::replace(&mut allocation.writers, Writers::None));
        let marks = self.runtime.unwritten_marks(buffer).map(std::mem::take).unwrap_or_default();
        if let Writers::Since(ticket, span) = writers
            && !self.cuda.streams.awaited.includes(ticket)
        {
            for range in changed_ranges(self.memory.bytes(id), &bytes) {
                self.memory.add_hazard(id, Hazard { range, ticket, writes: true, command: "a kernel", span });
            }
        }
        self.memory.with_guard(id, |guard| {
            (guard.bytes, guard.unwritten, guard.is_stale) = (bytes, Unwritten::from_marks(marks), false);
        });
    }
}
