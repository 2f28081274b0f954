//! Cuts a [`Graph`] into the stages that a group goes through together.
//!
//! A *run* of nodes is compiled to one function, which takes each quad through all of them before the next quad starts.
//! That gives the results of lockstep as long as no lane can see the difference. So a run ends before an access to a
//! store that it has written, and before a write to a store that it has read. A barrier needs nothing more.

use std::ops::Range;

use super::analyze::is_private;
use super::graph::{Action, Graph, NodeIndex, Root, ValueId};
use crate::conventions::LOCAL;
use crate::program::WaitSet;
use clscope_compiler::ir::{AddressSpace, Op, Type};

/// An engine's time to optimise a function grows faster than its size.
const MAX_RUN_NODES: usize = 1000;

#[derive(Clone, Copy)]
pub enum Stage {
    /// The index of a [`Run`].
    Run(usize),
    Interpret(NodeIndex),
    /// The next run starts with an atomic that may be spinning.
    Poll(NodeIndex),
    EnterLoop,
    /// Goes to the stage `exit` if no lane is active. Otherwise it takes `shortcut`, or goes on into the loop's body.
    Head {
        wait_set: WaitSet,
        exit: usize,
        shortcut: Option<Shortcut>,
    },
    /// Goes back to this stage, a `Head`.
    Repeat(usize),
}

/// A run that takes a quad through many iterations of an innermost loop.
#[derive(Clone, Copy)]
pub struct Shortcut {
    pub run: usize,
    /// Whether the loop writes what other lanes could see. The run then serves only while one quad is left.
    pub needs_one_quad: bool,
}

pub struct Run {
    pub nodes: Range<NodeIndex>,
    pub is_loop: bool,
}

#[derive(Default)]
pub struct Stages {
    pub stages: Vec<Stage>,
    pub runs: Vec<Run>,
    /// The first node that is in no stage yet.
    start: NodeIndex,
    /// A bit for each store that the nodes since then access.
    reads: u64,
    writes: u64,
}

/// A bit for each store, but the private one, that a pointer may point into.
fn stores_of(graph: &Graph, pointer: ValueId) -> u64 {
    match (graph.values[pointer].root, graph.values[pointer].ty) {
        _ if is_private(graph, pointer) => 0,
        (Root::Known(_, store), _) => 1 << store.min(63),
        (_, Type::Pointer(AddressSpace::Local)) => 1 << LOCAL,
        (_, Type::Pointer(AddressSpace::Generic)) => u64::MAX,
        _ => !(1 << LOCAL),
    }
}

impl Stages {
    pub fn of(graph: &Graph) -> Self {
        let (mut this, mut heads) = (Self::default(), Vec::new());
        for (index, node) in graph.nodes.iter().enumerate() {
            match &node.action {
                action @ (Action::Interpret | Action::Poll) => {
                    this.end_run(index);
                    let stage = if let Action::Poll = action { Stage::Poll } else { Stage::Interpret };
                    this.stages.push(stage(index));
                    this.start += 1;
                }
                Action::Head(_) => {
                    this.end_run(index);
                    this.stages.extend([Stage::EnterLoop; 2]);
                    heads.push(this.stages.len() - 1);
                }
                &Action::Repeat(join) => {
                    let (join, head) = (&graph.joins[join], heads.pop().expect("a loop has a head"));
                    this.end_loop(head, join.opened..index + 1, join.wait_set);
                }
                Action::Access(op) => {
                    let stores = |position: usize| stores_of(graph, node.operands[position]);
                    let (reads, writes) = match op {
                        Op::Load(_) | Op::UniformLoad => (stores(0), 0),
                        Op::Copy { .. } => (stores(1), stores(0)),
                        _ => (0, stores(0)),
                    };
                    let conflicts = (reads | writes) & this.writes != 0 || writes & this.reads != 0;
                    if conflicts || index - this.start >= MAX_RUN_NODES {
                        this.end_run(index);
                    }
                    (this.reads, this.writes) = (this.reads | reads, this.writes | writes);
                }
                _ if index - this.start >= MAX_RUN_NODES => this.end_run(index),
                _ => {}
            }
        }
        this.end_run(graph.nodes.len());
        this
    }

    fn end_run(&mut self, end: NodeIndex) {
        if self.start < end {
            self.stages.push(Stage::Run(self.runs.len()));
            self.runs.push(Run { nodes: self.start..end, is_loop: false });
        }
        (self.start, self.reads, self.writes) = (end, 0, 0);
    }

    /// `head` is the place that was left for the loop's `Head`.
    fn end_loop(&mut self, head: usize, nodes: Range<NodeIndex>, wait_set: WaitSet) {
        let needs_one_quad = self.start != nodes.start || self.writes != 0;
        if !needs_one_quad {
            self.start = nodes.end;
        }
        self.end_run(nodes.end);
        let is_innermost = self.stages[head + 1..].iter().all(|stage| matches!(stage, Stage::Run(_)));
        let shortcut = (!needs_one_quad || is_innermost && nodes.len() <= MAX_RUN_NODES).then(|| {
            self.runs.push(Run { nodes, is_loop: true });
            Shortcut { run: self.runs.len() - 1, needs_one_quad }
        });
        self.stages.push(Stage::Repeat(head));
        self.stages[head] = Stage::Head { wait_set, exit: self.stages.len(), shortcut };
    }
}
