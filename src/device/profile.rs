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
const NVIDIA_SECTOR_BYTES: u64 = 32;

/// A device as data: all that reports and queries are computed from. `docs/profile.schema.json` is its schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    /// The short name by which options choose the device, such as `amd-gfx906`.
    pub id: String,
    /// The answer to `CL_DEVICE_NAME`.
    pub name: String,
    /// The answer to `CL_DEVICE_VENDOR`.
    pub vendor: String,
    pub driver: Driver,
    /// The name that the vendor's compiler has for the GPU, such as `gfx906` or `sm_86`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub architecture: Option<String>,
    /// Where the figures come from.
    #[serde(default)]
    pub sources: Vec<String>,
    pub language: LanguageSupport,
    pub limits: Limits,
    pub sub_groups: SubGroups,
    /// Absent where the hardware is unknown, as on WebGPU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub unit: Option<Unit>,
    /// Absent where the hardware is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub registers: Option<RegisterFile>,
    /// Absent where the maker has not published it. Such a device has no predicted time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub speed: Option<Speed>,
    /// Answers of `clGetDeviceInfo` that no field above gives, by C name.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, boolean | number | string | number[]>"))]
    pub info: BTreeMap<String, serde_json::Value>,
    /// Where the vendor's driver answers a kernel query otherwise than clscope does, what it says, by C name.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, string>"))]
    pub notes: BTreeMap<String, String>,
    /// Whether it is the adapter in use. Once saved and loaded again, it is a model like any other.
    #[serde(skip)]
    pub(super) is_live: bool,
    /// Which GPU it is, and what the others are, if it came from a file that lists several.
    #[serde(skip)]
    pub choice: Option<String>,
}

/// The OpenCL driver whose rules a device's answers follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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

/// The OpenCL C that a device compiles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LanguageSupport {
    /// The size of a pointer and of `size_t`.
    #[cfg_attr(feature = "typescript", ts(type = "4 | 8"))]
    pub pointer_bytes: u32,
    /// The value of `__OPENCL_VERSION__`, such as 120.
    pub opencl_version: u32,
    /// Extension names, such as `cl_khr_fp16`.
    pub extensions: Vec<String>,
    /// OpenCL C 3.0 feature macros, such as `__opencl_c_subgroups`.
    #[serde(default)]
    pub features: Vec<String>,
    /// Further predefined macros, with their values.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, string>"))]
    pub macros: BTreeMap<String, String>,
    /// Whether kernels can use images and samplers.
    pub images: bool,
    /// Whether `double` is done in software.
    #[serde(default)]
    pub emulates_double: bool,
}

/// The most that a device allows. Sizes of memory are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    /// The most work-items that any kernel can have in a group.
    pub work_group_size: u64,
    /// A lower limit for kernels that require no size. ROCm reports it as the device's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub default_work_group_size: Option<u64>,
    /// The largest local size in each dimension.
    pub work_item_sizes: [u64; 3],
    /// The local size that a report assumes when nothing gives one.
    pub usual_local_size: u64,
    /// The local memory that one work-group can have.
    pub local_memory: u64,
    pub global_memory: u64,
    /// The size of the largest buffer.
    pub max_allocation: u64,
    /// The size of the largest `constant` argument.
    pub constant_buffer: u64,
    /// How many `constant` arguments a kernel can have.
    pub constant_arguments: u64,
    /// The size of all of a kernel's arguments together.
    pub parameter_bytes: u64,
    /// WebGPU's limit on the storage buffers of one shader.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub storage_buffers: Option<u64>,
}

/// How a device divides work-groups into sub-groups, which vendors call waves or warps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SubGroups {
    /// The usual size, which is one of `sizes`.
    pub size: u64,
    /// Every size that the device has, as rising powers of two.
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
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub probe: Option<SubGroupProbe>,
}

fn one() -> u64 {
    1
}

/// Who picks a kernel's sub-group size among several:
/// - `build`: the usual size, unless a build option asks for another.
/// - `compiler`: the widest size in which the kernel's registers fit.
/// - `driver`: the driver, by no known rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum SizeChoice {
    /// It is the usual size, unless a build option asks for another.
    Build,
    /// The widest in which the kernel's registers fit.
    Compiler,
    /// By no rule that we know.
    Driver,
}

/// How the live adapter divided one work-group of a test shader into sub-groups.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct SubGroupProbe {
    /// The sub-group size that the shader saw.
    pub size: u64,
    /// The size of the work-group.
    pub local: [u64; 3],
    /// The sub-group and the lane of each work-item, in order of local linear id.
    pub lanes: Vec<[u64; 2]>,
}

/// A compute unit: the part of a GPU whose work-groups share local memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Unit {
    /// The vendor's word for it, such as `CU`, `WGP`, `SM` or `subslice`.
    pub name: String,
    /// How many units the device has.
    pub count: u64,
    /// How many SIMDs a unit has.
    pub simds: u64,
    /// The most sub-groups that can be resident on one SIMD.
    pub waves_per_simd: u64,
    /// The most work-groups that can be resident on a unit.
    pub groups: u64,
    /// Present where sources disagree on `groups`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub groups_range: Option<[u64; 2]>,
    /// The bytes of local memory that the resident work-groups share.
    pub local_memory: u64,
    /// A work-group's local memory is rounded up to a multiple of this many bytes.
    pub local_memory_granule: u64,
    /// The bytes of local memory that the driver adds to each work-group for itself.
    #[serde(default)]
    pub reserved_local_memory: u64,
    /// The number of banks of local memory, where it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub banks: Option<u64>,
}

/// A device's registers. Counts are of 32-bit registers for each lane, at the usual sub-group size.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RegisterFile {
    /// The registers that the waves of one SIMD share. Absent where threads do not share, or it is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub file: Option<u64>,
    /// A work-item's registers are rounded up to a multiple of this number.
    pub granule: u64,
    /// The most that one work-item can have.
    pub max: u64,
    /// The most scalar registers that one wave can address. Absent where there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub scalar_max: Option<u64>,
    /// `[count, waves]`, rising: more than `count` scalar registers allow at most `waves` on a SIMD.
    #[serde(default)]
    pub scalar_steps: Vec<[u64; 2]>,
}

/// A product's published peak rates and caches, from which its time is predicted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Speed {
    /// The boost clock.
    pub clock_mhz: u64,
    /// The bandwidth of global memory, in 10⁹ bytes a second.
    #[serde(rename = "memoryGBs")]
    pub memory_gbs: u64,
    /// The width of global memory's bus, which CUDA's runtime reports.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub bus_bits: Option<u64>,
    /// The multiply-adds of `float`s that a unit starts in each cycle.
    pub float_lanes: u64,
    /// The same for `double`s, if it has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub double_lanes: Option<u64>,
    /// A unit's own cache, if it has one. Where local memory is taken out of it, that is included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub l1_bytes: Option<u64>,
    /// The cache that all units share.
    pub l2_bytes: u64,
    /// A further cache in front of memory, such as AMD's Infinity Cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub l3_bytes: Option<u64>,
    /// That cache's bandwidth.
    #[serde(rename = "l3GBs", default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub l3_gbs: Option<u64>,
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
            architecture: self.architecture.clone(),
            sub_group_size: self.sub_groups.size as u32,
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
            return NVIDIA_SECTOR_BYTES;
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
