//! CUDA and HIP through reports and launches. Each file under `programs` also compiles with nvcc, and its kernel asserts
//! what it expects. `tests/node/cuda.test.mjs` runs them on WebGPU. Those under `others` run only on the simulator, and
//! some of them need HIP, PyTorch or the headers of CUDA's samples.

mod addresses;
mod files;
mod meetings;
mod memory;
mod python;
mod suggestions;

use std::path::Path;
use std::sync::Arc;

use clscope::cl::{Runtime, system_clock};
use clscope::compiler::{Input, compile, transfer};
use clscope::device::Profile;
use clscope::launch::{Launch, Run, RunOptions};
use clscope::report::{InspectOptions, inspect};
use serde_json::{Value, json};

/// The result of a launch on the simulator, or its error with the diagnostics.
fn launch(launch: &Value, check: bool) -> Result<Value, String> {
    launch_on(Profile::model("simulator").unwrap(), launch, check)
}

fn launch_on(profile: Arc<Profile>, launch: &Value, check: bool) -> Result<Value, String> {
    let mut runtime = Runtime::new(system_clock);
    let device = runtime.add_model(profile).unwrap();
    let options = RunOptions { check, ..Default::default() };
    let outcome = Launch::parse(launch.to_string().as_bytes())
        .and_then(|launch| Run::to_end(&mut runtime, &launch, device, options));
    outcome.map(|outcome| json!(outcome)).map_err(|error| {
        error.diagnostics.iter().fold(error.to_string(), |text, diagnostic| text + "\n" + &diagnostic.rendered)
    })
}

fn of_source(source: &str) -> Value {
    json!({ "source": source, "grid": [2], "block": [64], "args": [{ "buffer": "uint", "length": 1024 }] })
}

/// A launch of a kernel with this body, which starts on line 2.
fn of_body(body: &str) -> Value {
    of_source(&format!("__global__ void k(unsigned *out) {{ int t = threadIdx.x;\n{body} }}"))
}

fn errors_found(program: &Value) -> Vec<String> {
    let result = launch(program, true).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(result["stopped"], Value::Null);
    let errors = result["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| format!("{} {}: {}", finding["line"], finding["kind"], finding["message"])).collect()
}

fn report(source: &str, device: &str, options: Value) -> Value {
    let options: InspectOptions = serde_json::from_value(options).unwrap();
    json!(inspect(source.as_bytes(), &Profile::model(device).unwrap(), &options, &|_: &str| None).unwrap())
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}

#[test]
fn a_compilation_crosses_between_wasm_modules_whole() {
    let target = Profile::model("nvidia-sm90").unwrap().target();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cuda/programs").read_dir().unwrap() {
        let source = std::fs::read_to_string(entry.unwrap().path()).unwrap() + "\n#warning at the end\n";
        let input = Input::new(&source);
        let direct = compile(&input, &target);
        let crossed = transfer::ask(&input, &target, &|request| Ok(transfer::answer(request, input.includes)));
        assert!(direct.module.is_some() && crossed.module == direct.module);
        assert_eq!(json!(crossed.located_diagnostics()), json!(direct.located_diagnostics()));
    }
}

