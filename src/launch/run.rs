//! A launch in progress. Like the runtime, it never blocks: the caller polls both.
//!
//! A verdict may need the launch to be executed again: under the checker if it ran on a GPU, and with the reference in
//! place of its program. These passes follow one another, so that only one holds its buffers at a time.

use std::borrow::Borrow;
use std::sync::Arc;

use super::expect::{Expectation, Target};
use super::pairing::Signature;
use super::pass::Pass;
use super::planner::Reference;
use super::{Launch, Outcome};
use crate::cl::{Device, Error, Files, Result, Runtime, error};
use crate::compiler::kernel::DataType;

#[derive(Clone, Default)]
pub struct RunOptions {
    /// Whether the simulator looks for faults.
    pub check: bool,
    /// Reads the launch's `file`, and headers, by paths relative to the launch.
    pub files: Option<Files>,
    /// The simulator, if it may take a launch that the GPU cannot run.
    pub fallback: Option<Device>,
    /// The simulator, for an expectation that needs the checker when the launch runs on a GPU.
    pub simulator: Option<Device>,
    /// How long to keep a GPU busy with the launch before timing it. The results are the first run's.
    pub warm_up_ms: f64,
}

/// What a pass is for.
#[derive(Clone, Copy)]
enum Purpose {
    Results,
    Findings,
    Reference,
}

impl Purpose {
    fn explain(self, error: Error) -> Error {
        match self {
            Purpose::Results => error,
            Purpose::Findings => error.within("checking on the simulator for `expect`"),
            Purpose::Reference => error.within("`expect.reference`"),
        }
    }
}

/// A launch in progress, which owns objects of the runtime until [`Run::finish`] or [`Run::cancel`].
pub struct Run<L: Borrow<Launch>> {
    launch: L,
    device: Device,
    options: RunOptions,
    /// One for each pass, in order.
    purposes: Vec<Purpose>,
    /// What the passes that have ended gave.
    outcomes: Vec<Outcome>,
    current: Option<Pass>,
    failure: Option<Error>,
    /// These two are known once the first pass has ended.
    targets: Vec<Target>,
    signatures: Vec<Signature>,
}

impl<L: Borrow<Launch>> Run<L> {
    /// Builds the program and enqueues everything. After an error, nothing has run and nothing is left.
    pub fn start(runtime: &mut Runtime, launch: L, device: Device, options: RunOptions) -> Result<Self> {
        let expectation = launch.borrow().expectation.as_ref();
        let (needs_check, is_live) =
            (expectation.is_some_and(Expectation::needs_check), runtime.profile(device)?.is_live());
        let mut purposes = vec![Purpose::Results];
        purposes.extend((needs_check && is_live).then_some(Purpose::Findings));
        purposes.extend(expectation.and_then(|it| it.reference.as_ref()).map(|_| Purpose::Reference));
        let first = RunOptions { check: options.check || (needs_check && !is_live), ..options.clone() };
        let pass = Pass::start(runtime, launch.borrow(), device, first, None)?;
        if let Some(Err(error)) = expectation.map(|expectation| expectation.targets(pass.plan())) {
            pass.cancel(runtime);
            return Err(error);
        }
        let (outcomes, failure, targets, signatures) = Default::default();
        Ok(Self { launch, device, options, purposes, outcomes, current: Some(pass), failure, targets, signatures })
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
        while let Some(pass) = self.current.take_if(|pass| pass.advance(runtime, self.launch.borrow())) {
            self.failure = self.end(runtime, pass).and_then(|()| self.start_next(runtime)).err();
        }
        self.current.is_none()
    }

    fn end(&mut self, runtime: &mut Runtime, pass: Pass) -> Result<()> {
        let purpose = self.purposes[self.outcomes.len()];
        let mut targets = None;
        if let Purpose::Results = purpose {
            // The simulator may have taken over, with a build of its own.
            self.signatures = pass.plan().signatures.clone();
            targets = self.launch.borrow().expectation.as_ref().map(|expectation| expectation.targets(pass.plan()));
        }
        let mut outcome = pass.finish(runtime).map_err(|error| purpose.explain(error))?;
        if let Purpose::Findings = purpose {
            (outcome.args, outcome.buffers) = Default::default();
        }
        self.outcomes.push(outcome);
        self.targets.extend(targets.transpose()?.into_iter().flatten());
        Ok(())
    }

    fn start_next(&mut self, runtime: &mut Runtime) -> Result<()> {
        let Some(&purpose) = self.purposes.get(self.outcomes.len()) else { return Ok(()) };
        let launch = self.launch.borrow();
        let options = RunOptions { check: false, warm_up_ms: 0.0, ..self.options.clone() };
        let pass = if let Purpose::Findings = purpose {
            let simulator = options.simulator.ok_or_else(|| error!(INVALID_DEVICE, "there is no simulator"));
            simulator.and_then(|it| Pass::start(runtime, launch, it, RunOptions { check: true, ..options }, None))
        } else {
            let source = launch.expectation.as_ref().and_then(|expectation| expectation.reference.clone());
            let reference = source.map(|source| Reference { source, signatures: self.signatures.clone() });
            Pass::start(runtime, launch, self.device, options, reference)
        };
        self.current = Some(pass.map_err(|error| purpose.explain(error))?);
        Ok(())
    }

    /// The buffers and images that the result will have, in the order in which they are read: the keys that name each,
    /// and its type.
    pub fn outputs(&self) -> Vec<(Vec<String>, Arc<DataType>)> {
        let Some(plan) = self.current.as_ref().map(Pass::plan) else { return Vec::new() };
        let args = plan.args.iter().zip(&plan.signatures[0].names).enumerate();
        let args = args
            .filter_map(|(index, (it, name))| Some((vec![name.clone(), index.to_string()], it.as_ref()?.1.clone())));
        args.chain(plan.buffers.iter().map(|(name, (_, ty))| (vec![name.clone()], ty.clone()))).collect()
    }

    /// From 0 to 1, counting every dispatch the same.
    pub fn progress(&self, runtime: &Runtime) -> f64 {
        let current = self.current.as_ref().map_or(0.0, |pass| pass.progress(runtime));
        (self.outcomes.len() as f64 + current) / self.purposes.len() as f64
    }

    /// Before [`Run::advance`] has said so, this cancels the launch.
    pub fn finish(self, runtime: &mut Runtime) -> Result<Outcome> {
        if let Some(pass) = self.current {
            pass.cancel(runtime);
            return Err(error!(INVALID_OPERATION, "the launch has not ended"));
        }
        self.failure.map_or(Ok(()), Err)?;
        let mut outcomes = self.outcomes.into_iter();
        let (mut outcome, mut reference) = (outcomes.next().expect("every pass has ended"), None);
        for (purpose, later) in self.purposes[1..].iter().zip(outcomes) {
            match purpose {
                Purpose::Findings => {
                    (outcome.findings, outcome.stopped, outcome.costs) = (later.findings, later.stopped, later.costs)
                }
                _ => reference = Some(later),
            }
        }
        if let Some(expectation) = &self.launch.borrow().expectation {
            let names = &self.signatures[0].names;
            outcome.verdict = Some(expectation.judge(&outcome, &self.targets, names, reference.as_ref())?);
        }
        outcome.trace = outcome.trace.filter(|_| self.options.check);
        Ok(outcome)
    }

    /// Stops what can be stopped. The rest ends by itself, and its results are dropped.
    pub fn cancel(self, runtime: &mut Runtime) {
        self.current.into_iter().for_each(|pass| pass.cancel(runtime));
    }
}
