//! What the products of one design have in common, and their makers do not publish: latencies, and the rates of caches
//! and of each kind of instruction. `docs/time.md` says where the numbers come from.
//!
//! Times are in cycles. A rate is the cycles for which one wave of the usual size occupies the whole unit.

use crate::counts::Work;

#[derive(Clone, Debug)]
pub struct Architecture {
    /// Whether a short branch becomes conditional instructions, so that loads on both sides of it overlap.
    pub predicates: bool,
    pub has_scalar_unit: bool,
    /// A loop without a hint is unrolled in part up to this many instructions.
    pub unrolled_size: usize,
    pub unrolls_unknown_counts: bool,
    /// Neighbouring elements of global memory are accessed together if they are aligned to this, or to their width.
    pub vector_alignment: u32,
    /// What a unit's cache fetches at once.
    pub fetched_bytes: u32,
    /// Whether banks serve twice as many wide accesses at a time if neighbouring work-items share their addresses.
    pub merges_pairs: bool,
    /// Whether local memory and the unit's cache are one array, with one port.
    pub is_unified: bool,

    /// The rate of each class on each pipe. The profile gives two more pipes, for floats and for doubles.
    pub pipes: [Work; 3],
    /// The most lanes of the floats' pipe that also multiply integers.
    pub multiplier_lanes: f64,
    /// The rates of a request to the unit's cache: at least, if scattered, for each line, and for each byte.
    pub request_cycles: f64,
    pub scattered_cycles: f64,
    pub line_cycles: f64,
    pub byte_cycles: f64,
    /// What that cache takes to fill in a line.
    pub fill_cycles: f64,
    /// The rates of local memory: for a request at least, and for each turn.
    pub local_request_cycles: f64,
    pub local_turn_cycles: f64,
    /// How many times longer a turn takes for an atomic on floats.
    pub float_atomic_turns: f64,
    pub barrier_cycles: f64,
    pub texture_cycles: f64,
    /// For each distinct address. 0 where constant memory is read as global memory is.
    pub constant_cycles: f64,
    /// The rates of the way to the shared cache: for a line that is read, written or changed by atomics, for a sector,
    /// and what a sector that is written in part adds.
    pub l2_read_cycles: f64,
    pub l2_write_cycles: f64,
    pub l2_atomic_cycles: f64,
    pub l2_sector_cycles: f64,
    pub l2_partial_cycles: f64,
    /// The rate of that cache itself for a sector, as if it were divided among the units.
    pub l2_shared_cycles: f64,
    /// What the whole GPU takes for each turn of an atomic on one line.
    pub atomic_cycles: f64,

    pub instruction_latency: f64,
    pub local_latency: f64,
    pub barrier_latency: f64,
    pub l1_latency: f64,
    pub l2_latency: f64,
    pub memory_latency: f64,
    /// From one group's end to the first instruction of the group that takes its place.
    pub group_latency: f64,
    /// What the whole GPU takes to start a group.
    pub dispatch_cycles: f64,
    /// What a dispatch takes at least, and what it adds to a longer one, in microseconds.
    pub launch_micros: [f64; 2],
    /// What it takes more through any interface but CUDA's.
    pub portable_micros: f64,

    /// The share of the published bandwidth that reads reach, and that writes do.
    pub memory_efficiency: [f64; 2],
    /// What a line that is only half used costs beyond its bytes.
    pub half_line_bytes: f64,
    /// The share of each cache that holds data for long enough to be used again.
    pub l1_share: f64,
    pub l2_share: f64,

    /// How well arithmetic pipes overlap each other, how well all pipes do, and how well work overlaps waiting. Each is
    /// the power of a mean that tends to the maximum.
    pub arithmetic_overlap: f64,
    pub pipe_overlap: f64,
    pub wait_overlap: f64,
    /// How much longer the slowest wave waits for memory each time that a group's waves double.
    pub straggling: f64,
    /// Of the time for which only some of a group's waves have work, the share that it holds all their places.
    pub lockstep: f64,
    /// Of a group's own work, the share that its waits cannot hide: without barriers, and with them.
    pub exposed_work: [f64; 2],
    /// The ends of the range, as multiples of the time.
    pub range: [f64; 2],
}

