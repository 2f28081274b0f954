//! Counts what a dispatch does by running a few of its work-groups.
//!
//! `choice` picks the groups, and `group` runs one. `skipping` keeps its loops short, `requests` looks at each wave's
//! addresses, and `footprint` remembers the lines that it has touched. This module weighs the groups together.

mod choice;
mod footprint;
mod group;
mod requests;
mod skipping;

use rustc_hash::FxHashMap;

use self::choice::Strata;
use self::group::{Runner, Tally};
use crate::architecture::Architecture;
use crate::code::Code;
use crate::counts::*;
use clscope_backend::simulator::sample::Sampler;
use clscope_backend::{Failure, MemoryId, NdRange};
use clscope_compiler::source::Span;

/// Once sampling has taken this many steps, it runs only the groups that it cannot do without.
const BUDGET: u64 = 6_000_000;
/// Groups that seem alike are sampled up to this many steps or groups, in case a few are not.
const CHEAP_STEPS: u64 = 600_000;
const CHEAP_GROUPS: usize = 48;
/// Groups that differ are sampled until their mean is this sure, or up to these limits.
const WANTED_ERROR: f64 = 0.03;
const UNEVEN_STEPS: u64 = 30_000_000;
const MAX_GROUPS: usize = 400;
/// A first group with this many times the mean work is taken as a sign of a guard.
const OUTLYING_WORK: f64 = 8.0;
/// The groups whose footprints are kept and compared.
const COMPARED_GROUPS: usize = 8;

/// What makes the counts less sure than usual.
#[derive(Default)]
pub struct Doubts {
    /// The standard error of the groups' mean work, over that mean.
    pub sampling_error: f64,
    /// Loops that were taken to reach their bounds, each with the share of its iterations that were seen.
    pub unfinished_loops: Vec<(Span, f64)>,
    /// Whether a skipped iteration could have changed later branches or addresses.
    pub has_stale_state: bool,
    pub out_of_bounds: Option<Span>,
}

pub struct Sampled {
    pub counts: Counts,
    pub doubts: Doubts,
    pub written: Vec<MemoryId>,
}

struct Sample {
    group: [u64; 3],
    stratum: usize,
    tally: Tally,
}

/// Fills in all of `counts` that depends on running. It comes with the group's size and residency.
pub fn sample(
    code: &Code,
    sampler: Sampler,
    range: NdRange,
    hardware: Hardware,
    mut counts: Counts,
) -> Result<Sampled, Failure> {
    let (mut runner, mut strata) = (Runner::new(code, sampler, range, hardware), Strata::of(range.groups()));
    let mut samples = draw(&mut runner, &mut strata)?;
    if let Some(corner) = busy_corner(&mut runner, range.groups(), &samples, strata.mean_work())? {
        strata = Strata::with_corner(range.groups(), corner);
        samples = draw(&mut runner, &mut strata)?;
    }

    counts.segments.clone_from(&code.segments);
    counts.accesses.clone_from(&runner.accesses);
    counts.streams = vec![Stream::default(); runner.streams.len()];
    for Sample { stratum, tally, .. } in &samples {
        tally.add_to(&mut counts, strata.weight_of_sample(*stratum));
    }
    let mean_work = strata.mean_work();
    counts.imbalance = samples.iter().map(|it| it.tally.work / mean_work.max(1.0)).fold(1.0, f64::max);
    counts.hottest_line = counts.groups() * hottest_line(&samples, &strata);
    for (index, stream) in counts.streams.iter_mut().enumerate() {
        let reached = samples.iter().filter_map(|it| it.tally.footprint.reach(index));
        let reached = reached.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
        // Groups and iterations that were not sampled reach further.
        stream.extent = (2.0 * (reached.end - reached.start) as f64).min(runner.streams[index].bytes as f64);
    }
    compare_groups(&samples, &mut runner, hardware, &mut counts)?;
    counts.accesses.retain(|access| access.traffic.requests > 0.0);

    let is_written = |&(index, _): &(usize, _)| counts.streams[index].written.bytes > 0.0;
    let written = runner.streams.iter().enumerate().filter(is_written).filter_map(|(_, it)| it.memory).collect();
    Ok(Sampled { counts, written, doubts: Doubts { sampling_error: strata.error(), ..runner.doubts } })
}

