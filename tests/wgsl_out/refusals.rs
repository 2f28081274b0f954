//! What WebGPU cannot express gets an error at its line.

use expect_test::{Expect, expect};

use super::*;

fn check(source: &str, expected: Expect) {
    let compilation = compile(&Input { options: "-cl-std=CL2.0", ..Input::new(source) });
    expected.assert_eq(&emit(&compilation, 0, &plain_launch(), &Capabilities::default()).unwrap_err());
}

#[test]
fn recursion() {
    check(
        "int f(int n) {\n return n < 2 ? n : f(n - 1) + f(n - 2); }\nkernel void k(global int *p) { *p = f(*p); }",
        expect!["2: `f` is called recursively, which OpenCL C does not allow"],
    );
}

#[test]
fn inline_assembly() {
    check(
        "kernel void k(global int *p) {\n *p = 1;\n __asm__ volatile(\"s_nop 0\"); }",
        expect!["3: WebGPU cannot run inline assembly"],
    );
}

#[test]
fn atomics_on_64_bits() {
    let mut target = Profile::model("webgpu-baseline").unwrap().target();
    target.extensions.push("cl_khr_int64_base_atomics".to_owned());
    let compilation = compiler::compile(&Input::new("kernel void k(global long *p) {\n atom_add(p, 1L); }"), &target);
    expect!["2: WebGPU has no 64-bit atomics"]
        .assert_eq(&emit(&compilation, 0, &plain_launch(), &Capabilities::default()).unwrap_err());
}

#[test]
fn an_atomic_across_two_words() {
    check(
        "kernel void k(global char *p) {\n atomic_inc((global int *)(p + 8 * get_global_id(0) + 1)); }",
        expect!["2: WebGPU cannot run an atomic at a misaligned address"],
    );
}

#[test]
fn a_program_scope_variable_that_is_written() {
    check(
        "\nglobal int launches;\nkernel void k(global int *p) { *p = launches++; }",
        expect!["2: `launches` would have to outlive the launch, which WebGPU cannot express"],
    );
}

#[test]
fn more_local_memory_than_the_device_has() {
    check(
        "kernel void k(global int *p) { local int tile[4097]; tile[p[0]] = 1; p[1] = tile[p[2]]; }",
        expect!["1: this kernel needs 16400 bytes of local memory, and the device has 16384"],
    );
}

#[test]
fn barriers_nested_past_the_limit() {
    let source = format!(
        "kernel void k(global int *p, int n) {{\n{}barrier(CLK_LOCAL_MEM_FENCE);{}}}",
        "for (int i = 0; i < n; i++) {".repeat(70),
        "p[i]++; }".repeat(70)
    );
    check(&source, expect!["2: blocks nest more deeply here than WGSL allows"]);
}
