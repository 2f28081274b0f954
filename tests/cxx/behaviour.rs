//! What programs mean. Each file in `behaviour/` checks itself, on the simulator and as a host program built by g++.

use std::process::Command;
use std::sync::Arc;

use clscope::cl::{Runtime, system_clock};
use clscope::device::Profile;
use clscope::launch::{Launch, Run, RunOptions};
use serde_json::json;

use crate::support::{build_with_gcc, files_in};

/// The number of checks that ran, and the line of the first that failed.
fn run(source: &str) -> Result<(u32, u32), String> {
    let args = json!([{ "buffer": "int", "length": 2, "fill": "zero" }, { "scalar": "int", "value": 1 }]);
    let launch =
        json!({ "version": 1, "source": source, "language": "cuda", "kernel": "test", "global": [1], "args": args });
    let mut runtime = Runtime::new(system_clock);
    let device = runtime.add_model(Profile::model("simulator").unwrap()).unwrap();
    let prelude = |path: &str| path.ends_with("prelude.h").then(|| include_bytes!("behaviour/prelude.h").to_vec());
    let options = RunOptions { files: Some(Arc::new(prelude)), ..Default::default() };
    let launch = Launch::parse(launch.to_string().as_bytes()).unwrap();
    let outcome = Run::to_end(&mut runtime, &launch, device, options).map_err(|error| error.to_string())?;
    let (words, _) = outcome.args[0].as_ref().unwrap().bytes.as_chunks();
    Ok((u32::from_le_bytes(words[0]), u32::from_le_bytes(words[1])))
}

#[test]
fn every_check_holds() {
    let fault = |(path, source): (_, String)| match run(&source) {
        Ok((count, 0)) if count >= source.matches("CHECK(").count() as u32 => None,
        outcome => Some(format!("{path:?}: {outcome:?}")),
    };
    let faults: Vec<_> = files_in("behaviour").into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n").replace("\\n", "\n"));
}

#[test]
fn a_check_can_fail() {
    assert_eq!(run("#include \"prelude.h\"\nTEST { CHECK(one);\nCHECK(!one); }"), Ok((2, 3)));
}

#[test]
#[ignore = "needs g++"]
fn every_check_holds_with_gcc() {
    for (path, _) in files_in("behaviour") {
        assert!(Command::new(build_with_gcc(&path)).status().unwrap().success(), "{path:?}");
    }
}
