//! Asynchronous copies (OpenCL C, "Async Copies From Global to Local Memory").

use crate::assert_faults;

/// In two groups of four, each with a tile and its own part of `out`.
#[track_caller]
fn finds(body: &str, expected: &[&str]) {
    let body = body.replace("COPY", "async_work_group_copy").replace("WAIT", "wait_group_events");
    assert_faults(&format!("local int t[4], u[4]; global int *own = out + g - l; {body}"), expected);
}

#[test]
fn copies_that_are_fenced_and_awaited_are_clean() {
    let round_trip = "event_t e = COPY(t, own, 4, 0); WAIT(1, &e); u[l] = t[3 - l]; barrier(CLK_LOCAL_MEM_FENCE);
        e = COPY(own, u, 4, 0); WAIT(1, &e); int x = own[3 - l]; u[l] = x;";
    finds(round_trip, &[]);
    finds("event_t e = COPY(t, own, 2, 0); COPY(t + 2, own + 2, 2, e); WAIT(1, &e); own[l] = t[3 - l];", &[]);
    finds("event_t e[2] = { COPY(t, own, 4, 0), COPY(u, own, 4, 0) }; WAIT(2, e); own[l] = t[l] + u[3 - l];", &[]);
    finds("event_t e = async_work_group_strided_copy(t, own, 2, 2, 0); own[1] = 1; WAIT(1, &e); own[3] = t[1];", &[]);
    finds("event_t e = 0; WAIT(1, &e); e = COPY(t, own, 4, e); WAIT(1, &e); e = COPY(own, t, 4, 0); WAIT(1, &e);", &[]);
    let double_buffer = "event_t e[2]; e[0] = COPY(t, own, 4, 0); int sum = 0;
        for (int i = 0; i < 5; i++) {
            if (i < 4) e[~i & 1] = COPY(i & 1 ? t : u, own, 4, 0);
            WAIT(1, &e[i & 1]); sum += (i & 1 ? u : t)[3 - l]; barrier(CLK_LOCAL_MEM_FENCE);
        }
        own[l] = sum;";
    finds(double_buffer, &[]);
}

#[test]
fn the_fourth_lane_of_three_is_padding() {
    let body = "local int3 v; if (l == 0) v = 1; barrier(CLK_LOCAL_MEM_FENCE);
        event_t e = COPY((global int3 *)own, &v, 1, 0); WAIT(1, &e);";
    finds(body, &[]);
}

#[test]
fn every_copy_must_be_awaited_once() {
    finds("\nCOPY(t, own, 4, 0);", &["3 async-copy"]);
    finds("event_t e[2]; e[0] = COPY(t, own, 4, 0);\ne[1] = COPY(u, own, 4, 0); WAIT(1, e);", &["3 async-copy"]);
    finds("event_t e; for (int i = 0; i < 2; i++)\ne = COPY(t + i, own, 1, 0); WAIT(1, &e);", &["3 async-copy"]);
    finds("event_t e = COPY(t, own, 4, 0); WAIT(1, &e);\nWAIT(1, &e);", &["3 async-copy"]);
    finds("event_t e = COPY(t, own, 4, 0);\nWAIT(2, &e);", &["3 out-of-bounds"]);
    finds("event_t e[2]; e[0] = COPY(t, own, 4, 0);\nWAIT(2, e);", &["3 uninitialized"]);
    finds("event_t e;\ne = COPY(t, own, 4, e); WAIT(1, &e);", &["3 uninitialized"]);
}

#[test]
fn neither_end_may_be_used_before_the_wait() {
    for early in ["int x = t[l];", "t[l] = 0;", "own[l] = 0;", "COPY(own, t, 1, e);", "atomic_inc(own);"] {
        for fence in ["", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"] {
            finds(&format!("event_t e = COPY(t, own, 4, 0); {fence}\n{early}\nWAIT(1, &e);"), &["3 async-copy"]);
        }
    }
    finds(
        "event_t a = COPY(t, own, 4, 0), b = COPY(u, own, 4, 0); WAIT(1, &a);\nint x = u[l]; WAIT(1, &b);",
        &["3 async-copy"],
    );
}

#[test]
fn a_copy_needs_a_barrier_after_other_accesses() {
    finds("t[l] = l;\nevent_t e = COPY(own, t, 4, 0); WAIT(1, &e);", &["3 data-race"]);
    finds("own[l] = l; barrier(CLK_LOCAL_MEM_FENCE);\nevent_t e = COPY(t, own, 4, 0); WAIT(1, &e);", &["3 data-race"]);
    finds(
        "for (int i = 0; i < 2; i++) {\nevent_t e = COPY(t, own, 4, 0); WAIT(1, &e); int x = t[l]; }",
        &["3 data-race"],
    );
    finds("u[l] = l; event_t e = COPY(t, own, 4, 0); WAIT(1, &e);\nint x = u[3 - l];", &["3 data-race"]);
    finds("t[l] = g; barrier(CLK_LOCAL_MEM_FENCE);\nevent_t e = COPY(out, t, 4, 0); WAIT(1, &e);", &["3 data-race"]);
}

#[test]
fn the_whole_group_makes_the_same_call() {
    finds("event_t e = COPY(t, own, 4, 0);\nif (l == 0) WAIT(1, &e);", &["3 barrier-divergence"]);
    for arguments in ["t + l, own, 1, 1", "t, own + l, 1, 1", "t, own, l, 1", "t, own, 1, l + 1", "t, own, 4, 0"] {
        finds(&format!("\nevent_t e = async_work_group_strided_copy({arguments}, 0); WAIT(1, &e);"), &["3 async-copy"]);
    }
    finds("event_t e[2] = { COPY(t, own, 4, 0), COPY(u, own, 4, 0) };\nWAIT(1, e + l % 2);", &["3 async-copy"]);
    finds("\nevent_t e = COPY(t + 1, own, 4, 0); WAIT(1, &e);", &["3 out-of-bounds"]);
}
