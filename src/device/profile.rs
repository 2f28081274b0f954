//! The profile: all that we know of a device. `docs/profile.schema.json` publishes its JSON form.
//!
//! Every constructor validates, so the rest of the crate may divide by a profile's counts. Sizes are in bytes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Origin;
use clscope_compiler::Target;

pub const PROFILE_VERSION: u32 = 1;
/// The id of the live adapter.
pub const LIVE_ID: &str = "webgpu";

/// What most GPUs have, for devices that do not say.
const USUAL_BANKS: u64 = 32;
const USUAL_CACHE_LINE_BYTES: u64 = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    pub version: u32,
    pub id: String,
    pub name: String,
    pub vendor: String,
    pub driver: Driver,
    /// The name that the vendor's compiler has for it, such as `gfx906` or `sm_86`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub architecture: Option<String>,
    /// Where the figures come from.
    #[serde(default)]
    pub sources: Vec<String>,
    pub language: LanguageSupport,
    pub limits: Limits,
    pub sub_groups: SubGroups,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registers: Option<RegisterFile>,
    /// Answers of `clGetDeviceInfo` that no field above gives, by C name.
    #[serde(default)]
    pub info: BTreeMap<String, serde_json::Value>,
    /// Where the vendor's driver answers a kernel query otherwise than we do, by C name.
    #[serde(default)]
    pub notes: BTreeMap<String, String>,
    /// Whether it is the adapter in use. Once saved and loaded again, it is a model like any other.
    #[serde(skip)]
    pub(super) is_live: bool,
    /// Which GPU it is, and what the others are, if it came from a file that lists several.
    #[serde(skip)]
    pub choice: Option<String>,
}

/// Whose rules the answers follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Rocm,
    Nvidia,
    Neo,
    Beignet,
    Apple,
    WebGpu,
    Simulator,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LanguageSupport {
    pub pointer_bytes: u32,
    /// As `__OPENCL_VERSION__`, such as 120.
    pub opencl_version: u32,
    pub extensions: Vec<String>,
    #[serde(default)]
    pub features: Vec<String>,
    #[serde(default)]
    pub macros: BTreeMap<String, String>,
    pub images: bool,
    /// Whether `double` is done in software.
    #[serde(default)]
    pub emulates_double: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    /// The most work-items that any kernel can have in a group.
    pub work_group_size: u64,
    /// A lower limit for kernels that require no size. ROCm reports it as the device's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_work_group_size: Option<u64>,
    pub work_item_sizes: [u64; 3],
    /// The local size that a report assumes when nothing gives one.
    pub usual_local_size: u64,
    pub local_memory: u64,
    pub global_memory: u64,
    pub max_allocation: u64,
    pub constant_buffer: u64,
    pub constant_arguments: u64,
    pub parameter_bytes: u64,
    /// WebGPU's limit on the storage buffers of one shader.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_buffers: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SubGroups {
    /// The usual size, which is one of `sizes`.
    pub size: u64,
    /// Rising powers of two.
    pub sizes: Vec<u64>,
    pub chosen_by: SizeChoice,
    /// Whether they are made of local memory and barriers, for want of hardware ones.
    #[serde(default)]
    pub emulated: bool,
    /// Whether a work-group smaller than a sub-group reports its own size, as with Beignet.
    #[serde(default)]
    pub clamped_to_group: bool,
    /// Sub-groups that run in lockstep: 2 on Intel's fused EUs.
    #[serde(default = "one")]
    pub fused: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probe: Option<SubGroupProbe>,
}

fn one() -> u64 {
    1
}

/// Who picks a kernel's sub-group size among several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SizeChoice {
    /// It is the usual size, unless a build option asks for another.
    Build,
    /// The widest in which the kernel's registers fit.
    Compiler,
    /// By no rule that we know.
    Driver,
}

/// What the live adapter did with one work-group of our own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubGroupProbe {
    pub size: u64,
    pub local: [u64; 3],
    /// The sub-group and the lane of each work-item, in order of local linear id.
    pub lanes: Vec<[u64; 2]>,
}

/// The part of a GPU that shares local memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Unit {
    pub name: String,
    pub count: u64,
    pub simds: u64,
    pub waves_per_simd: u64,
    pub groups: u64,
    /// Present where sources disagree on `groups`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups_range: Option<[u64; 2]>,
    pub local_memory: u64,
    pub local_memory_granule: u64,
    /// What the driver takes for itself from each work-group.
    #[serde(default)]
    pub reserved_local_memory: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub banks: Option<u64>,
}

/// Counts of 32-bit registers for each lane.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RegisterFile {
    /// What the waves of one SIMD share. Absent where each thread has its own, or it is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<u64>,
    pub granule: u64,
    /// The most that one work-item can have.
    pub max: u64,
    /// The most scalar registers that one wave can address. Absent where there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scalar_max: Option<u64>,
    /// `[count, waves]`, rising: more than `count` scalar registers allow at most `waves` on a SIMD.
    #[serde(default)]
    pub scalar_steps: Vec<[u64; 2]>,
}

