//! Cuts a long loop short. Two iterations show each counter's step, and so when each work-item will leave. Then a few
//! *windows* of iterations, spread over the rest, stand for all: between them the counters jump ahead.
//!
//! ```text
//! iteration   0 1 . . . . w 7 8 . . . . . . . . w 18 19 . . . .      w warms the cache, and counts once
//! ```

use crate::code::Loop;
use clscope_backend::simulator::sample::Sampler;
use clscope_compiler::ir::{Comparison, Type};

/// The steps that one outermost loop may take. An inner one gets this share of its parent's.
const ALLOWANCE: f64 = 150_000.0;
const INNER_SHARE: f64 = 0.2;
/// It may take this many times more to see a whole period, or to leave no state wrong.
const EXTRA_ALLOWANCE: f64 = 6.0;
const MAX_WINDOWS: u64 = 4;
const MAX_WINDOW: u64 = 8;
/// Gaps keep the phase of any walk through memory whose period divides this.
const PHASES: u64 = MAX_WINDOWS * MAX_WINDOW;
/// A loop that data can end runs for this many steps, before it is taken to reach its bound.
const PATIENCE: u64 = 8_000_000;
/// Or until no work-item has left for half of at least this many iterations, if the bound is within this many times more.
const QUIET_ITERATIONS: u64 = 64;
const QUIET_REACH: u64 = 32;

/// The windows of a loop, and the iterations in each. The first choice holds for every group, so that groups sample
/// the same iterations and their footprints can be compared.
#[derive(Clone, Copy)]
struct Shape {
    windows: u64,
    length: u64,
}

struct Plan {
    shape: Shape,
    /// The iterations still to skip, and those to skip between two windows.
    to_skip: u64,
    gap: u64,
    /// How many iterations have been run under this plan.
    position: u64,
    weight: f64,
}

/// What a skip has assumed.
pub enum Assumption {
    /// That data will not end the loop. This share of its iterations had been seen.
    ReachesBound(f64),
    StateIsUnimportant,
}

#[derive(Default)]
pub struct Progress {
    shape: Option<Shape>,
    /// The index of the iteration that starts next.
    next: u64,
    /// By counter and work-item: its first value, and from the second iteration on, its step.
    steps: Vec<Vec<u64>>,
    /// By test and work-item: `a - b` in the first two iterations.
    differences: Vec<Vec<[Option<i64>; 2]>>,
    /// By work-item, the iteration in which a test will change its outcome.
    ends: Vec<Option<u64>>,
    plan: Option<Plan>,
    /// The sampler's steps when the loop was entered, and when this iteration started.
    entered_at: u64,
    started_at: u64,
    /// The footprint's clock when the last window started, and the iterations since.
    window_start: (f64, u64),
    /// How many work-items were active at the last iteration that is a power of two.
    active: usize,
    pub assumption: Option<Assumption>,
}

impl Progress {
    pub fn enter(&mut self, shape: &Loop, sampler: &Sampler, work_items: usize) {
        (self.next, self.plan, self.entered_at) = (0, None, sampler.steps);
        self.differences.resize(shape.tests.len(), Vec::new());
        for row in &mut self.differences {
            row.clear();
            row.resize(work_items, [None; 2]);
        }
    }

    pub fn iterations(&self) -> u64 {
        self.next
    }

    pub fn test(&mut self, of_loop: &Loop, index: usize, sampler: &Sampler) {
        let (iteration @ 0..=1, (comparison, ty)) = (self.next - 1, of_loop.tests[index]) else { return };
        let is_unsigned = matches!(comparison, Comparison::ULt | Comparison::ULe);
        let number = |bits: u64| if is_unsigned { bits as i64 } else { ty.sign_extend(bits) };
        let (a, b) = (sampler.operand(0), sampler.operand(1));
        for lane in sampler.active().iter().map(|&lane| usize::from(lane)) {
            let difference = number(a[lane].get()).wrapping_sub(number(b[lane].get()));
            self.differences[index][lane][iteration as usize] = Some(difference);
        }
    }

    /// Starts an iteration, perhaps a later one than was due. Returns how many it stands for. `clock` is the footprint's.
    pub fn iterate(&mut self, of_loop: &Loop, sampler: &Sampler, clock: &mut f64) -> f64 {
        let cost = (sampler.steps - std::mem::replace(&mut self.started_at, sampler.steps)) as f64;
        match self.next {
            _ if of_loop.tests.is_empty() => {}
            0 | 1 => self.note_counters(of_loop, sampler),
            2 => self.find_ends(of_loop, sampler),
            _ => {}
        }
        if self.next == 1 {
            self.window_start = (*clock, 0);
        }
        if self.plan.is_none()
            && self.next >= 2
            && !of_loop.tests.is_empty()
            && (self.next.is_power_of_two() || sampler.steps - self.entered_at > PATIENCE)
        {
            self.plan = self.plan(of_loop, sampler, cost);
        }
        let weight = self.follow_plan(of_loop, sampler, clock);
        self.next += 1;
        self.window_start.1 += 1;
        weight
    }

