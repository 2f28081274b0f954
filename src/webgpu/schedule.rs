//! Moves commands from the queue into batches, and completes them when their batches come back.

use std::task::{Context, Poll, ready};

use super::backup::Backup;
use super::batch::{Batch, Readbacks};
use super::forecast::SLICE_NS;
use super::launch::{Prepared, check_size};
use super::pool::Pool;
use super::slices::Sliced;
use super::submitted::Submitted;
use super::{WebGpu, printf};
use clscope_backend::{Command, Completion, Dispatch, Failure};

/// Recording pauses while this much is on its way back to the host, since each read holds a staging buffer.
const MAX_STAGED_BYTES: u64 = 256 << 20;

/// The batch that is being recorded.
struct OpenBatch {
    batch: Batch,
    /// See [`WebGpu::timed_by_host`].
    timed_by_host: Option<u64>,
}

impl WebGpu {
    /// Waits for WebGPU to say whether all that a command uses is valid, and gives what a dispatch needs.
    fn prepare(&mut self, command: &Command, context: &mut Context) -> Poll<Result<Option<Prepared>, Failure>> {
        if let Some(loss) = self.gpu.signal.loss().filter(|_| !matches!(command, Command::Free(_))) {
            return Poll::Ready(Err(loss));
        }
        ready!(self.memories.poll_used_by(command, context))?;
        let Command::Dispatch(dispatch) = command else { return Poll::Ready(Ok(None)) };
        let forecast = self.forecaster.forecast(dispatch);
        let pipeline =
            ready!(self.pipelines.poll(&self.gpu, &self.memories, dispatch, forecast.can_be_sliced, context))?;
        check_size(dispatch, &pipeline, self.gpu.limits.max_compute_workgroups_per_dimension)?;
        let (mut printf, mut backup) = (None, None);
        if pipeline.prints {
            // Either a buffer for all that the launch could print, or a small one and a backup, whichever is less.
            let worst_case = printf::buffer_bytes(forecast.printf_bytes);
            backup = Some(Backup::new(dispatch, &pipeline, &self.memories))
                .filter(|backup| backup.bytes() + Pool::LEAST_BYTES < worst_case);
            let bytes = if backup.is_some() { Pool::LEAST_BYTES } else { worst_case };
            printf = Some(ready!(self.printf_buffers.poll(&self.gpu, bytes, context))?);
        }
        let scratch = match pipeline.scratch {
            Some(scratch) => Some(ready!(self.scratch_buffers.poll(&self.gpu, scratch.bytes_for(dispatch), context))?),
            None => None,
        };
        Poll::Ready(Ok(Some(Prepared { pipeline, printf, backup, scratch, forecast })))
    }

    fn record(
        &mut self,
        batch: &mut Batch,
        command: Command,
        prepared: Option<Prepared>,
    ) -> Result<Readbacks, Failure> {
        let Self { memories, transfers, launcher, .. } = self;
        if let Command::Write { target, .. } | Command::Copy { target, .. } | Command::Fill { target, .. } = &command {
            launcher.mirrors.note_write(target.memory);
        }
        match command {
            Command::Allocate { .. } | Command::Import { .. } => {}
            Command::Free(memory) => {
                launcher.forget(memory, batch);
                memories.free(memory, batch);
            }
            Command::Write { target, data } => transfers.write(batch, memories, &target, data)?,
            Command::Read(source) => return Ok(Readbacks::data(transfers.read(batch, memories, &source))),
            Command::Copy { source, target } => transfers.copy(batch, memories, &source, &target),
            Command::Fill { target, pattern } => transfers.fill(batch, memories, &target, &pattern),
            Command::Dispatch(dispatch) => {
                let prepared = prepared.expect("a dispatch is ready only with its pipeline");
                return launcher.launch_whole(batch, memories, &dispatch, &prepared);
            }
        }
        Ok(Readbacks::default())
    }

    /// The id of the launch's pipeline, if only the host's clock can time it. Such a launch waits until the GPU is
    /// free, and shares a batch only with its repeats.
    fn timed_by_host(&self, dispatch: &Dispatch, prepared: &Prepared) -> Option<u64> {
        (dispatch.timed && !self.gpu.has_timestamps).then_some(prepared.pipeline.id)
    }

    fn submit_batch(&mut self, batch: Option<Batch>) {
        self.in_flight.extend(batch.map(|batch| batch.finish((self.clock)())));
    }

