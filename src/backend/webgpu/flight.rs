//! A submitted batch, until its results are back.

use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, ready};

use super::Gpu;
use super::batch::{Readbacks, Staged};
use super::checked::{Checked, Scope, Signal, lost};
use crate::backend::{CommandId, Completion, Failure, Output};

pub struct Flight {
    gpu: Arc<Gpu>,
    commands: Vec<(CommandId, Result<Readbacks, Failure>)>,
    staging: Vec<Staging>,
    validity: Checked<()>,
}

struct Staging {
    buffer: wgpu::Buffer,
    is_mapped: Arc<OnceLock<bool>>,
}

impl Flight {
    /// `scope` has been open since the batch began.
    pub fn new(
        gpu: Arc<Gpu>,
        commands: Vec<(CommandId, Result<Readbacks, Failure>)>,
        staging: Vec<wgpu::Buffer>,
        scope: Scope,
    ) -> Self {
        let staging = staging.into_iter().map(|buffer| Staging::map(buffer, gpu.signal.clone())).collect();
        Self { gpu, commands, staging, validity: Checked::new((), scope.close("the command")) }
    }

    pub fn staged_bytes(&self) -> u64 {
        self.staging.iter().map(|staging| staging.buffer.size()).sum()
    }

    /// Whether the batch ran.
    pub fn poll(&mut self, context: &mut Context) -> Poll<Result<(), Failure>> {
        ready!(self.validity.poll(context))?;
        for staging in &self.staging {
            match staging.is_mapped.get() {
                None => return Poll::Pending,
                Some(false) => return Poll::Ready(Err(self.loss())),
                Some(true) => {}
            }
        }
        Poll::Ready(Ok(()))
    }

    pub fn complete(mut self, verdict: &Result<(), Failure>) -> Vec<Completion> {
        let commands = std::mem::take(&mut self.commands).into_iter();
        let output = |readbacks| verdict.clone().and_then(|()| self.output(readbacks));
        let completions = commands.map(|(id, outcome)| Completion::new(id, outcome.and_then(output))).collect();
        self.staging.iter().for_each(|staging| staging.buffer.destroy());
        completions
    }

    /// Only the loss of the device stops a valid buffer from being mapped. Its reason may come later.
    fn loss(&self) -> Failure {
        self.gpu.signal.loss().unwrap_or_else(|| lost("its results could not be read"))
    }

    fn output(&self, readbacks: Readbacks) -> Result<Output, Failure> {
        let mut output = Output::default();
        if let Some(data) = &readbacks.data {
            output.data = self.bytes(data)?;
        }
        if let Some((printf, pipeline)) = &readbacks.printf {
            output.printf = pipeline.printf_text(&self.bytes(printf)?);
        }
        if let Some(times) = &readbacks.times
            && let [start, end] = self.bytes(times)?.as_chunks().0
        {
            // WebGPU lets the clock go backwards, and leaves zeros where it has no reading.
            let ticks = u64::from_le_bytes(*end).checked_sub(u64::from_le_bytes(*start)).filter(|_| *end != [0; 8]);
            output.nanoseconds =
                ticks.map(|ticks| (ticks as f64 * f64::from(self.gpu.queue.get_timestamp_period())) as u64);
        }
        Ok(output)
    }

    fn bytes(&self, staged: &Staged) -> Result<Vec<u8>, Failure> {
        let view = self.staging[staged.buffer].buffer.get_mapped_range(..).map_err(|_| self.loss())?;
        // On the web, dereferencing the view would first copy all of it into wasm's memory.
        #[cfg(target_arch = "wasm32")]
        return Ok(view.as_uint8array().subarray(staged.bytes.start as u32, staged.bytes.end as u32).to_vec());
        #[cfg(not(target_arch = "wasm32"))]
        Ok(view[staged.bytes.clone()].to_vec())
    }
}

impl Staging {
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
