//! Divides a time among the source's lines, and says in words where it goes.

use crate::counts::*;
use crate::result::{Bound, Cause};
use crate::timing::{RESOURCES, Resource, Timing};

/// The resources share the time by this power of their limits, so that the slowest has most of it.
const DOMINANCE: i32 = 3;

/// In the order of [`Resource`].
const MEANINGS: [(Bound, &str); RESOURCES] = [
    (Bound::Arithmetic, "arithmetic"),
    (Bound::LocalMemory, "local memory and barriers"),
    (Bound::Cache, "requests to the L1 cache"),
    (Bound::Cache, "traffic to the L2 cache"),
    (Bound::Cache, "traffic to the L2 cache"),
    (Bound::Memory, "traffic to global memory"),
    (Bound::Cache, "atomics that wait for each other"),
    (Bound::Launch, "starting the kernel and its work-groups"),
    (Bound::Latency, "waiting for results, with too few waves to hide it"),
];

impl Timing {
    /// The milliseconds that one bound alone would take.
    pub fn limit(&self, bound: Bound) -> f64 {
        let limits = self.limits.iter().zip(MEANINGS).filter(|(_, (of, _))| *of == bound).map(|(limit, _)| *limit);
        limits.fold(0.0, f64::max) + if bound == Bound::Launch { self.launch_ms } else { 0.0 }
    }

    /// For each resource, the milliseconds that one cycle of a row's demand accounts for.
    pub fn prices(&self) -> [f64; RESOURCES] {
        let most = self.limits.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let weights = self.limits.map(|limit| (limit / most).powi(DOMINANCE));
        let per_weight = (self.ms - self.launch_ms) / weights.iter().sum::<f64>();
        std::array::from_fn(|at| {
            per_weight * weights[at] / self.rows.iter().map(|row| row[at]).sum::<f64>().max(f64::MIN_POSITIVE)
        })
    }

    /// A row's milliseconds, and what most of them go to.
    pub fn cost_of(&self, row: usize, prices: [f64; RESOURCES]) -> (f64, &'static str) {
        let mut costs: [f64; RESOURCES] =
            std::array::from_fn(|at| prices[at] * self.rows.get(row).map_or(0.0, |row| row[at]));
        if row == 0 {
            costs[Resource::Dispatch as usize] += self.launch_ms + std::mem::take(&mut costs[Resource::Wait as usize]);
        }
        let most = (0..RESOURCES).fold(0, |most, at| if costs[at] > costs[most] { at } else { most });
        (costs.iter().sum(), MEANINGS[most].1)
    }
}

/// What a cause is, with the figures of one row.
pub fn describe(cause: Cause, counts: &Counts, row: usize, units: f64) -> String {
    let ratio = |is_chosen: &dyn Fn(&Access) -> bool, parts: fn(&Traffic) -> [f64; 2]| {
        let chosen = counts.accesses.iter().filter(|it| it.row == row && is_chosen(it)).map(|it| parts(&it.traffic));
        let worst = chosen.fold([0.0, 1.0], |worst, it| if it[0] - it[1] > worst[0] - worst[1] { it } else { worst });
        (10.0 * worst[0] / worst[1]).round() / 10.0
    };
    match cause {
        Cause::Uncoalesced => {
            let waste =
                ratio(&|it| it.route == Route::Global, |it| [it.sectors, (it.bytes / SECTOR_BYTES).max(it.requests)]);
            format!(
                "uncoalesced: neighbouring work-items are far apart in memory, so it touches {waste} times the bytes that it uses"
            )
        }
        Cause::BankConflicts => {
            let ways = ratio(&|it| matches!(it.route, Route::Local | Route::Constant), |it| [it.turns, it.ideal_turns]);
            format!("bank conflicts: a sub-group's access takes {ways} times as long as it need")
        }
        Cause::Atomics => "atomics: many work-items update the same few addresses, and take turns".to_owned(),
        Cause::Spill => "spills: values that do not fit in registers go through memory".to_owned(),
        Cause::Scratch => "scratch: a private array is in memory, and not in registers".to_owned(),
        Cause::Doubles => "doubles: `float` arithmetic is faster on this device".to_owned(),
        Cause::Divergence => {
            let segments = || counts.segments.iter().filter(|it| it.rows.iter().any(|work| work.row == row));
            let (lanes, waves) =
                segments().fold((0.0, 1e-9), |(lanes, waves), it| (lanes + it.lanes, waves + it.waves));
            format!("divergence: on average {:.0} of a sub-group's {} lanes run it", lanes / waves, counts.wave_size)
        }
        Cause::IdleLanes => {
            format!(
                "idle lanes: a work-group of {} does not fill its sub-groups of {}",
                counts.work_items, counts.wave_size
            )
        }
        Cause::Occupancy => "too few waves: fewer registers or less local memory would let a unit hold more".to_owned(),
        Cause::LocalSize => "too few waves: a unit would hold more at another local size".to_owned(),
        Cause::TooFewGroups => {
            format!(
                "too few waves: the launch has {} work-groups, and the device has room for {}",
                counts.groups(),
                counts.resident * units
            )
        }
    }
}
