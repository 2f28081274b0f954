//! Counts launches as a prediction does, and prints the counts as JSON for `fit_time`.
//!
//!     cargo run --profile quick --example count_launches -- DEVICE CASES.jsonl > counts.jsonl
//!
//! `DEVICE` is a model's id or a profile's path. Each case has a `launch`, whose file is relative to the cases, and is
//! printed with its `counts` in place of that.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use clscope::compiler::Compiler;
use clscope::device::Profile;
use clscope::launch::{Launch, Planned};
use clscope::predict::{dispatch, timing::Gpu};
use serde_json::{Value, json};

fn count(launch: &Value, folder: &Path, profile: &Arc<Profile>) -> Result<Value, String> {
    let launch = Launch::parse(launch.to_string().as_bytes()).map_err(|error| error.message)?;
    let (folder, started) = (folder.to_owned(), Instant::now());
    let files = Arc::new(move |path: &str| std::fs::read(folder.join(path)).ok());
    let planned = Planned::new(&launch, profile, Some(files), Compiler::ALL).map_err(|error| error.message)?;
    let ((dispatch, model, _), planning) = (&planned.dispatches[0], started.elapsed());
    let gpu = Gpu::of(profile).ok_or("the device has no speed")?;
    let counted = dispatch::count(dispatch, model, &gpu, &planned).map_err(|failure| failure.message)?;
    let took = [planning, started.elapsed() - planning].map(|time| time.as_millis() as u64);
    Ok(json!({ "architecture": profile.architecture, "product": gpu.product, "counts": counted.counts, "took": took }))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, device, cases] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a device and cases".into());
    };
    let profile = match std::fs::read(device) {
        Ok(bytes) => Arc::new(Profile::from_file(&bytes, None)?),
        Err(_) => Profile::model(device)?,
    };
    for line in std::fs::read_to_string(cases)?.lines() {
        let mut case: serde_json::Map<String, Value> = serde_json::from_str(line)?;
        match count(
            &case.remove("launch").unwrap_or_default(),
            Path::new(cases).parent().unwrap_or(Path::new(".")),
            &profile,
        ) {
            Ok(Value::Object(counted)) => {
                case.extend(counted);
                println!("{}", Value::Object(case));
            }
            failure => eprintln!("{}: {failure:?}", case["name"]),
        }
    }
    Ok(())
}