impl Profile {
    /// What the front end needs to know.
    pub fn target(&self) -> Target {
        let language = self.language.clone();
        Target {
            pointer_bytes: language.pointer_bytes,
            opencl_version: language.opencl_version,
            extensions: language.extensions,
            features: language.features,
            macros: language.macros.into_iter().collect(),
            images: language.images,
            has_software_doubles: language.emulates_double,
            demotes_double_constants: matches!(self.driver, Driver::WebGpu | Driver::Simulator),
        }
    }

    pub fn is_live(&self) -> bool {
        self.is_live
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.language.extensions.iter().any(|extension| extension == name)
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.language.features.iter().any(|feature| feature == name)
    }

    /// Whether it is an AMD GPU under AMD's driver. Under Mesa's, only the rules of the hardware are ROCm's.
    pub fn has_amds_driver(&self) -> bool {
        self.driver == Driver::Rocm && self.language.extensions.iter().any(|name| name.starts_with("cl_amd_"))
    }

    /// The origin of its limits. Those of the live adapter and of our own simulator need no model.
    pub fn origin(&self) -> Origin {
        if self.is_live() || self.driver == Driver::Simulator { Origin::Exact } else { Origin::Modelled }
    }

    /// The number of local memory banks, or the usual number where it is unknown.
    pub fn banks(&self) -> u64 {
        self.unit.as_ref().and_then(|unit| unit.banks).unwrap_or(USUAL_BANKS)
    }

    /// The least that global memory moves at once: a cache line, or the usual size where that is unknown. NVIDIA's
    /// lines are filled by 32-byte sectors.
    pub fn transaction_bytes(&self) -> u64 {
        if self.driver == Driver::Nvidia {
            return 32;
        }
        self.number("CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE").filter(|&bytes| bytes > 0).unwrap_or(USUAL_CACHE_LINE_BYTES)
    }

    /// The register file as a kernel with sub-groups of `size` sees it. Wider sub-groups share the same bytes.
    pub fn registers_at(&self, size: u64) -> Option<RegisterFile> {
        let registers = self.registers.clone()?;
        let scale = |count: u64| (count * self.sub_groups.size / size).max(1);
        Some(match registers.file {
            Some(file) => RegisterFile { file: Some(scale(file)), granule: scale(registers.granule), ..registers },
            None => RegisterFile { max: scale(registers.max), ..registers },
        })
    }
}

impl LanguageSupport {
    /// Lists `cl_khr_fp64` and its feature where `emulates_double` implies them, as a stored profile need not.
    pub(super) fn announce_software_doubles(&mut self) {
        for (names, name) in [(&mut self.extensions, "cl_khr_fp64"), (&mut self.features, "__opencl_c_fp64")] {
            if self.emulates_double && !names.iter().any(|own| own == name) {
                names.push(name.to_owned());
            }
        }
    }
}

impl Driver {
    /// Whether clscope itself is the driver.
    pub fn is_ours(self) -> bool {
        matches!(self, Driver::WebGpu | Driver::Simulator)
    }

    pub fn is_intel(self) -> bool {
        matches!(self, Driver::Neo | Driver::Beignet)
    }
}

impl Limits {
    /// `CL_DEVICE_MAX_WORK_GROUP_SIZE`: the limit of a kernel that requires no size.
    pub fn reported_work_group_size(&self) -> u64 {
        self.default_work_group_size.unwrap_or(self.work_group_size)
    }
}

impl SubGroups {
    /// The smallest and the largest size.
    pub fn bounds(&self) -> [u64; 2] {
        [self.sizes.first(), self.sizes.last()].map(|size| size.copied().unwrap_or(self.size))
    }

    /// The [`Self::bounds`] of the hardware's own, if they were seen to be runs of consecutive work-items.
    pub fn hardware_sizes(&self) -> Option<[u32; 2]> {
        let is_usable = !self.emulated && self.probe.as_ref().is_some_and(SubGroupProbe::is_linear);
        is_usable.then(|| self.bounds().map(|size| size as u32))
    }
}

impl SubGroupProbe {
    /// Whether each sub-group was a run of consecutive local linear ids, in order. WGSL does not promise it.
    pub fn is_linear(&self) -> bool {
        let size = self.size.max(1);
        (0..).zip(&self.lanes).all(|(id, &place)| place == [id / size, id % size])
    }
}

impl RegisterFile {
    /// The most waves on a SIMD that each have `count` scalar registers, if that limits them.
    pub fn waves_by_scalars(&self, count: u64) -> Option<u64> {
        self.scalar_steps.iter().rfind(|[above, _]| count > *above).map(|[_, waves]| *waves)
    }
}
