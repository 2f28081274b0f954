//! Builds a syntax tree as the parser reads tokens. Positions are indices of tokens.

use super::{Kind, Node, Pragmas, Recovery, Shared, SyntaxError, SyntaxTree};
use crate::preprocess::{Preprocessed, Token};

/// The nodes with which a run of statements becomes a part. They are few in tests, so that short programs have parts.
const PART_NODES: usize = if cfg!(debug_assertions) { 512 } else { 1 << 14 };

#[derive(Default)]
pub struct Builder {
    makes_parts: bool,
    nodes: Vec<Node>,
    shared: Shared,
    /// The nodes that have begun and not ended, outermost first.
    open: Vec<OpenNode>,
    /// The children so far of every open node. They move into the tree together when their parent is closed.
    pending: Vec<Node>,
}

/// Where a run of statements starts in `nodes` and in `pending`.
pub struct Run(usize, usize);

struct OpenNode {
    kind: Kind,
    start: u32,
    /// An index in `pending`.
    first_child: usize,
}

impl Builder {
    pub fn new(token_count: usize, makes_parts: bool) -> Self {
        // Real programs have a little less than one node for each token.
        Self { makes_parts, nodes: Vec::with_capacity(token_count.min(2 * PART_NODES)), ..Self::default() }
    }

    pub fn open(&mut self, kind: Kind, position: usize) {
        self.open.push(OpenNode { kind, start: position as u32, first_child: self.pending.len() });
    }

    /// Opens a node whose first child is the node that was last completed, such as a left operand.
    pub fn open_around_last(&mut self, kind: Kind) {
        self.open_around_last_from(kind, self.pending[self.pending.len() - 1].start as usize);
    }

    /// The same, for a node that starts before that child.
    pub fn open_around_last_from(&mut self, kind: Kind, position: usize) {
        self.open.push(OpenNode { kind, start: position as u32, first_child: self.pending.len() - 1 });
    }

    /// The kind of the innermost open node. The parser may change it once it has read more.
    pub fn open_kind(&mut self) -> &mut Kind {
        &mut self.open.last_mut().expect("the root is open").kind
    }

    /// The number of open nodes.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn close(&mut self, position: usize) {
        let OpenNode { kind, start, first_child: from } = self.open.pop().expect("a node is open");
        let (first_child, child_count) = (self.nodes.len() as u32, (self.pending.len() - from) as u32);
        // For a few nodes, wasm's bulk copy is slower than this.
        for index in from..self.pending.len() {
            self.nodes.push(self.pending.as_slice()[index]);
        }
        self.pending.truncate(from);
        self.pending.push(Node { kind, start, end: position as u32, first_child, child_count });
    }

    /// Adds a node that has no children.
    pub fn leaf(&mut self, kind: Kind, start: usize, end: usize) {
        self.pending.push(Node { kind, start: start as u32, end: end as u32, first_child: 0, child_count: 0 });
    }

    pub fn error(&mut self, error: SyntaxError, position: usize) {
        // Once the parser has stopped, any further failure is a consequence of the error that stopped it.
        if self.shared.errors.last().is_none_or(|last| last.recovery != Recovery::Stopped) {
            self.shared.errors.push(error);
        }
        self.leaf(Kind::Error(self.error_count() as u16 - 1), position, position);
    }

    pub fn error_count(&self) -> usize {
        self.shared.errors.len()
    }

    /// The pragmas now in force.
    pub fn pragmas(&self) -> Pragmas {
        self.shared.pragmas.last().map_or(Pragmas::DEFAULT, |&(_, pragmas)| pragmas)
    }

    pub fn set_pragmas(&mut self, pragmas: Pragmas, position: usize) {
        self.shared.pragmas.push((position as u32, pragmas));
    }

    pub fn begin_run(&self) -> Run {
        Run(self.nodes.len(), self.pending.len())
    }

    /// Called after each item of a block. If the run has become long, makes it a part and begins another.
    pub fn extend_run(&mut self, run: &mut Run, position: usize) {
        let Run(first_node, first_item) = *run;
        if !self.makes_parts || self.nodes.len() - first_node < PART_NODES {
            return;
        }
        let start = self.pending[first_item].start;
        self.open.push(OpenNode { kind: Kind::Block, start, first_child: first_item });
        self.close(position);
        self.nodes.extend(self.pending.pop());
        let mut part = self.nodes.split_off(first_node);
        for node in &mut part {
            node.first_child = node.first_child.saturating_sub(first_node as u32);
        }
        self.leaf(Kind::Part(self.shared.parts.len() as u16), start as usize, position);
        self.shared.parts.push(part.into());
        *run = self.begin_run();
    }

    /// The root must have been closed.
    pub fn finish<'a>(mut self, source: &'a Preprocessed, tokens: &'a [Token]) -> SyntaxTree<'a> {
        self.nodes.extend(self.pending.pop());
        self.nodes.shrink_to_fit();
        SyntaxTree { source, tokens, nodes: self.nodes, shared: self.shared.into() }
    }
}
