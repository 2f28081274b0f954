//! The report of `inspect`: the shared cases, origins, launch errors and options.

use clscope::device::Profile;
use serde_json::{Value, json};

use crate::{SIMPLE, assert_mentions, error, fixture, fixture_path, inspect, items, kernel, options, try_inspect};

const REDUCE: &str = "kernel void reduce(global const float *in, global float *out, local float4 *scratch) {
    local char flags[3];
    size_t i = get_local_id(0);
    scratch[i] = in[get_global_id(1)];
    flags[i % 3] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = scratch[0].x + flags[0];
}";

fn with_attribute(attribute: &str) -> String {
    format!("__attribute__(({attribute})) {SIMPLE}")
}

#[test]
fn every_inspect_and_error_case_passes() {
    let mut passed = 0;
    for entry in std::fs::read_dir(fixture_path("cases")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Ok(case) = serde_json::from_str::<Value>(&fixture(&format!("cases/{name}"))) else { continue };
        let (given, expected) = (&case["inspect"], &case["expect"]);
        let Some(source) = given["source"].as_str() else { continue };
        // A case that names no device holds on all of them.
        for device in Profile::model_ids().filter(|id| given["device"].as_str().is_none_or(|named| named == *id)) {
            let report = inspect(source, device, given.clone());
            let error = items(&report["diagnostics"]).iter().find(|diagnostic| diagnostic["severity"] == "error");
            assert_eq!(error.map(|error| &error["line"]), expected.get("errorLine"), "{name}: {error:?}");
            let kernel = &report["kernels"][0];
            for (query, value) in expected["info"].as_object().into_iter().flatten() {
                assert_eq!(&kernel["info"][query]["value"], value, "{name} on {device}: {query}");
            }
            for (index, argument) in expected["args"].as_array().into_iter().flatten().enumerate() {
                for (query, value) in argument.as_object().unwrap() {
                    assert_eq!(&kernel["args"][index][query], value, "{name} on {device}: argument {index}");
                }
            }
        }
        passed += 1;
    }
    assert!(passed >= 9);
}

#[test]
fn on_every_device_estimates_and_only_estimates_have_a_range() {
    for device in Profile::model_ids() {
        let kernel = kernel(REDUCE, device, json!({"local": [10, 5], "localArgs": {"2": 800}}));
        for (query, figure) in kernel["info"].as_object().unwrap() {
            assert_eq!(figure["origin"] == "estimated", figure["range"].is_array(), "{device} {query}");
            if let [Some(low), Some(value), Some(high)] =
                [&figure["range"][0], &figure["value"], &figure["range"][1]].map(Value::as_u64)
            {
                assert!(low <= value && value <= high, "{device} {query}: {figure}");
            }
        }
        assert_eq!((&kernel["launch"], &kernel["dimensions"]), (&json!({"local": [10, 5], "error": null}), &json!(2)));
        let memory = ["static", "arguments", "padding", "total"].map(|part| kernel["localMemory"][part].clone());
        let pads_variables = device.starts_with("intel") && device != "intel-gen7";
        assert_eq!(memory, if pads_variables { [32, 800, 0, 832] } else { [3, 800, 13, 816] }, "{device}");
    }
}

#[test]
fn sub_group_queries_follow_each_drivers_rule() {
    let answers = |device, options| {
        let info = kernel(SIMPLE, device, options)["info"].take();
        let queries = [
            "MAX_SUB_GROUP_SIZE_FOR_NDRANGE",
            "SUB_GROUP_COUNT_FOR_NDRANGE",
            "PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
            "MAX_NUM_SUB_GROUPS",
        ];
        queries.map(|query| info[format!("CL_KERNEL_{query}")]["value"].clone())
    };
    assert_eq!(answers("amd-gfx906", json!({"local": [65]})), [64, 2, 64, 4]);
    assert_eq!(answers("amd-gfx1030", json!({"local": [65]})), [32, 3, 32, 8]);
    assert_eq!(answers("amd-gfx1030", json!({"local": [65], "subGroupSize": 64})), [64, 2, 64, 4]);
    assert_eq!(answers("amd-gfx1030", json!({"local": [65], "options": "-mwavefrontsize64"})), [64, 2, 64, 4]);
    assert_eq!(answers("intel-gen7", json!({"local": [2, 3]})), [6, 1, 16, 32]);
    assert_eq!(answers("intel-gen9", json!({"local": [2, 3], "subGroupSize": 16})), [16, 1, 16, 16]);
    assert_eq!(answers("intel-xe-lp", json!({"local": [17], "subGroupSize": 16})), [16, 2, 32, 32]);
    assert_eq!(answers("nvidia-sm86", json!({})), [32, 8, 32, 32]);
}