/// Runs groups until their mean is sure enough.
fn draw(runner: &mut Runner, strata: &mut Strata) -> Result<Vec<Sample>, Failure> {
    let earlier_steps = runner.steps();
    let mut samples: Vec<Sample> = Vec::new();
    loop {
        let (steps, is_unsure) = (runner.steps() - earlier_steps, strata.error() > WANTED_ERROR);
        let wants_more = samples.len() < 2
            || steps < BUDGET && (samples.len() < 5 || strata.has_unsampled())
            || steps < CHEAP_STEPS && samples.len() < CHEAP_GROUPS
            || is_unsure && steps < UNEVEN_STEPS && samples.len() < MAX_GROUPS;
        let Some((stratum, group)) = strata.next().filter(|_| wants_more) else { break };
        let mut tally = runner.run(group)?;
        strata.record(stratum, tally.work);
        if samples.len() >= COMPARED_GROUPS {
            tally.footprint.forget_lines();
        }
        samples.push(Sample { group, stratum, tally });
    }
    Ok(samples)
}

/// A guard such as `i < n` may leave all but the first groups of a range idle, and evenly spread samples then miss those.
/// If the first group is far busier than the mean, this finds about how many are like it along each axis.
fn busy_corner(
    runner: &mut Runner,
    grid: [u64; 3],
    samples: &[Sample],
    mean_work: f64,
) -> Result<Option<[u64; 3]>, Failure> {
    let is_outlier = |it: &&Sample| it.group == [0; 3] && it.tally.work > OUTLYING_WORK * mean_work;
    let Some(first) = samples.iter().find(is_outlier) else { return Ok(None) };
    let mut corner = grid;
    for (axis, idle) in corner.iter_mut().enumerate() {
        let mut busy = 0;
        // To within a thirty-second, since each busy group is costly to run.
        while *idle - busy > 1 + busy / 32 {
            let mut group = [0; 3];
            group[axis] = busy.midpoint(*idle);
            if runner.run(group)?.work > first.tally.work / 2.0 { busy = group[axis] } else { *idle = group[axis] }
        }
    }
    Ok((corner != [1; 3]).then_some(corner))
}

/// What the counts depend on, of the device.
#[derive(Clone, Copy)]
pub struct Hardware<'a> {
    pub architecture: &'a Architecture,
    pub wave_size: usize,
    pub banks: usize,
    /// The lines that a unit's cache holds for one group.
    pub cached_lines: f64,
    pub l2_bytes: f64,
}

/// The turns of an average group's atomics on the busiest line that many groups use.
fn hottest_line(samples: &[Sample], strata: &Strata) -> f64 {
    let mut lines: FxHashMap<u64, (usize, f64)> = FxHashMap::default();
    for Sample { stratum, tally, .. } in samples {
        for (&line, turns) in &tally.footprint.atomics {
            let (groups, sum) = lines.entry(line).or_default();
            (*groups, *sum) = (*groups + 1, *sum + turns * strata.weight_of_sample(*stratum));
        }
    }
    let having = samples.iter().filter(|it| !it.tally.footprint.atomics.is_empty()).count();
    lines.values().filter(|(groups, _)| 2 * groups > having).map(|it| it.1).fold(0.0, f64::max)
}

/// Finds how much of what a group reads, others read too.
fn compare_groups(
    samples: &[Sample],
    runner: &mut Runner,
    hardware: Hardware,
    counts: &mut Counts,
) -> Result<(), Failure> {
    let compared = &samples[..samples.len().min(COMPARED_GROUPS)];
    let busiest =
        compared.iter().fold(&samples[0], |most, it| if it.tally.work > 1.5 * most.tally.work { it } else { most });
    let (own, grid) = (&busiest.tally.footprint, counts.grid.map(|size| size as u64));
    let is_distant = |other: &&Sample| (0..3).all(|axis| grid[axis] == 1 || other.group[axis] != busiest.group[axis]);
    if let Some(distant) = compared.iter().filter(is_distant).find(|it| it.group != busiest.group) {
        let shares = own.shares([Some(&distant.tally.footprint), None, None], counts.streams.len());
        counts.streams.iter_mut().zip(shares).for_each(|(stream, shares)| stream.common = shares[1]);
    }

    // Which groups share a line matters only if the line can leave the cache between their uses of it.
    let is_reread = |stream: &Stream| counts.groups() * stream.read.blocks * BLOCK_BYTES > 1.5 * stream.extent;
    let is_large = counts.streams.iter().map(|stream| stream.extent).sum::<f64>() > hardware.l2_bytes / 4.0;
    let mut neighbours = [None, None, None];
    for axis in (0..3).filter(|&axis| grid[axis] > 1 && is_large && counts.streams.iter().any(is_reread)) {
        let mut group = busiest.group;
        group[axis] = if group[axis] > 0 { group[axis] - 1 } else { 1 };
        neighbours[axis] = Some(runner.run(group)?.footprint);
    }
    let shares = own.shares(neighbours.each_ref().map(Option::as_ref), counts.streams.len());
    counts.streams.iter_mut().zip(shares).for_each(|(stream, shares)| stream.shared = shares);
    Ok(())
}
