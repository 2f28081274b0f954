//! Finding, loading and checking profiles.

use clscope::device::{AdapterFacts, DeviceError, Profile};
use serde_json::{Value, json};

use crate::{SIMPLE, assert_mentions, options};

fn patched(changes: Value) -> Result<Profile, DeviceError> {
    let mut patch = json!({"version": 1, "id": "mine", "extends": "amd-gfx1030"});
    patch.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Profile::from_json(&patch.to_string())
}

fn adapter(facts: Value) -> Profile {
    Profile::from_adapter(&serde_json::from_value::<AdapterFacts>(facts).unwrap()).unwrap()
}

fn info_on(profile: Profile, query: &str) -> Value {
    let report = clscope::report::inspect(SIMPLE.as_bytes(), &profile.into(), &options(json!({})), &|_: &str| None);
    json!(report.unwrap())["kernels"][0]["info"][query].take()
}

#[test]
fn every_model_loads_names_its_sources_and_survives_export() {
    for id in Profile::model_ids() {
        let model = Profile::model(id).unwrap_or_else(|error| panic!("{id}: {error}"));
        assert!(model.id == id && !model.sources.is_empty(), "{id}");
        assert_eq!(Profile::from_json(&format!("\u{feff}{}", json!(*model))).unwrap(), *model);
    }
}

#[test]
fn an_unknown_device_lists_the_near_names() {
    let message = |id| Profile::model(id).unwrap_err().to_string();
    assert_eq!(message("gfx906"), "unknown device `gfx906`; did you mean amd-gfx906, amd-gfx90a");
    assert_eq!(message("intel-xelp"), "unknown device `intel-xelp`; did you mean intel-xe-lp, intel-xe-hpg, intel-xe2");
    assert_eq!(message("amd-1030"), "unknown device `amd-1030`; did you mean amd-gfx1030");
    assert!(message("NVIDIA RTX 4090").ends_with("did you mean nvidia-sm89"));
    assert!(message("rtx4090").ends_with("did you mean nvidia-sm89"));
    assert!(message("a100").ends_with("did you mean nvidia-sm80"));
    assert_mentions(message("NVIDIA RTX 2070"), &["did you mean", "nvidia-rtx3060"]);
    assert_mentions(message("amd-gfx1031"), &["did you mean", "amd-gfx1030"]);
    assert_mentions(message("SM_86"), &["did you mean", "nvidia-sm86"]);
    assert_mentions(message("voodoo"), &["the devices are webgpu, simulator", "apple-m1"]);
}

#[test]
fn a_patch_changes_and_removes_fields() {
    let profile = patched(json!({"limits": {"localMemory": 1024}, "unit": null})).unwrap();
    assert_eq!((profile.limits.local_memory, profile.limits.work_group_size, &profile.unit), (1024, 1024, &None));
    assert_eq!(profile.number("CL_DEVICE_LOCAL_MEM_SIZE"), Some(1024));
}

#[test]
fn a_damaged_profile_names_the_field() {
    let cases = [
        (json!({"version": 2}), "version"),
        (json!({"extends": "amd-gfx103"}), "extends"),
        (json!({"colour": "red"}), "colour"),
        (json!({"driver": "mesa"}), "driver"),
        (json!({"limits": {"localMemory": "big"}}), "limits.localMemory"),
        (json!({"limits": {"workGroupSize": 0}}), "limits.workGroupSize"),
        (json!({"limits": {"workItemSizes": [1, -1, 1]}}), "limits.workItemSizes[1]"),
        (json!({"language": {"pointerBytes": 2}}), "language.pointerBytes"),
        (json!({"language": {"extensions": ["a b"]}}), "language.extensions"),
        (json!({"subGroups": {"sizes": [32, 48]}}), "subGroups.sizes"),
        (json!({"subGroups": {"size": 16}}), "subGroups.size"),
        (json!({"unit": {"simds": 0}}), "unit.simds"),
        (json!({"registers": null}), "registers.file"),
        (json!({"registers": {"granule": 0}}), "registers.granule"),
        (json!({"info": {"CL_DEVICE_COLOUR": 1}}), "info.CL_DEVICE_COLOUR"),
        (json!({"info": {"CL_DEVICE_LOCAL_MEM_SIZE": 1}}), "info.CL_DEVICE_LOCAL_MEM_SIZE"),
        (json!({"info": {"CL_DEVICE_VENDOR_ID": 1u64 << 32}}), "info.CL_DEVICE_VENDOR_ID"),
        (json!({"notes": {"CL_DEVICE_NAME": ""}}), "notes.CL_DEVICE_NAME"),
    ];
    for (changes, field) in cases {
        assert_mentions(patched(changes).unwrap_err(), &[&format!("bad profile: `{field}`")]);
    }
    assert_mentions(patched(json!({"limits": {"localMemory": null}})).unwrap_err(), &["`limits`", "localMemory"]);
    assert_mentions(Profile::from_json("{\n\"id\": }").unwrap_err(), &["not JSON", "line 2"]);
}

