//! What a translation is told: facts about one launch, and about the adapter.

use serde::{Deserialize, Serialize};

/// What is known at enqueue. It keys the pipeline cache. The default knows nothing, and suits any launch whose
/// buffers are distinct, not null and bound from their first byte.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Specialization {
    /// Without it, the kernel's required size, else three `override`s.
    pub local_size: Option<[u32; 3]>,
    /// By argument index. Missing entries are [`ArgumentFacts::Unknown`].
    pub arguments: Vec<ArgumentFacts>,
    /// The global offset is known to be zero, which saves an addition.
    pub zero_offset: bool,
    /// The launch may take several dispatches, so group ids and counts come from the uniforms.
    pub split: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ArgumentFacts {
    /// Also for by-value arguments and samplers.
    #[default]
    Unknown,
    /// A buffer or an image.
    Memory(MemoryFacts),
    Null,
    /// The bytes of a `local` argument.
    Local(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MemoryFacts {
    /// The first argument that lives in the same GPU buffer, if that is an earlier one. WebGPU forbids binding a
    /// buffer for both reading and writing, so this holds for sub-buffers that do not overlap too.
    pub shares_with: Option<usize>,
    /// It does not start at the binding's first byte. The offset is a multiple of 16.
    pub has_offset: bool,
    /// An image's `cl_channel_order`, `cl_channel_type` and bytes per pixel.
    pub format: Option<[u32; 3]>,
}

impl Specialization {
    pub fn argument(&self, index: usize) -> ArgumentFacts {
        self.arguments.get(index).copied().unwrap_or_default()
    }

    pub(super) fn memory(&self, index: usize) -> MemoryFacts {
        match self.argument(index) {
            ArgumentFacts::Memory(facts) => facts,
            _ => MemoryFacts::default(),
        }
    }
}

/// What the adapter can do. The default is what every WebGPU adapter can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capabilities {
    /// The sub-group size that kernels see.
    pub sub_group_size: u32,
    /// The `subgroups` feature is enabled, and its sub-groups are runs of `sub_group_size` consecutive invocations.
    /// Otherwise sub-groups go through local memory.
    pub native_sub_groups: bool,
    /// `maxStorageBuffersPerShaderStage`.
    pub storage_buffers: u32,
    /// `maxComputeWorkgroupStorageSize`.
    pub local_memory: u32,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self { sub_group_size: 32, native_sub_groups: false, storage_buffers: 8, local_memory: 16384 }
    }
}
