//! Runs one launch a few work-groups at a time, so that it shows progress and can be cancelled.
//!
//! Work-groups may run in any order, so the result is that of one dispatch. Each slice has the GPU to itself, and its
//! time decides the size of the next.
//!
//! A launch that may print a lot comes here too, since its output is read between submissions. Most print little, so it
//! starts with a small printf buffer. A slice that overflows the buffer is undone from a backup, and run again with
//! a larger buffer or with fewer groups.

use std::task::{Context, Poll, ready};

use super::Gpu;
use super::batch::{Batch, Readbacks};
use super::forecast::SLICE_NS;
use super::launch::{Launcher, Prepared};
use super::memory::Memories;
use super::pool::Pool;
use super::printf::{self, HEAD_BYTES, MAX_RECORD_BYTES};
use super::slice_size::Sizer;
use clscope_backend::{CommandId, Completion, Dispatch, Failure, FailureKind, Output};
use clscope_compiler::wgsl_out::GroupBox;

/// A slice that overflows the largest printf buffer is tried again this many times smaller.
const SHRINK_FACTOR: u64 = 4;

pub struct Sliced {
    pub id: CommandId,
    pub prepared: Prepared,
    pub is_cancelled: bool,
    /// The host's time for all slices so far, in nanoseconds.
    pub elapsed: f64,
    dispatch: Box<Dispatch>,
    sizer: Sizer,
    /// The most groups that a slice may have.
    max_groups: u64,
    step: Step,
    /// The slice that was submitted last.
    slice: GroupBox,
    /// The first group that has not run, or `None` after the last.
    next_group: Option<[u32; 3]>,
    items_done: f64,
    output: Output,
}

/// What the next batch does, or what the one on the GPU is doing.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Run,
    /// Undoes the last slice, and runs from its first group with a printf buffer of this size.
    RunAgain {
        printf_bytes: u64,
    },
    /// Reads this much of the printf buffer, since the last slice wrote past its head.
    ReadPrintf {
        bytes: u64,
    },
}

impl Sliced {
    pub fn new(id: CommandId, dispatch: Box<Dispatch>, prepared: Prepared) -> Self {
        let forecast = prepared.forecast;
        // Where `printf` is in no loop, a slice can be kept from overflowing the largest buffer.
        let max_groups = match forecast.printf_bytes {
            0 | u64::MAX => u64::MAX,
            bytes => (MAX_RECORD_BYTES / (bytes / dispatch.range.groups().iter().product::<u64>())).max(1),
        };
        Self {
            id,
            prepared,
            is_cancelled: false,
            elapsed: 0.0,
            dispatch,
            sizer: Sizer::new(forecast.item_ns.map_or(0.0, |item_ns| SLICE_NS / item_ns)),
            max_groups,
            step: Step::Run,
            slice: GroupBox { first: [0; 3], groups: [0; 3] },
            next_group: Some([0; 3]),
            items_done: 0.0,
            output: Output::default(),
        }
    }

    pub fn progress(&self) -> f64 {
        self.items_done / self.prepared.forecast.items
    }

    /// Waits for the larger printf buffer that a slice needs to run again.
    pub fn poll_ready(&mut self, gpu: &Gpu, pool: &mut Pool, context: &mut Context) -> Poll<Result<(), Failure>> {
        if let Step::RunAgain { printf_bytes } = self.step {
            self.prepared.printf = Some(ready!(pool.poll(gpu, printf_bytes, context))?);
        }
        Poll::Ready(Ok(()))
    }

    /// Records the next step.
    pub fn record(
        &mut self,
        batch: &mut Batch,
        launcher: &mut Launcher,
        memories: &Memories,
    ) -> Result<Readbacks, Failure> {
        if self.is_cancelled {
            return Err(Failure::new(FailureKind::Cancelled, "the launch was cancelled"));
        }
        if let (Step::ReadPrintf { bytes }, Some(buffer)) = (self.step, &self.prepared.printf) {
            return Ok(Readbacks::data(batch.read(buffer, 0..bytes)));
        }
        match &mut self.prepared.backup {
            Some(backup) if self.step == Step::Run => backup.save(batch),
            Some(backup) => backup.restore(batch),
            None => {}
        }
        let first = self.next_group.expect("a launch ends with its last slice");
        self.slice = GroupBox::leading(first, self.all_groups(), self.wanted_groups());
        let readbacks = launcher.launch(batch, memories, &self.dispatch, &self.prepared, self.slice)?;
        let printf_head = self.prepared.printf.as_ref().map(|buffer| batch.read(buffer, 0..HEAD_BYTES));
        Ok(Readbacks { data: printf_head, ..readbacks })
    }

    fn all_groups(&self) -> [u32; 3] {
        self.dispatch.range.groups().map(|count| count as u32)
    }

    fn wanted_groups(&self) -> u64 {
        if !self.prepared.pipeline.is_split {
            return u64::MAX;
        }
        let groups = self.sizer.items / f64::from(self.dispatch.range.group_size());
        self.max_groups.min(groups.ceil() as u64)
    }

    /// Takes the result of the step that was recorded last, and gives the launch's result if it has ended.
    pub fn receive(&mut self, step: Completion, elapsed: f64) -> Option<Completion> {
        let failure = step.failure.or_else(|| self.advance(step.output, elapsed).err());
        let has_ended = failure.is_some() || (self.next_group.is_none() && self.step == Step::Run);
        has_ended.then(|| Completion { id: self.id, output: std::mem::take(&mut self.output), failure })
    }

    fn advance(&mut self, output: Output, elapsed: f64) -> Result<(), Failure> {
        let records = output.data.into_whole()?;
        let needed = printf::needed_bytes(&records);
        if self.prepared.printf.as_ref().is_some_and(|buffer| needed > buffer.size()) {
            return self.plan_to_run_again(needed);
        }
        if !matches!(self.step, Step::ReadPrintf { .. }) {
            let items = self.slice.count() as f64 * f64::from(self.dispatch.range.group_size());
            self.sizer.adapt(items, elapsed);
            self.next_group = self.slice.following(self.all_groups());
            self.items_done += items;
            self.elapsed += elapsed;
            self.output.slices += 1;
            self.output.nanoseconds =
                output.nanoseconds.map(|time| time.saturating_add(self.output.nanoseconds.unwrap_or(0)));
            self.output.diagnostics = output.diagnostics;
        }
        if self.prepared.printf.is_some() && needed > records.len() as u64 {
            self.step = Step::ReadPrintf { bytes: needed };
            return Ok(());
        }
        self.step = Step::Run;
        printf::append_text(&mut self.output.printf, &self.prepared.pipeline, &records)
    }

    /// The last slice needed `needed` bytes of printf buffer, and had fewer.
    fn plan_to_run_again(&mut self, needed: u64) -> Result<(), Failure> {
        let largest = printf::buffer_bytes(MAX_RECORD_BYTES);
        let can_shrink = self.prepared.pipeline.is_split && self.slice.count() > 1;
        if self.prepared.backup.is_none() || (needed > largest && !can_shrink) {
            return Err(printf::overflow());
        }
        if needed > largest {
            self.max_groups = self.slice.count().div_ceil(SHRINK_FACTOR);
        }
        self.step = Step::RunAgain { printf_bytes: needed.min(largest) };
        Ok(())
    }
}
