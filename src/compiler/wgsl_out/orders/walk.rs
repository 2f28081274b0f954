//! Builds a [`Survey`] in one walk over the kernel.

use super::survey::{Access, AccessKind, Fence, ProgramPoint, Survey};
use crate::analysis::Graph;
use crate::ir::*;
use crate::wgsl_out::memory::points_to::{Analysis, Pointers};
use crate::wgsl_out::rewrite::definitions;

/// How many values back an operand is traced.
const MAX_TRACED: usize = 256;

pub fn survey(module: &Module) -> Survey {
    let kernel = module.kernels[0].function;
    let (function, analysis) = (module.function(kernel), Analysis::of(module));
    let mut dependences = Graph::new(function.value_count() + module.globals.len());
    let mut is_used = vec![false; function.value_count()];
    function.body.visit_uses(&mut |value| is_used[value.index()] = true);
    let start = dependences.add_node();
    let mut walk = Walk {
        module,
        function,
        pointers: &analysis.functions[kernel.index()],
        definitions: definitions(function),
        sources: (0..function.value_count() as u32).map(Value).collect(),
        is_used,
        point: ProgramPoint { position: 0, outermost_loop: None, phase: 0 },
        regions: Vec::new(),
        survey: Survey { accesses: Vec::new(), fences: Vec::new(), phases: vec![0], dependences },
    };
    walk.block(&function.body, start);
    let mut survey = walk.survey;
    // The load that starts a retry loop belongs to it.
    let retried: Vec<Value> =
        survey.accesses.iter().filter(|it| it.kind == AccessKind::Retry).map(|it| it.pointer).collect();
    for access in survey.accesses.iter_mut().filter(|it| !it.writes && retried.contains(&it.pointer)) {
        access.kind = AccessKind::Retry;
    }
    survey
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    pointers: &'a Pointers,
    definitions: Vec<Option<&'a Instruction>>,
    /// Indexed by value: the first value of a loop's parameter, and any other value itself.
    sources: Vec<Value>,
    is_used: Vec<bool>,
    point: ProgramPoint,
    /// The enclosing regions. Each has a node that depends on all that decides whether the code after it runs.
    regions: Vec<(&'a Instruction, u32)>,
    survey: Survey,
}

impl<'a> Walk<'a> {
    fn link(&mut self, from: impl IntoIterator<Item = u32>, to: u32) {
        from.into_iter().for_each(|from| self.survey.dependences.add_edge(from, to));
    }

    /// Adds a node that depends on `node` and on the values.
    fn node_after(&mut self, node: u32, values: &[Value]) -> u32 {
        let new = self.survey.dependences.add_node();
        self.link(values.iter().map(|value| value.0).chain([node]), new);
        new
    }

    /// `control` is a node that depends on all that decides whether the block runs.
    fn block(&mut self, block: &'a Block, mut control: u32) {
        for instruction in &block.instructions {
            self.point.position += 1;
            match instruction.op.label() {
                Some(_) => control = self.region(instruction, control),
                None => self.operation(instruction, control),
            }
        }
        let Exit { jump, ref values } = block.exit;
        let target = self.regions.iter().rposition(|(region, _)| region.op.label() == jump.region());
        // Whether the block runs decides whether the code after each region that it leaves early does.
        let first_left = target.map_or(0, |index| index + usize::from(!self.regions[index].0.op.is_loop()));
        for index in first_left..self.regions.len() {
            self.link([control], self.regions[index].1);
        }
        let Some((region, _)) = target.map(|index| self.regions[index]) else { return };
        let is_break = matches!(jump, Jump::Break(_));
        let receivers = if is_break { &region.results } else { &region.blocks[0].parameters };
        for (receiver, value) in receivers.iter().zip(values) {
            self.link(is_break.then_some(control).into_iter().chain([value.0]), receiver.0);
        }
    }

    /// Returns the control node for the code after the region.
    fn region(&mut self, region: &'a Instruction, control: u32) -> u32 {
        let (before, after) = (self.point, self.node_after(control, &[]));
        let mut inside = after;
        if region.op.is_loop() {
            self.point.outermost_loop = before.outermost_loop.or(Some(before.position));
            for (parameter, &first) in region.blocks[0].parameters.iter().zip(&region.operands) {
                self.sources[parameter.index()] = first;
                self.link([first.0], parameter.0);
            }
        } else {
            inside = self.node_after(control, &region.operands);
        }
        self.regions.push((region, after));
        region.blocks.iter().for_each(|block| self.block(block, inside));
        self.regions.pop();
        self.point.outermost_loop = before.outermost_loop;
        // A loop goes round again, and a branch may skip its barriers.
        if !matches!(region.op, Op::Scope(_)) {
            let last = self.survey.phase(self.point.phase);
            self.survey.phases[last] = self.survey.phase(before.phase);
        }
        after
    }

    fn operation(&mut self, instruction: &'a Instruction, control: u32) {
        let Instruction { op, operands, results, span, .. } = instruction;
        results.iter().for_each(|result| self.link(operands.iter().map(|operand| operand.0), result.0));
        let plain = |access: MemoryAccess| if access.volatile { AccessKind::Volatile } else { AccessKind::Plain };
        let mut access = |pointer: usize, kind, [reads, writes]: [bool; 2]| {
            self.access(instruction, operands[pointer], kind, reads, writes, control);
        };
        match *op {
            Op::Load(how) => access(0, plain(how), [true, false]),
            Op::Store(how) => access(0, plain(how), [false, true]),
            Op::Zero { .. } => access(0, AccessKind::Plain, [false, true]),
            Op::Copy { .. } => {
                access(1, AccessKind::Plain, [true, false]);
                access(0, AccessKind::Plain, [false, true]);
            }
            Op::Atomic(op, _) => {
                // Adding nothing is how OpenCL 1.2 loads.
                let only_loads = matches!(op, AtomicOp::Update(BinaryOp::Add | BinaryOp::Or | BinaryOp::UMax))
                    && self.function.as_constant(operands[1]) == Some(0);
                let kind = match op {
                    AtomicOp::Update(_) if !only_loads => AccessKind::Update,
                    AtomicOp::CompareExchange if self.is_retry(operands[1], operands[2]) => AccessKind::Retry,
                    _ => AccessKind::Atomic,
                };
                let (reads, writes) = (op != AtomicOp::Store, op != AtomicOp::Load && !only_loads);
                self.access(instruction, operands[0], kind, reads, writes, control);
            }
            Op::Fence(flags, Consistency { order, .. }) => {
                self.survey.fences.push(Fence { point: self.point, flags, order, span: *span });
            }
            Op::Barrier { .. } => {
                self.point.phase = self.survey.phases.len();
                self.survey.phases.push(self.point.phase);
            }
            _ => {}
        }
    }

    fn access(
        &mut self,
        instruction: &Instruction,
        pointer: Value,
        kind: AccessKind,
        reads: bool,
        writes: bool,
        control: u32,
    ) {
        let mut roots = self.pointers.get(self.function, pointer).roots;
        let (node, result_node) = (self.node_after(control, &[pointer]), self.survey.dependences.add_node());
        instruction.results.iter().for_each(|result| self.link([result_node], result.0));
        let space = |root: &GlobalId| self.module.global(*root).space;
        // A work-item can tell its group what it has found, through local memory.
        for root in roots.iter().filter(|root| space(root) != AddressSpace::Global) {
            let contents = (self.function.value_count() + root.index()) as u32;
            let stored = instruction.operands.iter().map(|operand| operand.0).chain([node]);
            self.link(stored.filter(|_| writes), contents);
            self.link(reads.then_some(contents), result_node);
        }
        let module = self.module;
        roots.retain(|root| matches!(module.global(*root).space, AddressSpace::Global | AddressSpace::Local));
        if roots.is_empty() {
            return;
        }
        let is_global_id = |it: &Instruction| matches!(it.op, Op::WorkItem(WorkItemQuery::GlobalId, _));
        let keeps_ids_apart = |op: &Op| {
            matches!(op, Op::Offset { .. } | Op::Convert(_) | Op::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::Shl))
        };
        let comes_from_id = |value: Value| self.definitions[value.index()].is_some_and(is_global_id);
        self.survey.accesses.push(Access {
            point: self.point,
            result_node,
            node,
            order: if let Op::Atomic(_, consistency) = instruction.op {
                consistency.order
            } else {
                MemoryOrder::Relaxed
            },
            is_local: roots.iter().all(|&root| module.global(root).space == AddressSpace::Local),
            pointer,
            roots,
            kind,
            reads,
            writes,
            is_used: instruction.results.iter().any(|result| self.is_used[result.index()]),
            is_per_work_item: self.traces_to(pointer, keeps_ids_apart, comes_from_id),
            span: instruction.span,
        });
    }

    /// Whether a compare-and-exchange computes its new value from the expected one.
    fn is_retry(&self, mut expected: Value, new: Value) -> bool {
        while let Some(Instruction { op: Op::Convert(_), operands, .. }) = self.definitions[expected.index()] {
            expected = operands[0];
        }
        self.function.as_constant(expected).is_none() && self.traces_to(new, |_| true, |value| value == expected)
    }

    /// Whether a value is computed from a wanted one, through operations that `pass`.
    fn traces_to(&self, value: Value, pass: impl Fn(&Op) -> bool, is_wanted: impl Fn(Value) -> bool) -> bool {
        let (mut values, mut next) = (vec![value], 0);
        while let Some(&value) = values.get(next).filter(|_| next < MAX_TRACED) {
            if is_wanted(value) {
                return true;
            }
            match self.definitions[value.index()] {
                Some(instruction) if pass(&instruction.op) => values.extend(&instruction.operands),
                _ => values.extend(Some(self.sources[value.index()]).filter(|&source| source != value)),
            }
            next += 1;
        }
        false
    }
}
