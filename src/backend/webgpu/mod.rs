//! Runs commands on a WebGPU device, through wgpu.
//!
//! WebGPU reports errors late, and one invalid object spoils a whole command buffer. So:
//!
//! - A buffer or pipeline is [`checked::Checked`]: no command is recorded until all that it uses is known to be valid.
//! - Commands that are ready together are recorded as one [`Batch`], inside error scopes.
//! - A batch ends by mapping a buffer, which fails on a lost device. No command succeeds before that mapping has.

mod batch;
mod bindings;
mod checked;
mod flight;
mod launch;
mod memory;
mod objects;
mod pipeline;
mod transfer;

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};

use self::batch::{Batch, Readbacks};
use self::checked::Signal;
use self::flight::Flight;
use self::launch::Launcher;
use self::memory::Memories;
use self::pipeline::{Pipeline, Pipelines};
use self::transfer::Transfers;
use super::{Activity, Backend, Command, CommandId, Completion, External, Failure, FailureKind, MemoryId};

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
    launcher: Launcher,
    transfers: Transfers,
    queued: VecDeque<(CommandId, Result<Command, Failure>)>,
    flights: VecDeque<Flight>,
}

/// The device, and what every part needs with it.
struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    signal: Arc<Signal>,
    /// Holds the uniforms of one submission.
    uniforms: wgpu::Buffer,
}

/// A command whose buffers are valid, with its pipeline if it is a dispatch.
struct Work {
    command: Command,
    pipeline: Option<Arc<Pipeline>>,
}

impl WebGpu {
    /// `sub_group_size` is the size of the device's own sub-groups, if they are always that many consecutive
    /// invocations. Otherwise kernels get sub-groups made of local memory.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, sub_group_size: Option<u32>, interop: Interop) -> Self {
        let signal = Signal::watching(&device);
        let uniforms = batch::uniform_buffer(&device);
        let gpu = Arc::new(Gpu { limits: device.limits(), device, queue, signal, uniforms });
        Self {
            interop,
            memories: Memories::default(),
            pipelines: Pipelines::new(sub_group_size),
            launcher: Launcher::default(),
            transfers: Transfers::default(),
            queued: VecDeque::new(),
            flights: VecDeque::new(),
            gpu,
        }
    }

    /// Takes the oldest command, unless WebGPU has yet to say whether something that it uses is valid.
    fn next_ready(&mut self, context: &mut Context) -> Option<(CommandId, Result<Work, Failure>)> {
        let (id, command) = self.queued.pop_front()?;
        let readiness = match &command {
            Ok(command) => self.prepare(command, context),
            Err(_) => Poll::Ready(Ok(None)),
        };
        let Poll::Ready(pipeline) = readiness else {
            self.queued.push_front((id, command));
            return None;
        };
        Some((id, command.and_then(|command| Ok(Work { command, pipeline: pipeline? }))))
    }

    fn prepare(&mut self, command: &Command, context: &mut Context) -> Poll<Result<Option<Arc<Pipeline>>, Failure>> {
        if let Some(loss) = self.gpu.signal.loss().filter(|_| !matches!(command, Command::Free(_))) {
            return Poll::Ready(Err(loss));
        }
        ready!(self.memories.poll_used_by(command, context))?;
        let Command::Dispatch(dispatch) = command else { return Poll::Ready(Ok(None)) };
        self.pipelines.poll(&self.gpu, dispatch, context).map_ok(Some)
    }

    fn record(&mut self, batch: &mut Batch, work: Work) -> Result<Readbacks, Failure> {
        let Self { memories, transfers, launcher, .. } = self;
        match work.command {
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
                let pipeline = work.pipeline.expect("a dispatch is ready only with its pipeline");
                return launcher.launch(batch, memories, &dispatch, &pipeline);
            }
        }
        Ok(Readbacks::default())
    }

    /// Whether only WebGPU can tell if the work is valid, so that it must not share a batch.
    fn is_unproven(&self, work: &Result<Work, Failure>) -> bool {
        matches!(work, Ok(Work { command: Command::Dispatch(dispatch), pipeline: Some(pipeline) })
            if self.launcher.is_unproven(dispatch, pipeline))
    }

    /// Submits every command that is ready, and tells whether there was any.
    fn submit_ready(&mut self, context: &mut Context) -> bool {
        let flights_before = self.flights.len();
        let staged: u64 = self.flights.iter().map(Flight::staged_bytes).sum();
        let mut open: Option<Batch> = None;
        while staged + open.as_ref().map_or(0, Batch::staged_bytes) < MAX_STAGED_BYTES
            && let Some((id, work)) = self.next_ready(context)
        {
            let alone = self.is_unproven(&work);
            self.flights.extend(open.take_if(|_| alone).map(Batch::finish));
            let batch = open.get_or_insert_with(|| Batch::new(self.gpu.clone()));
            let outcome = work.and_then(|work| self.record(batch, work));
            batch.add(id, outcome);
            self.flights.extend(open.take_if(|_| alone).map(Batch::finish));
        }
        self.flights.extend(open.map(Batch::finish));
        self.flights.len() > flights_before
    }

    fn collect(&mut self, context: &mut Context, completions: &mut Vec<Completion>) {
        while let Some(Poll::Ready(verdict)) = self.flights.front_mut().map(|flight| flight.poll(context)) {
            if verdict.is_err() {
                // What the batch made for later use may be invalid.
                (self.launcher, self.transfers) = Default::default();
            }
            completions.extend(self.flights.pop_front().into_iter().flat_map(|flight| flight.complete(&verdict)));
        }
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
        match self.queued.is_empty() && self.flights.is_empty() {
            true => Activity::Idle,
            false if cfg!(target_arch = "wasm32") => Activity::Waiting,
            // Outside a browser, wgpu runs callbacks only while it is polled.
            false => Activity::Busy { progress: 0.0 },
        }
    }

    /// WebGPU cannot stop what has been submitted.
    fn cancel(&mut self, id: CommandId) {
        let is_it = |entry: &&mut (CommandId, _)| matches!(entry, (found, Ok(Command::Dispatch(_))) if *found == id);
        if let Some((_, command)) = self.queued.iter_mut().find(is_it) {
            *command = Err(Failure::new(FailureKind::Cancelled, "the launch was cancelled"));
        }
    }

    fn set_waker(&mut self, waker: Waker) {
        self.gpu.signal.forward_to(waker);
    }

    fn export(&mut self, memory: MemoryId) -> Option<External> {
        self.memories.find(memory).and_then(|memory| (self.interop.export)(&memory.buffer))
    }
}
