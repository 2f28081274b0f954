//! Predicts the time of a launch. It is planned as for a run, so it fails as a run would, but its fills are left unmade.

use std::sync::Arc;

use super::Launch;
use super::given::Path;
use super::plan::{Plan, PlannedStep, blame_size};
use super::planner::Planner;
use super::values::Generator;
use crate::backend::{Dispatch, Failure, MemoryId};
use crate::cl::*;
use crate::compiler::Compiler;
use crate::compiler::diagnostic::Diagnostic;
use crate::device::{KernelModel, Profile};
use crate::predict::{Buffers, Prediction, Predictor};

/// A launch's dispatches, and the contents of its memory.
pub struct Planned {
    /// Each with its kernel's model, and how often it runs.
    pub dispatches: Vec<(Dispatch, KernelModel, u32)>,
    runtime: Runtime,
    generators: Vec<(MemoryId, Generator)>,
    plan: Plan,
}

impl Planned {
    pub fn new(launch: &Launch, profile: &Arc<Profile>, files: Option<Files>, compiler: Compiler) -> Result<Self> {
        let mut runtime = Runtime::with_compiler(|| 0, compiler);
        let device = runtime.add_model(profile.clone())?;
        let context = runtime.create_context(&[device], ContextOptions::default())?;
        let queue = runtime.create_queue(context, None, 0)?;
        let mut plan =
            Planner::new(&mut runtime, launch, context, &mut Vec::new()).without_fills().plan(files, None)?;
        let bytes = plan.memories.iter().fold(0_u64, |sum, memory| sum.saturating_add(memory.size));
        let (id, room) = (&profile.id, profile.limits.global_memory);
        require!(
            bytes <= room,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "the launch has {bytes} bytes of buffers and images, and {id} has {room}"
        );
        let mut dispatches = Vec::new();
        for PlannedStep { kernel, step, .. } in &plan.steps {
            let size = WorkSize { offset: step.offset.as_deref(), global: &step.global, local: step.local.as_deref() };
            let dispatch = runtime.dispatch_for(queue, *kernel, size).map_err(|error| blame_size(error, step))?;
            let repeat = step.repeat.unwrap_or(1) as u32;
            dispatches.extend(dispatch.filter(|_| repeat > 0).map(|(dispatch, model)| (dispatch, model, repeat)));
        }
        let generators =
            plan.generators.drain(..).map(|(memory, generator)| Ok((runtime.storage_of(memory)?, generator)));
        Ok(Self { dispatches, generators: generators.collect::<Result<_>>()?, runtime, plan })
    }
}

impl Buffers for Planned {
    fn read(&self, memory: MemoryId, offset: u64, bytes: &mut [u8]) {
        if let Some((_, generator)) = self.generators.iter().find(|(id, _)| *id == memory) {
            generator.read(offset, bytes, Path::Root("")).expect("the planner has tried the generator");
        } else if let Some(given) = self.runtime.initial_contents(memory).get(offset.try_into().unwrap_or(usize::MAX)..)
        {
            bytes.iter_mut().zip(given).for_each(|(byte, given)| *byte = *given);
        }
    }
}

/// How long a launch would take on a model. `files` reads paths that are relative to the launch.
pub fn predict(
    launch: &Launch,
    profile: &Arc<Profile>,
    files: Option<Files>,
    compiler: Compiler,
) -> Result<Prediction> {
    let mut predictor = Predictor::new(profile).map_err(|refusal| Error::new(Code::INVALID_DEVICE, refusal.message))?;
    let planned = Planned::new(launch, profile, files, compiler)?;
    for (dispatch, model, repeat) in &planned.dispatches {
        predictor.add(dispatch, model, &planned, *repeat).map_err(|failure: Failure| {
            let places = failure.diagnostics.iter().map(|it| it.locate(&dispatch.compilation.sources)).collect();
            Error::from(failure).with_diagnostics(places)
        })?;
    }
    let (mut prediction, first) = (predictor.finish(), &planned.plan.steps[0]);
    let locate = |message| Diagnostic::warning(first.declaration().span, message).locate(&first.compilation.sources);
    let warnings: Vec<_> = launch.warnings.iter().map(locate).collect();
    prediction.diagnostics.splice(..0, planned.plan.diagnostics.into_iter().chain(warnings));
    Ok(Prediction { guessed: launch.document.guessed.clone(), ..prediction })
}
