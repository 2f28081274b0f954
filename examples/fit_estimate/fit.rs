//! Finds the weights with the least robust error in the logarithm of the count, by reweighted Gauss-Newton steps.

use clscope::device::Profile;
use clscope::device::estimate::Term::*;
use clscope::device::estimate::{Calibration, Formula, Point, Term, register_goal};

use crate::corpus::Sample;

/// The terms that each count depends on, with first guesses at their weights.
const AMD_VECTOR: &[(Term, f64)] = &[
    (Base, 0.5),
    (Varying, 1.0),
    (Uniform, 1.0),
    (Working, 1.0),
    (Merging, 0.2),
    (Walking, 0.2),
    (EarlyLoads, 0.5),
    (EarlyLocalLoads, 0.5),
    (EarlyAddresses, 0.2),
    (Interleaved, 0.5),
    (Parallel, 0.1),
    (Unrolled, 0.1),
    (Scalar, 0.05),
];
const AMD_SCALAR: &[(Term, f64)] = &[(Base, 8.0), (Scalar, 1.0), (Argument, 1.0), (Mask, 1.0)];
const NVIDIA: &[(Term, f64)] = &[
    (Base, 5.0),
    (Varying, 1.0),
    (Uniform, 1.0),
    (Scalar, 1.0),
    (Working, 1.0),
    (EarlyLoads, 1.0),
    (EarlyLocalLoads, 1.0),
    (Interleaved, 0.5),
    (Unrolled, 1.0),
    (Parallel, 0.1),
    (Merging, 0.1),
    (Walking, 0.1),
    (EarlyAddresses, 0.1),
];

/// The share of the kernels that a range holds, before its ends are rounded to whole registers.
const COVERAGE: f64 = 0.84;
/// An error beyond this counts less and less: it comes from a choice that we missed, which no weight mends.
const OUTLIER: f64 = 0.3;
const STEPS: usize = 25;
/// An error below this counts as its square, which keeps the steps finite.
const SMOOTHING: f64 = 0.05;
const PROBE: f64 = 0.01;

struct Observation<'a> {
    points: &'a [Point],
    count: f64,
    weight: f64,
}

struct Problem<'a> {
    terms: &'a [(Term, f64)],
    goal: u64,
    /// The count stops here, however much is live.
    most: u64,
    observations: Vec<Observation<'a>>,
}

pub fn calibrate(samples: &[&Sample], profile: &Profile) -> Calibration {
    let size = profile.sub_groups.size;
    let registers = profile.registers_at(size).expect("these models have a register file");
    let observe = |count: fn(&Sample) -> Option<u64>| {
        let observations = samples.iter().filter_map(|&sample| {
            // A project counts as the root of its size, so that the largest does not decide alone.
            let peers = samples.iter().filter(|other| other.project == sample.project).count();
            let count = count(sample).filter(|&count| count > 0)? as f64;
            Some(Observation { points: &sample.candidates, count, weight: (peers as f64).sqrt().recip() })
        });
        observations.collect()
    };
    let terms = if registers.scalar_max.is_some() { AMD_VECTOR } else { NVIDIA };
    let observations = observe(|sample| Some(sample.answer.vector));
    let vector = Problem { terms, goal: register_goal(profile, size), most: registers.max, observations };
    let scalar = |most| Problem { terms: AMD_SCALAR, goal: most, most, observations: observe(|it| it.answer.scalar) };
    Calibration { vector: vector.solve(), scalar: registers.scalar_max.map(|most| scalar(most).solve()) }
}

