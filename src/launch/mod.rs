//! Launches: a program, its inputs and its NDRanges as one document, and running one. `docs/launches.md` has the format.
//!
//! This is a client of the object model, and adds no OpenCL rule. Every error names the field that causes it.
//!
//! A launch goes through these modules in order:
//! 1. `document` reads the JSON, with `argument`, `contents` and `image` for its arguments.
//! 2. `plan` builds the program and makes the buffers. `suggest` fills in defaults, and `types` compares types.
//! 3. `attempt` enqueues the commands on one device and gathers the `outcome`. `warm_up` times them.
//! 4. `run` drives the attempt, starts another if `fallback` prefers the simulator, and applies the `expectation`.

mod argument;
mod attempt;
mod contents;
mod document;
mod expectation;
mod fallback;
mod image;
mod outcome;
mod plan;
mod run;
mod suggest;
mod types;
mod warm_up;

pub use contents::Attachment;
pub use document::{Document, Launch};
pub use expectation::{Expectation, Verdict};
pub use image::SamplerSpec;
pub use outcome::{Contents, Outcome};
pub use run::{Run, RunOptions};
pub use suggest::{Suggestion, suggest_arguments};

use crate::cl::{Error, error};

/// The version of the launch format and of its results.
pub const VERSION: u32 = 1;

/// The most dispatches of one launch, repeats included.
pub const MAX_DISPATCHES: u64 = 10_000;
/// The most bytes in all of a launch's buffers and images. Each passes through the host's memory twice.
pub const MAX_MEMORY_BYTES: u64 = 1 << 30;
/// The most bytes of JSON. Its numbers take many times as much once read.
pub const MAX_FILE_BYTES: usize = 128 << 20;

/// The error for a launch that breaks the format, as opposed to a rule of OpenCL.
fn malformed(field: &str, problem: impl std::fmt::Display) -> Error {
    match field {
        "" | "." | "?" => error!(INVALID_VALUE, "bad launch: {problem}"),
        _ => error!(INVALID_VALUE, "bad launch: `{field}`: {problem}"),
    }
}
