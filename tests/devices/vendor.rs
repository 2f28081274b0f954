//! Code objects against `llvm-readelf --notes`, offload bundles, and ptxas logs.

use std::collections::BTreeMap;

use clscope::device::Profile;
use serde_json::{Value, json};

use crate::{SIMPLE, assert_mentions, error, fixture, fixture_bytes, inspect, items, kernel, options};

type Fields = BTreeMap<String, String>;

/// Each kernel's fields and arguments. The items of a list are joined by commas.
fn parse_notes(text: &str) -> Vec<(Fields, Vec<Fields>)> {
    let mut kernels: Vec<(Fields, Vec<Fields>)> = Vec::new();
    let mut key = String::new();
    for line in
        text.lines().skip_while(|line| *line != "amdhsa.kernels:").skip(1).take_while(|line| line.starts_with(' '))
    {
        if line.starts_with("  - ") {
            kernels.push(Default::default());
        }
        let (fields, arguments) = kernels.last_mut().unwrap();
        let entry = line.trim_start_matches([' ', '-']);
        let Some((name, value)) = entry.split_once(':') else {
            let list = fields.get_mut(&key).unwrap();
            *list = if list.is_empty() { entry.into() } else { format!("{list},{entry}") };
            continue;
        };
        arguments.extend(line.starts_with("      - ").then(Fields::new));
        let owner = if line.len() - entry.len() > 4 { arguments.last_mut().unwrap() } else { fields };
        key = name.into();
        owner.insert(key.clone(), value.trim().trim_matches('\'').into());
    }
    kernels
}

fn expected_argument(noted: &Fields) -> Value {
    let field = |key: &str, default: &str| noted.get(key).map_or(default, String::as_str).to_uppercase();
    let space = field(".address_space", if noted[".value_kind"] == "image" { "global" } else { "private" });
    let qualifiers =
        ["const", "restrict", "volatile"].into_iter().filter(|name| noted.contains_key(&format!(".is_{name}")));
    let qualifiers = qualifiers.map(|name| format!("CL_KERNEL_ARG_TYPE_{}", name.to_uppercase()));
    json!({
        "CL_KERNEL_ARG_NAME": noted[".name"],
        "CL_KERNEL_ARG_TYPE_NAME": noted[".type_name"],
        "CL_KERNEL_ARG_ADDRESS_QUALIFIER": format!("CL_KERNEL_ARG_ADDRESS_{space}"),
        "CL_KERNEL_ARG_ACCESS_QUALIFIER": format!("CL_KERNEL_ARG_ACCESS_{}", field(".access", "none")),
        "CL_KERNEL_ARG_TYPE_QUALIFIER": qualifiers.collect::<Value>(),
    })
}

fn binary(name: &str) -> Vec<u8> {
    fixture_bytes(&format!("devices/amd/{name}"))
}

