//! A WGSL launch follows WebGPU's rules on every device.

use clscope::compiler::Compiler;
use clscope::device::Profile;
use clscope::emit::emit;
use clscope::report::InspectOptions;
use clscope::suggest::{Chosen, suggest_launch};
use serde_json::{Value as Json, json};

use crate::launches::run;
use crate::support::*;

const OUT: &str = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;";

/// Runs `source` on one invocation, with `out` as its first argument unless `changes` has other `args`.
fn launch(source: &str, changes: Json) -> Result<Json> {
    let mut launch = json!({"source": format!("{OUT}\n{source}"), "global": [1], "args": [buffer(4)]});
    launch.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    run(launch).map(|result| result["args"][0]["data"].clone())
}

fn buffer(length: u32) -> Json {
    json!({"buffer": "int", "length": length})
}

#[test]
fn an_override_needs_a_value_only_for_the_kernels_that_use_it() {
    let source = "override A: i32; override SIZE = 0u;
        @compute @workgroup_size(1) fn plain() { out[0] = 4; }
        @compute @workgroup_size(1) fn needy() { out[0] = A; }
        @compute @workgroup_size(SIZE) fn empty() { out[0] = 1; }";
    assert_eq!(launch(source, json!({"kernel": "plain"})), Ok(json!([4, 0, 0, 0])));
    assert_eq!(launch(source, json!({"kernel": "needy", "overrides": {"A": 7}})), Ok(json!([7, 0, 0, 0])));
    refused!(launch(source, json!({"kernel": "needy"})), INVALID_PROGRAM_EXECUTABLE, "'A' has no value");
    refused!(launch(source, json!({})), INVALID_VALUE, "name one of plain, needy, empty");
}

#[test]
fn overrides_go_by_name_or_id() {
    let source = "@id(7) override M = 1; override N = 2; @compute @workgroup_size(1) fn k() { out[0] = M * N; }";
    let with = |overrides| launch(source, json!({"overrides": overrides}));
    assert_eq!(with(json!({"7": 3, "N": 5})), Ok(json!([15, 0, 0, 0])));
    assert_eq!(with(json!({"M": 3})), Ok(json!([6, 0, 0, 0])));
    refused!(with(json!({"m": 3})), INVALID_VALUE, "`overrides.m`", "it has M (@id 7), N");
    refused!(with(json!({"8": 3})), INVALID_VALUE, "`overrides.8`");
    refused!(with(json!({"7": 3, "M": 4})), INVALID_VALUE, "the same override");
    refused!(run(json!({"source": FILL, "options": "-D7=1", "global": [1]})), INVALID_BUILD_OPTIONS);
}

#[test]
fn functions_take_pointers_to_any_memory() {
    let source = "struct S { first: i32, rest: array<i32> }
        @group(0) @binding(1) var<storage> data: S;
        @group(0) @binding(2) var<uniform> scale: vec2i;
        var<workgroup> tiles: array<array<i32, 2>, 2>;
        var<workgroup> total: atomic<i32>;
        fn put(p: ptr<workgroup, i32>, value: i32) { *p = value; }
        fn fill(p: ptr<workgroup, array<i32, 2>>, value: i32) { put(&p[0], value); put(&p[1], value + 1); }
        fn add(ignored: ptr<workgroup, i32>, p: ptr<workgroup, atomic<i32>>) -> i32 { return atomicAdd(p, 5); }
        fn last(p: ptr<storage, array<i32>>, by: ptr<uniform, vec2i>) -> i32 { return p[arrayLength(p) - 1] * by.y; }
        fn save(p: ptr<storage, i32, read_write>, value: i32) { *p = value; }
        @compute @workgroup_size(1) fn k() {
            for (var i = 0; i < 2; i++) { fill(&tiles[i], 10 * i + BASE); }
            let p = &tiles[0][0];
            save(&out[0], tiles[0][1]);
            save(&out[1], tiles[1][0]);
            save(&out[2], add(p, &total) + add(p, &total));
            save(&out[3], last(&data.rest, &scale));
        }";
    let args = json!([buffer(4), {"buffer": "int", "data": [1, 2, 3, 4]}, {"scalar": "int2", "value": [2, 3]}]);
    for base in ["const BASE = 100;", "override BASE = 100;"] {
        assert_eq!(launch(&format!("{base}{source}"), json!({"args": args})), Ok(json!([101, 110, 5, 12])));
    }
}

