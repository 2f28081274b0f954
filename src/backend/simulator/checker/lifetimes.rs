//! Finds accesses to a private variable whose block or function has ended.

use std::ops::Range;

use super::Moment;
use super::findings::Findings;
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

    /// Starts or ends the lives of some of the program's variables.
    pub fn set(&mut self, variables: Range<u32>, has_ended: bool, lanes: &[Lane]) {
        for variable in variables {
            let row = &mut self.has_ended[variable as usize * self.lanes..];
            lanes.iter().for_each(|&lane| row[usize::from(lane)] = has_ended);
        }
    }

    /// Starts a new lifetime of each of these variables, at a new address if a pointer to the last one may be left.
    pub fn begin(&mut self, variables: Range<u32>, moment: &Moment) {
        self.set(variables.clone(), false, moment.active);
        let Moment { program, memory, registers, active, .. } = moment;
        for variable in variables.map(|index| &program.variables[index as usize]).filter(|variable| variable.escapes) {
            registers.generate(active, variable.register, |lane| {
                memory.pointer_to(memory.object(registers.get(variable.register, lane)).next_lifetime)
            });
        }
    }

    fn dangles(&self, target: &Target, moment: &Moment) -> bool {
        let Some(variable) = moment.memory.objects[target.object as usize].variable else { return false };
        let current = moment.registers.get(moment.program.variables[variable as usize].register, target.lane);
        self.has_ended[variable as usize * self.lanes + usize::from(target.lane)]
            || current != moment.memory.pointer_to(target.object as usize)
    }

    pub fn access(&self, kind: AccessKind, moment: &Moment, findings: &mut Findings) {
        let mut dangling =
            moment.targets.iter().filter(|target| target.store == PRIVATE && self.dangles(target, moment));
        let Some(target) = dangling.next() else { return };
        let count = 1 + dangling.count() as u64;
        findings.add(FindingKind::UndefinedBehaviour, [moment.span_of(moment.site); 2], count, || {
            let index = moment.memory.objects[target.object as usize].variable.expect("only variables dangle");
            let variable = &moment.program.variables[index as usize].declaration;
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
