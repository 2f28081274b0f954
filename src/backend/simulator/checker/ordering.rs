//! What releases and acquires order in one memory, local or global (OpenCL API, "Memory Ordering Rules").
//!
//! Take a work-item A that writes `data` and then stores to `flag` with release order, and a work-item B that loads
//! `flag` with acquire order and then reads `data`:
//!
//! 1. A's release *publishes* an event in the [`Causality`] graph, which stands for all that A has done or acquired so
//!    far.
//! 2. The store leaves that event at `flag`. Later updates of `flag` keep it and add their own: a release sequence.
//! 3. B's load joins the event to what B has acquired.
//! 4. When B reads `data`, [`Ordering::orders`] finds A's first publication after its write, and asks whether B has
//!    acquired it.
//!
//! A release fence does step 1 for the relaxed atomics after it, and an acquire fence does step 3 for those before it.

use rustc_hash::FxHashMap;

use super::causality::{Causality, Event, NOTHING};
use super::cells::Record;
use super::clock::ASYNC_COPY_LANE;
use crate::simulator::group::Group;
use crate::simulator::lanes::{Lane, by_sub_group};
use crate::simulator::memory::{LOCAL, Target};
use crate::simulator::program::{Action, Program};
use clscope_compiler::ir::{AtomicOp, Consistency, MemoryScope, Op, Scope};

/// How a kernel synchronises through atomics.
#[derive(Clone, Default)]
pub struct Synchronization {
    /// The scopes of its fences and ordered atomics, narrowest first. Events are passed on separately for each. A
    /// *level* is an index into this list.
    scopes: Vec<MemoryScope>,
    has_acquiring_fences: bool,
}

impl Synchronization {
    /// `None` if the kernel has no release that an acquire could read. An atomic whose result is unused acquires
    /// nothing: the work-item cannot know which writes came before it, so any order that it got would be luck.
    pub fn of(program: &Program) -> Option<Self> {
        let mut synchronization = Self::default();
        let [mut reads, mut writes, mut acquires, mut releases] = [false; 4];
        for step in &program.steps {
            let (Consistency { order, failure_order, scope }, can_acquire, can_release) = match step.action {
                Action::Operation(Op::Atomic(op, consistency)) => {
                    reads |= step.is_result_used;
                    writes |= op != AtomicOp::Load;
                    (consistency, step.is_result_used, op != AtomicOp::Load)
                }
                Action::Operation(Op::Fence(_, consistency)) => {
                    synchronization.has_acquiring_fences |= consistency.order.acquires();
                    (consistency, true, true)
                }
                _ => continue,
            };
            let is_acquire = can_acquire && (order.acquires() || failure_order.acquires());
            let is_release = can_release && order.releases();
            acquires |= is_acquire;
            releases |= is_release;
            if (is_acquire || is_release)
                && scope > MemoryScope::WorkItem
                && let Err(position) = synchronization.scopes.binary_search(&scope)
            {
                synchronization.scopes.insert(position, scope);
            }
        }
        (reads && writes && acquires && releases).then_some(synchronization)
    }
}

/// One work-item's atomic operation.
#[derive(Clone, Copy)]
pub struct Atomic {
    pub scope: MemoryScope,
    /// Whether it reads, and the kernel uses the result.
    pub observes: bool,
    pub writes: bool,
    /// Whether it writes without reading, which ends another work-item's release sequence.
    pub overwrites: bool,
    pub acquires: bool,
    pub releases: bool,
}

/// An event that happens after all that its author did before `time`.
#[derive(Clone, Copy)]
struct Publication {
    /// Who published it. The group's work-items are numbered first, then its sub-groups and the group (for their
    /// barriers), and last its asynchronous copies.
    author: u32,
    time: u32,
    event: Event,
}

#[derive(Clone, Copy, Default)]
struct WorkItem {
    /// The event that stands for all that happens before the work-item's next access.
    acquired: Event,
    /// By level, what the work-item's relaxed reads have seen. An acquire fence moves it to `acquired`.
    observed: [Event; 3],
    /// By level, what the work-item's fences have released. Its relaxed writes carry that to their locations.
    fenced: [Event; 3],
}

/// The event that an acquire of a location gets, and the group and lane that last changed it.
#[derive(Clone, Copy, Default, PartialEq)]
struct ReleaseSequence {
    event: Event,
    writer: (u32, Lane),
}

