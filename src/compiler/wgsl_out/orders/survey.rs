//! A kernel's accesses to shared memory and its fences: their order, and what depends on what.

use smallvec::SmallVec;

use crate::analysis::Graph;
use crate::ir::*;
use crate::source::Span;
use crate::wgsl_out::memory::points_to::{Analysis, Pointers};
use crate::wgsl_out::rewrite::definitions;

/// How many values back an operand is traced.
const MAX_TRACED: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Plain,
    Volatile,
    /// An atomic that loads, stores or swaps.
    Atomic,
    /// An atomic sum, minimum or the like.
    Update,
    /// A part of an update that is written as a compare-and-exchange in a loop.
    Retry,
}

#[derive(Clone, Copy)]
struct Place {
    position: u32,
    /// The position of the outermost loop around it.
    nest: Option<u32>,
    /// Counts barriers.
    phase: usize,
}

pub struct Access {
    place: Place,
    /// Its node in the graph of dependences, which leads to its results.
    result_node: u32,
    /// The node that its address and the conditions around it lead to.
    node: u32,
    order: MemoryOrder,
    is_local: bool,
    pub pointer: Value,
    pub roots: SmallVec<[GlobalId; 2]>,
    pub manner: Manner,
    pub reads: bool,
    pub writes: bool,
    /// Something uses the value that it reads.
    pub is_used: bool,
    /// Its index is a sum of multiples that includes the global id.
    pub is_per_work_item: bool,
    pub span: Span,
}

struct Fence {
    place: Place,
    flags: FenceFlags,
    order: MemoryOrder,
    span: Span,
}

pub struct Survey {
    pub accesses: Vec<Access>,
    fences: Vec<Fence>,
    /// Phases that run on into each other with no barrier, as a loop's last and first do, lead to the same entry.
    phases: Vec<usize>,
    /// Its first nodes are the values, then come the globals' contents.
    dependences: Graph,
}

/// By node.
pub struct Dependents(Vec<Option<u32>>);

impl Dependents {
    pub fn has(&self, access: &Access) -> bool {
        self.0[access.node as usize].is_some()
    }

    pub fn has_address_of(&self, access: &Access) -> bool {
        self.0[access.pointer.index()].is_some()
    }
}

impl Place {
    fn shares_loop_with(self, other: Place) -> bool {
        self.nest.is_some() && self.nest == other.nest
    }

    fn is_between(self, first: Place, second: Place) -> bool {
        let (is_after, is_before) = (first.position < self.position, self.position < second.position);
        match first.position < second.position {
            true => is_after && is_before,
            false => self.shares_loop_with(first) && (is_after || is_before),
        }
    }
}

impl Access {
    /// Whether one work-item can make this access and later the other.
    pub fn precedes(&self, other: &Access) -> bool {
        self.place.position < other.place.position || self.place.shares_loop_with(other.place)
    }

    pub fn counts(&self) -> bool {
        matches!(self.manner, Manner::Update | Manner::Retry)
    }
}

impl Survey {
    pub fn of(module: &Module) -> Self {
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
            place: Place { position: 0, nest: None, phase: 0 },
            regions: Vec::new(),
            survey: Survey { accesses: Vec::new(), fences: Vec::new(), phases: vec![0], dependences },
        };
        walk.block(&function.body, start);
        let mut survey = walk.survey;
        let retried: Vec<Value> =
            survey.accesses.iter().filter(|it| it.manner == Manner::Retry).map(|it| it.pointer).collect();
        for access in survey.accesses.iter_mut().filter(|it| !it.writes && retried.contains(&it.pointer)) {
            access.manner = Manner::Retry;
        }
        survey
    }

    fn phase(&self, mut phase: usize) -> usize {
        while self.phases[phase] != phase {
            phase = self.phases[phase];
        }
        phase
    }

    /// Barriers order all of local memory, so its accesses can only be reordered within a phase.
    pub fn local_phase(&self, access: &Access) -> Option<usize> {
        access.is_local.then(|| self.phase(access.place.phase))
    }

    /// Whether two work-items may make these accesses to one place, with no barrier between.
    pub fn may_meet(&self, a: &Access, b: &Access) -> bool {
        a.roots.iter().any(|root| b.roots.contains(root)) && self.local_phase(a) == self.local_phase(b)
    }

    pub fn dependents_of(&self, access: &Access) -> Dependents {
        let mut graph = self.dependences.clone();
        graph.add_root(access.result_node);
        Dependents(graph.spread())
    }

    /// A fence between two accesses that covers the memory of `data`.
    fn fence(&self, [first, second]: [&Access; 2], data: &Access, suits: fn(MemoryOrder) -> bool) -> Option<Span> {
        let covers = |fence: &&Fence| if data.is_local { fence.flags.local } else { fence.flags.global };
        let mut fences = self.fences.iter().filter(covers);
        fences.find(|it| suits(it.order) && it.place.is_between(first.place, second.place)).map(|it| it.span)
    }

    /// What keeps an access before the write of a flag.
    pub fn release(&self, data: &Access, flag: &Access) -> Option<Span> {
        flag.order.releases().then_some(flag.span).or_else(|| self.fence([data, flag], data, MemoryOrder::releases))
    }

    /// What keeps an access after the read of a flag.
    pub fn acquire(&self, flag: &Access, data: &Access) -> Option<Span> {
        flag.order.acquires().then_some(flag.span).or_else(|| self.fence([flag, data], data, MemoryOrder::acquires))
    }

    /// What keeps one atomic before another.
    pub fn order_between(&self, first: &Access, second: &Access) -> Option<Span> {
        let is_sequential = [first, second].iter().all(|it| it.order == MemoryOrder::Sequential);
        (is_sequential.then_some(second.span))
            .or_else(|| self.release(first, second).filter(|_| second.writes))
            .or_else(|| self.acquire(first, second).filter(|_| first.reads))
            .or_else(|| self.fence([first, second], first, |order| order == MemoryOrder::Sequential))
    }
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    pointers: &'a Pointers,
    definitions: Vec<Option<&'a Instruction>>,
    /// For a loop's parameter, its first value. Any other value is its own.
    sources: Vec<Value>,
    is_used: Vec<bool>,
    place: Place,
    /// The open regions, each with the node of all that decides whether what follows it runs.
    regions: Vec<(&'a Instruction, u32)>,
    survey: Survey,
}

