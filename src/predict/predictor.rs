//! Adds up the dispatches of a launch into a [`Prediction`].

use std::sync::Arc;

use crate::counts::SECTOR_BYTES;
use crate::dispatch::{self, Counted};
use crate::explain;
use crate::result::*;
use crate::timing::{self, Gpu, Timing};
use clscope_backend::simulator::sample::Buffers;
use clscope_backend::{Dispatch, Failure, FailureKind, MemoryId};
use clscope_base::sort::sort_by_key;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::source::Span;
use clscope_device::{KernelModel, Origin, Overrides, Profile};

const BOUNDS: [Bound; 6] =
    [Bound::Memory, Bound::Cache, Bound::LocalMemory, Bound::Arithmetic, Bound::Latency, Bound::Launch];
/// Smaller shares of the time are within the model's noise.
const LEAST_SAVING: f64 = 0.02;
const LEAST_LINE: f64 = 0.001;
/// A line has a cause if that is this much of its time.
const LEAST_WASTE: f64 = 0.3;
/// The factors that widen the range, each way.
const STALE_STATE: f64 = 1.05;
const GUESSED_COST: f64 = 2.0;
const UNKNOWN_CONTENTS: f64 = 3.0;

pub fn can_predict(profile: &Profile) -> bool {
    Gpu::of(profile).is_some()
}

/// The time of one dispatch. Its `sub_group_size` is ignored.
pub fn predict_dispatch(
    dispatch: &Dispatch,
    profile: &Arc<Profile>,
    buffers: &dyn Buffers,
) -> Result<Prediction, Failure> {
    let mut predictor = Predictor::new(profile)?;
    let overrides = Overrides { language: Some(dispatch.compilation.language), ..Overrides::default() };
    let model = KernelModel::new(profile, dispatch.module(), dispatch.kernel, &overrides);
    predictor.add(dispatch, &model.map_err(|reason| Failure::new(FailureKind::Resources, reason))?, buffers, 1)?;
    Ok(predictor.finish())
}

pub struct Predictor {
    gpu: Gpu,
    /// Until the end, a line's `share` is in milliseconds.
    sum: Prediction,
    double_flops: f64,
    /// What earlier dispatches have written, which sampling has not.
    written: Vec<MemoryId>,
}

/// Orders positive numbers from the largest down.
fn falling(number: f64) -> std::cmp::Reverse<u64> {
    std::cmp::Reverse(number.max(0.0).to_bits())
}

fn slowest(limit: impl Fn(Bound) -> f64) -> Bound {
    BOUNDS.into_iter().min_by_key(|&bound| falling(limit(bound))).unwrap_or(Bound::Launch)
}

impl Predictor {
    pub fn new(profile: &Profile) -> Result<Self, Failure> {
        let gpu = Gpu::of(profile).ok_or_else(|| {
            let lack = match (&profile.speed, &profile.unit) {
                (None, _) => "its profile has no `speed`",
                (_, None) => "its profile has no `unit`",
                _ => "its `architecture` is none of AMD's, NVIDIA's or Intel's",
            };
            let message = format!(
                "no time can be predicted for {}: {lack}; choose a model of an AMD, NVIDIA or Intel GPU",
                profile.id
            );
            Failure::new(FailureKind::Unsupported, message)
        })?;
        let sum = Prediction {
            version: 1,
            device: Device { id: profile.id.clone(), name: profile.name.clone() },
            ms: Time { value: 0.0, origin: Origin::Estimated, range: [0.0; 2] },
            bound: Bound::Launch,
            limits: BOUNDS.map(|bound| Limit { bound, ms: 0.0 }).into(),
            lines: Vec::new(),
            roofline: Roofline::default(),
            savings: Vec::new(),
            steps: Vec::new(),
            diagnostics: Vec::new(),
            guessed: None,
        };
        Ok(Self { gpu, sum, double_flops: 0.0, written: Vec::new() })
    }

    /// Adds a dispatch that runs `repeat` times.
    pub fn add(
        &mut self,
        dispatch: &Dispatch,
        model: &KernelModel,
        buffers: &dyn Buffers,
        repeat: u32,
    ) -> Result<(), Failure> {
        let counted = dispatch::count(dispatch, model, &self.gpu, buffers)
            .map_err(|it| it.reworded(dispatch.compilation.language))?;
        let (timing, times) = (timing::time(&counted.counts, &self.gpu), f64::from(repeat));
        let kernel = dispatch.declaration().name.clone();
        self.sum.steps.push(Step { kernel, repeat, ms: timing.ms, bound: slowest(|bound| timing.limit(bound)) });
        self.sum.ms.value += times * timing.ms;
        self.sum.limits.iter_mut().for_each(|limit| limit.ms += times * timing.limit(limit.bound));
        let range = self.range(dispatch, &counted, repeat);
        self.sum.ms.range.iter_mut().zip(range).for_each(|(end, factor)| *end += times * timing.ms * factor);
        self.explain(dispatch, &counted, &timing, times);

        let roofline = &mut self.sum.roofline;
        for segment in &counted.counts.segments {
            let lanes = times * counted.counts.groups() * segment.lanes;
            roofline.flops += lanes * segment.rows.iter().map(|row| row.flops + row.double_flops).sum::<f64>();
            self.double_flops += lanes * segment.rows.iter().map(|row| row.double_flops).sum::<f64>();
        }
        roofline.bytes += times * timing.memory_bytes;
        roofline.cache_bytes += times * timing.cache_bytes;
        self.written.extend(counted.written);
        Ok(())
    }

