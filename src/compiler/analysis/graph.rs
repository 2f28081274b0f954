//! A directed graph of numbered nodes, for facts that spread along dependencies.

const END: u32 = u32::MAX;

#[derive(Clone)]
pub struct Graph {
    /// Each node's latest edge.
    heads: Vec<u32>,
    /// An edge's destination, and the edge before it from the same node.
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

    /// For each node that a root reaches, the node before it on the way. A root is its own.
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
