//! Watches a dispatch for faults, and records what pictures of it need. Of what the kernel sees, it changes only
//! the addresses of private variables.

mod activity;
mod bounds;
mod causality;
mod cells;
mod clock;
mod copies;
mod definedness;
mod divergence;
mod findings;
mod history;
mod lifetimes;
mod ordering;
mod origins;
mod overflow;
mod race_report;
mod races;
mod shadow;
mod snapshots;
mod traffic;
mod unknown_bits;

use std::ops::Range;
use std::sync::Arc;

use self::activity::Activity;
use self::copies::Copies;
use self::definedness::Definedness;
use self::divergence::{Divergence, check_agreement};
use self::findings::Findings;
use self::lifetimes::Lifetimes;
use self::races::Races;
use self::snapshots::Snapshots;
use self::traffic::Traffic;
use super::group::Group;
use super::lanes::Lane;
use super::memory::{Memory, Target};
use super::program::{Action, Address, LifetimeEvent, Program, Step};
use super::registers::Registers;
use super::strays::Stray;
use crate::{AccessKind, Check, CheckOutput, Failure, FailureKind, FindingKind, Site, Trace};
use clscope_compiler::Language;
use clscope_compiler::ir::{AtomicOp, FenceFlags, Op, Remark, Scope};
use clscope_compiler::source::{SourceMap, Span};

/// The most memory for the records of accesses, and for the orders between them. With the largest launch's buffers,
/// both fit in wasm's 4 GiB.
const MAX_RACE_BYTES: [usize; 2] = [1536 << 20, 512 << 20];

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

    fn name_of(&self, lane: Lane) -> String {
        self.group.name(self.group.work_item(lane))
    }

    /// A lane of the running group at some step. `predicate` follows the work-item's name.
    fn lane_at(&self, site: Address, lane: Lane, predicate: &str) -> Site {
        self.work_item_at(site, self.group.work_item(lane), predicate)
    }

    fn work_item_at(&self, site: Address, work_item: [u64; 3], predicate: &str) -> Site {
        Site { span: self.span_of(site), work_item, message: format!("{} {predicate}", self.group.name(work_item)) }
    }
}

/// What remarks have said of the steps that follow them.
#[derive(Default)]
struct Remarks {
    /// The next barrier's flags, which the program may compute.
    barrier_flags: Option<FenceFlags>,
    /// The next barrier only waits for copies. OpenCL does not let it order anything else.
    is_waiting: bool,
    /// The lanes of the running asynchronous copy's elements that are not padding.
    copied_lanes: Option<u8>,
    padding: Option<Arc<Vec<Range<u32>>>>,
}

pub struct Checker {
    findings: Findings,
    remarks: Remarks,
    activity: Activity,
    copies: Copies,
    definedness: Definedness,
    divergence: Divergence,
    lifetimes: Lifetimes,
    races: Races,
    snapshots: Snapshots,
    traffic: Traffic,
}

impl Checker {
    pub fn new(
        check: Check,
        language: Language,
        program: &Program,
        group: &Group,
        memory: &Memory,
    ) -> Result<Self, Failure> {
        Ok(Self {
            findings: Findings::default(),
            remarks: Remarks::default(),
            activity: Activity::new(program),
            copies: Copies::default(),
            definedness: Definedness::new(program, group, memory, language == Language::Wgsl)?,
            divergence: Divergence::new(group),
            lifetimes: Lifetimes::new(program, group)?,
            races: Races::new(program, group, memory),
            snapshots: Snapshots::new(memory),
            traffic: Traffic::new(check),
        })
    }

    pub fn start_group(&mut self, group: &Group, memory: &Memory) {
        self.definedness.start_group(group, memory);
        self.lifetimes.start_group();
        self.races.start_group(group);
    }

    pub fn end_group(&mut self, moment: &Moment) {
        self.copies.end_group(moment, &mut self.findings);
        self.snapshots.take(None, &self.definedness, moment);
    }