/// A store, an offset in it, and who may acquire from there: a sub-group's number, or a mark for a wider scope.
type Location = (u32, usize, u32);

pub struct Ordering {
    synchronization: Synchronization,
    causality: Causality,
    group: u32,
    sub_group_size: u32,
    work_items: Vec<WorkItem>,
    /// The sequences that end with the group, and those that later groups can acquire.
    release_sequences: [FxHashMap<Location, ReleaseSequence>; 2],
    /// The running group's publications, by author.
    recent: Vec<Vec<Publication>>,
    recent_count: usize,
    /// The publications of earlier groups, sorted by group, author and time.
    past: Vec<Publication>,
    /// For each group, the index in `past` of its first publication.
    group_starts: Vec<u32>,
}

impl Ordering {
    pub fn new(synchronization: Synchronization, group: &Group) -> Self {
        let authors = group.size() + group.size().div_ceil(group.sub_group_size) + 2;
        Self {
            synchronization,
            causality: Causality::new(),
            group: 0,
            sub_group_size: group.sub_group_size,
            work_items: vec![WorkItem::default(); group.size() as usize],
            release_sequences: Default::default(),
            recent: vec![Vec::new(); authors as usize],
            recent_count: 0,
            past: Vec::new(),
            group_starts: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let release_sequences: usize = self
            .release_sequences
            .iter()
            .map(|release_sequences| release_sequences.capacity() * size_of::<(Location, ReleaseSequence)>())
            .sum();
        self.causality.bytes()
            + release_sequences
            + (self.past.capacity() + self.recent_count) * size_of::<Publication>()
    }

    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.causality.work)
    }

    /// `outlasts` is false for local memory, whose events end with their group.
    pub fn start_group(&mut self, group: u32, outlasts: bool) {
        for publications in &mut self.recent {
            self.past.extend(publications.drain(..).filter(|_| outlasts));
        }
        if outlasts {
            self.group_starts.push(self.past.len() as u32);
        } else {
            self.causality = Causality::new();
            self.release_sequences[1].clear();
        }
        self.release_sequences[0].clear();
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
        self.work_items[lane].acquired = self.publish(lane, time, self.work_items[lane].acquired);
        self.work_items[lane].acquired
    }

    /// Joins one of the events of each of `lanes`.
    fn gather(&mut self, lanes: &[Lane], event: impl Fn(&WorkItem) -> Event) -> Event {
        lanes.iter().fold(NOTHING, |all, &lane| self.causality.join(event(&self.work_items[usize::from(lane)]), all))
    }

    /// The work-items at a barrier share what they have acquired, if its flags cover this memory. Even if they do not,
    /// the barrier lets one work-item's atomic carry what the others' fences released, as in `fence; barrier; if (id ==
    /// 0) atomic`.
    pub fn barrier(&mut self, scope: Scope, covers: bool, active: &[Lane], time: u32) {
        let size = if scope == Scope::WorkGroup { self.work_items.len() as u32 } else { self.sub_group_size };
        for lanes in by_sub_group(active, size, |&lane| lane) {
            let mut shared = WorkItem { acquired: self.gather(lanes, |it| it.acquired), ..WorkItem::default() };
            for level in 0..self.synchronization.scopes.len() {
                let observed = self.gather(lanes, |it| it.observed[level]);
                shared.observed[level] = if covers { observed } else { self.causality.join(observed, shared.acquired) };
                shared.fenced[level] = self.gather(lanes, |it| it.fenced[level]);
            }
            if covers {
                let author =
                    if scope == Scope::WorkGroup { self.group_author() } else { self.sub_group_author(lanes[0]) };
                shared.acquired = self.publish(author, time, shared.acquired);
            }
            for &lane in lanes {
                let work_item = &mut self.work_items[usize::from(lane)];
                *work_item = if covers { shared } else { WorkItem { acquired: work_item.acquired, ..shared } };
            }
        }
    }

    /// Each work-item that waits for asynchronous copies comes after them.
    pub fn wait(&mut self, active: &[Lane], time: u32) {
        let before = self.recent[self.copies_author()].last().map_or(NOTHING, |it| it.event);
        let copies = self.publish(self.copies_author(), time, before);
        for &lane in active {
            let acquired = &mut self.work_items[usize::from(lane)].acquired;
            *acquired = self.causality.join(copies, *acquired);
        }
    }

    /// How many of the kernel's scopes this one includes.
    fn levels(&self, scope: MemoryScope) -> usize {
        self.synchronization.scopes.partition_point(|&level| level <= scope)
    }

    pub fn fence(&mut self, Consistency { order, scope, .. }: Consistency, lane: Lane, time: u32) {
        let (lane, levels) = (usize::from(lane), self.levels(scope));
        if order.acquires() {
            let work_item = &mut self.work_items[lane];
            for observed in &mut work_item.observed[..levels] {
                work_item.acquired = self.causality.join(std::mem::take(observed), work_item.acquired);
            }
        }
        if order.releases() {
            let event = self.release(lane, time);
            for fenced in &mut self.work_items[lane].fenced[..levels] {
                *fenced = self.causality.join(event, *fenced);
            }
        }
    }

    /// The index in `release_sequences` of the table that has the target's location, and the key there.
    fn location(&self, target: &Target, level: usize) -> (usize, Location) {
        let scope = self.synchronization.scopes[level];
        let audience = match scope {
            MemoryScope::SubGroup => u32::from(target.lane) / self.sub_group_size,
            _ => u32::MAX - level as u32,
        };
        (usize::from(scope == MemoryScope::Device && target.store != LOCAL), (target.store as u32, target.at, audience))
    }

    fn release_sequence(&self, target: &Target, level: usize) -> ReleaseSequence {
        let (table, location) = self.location(target, level);
        self.release_sequences[table].get(&location).copied().unwrap_or_default()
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
        if !atomic.observes || !(atomic.acquires || self.synchronization.has_acquiring_fences) {
            return;
        }
        for level in 0..self.levels(atomic.scope) {
            let (release_sequence, work_item) =
                (self.release_sequence(target, level), &mut self.work_items[usize::from(target.lane)]);
            let acquired_or_observed =
                if atomic.acquires { &mut work_item.acquired } else { &mut work_item.observed[level] };
            *acquired_or_observed = self.causality.join(release_sequence.event, *acquired_or_observed);
        }
    }

    fn write(&mut self, atomic: Atomic, target: &Target, time: u32) {
        let (lane, writer) = (usize::from(target.lane), (self.group, target.lane));
        let released = if atomic.releases { self.release(lane, time) } else { NOTHING };
        for level in 0..self.synchronization.scopes.len() {
            let old = self.release_sequence(target, level);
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
                self.release_sequences[table].insert(location, ReleaseSequence { event, writer });
            }
        }
    }

    /// The first event by which an author of some group published what it did at `time`.
    fn publication(&self, group: u32, author: usize, time: u32) -> Event {
        let list = if group == self.group {
            &self.recent[author][..]
        } else {
            let [start, end] = [group, group + 1].map(|group| self.group_starts[group as usize] as usize);
            &self.past[start..end]
        };
        let first = list.get(list.partition_point(|it| (it.author, it.time) <= (author as u32, time)));
        first.filter(|it| it.author == author as u32).map_or(NOTHING, |it| it.event)
    }

    /// Whether an access made in `group` happens before what `lane` does now.
    pub fn orders(&mut self, earlier: Record, group: u32, lane: Lane) -> bool {
        let acquired = self.work_items[usize::from(lane)].acquired;
        let authors = match earlier.lane {
            ASYNC_COPY_LANE => [self.copies_author(); 3],
            other => [other.into(), self.sub_group_author(other), self.group_author()],
        };
        acquired != NOTHING
            && authors.into_iter().any(|author| {
                let event = self.publication(group, author, earlier.time);
                self.causality.precedes(event, acquired)
            })
    }

    /// Whether the target's work-item has acquired the last atomic write to the target. If so, it is ordered after that
    /// write and all earlier ones. [`Ordering::orders`] cannot tell, since a relaxed write comes after the fence whose
    /// event it carries.
    pub fn has_acquired_last_write(&mut self, target: &Target, distance: MemoryScope) -> bool {
        let Some(level) = self.synchronization.scopes.iter().rposition(|&scope| scope >= distance) else {
            return false;
        };
        self.causality
            .precedes(self.release_sequence(target, level).event, self.work_items[usize::from(target.lane)].acquired)
    }
}
