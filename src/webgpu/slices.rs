//! Runs one launch a few work-groups at a time, so that it shows progress and can be cancelled.
//!
//! Work-groups may run in any order, so the result is that of one dispatch. Each slice has the GPU to itself, and its
//! time sizes the next. A launch that may print a lot comes here too, since its output is read between submissions.

use super::batch::{Batch, Readbacks};
use super::forecast::{LEAST_ITEMS, SLICE_NS};
use super::launch::{Launcher, Prepared};
use super::memory::Memories;
use super::printf::{self, HEAD_BYTES, MAX_RECORD_BYTES};
use clscope_backend::{CommandId, Completion, Dispatch, Failure, FailureKind, Output};
use clscope_compiler::wgsl_out::GroupBox;

/// The next groups may have more to do than those that were timed.
const MAX_GROWTH: f64 = 8.0;
/// If twice the work-items take less than this many times as long, the GPU was partly idle.
const IDLE_RATIO: f64 = 1.5;

pub struct Sliced {
    pub id: CommandId,
    pub prepared: Prepared,
    pub is_cancelled: bool,
    /// The host's time for all slices so far, in nanoseconds.
    pub elapsed: f64,
    dispatch: Box<Dispatch>,
    sizer: Sizer,
    /// The first group that has not been submitted, or `None` after the last.
    next: Option<[u32; 3]>,
    items_running: f64,
    items_done: f64,
    /// How much of the printf buffer to read, after a slice that wrote past its head.
    unread: Option<u64>,
    output: Output,
}

impl Sliced {
    pub fn new(id: CommandId, dispatch: Box<Dispatch>, prepared: Prepared) -> Self {
        let items = prepared.forecast.item_ns.map_or(0.0, |item_ns| SLICE_NS / item_ns).max(LEAST_ITEMS);
        Self {
            id,
            prepared,
            is_cancelled: false,
            elapsed: 0.0,
            dispatch,
            sizer: Sizer { items, least: LEAST_ITEMS, trial: Trial::Untried },
            next: Some([0; 3]),
            items_running: 0.0,
            items_done: 0.0,
            unread: None,
            output: Output::default(),
        }
    }

    pub fn progress(&self) -> f64 {
        self.items_done / self.prepared.forecast.items
    }

    /// Records the next slice, or the reading of what the last one printed.
    pub fn record(
        &mut self,
        batch: &mut Batch,
        launcher: &mut Launcher,
        memories: &Memories,
    ) -> Result<Readbacks, Failure> {
        if self.is_cancelled {
            return Err(Failure::new(FailureKind::Cancelled, "the launch was cancelled"));
        }
        if let (Some(bytes), Some(buffer)) = (self.unread, &self.prepared.printf) {
            return Ok(Readbacks::data(batch.read(buffer, 0..bytes)));
        }
        let (all, group_size) =
            (self.dispatch.range.groups().map(|count| count as u32), self.dispatch.range.group_size());
        let first = self.next.expect("a launch ends with its last slice");
        let slice = GroupBox::leading(first, all, (self.wanted_items() / f64::from(group_size)).ceil() as u64);
        self.next = slice.following(all);
        self.items_running = slice.groups.into_iter().chain([group_size]).map(f64::from).product();
        self.output.slices += 1;
        let readbacks = launcher.launch(batch, memories, &self.dispatch, &self.prepared, slice)?;
        Ok(Readbacks {
            data: self.prepared.printf.as_ref().map(|buffer| batch.read(buffer, 0..HEAD_BYTES)),
            ..readbacks
        })
    }

    fn wanted_items(&self) -> f64 {
        let forecast = &self.prepared.forecast;
        if !self.prepared.pipeline.is_split {
            return f64::INFINITY;
        }
        // Where `printf` is in no loop, a slice can be kept from filling the buffer.
        let fitting = forecast.items * MAX_RECORD_BYTES as f64 / forecast.printf_bytes as f64;
        let fitting = fitting - f64::from(self.dispatch.range.group_size());
        self.sizer.items.min(fitting.max(if forecast.printf_bytes == u64::MAX { f64::INFINITY } else { 1.0 }))
    }

    /// Takes the result of what [`Self::record`] recorded, and gives the launch's own once it has ended.
    pub fn receive(&mut self, part: Completion, elapsed: f64) -> Option<Completion> {
        let failure = part.failure.or_else(|| self.add(part.output, elapsed).err());
        let has_ended = failure.is_some() || (self.next.is_none() && self.unread.is_none());
        has_ended.then(|| Completion { id: self.id, output: std::mem::take(&mut self.output), failure })
    }

    fn add(&mut self, part: Output, elapsed: f64) -> Result<(), Failure> {
        if self.unread.take().is_none() {
            self.sizer.adapt(self.items_running, elapsed);
            self.items_done += self.items_running;
            self.elapsed += elapsed;
            self.output.nanoseconds =
                part.nanoseconds.map(|time| time.saturating_add(self.output.nanoseconds.unwrap_or(0)));
            self.output.diagnostics = part.diagnostics;
        }
        let records = part.data.into_whole()?;
        match printf::used_bytes(&records)? {
            _ if self.prepared.printf.is_none() => {}
            used if used > records.len() as u64 => self.unread = Some(used),
            _ => printf::append_text(&mut self.output.printf, &self.prepared.pipeline, &records)?,
        }
        Ok(())
    }
}

/// Chooses the work-items of each slice.
struct Sizer {
    items: f64,
    /// The fewest that are known to keep the GPU busy.
    least: f64,
    trial: Trial,
}

/// Slow work-items make even the least slice too long. A large GPU may then run twice as many in the same time.
#[derive(Clone, Copy)]
enum Trial {
    Untried,
    /// The time of `least` work-items, while twice as many run.
    Doubling(f64),
    Saturated,
}

impl Sizer {
    fn adapt(&mut self, items: f64, elapsed: f64) {
        // What was left of a row says little about a whole slice.
        if items < self.items / 2.0 && elapsed < SLICE_NS {
            return;
        }
        let fitting = items * (SLICE_NS / elapsed).min(MAX_GROWTH);
        (self.least, self.trial) = match self.trial {
            Trial::Doubling(before) if elapsed >= IDLE_RATIO * before => (self.least, Trial::Saturated),
            Trial::Doubling(_) => (items, Trial::Doubling(elapsed)),
            Trial::Untried if elapsed > SLICE_NS && items < 2.0 * self.least => (self.least, Trial::Doubling(elapsed)),
            trial => (self.least, trial),
        };
        if fitting > 2.0 * self.least && matches!(self.trial, Trial::Doubling(_)) {
            self.trial = Trial::Saturated;
        }
        self.items = if matches!(self.trial, Trial::Doubling(_)) { 2.0 * self.least } else { fitting.max(self.least) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size that slices settle at, on a GPU that runs `width` work-items at once, each for `item_ns`.
    fn settled(width: f64, item_ns: f64) -> f64 {
        let mut sizer = Sizer { items: LEAST_ITEMS, least: LEAST_ITEMS, trial: Trial::Untried };
        for _ in 0..20 {
            sizer.adapt(sizer.items, (sizer.items / width).max(1.0) * item_ns);
        }
        sizer.items
    }

    #[test]
    fn slices_take_their_time_unless_that_would_idle_the_gpu() {
        assert_eq!(settled(1024.0, SLICE_NS / 1024.0), 1024.0 * 1024.0);
        assert_eq!(settled(1024.0, SLICE_NS), LEAST_ITEMS);
        assert_eq!(settled(16.0 * LEAST_ITEMS, 2.0 * SLICE_NS), 16.0 * LEAST_ITEMS);
    }
}