#[test]
fn a_code_objects_values_are_those_of_its_notes() {
    for target in ["gfx906", "gfx90a", "gfx1031", "gfx1100"] {
        let report = inspect(binary(&format!("{target}.hsaco")), "nvidia-sm86", json!({}));
        assert_eq!((&report["device"]["id"], &report["diagnostics"]), (&json!(format!("amd-{target}")), &json!([])));
        let noted = parse_notes(&fixture(&format!("devices/amd/{target}.notes")));
        assert_eq!((items(&report["kernels"]).len(), noted.len()), (4, 4));
        for (kernel, (fields, arguments)) in items(&report["kernels"]).iter().zip(noted) {
            let number = |key: &str| json!(fields[key].parse::<u64>().unwrap());
            let required = fields.get(".reqd_workgroup_size").map_or("0,0,0", String::as_str);
            let expected = [
                ("CL_KERNEL_FUNCTION_NAME", json!(fields[".name"])),
                ("CL_KERNEL_WORK_GROUP_SIZE", number(".max_flat_workgroup_size")),
                ("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", serde_json::from_str(&format!("[{required}]")).unwrap()),
                ("CL_KERNEL_PRIVATE_MEM_SIZE", number(".private_segment_fixed_size")),
                ("CL_KERNEL_SPILL_MEM_SIZE_INTEL", json!(number(".vgpr_spill_count").as_u64().unwrap() * 4)),
                ("CL_KERNELINFO_USED_LDS_SIZE", number(".group_segment_fixed_size")),
                ("CL_KERNELINFO_USED_SGPRS", number(".sgpr_count")),
                ("CL_KERNELINFO_USED_VGPRS", number(".vgpr_count")),
            ];
            for (query, value) in expected {
                assert_eq!(kernel["info"][query], json!({"value": value, "origin": "exact"}), "{target} {query}");
            }
            assert_eq!(kernel["subGroups"]["size"], json!({"value": number(".wavefront_size"), "origin": "exact"}));
            // `origins.rs` has the origins of these.
            assert_eq!(kernel["info"]["CL_KERNEL_LOCAL_MEM_SIZE"]["value"], number(".group_segment_fixed_size"));
            assert_eq!(kernel["info"]["CL_KERNELINFO_USED_STACK_SIZE"]["value"], number(".private_segment_fixed_size"));
            let declared = arguments.iter().filter(|argument| !argument[".value_kind"].starts_with("hidden"));
            assert_eq!(kernel["args"], declared.map(expected_argument).collect::<Value>(), "{target}");
        }
    }
}

#[test]
fn a_code_object_gives_attributes_layouts_and_its_mode() {
    let arguments = kernel(binary("gfx1031.hsaco"), "simulator", json!({"localArgs": {"1": 30000}}));
    let attributes = "reqd_work_group_size(8,8,2) work_group_size_hint(4,2,1) vec_type_hint(float4)";
    assert_eq!(arguments["info"]["CL_KERNEL_ATTRIBUTES"]["value"], attributes);
    assert_eq!(arguments["launch"], json!({"local": [8, 8, 2], "error": null}));
    assert_eq!(
        arguments["argLayouts"][3],
        json!({"kind": "value", "size": 4, "align": 4, "element": "uchar", "lanes": 3})
    );
    let has_caveat = |kernel: &Value| kernel["notes"]["CL_KERNELINFO_USED_LDS_SIZE"].is_string();
    assert!(!has_caveat(&arguments) && has_caveat(&kernel(SIMPLE, "amd-gfx1030", json!({}))));
    // In CU mode a unit has 64 KiB, not 128.
    assert_eq!(arguments["occupancy"]["groupsPerUnit"], 2);
    assert_eq!(
        kernel(binary("gfx1100.hsaco"), "simulator", json!({"localArgs": {"1": 30000}}))["occupancy"]["groupsPerUnit"],
        4
    );
}

#[test]
fn a_bundle_gives_the_device_asked_for_or_else_its_first() {
    for name in ["two.bundle", "host.elf"] {
        for (asked, chosen) in [("amd-gfx1100", "gfx1100"), ("amd-gfx1030", "gfx906")] {
            assert_eq!(
                inspect(binary(name), asked, json!({})),
                inspect(binary(&format!("{chosen}.hsaco")), asked, json!({}))
            );
        }
        let all: Vec<_> = Profile::models().collect();
        let comparison = clscope::report::compare(&binary(name), &all, &options(json!({})), &|_: &str| None).unwrap();
        let ids: Vec<_> = comparison.reports.iter().map(|report| &report.device.id).collect();
        assert_eq!(ids, ["amd-gfx906", "amd-gfx1100"]);
    }
    assert_mentions(error(binary("compressed.bundle"), json!({})), &["compressed", "--unbundle"]);
}

fn replaced(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes[at..at + to.len()].copy_from_slice(to);
    bytes
}

#[test]
fn an_unknown_gpu_keeps_its_exact_values_and_has_no_occupancy() {
    let report = inspect(replaced(binary("gfx1100.hsaco"), b"--gfx1100", b"--gfx9999"), "amd-gfx1100", json!({}));
    assert_eq!((&report["device"]["id"], &report["kernels"][0]["occupancy"]), (&json!("amd-gfx9999"), &Value::Null));
    assert_eq!(report["kernels"][0]["info"]["CL_KERNELINFO_USED_VGPRS"]["origin"], "exact");
    assert_eq!(report["kernels"][0]["info"]["CL_KERNELINFO_AVAILABLE_VGPRS"], Value::Null);
}

