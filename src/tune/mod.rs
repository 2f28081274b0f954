//! Searches a launch's parameters for the fastest candidate. `docs/tuning.md` describes it.
//!
//! `explore` chooses the candidates, and each is predicted on a model. For a GPU, `measure` then times them. `t1` reads
//! Kernel Tuner's files, and `propose` finds parameters for a launch that names none.
//!
//! A search never blocks for longer than one prediction: its caller advances it, and may finish it at any time.

mod explore;
mod measure;
mod propose;
mod result;
mod t1;

use std::sync::Arc;

use serde_json::Value;

use self::explore::Explorer;
use self::measure::Measurer;
pub use self::propose::{Proposal, Proposer};
pub use self::result::{Candidate, Stop, Tuning};
use self::result::{Fault, Time};
pub use self::t1::launch_from_t1;
use crate::cl::{Code, Device, Error, Files, Result, Runtime, error};
use crate::compiler::Compiler;
use crate::device::Profile;
use crate::launch::tunable::space::Point;
use crate::launch::{self, Path, Settings, Tunable, VERSION};
use crate::report::DeviceName;

const DEFAULT_BUDGET: u64 = 500;
const MAX_BUDGET: u64 = 100_000;
/// The share of a measured search's time and progress that goes to its predictions.
const PREDICTING_SHARE: f64 = 0.25;

/// By a word of the adapter's vendor, the model that orders its candidates. The last is for any other.
const STAND_INS: [(&str, &str); 3] = [("amd", "amd-gfx1030"), ("intel", "intel-xe-lp"), ("", "nvidia-sm86")];

#[derive(Clone)]
pub struct TuneOptions {
    pub compiler: Compiler,
    /// Reads the launch's `file`, and headers.
    pub files: Option<Files>,
    /// The simulator, for an expectation that needs the checker, and for a proposal's trials.
    pub simulator: Device,
    /// These two replace the launch's own.
    pub budget: Option<u64>,
    pub seed: Option<u64>,
}

/// What a call of [`Search::advance`] leaves to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Call it again.
    Continue,
    /// Poll the runtime first, since the GPU is at work.
    Wait,
    Finish,
}

/// A candidate that has been predicted.
struct Predicted {
    point: Point,
    work_items: f64,
    candidate: Candidate,
}

/// A search in progress, which owns objects of the runtime until [`Search::finish`].
pub struct Search {
    tunable: Tunable,
    options: TuneOptions,
    device: DeviceName,
    model: Arc<Profile>,
    explorer: Explorer,
    predicted: Vec<Predicted>,
    /// The candidate to predict next. It is `None` once the predictions are over.
    upcoming: Option<Point>,
    /// Present for a GPU.
    measurer: Option<Measurer>,
    /// In nanoseconds of the runtime's clock.
    started: u64,
    has_timed_out: bool,
}

impl Search {
    pub fn start(runtime: &Runtime, tunable: Tunable, device: Device, options: TuneOptions) -> Result<Self> {
        let profile = runtime.profile(device)?;
        let model = model_for(profile)?;
        let budget = options.budget.or(tunable.request.budget).unwrap_or(DEFAULT_BUDGET);
        if !(1..=MAX_BUDGET).contains(&budget) {
            return Err(Path::Root("tune.budget").error(format!("expected from 1 to {MAX_BUDGET} candidates")));
        }
        if tunable.request.seconds.is_some_and(|seconds| seconds <= 0.0) {
            return Err(Path::Root("tune.seconds").error("expected a number above 0"));
        }
        let baseline = tunable.baseline(Some(&tunable.source(options.files.clone())?))?;
        tunable.check_format(&tunable.space.settings(&baseline))?;
        let seed = options.seed.or(tunable.request.seed).unwrap_or(0);
        let mut explorer = Explorer::new(&tunable.space, baseline, budget as usize, seed)?;
        Ok(Self {
            upcoming: explorer.next(&tunable.space)?,
            measurer: profile.is_live().then(|| Measurer::new(device)),
            device: DeviceName::of(profile),
            predicted: Vec::new(),
            started: runtime.now(),
            has_timed_out: false,
            tunable,
            options,
            model,
            explorer,
        })
    }

    /// Searches to the end, for callers that may block.
    pub fn to_end(runtime: &mut Runtime, tunable: Tunable, device: Device, options: TuneOptions) -> Result<Tuning> {
        let mut search = Self::start(runtime, tunable, device, options)?;
        loop {
            match search.advance(runtime) {
                Ok(Next::Continue) => {}
                Ok(Next::Wait) => drop(runtime.poll()),
                ended => return ended.and(Ok(search.finish(runtime))),
            }
        }
    }

