//! What the checker's rules can see of the machine, and how they name a work-item in a finding.

use crate::Site;
use crate::simulator::group::Group;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::{Memory, Target};
use crate::simulator::program::{Program, StepIndex};
use crate::simulator::registers::Registers;
use clscope_compiler::Language;
use clscope_compiler::source::{SourceMap, Span};

/// The machine's state at one step.
pub struct MachineView<'a> {
    pub program: &'a Program,
    pub sources: &'a SourceMap,
    pub language: Language,
    pub group: &'a Group,
    pub memory: &'a Memory,
    pub registers: &'a Registers<u64>,
    pub active: &'a [Lane],
    /// Where the step's access landed, for the lanes in bounds. It is valid once the access has been made.
    pub targets: &'a [Target],
    /// The store of all the `targets`, if they are known to share one.
    pub common_store: Option<usize>,
    /// The step to blame.
    pub site: StepIndex,
}

impl MachineView<'_> {
    pub fn span_of(&self, site: StepIndex) -> Span {
        self.program.steps[site as usize].span
    }

    pub fn line_of(&self, site: StepIndex) -> u32 {
        self.sources.locate(self.span_of(site)).map_or(0, |place| place.line)
    }

    pub fn name_of(&self, lane: Lane) -> String {
        self.group.name(self.group.work_item(lane))
    }

    /// A work-item of the running group at some step. The message is the work-item's name and then `description`.
    pub fn site_of_lane(&self, site: StepIndex, lane: Lane, description: &str) -> Site {
        self.site_of_work_item(site, self.group.work_item(lane), description)
    }

    pub fn site_of_work_item(&self, site: StepIndex, work_item: [u64; 3], description: &str) -> Site {
        Site { span: self.span_of(site), work_item, message: format!("{} {description}", self.group.name(work_item)) }
    }
}
