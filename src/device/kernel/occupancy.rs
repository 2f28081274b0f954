//! A kernel's occupancy: its value and range, the curves around it, and what would raise it.

use serde::Serialize;

use super::KernelModel;
use crate::occupancy::{Demand, Limiter, Machine, Residency};
use crate::{Figure, Origin};

/// How many of a kernel's waves a compute unit holds at once, and what keeps it from holding more.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Occupancy {
    /// The waves of whole resident work-groups over the most that the hardware holds, from 0 to 1.
    pub fraction: f64,
    /// The least and the most that `fraction` is likely to be.
    pub range: [f64; 2],
    pub origin: Origin,
    /// The resident waves on the fullest SIMD.
    pub waves_per_simd: u64,
    /// On AMD, what LLVM prints as `Occupancy`: an upper bound, which also counts waves that make no whole work-group.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub llvm_waves_per_simd: Option<u64>,
    /// The most waves that the hardware holds on one SIMD.
    pub max_waves_per_simd: u64,
    /// The resident work-groups on one compute unit.
    pub groups_per_unit: u64,
    /// Every resource that holds occupancy at `fraction`.
    pub limiters: Vec<Limiter>,
    /// For each resource that has a limit, the occupancy that it alone would allow.
    pub allowed: Vec<Allowance>,
    pub curves: Curves,
    /// The work-group sizes, in work-items, at which this kernel reaches its highest occupancy.
    pub best_local_sizes: Vec<u64>,
    /// Null if no saving of registers or local memory would help.
    pub next_step: Option<NextStep>,
}

/// The occupancy that one resource would allow if no other had a limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Allowance {
    pub limiter: Limiter,
    /// From 0 to 1.
    pub fraction: f64,
}

/// Occupancy as one input varies and the others stay as they are.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Curves {
    pub local_size: Curve,
    /// Null where registers never limit occupancy, as on Intel.
    pub registers: Option<Curve>,
    pub local_memory: Curve,
}

/// A staircase: each point's fraction holds from just above the previous point's `x` up to its own.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Curve {
    /// This kernel's `x`: work-items, registers or bytes.
    pub current: u64,
    pub points: Vec<Point>,
}

/// The occupancy at one value of a curve's input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "CurvePoint"))]
pub struct Point {
    pub x: u64,
    pub fraction: f64,
}

/// The savings that, all together, raise occupancy to `fraction`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NextStep {
    pub fraction: f64,
    pub savings: Vec<Saving>,
}

/// How far the use of one resource must fall, in registers or bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Saving {
    pub limiter: Limiter,
    pub from: u64,
    pub to: u64,
}

/// A resource that a kernel can use less of, and its place in a [`Demand`].
type Resource = (Limiter, fn(&mut Demand) -> &mut u64);

const VECTOR_REGISTERS: Resource = (Limiter::VectorRegisters, |demand| &mut demand.vector_registers);
const SCALAR_REGISTERS: Resource = (Limiter::ScalarRegisters, |demand| &mut demand.scalar_registers);
const LOCAL_MEMORY: Resource = (Limiter::LocalMemory, |demand| &mut demand.local_bytes);

/// A kernel's work-groups on one unit. `waves` is the count in `residency`, with its origin and range.
pub(super) struct Resident {
    pub machine: Machine,
    pub demand: Demand,
    residency: Residency,
    pub waves: Figure,
}

impl KernelModel {
    /// `None` where the device's units, or the registers that it would be limited by, are unknown.
    pub fn occupancy(&self, work_items: u64, local_arguments: &[u64]) -> Option<Occupancy> {
        let Resident { machine, demand, residency, waves } = self.resident(work_items, local_arguments)?;
        let allowance = |&(limiter, waves)| Allowance { limiter, fraction: machine.fraction(waves) };
        let local_size = local_size_curve(&machine, demand);
        let registers = machine.registers.as_ref();
        Some(Occupancy {
            fraction: machine.fraction(waves.value),
            range: waves.bounds().map(|waves| machine.fraction(waves)),
            origin: waves.origin,
            waves_per_simd: machine.on_fullest_simd(waves.value),
            llvm_waves_per_simd: self.llvm_waves_per_simd(work_items),
            max_waves_per_simd: machine.unit.waves_per_simd,
            groups_per_unit: residency.groups,
            allowed: residency.allowed.iter().map(allowance).collect(),
            best_local_sizes: self.best_local_sizes(&local_size),
            next_step: next_step(&machine, demand, &residency),
            limiters: residency.limiters,
            curves: Curves {
                local_size,
                registers: registers.map(|registers| staircase(&machine, demand, VECTOR_REGISTERS, registers.max)),
                local_memory: staircase(&machine, demand, LOCAL_MEMORY, machine.max_local_bytes),
            },
        })
    }

    /// The waves on the fullest SIMD.
    pub fn waves_per_simd(&self, work_items: u64, local_arguments: &[u64]) -> Option<Figure> {
        let Resident { machine, waves, .. } = self.resident(work_items, local_arguments)?;
        Some(waves.map(|waves| machine.on_fullest_simd(waves)))
    }

    /// The `Occupancy` that LLVM prints for the kernel, which leaves out `local` arguments. `None` except on AMD's
    /// GPUs.
    pub fn llvm_waves_per_simd(&self, work_items: u64) -> Option<u64> {
        let Resident { machine, demand, .. } = self.resident(work_items, &[])?;
        machine.llvm_waves_per_simd(&demand)
    }

