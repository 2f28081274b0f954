//! Programs. Each holds one build for each of its devices.

mod binary;
mod build;
mod executable;
mod unit;

use std::sync::Arc;

pub(super) use executable::BuiltKernel;
pub use unit::{Files, Source};

use super::constants::*;
use super::{Context, Device, Program, Result, Runtime, error, require};
use binary::Binary;
use clscope_compiler::Compilation;
use clscope_compiler::diagnostic::LocatedDiagnostic;
use clscope_compiler::ir::AddressSpace;

pub(super) struct ProgramObject {
    pub context: Context,
    pub origin: Origin,
    pub devices: Vec<Device>,
    /// In the order of `devices`.
    pub builds: Vec<Build>,
    /// It cannot be built again while it has kernels.
    pub kernel_count: u32,
    /// A launch has left WebGPU for the simulator, which now holds the values of its `global` variables.
    pub has_simulated_variables: bool,
}

pub(super) enum Origin {
    Source(Source),
    Binary,
    Link,
}

/// A device, and the kernels that were built for it.
pub(super) type Executable<'a> = (Device, &'a [Arc<BuiltKernel>]);

/// What a program is on one device.
pub(super) struct Build {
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
    fn unbuilt(binary: Option<Binary>) -> Self {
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
        let reason = match self.builds.iter().any(|build| build.status == BUILD_ERROR) {
            true => "its build failed; see CL_PROGRAM_BUILD_LOG",
            false => "build or link it first",
        };
        require!(!executables.is_empty(), INVALID_PROGRAM_EXECUTABLE, "the program has no executable: {reason}");
        Ok(executables)
    }

    /// The names of its kernels on the first device with an executable.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        Ok(self.executables()?[0].1.iter().map(|kernel| kernel.declaration().name.clone()).collect())
    }

    fn position(&self, device: Device) -> usize {
        self.devices.iter().position(|own| *own == device).expect("the device has been checked to be the program's")
    }
}

impl Runtime {
    /// `clCreateProgramWithSource`
    pub fn create_program(&mut self, context: Context, source: Source) -> Result<Program> {
        let devices = self.objects.get(context)?.devices.clone();
        let builds = devices.iter().map(|_| Build::unbuilt(None)).collect();
        self.add_program(context, Origin::Source(source), devices, builds)
    }

    /// `clCreateProgramWithBinary`
    pub fn create_program_with_binaries(&mut self, context: Context, binaries: &[(Device, &[u8])]) -> Result<Program> {
        self.objects.get(context)?;
        require!(!binaries.is_empty(), INVALID_VALUE, "name at least one device, with its binary");
        let given: Vec<_> = binaries.iter().map(|(device, _)| *device).collect();
        let devices = self.choose_devices(&given, &self.objects[context].devices, "context")?;
        require!(devices.len() == given.len(), INVALID_DEVICE, "a device is named twice");
        let builds = binaries.iter().map(|(_, bytes)| Ok(Build::unbuilt(Some(Binary::decode(bytes)?))));
        self.add_program(context, Origin::Binary, devices, builds.collect::<Result<_>>()?)
    }

    /// One entry of the `binary_status` of `clCreateProgramWithBinary`.
    pub fn check_binary(bytes: &[u8]) -> Result<()> {
        Binary::decode(bytes).map(drop)
    }

    /// The messages of `CL_PROGRAM_BUILD_LOG`, as data.
    pub fn build_diagnostics(&self, program: Program, device: Option<Device>) -> Result<&[LocatedDiagnostic]> {
        let program = self.objects.get(program)?;
        Ok(&program.build_for(self.choose_device(device, &program.devices, "program")?).diagnostics)
    }

    /// The names of the kernels that a built program has on its first device. A program with none is an error, which
    /// says why.
    pub fn kernel_names(&self, program: Program) -> Result<Vec<String>> {
        let program = self.objects.get(program)?;
        match &program.build_for(program.executables()?[0].0).missing_kernel {
            Some(reason) => {
                Err(error!(INVALID_KERNEL_NAME, "{}", reason.message).with_diagnostics(vec![reason.clone()]))
            }
            None => program.kernel_names(),
        }
    }

    /// The WGSL entry points that a built program lacks on its first device, for want of values for their overrides.
    pub fn kernels_left_out(&self, program: Program) -> Result<Vec<(String, LocatedDiagnostic)>> {
        let Some(kernel) = self.objects.get(program)?.executables()?[0].1.first() else { return Ok(Vec::new()) };
        let Compilation { left_out, sources, .. } = &*kernel.compilation;
        Ok(left_out.iter().map(|(name, error)| (name.clone(), error.locate(sources))).collect())
    }

    fn add_program(
        &mut self,
        context: Context,
        origin: Origin,
        devices: Vec<Device>,
        builds: Vec<Build>,
    ) -> Result<Program> {
        let program =
            ProgramObject { context, origin, devices, builds, kernel_count: 0, has_simulated_variables: false };
        self.objects.insert(program, Some(context.0))
    }
}
