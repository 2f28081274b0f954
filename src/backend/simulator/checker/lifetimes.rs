//! Finds accesses to a private variable whose block or function has ended.
//!
//! A variable is dead from its block's end until its block is entered again. By then it has a new address, so a pointer
//! from an earlier iteration or call still dangles.

use std::ops::Range;

use super::findings::Findings;
use super::view::MachineView;
use crate::allocation::filled;
use crate::simulator::group::Group;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::{PRIVATE, Target, quoted};
use crate::simulator::program::Program;
use crate::{AccessKind, Failure, FindingKind, Site};

pub struct Lifetimes {
    /// By variable, then by lane.
    has_ended: Vec<bool>,
    lanes: usize,
}

impl Lifetimes {
    pub fn new(program: &Program, group: &Group) -> Result<Self, Failure> {
        let count = program.variables.len() as u64 * u64::from(group.size());
        let has_ended = filled(false, count, "checking its variables")?;
        Ok(Self { has_ended, lanes: group.size() as usize })
    }

    pub fn start_group(&mut self) {
        self.has_ended.fill(false);
    }

    /// Marks some of the program's variables as dead or alive in these lanes.
    pub fn set(&mut self, variables: Range<u32>, has_ended: bool, lanes: &[Lane]) {
        for variable in variables {
            let row = &mut self.has_ended[variable as usize * self.lanes..];
            lanes.iter().for_each(|&lane| row[usize::from(lane)] = has_ended);
        }
    }

    /// Starts a new lifetime of each of these variables, at a new address if a pointer to the last one may be left.
    pub fn begin(&mut self, variables: Range<u32>, machine: &MachineView) {
        self.set(variables.clone(), false, machine.active);
        let MachineView { program, memory, registers, active, .. } = machine;
        for variable in variables.map(|index| &program.variables[index as usize]).filter(|variable| variable.escapes) {
            registers.generate(active, variable.register, |lane| {
                memory.pointer_to(memory.object(registers.get(variable.register, lane)).next_lifetime)
            });
        }
    }

    fn dangles(&self, target: &Target, machine: &MachineView) -> bool {
        let index = target.object as usize;
        let object = &machine.memory.objects[index];
        let Some(variable) = object.variable else { return false };
        let has_other_addresses = object.next_lifetime != index;
        let current = || machine.registers.get(machine.program.variables[variable as usize].register, target.lane);
        self.has_ended[variable as usize * self.lanes + usize::from(target.lane)]
            || (has_other_addresses && current() != machine.memory.pointer_to(index))
    }

    /// Whether the one object of all the targets has a single address, and lives in each of their lanes.
    fn is_plainly_alive(&self, machine: &MachineView) -> bool {
        let index = machine.targets[0].object as usize;
        let object = &machine.memory.objects[index];
        object.variable.is_none_or(|variable| {
            let has_ended = &self.has_ended[variable as usize * self.lanes..];
            object.next_lifetime == index && !machine.active.iter().any(|&lane| has_ended[usize::from(lane)])
        })
    }

    pub fn access(&self, kind: AccessKind, machine: &MachineView, findings: &mut Findings) {
        if machine.common_store.is_some_and(|store| store != PRIVATE || self.is_plainly_alive(machine)) {
            return;
        }
        let private = machine.targets.iter().filter(|target| target.store == PRIVATE);
        let mut dangling = private.filter(|target| self.dangles(target, machine));
        let Some(target) = dangling.next() else { return };
        let count = 1 + dangling.count() as u64;
        findings.add(FindingKind::UndefinedBehaviour, [machine.span_of(machine.site); 2], count, || {
            let index = machine.memory.objects[target.object as usize].variable.expect("only variables dangle");
            let variable = &machine.program.variables[index as usize].declaration;
            let name = quoted(&variable.name);
            let description = format!(
                "{} {name} through a pointer, after the block or function that declares it has ended: return the \
                 value itself, or declare the variable where the pointer is used",
                kind.verb()
            );
            let declaration = machine.site_of_lane(machine.site, target.lane, &format!("gets {name} here"));
            (
                machine.site_of_lane(machine.site, target.lane, &description),
                vec![Site { span: variable.span, ..declaration }],
            )
        });
    }
}
