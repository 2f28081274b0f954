//! A launch on one device: its commands, and gathering what they give.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::plan::{Output, Plan};
use super::planner::{Planner, StandIn};
use super::warm_up::WarmUp;
use super::{Contents, Launch, Outcome, RunOptions, VERSION};
use crate::backend::Failure;
use crate::cl::constants::*;
use crate::cl::*;
use crate::compiler::builtins::MAX_PRINTF_TEXT_BYTES;
use crate::compiler::diagnostic::{Diagnostic, Severity};
use crate::compiler::kernel::DataType;
use crate::report::DeviceName;

/// One try at a launch, which owns objects of the runtime until [`Attempt::finish`] or [`Attempt::cancel`].
pub(super) struct Attempt {
    pub plan: Plan,
    pub failure: Option<Error>,
    owned: Vec<Handle>,
    /// A user event that every dispatch waits for, so that a mistake in a late step costs no time on the device.
    gate: Option<Event>,
    dispatches: Vec<Event>,
    /// How many dispatches have been added to `outcome`.
    ended: usize,
    reads: Vec<Event>,
    outcome: Outcome<(Arc<DataType>, SharedBytes)>,
    /// The text of each diagnostic that a dispatch has given, since its repeats give them again.
    reported: FxHashSet<String>,
    /// Present if a warm time was asked for, until it has been taken.
    warm_up: Option<WarmUp>,
}

impl Attempt {
    /// Builds the program and enqueues everything, to wait for [`Self::begin`]. After an error, nothing is left.
    pub fn prepare(
        runtime: &mut Runtime,
        launch: &Launch,
        device: Device,
        options: &RunOptions,
        stand_in: Option<&StandIn>,
    ) -> Result<Self> {
        let profile = runtime.profile(device)?;
        require!(
            !(options.check && profile.is_live()),
            INVALID_DEVICE,
            "only the simulator can check a launch; choose `simulator` or a model"
        );
        let outcome = Outcome {
            version: VERSION,
            device: DeviceName::of(profile),
            args: Default::default(),
            buffers: Default::default(),
            printf: String::new(),
            kernel_ms: 0.0,
            slices: None,
            diagnostics: Vec::new(),
            findings: options.check.then(Vec::new),
            trace: options.check.then(Default::default),
            stopped: None,
            verdict: None,
            guessed: launch.document.guessed.clone(),
            marks: None,
            tally: Default::default(),
        };
        let (plan, owned, dispatches, reads, reported) = Default::default();
        let mut attempt = Self {
            plan,
            failure: None,
            owned,
            gate: None,
            dispatches,
            ended: 0,
            reads,
            outcome,
            reported,
            warm_up: None,
        };
        match attempt.enqueue(runtime, launch, device, options, stand_in) {
            Ok(()) => Ok(attempt),
            Err(error) => {
                attempt.cancel(runtime);
                Err(error)
            }
        }
    }

    pub fn begin(&mut self, runtime: &mut Runtime) {
        self.failure = self.gate.take().and_then(|gate| runtime.set_user_event_status(gate, COMPLETE).err());
    }

    /// Takes note of what has ended since the last call, and tells whether [`Self::finish`] may be called.
    pub fn advance(&mut self, runtime: &mut Runtime) -> bool {
        if self.failure.is_some() {
            return true;
        }
        let has_ended = self.collect(runtime).map(|has_results| has_results && self.time_warm(runtime));
        has_ended.unwrap_or_else(|error| {
            self.failure = Some(error);
            true
        })
    }

    /// Advances the warm-up, and tells whether the time is final. If the warm-up fails, as for want of memory, the first run's time stands.
    fn time_warm(&mut self, runtime: &mut Runtime) -> bool {
        let is_worthwhile = !self.dispatches.is_empty() && WarmUp::is_worthwhile(self.outcome.kernel_ms);
        let Some(warm_up) = self.warm_up.as_mut().filter(|_| is_worthwhile) else { return true };
        match warm_up.advance(runtime, &self.plan) {
            Ok(None) => return false,
            Ok(Some(milliseconds)) => (self.outcome.kernel_ms, self.outcome.slices) = (milliseconds, None),
            Err(_) => {}
        }
        warm_up.release_batch(runtime);
        self.warm_up = None;
        true
    }

    pub fn progress(&self, runtime: &Runtime) -> f64 {
        let running = self.dispatches.get(self.ended).and_then(|event| runtime.progress(*event).ok());
        (self.ended as f64 + running.unwrap_or(0.0)) / self.dispatches.len().max(1) as f64
    }

    pub fn finish(mut self, runtime: &mut Runtime) -> Result<Outcome> {
        self.release(runtime);
        let outcome = self.outcome.convert(|(ty, bytes)| Contents { ty, bytes: bytes.take() });
        self.failure.map_or(Ok(outcome), Err)
    }

    pub fn cancel(mut self, runtime: &mut Runtime) {
        self.release(runtime);
    }

    fn release(&mut self, runtime: &mut Runtime) {
        self.warm_up.iter_mut().for_each(|warm_up| warm_up.release_batch(runtime));
        release(runtime, &self.owned);
    }

