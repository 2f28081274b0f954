//! What a vendor's compiler said of a kernel.

use crate::Profile;
use crate::usage::Usage;

/// The vector registers that an AMD wave can address. A GPU that gives it more keeps AGPRs in the same file.
const ADDRESSABLE_VGPRS: u64 = 256;
/// In a shared file, AGPRs start at a multiple of this.
const AGPR_ALIGNMENT: u64 = 4;

/// The figures that a vendor's compiler gave for one kernel, in a code object or a log.
#[derive(Clone, Debug, PartialEq)]
pub struct Built {
    pub usage: Usage,
    pub sub_group_size: Option<u64>,
    pub max_work_group_size: Option<u64>,
    /// Whether an AMD kernel keeps to one CU of a WGP.
    pub cu_mode: Option<bool>,
    /// Whether it recurses or calls through pointers, so that its scratch is only a minimum.
    pub has_dynamic_stack: bool,
    pub barriers: Option<u64>,
    /// The `Occupancy` that LLVM printed.
    pub llvm_waves_per_simd: Option<u64>,
    /// AMD's AGPRs, where a log gives them apart from the vector registers in `usage`.
    pub accumulators: u64,
    /// Whether the figures are nvlink's.
    pub is_linked: bool,
}

impl Built {
    /// A kernel of which only its usage is known.
    pub fn of(usage: Usage) -> Self {
        Self {
            usage,
            sub_group_size: None,
            max_work_group_size: None,
            cu_mode: None,
            has_dynamic_stack: false,
            barriers: None,
            llvm_waves_per_simd: None,
            accumulators: 0,
            is_linked: false,
        }
    }

    /// The figures as they apply on `profile`. How AGPRs add to VGPRs, and what nvlink counts as shared memory, depend
    /// on the GPU, which a log need not name.
    pub fn on(&self, profile: &Profile) -> Self {
        let mut usage = self.usage.clone();
        let shares_file = profile.registers.as_ref().is_some_and(|registers| registers.max > ADDRESSABLE_VGPRS);
        usage.vector_registers = usage.vector_registers.map(|count| match self.accumulators {
            agprs @ 1.. if shares_file => count.next_multiple_of(AGPR_ALIGNMENT) + agprs,
            agprs if profile.registers.is_some() => count.max(agprs),
            _ => count,
        });
        // On sm_90 alone, nvlink counts the driver's own shared memory with that of a kernel that has any.
        if self.is_linked && profile.architecture.as_deref() == Some("sm_90") {
            let reserved = profile.unit.as_ref().map_or(0, |unit| unit.reserved_local_memory);
            usage.local_bytes =
                usage.local_bytes.map(|figure| figure.map(|bytes| bytes.checked_sub(reserved).unwrap_or(bytes)));
        }
        Self { usage, accumulators: 0, is_linked: false, ..self.clone() }
    }
}
