//! What tells the vendors' compilers apart. AMD's figures are from LLVM's AMDGPU target. NVIDIA publishes none, so
//! those are the ones that best reproduce its register counts.

use crate::Driver;
use crate::usage::Conditions;

/// The factor that widens the range, each way, on a target that is only related to one that was fitted.
const RELATED_UNCERTAINTY: f32 = 1.15;
/// The factor where we have no register counts to compare with.
pub const UNCHECKED_UNCERTAINTY: f32 = 1.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Amd,
    Nvidia,
    Intel,
}

/// The cycles that a scheduler expects each kind of result to take.
#[derive(Clone, Copy, Debug)]
pub struct Latencies {
    pub arithmetic: u32,
    pub local_load: u32,
    pub scalar_load: u32,
    pub load: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Backend {
    /// The key of its constants in `calibration.json`.
    pub target: &'static str,
    /// The factor that widens its ranges each way.
    pub uncertainty: f32,
    pub vendor: Vendor,
    /// How many bytes a load or store can add to an address in global memory, either way.
    pub offset_reach: i64,
    /// How many scalar registers and literals one vector instruction can read.
    pub scalar_operands: usize,
    /// The words of the largest private array that stays in registers though its index is computed.
    pub indexed_words: u32,
    pub latencies: Latencies,
}

const ANY_OFFSET: i64 = 1 << 23;

const GCN: Backend = Backend {
    target: "gfx906",
    uncertainty: 1.0,
    vendor: Vendor::Amd,
    offset_reach: 4096,
    scalar_operands: 1,
    indexed_words: 32,
    latencies: Latencies { arithmetic: 1, local_load: 5, scalar_load: 5, load: 80 },
};
const RDNA: Backend = Backend {
    target: "gfx1030",
    offset_reach: 2048,
    scalar_operands: 2,
    latencies: Latencies { arithmetic: 5, local_load: 20, scalar_load: 20, load: 320 },
    ..GCN
};
const NVIDIA: Backend = Backend {
    target: "sm_86",
    uncertainty: 1.0,
    vendor: Vendor::Nvidia,
    offset_reach: ANY_OFFSET,
    scalar_operands: usize::MAX,
    indexed_words: 4,
    latencies: Latencies { arithmetic: 4, local_load: 24, scalar_load: 10, load: 300 },
};
/// Intel's compiler tells its sub-group size, but not its registers.
const INTEL: Backend = Backend {
    target: "xe-lp",
    uncertainty: UNCHECKED_UNCERTAINTY,
    vendor: Vendor::Intel,
    offset_reach: 1,
    indexed_words: 16,
    ..NVIDIA
};

impl Backend {
    /// The nearest compiler that was fitted.
    pub fn nearest(conditions: &Conditions, is_cuda: bool) -> Self {
        let architecture = conditions.architecture.unwrap_or_default();
        let generation = |prefix: &str| architecture.starts_with(prefix);
        let capability = architecture.strip_prefix("sm_").and_then(|number| number.parse::<u32>().ok());
        let nearest = match conditions.driver {
            Driver::Rocm if generation("gfx12") => Self { target: "gfx1201", offset_reach: ANY_OFFSET, ..RDNA },
            Driver::Rocm if generation("gfx11") => Self { target: "gfx1100", offset_reach: GCN.offset_reach, ..RDNA },
            Driver::Rocm if generation("gfx10") => RDNA,
            Driver::Rocm if ["gfx90a", "gfx94", "gfx95"].into_iter().any(generation) => {
                Self { target: "gfx90a", ..GCN }
            }
            Driver::Rocm if generation("gfx8") => Self { target: "gfx803", offset_reach: 1, ..GCN },
            Driver::Rocm => GCN,
            Driver::Nvidia => match (is_cuda, capability >= Some(90)) {
                (true, true) => Self { target: "nvcc sm_90", ..NVIDIA },
                (true, false) => Self { target: "nvcc sm_86", ..NVIDIA },
                (false, true) => Self { target: "sm_90", ..NVIDIA },
                (false, false) => NVIDIA,
            },
            Driver::Neo | Driver::Beignet => return INTEL,
            Driver::Apple => {
                return Self { uncertainty: UNCHECKED_UNCERTAINTY, indexed_words: NVIDIA.indexed_words, ..RDNA };
            }
            _ => return Self { uncertainty: UNCHECKED_UNCERTAINTY, ..RDNA },
        };
        let is_other_wave_size = generation("gfx1") && conditions.sub_group_size != 32;
        let is_hip = is_cuda && nearest.vendor == Vendor::Amd;
        let is_fitted = nearest.target.trim_start_matches("nvcc ") == architecture && !is_other_wave_size && !is_hip;
        Self { uncertainty: if is_fitted { 1.0 } else { RELATED_UNCERTAINTY }, ..nearest }
    }
}
