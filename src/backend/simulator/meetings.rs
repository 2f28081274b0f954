//! CUDA's rule for `__syncthreads` and the `_sync` functions: each waits for the threads that it names, unless they exit.
//!
//! Usually they are all there, since the group runs in lockstep. Otherwise the lanes that have arrived are set aside as a
//! *strand*, and the rest run on, until each has exited or waits too. Then the lanes whose partners all wait hold their
//! meeting, even at different calls, and their strands run one after another. Strands that wait at one place join.
//!
//! Lanes that spin on an atomic are set aside too, since CUDA promises that the thread that holds their lock gets to run.

use super::group::Group;
use super::lanes::{Lane, Lanes, by_sub_group, merge};
use super::machine::Machine;
use super::program::{Action, Register, Step, StepIndex};
use crate::{Failure, FailureKind};
use clscope_compiler::cuda::GRID_BARRIER;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::{Op, Scope, WorkItemQuery};

/// The atomics in a row that must change nothing before a loop is taken to spin: at first, and once one has.
const IDLE_POLLS: [u32; 2] = [64, 2];

/// A lane that waits, and one that it waits for in vain.
#[derive(Clone, Copy)]
pub struct Absence {
    pub site: StepIndex,
    pub waiting: Lane,
    pub absent: Lane,
    /// Where the absent lane went instead.
    pub elsewhere: Option<StepIndex>,
    is_of_warp: bool,
}

/// Lanes that are at one step, by the same calls.
#[derive(Clone)]
struct Strand {
    lanes: Lanes,
    step: StepIndex,
    calls: Vec<StepIndex>,
}

/// What lanes must all wait at, to meet.
#[derive(Clone, Copy, PartialEq)]
enum Kind<'a> {
    Warp(&'a Op),
    Block,
    Grid,
}

#[derive(Clone, Default)]
pub struct Meetings {
    /// By lane, the mask of its last `_sync` function.
    masks: Vec<u64>,
    /// Whether the next operation of a warp is that function's.
    is_announced: bool,
    /// By lane. Empty until a strand has been set aside, as `missed` is.
    has_exited: Vec<bool>,
    /// By lane, the first meeting that it has missed since it last waited.
    missed: Vec<Option<Absence>>,
    waiting: Vec<Strand>,
    ready: Vec<Strand>,
    /// Those that run again only when no other can.
    spinning: Vec<Strand>,
    has_spun: bool,
    idle_polls: u32,
}

impl Absence {
    pub fn describe(&self, group: &Group) -> String {
        let absent = group.name(group.work_item(self.absent));
        let reason = if self.is_of_warp { "is in the mask but " } else { "" };
        format!("waits here for {absent}, which {reason}neither arrives nor exits")
    }

    pub fn advice(&self) -> &'static str {
        if self.is_of_warp {
            "let every lane of the mask call this function, or take the mask from __ballot_sync before the branch"
        } else {
            "let all threads reach this one call, and guard only the work around it"
        }
    }
}

impl Kind<'_> {
    fn of(step: &Step) -> Option<Kind<'_>> {
        let Action::Operation(op) = &step.action else { return None };
        match op {
            Op::Barrier { scope: Scope::WorkGroup, .. } => Some(Kind::Block),
            Op::Barrier { .. } | Op::Collective(Scope::SubGroup, _) => Some(Kind::Warp(op)),
            Op::Opaque(what) if **what == *GRID_BARRIER => Some(Kind::Grid),
            _ => None,
        }
    }
}

/// Moves `lanes` to the strand that is at this place, or else to a new one.
fn join(strands: &mut Vec<Strand>, lanes: &mut Lanes, step: StepIndex, calls: &[StepIndex]) {
    match strands.iter_mut().find(|strand| (strand.step, &strand.calls[..]) == (step, calls)) {
        Some(strand) => merge(lanes, &mut strand.lanes),
        None => strands.push(Strand { lanes: std::mem::take(lanes), step, calls: calls.to_vec() }),
    }
}

impl Meetings {
    pub fn note_poll(&mut self, has_changed: bool) {
        self.idle_polls = if has_changed { 0 } else { self.idle_polls.saturating_add(1) };
    }

    /// Whether one more atomic that changes nothing would have a loop set aside.
    pub fn may_yield_after_poll(&self) -> bool {
        self.idle_polls + 1 >= IDLE_POLLS[usize::from(self.has_spun)]
    }

