//! One execution of a launch: an attempt on the chosen device, and another on the simulator if the GPU cannot run it.

use super::attempt::Attempt;
use super::fallback::{self, Refusal};
use super::plan::Plan;
use super::planner::StandIn;
use super::{Launch, Outcome, RunOptions};
use crate::cl::{Code, Device, Result, Runtime};

/// It owns objects of the runtime until [`Pass::finish`] or [`Pass::cancel`].
pub(super) struct Pass {
    /// `options.fallback` becomes `None` once the simulator has been tried.
    options: RunOptions,
    stand_in: Option<StandIn>,
    attempt: Attempt,
    /// Why the launch left the GPU.
    refusal: Option<Refusal>,
}

impl Pass {
    /// Builds the program and enqueues everything. After an error, nothing has run and nothing is left.
    pub fn start(
        runtime: &mut Runtime,
        launch: &Launch,
        device: Device,
        mut options: RunOptions,
        stand_in: Option<StandIn>,
    ) -> Result<Self> {
        options.fallback = options.fallback.filter(|simulator| *simulator != device);
        let prepare =
            |runtime: &mut Runtime, device| Attempt::prepare(runtime, launch, device, &options, stand_in.as_ref());
        let mut first = prepare(runtime, device);
        let mut refusal = None;
        if let Some(simulator) = options.fallback {
            (first, refusal) = fallback::choose(runtime, first, |runtime| prepare(runtime, simulator));
        }
        options.fallback = options.fallback.filter(|_| refusal.is_none());
        let mut attempt = first?;
        attempt.begin(runtime);
        Ok(Self { options, stand_in, attempt, refusal })
    }

    pub fn plan(&self) -> &Plan {
        &self.attempt.plan
    }

    /// Takes note of what has ended since the last call, and tells whether [`Pass::finish`] may be called.
    pub fn advance(&mut self, runtime: &mut Runtime, launch: &Launch) -> bool {
        self.attempt.advance(runtime) && !self.fall_back(runtime, launch)
    }

    /// Starts afresh on the simulator if a kernel could not be translated, and tells whether it did.
    fn fall_back(&mut self, runtime: &mut Runtime, launch: &Launch) -> bool {
        let failure = self.attempt.failure.clone();
        let Some(error) = failure.filter(|error| error.code == Code::INVALID_PROGRAM_EXECUTABLE) else { return false };
        let Some(simulator) = self.options.fallback.take() else { return false };
        let Ok(mut attempt) = Attempt::prepare(runtime, launch, simulator, &self.options, self.stand_in.as_ref())
        else {
            return false;
        };
        self.refusal = Some(Refusal::of(error, &attempt));
        attempt.begin(runtime);
        std::mem::replace(&mut self.attempt, attempt).cancel(runtime);
        true
    }

    pub fn progress(&self, runtime: &Runtime) -> f64 {
        self.attempt.progress(runtime)
    }

    pub fn finish(self, runtime: &mut Runtime) -> Result<Outcome> {
        let outcome = self.attempt.finish(runtime);
        match self.refusal {
            Some(refusal) => refusal.explain(outcome),
            None => outcome,
        }
    }

    pub fn cancel(self, runtime: &mut Runtime) {
        self.attempt.cancel(runtime);
    }
}
