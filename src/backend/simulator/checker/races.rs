//! Finds data races: two accesses to one byte by different work-items, at least one a write, of which neither happens
//! before the other.
//!
//! Each access is compared with the earlier ones in the `history` and its `overflow`, and then recorded there. An
//! earlier access does not race with it if:
//!
//! - a barrier, or the wait for a copy, lies between them (`clock`);
//! - a release and an acquire lie between them (`ordering`);
//! - both are atomics, and the scope of each holds the other's work-item; or
//! - both are plain writes of the same value, since the result is then the same in any order.

use rustc_hash::FxHashMap;

use super::cells::{Record, Run};
use super::clock::{ASYNC_COPY_LANE, Clock};
use super::findings::Findings;
use super::history::{AccessClass, History, Page, Role, Usage};
use super::ordering::{Atomic, Ordering, Synchronization};
use super::overflow::{Bytes, Overflow};
use super::quick_history::QuickAccess;
use super::race_report::Race;
use super::read_only::written_stores;
use super::view::MachineView;
use crate::simulator::group::Group;
use crate::simulator::memory::{LOCAL, Memory, PRIVATE, Target};
use crate::simulator::program::{Action, Program, Step, StepIndex};
use clscope_compiler::ir::{AtomicOp, Consistency, FenceFlags, MemoryOrder, MemoryScope, Op, Scope};

/// An instruction that accesses local or global memory. A [`Record`] names it by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub site: StepIndex,
    pub writes: bool,
    /// The scope of an atomic, or `None` for any other access.
    pub scope: Option<MemoryScope>,
    pub is_copy: bool,
}

impl Access {
    fn role(self, is_local: bool) -> Role {
        let class = match self.scope {
            None if self.is_copy => AccessClass::AsyncCopy,
            None => AccessClass::Plain,
            Some(MemoryScope::Device) => AccessClass::Atomic,
            Some(MemoryScope::WorkGroup) if is_local => AccessClass::Atomic,
            Some(scope) => AccessClass::NarrowAtomic(scope),
        };
        Role { only_reads: !self.writes, class }
    }
}

pub struct Races {
    clock: Clock,
    /// One for global memory and, if the kernel has any, one for local memory. Empty if the kernel has no release to
    /// acquire.
    orderings: Vec<Ordering>,
    history: History,
    /// For global memory and for local memory.
    overflows: [Overflow; 2],
    /// Whether the kernel has a release, or something that orders only a sub-group.
    orders_some_accesses: bool,
    /// By store, whether the accesses that leave the history must go to the overflow.
    needs_overflow: Vec<bool>,
    /// By store, whether an access to it could race at all.
    can_race: Vec<bool>,
    accesses: Vec<Access>,
    access_numbers: FxHashMap<Access, u16>,
    /// The steps that waits and searches of the overflow have taken.
    work: u64,
    /// Whether the running accesses belong to an asynchronous copy.
    pub is_copying: bool,
    /// Whether the kernel has more accesses than a [`Record`] can number.
    pub has_too_many_accesses: bool,
}

fn orders_only_a_sub_group(step: &Step) -> bool {
    match step.action {
        Action::Operation(Op::Barrier { scope, .. }) => scope == Scope::SubGroup,
        Action::Operation(Op::Atomic(_, consistency)) => consistency.scope == MemoryScope::SubGroup,
        _ => false,
    }
}

impl Races {
    pub fn new(program: &Program, group: &Group, memory: &Memory) -> Self {
        let (synchronization, memories) =
            (Synchronization::of(program), 1 + usize::from(!memory.stores[LOCAL].is_empty()));
        let orders_some_accesses = synchronization.is_some() || program.steps.iter().any(orders_only_a_sub_group);
        let needs_overflow = |store| orders_some_accesses && memory.is_writable(store);
        let mut can_race = written_stores(&program.module, memory);
        can_race[PRIVATE] = false;
        Self {
            can_race,
            overflows: Default::default(),
            orders_some_accesses,
            needs_overflow: (0..memory.stores.len()).map(needs_overflow).collect(),
            clock: Clock::new(group),
            orderings: (0..memories).filter_map(|_| Some(Ordering::new(synchronization.clone()?, group))).collect(),
            history: History::new(&memory.stores),
            accesses: Vec::new(),
            access_numbers: FxHashMap::default(),
            work: 0,
            is_copying: false,
            has_too_many_accesses: false,
        }
    }

    pub fn history_bytes(&self) -> usize {
        self.history.usage.0.saturating_add(self.overflows.iter().map(Overflow::size_in_bytes).sum())
    }

