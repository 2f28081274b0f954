//! How many waves of a kernel a compute unit holds at once, by each vendor's rule. `docs/devices.md` states the rules.
//!
//! A *wave* is a sub-group. Each resource (slots for waves and groups, registers, local memory, barriers) has room for
//! some number of whole work-groups, and the least of these numbers is what the unit holds. On gfx906, 40 registers
//! allow 6 waves on each of 4 SIMDs. A group of 1,024 work-items is 16 waves, so one group fits: 16 of 40 waves.

use serde::Serialize;

use super::query::generation;
use super::{Driver, Profile, RegisterFile, Unit};

/// A resource of a compute unit that can limit occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Limiter {
    Waves,
    Groups,
    VectorRegisters,
    ScalarRegisters,
    LocalMemory,
    Barriers,
}

/// What one work-group needs of a unit. A count of 0 means that the resource sets no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    pub work_items: u64,
    pub vector_registers: u64,
    pub scalar_registers: u64,
    pub local_bytes: u64,
    /// The hardware barriers that the kernel uses. Only a vendor's compiler can tell us of more than one.
    pub barriers: u64,
}

/// One compute unit of a device, as a kernel with a given sub-group size sees it.
#[derive(Clone, Debug)]
pub struct Machine {
    driver: Driver,
    pub unit: Unit,
    pub sub_group_size: u64,
    pub registers: Option<RegisterFile>,
    pub max_work_items: u64,
    pub max_local_bytes: u64,
    /// How many barriers the unit has for each group that it can hold, where they can run out.
    barriers_per_group: Option<u64>,
    /// Whether local memory also comes in 24, 48 and 96 KiB, as on Intel's Xe2.
    has_half_steps: bool,
}

/// What a unit holds of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Residency {
    /// The waves on all of the unit's SIMDs together.
    pub waves: u64,
    pub groups: u64,
    /// Every resource that allows no more groups than `groups`.
    pub limiters: Vec<Limiter>,
    /// For each resource, the waves that it would allow if nothing else limited them.
    pub allowed: Vec<(Limiter, u64)>,
}

impl Machine {
    /// `None` for a device whose units we do not know.
    pub fn new(profile: &Profile, sub_group_size: u64) -> Option<Self> {
        Some(Self {
            driver: profile.driver,
            unit: profile.unit.clone()?,
            sub_group_size,
            registers: profile.registers_at(sub_group_size).filter(|registers| registers.file.is_some()),
            max_work_items: profile.limits.work_group_size,
            max_local_bytes: profile.limits.local_memory,
            barriers_per_group: barriers_per_group(profile),
            has_half_steps: profile.architecture.as_deref() == Some("xe2"),
        })
    }

    /// AMD's CU mode, in which a work-group keeps to one half of a WGP.
    pub fn in_cu_mode(mut self) -> Self {
        let unit = &mut self.unit;
        unit.simds = unit.simds.div_ceil(2);
        unit.groups = unit.groups.div_ceil(2);
        unit.groups_range = unit.groups_range.map(|range| range.map(|groups| groups.div_ceil(2)));
        unit.local_memory /= 2;
        self
    }

    /// The most waves that the unit holds.
    pub fn capacity(&self) -> u64 {
        self.unit.simds * self.unit.waves_per_simd
    }

    pub fn fraction(&self, waves: u64) -> f64 {
        waves as f64 / self.capacity() as f64
    }

    /// The waves that one SIMD's register file holds.
    pub fn waves_by_registers(&self, count: u64) -> Option<u64> {
        let registers = self.registers.as_ref().filter(|_| count > 0)?;
        Some(registers.file? / count.next_multiple_of(registers.granule))
    }

    /// The waves on the fullest SIMD, when the unit holds `waves`.
    pub fn on_fullest_simd(&self, waves: u64) -> u64 {
        waves.div_ceil(self.unit.simds)
    }

