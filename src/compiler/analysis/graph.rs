//! A directed graph of numbered nodes, for finding all that some roots reach. Each node's edges are a linked list
//! within one vector.

/// Ends a list of edges.
const END: u32 = u32::MAX;

#[derive(Clone)]
pub struct Graph {
    /// By node, the index in `edges` of the node's latest edge.
    heads: Vec<u32>,
    /// Each edge's destination, and the index of the previous edge from the same node.
    edges: Vec<(u32, u32)>,
    roots: Vec<u32>,
}

impl Graph {
    pub fn new(node_count: usize) -> Self {
        Self { heads: vec![END; node_count], edges: Vec::new(), roots: Vec::new() }
    }

    pub fn add_node(&mut self) -> u32 {
        self.heads.push(END);
        self.heads.len() as u32 - 1
    }

    pub fn add_edge(&mut self, from: u32, to: u32) {
        self.edges.push((to, self.heads[from as usize]));
        self.heads[from as usize] = self.edges.len() as u32 - 1;
    }

    pub fn add_root(&mut self, node: u32) {
        self.roots.push(node);
    }

    /// By node: `None` if no root reaches it, or else the node that it was reached from. A root is reached from itself.
    pub fn spread(mut self) -> Vec<Option<u32>> {
        let mut causes = vec![None; self.heads.len()];
        self.roots.iter().for_each(|&root| causes[root as usize] = Some(root));
        while let Some(node) = self.roots.pop() {
            let mut edge = self.heads[node as usize];
            while let Some(&(to, earlier)) = self.edges.get(edge as usize) {
                if causes[to as usize].is_none() {
                    causes[to as usize] = Some(node);
                    self.roots.push(to);
                }
                edge = earlier;
            }
        }
        causes
    }
}