fn two_decimals(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// The factors between which [`COVERAGE`] of the true counts lie, given the logarithms of truth over estimate.
fn narrowest_range(mut errors: Vec<f64>) -> [f32; 2] {
    errors.sort_by(f64::total_cmp);
    let held = (COVERAGE * errors.len() as f64).ceil() as usize;
    let ranges = errors.windows(held).map(|window| [window[0], window[held - 1]]);
    let narrowest = ranges.min_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    narrowest.expect("each class has kernels").map(|error| two_decimals(error.exp()) as f32)
}

impl Problem<'_> {
    /// The parameters are the terms' weights, the headroom and the excess.
    fn formula(&self, parameters: &[f64]) -> Formula {
        let weights = self.terms.iter().zip(parameters).map(|(&(term, _), &weight)| (term, weight as f32)).collect();
        Formula {
            weights,
            // No compiler takes fewer registers than the code needs, though a fit to few large kernels may say so.
            headroom: parameters[self.terms.len()].max(1.0) as f32,
            excess: parameters[self.terms.len() + 1] as f32,
            ranges: [[1.0; 2]; 2],
        }
    }

    /// The logarithm of each true count over its estimate.
    fn errors(&self, parameters: &[f64]) -> Vec<f64> {
        let evaluate = self.formula(parameters).evaluator(self.goal);
        let peak = |points: &[Point]| points.iter().map(&evaluate).fold(1.0, f32::max).min(self.most as f32);
        self.observations.iter().map(|it| (it.count / f64::from(peak(it.points))).ln()).collect()
    }

    fn loss(&self, errors: &[f64]) -> f64 {
        self.observations
            .iter()
            .zip(errors)
            .map(|(it, error)| it.weight * (error.hypot(SMOOTHING) / OUTLIER).ln_1p())
            .sum()
    }

    fn solve(&self) -> Formula {
        let mut parameters: Vec<f64> = self.terms.iter().map(|&(_, guess)| guess).chain([1.1, 0.2]).collect();
        let (mut errors, mut damping) = (self.errors(&parameters), 0.1);
        for _ in 0..STEPS {
            let step = self.step(&parameters, &errors, damping);
            let tried: Vec<f64> =
                parameters.iter().zip(step).map(|(value, change)| (value + change).max(0.0)).collect();
            let tried_errors = self.errors(&tried);
            if self.loss(&tried_errors) < self.loss(&errors) {
                (parameters, errors, damping) = (tried, tried_errors, damping / 3.0);
            } else {
                damping *= 10.0;
            }
        }
        let parameters: Vec<f64> = parameters.into_iter().map(two_decimals).collect();
        let errors = self.errors(&parameters);
        let range = |class: usize| {
            let is_member =
                |(it, error): &(&Observation, &f64)| Formula::class_of((it.count / error.exp()) as f32) == class;
            narrowest_range(self.observations.iter().zip(&errors).filter(is_member).map(|(_, error)| *error).collect())
        };
        Formula { ranges: [0, 1].map(range), ..self.formula(&parameters) }
    }

    fn step(&self, parameters: &[f64], errors: &[f64], damping: f64) -> Vec<f64> {
        let slopes_along = |index: usize| {
            let mut probed = parameters.to_vec();
            probed[index] += PROBE;
            self.errors(&probed).iter().zip(errors).map(|(after, before)| (before - after) / PROBE).collect()
        };
        let slopes: Vec<Vec<f64>> = (0..parameters.len()).map(slopes_along).collect();
        let weights: Vec<f64> = self
            .observations
            .iter()
            .zip(errors)
            .map(|(it, e)| it.weight / (e.hypot(SMOOTHING) * (1.0 + e.hypot(SMOOTHING) / OUTLIER)))
            .collect();
        let product = |a: &[f64], b: &[f64]| weights.iter().zip(a).zip(b).map(|((w, a), b)| w * a * b).sum::<f64>();
        let equation = |(index, row): (usize, &Vec<f64>)| {
            let mut equation: Vec<f64> = slopes.iter().map(|column| product(row, column)).collect();
            // A weight that is at 0 and is pushed lower stays out of the step.
            let is_held = parameters[index] == 0.0 && product(row, errors) < 0.0;
            equation[index] += if is_held { 1e12 } else { damping * (equation[index] + 1.0) };
            equation.push(product(row, errors));
            equation
        };
        eliminate(slopes.iter().enumerate().map(equation).collect())
    }
}

/// Solves positive definite equations, each its coefficients and then its right side.
fn eliminate(mut equations: Vec<Vec<f64>>) -> Vec<f64> {
    for index in 0..equations.len() {
        let pivot: Vec<f64> = equations[index].iter().map(|value| value / equations[index][index]).collect();
        for equation in &mut equations {
            let factor = equation[index];
            equation.iter_mut().zip(&pivot).for_each(|(value, part)| *value -= factor * part);
        }
        equations[index] = pivot;
    }
    equations.iter().map(|equation| equation[equation.len() - 1]).collect()
}
