//! What the register estimate responds to. `tests/node/accuracy.test.mjs` checks its figures on the corpus.

use clscope::device::Profile;
use clscope::report::{InspectOptions, inspect};
use serde_json::{Value, json};

const AMD: &str = "amd-gfx906";
const RDNA: &str = "amd-gfx1030";

fn report(source: &str, device: &str, options: &str) -> Value {
    let options: InspectOptions = serde_json::from_value(json!({ "options": options })).unwrap();
    json!(inspect(source.as_bytes(), &Profile::model(device).unwrap(), &options, &|_: &str| None).unwrap())
}

fn registers(source: &str, device: &str, options: &str) -> Value {
    let report = report(source, device, options);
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
        let growth = value(&accumulators(150), device, "vector") - value(&accumulators(100), device, "vector");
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
    assert!(value(&kernel("p[i] = (c[0] * c[n] + c[2] * c[3]) ^ (c[4] << c[5]);"), AMD, "vector") <= plain);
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
        assert!((1.2..3.5).contains(&width(id, "").unwrap()), "{id}");
    }
    assert!(width("apple-m1", "") > Some(3.0));
    assert!(width(AMD, "-cl-opt-disable") > Some(3.0));
}

/// clang 22 takes 18 and 48 registers on gfx1030.
#[test]
fn addresses_share_a_register_only_if_they_are_near() {
    let with_stride = |stride: u32| {
        let body = format!("p[i + {stride} * (s % 16)] *= p[i + {stride} * ((s * 7 + 3) % 16)];");
        value(&kernel(&format!("_Pragma(\"unroll\") for (int s = 0; s < 32; s++) {body}")), RDNA, "vector")
    };
    let (near, far) = (with_stride(16), with_stride(65536));
    assert!(near < 25 && far > 40, "{near} and {far}");
}

/// clang 22 takes 11 and 38 registers on gfx1030.
#[test]
fn a_loop_that_is_unrolled_in_part_has_more_loads_in_flight() {
    let unrolled_by = |count: u32| {
        let sum = "for (int j = 0; j < n; j++) sum = sum * sum + vload4(i + j, p);";
        let body = format!("float4 sum = 0; _Pragma(\"unroll {count}\") {sum} p[i] = dot(sum, sum);");
        value(&kernel(&body), RDNA, "vector")
    };
    assert!(unrolled_by(1) < 16 && unrolled_by(8) > 28);
}

/// clang 22 takes 3 and 14 registers on gfx1030.
#[test]
fn the_scalar_unit_divides_what_all_lanes_share() {
    assert!(value(&kernel("p[i] = (int)(get_global_size(0) / n);"), RDNA, "vector") < 7);
    assert!(value(&kernel("p[i] = (int)(get_global_id(0) / i);"), RDNA, "vector") > 11);
}

#[test]
fn unrolling_is_bounded() {
    let loops = "_Pragma(\"unroll\") for (int a = 0; a < 1000; a++) ".repeat(4);
    assert!(value(&kernel(&format!("{loops} p[i] += p[a];")), AMD, "vector") > 0);
}

#[test]
fn a_kernel_that_cannot_be_inlined_is_reported_without_registers_and_says_why() {
    let link = |n: usize| format!("void f{n}(global float *p) {{ f{}(p); *p += *p; }}\n", n - 1);
    let chain: String = (1..1000).map(link).collect();
    let too_long = format!("void f0(global float *p) {{ *p = 1; }}\n{chain}{}", kernel("f999(p);"));
    let recursive = format!("int f(int x) {{ return x ? f(x - 1) : 1; }}\n{}", kernel("p[i] = f(n);"));
    for source in [too_long, recursive] {
        let report = report(&source, AMD, "");
        assert_eq!(report["kernels"][0]["registers"], Value::Null);
        assert!(report["diagnostics"].to_string().contains("past the limit of 500000 instructions"));
    }
}

#[track_caller]
fn assert_near(registers: &Value, truth: u64) {
    let [value, low, high] =
        ["/value", "/range/0", "/range/1"].map(|at| registers["vector"].pointer(at).unwrap().as_u64().unwrap());
    assert!(value.abs_diff(truth) * 4 <= truth && (low..=high).contains(&truth), "{} for {truth}", registers["vector"]);
}

/// The counts are clang 22's. The loop over a tile is unrolled, and its loads rise as far as occupancy allows.
#[test]
fn a_tiled_product_takes_the_registers_that_cost_no_wave() {
    for (device, truth) in [(AMD, 62), (RDNA, 93), ("amd-gfx1100", 96)] {
        assert_near(&registers(include_str!("kernels/product.cl"), device, ""), truth);
    }
}

/// The counts are nvcc 13.0's.
#[test]
fn restrict_lets_loads_pass_stores_and_launch_bounds_cap_them() {
    let copy = |options| registers(include_str!("kernels/copy.cu"), "nvidia-sm86", options);
    assert_near(&copy("-DBOUNDS= -DRESTRICT="), 18);
    assert_near(&copy("-DBOUNDS= -DRESTRICT=__restrict__"), 36);
    let bounded = accumulators(100).replace("kernel void", "__global__ void __launch_bounds__(1024)");
    let bounded = bounded.replace("global ", "").replace("constant ", "").replace("get_global_id(0)", "threadIdx.x");
    assert_eq!(value(&bounded, "nvidia-sm86", "vector"), 64);
}

#[test]
fn intel_takes_the_widest_sub_group_that_fits_and_pays() {
    let sizes = |device: &str, options: &str| {
        let report = report(include_str!("kernels/widths.cl"), device, options);
        let kernels = report["kernels"].as_array().unwrap();
        assert_eq!(kernels.len(), 10, "{}", report["diagnostics"]);
        kernels
            .iter()
            .map(|it| (it["name"].as_str().unwrap().to_owned(), it["subGroups"]["size"]["value"].as_u64().unwrap()))
            .collect::<Vec<_>>()
    };
    for (name, size) in sizes("intel-xe-lp", "") {
        // A known gap: a private array that a loop carries costs Intel's compiler more registers than we count.
        assert_eq!(name.ends_with(&format!("_{size}")), name != "more_values_16", "{name}: {size}");
    }
    assert!(sizes("intel-xe-lp", "-cl-opt-disable").iter().all(|&(_, size)| size == 8));
}

/// nvcc 13.0 takes 24 registers.
#[test]
fn printf_is_a_call_on_nvidia() {
    assert_near(&registers("__global__ void k() { printf(\"%d\\n\", threadIdx.x); }", "nvidia-sm90", ""), 24);
}
