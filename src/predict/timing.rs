//! The formula. A unit runs its groups a batch at a time. A batch takes as long as its busiest pipe, or as long as one
//! group must wait, whichever is more; where they are close, somewhat longer than either.

use crate::architecture::Architecture;
use crate::caches::{self, Beyond, Crowd, Missed};
use crate::counts::*;
use serde::{Deserialize, Serialize};

/// An arm with no more instructions than this is issued even for a wave that skips it.
const MAX_PREDICATED: f64 = 8.0;

/// A device, in cycles and bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Product {
    pub units: f64,
    pub simds: f64,
    pub usual_wave_size: f64,
    pub cycles_per_ms: f64,
    pub float_lanes: f64,
    pub double_lanes: f64,
    pub memory_bytes_per_cycle: f64,
    pub l1_bytes: f64,
    pub l2_bytes: f64,
    /// Its bytes, and its bytes in a cycle.
    pub l3: Option<[f64; 2]>,
}

pub struct Gpu {
    pub product: Product,
    pub architecture: Architecture,
}

impl std::ops::Deref for Gpu {
    type Target = Product;

    fn deref(&self) -> &Product {
        &self.product
    }
}

/// What a group can keep busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Arithmetic,
    Local,
    L1,
    /// A unit's way to the shared cache.
    L2Port,
    /// From here on, all units share them.
    L2,
    Memory,
    Atomics,
    Dispatch,
    /// Not a pipe: the time that one group takes if it has a unit to itself.
    Wait,
}

pub const RESOURCES: usize = Resource::Wait as usize + 1;
/// By [`Resource`].
pub type Cycles = [f64; RESOURCES];

pub struct Timing {
    pub ms: f64,
    pub launch_ms: f64,
    /// What each resource alone would take.
    pub limits: [f64; RESOURCES],
    /// What each row asks of each resource, for one group.
    pub rows: Vec<Cycles>,
    /// Of the whole dispatch.
    pub memory_bytes: f64,
    pub cache_bytes: f64,
}

/// Tends to the maximum as `power` grows.
fn blend(terms: &[f64], power: f64) -> f64 {
    let most = terms.iter().copied().fold(1e-9, f64::max);
    most * terms.iter().map(|term| (term.max(0.0) / most).powf(power)).sum::<f64>().powf(power.recip())
}

/// What one group asks of the device.
struct Demand<'a> {
    counts: &'a Counts,
    gpu: &'a Gpu,
    crowd: Crowd,
    rows: Vec<Cycles>,
    /// By row.
    work: Vec<Work>,
    /// By access: the lines that it awaits from the shared cache, and the share of them that come from beyond it.
    awaited: Vec<[f64; 2]>,
    memory_bytes: f64,
    cache_bytes: f64,
}

