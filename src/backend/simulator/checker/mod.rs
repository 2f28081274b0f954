//! Watches a dispatch for faults, and records the trace that pictures of it need. Of what the kernel sees, it changes
//! only the addresses of private variables.
//!
//! The machine calls [`Checker::before`] ahead of each step, and one of `read`, `wrote`, `updated` and `copied` after
//! each access. The checker passes these on to its rules, which add to the `findings`:
//!
//! | Rule | Finds |
//! |---|---|
//! | `bounds` | Indices past a row, a vector or an image, those that WGSL clamps, and misaligned addresses |
//! | `copies` | Asynchronous copies that are not awaited, or whose arguments differ |
//! | `definedness` | Uses of undefined values |
//! | `divergence` | Barriers and collective functions that only part of a group reaches |
//! | `lifetimes` | Dangling pointers to private variables |
//! | `races` | Data races, less those that the source says are `intended` |
//! | `traffic` | Bank conflicts and uncoalesced accesses |
//!
//! What a rule needs to know of the source, such as the length of an inner array, reaches it as a [`Remark`] in the IR.
//! `activity` and `snapshots` only add to the trace.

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
mod intended;
mod lifetimes;
mod ordering;
mod origins;
mod overflow;
mod quick_history;
mod race_report;
mod races;
mod read_only;
mod shadow;
mod snapshots;
mod traffic;
mod unknown_bits;
mod view;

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
pub use self::view::MachineView;
use super::group::Group;
use super::lanes::Lane;
use super::memory::{Memory, Target};
use super::out_of_bounds::OutOfBounds;
use super::program::{Action, LifetimeEvent, Program, Step, StepIndex};
use super::{Memories, marks_of};
use crate::simulator::meetings::Absence;
use crate::{AccessKind, Check, CheckOutput, Failure, FailureKind, Finding, FindingKind, Trace};
use clscope_compiler::Language;
use clscope_compiler::ir::{AtomicOp, FenceFlags, Op, Remark, Scope};
use clscope_compiler::source::Span;

/// The most host memory for the history of accesses. With the orderings and the largest launch's buffers, it fits in
/// wasm's 4 GiB.
const MAX_HISTORY_BYTES: usize = 1536 << 20;
const MAX_ORDERING_BYTES: usize = 512 << 20;

/// What earlier remarks have said about the steps that follow them.
#[derive(Default)]
struct Remarks {
    /// The next barrier's flags, which the program may compute.
    barrier_flags: Option<FenceFlags>,
    /// Whether the next barrier stands for `wait_group_events`, which orders only the copies that it waits for.
    is_waiting: bool,
    /// How many components of the running asynchronous copy's elements hold a value. A 3-vector's fourth does not.
    copied_lanes: Option<u8>,
    /// The bytes of the next struct copy that are padding.
    padding: Option<Arc<Vec<Range<u32>>>>,
    /// The vectors of which the next store writes one component, and their size.
    whole_vectors: Option<(Vec<Target>, u32)>,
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

    /// Borrows the marks of the buffers' unwritten bytes, and at the next call gives them back.
    pub fn swap_marks(&mut self, memory: &Memory, memories: &mut Memories) {
        for (store, buffer) in memory.buffers() {
            if let Some(marks) = memories.get_mut(&marks_of(buffer)) {
                self.definedness.memory.swap_bits(store, marks);
            }
        }
    }

    pub fn start_group(&mut self, group: &Group, memory: &Memory) {
        self.definedness.start_group(group, memory);
        self.lifetimes.start_group();
        self.races.start_group(group);
    }

    /// Every group has got to a barrier across the grid, which orders all accesses so far before those to come.
    pub fn open_grid_barrier(&mut self, machine: &MachineView) {
        self.races = Races::new(machine.program, machine.group, machine.memory);
    }

    /// A group that has just been started again goes on from a barrier across the grid.
    pub fn resume_group(&mut self, machine: &MachineView) {
        self.definedness.define_all(machine.memory);
    }