    fn begin_strands(&mut self, group: &Group) {
        self.has_exited.resize(group.size() as usize, false);
        self.missed.resize(group.size() as usize, None);
    }

    /// Whether the group waits for the other groups. If so, its lanes become ready to go on.
    pub fn leave_grid_barrier(&mut self) -> bool {
        self.ready.extend(self.waiting.drain(..).map(|strand| Strand { step: strand.step + 1, ..strand }));
        !self.ready.is_empty()
    }

    /// The lanes that `lane` waits for at a meeting of this kind.
    fn named(&self, lane: Lane, kind: Kind, group: &Group) -> impl Iterator<Item = Lane> {
        let (width, mask) = match kind {
            Kind::Warp(_) => (group.sub_group_size, self.masks[usize::from(lane)]),
            _ => (group.size(), u64::MAX),
        };
        let first = u32::from(lane) / width * width;
        let in_mask = (first..(first + width).min(group.size())).filter(move |it| mask >> ((it - first) % 64) & 1 == 1);
        in_mask.map(|other| other as Lane).filter(|&other| self.has_exited.get(usize::from(other)) != Some(&true))
    }

    /// Each lane that is not among `present` and that one of them waits for, after that one.
    fn absentees(&self, present: &[Lane], kind: Kind, group: &Group) -> Vec<[Lane; 2]> {
        let width = if let Kind::Warp(_) = kind { group.sub_group_size } else { group.size() };
        let mut absentees = Vec::new();
        for together in by_sub_group(present, width, |&lane| lane).filter(|lanes| lanes.len() < width as usize) {
            let mask = |lane: &Lane| matches!(kind, Kind::Warp(_)).then(|| self.masks[usize::from(*lane)]);
            for alike in together.chunk_by(|a, b| mask(a) == mask(b)) {
                let absent = self.named(alike[0], kind, group).filter(|lane| together.binary_search(lane).is_err());
                absentees.extend(absent.map(|absent| [alike[0], absent]));
            }
        }
        absentees
    }
}

impl Machine {
    /// Notes the masks of the warp function that follows.
    pub(super) fn announce(&mut self, mask: Register) {
        let Some(meetings) = &mut self.meetings else { return };
        meetings.masks.resize(self.group.size() as usize, 0);
        self.active.iter().for_each(|&lane| meetings.masks[usize::from(lane)] = self.registers.get(mask, lane));
        meetings.is_announced = true;
        let own_bit = |lane: Lane| 1 << (u32::from(lane) % self.group.sub_group_size % 64);
        if let Some(&lane) = self.active.iter().find(|&&lane| self.registers.get(mask, lane) & own_bit(lane) == 0) {
            self.check(|checker, machine| checker.left_out_of_mask(lane, machine));
        }
    }

    /// Sets the active lanes aside if they must wait at `step`, and tells whether it did.
    #[inline]
    pub(super) fn waits_at(&mut self, step: &Step) -> bool {
        self.meetings.is_some() && Kind::of(step).is_some_and(|kind| self.set_aside(step, kind))
    }

    /// Whether [`Self::waits_at`] would set the active lanes aside, at a meeting within the group.
    pub(super) fn must_wait(&self, step: &Step) -> bool {
        let (Some(meetings), Some(kind)) = (&self.meetings, Kind::of(step)) else { return false };
        (meetings.is_announced || kind == Kind::Block)
            && !meetings.absentees(&self.active, kind, &self.group).is_empty()
    }

    pub(super) fn mark_exited(&mut self, lanes: &[Lane]) {
        let Some(meetings) = &mut self.meetings else { return };
        meetings.begin_strands(&self.group);
        lanes.iter().for_each(|&lane| meetings.has_exited[usize::from(lane)] = true);
    }

    fn set_aside(&mut self, step: &Step, kind: Kind) -> bool {
        let (site, is_of_warp) = (self.site(), matches!(kind, Kind::Warp(_)));
        let Some(meetings) = &mut self.meetings else { return false };
        if is_of_warp && !std::mem::take(&mut meetings.is_announced) {
            return false;
        }
        let absentees = meetings.absentees(&self.active, kind, &self.group);
        if absentees.is_empty() && kind != Kind::Grid {
            return false;
        }
        meetings.begin_strands(&self.group);
        for [waiting, absent] in absentees {
            let absence = Absence { site, waiting, absent, elsewhere: None, is_of_warp };
            meetings.missed[usize::from(absent)].get_or_insert(absence);
        }
        join(&mut meetings.waiting, &mut self.active, self.next, &self.calls);
        // A lane of another strand has not gone past this meeting, but has yet to get its turn.
        let others = [&meetings.waiting, &meetings.ready, &meetings.spinning]
            .into_iter()
            .flatten()
            .flat_map(|strand| &strand.lanes);
        others.for_each(|&lane| meetings.missed[usize::from(lane)] = None);
        self.next = step.when_idle;
        true
    }

