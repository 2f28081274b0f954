//! Copies of the buffers that a kernel writes, so that a slice whose `printf` output overflowed can be run again.

use super::batch::Batch;
use super::memory::{Memories, create_buffer};
use super::pipeline::Pipeline;
use clscope_backend::Dispatch;
use clscope_compiler::wgsl_out::{BindingAccess, Resource};

pub struct Backup {
    originals: Vec<wgpu::Buffer>,
    /// One for each original, once the first [`Self::save`] has made them.
    copies: Vec<wgpu::Buffer>,
}

impl Backup {
    /// Allocates nothing yet.
    pub fn new(dispatch: &Dispatch, pipeline: &Pipeline, memories: &Memories) -> Self {
        let mut written_arguments = Vec::new();
        let entries = pipeline.shader.iter().flat_map(|shader| &shader.bindings.entries);
        for entry in entries.filter(|entry| entry.access == BindingAccess::Storage) {
            match &entry.resource {
                Resource::Buffer { arguments } => written_arguments.push(arguments[0]),
                Resource::Packed { parts } => written_arguments.extend(parts.iter().map(|part| part.arguments[0])),
                _ => {}
            }
        }
        let ranges = written_arguments.into_iter().filter_map(|argument| dispatch.arguments[argument].memory_range());
        Self {
            originals: ranges.map(|range| memories.valid(range.memory).buffer.clone()).collect(),
            copies: Vec::new(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.originals.iter().map(wgpu::Buffer::size).sum()
    }

    pub fn save(&mut self, batch: &mut Batch) {
        if self.copies.is_empty() {
            self.copies = self.originals.iter().map(|buffer| create_buffer(&batch.gpu.device, buffer.size())).collect();
        }
        copy_each(batch, &self.originals, &self.copies);
    }

    pub fn restore(&self, batch: &mut Batch) {
        copy_each(batch, &self.copies, &self.originals);
    }
}

fn copy_each(batch: &mut Batch, sources: &[wgpu::Buffer], targets: &[wgpu::Buffer]) {
    for (source, target) in sources.iter().zip(targets) {
        batch.encoder().copy_buffer_to_buffer(source, 0, target, 0, source.size());
    }
}

/// On the web wgpu leaves a dropped buffer to JavaScript's collector, which does not see GPU memory.
impl Drop for Backup {
    fn drop(&mut self) {
        self.copies.iter().for_each(wgpu::Buffer::destroy);
    }
}
