//! Profiles for architectures that have no model of their own, which a vendor's compiler or clinfo may name.
//!
//! Each is a related model, patched with the figures that decide occupancy. AMD's figures are clang's; NVIDIA's are
//! those of `arch_traits.h` in NVIDIA/cccl.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::query::generation;
use super::{Driver, Profile, SizeChoice};
use clscope_base::sort::collect_ordered;

/// Each row has some architectures, the model that they extend, and a JSON merge patch of what differs.
#[rustfmt::skip]
const RELATIVES: &[(&str, &str, &str)] = &[
    ("gfx801 gfx802 gfx805 gfx810", "amd-gfx803", "{}"),
    ("gfx900 gfx902 gfx904 gfx908 gfx909 gfx90c", "amd-gfx906", "{}"),
    ("gfx940 gfx941", "amd-gfx942", "{}"),
    ("gfx950", "amd-gfx942",
        r#"{"limits": {"localMemory": 163840}, "unit": {"localMemory": 163840, "localMemoryGranule": 1280}}"#),
    ("gfx1010 gfx1011 gfx1012 gfx1013", "amd-gfx1030",
        r#"{"unit": {"wavesPerSimd": 20, "localMemoryGranule": 512}, "registers": {"granule": 8}}"#),
    ("gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", "amd-gfx1030", "{}"),
    ("gfx1151", "amd-gfx1100", "{}"),
    ("gfx1102 gfx1103 gfx1150 gfx1152 gfx1153", "amd-gfx1100", r#"{"registers": {"file": 1024, "granule": 16}}"#),
    ("gfx1200", "amd-gfx1201", "{}"),
    ("sm_61 sm_70", "nvidia-sm75", r#"{"unit": {"wavesPerSimd": 16, "groups": 32, "localMemory": 98304}}"#),
    ("sm_87", "nvidia-sm86", r#"{"unit": {"localMemory": 167936}}"#),
    ("sm_103", "nvidia-sm100", "{}"),
    ("sm_121", "nvidia-sm120", "{}"),
    // A group has half as many registers on these as on the rest.
    ("sm_20 sm_21", "nvidia-sm75", r#"{"unit": null, "registers": {"file": 256, "granule": 2, "max": 63},
        "info": {"CL_DEVICE_REGISTERS_PER_BLOCK_NV": 32768}}"#),
    ("sm_32 sm_53 sm_62", "nvidia-sm75", r#"{"unit": null, "registers": {"file": 256},
        "info": {"CL_DEVICE_REGISTERS_PER_BLOCK_NV": 32768}}"#),
];

const UNKNOWN_AMD: (&str, &str) = ("amd-gfx1030", r#"{"unit": null, "registers": null}"#);
/// Before gfx10, there is only wave64.
const UNKNOWN_OLD_AMD: (&str, &str) = ("amd-gfx906", UNKNOWN_AMD.1);
/// An unknown NVIDIA GPU keeps the register file, since that limits a group's size alike from sm_30 to sm_121.
const UNKNOWN_NVIDIA: (&str, &str) =
    ("nvidia-sm86", r#"{"unit": null, "info": {"CL_DEVICE_REGISTERS_PER_BLOCK_NV": 65536}}"#);

impl Profile {
    /// The device that a vendor's compiler calls `architecture`, such as `gfx906` or `sm_86`. One that we know nothing
    /// of has its vendor's limits and no `unit`, and so no occupancy. `None` if the name is not AMD's or NVIDIA's.
    pub fn for_architecture(architecture: &str) -> Option<Arc<Profile>> {
        let (vendor, fallback) = if architecture.starts_with("sm_") {
            ("NVIDIA", UNKNOWN_NVIDIA)
        } else {
            let is_before_gfx10 = architecture.strip_prefix("gfx")?.len() == "906".len();
            ("AMD", if is_before_gfx10 { UNKNOWN_OLD_AMD } else { UNKNOWN_AMD })
        };
        let id = format!("{}-{}", vendor.to_ascii_lowercase(), architecture.replace('_', ""));
        if let Ok(model) = Profile::model(&id) {
            return Some(model);
        }
        let relative = RELATIVES.iter().find(|(names, ..)| names.split(' ').any(|name| name == architecture));
        let (model, changes) = relative.map_or(fallback, |&(_, model, changes)| (model, changes));
        let mut patch: Value = serde_json::from_str(changes).ok()?;
        let name = format!("{vendor} {architecture}");
        let identity = json!({"version": 1, "extends": model, "id": id, "name": name, "architecture": architecture});
        patch.as_object_mut()?.extend(identity.as_object()?.clone());
        let mut profile = Profile::from_value(patch).ok()?;
        profile.language.macros = macros_of(architecture, &profile);
        profile.speed = None;
        if profile.unit.is_none() {
            profile.sub_groups.chosen_by = SizeChoice::Driver;
        }
        Some(Arc::new(profile))
    }

    /// A GPU of which only the vendor is known, for a log that names no architecture.
    pub fn of_unknown_architecture(driver: Driver) -> Option<Arc<Profile>> {
        let (vendor, prefix) = if driver == Driver::Nvidia { ("NVIDIA", "sm_") } else { ("AMD", "gfx") };
        let mut profile = Arc::unwrap_or_clone(Profile::for_architecture(prefix)?);
        profile.id = format!("{}-unknown", vendor.to_ascii_lowercase());
        (profile.name, profile.architecture) = (format!("{vendor} GPU of unknown architecture"), None);
        Some(Arc::new(profile))
    }
}

/// The model's macros, with those that name its architecture and generation renamed.
fn macros_of(architecture: &str, profile: &Profile) -> BTreeMap<String, String> {
    let rename = |text: &str| match text.find("gfx") {
        Some(at) => format!(
            "{}{architecture}{}",
            &text[..at],
            text[at..].trim_start_matches(|c: char| c.is_ascii_alphanumeric())
        ),
        None if text.starts_with("__GFX") => format!("__GFX{}__", generation(profile)[0]),
        None => text.to_owned(),
    };
    collect_ordered(profile.language.macros.iter().map(|(name, text)| (rename(name), rename(text))))
}
