//! Who must call a barrier or a collective function, and with what.

use crate::{assert_faults, faults, kernel};

#[test]
fn the_core_sub_group_functions_need_the_whole_sub_group() {
    for call in
        ["all(l)", "any(l)", "broadcast(l, 1)", "reduce_max(l)", "scan_inclusive_add(l)", "scan_exclusive_min(l)"]
    {
        assert_faults(&format!("if (l % 2) out[g] = sub_group_{call};"), &["2 barrier-divergence"]);
        let one_of_two = format!("if (get_sub_group_id() == 1) out[g] = sub_group_{call};");
        assert_eq!(faults(&kernel(&one_of_two, 48, 48), "simulator"), [""; 0]);
    }
}

#[test]
fn the_others_work_on_whichever_work_items_call_them() {
    for call in ["shuffle(l, 1)", "shuffle_xor(l, 2)", "ballot(l).x", "broadcast_first(l)", "non_uniform_reduce_add(l)"]
    {
        let launch = kernel(&format!("if (l % 2) out[g] = sub_group_{call};"), 8, 4);
        assert_eq!(faults(&launch, "simulator"), [""; 0], "{call}");
    }
}

#[test]
fn a_shuffle_from_an_absent_work_item_is_undefined_if_used() {
    let finds = |body: &str| faults(&kernel(body, 8, 4), "simulator");
    assert_eq!(finds("out[g] = sub_group_shuffle_down(l, 1);"), ["2 undefined-behaviour"]);
    assert_eq!(finds("if (l % 2) out[g] = sub_group_shuffle(l, 0);"), ["2 undefined-behaviour"]);
    assert_eq!(
        finds("int v = l; for (int d = 2; d; d /= 2) v += sub_group_shuffle_down(v, d); if (!l) out[g] = v;"),
        [""; 0]
    );
    assert_eq!(finds("int v = sub_group_shuffle_up(l, 1); if (l >= 1) out[g] = v;"), [""; 0]);
}

#[test]
fn a_broadcast_names_one_work_item_that_exists() {
    for call in ["work_group_broadcast(l, ID)", "work_group_broadcast(l, 0, ID)", "sub_group_broadcast(l, ID)"] {
        let body = |id| format!("out[g] = {};", call.replace("ID", id));
        assert_faults(&body("l % 2"), &["2 undefined-behaviour"]);
        assert_faults(&body("4"), &["2 undefined-behaviour"]);
        assert_faults(&body("g / 8"), &[]);
    }
    let own_id = "out[g] = sub_group_broadcast(l, get_sub_group_id());";
    assert_eq!(faults(&kernel(own_id, 64, 64), "simulator"), [""; 0]);
}

#[test]
fn a_barrier_has_one_set_of_flags_and_one_scope() {
    let flags = "l ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE";
    for call in [format!("barrier({flags})"), format!("sub_group_barrier({flags})")] {
        assert_faults(&format!("{call};"), &["2 barrier-divergence"]);
    }
    let scope = "work_group_barrier(CLK_GLOBAL_MEM_FENCE, l ? memory_scope_work_group : memory_scope_device);";
    assert_faults(scope, &["2 barrier-divergence"]);
    let computed = "out[g] = g; barrier(g < 4 ? CLK_GLOBAL_MEM_FENCE : FLAG);\nint x = out[g ^ 1];";
    assert_faults(&computed.replace("FLAG", "CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE"), &[]);
    assert_faults(&computed.replace("FLAG", "CLK_LOCAL_MEM_FENCE"), &["3 data-race"]);
}