    fn enqueue(
        &mut self,
        runtime: &mut Runtime,
        launch: &Launch,
        device: Device,
        options: &RunOptions,
        stand_in: Option<&StandIn>,
    ) -> Result<()> {
        let context =
            runtime.create_context(&[device], ContextOptions { check: options.check, ..Default::default() })?;
        self.owned.push(context.0);
        let queue = runtime.create_queue(context, None, QUEUE_PROFILING_ENABLE)?;
        self.owned.push(queue.0);
        let gate = runtime.create_user_event(context)?;
        self.owned.push(gate.0);
        self.gate = Some(gate);
        let profile = runtime.profile(device)?.clone();
        self.plan = Planner::new(runtime, launch, context, &mut self.owned).plan(options.files.clone(), stand_in)?;
        self.outcome.diagnostics = std::mem::take(&mut self.plan.diagnostics);
        let first = &self.plan.steps[0];
        let locate =
            |message| Diagnostic::warning(first.declaration().span, message).locate(&first.compilation.sources);
        self.outcome.diagnostics.extend(launch.warnings.iter().map(locate));
        let is_named = launch.document.steps.is_none() && launch.steps[0].args.is_object();
        self.outcome.args.names = is_named.then(|| self.plan.signatures[0].names.clone());
        if options.warm_up_ms > 0.0 && profile.is_live() {
            let objects = (context, queue, gate);
            self.warm_up = Some(WarmUp::new(runtime, objects, &self.plan, options.warm_up_ms, &mut self.owned)?);
        }
        let enqueued = self.plan.enqueue(runtime, queue, &[gate], &mut self.dispatches);
        self.owned.extend(self.dispatches.iter().map(|event| event.0));
        enqueued?;
        for output in self.plan.args.clone() {
            let contents = output.map(|output| self.read(runtime, queue, output)).transpose()?;
            self.outcome.args.contents.push(contents);
        }
        for (name, output) in self.plan.buffers.clone() {
            let contents = self.read(runtime, queue, output)?;
            self.outcome.buffers.insert(name, contents);
        }
        Ok(())
    }

    /// Enqueues the reading of a buffer or image. The bytes are filled in when that command completes.
    fn read(
        &mut self,
        runtime: &mut Runtime,
        queue: Queue,
        (declared, ty): Output,
    ) -> Result<(Arc<DataType>, SharedBytes)> {
        let (memory, size) = (declared.memory, declared.size);
        let bytes = SharedBytes::zeroed(size)?;
        let host = Box::new(bytes.clone());
        let event = match declared.pixels() {
            Some(region) => {
                runtime.enqueue_image_transfer(queue, region, Direction::Read, Pitches::default(), host, &[])?
            }
            None => {
                runtime.enqueue_buffer_transfer(queue, memory, Direction::Read, Extent::leading(size), host, &[])?
            }
        };
        self.owned.push(event.0);
        self.reads.push(event);
        Ok((ty, bytes))
    }

    /// Records the dispatches that have ended, and tells whether all results have been read.
    fn collect(&mut self, runtime: &mut Runtime) -> Result<bool> {
        while let Some(&event) = self.dispatches.get(self.ended) {
            if runtime.event_status(event)? > COMPLETE {
                return Ok(false);
            }
            self.ended += 1;
            self.record(runtime, event)?;
        }
        for &read in &self.reads {
            if runtime.event_status(read)? > COMPLETE {
                return Ok(false);
            }
            runtime.event_failure(read)?.cloned().map_or(Ok(()), Err)?;
        }
        Ok(true)
    }

    /// Adds what one dispatch gave to the outcome.
    fn record(&mut self, runtime: &mut Runtime, dispatch: Event) -> Result<()> {
        if let Some(output) = runtime.kernel_output(dispatch)? {
            if self.outcome.printf.len() + output.printf.len() > MAX_PRINTF_TEXT_BYTES {
                return Err(Failure::too_much_printed().into());
            }
            self.outcome.printf.push_str(&output.printf);
            let new = output.diagnostics.iter().filter(|diagnostic| self.reported.insert(diagnostic.rendered.clone()));
            self.outcome.diagnostics.extend(new.cloned());
            if output.slices > 1 {
                *self.outcome.slices.get_or_insert(self.dispatches.len() as u32) += output.slices - 1;
            }
            if let Some(findings) = &mut self.outcome.findings {
                output.findings.iter().for_each(|finding| merge(findings, finding, self.ended as u32 - 1));
                output.trace.iter().for_each(|trace| self.outcome.tally.add(trace));
                self.outcome.trace.clone_from(&output.trace);
            }
        }
        let Some(error) = runtime.event_failure(dispatch)? else {
            self.outcome.kernel_ms += runtime.duration(dispatch)? as f64 / 1e6;
            return Ok(());
        };
        // A fault is often why a kernel could not go on, and is what the caller of a check came for.
        if !self.outcome.findings.iter().flatten().any(|finding| finding.severity == Severity::Error) {
            return Err(error.clone());
        }
        self.outcome.stopped = Some(error.message.clone());
        let later = &self.dispatches[self.ended..];
        self.ended = self.dispatches.len();
        later.iter().rev().try_for_each(|event| runtime.cancel(*event))
    }
}

/// Adds a finding, or only its count if an earlier dispatch found the same thing at the same places.
fn merge(findings: &mut Vec<Finding>, new: &Finding, dispatch: u32) {
    match findings.iter_mut().find(|known| known.is_repeated_by(new)) {
        Some(known) => known.count += new.count,
        None => findings.push(Finding { dispatch: Some(dispatch).filter(|&it| it > 0), ..new.clone() }),
    }
}

/// Cancels the commands among `owned` and releases everything. Later commands go first, so that none starts because an earlier one was stopped.
pub(super) fn release(runtime: &mut Runtime, owned: &[Handle]) {
    for &handle in owned.iter().rev() {
        if runtime.kind_of(handle) == Some(Kind::Event) {
            runtime.cancel(Event(handle)).expect("the run still has its reference");
        }
        runtime.release_all(handle);
    }
}
