//! Holds a submitted batch until its results are back, and turns them into completions.

use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, ready};

use super::Gpu;
use super::batch::{Readbacks, Staged};
use super::checked::{Checked, ErrorScope, Signal, lost};
use super::forecast::BatchLoad;
use super::printf::append_text;
use clscope_backend::allocation::no_room;
use clscope_backend::{CommandId, Completion, Failure, HostBytes, Output, Payload};

pub struct Submitted {
    pub load: BatchLoad,
    /// The host's time when the batch was submitted.
    pub submitted_at: u64,
    gpu: Arc<Gpu>,
    commands: Vec<(CommandId, Result<Readbacks, Failure>)>,
    staging: Vec<Arc<Staging>>,
    validity: Checked<()>,
}

/// A buffer that is being mapped. It is destroyed once nothing reads from it.
struct Staging {
    buffer: wgpu::Buffer,
    is_mapped: Arc<OnceLock<bool>>,
}

impl Submitted {
    /// Starts to map the staging buffers. `scope` has been open since the batch began.
    pub fn new(
        gpu: Arc<Gpu>,
        commands: Vec<(CommandId, Result<Readbacks, Failure>)>,
        staging: Vec<wgpu::Buffer>,
        scope: ErrorScope,
        load: BatchLoad,
        submitted_at: u64,
    ) -> Self {
        let staging = staging.into_iter().map(|buffer| Arc::new(Staging::map(buffer, gpu.signal.clone()))).collect();
        Self { load, submitted_at, gpu, commands, staging, validity: Checked::new((), scope.close("the command")) }
    }

    pub fn staged_bytes(&self) -> u64 {
        self.staging.iter().map(|staging| staging.buffer.size()).sum()
    }

    /// Waits for the batch to end, and tells whether it ran.
    pub fn poll(&mut self, context: &mut Context) -> Poll<Result<(), Failure>> {
        ready!(self.validity.poll(context))?;
        if self.staging.iter().any(|staging| staging.is_mapped.get().is_none()) {
            return Poll::Pending;
        }
        // The last buffer is small, so only the loss of the device stops it from being mapped.
        Poll::Ready(if self.staging.last().is_none_or(|last| last.is_mapped()) { Ok(()) } else { Err(self.loss()) })
    }

    /// Gives each command's result. A launch without timestamps gets its share of `elapsed`, the nanoseconds that the
    /// batch took.
    pub fn complete(mut self, validation: &Result<(), Failure>, elapsed: u64) -> Vec<Completion> {
        let timed = self.commands.iter().filter(|(_, outcome)| outcome.as_ref().is_ok_and(|it| it.is_timed)).count();
        let share = elapsed / timed.max(1) as u64;
        let commands = std::mem::take(&mut self.commands).into_iter();
        let output = |readbacks| validation.clone().and_then(|()| self.output(readbacks, share));
        commands.map(|(id, outcome)| Completion::new(id, outcome.and_then(output))).collect()
    }

    /// The failure for a lost device. WebGPU may give the reason only after it has failed a mapping.
    fn loss(&self) -> Failure {
        self.gpu.signal.loss().unwrap_or_else(|| lost("its results could not be read"))
    }

    fn output(&self, readbacks: Readbacks, host_time: u64) -> Result<Output, Failure> {
        let mut output = Output { diagnostics: readbacks.warnings, ..Output::default() };
        if let Some(data) = &readbacks.data {
            output.data = self.payload(data)?;
        }
        if let Some((printf, pipeline)) = &readbacks.printf {
            append_text(&mut output.printf, pipeline, &self.bytes(printf)?)?;
        }
        if let Some(times) = &readbacks.times
            && let [start, end] = self.bytes(times)?.as_chunks().0
        {
            // WebGPU lets the clock go backwards. Zeros mean that there was no reading.
            let ticks = u64::from_le_bytes(*end).checked_sub(u64::from_le_bytes(*start)).filter(|_| *end != [0; 8]);
            output.nanoseconds =
                ticks.map(|ticks| (ticks as f64 * f64::from(self.gpu.queue.get_timestamp_period())) as u64);
        }
        output.nanoseconds = output.nanoseconds.or(readbacks.is_timed.then_some(host_time));
        Ok(output)
    }

    fn payload(&self, staged: &Staged) -> Result<Payload, Failure> {
        let staging = self.staging[staged.buffer].clone();
        if !staging.is_mapped() {
            return Err(self.gpu.signal.loss().unwrap_or_else(|| no_room(staging.buffer.size(), "a read")));
        }
        let mapped = Mapped { view: staging.buffer.get_mapped_range(..).map_err(|_| self.loss())?, staging };
        let (offset, size) = (staged.bytes.start as u64, staged.bytes.len() as u64);
        // A large read has its buffer to itself, so its view can stay open.
        if Payload::is_large(size) {
            return Ok(Payload::Elsewhere { source: Box::new(mapped), offset, size });
        }
        let mut bytes = vec![0; staged.bytes.len()];
        mapped.read(offset, &mut bytes);
        Ok(Payload::Whole(bytes))
    }

    fn bytes(&self, staged: &Staged) -> Result<Vec<u8>, Failure> {
        self.payload(staged)?.into_whole()
    }
}

/// A staging buffer that the host can read in place.
struct Mapped {
    /// Declared first, since it must close before its buffer is destroyed.
    view: wgpu::BufferView,
    staging: Arc<Staging>,
}

impl HostBytes for Mapped {
    fn size(&self) -> u64 {
        self.staging.buffer.size()
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        // On the web, dereferencing the view would first copy all of it into wasm's memory.
        #[cfg(target_arch = "wasm32")]
        self.view.as_uint8array().subarray(offset as u32, offset as u32 + into.len() as u32).copy_to(into);
        #[cfg(not(target_arch = "wasm32"))]
        into.copy_from_slice(&self.view[offset as usize..][..into.len()]);
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.buffer.destroy();
    }
}

impl Staging {
    fn is_mapped(&self) -> bool {
        self.is_mapped.get() == Some(&true)
    }

    fn map(buffer: wgpu::Buffer, signal: Arc<Signal>) -> Self {
        let is_mapped = Arc::new(OnceLock::new());
        let answer = is_mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            answer.get_or_init(|| result.is_ok());
            signal.wake();
        });
        Self { buffer, is_mapped }
    }
}
