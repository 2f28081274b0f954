//! Launching a kernel. The command takes a copy of the arguments as they are then.

use super::work_size::{WorkSize, tiny_groups};
use super::{Runtime, wgsl};
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Event, Kernel, Memory, Queue};
use crate::object::event::Action;
use crate::object::kernel::{KernelObject, Setting, describe};
use crate::object::output::Launched;
use crate::{error, require};
use clscope_backend::{ArgumentValue, Check, Command, Dispatch};
use clscope_compiler::Language;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_device::Profile;

impl Runtime {
    /// `clEnqueueNDRangeKernel`
    pub fn enqueue_kernel(&mut self, queue: Queue, kernel: Kernel, size: WorkSize, wait: &[Event]) -> Result<Event> {
        let (memories, action) = self.launch(queue, kernel, size)?;
        self.enqueue(queue, COMMAND_NDRANGE_KERNEL, &memories, action, wait)
    }

    /// `clEnqueueTask`
    pub fn enqueue_task(&mut self, queue: Queue, kernel: Kernel, wait: &[Event]) -> Result<Event> {
        let (memories, action) =
            self.launch(queue, kernel, WorkSize { offset: None, global: &[1], local: Some(&[1]) })?;
        self.enqueue(queue, COMMAND_TASK, &memories, action, wait)
    }

    /// Checks a launch, and gives the memory objects that it uses and its action.
    fn launch(&mut self, queue: Queue, handle: Kernel, size: WorkSize) -> Result<(Vec<Memory>, Action)> {
        let (owner, kernel) = (self.objects.get(queue)?, self.objects.get(handle)?);
        require!(kernel.context == owner.context, INVALID_CONTEXT, "the kernel and the queue have different contexts");
        let profile = &self.objects[owner.device].profile;
        let built = kernel.build_for(owner.device);
        let built =
            built.ok_or_else(|| error!(INVALID_PROGRAM_EXECUTABLE, "the program was not built for {}", profile.id))?;
        if let Some(refusal) = built.declaration().cuda.as_ref().and_then(|cuda| cuda.refusal.as_ref()) {
            let place = refusal.locate(&built.compilation.sources);
            return Err(error!(INVALID_KERNEL_ARGS, "{}", refusal.message).with_diagnostics(vec![place]));
        }
        let mut arguments = self.argument_values(queue, kernel)?;
        let model = built.model()?;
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
        let dispatch = Dispatch {
            compilation: built.compilation.clone(),
            kernel: built.index,
            range,
            arguments,
            sub_group_size: sub_group_size.value as u32,
            check: self.objects[kernel.context].options.check.then(|| check_for(profile)),
            timed: owner.is_profiling(),
        };
        let memory_of =
            |setting: &Option<Setting>| if let Some(Setting::Memory(memory)) = setting { Some(*memory) } else { None };
        let (memories, built) = (kernel.settings.iter().filter_map(memory_of).collect(), built.clone());
        let (fallback, fallback_warning) = self.choose_fallback(queue, handle, &dispatch).unzip();
        let declaration = dispatch.declaration();
        let is_ours =
            size.local.is_none() && declaration.required_work_group_size.or(declaration.work_group_size_hint).is_none();
        let tiny = tiny_groups(range.global, range.local.map(u64::from)).filter(|_| is_ours);
        let warnings =
            fallback_warning.into_iter().chain(tiny.map(|reason| Diagnostic::warning(declaration.span, reason)));
        let launched = Launched { kernel: built, warnings: warnings.collect() };
        Ok((memories, Action::Launch { command: Command::Dispatch(Box::new(dispatch)), launched, fallback }))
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

fn check_for(profile: &Profile) -> Check {
    Check { local_memory_banks: Some(profile.banks() as u32), transaction_bytes: profile.transaction_bytes() as u32 }
}
