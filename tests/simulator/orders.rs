//! Atomics, fences and locks (OpenCL API, "Memory Ordering Rules").

use crate::{assert_faults, checked, faults, kernel, outcome};

fn expand(body: &str) -> String {
    let body = format!("global atomic_int *flag = (global atomic_int *)out; {body}");
    let words = [
        ("LOAD(", "atomic_load_explicit(flag, "),
        ("STORE(", "atomic_store_explicit(flag, 1, "),
        ("ADD(", "atomic_fetch_add_explicit(flag, 1, "),
        ("FENCE(", "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, "),
        ("GLOBAL)", "CLK_GLOBAL_MEM_FENCE)"),
        ("LOCAL)", "CLK_LOCAL_MEM_FENCE)"),
        ("@", "memory_order_"),
        ("#", "memory_scope_"),
    ];
    words.iter().fold(body, |body, (short, long)| body.replace(short, long))
}

#[track_caller]
fn finds(body: &str, expected: &[&str]) {
    assert_faults(&expand(body), expected);
}

/// Work-item 0 passes `out[1]` to `reader`, which reads it on line 3 if it `receives`.
#[track_caller]
fn hands_over(reader: u32, send: &str, receives: &str, then: &str, is_ordered: bool) {
    let body = format!(
        "if (g == 0) {{ out[1] = 42; {send}; }}\nif (g == {reader} && {receives}) {{ {then}; out[2] = out[1]; }}"
    );
    finds(&body, if is_ordered { &[] } else { &["3 data-race"] });
}

#[test]
fn a_flag_needs_a_release_and_an_acquire() {
    for reader in [1, 5] {
        hands_over(reader, "STORE(@release)", "LOAD(@acquire)", "", true);
        hands_over(reader, "atomic_store(flag, 1)", "atomic_load(flag)", "", true);
        hands_over(
            reader,
            "FENCE(@release, #device); STORE(@relaxed)",
            "LOAD(@relaxed)",
            "FENCE(@acquire, #device)",
            true,
        );
        hands_over(reader, "FENCE(@seq_cst, #device); STORE(@relaxed)", "LOAD(@acquire)", "", true);
        hands_over(reader, "mem_fence(GLOBAL); atomic_xchg(out, 1)", "atomic_add(out, 0)", "mem_fence(GLOBAL)", true);
        hands_over(
            reader,
            "write_mem_fence(GLOBAL); atomic_inc(out)",
            "atomic_or(out, 0)",
            "read_mem_fence(GLOBAL)",
            true,
        );
        hands_over(reader, "memory_order o = g ? @relaxed : @release; STORE(o)", "LOAD(@acquire)", "", true);

        hands_over(reader, "STORE(@relaxed)", "LOAD(@acquire)", "", false);
        hands_over(reader, "STORE(@release)", "LOAD(@relaxed)", "", false);
        hands_over(reader, "atomic_xchg(out, 1)", "atomic_add(out, 0)", "", false);
        hands_over(reader, "STORE(@release); out[1] = 43", "LOAD(@acquire)", "", false);
        hands_over(reader, "mem_fence(GLOBAL); out[1] = 43; STORE(@relaxed)", "LOAD(@acquire)", "", false);
        hands_over(reader, "mem_fence(LOCAL); STORE(@relaxed)", "LOAD(@acquire)", "", false);
        hands_over(reader, "STORE(@relaxed); mem_fence(GLOBAL)", "LOAD(@acquire)", "", false);
        hands_over(reader, "memory_order o = g ? @release : @relaxed; STORE(o)", "LOAD(@acquire)", "", false);
        hands_over(reader, "STORE(@release)", "1", "atomic_fetch_add(flag, 0)", false);
    }
}

#[test]
fn a_fence_orders_only_its_scope() {
    for (reader, is_ordered) in [(1, true), (5, false)] {
        hands_over(reader, "FENCE(@release, #work_group); STORE(@relaxed)", "LOAD(@acquire)", "", is_ordered);
        hands_over(reader, "STORE(@release)", "LOAD(@relaxed)", "FENCE(@acquire, #work_group)", is_ordered);
    }
}

