//! The texts that people paste to describe a GPU or a compiled kernel.

use clscope::device::Profile;
use serde_json::{Value, json};

use crate::{SIMPLE, assert_mentions, error, fixture, fixture_bytes, inspect, items, kernel, options};

fn sample(name: &str) -> String {
    fixture(&format!("devices/imports/{name}"))
}

fn device(text: &str, wanted: Option<&str>) -> Profile {
    Profile::from_file(text.as_bytes(), wanted).unwrap()
}

/// The text as it is, and as editors, terminals and web pages change it.
fn variants(text: &str) -> [String; 6] {
    [
        text.to_owned(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace(' ', "\u{a0}"),
        text.replace('\t', "    ").replace('\n', " \n\n"),
        format!("me@box:~/work$ ./report\n```\n{text}\n```\n"),
    ]
}

#[test]
fn every_sample_gives_its_expected_values() {
    let expected: Value = serde_json::from_str(&sample("expected.json")).unwrap();
    for (name, expected) in expected.as_object().unwrap() {
        for text in variants(&sample(name)) {
            if expected["device"].is_object() {
                let profile = device(&text, None);
                let found = json!({
                    "name": profile.name,
                    "architecture": profile.architecture,
                    "computeUnits": profile.number("CL_DEVICE_MAX_COMPUTE_UNITS"),
                    "maxWorkGroupSize": profile.number("CL_DEVICE_MAX_WORK_GROUP_SIZE"),
                    "localMemory": profile.number("CL_DEVICE_LOCAL_MEM_SIZE"),
                });
                assert_eq!(found, expected["device"], "{name}");
                assert_eq!(Profile::from_value(json!(profile)).unwrap().unit, profile.unit);
                continue;
            }
            let report = inspect(&text, expected["inspectOn"].as_str().unwrap_or("simulator"), json!({}));
            let figures = |kernel: &Value| {
                json!({
                    "name": kernel["info"]["CL_KERNEL_FUNCTION_NAME"]["value"],
                    "vectorRegisters": kernel["registers"]["vector"]["value"],
                    "scalarRegisters": kernel["registers"]["scalar"]["value"],
                    "localBytes": kernel["localMemory"]["static"],
                    "spillBytes": kernel["registers"]["spillBytes"]["value"],
                })
            };
            assert_eq!(report["diagnostics"], json!([]), "{name}");
            assert_eq!(items(&report["kernels"]).iter().map(figures).collect::<Value>(), expected["kernels"], "{name}");
            let id = expected["architecture"].as_str().map(|architecture| json!(format!("amd-{architecture}")));
            assert_eq!(report["device"]["id"], id.unwrap_or(expected["inspectOn"].clone()));
        }
    }
}

#[test]
fn amds_clinfo_leaves_a_required_size_its_room() {
    let profile = device(&sample("amd-clinfo-gfx1031.txt"), None);
    assert_eq!((profile.limits.work_group_size, profile.unit.as_ref().unwrap().count), (1024, 20));
    let numbers = ["VENDOR_ID", "MAX_CLOCK_FREQUENCY", "GLOBAL_MEM_CACHE_SIZE", "MAX_CONSTANT_BUFFER_SIZE"];
    assert_eq!(
        numbers.map(|name| profile.number(&format!("CL_DEVICE_{name}")).unwrap()),
        [0x1002, 2200, 16384, 10952166604]
    );
}

#[test]
fn an_old_amd_gpu_is_known_by_its_code_name() {
    let profile = device(&sample("amd-clinfo-gfx1031.txt").replace("gfx1031", "Hawaii"), None);
    assert_eq!((profile.architecture.as_deref(), &profile.sub_groups.sizes[..]), (Some("gfx701"), &[64][..]));
    assert!(profile.unit.is_none() && profile.language.macros.contains_key("__GFX7__"));
}

#[test]
fn mesa_has_amds_hardware_without_rocms_rules() {
    let text = sample("clinfo-raw-rusticl-navi21.txt");
    let profile = device(&text, None);
    let (unit, registers) = (profile.unit.as_ref().unwrap(), profile.registers.as_ref().unwrap());
    assert_eq!((unit.count, profile.sub_groups.size, registers.file), (30, 64, Some(512)));
    assert!(profile.language.macros.is_empty() && profile.notes.is_empty());
    for (name, architecture) in [
        ("Radeon RX 580 Series (POLARIS10, DRM 3.40.0, 5.10.0, LLVM 11.0.1)", Some("gfx803")),
        ("AMD SIENNA_CICHLID (DRM 3.42.0, 5.15.0, LLVM 12.0.0)", Some("gfx1030")),
        ("AMD Radeon Graphics (radeonsi, raphael_mendocino, LLVM 19.1.1, DRM 3.59)", Some("gfx1036")),
        ("AMD Radeon Graphics (radeonsi, gfx1103_r1, LLVM 17.0.6, DRM 3.57)", Some("gfx1103")),
        ("AMD Radeon RX 9070 XT (radeonsi, gfx1201, ACO, DRM 3.63)", Some("gfx1201")),
        ("AMD Radeon Graphics (radeonsi, unheard, ACO, DRM 3.99)", None),
    ] {
        assert_eq!(device(&text.replace(&profile.name, name), None).architecture.as_deref(), architecture);
    }
}

#[test]
fn of_several_gpus_the_first_is_taken_unless_it_is_integrated() {
    let [intel, nvidia, cpu] =
        ["intel-xe-lp", "nvidia-sm86", "pocl"].map(|name| fixture(&format!("devices/clinfo/{name}.human.txt")));
    let laptop = format!("{cpu}{intel}{nvidia}");
    let choice = device(&laptop, None).choice.unwrap();
    assert_mentions(choice, &["this is #2 NVIDIA", "#1 Intel Iris Xe Graphics (Xe-LP) (integrated)", "#3 "]);
    for wanted in ["1", "iris"] {
        assert_mentions(device(&laptop, Some(wanted)).name, &["Iris"]);
    }
    assert_mentions(Profile::from_file(laptop.as_bytes(), Some("4")).unwrap_err(), &["no device `4`", "#2 NVIDIA"]);
    let alone = device(&format!("{cpu}{intel}"), None);
    assert_eq!((alone.name.contains("Iris"), alone.choice), (true, None));

    // ROCm need not say that an APU's memory is unified.
    let amd = sample("amd-clinfo-gfx1031.txt");
    assert_eq!(device(&(amd.replace("gfx1031", "gfx1036") + &amd), None).name, "gfx1031");
    let twins = clscope::device::clinfo::import(&sample("clinfo-json-hex-handle.txt")).unwrap();
    assert_mentions(twins[0].choice.as_ref().unwrap(), &["this is #1", "Radeon VII", "#2"]);
    assert_ne!(twins[0].id, twins[1].id);
}

#[test]
fn printed_metadata_gives_the_report_of_its_code_object() {
    for target in ["gfx906", "gfx90a", "gfx1031", "gfx1100"] {
        let [notes, object] = ["notes", "hsaco"]
            .map(|suffix| inspect(fixture_bytes(&format!("devices/amd/{target}.{suffix}")), "simulator", json!({})));
        assert_eq!((&notes["device"], &notes["kernels"]), (&object["device"], &object["kernels"]), "{target}");
    }
}

#[test]
fn remarks_and_a_listings_comments_agree_with_its_metadata() {
    let (listing, remarks) = (fixture("devices/amd/printed-listing.txt"), fixture("devices/amd/printed-remarks.txt"));
    let figures = |text: &str| {
        let report = inspect(text, "amd-gfx90a", json!({}));
        let of = |kernel: &Value| {
            let registers = &kernel["registers"];
            json!([kernel["name"], registers["vector"], registers["scalar"], kernel["localMemory"]["static"]])
        };
        items(&report["kernels"]).iter().map(of).collect::<Vec<_>>()
    };
    let whole = figures(&listing);
    // 41 VGPRs round up to 44, and 8 AGPRs follow.
    assert_eq!((whole.len(), &whole[0][1]["value"]), (2, &json!(52)));
    assert_eq!(figures(&remarks), whole);
    assert_eq!(figures(listing.split(".amdgpu_metadata").next().unwrap()), whole);
    assert_eq!(figures(&listing[..listing.rfind(".sgpr_count").unwrap()]), whole);
    assert_mentions(error(&remarks[..remarks.find("LDS Size").unwrap()], json!({})), &["LDS size"]);
}

#[test]
fn listings_for_two_gpus_keep_their_own_kernels() {
    let both = sample("listing-gfx1030.s") + &fixture("devices/amd/printed-listing.txt");
    assert_eq!(inspect(&both, "amd-gfx1030", json!({}))["kernelNames"], json!(["reverse"]));
    assert_eq!(inspect(&both, "amd-gfx90a", json!({}))["kernelNames"], json!(["wide", "calls"]));
}

#[test]
fn a_text_that_names_no_gpu_is_not_given_one_silently() {
    let (remarks, line) = (sample("clang-remarks-gfx906.txt"), sample("ptxas-used-line.txt"));
    for (text, id, registers) in [(&remarks, "amd-unknown", 3), (&line, "nvidia-unknown", 48)] {
        let report = inspect(text, "webgpu-baseline", json!({}));
        let kernel = &report["kernels"][0];
        assert_eq!((&report["device"]["id"], &kernel["occupancy"]), (&json!(id), &Value::Null));
        assert_eq!(kernel["registers"]["vector"], json!({"value": registers, "origin": "exact"}));
        assert_mentions(&report["diagnostics"], &["warning", "names no architecture"]);
    }
    assert_mentions(&inspect(&remarks, "amd-gfx1030", json!({}))["diagnostics"], &["occupancy of 8", "print 16"]);
    let commanded = format!("$ clang -mcpu=gfx906 -O3 src/*.cl\n{remarks}");
    assert_eq!(inspect(commanded, "amd-gfx1030", json!({}))["device"]["id"], "amd-gfx906");

    let all: Vec<_> = Profile::models().collect();
    let comparison = clscope::report::compare(line.as_bytes(), &all, &options(json!({})), &|_: &str| None).unwrap();
    let ids: Vec<_> = comparison.reports.iter().map(|report| &report.device.id).collect();
    assert_eq!(ids, Profile::model_ids().filter(|id| id.starts_with("nvidia")).collect::<Vec<_>>());
}

#[test]
fn one_line_beside_a_source_is_about_its_only_kernel() {
    let log = json!({"ptxasLog": "Used 48 registers, 368 bytes cmem[0]"});
    assert_eq!(
        kernel(SIMPLE, "nvidia-sm86", log.clone())["registers"]["vector"],
        json!({"value": 48, "origin": "exact"})
    );
    let two = kernel(format!("{SIMPLE} kernel void other() {{}}"), "nvidia-sm86", log);
    assert_eq!(two["registers"]["vector"]["origin"], "estimated");
}

#[test]
fn a_source_that_quotes_a_compiler_is_still_a_source() {
    for name in ["clang-remarks-gfx906.txt", "listing-gfx1030.s", "ptxas-used-line.txt"] {
        let text = sample(name);
        let commented: String = text.lines().map(|line| format!("// {line}\n")).collect();
        for quoted in [format!("/*\n{text}*/"), format!("#if 0\n{text}\n#endif"), commented] {
            assert_eq!(inspect(format!("{quoted}\n{SIMPLE}"), "amd-gfx906", json!({}))["kernelNames"], json!(["k"]));
        }
    }
}
