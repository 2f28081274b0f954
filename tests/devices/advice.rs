//! Advice: when it is given, where it points, and when it is not.

use serde_json::{Value, json};

use crate::{SIMPLE, assert_mentions, items, kernel};

fn advice(kind: &str, source: &str, device: &str, options: Value) -> Vec<Value> {
    items(&kernel(source, device, options)["advice"]).iter().filter(|advice| advice["kind"] == kind).cloned().collect()
}

fn only(advice: Vec<Value>) -> Value {
    assert_eq!(advice.len(), 1, "{advice:?}");
    advice[0].clone()
}

#[test]
fn a_plain_kernel_gets_none() {
    for device in ["amd-gfx1030", "nvidia-sm86", "webgpu-baseline"] {
        assert_eq!(kernel(SIMPLE, device, json!({}))["advice"], json!([]), "{device}");
    }
}

#[test]
fn idle_lanes_are_counted() {
    let found = only(advice("idle-lanes", SIMPLE, "amd-gfx906", json!({"local": [10, 10]})));
    assert_mentions(&found["message"], &["work-group of 100", "28 of the 64 lanes"]);
}

#[test]
fn a_divergent_barrier_points_at_itself_and_its_condition() {
    let source = |id: &str| {
        format!(
            "kernel void k(global int *p) {{\n  if ({id}(0) < 5) {{\n    p[0] = 1;\n    \
             barrier(CLK_GLOBAL_MEM_FENCE);\n  }}\n}}"
        )
    };
    let found = only(advice("divergent-barrier", &source("get_local_id"), "webgpu-baseline", json!({})));
    assert_eq!((&found["position"]["line"], &found["related"][0]["position"]["line"]), (&json!(4), &json!(2)));
    assert!(advice("divergent-barrier", &source("get_group_id"), "webgpu-baseline", json!({})).is_empty());
}

#[test]
fn a_large_private_array_with_a_computed_index_goes_to_scratch() {
    let source = "kernel void k(global int *p) {
        int table[500];
        for (int i = 0; i < p[0]; i++) table[i] = p[i];
        p[1] = table[p[2]];
    }";
    for device in ["amd-gfx906", "nvidia-sm86"] {
        let found = only(advice("scratch", source, device, json!({})));
        assert_mentions(&found["message"], &["'table' (2000 bytes)"]);
        assert_eq!(found["position"]["line"], 2);
    }
    let private = kernel(source, "webgpu-baseline", json!({}))["info"]["CL_KERNEL_PRIVATE_MEM_SIZE"].take();
    assert_eq!(private, json!({"value": 2000, "origin": "estimated", "range": [0, 2000]}));
}

#[test]
fn the_next_step_says_what_to_save_and_where() {
    let found = only(advice("occupancy", SIMPLE, "amd-gfx906", json!({"registers": {"vector": 41}})));
    assert_eq!(found["message"], "saving 1 vector register (41 to 40) would raise occupancy from 50% to 60%");
    let source = "kernel void k(\n  local int *few,\n  local int *many) { *few = *many; }";
    let options = json!({"registers": {"vector": 8}, "localArgs": {"0": 16, "1": 16384}});
    let found = only(advice("occupancy", source, "amd-gfx906", options));
    assert_mentions(&found["message"], &["16 bytes of local memory (16400 to 16384)", "30% to 40%"]);
    assert_eq!(found["position"]["line"], 3);
}

#[test]
fn a_better_local_size_is_suggested() {
    let found = only(advice("local-size", SIMPLE, "nvidia-sm86", json!({"local": [32]})));
    assert_eq!(found["message"], "a work-group of 96 would raise occupancy from 33% to 100%");
}

#[test]
fn what_the_answers_leave_out_is_said() {
    let unset = only(advice("unset-local-argument", "kernel void k(local int *tile) {}", "simulator", json!({})));
    assert_mentions(&unset["message"], &["'tile' (index 0)"]);
    let source = format!("__attribute__((intel_reqd_sub_group_size(16))) {SIMPLE}");
    assert_mentions(only(advice("ignored-attribute", &source, "nvidia-sm86", json!({}))), &["sub-groups of 32"]);
    assert!(advice("ignored-attribute", &source, "intel-gen9", json!({})).is_empty());
}

#[test]
fn limits_that_other_devices_would_break_are_listed() {
    let source = "kernel void k(local int *tile) { *tile = 1; }";
    let found = only(advice("portability", source, "amd-gfx906", json!({"localArgs": {"0": 40000}})));
    assert_eq!(
        found["message"],
        "40000 bytes of local memory are over the limit of 16384 on webgpu-baseline; 32768 on apple-m1, apple-m4, \
         arm-mali-g610, qualcomm-adreno-650"
    );
    let found = only(advice("portability", SIMPLE, "nvidia-sm86", json!({"local": [1024]})));
    assert_mentions(&found["message"], &["1024 work-items", "amd-gfx906", "512 on intel-gen7, intel-xe-lp"]);
}