pub fn time(counts: &Counts, gpu: &Gpu) -> Timing {
    let (groups, architecture) = (counts.groups(), &gpu.architecture);
    let on_unit = counts.resident.min((groups / gpu.units).ceil());
    let crowd = Crowd { on_unit, on_device: groups.min(on_unit * gpu.units) };
    let rows = counts.segments.iter().flat_map(|it| &it.rows).map(|it| it.row + 1).max().unwrap_or(1);
    let (work, rows, awaited) = (vec![Work::default(); rows], vec![Cycles::default(); rows], Vec::new());
    let mut demand = Demand { counts, gpu, crowd, rows, work, awaited, memory_bytes: 0.0, cache_bytes: 0.0 };
    demand.accesses();
    demand.segments();
    demand.arithmetic();
    demand.rows[0][Resource::Dispatch as usize] = architecture.dispatch_cycles;
    demand.rows[0][Resource::Wait as usize] += architecture.group_latency;

    let total: Cycles = std::array::from_fn(|resource| demand.rows.iter().map(|row| row[resource]).sum());
    let has_barriers = counts.has_barriers();
    // The groups of one unit spread over its SIMDs, and too few waves leave some of those idle.
    let loads = |on_unit: f64, on_device: f64| -> Cycles {
        let waves = on_unit * counts.waves_per_group();
        let unevenness = if groups > crowd.on_device && waves >= gpu.simds {
            1.0
        } else {
            (waves / gpu.simds).ceil() * gpu.simds / waves
        };
        std::array::from_fn(|resource| {
            total[resource]
                * match resource {
                    0 => on_unit * unevenness,
                    _ if resource < Resource::L2 as usize => on_unit,
                    _ if resource < Resource::Wait as usize => on_device,
                    _ => 1.0,
                }
        })
    };
    let batch = |on_unit: f64, on_device: f64| {
        let [arithmetic, local, l1, port, l2, memory, atomics, dispatch, wait] = loads(on_unit, on_device);
        let (local, l1) = if architecture.is_unified { (local + l1, 0.0) } else { (local, l1) };
        let busy = blend(&[arithmetic, local, l1, port.max(l2), memory, atomics], architecture.pipe_overlap);
        let exposed = architecture.exposed_work[usize::from(has_barriers)] * busy / on_unit;
        (blend(&[busy - exposed, wait], architecture.wait_overlap) + exposed).max(dispatch)
    };
    let (full, rest) = ((groups / crowd.on_device).floor(), groups % crowd.on_device);
    let batches =
        [(full, on_unit, crowd.on_device), (rest.min(1.0), (rest / gpu.units).ceil().max(1.0), rest.max(1.0))];
    let cycles: f64 = batches.iter().map(|&(count, on_unit, on_device)| count * batch(on_unit, on_device)).sum();
    let busiest_group = counts.imbalance * batch(1.0, 1.0);
    let mut limits = Cycles::default();
    for (count, on_unit, on_device) in batches {
        limits
            .iter_mut()
            .zip(loads(on_unit, on_device))
            .for_each(|(sum, load)| *sum += count * load / gpu.cycles_per_ms);
    }
    let added = if counts.is_cuda { 0.0 } else { architecture.portable_micros };
    let [least_ms, launch_ms] = architecture.launch_micros.map(|micros| (micros + added) / 1000.0);
    Timing {
        ms: (cycles.max(busiest_group) / gpu.cycles_per_ms + launch_ms).max(least_ms),
        launch_ms,
        limits,
        rows: demand.rows,
        memory_bytes: groups * demand.memory_bytes,
        cache_bytes: groups * demand.cache_bytes,
    }
}