#[test]
fn a_value_takes_the_weakest_origin_of_its_inputs() {
    let count = |source: &str, device| {
        kernel(source, device, json!({}))["info"]["CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE"].take()
    };
    assert_eq!(count(SIMPLE, "amd-gfx1030"), json!({"value": 8, "origin": "modelled"}));
    assert_eq!(count(SIMPLE, "webgpu-baseline"), json!({"value": 2, "origin": "estimated", "range": [1, 16]}));
    assert_eq!(
        count(&with_attribute("intel_reqd_sub_group_size(8)"), "intel-gen9"),
        json!({"value": 8, "origin": "exact"})
    );
    assert_eq!(kernel(SIMPLE, "amd-gfx906", json!({}))["occupancy"]["origin"], "estimated");
}

#[test]
fn intel_picks_the_widest_size_whose_registers_fit() {
    for (registers, size) in [(32, 32), (33, 16), (64, 16), (65, 8), (128, 8)] {
        let split = kernel(SIMPLE, "intel-gen9", json!({"registers": {"vector": registers}}))["subGroups"].take();
        assert_eq!(split["size"], json!({"value": size, "origin": "estimated", "range": [8, 32]}));
    }
}

#[test]
fn amd_queries_that_mean_nothing_on_a_device_are_left_out() {
    let present = |device| {
        let info = kernel(SIMPLE, device, json!({}))["info"].take();
        ["USED_GPRS", "USED_VGPRS", "USED_SGPRS", "WAVEFRONT_PER_SIMD", "AVAILABLE_STACK_SIZE"]
            .map(|query| info[format!("CL_KERNELINFO_{query}")].is_object())
    };
    assert_eq!(present("amd-gfx906"), [false, true, true, true, false]);
    assert_eq!(present("nvidia-sm86"), [true, true, false, true, false]);
    assert_eq!(present("apple-m1"), [true, true, false, false, false]);
    assert_eq!(present("webgpu-baseline"), [false; 5]);
}

#[test]
fn a_model_compiles_with_its_own_pointer_width_and_extensions() {
    let source = "kernel void k(global int *p) {
        local char bytes[sizeof(size_t)];
        #ifdef cl_khr_fp64
        local char more[100];
        #endif
    }";
    for (device, bytes) in [("amd-gfx906", 108), ("intel-xe-lp", 32), ("intel-gen7", 4), ("simulator", 108)] {
        assert_eq!(kernel(source, device, json!({}))["localMemory"]["static"], bytes, "{device}");
    }
}

#[test]
fn the_local_size_is_the_callers_then_required_then_hinted_then_usual() {
    let local = |source: &str, device, options| kernel(source, device, options)["launch"]["local"].take();
    let both = with_attribute("work_group_size_hint(4, 1, 1), reqd_work_group_size(8, 2, 1)");
    assert_eq!(local(&both, "amd-gfx906", json!({"local": [3]})), json!([3]));
    assert_eq!(local(&both, "amd-gfx906", json!({})), json!([8, 2, 1]));
    assert_eq!(local(&with_attribute("work_group_size_hint(4, 1, 1)"), "amd-gfx906", json!({})), json!([4, 1, 1]));
    assert_eq!(
        ["nvidia-sm75", "intel-gen9"].map(|device| local(SIMPLE, device, json!({}))),
        [json!([256]), json!([64])]
    );
}

