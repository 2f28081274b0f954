//! Tries one choice on the simulator, and gives its buffers the lengths that the trial shows they need.

use std::sync::Arc;

use super::given::Arguments;
use super::guess::{Choice, Guess, Guesser};
use super::lengths::{self, Flexible};
use crate::backend::simulator::trial::{Effort, Observation, Reach, Trial};
use crate::backend::*;
use crate::cl::Result;
use crate::compiler::Compilation;
use crate::compiler::diagnostic::Severity;
use crate::device::KernelModel;

/// How often the buffers may grow. What a kernel reads from the new part can send it further.
const MAX_GROWTHS: usize = 4;
/// The most memory of a trial.
const MAX_TRIED_BYTES: u64 = 512 << 20;
/// What a trial costs before its first step, in steps for each byte of memory.
const BYTES_PER_STEP: u64 = 2;

/// A choice, and what came of trying it.
pub struct Proof {
    pub choice: Choice,
    pub guess: Guess,
    /// By argument.
    pub reaches: Vec<Reach>,
    /// The findings that are errors.
    pub faults: Vec<Finding>,
    pub has_printed: bool,
    pub has_skipped_groups: bool,
    pub steps_for_all: u64,
    /// Why the trial did not get to its end.
    pub failure: Option<String>,
}

pub struct Prover<'a> {
    pub guesser: &'a Guesser<'a>,
    pub given: &'a Arguments,
    pub compilation: &'a Arc<Compilation>,
    kernel: usize,
    model: &'a KernelModel,
    trial: std::result::Result<Trial, Failure>,
    /// By argument, the bytes that earlier trials needed.
    needed: Vec<u64>,
    pub steps_taken: u64,
}

impl<'a> Prover<'a> {
    pub fn new(
        guesser: &'a Guesser<'a>,
        given: &'a Arguments,
        (compilation, kernel): (&'a Arc<Compilation>, usize),
        model: &'a KernelModel,
    ) -> Self {
        let trial = Trial::new(compilation.module.as_ref().expect("the build has succeeded"), kernel);
        let needed = vec![0; guesser.kernel.arguments.len()];
        Self { guesser, given, compilation, kernel, model, trial, needed, steps_taken: 0 }
    }

    pub fn can_try(&self) -> bool {
        self.trial.is_ok()
    }

    pub fn prove(&mut self, choice: Choice, effort: Effort) -> Result<Proof> {
        let mut guess = self.guesser.guess(&choice);
        let arrays = lengths::start(self.guesser, self.given, &mut guess, &self.needed);
        let mut growths = 0;
        let observation = loop {
            let observation = self.run(&guess, effort)?;
            let mut has_grown = false;
            for &Flexible { index, most, .. } in arrays.iter().filter(|_| growths < MAX_GROWTHS) {
                let end = observation.reaches[index].end as u64;
                if end > guess.memories[index].bytes && end <= most {
                    self.needed[index] = if growths == 0 { end } else { end.saturating_mul(2).min(most) };
                    (guess.memories[index].bytes, has_grown) = (self.needed[index], true);
                }
            }
            if !has_grown || observation.failure.is_some() && growths > 0 {
                break observation;
            }
            growths += 1;
        };
        arrays.iter().for_each(|array| array.settle(&mut guess.memories[array.index], &observation));
        let Observation { reaches, mut findings, has_printed, has_skipped_groups, failure, steps_for_all, .. } =
            observation;
        findings.retain(|finding| finding.kind.severity() == Severity::Error);
        let failure = failure.map(|failure| failure.message);
        Ok(Proof { choice, guess, reaches, faults: findings, has_printed, has_skipped_groups, steps_for_all, failure })
    }

    fn run(&mut self, guess: &Guess, effort: Effort) -> Result<Observation> {
        let Guesser { kernel, survey, dimensions, .. } = *self.guesser;
        let untried = |failure: Failure| Observation {
            reaches: vec![Reach::default(); kernel.arguments.len()],
            findings: Vec::new(),
            has_printed: false,
            has_skipped_groups: true,
            failure: Some(failure),
            steps: 0,
            steps_for_all: 0,
        };
        let trial = match &self.trial {
            Ok(trial) => trial,
            Err(failure) => return Ok(untried(failure.clone())),
        };
        if !guess.has_whole_groups() || guess.work_items() == u64::MAX {
            return Ok(untried(Failure::new(FailureKind::Resources, "no device runs this range in such groups")));
        }
        let Some(bound) = super::bind::bind(kernel, survey, self.given, guess, MAX_TRIED_BYTES)? else {
            return Ok(untried(Failure::new(FailureKind::OutOfMemory, "its buffers are too large to try")));
        };
        let usual_size = self.model.sub_group_size_for(guess.local.iter().product()).value as u32;
        let dispatch = Dispatch {
            compilation: self.compilation.clone(),
            kernel: self.kernel,
            range: NdRange {
                dimensions: dimensions as u32,
                offset: self.given.offset,
                global: guess.global,
                local: guess.local.map(|size| size as u32),
            },
            arguments: bound.values,
            sub_group_size: kernel.warp_size().unwrap_or(usual_size),
            check: Some(Check { local_memory_banks: None, transaction_bytes: 128 }),
            timed: false,
        };
        self.steps_taken += bound.memories.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>() / BYTES_PER_STEP;
        let observation = trial.run(dispatch, bound.memories, effort).unwrap_or_else(untried);
        self.steps_taken += observation.steps;
        Ok(observation)
    }
}
