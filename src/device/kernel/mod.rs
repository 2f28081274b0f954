//! One kernel on one device: the figures behind both the `clGetKernel*Info` calls and the report.

mod built;
mod cuda;
mod declaration;
mod launch;
mod local_memory;
mod occupancy;
mod resolve;
mod survey;

use std::sync::Arc;

use serde::Deserialize;

pub use built::Built;
pub use declaration::{Declaration, LocalVariable};
pub use launch::{LaunchError, shape, work_items};
pub use local_memory::{Block, BlockKind, LocalLayout};
pub use occupancy::{Allowance, Curve, Curves, NextStep, Occupancy, Point, Saving};
pub use resolve::Subject;
pub use survey::Survey;

use super::usage::Usage;
use super::{Driver, Figure, Profile};
use clscope_compiler::Language;
use clscope_compiler::ir::Module;

/// Register counts that the caller knows, to use in place of the estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct RegisterCounts {
    /// 32-bit registers for each work-item.
    pub vector: u64,
    /// AMD's scalar registers for each wave.
    #[serde(default)]
    pub scalar: Option<u64>,
}

/// What the caller knows or chooses, beyond the kernel and the device.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The option string of `clBuildProgram`.
    pub build_options: String,
    /// OpenCL C if absent. A WGSL kernel runs as written, so it needs no memory of ours.
    pub language: Option<Language>,
    /// The work-items in a group, if known. Otherwise figures that depend on them are for the largest group.
    pub work_items: Option<u64>,
    pub registers: Option<RegisterCounts>,
    /// One of the device's sizes.
    pub sub_group_size: Option<u64>,
    /// The size that this kernel was seen to run with.
    pub measured_sub_group_size: Option<u64>,
    /// What a vendor's compiler said of this kernel.
    pub built: Option<Built>,
}

#[derive(Clone, Debug)]
pub struct KernelModel {
    pub profile: Arc<Profile>,
    pub declaration: Arc<Declaration>,
    pub sub_group_size: Figure,
    /// The largest group that can launch.
    pub max_work_group_size: Figure,
    /// `None` where the device has no register file that we know, or nothing says what the kernel uses.
    pub usage: Option<Usage>,
    /// The local memory that the kernel needs for barriers and collectives once translated for WebGPU.
    pub synchronization_bytes: u64,
    /// The largest group that the kernel's registers leave room for, where they set a limit.
    register_limit: Option<Figure>,
    cu_mode: bool,
    barriers: u64,
    /// Whether the caller gave the count of registers. Occupancy then takes the local variables as declared too, as a
    /// vendor's calculator does.
    has_given_registers: bool,
    /// Whether its stack grows as it runs, so that its scratch is only a minimum.
    pub has_dynamic_stack: bool,
    /// What the size of each local variable is rounded up to.
    variable_granule: u64,
}

impl KernelModel {
    /// Fails, with the reason, if `overrides` ask for what the device does not have.
    pub fn new(profile: &Arc<Profile>, module: &Module, kernel: usize, overrides: &Overrides) -> Result<Self, String> {
        Subject::new(module, kernel).on(profile, overrides)
    }

    /// `CL_KERNEL_WORK_GROUP_SIZE`. Intel's drivers answer the device's limit even for a kernel that requires a size.
    pub fn reported_work_group_size(&self) -> Figure {
        if self.profile.driver.is_intel() {
            Figure::modelled(self.profile.limits.reported_work_group_size())
        } else {
            self.max_work_group_size
        }
    }

    /// `CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE`.
    pub fn sub_group_size_for(&self, work_items: u64) -> Figure {
        let limit = if self.profile.sub_groups.clamped_to_group { work_items } else { u64::MAX };
        self.reported_sub_group_size().map(|size| size.min(limit))
    }

    /// `CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE`.
    pub fn sub_group_count(&self, work_items: u64) -> Figure {
        self.reported_sub_group_size().map(|size| work_items.div_ceil(size))
    }

    /// The sub-group size for queries. ROCm answers with the device's usual one, whatever a code object has.
    pub fn reported_sub_group_size(&self) -> Figure {
        let differs = self.profile.driver == Driver::Rocm && self.sub_group_size.value != self.profile.sub_groups.size;
        self.sub_group_size.modelled_unless(!differs)
    }

    /// `CL_KERNEL_PRIVATE_MEM_SIZE`. Where no compiler is modelled, it counts the arrays that have a computed index.
    pub fn private_bytes(&self) -> Option<Figure> {
        let indexed = self.declaration.survey.indexed_private_bytes;
        let guess = indexed.map(|bytes| Figure::estimated(bytes, 0, bytes));
        let bytes = self.usage.as_ref().and_then(|usage| usage.scratch_bytes).or(guess)?;
        Some(bytes.modelled_unless(!self.has_dynamic_stack))
    }

    /// Whether the device reads `intel_reqd_sub_group_size`.
    pub fn obeys_required_sub_group_size(&self) -> bool {
        resolve::obeys_required_size(&self.profile)
    }

    /// See [`Declaration::default_local_size`].
    pub fn default_local_size(&self) -> Vec<u64> {
        self.declaration.default_local_size(&self.profile)
    }
}