#[test]
fn without_a_target_in_its_notes_the_elf_header_names_the_gpu() {
    for target in ["gfx906", "gfx90a", "gfx1031", "gfx1100"] {
        let file = replaced(binary(&format!("{target}.hsaco")), b"amdhsa.target", b"amdhsa.unread");
        assert_eq!(inspect(file, "simulator", json!({}))["device"]["id"], format!("amd-{target}"));
    }
}

#[test]
fn damage_is_reported_with_its_field_or_offset() {
    let object = || binary("gfx906.hsaco");
    let message = |file: &[u8]| error(file, json!({}));
    assert_mentions(message(&object()[..40]), &["the ELF header at offset 0", "ends at 40"]);
    assert_mentions(message(&object()[..2000]), &["the section table at offset", "ends at 2000"]);
    assert_mentions(message(&binary("two.bundle")[..12000]), &["damaged offload bundle", "an entry at offset"]);
    assert_mentions(
        message(&replaced(object(), b".vgpr_count", b".vgpr_cound")),
        &["amdhsa.kernels[0]", ".vgpr_count"],
    );
    let as_text = replaced(object(), b".wavefront_size\x40", b".wavefront_size\xa0");
    assert_mentions(message(&as_text), &["amdhsa.kernels[0].wavefront_size", "at offset"]);
    assert_mentions(message(&replaced(object(), b"AMDGPU\0", b"NOBODY\0")), &["no `AMDGPU` metadata note"]);
}

#[test]
fn no_changed_byte_makes_the_reader_panic() {
    let bundle = binary("two.bundle");
    let only_first = json!({"kernel": "arguments"});
    let mut refused = 0;
    // The bundle's header, then the first code object's header and note.
    for at in (0..400).chain((400..3500).step_by(3)) {
        for byte in [0, 0xff] {
            let mut file = bundle.clone();
            file[at] = byte;
            refused += items(&inspect(file, "amd-gfx906", only_first.clone())["diagnostics"]).len();
        }
    }
    assert!(refused > 100);
}

const TILE: &str = "kernel void tile(global float *p) {
    local float tile[512];
    tile[get_local_id(0)] = p[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[1] = tile[(int)p[2]];
}
kernel void unlogged(global int *p) { *p = 1; }";

#[test]
fn a_ptxas_log_alone_is_a_report() {
    let log = fixture("devices/nvidia/ptxas.log");
    for (asked, chosen, registers) in [("nvidia-sm90", "nvidia-sm90", 32), ("amd-gfx906", "nvidia-sm86", 40)] {
        let report = inspect(log.replace('\n', "\r\n"), asked, json!({}));
        assert_eq!((&report["device"]["id"], &report["kernelNames"]), (&json!(chosen), &json!(["calls", "tile"])));
        let [calls, tile] = items(&report["kernels"]) else { panic!() };
        assert_eq!(calls["info"]["CL_KERNELINFO_USED_GPRS"], json!({"value": registers, "origin": "exact"}));
        assert_eq!(calls["info"]["CL_KERNEL_PRIVATE_MEM_SIZE"], json!({"value": 160, "origin": "exact"}));
        assert_eq!(tile["info"]["CL_KERNEL_LOCAL_MEM_SIZE"], json!({"value": 2048, "origin": "exact"}));
        assert_eq!(
            (&tile["occupancy"]["origin"], &tile["info"]["CL_KERNEL_NUM_ARGS"]),
            (&json!("modelled"), &Value::Null)
        );
    }
}

#[test]
fn a_ptxas_log_replaces_the_estimates_of_a_source() {
    let report = inspect(TILE, "nvidia-sm86", json!({"ptxasLog": fixture("devices/nvidia/ptxas.log")}));
    let [tile, unlogged] = items(&report["kernels"]) else { panic!("{report}") };
    assert_eq!(tile["registers"]["vector"], json!({"value": 10, "origin": "exact"}));
    assert_eq!(tile["localMemory"]["blocks"][0]["name"], "tile");
    assert_eq!(unlogged["registers"]["vector"]["origin"], "estimated");
    assert_mentions(&report["diagnostics"], &["warning", "no entry for 'unlogged'"]);
}