impl<'a> Walk<'a> {
    fn link(&mut self, from: impl IntoIterator<Item = u32>, to: u32) {
        from.into_iter().for_each(|from| self.survey.dependences.add_edge(from, to));
    }

    fn node_after(&mut self, node: u32, values: &[Value]) -> u32 {
        let new = self.survey.dependences.add_node();
        self.link(values.iter().map(|value| value.0).chain([node]), new);
        new
    }

    /// `control` is the node of all that decides whether the block runs.
    fn block(&mut self, block: &'a Block, mut control: u32) {
        for instruction in &block.instructions {
            self.place.position += 1;
            match instruction.op.label() {
                Some(_) => control = self.region(instruction, control),
                None => self.operation(instruction, control),
            }
        }
        let Exit { jump, ref values } = block.exit;
        let target = self.regions.iter().rposition(|(region, _)| region.op.label() == jump.region());
        let first_left = target.map_or(0, |index| index + usize::from(!self.regions[index].0.op.is_loop()));
        for index in first_left..self.regions.len() {
            self.link([control], self.regions[index].1);
        }
        let Some((region, _)) = target.map(|index| self.regions[index]) else { return };
        let is_break = matches!(jump, Jump::Break(_));
        for (receiver, value) in
            if is_break { &region.results } else { &region.blocks[0].parameters }.iter().zip(values)
        {
            self.link(is_break.then_some(control).into_iter().chain([value.0]), receiver.0);
        }
    }

    /// Returns the control of what follows.
    fn region(&mut self, region: &'a Instruction, control: u32) -> u32 {
        let (before, after) = (self.place, self.node_after(control, &[]));
        let mut inside = after;
        if region.op.is_loop() {
            self.place.nest = before.nest.or(Some(before.position));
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
        self.place.nest = before.nest;
        // A loop goes round again, and a branch may skip its barriers.
        if !matches!(region.op, Op::Scope(_)) {
            let last = self.survey.phase(self.place.phase);
            self.survey.phases[last] = self.survey.phase(before.phase);
        }
        after
    }

    fn operation(&mut self, instruction: &'a Instruction, control: u32) {
        let Instruction { op, operands, results, span, .. } = instruction;
        results.iter().for_each(|result| self.link(operands.iter().map(|operand| operand.0), result.0));
        let plain = |access: MemoryAccess| if access.volatile { Manner::Volatile } else { Manner::Plain };
        let mut access = |pointer: usize, manner, [reads, writes]: [bool; 2]| {
            self.access(instruction, operands[pointer], manner, reads, writes, control);
        };
        match *op {
            Op::Load(how) => access(0, plain(how), [true, false]),
            Op::Store(how) => access(0, plain(how), [false, true]),
            Op::Zero { .. } => access(0, Manner::Plain, [false, true]),
            Op::Copy { .. } => {
                access(1, Manner::Plain, [true, false]);
                access(0, Manner::Plain, [false, true]);
            }
            Op::Atomic(op, _) => {
                // Adding nothing is how OpenCL 1.2 loads.
                let only_loads = matches!(op, AtomicOp::Update(BinaryOp::Add | BinaryOp::Or | BinaryOp::UMax))
                    && self.function.as_constant(operands[1]) == Some(0);
                let manner = match op {
                    AtomicOp::Update(_) if !only_loads => Manner::Update,
                    AtomicOp::CompareExchange if self.is_retry(operands[1], operands[2]) => Manner::Retry,
                    _ => Manner::Atomic,
                };
                let (reads, writes) = (op != AtomicOp::Store, op != AtomicOp::Load && !only_loads);
                self.access(instruction, operands[0], manner, reads, writes, control);
            }
            Op::Fence(flags, Consistency { order, .. }) => {
                self.survey.fences.push(Fence { place: self.place, flags, order, span: *span });
            }
            Op::Barrier { .. } => {
                self.place.phase = self.survey.phases.len();
                self.survey.phases.push(self.place.phase);
            }
            _ => {}
        }
    }

    fn access(
        &mut self,
        instruction: &Instruction,
        pointer: Value,
        manner: Manner,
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
            place: self.place,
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
            manner,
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
