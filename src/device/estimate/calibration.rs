//! The constants that turn live values into one compiler's register count. `examples/fit_estimate` writes them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use clscope_base::json;
use serde::{Deserialize, Serialize};

use super::tally::{Point, TERM_COUNT, Term};

/// About a quarter of real kernels take more registers than this.
const LARGE_COUNT: f32 = 22.0;
/// A compiler finds no use for more spare registers than this.
const MAX_SPARE: f32 = 32.0;

static FITTED: LazyLock<BTreeMap<String, Calibration>> =
    LazyLock::new(|| json::embedded(include_str!("calibration.json")));

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub vector: Formula,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scalar: Option<Formula>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula {
    pub weights: BTreeMap<Term, f32>,
    /// How far the count goes from the peak of the code as written to its peak once scheduled.
    pub scheduling: f32,
    /// The share of the spare registers that a compiler takes, as they cost no occupancy.
    pub spare: f32,
    /// The ends of the range as multiples of the estimate, for each [`Formula::class_of`].
    pub ranges: [[f32; 2]; 2],
}

/// The terms at each node, in both orders of the code.
#[derive(Clone, Debug, Default)]
pub struct Points {
    pub as_written: Vec<Point>,
    pub scheduled: Vec<Point>,
    /// The registers that the scheduler aimed to stay within.
    pub limit: u64,
    /// The fewest that the kernel can have, however little is live.
    pub least: u64,
}

impl Formula {
    /// Large counts depend more on a compiler's choices, so they have a range of their own.
    pub fn class_of(estimate: f32) -> usize {
        usize::from(estimate > LARGE_COUNT)
    }

    /// A function that gives the registers in use at a point.
    pub fn evaluator(&self) -> impl Fn(&Point) -> f32 + use<> {
        let mut weights = [0.0; TERM_COUNT];
        self.weights.iter().for_each(|(&term, &weight)| weights[term as usize] = weight);
        move |point| weights.iter().zip(point).map(|(weight, count)| weight * count).sum()
    }

    /// The registers of the whole kernel.
    pub fn count(&self, points: &Points) -> f32 {
        let evaluate = self.evaluator();
        let peak = |points: &[Point]| points.iter().map(&evaluate).fold(0.0, f32::max);
        let (as_written, scheduled) = (peak(&points.as_written), peak(&points.scheduled));
        let spare = (points.limit as f32 - scheduled).min(scheduled / 2.0).clamp(0.0, MAX_SPARE);
        (as_written + self.scheduling * (scheduled - as_written) + self.spare * spare).max(points.least.max(1) as f32)
    }
}

impl Calibration {
    /// `target` is a [`super::Backend::target`].
    pub fn of(target: &str) -> &'static Self {
        &FITTED[target]
    }
}
