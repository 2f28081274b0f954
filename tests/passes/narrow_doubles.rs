//! The simulator does doubles exactly, so a kernel must give the same bits there before and after narrowing.

use clscope::compiler::ir::{Module, Type};
use clscope::compiler::passes::{Plan, narrow_doubles, optimize};

use crate::after;

/// Hashes the bits of `expression` over hard and random floats `x` and `y`, an `int` `i` and a `uchar` `c`.
fn narrowed(ty: &str, expression: &str) -> Module {
    let body = format!(
        "const uint hard[] = {{ 0, 1, 3, 0x7fffff, 0x800000, 0x800001, 0x1000001, 0x3dcccccc, 0x3dcccccd, 0x3dccccce,
            0x3effffff, 0x3f000000, 0x3f7fffff, 0x3f800000, 0x3f800001, 0x3fffffff, 0x407fffff, 0x4b7fffff, 0x4b800000,
            0x7effffff, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x40400000 }};
        uint hash = 0, random = g + 1;
        for (int turn = 0; turn < 64 * n; turn++) {{
            random = random * 747796405u + 2891336453u;
            int i = turn < 96 ? hard[g] ^ turn << 31 : random ^ random >> 15;
            float x = as_float(i), y = as_float(turn < 96 ? hard[turn / 4] ^ turn / 2 << 31 : i ^ random >> 5);
            uchar c = i;
            {ty} result = {expression};
            hash = rotate(hash, 5u) * 31 + (result != result ? 1 : as_uint(result));
        }}
        out[g] = hash;"
    );
    after(&body, |module| {
        optimize(module, &Plan::for_wgsl(None)).unwrap();
        narrow_doubles(module);
    })
}

fn has_doubles(module: &Module) -> bool {
    module.functions.iter().any(|it| it.body.any(&|step| step.operands.iter().any(|&x| it.ty(x) == Type::F64)))
}

#[track_caller]
fn check(ty: &str, narrows: bool, expressions: &[&str]) {
    for expression in expressions {
        assert_eq!(!has_doubles(&narrowed(ty, expression)), narrows, "{expression}");
    }
}

#[test]
fn one_operation_on_floats_is_done_in_float() {
    check("float", true, &["x * 0.5", "255.0 * x", "1.0 - x", "x + 2.0 * 3.0", "x / 4.0", "-(x * 3.0)", "c * 0.75"]);
    check(
        "float",
        true,
        &["(double)x + y", "(double)x * y", "i * 0.5", "(uint)i / 8.0", "(double)i", "(c + 0.0f) + 0.5"],
    );
}

#[test]
fn division_and_square_root_stay_correctly_rounded() {
    check("float", true, &["(double)x / y", "1.0 / x", "x / 3.0", "c / 255.0", "sqrt((double)x)"]);
}

#[test]
fn exact_functions_and_choices_pass_floats_through() {
    check("float", true, &["fabs(x - 1.0)", "floor((double)x) * 3.0", "rint(-(double)x)", "fmin((double)x, 0.1)"]);
    check("float", true, &["clamp(1.0 - x, 0.0, 1.0)", "c & 1 ? 0.1 : x * 3.0", "c & 1 ? 1.0 / x : c & 2 ? y : 1e-40"]);
    check("int", true, &["x * 256.0", "x / 2.0", "ceil((double)x)"]);
}

#[test]
fn a_comparison_with_any_constant_is_done_in_float() {
    for limit in ["0.1", "-0.1", "0.5", "0.0", "1e300", "-1e300", "1e-300", "-1e-300", "16777217.0", "(double)NAN"] {
        let tests =
            ["<", "<=", ">", ">=", "==", "!="].iter().zip(0..).map(|(op, bit)| format!("(x {op} {limit}) << {bit}"));
        check("int", true, &[&tests.collect::<Vec<_>>().join(" | ")]);
    }
    check("int", true, &["(double)x < y", "i > 0.5", "i <= 16777215.5", "(uint)i == 3.0"]);
}

#[test]
fn what_a_float_could_get_wrong_stays_double() {
    check(
        "float",
        false,
        &["x * 0.1", "x * 2.0 - y", "x * 0.5 * y", "i + 0.5", "i * 3.0", "(double)((long)i << 30 | 1)"],
    );
    check("float", false, &["x / 0.1", "floor(x * 0.5)", "fmax(x * 0.25, 0.0)", "c & 1 ? x * 0.1 : 1.0 / x"]);
    check(
        "int",
        false,
        &["x + 0.5", "x * 3.0", "i * 0.5", "x * 3.0 < 1.0", "i > 16777216.0", "c & 1 ? x * 0.5 : y + 0.5"],
    );
}

#[test]
fn no_constant_becomes_a_subnormal_that_a_gpu_could_flush() {
    check("float", false, &["x * 0x1p-130", "x + 0x1p-140"]);
    check("int", false, &["x < 1e-40", "x == 0x1p-140"]);
}
