//! Profiles from clinfo's report. It has a device's limits and language; registers and units come from the model of
//! the same architecture, if there is one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::chips;
use super::listing::Listing;
use crate::query::{Answer, DeviceQuery, GPU, Type};
use crate::validate::is_identifier;
use crate::{DeviceError, Driver, LanguageSupport, Limits, PROFILE_VERSION, Profile, SizeChoice, SubGroups};
use clscope_base::sort::collect_ordered;
use clscope_base::sort::sort;

/// As `limits.usualLocalSize` of the models that are not AMD's or NVIDIA's.
const USUAL_LOCAL_SIZE: u64 = 64;
const WIDEST_SUB_GROUP: u64 = 128;
const AMD_VENDOR_ID: u64 = 0x1002;

pub fn is_gpu(listing: &Listing) -> bool {
    listing.number("CL_DEVICE_TYPE").is_some_and(|mask| mask & GPU != 0)
}

/// Mesa's older driver claims unified memory for every GPU, so under Mesa only an AMD chip's name tells.
pub fn is_integrated(listing: &Listing) -> bool {
    let says = |name| listing.number(name) == Some(1);
    let is_unified = says("CL_DEVICE_HOST_UNIFIED_MEMORY") || says("CL_DEVICE_INTEGRATED_MEMORY_NV");
    if !is_gpu(listing) {
        return false;
    }
    match amd_architecture(listing) {
        Some(architecture) => chips::is_integrated(&architecture) || (is_unified && !is_mesa(listing)),
        None => is_unified,
    }
}

fn is_mesa(listing: &Listing) -> bool {
    let has = |query, mark| listing.text(query).is_some_and(|text| text.contains(mark));
    has("CL_DEVICE_VERSION", "Mesa") || ["radeonsi", "DRM ", "RADV"].iter().any(|mark| has("CL_DEVICE_NAME", mark))
}

fn is_neo(listing: &Listing) -> bool {
    listing.text("CL_DEVICE_VERSION").is_some_and(|version| version.contains("NEO"))
}

fn amd_architecture(listing: &Listing) -> Option<String> {
    let generation = listing.number("CL_DEVICE_GFXIP_MAJOR_AMD");
    let vendor = listing.text("CL_DEVICE_VENDOR").unwrap_or_default();
    let is_amd = generation.is_some()
        || listing.number("CL_DEVICE_VENDOR_ID") == Some(AMD_VENDOR_ID)
        || ["AMD", "Advanced Micro"].iter().any(|name| vendor.starts_with(name));
    let named = listing.text("CL_DEVICE_NAME").filter(|_| is_amd).and_then(chips::architecture);
    named.or_else(|| (generation == Some(8)).then(|| "gfx803".to_owned()))
}

pub fn profile(listing: &Listing) -> Result<Profile, DeviceError> {
    let name = listing.text("CL_DEVICE_NAME").ok_or_else(|| listing.lacks("CL_DEVICE_NAME"))?.trim_end();
    let model = model(listing, name).filter(|_| is_gpu(listing));
    let model = model.as_deref();
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut sources = vec!["clinfo's report of this device".to_owned()];
    sources.extend(
        model
            .filter(|model| model.registers.is_some())
            .map(|model| format!("Registers and units: the model {}", model.id)),
    );
    let mut profile = Profile {
        version: PROFILE_VERSION,
        id: std::iter::once("clinfo").chain(words).collect::<Vec<_>>().join("-").to_lowercase(),
        name: name.to_owned(),
        vendor: listing.text("CL_DEVICE_VENDOR").unwrap_or_default().trim_end().to_owned(),
        driver: match model {
            Some(model) => model.driver,
            None if is_neo(listing) => Driver::Neo,
            None => Driver::Other,
        },
        // Apple's other GPUs take the M1's model, but are not its architecture.
        architecture: model
            .filter(|model| model.driver != Driver::Apple || name.contains("M1"))
            .and_then(|model| model.architecture.clone()),
        sources,
        language: language(listing, model)?,
        limits: limits(listing, model)?,
        sub_groups: sub_groups(listing, model),
        unit: model.and_then(|model| model.unit.clone()),
        registers: model.and_then(|model| model.registers.clone()),
        // Products of one architecture differ widely, and clinfo gives no bandwidth.
        speed: None,
        info: info(listing),
        notes: model.map(|model| model.notes.clone()).unwrap_or_default(),
        is_live: false,
        choice: None,
    };
    if let (Some(unit), Some(count)) = (&mut profile.unit, listing.number("CL_DEVICE_MAX_COMPUTE_UNITS")) {
        unit.count = match profile.driver {
            Driver::Neo | Driver::Beignet => count.div_ceil(unit.simds),
            // Mesa counts both CUs of a WGP.
            Driver::Rocm if is_mesa(listing) && unit.name == "WGP" => count.div_ceil(2),
            _ => count,
        };
    }
    profile.validate().map_err(|error| DeviceError::Import(format!("{name}: {error}")))?;
    Ok(profile)
}

