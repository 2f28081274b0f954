//! Sources and their build options.

use clscope::compiler::options::BuildOptions;
use clscope::compiler::preprocess::preprocess;
use clscope::compiler::{Compiler, Includes, Input, Language};
use clscope::emit::emit;
use clscope::report::{InspectOptions, inspect};
use clscope::text;

use crate::{device_for, no_files};

const KERNEL_WITH_MACROS: &[u8] = b"#ifdef N\nkernel void k(global float *p) { p[N] = F(p[0]) / 3.0; }\n#endif\n";

/// What follows a form feed is every header whose name ends in `.h`.
pub fn preprocessor(bytes: &[u8]) {
    let Ok(text) = text::decode(bytes) else { return };
    let (source, header) = text.split_once('\x0c').unwrap_or((&text, ""));
    let includes = |path: &str| path.ends_with(".h").then(|| header.into());
    let input = Input { includes: &includes, ..Input::new(source) };
    let preprocessed = preprocess(&input, &BuildOptions::default(), &device_for(bytes).target());
    for diagnostic in &preprocessed.diagnostics {
        diagnostic.locate(&preprocessed.sources);
    }
}

pub fn opencl(bytes: &[u8]) {
    let options = ["", "-cl-std=CL3.0", "-cl-std=CL2.0 -cl-fast-relaxed-math", "-cl-std=CL3.0", ""][bytes.len() % 5];
    translate(bytes, Language::OpenCl, options);
}

pub fn wgsl(bytes: &[u8]) {
    translate(bytes, Language::Wgsl, "");
}

pub fn cuda(bytes: &[u8]) {
    translate(bytes, Language::Cuda, "-shared=256");
}

/// Files, split at form feeds. Each has its path on its first line, and the first is the shader.
struct Project<'a>(Vec<(&'a str, &'a str)>);

impl Includes for Project<'_> {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.iter().find(|(own, _)| *own == path).map(|(_, text)| text.as_bytes().to_vec())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.0.iter().filter_map(|(path, _)| Some(path.strip_prefix(folder)?.to_owned())).collect()
    }
}

pub fn dialects(bytes: &[u8]) {
    let Ok(text) = text::decode(bytes) else { return };
    let project = Project(text.split('\x0c').filter_map(|file| file.split_once('\n')).collect());
    let Some(&(name, source)) = project.0.first() else { return };
    let (file_name, options) = (Some(name.to_owned()), Some("-DA -DN=4 -DT=vec2<f32> -I lib".to_owned()));
    let options = InspectOptions { language: Some(Language::Wgsl), file_name, options, ..Default::default() };
    inspect(source.as_bytes(), &device_for(bytes), &options, &project).expect("the options are valid");
}

pub fn options(bytes: &[u8]) {
    let options = String::from_utf8_lossy(bytes);
    let shader = b"override N: u32; @id(1) override F = 0.5; @compute @workgroup_size(N) fn k() { _ = F; }";
    for source in [KERNEL_WITH_MACROS, shader] {
        let options = InspectOptions { options: Some(options.to_string()), ..Default::default() };
        let includes = |path: &str| path.ends_with(".h").then(|| b"#define F(x) x\n".into());
        let _ = inspect(source, &device_for(bytes), &options, &includes);
    }
}

/// Inspects a source, then translates its last kernel to WGSL.
fn translate(source: &[u8], language: Language, options: &str) {
    let device = device_for(source);
    let options = InspectOptions { language: Some(language), options: Some(options.into()), ..Default::default() };
    let mut report = inspect(source, &device, &options, &no_files).expect("the options are valid");
    if let kernel @ Some(_) = report.kernel_names.pop() {
        let _ = emit(Compiler::ALL, source, &device, &InspectOptions { kernel, ..options }, &no_files);
    }
}
