//! What the register estimate responds to. `tests/node/accuracy.test.mjs` checks its figures on the corpus.

use clscope::device::Profile;
use clscope::report::{InspectOptions, inspect};
use serde_json::{Value, json};

const AMD: &str = "amd-gfx906";

fn registers(source: &str, device: &str, options: &str) -> Value {
    let options: InspectOptions = serde_json::from_value(json!({ "options": options })).unwrap();
    let report =
        json!(inspect(source.as_bytes(), &Profile::model(device).unwrap(), &options, &|_: &str| None).unwrap());
    assert!(report["kernels"][0].is_object(), "{}", report["diagnostics"]);
    report["kernels"][0]["registers"].clone()
}

fn value(source: &str, device: &str, figure: &str) -> u64 {
    registers(source, device, "")[figure]["value"].as_u64().unwrap()
}

fn kernel(body: &str) -> String {
    format!("kernel void k(global float *p, constant int *c, int n) {{ int i = get_global_id(0);\n{body}\n}}")
}

/// `count` sums, all live through the loop on line 4.
fn accumulators(count: usize) -> String {
    kernel(&format!(
        "float sums[{count}] = {{0}};
         for (int j = 0; j < n; j++) {{ float x = p[i + j];
             _Pragma(\"unroll\") for (int s = 0; s < {count}; s++) sums[s] = sums[s] * x + s; }}
         float total = 0; _Pragma(\"unroll\") for (int s = 0; s < {count}; s++) total += sums[s];
         p[i] = total;"
    ))
}

#[test]
fn each_live_value_takes_about_one_register() {
    for device in [AMD, "amd-gfx1100", "nvidia-sm86"] {
        let growth = value(&accumulators(100), device, "vector") - value(&accumulators(50), device, "vector");
        assert!((40..=62).contains(&growth), "{device}: {growth}");
    }
}

#[test]
fn the_pressure_peaks_in_the_loop_at_the_estimate() {
    let registers = registers(&accumulators(50), AMD, "");
    let at = |line: u64| {
        let lines = registers["pressure"].as_array().unwrap();
        lines.iter().find(|it| it["line"] == line).unwrap()["vector"].as_u64().unwrap()
    };
    assert_eq!(at(3).max(at(4)), registers["vector"]["value"]);
    assert!(at(6) < 10);
}

#[test]
fn dead_code_and_uniform_integers_take_no_vector_registers() {
    let plain = value(&kernel("p[i] = n;"), AMD, "vector");
    assert_eq!(value(&kernel("float unused = pow(p[i], p[i + n]); p[i] = n;"), AMD, "vector"), plain);
    assert_eq!(value(&kernel("p[i] = (c[0] * c[n] + c[2] * c[3]) ^ (c[4] << c[5]);"), AMD, "vector"), plain);
}

/// clang 22 takes 14 registers for `pow` on gfx906.
#[test]
fn a_library_call_is_charged() {
    assert!(value(&kernel("p[i] = pow(p[i], p[i + 1]);"), AMD, "vector") >= 14);
    assert!(value(&kernel("p[i] = native_powr(p[i], p[i + 1]);"), AMD, "vector") < 8);
}

#[test]
fn an_indexed_array_goes_to_scratch_unless_the_registers_can_be_indexed() {
    let with_array = |length| kernel(&format!("float a[{length}] = {{0}}; a[c[i]] = p[i]; p[i] = a[c[i + 1]];"));
    assert_eq!(value(&with_array(256), AMD, "scratchBytes"), 1024);
    assert_eq!(value(&with_array(12), AMD, "scratchBytes"), 0);
    assert!(value(&with_array(12), AMD, "vector") > 12);
    assert_eq!(value(&with_array(12), "nvidia-sm86", "scratchBytes"), 48);
}

#[test]
fn what_exceeds_the_budget_is_spilled() {
    assert_eq!(value(&accumulators(400), AMD, "vector"), 256);
    assert!(value(&accumulators(400), AMD, "spillBytes") >= 4 * (400 - 256));
    let capped = registers(&accumulators(50), "nvidia-sm86", "-cl-nv-maxrregcount=32");
    assert_eq!(capped["vector"]["value"], 32);
    assert!(capped["spillBytes"]["value"].as_u64() > Some(0));
}

#[test]
fn every_model_has_constants_and_the_unchecked_ones_a_wide_range() {
    let width = |device: &str, options: &str| {
        let range = registers(&accumulators(20), device, options)["vector"]["range"].clone();
        Some(range[1].as_f64()? / range[0].as_f64()?)
    };
    for id in Profile::model_ids().filter(|id| id.starts_with("amd") || id.starts_with("nvidia")) {
        assert!((1.2..2.7).contains(&width(id, "").unwrap()), "{id}");
    }
    assert!(width("apple-m1", "") > Some(3.0));
    assert!(width(AMD, "-cl-opt-disable") > Some(3.0));
}

#[test]
fn growth_is_bounded() {
    let loops = "_Pragma(\"unroll\") for (int a = 0; a < 1000; a++) ".repeat(4);
    assert!(value(&kernel(&format!("{loops} p[i] += p[a];")), AMD, "vector") > 0);
    let doubling: String =
        (1..40).map(|n| format!("float f{n}(float x) {{ return f{0}(f{0}(x)); }}\n", n - 1)).collect();
    let source = format!("float f0(float x) {{ return x * x + 1; }}\n{doubling}{}", kernel("p[i] = f39(p[i]);"));
    assert!(value(&source, AMD, "vector") > 0);
}
