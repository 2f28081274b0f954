//! A kernel as it was built for one device.

use std::sync::{Arc, OnceLock};

use crate::error::{Code, Error, Result};
use clscope_compiler::Compilation;
use clscope_compiler::ir::Module;
use clscope_compiler::kernel::Kernel;
use clscope_device::{KernelModel, Overrides, Profile};

pub(crate) struct BuiltKernel {
    /// A successful compilation, so it has a module.
    pub compilation: Arc<Compilation>,
    /// The kernel's index among the module's kernels.
    pub index: usize,
    profile: Arc<Profile>,
    overrides: Overrides,
    /// Made at first use, because the register estimate is costly and most kernels of a program are never created.
    model: OnceLock<Box<KernelModel>>,
}

impl BuiltKernel {
    /// Every kernel of a compilation, or `None` if it failed.
    pub(crate) fn all(compilation: &Arc<Compilation>, profile: &Arc<Profile>, options: &str) -> Option<Vec<Arc<Self>>> {
        let overrides = Overrides {
            build_options: options.to_owned(),
            language: Some(compilation.language),
            ..Overrides::default()
        };
        let kernel = |index| {
            let (compilation, profile, overrides) = (compilation.clone(), profile.clone(), overrides.clone());
            Arc::new(Self { compilation, index, profile, overrides, model: OnceLock::new() })
        };
        Some((0..compilation.module.as_ref()?.kernels.len()).map(kernel).collect())
    }

    pub fn declaration(&self) -> &Kernel {
        &self.module().kernels[self.index]
    }

    pub fn model(&self) -> Result<&KernelModel> {
        if let Some(model) = self.model.get() {
            return Ok(model);
        }
        let model = KernelModel::new(&self.profile, self.module(), self.index, &self.overrides);
        let model = model.map_err(|reason| Error::new(Code::INVALID_PROGRAM_EXECUTABLE, reason))?;
        Ok(self.model.get_or_init(|| Box::new(model)))
    }

    fn module(&self) -> &Module {
        self.compilation.module.as_ref().expect("only a successful build has kernels")
    }
}
