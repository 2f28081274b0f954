//! Removes what no effect depends on: unused values, loop variables that feed only themselves, empty regions, and
//! stores to variables that nothing reads.
//!
//! It marks and sweeps. The `Marker` builds a graph in which an edge says "needs", and whose roots are what effects and
//! returns use. The `Sweeper` removes all that no root reaches. The graph's nodes are numbered: first the values, then
//! the regions by label, then the stores in the order of the walk.

use crate::analysis::Graph;
use crate::ir::*;

pub fn remove_dead_code(function: &mut Function) {
    let first_region = function.value_count() as u32;
    let first_store = first_region + function.label_count() as u32;
    let mut marker = Marker {
        function,
        first_region,
        graph: Graph::new(first_store as usize),
        bases: (0..first_region).map(Value).collect(),
        regions: Vec::new(),
    };
    marker.block(&function.body);
    let live = marker.graph.spread().into_iter().map(|cause| cause.is_some()).collect();
    let mut sweeper = Sweeper { live, first_region, next_store: first_store, regions: Vec::new() };
    sweeper.block(&mut function.body);
}

fn writes_through_first_operand(op: &Op) -> bool {
    matches!(op, Op::Store(MemoryAccess { volatile: false, .. }) | Op::Copy { .. } | Op::Zero { .. } | Op::Declare)
}

struct Marker<'a> {
    function: &'a Function,
    first_region: u32,
    graph: Graph,
    /// By value: for a pointer, the pointer that it is an offset from, which may be itself.
    bases: Vec<Value>,
    /// The enclosing regions, each with its node.
    regions: Vec<(u32, &'a Instruction)>,
}

impl<'a> Marker<'a> {
    fn block(&mut self, block: &'a Block) {
        block.instructions.iter().for_each(|instruction| self.instruction(instruction));
        let target = self.regions.iter().rfind(|(_, region)| region.op.label() == block.exit.jump.region()).copied();
        match (block.exit.jump, target) {
            (Jump::Return, _) => self.keep(&block.exit.values),
            (jump, Some((node, region))) => {
                let receivers =
                    if matches!(jump, Jump::Break(_)) { &region.results } else { &region.blocks[0].parameters };
                self.pair(receivers, &block.exit.values);
                self.needs(node, &[]);
            }
            _ => {}
        }
    }

    fn instruction(&mut self, instruction: &'a Instruction) {
        let Instruction { op, operands, results, .. } = instruction;
        if let Some(label) = op.label() {
            self.region(label, instruction);
        } else if writes_through_first_operand(op) {
            let store = self.graph.add_node();
            self.needs(store, operands);
            let base = self.bases[operands[0].index()];
            // A store to a variable is needed only if something needed uses the variable's address.
            match self.function.definition(base) {
                Definition::Variable(_) => self.graph.add_edge(base.0, store),
                _ => self.graph.add_root(store),
            }
        } else if op.is_removable() {
            if let Op::Offset { .. } = op {
                self.bases[results[0].index()] = self.bases[operands[0].index()];
            }
            for result in results {
                operands.iter().for_each(|operand| self.graph.add_edge(result.0, operand.0));
            }
        } else {
            self.keep(operands);
        }
    }

    fn region(&mut self, label: Label, instruction: &'a Instruction) {
        let node = self.first_region + label.0;
        instruction.results.iter().for_each(|result| self.graph.add_edge(result.0, node));
        if instruction.op.is_loop() {
            self.pair(&instruction.blocks[0].parameters, &instruction.operands);
            self.needs(node, &[]);
            // C lets a compiler assume that a loop ends, but not one with no way out.
            if !instruction.any_jump(&|jump| jump == Jump::Break(label)) {
                self.graph.add_root(node);
            }
        } else {
            self.needs(node, &instruction.operands);
        }
        self.regions.push((node, instruction));
        instruction.blocks.iter().for_each(|block| self.block(block));
        self.regions.pop();
    }

    /// Each receiver, which is a result or a loop parameter, needs the value that is sent to it.
    fn pair(&mut self, receivers: &[Value], sent: &[Value]) {
        receivers.iter().zip(sent).for_each(|(receiver, value)| self.graph.add_edge(receiver.0, value.0));
    }

    /// `node` needs these values, and the innermost enclosing region.
    fn needs(&mut self, node: u32, values: &[Value]) {
        let region = self.regions.last().map(|&(region, _)| region);
        values.iter().map(|value| value.0).chain(region).for_each(|needed| self.graph.add_edge(node, needed));
    }

    /// Makes roots of these values and of the innermost enclosing region.
    fn keep(&mut self, values: &[Value]) {
        let region = self.regions.last().map(|&(region, _)| region);
        values.iter().map(|value| value.0).chain(region).for_each(|needed| self.graph.add_root(needed));
    }
}

struct Sweeper {
    /// By node.
    live: Vec<bool>,
    first_region: u32,
    next_store: u32,
    /// The enclosing regions, with their results and loop parameters as they were.
    regions: Vec<(Label, Values, Values)>,
}

impl Sweeper {
    fn block(&mut self, block: &mut Block) {
        block.instructions.retain_mut(|instruction| self.instruction(instruction));
        if let Some((_, results, parameters)) = self.regions.iter().rfind(|it| Some(it.0) == block.exit.jump.region()) {
            let receivers = if matches!(block.exit.jump, Jump::Break(_)) { results } else { parameters };
            block.exit.values = self.surviving(&block.exit.values, receivers);
        }
    }

    /// The values whose receivers are live.
    fn surviving(&self, values: &[Value], receivers: &[Value]) -> Values {
        values
            .iter()
            .zip(receivers)
            .filter(|(_, receiver)| self.live[receiver.index()])
            .map(|(&value, _)| value)
            .collect()
    }

    /// Returns whether to keep the instruction.
    fn instruction(&mut self, instruction: &mut Instruction) -> bool {
        if writes_through_first_operand(&instruction.op) {
            self.next_store += 1;
            return self.live[self.next_store as usize - 1];
        }
        let Some(label) = instruction.op.label() else {
            return !instruction.op.is_removable()
                || instruction.results.iter().any(|result| self.live[result.index()]);
        };
        let (results, parameters) = (instruction.results.clone(), instruction.blocks[0].parameters.clone());
        instruction.results = self.surviving(&results, &results);
        if instruction.op.is_loop() {
            instruction.operands = self.surviving(&instruction.operands, &parameters);
            instruction.blocks[0].parameters = self.surviving(&parameters, &parameters);
        }
        self.regions.push((label, results, parameters));
        instruction.blocks.iter_mut().for_each(|block| self.block(block));
        self.regions.pop();
        self.live[(self.first_region + label.0) as usize]
    }
}
