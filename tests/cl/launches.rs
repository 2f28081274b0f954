//! Launches that run: every form of argument, sequences, progress and cancelling.

use std::sync::Arc;

use clscope::launch::{Attachment, Launch, Run, RunOptions};
use serde_json::{Value as Json, json};

use crate::support::*;

const ENDLESS: &str = r#"{"source": "kernel void k(global volatile int *p) { while (get_group_id(0) == 3 && *p == 0) {} }",
    "global": [4], "local": [1], "repeat": 2, "args": [{"buffer": "int", "length": 1}]}"#;

/// The result's JSON. Whatever happens, the launch must leave no object behind.
pub fn run_with(launch: Result<Launch>, options: RunOptions) -> Result<Json> {
    let mut host = Host::new();
    let before = host.cl.object_count();
    let outcome = Run::to_end(&mut host.cl, &launch?, host.device, options);
    host.settle();
    assert_eq!(host.cl.object_count(), before);
    Ok(serde_json::to_value(outcome?).unwrap())
}

pub fn run(launch: Json) -> Result<Json> {
    run_with(Launch::parse(launch.to_string().as_bytes()), RunOptions::default())
}

/// What a buffer holds if the kernel leaves it alone.
fn initial(buffer: Json) -> Json {
    run(json!({"source": "kernel void k(global char *p) {}", "global": [1], "args": [buffer]})).unwrap()["args"][0]["data"].take()
}

#[test]
fn the_result_has_one_entry_for_each_argument() {
    let source = r#"typedef struct { int n; float x; } S;
        kernel void k(global float *out, float4 v, S s, local int *l, global float *again, global int *none) {
            l[0] = s.n;
            out[0] = v.w + s.x + l[0];
            again[1] = none ? 0 : out[0] * 2;
            printf("hi\n");
        }"#;
    let args = json!([{"buffer": "float", "length": 2}, {"scalar": "float4", "value": [1, 2, 3, 4]},
        {"bytes": "0100000000002041"}, {"local": 4}, {"sameAs": 0}, {"null": true}]);
    let mut result = run(json!({"version": 1, "source": source, "kernel": "k", "global": [1], "args": args})).unwrap();
    assert!(result["kernelMs"].take().is_f64());
    let (device, args) = (
        json!({"id": "simulator", "name": "clscope simulator"}),
        json!([{"data": [15.0, 30.0]}, null, null, null, null, null]),
    );
    assert_eq!(
        result,
        json!({"version": 1, "device": device, "args": args, "printf": "hi\n", "kernelMs": null, "diagnostics": []})
    );
}

#[test]
fn numbers_that_json_lacks_are_strings() {
    let longs = json!(["-9223372036854775808", "9223372036854775807", "5"]);
    assert_eq!(initial(json!({"buffer": "long", "data": longs})), longs);
    assert_eq!(
        initial(json!({"buffer": "ulong", "data": [1, "18446744073709551615"]})),
        json!(["1", "18446744073709551615"])
    );
    assert_eq!(
        initial(json!({"buffer": "half", "data": ["NaN", "-Infinity", 1e9, 0.1]})),
        json!(["NaN", "-Infinity", "Infinity", 0.0999755859375])
    );
}

#[test]
fn a_double_survives_json_exactly() {
    let doubles =
        json!([0.1, 2.225073858507201e-308, 0.21291890726713458, 1.7976931348623157e308, 0.39999999999999997]);
    assert_eq!(initial(json!({"buffer": "double", "data": doubles})), doubles);
}

#[test]
fn fills() {
    assert_eq!(initial(json!({"buffer": "short", "length": 2, "fill": -3})), json!([-3, -3]));
    assert_eq!(
        initial(json!({"buffer": "char", "length": 130, "fill": "iota"})).as_array().unwrap()[127..],
        [127, -128, -127]
    );
    // SplitMix64's first outputs for the seed 0, from its reference implementation.
    let [first, second] = [0xe220_a839_7b1d_cdaf_u64, 0x6e78_9e6a_a1b9_65f4];
    assert_eq!(initial(json!({"buffer": "uint", "length": 2, "fill": "random"})), json!([first % 256, second % 256]));
    assert_eq!(
        initial(json!({"buffer": "int", "length": 1, "fill": "random", "range": [-5, 5]})),
        json!([first as i128 % 10 - 5])
    );
    assert_eq!(
        initial(json!({"buffer": "float", "length": 1, "fill": "random"})),
        json!([(first >> 40) as f64 / 16777216.0])
    );
    assert_ne!(
        initial(json!({"buffer": "uint", "length": 2, "fill": "random", "seed": 1})),
        json!([first % 256, second % 256])
    );
}

