//! Forecasts how long a launch will take, so that the GPU is never handed much work at once.
//!
//! WebGPU cannot stop what has been submitted, and the system resets a GPU that is busy for seconds. A kernel without
//! loops starts with a guess from its length. One with loops has no forecast until it has been timed. The times are
//! the host's, from a submission to its results, so they err on the long side.

use std::hash::Hasher;
use std::sync::{Arc, Weak};

use rustc_hash::{FxHashMap, FxHasher};

use super::printf::MAX_RECORD_BYTES;
use clscope_backend::Dispatch;
use clscope_compiler::Compilation;
use clscope_compiler::analysis::Workload;

/// The most work to have on the GPU at one time, in nanoseconds.
pub const SLICE_NS: f64 = 250e6;
/// Fewer work-items leave any GPU partly idle, so a smaller slice would end no sooner.
pub const LEAST_ITEMS: f64 = 16_384.0;
/// The guess for one instruction of one work-item, which suits a slow integrated GPU.
const INSTRUCTION_NS: f64 = 0.05;
/// A batch raises its launches' forecasts only if it took longer than this. Otherwise it may only have waited for
/// earlier batches.
const OVERDUE_NS: f64 = 4.0 * SLICE_NS;

/// A kernel's record is cleared once it has this many timings.
const MAX_TIMES: usize = 4096;

/// A compilation's address, which the record's `Weak` keeps from being reused, and a kernel's index.
type KernelKey = (usize, usize);
/// A kernel, and the [`magnitudes`] of its arguments.
type Key = (KernelKey, u64);

/// What is known of one kernel.
struct Record {
    compilation: Weak<Compilation>,
    workload: Workload,
    /// The time for each work-item, by [`magnitudes`].
    item_ns: FxHashMap<u64, f64>,
}

#[derive(Clone, Copy)]
pub struct Forecast {
    key: Key,
    pub items: f64,
    /// The time for each work-item, if anything tells it.
    pub item_ns: Option<f64>,
    /// The most bytes that the launch's calls of `printf` can write. `u64::MAX` if one is in a loop.
    pub printf_bytes: u64,
    /// Whether the shader must be able to run in slices. This does not depend on timings, so one pipeline serves all
    /// such launches.
    pub can_be_sliced: bool,
}

impl Forecast {
    /// An unknown launch counts as a full slice, so that nothing is put behind it.
    fn nanoseconds(&self) -> f64 {
        self.item_ns.map_or(SLICE_NS, |item_ns| item_ns * self.items)
    }

    pub fn may_be_long(&self) -> bool {
        self.nanoseconds() >= SLICE_NS
    }
}

/// The forecasts of a batch's launches.
#[derive(Default)]
pub struct BatchLoad {
    pub nanoseconds: f64,
    launches: FxHashMap<Key, Forecast>,
}

impl BatchLoad {
    pub fn add(&mut self, forecast: Forecast) {
        self.nanoseconds += forecast.nanoseconds();
        self.launches.insert(forecast.key, forecast);
    }
}

#[derive(Default)]
pub struct Forecaster(FxHashMap<KernelKey, Record>);

impl Forecaster {
    pub fn forecast(&mut self, dispatch: &Dispatch) -> Forecast {
        let key = (Arc::as_ptr(&dispatch.compilation).addr(), dispatch.kernel);
        if !self.0.contains_key(&key) {
            self.0.retain(|_, record| record.compilation.strong_count() > 0);
        }
        let record = self.0.entry(key).or_insert_with(|| Record::new(dispatch));
        let Workload { instructions, printf_words } = record.workload;
        let sizes = if instructions == Workload::UNBOUNDED { magnitudes(dispatch) } else { 0 };
        let items = dispatch.range.global.iter().map(|&size| size as f64).product::<f64>();
        let printf_bytes = printf_words.saturating_mul(4).saturating_mul(items as u64);
        let is_heavy = items * instructions as f64 * INSTRUCTION_NS >= SLICE_NS || printf_words > 0;
        Forecast {
            key: (key, sizes),
            items,
            item_ns: record.item_ns.get(&sizes).copied(),
            printf_bytes,
            can_be_sliced: (is_heavy && items >= 2.0 * LEAST_ITEMS) || printf_bytes > MAX_RECORD_BYTES,
        }
    }

    /// Scales the forecasts of a batch's launches so that they add up to the `elapsed` nanoseconds. If a launch had no
    /// forecast, it is given the whole time instead.
    pub fn learn_from_batch(&mut self, load: &BatchLoad, elapsed: f64) {
        let unknown = load.launches.values().find(|forecast| forecast.item_ns.is_none());
        if let Some(forecast) = unknown {
            self.learn(forecast, elapsed);
        } else if elapsed < load.nanoseconds || elapsed > OVERDUE_NS {
            for forecast in load.launches.values() {
                self.learn(forecast, forecast.nanoseconds() * elapsed / load.nanoseconds);
            }
        }
    }

    /// Notes the time of a launch, unless something newer has been learnt since its forecast.
    pub fn learn(&mut self, forecast: &Forecast, nanoseconds: f64) {
        let (kernel, sizes) = forecast.key;
        if let Some(Record { item_ns, .. }) = self.0.get_mut(&kernel)
            && item_ns.get(&sizes).copied() == forecast.item_ns
        {
            if item_ns.len() >= MAX_TIMES {
                item_ns.clear();
            }
            // A coarse clock can read 0, which no later proportion could raise.
            item_ns.insert(sizes, nanoseconds.max(1.0) / forecast.items);
        }
    }
}

impl Record {
    fn new(dispatch: &Dispatch) -> Self {
        let workload = Workload::of(dispatch.module(), dispatch.kernel);
        let is_bounded = workload.instructions != Workload::UNBOUNDED;
        let guess = is_bounded.then_some((0, workload.instructions.max(1) as f64 * INSTRUCTION_NS));
        Self { compilation: Arc::downgrade(&dispatch.compilation), workload, item_ns: guess.into_iter().collect() }
    }
}

/// A hash of each integer argument's size, to within a factor of four. Any of them may be a loop's bound, so a timing
/// holds only for the same hash.
fn magnitudes(dispatch: &Dispatch) -> u64 {
    let mut hasher = FxHasher::default();
    dispatch.integer_arguments().flatten().for_each(|bits| hasher.write_u32(bits.leading_zeros() / 2));
    hasher.finish()
}
