//! Compiles a kernel to WebAssembly once the interpreter has spent on it about what compiling costs.
//!
//! Compiled code takes four lanes at a time, a *quad*, with SIMD instructions, and gives the interpreter's results.
//!
//! 1. `expand` makes a `graph` of the kernel's nodes, for the launch's `specialization`.
//! 2. `analyze` finds the values that need no vector, and the object of each pointer.
//! 3. `stages` cuts the nodes into runs, within which the order of the quads cannot be seen.
//! 4. `generate` writes a function for each run, and the `layout` of their data. The host's `engine` compiles them.
//! 5. `driver` takes a group through the stages. Its `state` is the context and the frames. `host` does what the
//!    functions leave to it, and `handover` what only the interpreter can.
//!
//! A group starts in compiled code and may end in the interpreter, never the other way round. So a group that is under
//! way when its kernel is compiled starts again, once the `journal` has undone its writes.

mod analyze;
mod driver;
mod engine;
mod expand;
mod generate;
mod graph;
mod halves;
mod handover;
mod host;
mod journal;
mod layout;
mod specialization;
mod stages;
mod state;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::driver::{Driver, Outcome};
pub use self::engine::{HostFunction, Policy, WasmEngine, set_wasm_engine};
use self::engine::{Instance, engine};
use self::graph::Graph;
pub use self::journal::Journal;
use self::layout::Layout;
use self::specialization::Specialization;
use self::stages::{Stage, Stages};
use super::machine::Machine;
use super::program::Action;
use crate::Failure;

/// The lanes that compiled code takes at a time.
const QUAD: usize = 4;

/// What compiling costs, in the interpreter's steps: for any kernel, and for each of its instructions.
const BASE_COST: u64 = 300_000;
const COST_PER_INSTRUCTION: u64 = 3_000;
/// The specializations of one kernel that are kept.
const MAX_VERSIONS: usize = 8;

struct Compiled {
    graph: Graph,
    stages: Vec<Stage>,
    layout: Layout,
    instance: Instance,
}

/// A program's compiled code, which is freed with it.
#[derive(Default)]
pub struct Cache(Mutex<Versions>);

#[derive(Default)]
struct Versions {
    /// Oldest first. `None` stands where the kernel could not be compiled.
    compiled: Vec<(Specialization, Option<Arc<Compiled>>)>,
    /// The steps that the interpreter has taken since the kernel was last compiled, in all its launches.
    interpreted_steps: u64,
}

impl Cache {
    fn lock(&self) -> MutexGuard<'_, Versions> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs a dispatch in the quickest way that the host has.
pub struct Runner {
    pub machine: Machine,
    tier: Tier,
}

enum Tier {
    Interpreted,
    /// Interpreted, until that has taken this many steps.
    Warming(u64),
    Compiled(Box<Driver>),
    /// The interpreter has taken over the running group.
    HandedOver(Box<Driver>),
}

fn compile(machine: &Machine, specialization: &Specialization) -> Option<Arc<Compiled>> {
    let mut graph = expand::expand(machine)?;
    analyze::analyze(&mut graph, specialization)?;
    let Stages { stages, runs, .. } = Stages::of(&graph);
    let private_stride = if specialization.is_single { 0 } else { machine.memory.private_bytes() as i64 };
    let target = generate::Target { private_stride, address_mask: machine.memory.address_mask };
    let (module, layout) = generate::generate(&graph, &runs, target);
    Some(Arc::new(Compiled { graph, stages, layout, instance: Instance::new(&module)? }))
}

impl Runner {
    /// The machine is at the start of its first group.
    pub fn new(machine: Machine) -> Self {
        let program = machine.program.clone();
        let cost = match engine().filter(|_| machine.checker.is_none()).map(|engine| (engine.policy)()) {
            None | Some(Policy::Never) => return Self { machine, tier: Tier::Interpreted },
            Some(Policy::Always) => 0,
            Some(Policy::WhenRepaid) => BASE_COST + COST_PER_INSTRUCTION * program.steps.len() as u64,
        };
        let mut runner = Self { machine, tier: Tier::Warming(cost) };
        // Only a loop can make a group so long that it is worth starting again.
        let has_loop = program.steps.iter().any(|step| matches!(step.action, Action::Repeat { .. }));
        runner.machine.journal = has_loop.then(Journal::default);
        runner.consider_compiling(runner.machine.group.size().into(), runner.is_cached());
        runner
    }

