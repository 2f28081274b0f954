//! `double` and unsuffixed constants on `webgpu` and `simulator`.

use std::collections::BTreeSet;

use clscope::compiler::diagnostic::{LocatedDiagnostic, LocatedEdit, Severity};
use clscope::compiler::ir::{Module, Type};
use clscope::compiler::{Compilation, passes};
use clscope::device::{AdapterFacts, Profile};

use crate::support::{compile_for, log};

const WEBGPU: &str = "webgpu-baseline";
const OURS: [&str; 2] = [WEBGPU, "simulator"];

/// The body starts on line 2, after `before`.
fn kernel(before: &str, body: &str) -> String {
    format!(
        "{before} kernel void k(global float *p, global float4 *q, global int *n, float x, float4 v, int i, int4 m) {{\n\
         {body}\n}}"
    )
}

fn warnings(compilation: &Compilation) -> Vec<LocatedDiagnostic> {
    assert!(compilation.module.is_some(), "{}", log(compilation));
    compilation.located_diagnostics().into_iter().filter(|it| it.severity == Severity::Warning).collect()
}

/// The source, which is ASCII, with every fix applied.
fn fixed(source: &str, warnings: &[LocatedDiagnostic]) -> String {
    let mut edits: Vec<_> = warnings.iter().flat_map(|it| &it.fix).flat_map(|fix| &fix.edits).collect();
    edits.sort_by_key(|edit| (edit.place.line, edit.place.column));
    edits.dedup();
    let mut lines: Vec<String> = source.lines().map(str::to_owned).collect();
    for LocatedEdit { place, text } in edits.into_iter().rev() {
        lines[place.line as usize - 1].replace_range(place.column as usize - 1..place.end_column as usize - 1, text);
    }
    lines.join("\n")
}

fn code(compilation: Compilation) -> Module {
    let mut module = compilation.module.unwrap();
    passes::clean_up_module(&mut module, passes::Facts::default());
    module
}

fn has_doubles(module: &Module) -> bool {
    module.functions.iter().any(|it| it.body.any(&|step| step.operands.iter().any(|&x| it.ty(x) == Type::F64)))
}

#[test]
fn webgpu_and_the_simulator_differ_only_in_the_64_bit_atomics() {
    let simulator = Profile::model("simulator").unwrap();
    let with_all = AdapterFacts { features: vec!["subgroups".into(), "shader-f16".into()], ..Default::default() };
    let live = [AdapterFacts::default(), with_all].map(|facts| Profile::from_adapter(&facts).unwrap());
    for webgpu in live.iter().chain([&*Profile::model(WEBGPU).unwrap()]) {
        let (mut ours, mut theirs) = (webgpu.target(), simulator.target());
        let [own, others] = [&mut ours, &mut theirs].map(|it| BTreeSet::from_iter(std::mem::take(&mut it.extensions)));
        let differing: Vec<_> = own.symmetric_difference(&others).collect();
        assert_eq!(differing, ["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"]);
        // The rest of a target decides every other macro, and only the cost of doubles may differ in it.
        theirs.has_software_doubles = true;
        assert_eq!(ours, theirs);
        for query in [
            "CL_DEVICE_DOUBLE_FP_CONFIG",
            "CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE",
            "CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE",
            "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES",
            "CL_DEVICE_ATOMIC_FENCE_CAPABILITIES",
            "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE",
        ] {
            assert!(webgpu.number(query) > Some(0) && webgpu.number(query) == simulator.number(query), "{query}");
        }
    }
}

#[test]
fn a_stored_profile_that_only_says_it_emulates_double_has_the_extension() {
    let mut stored = serde_json::to_value(&*Profile::model(WEBGPU).unwrap()).unwrap();
    for list in ["extensions", "features"] {
        stored["language"][list].as_array_mut().unwrap().retain(|name| !name.as_str().unwrap().ends_with("fp64"));
    }
    let profile = Profile::from_value(stored).unwrap();
    assert!(profile.has_extension("cl_khr_fp64") && profile.has_feature("__opencl_c_fp64"));
}