#[test]
fn a_kernel_that_cannot_launch_says_which_limit_it_breaks() {
    let (fixed, narrow) =
        (with_attribute("reqd_work_group_size(8, 1, 1)"), with_attribute("intel_reqd_sub_group_size(32)"));
    let huge = 1u64 << 40;
    let cases = [
        (SIMPLE, "amd-gfx906", json!({"local": [512]}), "CL_INVALID_WORK_GROUP_SIZE", "can raise it to 1024"),
        (
            SIMPLE,
            "nvidia-sm86",
            json!({"local": [1024], "registers": {"vector": 65}}),
            "CL_INVALID_WORK_GROUP_SIZE",
            "65 registers",
        ),
        (SIMPLE, "nvidia-sm86", json!({"local": [1, 1, 65]}), "CL_INVALID_WORK_ITEM_SIZE", "allows 64"),
        (SIMPLE, "intel-gen9", json!({"local": [4, 0]}), "CL_INVALID_WORK_GROUP_SIZE", "no work-items"),
        (SIMPLE, "amd-gfx1030", json!({"local": [huge, huge, huge]}), "CL_INVALID_WORK_GROUP_SIZE", "limit of 256"),
        (SIMPLE, "simulator", json!({"local": [1, 1, 1, 1]}), "CL_INVALID_WORK_DIMENSION", "has 4"),
        (&fixed, "simulator", json!({"local": [16]}), "CL_INVALID_WORK_GROUP_SIZE", "requires a local size of 8x1x1"),
        (&narrow, "intel-gen7", json!({}), "CL_INVALID_PROGRAM_EXECUTABLE", "has 8, 16"),
        (REDUCE, "nvidia-sm86", json!({"localArgs": {"2": 49152}}), "CL_OUT_OF_RESOURCES", "49168 bytes"),
        (REDUCE, "simulator", json!({"localArgs": {"1": 4}}), "CL_INVALID_ARG_VALUE", "'out' is not"),
        (REDUCE, "simulator", json!({"localArgs": {"3": 4}}), "CL_INVALID_ARG_INDEX", "has 3 arguments"),
    ];
    for (source, device, options, name, reason) in cases {
        let kernel = kernel(source, device, options);
        assert_mentions(&kernel["launch"]["error"], &[name, reason]);
        assert!(kernel["info"]["CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE"]["value"].as_u64().unwrap() < 1 << 53);
    }
}

#[test]
fn a_local_argument_is_set_on_the_kernels_that_have_it() {
    let report = inspect(format!("{SIMPLE}\n{REDUCE}"), "simulator", json!({"localArgs": {"2": 16}}));
    let [simple, reduce] = items(&report["kernels"]) else { panic!("{report}") };
    assert_eq!((&simple["launch"]["error"], &reduce["localMemory"]["arguments"]), (&Value::Null, &json!(16)));
}

#[test]
fn webgpu_counts_the_memory_of_its_own_synchronisation() {
    let source = "kernel void k(global int *p) {
        for (int i = 0; i < p[0]; i++) { p[i + 1] = 0; barrier(CLK_GLOBAL_MEM_FENCE); }
    }";
    let memory = kernel(source, "webgpu-baseline", json!({}))["localMemory"].take();
    assert_eq!((&memory["blocks"][0]["kind"], &memory["padding"]), (&json!("implementation"), &memory["total"]));
    assert_eq!(kernel(source, "amd-gfx906", json!({}))["localMemory"]["total"], 0);
}

#[test]
fn a_wgsl_kernel_is_reported_with_its_bindings() {
    let source = "@group(0) @binding(3) var<storage, read_write> data: array<u32>;
        var<workgroup> tile: array<u32, 64>;
        @compute @workgroup_size(8, 8) fn main(@builtin(local_invocation_index) i: u32) {
            tile[i] = i; workgroupBarrier(); data[i] = tile[63 - i];
        }";
    let report = inspect(source, "webgpu-baseline", json!({}));
    let kernel = &report["kernels"][0];
    assert_eq!((&report["language"], &kernel["launch"]["local"]), (&json!("wgsl"), &json!([8, 8, 1])), "{report}");
    assert_eq!(kernel["argLayouts"][0]["binding"], json!({"group": 0, "binding": 3, "minSize": 4}));
    assert_eq!(kernel["info"]["CL_KERNEL_LOCAL_MEM_SIZE"]["value"], 256);
}

