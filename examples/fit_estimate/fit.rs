//! Finds the weights with the least robust error in the logarithm of the count, by reweighted Gauss-Newton steps.

use std::collections::BTreeMap;

use clscope::device::Profile;
use clscope::device::estimate::Term::*;
use clscope::device::estimate::{Calibration, Formula, Point, Points, Term};

use crate::corpus::Sample;

/// The terms that each count depends on, with first guesses at their weights.
type Terms = &'static [(Term, f64)];
const VECTOR: Terms = &[
    (Base, 1.0),
    (Varying, 1.0),
    (Uniform, 1.0),
    (Scalar, 0.3),
    (Unfinished, 0.7),
    (Working, 0.9),
    (Merging, 0.1),
    (Address, 0.4),
    (Image, 0.3),
];
const SCALAR: Terms = &[(Base, 8.0), (Scalar, 1.0), (Argument, 1.0), (Mask, 1.0)];
/// Intel's compiler tells no counts to fit these to. A value that all lanes share takes one lane of a register.
const INTEL: Terms = &[(Varying, 1.0), (Uniform, 0.06), (Scalar, 0.06), (Working, 0.7)];
/// Nor can its range be measured. This is about AMD's, and the model widens it.
const INTEL_RANGE: [f32; 2] = [0.8, 1.3];
const MAX_INTEL_BASE: u8 = 16;
/// Under any likely weights, a point below this share of the peak under the guessed ones is not the peak.
const NEAR_PEAK: f32 = 0.7;

/// The share of the kernels, by weight, that a range holds, before its ends are rounded to whole registers.
const COVERAGE: f64 = 0.85;
/// An error beyond this counts less and less: it comes from a choice that we missed, which no weight mends.
const OUTLIER: f64 = 0.3;
/// A live value takes about a register. A fit to mostly small kernels would trade some of that for other terms.
const MIN_VARYING_WEIGHT: f64 = 0.9;
const STEPS: usize = 20;
/// An error below this counts as its square, which keeps the steps finite.
const SMOOTHING: f64 = 0.05;
const PROBE: f64 = 0.01;

struct Observation<'a> {
    points: &'a Points,
    count: f64,
    weight: f64,
}

struct Problem<'a> {
    terms: Terms,
    /// Whether [`Formula::spare`] applies.
    is_vector: bool,
    /// The count stops here, however much is live.
    most: u64,
    observations: Vec<Observation<'a>>,
}

fn guessed(terms: Terms) -> Formula {
    let weights = terms.iter().map(|&(term, weight)| (term, weight as f32)).collect();
    Formula { weights, scheduling: 0.8, spare: 0.0, ranges: [INTEL_RANGE; 2] }
}

/// The points that can be the peak of the vector registers, and of the scalar ones. No weight is negative, so a point
/// that another matches in every term is never needed.
pub fn candidates(all: &Points) -> [Points; 2] {
    [VECTOR, SCALAR].map(|terms| {
        let evaluate = guessed(terms).evaluator();
        let covers = |a: &Point, b: &Point| terms.iter().all(|&(term, _)| a[term as usize] >= b[term as usize]);
        let prune = |points: &[Point]| {
            let (least, mut kept) = (NEAR_PEAK * points.iter().map(&evaluate).fold(0.0, f32::max), Vec::new());
            for point in points.iter().filter(|point| evaluate(point) >= least) {
                if !kept.iter().any(|other| covers(other, point)) {
                    kept.retain(|other| !covers(point, other));
                    kept.push(*point);
                }
            }
            kept
        };
        Points { as_written: prune(&all.as_written), scheduled: prune(&all.scheduled), ..*all }
    })
}

pub fn calibrate(samples: &[&Sample], profile: &Profile) -> Calibration {
    if profile.driver.is_intel() {
        return Calibration { vector: for_sub_group_sizes(samples, profile), scalar: None };
    }
    let registers = profile.registers_at(profile.sub_groups.size).expect("these models have a register file");
    let mut sizes = BTreeMap::new();
    samples.iter().for_each(|sample| *sizes.entry(&sample.project).or_insert(0.0_f64) += 1.0);
    let solve = |is_vector: bool, most: u64| {
        let observations = samples.iter().filter_map(|&Sample { project, candidates, answer, .. }| {
            let count = if is_vector { answer.vector } else { answer.scalar.filter(|&count| count > 0)? };
            // A project counts as the root of its size, so that the largest does not decide alone.
            let weight = sizes[project].sqrt().recip();
            Some(Observation { points: &candidates[usize::from(!is_vector)], count: count as f64, weight })
        });
        Problem {
            terms: if is_vector { VECTOR } else { SCALAR },
            is_vector,
            most,
            observations: observations.collect(),
        }
        .solve()
    };
    Calibration { vector: solve(true, registers.max), scalar: registers.scalar_max.map(|most| solve(false, most)) }
}

