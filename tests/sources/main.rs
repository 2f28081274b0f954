//! From the bytes of a file to tokens or IR: encodings, build options, the preprocessor and WGSL.

mod dialects;
mod encodings;
mod options;
mod preprocessor;
mod scripts;
mod wgsl;

use std::path::PathBuf;

use clscope::compiler::options::BuildOptions;
use clscope::compiler::preprocess::{Preprocessed, preprocess};
use clscope::compiler::{Compilation, Input, Target};

fn target() -> Target {
    Target { extensions: vec!["cl_khr_fp16".to_owned()], ..Target::PLAIN }
}

fn fixtures(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(format!("{}/tests/fixtures/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let found: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    assert!(!found.is_empty());
    found
}

fn preprocessed(input: &Input) -> Preprocessed {
    preprocess(input, &BuildOptions::parse(input.options).unwrap(), &target())
}

/// The tokens of a source that has no errors, with spaces between.
fn tokens(input: &Input) -> String {
    let output = preprocessed(input);
    assert!(!output.diagnostics.iter().any(|diagnostic| diagnostic.is_error()), "{:?}", output.diagnostics);
    let spellings: Vec<&str> = output.tokens.iter().map(|token| token.spelling(&output.symbols)).collect();
    spellings.join(" ").trim_end().to_owned()
}

/// A line for each diagnostic, and for the lack of a kernel.
fn messages(compilation: &Compilation) -> String {
    let all = compilation.diagnostics.iter().cloned().chain(compilation.missing_kernel());
    let line = |diagnostic: clscope::compiler::diagnostic::Diagnostic| {
        let located = diagnostic.locate(&compilation.sources);
        let hint = located.hint.map(|hint| format!(" [{hint}]")).unwrap_or_default();
        format!("{}:{} {:?}: {}{hint}\n", located.line, located.column, located.severity, located.message)
    };
    all.map(line).collect()
}
