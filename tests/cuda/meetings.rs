//! Threads and blocks that wait for each other, and what `check` says when they do it wrongly.

use clscope::device::Profile;
use serde_json::json;

use super::{assert_has, errors_found, launch, launch_on, of_body, of_source};

#[test]
fn barriers_in_two_branches_pair_up_and_are_reported() {
    let program = of_body(
        "__shared__ int s[64];\nif (t < 8) { s[t] = t; __syncthreads(); out[blockIdx.x * 64 + t] = s[63 - t]; }
         else { s[t] = t; __syncthreads(); }",
    );
    assert_eq!(launch(&program, false).unwrap()["args"][0]["data"][1], 62);
    let errors = errors_found(&program);
    assert_eq!(errors.len(), 1, "{errors:?}");
    assert_has(&errors[0], &["3 \"barrier-divergence\"", "thread 0 waits here for thread 8"]);
}

#[test]
fn threads_that_wait_at_different_functions_stop_a_run() {
    let program = of_body("if (t & 1) out[t] = __shfl_xor_sync(~0u, t, 1);\nelse __syncthreads();");
    assert_has(&launch(&program, false).unwrap_err(), &["thread 1 waits here for thread 0", "kernel.cu:2:"]);
}

#[test]
fn the_volatile_reduction_is_said_to_rely_on_lockstep() {
    let reduce = |between: &str| {
        of_body(&format!(
            "__shared__ int s[64]; s[t] = 1; __syncthreads(); volatile int *v = s;
             if (t < 32) for (int by = 32; by; by /= 2) {{ int x = v[t] + v[t + by]; {between} v[t] = x; {between} }}
             if (t == 0) out[blockIdx.x] = v[0];"
        ))
    };
    assert_has(
        &errors_found(&reduce("")).join("\n"),
        &["data-race", "relies on the lanes of a warp running in lockstep"],
    );
    assert_eq!(errors_found(&reduce("__syncwarp();")), [""; 0]);
}

#[test]
fn a_shuffle_from_outside_its_mask_is_undefined() {
    let from = |lane: u32| of_body(&format!("if (t < 16) out[blockIdx.x * 16 + t] = __shfl_sync(0xffff, t, {lane});"));
    assert_has(&errors_found(&from(20)).join("\n"), &["undefined-behaviour", "does not make the call"]);
    assert_eq!(errors_found(&from(15)), [""; 0]);
}

#[test]
fn the_thread_that_holds_a_lock_gets_to_release_it() {
    let program = of_body(
        "while (atomicCAS(out, 0, 1)) {}
         __threadfence(); out[1] += t; __threadfence();
         atomicExch(out, 0);
         __syncthreads();
         if (t == 0) out[2 + blockIdx.x] = 1;",
    );
    assert_eq!(launch(&program, false).unwrap()["args"][0]["data"][1], 2 * (0..64).sum::<u32>());
    assert_eq!(errors_found(&program), [""; 0]);
    let never_released = of_body("while (atomicCAS(out, 0, 1)) {}\n__syncthreads();");
    assert_has(&launch(&never_released, false).unwrap_err(), &["line 2 waits on an atomic for ever", "no thread"]);
}

#[test]
fn a_warp_has_32_lanes_unless_the_device_is_amd() {
    let source = "#include <hip/hip_runtime.h>
        __global__ void k(unsigned *out) { unsigned n = __popcll(__ballot(1)), last = __shfl(threadIdx.x, warpSize - 1);
          if (threadIdx.x + blockIdx.x == 0) out[0] = n, out[1] = last + 1; }";
    for id in Profile::model_ids() {
        let profile = Profile::model(id).unwrap();
        let lanes = if id.starts_with("amd-") { profile.sub_groups.size } else { 32 };
        let result = launch_on(profile, &of_source(source), false).unwrap_or_else(|error| panic!("{id}: {error}"));
        assert_eq!([0, 1].map(|at| result["args"][0]["data"][at].clone()), [lanes; 2], "{id}");
    }
}

#[test]
fn the_grid_meets() {
    let source = "#include <cooperative_groups.h>
        __global__ void k(unsigned *out) {
          __shared__ unsigned kept;
          auto grid = cooperative_groups::this_grid();
          unsigned i = grid.thread_rank(), x = i;
          if (threadIdx.x == 0) kept = 1000 * blockIdx.x;
          for (int round = 0; round < 2; round++) {
            out[i] = x;
            grid.sync();
            x = out[(i + 48) % 128] + 1;
            grid.sync();
          }
          out[i] = x + kept;
        }";
    let expected: Vec<u32> = (0..128).map(|i| (i + 96) % 128 + 2 + i / 64 * 1000).collect();
    for check in [false, true] {
        let result = launch(&of_source(source), check).unwrap();
        assert_eq!(json!(result["args"][0]["data"].as_array().unwrap()[..128]), json!(expected));
    }
    assert_eq!(errors_found(&of_source(source)), [""; 0]);
    let racy = of_source(&source.replacen("grid.sync();\n          }", "}", 1));
    assert_has(&errors_found(&racy).join("\n"), &["8 \"data-race\"", "reads on line 10"]);
}

#[test]
fn the_clock_advances_and_says_what_it_counts() {
    let result = launch(&of_body("long start = clock(); out[1] += t; out[0] = clock() > start;"), false).unwrap();
    assert_eq!(result["args"][0]["data"][0], 1);
    assert_has(&result["diagnostics"].to_string(), &["counts the simulator's instructions"]);
}

/// `across_branches.cu` compiles with nvcc, and asserts what it expects.
#[test]
fn lanes_meet_across_branches() {
    let program = of_source(include_str!("across_branches.cu"));
    launch(&program, false).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(errors_found(&program), [""; 0]);
}
