//! Builds a syntax tree as the parser reads tokens. Positions are indices of tokens.

use super::{Kind, Node, Pragmas, Recovery, SyntaxError, SyntaxTree};
use crate::preprocess::Preprocessed;

pub struct Builder<'a> {
    tree: SyntaxTree<'a>,
    /// The nodes that have begun and not ended, outermost first.
    open: Vec<OpenNode>,
    /// The children so far of every open node. They move into the tree together when their parent is closed.
    pending: Vec<Node>,
}

struct OpenNode {
    kind: Kind,
    start: u32,
    /// An index in `pending`.
    first_child: usize,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Preprocessed) -> Self {
        // Real programs have a little less than one node for each token.
        let nodes = Vec::with_capacity(source.tokens.len());
        let tree = SyntaxTree { source, nodes, errors: Vec::new(), pragmas: Vec::new() };
        Self { tree, open: Vec::new(), pending: Vec::new() }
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
        let (first_child, child_count) = (self.tree.nodes.len() as u32, (self.pending.len() - from) as u32);
        self.tree.nodes.extend_from_slice(&self.pending[from..]);
        self.pending.truncate(from);
        self.pending.push(Node { kind, start, end: position as u32, first_child, child_count });
    }

    /// Adds a node that has no children.
    pub fn leaf(&mut self, kind: Kind, start: usize, end: usize) {
        self.pending.push(Node { kind, start: start as u32, end: end as u32, first_child: 0, child_count: 0 });
    }

    pub fn error(&mut self, error: SyntaxError, position: usize) {
        // Once the parser has stopped, any further failure is a consequence of the error that stopped it.
        if self.tree.errors.last().is_none_or(|last| last.recovery != Recovery::Stopped) {
            self.tree.errors.push(error);
        }
        self.leaf(Kind::Error(self.error_count() as u16 - 1), position, position);
    }

    pub fn error_count(&self) -> usize {
        self.tree.errors.len()
    }

    /// The pragmas now in force.
    pub fn pragmas(&self) -> Pragmas {
        self.tree.pragmas.last().map_or(Pragmas::DEFAULT, |&(_, pragmas)| pragmas)
    }

    pub fn set_pragmas(&mut self, pragmas: Pragmas, position: usize) {
        self.tree.pragmas.push((position as u32, pragmas));
    }

    /// The root must have been closed.
    pub fn finish(mut self) -> SyntaxTree<'a> {
        self.tree.nodes.extend_from_slice(&self.pending);
        self.tree
    }
}
