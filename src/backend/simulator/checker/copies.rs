//! Follows a group's asynchronous copies from their start to the wait for their events.

use super::Moment;
use super::definedness::Definedness;
use super::divergence::disagreement;
use super::findings::Findings;
use crate::FindingKind;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::read_bits;
use crate::simulator::program::{Address, Step};
use crate::simulator::strays::Stray;
use crate::{AccessKind, Site};
use clscope_compiler::ir::{Scope, Type};

const EVENT_BYTES: u32 = 4;

struct Unfinished {
    number: u32,
    event: u64,
    site: Address,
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

    /// The step has given its event.
    pub fn start(&mut self, number: u32, step: &Step, moment: &Moment, findings: &mut Findings) {
        let lane = moment.active[0];
        for (&operand, name) in step.operands.iter().zip(["destination", "source", "count", "stride", "event"]) {
            if let Some([first, odd]) =
                disagreement(Scope::WorkGroup, moment, |lane| moment.registers.get(operand, lane))
            {
                let predicate = format!(
                    "gives an asynchronous copy another {name} than {} does: the group makes one copy together, so \
                     all must pass the same arguments",
                    moment.name_of(first)
                );
                report(moment.lane_at(moment.site, odd, &predicate), findings);
                break;
            }
        }
        if moment.registers.get(step.operands[3], lane) == 0 {
            report(moment.lane_at(moment.site, lane, "starts a copy with a stride of 0: use 1 or more"), findings);
        }
        let event = moment.registers.get(step.results[0], lane);
        self.unfinished.push(Unfinished { number, event, site: moment.site, lane });
    }

    pub fn wait(&mut self, step: &Step, definedness: &mut Definedness, moment: &Moment, findings: &mut Findings) {
        let lists: Vec<Vec<u64>> =
            moment.active.iter().map(|&lane| events(lane, step, definedness, moment, findings)).collect();
        let list_of = |lane| &lists[moment.active.partition_point(|&other| other < lane)];
        let is_unfinished = |&event: &u64| self.unfinished.iter().any(|copy| copy.event == event);
        if let Some([first, odd]) = disagreement(Scope::WorkGroup, moment, list_of) {
            let predicate = format!(
                "waits for other events than {} does: let all start the same copies, and wait for the same events",
                moment.name_of(first)
            );
            report(moment.lane_at(moment.site, odd, &predicate), findings);
        } else if !lists[0].iter().filter(|&&event| event != 0).all(is_unfinished) {
            let predicate = "waits for an event that belongs to no copy under way: a wait releases its events, so \
                             wait for each only once";
            report(moment.lane_at(moment.site, moment.active[0], predicate), findings);
        }
        self.unfinished.retain(|copy| !lists.iter().any(|list| list.contains(&copy.event)));
    }

    pub fn end_group(&mut self, moment: &Moment, findings: &mut Findings) {
        let predicate = "starts a copy that may still be under way when the kernel ends: call wait_group_events on \
                         its event";
        self.unfinished.drain(..).for_each(|copy| report(moment.lane_at(copy.site, copy.lane, predicate), findings));
    }
}

/// The events that a work-item passes to `wait_group_events`.
fn events(
    lane: Lane,
    step: &Step,
    definedness: &mut Definedness,
    moment: &Moment,
    findings: &mut Findings,
) -> Vec<u64> {
    let [count, list] = [0, 1].map(|operand| moment.registers.get(step.operands[operand], lane));
    let mut events = Vec::new();
    for index in 0..Type::I32.sign_extend(count) {
        let pointer = list.wrapping_add_signed(index * i64::from(EVENT_BYTES));
        let Some(target) = moment.memory.target(pointer, EVENT_BYTES, lane) else {
            findings.add(FindingKind::OutOfBounds, [moment.span_of(moment.site); 2], 1, || {
                let Stray { predicate, .. } = Stray::of(pointer, EVENT_BYTES, AccessKind::Read, moment.memory);
                let predicate = format!("{predicate}: pass the number of events that the list has");
                (moment.lane_at(moment.site, lane, &predicate), Vec::new())
            });
            break;
        };
        if definedness.require(&target, 0..EVENT_BYTES as usize, "waits for", moment, findings) {
            events.push(read_bits(&moment.memory.stores[target.store][target.at..][..EVENT_BYTES as usize]));
        }
    }
    events
}
