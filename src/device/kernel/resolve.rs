//! Building a [`KernelModel`]: each driver's choice of sub-group size, registers and largest group.
//!
//! Of several sources for one figure, the caller's comes first, then a vendor's compiler, then our estimate.

use std::sync::Arc;

use super::local_memory::INTEL_VARIABLE_ALIGNMENT;
use super::{Declaration, KernelModel, Overrides};
use crate::estimate::KernelEstimator;
use crate::usage::{Conditions, Estimator, Usage};
use crate::{Driver, Figure, Origin, Profile, SizeChoice};
use clscope_compiler::Language;
use clscope_compiler::ir::Module;
use clscope_compiler::passes::{self, MAX_ANALYZED_SIZE};

/// The widest sub-group that a ballot can describe, and so that we emulate.
const MAX_EMULATED_SUB_GROUP: u64 = 128;
/// `.sgpr_count` includes VCC and other special registers, which a wave has beyond the ones it can address.
const SPECIAL_SCALAR_REGISTERS: u64 = 6;
/// Since sm_30, an NVIDIA GPU checks a group's registers as if its warps were spread over this many partitions.
const NVIDIA_PARTITIONS: u64 = 4;
/// The goal where we do not know how registers decide occupancy.
const DEFAULT_REGISTER_GOAL: u64 = 32;
const WEBGPU_VARIABLE_GRANULE: u64 = 16;
/// Copying this much of a kernel's constant data takes as long as analysing one instruction.
const BYTES_PER_INSTRUCTION: usize = 4096;

/// A kernel, ready to be modelled on any number of devices. They share its analysis, which is done at most once.
pub struct Subject<'a> {
    pub declaration: Arc<Declaration>,
    /// The module, and the kernel's index in it.
    pub code: Option<(&'a Module, usize)>,
    pub synchronization: Option<passes::Synchronization<'a>>,
    estimator: Option<Box<dyn Estimator + 'a>>,
}

impl<'a> Subject<'a> {
    pub fn new(module: &'a Module, kernel: usize) -> Self {
        let subject = Self::declared(Declaration::new(module, kernel));
        // An analysis would find this out too, but only after copying the code.
        if subject.declaration.survey.size > MAX_ANALYZED_SIZE {
            return subject;
        }
        let synchronization = Some(passes::Synchronization::new(module, kernel));
        Self { code: Some((module, kernel)), synchronization, ..subject }
            .with_estimator(KernelEstimator::new(module, kernel))
    }

    /// The same kernel with only its declaration, for when there is no time left to analyse it.
    pub fn without_code(&self) -> Self {
        Self { declaration: self.declaration.clone(), code: None, synchronization: None, estimator: None }
    }

    /// Whether a report on `profile` needs more than the declaration.
    pub fn needs_analysis(&self, profile: &Profile) -> bool {
        profile.registers.is_some() || self.declaration.survey.synchronizes
    }

    /// What analysing the kernel has cost, in instructions. It is valid once [`Subject::on`] has been called for a
    /// device that needs analysis.
    pub fn analyzed_size(&self) -> usize {
        let Some((module, _)) = self.code else { return 0 };
        let data: usize = module.globals.iter().flat_map(|global| &global.initializer).map(Vec::len).sum();
        let unrolled = self.estimator.as_ref().map_or(0, |estimator| estimator.optimized_size());
        self.declaration.survey.inlined_size.min(MAX_ANALYZED_SIZE) + unrolled + data / BYTES_PER_INSTRUCTION
    }

    /// A kernel whose code we do not have.
    pub fn declared(declaration: Declaration) -> Self {
        Self { declaration: Arc::new(declaration), code: None, synchronization: None, estimator: None }
    }

    pub fn with_estimator(self, estimator: impl Estimator + 'a) -> Self {
        Self { estimator: Some(Box::new(estimator)), ..self }
    }

