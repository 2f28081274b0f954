//! Runs whole programs on a model, natively.
//!
//! `cargo run -p clscope-host --example run -- [--check] [--device ID] [--library DIR] [--file PATH] FILE.cu [ARGUMENTS]`
//!
//! With `--library src/host/library`, the host's headers are read from disk, so that an edit to them needs no build.

use std::io::{Read, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clscope::cl::{Runtime, Source, system_clock};
use clscope::device::Profile;
use clscope_host::{Options, Output, Run, State, library};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (mut words, mut options) = (std::env::args().skip(1), Options::default());
    let (mut device, mut from_disk) = ("nvidia-sm90".to_owned(), None);
    let path = loop {
        let word = words.next().ok_or("name a file")?;
        let mut value = || words.next().ok_or("a flag lacks its value");
        match &word[..] {
            "--check" => options.check = true,
            "--device" => device = value()?,
            "--options" => options.build_options = value()?,
            "--library" => from_disk = Some(library::read_from(value()?.as_ref())?),
            "--file" => {
                _ = value().map(|path| std::fs::read(&path).map(|bytes| options.files.insert(path, bytes)))??
            }
            _ => break word,
        }
    };
    options.arguments = words.collect();
    let text = clscope::text::decode(&std::fs::read(&path)?)?.into_owned();
    let source = Source {
        files: Some(Arc::new(|path: &str| std::fs::read(path).ok())),
        ..Source::named(text, Some(path), None)
    };

    let mut runtime = Runtime::new(system_clock);
    let devices = [runtime.add_model(Profile::model(&device)?)?; 2];
    let started =
        Run::start_with(from_disk.as_ref().unwrap_or(&library::LIBRARY), &mut runtime, &source, devices, options);
    let mut run = started.map_err(|error| {
        error.diagnostics.iter().for_each(|diagnostic| eprint!("{}", diagnostic.rendered));
        error.message
    })?;
    loop {
        let state = run.advance(&mut runtime, 50_000_000);
        for (output, bytes) in run.take_output() {
            if output == Output::Stdout {
                std::io::stdout().write_all(bytes)
            } else {
                std::io::stderr().write_all(bytes)
            }?;
        }
        match state {
            State::Ended => break,
            State::AwaitsInput => {
                let mut chunk = [0; 4096];
                let count = std::io::stdin().read(&mut chunk)?;
                run.add_input((count > 0).then_some(&chunk[..count]));
            }
            State::Busy | State::AwaitsDevice => {}
        }
    }
    let outcome = run.finish(&mut runtime)?;
    outcome.diagnostics.iter().for_each(|diagnostic| eprint!("{}", diagnostic.rendered));
    outcome.findings.iter().for_each(|found| eprint!("[{:?}] {}", found.finding.kind, found.finding.rendered));
    Ok(outcome.exit_code.into())
}
