//! CUDA's runtime, as the primitives under `library/cuda`. It is a client of the object model.
//!
//! | Module | Job |
//! |---|---|
//! | `gpu` | The context, queues and buffers |
//! | `streams` | The order and the times of commands on a GPU |
//! | `commands` | Commands in flight, and what to do when each ends |
//! | `allocation`, `sharing` | Device memory and variables; moving managed and pinned memory to whoever uses it |
//! | `copies`, `launch`, `textures`, `properties` | The calls of those kinds |
//! | `results` | What a kernel printed and found |
//! | `timing` | Predicted times |
//! | `capture` | Writes one launch as a document |
//!
//! A call may stop for the device, or for managed memory, and is then made again. So it must do so before it has any
//! effect. To wait *after* its effects, it sets [`Cuda::needs_results`] or [`Cuda::awaits`].

mod allocation;
mod capture;
mod commands;
mod copies;
mod error;
mod gpu;
mod launch;
mod properties;
mod results;
mod rows;
mod sharing;
mod streams;
mod textures;
mod timing;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

pub use self::capture::Captured;
use self::commands::{Command, Work};
use self::error::{Code, Failure, Status};
pub use self::gpu::Gpu;
use self::launch::HostKernel;
use self::results::FailedLaunch;
use self::streams::{Awaited, Streams};
use crate::console::Output;
use crate::libc::Process;
use crate::machine::Arguments;
use crate::memory::{BlockId, Memory};
use crate::record::{Activity, Record};
use crate::stop::{Attempt, Stop};
use clscope::cl::{Runtime, Source};
use clscope::compiler::source::Span;

/// What a call counts as, in the machine's steps. On the host's clock that is 1.5 µs, a usual time for one.
const STEPS_PER_CALL: u64 = 5000;

pub struct Cuda {
    pub gpu: Gpu,
    pub record: Record,
    streams: Streams,
    /// Oldest first.
    in_flight: VecDeque<Command>,
    allocations: FxHashMap<BlockId, allocation::Allocation>,
    /// For the host's stand-in of a device variable, the block that kernels use.
    symbols: FxHashMap<BlockId, BlockId>,
    /// By their addresses in host code.
    kernels: FxHashMap<u64, HostKernel>,
    textures: FxHashMap<u64, textures::Texture>,
    predictions: timing::Predictions,
    capture: capture::Capture,
    /// What kernels have printed since the host last waited for one.
    held_text: String,
    /// The launch that printed last.
    last_printer: Span,
    last_error: Option<Code>,
    /// The launch that set `last_error`, until the program looks.
    failed_launch: Option<FailedLaunch>,
    /// A kernel's fault. It spoils every call from the next one that waits.
    fault: Option<Code>,
    is_spoiled: bool,
    /// Whether the running call may return only when the commands in flight have really ended.
    needs_results: bool,
    /// What the running call waits for, in CUDA's terms.
    awaits: Option<Awaited>,
    /// The outcome of a call that has had its effects, and is waiting.
    suspended: Option<Result<(), Code>>,
    /// The work of copies. It counts towards the limit on steps, but not on the host's clock.
    pub copying_steps: u64,
}

impl Cuda {
    /// `kernels` has each one's address in host code, and its index in the device's module.
    pub fn new(gpu: Gpu, record: Record, kernels: &[(u64, usize)], capture: Option<(usize, Source)>) -> Self {
        Self {
            gpu,
            record,
            streams: Streams::new(),
            in_flight: VecDeque::new(),
            allocations: FxHashMap::default(),
            symbols: FxHashMap::default(),
            kernels: kernels.iter().map(|&(address, index)| (address, HostKernel::new(index))).collect(),
            textures: FxHashMap::default(),
            predictions: Default::default(),
            capture: capture::Capture::of(capture),
            held_text: String::new(),
            last_printer: Span::NONE,
            last_error: None,
            failed_launch: None,
            fault: None,
            is_spoiled: false,
            needs_results: false,
            awaits: None,
            suspended: None,
            copying_steps: 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight.is_empty()
    }
}

/// All that one call of the runtime works on.
pub struct Call<'a> {
    pub cuda: &'a mut Cuda,
    pub runtime: &'a mut Runtime,
    pub memory: &'a mut Memory,
    pub process: &'a mut Process,
}

type Function = fn(&mut Call, &Arguments) -> Status;

#[derive(Clone, Copy)]
pub enum Primitive {
    /// Returns a `cudaError_t`, and fails once a kernel has faulted.
    OnDevice(Function),
    /// Likewise, but works after a fault.
    Always(Function),
    /// `cudaGetLastError` if its argument is true, and otherwise `cudaPeekAtLastError`.
    LastError,
    /// Returns a property of the device, or -1.
    Attribute,
}

