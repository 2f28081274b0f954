//! What host code means. Each program in `host/` checks itself and prints `done`, here and when g++ builds it.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use clscope::cl::{Runtime, Source, system_clock};
use clscope::compiler::diagnostic::Severity;
use clscope::compiler::{Input, program};
use clscope::device::Profile;
use clscope_host::library::LIBRARY;
use clscope_host::{Options, Run, State};

use crate::programs::check_diagnostics;
use crate::support::{build_with_gcc, files_in};

/// What the program prints, and then what checking it finds.
fn run(path: &Path, text: String) -> String {
    let source = Source {
        files: Some(Arc::new(|path: &str| std::fs::read(path).ok())),
        ..Source::named(text, Some(path.display().to_string()), None)
    };
    let mut runtime = Runtime::new(system_clock);
    let devices = [runtime.add_model(Profile::model("simulator").unwrap()).unwrap(); 2];
    let started = Run::start(&mut runtime, &source, devices, Options { check: true, ..Default::default() });
    let mut run = started.unwrap_or_else(|error| panic!("{path:?}: {error}"));
    while run.advance(&mut runtime, 1_000_000_000) != State::Ended {}
    let outcome = run.finish(&mut runtime).unwrap();
    let findings = outcome.findings.iter().map(|found| &found.finding.rendered);
    let diagnostics = outcome.diagnostics.iter().filter(|it| it.severity == Severity::Error).map(|it| &it.rendered);
    findings.chain(diagnostics).fold(outcome.stdout + &outcome.stderr, |text, more| text + more)
}

#[test]
fn every_check_holds() {
    for (path, text) in files_in("host") {
        assert_eq!(run(&path, text), "done\n", "{path:?}");
    }
}

#[test]
fn recursion_on_the_device_has_a_limit() {
    let source = "__device__ int sum(int n) { return n ? n + sum(n - 1) : 0; }
        __global__ void k(int n) { printf(\"%d\\n\", sum(n)); }
        int main() { k<<<1, 1>>>(31); cudaDeviceSynchronize(); k<<<1, 1>>>(32); return cudaDeviceSynchronize(); }";
    let said = run(Path::new("test.cu"), source.to_owned());
    assert!(said.starts_with("496\n") && said.contains("limit of 32 levels"), "{said}");
}

#[test]
#[ignore = "needs g++"]
fn every_check_holds_with_gcc() {
    for (path, _) in files_in("host").iter().filter(|(_, text)| !text.contains("<<<")) {
        assert_eq!(Command::new(build_with_gcc(path)).output().unwrap().stdout, b"done\n", "{path:?}");
    }
}

#[test]
fn each_mistake_gets_its_diagnostics() {
    let target = Profile::model("nvidia-sm90").unwrap().target();
    check_diagnostics("mistakes", |source| {
        program::compile(&Input { file_name: "test.cu", ..Input::new(source) }, &target, &LIBRARY).device
    });
}