    /// The ends of a dispatch's range, as multiples of its time. It warns of whatever widens that much.
    fn range(
        &mut self,
        dispatch: &Dispatch,
        Counted { doubts, guessed, steering, written, rows, .. }: &Counted,
        repeat: u32,
    ) -> [f64; 2] {
        let [mut low, mut high] = self.gpu.architecture.range;
        let mut widen = |down: f64, up: f64| (low, high) = (low / down, high * up);
        let mut warn = |span: Span, message: String| {
            let mut warning = Diagnostic::warning(span, message);
            dispatch.compilation.language.reword_diagnostic(&mut warning);
            let warning = warning.locate(&dispatch.compilation.sources);
            self.sum.diagnostics.extend((!self.sum.diagnostics.contains(&warning)).then_some(warning));
        };
        let noise = (1.0 + doubts.sampling_error) * if doubts.has_stale_state { STALE_STATE } else { 1.0 };
        widen(noise, noise);
        if let Some(&(span, seen)) = doubts.unfinished_loops.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
            widen(seen.recip(), 1.0);
            warn(
                span,
                "this loop can end early, but had not when sampling stopped; the time takes it to reach its bound"
                    .into(),
            );
        }
        if let Some(&(span, what)) = guessed.first() {
            widen(GUESSED_COST, GUESSED_COST);
            warn(span, format!("the cost of {what} is a guess, so the time's range is wide"));
        }
        if steering.iter().any(|memory| self.written.contains(memory) || repeat > 1 && written.contains(memory)) {
            widen(UNKNOWN_CONTENTS, UNKNOWN_CONTENTS);
            let message = "this kernel's branches or addresses depend on what an earlier dispatch writes, and a prediction \
                           sees only the launch's own data, so the time's range is wide";
            warn(rows[0], message.into());
        }
        if let Some(span) = doubts.out_of_bounds {
            warn(span, "this access is out of bounds; the time counts it as if the memory were there".into());
        }
        [low, high]
    }

    fn explain(
        &mut self,
        dispatch: &Dispatch,
        Counted { counts, options, rows, .. }: &Counted,
        timing: &Timing,
        times: f64,
    ) {
        let (prices, compilation) = (timing.prices(), &dispatch.compilation);
        let place = |row: usize| compilation.sources.line(rows[row]).map(|(file, line)| (file.to_owned(), line));
        let say = |mut text: String| {
            compilation.language.reword(&mut text);
            text
        };
        let costs: Vec<_> = (0..rows.len()).map(|row| timing.cost_of(row, prices)).collect();
        // By row, the cause that wastes most of it.
        let mut wastes: Vec<_> = costs.iter().map(|(ms, _)| (LEAST_WASTE * ms, None)).collect();
        for cause in Cause::ALL {
            let Some(ideal) = cause.remove(counts, *options).map(|ideal| timing::time(&ideal, &self.gpu)) else {
                continue;
            };
            let saved = |row: usize| costs[row].0 - ideal.cost_of(row, prices).0;
            let worst = (0..rows.len()).min_by_key(|&row| falling(saved(row))).unwrap_or(0);
            let ms = times * (timing.ms - ideal.ms);
            if ms < LEAST_SAVING * times * timing.ms {
                continue;
            }
            for (row, waste) in
                wastes.iter_mut().enumerate().filter(|(row, waste)| cause.has_line() && saved(*row) > waste.0)
            {
                *waste = (saved(row), Some(cause));
            }
            let (file, line) = place(worst).filter(|_| cause.has_line()).unzip();
            match self.sum.savings.iter_mut().find(|it| (it.cause, &it.file, it.line) == (cause, &file, line)) {
                Some(earlier) => earlier.ms += ms,
                None => {
                    let message = say(explain::describe(cause, counts, worst, self.gpu.units));
                    self.sum.savings.push(Saving { cause, ms, message, file, line });
                }
            }
        }
        for (row, ((ms, what), (_, cause))) in costs.into_iter().zip(wastes).enumerate() {
            let Some((file, line)) = place(row) else { continue };
            let why = say(cause.map_or(what.to_owned(), |cause| explain::describe(cause, counts, row, self.gpu.units)));
            let new = Line { file, line, share: times * ms, why, cause };
            match self.sum.lines.iter_mut().find(|it| (it.line, &it.file) == (line, &new.file)) {
                Some(earlier) if earlier.share > new.share => earlier.share += new.share,
                Some(earlier) => *earlier = Line { share: earlier.share + new.share, ..new },
                None => self.sum.lines.push(new),
            }
        }
    }

    pub fn finish(self) -> Prediction {
        let Self { gpu, mut sum, double_flops, .. } = self;
        let total = sum.ms.value;
        sort_by_key(&mut sum.limits, |limit| falling(limit.ms));
        sum.bound = if total > 0.0 { sum.limits[0].bound } else { Bound::Launch };
        sum.savings.retain(|saving| saving.ms >= LEAST_SAVING * total);
        sort_by_key(&mut sum.savings, |saving| falling(saving.ms));
        sum.lines.retain(|line| line.share >= LEAST_LINE * total);
        let listed: f64 = sum.lines.iter().map(|line| line.share).sum();
        sum.lines.iter_mut().for_each(|line| line.share /= listed);
        sort_by_key(&mut sum.lines, |line| falling(line.share));

        let (gigahertz, doubles) = (gpu.cycles_per_ms / 1e6, double_flops / sum.roofline.flops.max(1.0));
        let lanes = (doubles / gpu.double_lanes + (1.0 - doubles) / gpu.float_lanes).recip();
        sum.roofline.peak_gflops = 2.0 * lanes * gpu.units * gigahertz;
        sum.roofline.bandwidth_gbs = gpu.memory_bytes_per_cycle * gigahertz;
        sum.roofline.cache_bandwidth_gbs = gpu.units * SECTOR_BYTES / gpu.architecture.l2_shared_cycles * gigahertz;
        sum
    }
}
