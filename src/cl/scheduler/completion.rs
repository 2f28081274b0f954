//! Takes a back end's completions to their events, the host's memory and the context's observers.

use std::sync::Arc;

use super::Scheduler;
use super::engine::InFlight;
use super::storage::Residence;
use crate::enumerants::*;
use crate::error::{Error, Result};
use crate::handle::{Context, Event};
use crate::host::HostRows;
use crate::object::built_kernel::BuiltKernel;
use crate::object::device::EngineId;
use crate::object::output::KernelOutput;
use crate::table::Table;
use clscope_backend::{Completion, Failure, Output};

/// WebGPU's timestamps may be anything. A duration that is this many nanoseconds longer than the host saw the command
/// take is discarded, as it would also push back the times of all later commands.
const CLOCK_TOLERANCE: u64 = 1_000_000_000;

impl Scheduler {
    /// Ends an engine's oldest command.
    pub(super) fn complete(
        &mut self,
        objects: &mut Table,
        engine: EngineId,
        Completion { output, failure, .. }: Completion,
    ) {
        match self.engines[engine].in_flight.pop_front() {
            Some(InFlight::Storage { memory, is_read }) => match failure {
                Some(failure) => self.storages.set_residence(memory, Residence::Lost(failure.into())),
                None if is_read => {
                    let contents = output.data.into_whole().map_err(Error::from);
                    self.storages
                        .set_residence(memory, contents.map(Some).map_or_else(Residence::Lost, Residence::Host));
                }
                None => {}
            },
            Some(InFlight::Event { event, target }) => {
                self.engines[engine].reads -= usize::from(target.is_some());
                let nanoseconds = output.nanoseconds;
                if let Err(error) = self.deliver(objects, event, output, failure, target) {
                    self.fail(objects, event, error);
                }
                self.end(objects, engine, event, nanoseconds);
            }
            Some(InFlight::Snapshot(receiver)) => {
                let bytes = failure.map_or_else(|| output.data.into_whole(), Err);
                self.engines[engine].snapshot.push(bytes.map_err(Error::from));
                if let Some(receive) = receiver {
                    let all = std::mem::take(&mut self.engines[engine].snapshot).into_iter().collect();
                    self.defer(Box::new(move || receive(all)));
                }
            }
            Some(InFlight::NoCommand(_)) | None => unreachable!("a back end completes each command once, in order"),
        }
        self.start_oldest(objects, engine);
    }

    /// Marks an engine's oldest command as running, after ending the events before it that have no command.
    pub(super) fn start_oldest(&mut self, objects: &mut Table, engine: EngineId) {
        loop {
            let (event, has_command) = match self.engines[engine].in_flight.front() {
                Some(&InFlight::Event { event, .. }) => (event, true),
                Some(&InFlight::NoCommand(event)) => (event, false),
                Some(InFlight::Storage { .. } | InFlight::Snapshot(_)) | None => return,
            };
            if objects[event].status == SUBMITTED {
                let time = (self.clock)().max(self.engines[engine].free_since);
                self.set_status(&mut objects[event], RUNNING, time);
            }
            if has_command {
                return;
            }
            self.engines[engine].in_flight.pop_front();
            self.end(objects, engine, event, Some(0));
        }
    }

    /// Hands a command's output to the host's memory, the event and the context's observer.
    fn deliver(
        &mut self,
        objects: &mut Table,
        event: Event,
        mut output: Output,
        failure: Option<Failure>,
        target: Option<HostRows>,
    ) -> Result<()> {
        let launched = objects[event].launched.take();
        let result = match (failure, target) {
            (Some(failure), _) => Err(explain(failure, launched.as_ref().map(|launched| &*launched.kernel))),
            (None, Some(host)) => host.receive(std::mem::take(&mut output.data)),
            (None, None) => Ok(()),
        };
        if let Some(launched) = launched {
            let output = Arc::new(KernelOutput::new(launched, output));
            objects[event].output = Some(output.clone());
            self.observe(objects, objects[event].context, output);
        }
        result
    }

    /// Passes a launch's output to the context's observer, which hears each warning only once.
    fn observe(&mut self, objects: &mut Table, context: Context, output: Arc<KernelOutput>) {
        let context = &mut objects[context];
        let Some(observer) = context.options.observer.clone() else { return };
        let new: Vec<_> =
            output.diagnostics.iter().filter(|it| context.observed.insert(it.rendered.clone())).cloned().collect();
        if !(output.printf.is_empty() && output.findings.is_empty() && new.is_empty()) {
            self.defer(Box::new(move || observer(&output, &new)));
        }
    }

    /// Records that the command itself has failed, as opposed to an event in its wait list.
    pub(super) fn fail(&mut self, objects: &mut Table, event: Event, error: Error) {
        // If a memory's allocation failed, the back end only says that the memory is missing. Give the first cause.
        let object = &objects[event];
        let loss = object.memories.iter().find_map(|memory| self.storages.loss(objects[*memory].storage));
        let error = loss.cloned().unwrap_or(error);
        if let (Some(queue), sequence) = (object.queue, object.sequence) {
            objects[queue].unreported.get_or_insert_with(|| (sequence, error.clone()));
        }
        if let Some(on_error) = objects[objects[event].context].options.on_error.clone() {
            let error = error.clone();
            self.defer(Box::new(move || on_error(&error)));
        }
        objects[event].failure = Some(error);
    }

    /// Gives an event its final status, and drops its command's holds. `nanoseconds` is the back end's timing.
    fn end(&mut self, objects: &mut Table, engine: EngineId, event: Event, nanoseconds: Option<u64>) {
        let object = &mut objects[event];
        let started = object.times[RUNNING as usize];
        let elapsed = || (self.clock)().saturating_sub(object.times[SUBMITTED as usize]);
        let nanoseconds = nanoseconds.filter(|&time| time <= CLOCK_TOLERANCE || time - CLOCK_TOLERANCE <= elapsed());
        let time = nanoseconds.map_or_else(|| (self.clock)().max(started), |nanoseconds| started + nanoseconds);
        let status = object.failure.as_ref().map_or(COMPLETE, |failure| failure.code.value());
        let memories = std::mem::take(&mut object.memories);
        if let Some(queue) = object.queue {
            let unfinished = &mut objects[queue].unfinished;
            if let Some(index) = unfinished.iter().position(|other| *other == event) {
                unfinished.remove(index);
            }
        }
        self.engines[engine].free_since = time;
        self.set_status(&mut objects[event], status, time);
        memories.into_iter().for_each(|memory| self.drop_hold(objects, memory.0));
        self.drop_hold(objects, event.0);
    }
}

/// A failure as an error that names its kernel and the places in its source.
fn explain(failure: Failure, kernel: Option<&BuiltKernel>) -> Error {
    let Some(kernel) = kernel else { return failure.into() };
    let diagnostics = failure.diagnostics.iter().map(|diagnostic| diagnostic.locate(&kernel.compilation.sources));
    let diagnostics = diagnostics.collect();
    Error::from(failure).with_diagnostics(diagnostics).within(&format!("kernel '{}'", kernel.declaration().name))
}