/// `name` is without `__clscope_cuda_`. `library/cuda/primitives.h` says what the arguments are.
pub fn find(name: &str) -> Option<Primitive> {
    use Primitive::{Always, OnDevice};
    Some(match name {
        "last_error" => Primitive::LastError,
        "fail" => Always(|_, &[code, ..]| Err(Code::of_header(code).into())),
        "reset" => Always(|call, _| call.reset()),
        "attribute" => Primitive::Attribute,
        "names" => Always(|call, &[name, architecture, ..]| call.names(name, architecture)),

        "allocate" => OnDevice(|call, &[name, to, size, kind, ..]| call.allocate(name, to, size, kind)),
        "free" => OnDevice(|call, &[name, address, is_pinned, waits, ..]| {
            call.free(name, address, is_pinned != 0, waits != 0)
        }),
        "map" => OnDevice(|call, &[address, ..]| call.map(address)),
        "symbol" => OnDevice(|call, &[to, symbol, ..]| call.symbol(to, symbol)),
        "memory_type" => OnDevice(|call, &[to, address, ..]| call.memory_type(to, address)),
        "copy" => OnDevice(|call, &[name, shape, kind, stream, is_async, ..]| {
            call.copy(name, shape, kind, stream, is_async != 0)
        }),
        "set" => OnDevice(|call, &[name, shape, byte, stream, ..]| call.set(name, shape, byte as u8, stream)),
        "create_texture" => OnDevice(|call, &[to, description, ..]| call.create_texture(to, description)),
        "destroy_texture" => OnDevice(|call, &[handle, ..]| call.destroy_texture(handle)),

        "launch" => OnDevice(|call, &[kernel, arguments, shape, stream, is_told, ..]| {
            call.launch(kernel, arguments, shape, stream, is_told != 0)
        }),
        "kernel_facts" => OnDevice(|call, &[to, kernel, is_asked, ..]| call.kernel_facts(to, kernel, is_asked != 0)),
        "allow_shared" => OnDevice(|call, &[kernel, bytes, ..]| call.allow_shared(kernel, bytes)),
        "active_blocks" => OnDevice(|call, &[to, kernel, threads, shared, is_asked, ..]| {
            call.active_blocks(to, kernel, threads, shared, is_asked != 0)
        }),

        "create_stream" => OnDevice(|call, &[to, is_blocking, ..]| {
            call.memory.store(to, 8, 0)?;
            let (handle, stream) = call.cuda.streams.streams.create()?;
            stream.is_blocking = is_blocking != 0;
            Ok(call.memory.store(to, 8, handle)?)
        }),
        "destroy_stream" => {
            OnDevice(|call, &[handle, ..]| call.drain().and_then(|()| call.cuda.streams.streams.destroy(handle)))
        }
        "create_event" => OnDevice(|call, &[to, is_timed, ..]| {
            call.memory.store(to, 8, 0)?;
            let (handle, event) = call.cuda.streams.events.create()?;
            (event.recorded, event.is_timed) = (None, is_timed != 0);
            Ok(call.memory.store(to, 8, handle)?)
        }),
        "destroy_event" => {
            OnDevice(|call, &[handle, ..]| call.drain().and_then(|()| call.cuda.streams.events.destroy(handle)))
        }
        "record" => OnDevice(|call, &[event, stream, ..]| call.mark(stream, event, Work::Record)),
        "wait_for_event" => OnDevice(|call, &[stream, event, ..]| call.mark(stream, event, Work::WaitFor)),
        "elapsed" => OnDevice(|call, &[to, start, end, ..]| call.elapsed(to, [start, end])),
        "synchronize" => OnDevice(|call, &[name, what, handle, ..]| call.synchronize(name, what, handle)),
        "query" => {
            OnDevice(|call, &[what, handle, ..]| call.awaited(what, handle).and_then(|awaited| call.query(awaited)))
        }
        _ => return None,
    })
}