#[test]
fn attachments_are_converted_unless_they_are_plain_bytes() {
    let json = r##"{"source": "kernel void k(global int *p) {}", "global": [1], "args": [{"buffer": "short", "data": {"#attachment": 0}}]}"##;
    let with = |element, bytes| {
        run_with(
            Launch::with_attachments(json.as_bytes(), None, vec![Attachment { element, bytes }]),
            RunOptions::default(),
        )
    };
    assert_eq!(with(Some(Scalar::Int), ints(&[-2, 3])).unwrap()["args"][0]["data"], json!([-2, 3]));
    assert_eq!(with(None, ints(&[-2])).unwrap()["args"][0]["data"], json!([-2, -1]));
    refused!(with(Some(Scalar::Int), ints(&[0, 1 << 20])), INVALID_VALUE, "`args[0].data[1]`");
    refused!(with(None, vec![0; 3]), INVALID_VALUE, "`args[0].data`");
}

#[test]
fn images_and_samplers() {
    let source = "kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
        write_imagef(out, (int2)(1, 0), read_imagef(in, s, (float2)(1.0f, 0.5f)));
    }";
    let args = json!([{"image": "2d", "size": [2, 1], "order": "R", "data": [0.0, 0.8]}, {"sampler": {"filter": "linear"}},
        {"image": "2d", "size": [2, 1], "order": "CL_BGRA", "type": "UNORM_INT8"}]);
    let result = run(json!({"source": source, "global": [1], "args": args})).unwrap();
    assert_eq!(result["args"][2]["data"], json!([0, 0, 0, 0, 0, 0, 102, 255]));
}

#[test]
fn steps_share_named_buffers() {
    let source = "kernel void twice(global int *p) { p[get_global_id(0)] *= 2; }
        kernel void sum(global int *p, global int *total) { atomic_add(total, p[get_global_id(0)]); }";
    let buffers =
        json!({"x": {"buffer": "int", "length": 4, "fill": "iota"}, "total": {"buffer": "int", "data": [100]}});
    let steps = json!([{"kernel": "twice", "global": [4], "args": [{"use": "x"}], "repeat": 3},
        {"kernel": "sum", "global": [4], "args": [{"use": "x"}, {"use": "total"}]}]);
    let result = run(json!({"source": source, "buffers": buffers, "steps": steps})).unwrap();
    assert_eq!(result["buffers"], json!({"x": {"data": [0, 8, 16, 24]}, "total": {"data": [148]}}));
}

#[test]
fn wgsl_takes_bindings_in_order_with_overrides_and_values_for_uniforms() {
    let source = "override size: u32; override negate = false;
        @group(1) @binding(0) var<storage, read_write> out: array<i32>;
        @group(0) @binding(3) var<uniform> step: i32;
        @compute @workgroup_size(size) fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
            out[g.x] = select(step, -step, negate) * i32(l);
        }";
    let args = json!([{"scalar": "int", "value": 5}, {"buffer": "int", "length": 4}]);
    let result =
        run(json!({"source": source, "overrides": {"size": 2, "negate": true}, "global": [4], "args": args})).unwrap();
    assert_eq!(result["args"], json!([null, {"data": [0, -5, 0, -5]}]));
}

#[test]
fn files_as_people_save_them() {
    let json = r##"{"file": "src\\k.cl", "includes": {"m.h": "#define M 2"}, "global": [1], "args": [{"buffer": "int", "length": 1}]}"##;
    let utf16 =
        |text: &str| format!("\u{feff}{text}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let files = move |path: &str| match path {
        "src/k.cl" => {
            Some(utf16("#include \"n.h\"\r\n#include \"m.h\"\r\nkernel void k(global int *p) { *p = N * M; }"))
        }
        "src/n.h" => Some(b"#define N 21 // caf\xe9".to_vec()),
        _ => None,
    };
    let result =
        run_with(Launch::parse(&utf16(json)), RunOptions { files: Some(Arc::new(files)), ..Default::default() });
    assert_eq!(result.unwrap()["args"][0]["data"], json!([42]));
}

#[test]
fn a_check_counts_a_finding_over_repeats() {
    let json = r#"{"source": "kernel void k(global int *p) {\n p[1] = 0; }", "global": [1], "repeat": 3, "args": [{"buffer": "int", "length": 1}]}"#;
    let result = run_with(Launch::parse(json.as_bytes()), RunOptions { check: true, ..Default::default() }).unwrap();
    let [finding] = &result["findings"].as_array().unwrap()[..] else { panic!("{result}") };
    assert_eq!(
        ["kind", "line", "count", "workItem"].map(|key| &finding[key]),
        [&json!("out-of-bounds"), &json!(2), &json!(3), &json!([0, 0, 0])]
    );
}

#[test]
fn a_launch_shows_progress_and_can_be_cancelled() {
    let mut host = Host::new();
    let before = host.cl.object_count();
    let mut run =
        Run::start(&mut host.cl, Launch::parse(ENDLESS.as_bytes()).unwrap(), host.device, RunOptions::default())
            .unwrap();
    // Three of four groups end, in the first of two dispatches.
    while run.progress(&host.cl) < 0.375 {
        host.cl.poll();
        assert!(!run.advance(&mut host.cl));
    }
    assert!(run.progress(&host.cl) < 0.5);
    run.cancel(&mut host.cl);
    host.settle();
    assert_eq!(host.cl.object_count(), before);
}