    fn machine(&self, sub_group_size: u64) -> Option<Machine> {
        let mut machine = Machine::new(&self.profile, sub_group_size)?;
        machine.max_local_bytes = self.local_memory_limit();
        Some(if self.cu_mode { machine.in_cu_mode() } else { machine })
    }

    pub(super) fn resident(&self, work_items: u64, local_arguments: &[u64]) -> Option<Resident> {
        let machine = self.machine(self.sub_group_size.value)?;
        let none = Figure::exact(0);
        let vector = if machine.registers.is_some() { self.usage.as_ref()?.vector_registers } else { none };
        let scalar = self.usage.as_ref().and_then(|usage| usage.scalar_registers).unwrap_or(none);
        let local = self.allocated_local_bytes(local_arguments);
        let demand_at = |pick: &dyn Fn(Figure) -> u64| Demand {
            // Any size past the limit fits no group, so clamp it to keep the arithmetic from overflowing.
            work_items: work_items.min(machine.max_work_items + 1),
            vector_registers: pick(vector),
            scalar_registers: pick(scalar),
            local_bytes: pick(local),
            barriers: self.barriers,
        };
        let demand = demand_at(&|figure| figure.value);
        let residency = machine.residency(&demand);

        let extremes = [demand_at(&|figure| figure.bounds()[0]), demand_at(&|figure| figure.bounds()[1])];
        let (mut low, mut high) = (residency.waves, residency.waves);
        for variant in self.possible_machines(&machine) {
            for waves in extremes.map(|demand| variant.residency(&demand).waves) {
                (low, high) = (low.min(waves), high.max(waves));
            }
        }
        // Estimated scalar registers, or a disputed limit on groups, make the result an estimate only if they can
        // change it.
        let guessed = [vector, local, self.sub_group_size].iter().any(|input| input.origin == Origin::Estimated);
        let waves =
            if guessed || low < high { Figure::estimated(residency.waves, low, high) } else { Figure::modelled(low) };
        Some(Resident { machine, demand, residency, waves })
    }

    /// The unit with each sub-group size that the compiler may pick, and each limit on groups that our sources give.
    fn possible_machines(&self, expected: &Machine) -> Vec<Machine> {
        let [low, high] = self.sub_group_size.bounds();
        let sizes = self.profile.sub_groups.sizes.iter().filter(|size| (low..=high).contains(size));
        let mut machines = Vec::new();
        for machine in sizes.filter_map(|&size| self.machine(size)) {
            for groups in expected.unit.groups_range.unwrap_or([expected.unit.groups; 2]) {
                let mut variant = machine.clone();
                variant.unit.groups = groups;
                machines.push(variant);
            }
        }
        machines
    }

    fn best_local_sizes(&self, curve: &Curve) -> Vec<u64> {
        let limit = self.max_work_group_size.value;
        if let Some(required) = self.declaration.required_work_items() {
            return if required <= limit { vec![required] } else { Vec::new() };
        }
        let launchable: Vec<_> = curve.points.iter().filter(|point| point.x <= limit && point.fraction > 0.0).collect();
        let best = launchable.iter().map(|point| point.fraction).fold(0.0, f64::max);
        launchable.iter().filter(|point| point.fraction >= best).map(|point| point.x).collect()
    }
}

fn waves_with(machine: &Machine, mut demand: Demand, (_, field): Resource, amount: u64) -> u64 {
    *field(&mut demand) = amount;
    machine.residency(&demand).waves
}

/// The largest number from `low` to `high` that passes `test`, by bisection. `test` must pass `low`, and fail every
/// number above one that it fails.
fn last_passing(mut low: u64, mut high: u64, test: &dyn Fn(u64) -> bool) -> u64 {
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        if test(middle) { low = middle } else { high = middle - 1 }
    }
    low
}

fn local_size_curve(machine: &Machine, demand: Demand) -> Curve {
    let sizes = (1..=machine.max_work_items.div_ceil(machine.sub_group_size))
        .map(|waves| (waves * machine.sub_group_size).min(machine.max_work_items));
    let point =
        |x| Point { x, fraction: machine.fraction(machine.residency(&Demand { work_items: x, ..demand }).waves) };
    Curve { current: demand.work_items, points: sizes.map(point).collect() }
}

/// Occupancy as the use of one resource goes from 0 to `most`, with a point at the end of each step.
fn staircase(machine: &Machine, mut demand: Demand, resource: Resource, most: u64) -> Curve {
    let (mut points, mut start) = (Vec::new(), 0);
    while start <= most {
        let waves = waves_with(machine, demand, resource, start);
        let x = last_passing(start, most, &|amount| waves_with(machine, demand, resource, amount) == waves);
        points.push(Point { x, fraction: machine.fraction(waves) });
        start = x + 1;
    }
    Curve { current: *resource.1(&mut demand), points }
}

fn next_step(machine: &Machine, demand: Demand, now: &Residency) -> Option<NextStep> {
    let resources = [VECTOR_REGISTERS, SCALAR_REGISTERS, LOCAL_MEMORY];
    // Each saving is found with the other resources free, since several may bind at once.
    let mut free = demand;
    resources.iter().for_each(|(_, field)| *field(&mut free) = 0);
    if machine.residency(&free).waves <= now.waves {
        return None;
    }
    let (mut saved, mut savings) = (demand, Vec::new());
    for resource @ (limiter, field) in resources {
        let from = *field(&mut saved);
        let to = last_passing(0, from, &|amount| waves_with(machine, free, resource, amount) > now.waves);
        if to < from {
            *field(&mut saved) = to;
            savings.push(Saving { limiter, from, to });
        }
    }
    Some(NextStep { fraction: machine.fraction(machine.residency(&saved).waves), savings })
}
