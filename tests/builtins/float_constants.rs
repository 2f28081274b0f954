//! Whatever compiles on a device with no doubles, where `0.5` is a float, also compiles on `webgpu`, where it is a double.

use std::collections::BTreeSet;

use clscope::compiler::builtins::{BuiltinType, Element, names, overloads};
use clscope::compiler::ir::AddressSpace;
use clscope::compiler::{Input, Target, compile};
use clscope::device::Profile;

const HEADER: &str = "kernel void k(float x, float4 v, int i, int4 m, long l, global float *p, global half *h, \
    global atomic_float *a, read_only image1d_t line, sampler_t s) { float f; int n; float4 w; int4 j;";
/// A build reports only so many errors.
const STATEMENTS_PER_BUILD: usize = 40;

fn webgpu() -> Target {
    Profile::model("webgpu-baseline").unwrap().target()
}

fn without_doubles() -> Target {
    let mut target = Target { has_software_doubles: false, demotes_double_constants: false, ..webgpu() };
    target.extensions.retain(|name| !name.ends_with("fp64"));
    target.features.retain(|name| !name.ends_with("fp64"));
    target
}

fn refused<'a>(statements: &'a [String], target: &Target) -> BTreeSet<&'a str> {
    let source = format!("{HEADER}\n{{ {} }}\n}}", statements.join(" }\n{ "));
    let compilation = compile(&Input { options: "-cl-std=CL3.0 -w", ..Input::new(&source) }, target);
    let errors = compilation.located_diagnostics().into_iter().filter(|it| it.is_error());
    errors.map(|error| statements[error.line as usize - 2].as_str()).collect()
}

/// Checks the statements that compile without doubles, of which there must be `at_least` so many.
fn still_compile(statements: BTreeSet<String>, at_least: usize) {
    let (statements, mut broken, mut valid) = (Vec::from_iter(statements), Vec::<&str>::new(), 0);
    for chunk in statements.chunks(STATEMENTS_PER_BUILD) {
        let never_valid = refused(chunk, &without_doubles());
        valid += chunk.len() - never_valid.len();
        broken.extend(refused(chunk, &webgpu()).difference(&never_valid));
    }
    assert_eq!(broken, [""; 0]);
    assert!(valid >= at_least, "{valid}");
}

/// What a program might pass for a parameter. Empty for the types that `HEADER` has nothing of.
fn arguments_for(ty: BuiltinType) -> &'static [&'static str] {
    match (ty.pointer, ty.element, ty.lanes) {
        (Some(pointee), Element::Float, 1) if pointee.is_atomic => &["a"],
        (Some(pointee), Element::Float, 1) if pointee.space == AddressSpace::Global => &["p"],
        (Some(_), Element::Float, 1) => &["&f", "&n", "(void *)&f"],
        (Some(_), Element::Float, 4) => &["&w"],
        (Some(_), Element::Int, 1) => &["&n", "&f"],
        (Some(_), Element::Int, 4) => &["&j"],
        (Some(_), Element::Half, 1) => &["h"],
        (None, Element::Float, 1) => &["x", "0.5", "2"],
        (None, Element::Float, 4) => &["v", "0.5"],
        (None, Element::Int | Element::UInt | Element::ULong, 1) => &["i", "0.5"],
        (None, Element::Int, 4) => &["m"],
        (None, Element::Sampler, _) => &["s"],
        (None, Element::Image(..), _) => &["line"],
        _ => &[],
    }
}

#[test]
fn every_built_in_takes_constants_in_place_of_floats() {
    let (target, mut statements) = (without_doubles(), BTreeSet::new());
    for signature in names().iter().flat_map(|name| overloads(name, &target, 300)) {
        if signature.parameters.iter().all(|ty| ty.element != Element::Float) {
            continue;
        }
        let mut lists = vec![Vec::new()];
        for &ty in &signature.parameters {
            let extended = |list: &Vec<&'static str>| {
                arguments_for(ty).iter().map(|it| [&list[..], &[*it]].concat()).collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(extended).collect();
        }
        // The product is ill-formed if the call gives a double that cannot be taken as a float.
        let factor = if signature.result.element == Element::Float { "v * " } else { "" };
        statements.extend(lists.iter().map(|list| format!("{factor}{}({});", signature.name, list.join(", "))));
    }
    still_compile(statements, 1000);
}

#[test]
fn every_operator_takes_expressions_of_constants_in_place_of_floats() {
    let values = [
        "0.5",
        "-0.5",
        "+0.5",
        "0.5L",
        "x * 0.5",
        "l * 0.5",
        "(i, 0.5)",
        "i ? 0.5 : x",
        "1 ? x : 0.5",
        "i ? 1 : 0.5",
        "({ 0.5; })",
        "M_PI",
        "HUGE_VAL",
        "__builtin_inf()",
        "__builtin_fabs(x)",
        "__builtin_fmax(x, 0.5)",
        "__builtin_choose_expr(1, 0.5, x)",
        "_Generic(x, float: 0.5)",
        "sin(0.5)",
        "dot(0.5, 0.5)",
        "select(0.5, 0.25, 1)",
        "select(0.5, 0.25, isnan(0.5))",
        "(typeof(0.5))x",
        "(typeof(0.5)){ x }",
        "f = 0.5",
        "f += 0.5",
        "({ typeof(0.5) t = x; t += 1; })",
        "({ typeof(0.5) t = x; t++; })",
        "({ typeof(0.5) t; t = x; })",
        "({ const typeof(0.5) t = 0.5; t; })",
        "({ __auto_type t = 0.5; t; })",
        "({ typeof(0.5) t; modf(0.5, &t); })",
        "({ typeof(0.5) t; modf(x, &t); })",
        "({ typeof(0.5) t[1] = { x }; t[0]; })",
        "nan(1)",
        "nan(1u)",
    ];
    let uses = [
        "v * $",
        "$ / v",
        "v < $",
        "v && $",
        "w -= $",
        "w = $",
        "w.xy *= $",
        "i ? v : $",
        "m ? v : $",
        "m ? $ : x",
        "m ? 1 : $",
        "(float4)($, v.xyz)",
        "(float4)$",
        "as_int($)",
        "as_float($)",
        "as_char4($)",
        "pow(x, $)",
        "pow(v, $)",
        "fmax(v, $)",
        "max(i, $)",
        "clamp($, 0, 1)",
        "clamp($, 0.0f, 1)",
        "convert_int($)",
        "vstore_half($, 0, h)",
        "atomic_xchg(p, $)",
        "select($, x, i)",
        "select($, $, i)",
        "bitselect($, x, x)",
        "_Generic($, float: 1)",
        "printf(\"%f\", $)",
    ];
    let statements =
        uses.iter().flat_map(|usage| values.map(|value| format!("{};", usage.replace('$', &format!("({value})")))));
    still_compile(statements.collect(), 800);
}