    fn note_counters(&mut self, of_loop: &Loop, sampler: &Sampler) {
        self.steps.resize(of_loop.counters.len(), Vec::new());
        for (index, row) in self.steps.iter_mut().enumerate() {
            let values = sampler.operand(index);
            row.resize(values.len(), 0);
            row.iter_mut()
                .zip(values)
                .for_each(|(it, value)| *it = value.get().wrapping_sub(if self.next == 0 { 0 } else { *it }));
        }
    }

    fn find_ends(&mut self, of_loop: &Loop, sampler: &Sampler) {
        self.ends.resize(self.differences[0].len(), None);
        for lane in sampler.active().iter().map(|&lane| usize::from(lane)) {
            let tests = of_loop.tests.iter().zip(&self.differences);
            self.ends[lane] = tests.filter_map(|(&(comparison, _), row)| turning_point(comparison, row[lane])).min();
        }
    }

    fn plan(&mut self, of_loop: &Loop, sampler: &Sampler, cost: f64) -> Option<Plan> {
        let mut ends = sampler.active().iter().map(|&lane| self.ends[usize::from(lane)]);
        let left = ends.try_fold(0, |last, end| Some(end?.max(last)))?.checked_sub(self.next)?;
        let is_quiet =
            std::mem::replace(&mut self.active, sampler.active().len()) == self.active && self.next >= QUIET_ITERATIONS;
        let affordable = ALLOWANCE * INNER_SHARE.powi(of_loop.depth as i32) / cost.max(1.0);
        let shape = *self.shape.get_or_insert_with(|| {
            let wanted = (EXTRA_ALLOWANCE * affordable).min(of_loop.period as f64).max(affordable) as u64;
            let measured = 1 << wanted.clamp(1, PHASES).ilog2();
            let length = measured.min(of_loop.period.next_power_of_two().max(measured / MAX_WINDOWS)).min(MAX_WINDOW);
            Shape { windows: measured / length, length }
        });
        let to_skip = left.checked_sub(shape.windows * (shape.length + 1)).filter(|&count| count > 1)?;
        if of_loop.depends_on_data && !(is_quiet && left <= QUIET_REACH * self.next) {
            if sampler.steps - self.entered_at <= PATIENCE {
                return None;
            }
            self.assumption = Some(Assumption::ReachesBound(self.next as f64 / (self.next + left) as f64));
        } else if of_loop.leaves_state || of_loop.depends_on_data {
            if left as f64 <= EXTRA_ALLOWANCE * affordable {
                return None;
            }
            self.assumption = Some(Assumption::StateIsUnimportant);
        }
        let even = to_skip / shape.windows;
        let gap = ((even + 1) / PHASES * PHASES).checked_sub(1).unwrap_or(even);
        let weight = 1.0 + to_skip as f64 / (shape.windows * shape.length) as f64;
        Some(Plan { shape, to_skip, gap, position: 0, weight })
    }

    fn follow_plan(&mut self, of_loop: &Loop, sampler: &Sampler, clock: &mut f64) -> f64 {
        let Some(Plan { shape, to_skip, gap, position, weight }) = &mut self.plan else { return 1.0 };
        let (window, within) = (*position / (shape.length + 1), *position % (shape.length + 1));
        *position += 1;
        if within == 1 {
            self.window_start = (*clock, 0);
        }
        let count = match window {
            _ if window >= shape.windows && within > 0 || window > shape.windows => return 1.0,
            _ if within > 0 => return *weight,
            0 => (*to_skip - *gap * (shape.windows - 1)) / 2,
            _ if window == shape.windows => *to_skip,
            _ => *gap,
        };
        *to_skip -= count;
        *clock += count as f64 * (*clock - self.window_start.0) / self.window_start.1.max(1) as f64;
        for (index, (ty, steps)) in of_loop.counters.iter().zip(&self.steps).enumerate() {
            let (values, mask) = (sampler.operand(index), Type::mask(*ty));
            for lane in sampler.active().iter().map(|&lane| usize::from(lane)) {
                // A work-item that would have left in the gap stops at its end, and leaves next.
                let own = count.min(self.ends[lane].unwrap_or(0).saturating_sub(self.next));
                values[lane].set(values[lane].get().wrapping_add(steps[lane].wrapping_mul(own)) & mask);
            }
        }
        self.next += count;
        1.0
    }
}

/// The first iteration in which a comparison gives another result than in iteration 1, from `a - b` in iterations 0 and 1.
fn turning_point(comparison: Comparison, [first, second]: [Option<i64>; 2]) -> Option<u64> {
    let (difference, slope) = (i128::from(second?), i128::from(second?) - i128::from(first?));
    let below = difference - i128::from(matches!(comparison, Comparison::SLe | Comparison::ULe));
    let more = match comparison {
        _ if slope == 0 => return None,
        Comparison::Eq | Comparison::Ne => Some(-difference / slope).filter(|_| difference % slope == 0)?,
        _ if below < 0 && slope > 0 => (slope - 1 - below) / slope,
        _ if below >= 0 && slope < 0 => below / -slope + 1,
        _ => return None,
    };
    u64::try_from(more).ok().filter(|&more| more > 0)?.checked_add(1)
}
