//! A launch that cannot run says which field to change.

use clscope::launch::Launch;
use serde_json::{Value as Json, json};

use crate::launches::run;
use crate::support::*;

/// A valid launch, but for `changes`.
fn with(changes: Json) -> Result<Json> {
    let mut launch =
        json!({"source": FILL, "global": [4], "args": [{"buffer": "int", "length": 4}, {"scalar": "int", "value": 1}]});
    for (key, value) in changes.as_object().unwrap() {
        launch[key] = value.clone();
    }
    run(launch)
}

fn with_first(argument: Json) -> Result<Json> {
    with(json!({"args": [argument, {"scalar": "int", "value": 1}]}))
}

fn with_second(argument: Json) -> Result<Json> {
    with(json!({"args": [{"buffer": "int", "length": 4}, argument]}))
}

#[test]
fn what_is_no_launch() {
    for text in ["", "[]", "null", "kernel void k() {}"] {
        refused!(Launch::parse(text.as_bytes()), INVALID_VALUE, "bad launch: expected a JSON object");
    }
    refused!(Launch::parse(b"{\n\"global\": [1,,]}"), INVALID_VALUE, "not JSON", "line 2");
    refused!(Launch::parse(b"\x89PNG\r\n\x1a\n\0\0\0\r"), INVALID_VALUE, "binary file");
    refused!(
        Launch::parse(format!("{{\"overrides\": {{\"a\": {}", "[".repeat(100_000)).as_bytes()),
        INVALID_VALUE,
        "recursion"
    );
}

#[test]
fn fields_of_the_launch() {
    assert!(with(json!({"about": "text", "expect": {}, "$schema": "x"})).is_ok());
    refused!(with(json!({"version": 2, "novelty": 1})), INVALID_VALUE, "`version`", "found 2");
    refused!(with(json!({"globals": [1]})), INVALID_VALUE, "unknown field `globals`");
    refused!(with(json!({"source": null})), INVALID_VALUE, "`source`");
    refused!(with(json!({"file": "k.cl"})), INVALID_VALUE, "not both");
    refused!(with(json!({"source": null, "file": "k.cl"})), INVALID_VALUE, "`file`");
    refused!(with(json!({"global": null})), INVALID_VALUE, "`global`");
    refused!(with(json!({"global": [4, -1]})), INVALID_VALUE, "`global[1]`", "whole number");
    refused!(with(json!({"global": [0]})), INVALID_GLOBAL_WORK_SIZE, "`global[0]`");
    refused!(with(json!({"repeat": 10_001})), INVALID_VALUE, "`repeat`", "10000");
    refused!(with(json!({"steps": []})), INVALID_VALUE, "belongs in each step");
    refused!(with(json!({"overrides": {"a -Db": 1}})), INVALID_VALUE, "`overrides.a -Db`");
    refused!(with(json!({"buffers": {"x": {"local": 4}}})), INVALID_VALUE, "`buffers.x`");
}

#[test]
fn rules_of_opencl_keep_their_codes() {
    refused!(with(json!({"kernel": "fil"})), INVALID_KERNEL_NAME, "`kernel`", "it has fill");
    refused!(with(json!({"source": "kernel void a() {} kernel void b() {}"})), INVALID_VALUE, "`kernel`", "a, b");
    refused!(with(json!({"local": [3]})), INVALID_WORK_GROUP_SIZE, "`local`");
    refused!(with(json!({"offset": [0, 0]})), INVALID_GLOBAL_OFFSET, "`offset`");
    refused!(with(json!({"options": "--x"})), INVALID_BUILD_OPTIONS);
    refused!(with(json!({"args": []})), INVALID_KERNEL_ARGS, "(int* out, int value)");
    let error = with(json!({"source": "\nkernel void k() { x; }", "fileName": "mine.cl"})).unwrap_err();
    assert_eq!(
        (error.code, &*error.diagnostics[0].file, error.diagnostics[0].line),
        (Code::BUILD_PROGRAM_FAILURE, "mine.cl", 2)
    );
}

#[test]
fn buffers() {
    refused!(with_first(json!({})), INVALID_VALUE, "`args[0]`", "`buffer`");
    refused!(with_first(json!({"buffer": "float4", "length": 1})), INVALID_VALUE, "`args[0].buffer`");
    refused!(with_first(json!({"buffer": "int"})), INVALID_VALUE, "`data` or a `length`");
    refused!(
        with_first(json!({"buffer": "int", "length": 1, "local": 4})),
        INVALID_VALUE,
        "`local` does not go with `buffer`"
    );
    refused!(with_first(json!({"buffer": "int", "data": [1], "length": 4})), INVALID_VALUE, "`args[0].data`");
    refused!(with_first(json!({"buffer": "int", "data": [1, null]})), INVALID_VALUE, "`args[0].data[1]`");
    refused!(
        with_first(json!({"buffer": "uchar", "data": [1, 2, 256]})),
        INVALID_VALUE,
        "`args[0].data[2]`",
        "0 to 255"
    );
    refused!(
        with_first(json!({"buffer": "int", "length": 4, "fill": "ones"})),
        INVALID_VALUE,
        "`args[0].fill`",
        "iota"
    );
    refused!(
        with_first(json!({"buffer": "uint", "length": 4, "fill": "random", "range": [-1, 1]})),
        INVALID_VALUE,
        "`args[0].range`"
    );
    refused!(with_first(json!({"buffer": "int", "data": []})), INVALID_BUFFER_SIZE, "`args[0]`");
    refused!(with_first(json!({"buffer": "int", "length": u64::MAX, "fill": "iota"})), INVALID_BUFFER_SIZE);
    refused!(with_first(json!({"sameAs": 1})), INVALID_VALUE, "`args[0].sameAs`");
    refused!(with_first(json!({"use": "x"})), INVALID_VALUE, "`args[0].use`");
    refused!(with_first(json!({"image": "2d", "size": [4]})), INVALID_VALUE, "[width, height]");
    refused!(
        with_first(json!({"image": "1d", "size": [4], "order": "RGB"})),
        INVALID_IMAGE_FORMAT_DESCRIPTOR,
        "`args[0]`"
    );
}

#[test]
fn values() {
    refused!(with_second(json!({"scalar": "int5", "value": 1})), INVALID_VALUE, "`args[1]`", "int5");
    refused!(with_second(json!({"scalar": "int"})), INVALID_VALUE, "`value`");
    refused!(with_second(json!({"scalar": "long", "value": 1})), INVALID_ARG_SIZE, "`args[1]`", "4 bytes");
    refused!(with_second(json!({"scalar": "float", "value": 1})), INVALID_ARG_VALUE, "int, not float");
    refused!(with_second(json!({"bytes": "0g"})), INVALID_VALUE, "hexadecimal");
    refused!(with_second(json!({"buffer": "int", "length": 1})), INVALID_ARG_VALUE, "argument 1 (int value)");
}

#[test]
fn a_mistake_in_a_late_step_is_found_before_any_runs() {
    let source = "kernel void spin(global volatile int *p) { while (*p == 0) {} }";
    let step = |local| json!({"global": [4], "local": [local], "args": [{"buffer": "int", "length": 1}]});
    refused!(run(json!({"source": source, "steps": [step(1), step(3)]})), INVALID_WORK_GROUP_SIZE, "`steps[1].local`");
}

#[test]
fn all_memory_together_has_a_limit() {
    let half = json!({"buffer": "char", "length": (1 << 29) + 1});
    refused!(with(json!({"buffers": {"a": half, "b": half}})), OUT_OF_HOST_MEMORY, "`buffers.b`", "1073741824");
}