#[test]
fn an_unsuffixed_constant_is_a_double() {
    let source = "_Static_assert(sizeof 0.5 == N && sizeof M_PI == N && cl_khr_fp64, \"\");";
    for device in OURS {
        assert_eq!(log(&compile_for(device, source, "-DN=8")), "");
        assert_eq!(log(&compile_for(device, source, "-DN=4 -cl-single-precision-constant")), "");
        assert_eq!(log(&compile_for(device, "#ifdef cl_khr_fp64\n#error\n#endif", "-Ucl_khr_fp64")), "");
    }
}

const OVERLOADS: &str = "__attribute__((overloadable)) float f(float a) { return a; } \
                         __attribute__((overloadable)) float f(int a) { return 1; } union U { float f; int i; };";

/// clang refuses each of these where constants are doubles.
const ILL_FORMED: &[&str] = &[
    "*q = v * 0.5;",
    "*q = -0.1 + v;",
    "*q = v * (1.0 / 3.0);",
    "*q = v / (x * 0.1 + i - 1e-3);",
    "*q = v * sqrt(2.0) * pow(2, 0.3);",
    "*q = v * (2 * M_PI);",
    "*q = v * (i ? 0.1 : x);",
    "*q = v * (n[0]++, 0.1);",
    "*q = i ? v : 0.1;",
    "*q = m ? 0.1 : 0.2;",
    "*q = m ? v : 0.2;",
    "*q *= 0.1;",
    "*q += n[0]++ * 0.1;",
    "*n = any(v > 0.1) + any(v && 0.1) + all(v < HUGE_VAL);",
    "*p = clamp(x, 0.0, 1.0);",
    "*p = pow(x, 2.2) + pow(2.2, x) + fmax(x, 0.1) + copysign(1.0, x);",
    "*p = mix(x, 0.1, x) + smoothstep(0.1, 0.9, x) + mad(x, 0.1, 0.2);",
    "*p = select(0.1, 0.2, i);",
    "*n = as_int(1.0) + as_uchar4(x * 0.1).x;",
    "*p = f(0.1) + f(x * 0.1);",
    "*p = ((union U)0.1).f;",
    "*n = _Generic(0.1, float: 1, int: 2);",
    "constant float4 c = (float4)(1, 2, 3, 4) * 0.1; *q = c;",
    "*q = v * 1.00000005960464477539062500000001;",
];

#[test]
fn where_a_double_constant_is_an_error_it_is_a_float_with_a_warning_and_a_fix() {
    for body in ILL_FORMED {
        let source = kernel(OVERLOADS, body);
        assert!(compile_for("amd-gfx906", &source, "").module.is_none(), "{body}");
        let as_floats = code(compile_for(WEBGPU, &source, "-cl-single-precision-constant")).to_string();
        for device in OURS {
            let compilation = compile_for(device, &source, "-Werror");
            let found = warnings(&compilation);
            assert!(!found.is_empty() && found.iter().all(|it| it.line == 2 && it.fix.is_some()), "{body}");
            assert_eq!(without_names(&code(compilation).to_string()), without_names(&as_floats), "{body}");
            assert_eq!(log(&compile_for("amd-gfx906", &fixed(&source, &found), "")), "", "{body}");
        }
    }
}

