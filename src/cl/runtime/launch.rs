//! Launching a kernel. The command takes a copy of the arguments as they are then.

use std::borrow::Cow;
use std::sync::Arc;

use super::work_size::{WorkSize, tiny_groups};
use super::{Runtime, wgsl};
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Event, Kernel, Memory, Queue};
use crate::object::built_kernel::BuiltKernel;
use crate::object::event::{Action, Snapshot};
use crate::object::kernel::{KernelObject, Setting, describe};
use crate::object::output::Launched;
use crate::object::source::Unit;
use crate::{error, require};
use clscope_backend::{ArgumentValue, Check, Command, Dispatch, MemoryId};
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::{Compilation, Language};
use clscope_device::{KernelModel, Profile};

/// A kernel with its program and its arguments, as a launch would take them now.
pub struct Invocation {
    /// More than one if the program was linked from several.
    pub units: Vec<Unit>,
    pub compilation: Arc<Compilation>,
    /// An index into the module's kernels.
    pub kernel: usize,
    pub arguments: Vec<ArgumentValue>,
    pub profile: Arc<Profile>,
}

impl Runtime {
    /// `clEnqueueNDRangeKernel`
    pub fn enqueue_kernel(&mut self, queue: Queue, kernel: Kernel, size: WorkSize, wait: &[Event]) -> Result<Event> {
        self.enqueue_launch(queue, kernel, Some(size), None, wait)
    }

    /// `clEnqueueTask`
    pub fn enqueue_task(&mut self, queue: Queue, kernel: Kernel, wait: &[Event]) -> Result<Event> {
        self.enqueue_launch(queue, kernel, None, None, wait)
    }

    /// [`Self::enqueue_kernel`], or with no `size` [`Self::enqueue_task`].
    pub fn enqueue_launch(
        &mut self,
        queue: Queue,
        kernel: Kernel,
        size: Option<WorkSize>,
        wanted: Option<Snapshot>,
        wait: &[Event],
    ) -> Result<Event> {
        let (memories, mut action) = self.launch(queue, kernel, size.unwrap_or(WorkSize::TASK))?;
        if let Action::Launch { snapshot, .. } = &mut action {
            *snapshot = wanted;
        }
        let command_type = if size.is_some() { COMMAND_NDRANGE_KERNEL } else { COMMAND_TASK };
        self.enqueue(queue, command_type, &memories, action, wait)
    }

    /// `None` where enqueueing would fail, and for a program that has no source.
    pub fn invocation(&self, queue: Queue, kernel: Kernel) -> Option<Invocation> {
        let (device, kernel) = (self.objects.get(queue).ok()?.device, self.objects.get(kernel).ok()?);
        let built = kernel.build_for(device)?;
        Some(Invocation {
            units: self.objects[kernel.program].build_for(device).binary.as_ref()?.units.clone(),
            compilation: built.compilation.clone(),
            kernel: built.index,
            arguments: self.argument_values(queue, kernel).ok()?,
            profile: self.objects[device].profile.clone(),
        })
    }

    /// What [`Self::enqueue_kernel`] would give its back end, with the kernel's model. `None` for an empty range.
    pub fn dispatch_for(
        &mut self,
        queue: Queue,
        kernel: Kernel,
        size: WorkSize,
    ) -> Result<Option<(Dispatch, KernelModel)>> {
        let (_, Action::Launch { command: Command::Dispatch(dispatch), launched, .. }) =
            self.launch(queue, kernel, size)?
        else {
            return Ok(None);
        };
        let model = with_dynamic_shared(&launched.kernel, self.objects[kernel].dynamic_shared)?;
        Ok(Some((*dispatch, model.into_owned())))
    }

    /// What a dispatch calls the bytes of a memory object.
    pub fn storage_of(&self, memory: Memory) -> Result<MemoryId> {
        Ok(self.objects.get(memory)?.storage)
    }

    /// The bytes that a storage was made with, until a command uses it. Empty if they are zeros.
    pub fn initial_contents(&self, storage: MemoryId) -> &[u8] {
        self.scheduler.storages.on_host(storage)
    }

