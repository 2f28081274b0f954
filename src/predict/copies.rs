//! The time of copies and fills, which is their bytes over a bandwidth, and a fixed cost.

use crate::timing::Gpu;
use clscope_device::Profile;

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

/// What 16 lanes of the GPU's generation of PCIe carry in practice. The host is taken to have that generation too.
fn pinned_gbs(profile: &Profile) -> f64 {
    match profile.architecture.as_deref().unwrap_or_default() {
        // PCIe 5.0, as measured on an H100.
        "sm_90" | "sm_100" | "sm_103" | "sm_120" | "gfx942" | "gfx950" | "gfx1200" | "gfx1201" => 55.0,
        // PCIe 3.0.
        "sm_61" | "sm_70" | "sm_75" | "gfx803" => 12.0,
        _ => 25.0,
    }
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
        _ => LINK_LATENCY_MS + bytes as f64 / (1e6 * if is_pinned { pinned_gbs(profile) } else { PAGEABLE_GBS }),
    })
}
