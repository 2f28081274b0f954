use expect_test::{Expect, expect};

use crate::{checked, faults, findings, kernel};

/// In two groups of four.
#[track_caller]
fn finds(body: &str, expected: Expect) {
    expected.assert_eq(&findings(&checked(&kernel(body, 8, 4), "simulator"), "error"));
}

#[track_caller]
fn is_clean(body: &str) {
    assert_eq!(findings(&checked(&kernel(body, 8, 4), "simulator"), "error"), "");
}

#[test]
fn bounds_hold_in_every_space() {
    finds(
        "local int tile[3]; int own[4] = { 0 }; constant int table[2] = { 1, 2 };
        tile[l] = 1;
        own[l + 1] = 2;
        int unused = table[l];
        out[g - 1] = 0;
        *(global int *)0 = 1;",
        expect![[r#"
            3 [] out-of-bounds x2: work-item 3 writes element 3 of `tile`, which has 3 elements of 4 bytes: keep the index below the length, or size the array for the whole work-group
            4 [] out-of-bounds x2: work-item 3 writes element 4 of `own`, which has 4 elements of 4 bytes: keep the index below the length, or make the array larger
            5 [] out-of-bounds x4: work-item 2 reads element 2 of `table`, which has 2 elements of 4 bytes: keep the index below the length, or make the array larger
            6 [] out-of-bounds x1: work-item 0 writes element -1 of `out`, which has 8 elements of 4 bytes: keep the index from going below 0
            7 [] out-of-bounds x8: work-item 0 writes through a null pointer: pass a buffer, or test the pointer first
        "#]],
    );
}

#[test]
fn a_constant_index_and_a_straddling_vector_are_out_of_bounds() {
    finds(
        "int own[2] = { 1, 2 };\nint past = own[2];\nif (g == 0) vstore4(past, 0, out + 6);",
        expect![[r#"
        3 [] out-of-bounds x8: work-item 0 reads element 2 of `own`, which has 2 elements of 4 bytes: keep the index below the length, or make the array larger
        4 [] out-of-bounds x1: work-item 0 writes bytes 24 to 39 of `out`, which has 32: test the index against the length first, or pass a larger buffer
    "#]],
    );
}

#[test]
fn a_race_names_both_sides() {
    finds(
        "local int tile[4]; tile[l] = l; barrier(CLK_LOCAL_MEM_FENCE);
        int next = tile[(l + 1) % 4];
        tile[l] = next;",
        expect![[r#"
            4 [3] data-race x8: work-item 0 writes element 0 of `tile`, which work-item 3 reads on line 3, with no barrier between them: put barrier(CLK_LOCAL_MEM_FENCE) there
        "#]],
    );
}

#[test]
fn a_write_races_with_any_of_several_readers() {
    for writer in 0..4 {
        let body = format!("int old = out[get_group_id(0)];\nif (l == {writer}) out[get_group_id(0)] = old + 1;");
        assert!(findings(&checked(&kernel(&body, 8, 4), "simulator"), "error").starts_with("3 [2] data-race"));
    }
}

#[test]
fn barriers_order_only_their_memory_and_their_group() {
    finds(
        "out[g] = g;\nbarrier(CLK_LOCAL_MEM_FENCE);\nint other = out[g ^ 1];",
        expect![[r#"
        4 [2] data-race x8: work-item 0 reads element 1 of `out`, which work-item 1 writes on line 2, and the barrier between them does not cover this memory: add CLK_GLOBAL_MEM_FENCE to it
    "#]],
    );
    is_clean("out[g] = g; barrier(CLK_GLOBAL_MEM_FENCE); int other = out[g ^ 1];");
    finds(
        "out[g] = g + 1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nint other = out[l];",
        expect![[r#"
        4 [2] data-race x4: work-item 4 reads element 0 of `out`, which work-item 0 writes on line 2, in another work-group. No barrier orders work-groups: use atomics, write to a separate buffer, or split the kernel in two
    "#]],
    );
}

#[test]
fn atomics_race_only_with_plain_accesses() {
    is_clean("atomic_inc(out);");
    finds(
        "atomic_inc(out);\nif (g == 7) out[1] = out[0];",
        expect![[r#"
        3 [2] data-race x1: work-item 7 reads element 0 of `out`, which work-item 0 atomically updates on line 2, in another work-group. No barrier orders work-groups: use atomics, write to a separate buffer, or split the kernel in two
    "#]],
    );
    finds(
        "out[0] += 1;",
        expect![[r#"
        2 [2] data-race x12: work-item 0 writes element 0 of `out`, which work-item 3 reads on line 2, at the same time: use an atomic, give each its own element, or part them with barrier(CLK_GLOBAL_MEM_FENCE)
    "#]],
    );
}

#[test]
fn equal_writes_and_neighbouring_bytes_do_not_race() {
    is_clean("out[0] = 1; ((global uchar *)out)[4 + g] = g;");
    finds(
        "if (g == 0) out[0] = -1;\nif (g == 1) ((global uchar *)out)[2] = 5;",
        expect![[r#"
        3 [2] data-race x1: work-item 1 writes element 0 of `out`, which work-item 0 writes on line 2, with no barrier between them: put barrier(CLK_GLOBAL_MEM_FENCE) there
    "#]],
    );
}

#[test]
fn a_sub_group_barrier_orders_only_its_sub_group() {
    let errors = |distance: u32| {
        let body =
            format!("local int t[64]; t[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[g] = t[l ^ {distance}];");
        findings(&checked(&kernel(&body, 64, 64), "simulator"), "error")
    };
    assert_eq!(errors(1), "");
    assert!(errors(32).contains("data-race"));
}

#[test]
fn divergent_barriers_name_the_branch() {
    finds(
        "for (int i = 0;\ni < l + 1; i++)\nbarrier(CLK_LOCAL_MEM_FENCE);",
        expect![[r#"
        4 [3] barrier-divergence x6: work-item 1 waits at a barrier that only 3 of the 4 work-items of its work-group reach, because of the condition on line 3: let all of them reach it, and guard only the work around it
    "#]],
    );
    finds(
        "if (l < 2)\nbarrier(CLK_LOCAL_MEM_FENCE); else\nbarrier(CLK_LOCAL_MEM_FENCE);",
        expect![[r#"
        3 [2] barrier-divergence x2: work-item 0 waits at a barrier that only 2 of the 4 work-items of its work-group reach, because of the condition on line 2: let all of them reach it, and guard only the work around it
        4 [2] barrier-divergence x2: work-item 2 waits at a barrier that only 2 of the 4 work-items of its work-group reach, because of the condition on line 2: let all of them reach it, and guard only the work around it
    "#]],
    );
    is_clean("if (g < 4) barrier(CLK_LOCAL_MEM_FENCE); if (l < 2) out[g] = 1; barrier(CLK_LOCAL_MEM_FENCE);");
}

#[test]
fn a_barrier_does_not_order_a_work_item_that_misses_it() {
    let body = "local int t[4]; t[l] = l;\nif (l > 0) barrier(CLK_LOCAL_MEM_FENCE);\nout[g] = t[3 - l];";
    assert!(findings(&checked(&kernel(body, 4, 4), "simulator"), "error").contains("4 [2] data-race x2: "));
}

#[test]
fn uninitialised_values_are_reported_where_they_matter() {
    finds(
        "int sum;\nfor (int i = 0; i < 3; i++) sum += i;\nout[g] = sum;",
        expect![[r#"
        4 [3] uninitialized x8: work-item 0 stores a value that comes from `sum`, read on line 3 before it was written: give it a value on every path that leads there
    "#]],
    );
    finds(
        "int own[2]; own[0] = 0;\nif (own[l & 1]) own[0] = 1;\nint x = out[own[1] & 1];",
        expect![[r#"
        3 [3] uninitialized x4: work-item 1 branches on a value that comes from `own`, read on line 3 before it was written: give it a value on every path that leads there
        4 [4] uninitialized x8: work-item 0 computes an address from a value that comes from `own`, read on line 4 before it was written: give it a value on every path that leads there
    "#]],
    );
    finds(
        "local int count;\natomic_inc(&count);",
        expect![[r#"
        3 [3] uninitialized x2: work-item 0 atomically updates a value that comes from `count`, read on line 3 before it was written: local memory does not start as zeros, so write every element that is read, then a barrier
    "#]],
    );
    finds(
        "for (int i = 0; i < 2; i++) { int t; if (i == 0) t = 1;\nout[g] = t; }",
        expect![[r#"
        3 [3] uninitialized x8: work-item 0 stores a value that comes from `t`, read on line 3 before it was written: give it a value on every path that leads there
    "#]],
    );
}

#[test]
fn unused_undefined_values_and_padding_are_no_fault() {
    is_clean("int x; if (l < 2) x = l; int y = x + 1; out[g] = l < 2 ? y : 0;");
    is_clean("typedef struct { char c; int i; } S; S s; s.c = 1; s.i = 2; if (g == 0) *(global S *)out = s;");
    is_clean("int x; if (l == 0) x = 7; out[g] = work_group_broadcast(x, 0);");
}

#[test]
fn a_fault_in_a_built_in_is_blamed_on_its_call() {
    finds(
        "\nfloat sine = sincos((float)g, (global float *)out + g + 1);",
        expect![[r#"
        3 [] out-of-bounds x1: work-item 7 writes element 8 of `out`, which has 8 elements of 4 bytes: test the index against the length first, or pass a larger buffer
    "#]],
    );
}

fn kinds(launch: &serde_json::Value) -> Vec<String> {
    faults(launch, "simulator")
}

#[test]
fn a_race_is_found_whichever_work_item_is_the_odd_one() {
    for odd in 0..4 {
        for body in [
            "if (l == ODD) c = 0;\natomic_inc(&c);",
            "atomic_inc(&c);\nif (l == ODD) out[g] = c;",
            "c = 0;\nif (l == ODD) c = 1;",
            "c = 0;\nif (l == ODD) out[g] = c;",
        ] {
            let body =
                format!("local int c; c = 0; barrier(CLK_LOCAL_MEM_FENCE);\n{}", body.replace("ODD", &odd.to_string()));
            assert_eq!(kinds(&kernel(&body, 8, 4)), ["4 data-race"], "{body}");
        }
    }
}

#[test]
fn an_index_must_stay_in_its_row_or_field() {
    finds(
        "int rows[3][3] = { { 0 } }; struct { int few[2], rest[4]; } s = { { 0 } };
        out[g] = rows[1][l];
        s.few[l] = 1;
        out[g] = *(&rows[0][3] - 1);",
        expect![[r#"
            3 [] out-of-bounds x2: work-item 3 uses index 3 in a row or field of 3 elements: keep each index within its own dimension
            4 [] out-of-bounds x4: work-item 2 uses index 2 in a row or field of 2 elements: keep each index within its own dimension
        "#]],
    );
}

#[test]
fn an_access_must_be_aligned_for_its_type() {
    finds(
        "int words[8] = { 0 };
        out[g] = *(int *)((char *)words + l);
        out[g] = vload2(0, words + 1).x + vload4(0, (char *)words + l).x;",
        expect![[r#"
            3 [] misaligned x6: work-item 1 accesses byte 1 of `words` as a type that must start at a multiple of 4: use vload and vstore with a narrower element, or a packed struct
        "#]],
    );
}

#[test]
fn an_image_is_bounded_unless_a_sampler_reads_it() {
    let source = "kernel void k(read_only image2d_t in, write_only image2d_t out) { int g = get_global_id(0);
        float4 pixel = read_imagef(in, CLK_ADDRESS_CLAMP, (int2)(g + 5, 0));
        pixel += read_imagef(in, (int2)(0, g - 1));
        write_imagef(out, (int2)(g + 1, 0), pixel); }";
    let image = serde_json::json!({ "image": "2d", "size": [2, 2] });
    let launch = serde_json::json!({ "source": source, "global": [2], "args": [image, image] });
    assert_eq!(kinds(&launch), ["3 out-of-bounds", "4 out-of-bounds"]);
}

#[test]
fn a_built_in_may_have_a_lane_that_is_never_set_or_used() {
    is_clean("float4 f; f.xyz = (float3)(l); out[g] = exp(f).x + sin(f).y;");
    assert_eq!(kinds(&kernel("float4 f; f.xyz = (float3)(l);\nout[g] = exp(f).w;", 8, 4)), ["3 uninitialized"]);
}

#[test]
fn a_value_that_all_read_races_with_a_write_by_any_one() {
    for writer in 0..8 {
        let (write, read) = (format!("if (l == {writer}) out[0] = 7;"), "out[1 + l] = out[0];");
        let errors = |body: String| {
            let mut launch = kernel(&body, 8, 8);
            launch["args"][0]["length"] = 9.into();
            checked(&launch, "simulator")["findings"].as_array().unwrap().iter().map(|it| it["count"].clone()).collect()
        };
        let counts: [Vec<_>; 3] = [
            errors(format!("{write}\n{read}")),
            errors(format!("{read}\n{write}")),
            errors(format!("{write} barrier(CLK_GLOBAL_MEM_FENCE);\n{read}")),
        ];
        assert_eq!(counts, [vec![7], vec![1], vec![]], "work-item {writer} writes");
    }
}
