//! Profiles for architectures that have no model of their own, which vendors' output and clinfo's may name.
//!
//! Each is a model with the figures changed that decide occupancy. AMD's are clang's; NVIDIA's are those of
//! `arch_traits.h` in NVIDIA/cccl.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Profile;

/// The architectures, their model, and what differs from it.
#[rustfmt::skip]
const RELATIVES: &[(&str, &str, &str)] = &[
    ("gfx900 gfx902 gfx904 gfx908 gfx909 gfx90c", "amd-gfx906", "{}"),
    ("gfx940 gfx941", "amd-gfx942", "{}"),
    ("gfx950", "amd-gfx942", r#"{"limits": {"localMemory": 163840}, "unit": {"localMemory": 163840}}"#),
    ("gfx1010 gfx1011 gfx1012 gfx1013", "amd-gfx1030",
        r#"{"unit": {"wavesPerSimd": 20}, "registers": {"granule": 8}}"#),
    ("gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", "amd-gfx1030", "{}"),
    ("gfx1101 gfx1151", "amd-gfx1100", "{}"),
    ("gfx1102 gfx1103 gfx1150 gfx1152 gfx1153", "amd-gfx1100", r#"{"registers": {"file": 1024, "granule": 16}}"#),
    ("gfx1200", "amd-gfx1201", "{}"),
    ("sm_61 sm_70", "nvidia-sm75", r#"{"unit": {"wavesPerSimd": 16, "groups": 32, "localMemory": 98304}}"#),
    ("sm_80", "nvidia-sm86", r#"{"unit": {"wavesPerSimd": 16, "groups": 32, "localMemory": 167936}}"#),
    ("sm_87", "nvidia-sm86", r#"{"unit": {"localMemory": 167936}}"#),
    ("sm_100 sm_103", "nvidia-sm90", "{}"),
    ("sm_120 sm_121", "nvidia-sm89", "{}"),
];

const UNKNOWN: &str = r#"{"unit": null, "registers": null}"#;

impl Profile {
    /// The device that a vendor's compiler calls `architecture`, such as `gfx906` or `sm_86`. One that we know nothing
    /// of has its vendor's limits and no `unit`, and so no occupancy. `None` if the name is not AMD's or NVIDIA's.
    pub fn for_architecture(architecture: &str) -> Option<Arc<Profile>> {
        let (vendor, fallback) = match architecture {
            _ if architecture.starts_with("gfx") => ("AMD", "amd-gfx1030"),
            _ if architecture.starts_with("sm_") => ("NVIDIA", "nvidia-sm86"),
            _ => return None,
        };
        let id = format!("{}-{}", vendor.to_lowercase(), architecture.replace('_', ""));
        if let Ok(model) = Profile::model(&id) {
            return Some(model);
        }
        let relative = RELATIVES.iter().find(|(names, ..)| names.split(' ').any(|name| name == architecture));
        let (model, changes) = relative.map_or((fallback, UNKNOWN), |&(_, model, changes)| (model, changes));
        let mut patch: Value = serde_json::from_str(changes).ok()?;
        let name = format!("{vendor} {architecture}");
        let identity = json!({"version": 1, "extends": model, "id": id, "name": name, "architecture": architecture});
        patch.as_object_mut()?.extend(identity.as_object()?.clone());
        let mut profile = Profile::from_value(patch).ok()?;
        profile.language.macros = macros_of(architecture, &profile);
        Some(Arc::new(profile))
    }
}

/// The model's macros, with those that name its architecture renamed.
fn macros_of(architecture: &str, profile: &Profile) -> BTreeMap<String, String> {
    let rename = |text: &str| match text.find("gfx") {
        Some(at) => format!("{}{architecture}{}", &text[..at], text[at..].trim_start_matches(char::is_alphanumeric)),
        None => text.to_owned(),
    };
    profile.language.macros.iter().map(|(name, text)| (rename(name), rename(text))).collect()
}
