//! Sends a launch that WebGPU cannot run to the simulator, in a context for which no device was named.
//!
//! The simulator runs the build that was made for the GPU, so the kernel's queries still hold. Its memory follows it.

use super::Runtime;
use crate::handle::{Kernel, Queue};
use crate::object::device::EngineId;
use clscope_backend::Dispatch;
use clscope_compiler::diagnostic::{Diagnostic, Severity};
use clscope_compiler::ir::AddressSpace;

/// The start of the warning for such a launch. The reason follows.
pub const ON_SIMULATOR: &str = "this ran on the simulator, not on the GPU: ";

impl Runtime {
    /// The simulator and a warning that says why, if the dispatch goes there and not to its queue's device.
    pub(super) fn choose_fallback(
        &mut self,
        queue: Queue,
        kernel: Kernel,
        dispatch: &Dispatch,
    ) -> Option<(EngineId, Diagnostic)> {
        let (context, program) = (self.objects[kernel].context, self.objects[kernel].program);
        if !self.objects[context].options.may_simulate {
            return None;
        }
        let (engine, span) = (self.objects[self.objects[queue].device].engine, dispatch.declaration().span);
        let mut ranges = dispatch.arguments.iter().filter_map(|argument| argument.memory_range());
        let reason = match self.scheduler.engines[engine].backend.refusal(dispatch) {
            // A buffer that is shared with the application cannot follow, so WebGPU's refusal stands.
            Some(_) if ranges.any(|range| self.scheduler.storages.is_pinned(range.memory)) => return None,
            Some(refusal) => {
                refusal.diagnostics.into_iter().next().unwrap_or_else(|| Diagnostic::error(span, refusal.message))
            }
            None if self.objects[program].has_simulated_variables => {
                Diagnostic::error(span, "an earlier kernel has left the program's variables there")
            }
            None => return None,
        };
        self.objects[program].has_simulated_variables =
            dispatch.module().globals.iter().any(|global| global.space == AddressSpace::Global);
        let message = format!("{ON_SIMULATOR}{}", reason.message);
        Some((self.simulator(), Diagnostic { severity: Severity::Warning, message, ..reason }))
    }
}
