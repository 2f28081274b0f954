//! What releases and acquires order in one memory, local or global (OpenCL API, "Memory Ordering Rules").
//!
//! A release *publishes* what its work-item has done and learnt so far, as an event. An atomic write leaves that event
//! at its location, where updates keep it and add to it. An acquire that reads the location learns it. A fence does
//! the same for the relaxed atomics after it (release) or before it (acquire).

use rustc_hash::FxHashMap;

use super::causality::{Causality, Event, NOTHING};
use super::cells::Record;
use super::clock::COPIER;
use crate::simulator::group::Group;
use crate::simulator::lanes::{Lane, by_sub_group};
use crate::simulator::memory::{LOCAL, Target};
use crate::simulator::program::{Action, Program};
use clscope_compiler::ir::{AtomicOp, Consistency, MemoryScope, Op, Scope};

/// How a kernel synchronises through atomics.
#[derive(Clone, Default)]
pub struct Style {
    /// Those of its fences and ordered atomics, narrowest first. Each passes events on separately.
    scopes: Vec<MemoryScope>,
    has_acquiring_fences: bool,
}

impl Style {
    /// `None` if nothing that it releases could be acquired. An atomic whose result is unused acquires nothing: the
    /// work-item cannot know which writes came before it, so any order that it got would be luck.
    pub fn of(program: &Program) -> Option<Self> {
        let (mut style, [mut reads, mut writes, mut acquires, mut releases]) = (Self::default(), [false; 4]);
        for step in &program.steps {
            let (Consistency { order, failure_order, scope }, can_acquire, can_release) = match step.action {
                Action::Operation(Op::Atomic(op, consistency)) => {
                    (reads, writes) = (reads || step.is_result_used, writes || op != AtomicOp::Load);
                    (consistency, step.is_result_used, op != AtomicOp::Load)
                }
                Action::Operation(Op::Fence(_, consistency)) => {
                    style.has_acquiring_fences |= consistency.order.acquires();
                    (consistency, true, true)
                }
                _ => continue,
            };
            let is_acquire = can_acquire && (order.acquires() || failure_order.acquires());
            let is_release = can_release && order.releases();
            (acquires, releases) = (acquires || is_acquire, releases || is_release);
            if (is_acquire || is_release)
                && scope > MemoryScope::WorkItem
                && let Err(position) = style.scopes.binary_search(&scope)
            {
                style.scopes.insert(position, scope);
            }
        }
        (reads && writes && acquires && releases).then_some(style)
    }
}

/// One work-item's atomic operation.
#[derive(Clone, Copy)]
pub struct Atomic {
    pub scope: MemoryScope,
    /// It reads, and the result is used.
    pub observes: bool,
    pub writes: bool,
    /// It writes without reading.
    pub overwrites: bool,
    pub acquires: bool,
    pub releases: bool,
}

/// An event that follows all that its author did before `time`.
#[derive(Clone, Copy)]
struct Publication {
    /// The group's work-items are numbered first, then its sub-groups, the group, and its asynchronous copies.
    author: u32,
    time: u32,
    event: Event,
}

#[derive(Clone, Copy, Default)]
struct WorkItem {
    /// All that happens before its next access.
    knows: Event,
    /// By scope: what its relaxed reads have found, for an acquiring fence to take.
    found: [Event; 3],
    /// By scope: what its fences have released, for relaxed writes to carry.
    fenced: [Event; 3],
}

/// What an acquire of a location learns, and the work-item that wrote it last.
#[derive(Clone, Copy, Default, PartialEq)]
struct Head {
    event: Event,
    writer: (u32, Lane),
}

/// A store, a position in it, and the sub-group or wider scope that an event is left for.
type Location = (u32, usize, u32);

pub struct Ordering {
    style: Style,
    causality: Causality,
    group: u32,
    sub_group_size: u32,
    work_items: Vec<WorkItem>,
    /// Those that end with the group, and those that outlast it.
    heads: [FxHashMap<Location, Head>; 2],
    /// The running group's, by author.
    recent: Vec<Vec<Publication>>,
    recent_count: usize,
    /// Those of earlier groups, by group, author and time.
    past: Vec<Publication>,
    /// Where each group's start in `past`.
    group_starts: Vec<u32>,
}

