use clscope::compiler::ir::{BinaryOp, Module, Op};
use clscope::compiler::passes::{Plan, optimize};

use crate::{GROUP_SIZE, after, count};

#[track_caller]
fn optimized(body: &str) -> Module {
    after(body, |module| optimize(module, &Plan::for_wgsl(Some([GROUP_SIZE, 1, 1]))).unwrap())
}

fn loads(module: &Module) -> usize {
    count(module, |op| matches!(op, Op::Load(_)))
}

#[test]
fn variables_structs_and_unions_become_values() {
    let body = "struct { int a; short b[2]; } s = { g, { 1, 2 } }, t = s; union { int i; uchar c[4]; } u = { g * 999 };
        int *p = &t.a; *p += u.c[1]; u.c[0] = 7; out[g] = t.a + t.b[1] + u.i;";
    assert_eq!(loads(&optimized(body)), 0);
}

#[test]
fn unrolling_frees_a_private_array_from_memory() {
    let body = "int a[8]; for (int i = 0; i < 8; i++) a[i] = i * g; int sum = 0;
        for (int i = 7; i >= 0; i -= 2) sum += a[i]; out[g] = sum;";
    let module = optimized(body);
    assert_eq!((count(&module, Op::is_loop), loads(&module)), (0, 0));
}

#[test]
fn an_array_with_a_varying_index_and_a_loop_with_a_varying_bound_stay() {
    let module = optimized("int a[4] = { 1, 2, 3, 4 }; for (int i = 0; i < g; i++) a[i & 3] += i; out[g] = a[l & 3];");
    assert_eq!((count(&module, Op::is_loop), loads(&module)), (1, 2));
}

#[test]
fn an_unrolled_loop_keeps_its_early_exits() {
    let body = "int x = 0; for (int i = 0; i < 4; i++) { if (l == i) break; if (g & 1 << i) continue; x += i + 1; } out[g] = x;";
    assert_eq!(count(&optimized(body), Op::is_loop), 0);
}

#[test]
fn a_known_local_size_decides_branches() {
    let module = optimized("if (get_local_size(0) > 64) out[g] = 1; else out[g] = 2;");
    assert_eq!(count(&module, |op| matches!(op, Op::If(_))), 0);
}

#[test]
fn repeated_and_unused_arithmetic_goes() {
    let module = optimized("int unused = g * l; out[g] = (g * n) ^ (n * g + 1);");
    assert_eq!(count(&module, |op| *op == Op::Binary(BinaryOp::Mul)), 1);
}

#[test]
fn floating_point_identities_that_fail_for_nan_or_negative_zero_are_not_used() {
    optimized("float z = as_float(0x80000000u | (n - 3)), nan = as_float(0x7fc00000 + n);
        out[g] = signbit(z + 0.0f) + 2 * isnan(nan * 0.0f) + 4 * (nan == nan) + 8 * isnan(nan - nan) + 16 * !(nan < 1);");
}

#[test]
fn an_irreducible_loop_survives() {
    optimized(
        "int x = g, fuel = 5; if (l & 1) goto second;
        first: x = x * 3 + 1; if (x % 5 == 0) goto end;
        second: x ^= 6; if (fuel-- > 0) goto first;
        end: out[g] = x;",
    );
}