    /// Checks a launch, and gives the memory objects that it uses and its action.
    fn launch(&mut self, queue: Queue, handle: Kernel, size: WorkSize) -> Result<(Vec<Memory>, Action)> {
        let (owner, kernel) = (self.objects.get(queue)?, self.objects.get(handle)?);
        require!(kernel.context == owner.context, INVALID_CONTEXT, "the kernel and the queue have different contexts");
        let profile = &self.objects[owner.device].profile;
        let built = kernel.build_for(owner.device);
        let built =
            built.ok_or_else(|| error!(INVALID_PROGRAM_EXECUTABLE, "the program was not built for {}", profile.id))?;
        let mut arguments = self.argument_values(queue, kernel)?;
        let model = &*with_dynamic_shared(built, kernel.dynamic_shared)?;
        let range = size.resolve(model, &kernel.local_sizes()).map_err(|mut error| {
            built.compilation.language.reword(&mut error.message);
            error
        });
        let Some(range) = range? else {
            return Ok((Vec::new(), Action::Nothing));
        };
        let mut sub_group_size = model.sub_group_size_for(range.group_size().into());
        if built.compilation.language == Language::Wgsl {
            // WGSL's `subgroup_size` does not shrink to fit a small work-group.
            sub_group_size = model.reported_sub_group_size();
            wgsl::check_launch(&built.declaration().arguments, &arguments, &range)?;
            wgsl::complete_samplers(&built.declaration().arguments, &mut arguments);
        }
        let mut dispatch = Dispatch {
            compilation: built.compilation.clone(),
            kernel: built.index,
            range,
            arguments,
            sub_group_size: built.declaration().warp_size().unwrap_or(sub_group_size.value as u32),
            check: self.objects[kernel.context].options.check.then(|| check_for(profile)),
            timed: owner.is_profiling(),
        };
        let mut memories = kernel.settings.iter().flatten().filter_map(Setting::memory).collect();
        let built = built.clone();
        if built.compilation.language == Language::Cuda {
            memories = self.link_dispatch((queue, handle), &built, &mut dispatch)?.unwrap_or(memories);
        }
        let (fallback, fallback_warning) = self.choose_fallback(queue, handle, &dispatch).unzip();
        let declaration = dispatch.declaration();
        let is_ours =
            size.local.is_none() && declaration.required_work_group_size.or(declaration.work_group_size_hint).is_none();
        let tiny = tiny_groups(range.global, range.local.map(u64::from)).filter(|_| is_ours);
        let warnings =
            fallback_warning.into_iter().chain(tiny.map(|reason| Diagnostic::warning(declaration.span, reason)));
        let launched = Launched { kernel: built, warnings: warnings.collect() };
        let command = Command::Dispatch(Box::new(dispatch));
        Ok((memories, Action::Launch { command, launched, fallback, snapshot: None }))
    }

    fn argument_values(&self, queue: Queue, kernel: &KernelObject) -> Result<Vec<ArgumentValue>> {
        let arguments = (0..).zip(&kernel.declaration().arguments).zip(&kernel.settings);
        let value = |((index, argument), setting): (_, &Option<Setting>)| match setting {
            Some(setting) => {
                self.argument_value(queue, setting).map_err(|error| error.within(&describe(index, argument)))
            }
            None => Err(error!(INVALID_KERNEL_ARGS, "{} has not been set", describe(index, argument))),
        };
        arguments.map(value).collect()
    }
}

/// The kernel's model, with `bytes` of `extern __shared__` in place of the build's.
fn with_dynamic_shared(built: &BuiltKernel, bytes: Option<u32>) -> Result<Cow<'_, KernelModel>> {
    let mut model = Cow::Borrowed(built.model()?);
    match (&model.declaration.dynamic_shared, bytes) {
        (Some(shared), None) if built.compilation.options.dynamic_shared.is_none() => {
            let reason = Diagnostic::error(shared.span, "this `extern __shared__` array has no size")
                .with_hint("give its bytes as `shared`, or with the build option -shared=BYTES");
            let place = reason.locate(&built.compilation.sources);
            return Err(error!(INVALID_KERNEL_ARGS, "{}", reason.message).with_diagnostics(vec![place]));
        }
        (Some(_), Some(bytes)) => {
            let declaration = Arc::make_mut(&mut model.to_mut().declaration);
            declaration.dynamic_shared.iter_mut().for_each(|shared| shared.size = bytes.into());
        }
        _ => {}
    }
    Ok(model)
}

/// What to check on a device.
pub fn check_for(profile: &Profile) -> Check {
    Check { local_memory_banks: Some(profile.banks() as u32), transaction_bytes: profile.transaction_bytes() as u32 }
}
