//! A launch in progress. Like the runtime, it never blocks: the caller polls both.

use std::borrow::Borrow;

use super::attempt::Attempt;
use super::fallback::{self, Refusal};
use super::{Expectation, Launch, Outcome};
use crate::cl::{Code, Device, Files, Result, Runtime};

#[derive(Clone, Default)]
pub struct RunOptions {
    /// Whether the simulator looks for faults.
    pub check: bool,
    /// Reads the launch's `file`, and headers, by paths relative to the launch.
    pub files: Option<Files>,
    /// The simulator, if it may take a launch that the GPU cannot run.
    pub fallback: Option<Device>,
    /// How long to keep a GPU busy with the launch before timing it. The results are the first run's.
    pub warm_up_ms: f64,
    /// What the result is compared with, for its `verdict`.
    pub expect: Option<Expectation>,
}

/// A launch in progress, which owns objects of the runtime until [`Run::finish`] or [`Run::cancel`].
pub struct Run<L: Borrow<Launch>> {
    launch: L,
    /// `options.fallback` becomes `None` once the simulator has been tried.
    options: RunOptions,
    attempt: Attempt,
    /// Why the launch left the GPU.
    refusal: Option<Refusal>,
}

impl<L: Borrow<Launch>> Run<L> {
    /// Builds the program and enqueues everything. After an error, nothing has run and nothing is left.
    pub fn start(runtime: &mut Runtime, launch: L, device: Device, mut options: RunOptions) -> Result<Self> {
        options.fallback = options.fallback.filter(|simulator| *simulator != device);
        let mut first = Attempt::prepare(runtime, launch.borrow(), device, &options);
        let mut refusal = None;
        if let Some(simulator) = options.fallback {
            let on_simulator = |runtime: &mut Runtime| Attempt::prepare(runtime, launch.borrow(), simulator, &options);
            (first, refusal) = fallback::choose(runtime, first, on_simulator);
        }
        options.fallback = options.fallback.filter(|_| refusal.is_none());
        let mut attempt = first?;
        attempt.begin(runtime);
        Ok(Self { launch, options, attempt, refusal })
    }

    /// Runs a launch to its end, for callers that may block.
    pub fn to_end(runtime: &mut Runtime, launch: L, device: Device, options: RunOptions) -> Result<Outcome> {
        let mut run = Self::start(runtime, launch, device, options)?;
        while !run.advance(runtime) {
            runtime.poll();
        }
        run.finish(runtime)
    }

    /// Takes note of what has ended since the last call, and tells whether [`Run::finish`] may be called.
    pub fn advance(&mut self, runtime: &mut Runtime) -> bool {
        self.attempt.advance(runtime) && !self.fall_back(runtime)
    }

    /// Starts afresh on the simulator if a kernel could not be translated, and tells whether it did.
    fn fall_back(&mut self, runtime: &mut Runtime) -> bool {
        let failure = self.attempt.failure.clone();
        let Some(error) = failure.filter(|error| error.code == Code::INVALID_PROGRAM_EXECUTABLE) else { return false };
        let Some(simulator) = self.options.fallback.take() else { return false };
        let Ok(mut attempt) = Attempt::prepare(runtime, self.launch.borrow(), simulator, &self.options) else {
            return false;
        };
        self.refusal = Some(Refusal::of(error, &attempt));
        attempt.begin(runtime);
        std::mem::replace(&mut self.attempt, attempt).cancel(runtime);
        true
    }

    /// From 0 to 1, counting every dispatch the same.
    pub fn progress(&self, runtime: &Runtime) -> f64 {
        self.attempt.progress(runtime)
    }

    pub fn finish(self, runtime: &mut Runtime) -> Result<Outcome> {
        let parameters = &self.attempt.plan.steps[0].declaration().arguments;
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let mut outcome = self.attempt.finish(runtime);
        if let (Ok(outcome), Some(expectation)) = (&mut outcome, &self.options.expect) {
            outcome.verdict = Some(expectation.judge(outcome, &names));
        }
        match self.refusal {
            Some(refusal) => refusal.explain(outcome),
            None => outcome,
        }
    }

    /// Stops what can be stopped. The rest ends by itself, and its results are dropped.
    pub fn cancel(self, runtime: &mut Runtime) {
        self.attempt.cancel(runtime);
    }
}