#[test]
fn any_profile_that_loads_can_be_reported_on() {
    let fields = [
        ("limits", ["workGroupSize", "usualLocalSize", "localMemory"].as_slice()),
        ("unit", &["simds", "wavesPerSimd", "groups", "localMemory", "localMemoryGranule", "reservedLocalMemory"]),
        ("registers", &["file", "granule", "max", "scalarMax"]),
    ];
    let mut reported = 0;
    for model in ["amd-gfx1030", "nvidia-sm86", "intel-gen9"] {
        for (section, name) in fields.iter().flat_map(|(section, names)| names.iter().map(move |name| (section, name)))
        {
            for value in [1, 3, 4096, 65536, 1u64 << 32] {
                let Ok(profile) = patched(json!({"extends": model, *section: {*name: value}})) else { continue };
                assert_eq!(info_on(profile, "CL_KERNEL_NUM_ARGS")["value"], 1, "{model} {section}.{name} = {value}");
                reported += 1;
            }
        }
    }
    assert!(reported > 100);
}

#[test]
fn the_live_device_has_the_adapters_limits() {
    let limits = json!({"maxComputeInvocationsPerWorkgroup": 1024, "maxComputeWorkgroupStorageSize": 32768});
    let live = adapter(json!({"vendor": "nvidia", "architecture": "hopper", "limits": limits}));
    assert_eq!((&*live.id, &*live.name, live.number("CL_DEVICE_VENDOR_ID")), ("webgpu", "nvidia hopper", Some(0x10de)));
    assert_eq!(info_on(live.clone(), "CL_KERNEL_WORK_GROUP_SIZE"), json!({"value": 1024, "origin": "exact"}));
    let saved = Profile::from_value(json!(live)).unwrap();
    assert_eq!(info_on(saved, "CL_KERNEL_WORK_GROUP_SIZE"), json!({"value": 1024, "origin": "modelled"}));
}

#[test]
fn a_live_sub_group_size_is_estimated_only_if_the_driver_picks_it() {
    let size = |source: &str, least: u64, most: u64| {
        let probe = json!({"size": 16, "local": [1, 1, 1], "lanes": [[0, 0]]});
        let facts =
            json!({"features": ["subgroups"], "subgroupMinSize": least, "subgroupMaxSize": most, "probe": probe});
        let report =
            clscope::report::inspect(source.as_bytes(), &adapter(facts).into(), &options(json!({})), &|_: &str| None);
        json!(report.unwrap())["kernels"][0]["info"]["CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE"].clone()
    };
    assert_eq!(size(SIMPLE, 16, 16), json!({"value": 16, "origin": "measured"}));
    // Translation cuts the hardware's sub-groups to the smallest size. WGSL gets them as they are.
    assert_eq!(size(SIMPLE, 8, 32), json!({"value": 8, "origin": "exact"}));
    let shader = "@compute @workgroup_size(64) fn main() {}";
    assert_eq!(size(shader, 8, 32), json!({"value": 16, "origin": "estimated", "range": [8, 32]}));
}

#[test]
fn the_largest_buffer_can_be_bound_once_it_is_rounded_up() {
    let limits = json!({"maxStorageBufferBindingSize": 134_217_732, "maxBufferSize": 1 << 28});
    assert_eq!(adapter(json!({"limits": limits})).limits.max_allocation, 134_217_728);
}

/// Dawn refuses this shader: "total use of workgroup storage (16416 bytes)".
#[test]
fn webgpu_rounds_each_variable_of_a_shader_up() {
    let shader = "var<workgroup> a: array<i32, 4093>; var<workgroup> b: i32; var<workgroup> c: i32;
        @compute @workgroup_size(1) fn k() { a[b] = c; }";
    let [webgpu, simulator] = ["webgpu-baseline", "simulator"].map(|device| crate::kernel(shader, device, json!({})));
    assert_eq!(webgpu["info"]["CL_KERNEL_LOCAL_MEM_SIZE"]["value"], 16416);
    assert_eq!(webgpu["launch"]["error"]["name"], "CL_OUT_OF_RESOURCES");
    assert_eq!(simulator["info"]["CL_KERNEL_LOCAL_MEM_SIZE"]["value"], 16380);
}

#[test]
fn a_device_with_integer_dot_products_says_which_inputs_they_take() {
    let inputs = |id| Profile::model(id).unwrap().number("CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR");
    assert_eq!([inputs("intel-xe-hpg"), inputs("intel-gen9")], [Some(3), None]);
}