/// The built-in profile of this GPU's architecture and driver, if there is one.
fn model(listing: &Listing, name: &str) -> Option<Arc<Profile>> {
    let number = |name| listing.number(name);
    let version = listing.text("CL_DEVICE_VERSION").unwrap_or_default();
    if let Some(major) = number("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV") {
        return Profile::for_architecture(&format!("sm_{major}{}", number("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV")?));
    }
    if let Some(architecture) = amd_architecture(listing) {
        let model = Profile::for_architecture(&architecture)?;
        return Some(if is_mesa(listing) { Arc::new(under_mesa(&model, listing)) } else { model });
    }
    let id = if is_neo(listing) {
        // Later generations have the same limits as one another, so only the PCI id tells them apart.
        match (preferred_multiple(listing)?, number("CL_DEVICE_MAX_WORK_GROUP_SIZE")?, number("CL_DEVICE_ID_INTEL")) {
            (32, ..=256, _) => "intel-gen9",
            (64, ..=512, _) => "intel-xe-lp",
            (.., Some(0x5690..=0x56ff)) => "intel-xe-hpg",
            (.., Some(0xe200..=0xe2ff)) => "intel-xe2",
            _ => return None,
        }
    } else if version.contains("beignet") && name.replace(' ', "").contains("IvyBridge") && name.contains("GT2") {
        "intel-gen7"
    } else if listing.text("CL_DEVICE_VENDOR").map(str::trim_end) == Some("Apple") {
        if name.contains("M4") { "apple-m4" } else { "apple-m1" }
    } else {
        return None;
    };
    Profile::model(id).ok()
}

/// An AMD model's hardware, without what ROCm's compiler and driver add. Mesa picks a wave size for each kernel.
fn under_mesa(model: &Profile, listing: &Listing) -> Profile {
    let mut profile = model.clone();
    let groups = &mut profile.sub_groups;
    groups.size = preferred_multiple(listing).filter(|size| groups.sizes.contains(size)).unwrap_or(groups.size);
    groups.chosen_by = SizeChoice::Driver;
    profile.registers = model.registers_at(groups.size);
    profile.limits.default_work_group_size = None;
    profile.language.macros.clear();
    profile.language.features.clear();
    profile.notes.clear();
    profile
}

fn preferred_multiple(listing: &Listing) -> Option<u64> {
    let of_kernel = listing.number("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE");
    of_kernel.or(listing.number("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"))
}

fn language(listing: &Listing, model: Option<&Profile>) -> Result<LanguageSupport, DeviceError> {
    let known = model.map(|model| &model.language);
    let version = || {
        let (major, minor) = listing.text("CL_DEVICE_VERSION")?.split_whitespace().nth(1)?.split_once('.')?;
        Some((u32::from(major.parse::<u8>().ok()?) * 100 + u32::from(minor.parse::<u8>().ok()?) * 10).min(300))
    };
    let names = |names: Vec<&str>| names.into_iter().filter(|name| is_identifier(name)).map(str::to_owned).collect();
    let extensions = listing.text("CL_DEVICE_EXTENSIONS").map(|text| names(text.split_whitespace().collect()));
    let features = match listing.0.get("CL_DEVICE_OPENCL_C_FEATURES") {
        Some(Answer::NameVersions(list)) => Some(names(list.iter().map(|(name, _)| name.as_str()).collect())),
        _ => None,
    };
    Ok(LanguageSupport {
        pointer_bytes: (listing.required("CL_DEVICE_ADDRESS_BITS")? / 8) as u32,
        opencl_version: version().ok_or_else(|| listing.lacks("CL_DEVICE_VERSION"))?,
        extensions: extensions
            .or(known.map(|known| known.extensions.clone()))
            .ok_or_else(|| listing.lacks("CL_DEVICE_EXTENSIONS"))?,
        features: features.or(known.map(|known| known.features.clone())).unwrap_or_default(),
        macros: known.map(|known| known.macros.clone()).unwrap_or_default(),
        images: listing.required("CL_DEVICE_IMAGE_SUPPORT")? != 0,
        emulates_double: false,
    })
}