    pub fn ordering_bytes(&self) -> usize {
        self.orderings.iter().map(Ordering::bytes).sum()
    }

    /// The steps that waits and searches have taken since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work) + self.orderings.iter_mut().map(Ordering::take_work).sum::<u64>()
    }

    pub fn start_group(&mut self, group: &Group) {
        self.clock.start_group();
        // Unless something is acquired, the history's first access by an earlier group races with all that the rest do.
        let [global, local] = &mut self.overflows;
        *local = Overflow::default();
        if self.orderings.is_empty() {
            *global = Overflow::default();
        }
        for (ordering, is_global) in self.orderings.iter_mut().zip([true, false]) {
            ordering.start_group(group.index as u32, is_global);
        }
    }

    pub fn barrier(&mut self, scope: Scope, flags: FenceFlags, machine: &MachineView) {
        self.clock.barrier(scope, flags, machine.active);
        for (ordering, covers) in self.orderings.iter_mut().zip([flags.global, flags.local]) {
            ordering.barrier(scope, covers, machine.active, self.clock.time);
        }
    }

    pub fn fence(&mut self, flags: FenceFlags, consistency: Consistency, machine: &MachineView) {
        for (ordering, _) in self.orderings.iter_mut().zip([flags.global, flags.local]).filter(|(_, covers)| *covers) {
            let time = self.clock.tick();
            machine.active.iter().for_each(|&lane| ordering.fence(consistency, lane, time));
        }
    }

    /// Starts an asynchronous copy, and returns its start time, which names it.
    pub fn start_copy(&mut self) -> u32 {
        let time = self.clock.tick();
        self.clock.copies.push(time);
        self.is_copying = true;
        time
    }

    /// Notes that the group has waited for every copy but the `unfinished` ones.
    pub fn wait(&mut self, unfinished: impl Iterator<Item = u32>, machine: &MachineView) {
        self.clock.copies = unfinished.collect();
        self.work += self.clock.copies.len() as u64;
        let time = self.clock.tick();
        self.orderings.iter_mut().for_each(|ordering| ordering.wait(machine.active, time));
    }

    fn number(&mut self, access: Access) -> u16 {
        *self.access_numbers.entry(access).or_insert_with(|| {
            self.accesses.push(access);
            let number = u16::try_from(self.accesses.len() - 1);
            self.has_too_many_accesses |= number.is_err();
            number.unwrap_or(0)
        })
    }

    /// An access that is not atomic.
    pub fn access(&mut self, writes: bool, bytes: u32, machine: &MachineView, findings: &mut Findings) {
        self.visit_all(
            Access { site: machine.site, writes, scope: None, is_copy: self.is_copying },
            bytes,
            machine,
            findings,
        );
    }

    /// The same access in each lane.
    fn visit_all(&mut self, access: Access, bytes: u32, machine: &MachineView, findings: &mut Findings) {
        let is_harmless = || machine.targets.iter().all(|target| !self.can_race[target.store]);
        if machine.common_store.map_or_else(is_harmless, |store| !self.can_race[store]) {
            return;
        }
        let has_only_whole_barriers = !access.is_copy && !self.orders_some_accesses && self.clock.barriers_were_whole;
        let (number, mut rest, mut safe_readers) = (self.number(access), machine.targets, 0);
        let quick_store = machine.common_store.filter(|_| has_only_whole_barriers);
        let quick = QuickAccess::new(
            access.role(quick_store == Some(LOCAL)),
            number,
            bytes,
            quick_store == Some(LOCAL),
            &self.clock,
        );
        while let [target, later @ ..] = rest {
            // Neighbours that read the same bytes then fare alike. If two of them race with nothing, neither do the rest, and
            // only the last one's record would stay.
            let is_repeat = |next: &Target| (next.store, next.at) == (target.store, target.at);
            let is_repeated = has_only_whole_barriers && !access.writes && later.first().is_some_and(is_repeat);
            if target.store == PRIVATE || is_repeated && safe_readers == 2 {
                rest = later;
                continue;
            }
            // Skipping the repeats of a vector is quicker than recording them.
            let count = quick_store
                .filter(|_| !is_repeated || bytes <= 4)
                .map_or(0, |store| quick.record(&mut self.history.pages[store], rest));
            let is_safe = count == 0 && !self.visit(access, number, target, bytes, machine, findings);
            (safe_readers, rest) = (if is_repeated && is_safe { safe_readers + 1 } else { 0 }, &rest[count.max(1)..]);
        }
        self.history.pack_if_grown();
    }

    /// An atomic access. The work-items take their turns in lane order, as they did in memory.
    pub fn atomic(
        &mut self,
        (op, consistency): (AtomicOp, Consistency),
        step: &Step,
        bytes: u32,
        machine: &MachineView,
        findings: &mut Findings,
    ) {
        let Consistency { order, failure_order, scope } = consistency;
        if self.orderings.is_empty() && !matches!(op, AtomicOp::CompareExchange | AtomicOp::Load) {
            let access = Access { site: machine.site, writes: true, scope: Some(scope), is_copy: false };
            return self.visit_all(access, bytes, machine, findings);
        }
        // A release publishes what was done before `time`, which includes the atomic's own access.
        let is_release = order.releases() && !self.orderings.is_empty();
        let (time, mut numbers) = (self.clock.time.saturating_add(1), [None; 2]);
        for target in machine.targets.iter().filter(|target| target.store != PRIVATE) {
            let value = |register| machine.registers.get(register, target.lane);
            let failed = op == AtomicOp::CompareExchange && value(step.results[0]) != value(step.operands[1]);
            let (order, writes) = (if failed { failure_order } else { order }, op != AtomicOp::Load && !failed);
            let is_local = target.store == LOCAL;
            for (ordering, of_local) in self.orderings.iter_mut().zip([false, true]) {
                // Only a sequentially consistent atomic orders the memory that it is not in.
                let orders = of_local == is_local || order == MemoryOrder::Sequential;
                let (acquires, releases) = (orders && order.acquires(), orders && order.releases());
                let (observes, overwrites) = (step.is_result_used, op == AtomicOp::Store);
                ordering.atomic(Atomic { scope, observes, writes, overwrites, acquires, releases }, target, time);
            }
            let access = Access { site: machine.site, writes, scope: Some(scope), is_copy: false };
            let number = *numbers[usize::from(writes)].get_or_insert_with(|| self.number(access));
            self.visit(access, number, target, bytes, machine, findings);
        }
        if is_release {
            self.clock.tick();
        }
        self.history.pack_if_grown();
    }

    /// Returns whether the access races.
    #[inline(always)]
    fn visit(
        &mut self,
        access: Access,
        number: u16,
        target: &Target,
        bytes: u32,
        machine: &MachineView,
        findings: &mut Findings,
    ) -> bool {
        let is_local = target.store == LOCAL;
        let lane = if access.is_copy { ASYNC_COPY_LANE } else { target.lane };
        let mut visit = Visit {
            clock: &self.clock,
            ordering: self.orderings.get_mut(usize::from(is_local)),
            overflow: self.needs_overflow[target.store].then(|| &mut self.overflows[usize::from(is_local)]),
            work: &mut self.work,
            accesses: &self.accesses,
            scope: access.scope,
            role: access.role(is_local),
            record: Record { time: self.clock.time, lane, access: number },
            target,
        };
        let mut conflict = None;
        self.history.visit(
            target.store,
            target.at,
            bytes as usize,
            #[inline(always)]
            |page, cell, at, usage| {
                let earlier = visit.cell(page, cell, at, usage);
                conflict = conflict.or(earlier.map(|earlier| (earlier, at)));
            },
        );
        if let Some((earlier, at)) = conflict {
            let (clock, other) = (&self.clock, self.accesses[usize::from(earlier.access)]);
            Race { clock, access, target, bytes, at, other, earlier }.report(machine, findings);
        }
        conflict.is_some()
    }
}

