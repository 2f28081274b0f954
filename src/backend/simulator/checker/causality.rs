//! The happens-before relation between releases, acquires and barriers, as a graph. Each event has up to two parents,
//! and happens after all of its ancestors.
//!
//! Vector clocks would cost each atomic a step for every work-item. Here an atomic adds a node or two, and the graph is
//! searched only when two accesses would otherwise race. To shorten searches, the graph is cut into *chains*, in which
//! each event is the parent of the next. Within a chain, the lower number happens first.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

/// Later events have higher numbers.
pub type Event = u32;
pub const NOTHING: Event = 0;

#[derive(Clone, Copy, Default)]
struct Node {
    parents: [Event; 2],
    /// The first event of this event's chain, which names the chain.
    chain: Event,
    /// Whether a child has joined this event's chain.
    is_continued: bool,
}

/// A search for the ancestors of the event `from`. It goes from the latest to the earliest, and only as far back as
/// questions have needed, so the next question about `from` continues it.
#[derive(Default)]
struct Search {
    from: Event,
    /// For each chain, its latest event that is known to be an ancestor.
    latest: FxHashMap<Event, Event>,
    unexplored: BinaryHeap<Event>,
    last_explored: Event,
}

pub struct Causality {
    nodes: Vec<Node>,
    /// The arguments and result of the last [`Causality::join`]. Neighbouring work-items mostly join the same two
    /// events.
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

    fn chain(&self, event: Event) -> Event {
        self.nodes[event as usize].chain
    }

    /// A new event that happens after both parents. It continues the chain of the first parent that has no successor
    /// yet.
    pub fn after(&mut self, parents: [Event; 2]) -> Event {
        let event = self.nodes.len() as Event;
        let open = parents.into_iter().find(|&parent| parent != NOTHING && !self.nodes[parent as usize].is_continued);
        let chain = open.map_or(event, |parent| {
            self.nodes[parent as usize].is_continued = true;
            self.chain(parent)
        });
        self.nodes.push(Node { parents, chain, is_continued: false });
        event
    }

    /// An event that is, or happens after, each of `a` and `b`, and after nothing else. It is new only if it has to be.
    pub fn join(&mut self, a: Event, b: Event) -> Event {
        if a == NOTHING || b == NOTHING || self.chain(a) == self.chain(b) {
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
        let chain = self.chain(earlier);
        if chain == self.chain(later) {
            return true;
        }
        if self.search.from != later {
            self.search = Search { from: later, ..Search::default() };
            self.reach(later);
        }
        while self.search.latest.get(&chain).is_none_or(|&latest| latest < earlier) {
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
        let latest = self.search.latest.entry(self.chain(event)).or_default();
        *latest = event.max(*latest);
        self.search.unexplored.push(event);
    }
}
