//! Records consecutive commands into as few submissions and compute passes as their order allows.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use wgpu::BufferUsages;

use super::Gpu;
use super::bindings::Bindings;
use super::checked::ErrorScope;
use super::forecast::BatchLoad;
use super::memory::create_buffer;
use super::pipeline::Pipeline;
use super::submitted::Submitted;
use clscope_backend::{CommandId, Failure, MemoryId};
use clscope_compiler::diagnostic::Diagnostic;

/// Room for the uniforms of a thousand dispatches, and four times WebGPU's default limit for one.
const UNIFORM_BYTES: u64 = 256 << 10;
/// WebGPU's default alignment of a binding's offset. No device asks for more.
const UNIFORM_ALIGNMENT: usize = 256;
/// A long run of launches is submitted this many dispatches at a time, so the GPU works while the rest is recorded.
const DISPATCHES_PER_SUBMISSION: u32 = 256;
/// Small reads share staging buffers of this size.
const STAGING_BYTES: u64 = 16 << 10;
/// Copies between buffers move whole words.
pub const WORD: u64 = wgpu::COPY_BUFFER_ALIGNMENT;

pub fn uniform_buffer(device: &wgpu::Device) -> wgpu::Buffer {
    create_buffer(device, UNIFORM_BYTES)
}

/// A range of bytes in one of a batch's staging buffers, through which the host reads.
pub struct Staged {
    pub buffer: usize,
    pub bytes: Range<usize>,
}

/// What a command brings back to the host.
#[derive(Default)]
pub struct Readbacks {
    pub data: Option<Staged>,
    /// Whether the command is a launch whose time will be asked for.
    pub is_timed: bool,
    /// The timestamps before and after a launch.
    pub times: Option<Staged>,
    pub printf: Option<(Staged, Arc<Pipeline>)>,
    pub warnings: Vec<Diagnostic>,
}

impl Readbacks {
    pub fn data(staged: Staged) -> Self {
        Self { data: Some(staged), ..Self::default() }
    }
}

/// Commands that are being recorded.
pub struct Batch {
    pub gpu: Arc<Gpu>,
    /// The forecast work of the launches so far.
    pub load: BatchLoad,
    scope: ErrorScope,
    commands: Vec<(CommandId, Result<Readbacks, Failure>)>,
    /// Declared before `encoder`, since a pass must end first.
    pass: Option<wgpu::ComputePass<'static>>,
    /// The bind groups and the offset of the uniforms that the last dispatch set in `pass`.
    bound: Option<(Arc<Bindings>, Option<u32>)>,
    encoder: Option<wgpu::CommandEncoder>,
    /// The dispatches of kernels in `encoder`.
    dispatches: u32,
    /// The future contents of [`Gpu::uniforms`].
    uniforms: Vec<u8>,
    /// The range of `uniforms` that the last dispatch uses.
    last_uniforms: Range<usize>,
    /// The memories that `encoder` uses.
    in_use: FxHashSet<MemoryId>,
    /// The pipelines in use, kept until submission since dropping one destroys its buffers.
    pipelines: Vec<Arc<Pipeline>>,
    /// What to destroy after the last submission.
    garbage: Vec<wgpu::Buffer>,
    garbage_textures: Vec<wgpu::Texture>,
    staging: Vec<wgpu::Buffer>,
    /// How much of the last staging buffer is taken.
    staging_end: u64,
    staged_bytes: u64,
    /// Whether any command needs the GPU, and so has to be waited for.
    reaches_gpu: bool,
}

impl Batch {
    pub fn new(gpu: Arc<Gpu>) -> Self {
        Self {
            scope: ErrorScope::open(&gpu.device),
            gpu,
            load: BatchLoad::default(),
            commands: Vec::new(),
            pass: None,
            bound: None,
            encoder: None,
            dispatches: 0,
            uniforms: Vec::new(),
            last_uniforms: 0..0,
            in_use: FxHashSet::default(),
            pipelines: Vec::new(),
            garbage: Vec::new(),
            garbage_textures: Vec::new(),
            staging: Vec::new(),
            staging_end: 0,
            staged_bytes: 0,
            reaches_gpu: false,
        }
    }

    pub fn add(&mut self, id: CommandId, outcome: Result<Readbacks, Failure>) {
        self.commands.push((id, outcome));
    }

    pub fn staged_bytes(&self) -> u64 {
        self.staged_bytes
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.reaches_gpu = true;
        self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// The open compute pass. WebGPU orders the dispatches within one.
    pub fn pass(&mut self) -> &mut wgpu::ComputePass<'static> {
        self.bound = None;
        let pass = self.pass.take();
        let pass = pass.unwrap_or_else(|| self.encoder().begin_compute_pass(&Default::default()).forget_lifetime());
        self.pass.insert(pass)
    }

    /// Records a kernel's dispatch. Bindings belong to one pipeline, so a repeated launch need not set either again.
    pub fn dispatch(
        &mut self,
        pipeline: &Arc<Pipeline>,
        bindings: &Arc<Bindings>,
        offset: Option<u32>,
        groups: [u32; 3],
    ) {
        let is_set = self.pass.is_some()
            && self.bound.as_ref().is_some_and(|bound| Arc::ptr_eq(&bound.0, bindings) && bound.1 == offset);
        let pass = self.pass();
        if !is_set {
            pass.set_pipeline(&pipeline.objects.pipeline);
            let dynamic_slots = pipeline.slots.iter().filter(|slot| slot.is_dynamic());
            let offsets: Vec<u32> = dynamic_slots.filter_map(|_| offset).collect();
            for (number, group) in (0..).zip(&bindings.groups) {
                pass.set_bind_group(number, group, if number == 0 { &offsets } else { &[] });
            }
        }
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
        self.dispatches += 1;
        self.bound = Some((bindings.clone(), offset));
        if self.pipelines.last().is_none_or(|last| last.id != pipeline.id) {
            self.pipelines.push(pipeline.clone());
        }
    }

