//! Where undefined values come from, and the findings for their uses.

use rustc_hash::FxHashMap;

use super::findings::Findings;
use super::view::MachineView;
use crate::FindingKind;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::{LOCAL, PRIVATE, quoted};
use crate::simulator::program::StepIndex;

/// An index into [`Origins`], or [`UNWRITTEN`] in memory that no step has read yet.
pub type Origin = u16;
pub const UNWRITTEN: Origin = Origin::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A read of unwritten bytes of the object with this number.
    Unwritten(u32),
    NoReturnValue,
    DivisionByZero,
    /// The least integer divided by -1.
    DivisionOverflow,
    /// A shuffle from a work-item that is idle or does not exist.
    AbsentSource,
}

#[derive(Default)]
pub struct Origins {
    list: Vec<(StepIndex, Cause)>,
    numbers: FxHashMap<(StepIndex, Cause), Origin>,
}

impl Origins {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The origin for a value that the running step leaves undefined. Once all numbers are taken, new origins share the
    /// last.
    #[cold]
    pub fn here(&mut self, cause: Cause, machine: &MachineView) -> Origin {
        *self.numbers.entry((machine.site, cause)).or_insert_with(|| {
            if self.list.len() < usize::from(UNWRITTEN) {
                self.list.push((machine.site, cause));
            }
            (self.list.len() - 1) as Origin
        })
    }

    /// `usage` is what the lane does with the value at the running step, such as "prints".
    #[cold]
    pub fn report(&self, origin: Origin, lane: Lane, usage: &str, machine: &MachineView, findings: &mut Findings) {
        let (site, cause) = self.list[usize::from(origin)];
        let (action, advice) = match cause {
            Cause::Unwritten(_) | Cause::NoReturnValue => {
                return self.report_unset(origin, lane, usage, machine, findings);
            }
            Cause::DivisionByZero => ("divides an integer by zero", "test the divisor first"),
            Cause::DivisionOverflow => ("divides the least integer by -1", "use a wider type"),
            Cause::AbsentSource => (
                "takes a value from a work-item that is outside its sub-group or does not make the call",
                "test the id before using the value",
            ),
        };
        findings.add(FindingKind::UndefinedBehaviour, [machine.span_of(site); 2], 1, || {
            let line = machine.line_of(machine.site);
            let description =
                format!("{action}, and line {line} uses the result, which differs between devices: {advice}");
            let used = machine.site_of_lane(machine.site, lane, &format!("{usage} a value that depends on the result"));
            (machine.site_of_lane(site, lane, &description), vec![used])
        });
    }

    fn report_unset(&self, origin: Origin, lane: Lane, usage: &str, machine: &MachineView, findings: &mut Findings) {
        let (site, cause) = self.list[usize::from(origin)];
        findings.add(FindingKind::Uninitialized, [machine.span_of(machine.site); 2], 1, || {
            let line = machine.line_of(site);
            let (source, event) = match cause {
                Cause::Unwritten(object) => {
                    let object = &machine.memory.objects[object as usize];
                    let advice = match object.store {
                        LOCAL => {
                            "local memory does not start as zeros, so write every element that is read, then a barrier"
                        }
                        PRIVATE => "give it a value on every path that leads there",
                        _ => "new device memory holds anything, so copy to it or set it first, and check the size",
                    };
                    let name = quoted(&object.name);
                    let source = format!("{name}, read on line {line} before it was written: {advice}");
                    (source, format!("reads an uninitialised value from {name}"))
                }
                _ => (
                    format!(
                        "the function on line {line}, which ended without returning one: return a value on every path"
                    ),
                    "reaches the end of this function without a `return`".to_owned(),
                ),
            };
            let description = format!("{usage} a value that comes from {source}");
            (machine.site_of_lane(machine.site, lane, &description), vec![machine.site_of_lane(site, lane, &event)])
        });
    }
}
