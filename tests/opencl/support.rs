use std::path::Path;

use clscope::compiler::diagnostic::build_log;
use clscope::compiler::ir::{self, Module};
use clscope::compiler::{self, Compilation, Input};
use clscope::device::Profile;

/// The name and text of each file in a folder beside this one.
pub fn files_in(folder: &str) -> Vec<(String, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/opencl").join(folder).read_dir().unwrap();
    let read = |entry: std::fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap().replace('\r', ""))
    };
    let mut files: Vec<_> = entries.map(|entry| read(entry.unwrap())).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

/// Also verifies the module, if there is one.
pub fn compile_for(device: &str, source: &str, options: &str) -> Compilation {
    let target = Profile::model(device).unwrap().target();
    let compilation = compiler::compile(&Input { options, ..Input::new(source) }, &target);
    if let Some(Err(error)) = compilation.module.as_ref().map(ir::verify) {
        panic!("{error}, in\n{source}");
    }
    compilation
}

pub fn log(compilation: &Compilation) -> String {
    build_log(&compilation.located_diagnostics())
}

pub fn module_for(device: &str, source: &str) -> Module {
    let compilation = compile_for(device, source, "");
    let log = log(&compilation);
    compilation.module.unwrap_or_else(|| panic!("{log}"))
}
