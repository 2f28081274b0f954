//! What a kernel would count if one cause of slowness were gone. Timing that again gives the saving.

use crate::counts::*;
use crate::result::Cause;

/// An access that moves this many times the sectors that its bytes need is uncoalesced.
const WASTEFUL: f64 = 1.6;

/// What the occupancy model says could be changed.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// The groups that a unit would hold with fewer registers or less local memory.
    pub resident: Option<f64>,
    /// A better size for a group, and how many of those a unit would hold.
    pub regrouped: Option<[f64; 2]>,
    pub units: f64,
}

impl Cause {
    pub const ALL: [Cause; 11] = {
        use Cause::*;
        [
            Uncoalesced,
            BankConflicts,
            Atomics,
            Spill,
            Scratch,
            Doubles,
            Divergence,
            IdleLanes,
            Occupancy,
            LocalSize,
            TooFewGroups,
        ]
    };

    /// Whether it is a matter of some lines, rather than of the whole kernel or its launch.
    pub fn has_line(self) -> bool {
        !matches!(self, Cause::IdleLanes | Cause::Occupancy | Cause::LocalSize | Cause::TooFewGroups)
    }

    /// `None` if the kernel is free of it.
    pub fn remove(self, counts: &Counts, options: Options) -> Option<Counts> {
        let mut ideal = counts.clone();
        let filled = counts.work_items / (counts.waves_per_group() * counts.wave_size);
        let applies = match self {
            Cause::Uncoalesced => ideal.coalesce(),
            Cause::BankConflicts => ideal
                .take_ideal_turns(|it| it.kind != Kind::Atomic && matches!(it.route, Route::Local | Route::Constant)),
            Cause::Atomics => ideal.uncontend(),
            Cause::Spill => ideal.drop_route(Route::Spill),
            Cause::Scratch => ideal.drop_route(Route::Scratch),
            Cause::Doubles => ideal.use_floats(),
            Cause::Divergence => {
                ideal.pack_waves(|segment| segment.lanes / (segment.waves * counts.wave_size * filled));
                true
            }
            Cause::IdleLanes => {
                ideal.pack_waves(|_| filled);
                ideal.resident /= filled;
                filled < 1.0
            }
            Cause::Occupancy => {
                ideal.resident = options.resident?;
                true
            }
            Cause::LocalSize => {
                let [work_items, resident] = options.regrouped?;
                ideal.regroup(work_items / counts.work_items);
                (ideal.work_items, ideal.resident) = (work_items, resident);
                true
            }
            Cause::TooFewGroups => {
                // The same work, divided among enough groups of the same size.
                let factor = counts.groups() / (counts.resident * options.units);
                ideal.regroup(factor);
                ideal.segments.iter_mut().for_each(|segment| segment.passes *= factor);
                ideal.imbalance = 1.0;
                factor < 1.0
            }
        };
        applies.then_some(ideal)
    }
}

impl Counts {
    fn coalesce(&mut self) -> bool {
        let mut has_changed = false;
        for Access { route, stream, traffic, kind, .. } in &mut self.accesses {
            let needed = (traffic.bytes / SECTOR_BYTES).max(traffic.requests);
            let (Route::Global, Some(stream), true) =
                (*route, *stream, traffic.sectors > WASTEFUL * needed && *kind != Kind::Atomic)
            else {
                continue;
            };
            let (fresh, lines) =
                (traffic.fresh_sectors.min(needed), (traffic.bytes / LINE_BYTES).max(traffic.requests));
            let kept = (needed - fresh) / (traffic.sectors - traffic.fresh_sectors).max(1e-9);
            traffic.reused.iter_mut().for_each(|sectors| *sectors *= kept);
            (traffic.fresh_sectors, traffic.fresh_lines) = (fresh, fresh * lines / needed);
            (traffic.sectors, traffic.lines, traffic.turns) = (needed, lines, traffic.ideal_turns);
            (traffic.scattered, traffic.partial_sectors) = (0.0, 0.0);
            let stream = &mut self.streams[stream];
            let volume = if *kind == Kind::Load { &mut stream.read } else { &mut stream.written };
            let bytes = volume.bytes;
            *volume =
                Volume { bytes, sectors: bytes / SECTOR_BYTES, blocks: bytes / BLOCK_BYTES, lines: bytes / LINE_BYTES };
            has_changed = true;
        }
        has_changed
    }

    fn take_ideal_turns(&mut self, is_chosen: impl Fn(&Access) -> bool) -> bool {
        let chosen = self.accesses.iter_mut().filter(|it| is_chosen(it) && it.traffic.turns > it.traffic.ideal_turns);
        chosen.map(|it| it.traffic.turns = it.traffic.ideal_turns).count() > 0
    }

    fn uncontend(&mut self) -> bool {
        self.take_ideal_turns(|it| it.kind == Kind::Atomic);
        let atomics = self.accesses.iter_mut().filter(|it| it.kind == Kind::Atomic);
        self.hottest_line = 0.0;
        atomics.map(|it| it.traffic.turns = if it.route == Route::Local { it.traffic.turns } else { 0.0 }).count() > 0
    }

    fn drop_route(&mut self, route: Route) -> bool {
        self.accesses.extract_if(.., |access| access.route == route).count() > 0
    }

    fn use_floats(&mut self) -> bool {
        let mut has_doubles = false;
        for row in self.segments.iter_mut().flat_map(|segment| &mut segment.rows) {
            let doubles = std::mem::take(&mut row.work[Class::Double as usize]);
            row.work[Class::Float as usize] += doubles;
            has_doubles |= doubles > 0.0;
        }
        has_doubles
    }

    /// Runs each segment in this share of its waves.
    fn pack_waves(&mut self, share: impl Fn(&Segment) -> f64) {
        // No wave can be fuller than the work-items of one pass make it.
        let share = |it: &Segment| if it.waves > 0.0 { share(it).max(it.passes / it.waves).min(1.0) } else { 1.0 };
        for Access { segment, traffic, route, .. } in &mut self.accesses {
            let share = share(&self.segments[*segment]);
            traffic.requests *= share;
            traffic.turns *= if *route == Route::Local { share } else { 1.0 };
        }
        self.segments.iter_mut().for_each(|segment| segment.waves *= share(segment));
    }

    /// Gives each group `factor` times the work, and has that many times fewer.
    fn regroup(&mut self, factor: f64) {
        self.grid[0] /= factor;
        self.grid = if self.grid[0] >= 1.0 { self.grid } else { [self.groups().max(1.0), 1.0, 1.0] };
        self.segments.iter_mut().for_each(|it| (it.waves, it.lanes) = (factor * it.waves, factor * it.lanes));
        self.accesses.iter_mut().for_each(|access| access.traffic.scale(factor));
        for stream in &mut self.streams {
            stream.read.scale(factor);
            stream.written.scale(factor);
        }
    }
}
