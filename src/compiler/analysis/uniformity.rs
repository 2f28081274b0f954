//! Finds which values and branches can differ between work-items.
//!
//! A value is *uniform* if all the work-items that compute it together get the same result. Otherwise it *varies*. A
//! region *diverges* if work-items that enter it together can take different ways through it.
//!
//! - The caller says which instructions vary by themselves, such as `get_local_id`. Parameters are uniform, as a
//!   kernel's are.
//! - A result varies if an operand does.
//! - A region diverges if its condition varies, or if a jump to it leaves a divergent region on the way.
//! - The results of a divergent region vary.
//!
//! Each of these rules is an edge in a graph, so what varies is what the graph's roots reach.

use super::Graph;
use crate::ir::*;
use crate::source::Span;

/// Says whether an instruction's results can vary even when its operands do not.
pub type Varies<'a> = &'a dyn Fn(&Function, &Instruction) -> bool;

pub struct Uniformity {
    nodes: Nodes,
    /// By node, the node that made it vary, or `None` if it is uniform.
    causes: Vec<Option<u32>>,
    region_spans: Vec<Span>,
}

/// Numbers the graph's nodes. Each stands for a statement that may hold. The first are "this value varies", by value;
/// the methods give the others.
#[derive(Clone, Copy)]
struct Nodes {
    values: u32,
    labels: u32,
}

impl Nodes {
    /// The region's condition varies.
    fn branch(self, label: Label) -> u32 {
        self.values + label.0
    }

    /// Work-items leave the region at different times.
    fn region(self, label: Label) -> u32 {
        self.values + self.labels + label.0
    }

    /// Work-items start the loop's next iteration from different places.
    fn repeat(self, label: Label) -> u32 {
        self.values + 2 * self.labels + label.0
    }

    /// Some work-items return before others.
    fn early_return(self) -> u32 {
        self.values + 3 * self.labels
    }
}

impl Uniformity {
    pub fn of(function: &Function, varies: Varies) -> Self {
        let nodes = Nodes { values: function.value_count() as u32, labels: function.label_count() as u32 };
        let mut walk = Walk {
            function,
            varies,
            nodes,
            graph: Graph::new(nodes.early_return() as usize + 1),
            regions: Vec::new(),
            region_spans: vec![Span::NONE; function.label_count()],
        };
        walk.block(&function.body);
        Self { nodes, causes: walk.graph.spread(), region_spans: walk.region_spans }
    }

    fn holds(&self, node: u32) -> bool {
        self.causes[node as usize].is_some()
    }

    /// A value that was made after the analysis counts as uniform, so only constants and addresses may be.
    pub fn is_uniform(&self, value: Value) -> bool {
        value.0 >= self.nodes.values || !self.holds(value.0)
    }

    /// Whether the region's own condition varies.
    pub fn branch_diverges(&self, label: Label) -> bool {
        self.holds(self.nodes.branch(label))
    }

    /// Whether work-items that enter the region together can take different ways through it.
    pub fn region_diverges(&self, label: Label) -> bool {
        self.holds(self.nodes.region(label))
    }

    /// Each instruction that passes `test` and that only some work-items may reach, with the span of the branch to
    /// blame.
    pub fn in_divergent_control(&self, function: &Function, test: &dyn Fn(&Op) -> bool) -> Vec<(Span, Span)> {
        let mut found = Vec::new();
        self.search(&function.body, &mut Divergence::default(), test, &mut found);
        found
    }

    fn search(
        &self,
        block: &Block,
        divergence: &mut Divergence,
        test: &dyn Fn(&Op) -> bool,
        found: &mut Vec<(Span, Span)>,
    ) {
        for instruction in &block.instructions {
            if test(&instruction.op)
                && let Some(node) = divergence.enclosing.or(divergence.returned)
            {
                found.push((instruction.span, self.blame(node)));
            }
            let Some(label) = instruction.op.label() else { continue };
            let returns = self.holds(self.nodes.early_return()) && instruction.any_jump(&|jump| jump == Jump::Return);
            let outer = divergence.enclosing;
            if self.region_diverges(label) {
                divergence.enclosing.get_or_insert(self.nodes.region(label));
            }
            // In a loop, a return also affects the instructions before it, in the next iteration.
            if returns && instruction.op.is_loop() {
                divergence.returned = Some(self.nodes.early_return());
            }
            instruction.blocks.iter().for_each(|inner| self.search(inner, divergence, test, found));
            divergence.enclosing = outer;
            if returns {
                divergence.returned = Some(self.nodes.early_return());
            }
        }
    }

