//! The steps for CUDA and HIP.

use super::{Compilation, Input, Language, no_kernel, recognize};
use crate::cuda::{self, Platform};
use crate::diagnostic::{Diagnostic, Missing};
use crate::opencl::cxx::Job;
use crate::source::SourceMap;
use crate::{Target, preprocess, python};

impl Compilation {
    pub(super) fn compile_cuda(&mut self, input: &Input, target: &Target) {
        let Some(sources) = self.cuda_sources(input) else { return };
        let platform = Platform::new(input, target);
        let mut unit = preprocess::cuda::preprocess(sources, input, &self.options, &platform, None);
        self.diagnostics.append(&mut unit.diagnostics);
        self.diagnostics.iter_mut().for_each(|diagnostic| Language::Cuda.reword_diagnostic(diagnostic));
        let mut missing: Vec<_> =
            self.diagnostics.extract_if(.., |it| matches!(it.missing, Some(Missing::Header(_)))).collect();
        self.has_main = super::program::defines_main(&unit);
        let global = unit.symbols.find("__global__");
        let first_marked = unit.tokens.iter().find(|token| Some(token.text) == global).map(|token| token.span);
        if unit.complete {
            let compiled = cuda::compile(&mut unit, &self.options, &platform, Job::Kernels, &mut self.diagnostics);
            self.module = compiled.map(|compiled| compiled.module);
        }
        if self.module.as_ref().is_some_and(|module| module.kernels.is_empty()) {
            self.missing_kernel = Some(no_kernel::explain_cuda(&unit.sources.files()[0], first_marked));
        }
        self.weigh_missing_headers(&mut missing);
        self.diagnostics.append(&mut missing);
        self.sources = unit.sources;
    }

    /// The file, and then, if it is Python, the CUDA that it holds.
    pub(super) fn cuda_sources(&mut self, input: &Input) -> Option<SourceMap> {
        let Self { sources, options, embedded_shaders, diagnostics, .. } = self;
        sources.add(input.file_name, input.source);
        if recognize::is_python(input.file_name, input.source) {
            python::extract(sources, options, embedded_shaders, diagnostics)?;
        }
        Some(std::mem::take(sources))
    }

    /// A header that only host code needs should not stop a report. One has a note if it may have decided an `#if`.
    fn weigh_missing_headers(&mut self, missing: &mut [Diagnostic]) {
        let has_kernels = self.module.is_some() && self.missing_kernel.is_none();
        let mut errors = self.diagnostics.iter().filter(|it| it.is_error());
        match (errors.next().cloned(), &mut *missing) {
            (None, _) if has_kernels => {
                for error in missing.iter_mut().filter(|error| error.notes.is_empty()) {
                    let message =
                        format!("{}; the kernels compile without it, and any in it are left out", error.message);
                    *error = Diagnostic {
                        hint: error.hint.take(),
                        missing: error.missing.take(),
                        ..Diagnostic::advice(error.span, message)
                    };
                }
            }
            // The errors most likely follow from the header. The first is shown, in case it does not.
            (Some(first), [.., last]) => {
                last.notes.push((
                    first.span,
                    format!("with what is missing left out, the first error is: {}", first.message),
                ));
                self.diagnostics.retain(|it| !it.is_error());
            }
            _ => {}
        }
    }
}
