//! Tries one choice on the simulator, and gives its buffers the lengths that the trial shows they need.

use std::sync::Arc;

use super::given::{Argument, Arguments};
use super::guess::{Choice, Guess, Guesser, Role};
use super::survey::scalars::{self, Place};
use super::survey::{is_image, is_local};
use crate::backend::simulator::trial::{Effort, Observation, Reach, Trial};
use crate::backend::*;
use crate::cl::Result;
use crate::compiler::Compilation;
use crate::compiler::diagnostic::Severity;
use crate::device::KernelModel;

/// How often the buffers may grow. What a kernel reads from the new part can send it further.
const MAX_GROWTHS: usize = 4;
/// An index that needs a longer buffer than this is a mistake, unless the user's own data is as large.
const MAX_GUESSED_BYTES: u64 = 16 << 20;
const MAX_LOCAL_BYTES: u64 = 64 << 10;
/// The most memory of a trial.
const MAX_TRIED_BYTES: u64 = 512 << 20;
/// The items of a buffer that nothing measures, unless they are larger than this together.
const MAX_UNMEASURED_BYTES: u64 = 64 << 10;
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

    /// The offset and the stride of an argument's items, if their number is ours to choose.
    fn open_array(&self, index: usize) -> Option<(u64, u64)> {
        let (guesser, parameter) = (self.guesser, &self.guesser.kernel.arguments[index]);
        let is_open = match self.given.arguments[index] {
            Argument::Open => guesser.survey.parameter_blocks[index].is_none() && !is_image(parameter),
            Argument::Fields(_) => parameter.binding.is_some() && guesser.fixed.extents[index].is_none(),
            Argument::Whole(_) => false,
        };
        let (offset, _, stride) = scalars::open_array(&parameter.data_type).filter(|_| is_open)?;
        Some((offset.into(), stride.into()))
    }

    /// The length of an array that the kernel asks for its length, which is then one of the scalars.
    fn asked_length(&self, index: usize, guess: &Guess) -> Option<u64> {
        let scalars = &self.guesser.survey.scalars;
        let position = scalars.iter().position(|it| it.argument == index && it.place == Place::Length)?;
        (self.guesser.roles[position] != Role::Idle).then(|| guess.scalars[position] as u64)
    }

    pub fn prove(&mut self, choice: Choice, effort: Effort) -> Result<Proof> {
        let mut guess = self.guesser.guess(&choice);
        let estimates: Vec<u64> = guess.memories.iter().map(|memory| memory.bytes).collect();
        let work_items = guess.global.iter().copied().fold(1, u64::saturating_mul);
        let given_bytes = self.guesser.fixed.extents.iter().flatten().map(|extent| extent.bytes).max().unwrap_or(0);
        let mut flexible = Vec::new();
        for index in 0..guess.memories.len() {
            let Some((offset, stride)) = self.open_array(index) else { continue };
            let (asked, is_local) = (self.asked_length(index, &guess), is_local(&self.guesser.kernel.arguments[index]));
            let memory = &mut guess.memories[index];
            let count = if is_local { guess.local.iter().product() } else { work_items };
            let unmeasured =
                (count.saturating_mul(stride).min(MAX_UNMEASURED_BYTES.max(given_bytes)) / stride).max(1) * stride;
            let most = if is_local {
                MAX_LOCAL_BYTES
            } else {
                MAX_GUESSED_BYTES.max(16 * given_bytes).max(work_items.saturating_mul(64))
            };
            if let Some(length) = asked {
                memory.bytes = offset + length.max(1) * stride;
            } else if memory.is_capped {
                memory.bytes = offset + memory.body;
            } else {
                let room = if memory.is_indexed_by_data || memory.bytes == 0 { offset + unmeasured } else { 0 };
                memory.bytes = memory.bytes.max(room).max(self.needed[index]).min(most);
                flexible.push(Flexible { index, offset, stride, unmeasured, most });
            }
        }

        let mut growths = 0;
        let observation = loop {
            let observation = self.run(&guess, effort)?;
            let mut has_grown = false;
            for &Flexible { index, most, .. } in flexible.iter().filter(|_| growths < MAX_GROWTHS) {
                let end = observation.reaches[index].end as u64;
                if (guess.memories[index].bytes + 1..=most).contains(&end) {
                    self.needed[index] = if growths == 0 { end } else { (2 * end).min(most) };
                    (guess.memories[index].bytes, has_grown) = (self.needed[index], true);
                }
            }
            if !has_grown || observation.failure.is_some() && growths > 0 {
                break observation;
            }
            growths += 1;
        };
        for array in flexible {
            let (memory, reach) = (&mut guess.memories[array.index], observation.reaches[array.index]);
            let (seen, body) = (reach.end as u64, array.offset + memory.body);
            let is_partial =
                observation.failure.is_some() || observation.has_skipped_groups && memory.is_indexed_by_data;
            let needed = match seen {
                _ if is_partial => memory.bytes.max(estimates[array.index]),
                0 if memory.body == 0 => estimates[array.index].max(array.offset + array.unmeasured),
                // A stencil that spares the edge still works on the whole picture.
                _ if seen == 0 || body <= 2 * seen || memory.is_indexed_by_data => seen.max(body),
                _ => seen,
            };
            let needed = if seen > array.most { memory.bytes } else { needed.min(array.most) };
            memory.bytes = array.offset + needed.saturating_sub(array.offset).max(1).next_multiple_of(array.stride);
        }
        let Observation { reaches, mut findings, has_printed, has_skipped_groups, failure, .. } = observation;
        findings.retain(|finding| finding.kind.severity() == Severity::Error);
        let failure = failure.map(|failure| failure.message);
        Ok(Proof { choice, guess, reaches, faults: findings, has_printed, has_skipped_groups, failure })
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
        };
        let trial = match &self.trial {
            Ok(trial) => trial,
            Err(failure) => return Ok(untried(failure.clone())),
        };
        let is_uniform = (0..3).all(|axis| guess.global[axis].is_multiple_of(guess.local[axis]));
        let has_size = guess.global.iter().try_fold(1_u64, |count, &size| count.checked_mul(size)).is_some();
        if !is_uniform || !has_size {
            return Ok(untried(Failure::new(FailureKind::Resources, "no device runs this range in such groups")));
        }
        let Some(bound) = super::bind::bind(kernel, survey, self.given, guess, MAX_TRIED_BYTES)? else {
            return Ok(untried(Failure::new(FailureKind::OutOfMemory, "its buffers are too large to try")));
        };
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
            sub_group_size: self.model.sub_group_size_for(guess.local.iter().product()).value as u32,
            check: Some(Check { local_memory_banks: None, transaction_bytes: 128 }),
            timed: false,
        };
        self.steps_taken += bound.memories.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>() / BYTES_PER_STEP;
        let observation = trial.run(dispatch, bound.memories, effort).unwrap_or_else(untried);
        self.steps_taken += observation.steps;
        Ok(observation)
    }
}

/// An array whose length follows the trial.
#[derive(Clone, Copy)]
struct Flexible {
    index: usize,
    offset: u64,
    stride: u64,
    /// The bytes of one item for each work-item, within reason.
    unmeasured: u64,
    most: u64,
}