    /// Gives the steps that checking has cost since the last call, or fails if it could miss a fault from here on.
    pub fn settle(&mut self) -> Result<u64, Failure> {
        if self.races.has_too_many_accesses {
            let message =
                "checking follows up to 65,536 places that access local or global memory, and this kernel has more";
            return Err(Failure::new(FailureKind::Resources, message));
        }
        if self.races.bytes().into_iter().zip(MAX_RACE_BYTES).any(|(bytes, limit)| bytes > limit) {
            let message = "checking has no memory left for its record of the accesses: check a smaller launch";
            return Err(Failure::new(FailureKind::OutOfMemory, message));
        }
        Ok(self.races.take_work())
    }

    pub fn before(&mut self, step: &Step, moment: &Moment) {
        self.activity.count(step, moment);
        self.definedness.follow(step, moment, &mut self.findings);
        match step.action {
            Action::Branch { ref op, .. } => self.divergence.branch(op, step.operands[0], moment),
            Action::Call { ref variables, .. } => self.declare(variables.clone(), moment),
            Action::Return { ref variables } => self.lifetimes.set(variables.clone(), true, moment.active),
            Action::Lifetime { variable, event: LifetimeEvent::Begins } => self.declare(variable..variable + 1, moment),
            Action::Lifetime { variable, event } => {
                self.lifetimes.set(variable..variable + 1, event == LifetimeEvent::Ends, moment.active)
            }
            Action::Operation(Op::Barrier { scope, local, global }) => {
                self.barrier(scope, FenceFlags { local, global }, moment);
            }
            Action::Operation(Op::Fence(flags, consistency)) => self.races.fence(flags, consistency, moment),
            Action::Operation(Op::Remark { ref remark, .. }) => self.remark(remark, step, moment),
            Action::Operation(Op::Load(access) | Op::Store(access)) => {
                bounds::check_alignment(step.operands[0], access.align, moment, &mut self.findings);
            }
            Action::Operation(Op::Atomic(..)) => {
                let ty = if step.results.is_empty() { step.operand_type } else { step.result_type };
                bounds::check_alignment(step.operands[0], ty.bits() / 8, moment, &mut self.findings);
            }
            Action::Operation(Op::UniformLoad) => self.races.barrier(Scope::WorkGroup, FenceFlags::LOCAL, moment),
            Action::Operation(Op::Collective(Scope::WorkGroup, _)) => {
                self.divergence.meet(Scope::WorkGroup, "a work-group function", moment, &mut self.findings);
            }
            _ => {}
        }
    }

    fn declare(&mut self, variables: Range<u32>, moment: &Moment) {
        self.lifetimes.begin(variables.clone(), moment);
        self.definedness.declare(variables, moment);
    }

    fn barrier(&mut self, scope: Scope, flags: FenceFlags, moment: &Moment) {
        if !std::mem::take(&mut self.remarks.is_waiting) {
            self.divergence.meet(scope, "a barrier", moment, &mut self.findings);
            self.races.barrier(scope, self.remarks.barrier_flags.take().unwrap_or(flags), moment);
        }
        if scope == Scope::WorkGroup {
            self.snapshots.take(Some(moment.site), &self.definedness, moment);
        }
    }