impl Call<'_> {
    /// Makes a call, or goes on with one that was waiting. Gives its `cudaError_t`.
    pub fn make(&mut self, primitive: Primitive, arguments: &Arguments) -> Attempt<u64> {
        /// More commands than this in flight only hold memory.
        const MAX_IN_FLIGHT: usize = 64;
        let spoiled = self.cuda.fault.filter(|_| self.cuda.is_spoiled);
        let status = match (self.cuda.suspended.take(), primitive, spoiled) {
            (Some(outcome), ..) => outcome.map_err(Failure::Code),
            (_, Primitive::LastError, _) => {
                let error = self.cuda.last_error;
                self.cuda.last_error.take_if(|_| arguments[0] != 0);
                self.cuda.failed_launch = None;
                return Ok(error.map_or(0, |code| code as u64));
            }
            (_, Primitive::Attribute, _) => {
                let value = properties::attribute(&self.cuda.gpu.profile, arguments[0], self.memory.available_bytes());
                return Ok(value.unwrap_or(u64::MAX));
            }
            (_, Primitive::OnDevice(_), Some(code)) => Err(code.into()),
            (_, Primitive::OnDevice(function) | Primitive::Always(function), _) => function(self, arguments),
        };
        let mut outcome = match status {
            Ok(()) => Ok(()),
            Err(Failure::Code(code)) => Err(code),
            Err(Failure::Stop(stop)) => return Err(stop),
        };
        // The simulator gains nothing from a queue, and a prediction or a check needs its memory to be current.
        let may_run_ahead = self.cuda.gpu.is_live() && !self.cuda.needs_results && self.cuda.awaits.is_none();
        if self.cuda.in_flight.len() > if may_run_ahead { MAX_IN_FLIGHT } else { 0 } {
            self.cuda.suspended = Some(outcome);
            return Err(Stop::Device);
        }
        self.cuda.needs_results = false;
        if let Some(awaited) = self.cuda.awaits.take() {
            self.end_wait(awaited)?;
            outcome = self.cuda.fault.map_or(outcome, Err);
        }
        self.cuda.copying_steps += self.memory.take_steps();
        self.memory.add_steps(STEPS_PER_CALL);
        self.cuda.last_error = outcome.err().filter(|&code| code != Code::NotReady).or(self.cuda.last_error);
        Ok(outcome.err().map_or(0, |code| code as u64))
    }

    /// Stops the call, to be made again, unless every command has really ended.
    fn drain(&self) -> Status {
        if self.cuda.is_idle() { Ok(()) } else { Err(Stop::Device.into()) }
    }

    fn end_wait(&mut self, awaited: Awaited) -> Attempt<()> {
        let progress = self.cuda.streams.progress(awaited);
        self.process.clock.wait_until(progress.time);
        self.cuda.record.end_wait(self.process.clock.now());
        self.cuda.streams.awaited.join(&progress);
        self.memory.remove_hazards(|ticket| self.cuda.streams.awaited.includes(ticket));
        self.cuda.is_spoiled = self.cuda.fault.is_some();
        self.process.console.write(Output::Stdout, std::mem::take(&mut self.cuda.held_text).as_bytes())
    }

    /// The name of the function that the program called.
    fn name(&mut self, address: u64) -> Attempt<String> {
        Ok(String::from_utf8_lossy(self.memory.c_string(address, u64::MAX)?).into_owned())
    }

    /// `what` is 0 for the device, 1 for a stream and 2 for an event.
    fn awaited(&self, what: u64, handle: u64) -> Status<Awaited> {
        Ok(match what {
            0 => Awaited::Device,
            1 => Awaited::Stream(self.cuda.streams.stream(handle)?),
            _ => Awaited::Event(self.cuda.streams.events.index(handle)?),
        })
    }

    fn synchronize(&mut self, name: u64, what: u64, handle: u64) -> Status {
        let (name, awaited) = (self.name(name)?, self.awaited(what, handle)?);
        let stream = if let Awaited::Stream(stream) = awaited { stream } else { streams::DEFAULT_STREAM };
        self.log(Activity::Synchronize, name, stream, |_| {});
        self.cuda.awaits = Some(awaited);
        Ok(())
    }

    /// Succeeds, as a wait does, if a GPU would have finished by now.
    fn query(&mut self, awaited: Awaited) -> Status {
        self.drain()?;
        if self.cuda.streams.progress(awaited).time > self.process.clock.now() && self.cuda.gpu.is_predicted() {
            return Err(Code::NotReady.into());
        }
        self.cuda.awaits = Some(awaited);
        Ok(())
    }

    fn mark(&mut self, stream: u64, event: u64, work: fn(usize) -> Work) -> Status {
        let (stream, event) = (self.cuda.streams.stream(stream)?, self.cuda.streams.events.index(event)?);
        self.submit(Command::new(work(event), None), stream);
        Ok(())
    }

    fn elapsed(&mut self, to: u64, handles: [u64; 2]) -> Status {
        self.drain()?;
        let mut times = [0.0; 2];
        for (time, handle) in times.iter_mut().zip(handles) {
            let index = self.cuda.streams.events.index(handle)?;
            let event = self.cuda.streams.events.at(index);
            *time = event.recorded.as_ref().filter(|_| event.is_timed).ok_or(Code::InvalidResourceHandle)?.time;
        }
        if times[0].max(times[1]) > self.process.clock.now() && self.cuda.gpu.is_predicted() {
            self.memory.mistakes.warn("this time is not ready, so it is not stored: call `cudaEventSynchronize` first");
            return Err(Code::NotReady.into());
        }
        self.memory.store(to, 4, (((times[1] - times[0]) / 1e6) as f32).to_bits().into())?;
        self.explain_times();
        Ok(())
    }

    /// Records what is wrong with the state that the program ends in.
    pub fn conclude(&mut self, has_succeeded: bool) {
        self.report_failed_launch();
        if !self.cuda.held_text.is_empty() {
            self.report_lost_text();
        }
        // A program that gives up need not tidy up.
        if has_succeeded && self.memory.is_checked && self.cuda.fault.is_none() {
            self.report_leaks();
        }
    }
}
