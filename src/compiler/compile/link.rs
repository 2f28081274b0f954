//! Separate compilation: `clCompileProgram` checks a unit, and `clLinkProgram` compiles several into one module.

use super::{Compilation, Failure, Input, Language, compile, compile_opencl_with};
use crate::diagnostic::Diagnostic;
use crate::options::BuildOptions;
use crate::preprocess::preprocess_after;
use crate::source::Span;
use crate::{Target, opencl};
use clscope_base::text;

/// Checks a unit, which may use what others define. OpenCL C gives no module until it is linked.
pub fn compile_object(input: &Input, target: &Target) -> Compilation {
    if input.language() == Language::Wgsl {
        return compile(input, target);
    }
    compile_opencl_with(input, target, &mut |unit, options, target, diagnostics| {
        opencl::check(&opencl::parse(unit, options, target), options, target, diagnostics);
        None
    })
}

/// Links units that [`compile_object`] has accepted. The program's options are those of the first.
pub fn link(inputs: &[Input], target: &Target) -> Compilation {
    let mut linked = Compilation::new(Language::OpenCl);
    let refuse = |input, message: &str| {
        Compilation::new(Language::OpenCl).refuse(input, Failure::Source, Diagnostic::error(Span::NONE, message))
    };
    match inputs {
        [] => return refuse(&Input::new(""), "there is nothing to link"),
        [only] => return compile(only, target),
        _ => {}
    }
    let mut units = Vec::new();
    for input in inputs {
        let language = input.language();
        if language == Language::Wgsl {
            return refuse(input, "a WGSL shader cannot be linked with other programs");
        }
        let (Ok(source), Ok(options)) = (text::decode(input.source.as_bytes()), BuildOptions::parse(input.options))
        else {
            return compile(input, target);
        };
        let mut unit = preprocess_after(linked.sources, &Input { source: &source, ..*input }, &options, target);
        linked.sources = unit.sources.clone();
        linked.diagnostics.append(&mut unit.diagnostics);
        units.push((unit, options));
    }
    if units.iter().all(|(unit, _)| unit.complete) {
        linked.module = opencl::link(&units, target, &mut linked.diagnostics);
    }
    linked.options = units.swap_remove(0).1;
    linked.conclude();
    linked
}
