//! Which node stands for each local variable's value, as control flow splits and joins.
//!
//! Every assignment is logged, so that a branch costs only as much as it changes. A loop gets a node for a variable's
//! value at the start of a pass only when something asks for it.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Node, Role};

#[derive(Default)]
pub struct Values {
    /// By local.
    current: Vec<Current>,
    /// Each local that was assigned, with what it had before. A local is logged once between two marks.
    log: Vec<(u32, Current)>,
    /// The marks of the joins that are still to come.
    marks: Vec<usize>,
    /// For each enclosing loop, its first node, and its nodes for values at the start of a pass.
    loops: Vec<(Node, FxHashMap<u32, Node>)>,
}

#[derive(Clone, Copy, Default)]
struct Current {
    node: Node,
    /// The length of the log just after this local's last entry.
    logged: usize,
}

/// A point that several paths lead to.
pub struct Join {
    /// The length of the log where those paths split.
    mark: usize,
    paths: u32,
    /// For each local that some path changes: its node here, how many paths change it, and the last of those.
    changed: FxHashMap<u32, (Node, u32, u32)>,
}

impl Values {
    pub fn new(locals: usize) -> Self {
        Self { current: vec![Current::default(); locals], ..Self::default() }
    }

    /// `node` must be newer than the innermost loop.
    pub fn set(&mut self, local: u32, node: Node) {
        let current = &mut self.current[local as usize];
        if current.logged <= self.marks.last().copied().unwrap_or(0) {
            self.log.push((local, *current));
            current.logged = self.log.len();
        }
        current.node = node;
    }

    /// For a `let`, which is the same on every path that sees it.
    pub fn set_once(&mut self, local: u32, node: Node) {
        self.current[local as usize].node = node;
    }

    pub fn get(&mut self, local: u32, graph: &mut Graph) -> Node {
        let assigned = self.current[local as usize].node;
        self.loops.iter_mut().filter(|(first, _)| assigned < *first).fold(assigned, |outer, (_, at_start)| {
            *at_start.entry(local).or_insert_with(|| graph.node(Role::Plain, &[outer]))
        })
    }

    /// Each must be followed by a [`Self::resume`], the latest first.
    pub fn split(&mut self) -> Join {
        self.marks.push(self.log.len());
        Join { mark: self.log.len(), paths: 0, changed: FxHashMap::default() }
    }

    /// The present path leads to `join`.
    pub fn arrive(&self, join: &mut Join, graph: &mut Graph) {
        join.paths += 1;
        for &(local, _) in &self.log[join.mark..] {
            let (node, paths, last) = join.changed.entry(local).or_insert_with(|| (graph.node(Role::Plain, &[]), 0, 0));
            if *last != join.paths {
                (*paths, *last) = (*paths + 1, join.paths);
                graph.edge(*node, self.current[local as usize].node);
            }
        }
    }

    /// Returns to where the paths to `join` split.
    fn undo(&mut self, join: &Join) {
        self.log.drain(join.mark..).rev().for_each(|(local, before)| self.current[local as usize] = before);
    }

    /// Goes on from `join`.
    pub fn resume(&mut self, join: Join, graph: &mut Graph) {
        self.undo(&join);
        self.marks.pop();
        for (local, (node, paths, _)) in join.changed {
            if paths < join.paths {
                let unchanged = self.get(local, graph);
                graph.edge(node, unchanged);
            }
            self.set(local, node);
        }
    }

    pub fn enter_loop(&mut self, graph: &Graph) {
        self.loops.push((graph.roles.len() as Node, FxHashMap::default()));
    }

    /// Ends a pass of the loop, which starts another if it `repeats`, and goes on from `exit`.
    pub fn leave_loop(&mut self, mut exit: Join, repeats: bool, graph: &mut Graph) {
        let mut back = Join { mark: exit.mark, paths: 0, changed: FxHashMap::default() };
        if repeats {
            self.arrive(&mut back, graph);
        }
        self.undo(&exit);
        for (local, (at_end, ..)) in back.changed {
            let at_start = self.get(local, graph);
            graph.edge(at_start, at_end);
            // A later pass may leave before it changes this one again.
            exit.changed.entry(local).or_insert_with(|| (graph.node(Role::Plain, &[]), 0, 0));
        }
        self.resume(exit, graph);
        self.loops.pop();
    }
}
