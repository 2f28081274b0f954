//! The sizes of the buffers that kernels print into, and the reading of their contents.
//!
//! A buffer holds a counter and then the records of `wgsl_out::printf`. All launches share the buffers, and each launch
//! clears only the counter.

use super::pipeline::Pipeline;
use clscope_backend::{Failure, FailureKind};
use clscope_compiler::builtins::MAX_PRINTF_TEXT_BYTES;
use clscope_compiler::wgsl_out::MAX_PRINTF_BUFFER_BYTES;

/// The counter of words, with which a buffer starts.
pub const COUNTER_BYTES: u64 = 4;
pub const MAX_RECORD_BYTES: u64 = MAX_PRINTF_BUFFER_BYTES as u64 - COUNTER_BYTES;
/// This much of a buffer is always read back. A launch that may write more waits to see its counter.
pub const HEAD_BYTES: u64 = 64 << 10;

/// The size of a buffer with room for `record_bytes`, or else of the largest.
pub fn buffer_bytes(record_bytes: u64) -> u64 {
    record_bytes.min(MAX_RECORD_BYTES) + COUNTER_BYTES
}

/// The bytes that the kernel's calls needed, going by the counter at the start of `head`. If that is more than the
/// buffer has, some records are missing. Past the largest buffer the figure is only a lower bound.
pub fn needed_bytes(head: &[u8]) -> u64 {
    COUNTER_BYTES + 4 * u64::from(head.first_chunk().copied().map_or(0, u32::from_le_bytes))
}

pub fn overflow() -> Failure {
    let message = format!(
        "the kernel prints too much: WebGPU has {} MiB for the calls of `printf` and their numbers, at 4 bytes each",
        MAX_PRINTF_BUFFER_BYTES >> 20
    );
    Failure::new(FailureKind::Resources, message)
}

/// Adds what the records in `buffer` print to `text`.
pub fn append_text(text: &mut String, pipeline: &Pipeline, buffer: &[u8]) -> Result<(), Failure> {
    let printed = pipeline.shader.as_ref().map(|shader| shader.printf_text(buffer)).transpose();
    text.extend(printed.map_err(|error| Failure::at(FailureKind::Resources, error))?);
    if text.len() > MAX_PRINTF_TEXT_BYTES { Err(Failure::too_much_printed()) } else { Ok(()) }
}
