//! The simulator: an interpreter of the IR that needs no GPU, and can look for faults as it runs.
//!
//! A work-group runs in lockstep, one instruction at a time for all of its active work-items, and groups run one after
//! another. So a result never depends on timing, and the cost of decoding an instruction is shared by the whole group.
//! A *lane* is a work-item's index within the running group.
//!
//! 1. `clscope_codegen` makes a `program` of the kernel: a list of steps on registers. It may be given `image_facts`.
//! 2. `machine` runs the steps, with `compute` for arithmetic and `access` for `memory`. `meetings` and `grid`
//!    let CUDA's threads and blocks wait for each other.
//! 3. `checker`, if the dispatch asks for it, watches each step.
//! 4. `compiled` turns a kernel that has much to do into WebAssembly, which gives the same results sooner.
//!
//! In place of the [`Simulator`], `trial` drives a machine for a suggested launch, `sample` for a predicted time, and
//! `stepper` for the debugger.

mod access;
mod checker;
mod compiled;
mod compute;
mod deadlock;
mod grid;
mod group;
mod image_facts;
mod lanes;
mod machine;
mod meetings;
mod memory;
mod out_of_bounds;
mod printf;
mod registers;
pub mod sample;
pub mod stepper;
pub mod trial;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};
use std::task::Waker;

use rustc_hash::FxHashMap;

use self::compiled::{Cache, Runner};
pub use self::compiled::{HostFunction, Policy, WasmEngine, set_wasm_engine};
use self::machine::Machine;
use self::program::Program;
use super::*;
use clscope_codegen::image_formats::Fact;
use clscope_codegen::{lower, prepare, program};
use clscope_compiler::Compilation;
use clscope_compiler::builtins::MAX_PRINTF_TEXT_BYTES;

/// The steps that one poll takes: a few milliseconds' worth.
const STEPS_PER_POLL: u64 = 1_000_000;
/// The steps that one work-group may take. A step is one instruction for one work-item, or in compiled code for four.
pub const STEP_BUDGET: u64 = 1_000_000_000;

pub type Memories = FxHashMap<MemoryId, Vec<u8>>;

pub struct Simulator {
    step_budget: u64,
    clock: Clock,
    /// The nanoseconds that polls have spent on the running dispatch.
    spent: u64,
    memories: Memories,
    queue: VecDeque<(CommandId, Command)>,
    cancelled: Vec<CommandId>,
    /// For each queued dispatch of which only some groups are to run, those groups.
    only_groups: FxHashMap<CommandId, Range<u64>>,
    /// The dispatch that has started. Its machine takes the memories that it uses out of `memories` until it ends.
    running: Option<(CommandId, Box<Runner>)>,
    programs: Vec<CachedProgram>,
}

struct CachedProgram {
    compilation: Weak<Compilation>,
    kernel: usize,
    checked: bool,
    facts: Vec<Fact>,
    program: Arc<Program>,
    compiled: Arc<Cache>,
}

/// The id of the memory that holds a build's program-scope `global` variables: the complement of the build's address.
/// The object model counts its ids up from 1, so it never reaches this one, and no other build can have the address
/// while a [`CachedProgram`] refers to it.
fn variables_of(compilation: *const Compilation) -> MemoryId {
    MemoryId(!(compilation.addr() as u64))
}

/// The id under which the marks of a memory's unwritten bytes are kept. The object model never reaches this one either.
fn marks_of(memory: MemoryId) -> MemoryId {
    MemoryId(memory.0 ^ 1 << 62)
}

/// Even the smallest kernel takes about an hour on this many work-items.
const MAX_WORK_ITEMS: u64 = 1 << 36;

fn check_size(range: &NdRange) -> Result<(), Failure> {
    let count = range.global.into_iter().fold(1, u64::saturating_mul);
    if count <= MAX_WORK_ITEMS {
        return Ok(());
    }
    let message =
        format!("the launch has {count} work-items, and the simulator's limit is 2^{}", MAX_WORK_ITEMS.ilog2());
    Err(Failure::new(FailureKind::Resources, message))
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new()
    }
}

