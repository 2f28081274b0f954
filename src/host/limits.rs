//! What a program may use. `docs/limits.md` lists these.

/// The operations of host code in one run, unless the caller sets another number. They take about half a minute.
pub const MAX_STEPS: u64 = 10_000_000_000;
/// Linux's usual size.
pub const STACK_BYTES: u64 = 8 << 20;
/// More calls than fit that stack in a program that g++ has not optimised.
pub const MAX_CALL_DEPTH: usize = 270_000;
/// The values that all unfinished calls hold together.
pub const MAX_LIVE_VALUES: usize = 16 << 20;
/// Host and device memory together. With the copies that a transfer makes, it fits in wasm's 4 GiB.
pub const MAX_MEMORY_BYTES: u64 = 2 << 30;
/// The simulator's largest buffer.
pub const MAX_BLOCK_BYTES: u64 = 1 << 30;
/// A program that has been refused memory this often is not testing for it, and is stopped.
pub const MAX_REFUSED_ALLOCATIONS: u32 = 1000;
/// Standard output and standard error together.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;
pub const MAX_LAUNCHES: usize = 200_000;
pub const MAX_STREAMS: usize = 1024;
pub const MAX_EVENTS: usize = 100_000;
/// Later entries are only counted.
pub const MAX_TIMELINE_ENTRIES: usize = 10_000;
/// The inputs of a captured launch, which become JSON.
pub const MAX_CAPTURED_BYTES: u64 = 64 << 20;