    /// Submits what is ready, and tells whether there was anything.
    pub(super) fn submit_ready(&mut self, context: &mut Context) -> bool {
        let count_before = self.in_flight.len();
        if self.sliced.is_none() {
            self.submit_queued(context);
        }
        if let Some(sliced) = self.sliced.as_mut().filter(|_| self.in_flight.is_empty())
            && let Poll::Ready(readiness) = sliced.poll_ready(&self.gpu, &mut self.printf_buffers, context)
        {
            let mut batch = Batch::new(self.gpu.clone());
            let outcome = readiness.and_then(|()| sliced.record(&mut batch, &mut self.launcher, &self.memories));
            batch.add(sliced.id, outcome);
            self.submit_batch(Some(batch));
        }
        self.in_flight.len() > count_before
    }

    /// Submits commands up to the first that must wait, or that needs slices.
    fn submit_queued(&mut self, context: &mut Context) {
        let mut staged: u64 = self.in_flight.iter().map(Submitted::staged_bytes).sum();
        let mut load: f64 = self.in_flight.iter().map(|submitted| submitted.load.nanoseconds).sum();
        let mut open: Option<OpenBatch> = None;
        while staged < MAX_STAGED_BYTES
            && let Some((id, command)) = self.queued.pop_front()
        {
            let readiness = command.as_ref().map_or(Poll::Ready(Ok(None)), |command| self.prepare(command, context));
            let Poll::Ready(prepared) = readiness else {
                self.queued.push_front((id, command));
                break;
            };
            let launch = match (&command, &prepared) {
                (Ok(Command::Dispatch(dispatch)), Ok(Some(prepared))) => Some((dispatch, prepared)),
                _ => None,
            };
            let timed_by_host = launch.and_then(|(dispatch, prepared)| self.timed_by_host(dispatch, prepared));
            // WebGPU may yet refuse such a launch, and that must not spoil a batch of other commands.
            let is_alone = launch.is_some_and(|(dispatch, prepared)| self.launcher.may_be_refused(dispatch, prepared));
            let unsuitable = open.take_if(|open| is_alone || open.timed_by_host != timed_by_host);
            self.submit_batch(unsuitable.map(|open| open.batch));
            let needs_idle_gpu = timed_by_host.is_some() && open.is_none();
            if (launch.is_some() && load >= SLICE_NS) || (needs_idle_gpu && !self.in_flight.is_empty()) {
                self.queued.push_front((id, command));
                break;
            }
            if let Some((dispatch, _)) = launch {
                self.pipelines.note_launch(dispatch);
            }
            match (command, prepared) {
                (Ok(Command::Dispatch(dispatch)), Ok(Some(prepared))) if prepared.needs_slices() => {
                    self.sliced = Some(Sliced::new(id, dispatch, prepared));
                    break;
                }
                (command, prepared) => {
                    let OpenBatch { batch, .. } =
                        open.get_or_insert_with(|| OpenBatch { batch: Batch::new(self.gpu.clone()), timed_by_host });
                    let (staged_before, load_before) = (batch.staged_bytes(), batch.load.nanoseconds);
                    let outcome = command.and_then(|command| self.record(batch, command, prepared?));
                    batch.add(id, outcome);
                    staged += batch.staged_bytes() - staged_before;
                    load += batch.load.nanoseconds - load_before;
                    // With two batches under way, the GPU works while the host hears of the first.
                    let is_full = batch.load.nanoseconds >= SLICE_NS / 2.0;
                    self.submit_batch(open.take_if(|_| is_alone || is_full).map(|open| open.batch));
                }
            }
        }
        self.submit_batch(open.map(|open| open.batch));
    }

    /// Completes the commands of the batches whose results are back.
    pub(super) fn collect(&mut self, context: &mut Context, completions: &mut Vec<Completion>) {
        while let Some(Poll::Ready(validation)) = self.in_flight.front_mut().map(|submitted| submitted.poll(context))
            && let Some(submitted) = self.in_flight.pop_front()
        {
            let elapsed = (self.clock)() - submitted.submitted_at;
            match validation {
                Ok(()) => self.forecaster.learn_from_batch(&submitted.load, elapsed as f64),
                // The bind groups and pipelines that the batch cached may be invalid.
                Err(_) => (self.launcher, self.transfers) = Default::default(),
            }
            for completion in submitted.complete(&validation, elapsed) {
                completions.extend(self.receive(completion, elapsed as f64));
            }
        }
    }

    /// Passes a completion on, unless it is that of a slice with more to follow.
    fn receive(&mut self, completion: Completion, elapsed: f64) -> Option<Completion> {
        let Some(sliced) = self.sliced.as_mut().filter(|sliced| sliced.id == completion.id) else {
            return Some(completion);
        };
        let completion = sliced.receive(completion, elapsed)?;
        if completion.failure.is_none() {
            self.forecaster.learn(&sliced.prepared.forecast, sliced.elapsed);
        }
        self.sliced = None;
        Some(completion)
    }
}
