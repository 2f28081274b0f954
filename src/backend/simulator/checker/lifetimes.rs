//! Finds accesses to a private variable whose block or function has ended.

use std::ops::Range;

use super::Moment;
use super::findings::Findings;
use crate::allocation::filled;
use crate::simulator::group::Group;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::{Memory, Target, quoted};
use crate::simulator::program::Program;
use crate::{AccessKind, Failure, FindingKind, Site};

pub struct Lifetimes {
    /// By variable, then by lane.
    has_ended: Vec<bool>,
    lanes: usize,
    first_variable: usize,
}

impl Lifetimes {
    pub fn new(program: &Program, group: &Group, memory: &Memory) -> Result<Self, Failure> {
        let count = program.variables.len() as u64 * u64::from(group.size());
        let has_ended = filled(false, count, "checking its variables")?;
        Ok(Self { has_ended, lanes: group.size() as usize, first_variable: memory.first_variable })
    }

    pub fn start_group(&mut self) {
        self.has_ended.fill(false);
    }

    /// Starts or ends the lives of some of the program's variables.
    pub fn set(&mut self, variables: Range<u32>, has_ended: bool, lanes: &[Lane]) {
        for variable in variables {
            let row = &mut self.has_ended[variable as usize * self.lanes..];
            lanes.iter().for_each(|&lane| row[usize::from(lane)] = has_ended);
        }
    }

    fn dangles(&self, target: &Target) -> bool {
        let variable = (target.object as usize).checked_sub(self.first_variable);
        variable.and_then(|it| self.has_ended.get(it * self.lanes + usize::from(target.lane))) == Some(&true)
    }

    pub fn access(&self, kind: AccessKind, moment: &Moment, findings: &mut Findings) {
        let mut dangling = moment.targets.iter().filter(|target| self.dangles(target));
        let Some(target) = dangling.next() else { return };
        let count = 1 + dangling.count() as u64;
        findings.add(FindingKind::UndefinedBehaviour, [moment.span_of(moment.site); 2], count, || {
            let variable = &moment.program.variables[target.object as usize - self.first_variable];
            let name = quoted(&variable.name);
            let predicate = format!(
                "{} {name} through a pointer, after the block or function that declares it has ended: return the \
                 value itself, or declare the variable where the pointer is used",
                kind.verb()
            );
            let declaration = moment.lane_at(moment.site, target.lane, &format!("gets {name} here"));
            (moment.lane_at(moment.site, target.lane, &predicate), vec![Site { span: variable.span, ..declaration }])
        });
    }
}
