//! OpenCL's calls, as methods of [`Runtime`]. Each checks its arguments, then changes the table or hands a command to
//! the scheduler. A module here uses only those before it in this list:
//!
//! 1. `platform`, `context`, `event`, `lifetime`, `properties`, `sampler`, `buffer`, `device_address` and `image`
//! 2. `program`, `build`, `kernel`, `wgsl`, `cuda` and `argument`
//! 3. `queue`, whose `enqueue` takes every command
//! 4. `rectangle`, `buffer_commands`, `image_commands` and `map`
//! 5. `work_size`, `fallback`, `linking`, `launch` and `simulated_memory`

mod argument;
mod buffer;
mod buffer_commands;
mod build;
mod context;
mod cuda;
mod device_address;
mod event;
mod fallback;
mod image;
mod image_commands;
mod kernel;
mod launch;
mod lifetime;
mod linking;
mod map;
mod platform;
mod program;
mod properties;
mod queue;
mod rectangle;
mod sampler;
mod simulated_memory;
mod wgsl;
mod work_size;

pub use self::argument::ArgumentInput;
pub use self::buffer_commands::{Direction, Extent};
pub use self::build::require_reader;
pub use self::event::Wait;
pub use self::fallback::ON_SIMULATOR;
pub use self::image_commands::{ImageRegion, Pitches};
pub use self::launch::{Invocation, check_for};
pub use self::map::{MapTarget, Mapping};
pub use self::rectangle::Rectangle;
pub use self::work_size::{WorkSize, tiny_groups};

use std::task::Waker;

use crate::error::{Code, Error, Result};
use crate::handle::{Device, Handle, Kind, Platform};
use crate::info::{self, Subject, Value};
use crate::object::device::EngineId;
use crate::scheduler::Scheduler;
use crate::table::{Callback, Table};
use clscope_backend::{Activity, Clock};
use clscope_compiler::Compiler;

/// The platform, and all of its objects.
pub struct Runtime {
    objects: Table,
    scheduler: Scheduler,
    /// The default device is the first.
    devices: Vec<Device>,
    /// The engine that all models share. It is made at first use.
    simulator: Option<EngineId>,
    step_budget: Option<u64>,
    variables: Vec<cuda::Variable>,
    compiler: Compiler,
}

impl Runtime {
    /// A platform with no devices yet.
    pub fn new(clock: Clock) -> Self {
        Self::with_compiler(clock, Compiler::ALL)
    }

    /// Building a source that `compiler` does not read gives `CL_COMPILER_NOT_AVAILABLE`.
    pub fn with_compiler(clock: Clock, compiler: Compiler) -> Self {
        Self {
            objects: Table::new(),
            scheduler: Scheduler::new(clock),
            devices: Vec::new(),
            simulator: None,
            step_budget: None,
            variables: Vec::new(),
            compiler,
        }
    }

    pub fn compiler(&self) -> Compiler {
        self.compiler
    }

    pub fn platform(&self) -> Platform {
        self.objects.platform
    }

    /// The host's time, in nanoseconds.
    pub fn now(&self) -> u64 {
        (self.scheduler.clock)()
    }

    /// Sets what to wake when there is reason to call [`Runtime::poll`] and [`Runtime::take_callbacks`].
    pub fn set_waker(&mut self, waker: Waker) {
        self.scheduler.engines.set_waker(waker);
    }

    /// Lets every back end work for a moment, and ends the events of what has finished.
    pub fn poll(&mut self) -> Activity {
        self.scheduler.poll(&mut self.objects)
    }

    /// The callbacks that have come due, in order.
    pub fn take_callbacks(&mut self) -> Vec<Callback> {
        self.scheduler.take_callbacks()
    }

    /// The answer to a query. A handle in it is not retained, and may be used for as long as its object lives.
    pub fn info(&mut self, subject: Subject, name: u32) -> Result<Value> {
        let value = info::answer(&self.objects, subject, name)?;
        value.handles().iter().for_each(|handle| self.objects.hand_out(*handle));
        Ok(value)
    }

    /// Whether the application may use a handle as one of this kind.
    pub fn check(&self, kind: Kind, handle: Handle) -> Result<()> {
        self.objects.check(kind, handle)
    }

    /// What OpenCL 3.0 specifies for a call on an object that needs an optional feature which no device has.
    pub fn refuse_optional(&self, kind: Kind, handle: Handle) -> Result<()> {
        self.objects.check(kind, handle)?;
        let message = "clscope lacks this optional feature, even where a device's model reports it: there is no shared \
                       virtual memory, pipe, queue on the device, SPIR-V, native kernel, host timer or sharing with OpenGL";
        Err(Error::new(Code::INVALID_OPERATION, message))
    }

    /// The kind of a living object.
    pub fn kind_of(&self, handle: Handle) -> Option<Kind> {
        self.objects.kind_of(handle)
    }
}
