//! Creating programs, and reading what their builds gave.

use super::Runtime;
use crate::error::Result;
use crate::handle::{Context, Device, Program};
use crate::object::binary::Binary;
use crate::object::program::{Build, Origin, ProgramObject};
use crate::object::source::Source;
use crate::{error, require};
use clscope_compiler::Compilation;
use clscope_compiler::diagnostic::LocatedDiagnostic;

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
        let devices = self.objects.choose_devices(&given, &self.objects[context].devices, "context")?;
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
        Ok(&program.build_for(self.objects.choose_device(device, &program.devices, "program")?).diagnostics)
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

    pub(super) fn add_program(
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