/// One work-item's access, while it is compared with each cell that it covers.
struct Visit<'a> {
    clock: &'a Clock,
    ordering: Option<&'a mut Ordering>,
    overflow: Option<&'a mut Overflow>,
    work: &'a mut u64,
    accesses: &'a [Access],
    scope: Option<MemoryScope>,
    role: Role,
    record: Record,
    target: &'a Target,
}

impl Visit<'_> {
    #[inline(always)]
    fn is_concurrent(&self, earlier: Record) -> bool {
        self.clock.is_concurrent(earlier, self.record.lane, self.target.store == LOCAL)
    }

    /// Whether an access in the role `other` can race with this one at all.
    #[inline(always)]
    fn conflicts_with(&self, other: Role) -> bool {
        let repeats_a_value = self.role == Role::PLAIN_WRITE && other == Role::PLAIN_WRITE && !self.target.changed;
        self.role.conflicts_with(other) && !repeats_a_value
    }

    /// Whether both accesses are atomics, each with a scope that holds the other's work-item.
    fn has_inclusive_scope(&self, earlier: Record) -> bool {
        let narrower = self.scope.min(self.accesses[usize::from(earlier.access)].scope);
        narrower >= Some(self.clock.distance(earlier, self.record.lane))
    }

    /// Whether a release and an acquire order the earlier access before this one.
    fn has_acquired(&mut self, earlier: Record, role: Role) -> bool {
        let Some(ordering) = &mut self.ordering else { return false };
        let is_unfinished_copy = earlier.lane == ASYNC_COPY_LANE && earlier.time >= self.clock.group_start;
        let is_atomic_write = role == Role { only_reads: false, class: AccessClass::Atomic };
        let distance = self.clock.distance(earlier, self.target.lane);
        !is_unfinished_copy && ordering.orders(earlier, self.clock.group_of(earlier), self.target.lane)
            || is_atomic_write && self.scope.is_none() && ordering.has_acquired_last_write(self.target, distance)
    }

    /// Records the access in one cell, and returns an earlier access that races with it.
    #[inline(always)]
    fn cell(&mut self, page: &mut Page, cell: usize, at: usize, usage: &mut Usage) -> Option<Record> {
        let (mut conflict, mut own_planes) = (None, [None; 2]);
        for index in 0..page.planes.len() {
            let plane = &page.planes[index];
            if plane.role == self.role {
                own_planes[usize::from(plane.is_second)] = Some(index);
            }
            if conflict.is_some() || !self.conflicts_with(plane.role) {
                continue;
            }
            let earlier = plane.cells.get(cell);
            if !self.is_concurrent(earlier) || self.has_inclusive_scope(earlier) {
                continue;
            }
            if !self.has_acquired(earlier, plane.role) {
                conflict = Some(earlier);
            } else if self.role == Role::PLAIN_WRITE {
                // Whatever would race with that access races with this write too.
                page.set(index, cell, Record::default(), usage);
            }
        }
        let bytes = Bytes { store: self.target.store, start: at, length: page.cell_bytes() };
        if self.overflow.is_some() && conflict.is_none() {
            conflict = self.search_overflow(page, bytes);
        }
        let first = own_planes[0].map_or_else(Record::default, |index| page.planes[index].cells.get(cell));
        let is_second = self.is_concurrent(first);
        // In a kernel with no acquire, an earlier group's access races with every later write, so a second record would
        // add nothing.
        if !is_second || first.time >= self.clock.group_start || self.ordering.is_some() {
            let index =
                own_planes[usize::from(is_second)].unwrap_or_else(|| page.add_plane(self.role, is_second, usage));
            if is_second && self.overflow.is_some() {
                self.move_to_overflow(page.planes[index].cells.get(cell), bytes);
            }
            page.set(index, cell, self.record, usage);
        }
        conflict
    }

    /// Keeps a record that this access replaces in the history, unless this access comes after it.
    #[inline(never)]
    fn move_to_overflow(&mut self, replaced: Record, bytes: Bytes) {
        if self.is_concurrent(replaced)
            && let Some(overflow) = &mut self.overflow
        {
            overflow.add(bytes, self.role, replaced);
        }
    }

    /// An access in the overflow that races with this one.
    #[inline(never)]
    fn search_overflow(&mut self, page: &Page, bytes: Bytes) -> Option<Record> {
        let overflow = self.overflow.take()?;
        let mut conflict = None;
        for role in page.planes.iter().filter(|plane| plane.is_second).map(|plane| plane.role) {
            if conflict.is_some() || !self.conflicts_with(role) {
                continue;
            }
            conflict = overflow.runs(bytes, role).find_map(|run| self.conflict_in(run, role));
            if conflict.is_none() && self.role == Role::PLAIN_WRITE {
                overflow.forget(bytes, role);
            }
        }
        self.overflow = Some(overflow);
        conflict
    }

    fn conflict_in(&mut self, run: &Run, role: Role) -> Option<Record> {
        *self.work += 1;
        let is_local = self.target.store == LOCAL;
        let is_behind_barrier =
            role.class != AccessClass::AsyncCopy && self.clock.is_behind_barrier(run.time(), is_local);
        let is_within_scope = role.class == AccessClass::NarrowAtomic(MemoryScope::WorkGroup)
            && self.scope >= Some(MemoryScope::WorkGroup)
            && run.time() >= self.clock.group_start;
        if is_behind_barrier || is_within_scope {
            return None;
        }
        run.records().find(|&earlier| {
            *self.work += 1;
            self.is_concurrent(earlier) && !self.has_inclusive_scope(earlier) && !self.has_acquired(earlier, role)
        })
    }
}