#[test]
fn each_program_holds_its_assertions_and_has_no_fault() {
    let mut failures = Vec::new();
    let folder = |name| Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cuda").join(name).read_dir().unwrap();
    for entry in folder("programs").chain(folder("others")) {
        let path = entry.unwrap().path();
        let program = of_source(&std::fs::read_to_string(&path).unwrap());
        let errors = launch(&program, false).map_or_else(|error| vec![error], |_| errors_found(&program));
        failures.extend(errors.iter().map(|error| format!("{}: {error}", path.display())));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn narrow_floats_give_what_the_toolkit_gives() {
    let args = json!({ "sums": { "length": 64 } });
    let program = json!({ "source": include_str!("conversions.cu"), "grid": [4], "block": [256], "args": args });
    let result = launch(&program, false).unwrap_or_else(|error| panic!("{error}"));
    let expected: Vec<u64> = serde_json::from_str(include_str!("conversions.json")).unwrap();
    let differing: Vec<_> = (0..64).filter(|&at| result["args"]["sums"]["data"][at] != expected[at]).collect();
    assert_eq!(differing, [0; 0], "these columns differ");
}

#[test]
fn a_false_assertion_fails_the_launch_unless_ndebug_is_defined() {
    let mut program = of_body("assert(t + blockIdx.x < 64);");
    assert_has(
        &launch(&program, false).unwrap_err(),
        &["false in thread (63, 0, 0) of block (1, 0, 0)", "kernel.cu:2:"],
    );
    program["options"] = json!("-DNDEBUG");
    launch(&program, false).unwrap();
}

#[test]
fn check_knows_masks_barriers_and_lockstep() {
    let faults = [
        ("if (t < 8) __syncthreads();\nout[blockIdx.x * 64 + t] = 1;", ["2 \"barrier-divergence\"", "nor exits"]),
        ("if (t < 8) __syncwarp();\n__syncthreads();", ["2 \"barrier-divergence\"", "is in the mask"]),
        ("__syncwarp(1);", ["2 \"undefined-behaviour\"", "leaves it out"]),
        ("__shared__ int s[64]; s[t] = t;\nout[blockIdx.x * 64 + t] = s[t ^ 1];", ["3 \"data-race\"", "__syncwarp()"]),
        ("__shared__ int s[64]; s[t] = t;\nout[blockIdx.x * 64 + t] = s[t ^ 32];", ["put __syncthreads()", "thread"]),
        ("out[blockIdx.x] += 1;", ["2 \"data-race\"", "use an atomic"]),
    ];
    for (body, parts) in faults {
        assert_has(&errors_found(&of_body(body)).join("\n"), &parts);
    }
}

#[test]
fn what_cannot_run_is_inspected_and_refused_at_its_line() {
    let cases = [
        ("", "out[0] = texCubemap<float>(out[1], 0, 0, 1);", "`texCubemap`"),
        ("", "asm(\"mov.u32 %0, %%smid;\" : \"=r\"(out[0]));", "the instruction `mov.u32`"),
        ("", "out[0] = __fma_rz(out[1], 2, 3);", "`__fma_rz`"),
        (
            "#include <cuda/barrier>",
            "__shared__ cuda::barrier<cuda::thread_scope_block> b; b.wait(b.arrive()), b.arrive_and_drop();",
            "split in two",
        ),
        ("", "asm(\"addc.u32 %0, %0, 1;\" : \"+r\"(out[0]));", "the instruction `addc.u32`"),
        ("", "extern __shared__ int s[]; out[0] = s[0];", "has no size"),
    ];
    for (first, body, reason) in cases {
        let source = format!("{first}\n__global__ void k(unsigned *out) {{ {body} }}");
        assert_eq!(report(&source, "nvidia-sm90", json!({}))["kernelNames"], json!(["k"]), "{body}");
        for check in [false, true] {
            assert_has(&launch(&of_source(&source), check).unwrap_err(), &[reason, "kernel.cu:2:"]);
        }
    }
}

const REVERSE: &str = "namespace ns {
    template <class T, int N> __global__ void __launch_bounds__(N) reverse(T *x) {
      __shared__ T first;
      extern __shared__ T tile[];
      if (threadIdx.x == 0) first = x[0];
      tile[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      x[threadIdx.x] = tile[N - 1 - threadIdx.x] + first;
    } }";

#[test]
fn a_report_has_the_instance_its_symbol_and_its_shared_memory() {
    let options =
        json!({ "instantiate": ["ns::reverse<float,128>"], "shared": 65536, "kernel": "ns::reverse<float,128>" });
    let report = report(REVERSE, "nvidia-sm86", options);
    let kernel = &report["kernels"][0];
    assert_eq!((&report["language"], &report["diagnostics"]), (&json!("cuda"), &json!([])));
    assert_eq!(kernel["name"], "ns::reverse<float, 128>");
    assert_eq!(kernel["symbol"], "_ZN2ns7reverseIfLi128EEEvPT_");
    assert_eq!((&kernel["localMemory"]["static"], &kernel["localMemory"]["arguments"]), (&json!(4), &json!(65536)));
    assert_eq!(kernel["launch"], json!({ "local": [128], "error": null }));
    assert_eq!(kernel["info"]["CL_KERNEL_WORK_GROUP_SIZE"]["value"], 128);
    // One block of 64 KiB fits in 100 KiB, and it has 4 of an SM's 48 warps.
    assert_eq!(kernel["occupancy"]["fraction"], 4.0 / 48.0);
}

#[test]
fn a_launch_takes_an_instance_a_grid_and_shared_bytes() {
    let mut program = json!({ "source": REVERSE, "instantiate": ["ns::reverse<int, 4>"], "shared": 16,
        "grid": [1], "block": [4, 1], "args": { "x": [10, 2, 3, 4] } });
    assert_eq!(launch(&program, false).unwrap()["args"]["x"]["data"], json!([14, 13, 12, 20]));
    program["shared"] = json!(12);
    assert_has(&errors_found(&program).join("\n"), &["6 \"out-of-bounds\""]);
    program["global"] = json!([4]);
    assert_has(&launch(&program, false).unwrap_err(), &["give `grid` or `global`, not both"]);
}

#[test]
fn the_name_of_a_kernel_asks_for_its_instance() {
    let source = "template <int N> __global__ void k(int *x) { *x += N; }";
    let step = |kernel| json!({ "kernel": kernel, "grid": [1], "block": [1], "args": [{ "use": "x" }] });
    let (steps, x) = ([step("k<1024>"), step("k<7>")], json!({ "buffer": "int", "length": 1 }));
    let result = launch(&json!({ "source": source, "steps": steps, "buffers": { "x": x } }), false).unwrap();
    assert_eq!(result["buffers"]["x"]["data"], json!([1031]));

    let names = |source: &str, options| report(source, "nvidia-sm90", options)["kernelNames"].clone();
    assert_eq!(names(source, json!({ "kernel": "k<8>" })), json!(["k<8>"]));
    assert_eq!(names(source, json!({ "kernel": "k<8>", "instantiate": [] })), json!([]));
    let hidden = format!("namespace {{ {source} }} void launch() {{ k<7><<<1, 1>>>(0); }}");
    for kernel in ["(anonymous namespace)::k<7>", "k<7>", "gone<1>", "k<{"] {
        assert_eq!(names(&hidden, json!({ "kernel": kernel })), json!(["(anonymous namespace)::k<7>"]), "{kernel}");
    }
    assert_eq!(names("kernel void k() {}", json!({ "kernel": "k<8>" })), json!(["k"]));
}

#[test]
fn the_device_sets_the_architecture_and_the_warp() {
    let source = "#include <hip/hip_runtime.h>
        #ifndef __CUDA_ARCH__
        #define __CUDA_ARCH__ 0
        #endif
        __global__ void k() { __shared__ char sized[__CUDA_ARCH__ + warpSize]; sized[hipThreadIdx_x] = __ballot(1); }";
    for (device, bytes) in [("nvidia-sm75", 782), ("simulator", 932), ("amd-gfx90a", 64), ("amd-gfx1100", 32)] {
        assert_eq!(report(source, device, json!({}))["kernels"][0]["localMemory"]["static"], bytes, "{device}");
    }
}

#[test]
fn host_code_and_its_headers_do_not_stop_a_report() {
    let source = r#"#include <torch/extension.h>
        #include <vector>
        typedef unsigned long long uint64_t;
        #define x y
        __global__ void fill(uint64_t *out) { *out = min(1'000, warpSize); }
        void host(torch::Tensor t) { puts(R"a(")" // it's
          )a"); dim3 blockDim(8); fill<<<1, 96>>>(t.data_ptr<uint64_t>()); }"#;
    let found = report(source, "nvidia-sm90", json!({}));
    assert_eq!(found["diagnostics"], json!([]));
    assert_eq!(found["kernels"][0]["symbol"], "_Z4fillPy");
    assert_eq!(found["kernels"][0]["launch"]["local"], json!([96, 1, 1]));
}