/// Values are numbered in the order of their making, which does not matter.
fn without_names(code: &str) -> String {
    code.split('%').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

#[test]
fn other_programs_that_need_constants_to_be_floats_compile() {
    for body in [
        "*p = sqrt(2) + pow(i, 2) + exp(i); *q = ldexp(0.1, m);",
        "float whole; *p = fract(0.5, &whole) + modf(x * 0.1, &whole) + sincos(0.1, p);",
        "*q = mix(v, v, 0.1) + step(0.1, v) + clamp(v, 0.0, 1.0) + native_sin(0.1);",
        "*q = v * ({ typeof(x * 0.1) t = x * 0.1; t * t; });",
        "*q = v * __builtin_sqrt(x) * DBL_EPSILON;",
    ] {
        OURS.iter().for_each(|device| _ = warnings(&compile_for(device, &kernel("", body), "")));
    }
    let long_sum = format!("*q = v * (x{});", " + 0.1".repeat(20_000));
    assert!(!has_doubles(&code(compile_for(WEBGPU, &kernel("", &long_sum), ""))));
}

#[test]
fn a_demoted_call_stores_what_its_pointer_has_room_for() {
    let stores_a_double = |body| has_doubles(&code(compile_for(WEBGPU, &kernel("", body), "")));
    assert!(!stores_a_double("*q = v * fract(0.1, n) + v * modf(x * 0.1, (global void *)p);"));
    assert!(stores_a_double("typeof(0.1) whole; *q = v * fract(x * 0.1, &whole); *p = whole;"));
}

#[test]
fn a_double_that_the_program_asks_for_is_never_demoted() {
    for body in [
        "double d = x; *q = v * d;",
        "const double d = 0.5; *q = v * (d * 0.5);",
        "*q = v * (double)0.5;",
        "*q = v * ((double)x * 0.5);",
        "*q = v * convert_double(0.5);",
        "*q = v * as_double(1L);",
        "double d = x; *p = clamp(x, d, 1.0) + pow(x, d);",
        "*q = convert_float4(m * 0.5);",
    ] {
        assert!(compile_for(WEBGPU, &kernel("", body), "").module.is_none(), "{body}");
    }
}

#[test]
fn constants_that_bring_in_software_doubles_get_one_warning_a_line_and_a_fix() {
    for (before, body, after) in [
        ("", "*p = x * 0.1;", "*p = x * 0.1f;"),
        ("", "*p = x * 0.5 + 1e3L; p[1] = x * 0.5; p[2] += .1;", "*p = x * 0.5f + 1e3f; p[1] = x * 0.5; p[2] += .1f;"),
        ("", "*p = sin(x * M_PI);", "*p = sin(x * M_PI_F);"),
        ("", "*n = x * 0.1 > 2.0 / 3;", "*n = x * 0.1f > 2.0f / 3;"),
        ("", "*n = convert_int_sat(x + 0.5);", "*n = convert_int_sat(x + 0.5f);"),
        ("#define TAU (2.0 * M_PI)\n", "*p = x * TAU * TAU;", "#define TAU (2.0f * M_PI_F)\n"),
        ("#define K 0.3\n#define MUL(a) (a * K * a)\n", "*p = MUL(x * 0.1);", "MUL(x * 0.1f)"),
    ] {
        let source = kernel(before, body);
        let found = warnings(&compile_for(WEBGPU, &source, "-Werror"));
        assert_eq!(found.iter().map(|it| it.line as usize).collect::<Vec<_>>(), [2 + before.lines().count()], "{body}");
        assert!(found[0].rendered.contains("-cl-single-precision-constant"));
        let source_after = fixed(&source, &found);
        assert!(source_after.contains(after), "{source_after}");
        assert_eq!(log(&compile_for(WEBGPU, &source_after, "")), "");
        for (device, options) in [("simulator", ""), (WEBGPU, "-w"), (WEBGPU, "-cl-single-precision-constant")] {
            assert_eq!(log(&compile_for(device, &source, options)), "");
        }
    }
}

#[test]
fn there_is_no_warning_where_no_software_double_remains_or_the_program_asks_for_one() {
    for body in [
        "*p = 0.1; p[1] = 1.0 / 3.0; *q = (float4)(0.1, 0.2, 0.3, M_PI);",
        "*p = x * 0.5; p[1] = 1.0 - x; p[2] = x / 255.0; p[3] *= 3.0; *n = x < 0.1 || i > 0.5;",
        "*p = i ? 0.1 : 1.0 / x;",
        "float unused = x * 0.1;",
        "double d = x * 0.1; *p = d * 0.1;",
    ] {
        assert_eq!(warnings(&compile_for(WEBGPU, &kernel("", body), "")), [], "{body}");
    }
}

#[test]
fn no_fix_is_offered_that_would_change_more_than_precision_on_its_line() {
    for (before, body, options) in [
        ("#define K 0.1\n", "*p = x * K; double d = x; p[1] = d * K;", ""),
        ("#define K 0.1\n", "*p = x * K; p[1] = x / (double)K;", ""),
        ("#define JOIN(a, b) a ## b\n", "*p = x * JOIN(0., 1);", ""),
        ("", "*p = x * K;", "-DK=0.1"),
        ("", "*p = x * 1e300 * 1e-299;", ""),
        ("", "*p = x * 0.1 + DBL_EPSILON;", ""),
    ] {
        let found = warnings(&compile_for(WEBGPU, &kernel(before, body), options));
        assert!(matches!(&found[..], [only] if only.fix.is_none()), "{body}: {found:?}");
    }
}
