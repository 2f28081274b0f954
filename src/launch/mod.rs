//! Launches: a program, its inputs and its NDRanges as one document, and running one. `docs/launches.md` has the format.
//!
//! This is a client of the object model, and adds no OpenCL rule. Every error names the field that causes it.
//!
//! A launch goes through these modules in order:
//! 1. `document` reads the `json`, and keeps each argument as it is `given`. One with `tune` is first made
//!    plain by `tunable`.
//! 2. `planner` builds the program and makes the `plan`. It pairs arguments with parameters (`pairing`), reads their
//!    forms (`argument`, `image`, `texture`), lays out their `values` and follows their `pointers`,
//!    and compares their `types` with the kernel's.
//! 3. `attempt` enqueues the commands on one device and gathers the `outcome`. `warm_up` times them.
//! 4. `pass` drives the attempt, and starts another if `fallback` prefers the simulator.
//! 5. `trial` makes the passes that `expect` needs on one input. `run` makes a trial of each, and adds the verdict.
//!
//! `prediction` takes the plan to the time model, in place of steps 3 to 5. `capture` goes the other way, and writes
//! a launch for a kernel that a program enqueues.

pub(crate) mod argument;
mod attempt;
mod capture;
mod document;
mod expect;
mod fallback;
pub(crate) mod given;
pub(crate) mod image;
pub(crate) mod json;
mod linked_unit;
mod outcome;
pub(crate) mod pairing;
mod pass;
mod plan;
mod planner;
mod pointers;
mod prediction;
mod run;
mod texture;
mod trial;
pub(crate) mod tunable;
mod types;
pub(crate) mod values;
mod warm_up;

pub use capture::Capture;
pub use document::{Document, Launch, Need};
pub use expect::{Costs, EXPECT_FIELDS, Expectation, Mark, Verdict};
pub use given::Attachment;
pub use image::SamplerSpec;
pub use outcome::{Arguments, Outcome};
pub use prediction::{Planned, predict};
pub use run::{Run, RunOptions};
pub use tunable::{Settings, Tunable};
pub use values::{Contents, Part};

// For `crate::suggest`, whose trials read arguments as a launch does, and for `crate::tune`.
pub(crate) use self::argument::Argument;
pub(crate) use self::expect::first_difference;
pub(crate) use self::given::{Given, Path};
pub(crate) use self::image::{ImageSpec, constant_name, kind_name};
pub(crate) use self::json::Json;
pub(crate) use self::pointers::Pointers;
pub(crate) use self::values::{Description, Packer, split_mix};

use crate::cl::{Error, error};

/// The version of the launch format and of its results.
pub const VERSION: u32 = 1;

/// The most dispatches of one launch, repeats included.
pub const MAX_DISPATCHES: u64 = 10_000;
/// The most bytes in all of a launch's buffers and images. Each passes through the host's memory twice.
pub const MAX_MEMORY_BYTES: u64 = 1 << 30;
/// The most numbers in a buffer of structs that the result has as objects, which take many times their bytes.
pub const MAX_STRUCT_NUMBERS: u64 = 1 << 24;
/// The most bytes of JSON. Its numbers take many times as much once read.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// The error for a launch that breaks the format, as opposed to a rule of OpenCL.
fn malformed(field: &str, problem: impl std::fmt::Display) -> Error {
    match field {
        "" | "." | "?" => error!(INVALID_VALUE, "bad launch: {problem}"),
        _ => error!(INVALID_VALUE, "bad launch: `{field}`: {problem}"),
    }
}
