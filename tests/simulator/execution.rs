use serde_json::{Value, json};

use crate::{checked, findings, kernel, launch, outcome};

/// Optimised or checked, on the simulator or as a model, the kernel gives this and has no fault.
#[track_caller]
fn gives(launch: Value, expected: impl IntoIterator<Item = i32>) {
    let expected = json!(expected.into_iter().collect::<Vec<_>>());
    for device in ["simulator", "nvidia-sm86"] {
        let run = outcome(&launch, device, false).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(run["args"][0]["data"], expected, "optimised on {device}");
        let check = checked(&launch, device);
        assert_eq!(check["args"][0]["data"], expected, "checked on {device}");
        assert_eq!(findings(&check, "error"), "");
    }
}

#[test]
fn lanes_leave_a_loop_one_by_one() {
    let body = "int n = g + 1, steps = 0; while (n != 1) { n = n % 2 ? 3 * n + 1 : n / 2; steps++; } out[g] = steps;";
    gives(kernel(body, 8, 4), [0, 1, 7, 2, 5, 8, 16, 3]);
}

#[test]
fn loop_values_that_swap_are_copied_at_once() {
    let body = "int a = 1, b = 2, c = 3;
        for (int i = 0; i < g; i++) { int t = a; a = b; b = c; c = t; if (i & 1) continue; a += 0; }
        out[g] = a * 100 + b * 10 + c;";
    gives(kernel(body, 4, 4), [123, 231, 312, 123]);
}

#[test]
fn a_function_returns_from_within_its_loops() {
    let source = "__attribute__((noinline)) int least_factor(int n) {
            for (int d = 2; d < n; d++) for (int q = d; q < n; q++) if (d * q == n) return d;
            return n;
        }
        kernel void k(global int *out) { int g = get_global_id(0); out[g] = least_factor(g + 20) + least_factor(9); }";
    gives(launch(source, 6, 6, 6), [2, 3, 2, 23, 2, 5].map(|factor| factor + 3));
}

#[test]
fn pointers_survive_memory_and_integers() {
    let body = "int own[2] = { 5, 6 }; struct { global int *to; private int *from; } links[2] = { { out - 7, own }, { out, own + 1 } };
        global int *to = (global int *)((uintptr_t)links[g & 1].to + 4 * g);
        to[g & 1 ? 0 : 7] = *links[g & 1].from + (int)(links[1].to - links[0].to);";
    gives(kernel(body, 4, 2), [12, 13, 12, 13]);
}

#[test]
fn a_generic_pointer_knows_its_space() {
    let body = "local int shared[4]; int own = 0;
        int *p = g == 0 ? (int *)out : g == 1 ? (int *)shared : &own;
        out[g] = (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0);";
    let launch = kernel(body, 3, 3);
    assert_eq!(checked(&launch, "simulator")["args"][0]["data"], json!([1, 2, 4]));
}

#[test]
fn doubles_and_wide_atomics_are_native() {
    let body = "local long total; if (l == 0) total = 0; barrier(CLK_LOCAL_MEM_FENCE);
        atom_add(&total, 0xC0000000L); barrier(CLK_LOCAL_MEM_FENCE);
        out[g] = (total >> 32) + (int)((1.0 + 0x1p-50 * g - 1.0) * 0x1p50);";
    gives(kernel(body, 4, 4), 3..7);
}

#[test]
fn sub_groups_have_the_size_of_the_model() {
    let body = "out[g] = sub_group_reduce_add(1) * 1000 + sub_group_scan_exclusive_add(1);";
    for (device, size) in [("amd-gfx906", 64), ("amd-gfx1030", 32)] {
        let expected: Vec<u32> = (0..80).map(|l| size.min(80 - l / size * size) * 1000 + l % size).collect();
        let mut launch = kernel(body, 80, 80);
        launch["options"] = "-cl-std=CL2.0".into();
        assert_eq!(checked(&launch, device)["args"][0]["data"], json!(expected), "{device}");
    }
}

#[test]
fn run_tolerates_a_return_before_a_barrier() {
    let body =
        "local int tile[4]; if (l == 3) return; tile[l] = l + 1; barrier(CLK_LOCAL_MEM_FENCE); out[g] = tile[2 - l];";
    assert_eq!(outcome(&kernel(body, 4, 4), "simulator", false).unwrap()["args"][0]["data"], json!([3, 2, 1, 0]));
}

#[test]
fn wgsl_starts_its_variables_at_zero_in_every_group() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;
        var<workgroup> count: atomic<i32>; var<private> own: i32 = 5;
        @compute @workgroup_size(2) fn k(@builtin(global_invocation_id) id: vec3u) {
            own += 1; atomicAdd(&count, own); workgroupBarrier(); out[id.x] = atomicLoad(&count);
        }";
    gives(launch(source, 4, 2, 4), [12; 4]);
}
