//! A program, which holds one build for each of its devices.

use std::sync::Arc;

use super::binary::Binary;
use super::built_kernel::BuiltKernel;
use super::source::Source;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Context, Device};
use crate::require;
use clscope_compiler::diagnostic::LocatedDiagnostic;
use clscope_compiler::ir::AddressSpace;

pub struct ProgramObject {
    pub context: Context,
    pub origin: Origin,
    pub devices: Vec<Device>,
    /// In the order of `devices`.
    pub builds: Vec<Build>,
    /// The kernel objects made from it. While there are any, it cannot be built again.
    pub kernel_count: u32,
    /// Whether a launch has fallen back to the simulator, which now holds the program's `global` variables.
    pub has_simulated_variables: bool,
}

pub enum Origin {
    Source(Source),
    Binary,
    Link,
}

/// A device, and the kernels that were built for it.
pub type Executable<'a> = (Device, &'a [Arc<BuiltKernel>]);

/// What a program is on one device.
pub struct Build {
    pub status: i32,
    pub options: String,
    pub diagnostics: Vec<LocatedDiagnostic>,
    pub binary: Option<Binary>,
    /// In source order. Present once there is an executable.
    pub kernels: Option<Vec<Arc<BuiltKernel>>>,
    /// Why an executable has no kernels.
    pub missing_kernel: Option<LocatedDiagnostic>,
}

impl Build {
    pub fn unbuilt(binary: Option<Binary>) -> Self {
        Self {
            status: BUILD_NONE,
            options: String::new(),
            diagnostics: Vec::new(),
            binary,
            kernels: None,
            missing_kernel: None,
        }
    }

    /// `CL_PROGRAM_BINARY_TYPE`
    pub fn binary_type(&self) -> u32 {
        self.binary.as_ref().map_or(PROGRAM_BINARY_TYPE_NONE, |binary| binary.kind.constant())
    }

    /// The size of its program-scope variables in `global` memory.
    pub fn global_variable_bytes(&self) -> u64 {
        let modules = self.kernels.iter().flatten().take(1).filter_map(|kernel| kernel.compilation.module.as_ref());
        let globals = modules.flat_map(|module| &module.globals).filter(|global| global.space == AddressSpace::Global);
        globals.map(|global| u64::from(global.size)).sum()
    }

    /// Its entry in `CL_PROGRAM_BINARIES`.
    pub fn binary_bytes(&self) -> Vec<u8> {
        self.binary.as_ref().map(Binary::encode).unwrap_or_default()
    }
}

impl ProgramObject {
    /// `device` must be one of the program's.
    pub fn build_for(&self, device: Device) -> &Build {
        &self.builds[self.position(device)]
    }

    /// The builds that have an executable, with their devices. It is an error that there are none.
    pub fn executables(&self) -> Result<Vec<Executable<'_>>> {
        let builds = self.devices.iter().zip(&self.builds);
        let executables: Vec<_> =
            builds.filter_map(|(device, build)| Some((*device, build.kernels.as_deref()?))).collect();
        let has_failed = self.builds.iter().any(|build| build.status == BUILD_ERROR);
        let reason = if has_failed { "its build failed; see CL_PROGRAM_BUILD_LOG" } else { "build or link it first" };
        require!(!executables.is_empty(), INVALID_PROGRAM_EXECUTABLE, "the program has no executable: {reason}");
        Ok(executables)
    }

    /// The names of its kernels on the first device with an executable.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        Ok(self.executables()?[0].1.iter().map(|kernel| kernel.declaration().name.clone()).collect())
    }

    pub fn position(&self, device: Device) -> usize {
        self.devices.iter().position(|own| *own == device).expect("the device has been checked to be the program's")
    }
}
