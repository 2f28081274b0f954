//! How much of the counted traffic misses each cache.

use crate::counts::*;
use crate::timing::Gpu;

/// The share of reuses that miss, when `distance` bytes have come into a cache of `capacity` meanwhile. Waves drift
/// apart and sets fill unevenly, so it rises gradually.
fn evicted(distance: f64, capacity: f64) -> f64 {
    let cube = (distance / capacity.max(1.0)).powi(3);
    cube / (1.0 + cube)
}

/// The share of accesses that miss, if they fall anywhere in `bytes`.
fn outside(bytes: f64, capacity: f64) -> f64 {
    (1.0 - capacity / bytes.max(1.0)).max(0.0)
}

/// Of an access's sectors, for a group whose lines take `bytes_per_line` of the cache each.
fn evicted_sectors(traffic: &Traffic, bytes_per_line: f64, capacity: f64) -> f64 {
    let bins = traffic.reused.iter().enumerate().filter(|(_, sectors)| **sectors > 0.0);
    bins.map(|(bin, sectors)| sectors * evicted(1.5 * f64::from(1 << bin) * bytes_per_line, capacity)).sum()
}

/// The groups that run at once.
#[derive(Clone, Copy)]
pub struct Crowd {
    pub on_unit: f64,
    pub on_device: f64,
}

/// What a group sends on from its unit's cache.
#[derive(Clone, Copy, Default)]
pub struct Missed {
    pub sectors: f64,
    pub lines: f64,
    pub partial_sectors: f64,
    /// The lines that it must wait for, which includes those that another group is just fetching.
    pub awaited: f64,
}

impl Gpu {
    pub fn l1_capacity(&self, counts: &Counts, resident: f64) -> f64 {
        let local = if self.architecture.is_unified { resident * counts.local_bytes } else { 0.0 };
        self.architecture.l1_share * (self.l1_bytes - local).max(self.l1_bytes / 8.0)
    }
}

pub fn l1_misses(access: &Access, counts: &Counts, gpu: &Gpu, crowd: Crowd) -> Missed {
    let (traffic, capacity) = (&access.traffic, gpu.l1_capacity(counts, crowd.on_unit));
    match (access.route, access.stream) {
        (Route::Local | Route::Constant, _) => Missed::default(),
        (Route::Scratch | Route::Spill, _) => {
            let missing = outside(counts.private_bytes * counts.work_items * crowd.on_unit, capacity);
            let share = if access.kind == Kind::Load { missing } else { 1.0 };
            let lines = share * traffic.turns;
            let sectors = (share * traffic.bytes / 4.0).min(lines * LINE_BYTES / SECTOR_BYTES);
            let is_partial = access.kind != Kind::Load && traffic.turns > 1.5 * traffic.ideal_turns;
            Missed { sectors, lines, partial_sectors: if is_partial { sectors } else { 0.0 }, awaited: lines }
        }
        (_, Some(stream)) if access.kind == Kind::Load => {
            // Other groups on the unit may have fetched what is new to this one.
            let Stream { extent, read, common, .. } = counts.streams[stream];
            let first_uses =
                (extent / (read.sectors * SECTOR_BYTES * (counts.groups() / gpu.units).max(1.0)).max(1.0)).min(1.0);
            let kept = (1.0 - first_uses) * (1.0 - outside(extent, capacity));
            let fresh = (1.0 - kept).min(1.0 - common * (1.0 - crowd.on_unit.recip()));
            let again = evicted_sectors(traffic, LINE_BYTES * crowd.on_unit, capacity);
            let lines = |fresh: f64| fresh * traffic.fresh_lines + again * traffic.lines / traffic.sectors;
            Missed {
                sectors: fresh * traffic.fresh_sectors + again,
                lines: lines(fresh),
                partial_sectors: 0.0,
                awaited: lines(1.0 - kept),
            }
        }
        _ => {
            let Traffic { sectors, lines, partial_sectors, .. } = *traffic;
            Missed { sectors, lines, partial_sectors, awaited: lines }
        }
    }
}

/// The bytes that a group moves beyond a shared cache.
#[derive(Clone, Copy, Default)]
pub struct Beyond {
    pub read: f64,
    pub written: f64,
}

