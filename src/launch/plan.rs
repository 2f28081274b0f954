//! A launch as OpenCL objects, ready to be enqueued.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::document::Step;
use super::pairing::Signature;
use super::values::Generator;
use crate::cl::*;
use crate::compiler::diagnostic::LocatedDiagnostic;
use crate::compiler::ir::Module;
use crate::compiler::kernel::DataType;
use crate::compiler::{Compilation, kernel};

/// A buffer or image that the launch declares.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    /// What kernels are given.
    pub memory: Memory,
    /// The type of its numbers, if they all have one.
    pub element: Option<Scalar>,
    pub size: u64,
    /// The size of an image, in pixels.
    pub region: Option<[u64; 3]>,
}

impl Declared {
    /// The region that covers the whole image, or `None` for a buffer.
    pub fn pixels(&self) -> Option<ImageRegion> {
        self.region.map(|size| ImageRegion { image: self.memory, origin: [0; 3], size })
    }
}

/// A buffer or image that the result has, with the type in which it does.
pub(super) type Output = (Declared, Arc<DataType>);

/// A kernel with its arguments set, and how to launch it.
pub(super) struct PlannedStep {
    pub compilation: Arc<Compilation>,
    pub index: usize,
    pub kernel: Kernel,
    /// The step's sizes. Its arguments are left out, since their data may be large.
    pub step: Step,
}

impl PlannedStep {
    pub fn module(&self) -> &Module {
        self.compilation.module.as_ref().expect("only a successful build has kernels")
    }

    pub fn declaration(&self) -> &kernel::Kernel {
        &self.module().kernels[self.index]
    }
}

/// The objects of a launch, and what to read once it has ended.
#[derive(Default)]
pub(super) struct Plan {
    /// There is at least one step.
    pub steps: Vec<PlannedStep>,
    /// One for each step.
    pub signatures: Vec<Signature>,
    /// Every buffer and image.
    pub memories: Vec<Declared>,
    /// What each argument declares. Empty for a sequence.
    pub args: Vec<Option<Output>>,
    /// What each argument is given, wherever that is declared. Empty for a sequence.
    pub bound: Vec<Option<Declared>>,
    pub buffers: BTreeMap<String, Output>,
    /// The contents of the memories that were left unfilled.
    pub generators: Vec<(Memory, Generator)>,
    /// The warnings of the build and of the arguments.
    pub diagnostics: Vec<LocatedDiagnostic>,
}

impl Plan {
    /// Enqueues every dispatch, and adds its event to `events`.
    pub fn enqueue(&self, runtime: &mut Runtime, queue: Queue, wait: &[Event], events: &mut Vec<Event>) -> Result<()> {
        for PlannedStep { kernel, step, .. } in &self.steps {
            let size = WorkSize { offset: step.offset.as_deref(), global: &step.global, local: step.local.as_deref() };
            for _ in 0..step.repeat.unwrap_or(1) {
                events
                    .push(runtime.enqueue_kernel(queue, *kernel, size, wait).map_err(|error| blame_size(error, step))?);
            }
        }
        Ok(())
    }
}

/// Puts the path of a field before an error's message.
pub(super) fn at(field: &str) -> impl Fn(Error) -> Error {
    move |error| error.within(&format!("`{field}`"))
}

/// Names the field of `step` that made enqueuing fail.
pub(super) fn blame_size(error: Error, step: &Step) -> Error {
    let field = match error.code {
        Code::INVALID_WORK_GROUP_SIZE | Code::INVALID_WORK_ITEM_SIZE if step.local.is_some() => "local",
        Code::INVALID_WORK_GROUP_SIZE | Code::INVALID_WORK_DIMENSION | Code::INVALID_GLOBAL_WORK_SIZE => "global",
        Code::INVALID_GLOBAL_OFFSET => "offset",
        _ if step.prefix.is_empty() => return error,
        _ => "kernel",
    };
    at(&format!("{}{field}", step.prefix))(error)
}
