//! The conditions and derived values that the rows of `clGetDeviceInfo` use.

use super::Answer;
use super::answer::version;
use crate::Profile;

pub const GPU: u64 = 4;

pub fn never(_: &Profile) -> bool {
    false
}

pub fn since<const VERSION: u32>(profile: &Profile) -> bool {
    profile.language.opencl_version >= VERSION
}

pub fn images_since<const VERSION: u32>(profile: &Profile) -> bool {
    profile.language.images && since::<VERSION>(profile)
}

pub fn images_from_buffers(profile: &Profile) -> bool {
    images_since::<200>(profile) || profile.has_extension("cl_khr_image2d_from_buffer")
}

pub fn has_cache(profile: &Profile) -> bool {
    get(profile, "CL_DEVICE_GLOBAL_MEM_CACHE_TYPE") != 0
}

pub fn has_half(profile: &Profile) -> bool {
    profile.has_extension("cl_khr_fp16")
}

pub fn has_double(profile: &Profile) -> bool {
    profile.has_extension("cl_khr_fp64")
}

/// Bit 0 stands for bytes that are packed in a word, which the extension always has, and bit 1 for vectors of bytes.
pub fn dot_product_inputs(profile: &Profile) -> u64 {
    if profile.language.features.iter().any(|it| it == "__opencl_c_integer_dot_product_input_4x8bit") { 3 } else { 1 }
}

pub fn amd(profile: &Profile) -> bool {
    profile.has_extension("cl_amd_device_attribute_query")
}

pub fn amd_gpu(profile: &Profile) -> bool {
    amd(profile) && is_gpu(profile)
}

pub fn nvidia(profile: &Profile) -> bool {
    profile.has_extension("cl_nv_device_attribute_query")
}

pub fn intel_gpu(profile: &Profile) -> bool {
    profile.has_extension("cl_intel_device_attribute_query") && is_gpu(profile)
}

fn is_gpu(profile: &Profile) -> bool {
    get(profile, "CL_DEVICE_TYPE") & GPU != 0
}

/// The answer to another numeric query, or 0 if the device has none.
pub fn get(profile: &Profile, query: &str) -> u64 {
    profile.number(query).unwrap_or(0)
}

/// The least value that OpenCL allows for an image limit.
pub fn image_limit<const LEAST: u64>(profile: &Profile) -> u64 {
    if profile.language.images { LEAST } else { 0 }
}

pub fn text(text: &str) -> Answer {
    Answer::Text(text.to_owned())
}

fn dotted(version: u32) -> String {
    format!("{}.{}", version / 100, version / 10 % 10)
}

pub fn device_version(profile: &Profile) -> Answer {
    Answer::Text(format!("OpenCL {} clscope", dotted(profile.language.opencl_version)))
}

/// OpenCL 3.0 made the features of OpenCL C 2.0 optional, so its devices name 1.2 here.
pub fn language_version(profile: &Profile) -> Answer {
    let number = if since::<300>(profile) { 120 } else { profile.language.opencl_version.min(200) };
    Answer::Text(format!("OpenCL C {} clscope", dotted(number)))
}

pub fn language_versions(_: &Profile) -> Answer {
    Answer::NameVersions([100, 110, 120, 300].map(|number| ("OpenCL C".to_owned(), version(number))).into())
}

pub fn versioned(names: &[String], number: u32) -> Answer {
    Answer::NameVersions(names.iter().map(|name| (name.clone(), version(number))).collect())
}

/// Intel's drivers count EUs, and the others count units.
pub fn compute_units(profile: &Profile) -> u64 {
    profile.unit.as_ref().map_or(1, |unit| if profile.driver.is_intel() { unit.count * unit.simds } else { unit.count })
}

pub fn preferred_multiple(profile: &Profile) -> u64 {
    let groups = &profile.sub_groups;
    let [_, widest] = groups.bounds();
    groups.fused * if profile.driver.is_intel() { widest } else { groups.size }
}

pub fn max_sub_groups(profile: &Profile) -> u64 {
    profile.limits.reported_work_group_size().div_ceil(profile.sub_groups.bounds()[0])
}

/// The major and minor numbers in an architecture's name: 9.0 for `gfx90a`, 10.3 for `gfx1030`, 8.6 for `sm_86`.
pub fn generation(profile: &Profile) -> [u64; 2] {
    let name = profile.architecture.as_deref().unwrap_or_default();
    let without_stepping = name.strip_prefix("gfx").and_then(|digits| digits.get(..digits.len().checked_sub(1)?));
    let number: u64 = without_stepping.or(name.strip_prefix("sm_")).and_then(|digits| digits.parse().ok()).unwrap_or(0);
    [number / 10, number % 10]
}

pub fn registers_per_unit(profile: &Profile) -> u64 {
    let file = profile.registers.as_ref().and_then(|registers| registers.file).unwrap_or(0);
    profile.unit.as_ref().map_or(0, |unit| unit.simds * file * profile.sub_groups.size)
}

pub fn graphics_ip(profile: &Profile) -> String {
    format!("{}.{}", get(profile, "CL_DEVICE_GFXIP_MAJOR_AMD"), get(profile, "CL_DEVICE_GFXIP_MINOR_AMD"))
}

pub fn image_size(profile: &Profile, dimensions: usize) -> String {
    let size = |side: &&str| get(profile, &format!("CL_DEVICE_IMAGE{dimensions}D_MAX_{side}")).to_string();
    ["WIDTH", "HEIGHT", "DEPTH"][..dimensions].iter().map(size).collect::<Vec<_>>().join("x") + " pixels"
}

pub fn vector_widths(profile: &Profile, element: &str, extension: Option<&str>) -> String {
    let [preferred, native] =
        ["PREFERRED", "NATIVE"].map(|kind| get(profile, &format!("CL_DEVICE_{kind}_VECTOR_WIDTH_{element}")));
    let reason = extension.map(|name| format!(" ({})", if profile.has_extension(name) { name } else { "n/a" }));
    format!("{preferred:>8} / {native:<8}{}", reason.unwrap_or_default())
}

pub fn nvidia_topology(profile: &Profile) -> String {
    let [domain, bus, slot] =
        ["DOMAIN", "BUS", "SLOT"].map(|part| get(profile, &format!("CL_DEVICE_PCI_{part}_ID_NV")));
    format!("PCI-E, {domain:04x}:{:02x}:{:02x}.{}", bus & 0xff, (slot >> 3) & 0xff, slot & 7)
}

pub fn addressing(profile: &Profile) -> String {
    let order = if get(profile, "CL_DEVICE_ENDIAN_LITTLE") == 0 { "Big" } else { "Little" };
    format!("{}, {order}-Endian", get(profile, "CL_DEVICE_ADDRESS_BITS"))
}
