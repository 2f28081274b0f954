//! The steps for CUDA and HIP.

use super::{Compilation, Input, Language, no_kernel};
use crate::cuda::{self, Platform};
use crate::opencl::cxx::Job;
use crate::{Target, preprocess};

impl Compilation {
    pub(super) fn compile_cuda(&mut self, input: &Input, target: &Target) {
        let platform = Platform::new(input, target);
        let mut unit = preprocess::cuda::preprocess(input, &self.options, &platform, None);
        self.diagnostics = std::mem::take(&mut unit.diagnostics);
        self.diagnostics.iter_mut().for_each(|diagnostic| Language::Cuda.reword_diagnostic(diagnostic));
        if unit.complete {
            let compiled = cuda::compile(&unit, &self.options, &platform, Job::Kernels, &mut self.diagnostics);
            self.module = compiled.map(|compiled| compiled.module);
        }
        if self.module.as_ref().is_some_and(|module| module.kernels.is_empty()) {
            self.missing_kernel = Some(no_kernel::explain_cuda(&unit));
        }
        self.has_main = super::program::defines_main(&unit);
        self.sources = unit.sources;
    }
}
