//! The profile of the live WebGPU adapter: the model `webgpu-baseline`, with the adapter's own name, limits and
//! sub-groups.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{DeviceError, LIVE_ID, Profile, SubGroupProbe, SubGroups};

/// WebGPU does not tell how much memory there is. OpenCL lets the largest allocation be a quarter of it, so we report
/// four times the largest allocation.
const ALLOCATIONS_IN_MEMORY: u64 = 4;
/// A shader indexes a buffer with a signed 32-bit offset.
const MAX_ALLOCATION: u64 = i32::MAX as u64;

const VENDOR_IDS: [(&str, u64); 7] = [
    ("amd", 0x1002),
    ("apple", 0x106b),
    ("arm", 0x13b5),
    ("google", 0x1ae0),
    ("intel", 0x8086),
    ("nvidia", 0x10de),
    ("qualcomm", 0x5143),
];

/// A `GPUAdapter` as plain data, with WebGPU's names. The `webgpu` device's profile is made from it.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", default)]
pub struct AdapterFacts {
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>", optional))]
    pub vendor: String,
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>", optional))]
    pub architecture: String,
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>", optional))]
    pub device: String,
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>", optional))]
    pub description: String,
    /// The names of its features, such as `subgroups`.
    pub features: Vec<String>,
    /// Its limits by name, such as `maxBufferSize`. A limit that is left out has WebGPU's default.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
    pub limits: BTreeMap<String, u64>,
    pub subgroup_min_size: Option<u64>,
    pub subgroup_max_size: Option<u64>,
    pub probe: Option<SubGroupProbe>,
}

impl AdapterFacts {
    fn name(&self) -> String {
        let parts = [&self.vendor, &self.architecture].map(|part| part.trim());
        [self.description.trim(), parts.join(" ").trim(), self.device.trim()]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or("WebGPU adapter")
            .to_owned()
    }

    fn sub_groups(&self, baseline: &SubGroups) -> SubGroups {
        if !self.features.iter().any(|feature| feature == "subgroups") {
            return SubGroups { sizes: vec![baseline.size], emulated: true, ..baseline.clone() };
        }
        let range = self.subgroup_min_size.unwrap_or(0)..=self.subgroup_max_size.unwrap_or(u64::MAX);
        let probe = self.probe.clone().filter(|probe| baseline.sizes.contains(&probe.size));
        let probed = probe.as_ref().map(|probe| probe.size);
        let possible = |size: &u64| range.contains(size) || Some(*size) == probed;
        let mut sizes: Vec<u64> = baseline.sizes.iter().copied().filter(possible).collect();
        if sizes.is_empty() {
            sizes.clone_from(&baseline.sizes);
        }
        let nearest = sizes.iter().copied().min_by_key(|size| size.abs_diff(baseline.size));
        SubGroups {
            size: probed.or(nearest).unwrap_or(baseline.size),
            sizes,
            emulated: false,
            probe,
            ..baseline.clone()
        }
    }
}

impl Profile {
    /// The `webgpu` device. It fails only for limits that no adapter may have, such as 0.
    pub fn from_adapter(facts: &AdapterFacts) -> Result<Profile, DeviceError> {
        let mut profile = Profile::clone(&*Profile::model("webgpu-baseline")?);
        (profile.id, profile.is_live) = (LIVE_ID.to_owned(), true);
        profile.name = facts.name();
        profile.sources =
            vec!["The limits, features and info of a WebGPU adapter, and a probe of its sub-groups".into()];
        profile.sub_groups = facts.sub_groups(&profile.sub_groups);
        if !facts.vendor.is_empty() {
            profile.vendor.clone_from(&facts.vendor);
        }

        let limit = |name: &str, default: u64| facts.limits.get(name).copied().unwrap_or(default);
        let limits = &mut profile.limits;
        limits.work_group_size = limit("maxComputeInvocationsPerWorkgroup", limits.work_group_size);
        for (size, axis) in limits.work_item_sizes.iter_mut().zip(["X", "Y", "Z"]) {
            *size = limit(&format!("maxComputeWorkgroupSize{axis}"), *size);
        }
        limits.local_memory = limit("maxComputeWorkgroupStorageSize", limits.local_memory);
        limits.storage_buffers = limits.storage_buffers.map(|count| limit("maxStorageBuffersPerShaderStage", count));
        let bindable = limit("maxStorageBufferBindingSize", limits.max_allocation);
        // The back end rounds a buffer up to 16 bytes, and binds it whole.
        limits.max_allocation = bindable.min(limit("maxBufferSize", bindable)).min(MAX_ALLOCATION) / 16 * 16;
        limits.global_memory = (limits.max_allocation * ALLOCATIONS_IN_MEMORY).min(1 << 32);
        // `constant` memory is a storage buffer that is only read.
        limits.constant_buffer = limits.max_allocation;

        if let Some(&(_, id)) = VENDOR_IDS.iter().find(|(vendor, _)| facts.vendor.eq_ignore_ascii_case(vendor)) {
            profile.info.insert("CL_DEVICE_VENDOR_ID".into(), id.into());
        }
        profile.validate()?;
        Ok(profile)
    }
}