impl Simulator {
    pub fn new() -> Self {
        Self::with_step_budget(STEP_BUDGET)
    }

    pub fn with_step_budget(step_budget: u64) -> Self {
        let (memories, queue) = Default::default();
        Self {
            step_budget,
            clock: || 0,
            spent: 0,
            memories,
            queue,
            cancelled: Vec::new(),
            only_groups: FxHashMap::default(),
            running: None,
            programs: Vec::new(),
        }
    }

    /// Queues a dispatch of some groups alone. They are numbered with the first dimension fastest, and there is at least one.
    pub fn submit_groups(&mut self, id: CommandId, dispatch: Dispatch, groups: Range<u64>) {
        self.only_groups.insert(id, groups);
        self.submit(id, Command::Dispatch(dispatch.into()));
    }

    /// Gives all memories in exchange for others. No command may be under way.
    pub fn replace_memories(&mut self, memories: Memories) -> Memories {
        std::mem::replace(&mut self.memories, memories)
    }

    fn program(&mut self, dispatch: &Dispatch) -> Result<(Arc<Program>, Arc<Cache>), Failure> {
        let (compilation, checked) = (Arc::downgrade(&dispatch.compilation), dispatch.check.is_some());
        for released in self.programs.extract_if(.., |cached| cached.compilation.strong_count() == 0) {
            self.memories.remove(&variables_of(released.compilation.as_ptr()));
        }
        let (kernel, facts) = (dispatch.kernel, image_facts::facts_of(dispatch));
        let matches = |cached: &&CachedProgram| {
            cached.compilation.ptr_eq(&compilation)
                && (cached.kernel, cached.checked, &cached.facts) == (kernel, checked, &facts)
        };
        if let Some(cached) = self.programs.iter().find(matches) {
            return Ok((cached.program.clone(), cached.compiled.clone()));
        }
        let module = dispatch.module();
        let module =
            if checked { prepare::checked(module, kernel) } else { prepare::optimized(module, kernel, &facts) };
        let program = module.and_then(lower::lower);
        let program = Arc::new(program.map_err(|error| Failure::at(FailureKind::Unsupported, error))?);
        let compiled = Arc::default();
        let cached = self.programs.push_mut(CachedProgram { compilation, kernel, checked, facts, program, compiled });
        Ok((cached.program.clone(), cached.compiled.clone()))
    }

    fn bytes(&mut self, memory: MemoryId) -> Result<&mut Vec<u8>, Failure> {
        self.memories.get_mut(&memory).ok_or_else(memory::unallocated)
    }

    fn read(&mut self, region: Region) -> Result<Vec<u8>, Failure> {
        let (bytes, mut data) = (self.bytes(region.memory)?, allocation::reserved(region.packed_size(), "a read")?);
        region.rows().for_each(|row| data.extend_from_slice(&bytes[row.start as usize..row.end as usize]));
        Ok(data)
    }

    fn write(&mut self, region: Region, data: Payload) -> Result<(), Failure> {
        let bytes = self.bytes(region.memory)?;
        if region.is_one_row() {
            return data.copy_to(&mut bytes[region.offset as usize..][..region.shape[0] as usize]);
        }
        for (row, data) in region.rows().zip(data.into_whole()?.chunks(region.shape[0] as usize)) {
            bytes[row.start as usize..row.end as usize].copy_from_slice(data);
        }
        Ok(())
    }