    fn is_cached(&self) -> bool {
        let versions = &self.machine.program.compiled.lock().compiled;
        !versions.is_empty()
            && Specialization::of(&self.machine).is_some_and(|it| versions.iter().any(|(key, _)| *key == it))
    }

    /// Takes steps until `fuel` is spent, and returns whether the dispatch has ended.
    pub fn run(&mut self, fuel: &mut u64) -> Result<bool, Failure> {
        while *fuel > 0 {
            if !self.run_group(fuel)? {
                continue;
            }
            let steps = self.machine.steps_taken();
            if !self.machine.next_group()? {
                return Ok(true);
            }
            match &mut self.tier {
                Tier::Interpreted => {}
                Tier::Warming(_) => self.consider_compiling(steps, false),
                Tier::Compiled(driver) => driver.start_group(&self.machine),
                Tier::HandedOver(_) => self.switch_engines(),
            }
        }
        Ok(false)
    }

    /// Returns whether the group has ended.
    fn run_group(&mut self, fuel: &mut u64) -> Result<bool, Failure> {
        match &mut self.tier {
            Tier::Interpreted | Tier::HandedOver(_) => self.machine.run_group(fuel),
            Tier::Compiled(driver) => {
                let outcome = driver.run(&mut self.machine, fuel)?;
                if outcome == Outcome::HandedOver {
                    self.switch_engines();
                }
                Ok(outcome == Outcome::Ended)
            }
            &mut Tier::Warming(cost) => {
                let program = self.machine.program.clone();
                let left = cost.saturating_sub(program.compiled.lock().interpreted_steps);
                let allowed = if self.machine.journal.is_some() { left.min(*fuel) } else { *fuel };
                if allowed == 0 {
                    self.compile();
                    return Ok(false);
                }
                let mut unspent = allowed;
                let has_ended = self.machine.run_group(&mut unspent);
                *fuel -= allowed - unspent;
                program.compiled.lock().interpreted_steps += allowed - unspent;
                has_ended
            }
        }
    }

    fn switch_engines(&mut self) {
        self.tier = match std::mem::replace(&mut self.tier, Tier::Interpreted) {
            Tier::Compiled(driver) => Tier::HandedOver(driver),
            Tier::HandedOver(mut driver) => {
                driver.start_group(&self.machine);
                Tier::Compiled(driver)
            }
            other => other,
        };
    }

    /// A group has just started. Compiles if the groups that are left, at `steps_per_group`, would repay it.
    fn consider_compiling(&mut self, steps_per_group: u64, is_cached: bool) {
        let (machine, &Tier::Warming(cost)) = (&mut self.machine, &self.tier) else { return };
        if let Some(journal) = &mut machine.journal {
            journal.begin_group(machine.printed.len());
        }
        let ahead = (machine.end_group - machine.group.index).saturating_mul(steps_per_group);
        let so_far = machine.program.compiled.lock().interpreted_steps;
        if is_cached || ahead.saturating_add(so_far) >= cost {
            self.compile();
        }
    }

    /// Goes on in compiled code from the start of the running group, or else in the interpreter from where it is.
    fn compile(&mut self) {
        let machine = &mut self.machine;
        let (journal, program) = (machine.journal.take(), machine.program.clone());
        let compiled = Specialization::of(machine).and_then(|specialization| {
            let versions = &mut *program.compiled.lock();
            if let Some((_, compiled)) = versions.compiled.iter().find(|(key, _)| *key == specialization) {
                return compiled.clone();
            }
            if versions.compiled.len() == MAX_VERSIONS {
                versions.compiled.remove(0);
            }
            let compiled = compile(machine, &specialization);
            versions.compiled.push((specialization, compiled.clone()));
            versions.interpreted_steps = 0;
            compiled
        });
        let Some(mut driver) = compiled.and_then(|compiled| Driver::new(compiled, machine)) else {
            return self.tier = Tier::Interpreted;
        };
        journal.into_iter().for_each(|journal| journal.restart_group(machine));
        driver.start_group(machine);
        self.tier = Tier::Compiled(Box::new(driver));
    }
}