#[test]
fn input_without_a_kernel_to_report_says_why() {
    assert_mentions(error(SIMPLE, json!({"kernel": "kk"})), &["no kernel named 'kk'", "are: k"]);
    assert_mentions(error("", json!({})), &["empty"]);
    assert_mentions(error(b"\x89PNG\r\n\x1a\n\0\0\0\r", json!({})), &["binary file"]);
    assert_mentions(error(SIMPLE, json!({"options": "--nonsense"})), &["--nonsense"]);
    assert_eq!(inspect(SIMPLE, "simulator", json!({"kernel": "kk"}))["kernelNames"], json!(["k"]));
}

#[test]
fn an_option_that_the_device_lacks_is_refused() {
    let message = |device, options| try_inspect(SIMPLE, device, options).unwrap_err();
    assert_mentions(message("amd-gfx906", json!({"subGroupSize": 32})), &["no sub-groups of 32", "64"]);
    assert_mentions(message("nvidia-sm86", json!({"registers": {"vector": 256}})), &["1 to 255"]);
    assert_mentions(message("amd-gfx906", json!({"registers": {"vector": 8, "scalar": 200}})), &["scalar", "200"]);
    assert_mentions(
        &inspect(SIMPLE, "simulator", json!({"registers": {"vector": 8}}))["diagnostics"],
        &["warning", "ignored"],
    );
    assert_mentions(message("simulator", json!({"localArgs": {"tile": 4}})), &["`tile` is not the index"]);
    assert_mentions(message("simulator", json!({"local": [u64::MAX]})), &["`local`", "over the limit"]);
}

#[test]
fn a_comparison_is_each_devices_own_report() {
    let source = format!("#ifdef __gfx90a__\n{SIMPLE}\n#endif\n{REDUCE}");
    let (models, given) = (Profile::models().collect::<Vec<_>>(), json!({"subGroupSize": 64, "local": [96]}));
    let comparison = clscope::report::compare(source.as_bytes(), &models, &options(given.clone()), &|_: &str| None);
    let comparison = json!(comparison.unwrap());
    assert_eq!(items(&comparison["reports"]).len(), models.len());
    for (report, model) in items(&comparison["reports"]).iter().zip(&models) {
        let without_size = || inspect(&source, &model.id, json!({"local": [96]}));
        let mut alone = try_inspect(&source, &model.id, given.clone()).unwrap_or_else(|_| without_size());
        for kernel in alone["kernels"].as_array_mut().unwrap() {
            kernel["advice"].as_array_mut().unwrap().retain(|advice| advice["kind"] != "portability");
        }
        assert_eq!(report, &alone, "{}", model.id);
    }
}

#[test]
fn recursion_gets_a_warning_at_its_call() {
    let source = "int f(int n) { return n ?\nf(n - 1) : 0; }\nkernel void k(global int *p) { *p = f(*p); }";
    let report = inspect(source, "webgpu-baseline", json!({}));
    let [warning] = items(&report["diagnostics"]) else { panic!("{report}") };
    assert_eq!((&warning["severity"], &warning["line"]), (&json!("warning"), &json!(2)));
    assert_mentions(&warning["message"], &["`f` is called recursively"]);
    assert_eq!(inspect(source, "webgpu-baseline", json!({"options": "-w"}))["diagnostics"], json!([]));
}

#[test]
fn columns_count_utf_16_units_on_a_line_of_any_length() {
    for repeats in [1, 14, 100] {
        let before = format!("/* {} */ kernel void ", "é語😀".repeat(repeats));
        let position = &kernel(format!("// é\n{before}k() {{}}"), "simulator", json!({}))["position"];
        assert_eq!((&position["line"], &position["column"]), (&json!(2), &json!(before.encode_utf16().count() + 1)));
    }
}
