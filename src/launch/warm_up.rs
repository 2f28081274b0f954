//! Times a launch on a GPU that has had time to raise its clock. An idle one runs up to five times slower.
//!
//! The launch is run again and again after its results have been read. Each round starts from a copy of the inputs,
//! since a kernel that is given its own outputs may do less work, or never end.

use super::attempt::release;
use super::plan::{Declared, Plan};
use crate::cl::constants::*;
use crate::cl::*;

/// A launch that takes longer has warmed the GPU by itself.
const LONG_MS: f64 = 1000.0;
/// Rounds are enqueued in batches of about this time, and the last batch's mean is the result. A mean also sees through
/// a browser's coarse timestamps.
const BATCH_MS: f64 = 50.0;
const MAX_BATCH_DISPATCHES: usize = 1000;
/// A batch has at most this many times the rounds of the batch before.
const MAX_GROWTH: f64 = 8.0;

pub(super) struct WarmUp {
    queue: Queue,
    /// Each of the launch's buffers and images, with a buffer that holds its first contents.
    inputs: Vec<(Declared, Memory)>,
    /// How much longer the GPU must work before a batch counts.
    remaining_ms: f64,
    /// How many times the running batch runs the launch. 0 before the first batch.
    rounds: usize,
    started: u64,
    copies: Vec<Event>,
    dispatches: Vec<Event>,
}

impl WarmUp {
    /// Enqueues the saving of the inputs, which waits for `gate`. The new objects are added to `owned`.
    pub fn new(
        runtime: &mut Runtime,
        (context, queue, gate): (Context, Queue, Event),
        plan: &Plan,
        milliseconds: f64,
        owned: &mut Vec<Handle>,
    ) -> Result<Self> {
        let mut inputs = Vec::new();
        for &declared in &plan.memories {
            let saved = runtime.create_buffer(context, MEM_READ_WRITE, declared.size, None)?;
            owned.push(saved.0);
            owned.push(copy(runtime, queue, (declared, saved), Direction::Read, &[gate])?.0);
            inputs.push((declared, saved));
        }
        let (copies, dispatches) = Default::default();
        Ok(Self { queue, inputs, remaining_ms: milliseconds, rounds: 0, started: 0, copies, dispatches })
    }

    /// Whether there is anything to gain for a launch whose first run took `first_ms`.
    pub fn is_worthwhile(first_ms: f64) -> bool {
        first_ms < LONG_MS
    }

    /// Starts the next batch if the last has ended. Gives the milliseconds of one round, once they are known.
    pub fn advance(&mut self, runtime: &mut Runtime, plan: &Plan) -> Result<Option<f64>> {
        if let Some(&last) = self.dispatches.last() {
            if runtime.event_status(last)? > COMPLETE {
                return Ok(None);
            }
            for &event in self.copies.iter().chain(&self.dispatches) {
                runtime.event_failure(event)?.cloned().map_or(Ok(()), Err)?;
            }
        }
        let elapsed_ms = if self.rounds == 0 { 0.0 } else { (runtime.now() - self.started) as f64 / 1e6 };
        if self.rounds > 0 && self.remaining_ms <= 0.0 {
            let nanoseconds = self.dispatches.iter().map(|event| runtime.duration(*event)).sum::<Result<u64>>()?;
            return Ok(Some(nanoseconds as f64 / 1e6 / self.rounds as f64));
        }
        self.rounds = self.next_rounds(elapsed_ms);
        self.remaining_ms -= elapsed_ms;
        self.release_batch(runtime);
        self.started = runtime.now();
        for _ in 0..self.rounds {
            for &input in &self.inputs {
                self.copies.push(copy(runtime, self.queue, input, Direction::Write, &[])?);
            }
            plan.enqueue(runtime, self.queue, &[], &mut self.dispatches)?;
        }
        Ok(None)
    }

    /// How many rounds would fill [`BATCH_MS`], given that the last batch took `elapsed_ms`.
    fn next_rounds(&self, elapsed_ms: f64) -> usize {
        let growth = (BATCH_MS / elapsed_ms).min(MAX_GROWTH);
        let most = MAX_BATCH_DISPATCHES * self.rounds / self.dispatches.len().max(1);
        ((self.rounds as f64 * growth) as usize).min(most).max(1)
    }

    pub fn release_batch(&mut self, runtime: &mut Runtime) {
        let events: Vec<_> = self.copies.drain(..).chain(self.dispatches.drain(..)).map(|event| event.0).collect();
        release(runtime, &events);
    }
}

/// `Read` saves the contents of `declared`, and `Write` restores them.
fn copy(
    runtime: &mut Runtime,
    queue: Queue,
    (declared, saved): (Declared, Memory),
    direction: Direction,
    wait: &[Event],
) -> Result<Event> {
    if let Some(region) = declared.pixels() {
        return runtime.enqueue_copy_with_buffer(queue, region, direction, saved, 0, wait);
    }
    let (source, target) =
        if matches!(direction, Direction::Read) { (declared.memory, saved) } else { (saved, declared.memory) };
    runtime.enqueue_copy_buffer(queue, source, target, Extent::leading(declared.size), wait)
}
