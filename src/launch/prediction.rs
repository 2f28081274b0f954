//! Predicts the time of a launch. It is planned as for a run, so it fails as a run would, but its fills are left unmade.

use std::sync::Arc;

use super::Launch;
use super::given::Path;
use super::plan::{Plan, PlannedStep, blame_size};
use super::planner::{Planner, StandIn};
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
        Self::of(launch, None, profile, files, compiler)
    }

    fn of(
        launch: &Launch,
        stand_in: Option<&StandIn>,
        profile: &Arc<Profile>,
        files: Option<Files>,
        compiler: Compiler,
    ) -> Result<Self> {
        let mut runtime = Runtime::with_compiler(|| 0, compiler);
        let device = runtime.add_model(profile.clone())?;
        let context = runtime.create_context(&[device], ContextOptions::default())?;
        let queue = runtime.create_queue(context, None, 0)?;
        let mut plan =
            Planner::new(&mut runtime, launch, context, &mut Vec::new()).without_fills().plan(files, stand_in)?;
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
    predict_as(launch, None, profile, files, compiler)
}

pub(super) fn predict_as(
    launch: &Launch,
    stand_in: Option<&StandIn>,
    profile: &Arc<Profile>,
    files: Option<Files>,
    compiler: Compiler,
) -> Result<Prediction> {
    let mut predictor = Predictor::new(profile).map_err(|refusal| Error::new(Code::INVALID_DEVICE, refusal.message))?;
    let planned = Planned::of(launch, stand_in, profile, files, compiler)?;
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn groups_that_a_guard_leaves_idle_add_little_to_the_time() {
        let source = "kernel void k(global float *out, int width, int height) {
          int x = get_global_id(0), y = get_global_id(1);
          if (x >= width || y >= height) return;
          float sum = x;
          for (int i = 0; i < 100000; i++) sum = sum * sum + 1;
          out[y * width + x] = sum;
        }";
        let time = |global: [u64; 2], [width, height]: [u64; 2]| {
            let args = json!({ "out": { "length": width * height }, "width": width, "height": height });
            let launch = json!({ "source": source, "global": global, "local": [256, 1], "args": args });
            let launch = Launch::parse(launch.to_string().as_bytes()).unwrap();
            predict(&launch, &Profile::model("nvidia-sm90").unwrap(), None, Compiler::ALL).unwrap().ms.value
        };
        let cases = [([1 << 26, 1], [1 << 21, 1]), ([1 << 20, 1], [1 << 14, 1]), ([1 << 14, 1 << 12], [1536, 700])];
        for (global, used) in cases {
            let ratio = time(global, used) / time(used, used);
            assert!((0.8..1.3).contains(&ratio), "{used:?} of {global:?} takes {ratio} times as long");
        }
    }
}
