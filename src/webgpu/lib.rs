//! Runs commands on a WebGPU device, through wgpu.
//!
//! A command is queued, then recorded in a [`Batch`] with those that are ready beside it, and completes when that
//! batch's results are back. `schedule` moves commands through those stages. Two facts about WebGPU shape it.
//!
//! **Errors come late, and one invalid object spoils a whole command buffer.** So:
//!
//! - A buffer or pipeline is [`checked::Checked`]: no command is recorded until all that it uses is known to be valid.
//! - Each batch is recorded inside error scopes.
//! - A batch ends by mapping a buffer, which fails on a lost device. No command succeeds before that mapping has.
//!
//! **Submitted work cannot be stopped.** So each launch has a [`forecast`] of its time. Launches are held back while
//! the GPU has a quarter of a second of work, and a longer launch runs in [`slices`].

mod arithmetic;
mod as_written;
mod backup;
mod batch;
mod bindings;
mod checked;
mod forecast;
mod known_values;
mod launch;
mod memory;
mod mirrors;
mod objects;
mod pipeline;
mod pipeline_cache;
mod pool;
mod printf;
mod schedule;
mod slice_size;
mod slices;
mod specialize;
mod submitted;
mod textures;
mod transfer;

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use self::checked::Signal;
use self::forecast::Forecaster;
use self::launch::Launcher;
use self::memory::Memories;
use self::pipeline_cache::Pipelines;
use self::pool::Pool;
use self::slices::Sliced;
use self::submitted::Submitted;
use self::transfer::Transfers;
use clscope_backend::{
    Activity, Backend, Clock, Command, CommandId, Completion, Dispatch, External, Failure, FailureKind, MemoryId,
};
use clscope_compiler::wgsl_out::MAX_OBJECT_BYTES;

/// Converts between the application's buffers and wgpu's.
#[derive(Clone, Copy)]
pub struct Interop {
    /// Gives a buffer that can be bound as storage and copied both ways, or the reason why not.
    pub import: fn(&wgpu::Device, External) -> Result<wgpu::Buffer, String>,
    pub export: fn(&wgpu::Buffer) -> Option<External>,
}

/// The back end for one device.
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
    /// Commands that have not been recorded, oldest first. A cancelled one is replaced by its failure.
    queued: VecDeque<(CommandId, Result<Command, Failure>)>,
    /// The launch that is running in slices. Its turn is after `in_flight` and before `queued`. Once it has started,
    /// the only batch in flight is its own.
    sliced: Option<Sliced>,
    /// Batches whose results are not back yet, oldest first.
    in_flight: VecDeque<Submitted>,
}

/// The device, and the things that all modules need along with it.
struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    features: wgpu::Features,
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

impl WebGpu {
    /// `sub_group_sizes` are the smallest and the largest of the device's own sub-groups, if those are runs of
    /// consecutive invocations. Otherwise kernels get sub-groups made of local memory.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, sub_group_sizes: Option<[u32; 2]>, interop: Interop) -> Self {
        let signal = Signal::watching(&device);
        let uniforms = batch::uniform_buffer(&device);
        let (limits, features) = (device.limits(), device.features());
        let has_timestamps = features.contains(wgpu::Features::TIMESTAMP_QUERY);
        let gpu = Arc::new(Gpu { limits, features, has_timestamps, device, queue, signal, uniforms });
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
            in_flight: VecDeque::new(),
            gpu,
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
        let progress = self.sliced.as_ref().map_or(0.0, Sliced::progress);
        if self.queued.is_empty() && self.sliced.is_none() && self.in_flight.is_empty() {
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
        let mut context = Context::from_waker(&waker);
        let outcome = self.pipelines.poll(&self.gpu, &self.memories, dispatch, forecast.can_be_sliced, &mut context);
        // Otherwise each step of a sequence would count as its kernel's first launch, and get a shader of its own.
        self.pipelines.note_launch(dispatch);
        match outcome {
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
        let memory = self.memories.find(memory)?;
        memory.exported.get_or_init(|| ());
        (self.interop.export)(&memory.buffer)
    }
}