#[test]
fn the_opencl_drivers_log_and_an_old_ones_sums_are_read() {
    let log = "ptxas info    : Compiling entry function 'k' for 'sm_80'\nptxas info    : Function properties for k\n\
               ptxas         .     24 bytes stack frame, 16 bytes spill stores, 20 bytes spill loads\n\
               ptxas info    : Used 64 registers, 2064+16 bytes smem, 4 bytes cmem[1]";
    let report = inspect(SIMPLE, "nvidia-sm86", json!({"ptxasLog": log}));
    let values = ["CL_KERNEL_LOCAL_MEM_SIZE", "CL_KERNEL_PRIVATE_MEM_SIZE", "CL_KERNEL_SPILL_MEM_SIZE_INTEL"];
    assert_eq!(values.map(|query| report["kernels"][0]["info"][query]["value"].clone()), [2080, 24, 16]);
    assert_eq!(report["device"]["id"], "nvidia-sm80");
}

#[test]
fn registers_limit_the_group_on_an_unknown_architecture() {
    // A group has 65,536 registers, or 32,768 on sm_53, and a warp takes them in multiples of 256.
    for (architecture, registers, limit) in [(52, 128, 512), (130, 65, 896), (130, 64, 1024), (53, 128, 256)] {
        let log = format!(
            "ptxas info : Compiling entry function 'k' for 'sm_{architecture}'\nptxas info : Used {registers} registers"
        );
        let kernel = kernel(log, "simulator", json!({"local": [1024]}));
        assert_eq!(kernel["info"]["CL_KERNEL_WORK_GROUP_SIZE"], json!({"value": limit, "origin": "modelled"}));
        assert_eq!((kernel["launch"]["error"].is_null(), &kernel["occupancy"]), (limit == 1024, &Value::Null));
    }
}

#[test]
fn nvlinks_figures_replace_those_of_ptxas() {
    let [one, two] = ["one", "two"].map(|targets| fixture(&format!("devices/nvidia/nvlink-{targets}.log")));
    let alone = |log: &str| log[log.find("nvlink").unwrap()..].to_owned();
    let logs = [(alone(&one), "sm90"), (alone(&two), "sm86"), (one, "sm90"), (two.clone(), "sm86"), (two, "sm90")];
    for (log, device) in logs {
        let report = inspect(log, &format!("nvidia-{device}"), json!({"local": [32]}));
        let [kernel] = items(&report["kernels"]) else { panic!("{report}") };
        // The function that it calls declares 64 floats. On sm_90, nvlink adds the driver's 1,024 bytes.
        let registers = &kernel["registers"];
        let figures =
            [&registers["vector"]["value"], &registers["scratchBytes"]["value"], &kernel["localMemory"]["static"]];
        assert_eq!(figures, [38, 168, 256], "{device}");
        assert_eq!(kernel["occupancy"]["groupsPerUnit"], 16, "{device}");
    }
}

#[test]
fn a_bad_log_names_its_line() {
    let message = |log: &str| error(SIMPLE, json!({"ptxasLog": log}));
    let entry = "\nptxas info : Compiling entry function 'k' for 'sm_86'\n";
    assert_mentions(message("nvcc fatal : no input"), &["Compiling entry function", "-v"]);
    assert_mentions(message(entry), &["line 2", "Used N registers", "`k`"]);
    assert_mentions(message(&format!("{entry}ptxas info : Used 9999 registers")), &["line 3", "255"]);
}

#[test]
fn a_source_that_quotes_a_log_is_still_a_source() {
    let source = format!("/*\n{}*/\n{SIMPLE}", fixture("devices/nvidia/ptxas.log"));
    assert_eq!(inspect(source, "amd-gfx906", json!({}))["kernelNames"], json!(["k"]));
}
