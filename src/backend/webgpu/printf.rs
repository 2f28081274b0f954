//! The buffers that kernels print into. All launches share them, and each launch clears only the counter.

use std::task::{Context, Poll};

use rustc_hash::FxHashMap;

use super::Gpu;
use super::checked::{Checked, Scope};
use super::memory::create_buffer;
use super::pipeline::Pipeline;
use crate::backend::{Failure, FailureKind};
use crate::compiler::builtins::MAX_PRINTF_TEXT_BYTES;
use crate::compiler::wgsl_out::MAX_PRINTF_BUFFER_BYTES;

/// The counter of words, with which a buffer starts.
pub const COUNTER_BYTES: u64 = 4;
pub const MAX_RECORD_BYTES: u64 = MAX_PRINTF_BUFFER_BYTES as u64 - COUNTER_BYTES;
/// This much of a buffer is read back unasked. A launch that may write more waits to see its counter.
pub const HEAD_BYTES: u64 = 64 << 10;
const LEAST_BYTES: u64 = 1 << 20;

/// One buffer for each power of two that has been needed.
#[derive(Default)]
pub struct PrintfBuffers(FxHashMap<u64, Checked<wgpu::Buffer>>);

impl PrintfBuffers {
    /// A valid buffer with room for `record_bytes`, or else the largest.
    pub fn poll(&mut self, gpu: &Gpu, record_bytes: u64, context: &mut Context) -> Poll<Result<wgpu::Buffer, Failure>> {
        let size = (record_bytes.min(MAX_RECORD_BYTES) + COUNTER_BYTES).next_power_of_two().max(LEAST_BYTES);
        let buffer = self.0.entry(size).or_insert_with(|| {
            let scope = Scope::open(&gpu.device);
            Checked::new(create_buffer(&gpu.device, size), scope.close("the kernel's printf buffer"))
        });
        let outcome = buffer.poll(context).map_ok(Clone::clone);
        if matches!(outcome, Poll::Ready(Err(_))) {
            // There may be room by the next launch.
            self.0.remove(&size);
        }
        outcome
    }
}

/// How much of a buffer that starts with `head` is in use.
pub fn used_bytes(head: &[u8]) -> Result<u64, Failure> {
    let record_bytes = 4 * u64::from(head.first_chunk().copied().map_or(0, u32::from_le_bytes));
    if record_bytes > MAX_RECORD_BYTES {
        let message = format!(
            "the kernel prints too much: WebGPU has {} MiB for the calls of `printf` and their numbers, at 4 bytes each",
            MAX_PRINTF_BUFFER_BYTES >> 20
        );
        return Err(Failure::new(FailureKind::Resources, message));
    }
    Ok(COUNTER_BYTES + record_bytes)
}

/// Adds what the records in `buffer` print to `text`.
pub fn append_text(text: &mut String, pipeline: &Pipeline, buffer: &[u8]) -> Result<(), Failure> {
    text.extend(pipeline.shader.as_ref().map(|shader| shader.printf_text(buffer)));
    if text.len() > MAX_PRINTF_TEXT_BYTES { Err(Failure::too_much_printed()) } else { Ok(()) }
}