    /// The kernel's model on a device. Fails, with the reason, if `overrides` ask for what the device does not have.
    pub fn on(&self, profile: &Arc<Profile>, overrides: &Overrides) -> Result<KernelModel, String> {
        let resolver = Resolver { subject: self, profile, overrides };
        let sub_group_size = resolver.sub_group_size()?;
        let usage = resolver.usage(sub_group_size.value)?;
        let register_limit = resolver.register_limit(sub_group_size, usage.as_ref());
        let compiled_for = resolver.largest_group();
        let built = overrides.built.as_ref();
        let max_work_group_size = match built.and_then(|built| built.max_work_group_size) {
            Some(size) if overrides.registers.is_none() => Figure::exact(size),
            _ => register_limit.map_or(compiled_for, |limit| compiled_for.capped_by(limit)),
        };
        let mut model = KernelModel {
            profile: profile.clone(),
            declaration: self.declaration.clone(),
            sub_group_size,
            max_work_group_size,
            usage,
            synchronization_bytes: resolver.synchronization_bytes(max_work_group_size.value, sub_group_size.value),
            register_limit,
            cu_mode: resolver.is_cu_mode(),
            barriers: built.and_then(|built| built.barriers).unwrap_or(self.declaration.survey.has_barriers.into()),
            has_given_registers: overrides.registers.is_some(),
            has_dynamic_stack: built.is_some_and(|built| built.has_dynamic_stack),
            variable_granule: resolver.variable_granule(),
        };
        let built_bytes = built.and_then(|built| built.usage.local_bytes);
        if let Some(bytes) = built_bytes.filter(|bytes| bytes.value != model.declared_local_bytes()) {
            model.declaration = Arc::new(self.declaration.with_local_bytes(bytes.value));
        }
        Ok(model)
    }
}

/// Our own devices make sub-groups of any size. Of the vendors', only those with the extension read the attribute.
pub(super) fn obeys_required_size(profile: &Profile) -> bool {
    profile.driver.is_ours() || profile.has_extension("cl_intel_required_subgroup_size")
}

pub(super) fn requirable_sizes(profile: &Profile) -> Vec<u64> {
    if profile.driver.is_ours() {
        (0..=MAX_EMULATED_SUB_GROUP.ilog2()).map(|power| 1 << power).collect()
    } else {
        profile.sub_groups.sizes.clone()
    }
}

pub(super) fn list(sizes: &[u64]) -> String {
    sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")
}

/// Works out each figure of a [`KernelModel`].
struct Resolver<'a> {
    subject: &'a Subject<'a>,
    profile: &'a Profile,
    overrides: &'a Overrides,
}