    pub fn end_group(&mut self, machine: &MachineView) {
        self.copies.end_group(machine, &mut self.findings);
        self.snapshots.take(None, &self.definedness, machine);
    }

    /// The steps that checking has cost since the last call. It fails if the checker has run out of room, and so could
    /// miss a fault from here on.
    pub fn take_extra_cost(&mut self) -> Result<u64, Failure> {
        if self.races.has_too_many_accesses {
            let message =
                "checking follows up to 65,536 places that access local or global memory, and this kernel has more";
            return Err(Failure::new(FailureKind::Resources, message));
        }
        if self.races.history_bytes() > MAX_HISTORY_BYTES || self.races.ordering_bytes() > MAX_ORDERING_BYTES {
            let message = "checking has no memory left for its record of the accesses: check a smaller launch, or \
                           declare the buffers that are only read `const`";
            return Err(Failure::new(FailureKind::OutOfMemory, message));
        }
        Ok(self.races.take_work())
    }

    pub fn before(&mut self, step: &Step, machine: &MachineView) {
        self.activity.count(step, machine.site, machine);
        self.definedness.follow(step, machine, &mut self.findings);
        match step.action {
            Action::Branch { ref op, .. } => self.divergence.branch(op, step.operands[0], machine),
            Action::Call { ref variables, .. } => self.declare(variables.clone(), machine),
            Action::Return { ref variables } => self.lifetimes.set(variables.clone(), true, machine.active),
            Action::Lifetime { variable, event: LifetimeEvent::Begins } => {
                self.declare(variable..variable + 1, machine)
            }
            Action::Lifetime { variable, event } => {
                self.lifetimes.set(variable..variable + 1, event == LifetimeEvent::Ends, machine.active)
            }
            Action::Operation(Op::Barrier { scope, local, global }) => {
                self.barrier(scope, FenceFlags { local, global }, machine);
            }
            Action::Operation(Op::Fence(flags, consistency)) => self.races.fence(flags, consistency, machine),
            Action::Operation(Op::Remark { ref remark, .. }) => self.remark(remark, step, machine),
            Action::Operation(Op::Load(access) | Op::Store(access)) => {
                bounds::check_alignment(step.operands[0], access.align, machine, &mut self.findings);
            }
            Action::Operation(Op::Atomic(..)) => {
                let ty = if step.results.is_empty() { step.operand_type } else { step.result_type };
                bounds::check_alignment(step.operands[0], ty.bits() / 8, machine, &mut self.findings);
            }
            Action::Operation(Op::UniformLoad) => self.races.barrier(Scope::WorkGroup, FenceFlags::LOCAL, machine),
            Action::Operation(Op::Collective(Scope::WorkGroup, _)) => {
                self.divergence.require_all_present(
                    Scope::WorkGroup,
                    "a work-group function",
                    machine,
                    &mut self.findings,
                );
            }
            _ => {}
        }
    }

    /// Whether some value may be undefined, so that even a step that only computes must be seen.
    pub fn follows_undefined_values(&self) -> bool {
        self.definedness.has_origins()
    }

    /// Stands for [`Self::before`] on steps that only compute. `caller` is the site of those that have no span.
    pub fn computed(&mut self, steps: Range<StepIndex>, caller: Option<StepIndex>, machine: &MachineView) {
        for index in steps {
            let step = &machine.program.steps[index as usize];
            self.activity.count(step, caller.filter(|_| step.span == Span::NONE).unwrap_or(index), machine);
        }
    }

    fn declare(&mut self, variables: Range<u32>, machine: &MachineView) {
        self.lifetimes.begin(variables.clone(), machine);
        self.definedness.declare(variables, machine);
    }

    fn barrier(&mut self, scope: Scope, flags: FenceFlags, machine: &MachineView) {
        if !std::mem::take(&mut self.remarks.is_waiting) {
            // CUDA's barriers do not wait for threads that exit, so `Meetings` judges them.
            if machine.language != Language::Cuda {
                self.divergence.require_all_present(scope, "a barrier", machine, &mut self.findings);
            }
            self.races.barrier(scope, self.remarks.barrier_flags.take().unwrap_or(flags), machine);
        }
        if scope == Scope::WorkGroup {
            self.snapshots.take(Some(machine.site), &self.definedness, machine);
        }
    }

