//! Follows a group's asynchronous copies from their start to the wait for their events.

use super::definedness::Definedness;
use super::divergence::disagreement;
use super::findings::Findings;
use super::view::MachineView;
use crate::FindingKind;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::read_bits;
use crate::simulator::out_of_bounds::OutOfBounds;
use crate::simulator::program::{Step, StepIndex};
use crate::{AccessKind, Site};
use clscope_compiler::ir::{Scope, Type};

const EVENT_BYTES: u32 = 4;

struct Unfinished {
    number: u32,
    event: u64,
    site: StepIndex,
    lane: Lane,
}

#[derive(Default)]
pub struct Copies {
    unfinished: Vec<Unfinished>,
}

fn report(site: Site, findings: &mut Findings) {
    findings.add(FindingKind::AsyncCopy, [site.span; 2], 1, || (site, Vec::new()));
}

impl Copies {
    pub fn unfinished(&self) -> impl Iterator<Item = u32> {
        self.unfinished.iter().map(|copy| copy.number)
    }

    /// Checks the arguments of a copy that has just been given its event, and remembers it until it is awaited.
    pub fn start(&mut self, number: u32, step: &Step, machine: &MachineView, findings: &mut Findings) {
        let lane = machine.active[0];
        for (&operand, name) in step.operands.iter().zip(["destination", "source", "count", "stride", "event"]) {
            if let Some([first, different]) =
                disagreement(Scope::WorkGroup, machine, |lane| machine.registers.get(operand, lane))
            {
                let description = format!(
                    "gives an asynchronous copy another {name} than {} does: the group makes one copy together, so \
                     all must pass the same arguments",
                    machine.name_of(first)
                );
                report(machine.site_of_lane(machine.site, different, &description), findings);
                break;
            }
        }
        if machine.registers.get(step.operands[3], lane) == 0 {
            report(
                machine.site_of_lane(machine.site, lane, "starts a copy with a stride of 0: use 1 or more"),
                findings,
            );
        }
        let event = machine.registers.get(step.results[0], lane);
        self.unfinished.push(Unfinished { number, event, site: machine.site, lane });
    }

    pub fn wait(&mut self, step: &Step, definedness: &mut Definedness, machine: &MachineView, findings: &mut Findings) {
        let lists: Vec<Vec<u64>> =
            machine.active.iter().map(|&lane| events(lane, step, definedness, machine, findings)).collect();
        let list_of = |lane| &lists[machine.active.partition_point(|&other| other < lane)];
        let is_unfinished = |&event: &u64| self.unfinished.iter().any(|copy| copy.event == event);
        if let Some([first, different]) = disagreement(Scope::WorkGroup, machine, list_of) {
            let description = format!(
                "waits for other events than {} does: let all start the same copies, and wait for the same events",
                machine.name_of(first)
            );
            report(machine.site_of_lane(machine.site, different, &description), findings);
        } else if !lists[0].iter().filter(|&&event| event != 0).all(is_unfinished) {
            let description = "waits for an event that belongs to no copy under way: a wait releases its events, so \
                             wait for each only once";
            report(machine.site_of_lane(machine.site, machine.active[0], description), findings);
        }
        self.unfinished.retain(|copy| !lists.iter().any(|list| list.contains(&copy.event)));
    }

    pub fn end_group(&mut self, machine: &MachineView, findings: &mut Findings) {
        let description = "starts a copy that may still be under way when the kernel ends: call wait_group_events on \
                         its event";
        self.unfinished
            .drain(..)
            .for_each(|copy| report(machine.site_of_lane(copy.site, copy.lane, description), findings));
    }
}

/// The events that a work-item passes to `wait_group_events`.
fn events(
    lane: Lane,
    step: &Step,
    definedness: &mut Definedness,
    machine: &MachineView,
    findings: &mut Findings,
) -> Vec<u64> {
    let [count, list] = [0, 1].map(|operand| machine.registers.get(step.operands[operand], lane));
    let mut events = Vec::new();
    for index in 0..Type::I32.sign_extend(count) {
        let pointer = list.wrapping_add_signed(index * i64::from(EVENT_BYTES));
        let Some(target) = machine.memory.target(pointer, EVENT_BYTES, lane) else {
            findings.add(FindingKind::OutOfBounds, [machine.span_of(machine.site); 2], 1, || {
                let OutOfBounds { description, .. } =
                    OutOfBounds::of(pointer, EVENT_BYTES, AccessKind::Read, machine.memory);
                let description = format!("{description}: pass the number of events that the list has");
                (machine.site_of_lane(machine.site, lane, &description), Vec::new())
            });
            break;
        };
        if definedness.require(&target, 0..EVENT_BYTES as usize, "waits for", machine, findings) {
            events.push(read_bits(&machine.memory.stores[target.store][target.at..][..EVENT_BYTES as usize]));
        }
    }
    events
}
