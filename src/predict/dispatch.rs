//! Counts one dispatch on one device.

use crate::architecture::Architecture;
use crate::causes::Options;
use crate::code;
use crate::counts::*;
use crate::sampling::{self, Doubts, Hardware, Sampled};
use crate::timing::{Gpu, Product};
use clscope_backend::simulator::sample::{Buffers, Sampler};
use clscope_backend::{ArgumentValue, Dispatch, Failure, FailureKind, MemoryId};
use clscope_compiler::source::Span;
use clscope_device::{KernelModel, Profile};

/// Where a maker gives no figure: how much slower doubles are than floats, and how much faster a third cache is than memory.
const SOFTWARE_DOUBLE_COST: f64 = 64.0;
const L3_ADVANTAGE: f64 = 3.0;

pub struct Counted {
    pub counts: Counts,
    pub options: Options,
    pub doubts: Doubts,
    /// The source of each row.
    pub rows: Vec<Span>,
    pub guessed: Vec<(Span, &'static str)>,
    /// The memories whose contents decide branches or addresses, and those that the kernel writes.
    pub steering: Vec<MemoryId>,
    pub written: Vec<MemoryId>,
}

impl Gpu {
    /// `None` unless the profile has a speed, units and an architecture that we have constants for.
    pub fn of(profile: &Profile) -> Option<Self> {
        let (speed, unit) = (profile.speed.as_ref()?, profile.unit.as_ref()?);
        let (float_lanes, per_cycle) = (speed.float_lanes as f64, |gbs: f64| 1000.0 * gbs / speed.clock_mhz as f64);
        let l3_gbs = speed.l3_gbs.map_or(L3_ADVANTAGE * speed.memory_gbs as f64, |gbs| gbs as f64);
        let product = Product {
            units: unit.count as f64,
            simds: unit.simds as f64,
            usual_wave_size: profile.sub_groups.size as f64,
            cycles_per_ms: 1000.0 * speed.clock_mhz as f64,
            float_lanes,
            double_lanes: speed.double_lanes.map_or(float_lanes / SOFTWARE_DOUBLE_COST, |lanes| lanes as f64),
            memory_bytes_per_cycle: per_cycle(speed.memory_gbs as f64),
            l1_bytes: speed.l1_bytes.unwrap_or(0) as f64,
            l2_bytes: speed.l2_bytes as f64,
            l3: speed.l3_bytes.map(|bytes| [bytes as f64, per_cycle(l3_gbs)]),
        };
        Some(Self { product, architecture: Architecture::of(profile.architecture.as_deref()?)? })
    }
}

pub fn count(dispatch: &Dispatch, model: &KernelModel, gpu: &Gpu, buffers: &dyn Buffers) -> Result<Counted, Failure> {
    let (range, wave_size) = (dispatch.range, model.sub_group_size.value);
    let work_items = u64::from(range.group_size());
    let size_of = |value: &ArgumentValue| if let &ArgumentValue::Local(bytes) = value { bytes.into() } else { 0 };
    let local_arguments: Vec<u64> = dispatch.arguments.iter().map(size_of).collect();
    let (mut code, module) = code::compile(dispatch, &gpu.architecture)?;
    let occupancy =
        model.occupancy(work_items, &local_arguments).filter(|it| it.groups_per_unit > 0).ok_or_else(|| {
            Failure::new(
                FailureKind::Resources,
                format!("a work-group of this kernel does not fit on a unit of {}", model.profile.id),
            )
        })?;
    let resident = occupancy.groups_per_unit as f64;
    let bytes_of = |figure: Option<clscope_device::Figure>| figure.map_or(0.0, |it| it.value as f64);
    let counts = Counts {
        grid: range.groups().map(|count| count as f64),
        work_items: work_items as f64,
        is_cuda: dispatch.declaration().cuda.is_some(),
        wave_size: wave_size as f64,
        resident,
        local_bytes: model.allocated_local_bytes(&local_arguments).value as f64,
        private_bytes: bytes_of(model.private_bytes()),
        ..Counts::default()
    };
    let on_unit = resident.min((counts.groups() / gpu.units).ceil());
    let hardware = Hardware {
        architecture: &gpu.architecture,
        wave_size: wave_size as usize,
        banks: model.profile.banks() as usize,
        cached_lines: gpu.l1_capacity(&counts, on_unit) / on_unit / LINE_BYTES,
        l2_bytes: gpu.l2_bytes,
    };
    let sampler = Sampler::new(module, Dispatch { sub_group_size: wave_size as u32, ..dispatch.clone() }, buffers)?;
    let Sampled { mut counts, doubts, written } = sampling::sample(&code, sampler, range, hardware, counts)?;

    let usage = model.usage.as_ref();
    if usage.is_some_and(|usage| usage.scratch_variables.is_empty()) {
        // The compiler indexes these arrays in registers.
        for Access { segment, row, traffic, .. } in counts.accesses.extract_if(.., |it| it.route == Route::Scratch) {
            let (segment, mut work) = (&mut counts.segments[segment], Work::default());
            work[Class::Logic as usize] = 2.0 * traffic.turns / segment.waves;
            segment.rows.push(RowWork { row, work, ..RowWork::default() });
        }
    }
    add_spills(&mut counts, bytes_of(usage.and_then(|usage| usage.spill_bytes)));
    let spills = counts.accesses.iter().find(|access| access.route == Route::Spill);
    code.guessed.extend(spills.map(|access| (code.rows[access.row], "the spills that are estimated here")));

    let better_size = occupancy.best_local_sizes.iter().copied().min_by_key(|size| size.abs_diff(work_items));
    let regrouped = better_size.filter(|&size| size != work_items).and_then(|size| {
        let better = model.occupancy(size, &local_arguments).filter(|it| it.fraction > occupancy.fraction)?;
        Some([size as f64, better.groups_per_unit as f64])
    });
    let resident = occupancy.next_step.as_ref().map(|step| (resident * step.fraction / occupancy.fraction).round());
    let options = Options { resident, regrouped, units: gpu.units };
    Ok(Counted { counts, options, doubts, rows: code.rows, guessed: code.guessed, steering: code.steering, written })
}

/// Registers run out where the work is, so each spilled word is stored and loaded once in each pass of the busiest segment.
fn add_spills(counts: &mut Counts, bytes: f64) {
    let size = |row: &RowWork| row.work.iter().sum::<f64>();
    let work = |segment: &Segment| segment.waves * segment.rows.iter().map(size).sum::<f64>();
    let segments = counts.segments.iter().enumerate().filter(|(_, it)| bytes > 0.0 && work(it) > 0.0);
    let Some((index, segment)) = segments.max_by(|a, b| work(a.1).total_cmp(&work(b.1))) else { return };
    let row = segment.rows.iter().max_by(|a, b| size(a).total_cmp(&size(b))).map_or(0, |it| it.row);
    // A small loop that only stands beside the pressure reloads no more than it has instructions.
    let requests = (segment.waves * bytes / 4.0).min(counts.segments.iter().map(work).sum());
    let turns = requests * (4.0 * counts.wave_size / LINE_BYTES).max(1.0);
    let traffic =
        Traffic { requests, bytes: 4.0 * requests * counts.wave_size, turns, ideal_turns: turns, ..Traffic::default() };
    let spill =
        |kind| Access { segment: index, row, kind, route: Route::Spill, traffic: traffic.clone(), ..Access::default() };
    counts.accesses.extend([Kind::Store, Kind::Load].map(spill));
}