impl Ordering {
    pub fn new(style: Style, group: &Group) -> Self {
        let authors = group.size() + group.size().div_ceil(group.sub_group_size) + 2;
        Self {
            style,
            causality: Causality::new(),
            group: 0,
            sub_group_size: group.sub_group_size,
            work_items: vec![WorkItem::default(); group.size() as usize],
            heads: Default::default(),
            recent: vec![Vec::new(); authors as usize],
            recent_count: 0,
            past: Vec::new(),
            group_starts: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let heads: usize = self.heads.iter().map(|heads| heads.capacity() * size_of::<(Location, Head)>()).sum();
        self.causality.bytes() + heads + (self.past.capacity() + self.recent_count) * size_of::<Publication>()
    }

    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.causality.work)
    }

    /// Local memory does not `outlast` a group, and nor do its events.
    pub fn start_group(&mut self, group: u32, outlasts: bool) {
        for publications in &mut self.recent {
            self.past.extend(publications.drain(..).filter(|_| outlasts));
        }
        if outlasts {
            self.group_starts.push(self.past.len() as u32);
        } else {
            self.causality = Causality::new();
            self.heads[1].clear();
        }
        self.heads[0].clear();
        self.work_items.fill(WorkItem::default());
        (self.group, self.recent_count) = (group, 0);
    }

    fn sub_group_author(&self, lane: Lane) -> usize {
        self.work_items.len() + usize::from(lane) / self.sub_group_size as usize
    }

    fn group_author(&self) -> usize {
        self.recent.len() - 2
    }

    fn copies_author(&self) -> usize {
        self.recent.len() - 1
    }

    fn publish(&mut self, author: usize, time: u32, known: Event) -> Event {
        let event = self.causality.after([known, NOTHING]);
        self.recent[author].push(Publication { author: author as u32, time, event });
        self.recent_count += 1;
        event
    }

    fn release(&mut self, lane: usize, time: u32) -> Event {
        self.work_items[lane].knows = self.publish(lane, time, self.work_items[lane].knows);
        self.work_items[lane].knows
    }

    fn gather(&mut self, lanes: &[Lane], event: impl Fn(&WorkItem) -> Event) -> Event {
        lanes.iter().fold(NOTHING, |all, &lane| self.causality.join(event(&self.work_items[usize::from(lane)]), all))
    }

    /// Any barrier lets one work-item's atomics stand between the fences of the others, even one that does not `cover`
    /// this memory.
    pub fn barrier(&mut self, scope: Scope, covers: bool, active: &[Lane], time: u32) {
        let size = if scope == Scope::WorkGroup { self.work_items.len() as u32 } else { self.sub_group_size };
        for lanes in by_sub_group(active, size, |&lane| lane) {
            let mut shared = WorkItem { knows: self.gather(lanes, |it| it.knows), ..WorkItem::default() };
            for level in 0..self.style.scopes.len() {
                let found = self.gather(lanes, |it| it.found[level]);
                shared.found[level] = if covers { found } else { self.causality.join(found, shared.knows) };
                shared.fenced[level] = self.gather(lanes, |it| it.fenced[level]);
            }
            if covers {
                let author =
                    if scope == Scope::WorkGroup { self.group_author() } else { self.sub_group_author(lanes[0]) };
                shared.knows = self.publish(author, time, shared.knows);
            }
            for &lane in lanes {
                let work_item = &mut self.work_items[usize::from(lane)];
                *work_item = if covers { shared } else { WorkItem { knows: work_item.knows, ..shared } };
            }
        }
    }

    /// Each work-item that waits for asynchronous copies comes after them.
    pub fn wait(&mut self, active: &[Lane], time: u32) {
        let before = self.recent[self.copies_author()].last().map_or(NOTHING, |it| it.event);
        let copies = self.publish(self.copies_author(), time, before);
        for &lane in active {
            let knows = &mut self.work_items[usize::from(lane)].knows;
            *knows = self.causality.join(copies, *knows);
        }
    }

    /// How many of the kernel's scopes this one includes.
    fn levels(&self, scope: MemoryScope) -> usize {
        self.style.scopes.partition_point(|&level| level <= scope)
    }

    pub fn fence(&mut self, Consistency { order, scope, .. }: Consistency, lane: Lane, time: u32) {
        let (lane, levels) = (usize::from(lane), self.levels(scope));
        if order.acquires() {
            let work_item = &mut self.work_items[lane];
            for found in &mut work_item.found[..levels] {
                work_item.knows = self.causality.join(std::mem::take(found), work_item.knows);
            }
        }
        if order.releases() {
            let event = self.release(lane, time);
            for fenced in &mut self.work_items[lane].fenced[..levels] {
                *fenced = self.causality.join(event, *fenced);
            }
        }
    }

    /// Which of `heads` has the location, and its key there.
    fn location(&self, target: &Target, level: usize) -> (usize, Location) {
        let scope = self.style.scopes[level];
        let audience = match scope {
            MemoryScope::SubGroup => u32::from(target.lane) / self.sub_group_size,
            _ => u32::MAX - level as u32,
        };
        (usize::from(scope == MemoryScope::Device && target.store != LOCAL), (target.store as u32, target.at, audience))
    }

    fn head(&self, target: &Target, level: usize) -> Head {
        let (table, location) = self.location(target, level);
        self.heads[table].get(&location).copied().unwrap_or_default()
    }

    pub fn atomic(&mut self, atomic: Atomic, target: &Target, time: u32) {
        self.observe(atomic, target);
        if atomic.writes {
            self.write(atomic, target, time);
            // An update has also seen its own result.
            self.observe(atomic, target);
        }
    }

    fn observe(&mut self, atomic: Atomic, target: &Target) {
        if !atomic.observes || !(atomic.acquires || self.style.has_acquiring_fences) {
            return;
        }
        for level in 0..self.levels(atomic.scope) {
            let (head, work_item) = (self.head(target, level), &mut self.work_items[usize::from(target.lane)]);
            let learnt = if atomic.acquires { &mut work_item.knows } else { &mut work_item.found[level] };
            *learnt = self.causality.join(head.event, *learnt);
        }
    }

    fn write(&mut self, atomic: Atomic, target: &Target, time: u32) {
        let (lane, writer) = (usize::from(target.lane), (self.group, target.lane));
        let released = if atomic.releases { self.release(lane, time) } else { NOTHING };
        for level in 0..self.style.scopes.len() {
            let old = self.head(target, level);
            // A release sequence goes on through updates, and through the stores of its own work-item.
            let mut event = if atomic.overwrites && old.writer != writer { NOTHING } else { old.event };
            let fenced = self.work_items[lane].fenced[level];
            if level < self.levels(atomic.scope) {
                event = self.causality.join(event, released);
                if fenced != NOTHING {
                    event = self.causality.after([event, fenced]);
                }
            }
            if event != old.event {
                let (table, location) = self.location(target, level);
                self.heads[table].insert(location, Head { event, writer });
            }
        }
    }

    /// The first event by which an author of some group published what it did at `time`.
    fn publication(&self, group: u32, author: usize, time: u32) -> Event {
        let list = match group == self.group {
            true => &self.recent[author][..],
            false => {
                &self.past[self.group_starts[group as usize] as usize..self.group_starts[group as usize + 1] as usize]
            }
        };
        let first = list.get(list.partition_point(|it| (it.author, it.time) <= (author as u32, time)));
        first.filter(|it| it.author == author as u32).map_or(NOTHING, |it| it.event)
    }

    /// Whether an access made in `group` happens before what `lane` does now.
    pub fn orders(&mut self, earlier: Record, group: u32, lane: Lane) -> bool {
        let knows = self.work_items[usize::from(lane)].knows;
        let authors = match earlier.lane {
            COPIER => [self.copies_author(); 3],
            other => [other.into(), self.sub_group_author(other), self.group_author()],
        };
        knows != NOTHING
            && authors.into_iter().any(|author| {
                let event = self.publication(group, author, earlier.time);
                self.causality.precedes(event, knows)
            })
    }

    /// Whether the target's work-item has acquired the last atomic write there. It then follows that write and those
    /// before it, though they come after the fences that they carry.
    pub fn has_acquired_last_write(&mut self, target: &Target, distance: MemoryScope) -> bool {
        let Some(level) = self.style.scopes.iter().rposition(|&scope| scope >= distance) else { return false };
        self.causality.precedes(self.head(target, level).event, self.work_items[usize::from(target.lane)].knows)
    }
}