    /// Carries out a transfer, or starts a dispatch and gives `None`.
    fn start(&mut self, id: CommandId, command: Command) -> Result<Option<Output>, Failure> {
        let (mut output, started) = (Output::default(), (self.clock)());
        match command {
            Command::Allocate { memory, size } => {
                self.memories.insert(memory, allocation::filled(0, size, "a buffer")?);
            }
            Command::Import { .. } => {
                let message = "the simulator cannot share a GPUBuffer: use the `webgpu` device, or copy the data";
                return Err(Failure::new(FailureKind::Unsupported, message));
            }
            Command::Free(memory) => drop([memory, marks_of(memory)].map(|id| self.memories.remove(&id))),
            Command::Write { target, data } => self.write(target, data)?,
            Command::Read(region) => output.data = Payload::Whole(self.read(region)?),
            Command::Copy { source, target } => {
                self.read(source).and_then(|data| self.write(target, Payload::Whole(data)))?
            }
            Command::Fill { target, pattern } => {
                let bytes = self.bytes(target.memory)?;
                for row in target.rows() {
                    let row = &mut bytes[row.start as usize..row.end as usize];
                    row.chunks_mut(pattern.len()).for_each(|element| element.copy_from_slice(&pattern));
                }
            }
            Command::Dispatch(dispatch) => {
                let language = dispatch.compilation.language;
                let groups = self.only_groups.remove(&id);
                let (mut machine, compiled) = check_size(&dispatch.range)
                    .and_then(|()| self.program(&dispatch))
                    .and_then(|(program, compiled)| {
                        Ok((Machine::new(program, *dispatch, self.step_budget, &mut self.memories)?, compiled))
                    })
                    .map_err(|failure| failure.reworded(language))?;
                groups.into_iter().for_each(|groups| machine.select_groups(groups));
                (self.running, self.spent) = (Some((id, Box::new(Runner::new(machine, compiled)))), 0);
                return Ok(None);
            }
        }
        Ok(Some(Output { nanoseconds: Some((self.clock)() - started), ..output }))
    }
}

impl Backend for Simulator {
    fn submit(&mut self, id: CommandId, command: Command) {
        self.queue.push_back((id, command));
    }

    fn poll(&mut self, completions: &mut Vec<Completion>) -> Activity {
        let mut fuel = STEPS_PER_POLL;
        loop {
            if let Some((id, mut runner)) = self.running.take() {
                let started = (self.clock)();
                let ended = if self.cancelled.contains(&id) {
                    Err(Failure::new(FailureKind::Cancelled, "the kernel was cancelled"))
                } else {
                    runner.run(&mut fuel)
                };
                self.spent += (self.clock)() - started;
                let has_overflowed = runner.machine.printed.len() > MAX_PRINTF_TEXT_BYTES;
                let ended = if has_overflowed { Err(Failure::too_much_printed()) } else { ended };
                if matches!(ended, Ok(false)) {
                    let progress = runner.machine.progress();
                    self.running = Some((id, runner));
                    return Activity::Busy { progress };
                }
                self.cancelled.retain(|&cancelled| cancelled != id);
                let language = runner.machine.language();
                let output = Output { nanoseconds: Some(self.spent), ..runner.machine.finish(&mut self.memories) };
                completions.push(Completion { id, output, failure: ended.err() }.reworded(language));
            }
            let Some((id, command)) = self.queue.pop_front() else {
                self.cancelled.clear();
                return Activity::Idle;
            };
            completions.extend(self.start(id, command).transpose().map(|result| Completion::new(id, result)));
        }
    }

    fn cancel(&mut self, id: CommandId) {
        self.cancelled.push(id);
    }

    fn set_clock(&mut self, clock: Clock) {
        self.clock = clock;
    }

    fn contents(&self, memory: MemoryId) -> Option<&[u8]> {
        Some(self.memories.get(&memory)?)
    }

    fn unwritten_marks(&mut self, memory: MemoryId) -> Option<&mut Vec<u8>> {
        Some(self.memories.entry(marks_of(memory)).or_default())
    }

    /// The simulator never waits.
    fn set_waker(&mut self, _waker: Waker) {}
}
