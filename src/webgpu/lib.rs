//! Runs commands on a WebGPU device, through wgpu.
//!
//! WebGPU reports errors late, and one invalid object spoils a whole command buffer. So:
//!
//! - A buffer or pipeline is [`checked::Checked`]: no command is recorded until all that it uses is known to be valid.
//! - Commands that are ready together are recorded as one [`Batch`], inside error scopes.
//! - A batch ends by mapping a buffer, which fails on a lost device. No command succeeds before that mapping has.
//!
//! It also cannot stop what has been submitted. So launches are held back while the GPU has a slice's worth of work, by
//! their [`forecast`], and a longer one runs in [`slices`].

mod backup;
mod batch;
mod bindings;
mod checked;
mod flight;
mod forecast;
mod launch;
mod memory;
mod objects;
mod pipeline;
mod pool;
mod printf;
mod slice_size;
mod slices;
mod specialize;
mod transfer;

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};

use self::backup::Backup;
use self::batch::{Batch, Readbacks};
use self::checked::Signal;
use self::flight::Flight;
use self::forecast::{Forecaster, SLICE_NS};
use self::launch::{Launcher, Prepared, check_size};
use self::memory::Memories;
use self::pipeline::Pipelines;
use self::pool::Pool;
use self::slices::Sliced;
use self::transfer::Transfers;
use clscope_backend::{
    Activity, Backend, Clock, Command, CommandId, Completion, Dispatch, External, Failure, FailureKind, MemoryId,
};
use clscope_compiler::wgsl_out::MAX_OBJECT_BYTES;

/// Recording pauses while this much is on its way back to the host, since each read holds a staging buffer.
const MAX_STAGED_BYTES: u64 = 256 << 20;

/// Converts between the application's buffers and wgpu's.
#[derive(Clone, Copy)]
pub struct Interop {
    /// Gives a buffer that can be bound as storage and copied both ways, or the reason why not.
    pub import: fn(&wgpu::Device, External) -> Result<wgpu::Buffer, String>,
    pub export: fn(&wgpu::Buffer) -> Option<External>,
}

pub struct WebGpu {
    gpu: Arc<Gpu>,
    interop: Interop,
    memories: Memories,
    pipelines: Pipelines,
    clock: Clock,
    forecaster: Forecaster,
    printf_buffers: Pool,
    scratch_buffers: Pool,
    launcher: Launcher,
    transfers: Transfers,
    queued: VecDeque<(CommandId, Result<Command, Failure>)>,
    /// It comes after `flights` and before `queued`. Once it has started, the only flight is its own.
    sliced: Option<Sliced>,
    flights: VecDeque<Flight>,
}

/// The device, and what every part needs with it.
struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    has_timestamps: bool,
    signal: Arc<Signal>,
    /// Holds the uniforms of one submission.
    uniforms: wgpu::Buffer,
}

impl Gpu {
    /// The most bytes that a storage buffer can have, as a multiple of 16.
    fn largest_binding(&self) -> u64 {
        let limit = self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size);
        limit.min(MAX_OBJECT_BYTES.into()) / 16 * 16
    }
}

/// The batch that is being recorded.
struct Open {
    batch: Batch,
    /// See [`WebGpu::timed_by_host`].
    timed_by_host: Option<u64>,
}

