//! A kernel object: one function of a program, on every device that it was built for, with its arguments.

use std::sync::Arc;

use super::built_kernel::BuiltKernel;
use crate::error;
use crate::error::Result;
use crate::handle::{Context, Device, Memory, Program, Sampler};
use clscope_compiler::kernel::{self};

#[derive(Clone)]
pub struct KernelObject {
    pub context: Context,
    pub program: Program,
    /// There is at least one build, and all agree on the kernel's arguments.
    pub builds: Vec<(Device, Arc<BuiltKernel>)>,
    /// For each argument; `None` until it is set.
    pub settings: Vec<Option<Setting>>,
    /// The bytes of CUDA's `extern __shared__`, in place of the build's.
    pub dynamic_shared: Option<u32>,
}

/// What `clSetKernelArg` has set an argument to.
#[derive(Clone)]
pub enum Setting {
    Memory(Memory),
    Null,
    /// A CUDA pointer, which a launch looks up.
    Address(u64),
    Local(u64),
    Sampler(Sampler),
    Bytes(Vec<u8>),
}

impl Setting {
    pub fn memory(&self) -> Option<Memory> {
        if let Setting::Memory(memory) = self { Some(*memory) } else { None }
    }
}

impl KernelObject {
    pub fn new(context: Context, program: Program, builds: Vec<(Device, Arc<BuiltKernel>)>) -> Self {
        let settings = vec![None; builds[0].1.declaration().arguments.len()];
        Self { context, program, builds, settings, dynamic_shared: None }
    }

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

/// How a message names an argument.
pub fn describe(index: u32, argument: &kernel::Argument) -> String {
    format!("argument {index} ({} {})", argument.type_name, argument.name)
}