/// For each stream, and last for private memory. A launch is taken to follow one like it, so all hits if all fits.
pub fn shared_misses(counts: &Counts, gpu: &Gpu, crowd: Crowd, cache_bytes: f64) -> Vec<Beyond> {
    let (groups, capacity) = (counts.groups(), gpu.architecture.l2_share * cache_bytes);
    let touched = |it: &Stream| (groups * BLOCK_BYTES * it.read.blocks.max(it.written.blocks)).min(it.extent);
    let cold = ((counts.streams.iter().map(touched).sum::<f64>() / cache_bytes - 0.62) / 0.33).clamp(0.0, 1.0);

    // Groups start in order along x, so neighbours along y and z are further apart in time.
    let mut lost = [1.0; 3];
    for axis in 0..3 {
        let apart: f64 = counts.grid[..axis].iter().product();
        let own = |it: &Stream| BLOCK_BYTES * (it.read.blocks * unshared(it, lost) + it.written.blocks);
        let between = apart.max(crowd.on_device) * counts.streams.iter().map(own).sum::<f64>();
        lost[axis] = ((apart / crowd.on_device).min(1.0) * evicted(between, capacity)).max(counts.grid[axis].recip());
    }

    // While a group reads a line, the others bring in only what they do not share.
    let lines = |share: &dyn Fn(&Stream) -> f64| -> f64 {
        counts.streams.iter().map(|it| it.read.lines * share(it) + it.written.lines).sum()
    };
    let distinct = (crowd.on_device * lines(&|it| unshared(it, lost)) / lines(&|_| 1.0)).max(1.0);
    let mut again = vec![0.0; counts.streams.len()];
    let mut private = Beyond::default();
    let spilled = outside(counts.private_bytes * counts.work_items * crowd.on_device, capacity);
    for access in &counts.accesses {
        match (access.route, access.stream) {
            (Route::Scratch | Route::Spill, _) => {
                let bytes = spilled * SECTOR_BYTES * l1_misses(access, counts, gpu, crowd).sectors;
                *if access.kind == Kind::Load { &mut private.read } else { &mut private.written } += bytes;
            }
            (_, Some(stream)) if access.kind == Kind::Load => {
                let evicted = evicted_sectors(&access.traffic, LINE_BYTES * distinct, capacity);
                again[stream] += SECTOR_BYTES * evicted * unshared(&counts.streams[stream], lost);
            }
            _ => {}
        }
    }

    let beyond = counts.streams.iter().zip(again).map(|(stream, again)| {
        let Stream { extent, span, read, written, .. } = *stream;
        // Each byte must come once. Any more are reuses, and lie no further apart than one group reaches.
        let moved = |all: f64, wanted: f64, more: f64| {
            let once = all.min(extent / groups);
            cold * once + ((wanted - once).max(0.0) + more) * outside(span.min(extent), capacity)
        };
        let overhead = |it: Volume| {
            1.0 + gpu.architecture.half_line_bytes * (2.0 * it.lines - it.blocks).max(0.0)
                / (BLOCK_BYTES * it.blocks).max(1e-9)
        };
        let [wanted, stored] = [read, written].map(|it| BLOCK_BYTES * it.blocks);
        let (fetched, flushed) = (moved(wanted, wanted * unshared(stream, lost), again), moved(stored, stored, 0.0));
        // Memory takes whole sectors, so the rest of one that is written in part must be read first.
        let is_partial = written.bytes < 0.9 * flushed.min(SECTOR_BYTES * written.sectors);
        let filled = if is_partial { flushed * overhead(written) } else { 0.0 };
        Beyond { read: (fetched * overhead(read)).max(filled), written: flushed * overhead(written) }
    });
    beyond.chain([private]).collect()
}

/// The share of a group's reads that no neighbour has left in the cache. `lost` is by axis.
fn unshared(stream: &Stream, lost: [f64; 3]) -> f64 {
    let missed = |subset: usize| (0..3).filter(|axis| subset >> axis & 1 == 1).map(|axis| lost[axis]).product::<f64>();
    stream.shared.iter().enumerate().map(|(subset, share)| share * missed(subset)).sum()
}
