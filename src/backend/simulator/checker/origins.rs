//! Where undefined values come from, and the findings for their uses.

use rustc_hash::FxHashMap;

use super::Moment;
use super::findings::Findings;
use crate::FindingKind;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::{LOCAL, quoted};
use crate::simulator::program::Address;

/// An index into [`Origins`], or [`UNWRITTEN`] in memory that no step has read yet.
pub type Origin = u16;
pub const UNWRITTEN: Origin = Origin::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A read from this object.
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
    list: Vec<(Address, Cause)>,
    numbers: FxHashMap<(Address, Cause), Origin>,
}

impl Origins {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// That of a value which the running step leaves undefined. Past the last number, origins share it.
    #[cold]
    pub fn here(&mut self, cause: Cause, moment: &Moment) -> Origin {
        *self.numbers.entry((moment.site, cause)).or_insert_with(|| {
            self.list.extend((self.list.len() < usize::from(UNWRITTEN)).then_some((moment.site, cause)));
            (self.list.len() - 1) as Origin
        })
    }

    /// `usage` is what the lane does with the value at the running step, such as "prints".
    #[cold]
    pub fn report(&self, origin: Origin, lane: Lane, usage: &str, moment: &Moment, findings: &mut Findings) {
        let (site, cause) = self.list[usize::from(origin)];
        let (action, advice) = match cause {
            Cause::Unwritten(_) | Cause::NoReturnValue => {
                return self.report_unset(origin, lane, usage, moment, findings);
            }
            Cause::DivisionByZero => ("divides an integer by zero", "test the divisor first"),
            Cause::DivisionOverflow => ("divides the least integer by -1", "use a wider type"),
            Cause::AbsentSource => (
                "takes a value from a work-item that is outside its sub-group or does not make the call",
                "test the id before using the value",
            ),
        };
        findings.add(FindingKind::UndefinedBehaviour, [moment.span_of(site); 2], 1, || {
            let line = moment.line_of(moment.site);
            let predicate =
                format!("{action}, and line {line} uses the result, which differs between devices: {advice}");
            let used = moment.lane_at(moment.site, lane, &format!("{usage} a value that depends on the result"));
            (moment.lane_at(site, lane, &predicate), vec![used])
        });
    }

    fn report_unset(&self, origin: Origin, lane: Lane, usage: &str, moment: &Moment, findings: &mut Findings) {
        let (site, cause) = self.list[usize::from(origin)];
        findings.add(FindingKind::Uninitialized, [moment.span_of(moment.site); 2], 1, || {
            let line = moment.line_of(site);
            let (source, event) = match cause {
                Cause::Unwritten(object) => {
                    let object = &moment.memory.objects[object as usize];
                    let advice = match object.store {
                        LOCAL => {
                            "local memory does not start as zeros, so write every element that is read, then a barrier"
                        }
                        _ => "give it a value on every path that leads there",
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
            let predicate = format!("{usage} a value that comes from {source}");
            (moment.lane_at(moment.site, lane, &predicate), vec![moment.lane_at(site, lane, &event)])
        });
    }
}