fn limits(listing: &Listing, model: Option<&Profile>) -> Result<Limits, DeviceError> {
    let reported = listing.required("CL_DEVICE_MAX_WORK_GROUP_SIZE")?;
    let sizes = listing.sizes("CL_DEVICE_MAX_WORK_ITEM_SIZES").and_then(|sizes| sizes.first_chunk::<3>().copied());
    // AMD's own clinfo leaves out the size that a kernel may require, which is also the limit of one dimension.
    let raised = model.filter(|model| model.limits.default_work_group_size.is_some()).and(sizes).map(|[x, ..]| x);
    let largest = listing.number("CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD").or(raised).unwrap_or(reported).max(reported);
    Ok(Limits {
        work_group_size: largest,
        default_work_group_size: (reported < largest).then_some(reported),
        work_item_sizes: sizes.ok_or_else(|| listing.lacks("CL_DEVICE_MAX_WORK_ITEM_SIZES"))?,
        usual_local_size: model.map_or(USUAL_LOCAL_SIZE, |model| model.limits.usual_local_size).min(reported),
        local_memory: listing.required("CL_DEVICE_LOCAL_MEM_SIZE")?,
        global_memory: listing.required("CL_DEVICE_GLOBAL_MEM_SIZE")?,
        max_allocation: listing.required("CL_DEVICE_MAX_MEM_ALLOC_SIZE")?,
        constant_buffer: listing.required("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE")?,
        constant_arguments: listing.required("CL_DEVICE_MAX_CONSTANT_ARGS")?,
        parameter_bytes: listing.required("CL_DEVICE_MAX_PARAMETER_SIZE")?,
        storage_buffers: None,
    })
}

/// Without a model, the preferred multiple is only a guess at the size, so every size stays possible.
fn sub_groups(listing: &Listing, model: Option<&Profile>) -> SubGroups {
    if let Some(groups) = model.map(|model| &model.sub_groups) {
        let width = listing.number("CL_DEVICE_WAVEFRONT_WIDTH_AMD").or(preferred_multiple(listing));
        let is_unknown = model.is_some_and(|model| model.registers.is_none());
        let size = width.filter(|width| is_unknown && groups.sizes.contains(width)).unwrap_or(groups.size);
        return SubGroups { size, ..groups.clone() };
    }
    let multiple = preferred_multiple(listing).filter(|size| size.is_power_of_two()).unwrap_or(1);
    let listed = listing.sizes("CL_DEVICE_SUB_GROUP_SIZES_INTEL").filter(|sizes| !sizes.is_empty());
    let every = || (0..=multiple.max(WIDEST_SUB_GROUP).ilog2()).map(|power| 1 << power).collect();
    let mut sizes: Vec<u64> = listed.map_or_else(every, <[u64]>::to_vec);
    sort(&mut sizes);
    let size = sizes.iter().copied().rfind(|&size| size <= multiple).unwrap_or(sizes[0]);
    let fused = multiple.checked_div(size).unwrap_or(1).max(1);
    SubGroups {
        size,
        sizes,
        chosen_by: SizeChoice::Driver,
        emulated: false,
        clamped_to_group: false,
        fused,
        probe: None,
    }
}

/// Every answer that no field of the profile gives.
fn info(listing: &Listing) -> BTreeMap<String, Value> {
    let entry = |(name, answer): (&&str, &Answer)| {
        let query =
            DeviceQuery::named(&name.replace("QUEUE_ON_HOST_", "QUEUE_")).filter(|query| query.field.is_none())?;
        let is_plain = matches!(query.ty, Type::Bool | Type::Uint | Type::Ulong | Type::Size | Type::Sizes);
        Some((query.name.to_owned(), if is_plain { json!(answer) } else { query.ty.spell(answer).into() }))
    };
    collect_ordered(listing.0.iter().filter_map(entry))
}