    /// Does a moment's work. After an error for want of a compiler, it may be called again.
    pub fn advance(&mut self, runtime: &mut Runtime) -> Result<Next> {
        let elapsed = (runtime.now() - self.started) as f64 / 1e9;
        let time_used = self.tunable.request.seconds.map_or(0.0, |seconds| elapsed / seconds);
        if let Some(point) = self.upcoming.clone() {
            self.predict(point)?;
            self.upcoming = self.explorer.next(&self.tunable.space)?;
            let is_late = time_used >= self.predicting_share();
            self.has_timed_out = self.upcoming.take_if(|_| is_late).is_some();
            return Ok(Next::Continue);
        }
        let Some(measurer) = &mut self.measurer else { return Ok(Next::Finish) };
        if time_used >= 1.0 && measurer.may_stop(&self.predicted) {
            self.has_timed_out = true;
            return Ok(Next::Finish);
        }
        measurer.advance(runtime, &mut self.tunable, &self.predicted, &self.options)
    }

    fn predict(&mut self, point: Point) -> Result<()> {
        let TuneOptions { files, compiler, .. } = self.options.clone();
        let mut candidate = Candidate::untried(self.tunable.space.settings(&point));
        let launch = self.tunable.launch(&candidate.parameters, None);
        let work_items = launch.as_ref().map_or(0.0, |launch| launch.work_items());
        match launch.and_then(|launch| launch::predict(&launch, &self.model, files, compiler)) {
            Ok(prediction) => {
                self.explorer.record(&point, prediction.ms.value);
                (candidate.ms, candidate.bound) = (Some(Time::predicted(&prediction)), Some(prediction.bound));
            }
            Err(error) => candidate.error = Some(Fault::of(unless_fatal(error)?)),
        }
        self.predicted.push(Predicted { point, work_items, candidate });
        Ok(())
    }

    fn predicting_share(&self) -> f64 {
        if self.measurer.is_some() { PREDICTING_SHARE } else { 1.0 }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let count = self.predicted.len().max(1) as f64;
        let predicted =
            if self.upcoming.is_some() { self.predicted.len() as f64 / self.explorer.planned as f64 } else { 1.0 };
        let measured = self.measurer.as_ref().map_or(0.0, |measurer| measurer.results.len() as f64 / count);
        self.predicting_share() * predicted + (1.0 - self.predicting_share()) * measured
    }

    /// What has been found so far. Before [`Search::advance`] has said so, this cancels the search.
    pub fn finish(self, runtime: &mut Runtime) -> Tuning {
        let (baseline, predictions) = (self.tunable.space.settings(&self.explorer.baseline), self.predicted.len());
        let ordered_by = self.measurer.is_some().then(|| DeviceName::of(&self.model));
        let candidates = match self.measurer {
            Some(measurer) => measurer.finish(runtime),
            None => self.predicted.into_iter().map(|predicted| predicted.candidate).collect(),
        };
        let stopped = if self.has_timed_out {
            Some(Stop::Time)
        } else if self.upcoming.is_some() || candidates.len() < predictions {
            Some(Stop::Cancelled)
        } else {
            (self.explorer.allowed != Some(predictions as u64)).then_some(Stop::Budget)
        };
        Tuning {
            version: VERSION,
            device: self.device,
            complete: stopped.is_none(),
            stopped,
            allowed: self.explorer.allowed,
            ordered_by,
            baseline,
            candidates: result::fastest_first(candidates),
        }
    }
}

/// The model whose predictions a search for `profile` goes by.
fn model_for(profile: &Arc<Profile>) -> Result<Arc<Profile>> {
    if profile.is_live() {
        let vendor = profile.vendor.to_lowercase();
        let (_, id) = STAND_INS.into_iter().find(|(word, _)| vendor.contains(word)).expect("the last suits all");
        return Ok(Profile::model(id).expect("it is built in"));
    }
    let refusal = || {
        error!(
            INVALID_DEVICE,
            "{} has no figures of speed to tune by; choose `webgpu`, or a model of an AMD, Intel or NVIDIA GPU",
            profile.id
        )
    };
    crate::predict::can_predict(profile).then(|| profile.clone()).ok_or_else(refusal)
}

/// Gives back an error that is one candidate's own. A missing compiler is for the caller to load.
fn unless_fatal(error: Error) -> Result<Error> {
    if error.code == Code::COMPILER_NOT_AVAILABLE { Err(error) } else { Ok(error) }
}

/// The JSON of `launch` with `tune`, whose parameters keep their order, which a JSON value would not.
fn with_space(launch: &Value, parameters: &Settings, rest_of_tune: &Value) -> String {
    let inside = |object: &Value| object.to_string()[1..].to_owned();
    let parameters = serde_json::to_string(parameters).expect("its keys are strings");
    format!(r#"{{"tune":{{"parameters":{parameters},{},{}"#, inside(rest_of_tune), inside(launch))
}
