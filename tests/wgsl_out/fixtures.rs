//! Every kernel in `kernels` translates in each mode to WGSL that naga, and so Firefox, accepts.

use super::*;

#[test]
fn every_fixture_translates_in_each_mode() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wgsl_out/kernels");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let modes = [
        (Specialization { split: true, ..plain_launch() }, Capabilities::default()),
        (
            Specialization::default(),
            Capabilities { sub_groups: wgsl_out::SubGroupSupport::Parts, ..Capabilities::default() },
        ),
    ];
    let mut count = 0;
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
                validate(&to_run.unwrap().wgsl);
                count += 1;
            }
        }
    }
    assert!(count > 0);
}