#[test]
fn a_binding_must_hold_its_type() {
    for (declaration, words) in [
        ("struct S { a: f32, b: vec4f } @group(0) @binding(1) var<uniform> given: S;", 8),
        ("@group(0) @binding(1) var<uniform> given: vec3f;", 3),
        ("@group(0) @binding(1) var<storage> given: array<i32, 5>;", 5),
        ("@group(0) @binding(1) var<storage> given: array<vec3f>;", 4),
        ("struct S { a: i32, b: array<vec2i> } @group(0) @binding(1) var<storage> given: S;", 4),
    ] {
        let source = format!("{declaration} @compute @workgroup_size(1) fn k() {{ out[0] = 1; _ = &given; }}");
        let with = |length| launch(&source, json!({"args": [buffer(1), buffer(length)]}));
        assert_eq!(with(words), Ok(json!([1])));
        refused!(with(words - 1), INVALID_ARG_SIZE, "`args[1]`", " given)", &format!("at least {} bytes", 4 * words));
    }
}

#[test]
fn offsets_and_writable_aliases_are_refused() {
    let source = |access| {
        format!(
            "@group(0) @binding(1) var<storage> a: i32; @group(0) @binding(2) var<storage, {access}> b: i32;
            @compute @workgroup_size(1) fn k() {{ out[0] = a + b + 1; }}"
        )
    };
    let with = |access, same: u32, offset: u32| {
        launch(&source(access), json!({"args": [buffer(1), buffer(1), {"sameAs": same}], "offset": [offset]}))
    };
    assert_eq!(with("read", 1, 0), Ok(json!([1])));
    refused!(with("read", 1, 4), INVALID_GLOBAL_OFFSET, "`offset`");
    refused!(with("read", 0, 0), INVALID_KERNEL_ARGS, "argument 0 (array<i32> out) and argument 2 (i32 b)");
    refused!(with("read_write", 0, 0), INVALID_KERNEL_ARGS, "argument 0");
    refused!(with("read_write", 1, 0), INVALID_KERNEL_ARGS, "argument 1");
}

#[test]
fn a_source_with_no_name_is_kernel_wgsl() {
    let broken = "@compute @workgroup_size(1) fn k() { x; }";
    refused!(launch(broken, json!({})), BUILD_PROGRAM_FAILURE, "kernel.wgsl:2");
    refused!(launch(broken, json!({"fileName": "kernel.cl"})), BUILD_PROGRAM_FAILURE, "kernel.cl:2");
    refused!(run(json!({"source": "x", "language": "wgsl", "global": [1]})), BUILD_PROGRAM_FAILURE, "kernel.wgsl:1");
}

#[test]
fn a_shader_beyond_the_device_is_emitted_and_is_refused_in_its_own_words() {
    let source = "@compute @workgroup_size(2048) fn k() { out[0] = 1; }";
    refused!(launch(source, json!({"global": [2048]})), INVALID_WORK_GROUP_SIZE, "maxComputeInvocationsPerWorkgroup");

    let (source, no_files) = (format!("{OUT}{source}"), |_: &str| None);
    let (file, profile) = (source.as_bytes(), Profile::model("webgpu-baseline").unwrap());
    let emitted = |options| emit(Compiler::ALL, file, &profile, &serde_json::from_value(options).unwrap(), &no_files);
    for options in [json!({}), json!({"local": [2048]})] {
        assert_eq!(emitted(options).unwrap().shader.wgsl, source);
    }
    refused!(emitted(json!({"local": [64]})), INVALID_WORK_GROUP_SIZE, "requires a workgroup size of 2048");

    let suggested =
        suggest_launch(Compiler::ALL, file, &profile, &InspectOptions::default(), Chosen::default(), &no_files)
            .unwrap();
    assert!(suggested.contains("limit of 256 invocations"), "{suggested}");
}