    fn remark(&mut self, remark: &Remark, step: &Step, moment: &Moment) {
        let findings = &mut self.findings;
        match *remark {
            Remark::Bound(of) => bounds::check_index(of, step, moment, findings),
            Remark::WholeSubGroup => self.divergence.meet(Scope::SubGroup, "a sub-group function", moment, findings),
            Remark::Agreed(scope, what) => check_agreement(scope, Some(what), &step.operands, moment, findings),
            Remark::BarrierArguments(scope) => {
                check_agreement(scope, None, &step.operands, moment, findings);
                let bits =
                    moment.active.iter().fold(0, |bits, &lane| bits | moment.registers.get(step.operands[0], lane));
                self.remarks.barrier_flags = Some(FenceFlags::from_bits(bits));
            }
            Remark::CopyStart { lanes } => {
                self.divergence.meet(Scope::WorkGroup, "an asynchronous copy", moment, findings);
                self.remarks.copied_lanes = Some(lanes);
            }
            Remark::CopyEnd => (self.remarks.copied_lanes, self.races.is_copying) = (None, false),
            Remark::Wait => {
                self.divergence.meet(Scope::WorkGroup, "a call of wait_group_events", moment, findings);
                self.copies.wait(step, &mut self.definedness, moment, findings);
                self.races.wait(self.copies.unfinished(), moment);
                self.remarks.is_waiting = true;
            }
            Remark::Padding(ref padding) => self.remarks.padding = Some(padding.clone()),
            Remark::NoReturnValue | Remark::BitSelect | Remark::InMemory => {}
            Remark::Begin(_) | Remark::Expire(_) | Remark::InScope(_) => unreachable!("it is an `Action::Lifetime`"),
        }
    }

    pub fn started_copy(&mut self, step: &Step, moment: &Moment) {
        self.copies.start(self.races.start_copy(), step, moment, &mut self.findings);
    }

    /// `lane` is the first of those that have no target.
    pub fn out_of_bounds(&mut self, lane: Lane, pointer: u64, bytes: u32, kind: AccessKind, moment: &Moment) {
        let count = (moment.active.len() - moment.targets.len()) as u64;
        self.findings.add(FindingKind::OutOfBounds, [moment.span_of(moment.site); 2], count, || {
            let Stray { predicate, advice } = Stray::of(pointer, bytes, kind, moment.memory);
            (moment.lane_at(moment.site, lane, &format!("{predicate}: {advice}")), Vec::new())
        });
    }

    fn accessed(&mut self, op: &Op, step: &Step, kind: AccessKind, bytes: u32, moment: &Moment) {
        self.lifetimes.access(kind, moment, &mut self.findings);
        if let Op::Atomic(op, consistency) = *op {
            self.races.atomic((op, consistency), step, bytes, moment, &mut self.findings);
            return self.traffic.record(AccessKind::Atomic, bytes, moment);
        }
        self.races.access(kind != AccessKind::Read, bytes, moment, &mut self.findings);
        // A struct is copied in pieces of the compiler's choosing, so its cost is unknown.
        if !matches!(op, Op::Copy { .. } | Op::Zero { .. }) {
            self.traffic.record(kind, bytes, moment);
        }
    }

    pub fn read(&mut self, op: &Op, step: &Step, bytes: u32, moment: &Moment) {
        self.accessed(op, step, AccessKind::Read, bytes, moment);
        self.definedness.load(&step.results, bytes, moment);
        if *op == Op::UniformLoad {
            self.races.barrier(Scope::WorkGroup, FenceFlags::LOCAL, moment);
        }
    }

    pub fn wrote(&mut self, op: &Op, step: &Step, bytes: u32, moment: &Moment) {
        self.accessed(op, step, AccessKind::Write, bytes, moment);
        let values = &step.operands[1..];
        let meant = self.remarks.copied_lanes.map_or(values.len(), usize::from);
        self.definedness.store(values, meant, bytes, moment, &mut self.findings);
        self.snapshots.wrote((!values.is_empty()).then_some(step.operand_type), bytes, moment);
    }

    pub fn updated(&mut self, op: &Op, atomic: AtomicOp, step: &Step, bytes: u32, moment: &Moment) {
        self.definedness.update(atomic == AtomicOp::Exchange, step, bytes, moment, &mut self.findings);
        self.accessed(op, step, AccessKind::Atomic, bytes, moment);
        self.snapshots.wrote(Some(step.operand_type), bytes, moment);
    }

    pub fn copied(&mut self, op: &Op, step: &Step, bytes: u32, sources: &[Target], moment: &Moment) {
        self.accessed(op, step, AccessKind::Write, bytes, moment);
        let padding = self.remarks.padding.take();
        let padding = padding.as_ref().map_or(&[][..], |padding| padding);
        self.definedness.copy(sources, bytes, padding, moment, &mut self.findings);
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