/// The line and message of each diagnostic.
fn remarks(result: &Json) -> Vec<(u64, &str)> {
    let diagnostics = result["diagnostics"].as_array().unwrap().iter();
    diagnostics.map(|it| (it["line"].as_u64().unwrap(), it["message"].as_str().unwrap())).collect()
}

#[test]
fn a_result_has_the_builds_warnings() {
    let result = run(json!({"source": "kernel void k() {}\n#warning look", "global": [1]})).unwrap();
    assert!(matches!(remarks(&result)[..], [(2, message)] if message.contains("look")));
}

#[test]
fn no_repeats_give_the_inputs_back() {
    let args = json!([{"buffer": "int", "length": 3, "fill": "iota"}]);
    let source = r#"kernel void k(global int *p) { *p = 9; printf("ran"); }"#;
    let result = run(json!({"source": source, "global": [1], "repeat": 0, "args": args})).unwrap();
    assert_eq!(json!([result["args"][0]["data"], result["printf"], result["kernelMs"]]), json!([[0, 1, 2], "", 0.0]));
}

#[test]
fn the_type_of_an_argument_is_compared_with_the_kernels() {
    let judge = |source: &str, argument: Json| match run(json!({"source": source, "global": [1], "args": [argument]})) {
        Ok(result) if remarks(&result).is_empty() => "fits",
        Ok(result) if remarks(&result)[0].1.starts_with("`args[0]` holds") => "warning",
        Err(error) if error.code == Code::INVALID_ARG_VALUE => "error",
        other => panic!("{other:?}"),
    };
    let opencl = |parameter: &str| {
        let types = "typedef float real; typedef struct { float x[2]; } P; typedef struct { P p; int n; } Q;";
        format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{types} kernel void k({parameter} p) {{}}")
    };
    let wgsl = |ty: &str| {
        let binding = format!("@group(0) @binding(0) var<storage, read_write> p: {ty};");
        format!("struct S {{ x: array<vec2f, 1> }} {binding} @compute @workgroup_size(1) fn k() {{ let q = &p; }}")
    };
    for (source, element, expected) in [
        (opencl("global float *"), "double", "error"),
        (opencl("global real *"), "half", "error"),
        (opencl("constant float4 *"), "double", "error"),
        (opencl("global double *"), "float", "error"),
        (opencl("global half *"), "float", "error"),
        (opencl("global Q *"), "double", "error"),
        (wgsl("array<f32>"), "double", "error"),
        (wgsl("S"), "half", "error"),
        (wgsl("mat2x2f"), "double", "error"),
        (opencl("global float *"), "int", "warning"),
        (opencl("global float *"), "uchar", "warning"),
        (opencl("global int *"), "float", "warning"),
        (opencl("global long *"), "int", "warning"),
        (wgsl("array<f32>"), "uint", "warning"),
        (opencl("global float4 *"), "float", "fits"),
        (opencl("global half *"), "ushort", "fits"),
        (opencl("global uint *"), "int", "fits"),
        (opencl("global uchar *"), "float", "fits"),
        (opencl("global void *"), "double", "fits"),
        (opencl("global P *"), "uchar", "fits"),
        (opencl("global Q *"), "float", "fits"),
        (opencl("global Q *"), "uint", "fits"),
        (wgsl("S"), "float", "fits"),
    ] {
        assert_eq!(judge(&source, json!({"buffer": element, "length": 16})), expected, "{element} for {source}");
    }
    for (source, scalar, expected) in [
        (opencl("double"), "float2", "error"),
        (opencl("float"), "half2", "error"),
        (opencl("float"), "int", "error"),
        (opencl("P"), "double", "error"),
        (wgsl("f32"), "double", "error"),
        (wgsl("f32"), "uint", "warning"),
        (opencl("long"), "int2", "warning"),
        (opencl("P"), "float2", "fits"),
        (opencl("uint"), "int", "fits"),
    ] {
        assert_eq!(judge(&source, json!({"scalar": scalar, "value": 1})), expected, "{scalar} for {source}");
    }
    let source = "kernel void k(global int *a, global float *b) {}";
    let (buffers, args) = (json!({"x": {"buffer": "double", "length": 1}}), json!([{"use": "x"}, {"sameAs": 0}]));
    refused!(
        run(json!({"source": source, "global": [1], "buffers": buffers, "args": args})),
        INVALID_ARG_VALUE,
        "`args[1]`"
    );
}

#[test]
fn a_kernel_that_ends_within_one_poll_has_its_time() {
    use std::sync::atomic::{AtomicU64, Ordering};
    static TICKS: AtomicU64 = AtomicU64::new(0);
    // Each reading takes a millisecond, and the simulator reads it before and after each stretch of work.
    let mut runtime = Runtime::new(|| TICKS.fetch_add(1_000_000, Ordering::Relaxed));
    let device = runtime.add_model(clscope::device::Profile::model("simulator").unwrap()).unwrap();
    let launch = Launch::parse(br#"{"source": "kernel void k() {}", "global": [64], "repeat": 3}"#).unwrap();
    assert_eq!(Run::to_end(&mut runtime, &launch, device, RunOptions::default()).unwrap().kernel_ms, 3.0);
}
