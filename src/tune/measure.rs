//! Times candidates on a GPU, one at a time, and drops those whose output is wrong.
//!
//! The right output is that of the first candidate that runs and meets the launch's `expect`. Until there is one,
//! candidates go in the order of trust, since a wrong one is often the fastest. After that the best predicted go first.

use std::cmp::Reverse;

use clscope_base::sort::sort_by_key;

use super::result::{Candidate, Fault, Time};
use super::{Next, Predicted, TuneOptions, unless_fatal};
use crate::cl::{Device, Result, Runtime};
use crate::launch::{Launch, Outcome, Run, RunOptions, Tunable, first_difference};

/// Long enough for an idle GPU to raise its clock.
const WARM_UP_MS: f64 = 400.0;
/// Enough while it is still warm from the last candidate.
const KEEP_WARM_MS: f64 = 100.0;

pub(super) struct Measurer {
    device: Device,
    pub results: Vec<Candidate>,
    /// The indices of the predictions that are still to be measured, the next one last. `None` before the first.
    waiting: Option<Vec<usize>>,
    running: Option<(Candidate, Run<Launch>)>,
    /// What the others are compared with.
    right: Option<Outcome>,
    is_warm: bool,
}

/// Whether outputs are compared between candidates. `expect.args` says what is right by itself.
fn compares(tunable: &Tunable) -> bool {
    tunable.request.verify != Some(false) && tunable.expectation()["args"].is_null()
}

impl Measurer {
    pub fn new(device: Device) -> Self {
        Self { device, results: Vec::new(), waiting: None, running: None, right: None, is_warm: false }
    }

    /// Whether it is between two candidates, with at least one behind it and one to come.
    pub fn may_stop(&self, predicted: &[Predicted]) -> bool {
        self.running.is_none() && (1..predicted.len()).contains(&self.results.len())
    }

    pub fn advance(
        &mut self,
        runtime: &mut Runtime,
        tunable: &mut Tunable,
        predicted: &[Predicted],
        options: &TuneOptions,
    ) -> Result<Next> {
        if let Some((candidate, run)) = self.running.take_if(|(_, run)| run.advance(runtime)) {
            let had_right = self.right.is_some();
            self.record(candidate, run.finish(runtime), tunable)?;
            if !had_right && self.right.is_some() {
                tunable.drop_reference();
                self.waiting.iter_mut().for_each(|waiting| by_prediction(waiting, predicted));
            }
            return Ok(Next::Continue);
        }
        if self.running.is_some() {
            return Ok(Next::Wait);
        }
        let waiting = self.waiting.get_or_insert_with(|| first_order(predicted, tunable));
        let Some(&index) = waiting.last() else { return Ok(Next::Finish) };
        let mut candidate = Candidate::untried(predicted[index].candidate.parameters.clone());
        let options = RunOptions {
            files: options.files.clone(),
            simulator: Some(options.simulator),
            warm_up_ms: if self.is_warm { KEEP_WARM_MS } else { WARM_UP_MS },
            ..RunOptions::default()
        };
        let launch = tunable.launch(&candidate.parameters, None);
        match launch.and_then(|launch| Run::start(runtime, launch, self.device, options)) {
            Ok(run) => self.running = Some((candidate, run)),
            Err(error) => {
                candidate.error = Some(Fault::of(unless_fatal(error)?));
                self.results.push(candidate);
            }
        }
        waiting.pop();
        Ok(Next::Continue)
    }

    fn record(&mut self, mut candidate: Candidate, outcome: Result<Outcome>, tunable: &Tunable) -> Result<()> {
        self.is_warm = outcome.is_ok();
        match outcome {
            Err(error) => candidate.error = Some(Fault::of(error)),
            Ok(outcome) => {
                let mut difference = outcome.verdict.as_ref().and_then(|verdict| verdict.failures.first().cloned());
                if let (None, Some(right)) = (&difference, &self.right) {
                    difference = first_difference(&outcome, right, tunable.expectation()["tolerance"].as_f64())?;
                }
                candidate.error = difference.as_deref().map(Fault::wrong_output);
                candidate.ms = difference.is_none().then(|| Time::measured(outcome.kernel_ms));
                if difference.is_none() && compares(tunable) {
                    self.right.get_or_insert(outcome);
                }
            }
        }
        self.results.push(candidate);
        Ok(())
    }

    /// A candidate that is still running is left out.
    pub fn finish(self, runtime: &mut Runtime) -> Vec<Candidate> {
        self.running.into_iter().for_each(|(_, run)| run.cancel(runtime));
        self.results
    }
}

fn by_prediction(waiting: &mut [usize], predicted: &[Predicted]) {
    sort_by_key(waiting, |&index| Reverse((predicted[index].candidate.rank(), index)));
}

/// The baseline, which was predicted first, is trusted most, and then the values that are listed first. A reference
/// runs on a candidate's range, though, and if it knows nothing of the parameters it needs the widest.
fn first_order(predicted: &[Predicted], tunable: &Tunable) -> Vec<usize> {
    let mut waiting: Vec<_> = (0..predicted.len()).collect();
    let has_reference = !tunable.expectation()["reference"].is_null();
    if compares(tunable) {
        let width = |index: usize| if has_reference { predicted[index].work_items.to_bits() } else { 0 };
        sort_by_key(&mut waiting, |&index| (width(index), index == 0, Reverse(predicted[index].point.clone())));
    } else {
        by_prediction(&mut waiting, predicted);
    }
    waiting
}
