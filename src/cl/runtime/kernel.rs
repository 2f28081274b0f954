//! Creating kernel objects.

use std::sync::Arc;

use super::Runtime;
use crate::error::Result;
use crate::handle::{Device, Kernel, Program};
use crate::object::built_kernel::BuiltKernel;
use crate::object::kernel::KernelObject;
use crate::object::program::Executable;
use crate::{error, require};
use clscope_compiler::Compilation;
use clscope_compiler::kernel::{self, ArgumentKind};

impl Runtime {
    /// `clCreateKernel`
    pub fn create_kernel(&mut self, program: Program, name: &str) -> Result<Kernel> {
        let kernel = self.describe_kernel(program, name)?;
        self.add_kernel(kernel)
    }

    /// The kernel at this index in the program's module, which tells overloads apart.
    pub fn create_kernel_at(&mut self, program: Program, index: usize) -> Result<Kernel> {
        let object = self.objects.get(program)?;
        let build = |(device, kernels): Executable| Some((device, kernels.get(index)?.clone()));
        let builds: Option<Vec<_>> = object.executables()?.into_iter().map(build).collect();
        let builds = builds.ok_or_else(|| error!(INVALID_KERNEL_NAME, "the program has no kernel {index}"))?;
        self.add_kernel(KernelObject::new(object.context, program, builds))
    }

    /// `clCreateKernelsInProgram`
    pub fn create_kernels(&mut self, program: Program) -> Result<Vec<Kernel>> {
        let names = self.creatable_kernels(program)?;
        names.iter().map(|name| self.create_kernel(program, name)).collect()
    }

    /// `clCloneKernel`
    pub fn clone_kernel(&mut self, kernel: Kernel) -> Result<Kernel> {
        let copy = self.objects.get(kernel)?.clone();
        self.add_kernel(copy)
    }

    /// A kernel's build for its first device, and its index among that build's kernels.
    pub fn compilation(&self, kernel: Kernel) -> Result<(Arc<Compilation>, usize)> {
        let built = self.objects.get(kernel)?.any_build();
        Ok((built.compilation.clone(), built.index))
    }

    /// The names of the kernels that are the same on all devices with an executable.
    pub fn creatable_kernels(&self, program: Program) -> Result<Vec<String>> {
        let names = self.objects.get(program)?.kernel_names()?;
        Ok(names.into_iter().filter(|name| self.describe_kernel(program, name).is_ok()).collect())
    }

    fn describe_kernel(&self, program: Program, name: &str) -> Result<KernelObject> {
        let object = self.objects.get(program)?;
        let executables = object.executables()?;
        let is_meant = |kernel: &&Arc<BuiltKernel>| kernel.declaration().answers_to(name);
        require!(
            executables.iter().all(|(_, kernels)| kernels.iter().filter(is_meant).count() < 2),
            INVALID_KERNEL_NAME,
            "'{name}' is overloaded, so name one by its symbol"
        );
        let find = |(device, kernels): &Executable| Some((*device, kernels.iter().find(is_meant)?.clone()));
        let builds: Vec<_> = executables.iter().filter_map(find).collect();
        let Some((_, first)) = builds.first() else {
            if let Some((_, why)) = self.kernels_left_out(program)?.into_iter().find(|(own, _)| own == name) {
                return Err(error!(INVALID_PROGRAM_EXECUTABLE, "{}", why.message).with_diagnostics(vec![why]));
            }
            let names = self.kernel_names(program)?.join(", ");
            return Err(error!(INVALID_KERNEL_NAME, "the program has no kernel '{name}'; it has {names}"));
        };
        let arguments = &first.declaration().arguments;
        let agrees = |(_, other): &(Device, Arc<BuiltKernel>)| {
            other.declaration().arguments.iter().map(signature).eq(arguments.iter().map(signature))
        };
        require!(
            builds.len() == executables.len() && builds.iter().all(agrees),
            INVALID_KERNEL_DEFINITION,
            "kernel '{name}' does not have the same arguments on all of the program's devices"
        );
        Ok(KernelObject::new(object.context, program, builds))
    }

    fn add_kernel(&mut self, kernel: KernelObject) -> Result<Kernel> {
        let program = kernel.program;
        let kernel = self.objects.insert(kernel, Some(program.0))?;
        self.objects[program].kernel_count += 1;
        Ok(kernel)
    }
}

/// The part of an argument that must be equal on all devices. A pointee's layout may differ with the width of `size_t`.
fn signature(argument: &kernel::Argument) -> impl PartialEq {
    match argument.kind {
        ArgumentKind::Pointer { space, .. } => (&argument.type_name, Some(space), None),
        kind => (&argument.type_name, None, Some(kind)),
    }
}
