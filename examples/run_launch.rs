//! Runs a launch on the simulator and prints the result as JSON. A file that holds a case (`launch` or `check`) will do.
//!
//! `cargo run --example run_launch -- [--check] [--device ID] LAUNCH.json`

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clscope::cl::{Runtime, system_clock};
use clscope::device::Profile;
use clscope::launch::{Launch, Run, RunOptions};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut check, mut device, mut path) = (false, "simulator".to_owned(), None);
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--check" => check = true,
            "--device" => device = words.next().ok_or("--device needs an id")?,
            _ => path = Some(PathBuf::from(word)),
        }
    }
    let path = path.ok_or("usage: run_launch [--check] [--device ID] LAUNCH.json")?;
    let mut bytes = std::fs::read(&path)?;
    if let Ok(case) = serde_json::from_slice::<serde_json::Value>(&bytes)
        && let Some(launch) = case.get("launch").or(case.get("check"))
    {
        check |= case.get("check").is_some();
        bytes = serde_json::to_vec(launch)?;
    }

    let mut runtime = Runtime::new(system_clock);
    let device = runtime.add_model(Profile::model(&device)?)?;
    let files = move |name: &str| std::fs::read(path.parent()?.join(name)).ok();
    let options = RunOptions { check, files: Some(Arc::new(files)), ..Default::default() };
    match Launch::parse(&bytes).and_then(|launch| Run::to_end(&mut runtime, &launch, device, options)) {
        Ok(outcome) => println!("{}", serde_json::to_string(&outcome)?),
        Err(error) => {
            eprintln!("{error}");
            error.diagnostics.iter().for_each(|diagnostic| eprintln!("{}", diagnostic.rendered));
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}
