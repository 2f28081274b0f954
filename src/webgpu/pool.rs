//! Buffers that all launches share, since none needs their contents once it has ended.

use std::task::{Context, Poll};

use rustc_hash::FxHashMap;

use super::Gpu;
use super::checked::{Checked, ErrorScope};
use super::memory::create_buffer;
use clscope_backend::Failure;

/// One buffer for each power of two that has been needed.
pub struct Pool {
    /// What the buffers are for, as an error names it.
    purpose: &'static str,
    buffers: FxHashMap<u64, Checked<wgpu::Buffer>>,
}

impl Pool {
    /// The size of the smallest buffer.
    pub const LEAST_BYTES: u64 = 1 << 20;

    pub fn new(purpose: &'static str) -> Self {
        Self { purpose, buffers: FxHashMap::default() }
    }

    /// A valid buffer of at least `bytes`, which a binding must be able to hold.
    pub fn poll(&mut self, gpu: &Gpu, bytes: u64, context: &mut Context) -> Poll<Result<wgpu::Buffer, Failure>> {
        let size = bytes.next_power_of_two().max(Self::LEAST_BYTES).min(gpu.largest_binding());
        let buffer = self.buffers.entry(size).or_insert_with(|| {
            let scope = ErrorScope::open(&gpu.device);
            Checked::new(create_buffer(&gpu.device, size), scope.close(self.purpose))
        });
        let outcome = buffer.poll(context).map_ok(Clone::clone);
        if matches!(outcome, Poll::Ready(Err(_))) {
            // There may be room by the next launch.
            self.buffers.remove(&size);
        }
        outcome
    }
}

/// On the web wgpu leaves a dropped buffer to JavaScript's collector, which does not see GPU memory.
impl Drop for Pool {
    fn drop(&mut self) {
        self.buffers.values().filter_map(Checked::get).for_each(wgpu::Buffer::destroy);
    }
}
