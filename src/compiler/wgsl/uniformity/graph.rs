//! One function's uniformity graph. An edge from A to B says that A is uniform only if B is.

use crate::pages::Pages;
use crate::source::Span;
use crate::wgsl::tree::{ExprId, LocalId};

pub type Node = u32;

/// Among which invocations something must be the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Workgroup,
    Subgroup,
}

pub const SCOPES: [Scope; 2] = [Scope::Workgroup, Scope::Subgroup];

/// What a node is, for an explanation.
#[derive(Clone, Copy)]
pub enum Role {
    Plain,
    /// Control flow that this condition decides.
    Condition(ExprId),
    /// Control flow after a statement that some invocations may have left early.
    After,
    /// The value that a local gets here.
    Assigned(LocalId, Span),
    /// Something that may differ between invocations, by its index in the function's sources.
    Source(u32),
}

const END: u32 = u32::MAX;

#[derive(Default)]
pub struct Graph {
    pub roles: Pages<Role>,
    /// By node, its latest edge out and its latest edge in.
    heads: Pages<[u32; 2]>,
    /// Each has, for the lists out and in, the node at its far end and the list's next edge.
    edges: Pages<[(Node, u32); 2]>,
}

impl Graph {
    pub fn node(&mut self, role: Role, needs: &[Node]) -> Node {
        let node = self.roles.len() as Node;
        self.roles.push(role);
        self.heads.push([END; 2]);
        needs.iter().for_each(|&needed| self.edge(node, needed));
        node
    }

    pub fn edge(&mut self, from: Node, to: Node) {
        let edge = self.edges.len() as u32;
        let out = std::mem::replace(&mut self.heads[from as usize][0], edge);
        let into = std::mem::replace(&mut self.heads[to as usize][1], edge);
        self.edges.push([(to, out), (from, into)]);
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// A search that has reached nothing yet.
    pub fn search(&self, is_backwards: bool) -> Search<'_> {
        Search { graph: self, direction: is_backwards.into(), came_from: vec![END; self.roles.len()] }
    }
}

pub struct Search<'a> {
    graph: &'a Graph,
    direction: usize,
    came_from: Vec<Node>,
}

impl Search<'_> {
    /// Spreads from `starts`, nearest first, and gives the nodes that no earlier call reached.
    pub fn spread(&mut self, starts: &[Node]) -> Vec<Node> {
        let mut reached: Vec<_> = starts.iter().copied().filter(|&start| !self.has(start)).collect();
        reached.iter().for_each(|&start| self.came_from[start as usize] = start);
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            let mut edge = self.graph.heads[node as usize][self.direction];
            while edge != END {
                let far;
                (far, edge) = self.graph.edges[edge as usize][self.direction];
                if !self.has(far) {
                    self.came_from[far as usize] = node;
                    reached.push(far);
                }
            }
            next += 1;
        }
        reached
    }

    pub fn has(&self, node: Node) -> bool {
        self.came_from[node as usize] != END
    }

    /// The nodes from `node`, which has been reached, back to where the search started.
    pub fn way_back(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |&node| Some(self.came_from[node as usize]).filter(|&from| from != node))
    }

    /// The roles on the way back from `node`.
    pub fn trail(&self, node: Node) -> Vec<Role> {
        self.way_back(node).map(|node| self.graph.roles[node as usize]).collect()
    }
}