    /// The active lanes are to go round a loop again from `start`. Sets them aside if they spin while others could run.
    #[inline]
    pub(super) fn yield_if_spinning(&mut self, start: StepIndex) {
        let Some(meetings) = &mut self.meetings else { return };
        let is_spinning = meetings.idle_polls >= IDLE_POLLS[usize::from(meetings.has_spun)];
        if is_spinning && (1..self.group.size() as usize).contains(&self.active.len()) {
            (meetings.has_spun, meetings.idle_polls) = (true, 0);
            meetings.begin_strands(&self.group);
            join(&mut meetings.spinning, &mut self.active, start, &self.calls);
        }
    }

    /// Notes that the active lanes use memory. One that has missed a meeting is at fault if it then exits.
    pub(super) fn note_work(&mut self) {
        let site = self.site();
        let Some(Meetings { missed, .. }) = self.meetings.as_mut().filter(|it| !it.missed.is_empty()) else { return };
        for &lane in &self.active {
            missed[usize::from(lane)].iter_mut().for_each(|absence| _ = absence.elsewhere.get_or_insert(site));
        }
    }

    /// The active lanes exit. Makes another strand active, unless the group has ended or waits for the whole grid.
    pub(super) fn exit(&mut self) -> bool {
        let Some(meetings) = self.meetings.as_mut().filter(|it| !it.has_exited.is_empty()) else { return false };
        let mut shirker = None;
        for lane in self.active.drain(..).map(usize::from) {
            meetings.has_exited[lane] = true;
            shirker = shirker.or(meetings.missed[lane].take().filter(|absence| absence.elsewhere.is_some()));
        }
        if let Some(absence) = shirker {
            self.check(|checker, machine| checker.missed_meeting(absence, machine));
        }
        self.take_next_strand()
    }

    pub(super) fn take_next_strand(&mut self) -> bool {
        let mut meetings = self.meetings.take().unwrap_or_default();
        if meetings.ready.is_empty() {
            let met = self.choose_meeting(&mut meetings);
            self.hold_meeting(&met);
            meetings.ready.extend(met.into_iter().rev().map(|strand| Strand { step: strand.step + 1, ..strand }));
        }
        if meetings.ready.is_empty() {
            meetings.ready = std::mem::take(&mut meetings.spinning);
        }
        let next = meetings.ready.pop().inspect(|strand| self.enter(strand));
        self.meetings = Some(meetings);
        next.is_some()
    }

    fn enter(&mut self, strand: &Strand) {
        (self.active, self.next, self.calls) = (strand.lanes.clone(), strand.step, strand.calls.clone());
    }

    fn site_of(&mut self, strand: &Strand) -> StepIndex {
        self.enter(strand);
        self.site()
    }

    /// Takes from the waiting lanes those that can meet. If none can and none spins, the first to arrive go on alone,
    /// which is a fault.
    fn choose_meeting(&mut self, meetings: &mut Meetings) -> Vec<Strand> {
        let program = self.program.clone();
        let kind_of = |strand: &Strand| Kind::of(&program.steps[strand.step as usize]).expect("it waits at a meeting");
        let mut stuck = None;
        for kind in meetings.waiting.iter().map(kind_of).collect::<Vec<_>>() {
            let mut present = Lanes::new();
            let alike = meetings.waiting.iter().filter(|strand| kind_of(strand) == kind);
            alike.for_each(|strand| merge(&mut strand.lanes.clone(), &mut present));
            let absentees = meetings.absentees(&present, kind, &self.group);
            stuck = stuck.or(absentees.first().map(|&lanes| (lanes, matches!(kind, Kind::Warp(_)))));
            let has_partners =
                |&lane: &Lane| meetings.named(lane, kind, &self.group).all(|it| present.binary_search(&it).is_ok());
            let able: Lanes = match kind {
                Kind::Grid if absentees.is_empty() => return Vec::new(),
                _ if absentees.is_empty() => present,
                Kind::Warp(_) => present.iter().copied().filter(has_partners).collect(),
                _ => continue,
            };
            if !able.is_empty() {
                let part = |strand: &mut Strand| {
                    let lanes: Lanes = strand.lanes.extract_if(.., |lane| able.binary_search(lane).is_ok()).collect();
                    (!lanes.is_empty()).then(|| Strand { lanes, step: strand.step, calls: strand.calls.clone() })
                };
                let met = meetings.waiting.iter_mut().filter_map(part).collect();
                meetings.waiting.retain(|strand| !strand.lanes.is_empty());
                return met;
            }
        }
        let Some(([waiting, absent], is_of_warp)) = stuck.filter(|_| meetings.spinning.is_empty()) else {
            return Vec::new();
        };
        let place_of = |lane| meetings.waiting.iter().position(|strand| strand.lanes.contains(&lane));
        let [own, other] = [waiting, absent].map(|lane| place_of(lane).expect("each lane waits or has exited"));
        let (site, elsewhere) = (self.site_of(&meetings.waiting[own]), self.site_of(&meetings.waiting[other]));
        self.report_deadlock(Absence { site, waiting, absent, elsewhere: Some(elsewhere), is_of_warp });
        vec![meetings.waiting.remove(own)]
    }

