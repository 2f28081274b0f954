use std::path::{Path, PathBuf};
use std::process::Command;

use clscope::compiler::diagnostic::build_log;
use clscope::compiler::ir::Module;
use clscope::compiler::{self, Compilation, Input, Language};
use clscope::device::Profile;

/// The path and text of each `.cu` file in a folder beside this one.
pub fn files_in(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cxx").join(folder).read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "cu");
    let read = |path: PathBuf| (path.clone(), std::fs::read_to_string(path).unwrap().replace('\r', ""));
    let mut files: Vec<_> = paths.map(read).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

pub fn build_with_gcc(source: &Path) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.file_stem().unwrap());
    let built = Command::new("g++").args(["-std=c++17", "-w", "-x", "c++", "-o"]).arg(&program).arg(source).status();
    assert!(built.unwrap().success(), "{source:?}");
    program
}

pub fn compile(source: &str, options: &str) -> Compilation {
    let input = Input { options, language: Some(Language::Cuda), file_name: "test.cu", ..Input::new(source) };
    compiler::compile(&input, &Profile::model("nvidia-sm90").unwrap().target())
}

pub fn log(compilation: &Compilation) -> String {
    build_log(&compilation.located_diagnostics())
}

pub fn module(source: &str, options: &str) -> Module {
    let compilation = compile(source, options);
    let log = log(&compilation);
    compilation.module.unwrap_or_else(|| panic!("{log}"))
}
