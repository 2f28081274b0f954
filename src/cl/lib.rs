//! OpenCL's object model. Every rule of the host API is here, so that bindings only translate.
//!
//! - One [`Runtime`] is the platform and owns all objects. Each OpenCL call is one of its methods.
//! - Objects are named by handles. A stale, foreign or wrong-typed handle is an [`Error`], never a fault.
//! - Nothing blocks. Where OpenCL waits, the caller calls [`Runtime::poll`] until an outcome is there.
//! - The application's callbacks are never called from inside: [`Runtime::take_callbacks`] hands them out, to be run
//!   once the runtime is unlocked.

pub mod constants;
mod context;
mod device;
mod error;
mod handle;
pub mod info;
mod kernel;
mod memory;
mod number;
mod program;
mod queue;
mod sampler;

use std::task::Waker;

pub use clscope_backend::Clock;
pub use context::{ContextOptions, ErrorObserver, Observer};
pub use error::{Code, Error, Result};
pub use handle::{Context, Device, Event, Handle, Kernel, Kind, Memory, Platform, Program, Queue, Sampler};
pub use kernel::{ArgumentInput, ON_SIMULATOR, WorkSize};
pub use memory::{HostBytes, HostData, HostMemory, ImageFormat, ImageShape, SharedBytes};
pub use number::{Number, Scalar};
pub use program::{Files, Source};
pub use queue::{
    Direction, Extent, Finding, ImageRegion, KernelOutput, MapTarget, Mapping, Pitches, Rectangle, Site, Wait,
};

use handle::Table;
use memory::Storages;
use queue::{EngineId, Scheduler};

/// The application's code, to be run while nothing of the runtime is borrowed or locked.
pub type Callback = Box<dyn FnOnce() + Send>;

pub struct Runtime {
    objects: Table,
    platform: Platform,
    devices: Vec<Device>,
    storages: Storages,
    scheduler: Scheduler,
    /// Made at first use.
    simulator: Option<EngineId>,
    due_callbacks: Vec<Callback>,
    clock: Clock,
    waker: Waker,
    step_budget: Option<u64>,
}

impl Runtime {
    /// A platform with no devices yet.
    pub fn new(clock: Clock) -> Self {
        let (objects, platform) = Table::with_platform();
        Self {
            objects,
            platform,
            devices: Vec::new(),
            storages: Storages::default(),
            scheduler: Scheduler::default(),
            simulator: None,
            due_callbacks: Vec::new(),
            clock,
            waker: Waker::noop().clone(),
            step_budget: None,
        }
    }

    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// The host's time, in nanoseconds.
    pub fn now(&self) -> u64 {
        (self.clock)()
    }

    /// Sets what to wake when there is reason to call [`Runtime::poll`] and [`Runtime::take_callbacks`].
    pub fn set_waker(&mut self, waker: Waker) {
        self.scheduler.set_waker(&waker);
        self.waker = waker;
    }

    /// The callbacks that have come due, in order.
    pub fn take_callbacks(&mut self) -> Vec<Callback> {
        std::mem::take(&mut self.due_callbacks)
    }

    fn defer(&mut self, callback: Callback) {
        self.due_callbacks.push(callback);
        self.waker.wake_by_ref();
    }
}

/// The host's monotonic clock. A browser has none in the standard library.
#[cfg(not(target_arch = "wasm32"))]
pub fn system_clock() -> u64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_nanos() as u64
}