/// Finds the registers that Intel's compiler reserves: the number that gives the most kernels their sub-group size.
fn for_sub_group_sizes(samples: &[&Sample], profile: &Profile) -> Formula {
    let (mut formula, sizes) = (guessed(INTEL), &profile.sub_groups.sizes);
    let limits: Vec<u64> = sizes.iter().map(|&size| profile.registers_at(size).map_or(0, |it| it.max)).collect();
    let live: Vec<f32> = samples.iter().map(|sample| formula.count(&sample.candidates[0])).collect();
    let right = |&base: &u8| {
        let is_right = |(sample, live): &(&&Sample, &f32)| {
            let needed = (f32::from(base) + **live).round() as u64;
            let fits =
                |(size, limit): &(&u64, &u64)| needed <= **limit && **size <= sample.widest_sub_group.unwrap_or(**size);
            let size = sizes.iter().zip(&limits).rfind(fits).map_or(sizes[0], |(size, _)| *size);
            Some(size) == sample.answer.sub_group_size
        };
        samples.iter().zip(&live).filter(is_right).count()
    };
    formula.weights.extend((0..=MAX_INTEL_BASE).max_by_key(right).map(|base| (Base, f32::from(base))));
    formula
}

fn two_decimals(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// The factors between which [`COVERAGE`] of the true counts lie, given the logarithm of each truth over its estimate,
/// and its weight. As much is left out above as below.
fn central_range(mut errors: Vec<(f64, f64)>) -> [f32; 2] {
    errors.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = errors.iter().map(|(_, weight)| weight).sum();
    [(1.0 - COVERAGE) / 2.0, (1.0 + COVERAGE) / 2.0].map(|share| {
        let mut below = 0.0;
        let end = errors.iter().find(|(_, weight)| {
            below += weight;
            below >= share * total
        });
        two_decimals(end.expect("each class has kernels").0.exp()) as f32
    })
}

impl Problem<'_> {
    /// The parameters are the terms' weights, and then the formula's other two.
    fn formula(&self, parameters: &[f64]) -> Formula {
        let weights = self.terms.iter().zip(parameters).map(|(&(term, _), &weight)| (term, weight as f32)).collect();
        Formula {
            weights,
            scheduling: parameters[self.terms.len()].min(1.0) as f32,
            spare: if self.is_vector { parameters[self.terms.len() + 1] as f32 } else { 0.0 },
            ranges: [[1.0; 2]; 2],
        }
    }

    /// The logarithm of each true count over its estimate.
    fn errors(&self, parameters: &[f64]) -> Vec<f64> {
        let formula = self.formula(parameters);
        let estimate = |points| f64::from(formula.count(points).min(self.most as f32));
        self.observations.iter().map(|it| (it.count / estimate(it.points)).ln()).collect()
    }

    fn least(&self, index: usize) -> f64 {
        if self.terms.get(index).is_some_and(|&(term, _)| term == Varying) { MIN_VARYING_WEIGHT } else { 0.0 }
    }

    fn loss(&self, errors: &[f64]) -> f64 {
        self.observations
            .iter()
            .zip(errors)
            .map(|(it, error)| it.weight * (error.hypot(SMOOTHING) / OUTLIER).ln_1p())
            .sum()
    }

    fn solve(&self) -> Formula {
        let mut parameters: Vec<f64> = self.terms.iter().map(|&(_, guess)| guess).chain([0.8, 0.2]).collect();
        let (mut errors, mut damping) = (self.errors(&parameters), 0.1);
        for _ in 0..STEPS {
            let step = self.step(&parameters, &errors, damping);
            let tried: Vec<f64> =
                step.iter().enumerate().map(|(at, change)| (parameters[at] + change).max(self.least(at))).collect();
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
            central_range(
                self.observations
                    .iter()
                    .zip(&errors)
                    .filter(is_member)
                    .map(|(it, error)| (*error, it.weight))
                    .collect(),
            )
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
            // A weight that is at its least and is pushed lower stays out of the step.
            let is_held = parameters[index] == self.least(index) && product(row, errors) < 0.0;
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
