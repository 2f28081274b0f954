//! Device models and the report. `tests/fixtures/devices/README.md` says where the expected values come from.

mod advice;
mod clinfo;
mod imports;
mod occupancy;
mod origins;
mod profiles;
mod report;
mod sub_groups;
mod tables;
mod vendor;

use std::path::PathBuf;

use clscope::device::Profile;
use clscope::report::{InspectOptions, InvalidOption};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

const SIMPLE: &str = "kernel void k(global float *p) { p[get_global_id(0)] *= 2; }";

/// The same cases on every run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn fixture_path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture_path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn fixture(name: &str) -> String {
    String::from_utf8(fixture_bytes(name)).unwrap().replace("\r\n", "\n")
}

fn options(options: Value) -> InspectOptions {
    serde_json::from_value(options).unwrap()
}

/// The report as JavaScript gets it.
fn try_inspect(file: impl AsRef<[u8]>, device: &str, given: Value) -> Result<Value, InvalidOption> {
    let profile = Profile::model(device).unwrap();
    clscope::report::inspect(file.as_ref(), &profile, &options(given), &|_: &str| None).map(|report| json!(report))
}

fn inspect(file: impl AsRef<[u8]>, device: &str, options: Value) -> Value {
    try_inspect(file, device, options).unwrap()
}

/// The first kernel of a file that has no errors.
fn kernel(file: impl AsRef<[u8]>, device: &str, options: Value) -> Value {
    let report = inspect(file, device, options);
    assert!(report["kernels"][0].is_object(), "{}", report["diagnostics"]);
    report["kernels"][0].clone()
}

/// The message of a report that has one error and no kernels.
fn error(file: impl AsRef<[u8]>, options: Value) -> String {
    let report = inspect(file, "webgpu-baseline", options);
    assert_eq!((&report["kernels"], &report["diagnostics"][0]["severity"]), (&json!([]), &json!("error")), "{report}");
    report["diagnostics"][0]["message"].as_str().unwrap().to_owned()
}

fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}

#[track_caller]
fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}
