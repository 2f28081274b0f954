//! Every kernel in `kernels` translates in each mode to WGSL that naga, and so Firefox, accepts.

use std::collections::BTreeSet;

use super::*;

#[test]
fn every_fixture_translates_in_each_mode() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wgsl_out/kernels");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let modes = [
        (Specialization { split: true, ..plain_launch() }, Capabilities::default()),
        (
            Specialization { split: true, is_folded: true, is_large: true, ..plain_launch() },
            Capabilities { arithmetic: BEST_ARITHMETIC, ..Capabilities::default() },
        ),
        (
            Specialization::default(),
            Capabilities { sub_groups: wgsl_out::SubGroupSupport::Parts, ..Capabilities::default() },
        ),
    ];
    let mut count = 0;
    let mut called = BTreeSet::new();
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "cl")) {
        let (source, file_name) = (std::fs::read_to_string(&path).unwrap(), path.to_str().unwrap());
        let includes = |path: &str| std::fs::read(path).ok();
        let compilation =
            compile(&Input { file_name, options: "-cl-std=CL3.0", includes: &includes, ..Input::new(&source) });
        let module = compilation.module.as_ref().unwrap();
        for (index, kernel) in module.kernels.iter().enumerate() {
            for (specialization, capabilities) in &modes {
                let shader = emit(&compilation, index, specialization, capabilities);
                assert!(shader.is_ok(), "{}: {shader:?}", kernel.name);
                let to_run = wgsl_out::translate(module, index, specialization, capabilities);
                let wgsl = to_run.unwrap().wgsl;
                validate(&wgsl);
                called.extend(predeclared_calls(&wgsl));
                count += 1;
            }
        }
    }
    assert!(count > 0 && called.contains("arrayLength"));
    for name in called {
        // A kernel with the name of a WGSL function would hide that function from the whole shader.
        let source = "kernel void k(global int *p) { *p = 1; }";
        let mut compilation = compile(&Input::new(source));
        compilation.module.as_mut().unwrap().kernels[0].name = name.clone();
        assert_ne!(emit(&compilation, 0, &plain_launch(), &Capabilities::default()).unwrap().entry_point, name);
    }
}

/// The functions and types that a shader calls and does not declare.
fn predeclared_calls(wgsl: &str) -> Vec<String> {
    let is_in_name = |character: char| character.is_alphanumeric() || "_@".contains(character);
    let code = wgsl.lines().filter(|line| !line.trim_start().starts_with("//") && !line.starts_with("diagnostic"));
    let before_parentheses = code.flat_map(|line| line.match_indices('(').map(|(at, _)| &line[..at]));
    let names: BTreeSet<&str> =
        before_parentheses.filter_map(|text| text.rsplit(|it| !is_in_name(it)).next()).collect();
    let is_declared = |name: &str| wgsl.contains(&format!("fn {name}(")) || wgsl.contains(&format!("struct {name} "));
    let is_call = |name: &&str| !name.is_empty() && !name.starts_with('@') && !is_declared(name);
    names.into_iter().filter(is_call).map(str::to_owned).collect()
}
