//! Separate compilation: `clCompileProgram` checks a unit, and `clLinkProgram` compiles several into one module.

use super::{Compilation, Compiler, Input, Language, compile_opencl_with, refuse};
use crate::options::BuildOptions;
use crate::preprocess::preprocess_after;
use crate::{Target, opencl};
use clscope_base::text;

impl Compiler {
    /// Checks a unit, which may use what others define. OpenCL C gives no module until it is linked.
    pub fn compile_object(self, input: &Input, target: &Target) -> Compilation {
        if input.language() != Language::OpenCl {
            return (self.compile)(input, target);
        }
        compile_opencl_with(input, target, &mut |unit, options, target, diagnostics| {
            opencl::check(&opencl::parse(unit, options, target), options, target, diagnostics);
            None
        })
    }

    /// Links units that [`Self::compile_object`] has accepted. The program's options are those of the first.
    pub fn link(self, inputs: &[Input], target: &Target) -> Compilation {
        match inputs {
            [] => return refuse(&Input::new(""), "there is nothing to link"),
            [only] => return (self.compile)(only, target),
            _ => {}
        }
        let (mut linked, mut units) = (Compilation::new(Language::OpenCl), Vec::new());
        for input in inputs {
            match input.language() {
                Language::OpenCl => {}
                Language::Wgsl => return refuse(input, "a WGSL shader cannot be linked with other programs"),
                Language::Cuda => return refuse(input, "a CUDA source cannot be linked with other programs"),
            }
            let (Ok(source), Ok(options)) = (text::decode(input.source.as_bytes()), BuildOptions::parse(input.options))
            else {
                return (self.compile)(input, target);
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
}