impl Resolver<'_> {
    fn has_option(&self, name: &str) -> bool {
        self.overrides.build_options.split_whitespace().any(|option| option == name)
    }

    /// Whether an AMD kernel keeps to one CU of a WGP.
    fn is_cu_mode(&self) -> bool {
        let built = self.overrides.built.as_ref().and_then(|built| built.cu_mode);
        let has_halves =
            self.profile.unit.as_ref().is_some_and(|unit| unit.local_memory > self.profile.limits.local_memory);
        self.profile.driver == Driver::Rocm && has_halves && built.unwrap_or_else(|| self.has_option("-mcumode"))
    }

    /// WebGPU counts each `workgroup` variable of a shader on its own. Translation merges those of OpenCL C.
    fn variable_granule(&self) -> u64 {
        match self.profile.driver {
            Driver::WebGpu if self.overrides.language == Some(Language::Wgsl) => WEBGPU_VARIABLE_GRANULE,
            Driver::Neo => INTEL_VARIABLE_ALIGNMENT,
            _ => 1,
        }
    }

    /// Whether the kernel runs as a shader that we write.
    fn is_translated(&self) -> bool {
        self.profile.driver == Driver::WebGpu && self.overrides.language != Some(Language::Wgsl)
    }

    fn synchronization_bytes(&self, largest_group: u64, sub_group_size: u64) -> u64 {
        let may_add = self.is_translated() && self.subject.declaration.survey.synchronizes;
        let Some(synchronization) = self.subject.synchronization.as_ref().filter(|_| may_add) else { return 0 };
        let hardware = self.profile.sub_groups.hardware_sizes();
        let is_native = hardware.is_some_and(|[smallest, _]| sub_group_size <= smallest.into());
        let invocations = self.overrides.work_items.unwrap_or(largest_group).clamp(1, largest_group.max(1));
        synchronization.added_bytes(invocations as u32, is_native).into()
    }

    fn sub_group_size(&self) -> Result<Figure, String> {
        let (profile, groups) = (self.profile, &self.profile.sub_groups);
        if let Some(size) = self.overrides.sub_group_size.filter(|size| !groups.sizes.contains(size)) {
            return Err(format!("{} has no sub-groups of {size}: it has {}", profile.id, list(&groups.sizes)));
        }
        let required = self.subject.declaration.required_sub_group_size;
        let required = required.filter(|size| obeys_required_size(profile) && requirable_sizes(profile).contains(size));
        let built = self.overrides.built.as_ref().and_then(|built| built.sub_group_size);
        if let Some(size) = required.or(built) {
            return Ok(Figure::exact(size));
        }
        if let Some(size) = self.overrides.measured_sub_group_size.filter(|&size| size > 0) {
            return Ok(Figure::new(size, Origin::Measured));
        }
        let wave64 = groups.sizes.contains(&64) && self.has_option("-mwavefrontsize64");
        if let Some(size) = self.overrides.sub_group_size.or(wave64.then_some(64)) {
            return Ok(Figure::modelled(size));
        }
        let [low, high] = groups.bounds();
        Ok(match groups.chosen_by {
            SizeChoice::Compiler if low < high => Figure::estimated(self.widest_size_that_fits(), low, high),
            // Whichever size the adapter picks for the shader, translation cuts it into these.
            SizeChoice::Driver if low < high && self.is_translated() && groups.hardware_sizes().is_some() => {
                Figure::new(low, profile.origin())
            }
            SizeChoice::Driver if low < high => Figure::estimated(groups.size, low, high),
            _ if profile.is_live() && groups.probe.is_some() => Figure::new(groups.size, Origin::Measured),
            _ => Figure::new(groups.size, profile.origin()),
        })
    }

    /// Intel's compilers try each width that they expect to pay, and keep the widest that does not spill.
    fn widest_size_that_fits(&self) -> u64 {
        let groups = &self.profile.sub_groups;
        let [narrowest, widest] = groups.bounds();
        let given = self.overrides.registers.map(|counts| counts.vector);
        let Some(needed) = given.or_else(|| Some(self.estimate(narrowest)?.vector_registers.value)) else {
            return groups.size;
        };
        let architecture = self.profile.architecture.as_deref().unwrap_or_default();
        let tried = match &self.subject.estimator {
            _ if self.profile.driver != Driver::Neo => widest,
            _ if self.has_option("-cl-opt-disable") => narrowest,
            estimator => estimator.as_ref().and_then(|it| it.widest_sub_group(architecture)).unwrap_or(widest),
        };
        let fits = |size: &u64| self.profile.registers_at(*size).is_some_and(|registers| needed <= registers.max);
        groups.sizes.iter().copied().rfind(|size| *size <= tried && fits(size)).unwrap_or(narrowest)
    }

    /// The largest group that the kernel is compiled for.
    fn largest_group(&self) -> Figure {
        let (limits, origin) = (&self.profile.limits, self.profile.origin());
        let (usual, most) = (limits.reported_work_group_size(), limits.work_group_size);
        if let Some(cuda) = &self.subject.declaration.cuda {
            return Figure::new(cuda.max_threads.map_or(most, |bound| u64::from(bound).clamp(1, most)), origin);
        }
        match self.subject.declaration.required_work_items() {
            Some(required) if required <= most => {
                Figure::exact(required).modelled_unless(self.profile.driver.is_ours() || self.profile.has_amds_driver())
            }
            Some(_) => Figure::new(most, origin),
            // A log does not say whether an attribute raised the usual limit. The caller's larger group suggests so.
            None if self.subject.declaration.is_name_only && usual < most => {
                Figure::estimated(if self.overrides.work_items > Some(usual) { most } else { usual }, usual, most)
            }
            None => Figure::new(usual, origin),
        }
    }

    /// The SIMDs whose registers one group can use.
    fn simds(&self) -> Option<u64> {
        match &self.profile.unit {
            Some(unit) => Some(if self.is_cu_mode() { unit.simds.div_ceil(2) } else { unit.simds }),
            None => (self.profile.driver == Driver::Nvidia).then_some(NVIDIA_PARTITIONS),
        }
    }

    /// Whether the compiler spills as needed for the largest group to fit, rather than let the group shrink.
    fn compiles_to_fit(&self) -> bool {
        let declaration = &self.subject.declaration;
        let has_bounds = declaration.cuda.as_ref().is_some_and(|cuda| cuda.max_threads.is_some());
        self.profile.driver == Driver::Rocm || declaration.required_work_group_size.is_some() || has_bounds
    }

    fn estimate(&self, sub_group_size: u64) -> Option<Usage> {
        let registers = self.profile.registers_at(sub_group_size)?;
        let largest_group = self.largest_group().value;
        let waves_in_group = largest_group.div_ceil(sub_group_size);
        let share = |waves: u64| Some(registers.file? / waves.max(1) / registers.granule * registers.granule);
        // The second of `__launch_bounds__` counts blocks for NVIDIA, and waves on each SIMD for AMD.
        let least = self.subject.declaration.cuda.as_ref().and_then(|cuda| cuda.min_blocks).map(u64::from);
        let (groups, waves) = if self.profile.driver == Driver::Nvidia { (least, None) } else { (None, least) };
        let simds = self.simds().filter(|_| self.compiles_to_fit());
        let needed = simds.map(|simds| (groups.unwrap_or(1).max(1) * waves_in_group).div_ceil(simds));
        let caps = [needed.max(waves).and_then(share), self.requested_register_cap()];
        let budget = caps.into_iter().flatten().fold(registers.max, u64::min).max(1);
        // Told how many blocks to fit, nvcc takes all the registers that those leave.
        let goal = if groups.is_some() { Some(budget) } else { self.most_waves(waves_in_group).and_then(share) };
        self.subject.estimator.as_ref()?.estimate(&Conditions {
            driver: self.profile.driver,
            architecture: self.profile.architecture.as_deref(),
            registers: &registers,
            sub_group_size,
            largest_group,
            register_budget: budget,
            register_goal: goal.unwrap_or(DEFAULT_REGISTER_GOAL).min(budget),
            build_options: &self.overrides.build_options,
        })
    }

    /// The waves on a SIMD that the compiler aims for. AMD's knows that local memory may leave room for fewer.
    fn most_waves(&self, waves_in_group: u64) -> Option<u64> {
        let unit = self.profile.unit.as_ref()?;
        let bytes: u64 = self.subject.declaration.local_variables.iter().map(|variable| variable.size).sum();
        let groups = unit.local_memory.checked_div(bytes).filter(|_| self.profile.driver == Driver::Rocm);
        let waves = groups.map(|groups| groups.saturating_mul(waves_in_group).div_ceil(unit.simds));
        Some(waves.map_or(unit.waves_per_simd, |waves| waves.min(unit.waves_per_simd)))
    }

    fn requested_register_cap(&self) -> Option<u64> {
        let (_, rest) = self.overrides.build_options.rsplit_once("-maxrregcount")?;
        let count = rest.trim_start_matches('=').split_whitespace().next()?.parse().ok();
        count.filter(|&count| count > 0 && self.profile.driver == Driver::Nvidia)
    }

    fn usage(&self, sub_group_size: u64) -> Result<Option<Usage>, String> {
        let built = self.overrides.built.as_ref().map(|built| built.usage.clone());
        let Some(registers) = self.profile.registers_at(sub_group_size) else { return Ok(built) };
        let usage = match (built, self.estimate(sub_group_size)) {
            // A log has no positions, so the estimate still shows where the pressure is.
            (Some(built), Some(estimate)) => Some(Usage { pressure: estimate.pressure, ..built }),
            (built, estimate) => built.or(estimate),
        };
        let Some(counts) = self.overrides.registers else { return Ok(usage) };

        let id = &self.profile.id;
        if !(1..=registers.max).contains(&counts.vector) {
            return Err(format!("a work-item has 1 to {} registers on {id}, not {}", registers.max, counts.vector));
        }
        let vector_registers = Figure::exact(counts.vector);
        let mut usage = Usage { vector_registers, ..usage.unwrap_or_else(|| Usage::of_registers(vector_registers)) };
        if let (Some(scalar), Some(addressable)) = (counts.scalar, registers.scalar_max) {
            let most = addressable + SPECIAL_SCALAR_REGISTERS;
            if scalar > most {
                return Err(format!("a wave has at most {most} scalar registers on {id}, not {scalar}"));
            }
            usage.scalar_registers = Some(Figure::exact(scalar));
        }
        Ok(Some(usage))
    }

    /// The largest group whose waves, with these registers, fit on one unit.
    fn register_limit(&self, sub_group_size: Figure, usage: Option<&Usage>) -> Option<Figure> {
        let used = usage?.vector_registers;
        let registers = self.profile.registers_at(sub_group_size.value)?;
        let (file, simds) = (registers.file?, self.simds()?);
        let waves = |count: u64| simds * (file / count.max(1).next_multiple_of(registers.granule));
        let limit = used.map(|count| (waves(count) * sub_group_size.value).min(self.profile.limits.work_group_size));
        Some(limit.resting_on(Origin::Modelled))
    }
}