    fn remark(&mut self, remark: &Remark, step: &Step, machine: &MachineView) {
        let findings = &mut self.findings;
        match *remark {
            Remark::Bound(of) => bounds::check_index(of, step, machine, findings),
            Remark::Clamped(ref subscript) => bounds::check_subscript(subscript, step, machine, findings),
            Remark::WholeVector { bytes, is_computed } => {
                let vector = |&lane| machine.memory.target(machine.registers.get(step.operands[0], lane), bytes, lane);
                let vectors = machine.active.iter().filter_map(vector).map(|it| Target { changed: is_computed, ..it });
                self.remarks.whole_vectors = Some((vectors.collect(), bytes));
            }
            Remark::WholeSubGroup => {
                self.divergence.require_all_present(Scope::SubGroup, "a sub-group function", machine, findings)
            }
            Remark::Agreed(scope, what) => check_agreement(scope, Some(what), &step.operands, machine, findings),
            Remark::BarrierArguments(scope) => {
                check_agreement(scope, None, &step.operands, machine, findings);
                let bits =
                    machine.active.iter().fold(0, |bits, &lane| bits | machine.registers.get(step.operands[0], lane));
                self.remarks.barrier_flags = Some(FenceFlags::from_bits(bits));
            }
            Remark::CopyStart { lanes } => {
                self.divergence.require_all_present(Scope::WorkGroup, "an asynchronous copy", machine, findings);
                self.remarks.copied_lanes = Some(lanes);
            }
            Remark::CopyEnd => (self.remarks.copied_lanes, self.races.is_copying) = (None, false),
            Remark::Wait => {
                self.divergence.require_all_present(Scope::WorkGroup, "a call of wait_group_events", machine, findings);
                self.copies.wait(step, &mut self.definedness, machine, findings);
                self.races.wait(self.copies.unfinished(), machine);
                self.remarks.is_waiting = true;
            }
            Remark::Padding(ref padding) => self.remarks.padding = Some(padding.clone()),
            Remark::Meeting | Remark::NoReturnValue | Remark::BitSelect | Remark::InMemory | Remark::Probe(_) => {}
            Remark::Statement(_) | Remark::Holds(_) => {}
            Remark::Begin(_) | Remark::Expire(_) | Remark::InScope(_) => unreachable!("it is an `Action::Lifetime`"),
        }
    }

    pub fn missed_meeting(&mut self, absence: Absence, machine: &MachineView) {
        let Absence { site, waiting, absent, elsewhere, .. } = absence;
        self.findings.add(FindingKind::BarrierDivergence, [machine.span_of(site); 2], 1, || {
            let description = format!("{}: {}", absence.describe(machine.group), absence.advice());
            let other = machine.site_of_lane(elsewhere.unwrap_or(site), absent, "goes on to here instead");
            (machine.site_of_lane(site, waiting, &description), vec![other])
        });
    }

    pub fn left_out_of_mask(&mut self, lane: Lane, machine: &MachineView) {
        self.findings.add(FindingKind::UndefinedBehaviour, [machine.span_of(machine.site); 2], 1, || {
            let description = "calls a warp function whose mask leaves it out: each caller's own bit must be set";
            (machine.site_of_lane(machine.site, lane, description), Vec::new())
        });
    }

    pub fn started_copy(&mut self, step: &Step, machine: &MachineView) {
        self.copies.start(self.races.start_copy(), step, machine, &mut self.findings);
    }

    /// Reports the active lanes that have no target. `lane` is the first of them.
    pub fn out_of_bounds(&mut self, lane: Lane, pointer: u64, bytes: u32, kind: AccessKind, machine: &MachineView) {
        let count = (machine.active.len() - machine.targets.len()) as u64;
        self.findings.add(FindingKind::OutOfBounds, [machine.span_of(machine.site); 2], count, || {
            let OutOfBounds { description, advice } = OutOfBounds::of(pointer, bytes, kind, machine.memory);
            (machine.site_of_lane(machine.site, lane, &format!("{description}: {advice}")), Vec::new())
        });
    }

