//! Finds data races: two accesses to one byte by different work-items, at least one a write and not both atomic, with no
//! barrier between them that covers that memory. Nothing orders two work-groups.
//!
//! Writes of the value that is already there do not race with each other, since the result is the same in any order.

use rustc_hash::FxHashMap;

use super::Moment;
use super::findings::{Findings, quoted};
use super::history::{History, Page, Record, Role};
use crate::backend::FindingKind;
use crate::backend::simulator::group::Group;
use crate::backend::simulator::memory::{LOCAL, Memory, PRIVATE, Target};
use crate::backend::simulator::program::Address;
use crate::compiler::ir::Scope;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Access {
    site: Address,
    writes: bool,
    is_atomic: bool,
}

impl Access {
    fn role(self) -> Role {
        match (self.writes, self.is_atomic) {
            (true, true) => Role::AtomicWrite,
            (true, false) => Role::Write,
            (false, _) => Role::Read,
        }
    }

    fn verb(self) -> &'static str {
        match (self.writes, self.is_atomic) {
            (true, true) => "atomically updates",
            (true, false) => "writes",
            (false, _) => "reads",
        }
    }
}

/// When a work-item last passed a barrier that covered one memory. One that misses a barrier is not ordered by it.
#[derive(Clone, Copy, Default)]
struct Fences {
    group: u32,
    sub_group: u32,
}

/// What orders the accesses.
struct Clock {
    time: u32,
    /// When each group so far started.
    group_starts: Vec<u32>,
    group_start: u32,
    last_barrier: u32,
    sub_group_size: u32,
    /// By lane, for global memory and for local memory.
    fences: [Vec<Fences>; 2],
}

impl Clock {
    fn tick(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    /// Whether an earlier access might, on another device, come after one by `lane` now.
    #[inline(always)]
    fn is_concurrent(&self, earlier: Record, lane: u16, is_local: bool) -> bool {
        if earlier.time < self.group_start {
            return earlier.time != 0 && !is_local;
        }
        let fences = &self.fences[usize::from(is_local)];
        let (theirs, own) = (fences[usize::from(earlier.lane)], fences[usize::from(lane)]);
        let sub_group = |lane: u16| u32::from(lane) / self.sub_group_size;
        earlier.lane != lane
            && earlier.time >= theirs.group.min(own.group)
            && (earlier.time >= theirs.sub_group.min(own.sub_group) || sub_group(earlier.lane) != sub_group(lane))
    }
}

pub struct Races {
    clock: Clock,
    /// By store.
    histories: Vec<History>,
    accesses: Vec<Access>,
    access_numbers: FxHashMap<Access, u16>,
}

impl Races {
    pub fn new(group: &Group, memory: &Memory) -> Self {
        let fences = [(); 2].map(|()| vec![Fences::default(); group.size() as usize]);
        let (group_starts, sub_group_size) = (Vec::new(), group.sub_group_size);
        Self {
            clock: Clock { time: 0, group_starts, group_start: 0, last_barrier: 0, sub_group_size, fences },
            histories: memory.stores.iter().map(|store| History::new(store.len())).collect(),
            accesses: Vec::new(),
            access_numbers: FxHashMap::default(),
        }
    }

    pub fn start_group(&mut self) {
        self.clock.group_start = self.clock.tick();
        self.clock.group_starts.push(self.clock.group_start);
    }

    pub fn barrier(&mut self, scope: Scope, local: bool, global: bool, moment: &Moment) {
        let time = self.clock.tick();
        if scope == Scope::WorkGroup && moment.active.len() == moment.group.size() as usize {
            self.clock.last_barrier = time;
        }
        for (fences, _) in self.clock.fences.iter_mut().zip([global, local]).filter(|(_, is_covered)| *is_covered) {
            for &lane in moment.active {
                let Fences { group, sub_group } = &mut fences[usize::from(lane)];
                *(if scope == Scope::WorkGroup { group } else { sub_group }) = time;
            }
        }
    }

    /// `None` past the 65,536 different accesses that a record can name.
    fn number(&mut self, access: Access) -> Option<u16> {
        if let Some(&number) = self.access_numbers.get(&access) {
            return Some(number);
        }
        let number = u16::try_from(self.accesses.len()).ok()?;
        self.accesses.push(access);
        self.access_numbers.insert(access, number);
        Some(number)
    }

