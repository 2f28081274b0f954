//! A launch on one input, with the passes that marking it needs.
//!
//! The launch may have to be executed again: under the checker if it ran on a GPU, and with the reference in place of
//! its program. These passes follow one another, so that only one holds its buffers at a time.

use std::sync::Arc;

use super::attempt::Attempt;
use super::expect::{Expectation, Mark, Outcomes, Target};
use super::pairing::Signature;
use super::pass::Pass;
use super::plan::Plan;
use super::planner::StandIn;
use super::{Launch, Outcome, RunOptions};
use crate::cl::{Code, Device, Error, Result, Runtime, error};
use crate::compiler::Compilation;

/// What a pass is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Results,
    Findings,
    Reference,
    /// The buffers before anything has run, which tell a wrong value from one that was never written.
    Initial,
}

impl Purpose {
    fn explain(self, error: Error) -> Error {
        match self {
            Purpose::Results => error,
            Purpose::Findings => error.within("checking on the simulator for `expect`"),
            Purpose::Reference | Purpose::Initial => error.within("`expect.reference`"),
        }
    }
}

/// Whether a program that gives this error deserves to fail, as opposed to a launch that is misshapen.
pub(super) fn is_the_programs_fault(error: &Error) -> bool {
    !matches!(error.code, Code::INVALID_VALUE | Code::INVALID_DEVICE | Code::COMPILER_NOT_AVAILABLE)
}

/// It owns objects of the runtime until [`Trial::advance`] has said that it has ended, or [`Trial::cancel`].
pub(super) struct Trial {
    device: Device,
    options: RunOptions,
    /// Present if the launch's program takes the arguments as the reference does, since its own names are others.
    answer: Option<StandIn>,
    /// One for each pass, in order.
    purposes: Vec<Purpose>,
    /// What the passes that have ended gave.
    outcomes: Vec<Outcome>,
    current: Option<Pass>,
    /// That of the launch's own program.
    compilation: Arc<Compilation>,
    /// These two are known once the first pass has ended.
    targets: Vec<Target>,
    signatures: Vec<Signature>,
}

impl Trial {
    /// Builds the program and enqueues everything. After an error, nothing has run and nothing is left.
    /// Unless it `is_marked`, the launch only gives its results.
    pub fn start(
        runtime: &mut Runtime,
        launch: &Launch,
        device: Device,
        options: RunOptions,
        is_marked: bool,
    ) -> Result<Self> {
        let expectation = launch.expectation.as_ref().filter(|_| is_marked);
        let needs_check = expectation.is_some_and(Expectation::needs_check);
        let is_live = runtime.profile(device)?.is_live();
        let mut purposes = vec![Purpose::Results];
        purposes.extend((needs_check && is_live).then_some(Purpose::Findings));
        purposes.extend(expectation.and_then(|it| it.reference.as_ref()).map(|_| Purpose::Reference));
        let first = RunOptions { check: options.check || (needs_check && !is_live), ..options.clone() };
        let (pass, answer) = match Pass::start(runtime, launch, device, first.clone(), None) {
            Ok(pass) => (pass, None),
            Err(error) => {
                let answer = Some(named_as_reference(runtime, launch, device, &options, &error).ok_or(error)?);
                (Pass::start(runtime, launch, device, first, answer.clone())?, answer)
            }
        };
        if let Some(Err(error)) = expectation.map(|expectation| expectation.targets(pass.plan())) {
            pass.cancel(runtime);
            return Err(error);
        }
        let compilation = pass.plan().steps[0].compilation.clone();
        let (outcomes, targets, signatures) = Default::default();
        Ok(Self { device, options, answer, purposes, outcomes, current: Some(pass), targets, signatures, compilation })
    }

    /// Takes note of what has ended since the last call, and tells whether [`Trial::finish`] may be called.
    pub fn advance(&mut self, runtime: &mut Runtime, launch: &Launch) -> Result<bool> {
        while let Some(pass) = self.current.take_if(|pass| pass.advance(runtime, launch)) {
            self.end(runtime, launch, pass)?;
            self.start_next(runtime, launch)?;
        }
        Ok(self.current.is_none())
    }

    /// That of the pass in progress.
    pub fn plan(&self) -> Option<&Plan> {
        self.current.as_ref().map(Pass::plan)
    }

    /// Whether an error of [`Trial::advance`] came from the launch's own program, and not from the reference.
    pub fn is_at_own_program(&self) -> bool {
        matches!(self.purposes.get(self.outcomes.len()), Some(Purpose::Results | Purpose::Findings))
    }

