//! Takes a back end's completions to their events, the host's memory and the context's observers.

use std::sync::Arc;

use super::KernelOutput;
use super::host_rows::HostRows;
use super::schedule::{EngineId, Flight};
use crate::constants::*;
use crate::memory::Residence;
use crate::program::BuiltKernel;
use crate::{Code, Context, Error, Event, Result, Runtime};
use clscope_backend::{Completion, Failure, FailureKind, Output};

/// WebGPU's timestamps may be anything. A duration that is this many nanoseconds longer than the host saw the command
/// take is discarded, as it would also push back the times of all later commands.
const CLOCK_TOLERANCE: u64 = 1_000_000_000;

impl Runtime {
    /// Ends what is at the head of an engine's line.
    pub(super) fn complete(&mut self, engine: EngineId, Completion { output, failure, .. }: Completion) {
        match self.scheduler.engines[engine.0].line.pop_front() {
            Some(Flight::Storage { memory, is_read }) => match failure {
                Some(failure) => self.storages.settle(memory, Residence::Lost(failure.into())),
                None if is_read => {
                    let contents = output.data.into_whole().map_err(Error::from);
                    self.storages.settle(memory, contents.map(Some).map_or_else(Residence::Lost, Residence::Host));
                }
                None => {}
            },
            Some(Flight::Event { event, target }) => {
                self.scheduler.engines[engine.0].reads -= usize::from(target.is_some());
                let nanoseconds = output.nanoseconds;
                if let Err(error) = self.deliver(event, output, failure, target) {
                    self.fail(event, error);
                }
                self.end(engine, event, nanoseconds);
            }
            Some(Flight::Passing(_)) | None => unreachable!("a back end completes each command once, in order"),
        }
        self.move_line(engine);
    }

    /// Hands a command's output to the host's memory, the event and the context's observer.
    fn deliver(
        &mut self,
        event: Event,
        mut output: Output,
        failure: Option<Failure>,
        target: Option<HostRows>,
    ) -> Result<()> {
        let launched = self.objects[event].launched.take();
        let result = match (failure, target) {
            (Some(failure), _) => Err(explain(failure, launched.as_ref().map(|launched| &*launched.kernel))),
            (None, Some(host)) => host.receive(std::mem::take(&mut output.data)),
            (None, None) => Ok(()),
        };
        if let Some(launched) = launched {
            let output = Arc::new(KernelOutput::new(launched, output));
            self.objects[event].output = Some(output.clone());
            self.observe(self.objects[event].context, output);
        }
        result
    }

    /// A warning is given once, however many launches have it.
    fn observe(&mut self, context: Context, output: Arc<KernelOutput>) {
        let context = &mut self.objects[context];
        let Some(observer) = context.options.observer.clone() else { return };
        let new: Vec<_> =
            output.diagnostics.iter().filter(|it| context.observed.insert(it.rendered.clone())).cloned().collect();
        if !(output.printf.is_empty() && output.findings.is_empty() && new.is_empty()) {
            self.defer(Box::new(move || observer(&output, &new)));
        }
    }

    /// Records a failure that is the command's own, rather than one of its wait list.
    pub(super) fn fail(&mut self, event: Event, error: Error) {
        // A failed allocation explains the failure of what used it better than the back end's word that it is missing.
        let object = &self.objects[event];
        let loss = object.memories.iter().find_map(|memory| self.storages.loss(self.objects[*memory].storage));
        let error = loss.cloned().unwrap_or(error);
        if let (Some(queue), sequence) = (object.queue, object.sequence) {
            self.objects[queue].unreported.get_or_insert_with(|| (sequence, error.clone()));
        }
        if let Some(on_error) = self.objects[self.objects[event].context].options.on_error.clone() {
            let error = error.clone();
            self.defer(Box::new(move || on_error(&error)));
        }
        self.objects[event].failure = Some(error);
    }

    pub(super) fn end(&mut self, engine: EngineId, event: Event, nanoseconds: Option<u64>) {
        let object = &mut self.objects[event];
        let started = object.times[RUNNING as usize];
        let elapsed = || (self.clock)().saturating_sub(object.times[SUBMITTED as usize]);
        let nanoseconds = nanoseconds.filter(|&time| time <= CLOCK_TOLERANCE || time - CLOCK_TOLERANCE <= elapsed());
        let time = nanoseconds.map_or_else(|| (self.clock)().max(started), |nanoseconds| started + nanoseconds);
        let status = object.failure.as_ref().map_or(COMPLETE, |failure| failure.code.value());
        let memories = std::mem::take(&mut object.memories);
        if let Some(queue) = object.queue {
            let unfinished = &mut self.objects[queue].unfinished;
            unfinished.iter().position(|other| *other == event).map(|index| unfinished.remove(index));
        }
        self.scheduler.engines[engine.0].free_since = time;
        self.set_status(event, status, time);
        memories.into_iter().for_each(|memory| self.let_go(memory.0));
        self.let_go(event.0);
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let code = match failure.kind {
            FailureKind::OutOfMemory => Code::MEM_OBJECT_ALLOCATION_FAILURE,
            FailureKind::Unsupported => Code::INVALID_PROGRAM_EXECUTABLE,
            FailureKind::Resources | FailureKind::Cancelled => Code::OUT_OF_RESOURCES,
        };
        Error::new(code, failure.message)
    }
}

fn explain(failure: Failure, kernel: Option<&BuiltKernel>) -> Error {
    let Some(kernel) = kernel else { return failure.into() };
    let diagnostics = failure.diagnostics.iter().map(|diagnostic| diagnostic.locate(&kernel.compilation.sources));
    let diagnostics = diagnostics.collect();
    Error::from(failure).with_diagnostics(diagnostics).within(&format!("kernel '{}'", kernel.declaration().name))
}
