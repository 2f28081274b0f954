//! The GPU buffer behind each memory.

use std::sync::OnceLock;
use std::task::{Context, Poll, ready};

use rustc_hash::FxHashMap;
use wgpu::BufferUsages;

use super::Gpu;
use super::batch::Batch;
use super::checked::{Checked, ErrorScope};
use clscope_backend::{ArgumentValue, Command, Failure, FailureKind, MemoryId};

/// Every buffer's size is a multiple of this, since translated shaders may view it as an array of 4-word vectors.
const SIZE_MULTIPLE: u64 = 16;

pub struct Memory {
    pub buffer: wgpu::Buffer,
    /// The size that was asked for. The buffer may be longer.
    pub size: u64,
    /// Whether the back end made the buffer. If not, it is the application's, and so are any bytes past `size`.
    pub is_ours: bool,
    /// Set once the application has been given the buffer.
    pub exported: OnceLock<()>,
}

impl Memory {
    /// Whether the application has the buffer too.
    pub fn is_shared(&self) -> bool {
        !self.is_ours || self.exported.get().is_some()
    }
}

#[derive(Default)]
pub struct Memories {
    all: FxHashMap<MemoryId, Checked<Memory>>,
    /// Whether two memories may be one GPU buffer, which is possible once the application has imported any.
    pub may_alias: bool,
}

/// A zeroed buffer that any binding or copy can use, and that an application can draw from.
pub fn create_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size.max(1).next_multiple_of(SIZE_MULTIPLE),
        usage: usage | BufferUsages::VERTEX | BufferUsages::INDEX,
        mapped_at_creation: false,
    })
}

fn with_room_for(size: u64, buffer: wgpu::Buffer) -> Result<wgpu::Buffer, String> {
    if buffer.size() >= size && buffer.size().is_multiple_of(SIZE_MULTIPLE) {
        return Ok(buffer);
    }
    Err(format!(
        "a shared GPUBuffer's size must be a multiple of {SIZE_MULTIPLE} and at least {size}, not {}",
        buffer.size()
    ))
}

impl Memories {
    pub fn allocate(&mut self, gpu: &Gpu, id: MemoryId, size: u64) {
        let scope = ErrorScope::open(&gpu.device);
        let memory =
            Memory { buffer: create_buffer(&gpu.device, size), size, is_ours: true, exported: OnceLock::new() };
        let validation = scope.close("a buffer");
        let validation = async move {
            validation.await.map_err(|failure| {
                Failure::new(FailureKind::OutOfMemory, format!("cannot allocate {size} bytes: {}", failure.message))
            })
        };
        self.all.insert(id, Checked::new(memory, validation));
    }

    pub fn import(&mut self, gpu: &Gpu, id: MemoryId, size: u64, buffer: Result<wgpu::Buffer, String>) {
        let memory = match buffer.and_then(|buffer| with_room_for(size, buffer)) {
            Ok(buffer) => {
                // Only WebGPU knows whether the buffer is valid, and this device's.
                let scope = ErrorScope::open(&gpu.device);
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                encoder.clear_buffer(&buffer, 0, Some(0));
                gpu.queue.submit([encoder.finish()]);
                Checked::new(
                    Memory { buffer, size, is_ours: false, exported: OnceLock::new() },
                    scope.close("the shared buffer"),
                )
            }
            Err(reason) => Checked::known(Err(Failure::new(FailureKind::OutOfMemory, reason))),
        };
        self.may_alias = true;
        self.all.insert(id, memory);
    }

    pub fn free(&mut self, id: MemoryId, batch: &mut Batch) {
        if let Some(memory) = self.all.remove(&id).as_ref().and_then(Checked::get).filter(|memory| memory.is_ours) {
            batch.destroy_later(memory.buffer.clone());
        }
    }

    pub fn find(&self, id: MemoryId) -> Option<&Memory> {
        self.all.get(&id)?.get()
    }

    /// A memory that a command uses, once [`Self::poll_used_by`] has succeeded for that command.
    pub fn valid(&self, id: MemoryId) -> &Memory {
        self.find(id).expect("commands are recorded only once their memories are valid")
    }

    /// Whether every memory that the command uses is valid.
    pub fn poll_used_by(&mut self, command: &Command, context: &mut Context) -> Poll<Result<(), Failure>> {
        let mut poll = |id: MemoryId| match self.all.get_mut(&id) {
            Some(memory) => memory.poll(context).map_ok(|_| ()),
            None => Poll::Ready(Err(Failure::new(FailureKind::OutOfMemory, "the buffer has been freed"))),
        };
        match command {
            Command::Free(_) => Poll::Ready(Ok(())),
            Command::Allocate { memory, .. } | Command::Import { memory, .. } => poll(*memory),
            Command::Read(region) | Command::Write { target: region, .. } | Command::Fill { target: region, .. } => {
                poll(region.memory)
            }
            Command::Copy { source, target } => {
                ready!(poll(source.memory))?;
                poll(target.memory)
            }
            Command::Dispatch(dispatch) => {
                for range in dispatch.arguments.iter().filter_map(ArgumentValue::memory_range) {
                    ready!(poll(range.memory))?;
                }
                Poll::Ready(Ok(()))
            }
        }
    }
}