impl Architecture {
    /// `name` is the profile's `architecture`.
    pub fn of(name: &str) -> Option<Self> {
        let number = |prefix| {
            name.strip_prefix(prefix)
                .map(|rest: &str| rest.trim_end_matches(char::is_alphabetic).parse::<u32>().unwrap_or(0))
        };
        Some(match (number("sm_"), name) {
            (Some(..80), _) => TURING,
            (Some(80), _) => AMPERE,
            (Some(90), _) => HOPPER,
            (Some(100..110), _) => Self { range: RELATED, ..HOPPER },
            (Some(_), _) => GEFORCE,
            _ if name.starts_with("gfx10") => RDNA,
            _ if name.starts_with("gfx1") => RDNA_3,
            // Each of eight dies starts its own groups.
            (_, "gfx942" | "gfx950") => Self { dispatch_cycles: GCN.dispatch_cycles / 8.0, ..GCN },
            _ if name.starts_with("gfx") => GCN,
            _ if name.starts_with("gen") || name.starts_with("xe") => INTEL,
            _ => return None,
        })
    }
}

/// For a GPU that was only compared with others' measurements, or is like one that was.
const RELATED: [f64; 2] = [0.6, 1.8];
/// For one that nothing was compared with.
const UNCHECKED: [f64; 2] = [0.5, 2.5];

