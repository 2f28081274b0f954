//! A kernel as it was built for one device.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::error::{Code, Error, Result};
use clscope_compiler::Compilation;
use clscope_compiler::analysis::call_order;
use clscope_compiler::cuda::{self, Handles, Linkage, Reach, TextureRead};
use clscope_compiler::ir::Module;
use clscope_compiler::kernel::Kernel;
use clscope_device::{KernelModel, Overrides, Profile};

/// Back ends cache their work by build, so a kernel keeps its latest linked ones.
const MAX_LINKED_BUILDS: usize = 16;

pub(crate) struct BuiltKernel {
    /// A successful compilation, so it has a module.
    pub compilation: Arc<Compilation>,
    /// The kernel's index among the module's kernels.
    pub index: usize,
    profile: Arc<Profile>,
    overrides: Overrides,
    /// Made at first use, because the register estimate is costly and most kernels of a program are never created.
    model: OnceLock<Box<KernelModel>>,
    /// The latest is last.
    linked: Mutex<Vec<(Linkage, Arc<Compilation>)>>,
    reach: OnceLock<Reach>,
    texture_reads: OnceLock<Vec<TextureRead>>,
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
            let (model, linked, reach, texture_reads) = Default::default();
            Arc::new(Self { compilation, index, profile, overrides, model, linked, reach, texture_reads })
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

    /// A build whose only kernel is this one, as `cuda::link` derives it.
    pub fn linked(&self, linkage: &Linkage) -> Arc<Compilation> {
        let mut builds = self.linked.lock().unwrap_or_else(PoisonError::into_inner);
        let entry =
            builds.iter().position(|(own, _)| own == linkage).map(|at| builds.remove(at)).unwrap_or_else(|| {
                let module = cuda::link(self.module(), self.index, linkage);
                (linkage.clone(), Arc::new(self.compilation.with_module(module)))
            });
        if builds.len() == MAX_LINKED_BUILDS {
            builds.remove(0);
        }
        builds.push_mut(entry).1.clone()
    }

    /// It is the same for every `linkage`.
    pub fn reach(&self, linkage: &Linkage) -> Reach {
        *self.reach.get_or_init(|| Reach::of(&cuda::link(self.module(), self.index, linkage)))
    }

    /// The reads of the texture objects that are among its arguments.
    pub fn texture_reads(&self) -> &[TextureRead] {
        self.texture_reads.get_or_init(|| Handles::of_kernel(self.module(), self.index).textures)
    }

    pub fn reads_textures(&self) -> bool {
        let functions = call_order(self.module(), [self.declaration().function]).functions;
        functions.iter().any(|&id| self.module().function(id).body.any(&|it| cuda::texel_of(&it.op).is_some()))
    }

    pub fn module(&self) -> &Module {
        self.compilation.module.as_ref().expect("only a successful build has kernels")
    }
}