    fn report_deadlock(&mut self, absence: Absence) {
        if self.checker.is_some() {
            return self.check(|checker, machine| checker.missed_meeting(absence, machine));
        }
        let waiting = self.group.name(self.group.work_item(absence.waiting));
        let span = self.program.steps[absence.site as usize].span;
        let error = Diagnostic::error(span, format!("{waiting} {}", absence.describe(&self.group)));
        let error = error.with_note(self.span(), "it waits here instead").with_hint(absence.advice());
        self.fault = Some(Box::new(Failure::at(FailureKind::Resources, error)));
    }

    /// Executes the steps that these strands wait at, as one.
    fn hold_meeting(&mut self, strands: &[Strand]) {
        let (program, mut all) = (self.program.clone(), Lanes::new());
        let Some(first) = strands.first() else { return };
        strands.iter().for_each(|strand| merge(&mut strand.lanes.clone(), &mut all));
        let step = &program.steps[first.step as usize];
        if let [_, second, ..] = strands {
            if !step.results.is_empty() {
                return strands.iter().for_each(|strand| self.exchange(strand, strands, &all));
            }
            // GPUs pair any two calls of `__syncthreads`, but CUDA leaves that undefined.
            if Kind::of(step) == Some(Kind::Block) {
                let (site, elsewhere) = (self.site_of(first), Some(self.site_of(second)));
                let [waiting, absent] = [first, second].map(|strand| strand.lanes[0]);
                let absence = Absence { site, waiting, absent, elsewhere, is_of_warp: false };
                self.check(|checker, machine| checker.missed_meeting(absence, machine));
            }
        }
        self.enter(&Strand { lanes: all, ..first.clone() });
        self.check(|checker, machine| checker.before(step, machine));
        if let Action::Operation(op @ Op::Collective(..)) = &step.action {
            self.operate(op, step);
        }
    }

    /// Executes one strand's shuffle or vote, for which the other strands' lanes lend it their registers.
    fn exchange(&mut self, own: &Strand, strands: &[Strand], all: &Lanes) {
        let program = self.program.clone();
        let (step, mut borrowed) = (&program.steps[own.step as usize], Vec::new());
        for other in strands.iter().filter(|other| other.lanes != own.lanes) {
            for &lane in &other.lanes {
                let registers = step.operands.iter().chain(&step.results);
                borrowed.extend(registers.map(|&register| (register, lane, self.registers.get(register, lane))));
                let value = self.registers.get(program.steps[other.step as usize].operands[0], lane);
                self.registers.set(step.operands[0], lane, value & step.result_type.mask());
            }
        }
        self.enter(&Strand { lanes: all.clone(), ..own.clone() });
        if let Action::Operation(op) = &step.action {
            self.operate(op, step);
        }
        borrowed.into_iter().for_each(|(register, lane, value)| self.registers.set(register, lane, value));
        // The checker does not follow values from one call to another, and takes the results for defined.
        let action = Action::Operation(Op::WorkItem(WorkItemQuery::LocalLinearId, 0));
        let defining = Step { action, operands: Default::default(), results: step.results.clone(), ..*step };
        self.enter(own);
        self.check(|checker, machine| checker.before(&defining, machine));
    }
}
