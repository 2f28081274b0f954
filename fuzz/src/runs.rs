//! What goes through the object model: launches and program binaries.

use std::sync::{Arc, LazyLock};

use clscope::cl::info::{Subject, queries};
use clscope::cl::{ContextOptions, Device, Result, Runtime, system_clock};
use clscope::device::Profile;
use clscope::launch::{Launch, Run, RunOptions};

/// A launch may take as long as it asks for, so each is cut short.
const STEPS_PER_GROUP: u64 = 50_000;
const POLLS: usize = 6;

static SMALL_SIMULATOR: LazyLock<Arc<Profile>> = LazyLock::new(|| {
    let patch = r#"{ "version": 1, "id": "small", "extends": "simulator", "limits": { "maxAllocation": 1048576 } }"#;
    Arc::new(Profile::from_json(patch).unwrap())
});

fn runtime_with(profile: Arc<Profile>) -> Result<(Runtime, Device)> {
    let mut runtime = Runtime::new(system_clock);
    runtime.set_step_budget(STEPS_PER_GROUP);
    let device = runtime.add_model(profile)?;
    Ok((runtime, device))
}

pub fn launch(bytes: &[u8]) {
    run(bytes, SMALL_SIMULATOR.clone(), bytes.len().is_multiple_of(2));
}

pub fn run(launch: &[u8], profile: Arc<Profile>, check: bool) {
    let Ok(launch) = Launch::parse(launch) else { return };
    let Ok((mut runtime, device)) = runtime_with(profile) else { return };
    let Ok(mut run) = Run::start(&mut runtime, &launch, device, RunOptions { check, ..Default::default() }) else {
        return;
    };
    for _ in 0..POLLS {
        runtime.poll();
        if run.advance(&mut runtime) {
            return drop(run.finish(&mut runtime));
        }
    }
    run.cancel(&mut runtime);
}

pub fn binary(bytes: &[u8]) {
    let _ = use_binary(bytes);
}

fn use_binary(bytes: &[u8]) -> Result<()> {
    let (mut runtime, device) = runtime_with(crate::device_for(bytes))?;
    let context = runtime.create_context(&[device], ContextOptions::default())?;
    let program = runtime.create_program_with_binaries(context, &[(device, bytes)])?;
    let _ = runtime.link_program(context, &[], "", &[program]);
    let _ = runtime.build_program(program, &[], "");
    let mut subjects = vec![Subject::Program(program), Subject::Build(program, None)];
    for kernel in runtime.create_kernels(program).unwrap_or_default() {
        subjects.extend([Subject::Kernel(kernel), Subject::Argument(kernel, 0), Subject::WorkGroup(kernel, None)]);
    }
    for query in queries().iter().filter(|query| query.call.contains("Program") || query.call.contains("Kernel")) {
        subjects.iter().for_each(|subject| drop(runtime.info(*subject, query.code)));
    }
    Ok(())
}