impl WebGpu {
    /// `sub_group_sizes` are the smallest and the largest of the device's own sub-groups, if those are runs of
    /// consecutive invocations. Otherwise kernels get sub-groups made of local memory.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, sub_group_sizes: Option<[u32; 2]>, interop: Interop) -> Self {
        let signal = Signal::watching(&device);
        let uniforms = batch::uniform_buffer(&device);
        let has_timestamps = device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let gpu = Arc::new(Gpu { limits: device.limits(), has_timestamps, device, queue, signal, uniforms });
        Self {
            interop,
            memories: Memories::default(),
            pipelines: Pipelines::new(sub_group_sizes),
            clock: || 0,
            forecaster: Forecaster::default(),
            printf_buffers: Pool::new("the kernel's printf buffer"),
            scratch_buffers: Pool::new("the kernel's large private variables"),
            launcher: Launcher::default(),
            transfers: Transfers::default(),
            queued: VecDeque::new(),
            sliced: None,
            flights: VecDeque::new(),
            gpu,
        }
    }

    /// Waits for WebGPU to say whether all that a command uses is valid, and gives what a dispatch needs.
    fn prepare(&mut self, command: &Command, context: &mut Context) -> Poll<Result<Option<Prepared>, Failure>> {
        if let Some(loss) = self.gpu.signal.loss().filter(|_| !matches!(command, Command::Free(_))) {
            return Poll::Ready(Err(loss));
        }
        ready!(self.memories.poll_used_by(command, context))?;
        let Command::Dispatch(dispatch) = command else { return Poll::Ready(Ok(None)) };
        let forecast = self.forecaster.forecast(dispatch);
        let pipeline =
            ready!(self.pipelines.poll(&self.gpu, &self.memories, dispatch, forecast.is_divisible, context))?;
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
        match command {
            Command::Allocate { .. } | Command::Import { .. } => {}
            Command::Free(memory) => {
                launcher.forget(memory);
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

    /// The pipeline of a launch that only the host's clock can time. Such launches share a batch with their repeats
    /// alone, and wait until the GPU is free.
    fn timed_by_host(&self, dispatch: &Dispatch, prepared: &Prepared) -> Option<u64> {
        (dispatch.timed && !self.gpu.has_timestamps).then_some(prepared.pipeline.id)
    }

    fn depart(&mut self, batch: Option<Batch>) {
        self.flights.extend(batch.map(|batch| batch.finish((self.clock)())));
    }

    /// Submits what is ready, and tells whether there was anything.
    fn submit_ready(&mut self, context: &mut Context) -> bool {
        let flights_before = self.flights.len();
        if self.sliced.is_none() {
            self.submit_queued(context);
        }
        if let Some(sliced) = self.sliced.as_mut().filter(|_| self.flights.is_empty())
            && let Poll::Ready(readiness) = sliced.poll_ready(&self.gpu, &mut self.printf_buffers, context)
        {
            let mut batch = Batch::new(self.gpu.clone());
            let outcome = readiness.and_then(|()| sliced.record(&mut batch, &mut self.launcher, &self.memories));
            batch.add(sliced.id, outcome);
            self.depart(Some(batch));
        }
        self.flights.len() > flights_before
    }

    /// Submits commands up to the first that must wait, or that needs slices.
    fn submit_queued(&mut self, context: &mut Context) {
        let mut staged: u64 = self.flights.iter().map(Flight::staged_bytes).sum();
        let mut load: f64 = self.flights.iter().map(|flight| flight.load.nanoseconds).sum();
        let mut open: Option<Open> = None;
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
            // Only WebGPU can tell whether an unproven launch is valid, so it must not spoil a batch.
            let is_alone = launch.is_some_and(|(dispatch, prepared)| self.launcher.is_unproven(dispatch, prepared));
            self.depart(open.take_if(|open| is_alone || open.timed_by_host != timed_by_host).map(|open| open.batch));
            let needs_idle_gpu = timed_by_host.is_some() && open.is_none();
            if (launch.is_some() && load >= SLICE_NS) || (needs_idle_gpu && !self.flights.is_empty()) {
                self.queued.push_front((id, command));
                break;
            }
            match (command, prepared) {
                (Ok(Command::Dispatch(dispatch)), Ok(Some(prepared))) if prepared.needs_slices() => {
                    self.sliced = Some(Sliced::new(id, dispatch, prepared));
                    break;
                }
                (command, prepared) => {
                    let Open { batch, .. } =
                        open.get_or_insert_with(|| Open { batch: Batch::new(self.gpu.clone()), timed_by_host });
                    let before = (batch.staged_bytes(), batch.load.nanoseconds);
                    let outcome = command.and_then(|command| self.record(batch, command, prepared?));
                    batch.add(id, outcome);
                    staged += batch.staged_bytes() - before.0;
                    load += batch.load.nanoseconds - before.1;
                    // With two batches under way, the GPU works while the host hears of the first.
                    let is_full = batch.load.nanoseconds >= SLICE_NS / 2.0;
                    self.depart(open.take_if(|_| is_alone || is_full).map(|open| open.batch));
                }
            }
        }
        self.depart(open.map(|open| open.batch));
    }

    fn collect(&mut self, context: &mut Context, completions: &mut Vec<Completion>) {
        while let Some(Poll::Ready(verdict)) = self.flights.front_mut().map(|flight| flight.poll(context))
            && let Some(flight) = self.flights.pop_front()
        {
            let elapsed = (self.clock)() - flight.departure;
            match verdict {
                Ok(()) => self.forecaster.learn_from_batch(&flight.load, elapsed as f64),
                // What the batch made for later use may be invalid.
                Err(_) => (self.launcher, self.transfers) = Default::default(),
            }
            for completion in flight.complete(&verdict, elapsed) {
                completions.extend(self.receive(completion, elapsed as f64));
            }
        }
    }

    /// Passes a completion on, unless it is a slice's that does not end its launch.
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

impl Backend for WebGpu {
    fn submit(&mut self, id: CommandId, command: Command) {
        // Buffers are made at once, so that WebGPU checks them side by side and `export` finds them.
        let command = match command {
            Command::Allocate { memory, size } => {
                self.memories.allocate(&self.gpu, memory, size);
                command
            }
            Command::Import { memory, size, buffer } => {
                self.memories.import(&self.gpu, memory, size, (self.interop.import)(&self.gpu.device, buffer));
                Command::Allocate { memory, size }
            }
            _ => command,
        };
        self.queued.push_back((id, Ok(command)));
    }

    fn poll(&mut self, completions: &mut Vec<Completion>) -> Activity {
        // A failure here is a lost device, which the mappings report.
        let _ = self.gpu.device.poll(wgpu::PollType::Poll);
        let waker = Waker::from(self.gpu.signal.clone());
        let mut context = Context::from_waker(&waker);
        self.collect(&mut context, completions);
        while self.submit_ready(&mut context) {
            self.collect(&mut context, completions);
        }
        let progress = self.sliced.as_ref().map_or(0.0, Sliced::progress);
        if self.queued.is_empty() && self.sliced.is_none() && self.flights.is_empty() {
            Activity::Idle
        } else if cfg!(target_arch = "wasm32") {
            Activity::Waiting { progress }
        } else {
            // Outside a browser, wgpu runs callbacks only while it is polled.
            Activity::Busy { progress }
        }
    }

    /// A launch in slices stops after the one that is running.
    fn cancel(&mut self, id: CommandId) {
        if let Some(sliced) = self.sliced.as_mut().filter(|sliced| sliced.id == id) {
            sliced.is_cancelled = true;
        } else if let Ok(index) = self.queued.binary_search_by_key(&id, |(id, _)| *id)
            && let (_, command @ Ok(Command::Dispatch(_))) = &mut self.queued[index]
        {
            *command = Err(Failure::new(FailureKind::Cancelled, "the launch was cancelled"));
        }
    }

    fn refusal(&mut self, dispatch: &Dispatch) -> Option<Failure> {
        let (waker, forecast) = (Waker::from(self.gpu.signal.clone()), self.forecaster.forecast(dispatch));
        match self.pipelines.poll(
            &self.gpu,
            &self.memories,
            dispatch,
            forecast.is_divisible,
            &mut Context::from_waker(&waker),
        ) {
            Poll::Ready(Err(failure)) if failure.kind == FailureKind::Unsupported => Some(failure),
            _ => None,
        }
    }

    fn set_clock(&mut self, clock: Clock) {
        self.clock = clock;
    }

    fn set_waker(&mut self, waker: Waker) {
        self.gpu.signal.forward_to(waker);
    }

    fn export(&mut self, memory: MemoryId) -> Option<External> {
        self.memories.find(memory).and_then(|memory| (self.interop.export)(&memory.buffer))
    }
}