    fn accessed(&mut self, op: &Op, step: &Step, kind: AccessKind, bytes: u32, machine: &MachineView) {
        self.lifetimes.access(kind, machine, &mut self.findings);
        if let Op::Atomic(op, consistency) = *op {
            self.races.atomic((op, consistency), step, bytes, machine, &mut self.findings);
            return self.traffic.record(AccessKind::Atomic, bytes, machine);
        }
        if let Some((mut vectors, bytes)) = self.remarks.whole_vectors.take() {
            vectors.iter_mut().zip(machine.targets).for_each(|(vector, part)| vector.changed |= part.changed);
            self.races.access(true, bytes, &MachineView { targets: &vectors, ..*machine }, &mut self.findings);
        } else {
            self.races.access(kind != AccessKind::Read, bytes, machine, &mut self.findings);
        }
        // A struct is copied in pieces of the compiler's choosing, so its cost is unknown.
        if !matches!(op, Op::Copy { .. } | Op::Zero { .. }) {
            self.traffic.record(kind, bytes, machine);
        }
    }

    pub fn read(&mut self, op: &Op, step: &Step, bytes: u32, machine: &MachineView) {
        self.accessed(op, step, AccessKind::Read, bytes, machine);
        self.definedness.load(&step.results, bytes, machine);
        if *op == Op::UniformLoad {
            self.races.barrier(Scope::WorkGroup, FenceFlags::LOCAL, machine);
        }
    }

    pub fn wrote(&mut self, op: &Op, step: &Step, bytes: u32, machine: &MachineView) {
        self.accessed(op, step, AccessKind::Write, bytes, machine);
        let values = &step.operands[1..];
        let meant = self.remarks.copied_lanes.map_or(values.len(), usize::from);
        self.definedness.store(values, meant, bytes, machine, &mut self.findings);
        self.snapshots.wrote((!values.is_empty()).then_some(step.operand_type), bytes, machine);
    }

    pub fn updated(&mut self, op: &Op, atomic: AtomicOp, step: &Step, bytes: u32, machine: &MachineView) {
        self.definedness.update(atomic == AtomicOp::Exchange, step, bytes, machine, &mut self.findings);
        self.accessed(op, step, AccessKind::Atomic, bytes, machine);
        self.snapshots.wrote(Some(step.operand_type), bytes, machine);
    }

    pub fn copied(&mut self, op: &Op, step: &Step, bytes: u32, sources: &[Target], machine: &MachineView) {
        self.accessed(op, step, AccessKind::Write, bytes, machine);
        let padding = self.remarks.padding.take();
        let padding = padding.as_ref().map_or(&[][..], |padding| padding);
        self.definedness.copy(sources, bytes, padding, machine, &mut self.findings);
        self.snapshots.wrote(None, bytes, machine);
    }

    /// Those so far, in the order in which they happened.
    pub fn findings(&self) -> &[Finding] {
        self.findings.as_slice()
    }

    pub fn worst_waste(&self, span: Span) -> u32 {
        self.traffic.worst_waste(span)
    }

    pub fn output(&mut self, machine: &MachineView) -> CheckOutput {
        let Check { local_memory_banks: banks, transaction_bytes } = self.traffic.model;
        let accesses = self.traffic.finish(machine, &mut self.findings);
        let (snapshots, snapshots_omitted) = self.snapshots.finish();
        let (lines, sub_group_size) = (self.activity.by_line(machine), machine.group.sub_group_size);
        let trace = Trace { sub_group_size, banks, transaction_bytes, accesses, lines, snapshots, snapshots_omitted };
        let mut findings = std::mem::take(&mut self.findings).into_sorted();
        findings.retain(|finding| !intended::is_intended(finding, machine.sources));
        CheckOutput { findings, trace }
    }
}
