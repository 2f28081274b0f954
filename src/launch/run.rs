//! A launch in progress. Like the runtime, it never blocks: the caller polls both.
//!
//! It is a [`Trial`] for each input that `expect` has, one after another. The first gives the results.

use std::borrow::Borrow;
use std::sync::Arc;

use super::expect::{Expectation, Mark, Verdict};
use super::trial::{Trial, is_the_programs_fault};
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

/// A launch in progress, which owns objects of the runtime until [`Run::finish`] or [`Run::cancel`].
pub struct Run<L: Borrow<Launch>> {
    launch: L,
    options: RunOptions,
    /// The device that marks the launch's own input.
    marker: Device,
    /// Whether the first trial is marked. If not, the launch's own input has another.
    marks_first: bool,
    /// With the launch that it runs, if that is for a further input.
    current: Option<(Trial, Option<Launch>)>,
    /// What the first trial gave, once it has ended.
    outcome: Option<Outcome>,
    marks: Vec<Mark>,
    failure: Option<Error>,
}

impl<L: Borrow<Launch>> Run<L> {
    /// Builds the program and enqueues everything. After an error, nothing has run and nothing is left.
    pub fn start(runtime: &mut Runtime, launch: L, device: Device, options: RunOptions) -> Result<Self> {
        let model = launch.borrow().expectation.as_ref().and_then(|expectation| expectation.device.clone());
        let marker = model.map_or(Ok(device), |model| runtime.add_model(model))?;
        let marks_first = marker == device;
        let current = Some((Trial::start(runtime, launch.borrow(), device, options.clone(), marks_first)?, None));
        Ok(Self { launch, options, marker, marks_first, current, outcome: None, marks: Vec::new(), failure: None })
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
        while let Some((mut trial, changed)) = self.current.take() {
            let launch = changed.as_ref().unwrap_or(self.launch.borrow());
            let ended = match trial.advance(runtime, launch) {
                Ok(false) => {
                    self.current = Some((trial, changed));
                    return false;
                }
                Ok(true) => self.end(runtime, trial, changed).and_then(|()| self.start_next(runtime)),
                Err(error) if trial.is_at_own_program() => self.give_up(error),
                Err(error) => Err(error),
            };
            self.failure = ended.map_err(|error| self.locate(error)).err();
        }
        true
    }

    fn expectation(&self) -> Option<&Expectation> {
        self.launch.borrow().expectation.as_ref()
    }

    /// How many marks the launch gets.
    fn input_count(&self) -> usize {
        self.expectation().map_or(0, |expectation| 1 + expectation.inputs.len())
    }

    fn end(&mut self, runtime: &Runtime, trial: Trial, changed: Option<Launch>) -> Result<()> {
        let launch = changed.as_ref().unwrap_or(self.launch.borrow());
        let expectation = launch.expectation.as_ref().filter(|_| self.marks_first || self.outcome.is_some());
        let mark = expectation.map(|expectation| trial.mark(runtime, launch, expectation)).transpose()?;
        let ended = trial.finish();
        match &mut self.outcome {
            // The device that marks has the checker's findings, where the one that ran has none.
            Some(outcome) if self.marks.is_empty() && outcome.findings.is_none() => outcome.findings = ended.findings,
            Some(_) => {}
            None => self.outcome = Some(ended),
        }
        mark.into_iter().for_each(|mark| self.add(mark));
        Ok(())
    }

    fn start_next(&mut self, runtime: &mut Runtime) -> Result<()> {
        let launch = self.launch.borrow();
        let Some(expectation) = self.expectation().filter(|_| self.marks.len() < self.input_count()) else {
            return Ok(());
        };
        let input = self.marks.len().checked_sub(1).map(|index| &expectation.inputs[index]);
        let device = match input.and_then(|input| input.device.clone()) {
            Some(model) => runtime.add_model(model)?,
            // The checker is the simulator's, so a GPU would only run each input a second time.
            None if runtime.profile(self.marker)?.is_live() => self.options.simulator.unwrap_or(self.marker),
            None => self.marker,
        };
        let changed = input.map(|input| input.launch(launch)).transpose()?;
        let options = RunOptions { files: self.options.files.clone(), ..RunOptions::default() };
        match Trial::start(runtime, changed.as_ref().unwrap_or(launch), device, options, true) {
            Ok(trial) => self.current = Some((trial, changed)),
            Err(error) => return self.give_up(error),
        }
        Ok(())
    }

    /// The buffers and images that the result will have, in the order in which they are read: the keys that name each,
    /// and its type.
    pub fn outputs(&self) -> Vec<(Vec<String>, Arc<DataType>)> {
        let Some(plan) = self.current.as_ref().and_then(|(trial, _)| trial.plan()) else { return Vec::new() };
        let args = plan.args.iter().zip(&plan.signatures[0].names).enumerate();
        let args = args
            .filter_map(|(index, (it, name))| Some((vec![name.clone(), index.to_string()], it.as_ref()?.1.clone())));
        args.chain(plan.buffers.iter().map(|(name, (_, ty))| (vec![name.clone()], ty.clone()))).collect()
    }

    /// A program that cannot finish an input fails it. The rest are not tried, since each might take as long.
    fn give_up(&mut self, error: Error) -> Result<()> {
        if self.outcome.is_none() || !is_the_programs_fault(&error) {
            return Err(error);
        }
        let failure = format!("The launch does not finish: {}.", error.message.trim_end_matches('.'));
        let line = error.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).map(|diagnostic| diagnostic.line);
        self.add(Mark { failures: vec![failure], line, ..Mark::default() });
        while self.marks.len() < self.input_count() {
            self.add(Mark::default());
        }
        Ok(())
    }

    /// Names the further input that an error is about, unless it does so itself.
    fn locate(&self, error: Error) -> Error {
        let input = self.marks.len().checked_sub(1).and_then(|index| self.expectation()?.inputs.get(index));
        match input.map(|input| &input.changes.field).filter(|field| !error.message.contains(*field)) {
            Some(field) => error.within(&format!("`{field}`")),
            None => error,
        }
    }

    fn add(&mut self, mark: Mark) {
        let input = self.marks.len().checked_sub(1).and_then(|index| self.expectation()?.inputs.get(index));
        let input = input.map_or("Input 1".to_owned(), |input| input.name.clone());
        self.marks.push(Mark { input, ..mark });
    }

    /// From 0 to 1, counting every input the same.
    pub fn progress(&self, runtime: &Runtime) -> f64 {
        let unmarked = usize::from(!self.marks_first || self.input_count() == 0);
        let ended = self.marks.len() + if self.outcome.is_some() { unmarked } else { 0 };
        let current = self.current.as_ref().map_or(0.0, |(trial, _)| trial.progress(runtime));
        (ended as f64 + current) / (unmarked + self.input_count()) as f64
    }

    /// Before [`Run::advance`] has said so, this cancels the launch.
    pub fn finish(self, runtime: &mut Runtime) -> Result<Outcome> {
        if let Some((trial, _)) = self.current {
            trial.cancel(runtime);
            return Err(error!(INVALID_OPERATION, "the launch has not ended"));
        }
        self.failure.map_or(Ok(()), Err)?;
        let marks = Some(self.marks).filter(|marks| !marks.is_empty());
        Ok(Outcome {
            verdict: marks.as_deref().map(Verdict::of),
            marks,
            ..self.outcome.expect("the first trial has ended")
        })
    }

    /// Stops what can be stopped. The rest ends by itself, and its results are dropped.
    pub fn cancel(self, runtime: &mut Runtime) {
        self.current.into_iter().for_each(|(trial, _)| trial.cancel(runtime));
    }
}
