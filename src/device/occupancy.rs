//! How many waves of a kernel a unit holds at once, by each vendor's rule. `docs/devices.md` states the rules.

use serde::Serialize;

use super::{Driver, Profile, RegisterFile, Unit};
use crate::sort::sort;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limiter {
    Waves,
    Groups,
    VectorRegisters,
    ScalarRegisters,
    LocalMemory,
}

/// What one work-group asks of a unit. A count of 0 asks for nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    pub work_items: u64,
    pub vector_registers: u64,
    pub scalar_registers: u64,
    pub local_bytes: u64,
    pub has_barriers: bool,
}

/// One unit of a device, as a kernel with one sub-group size sees it.
#[derive(Clone, Debug)]
pub struct Machine {
    driver: Driver,
    pub unit: Unit,
    pub sub_group_size: u64,
    pub registers: Option<RegisterFile>,
    pub max_work_items: u64,
    pub max_local_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Residency {
    /// On all of the unit's SIMDs together.
    pub waves: u64,
    pub groups: u64,
    /// All that bind, in order.
    pub limiters: Vec<Limiter>,
    /// The waves that each limit would allow on its own, in order.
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

    pub fn residency(&self, demand: &Demand) -> Residency {
        let waves_per_group = demand.work_items.div_ceil(self.sub_group_size).max(1);
        let by_groups = self.group_limits(demand, waves_per_group);
        let groups = by_groups.iter().map(|(_, groups)| *groups).min().unwrap_or(0);

        // LLVM rounds whole groups up to a number of waves on every SIMD, and applies registers to that.
        let simds = self.unit.simds;
        let spread = if self.driver == Driver::Rocm { simds } else { 1 };
        let to_waves = |groups: u64| (groups * waves_per_group).next_multiple_of(spread).min(self.capacity());
        let by_simd = self.simd_limits(demand).map(|(limiter, waves)| (limiter, waves.max(1) * simds));
        let by_simd: Vec<_> = by_simd.collect();
        let waves = by_simd.iter().map(|(_, waves)| *waves).fold(to_waves(groups), u64::min);

        let binding_groups = by_groups.iter().filter(|(_, limit)| *limit == groups && to_waves(groups) == waves);
        let binding_simd = by_simd.iter().filter(|(_, limit)| *limit == waves);
        let mut limiters: Vec<_> = binding_groups.chain(binding_simd).map(|(limiter, _)| *limiter).collect();
        limiters.extend((waves == self.capacity()).then_some(Limiter::Waves));
        sort(&mut limiters);
        limiters.dedup();

        let mut allowed: Vec<_> = by_groups.iter().map(|&(limiter, groups)| (limiter, to_waves(groups))).collect();
        allowed.extend(by_simd.iter().map(|&(limiter, waves)| (limiter, waves.min(self.capacity()))));
        sort(&mut allowed);
        Residency { waves, groups: groups.min(waves / waves_per_group), limiters, allowed }
    }

    /// The whole work-groups that each resource has room for.
    fn group_limits(&self, demand: &Demand, waves_per_group: u64) -> Vec<(Limiter, u64)> {
        let by_waves = if demand.work_items > self.max_work_items { 0 } else { self.capacity() / waves_per_group };
        let counts_groups = match self.driver {
            // The limit is the number of barriers, and a lone wave needs none.
            Driver::Rocm => waves_per_group > 1,
            Driver::Neo | Driver::Beignet => demand.has_barriers,
            _ => true,
        };
        let by_registers = self.waves_by_registers(demand.vector_registers).filter(|_| self.driver == Driver::Nvidia);
        let limits = [
            (Limiter::Waves, Some(by_waves)),
            (Limiter::Groups, counts_groups.then_some(self.unit.groups)),
            (Limiter::VectorRegisters, by_registers.map(|waves| self.unit.simds * waves / waves_per_group)),
            (Limiter::LocalMemory, self.groups_by_local_memory(demand.local_bytes)),
        ];
        limits.into_iter().filter_map(|(limiter, groups)| Some((limiter, groups?))).collect()
    }

    /// AMD's limits on the waves of one SIMD, which take no account of work-groups.
    fn simd_limits(&self, demand: &Demand) -> impl Iterator<Item = (Limiter, u64)> {
        let registers = self.registers.as_ref().filter(|_| self.driver == Driver::Rocm);
        let vector = registers.and(self.waves_by_registers(demand.vector_registers));
        let scalar = registers.and_then(|registers| registers.waves_by_scalars(demand.scalar_registers));
        let limits = [(Limiter::VectorRegisters, vector), (Limiter::ScalarRegisters, scalar)];
        limits.into_iter().filter_map(|(limiter, waves)| Some((limiter, waves?)))
    }

    fn groups_by_local_memory(&self, bytes: u64) -> Option<u64> {
        if bytes > self.max_local_bytes {
            return Some(0);
        }
        let granule = self.unit.local_memory_granule;
        let allocated = match (self.driver, bytes + self.unit.reserved_local_memory) {
            (_, 0) => return None,
            (Driver::Rocm, bytes) => bytes,
            (Driver::Neo | Driver::Beignet, bytes) => bytes.next_power_of_two().max(granule),
            (_, bytes) => bytes.next_multiple_of(granule),
        };
        Some(self.unit.local_memory / allocated)
    }
}
