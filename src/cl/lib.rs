//! OpenCL's object model. Every rule of the host API is here, so that bindings only translate.
//!
//! - One [`Runtime`] is the platform and owns all objects. Each OpenCL call is one of its methods.
//! - Objects are named by handles. A stale, foreign or wrong-typed handle is an [`Error`], never a fault.
//! - Nothing blocks. Where OpenCL waits, the caller calls [`Runtime::poll`] until an outcome is there.
//! - The application's callbacks are never called from inside: [`Runtime::take_callbacks`] hands them out, to be run
//!   once the runtime is unlocked.
//!
//! Each module uses only those before it:
//!
//! | Modules | Hold |
//! |---|---|
//! | `error`, `number`, `enumerants`, `format`, `host`, `handle` | The values that calls take and return |
//! | `object` | The state of each kind of object, as plain data |
//! | `table` | All objects, by handle, and their lifetimes |
//! | [`info`], [`constants`] | The queries, which only read the table |
//! | `scheduler` | The back ends, and the commands on their way to them and back |
//! | `runtime` | The calls |
//!
//! Ownership enforces that order. An object has no way to reach the table, the table none to reach the scheduler, and
//! the fields and helpers of [`Runtime`] are private to `runtime`.

pub mod constants;
mod enumerants;
mod error;
mod format;
mod handle;
mod host;
pub mod info;
mod number;
mod object;
mod runtime;
mod scheduler;
mod table;

pub use clscope_backend::Clock;
pub use clscope_compiler::cuda::{AddressMode, TextureDescription};
pub use error::{Code, Error, Result};
pub use format::ImageFormat;
pub use handle::{Context, Device, Event, Handle, Kernel, Kind, Memory, Platform, Program, Queue, Sampler};
pub use host::{HostBytes, HostData, HostMemory, SharedBytes};
pub use number::{Number, Scalar};
pub use object::context::{ContextOptions, ErrorObserver, Observer};
pub use object::event::Snapshot;
pub use object::image::ImageShape;
pub use object::output::{Finding, KernelOutput, Site};
pub use object::source::{Files, Source, Unit};
pub use runtime::{
    ArgumentInput, Direction, Extent, ImageRegion, Invocation, MapTarget, Mapping, ON_SIMULATOR, Pitches, Rectangle,
    Runtime, Wait, WorkSize, check_for, require_reader, tiny_groups,
};
pub use table::Callback;

/// The host's monotonic clock. A browser has none in the standard library.
#[cfg(not(target_arch = "wasm32"))]
pub fn system_clock() -> u64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_nanos() as u64
}
