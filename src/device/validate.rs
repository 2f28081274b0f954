//! The rules of a profile that its types cannot state. Each error names its field.

use clscope_base::json;

use super::query::{DeviceQuery, KERNEL_QUERIES};
use super::{DeviceError, Driver, Profile};

/// Above any device's count of work-items, registers or waves, and small enough that products cannot overflow.
const MAX_COUNT: u64 = 1 << 16;
const MAX_LOCAL_MEMORY: u64 = 1 << 32;
/// The largest integer that JavaScript holds exactly.
const MAX_BYTES: u64 = (1 << 53) - 1;
const OPENCL_VERSIONS: [u32; 7] = [100, 110, 120, 200, 210, 220, 300];

type Checked = Result<(), DeviceError>;

fn require(holds: bool, field: &str, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(DeviceError::field(field, problem)) }
}

/// Checks that each `(name, value, most)` that is present is from 1 to its most.
fn counts(section: &str, fields: &[(&str, Option<u64>, u64)]) -> Checked {
    for &(name, value, most) in fields {
        if let Some(value) = value.filter(|value| !(1..=most).contains(value)) {
            return Err(DeviceError::field(format!("{section}.{name}"), format!("{value} is not from 1 to {most}")));
        }
    }
    Ok(())
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

impl Profile {
    pub(super) fn validate(&self) -> Checked {
        require(!self.id.is_empty(), "id", "must not be empty")?;
        self.validate_language()?;
        self.validate_limits()?;
        self.validate_sub_groups()?;
        self.validate_unit()?;
        self.validate_registers()?;
        self.validate_speed()?;
        self.validate_queries()
    }

    fn validate_language(&self) -> Checked {
        let language = &self.language;
        require([4, 8].contains(&language.pointer_bytes), "language.pointerBytes", "must be 4 or 8")?;
        let known = OPENCL_VERSIONS.contains(&language.opencl_version);
        require(known, "language.openclVersion", "must be 100, 110, 120, 200, 210, 220 or 300")?;
        let extensions = language.extensions.iter().map(|name| ("language.extensions", name));
        let features = language.features.iter().map(|name| ("language.features", name));
        let macros = language.macros.keys().map(|name| ("language.macros", name));
        if let Some((field, name)) = extensions.chain(features).chain(macros).find(|(_, name)| !is_identifier(name)) {
            return Err(DeviceError::field(field, format!("`{name}` is not an identifier")));
        }
        let one_line = language.macros.values().all(|text| !text.contains(['\n', '\r']));
        require(one_line, "language.macros", "a replacement must be one line")
    }

    fn validate_limits(&self) -> Checked {
        let limits = &self.limits;
        let [x, y, z] = limits.work_item_sizes.map(Some);
        counts(
            "limits",
            &[
                ("workGroupSize", Some(limits.work_group_size), MAX_COUNT),
                ("defaultWorkGroupSize", limits.default_work_group_size, limits.work_group_size),
                ("workItemSizes[0]", x, MAX_COUNT),
                ("workItemSizes[1]", y, MAX_COUNT),
                ("workItemSizes[2]", z, MAX_COUNT),
                ("usualLocalSize", Some(limits.usual_local_size), MAX_COUNT),
                ("localMemory", Some(limits.local_memory), MAX_LOCAL_MEMORY),
                ("globalMemory", Some(limits.global_memory), MAX_BYTES),
                ("maxAllocation", Some(limits.max_allocation), MAX_BYTES),
                ("constantBuffer", Some(limits.constant_buffer), MAX_BYTES),
                ("constantArguments", Some(limits.constant_arguments), u32::MAX.into()),
                ("parameterBytes", Some(limits.parameter_bytes), MAX_BYTES),
                ("storageBuffers", limits.storage_buffers, u32::MAX.into()),
            ],
        )
    }

    fn validate_sub_groups(&self) -> Checked {
        let groups = &self.sub_groups;
        let powers = groups.sizes.iter().all(|&size| size.is_power_of_two() && size <= MAX_COUNT);
        require(powers && groups.sizes.is_sorted_by(|a, b| a < b), "subGroups.sizes", "must be rising powers of two")?;
        require(groups.sizes.contains(&groups.size), "subGroups.size", "must be one of `subGroups.sizes`")?;
        let probed = groups.probe.as_ref().map(|probe| probe.size);
        counts("subGroups", &[("fused", Some(groups.fused), MAX_COUNT), ("probe.size", probed, MAX_COUNT)])
    }

    fn validate_unit(&self) -> Checked {
        let Some(unit) = &self.unit else { return Ok(()) };
        let modelled = matches!(self.driver, Driver::Rocm | Driver::Nvidia) || self.driver.is_intel();
        require(modelled, "unit", "only the drivers `rocm`, `nvidia`, `neo` and `beignet` have a rule for occupancy")?;
        let shared = self.driver.is_intel() || self.registers.as_ref().is_some_and(|file| file.file.is_some());
        require(shared, "registers.file", "is needed beside `unit`")?;
        counts(
            "unit",
            &[
                ("count", Some(unit.count), MAX_COUNT),
                ("simds", Some(unit.simds), MAX_COUNT),
                ("wavesPerSimd", Some(unit.waves_per_simd), MAX_COUNT),
                ("groups", Some(unit.groups), MAX_COUNT),
                ("groupsRange[0]", unit.groups_range.map(|[low, _]| low), unit.groups),
                ("groupsRange[1]", unit.groups_range.map(|[_, high]| high), MAX_COUNT),
                ("localMemory", Some(unit.local_memory), MAX_LOCAL_MEMORY),
                ("localMemoryGranule", Some(unit.local_memory_granule), unit.local_memory),
                ("banks", unit.banks, MAX_COUNT),
            ],
        )?;
        let fits = unit.reserved_local_memory < unit.local_memory;
        require(fits, "unit.reservedLocalMemory", "must be less than `unit.localMemory`")?;
        let holds = unit.groups_range.is_none_or(|[_, high]| high >= unit.groups);
        require(holds, "unit.groupsRange", "must hold `unit.groups`")
    }

    fn validate_registers(&self) -> Checked {
        let Some(registers) = &self.registers else { return Ok(()) };
        counts(
            "registers",
            &[
                ("file", registers.file, MAX_COUNT),
                ("granule", Some(registers.granule), MAX_COUNT),
                ("max", Some(registers.max), registers.file.unwrap_or(MAX_COUNT)),
                ("scalarMax", registers.scalar_max, MAX_COUNT),
            ],
        )?;
        let steps = &registers.scalar_steps;
        let ordered = steps.is_sorted_by(|a, b| a[0] < b[0] && a[1] > b[1]);
        let bounded = steps.iter().flatten().all(|number| (1..=MAX_COUNT).contains(number));
        require(
            ordered && bounded,
            "registers.scalarSteps",
            "must be pairs of a rising count and a falling limit above 0",
        )
    }

    fn validate_speed(&self) -> Checked {
        let Some(speed) = &self.speed else { return Ok(()) };
        counts(
            "speed",
            &[
                ("clockMhz", Some(speed.clock_mhz), MAX_COUNT),
                ("memoryGBs", Some(speed.memory_gbs), MAX_BYTES),
                ("busBits", speed.bus_bits, MAX_COUNT),
                ("floatLanes", Some(speed.float_lanes), MAX_COUNT),
                ("doubleLanes", speed.double_lanes, MAX_COUNT),
                ("l1Bytes", speed.l1_bytes, MAX_BYTES),
                ("l2Bytes", Some(speed.l2_bytes), MAX_BYTES),
                ("l3Bytes", speed.l3_bytes, MAX_BYTES),
                ("l3GBs", speed.l3_gbs, MAX_BYTES),
            ],
        )
    }

    fn validate_queries(&self) -> Checked {
        for (name, value) in &self.info {
            let problem = match DeviceQuery::named(name) {
                None => "is not a device query that we know".to_owned(),
                Some(query) => match (query.field, query.ty.read_json(value)) {
                    (Some(field), _) => format!("follows from `{field}`; set that instead"),
                    (None, None) => format!("{} is not a `{}`", json::describe(value), query.ty.c_name()),
                    (None, Some(_)) => continue,
                },
            };
            return Err(DeviceError::field(format!("info.{name}"), problem));
        }
        match self.notes.keys().find(|name| KERNEL_QUERIES.iter().all(|query| query.name != *name)) {
            Some(name) => Err(DeviceError::field(format!("notes.{name}"), "is not a kernel query")),
            None => Ok(()),
        }
    }
}