    fn end(&mut self, runtime: &mut Runtime, launch: &Launch, pass: Pass) -> Result<()> {
        let purpose = self.purposes[self.outcomes.len()];
        let mut targets = None;
        if purpose == Purpose::Results {
            // The simulator may have taken over, with a build of its own.
            self.signatures = pass.plan().signatures.clone();
            targets = launch.expectation.as_ref().map(|expectation| expectation.targets(pass.plan()));
        }
        let mut outcome = pass.finish(runtime).map_err(|error| purpose.explain(error))?;
        self.targets.extend(targets.transpose()?.into_iter().flatten());
        if purpose == Purpose::Findings {
            let own = &mut self.outcomes[0];
            (own.findings, own.stopped) = (outcome.findings.take(), outcome.stopped.take());
            own.tally = std::mem::take(&mut outcome.tally);
            (outcome.args, outcome.buffers) = Default::default();
        }
        self.outcomes.push(outcome);
        if purpose == Purpose::Reference && self.outcomes().differ() {
            self.purposes.push(Purpose::Initial);
        }
        Ok(())
    }

    fn start_next(&mut self, runtime: &mut Runtime, launch: &Launch) -> Result<()> {
        let Some(&purpose) = self.purposes.get(self.outcomes.len()) else { return Ok(()) };
        let options = RunOptions { check: false, warm_up_ms: 0.0, ..self.options.clone() };
        let pass = if purpose == Purpose::Findings {
            let simulator = options.simulator.ok_or_else(|| error!(INVALID_DEVICE, "there is no simulator"));
            let options = RunOptions { check: true, ..options };
            simulator.and_then(|simulator| Pass::start(runtime, launch, simulator, options, self.answer.clone()))
        } else {
            let reference = self.reference(launch).map(|it| StandIn { runs: purpose == Purpose::Reference, ..it });
            Pass::start(runtime, launch, self.device, options, reference)
        };
        self.current = Some(pass.map_err(|error| purpose.explain(error))?);
        Ok(())
    }

    fn reference(&self, launch: &Launch) -> Option<StandIn> {
        let reference = Some(launch.expectation.as_ref()?.reference.clone()?);
        Some(StandIn { reference, signatures: self.signatures.clone(), runs: true })
    }

    fn outcomes(&self) -> Outcomes<'_> {
        let of = |wanted| self.outcomes.get(self.purposes.iter().position(|purpose| *purpose == wanted)?);
        let (names, own) = (&self.signatures[0].names, &self.outcomes[0]);
        Outcomes { names, own, reference: of(Purpose::Reference), initial: of(Purpose::Initial) }
    }

    /// From 0 to 1, counting every dispatch the same.
    pub fn progress(&self, runtime: &Runtime) -> f64 {
        let current = self.current.as_ref().map_or(0.0, |pass| pass.progress(runtime));
        let passes = self.purposes.iter().filter(|purpose| **purpose != Purpose::Initial).count();
        ((self.outcomes.len() as f64 + current) / passes as f64).min(1.0)
    }

    /// How the trial, which has ended, meets `expectation`.
    pub fn mark(&self, runtime: &Runtime, launch: &Launch, expectation: &Expectation) -> Result<Mark> {
        let mut mark = expectation.judge(self.outcomes(), &self.targets, &self.compilation.sources)?;
        // The time of a wrong answer says nothing.
        if mark.failures.is_empty() {
            let reference = self.reference(launch);
            let programs = [self.answer.as_ref(), reference.as_ref()];
            expectation.judge_time(launch, programs, (&self.options.files, runtime.compiler()), &mut mark)?;
        }
        mark.hints.iter_mut().for_each(|hint| self.compilation.language.reword(hint));
        Ok(Mark { passed: mark.failures.is_empty(), ..mark })
    }

    /// What the launch's own program gave.
    pub fn finish(mut self) -> Outcome {
        let outcome = self.outcomes.swap_remove(0);
        Outcome { trace: outcome.trace.filter(|_| self.options.check), ..outcome }
    }

    /// Stops what can be stopped. The rest ends by itself, and its results are dropped.
    pub fn cancel(self, runtime: &mut Runtime) {
        self.current.into_iter().for_each(|pass| pass.cancel(runtime));
    }
}

/// An answer to an exercise may rename its kernel or its parameters, or leave one unused. If that can be why it gave
/// `error`, and the launch fits the reference, this lets it take the arguments as the reference does.
fn named_as_reference(
    runtime: &mut Runtime,
    launch: &Launch,
    device: Device,
    options: &RunOptions,
    error: &Error,
) -> Option<StandIn> {
    if !matches!(error.code, Code::INVALID_VALUE | Code::INVALID_KERNEL_ARGS | Code::INVALID_KERNEL_NAME) {
        return None;
    }
    let reference = Some(launch.expectation.as_ref()?.reference.clone()?);
    let reference = StandIn { reference, signatures: Vec::new(), runs: false };
    let attempt = Attempt::prepare(runtime, launch, device, options, Some(&reference)).ok()?;
    let signatures = attempt.plan.signatures.clone();
    attempt.cancel(runtime);
    Some(StandIn { reference: None, signatures, runs: true })
}