#[test]
fn a_release_sequence_lasts_through_updates() {
    let with = |between: &str| {
        format!(
            "if (g == 0) {{ out[1] = 42; STORE(@release); }} if (g == 2) {between};\nif (g == 5 && LOAD(@acquire)) out[2] = out[1];"
        )
    };
    finds(&with("ADD(@relaxed)"), &[]);
    finds(&with("STORE(@relaxed)"), &["3 data-race"]);
    hands_over(5, "STORE(@release); STORE(@relaxed)", "LOAD(@acquire)", "", true);
}

#[test]
fn order_passes_on_through_other_work_items_and_barriers() {
    let relay = "if (g == 0) { out[2] = 42; atomic_store(flag, 1); }
        if (g == 1 && atomic_load(flag)) atomic_store(flag + 1, 1);
        if (g == 6 && atomic_load(flag + 1)) out[3] = out[2];";
    finds(relay, &[]);
    let groups = |flags: &str| {
        format!(
            "if (g < 4) out[4 + l] = l + 1; barrier({flags}); if (g == 0) STORE(@release);
            if (g == 4) while (!LOAD(@acquire)); barrier(GLOBAL); if (g >= 4) out[7 - l] += 1;"
        )
    };
    finds(&groups("GLOBAL"), &[]);
    assert!(faults(&kernel(&expand(&groups("LOCAL")), 8, 4), "simulator").contains(&"3 data-race".to_owned()));
}

/// Every work-item adds to `out[1]` while it holds the lock.
fn locked(take: &str, give: &str) -> String {
    format!("for (bool done = false; !done;) {{ int free = 0; if ({take}) {{\nout[1]++; {give}; done = true; }} }}")
}

#[test]
fn locks_order_what_they_guard() {
    let locks = [
        ("atomic_compare_exchange_strong(flag, &free, 1)", "atomic_store(flag, 0)"),
        (
            "atomic_compare_exchange_weak_explicit(flag, &free, 1, @acquire, @relaxed)",
            "atomic_store_explicit(flag, 0, @release)",
        ),
        ("!atomic_exchange_explicit(flag, 1, @acquire)", "atomic_exchange_explicit(flag, 0, @release)"),
        ("!atomic_flag_test_and_set((global atomic_flag *)out)", "atomic_flag_clear((global atomic_flag *)out)"),
        ("!atomic_cmpxchg(out, 0, 1) && (mem_fence(GLOBAL), 1)", "mem_fence(GLOBAL); atomic_xchg(out, 0)"),
    ];
    for (take, give) in locks {
        finds(&locked(take, give), &[]);
        assert_eq!(checked(&kernel(&expand(&locked(take, give)), 96, 48), "simulator")["args"][0]["data"][1], 96);
        assert_eq!(faults(&kernel(&expand(&locked(take, give)), 96, 48), "simulator"), [""; 0]);
        assert!(!faults(&kernel(&expand(&(locked(take, give) + "int x = out[1];")), 8, 4), "simulator").is_empty());
    }
    finds(&locked("!atomic_cmpxchg(out, 0, 1)", "atomic_xchg(out, 0)"), &["3 data-race"]);
    finds(&locked("!atomic_exchange(flag + 2 + l % 2, 1)", "atomic_store(flag + 2 + l % 2, 0)"), &["3 data-race"]);
}

