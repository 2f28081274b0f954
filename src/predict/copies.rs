//! The time of copies and fills, which is their bytes over a bandwidth, and a fixed cost.

use crate::timing::Gpu;
use clscope_device::Profile;

/// What 16 lanes of PCIe 4.0 carry in practice. The link belongs to the host as much as to the GPU, so no profile has it.
const PINNED_GBS: f64 = 25.0;
/// Pageable memory goes through a buffer of the driver's, at the speed of one core's copy.
const PAGEABLE_GBS: f64 = 10.0;
const LINK_LATENCY_MS: f64 = 0.008;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copy {
    HostToDevice,
    DeviceToHost,
    WithinDevice,
    Fill,
}

/// `None` if the profile has no speed. `is_pinned` is said of the host's memory.
pub fn copy_ms(profile: &Profile, copy: Copy, bytes: u64, is_pinned: bool) -> Option<f64> {
    let gpu = Gpu::of(profile)?;
    let [read, write] = gpu
        .architecture
        .memory_efficiency
        .map(|share| bytes as f64 / (share * gpu.memory_bytes_per_cycle * gpu.cycles_per_ms));
    let launch = gpu.architecture.launch_micros[0] / 1000.0;
    Some(match copy {
        Copy::Fill => launch + write,
        Copy::WithinDevice => launch + read + write,
        _ => LINK_LATENCY_MS + bytes as f64 / (1e6 * if is_pinned { PINNED_GBS } else { PAGEABLE_GBS }),
    })
}
