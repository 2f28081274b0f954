use expect_test::{Expect, expect};

use crate::{checked, findings, kernel};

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
        expect![[""]],
    );
}

#[test]
fn a_constant_index_and_a_straddling_vector_are_out_of_bounds() {
    finds("int own[2] = { 1, 2 };\nint past = own[2];\nif (g == 0) vstore4(past, 0, out + 6);", expect![[""]]);
}

#[test]
fn a_race_names_both_sides() {
    finds(
        "local int tile[4]; tile[l] = l; barrier(CLK_LOCAL_MEM_FENCE);
        int next = tile[(l + 1) % 4];
        tile[l] = next;",
        expect![[""]],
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
    finds("out[g] = g;\nbarrier(CLK_LOCAL_MEM_FENCE);\nint other = out[g ^ 1];", expect![[""]]);
    is_clean("out[g] = g; barrier(CLK_GLOBAL_MEM_FENCE); int other = out[g ^ 1];");
    finds("out[g] = g + 1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nint other = out[l];", expect![[""]]);
}

#[test]
fn atomics_race_only_with_plain_accesses() {
    is_clean("atomic_inc(out);");
    finds("atomic_inc(out);\nif (g == 7) out[1] = out[0];", expect![[""]]);
    finds("out[0] += 1;", expect![[""]]);
}

#[test]
fn equal_writes_and_neighbouring_bytes_do_not_race() {
    is_clean("out[0] = 1; ((global uchar *)out)[4 + g] = g;");
    finds("if (g == 0) out[0] = -1;\nif (g == 1) ((global uchar *)out)[2] = 5;", expect![[""]]);
}

#[test]
fn a_sub_group_barrier_orders_only_its_sub_group() {
    let errors = |distance: u32| {
        let body = format!("local int t[64]; t[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[g] = t[l ^ {distance}];");
        findings(&checked(&kernel(&body, 64, 64), "simulator"), "error")
    };
    assert_eq!(errors(1), "");
    assert!(errors(32).contains("data-race"));
}

#[test]
fn divergent_barriers_name_the_branch() {
    finds("for (int i = 0;\ni < l + 1; i++)\nbarrier(CLK_LOCAL_MEM_FENCE);", expect![[""]]);
    finds("if (l < 2)\nbarrier(CLK_LOCAL_MEM_FENCE); else\nbarrier(CLK_LOCAL_MEM_FENCE);", expect![[""]]);
    is_clean("if (g < 4) barrier(CLK_LOCAL_MEM_FENCE); if (l < 2) out[g] = 1; barrier(CLK_LOCAL_MEM_FENCE);");
}

#[test]
fn uninitialised_values_are_reported_where_they_matter() {
    finds("int sum;\nfor (int i = 0; i < 3; i++) sum += i;\nout[g] = sum;", expect![[""]]);
    finds("int own[2]; own[0] = 0;\nif (own[l & 1]) out[g] = 1;\nout[own[1] & 0] = 0;", expect![[""]]);
    finds("local int count;\natomic_inc(&count);", expect![[""]]);
    finds("for (int i = 0; i < 2; i++) { int t; if (i == 0) t = 1;\nout[g] = t; }", expect![[""]]);
}

#[test]
fn unused_undefined_values_and_padding_are_no_fault() {
    is_clean("int x; if (l < 2) x = l; int y = x + 1; out[g] = l < 2 ? y : 0;");
    is_clean("typedef struct { char c; int i; } S; S s; s.c = 1; s.i = 2; if (g == 0) *(global S *)out = s;");
    is_clean("int x; if (l == 0) x = 7; out[g] = work_group_broadcast(x, 0);");
}

#[test]
fn a_fault_in_a_built_in_is_blamed_on_its_call() {
    finds("\nfloat sine = sincos((float)g, (global float *)out + g + 1);", expect![[""]]);
}
