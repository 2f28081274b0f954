//! A graph of synchronising events, in which one happens before all that descend from it.
//!
//! Vector clocks would cost each atomic a step for every work-item. Here it adds a node or two, and the graph is
//! searched only when two accesses would otherwise race.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

/// Later events have higher numbers.
pub type Event = u32;
pub const NOTHING: Event = 0;

#[derive(Clone, Copy, Default)]
struct Node {
    parents: [Event; 2],
    /// The first event of a line in which each is the parent of the next. Events of one line need no search.
    line: Event,
    is_continued: bool,
}

/// The ancestors of one event, found latest first and only as far back as has been asked.
#[derive(Default)]
struct Search {
    from: Event,
    /// For each line, the latest of its events that is an ancestor.
    latest: FxHashMap<Event, Event>,
    unexplored: BinaryHeap<Event>,
    last_explored: Event,
}

pub struct Causality {
    nodes: Vec<Node>,
    /// Neighbouring work-items mostly join the same two events.
    last_join: ([Event; 2], Event),
    search: Search,
    /// The events explored so far.
    pub work: u64,
}

impl Causality {
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], last_join: Default::default(), search: Search::default(), work: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
    }

    fn line(&self, event: Event) -> Event {
        self.nodes[event as usize].line
    }

    /// A new event after both. It continues the first one's line if it can.
    pub fn after(&mut self, parents: [Event; 2]) -> Event {
        let event = self.nodes.len() as Event;
        let open = parents.into_iter().find(|&parent| parent != NOTHING && !self.nodes[parent as usize].is_continued);
        let line = open.map_or(event, |parent| {
            self.nodes[parent as usize].is_continued = true;
            self.line(parent)
        });
        self.nodes.push(Node { parents, line, is_continued: false });
        event
    }

    /// An event that stands for both.
    pub fn join(&mut self, a: Event, b: Event) -> Event {
        if a == NOTHING || b == NOTHING || self.line(a) == self.line(b) {
            return a.max(b);
        }
        if self.nodes[b as usize].parents.contains(&a) {
            return b;
        }
        if self.last_join.0 != [a, b] {
            self.last_join = ([a, b], self.after([a, b]));
        }
        self.last_join.1
    }

    /// Whether `earlier` is `later`, or happens before it.
    pub fn precedes(&mut self, earlier: Event, later: Event) -> bool {
        if earlier == NOTHING || earlier > later {
            return false;
        }
        let line = self.line(earlier);
        if line == self.line(later) {
            return true;
        }
        if self.search.from != later {
            self.search = Search { from: later, ..Search::default() };
            self.reach(later);
        }
        while self.search.latest.get(&line).is_none_or(|&latest| latest < earlier) {
            let Some(&next) = self.search.unexplored.peek().filter(|&&next| next > earlier) else { return false };
            self.search.unexplored.pop();
            if std::mem::replace(&mut self.search.last_explored, next) != next {
                self.work += 1;
                self.nodes[next as usize].parents.into_iter().for_each(|parent| self.reach(parent));
            }
        }
        true
    }

    fn reach(&mut self, event: Event) {
        let latest = self.search.latest.entry(self.line(event)).or_default();
        *latest = event.max(*latest);
        self.search.unexplored.push(event);
    }
}
