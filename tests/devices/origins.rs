//! `exact` means that the driver says the same, and an estimate's range holds what it says.

use clscope::device::Profile;
use serde_json::{Value, json};

use crate::{SIMPLE, fixture_bytes, kernel};

/// 260 bytes that no compiler can drop.
const TILE: &str = "kernel void k(global float *p, local float *more) {
    local float tile[65];
    tile[get_local_id(0)] = p[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[1] = tile[(int)p[2]];
}";

#[track_caller]
fn assert_estimate(figure: &Value, value: u64, truth: u64) {
    let [low, high] = [0, 1].map(|end| figure["range"][end].as_u64().unwrap_or_else(|| panic!("{figure}")));
    assert!(figure["value"] == value && (low..=high).contains(&truth), "{figure} for {truth}");
}

fn local_bytes(source: impl AsRef<[u8]>, device: &str, options: Value) -> Value {
    kernel(source, device, options)["info"]["CL_KERNEL_LOCAL_MEM_SIZE"].take()
}

#[test]
fn local_memory_is_exact_only_where_clscope_is_the_driver() {
    for model in Profile::models() {
        let info = kernel(TILE, &model.id, json!({"registers": {"vector": 8}}))["info"].take();
        for query in ["CL_KERNEL_LOCAL_MEM_SIZE", "CL_KERNELINFO_USED_LDS_SIZE"] {
            let origin = if model.driver.is_ours() { "exact" } else { "estimated" };
            let bytes = if model.driver == clscope::device::Driver::Neo { 288 } else { 260 };
            assert_eq!(
                (&info[query]["value"], &info[query]["origin"]),
                (&json!(bytes), &json!(origin)),
                "{}",
                model.id
            );
        }
    }
}

/// The answers follow from `cl_program.cpp` in ROCm/clr and `kernel.cpp` in intel/compute-runtime. 288 is what `ocloc`
/// 22.43 allocates, and NVIDIA's are as its driver 580 answered for the corpus.
#[test]
fn the_range_of_local_memory_holds_each_drivers_rounding() {
    let alone =
        [("amd-gfx906", 260, 384), ("intel-gen9", 288, 288), ("intel-xe-lp", 288, 1024), ("nvidia-sm90", 260, 264)];
    for (device, value, truth) in alone {
        assert_estimate(&local_bytes(TILE, device, json!({})), value, truth);
    }
    for (device, value, truth) in [("amd-gfx906", 360, 384 + 100), ("intel-gen9", 388, 288 + 1024)] {
        assert_estimate(&local_bytes(TILE, device, json!({"localArgs": {"1": 100}})), value, truth);
    }
    assert_estimate(&local_bytes(SIMPLE, "nvidia-sm90", json!({})), 0, 1);
    assert_eq!(local_bytes(SIMPLE, "amd-gfx906", json!({})), json!({"value": 0, "origin": "modelled"}));
    assert_eq!(local_bytes(TILE, "amd-gfx906", json!({}))["range"], json!([260, 384]));
}

#[test]
fn ranges_allow_for_arrays_that_a_compiler_drops_or_adds() {
    let unread = "kernel void k(global float *p) { local float tile[10000]; tile[get_local_id(0)] = p[0]; p[1] = 2; }";
    let report = kernel(unread, "amd-gfx906", json!({}));
    assert_estimate(&report["info"]["CL_KERNEL_LOCAL_MEM_SIZE"], 40000, 0);
    assert_eq!(report["occupancy"]["range"], json!([0.1, 1.0]));

    let private =
        "kernel void k(global int *p) { int a[12]; for (int i = 0; i < p[0]; i++) a[i] = p[i]; p[1] = a[p[2]]; }";
    assert_estimate(&local_bytes(private, "amd-gfx1030", json!({})), 0, 48 * 256);
}

#[test]
fn a_code_objects_figure_is_exact_unless_rocm_answers_otherwise() {
    let info = |file: &str, name: &str| {
        kernel(fixture_bytes(&format!("devices/amd/{file}.hsaco")), "simulator", json!({"kernel": name}))["info"].take()
    };
    assert_estimate(&info("gfx906", "arguments")["CL_KERNEL_LOCAL_MEM_SIZE"], 400, 512);
    for (file, name, query, origin) in [
        ("gfx906", "empty", "CL_KERNEL_LOCAL_MEM_SIZE", "exact"),
        ("gfx906", "scratch", "CL_KERNEL_PRIVATE_MEM_SIZE", "exact"),
        ("gfx906", "scratch", "CL_KERNELINFO_SCRATCH_REGS", "modelled"),
        ("gfx906", "scratch", "CL_KERNELINFO_USED_STACK_SIZE", "modelled"),
        ("gfx906", "arguments", "CL_KERNEL_ATTRIBUTES", "modelled"),
        ("gfx1100", "empty", "CL_KERNELINFO_WAVEFRONT_SIZE", "exact"),
        // Built for wave64.
        ("gfx1031", "empty", "CL_KERNELINFO_WAVEFRONT_SIZE", "modelled"),
    ] {
        assert_eq!(info(file, name)[query]["origin"], origin, "{file} {name} {query}");
    }
}

#[test]
fn a_required_size_is_the_kernels_limit_only_where_the_driver_says_so() {
    let source = format!("__attribute__((reqd_work_group_size(8, 8, 1))) {SIMPLE}");
    for (device, value, origin) in [
        ("amd-gfx906", 64, "exact"),
        ("simulator", 64, "exact"),
        ("nvidia-sm90", 64, "modelled"),
        ("apple-m1", 64, "modelled"),
        ("intel-gen9", 256, "modelled"),
        ("intel-xe-lp", 512, "modelled"),
    ] {
        let size = &kernel(&source, device, json!({}))["info"]["CL_KERNEL_WORK_GROUP_SIZE"];
        assert_eq!(size, &json!({"value": value, "origin": origin}), "{device}");
    }
    // Intel's driver does count the sub-groups of the required size.
    let info = kernel(&source, "intel-gen9", json!({"subGroupSize": 16}))["info"].take();
    assert_eq!(info["CL_KERNEL_MAX_NUM_SUB_GROUPS"]["value"], 4);
}
