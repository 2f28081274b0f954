//! Watches a dispatch for faults, and records what pictures of it need. It changes nothing that the kernel sees.

mod activity;
mod bounds;
mod definedness;
mod divergence;
mod findings;
mod history;
mod races;
mod snapshots;
mod traffic;

use self::activity::Activity;
use self::definedness::Definedness;
use self::divergence::Divergence;
use self::findings::Findings;
use self::races::Races;
use self::snapshots::Snapshots;
use self::traffic::Traffic;
use super::group::Group;
use super::lanes::Lane;
use super::memory::{Memory, Target};
use super::program::{Action, Address, Program, Register, Step};
use super::registers::Registers;
use crate::backend::{AccessKind, Check, CheckOutput, Failure, Site, Trace};
use crate::compiler::ir::{AtomicOp, Op, Remark, Scope};
use crate::compiler::source::{SourceMap, Span};

/// The machine as it is at one step.
pub struct Moment<'a> {
    pub program: &'a Program,
    pub sources: &'a SourceMap,
    pub group: &'a Group,
    pub memory: &'a Memory,
    pub registers: &'a Registers<u64>,
    pub active: &'a [Lane],
    /// Those of the step's access, once it has been made.
    pub targets: &'a [Target],
    /// The step to blame.
    pub site: Address,
}

impl Moment<'_> {
    fn span_of(&self, site: Address) -> Span {
        self.program.steps[site as usize].span
    }

    fn line_of(&self, site: Address) -> u32 {
        self.sources.locate(self.span_of(site)).map_or(0, |place| place.line)
    }

    /// A lane of the running group at some step. `predicate` follows the work-item's name.
    fn lane_at(&self, site: Address, lane: Lane, predicate: &str) -> Site {
        self.work_item_at(site, self.group.work_item(lane), predicate)
    }

    fn work_item_at(&self, site: Address, work_item: [u64; 3], predicate: &str) -> Site {
        Site { span: self.span_of(site), work_item, message: format!("{} {predicate}", self.group.name(work_item)) }
    }
}

pub struct Checker {
    findings: Findings,
    activity: Activity,
    definedness: Definedness,
    divergence: Divergence,
    races: Races,
    snapshots: Snapshots,
    traffic: Traffic,
}

impl Checker {
    pub fn new(check: Check, program: &Program, group: &Group, memory: &Memory) -> Result<Self, Failure> {
        Ok(Self {
            findings: Findings::default(),
            activity: Activity::new(program),
            definedness: Definedness::new(program, group, memory)?,
            divergence: Divergence::new(group),
            races: Races::new(group, memory),
            snapshots: Snapshots::new(memory),
            traffic: Traffic::new(check),
        })
    }

    pub fn start_group(&mut self, group: &Group, memory: &Memory) {
        self.definedness.start_group(group, memory);
        self.races.start_group();
    }

    pub fn end_group(&mut self, moment: &Moment) {
        self.snapshots.take(None, &self.definedness, moment);
    }

    pub fn before(&mut self, step: &Step, moment: &Moment) {
        self.activity.count(step, moment);
        self.definedness.follow(step, moment, &mut self.findings);
        match step.action {
            Action::Branch { ref op, .. } => self.divergence.branch(op, step.operands[0], moment),
            Action::Operation(Op::Barrier { scope, local, global }) => {
                self.divergence.meet(scope, "barrier", moment, &mut self.findings);
                self.races.barrier(scope, local, global, moment);
                if scope == Scope::WorkGroup {
                    self.snapshots.take(Some(moment.site), &self.definedness, moment);
                }
            }
            Action::Operation(Op::Remark { remark: Remark::Bound(of), .. }) => {
                bounds::check_index(of, step, moment, &mut self.findings)
            }
            Action::Operation(Op::Load(access) | Op::Store(access)) => {
                bounds::check_alignment(step.operands[0], access.align, moment, &mut self.findings);
            }
            Action::Operation(Op::Atomic(..)) => {
                let ty = if step.results.is_empty() { step.operand_type } else { step.result_type };
                bounds::check_alignment(step.operands[0], ty.bits() / 8, moment, &mut self.findings);
            }
            Action::Operation(Op::UniformLoad) => self.races.barrier(Scope::WorkGroup, true, false, moment),
            Action::Operation(Op::Collective(Scope::WorkGroup, _)) => {
                self.divergence.meet(Scope::WorkGroup, "work-group function", moment, &mut self.findings);
            }
            _ => {}
        }
    }

    pub fn out_of_bounds(&mut self, pointer: Register, bytes: u32, kind: AccessKind, moment: &Moment) {
        bounds::report(pointer, bytes, kind, moment, &mut self.findings);
    }

    fn accessed(&mut self, op: &Op, kind: AccessKind, bytes: u32, moment: &Moment) {
        let is_atomic = matches!(op, Op::Atomic(..));
        self.races.access(kind != AccessKind::Read, is_atomic, bytes, moment, &mut self.findings);
        // A struct is copied in pieces of the compiler's choosing, so its cost is unknown.
        if !matches!(op, Op::Copy { .. } | Op::Zero { .. }) {
            self.traffic.record(if is_atomic { AccessKind::Atomic } else { kind }, bytes, moment);
        }
    }

    pub fn read(&mut self, op: &Op, step: &Step, bytes: u32, moment: &Moment) {
        self.accessed(op, AccessKind::Read, bytes, moment);
        self.definedness.load(&step.results, bytes, moment);
        if *op == Op::UniformLoad {
            self.races.barrier(Scope::WorkGroup, true, false, moment);
        }
    }

    pub fn wrote(&mut self, op: &Op, step: &Step, bytes: u32, moment: &Moment) {
        self.accessed(op, AccessKind::Write, bytes, moment);
        self.definedness.store(&step.operands[1..], bytes, moment, &mut self.findings);
        self.snapshots.wrote((step.operands.len() > 1).then_some(step.operand_type), bytes, moment);
    }

    pub fn updated(&mut self, op: &Op, atomic: AtomicOp, step: &Step, bytes: u32, moment: &Moment) {
        self.definedness.update(atomic != AtomicOp::Exchange, bytes, moment, &mut self.findings);
        self.wrote(op, step, bytes, moment);
    }

    pub fn copied(&mut self, op: &Op, bytes: u32, sources: &[Target], moment: &Moment) {
        self.accessed(op, AccessKind::Write, bytes, moment);
        self.definedness.copy(sources, bytes, moment, &mut self.findings);
        self.snapshots.wrote(None, bytes, moment);
    }

    pub fn output(&mut self, moment: &Moment) -> CheckOutput {
        let Check { local_memory_banks: banks, transaction_bytes } = self.traffic.model;
        let accesses = self.traffic.conclude(moment, &mut self.findings);
        let (snapshots, snapshots_omitted) = self.snapshots.conclude();
        let (lines, sub_group_size) = (self.activity.by_line(moment), moment.group.sub_group_size);
        let trace = Trace { sub_group_size, banks, transaction_bytes, accesses, lines, snapshots, snapshots_omitted };
        CheckOutput { findings: std::mem::take(&mut self.findings).into_sorted(), trace }
    }
}
