//! Whether a launch for which no device was named goes to the simulator, and what to say if it does.
//!
//! It goes there if the GPU refuses it. It also goes there if the GPU would run it and quietly do less: a source that
//! puts its 64-bit atomics under `#ifdef cl_khr_int64_base_atomics` builds on WebGPU without them.

use super::Outcome;
use super::attempt::Attempt;
use super::plan::PlannedStep;
use crate::cl::{Code, Error, ON_SIMULATOR, Result, Runtime};
use crate::compiler::analysis::call_order;
use crate::compiler::diagnostic::{Diagnostic, LocatedDiagnostic};
use crate::compiler::ir::{Op, Type};
use crate::compiler::source::Span;

/// How the names of the extensions for 64-bit atomics start. No other macro tells the two devices apart.
const WIDE_ATOMICS: &str = "cl_khr_int64_";

/// Why the GPU could not run a launch.
pub(super) struct Refusal {
    warning: LocatedDiagnostic,
    error: Option<Error>,
}

impl Refusal {
    /// `simulated` takes the place of an attempt that failed with `error`.
    pub fn of(error: Error, simulated: &Attempt) -> Self {
        let warning = match error.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            Some(diagnostic) => diagnostic.as_warning(ON_SIMULATOR),
            None => {
                let step = &simulated.plan.steps[0];
                Diagnostic::warning(step.declaration().span, format!("{ON_SIMULATOR}{}", error.message))
                    .locate(&step.compilation.sources)
            }
        };
        Self { warning, error: Some(error) }
    }

    /// Adds the reason to what the simulator gave.
    pub fn explain(self, outcome: Result<Outcome>) -> Result<Outcome> {
        match outcome {
            Ok(mut outcome) => {
                outcome.diagnostics.insert(0, self.warning);
                Ok(outcome)
            }
            Err(error) if error.code == Code::INVALID_PROGRAM_EXECUTABLE => Err(self.error.unwrap_or(error)),
            Err(mut error) => {
                error.diagnostics.push(self.warning);
                Err(error)
            }
        }
    }
}

/// Picks the attempt to begin, and releases the other. The [`Refusal`] is present if the simulator's is picked.
pub(super) fn choose(
    runtime: &mut Runtime,
    on_gpu: Result<Attempt>,
    on_simulator: impl FnOnce(&mut Runtime) -> Result<Attempt>,
) -> (Result<Attempt>, Option<Refusal>) {
    if on_gpu.as_ref().is_ok_and(|attempt| !mentions_wide_atomics(attempt)) {
        return (on_gpu, None);
    }
    match (on_gpu, on_simulator(runtime)) {
        (Ok(live), Ok(simulated)) => {
            let mut steps = simulated.plan.steps.iter().zip(&live.plan.steps);
            let refusal = steps.find_map(|(step, live)| left_out_atomic(step, Some(live)));
            let (chosen, other) = if refusal.is_some() { (simulated, live) } else { (live, simulated) };
            other.cancel(runtime);
            (Ok(chosen), refusal)
        }
        (Err(error), Ok(simulated)) => {
            let hidden = simulated.plan.steps.iter().find_map(|step| left_out_atomic(step, None));
            let refusal = hidden.filter(|_| mentions_wide_atomics(&simulated));
            let refusal = refusal.unwrap_or_else(|| Refusal::of(error, &simulated));
            (Ok(simulated), Some(refusal))
        }
        // The simulator got past what stopped the GPU, so its error is the one to mend.
        (Err(first), Err(second)) if first.code != second.code => (Err(second), None),
        (first, Err(_)) => (first, None),
    }
}

fn mentions_wide_atomics(attempt: &Attempt) -> bool {
    attempt.plan.steps[0].compilation.sources.files().iter().any(|file| file.text.contains(WIDE_ATOMICS))
}

/// A 64-bit atomic of the simulator's build that the GPU's build leaves out, with no other atomic in its place.
fn left_out_atomic(simulated: &PlannedStep, live: Option<&PlannedStep>) -> Option<Refusal> {
    let (wide, narrow): (Vec<_>, Vec<_>) = atomics(simulated).into_iter().partition(|(_, is_wide)| *is_wide);
    let (span, _) = wide.first().filter(|_| live.is_none_or(|live| atomics(live).len() <= narrow.len()))?;
    let message =
        format!("{ON_SIMULATOR}WebGPU has no 64-bit atomics, and the program does not do their work without them");
    Some(Refusal { warning: Diagnostic::warning(*span, message).locate(&simulated.compilation.sources), error: None })
}

/// The place of each atomic operation that a step's kernel reaches, and whether it has 64 bits.
fn atomics(step: &PlannedStep) -> Vec<(Span, bool)> {
    let (module, mut found) = (step.module(), Vec::new());
    for id in call_order(module, [step.declaration().function]).functions {
        let function = module.function(id);
        function.body.visit(&mut |instruction| {
            if let Op::Atomic(..) = instruction.op {
                let mut values = instruction.operands.iter().chain(&instruction.results);
                found
                    .push((instruction.span, values.any(|&value| matches!(function.ty(value), Type::I64 | Type::F64))));
            }
        });
    }
    found
}