    /// A unit holds whole work-groups only.
    pub fn residency(&self, demand: &Demand) -> Residency {
        let limits = self.group_limits(demand);
        let groups = limits.iter().map(|(_, groups)| *groups).min().unwrap_or(0);
        let to_waves = |groups: u64| (groups * self.waves_per_group(demand)).min(self.capacity());
        Residency {
            waves: to_waves(groups),
            groups,
            limiters: limits.iter().filter(|(_, limit)| *limit == groups).map(|(limiter, _)| *limiter).collect(),
            allowed: limits.iter().map(|&(limiter, groups)| (limiter, to_waves(groups))).collect(),
        }
    }

    /// The waves on a SIMD that LLVM prints as `Occupancy` for an AMD GPU. It is an upper bound, since it fills
    /// registers with waves that make no whole group, and does not round local memory up.
    pub fn llvm_waves_per_simd(&self, demand: &Demand) -> Option<u64> {
        let registers = self.registers.as_ref().filter(|_| self.driver == Driver::Rocm)?;
        let without_registers = Demand { vector_registers: 0, scalar_registers: 0, ..*demand };
        let unrounded = Self { unit: Unit { local_memory_granule: 1, ..self.unit.clone() }, ..self.clone() };
        let by_groups = self.on_fullest_simd(unrounded.residency(&without_registers).waves);
        let by_registers =
            [self.waves_by_registers(demand.vector_registers), registers.waves_by_scalars(demand.scalar_registers)];
        Some(by_registers.into_iter().flatten().fold(by_groups, u64::min))
    }

    fn waves_per_group(&self, demand: &Demand) -> u64 {
        demand.work_items.div_ceil(self.sub_group_size).max(1)
    }

    /// The whole work-groups that each resource has room for, in the order of [`Limiter`].
    fn group_limits(&self, demand: &Demand) -> Vec<(Limiter, u64)> {
        let waves_per_group = self.waves_per_group(demand);
        let groups_of = |waves_per_simd: u64| self.unit.simds * waves_per_simd / waves_per_group;
        let by_waves = if demand.work_items > self.max_work_items { 0 } else { groups_of(self.unit.waves_per_simd) };
        let counts_groups = match self.driver {
            // The limit is the number of barriers, and a lone wave needs none.
            Driver::Rocm => waves_per_group > 1,
            Driver::Neo | Driver::Beignet => demand.barriers > 0,
            _ => true,
        };
        let by_scalars = self.registers.as_ref().and_then(|file| file.waves_by_scalars(demand.scalar_registers));
        let by_barriers = self.barriers_per_group.filter(|&share| demand.barriers > share);
        let limits = [
            (Limiter::Waves, Some(by_waves)),
            (Limiter::Groups, counts_groups.then_some(self.unit.groups)),
            (Limiter::VectorRegisters, self.waves_by_registers(demand.vector_registers).map(groups_of)),
            (Limiter::ScalarRegisters, by_scalars.map(groups_of)),
            (Limiter::LocalMemory, self.groups_by_local_memory(demand.local_bytes)),
            (Limiter::Barriers, by_barriers.map(|share| share * self.unit.groups / demand.barriers)),
        ];
        limits.into_iter().filter_map(|(limiter, groups)| Some((limiter, groups?))).collect()
    }

    fn groups_by_local_memory(&self, bytes: u64) -> Option<u64> {
        if bytes > self.max_local_bytes {
            return Some(0);
        }
        let granule = self.unit.local_memory_granule;
        let allocated = match bytes + self.unit.reserved_local_memory {
            0 => return None,
            bytes if self.driver.is_intel() => {
                let power = bytes.next_power_of_two().max(granule);
                let half_step = power / 4 * 3;
                if self.has_half_steps && power >= 32 << 10 && bytes <= half_step { half_step } else { power }
            }
            bytes => bytes.next_multiple_of(granule),
        };
        Some(self.unit.local_memory / allocated)
    }
}

/// As in CUDA 13.0's `cuda_occupancy.h`, which counts barriers from sm_90 on.
fn barriers_per_group(profile: &Profile) -> Option<u64> {
    match generation(profile) {
        _ if profile.driver != Driver::Nvidia => None,
        [0..=8, _] => None,
        [10, 1] | [11, 0] | [12..=u64::MAX, _] => Some(1),
        _ => Some(2),
    }
}
