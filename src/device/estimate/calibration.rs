//! The constants that turn live values into one compiler's register count. `examples/fit_estimate` writes them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::tally::{FIRST_OPTIONAL, Point, TERM_COUNT, Term};
use crate::Driver;
use crate::usage::Conditions;

/// The factor that widens the range, each way, on a target that is only related to one that was fitted.
const RELATED_TARGET_UNCERTAINTY: f32 = 1.15;
/// The factor where we have no compiler to compare with.
pub const UNCHECKED_UNCERTAINTY: f32 = 1.6;

/// About a quarter of real kernels take more registers than this.
const LARGE_COUNT: f32 = 22.0;

static FITTED: LazyLock<BTreeMap<String, Calibration>> =
    LazyLock::new(|| serde_json::from_str(include_str!("calibration.json")).expect("a test reads the constants"));

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub vector: Formula,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scalar: Option<Formula>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula {
    pub weights: BTreeMap<Term, f32>,
    /// A compiler lets its scheduler use this multiple of the registers that the code needs, even above the goal.
    pub headroom: f32,
    /// The share of what the scheduler would like beyond that limit, which the compiler takes anyway.
    pub excess: f32,
    /// The ends of the range as multiples of the estimate, for each [`Formula::class_of`].
    pub ranges: [[f32; 2]; 2],
}

impl Formula {
    /// Large counts depend more on a compiler's choices, so they have a range of their own.
    pub fn class_of(estimate: f32) -> usize {
        usize::from(estimate > LARGE_COUNT)
    }

    /// A function that gives the registers in use at a point. `goal` is the count up to which registers cost no
    /// occupancy, so that the scheduler takes all that it likes.
    pub fn evaluator(&self, goal: u64) -> impl Fn(&Point) -> f32 + use<> {
        let (mut weights, headroom, excess) = ([0.0; TERM_COUNT], self.headroom, self.excess);
        self.weights.iter().for_each(|(&term, &weight)| weights[term as usize] = weight);
        move |point| {
            let sum = |terms: std::ops::Range<usize>| terms.map(|term| weights[term] * point[term]).sum::<f32>();
            let needed = sum(0..FIRST_OPTIONAL);
            let (wanted, free) = (needed + sum(FIRST_OPTIONAL..TERM_COUNT), (headroom * needed).max(goal as f32));
            (wanted.min(free) + excess * (wanted - free).clamp(0.0, free)).max(1.0)
        }
    }
}

impl Calibration {
    /// The calibration of the nearest target that was fitted, and the factor by which to widen its range.
    pub fn nearest(conditions: &Conditions) -> (&'static Self, f32) {
        let architecture = conditions.architecture.unwrap_or_default();
        let generation = |prefix: &str| architecture.starts_with(prefix);
        let capability = architecture.strip_prefix("sm_").and_then(|number| number.parse::<u32>().ok());
        let (target, uncertainty) = match conditions.driver {
            Driver::Rocm if generation("gfx12") => ("gfx1201", RELATED_TARGET_UNCERTAINTY),
            Driver::Rocm if generation("gfx11") => ("gfx1100", RELATED_TARGET_UNCERTAINTY),
            Driver::Rocm if generation("gfx10") => ("gfx1030", RELATED_TARGET_UNCERTAINTY),
            Driver::Rocm if generation("gfx90a") || generation("gfx94") || generation("gfx95") => {
                ("gfx90a", RELATED_TARGET_UNCERTAINTY)
            }
            Driver::Rocm if generation("gfx8") => ("gfx803", RELATED_TARGET_UNCERTAINTY),
            Driver::Rocm => ("gfx906", RELATED_TARGET_UNCERTAINTY),
            Driver::Nvidia if capability >= Some(90) => ("sm_90", RELATED_TARGET_UNCERTAINTY),
            Driver::Nvidia => ("sm_86", RELATED_TARGET_UNCERTAINTY),
            _ => ("gfx1030", UNCHECKED_UNCERTAINTY),
        };
        let is_other_wave_size = generation("gfx1") && conditions.sub_group_size != 32;
        (&FITTED[target], if target == architecture && !is_other_wave_size { 1.0 } else { uncertainty })
    }
}
