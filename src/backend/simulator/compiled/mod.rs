//! Compiles a kernel to WebAssembly once the interpreter has spent on it about what compiling costs.
//!
//! [`clscope_codegen::wasm`] writes the module, and the host's `engine` compiles it. The `driver` then takes a group through
//! the stages. Its `state` is the context and the frames. `host` does what the functions leave to it, `exchange` the usual
//! shuffles and votes, and `handover` what only the interpreter can.
//!
//! A group starts in compiled code and may end in the interpreter, never the other way round. So a group that is under
//! way when its kernel is compiled starts again, once the `journal` has undone its writes.
//!
//! A kernel that is checked, or that cannot be compiled whole, stays in the interpreter with its `stretches` compiled.

mod driver;
mod engine;
mod exchange;
mod handover;
mod host;
mod journal;
mod state;
mod stretches;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::driver::{Driver, Outcome};
pub use self::engine::{HostFunction, Policy, WasmEngine, set_wasm_engine};
use self::engine::{Instance, engine};
pub use self::journal::Journal;
pub use self::stretches::Stretches;
use super::machine::Machine;
use crate::Failure;
use clscope_codegen::wasm::graph::Graph;
use clscope_codegen::wasm::layout::Layout;
use clscope_codegen::wasm::specialization::Specialization;
use clscope_codegen::wasm::stages::Stage;
use clscope_codegen::wasm::{self, Kernel, QUAD, Target};

/// What compiling costs, in the interpreter's steps: for any kernel, and for each of its instructions.
const BASE_COST: u64 = 300_000;
const COST_PER_INSTRUCTION: u64 = 3_000;
/// The same for its stretches alone.
const COST_PER_STEP: u64 = 300;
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
    /// Those for the size of group that last needed them.
    stretches: Option<(u32, Option<Arc<Stretches>>)>,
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
    cache: Arc<Cache>,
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

/// `None` if the launch cannot be compiled whole.
fn specialization_of(machine: &Machine) -> Option<Specialization> {
    let Machine { group, memory, checker: None, .. } = machine else { return None };
    let stores = memory.arguments.iter().map(|&object| memory.objects[object].store).collect();
    let answer = |query, axis, lane| group.answer(query, axis, lane);
    Specialization::new(group.size() as usize, &answer, stores, machine.meetings.is_some())
}

fn compile(machine: &Machine, specialization: &Specialization) -> Option<Arc<Compiled>> {
    let private_stride = if specialization.is_single { 0 } else { machine.memory.private_bytes() as i64 };
    let target = Target { private_stride, address_mask: machine.memory.address_mask };
    let store_of = |register| machine.memory.object(machine.registers.get(register, 0)).store;
    let Kernel { graph, stages, layout, module } = wasm::compile(&machine.program, specialization, &store_of, target)?;
    Some(Arc::new(Compiled { graph, stages, layout, instance: Instance::new(&module)? }))
}

impl Runner {
    /// The machine is at the start of its first group.
    pub fn new(machine: Machine, cache: Arc<Cache>) -> Self {
        let cost_of_each = if machine.checker.is_some() { COST_PER_STEP } else { COST_PER_INSTRUCTION };
        let cost = match engine().map(|engine| (engine.policy)()) {
            None | Some(Policy::Never) => return Self { machine, cache, tier: Tier::Interpreted },
            Some(Policy::Always) => 0,
            Some(Policy::WhenRepaid) => BASE_COST + cost_of_each * machine.program.steps.len() as u64,
        };
        let mut runner = Self { machine, cache, tier: Tier::Warming(cost) };
        runner.machine.journal = runner.machine.checker.is_none().then(Journal::default);
        runner.consider_compiling(runner.machine.group.size().into(), runner.is_cached());
        runner
    }

    fn is_cached(&self) -> bool {
        let versions = &self.cache.lock().compiled;
        !versions.is_empty()
            && specialization_of(&self.machine).is_some_and(|it| versions.iter().any(|(key, _)| *key == it))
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
                // Each later group is taken to need at least the steps that this one has taken.
                let groups = self.machine.end_group - self.machine.group.index;
                let ahead = self.machine.steps_taken().saturating_mul(groups - 1);
                let left = cost.saturating_sub(ahead.saturating_add(self.cache.lock().interpreted_steps));
                let allowed = (left / groups).min(*fuel);
                if allowed == 0 {
                    self.compile();
                    return Ok(false);
                }
                let mut unspent = allowed;
                let has_ended = self.machine.run_group(&mut unspent);
                *fuel -= allowed - unspent;
                self.cache.lock().interpreted_steps += allowed - unspent;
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
        let so_far = self.cache.lock().interpreted_steps;
        if is_cached || ahead.saturating_add(so_far) >= cost {
            self.compile();
        }
    }

    /// Goes on in compiled code from the start of the running group, or else in the interpreter from where it is.
    fn compile(&mut self) {
        let machine = &mut self.machine;
        let journal = machine.journal.take();
        let compiled = specialization_of(machine).and_then(|specialization| {
            let versions = &mut *self.cache.lock();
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
            let (kept, size) = (&mut self.cache.lock().stretches, machine.group.size());
            kept.take_if(|(other, _)| *other != size);
            machine.stretches = kept.get_or_insert_with(|| (size, Stretches::of(machine).map(Arc::new))).1.clone();
            return self.tier = Tier::Interpreted;
        };
        journal.into_iter().for_each(|journal| journal.restart_group(machine));
        driver.start_group(machine);
        self.tier = Tier::Compiled(Box::new(driver));
    }
}