    pub fn access(&mut self, writes: bool, is_atomic: bool, bytes: u32, moment: &Moment, findings: &mut Findings) {
        let access = Access { site: moment.site, writes, is_atomic };
        let mut shared = moment.targets.iter().filter(|target| target.store != PRIVATE).peekable();
        let Some(number) = shared.peek().and_then(|_| self.number(access)) else { return };
        for target in shared {
            let record = Record { time: self.clock.time, lane: target.lane, access: number };
            let visit = Visit { clock: &self.clock, accesses: &self.accesses, access, record, target };
            let mut conflict = None;
            self.histories[target.store].visit(target.at, bytes as usize, |page, cell, at| {
                let earlier = visit.cell(page, cell);
                conflict = conflict.or(earlier.map(|earlier| (earlier, at)));
            });
            if let Some((earlier, at)) = conflict {
                visit.report(earlier, at, bytes, moment, findings);
            }
        }
    }
}

/// One work-item's access, on its way over the cells that it covers.
struct Visit<'a> {
    clock: &'a Clock,
    accesses: &'a [Access],
    access: Access,
    record: Record,
    target: &'a Target,
}

impl Visit<'_> {
    #[inline(always)]
    fn is_concurrent(&self, earlier: Record) -> bool {
        self.clock.is_concurrent(earlier, self.record.lane, self.target.store == LOCAL)
    }

    #[inline(always)]
    fn races_with(&self, earlier: Record) -> bool {
        self.is_concurrent(earlier) && !(self.access.is_atomic && self.accesses[usize::from(earlier.access)].is_atomic)
    }

    /// Records the access, and gives an earlier one that races with it.
    #[inline(always)]
    fn cell(&self, page: &mut Page, cell: usize) -> Option<Record> {
        let rival = |role| page.get(role, cell).into_iter().find(|&earlier| self.races_with(earlier));
        let role = self.access.role();
        let conflict = match role {
            Role::Read => rival(Role::Write).or_else(|| rival(Role::AtomicWrite)),
            Role::Write if !self.target.changed => rival(Role::AtomicWrite).or_else(|| rival(Role::Read)),
            Role::Write => rival(Role::Write).or_else(|| rival(Role::AtomicWrite)).or_else(|| rival(Role::Read)),
            Role::AtomicWrite => rival(Role::Write).or_else(|| rival(Role::Read)),
        };
        let [first, _] = page.get(role, cell);
        if !self.is_concurrent(first) {
            page.set(role, false, cell, self.record);
        } else if first.time >= self.clock.group_start {
            // An access by another group needs no second, since it is ordered with nothing.
            page.set(role, true, cell, self.record);
        }
        conflict
    }

    #[cold]
    fn report(&self, earlier: Record, at: usize, bytes: u32, moment: &Moment, findings: &mut Findings) {
        let other = self.accesses[usize::from(earlier.access)];
        findings.add(FindingKind::DataRace, [moment.site, other.site].map(|site| moment.span_of(site)), 1, || {
            let group = self.clock.group_starts.partition_point(|&start| start <= earlier.time) as u64 - 1;
            let work_item = moment.group.work_item_in(group, earlier.lane);
            let object = &moment.memory.objects[self.target.object as usize];
            let index = (at - object.start) / object.element_bytes.unwrap_or(bytes) as usize;
            let place = format!("element {index} of {}", quoted(&object.name));
            let predicate = format!(
                "{} {place}, which {} {} on line {}, {}",
                self.access.verb(),
                moment.group.name(work_item),
                other.verb(),
                moment.line_of(other.site),
                self.remedy(earlier, other, moment),
            );
            let related = moment.work_item_at(other.site, work_item, &format!("{} {place}", other.verb()));
            (moment.lane_at(moment.site, self.record.lane, &predicate), vec![related])
        });
    }

    fn remedy(&self, earlier: Record, other: Access, moment: &Moment) -> String {
        let flag = if self.target.store == LOCAL { "CLK_LOCAL_MEM_FENCE" } else { "CLK_GLOBAL_MEM_FENCE" };
        if earlier.time < self.clock.group_start {
            "in another work-group. No barrier orders work-groups: use atomics, write to a separate buffer, or split \
             the kernel in two"
                .to_owned()
        } else if earlier.time < self.clock.last_barrier {
            format!("and the barrier between them does not cover this memory: add {flag} to it")
        } else if moment.line_of(other.site) != moment.line_of(moment.site) {
            format!("with no barrier between them: put barrier({flag}) there")
        } else {
            format!("at the same time: use an atomic, give each its own element, or part them with barrier({flag})")
        }
    }
}
