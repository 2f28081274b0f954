//! A kernel as it was built for one device.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cl::{Code, Error, Result};
use crate::compiler::Compilation;
use crate::compiler::ir::Module;
use crate::compiler::kernel::Kernel;
use crate::device::{KernelModel, Overrides, Profile};

pub(in crate::cl) struct BuiltKernel {
    /// It has a module.
    pub compilation: Arc<Compilation>,
    /// Among the module's kernels.
    pub index: usize,
    profile: Arc<Profile>,
    state: Mutex<State>,
}

struct State {
    overrides: Overrides,
    /// Made at first use, because the register estimate is costly and most kernels of a program are never created.
    model: Option<Arc<KernelModel>>,
}

impl BuiltKernel {
    /// Every kernel of a compilation, or `None` if it failed.
    pub(super) fn all(compilation: &Arc<Compilation>, profile: &Arc<Profile>, options: &str) -> Option<Vec<Arc<Self>>> {
        let overrides = Overrides {
            build_options: options.to_owned(),
            language: Some(compilation.language),
            ..Overrides::default()
        };
        let kernel = |index| {
            let state = Mutex::new(State { overrides: overrides.clone(), model: None });
            Arc::new(Self { compilation: compilation.clone(), index, profile: profile.clone(), state })
        };
        Some((0..compilation.module.as_ref()?.kernels.len()).map(kernel).collect())
    }

    pub fn declaration(&self) -> &Kernel {
        &self.module().kernels[self.index]
    }

    pub fn model(&self) -> Result<Arc<KernelModel>> {
        let mut state = self.state();
        if let Some(model) = &state.model {
            return Ok(model.clone());
        }
        let model = KernelModel::new(&self.profile, self.module(), self.index, &state.overrides);
        let model = model.map_err(|reason| Error::new(Code::INVALID_PROGRAM_EXECUTABLE, reason))?;
        Ok(state.model.insert(Arc::new(model)).clone())
    }

    /// From now on, queries answer with the size that a launch was seen to have.
    pub fn record_sub_group_size(&self, size: u32) {
        let mut state = self.state();
        if state.overrides.measured_sub_group_size.replace(size.into()) != Some(size.into()) {
            state.model = None;
        }
    }

    fn module(&self) -> &Module {
        self.compilation.module.as_ref().expect("only a successful build has kernels")
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