#[test]
fn a_lock_in_local_memory_orders_local_memory() {
    let body = |data: &str| {
        format!(
            "local atomic_int lock; local int sum; if (l == 0) {{ atomic_init(&lock, 0); sum = 0; }} barrier(LOCAL);
            for (bool done = false; !done;) if (!atomic_exchange_explicit(&lock, 1, @acquire, #work_group)) {{
                {data}++; atomic_store_explicit(&lock, 0, @release, #work_group); done = true; }}"
        )
    };
    finds(&body("sum"), &[]);
    finds(&body("out[g - l]"), &["4 data-race"]);
}

#[test]
fn the_last_group_may_read_what_all_have_released() {
    let body = |release: &str, acquire: &str| {
        expand(&format!(
            "local int last; if (l == 1) out[1 + get_group_id(0)] = g; {release}; barrier(LOCAL);
            if (l == 0) last = atomic_inc(out) == get_num_groups(0) - 1; barrier(LOCAL);
            if (last) {{ {acquire}; int sum = 0; for (int i = l; i < get_num_groups(0); i += 4) sum += out[1 + i];
                out[g] = sum; if (l == 0) out[0] = 0; }}"
        ))
    };
    let fence = "mem_fence(GLOBAL)";
    assert_eq!(faults(&kernel(&body(fence, fence), 400, 4), "simulator"), [""; 0]);
    for (release, acquire) in [(fence, ""), ("", fence)] {
        assert!(faults(&kernel(&body(release, acquire), 400, 4), "simulator").contains(&"4 data-race".to_owned()));
    }
}

#[test]
fn the_scope_of_an_atomic_must_hold_all_who_use_it() {
    finds("atomic_fetch_add_explicit(flag + get_group_id(0), 1, @relaxed, #work_group);", &[]);
    finds("ADD(@seq_cst, #work_group);", &["2 data-race"]);
    finds("ADD(@relaxed, #work_item);", &["2 data-race"]);
    finds("ADD(@relaxed, #device);\nif (g == 1) LOAD(@relaxed, #work_group);", &["2 data-race"]);
    finds("ADD(@relaxed, g == 1 ? #work_group : #device);", &["2 data-race"]);
    let in_sub_groups = |local| faults(&kernel(&expand("ADD(@relaxed, #sub_group);"), local, local), "simulator");
    assert_eq!((in_sub_groups(32).len(), in_sub_groups(64).len()), (0, 1));
}

#[test]
fn initialising_an_atomic_is_not_atomic() {
    finds("local atomic_int n; if (l == 0) atomic_init(&n, 0);\natomic_fetch_add(&n, 1);", &["3 data-race"]);
}

#[test]
fn a_wait_that_cannot_end_is_named() {
    let waits = [
        "\nwhile (atomic_cmpxchg(out, 0, 1)); out[1]++; atomic_xchg(out, 0);",
        "int e;\ndo { e = 0; for (volatile int i = 0; i < 9; i++); } while (!atomic_compare_exchange_weak(flag, &e, 1));",
        "if (g == 7) atomic_store(flag, 1);\nwhile (!atomic_load(flag));",
    ];
    for launch in waits.map(|body| kernel(&expand(body), 8, 4)) {
        let message = "the loop on line 3 waits on an atomic for ever";
        assert!(outcome(&launch, "simulator", false).unwrap_err().contains(message));
        assert!(outcome(&launch, "simulator", true).unwrap_err().contains(message));
    }
    let patient = kernel(&expand("int n = 0; while (!atomic_load(flag) && n < 40000) n++; out[1] = n;"), 8, 8);
    assert_eq!(outcome(&patient, "simulator", false).unwrap()["args"][0]["data"][1], 40000);
}

#[test]
fn an_acquire_orders_only_the_accesses_that_were_released() {
    for access in ["v = out[4]", "v = ((global char *)out)[17]", "atomic_inc(out + 4)", "out[4] = 0"] {
        // Five work-items make the access, and the last waits for all of them but one.
        for missing in 0..=5 {
            let releases = if missing == 5 { 5 } else { 4 };
            let body = format!(
                "int v = 0; if (g < 5) {access}; if (g < 5 && g != {missing}) atomic_fetch_add(flag, 1 + v);\n\
                 if (g == 7 && atomic_load(flag) == {releases}) out[4] = 9;"
            );
            finds(&body, if missing == 5 { &[] } else { &["3 data-race"] });
        }
    }
}

#[test]
fn another_sub_groups_access_is_not_hidden_by_later_ones() {
    let in_one_group = |body: &str| faults(&kernel(&expand(body), 64, 64), "simulator");
    let read_twice = "int v = out[0]; if (l < 4) v += out[0];";
    let write = "\nif (l == 0) out[0] = v + 1;";
    assert_eq!(in_one_group(&format!("{read_twice} sub_group_barrier(GLOBAL);{write}")), ["3 data-race"]);
    assert_eq!(in_one_group(&format!("{read_twice} sub_group_barrier(GLOBAL); barrier(GLOBAL);{write}")), [""; 0]);

    let narrow = "if (l == 0) ADD(@relaxed, #sub_group);";
    assert_eq!(in_one_group(&format!("ADD(@relaxed); if (l == 1) ADD(@relaxed);\n{narrow}")), ["3 data-race"]);
    let wider = "ADD(@relaxed, #work_group);";
    assert_eq!(in_one_group(&format!("{narrow} if (l == 0) {wider}\nif (l == 63) {wider}")), ["3 data-race"]);
}
