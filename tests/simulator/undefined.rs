//! Values and pointers that OpenCL C leaves undefined.

use crate::{assert_faults, assert_faults_with, faults, launch};

#[test]
fn undefined_bits_that_are_masked_away_do_not_matter() {
    let defined = [
        "x & 0",
        "x | -1",
        "x * (g / 8)",
        "(x & ~0xFF | l) & 0xFF",
        "(uchar)(x << 8)",
        "(x & 0xFF) >> 8",
        "(x * 256 + l) % 256u",
        "(x | 1) != 0",
        "(x & 3) < 4",
        "min(x & 0xFF | 0x100, 7)",
        "select(x, l, 1)",
        "bitselect(x, l, -1)",
        "select((int2)(x, l), (int2)(l, x), (int2)(-1, 0)).x",
        "as_uchar4(x & ~0xFF).x",
        "rotate(x & 0xFF, 8) & 0xFF",
        "as_int(fabs(as_float(x))) >> 31",
    ];
    defined.iter().for_each(|value| assert_faults(&format!("int x; out[g] = {value};"), &[]));
    let undefined =
        ["x & 1", "x | 1", "x * 2", "x >> 31", "1 << x", "((x & 1) + 1) & 2", "(x & 4) < 4", "bitselect(x, l, 1)"];
    // An undefined float may be a NaN, which survives a product with 0.
    for value in undefined.iter().chain(&["as_float(x) * 0.0f", "exp(as_float(x))", "pow(as_float(x), 0.5f)"]) {
        assert_faults(&format!("int x;\nout[g] = {value};"), &["3 uninitialized"]);
    }
}

#[test]
fn a_word_can_be_written_bit_by_bit() {
    let body =
        "uint bits[1]; for (int i = 0; i < N; i++) bits[0] = bits[0] & ~(1u << i) | (i & 1u) << i;\nout[g] = bits[0];";
    assert_faults(&body.replace('N', "32"), &[]);
    assert_faults(&body.replace('N', "31"), &["3 uninitialized"]);
}

#[test]
fn writing_a_byte_defines_only_that_byte() {
    assert_faults("union { int i; char c; } u; u.c = l;\nout[g] = u.i;", &["3 uninitialized"]);
    assert_faults("union { int i; char c; } u; u.c = l; out[g] = u.i & 0xFF;", &[]);
}

#[test]
fn local_memory_may_hold_undefined_values() {
    let staged = "local int t[4]; int x; if (l < 2) x = l; t[l] = x; barrier(CLK_LOCAL_MEM_FENCE);\n";
    assert_faults(&format!("{staged} out[g] = t[l % 2];"), &[]);
    assert_faults(&format!("{staged} out[g] = t[3 - l];"), &["3 uninitialized"]);
}

#[test]
fn a_struct_needs_its_fields_but_not_its_padding() {
    let types = "typedef struct { char c; short s[2]; union { char narrow; short wide; } u; } S;";
    let staged =
        |fields: &str| format!("local S t[4]; {fields} S own = t[l];\nif (g % 2) ((global S *)out)[g / 2] = own;");
    assert_faults_with(types, &staged("t[l].c = t[l].s[0] = t[l].s[1] = t[l].u.narrow = 1;"), &[]);
    assert_faults_with(types, &staged("t[l].c = t[l].s[0] = t[l].u.wide = 1;"), &["3 uninitialized"]);
    assert_faults("struct V { int3 v; } s; s.v = 1; if (g == 0) *(global struct V *)out = s;", &[]);
}

#[test]
fn a_reduction_depends_on_every_term() {
    assert_faults(
        "int x; if (l < 3) x = l; x = work_group_reduce_add(x);\nif (l == 0) out[g] = x;",
        &["3 uninitialized"],
    );
    assert_faults("int x; if (l < 3) x = l; out[g] = work_group_scan_exclusive_add(x);", &[]);
}

#[test]
fn a_function_that_runs_off_its_end_has_no_value() {
    let functions = "int f(int x) { if (x) return 1; } float2 v(int x) { while (x) return 1; } \
        typedef struct { int a; } S; S s(int x) { if (x) return (S){ 1 }; }";
    for call in ["f(N)", "v(N).y", "s(N).a"] {
        assert_faults_with(functions, &format!("out[g] = {};", call.replace('N', "l")), &["2 uninitialized"]);
        assert_faults_with(functions, &format!("out[g] = {};", call.replace('N', "l + 1")), &[]);
        assert_faults_with(functions, &format!("{};", call.replace('N', "l")), &[]);
    }
}

#[test]
fn a_built_in_spoils_only_its_own_result() {
    assert_faults_with("float2 f(float2 v) { return exp(v); }", "float2 v; v.x = l; out[g] = f(v).x;", &[]);
}

