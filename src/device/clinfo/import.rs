//! Profiles from clinfo's report. It has a device's limits and language; registers and units come from the model of
//! the same architecture, if there is one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::listing::{self, Listing};
use crate::device::query::{Answer, DeviceQuery, GPU, Type};
use crate::device::validate::is_identifier;
use crate::device::{DeviceError, Driver, LanguageSupport, Limits, PROFILE_VERSION, Profile, SizeChoice, SubGroups};
use crate::sort::{sort, sort_by_key};

/// As `limits.usualLocalSize` of the models that are not AMD's or NVIDIA's.
const USUAL_LOCAL_SIZE: u64 = 64;
const WIDEST_SUB_GROUP: u64 = 128;

/// A profile for each device in the output of `clinfo --raw` or `clinfo --json`, GPUs first. There is at least one.
pub fn import(text: &str) -> Result<Vec<Profile>, DeviceError> {
    let mut listings = listing::read(text)?;
    sort_by_key(&mut listings, |listing| !is_gpu(listing));
    // A machine may have an accelerator that makes no profile, which should not hide its GPU.
    let first = profile(&listings[0])?;
    Ok(std::iter::once(first).chain(listings[1..].iter().filter_map(|listing| profile(listing).ok())).collect())
}

fn is_gpu(listing: &Listing) -> bool {
    listing.number("CL_DEVICE_TYPE").is_some_and(|mask| mask & GPU != 0)
}

fn profile(listing: &Listing) -> Result<Profile, DeviceError> {
    let name = listing.text("CL_DEVICE_NAME").ok_or_else(|| listing.lacks("CL_DEVICE_NAME"))?;
    let model = model(listing, name).filter(|_| is_gpu(listing));
    let model = model.as_deref();
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut sources = vec!["clinfo's report of this device".to_owned()];
    sources.extend(model.map(|model| format!("Registers and units: the model {}", model.id)));
    let mut profile = Profile {
        version: PROFILE_VERSION,
        id: std::iter::once("clinfo").chain(words).collect::<Vec<_>>().join("-").to_lowercase(),
        name: name.to_owned(),
        vendor: listing.text("CL_DEVICE_VENDOR").unwrap_or_default().to_owned(),
        driver: model.map_or(Driver::Other, |model| model.driver),
        architecture: model.and_then(|model| model.architecture.clone()),
        sources,
        language: language(listing, model)?,
        limits: limits(listing, model)?,
        sub_groups: sub_groups(listing, model),
        unit: model.and_then(|model| model.unit.clone()),
        registers: model.and_then(|model| model.registers.clone()),
        info: info(listing),
        notes: model.map(|model| model.notes.clone()).unwrap_or_default(),
        is_live: false,
    };
    if let (Some(unit), Some(count)) = (&mut profile.unit, listing.number("CL_DEVICE_MAX_COMPUTE_UNITS")) {
        unit.count = if profile.driver.is_intel() { count.div_ceil(unit.simds) } else { count };
    }
    profile.validate().map_err(|error| DeviceError::Import(format!("{name}: {error}")))?;
    Ok(profile)
}

/// The model whose hardware and driver this GPU has.
fn model(listing: &Listing, name: &str) -> Option<Arc<Profile>> {
    let number = |name| listing.number(name);
    let version = listing.text("CL_DEVICE_VERSION").unwrap_or_default();
    if let Some(major) = number("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV") {
        return Profile::for_architecture(&format!("sm_{major}{}", number("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV")?));
    }
    if let Some(major) = number("CL_DEVICE_GFXIP_MAJOR_AMD") {
        // ROCm names a device as the compiler does, and older drivers give its code name.
        let named = name.split(|letter: char| !letter.is_ascii_alphanumeric()).find(|word| word.starts_with("gfx"));
        return Profile::for_architecture(named.or((major == 8).then_some("gfx803"))?);
    }
    let id = if version.contains("NEO") {
        // Later GPUs have larger groups, and differ too much for these models.
        match (preferred_multiple(listing)?, number("CL_DEVICE_MAX_WORK_GROUP_SIZE")?) {
            (32, ..=256) => "intel-gen9",
            (64, ..=512) => "intel-xe-lp",
            _ => return None,
        }
    } else if version.contains("beignet") && name.replace(' ', "").contains("IvyBridge") && name.contains("GT2") {
        "intel-gen7"
    } else if listing.text("CL_DEVICE_VENDOR") == Some("Apple") {
        "apple-m1"
    } else {
        return None;
    };
    Profile::model(id).ok()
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
    let largest = listing.number("CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD").unwrap_or(reported).max(reported);
    let sizes = listing.sizes("CL_DEVICE_MAX_WORK_ITEM_SIZES").and_then(|sizes| sizes.first_chunk().copied());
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
        let width =
            listing.number("CL_DEVICE_WAVEFRONT_WIDTH_AMD").filter(|_| model.is_some_and(|model| model.unit.is_none()));
        return SubGroups { size: width.unwrap_or(groups.size), ..groups.clone() };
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
    listing.0.iter().filter_map(entry).collect()
}