impl Demand<'_> {
    fn accesses(&mut self) {
        let (counts, gpu, crowd, architecture) = (self.counts, self.gpu, self.crowd, &self.gpu.architecture);
        let missed: Vec<Missed> = counts.accesses.iter().map(|it| caches::l1_misses(it, counts, gpu, crowd)).collect();
        let past_l2 = caches::shared_misses(counts, gpu, crowd, gpu.l2_bytes);
        let past_all = gpu.l3.map_or(past_l2.clone(), |[bytes, _]| caches::shared_misses(counts, gpu, crowd, bytes));
        let stream_of = |access: &Access| access.stream.unwrap_or(counts.streams.len());
        // By stream: the sectors that reach the shared cache, and the turns of its atomics.
        let mut sums = vec![[1e-9; 2]; past_l2.len()];
        for (access, missed) in counts.accesses.iter().zip(&missed) {
            let [sectors, turns] = &mut sums[stream_of(access)];
            (*sectors, *turns) = (*sectors + missed.sectors, *turns + global_atomic_turns(access));
        }
        let all_turns: f64 = sums.iter().map(|[_, turns]| turns).sum();
        let spread = counts.streams.iter().zip(&sums).map(|(it, [_, turns])| turns / (it.extent / LINE_BYTES).max(1.0));
        let serial_turns = spread.fold(counts.hottest_line / counts.groups(), f64::max);

        for (access, missed) in counts.accesses.iter().zip(missed) {
            let (stream, traffic) = (stream_of(access), &access.traffic);
            let share = missed.sectors / sums[stream][0];
            let [from_l3, from_memory] =
                [past_l2[stream], past_all[stream]].map(|Beyond { read, written }| [share * read, share * written]);
            let [reads, writes] =
                architecture.memory_efficiency.map(|efficiency| efficiency * gpu.memory_bytes_per_cycle);
            let l3_cycles = gpu.l3.map_or(0.0, |[_, rate]| (from_l3[0] + from_l3[1]) / rate);
            let per_line = match access.kind {
                Kind::Load => architecture.l2_read_cycles,
                Kind::Store => architecture.l2_write_cycles,
                Kind::Atomic => architecture.l2_atomic_cycles,
            };
            let (resource, cycles) = self.first_level(access);
            let row = &mut self.rows[access.row];
            row[resource as usize] += cycles;
            row[Resource::L1 as usize] +=
                if access.kind == Kind::Load { architecture.fill_cycles * missed.lines } else { 0.0 };
            row[Resource::L2Port as usize] += (per_line * missed.lines
                + architecture.l2_partial_cycles * missed.partial_sectors)
                .max(architecture.l2_sector_cycles * missed.sectors);
            row[Resource::L2 as usize] += architecture.l2_shared_cycles * missed.sectors / gpu.units;
            row[Resource::Memory as usize] += (from_memory[0] / reads + from_memory[1] / writes).max(l3_cycles);
            row[Resource::Atomics as usize] +=
                architecture.atomic_cycles * serial_turns * global_atomic_turns(access) / all_turns;
            self.work[access.row][Class::Control as usize] += traffic.requests;
            self.memory_bytes += from_memory[0] + from_memory[1];
            self.cache_bytes += SECTOR_BYTES * missed.sectors;
            // A third cache answers in about half the time that memory adds.
            let beyond = (past_l2[stream].read + past_all[stream].read) / 2.0;
            self.awaited.push([missed.awaited, (beyond / (SECTOR_BYTES * sums[stream][0])).min(1.0)]);
        }
    }

    /// What an access takes of local memory or of the unit's cache.
    fn first_level(&self, Access { route, kind, traffic, is_float_atomic, .. }: &Access) -> (Resource, f64) {
        let architecture = &self.gpu.architecture;
        let requests = traffic.requests * (self.counts.wave_size / self.gpu.usual_wave_size).max(1.0);
        let by_lines = |lines: f64| {
            let issue = requests * architecture.request_cycles
                + traffic.scattered * (architecture.scattered_cycles - architecture.request_cycles).max(0.0);
            issue.max(lines * architecture.line_cycles).max(traffic.bytes * architecture.byte_cycles)
        };
        match route {
            Route::Local => {
                let turns = traffic.turns * if *is_float_atomic { architecture.float_atomic_turns } else { 1.0 };
                (
                    Resource::Local,
                    (requests * architecture.local_request_cycles).max(turns * architecture.local_turn_cycles),
                )
            }
            Route::Scalar => (Resource::L1, 0.0),
            Route::Constant => (Resource::L1, traffic.turns * architecture.constant_cycles),
            Route::Texture => (Resource::L1, traffic.turns * architecture.texture_cycles),
            Route::Scratch | Route::Spill => (Resource::L1, by_lines(traffic.turns)),
            Route::Global if *kind == Kind::Atomic => (Resource::L1, by_lines(traffic.lines)),
            Route::Global => {
                (Resource::L1, by_lines(traffic.lines).max(traffic.turns * architecture.local_turn_cycles))
            }
        }
    }

    fn segments(&mut self) {
        let (counts, architecture) = (self.counts, &self.gpu.architecture);
        let mut loads = vec![Vec::new(); counts.segments.len()];
        let is_awaited = |(it, _): &(&Access, _)| it.kind != Kind::Store && it.route != Route::Local;
        counts.accesses.iter().zip(&self.awaited).filter(is_awaited).for_each(|it| loads[it.0.segment].push(it));
        let has_barriers = counts.has_barriers();
        let lockstep = if has_barriers { 1.0 } else { architecture.lockstep };
        let straggling = 1.0 + architecture.straggling * counts.waves_per_group().log2();
        let mut outer_waves = 0.0;
        for (index, segment) in counts.segments.iter().enumerate() {
            let size = |row: &RowWork| row.work.iter().sum::<f64>().max(1e-9);
            let all: f64 = segment.rows.iter().map(size).sum();
            outer_waves = if segment.is_arm { outer_waves } else { segment.waves };
            let waves = if architecture.predicates && all <= MAX_PREDICATED { outer_waves } else { segment.waves };
            let passes = lockstep * segment.passes + (1.0 - lockstep) * segment.waves / counts.waves_per_group();
            for RowWork { row, work, barriers, shuffles, .. } in &segment.rows {
                self.work[*row].iter_mut().zip(work).for_each(|(sum, count)| *sum += waves * count);
                let cycles = barriers * architecture.barrier_cycles + shuffles * architecture.local_request_cycles;
                self.rows[*row][Resource::Local as usize] += segment.waves * cycles;
                self.rows[*row][Resource::Wait as usize] += passes * barriers * architecture.barrier_latency;
            }
            if segment.is_arm || passes == 0.0 {
                continue;
            }
            // A flattened arm has no chain of its own, so its loads count with the segment before it that has.
            let arms = counts.segments[index + 1..].iter().take_while(|it| it.is_arm).count();
            let awaited = || loads[index..=index + arms].iter().flatten();
            let (mut requests, mut from_l2, mut from_beyond) = (0.0, 0.0, 0.0);
            for (Access { traffic, .. }, [lines, beyond]) in awaited() {
                let trips =
                    passes * segment.overlap.recip().max(traffic.requests / segment.waves / LOADS_IN_FLIGHT as f64);
                // Only a barrier makes a wave wait for lines that it does not touch.
                let lines = if has_barriers { *lines } else { lines.min(traffic.lines * passes / segment.waves) };
                requests += traffic.requests;
                from_l2 += lines.min(trips);
                from_beyond += (lines * beyond).min(trips);
            }
            let trips = passes * segment.chain.global;
            let memory = trips * architecture.l1_latency
                + trips.min(from_l2) * (architecture.l2_latency - architecture.l1_latency)
                + trips.min(from_beyond) * (straggling * architecture.memory_latency - architecture.l2_latency);
            for (it, _) in awaited() {
                self.rows[it.row][Resource::Wait as usize] += memory * it.traffic.requests / requests;
            }

            let chain = segment.chain.instructions * architecture.instruction_latency
                + segment.chain.local * architecture.local_latency;
            segment
                .rows
                .iter()
                .for_each(|row| self.rows[row.row][Resource::Wait as usize] += passes * chain * size(row) / all);
        }
    }

    /// Each row counts by what it asks of the busiest pipes.
    fn arithmetic(&mut self) {
        let (gpu, size) = (self.gpu, self.counts.wave_size);
        let only = |class: Class, lanes: f64| -> Work {
            std::array::from_fn(|at| if at == class as usize { size / lanes } else { 0.0 })
        };
        let [first, second, third] =
            gpu.architecture.pipes.map(|pipe| pipe.map(|cycles| cycles * size / gpu.usual_wave_size));
        let mut floats = only(Class::Float, gpu.float_lanes);
        floats[Class::Multiply as usize] = size / gpu.float_lanes.min(gpu.architecture.multiplier_lanes);
        let pipes = [first, second, third, floats, only(Class::Double, gpu.double_lanes)];
        let on = |pipe: &Work, work: &Work| {
            pipe.iter().zip(work).map(|(cycles, count)| cycles * count).sum::<f64>().max(0.0)
        };
        let loads = pipes.map(|pipe| self.work.iter().map(|work| on(&pipe, work)).sum::<f64>());
        let power = gpu.architecture.arithmetic_overlap;
        let total = blend(&loads, power).max(1e-9);
        for (row, work) in self.rows.iter_mut().zip(&self.work) {
            row[Resource::Arithmetic as usize] =
                pipes.iter().zip(loads).map(|(pipe, load)| on(pipe, work) * (load / total).powf(power - 1.0)).sum();
        }
    }
}

fn global_atomic_turns(access: &Access) -> f64 {
    if access.kind == Kind::Atomic && access.stream.is_some() { access.traffic.turns } else { 0.0 }
}
