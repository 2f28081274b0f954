//! Kernel objects: one function of a program, on every device that it was built for, with its arguments.

mod argument;
mod enqueue;
mod fallback;
mod wgsl;
mod work_size;

use std::sync::Arc;

pub use argument::ArgumentInput;
pub use fallback::ON_SIMULATOR;
pub use work_size::WorkSize;

use super::program::{BuiltKernel, Executable};
use super::{Context, Device, Kernel, Program, Result, Runtime, error, require};
use argument::Setting;
use clscope_compiler::Compilation;
use clscope_compiler::kernel::{self, ArgumentKind};

#[derive(Clone)]
pub(super) struct KernelObject {
    pub context: Context,
    pub program: Program,
    /// At least one. They agree on the arguments.
    builds: Vec<(Device, Arc<BuiltKernel>)>,
    /// `None` until it is set.
    settings: Vec<Option<Setting>>,
}

impl KernelObject {
    pub fn any_build(&self) -> &BuiltKernel {
        &self.builds[0].1
    }

    pub fn declaration(&self) -> &kernel::Kernel {
        self.any_build().declaration()
    }

    pub fn build_for(&self, device: Device) -> Option<&Arc<BuiltKernel>> {
        self.builds.iter().find(|(own, _)| *own == device).map(|(_, build)| build)
    }

    /// The bytes of each `local` argument as it is now set, at its index.
    pub fn local_sizes(&self) -> Vec<u64> {
        self.settings.iter().map(|setting| if let Some(Setting::Local(size)) = setting { *size } else { 0 }).collect()
    }

    pub fn argument(&self, index: u32) -> Result<&kernel::Argument> {
        let kernel::Kernel { name, arguments, .. } = self.declaration();
        arguments.get(index as usize).ok_or_else(|| match arguments.len() {
            0 => error!(INVALID_ARG_INDEX, "kernel '{name}' has no arguments"),
            count => error!(INVALID_ARG_INDEX, "kernel '{name}' has no argument {index}; its last is {}", count - 1),
        })
    }
}

impl Runtime {
    /// `clCreateKernel`
    pub fn create_kernel(&mut self, program: Program, name: &str) -> Result<Kernel> {
        let kernel = self.describe_kernel(program, name)?;
        self.add_kernel(kernel)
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
        let find = |(device, kernels): &Executable| {
            Some((*device, kernels.iter().find(|kernel| kernel.declaration().name == name)?.clone()))
        };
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
        Ok(KernelObject { context: object.context, program, settings: vec![None; arguments.len()], builds })
    }

    fn add_kernel(&mut self, kernel: KernelObject) -> Result<Kernel> {
        let program = kernel.program;
        let kernel = self.objects.insert(kernel, Some(program.0))?;
        self.objects[program].kernel_count += 1;
        Ok(kernel)
    }
}

/// What must be equal on all devices. What a pointer points to may depend on their `size_t`.
fn signature(argument: &kernel::Argument) -> impl PartialEq {
    match argument.kind {
        ArgumentKind::Pointer { space, .. } => (&argument.type_name, Some(space), None),
        kind => (&argument.type_name, None, Some(kind)),
    }
}