#[test]
fn integer_division_by_zero_matters_if_its_result_does() {
    for value in
        ["8 / l", "8u % l", "8L / l", "((int2)(8) / (int2)(1, l)).y", "((uchar2)(8) % (uchar)l).x", "8 / 0", "g % 0"]
    {
        assert_faults(&format!("int q = {value};\nout[g] = q;"), &["2 undefined-behaviour"]);
    }
    assert_faults("out[g] = INT_MIN / (l - 4);", &["2 undefined-behaviour"]);
    assert_faults("if (8 / l) out[g] = 1;", &["2 undefined-behaviour"]);
    assert_faults("int q = 8 / l; out[g] = l ? q : 0; out[g] = select(0, q, l) + ((int2)(8) / (int2)(1, l)).x;", &[]);
    assert_faults("out[g] = isinf(8.0f / l);", &[]);
    let wgsl = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;
        @compute @workgroup_size(1) fn k() { out[0] = 8 / out[0] + 8 % out[0]; }";
    assert_eq!(faults(&launch(wgsl, 1, 1, 1), "simulator"), [""; 0]);
}

#[test]
fn a_pointer_may_not_outlive_its_variable() {
    let functions = "int *own(int x) { return &x; } void leak(int **p) { int a[2] = { 1, 2 }; *p = a; } \
        typedef struct { int a; } S; int *field(S s) { return &s.a; } int *same(int *p) { return p; }";
    let dangling = [
        "p = own(l);",
        "leak(&p);",
        "p = field((S){ 1 });",
        "{ int x = 1; p = &x; }",
        "for (;;) { int x = 1; p = &x; if (l < 9) break; }",
        "for (int i = 0; i < 1; i++) p = &i;",
        "{ p = (int[]){ 1, 2 }; }",
        "{ int x = 1; p = &x; goto end; } end:",
        "goto next; next: { int x = 1; p = &x; }",
    ];
    for source in dangling {
        for usage in ["out[g] = *p;", "*p = 1;"] {
            assert_faults_with(functions, &format!("int *p; {source}\n{usage}"), &["3 undefined-behaviour"]);
        }
    }
    assert_faults_with(
        functions,
        "for (int i = 0; i < 3; i++) { int x = i; if (i == l) continue; out[g] += *same(&x); }",
        &[],
    );
    assert_faults_with(
        functions,
        "int x = 1, *p = &x; if (l) { int y = 2; p = l > 9 ? &y : p; } own(1); out[g] = *p;",
        &[],
    );
    assert_faults_with(functions, "switch (l) { int x; case 0: x = 1; case 1: { x = 2; } out[g] = *same(&x); }", &[]);
}

#[test]
fn a_pointer_from_an_earlier_iteration_or_call_dangles() {
    let body = "int *p = 0; for (int i = 0; i < 2; i++) { int x = i;\nif (p) out[g] = *p;\np = &x; }";
    assert_faults(body, &["3 undefined-behaviour"]);
    let body = "int *p = 0; again:\nif (p) out[g] = *p;\nelse { int x = 1; p = &x; goto again; }";
    assert_faults(body, &["3 undefined-behaviour"]);
    let function = "int *step(int *last) { int x = 1; if (last) *last = 2; return &x; }";
    assert_faults_with(function, "step(step(0));", &["1 undefined-behaviour"]);
}

#[test]
fn a_goto_ends_no_life_within_its_block() {
    let functions = "typedef struct { int a; } S; int first(S s) { return s.a++; } int *same(int *p) { return p; }";
    for body in [
        "S s = { 1 }; int i = 0; again: out[g] += first(s); if (++i < 3) goto again;",
        "int *p = 0; { again: if (p) out[g] = *p; int x = 1; if (!p) { p = &x; goto again; } }",
        "int i = 0; { int x; inside: x = i; out[g] += *same(&x); } if (++i < 3) goto inside;",
        "int i = 0; again: { int x = i; out[g] += *same(&x); if (++i < 3) goto again; }",
        "int *p = (int[]){ 1, 2 }; goto next; next: out[g] = p[1];",
        "for (int i = 0; i < 3; i++) { int *p = &i; if (l) goto next; out[g] = 1; next: out[g] += *p; }",
        "switch (l) { int x; case 0: if (g) { case 1: x = 2; out[g] = *same(&x); } }",
    ] {
        assert_faults_with(functions, body, &[]);
    }
}

#[test]
fn an_index_must_stay_in_its_vector() {
    for usage in ["out[g] = v[l];", "v[l] = 1;", "out[g] = (v + 1)[l];", "out[g] = v[l - 1];", "out[g] = v[3];"] {
        assert_faults(&format!("int3 v = 1; {usage}"), &["2 out-of-bounds"]);
    }
    assert_faults("int x = ((global int2 *)out)[0][l];", &["2 out-of-bounds"]);
    assert_faults("int4 v = 1; out[g] = v[(long)l << 32];", &["2 out-of-bounds"]);
    assert_faults("int4 v = 1; v[get_local_id(0)] = 2; out[g] = v[3L - l];", &[]);
    assert_faults("int4 v = 1; v[l] = 2; out[g] = v[3 - l];", &[]);
}