    /// Follows a divergent node back to the branch that it started at.
    fn blame(&self, mut node: u32) -> Span {
        let branches = self.nodes.values..self.nodes.values + self.nodes.labels;
        while !branches.contains(&node) {
            match self.causes[node as usize] {
                Some(cause) if cause != node => node = cause,
                _ => return Span::NONE,
            }
        }
        self.region_spans[(node - branches.start) as usize]
    }
}

/// Why only some work-items may reach the current instruction, as nodes of the graph.
#[derive(Default)]
struct Divergence {
    /// The outermost enclosing region that diverges.
    enclosing: Option<u32>,
    /// Set once some work-items may have returned.
    returned: Option<u32>,
}

/// Builds the graph.
struct Walk<'a> {
    function: &'a Function,
    varies: Varies<'a>,
    nodes: Nodes,
    graph: Graph,
    regions: Vec<(Label, &'a Instruction)>,
    region_spans: Vec<Span>,
}

impl<'a> Walk<'a> {
    fn block(&mut self, block: &'a Block) {
        for instruction in &block.instructions {
            if (self.varies)(self.function, instruction) {
                instruction.results.iter().for_each(|result| self.graph.add_root(result.0));
            }
            match instruction.op.label() {
                Some(label) => self.region(label, instruction),
                None => instruction.operands.iter().for_each(|operand| self.spread(operand.0, &instruction.results)),
            }
        }
        self.exit(&block.exit);
    }

    /// `values` vary if the node `from` holds.
    fn spread(&mut self, from: u32, values: &[Value]) {
        values.iter().for_each(|value| self.graph.add_edge(from, value.0));
    }

    /// Each of `to` varies if its counterpart in `from` does.
    fn flow(&mut self, from: &[Value], to: &[Value]) {
        from.iter().zip(to).for_each(|(from, to)| self.graph.add_edge(from.0, to.0));
    }

    fn region(&mut self, label: Label, instruction: &'a Instruction) {
        let nodes = self.nodes;
        self.region_spans[label.index()] = instruction.span;
        self.spread(nodes.region(label), &instruction.results);
        if instruction.op.is_loop() {
            self.flow(&instruction.operands, &instruction.blocks[0].parameters);
            self.spread(nodes.repeat(label), &instruction.blocks[0].parameters);
            self.graph.add_edge(nodes.repeat(label), nodes.region(label));
        } else if let Some(condition) = instruction.operands.first() {
            self.graph.add_edge(condition.0, nodes.branch(label));
            self.graph.add_edge(nodes.branch(label), nodes.region(label));
        }
        self.regions.push((label, instruction));
        instruction.blocks.iter().for_each(|block| self.block(block));
        self.regions.pop();
    }

    fn exit(&mut self, exit: &Exit) {
        let position = self.regions.iter().rposition(|&(label, _)| Some(label) == exit.jump.region());
        let target = match (exit.jump, position.map(|position| self.regions[position].1)) {
            (Jump::Break(label), Some(region)) => {
                self.flow(&exit.values, &region.results);
                self.nodes.region(label)
            }
            (Jump::Continue(label), Some(region)) => {
                self.flow(&exit.values, &region.blocks[0].parameters);
                self.nodes.repeat(label)
            }
            (Jump::Return, _) => self.nodes.early_return(),
            _ => return,
        };
        for &(crossed, _) in &self.regions[position.map_or(0, |position| position + 1)..] {
            self.graph.add_edge(self.nodes.region(crossed), target);
        }
    }
}

/// What varies within a work-group on a real device. There, all work-items that load from one address of shared memory
/// get the same value.
pub fn varies_in_hardware(function: &Function, instruction: &Instruction) -> bool {
    use WorkItemQuery::*;
    match &instruction.op {
        Op::WorkItem(query, _) => {
            matches!(query, GlobalId | LocalId | LocalLinearId | SubGroupId | SubGroupLocalId | SubGroupSize)
        }
        Op::Load(_) | Op::Atomic(AtomicOp::Load, _) => {
            matches!(function.ty(instruction.operands[0]), Type::Pointer(AddressSpace::Private | AddressSpace::Generic))
        }
        Op::Collective(Scope::WorkGroup, Collective::Reduce(_) | Collective::Shuffle) => false,
        Op::Atomic(..) | Op::Collective(..) | Op::Call(_) | Op::Opaque(_) => true,
        _ => false,
    }
}

/// What Tint cannot prove uniform once the function is WGSL. It takes a load to be uniform only if the memory is
/// read-only.
pub fn varies_in_wgsl(function: &Function, instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Load(_) => function.ty(instruction.operands[0]) != Type::Pointer(AddressSpace::Constant),
        Op::Builtin(_) => !instruction.op.is_pure(),
        Op::Atomic(..) | Op::Collective(..) | Op::Printf(_) => true,
        _ => varies_in_hardware(function, instruction),
    }
}
