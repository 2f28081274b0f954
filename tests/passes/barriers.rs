use clscope::compiler::analysis::{Uniformity, varies_in_wgsl};
use clscope::compiler::ir::{Module, Op};
use clscope::compiler::passes::*;

use crate::{GROUP_SIZE, after, compiled, count};

const EXCHANGE: &str = "t[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x += t[l ^ 1]; barrier(CLK_LOCAL_MEM_FENCE);";

/// `EXCHANGE` stands in for each `$`. Afterwards WGSL's rules must prove every barrier uniform.
#[track_caller]
fn converged(body: &str) -> Module {
    let body = format!("local int t[{GROUP_SIZE}]; int x = g; {} out[g] = x;", body.replace('$', EXCHANGE));
    let module = after(&body, |module| {
        optimize(module, &Plan::for_wgsl(None)).unwrap();
        emulate_collectives(module, GROUP_SIZE, false);
        converge_barriers(module);
    });
    let kernel = module.function(module.kernels[0].function);
    assert_eq!(Uniformity::of(kernel, &varies_in_wgsl).in_divergent_control(kernel, &Op::synchronizes), [], "{module}");
    module
}

fn votes(module: &Module) -> usize {
    count(module, |op| *op == Op::UniformLoad)
}

#[test]
fn provably_uniform_barriers_and_early_returns_need_no_vote() {
    assert_eq!(votes(&converged("for (int i = 0; i < n; i++) { $ }")), 0);
    assert_eq!(votes(&converged("if (g >= 20) return; $")), 0);
}

#[test]
fn a_bound_from_memory_is_agreed_by_vote() {
    let bound = "int bound = out[g - l + 2]; barrier(CLK_GLOBAL_MEM_FENCE);";
    assert_eq!(votes(&converged(&format!("{bound} for (int i = 0; i < bound; i++) {{ $ }}"))), 1);
    converged(&format!(
        "{bound} for (int i = 0; i < 9; i++) {{ if (i == bound) break; if (bound + i & 1) continue; $ }}"
    ));
    converged(&format!("{bound} switch (bound) {{ case 2: $ case 5: x++; break; default: $ $ }}"));
    converged(&format!("{bound} if (l > 9) return; while (bound-- > 0) for (int i = 0; i < n; i++) {{ $ }}"));
}

#[test]
fn emulated_collectives_equal_native_ones() {
    for call in [
        "work_group_reduce_max(x * 7 % 11)",
        "work_group_scan_inclusive_add(x)",
        "work_group_scan_exclusive_min(5 - x)",
        "work_group_broadcast(x, n)",
        "sub_group_reduce_add(x)",
        "sub_group_scan_exclusive_add(x)",
        "sub_group_broadcast(x, 1)",
        "sub_group_ballot(x % 3).x",
    ] {
        for body in [format!("x = {call};"), format!("if (g < 12) x = {call};")] {
            assert_eq!(count(&converged(&body), |op| matches!(op, Op::Collective(..))), 0);
        }
    }
    converged("if (get_sub_group_id() == 1) x = sub_group_reduce_add(x);");
}

#[test]
fn the_report_counts_what_translation_adds_and_blames_the_branch() {
    let module = |body| compiled(body).module.unwrap();
    let divergent = module("for (int i = 0; i < l; i++) barrier(CLK_LOCAL_MEM_FENCE);");
    assert_eq!(added_bytes_and_divergent_barriers(&divergent), (16, 1));
    let uniform = module("for (int i = 0; i < n; i++) barrier(CLK_LOCAL_MEM_FENCE);");
    assert_eq!(added_bytes_and_divergent_barriers(&uniform), (0, 0));
}

fn added_bytes_and_divergent_barriers(module: &Module) -> (u32, usize) {
    let synchronization = Synchronization::new(module, 0);
    let from_a_fresh_copy = synchronization.divergent_barriers();
    let bytes = synchronization.added_bytes(64, false);
    assert_eq!(synchronization.divergent_barriers(), from_a_fresh_copy);
    (bytes, from_a_fresh_copy.len())
}
