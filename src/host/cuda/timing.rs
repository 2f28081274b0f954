//! Predicted times, on a model whose speeds are known.

use rustc_hash::FxHashMap;

use super::Call;
use super::launch::Configuration;
use crate::record::{CopyDirection, TimeOrigin};
use clscope::backend::MemoryId;
use clscope::cl::{self, Runtime, WorkSize};
use clscope::compiler::diagnostic::{Diagnostic, Severity};
use clscope::predict::{self, Buffers, Copy};

/// A prediction costs as much as simulating a few blocks. Once a kernel has had this many with one configuration, its
/// later launches with other arguments take the last one.
const MAX_PREDICTIONS: usize = 4;

/// For each kernel and configuration, some arguments and their nanoseconds.
pub type Predictions = FxHashMap<(cl::Kernel, Configuration), Vec<(Vec<Vec<u8>>, Option<f64>)>>;

struct Simulated<'a>(&'a Runtime);

impl Buffers for Simulated<'_> {
    fn read(&self, memory: MemoryId, offset: u64, bytes: &mut [u8]) {
        let rest =
            usize::try_from(offset).ok().and_then(|at| self.0.simulated_contents(memory).get(at..)).unwrap_or_default();
        let count = rest.len().min(bytes.len());
        bytes[..count].copy_from_slice(&rest[..count]);
    }
}

impl Call<'_> {
    /// In nanoseconds. The kernel has its arguments set, and their bytes are `values`.
    pub(super) fn predict_launch(
        &mut self,
        kernel: cl::Kernel,
        values: &[Vec<u8>],
        configuration: Configuration,
    ) -> Option<f64> {
        let gpu = &self.cuda.gpu;
        if !gpu.is_predicted() {
            return None;
        }
        let known = self.cuda.predictions.entry((kernel, configuration)).or_default();
        let same = known.iter().find(|(own, _)| own == values);
        if let Some((_, time)) = same.or(known.get(MAX_PREDICTIONS - 1)) {
            return *time;
        }
        let size = WorkSize { offset: None, global: &configuration.global(), local: Some(&configuration.block) };
        let (dispatch, _) = self.runtime.dispatch_for(gpu.queue, kernel, size).ok()??;
        let prediction = predict::predict_dispatch(&dispatch, &gpu.profile, &Simulated(self.runtime));
        known.push_mut((values.to_vec(), prediction.ok().map(|prediction| prediction.ms.value * 1e6))).1
    }

    /// In nanoseconds. With no direction, it is a fill.
    pub(super) fn predict_copy(&self, direction: Option<CopyDirection>, bytes: u64, is_pinned: bool) -> Option<f64> {
        let copy = match direction {
            None => Copy::Fill,
            Some(CopyDirection::HostToDevice | CopyDirection::HostToHost) => Copy::HostToDevice,
            Some(CopyDirection::DeviceToHost) => Copy::DeviceToHost,
            Some(CopyDirection::DeviceToDevice) => Copy::WithinDevice,
        };
        predict::copy_ms(&self.cuda.gpu.profile, copy, bytes, is_pinned)
            .filter(|_| self.cuda.gpu.is_predicted())
            .map(|ms| ms * 1e6)
    }

    /// Says where the time that the program has just been given comes from.
    pub(super) fn explain_times(&mut self) {
        let message = match self.cuda.gpu.time_origin() {
            TimeOrigin::Predicted => {
                format!("the times between events are predicted for {}, not measured", self.cuda.gpu.profile.name)
            }
            TimeOrigin::Simulated => {
                "the times between events are the simulator's own, and say nothing of a GPU".to_owned()
            }
            TimeOrigin::Measured
                if self.cuda.record.launches.iter().all(|it| it.device == self.cuda.gpu.profile.id) =>
            {
                return;
            }
            TimeOrigin::Measured => {
                "the times between events may include launches on the simulator, which say nothing of a GPU".to_owned()
            }
        };
        self.memory.mistakes.remark(Diagnostic::new(Severity::Note, self.memory.mistakes.here, message));
    }
}
