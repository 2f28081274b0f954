//! The simulator, through launches. Each test gives a kernel of `global int *out` and what OpenCL says of it.

mod bounds;
mod collectives;
mod copies;
mod execution;
mod faults;
mod limits;
mod orders;
mod trace;
mod undefined;

use clscope::cl::{Runtime, system_clock};
use clscope::device::Profile;
use clscope::launch::{Launch, Run, RunOptions};
use serde_json::{Value, json};

const DEVICES: [&str; 2] = ["simulator", "amd-gfx1030"];

/// A launch of the kernel `k`, whose one argument is `length` zeros.
fn launch(source: &str, global: u32, local: u32, length: u32) -> Value {
    let args = json!([{ "buffer": "int", "length": length }]);
    json!({ "version": 1, "source": source, "kernel": "k", "global": [global], "local": [local], "args": args })
}

/// The same, where `body` has the ids `g` and `l`, and starts on line 2.
fn kernel(body: &str, global: u32, local: u32) -> Value {
    let header = "kernel void k(global int *out) { int g = get_global_id(0), l = get_local_id(0);";
    let mut launch = launch(&format!("{header}\n{body}\n}}"), global, local, global);
    launch["options"] = "-cl-std=CL3.0".into();
    launch
}

fn outcome(launch: &Value, device: &str, check: bool) -> Result<Value, String> {
    let mut runtime = Runtime::new(system_clock);
    let device = runtime.add_model(Profile::model(device).unwrap()).unwrap();
    let launch = Launch::parse(launch.to_string().as_bytes()).unwrap();
    let outcome = Run::to_end(&mut runtime, &launch, device, RunOptions { check, ..Default::default() });
    outcome.map(|outcome| serde_json::to_value(outcome).unwrap()).map_err(|error| {
        error.diagnostics.iter().fold(error.to_string(), |text, diagnostic| text + "\n" + &diagnostic.rendered)
    })
}

fn checked(launch: &Value, device: &str) -> Value {
    outcome(launch, device, true).unwrap_or_else(|error| panic!("{error}"))
}

/// One line for each finding of this severity.
fn findings(result: &Value, severity: &str) -> String {
    let describe = |it: &Value| {
        let related: Vec<String> = it["related"].as_array().unwrap().iter().map(|it| it["line"].to_string()).collect();
        let (kind, message) = (it["kind"].as_str().unwrap(), it["message"].as_str().unwrap());
        format!("{} [{}] {kind} x{}: {message}\n", it["line"], related.join(" "), it["count"])
    };
    result["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == severity).map(describe).collect()
}

/// The different lines and kinds of the errors, such as `3 data-race`.
fn faults(launch: &Value, device: &str) -> Vec<String> {
    let result = checked(launch, device);
    assert_eq!(result["stopped"], Value::Null);
    let errors = result["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    let mut faults: Vec<_> = errors.map(|it| format!("{} {}", it["line"], it["kind"].as_str().unwrap())).collect();
    faults.dedup();
    faults
}

/// For a body in two groups of four, on each device.
#[track_caller]
fn assert_faults(body: &str, expected: &[&str]) {
    assert_faults_with("", body, expected);
}

/// The same, with `declarations` before the kernel on line 1.
#[track_caller]
fn assert_faults_with(declarations: &str, body: &str, expected: &[&str]) {
    let mut launch = kernel(body, 8, 4);
    launch["source"] = format!("{declarations} {}", launch["source"].as_str().unwrap()).into();
    launch["options"] = "-cl-std=CL2.0".into();
    for device in DEVICES {
        assert_eq!(faults(&launch, device), expected, "on {device}: {body}");
    }
}