    /// Opens a new pass, which writes these timestamps.
    pub fn begin_timed_pass(&mut self, writes: wgpu::ComputePassTimestampWrites) {
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) };
        self.bound = None;
        self.pass = Some(self.encoder().begin_compute_pass(&descriptor).forget_lifetime());
    }

    /// Notes that a command has been recorded with this memory.
    pub fn mark_used(&mut self, memory: MemoryId) {
        self.in_use.insert(memory);
    }

    /// Writes whole words. WebGPU does that ahead of the next submission, so earlier uses are submitted first.
    pub fn write(&mut self, memory: MemoryId, buffer: &wgpu::Buffer, offset: u64, words: &[u8]) {
        if self.in_use.contains(&memory) {
            self.submit();
        }
        self.reaches_gpu = true;
        self.gpu.queue.write_buffer(buffer, offset, words);
    }

    /// Gives the offset in [`Gpu::uniforms`] at which the next dispatch finds `bytes`.
    pub fn push_uniforms(&mut self, bytes: &[u8]) -> u32 {
        if self.uniforms.get(self.last_uniforms.clone()) == Some(bytes) {
            return self.last_uniforms.start as u32;
        }
        if (self.uniforms.len() + bytes.len()) as u64 > UNIFORM_BYTES {
            self.submit();
        }
        let offset = self.uniforms.len();
        self.last_uniforms = offset..offset + bytes.len();
        self.uniforms.extend_from_slice(bytes);
        self.uniforms.resize(self.uniforms.len().next_multiple_of(UNIFORM_ALIGNMENT), 0);
        offset as u32
    }

    /// A zeroed buffer that lasts as long as the batch.
    pub fn temporary(&mut self, size: u64) -> wgpu::Buffer {
        let buffer = create_buffer(&self.gpu.device, size);
        self.destroy_later(buffer.clone());
        buffer
    }

    pub fn temporary_with(&mut self, bytes: &[u8]) -> wgpu::Buffer {
        let buffer = self.temporary(bytes.len() as u64);
        let (words, tail) = split_words(bytes);
        self.gpu.queue.write_buffer(&buffer, 0, words);
        if let Some(tail) = tail {
            self.gpu.queue.write_buffer(&buffer, words.len() as u64, &tail);
        }
        buffer
    }

    pub fn destroy_later(&mut self, buffer: wgpu::Buffer) {
        self.garbage.push(buffer);
    }

    pub fn destroy_texture_later(&mut self, texture: wgpu::Texture) {
        self.garbage_textures.push(texture);
    }

    /// Records a read of `bytes` of `source`, as they are at this point of the batch.
    pub fn read(&mut self, source: &wgpu::Buffer, bytes: Range<u64>) -> Staged {
        let skipped = bytes.start % WORD;
        let length = bytes.end.next_multiple_of(WORD) - (bytes.start - skipped);
        let (staging, offset) = self.reserve_staging(length);
        self.encoder().copy_buffer_to_buffer(source, bytes.start - skipped, &staging, offset, length);
        let start = (offset + skipped) as usize;
        Staged { buffer: self.staging.len() - 1, bytes: start..start + (bytes.end - bytes.start) as usize }
    }

    fn reserve_staging(&mut self, length: u64) -> (wgpu::Buffer, u64) {
        if self.staging.last().is_none_or(|last| self.staging_end + length > last.size()) {
            let size = length.max(STAGING_BYTES);
            let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
            let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            self.staging.push(self.gpu.device.create_buffer(&descriptor));
            self.staging_end = 0;
            self.staged_bytes += size;
        }
        self.staging_end += length;
        (self.staging[self.staging.len() - 1].clone(), self.staging_end - length)
    }

    /// Submits what has been recorded, if that is a lot. Call it between launches.
    pub fn submit_if_long(&mut self) {
        if self.dispatches >= DISPATCHES_PER_SUBMISSION {
            self.submit();
        }
    }

    pub fn submit(&mut self) {
        self.pass = None;
        if !self.uniforms.is_empty() {
            self.gpu.queue.write_buffer(&self.gpu.uniforms, 0, &self.uniforms);
            self.uniforms.clear();
        }
        if let Some(encoder) = self.encoder.take() {
            self.gpu.queue.submit([encoder.finish()]);
        }
        self.in_use.clear();
        self.dispatches = 0;
    }

    /// Submits the rest of the batch. `now` is the host's time.
    pub fn finish(mut self, now: u64) -> Submitted {
        if self.reaches_gpu {
            // A mapping waits only for the commands that use its buffer, so the last command must be one.
            let (staging, offset) = self.reserve_staging(WORD);
            self.encoder().clear_buffer(&staging, offset, Some(WORD));
        }
        self.submit();
        self.garbage.iter().for_each(wgpu::Buffer::destroy);
        self.garbage_textures.iter().for_each(wgpu::Texture::destroy);
        Submitted::new(self.gpu, self.commands, self.staging, self.scope, self.load, now)
    }
}

/// The whole words of `bytes`, and what is left, padded with zeros to a word.
pub fn split_words(bytes: &[u8]) -> (&[u8], Option<[u8; WORD as usize]>) {
    let (words, rest) = bytes.split_at(bytes.len() - bytes.len() % WORD as usize);
    (words, (!rest.is_empty()).then(|| std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))))
}
