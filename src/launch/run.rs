//! A launch in progress. Like the runtime, it never blocks: the caller polls both.

use super::outcome::DeviceName;
use super::plan::{Declared, Plan, Planner};
use super::{Contents, Launch, MAX_PRINTED_BYTES, Outcome, VERSION};
use crate::cl::constants::*;
use crate::cl::*;
use crate::compiler::diagnostic::Severity;

#[derive(Clone, Default)]
pub struct RunOptions {
    /// Whether the simulator looks for faults.
    pub check: bool,
    /// Reads the launch's `file`, and headers, by paths relative to the launch.
    pub files: Option<Files>,
}

/// It owns objects of the runtime until [`Run::finish`] or [`Run::cancel`].
pub struct Run {
    owned: Vec<Handle>,
    dispatches: Vec<Event>,
    /// How many dispatches have been added to `outcome`.
    ended: usize,
    reads: Vec<Event>,
    outcome: Outcome<(Scalar, SharedBytes)>,
    failure: Option<Error>,
}

impl Run {
    /// Builds the program and enqueues everything. After an error, nothing has run and nothing is left.
    pub fn start(runtime: &mut Runtime, launch: &Launch, device: Device, options: RunOptions) -> Result<Self> {
        let profile = runtime.profile(device)?;
        require!(
            !(options.check && profile.is_live()),
            INVALID_DEVICE,
            "only the simulator can check a launch; choose `simulator` or a model"
        );
        let outcome = Outcome {
            version: VERSION,
            device: DeviceName { id: profile.id.clone(), name: profile.name.clone() },
            args: Vec::new(),
            buffers: Default::default(),
            printf: String::new(),
            kernel_ms: 0.0,
            findings: options.check.then(Vec::new),
            trace: None,
            stopped: None,
        };
        let mut run =
            Self { owned: Vec::new(), dispatches: Vec::new(), ended: 0, reads: Vec::new(), outcome, failure: None };
        match run.enqueue(runtime, launch, device, options) {
            Ok(()) => Ok(run),
            Err(error) => {
                run.cancel(runtime);
                Err(error)
            }
        }
    }

    /// Runs a launch to its end, for callers that may block.
    pub fn to_end(runtime: &mut Runtime, launch: &Launch, device: Device, options: RunOptions) -> Result<Outcome> {
        let mut run = Self::start(runtime, launch, device, options)?;
        while !run.advance(runtime) {
            runtime.poll();
        }
        run.finish(runtime)
    }

    /// Takes note of what has ended since the last call, and tells whether [`Run::finish`] may be called.
    pub fn advance(&mut self, runtime: &mut Runtime) -> bool {
        let has_ended = self.collect(runtime);
        has_ended.unwrap_or_else(|error| {
            self.failure = Some(error);
            true
        })
    }

    /// From 0 to 1, counting every dispatch the same.
    pub fn progress(&self, runtime: &Runtime) -> f64 {
        let running = self.dispatches.get(self.ended).and_then(|event| runtime.progress(*event).ok());
        (self.ended as f64 + running.unwrap_or(0.0)) / self.dispatches.len() as f64
    }

    pub fn finish(self, runtime: &mut Runtime) -> Result<Outcome> {
        release(runtime, &self.owned);
        let outcome = self.outcome.convert(|(element, bytes)| Contents { element, bytes: bytes.take() });
        self.failure.map_or(Ok(outcome), Err)
    }

    /// Stops what can be stopped. The rest ends by itself, and its results are dropped.
    pub fn cancel(self, runtime: &mut Runtime) {
        release(runtime, &self.owned);
    }

    fn enqueue(&mut self, runtime: &mut Runtime, launch: &Launch, device: Device, options: RunOptions) -> Result<()> {
        let context =
            runtime.create_context(&[device], ContextOptions { check: options.check, ..Default::default() })?;
        self.owned.push(context.0);
        let queue = runtime.create_queue(context, None, QUEUE_PROFILING_ENABLE)?;
        self.owned.push(queue.0);
        let gate = runtime.create_user_event(context)?;
        self.owned.push(gate.0);
        let Plan { dispatches, args, buffers } =
            Planner::new(runtime, launch, context, &mut self.owned).enqueue(queue, gate, options.files)?;
        self.dispatches = dispatches;
        for declared in args {
            let contents = declared.map(|declared| self.read(runtime, queue, declared)).transpose()?;
            self.outcome.args.push(contents);
        }
        for (name, declared) in buffers {
            let contents = self.read(runtime, queue, declared)?;
            self.outcome.buffers.insert(name, contents);
        }
        runtime.set_user_event_status(gate, COMPLETE)
    }

    fn read(&mut self, runtime: &mut Runtime, queue: Queue, declared: Declared) -> Result<(Scalar, SharedBytes)> {
        let Declared { memory, element, size, region } = declared;
        let bytes = SharedBytes::zeroed(size)?;
        let host = Box::new(bytes.clone());
        let event = match region {
            Some(size) => {
                let region = ImageRegion { image: memory, origin: [0; 3], size };
                runtime.enqueue_image_transfer(queue, region, Direction::Read, Pitches::default(), host, &[])?
            }
            None => {
                runtime.enqueue_buffer_transfer(queue, memory, Direction::Read, Extent::leading(size), host, &[])?
            }
        };
        self.owned.push(event.0);
        self.reads.push(event);
        Ok((element, bytes))
    }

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

    fn record(&mut self, runtime: &mut Runtime, dispatch: Event) -> Result<()> {
        if let Some(output) = runtime.kernel_output(dispatch)? {
            self.outcome.printf.push_str(&output.printf);
            require!(
                self.outcome.printf.len() <= MAX_PRINTED_BYTES,
                OUT_OF_HOST_MEMORY,
                "the launch prints too much: the limit is {} MiB",
                MAX_PRINTED_BYTES >> 20
            );
            if let Some(findings) = &mut self.outcome.findings {
                output.findings.iter().for_each(|finding| merge(findings, finding));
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
        let later = self.dispatches[std::mem::replace(&mut self.ended, self.dispatches.len())..].iter();
        later.rev().try_for_each(|event| runtime.cancel(*event))
    }
}

/// Repeats of a dispatch find the same things again.
fn merge(findings: &mut Vec<Finding>, new: &Finding) {
    let place = |finding: &Finding| {
        let places = std::iter::once(&finding.site)
            .chain(&finding.related)
            .map(|site| (site.file.clone(), site.line, site.column));
        (finding.kind, finding.kernel.clone(), places.collect::<Vec<_>>())
    };
    match findings.iter_mut().find(|known| known.site.line == new.site.line && place(known) == place(new)) {
        Some(known) => known.count += new.count,
        None => findings.push(new.clone()),
    }
}

/// Later commands go first, so that none starts because an earlier one was stopped.
fn release(runtime: &mut Runtime, owned: &[Handle]) {
    for &handle in owned.iter().rev() {
        if runtime.kind_of(handle) == Some(Kind::Event) {
            runtime.cancel(Event(handle)).expect("the run still has its reference");
        }
        runtime.release_all(handle);
    }
}
