//! A launch as dispatches and memories that the debugger can run in any order, and the way back to a result.
//!
//! The launch goes through `Run` twice, on a back end that stands in for the simulator. The first time, that keeps the
//! dispatches instead of running them. The second time, it answers with what the debugger's own execution gave. So errors,
//! results and verdicts are made by the code that makes those of `run`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

use clscope::backend::simulator::{Memories, Simulator};
use clscope::backend::*;
use clscope::cl::{Files, Result, Runtime, require};
use clscope::compiler::ir::debug::OPTION;
use clscope::compiler::kernel::DataType;
use clscope::compiler::{Compiler, Includes};
use clscope::device::Profile;
use clscope::launch::{Launch, Outcome, Run, RunOptions};
use rustc_hash::FxHashMap;

use crate::invalid;
use crate::task::{Control, Flow};

/// The debugger holds several copies of the memory at once, within wasm's 4 GiB.
const MAX_MEMORY_BYTES: usize = 512 << 20;

/// What to debug.
pub struct Setup {
    pub launch: Launch,
    pub profile: Arc<Profile>,
    /// Reads paths that are relative to the launch.
    pub files: Option<Files>,
    pub compiler: Compiler,
    pub clock: Clock,
}

/// A buffer or image of the result.
pub struct ResultMemory {
    /// What the result may call it.
    pub keys: Vec<String>,
    pub ty: Arc<DataType>,
    pub region: Region,
}

pub struct Staged {
    pub dispatches: Vec<Dispatch>,
    /// As they are before the first dispatch.
    pub memories: Memories,
    pub results: Vec<ResultMemory>,
}

/// What the debugger's execution of a whole launch gave.
#[derive(Default)]
pub struct Execution {
    /// For each dispatch.
    pub completions: VecDeque<(Output, Option<Failure>)>,
    pub memories: Option<Memories>,
}

/// Gives the second build the files that the first one read, even if they have changed meanwhile.
struct ReadOnce(Files, Mutex<FxHashMap<String, Option<Vec<u8>>>>);

impl Includes for ReadOnce {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        lock(&self.1).entry(path.to_owned()).or_insert_with(|| self.0.read(path)).clone()
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.0.list(folder)
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Setup {
    pub(crate) fn stage(&mut self) -> Result<Staged> {
        self.files = self.files.take().map(|files| Arc::new(ReadOnce(files, Mutex::default())) as Files);
        let own = self.launch.options_mut().clone();
        *self.launch.options_mut() = format!("{OPTION} {own}");
        let stand_in = StandIn::new(None);
        let outputs = self.start(&stand_in).map(|(mut runtime, run)| {
            while runtime.poll() != Activity::Idle {}
            run.outputs()
        });
        *self.launch.options_mut() = own;
        let (outputs, mut kept) = (outputs?, lock(&stand_in.0));
        kept.failure.take().map_or(Ok(()), Err)?;
        let results =
            outputs.into_iter().zip(&kept.reads).map(|((keys, ty), &region)| ResultMemory { keys, ty, region });
        let (results, memories) = (results.collect(), kept.simulator.replace_memories(Memories::default()));
        let bytes: usize = memories.values().map(Vec::len).sum();
        require!(
            bytes <= MAX_MEMORY_BYTES,
            OUT_OF_HOST_MEMORY,
            "the launch has {bytes} bytes of buffers and images, and the debugger's limit is {MAX_MEMORY_BYTES}"
        );
        if kept.dispatches.is_empty() {
            return Err(invalid("the launch runs no kernel, so there is nothing to debug"));
        }
        Ok(Staged { dispatches: std::mem::take(&mut kept.dispatches), memories, results })
    }

    /// The result, as `run` makes it.
    pub(crate) async fn conclude(&self, execution: Execution, control: &Control) -> Flow<Outcome> {
        let (mut runtime, mut run) = self.start(&StandIn::new(Some(execution)))?;
        while !run.advance(&mut runtime) {
            runtime.poll();
            control.rest().await?;
        }
        Ok(run.finish(&mut runtime)?)
    }

    fn start(&self, stand_in: &StandIn) -> Result<(Runtime, Run<&Launch>)> {
        let mut runtime = Runtime::with_compiler(self.clock, self.compiler);
        runtime.replace_simulator(Box::new(stand_in.clone()));
        let device = runtime.add_model(self.profile.clone())?;
        let options = RunOptions { files: self.files.clone(), simulator: Some(device), ..RunOptions::default() };
        let run = Run::start(&mut runtime, &self.launch, device, options)?;
        Ok((runtime, run))
    }
}

#[derive(Clone)]
struct StandIn(Arc<Mutex<Intercepted>>);

#[derive(Default)]
struct Intercepted {
    /// It takes one command at a time, so that the completions stay in order.
    simulator: Simulator,
    is_busy: bool,
    queue: VecDeque<(CommandId, Command)>,
    /// `None` the first time.
    execution: Option<Execution>,
    dispatches: Vec<Dispatch>,
    reads: Vec<Region>,
    failure: Option<Failure>,
}

impl StandIn {
    fn new(execution: Option<Execution>) -> Self {
        Self(Arc::new(Mutex::new(Intercepted { execution, ..Intercepted::default() })))
    }
}

impl Intercepted {
    /// The command's completion, or else the command, for the simulator.
    fn intercept(&mut self, id: CommandId, command: Command) -> std::result::Result<Completion, Command> {
        match (&mut self.execution, command) {
            (None, Command::Dispatch(dispatch)) => {
                self.dispatches.push(Dispatch { check: None, ..*dispatch });
                Ok(Completion::new(id, Ok(Output::default())))
            }
            (None, Command::Read(region)) => Err(Command::Read(*self.reads.push_mut(region))),
            // An `expect` may need findings, which only a checked run gives. Dispatches past the launch's own are for it too.
            (Some(execution), Command::Dispatch(dispatch)) => match execution.completions.pop_front() {
                Some((output, failure)) if dispatch.check.is_none() => Ok(Completion { id, output, failure }),
                _ => Err(Command::Dispatch(dispatch)),
            },
            // Both runtimes number their memories alike.
            (Some(execution), command @ Command::Read(_)) => {
                if let Some(memories) = execution.memories.take() {
                    self.simulator.replace_memories(memories);
                }
                Err(command)
            }
            (_, command) => Err(command),
        }
    }
}

impl Backend for StandIn {
    fn submit(&mut self, id: CommandId, command: Command) {
        lock(&self.0).queue.push_back((id, command));
    }

    fn poll(&mut self, completions: &mut Vec<Completion>) -> Activity {
        let mut this = lock(&self.0);
        loop {
            if this.is_busy {
                let activity = this.simulator.poll(completions);
                if activity != Activity::Idle {
                    return activity;
                }
                this.is_busy = false;
                this.failure = this.failure.take().or_else(|| completions.last()?.failure.clone());
            }
            let Some((id, command)) = this.queue.pop_front() else { return Activity::Idle };
            match this.intercept(id, command) {
                Ok(completion) => completions.push(completion),
                Err(command) => {
                    this.simulator.submit(id, command);
                    this.is_busy = true;
                }
            }
        }
    }

    fn cancel(&mut self, id: CommandId) {
        lock(&self.0).simulator.cancel(id);
    }

    fn set_clock(&mut self, clock: Clock) {
        lock(&self.0).simulator.set_clock(clock);
    }

    /// It never waits.
    fn set_waker(&mut self, _waker: Waker) {}
}