//                           float double add  logic mul  special round from  scalar control
const NVIDIA_ISSUE: Work = [0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25];
const NVIDIA_INTEGER: Work = [0.0, 0.0, 0.25, 0.5, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0];
const NVIDIA_SPECIAL: Work = [0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 2.0, 0.0, 0.0, 0.0];
const OLDER_INTEGER: Work = [0.0, 0.0, 0.35, 0.5, 0.2, 0.0, 0.0, 0.0, 0.0, 0.0];
const OLDER_SPECIAL: Work = [0.0, 0.0, 0.0, 0.0, 0.0, 2.0, 2.0, 2.0, 0.0, 0.0];
const GCN_VECTOR: Work = [1.0, 1.0, 1.0, 1.0, 3.0, 4.0, 1.0, 1.0, 0.0, 0.0];
const GCN_SCALAR: Work = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0];
const RDNA_VECTOR: Work = [0.25, 0.25, 0.25, 0.25, 0.75, 0.25, 0.25, 0.25, 0.0, 0.0];
const RDNA_3_VECTOR: Work = [0.19, 0.25, 0.25, 0.25, 0.75, 0.25, 0.25, 0.25, 0.0, 0.0];
const RDNA_SCALAR: Work = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.25, 0.25];
const RDNA_SPECIAL: Work = [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
const INTEL_ISSUE: Work = [0.13, 0.13, 0.13, 0.13, 0.4, 0.13, 0.13, 0.13, 0.07, 0.13];
const INTEL_SPECIAL: Work = [0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.0, 0.0];

pub const HOPPER: Architecture = Architecture {
    predicates: true,
    has_scalar_unit: false,
    unrolled_size: 240,
    unrolls_unknown_counts: true,
    vector_alignment: 16,
    fetched_bytes: 32,
    merges_pairs: true,
    is_unified: true,
    pipes: [NVIDIA_ISSUE, NVIDIA_INTEGER, NVIDIA_SPECIAL],
    multiplier_lanes: 64.0,
    request_cycles: 1.0,
    scattered_cycles: 0.0,
    line_cycles: 0.4,
    byte_cycles: 1.0 / 256.0,
    fill_cycles: 0.85,
    local_request_cycles: 1.0,
    local_turn_cycles: 1.0,
    float_atomic_turns: 5.0,
    barrier_cycles: 1.0,
    texture_cycles: 8.0,
    constant_cycles: 2.0,
    l2_read_cycles: 1.7,
    l2_write_cycles: 2.2,
    l2_atomic_cycles: 3.0,
    l2_sector_cycles: 0.7,
    l2_partial_cycles: 2.15,
    l2_shared_cycles: 0.72,
    atomic_cycles: 4.2,
    instruction_latency: 4.2,
    local_latency: 24.0,
    barrier_latency: 11.0,
    l1_latency: 36.0,
    l2_latency: 275.0,
    memory_latency: 540.0,
    group_latency: 440.0,
    dispatch_cycles: 1.19,
    launch_micros: [3.1, 3.0],
    portable_micros: 2.5,
    memory_efficiency: [0.95, 0.84],
    half_line_bytes: 20.0,
    l1_share: 0.45,
    l2_share: 0.42,
    arithmetic_overlap: 6.3,
    pipe_overlap: 3.25,
    wait_overlap: 2.35,
    straggling: 0.05,
    lockstep: 0.7,
    exposed_work: [0.23, 0.98],
    range: [0.72, 1.5],
};

const AMPERE: Architecture = Architecture {
    pipes: [NVIDIA_ISSUE, OLDER_INTEGER, OLDER_SPECIAL],
    l2_latency: 220.0,
    memory_latency: 470.0,
    range: RELATED,
    ..HOPPER
};

/// From sm_86 on, all but the largest chips take two cycles to issue any access.
const GEFORCE: Architecture = Architecture {
    request_cycles: 2.0,
    fill_cycles: 2.0,
    local_request_cycles: 2.0,
    l2_latency: 230.0,
    memory_latency: 450.0,
    l2_share: 0.8,
    range: RELATED,
    ..HOPPER
};

const TURING: Architecture =
    Architecture { pipes: AMPERE.pipes, local_turn_cycles: 2.0, line_cycles: 1.0, byte_cycles: 1.0 / 128.0, ..GEFORCE };

const GCN: Architecture = Architecture {
    predicates: false,
    has_scalar_unit: true,
    unrolled_size: 200,
    unrolls_unknown_counts: false,
    vector_alignment: 4,
    fetched_bytes: 64,
    merges_pairs: false,
    is_unified: false,
    pipes: [GCN_VECTOR, GCN_SCALAR, [0.0; _]],
    request_cycles: 4.0,
    scattered_cycles: 16.0,
    line_cycles: 1.5,
    byte_cycles: 1.0 / 64.0,
    fill_cycles: 2.0,
    local_request_cycles: 2.0,
    float_atomic_turns: 2.0,
    texture_cycles: 16.0,
    constant_cycles: 0.0,
    l2_read_cycles: 1.0,
    l2_write_cycles: 2.0,
    l2_partial_cycles: 0.5,
    l2_shared_cycles: 1.1,
    local_latency: 64.0,
    barrier_latency: 30.0,
    l1_latency: 120.0,
    l2_latency: 250.0,
    memory_latency: 650.0,
    dispatch_cycles: 2.0,
    launch_micros: [5.0, 4.0],
    portable_micros: 0.0,
    memory_efficiency: [0.83, 0.78],
    l2_share: 0.8,
    range: UNCHECKED,
    ..HOPPER
};

/// A unit is a pair of compute units, each with its own cache.
const RDNA: Architecture = Architecture {
    fetched_bytes: 128,
    pipes: [RDNA_VECTOR, RDNA_SCALAR, RDNA_SPECIAL],
    request_cycles: 0.5,
    scattered_cycles: 1.0,
    line_cycles: 0.5,
    byte_cycles: 1.0 / 256.0,
    local_request_cycles: 0.5,
    local_turn_cycles: 0.5,
    barrier_cycles: 0.5,
    texture_cycles: 4.0,
    l2_sector_cycles: 0.25,
    l2_shared_cycles: 0.5,
    instruction_latency: 5.0,
    local_latency: 45.0,
    l1_latency: 75.0,
    memory_latency: 600.0,
    memory_efficiency: [0.92, 0.85],
    l1_share: 0.5,
    ..GCN
};

const RDNA_3: Architecture = Architecture { pipes: [RDNA_3_VECTOR, RDNA_SCALAR, RDNA_SPECIAL], ..RDNA };

/// For a wave of 16, on a unit of 128 lanes.
const INTEL: Architecture = Architecture {
    has_scalar_unit: false,
    pipes: [INTEL_ISSUE, INTEL_SPECIAL, [0.0; _]],
    request_cycles: 1.0,
    scattered_cycles: 0.0,
    line_cycles: 1.5,
    byte_cycles: 1.0 / 128.0,
    local_request_cycles: 1.0,
    texture_cycles: 2.0,
    instruction_latency: 7.0,
    l1_latency: 90.0,
    launch_micros: [8.0, 6.0],
    ..GCN
};
