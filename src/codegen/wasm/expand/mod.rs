//! Builds the [`Graph`] of a program from its IR.

mod effects;
mod halves;

use rustc_hash::FxHashMap;

use super::StoreOf;
use super::graph::{Action, Binding, Graph, Join, JoinId, Node, Region, Root, Source, Value, ValueId, ValueIds};
use crate::conventions::is_same_for_launch;
use crate::program::{self, Frame, Program, Register, StepIndex, WaitSet};
use clscope_compiler::ir::{self, BinaryOp, Definition, Jump, Op, Remark, Type};

/// A larger kernel would take too long to compile in one slice.
const MAX_NODES: usize = 60_000;
/// Regions and calls together.
const MAX_DEPTH: usize = 200;

/// `None` for a kernel that only the interpreter runs.
pub fn expand(program: &Program, store_of: StoreOf, has_meetings: bool) -> Option<Graph> {
    let mut this = Expansion {
        program,
        store_of,
        has_meetings,
        graph: Graph::default(),
        region: None,
        depth: 0,
        step: 0,
        calls: 0,
        meeting: None,
    };
    let kernel = program.module.kernels[0].function;
    let parameters = program.module.function(kernel).body.parameters.iter();
    let mut arguments = ValueIds::new();
    for (&parameter, &register) in parameters.zip(&program.parameters) {
        arguments.push(this.value(program.module.function(kernel).ty(parameter), Source::Register(register)));
    }
    this.call(kernel, &arguments, Vec::new())?;
    Some(this.graph)
}

struct Expansion<'a> {
    program: &'a Program,
    store_of: StoreOf<'a>,
    has_meetings: bool,
    graph: Graph,
    depth: usize,
    /// These three are those of the next node.
    region: Option<usize>,
    step: StepIndex,
    calls: usize,
    /// The step and the operands of a `Remark::Meeting`. It waits for its warp function, so that one end of a run serves both.
    meeting: Option<(StepIndex, ValueIds)>,
}

/// One expansion of a function.
struct Instance<'a> {
    function: &'a ir::Function,
    frame: &'a Frame,
    values: Vec<Option<ValueId>>,
    joins: FxHashMap<Jump, JoinId>,
    instructions_seen: usize,
}

impl Expansion<'_> {
    fn value(&mut self, ty: Type, source: Source) -> ValueId {
        let id = self.graph.values.len();
        let root = match source {
            Source::Register(register) if ty.is_pointer() => Root::Known(id, (self.store_of)(register)),
            Source::Node | Source::Join => Root::Unreached,
            _ => Root::Any,
        };
        let defined = if source == Source::Prelude { self.graph.prelude.len() } else { self.graph.nodes.len() };
        let (stride, usual_stride) = (Some(0), None);
        self.graph.values.push(Value {
            ty,
            source,
            defined,
            last_use: 0,
            stride,
            usual_stride,
            root,
            is_deferred: false,
        });
        id
    }

    fn values(&mut self, types: &[Type], source: Source) -> ValueIds {
        types.iter().map(|&ty| self.value(ty, source)).collect()
    }

    fn used(&mut self, instance: &mut Instance, values: &[ir::Value]) -> ValueIds {
        let look_up = |&value: &ir::Value| {
            *instance.values[value.index()].get_or_insert_with(|| {
                let source = match instance.function.definition(value) {
                    Definition::Constant(bits) => Source::Constant(bits),
                    Definition::Variable(_) | Definition::Global(_) => {
                        Source::Register(instance.frame.registers[value.index()])
                    }
                    Definition::Undefined | Definition::Computed => Source::Constant(0),
                };
                self.value(instance.function.ty(value), source)
            })
        };
        values.iter().map(look_up).collect()
    }

    fn bind(&mut self, instance: &mut Instance, values: &[ir::Value], ids: &[ValueId]) {
        for (value, &id) in values.iter().zip(ids) {
            instance.values[value.index()] = Some(id);
            let (register, nodes) = (instance.frame.registers[value.index()], self.graph.nodes.len()..usize::MAX);
            self.graph.bindings.push(Binding { value: id, register, nodes });
        }
    }

    fn node(&self, action: Action, operands: &[ValueId], results: &[ValueId]) -> Node {
        let Self { step, calls, region, .. } = *self;
        let (operands, results) = (ValueIds::from_slice(operands), ValueIds::from_slice(results));
        Node { action, operands, results, step, calls, region: region.unwrap_or(0), block_end: usize::MAX }
    }

    fn push(&mut self, action: Action, operands: &[ValueId], results: &[ValueId]) {
        if let Action::Resume(join) | Action::Repeat(join) = action {
            self.graph.joins[join].resumed = self.graph.nodes.len();
        }
        self.graph.nodes.push(self.node(action, operands, results));
    }

    fn add(&mut self, action: Action, operands: &[ValueId], types: &[Type]) -> ValueIds {
        let results = self.values(types, Source::Node);
        self.push(action, operands, &results);
        results
    }

    fn compute(&mut self, op: Op, operands: &[ValueId], ty: Type) -> ValueId {
        if let Some(result) = self.on_halves(&op, operands, ty) {
            return result;
        }
        let is_fixed = match op {
            Op::WorkItem(query, _) => is_same_for_launch(query),
            _ => !ty.is_pointer() && operands.iter().all(|&it| self.graph.values[it].is_fixed_for_launch()),
        };
        if !is_fixed {
            return self.add(Action::Compute(op), operands, &[ty])[0];
        }
        let result = self.value(ty, Source::Prelude);
        self.graph.prelude.push(self.node(Action::Compute(op), operands, &[result]));
        result
    }

    fn join(&mut self, wait_set: WaitSet, types: &[Type], registers: &[Register]) -> JoinId {
        let (values, registers) = (self.values(types, Source::Join), registers.into());
        let (region, opened) = (self.region.unwrap_or(0), self.graph.nodes.len());
        let (resumed, arrivals, is_divergent, is_bypassed) = (0, 0, false, false);
        self.graph.joins.push(Join {
            wait_set,
            values,
            registers,
            region,
            opened,
            resumed,
            arrivals,
            is_divergent,
            is_bypassed,
        });
        self.graph.joins.len() - 1
    }

    /// The join that a jump leads to, where lanes bring what become `values`.
    fn destination(&mut self, instance: &mut Instance, jump: Jump, values: &[ir::Value]) -> JoinId {
        let types: Vec<Type> = values.iter().map(|&it| instance.function.ty(it)).collect();
        let registers: Vec<Register> = values.iter().map(|it| instance.frame.registers[it.index()]).collect();
        let join = self.join(instance.frame.destinations[&jump].wait_set, &types, &registers);
        instance.joins.insert(jump, join);
        join
    }

    /// The next join is the region's exit.
    fn begin_region(&mut self, selector: Option<ValueId>) {
        let (parent, exit) = (self.region.replace(self.graph.regions.len()), self.graph.joins.len());
        self.graph.regions.push(Region { parent, selector, exit, repeat: None });
    }

    fn end_region(&mut self, exit: JoinId) -> ValueIds {
        self.push(Action::Resume(exit), &[], &[]);
        self.region = self.graph.regions[self.graph.joins[exit].region].parent;
        self.graph.joins[exit].values.clone()
    }

    fn call(&mut self, callee: ir::FunctionId, arguments: &[ValueId], calls: Vec<StepIndex>) -> Option<ValueIds> {
        let program = self.program;
        let (function, frame) = (program.module.function(callee), &program.frames[callee.index()]);
        let (values, joins) = (vec![None; function.value_count()], FxHashMap::default());
        let mut instance = Instance { function, frame, values, joins, instructions_seen: 0 };
        let caller = std::mem::replace(&mut self.calls, self.graph.call_stacks.len());
        self.graph.call_stacks.push(calls);
        self.begin_region(None);
        let exit = self.join(frame.destinations[&Jump::Return].wait_set, &function.results, &frame.results);
        instance.joins.insert(Jump::Return, exit);
        self.push(Action::Open(exit..exit + 1), &[], &[]);
        self.block(&mut instance, &function.body, arguments)?;
        self.calls = caller;
        Some(self.end_region(exit))
    }

    fn block(&mut self, instance: &mut Instance, block: &ir::Block, parameters: &[ValueId]) -> Option<()> {
        let (first_node, first_binding) = (self.graph.nodes.len(), self.graph.bindings.len());
        self.depth += 1;
        self.bind(instance, &block.parameters, parameters);
        for instruction in &block.instructions {
            if self.depth > MAX_DEPTH || self.graph.nodes.len() + self.graph.prelude.len() > MAX_NODES {
                return None;
            }
            let results = self.instruction(instance, instruction)?;
            self.bind(instance, &instruction.results, &results);
        }
        self.depth -= 1;
        self.announce_meeting();
        let jump = if block.exit.jump == Jump::Unreachable { Jump::Return } else { block.exit.jump };
        let values = self.used(instance, &block.exit.values);
        self.leave(instance.joins[&jump], &values);
        let end = self.graph.nodes.len();
        self.graph.nodes[first_node..].iter_mut().for_each(|node| node.block_end = node.block_end.min(end));
        self.graph.bindings[first_binding..].iter_mut().for_each(|it| it.nodes.end = it.nodes.end.min(end));
        Some(())
    }

    fn leave(&mut self, join: JoinId, values: &[ValueId]) {
        let mut region = self.region;
        self.graph.joins[join].arrivals += 1;
        while let Some(index) = region {
            let Region { parent, exit, repeat, .. } = self.graph.regions[index];
            self.graph.joins[join].arrivals += usize::from(repeat.is_some_and(|repeat| repeat != join));
            if index == self.graph.joins[join].region {
                break;
            }
            self.graph.joins[exit].is_bypassed = true;
            region = parent;
        }
        self.push(Action::Leave(join), values, &[]);
    }

    fn instruction(&mut self, instance: &mut Instance, instruction: &ir::Instruction) -> Option<ValueIds> {
        let (op, steps) = (&instruction.op, &self.program.steps);
        let first_step = instance.frame.first_steps[instance.instructions_seen];
        instance.instructions_seen += 1;
        self.step = (first_step..).find(|&it| !matches!(steps[it as usize].action, program::Action::Move))?;
        let operands = self.used(instance, &instruction.operands);
        let types: Vec<Type> = instruction.results.iter().map(|&it| instance.function.ty(it)).collect();
        let step = &steps[self.step as usize];
        if !op.is_pure() && !matches!(op, Op::Collective(..)) {
            self.announce_meeting();
        }
        Some(match *op {
            _ if op.label().is_some() => self.region(instance, instruction, &operands)?,
            Op::Call(callee) => {
                self.call(callee, &operands, [&self.graph.call_stacks[self.calls][..], &[self.step]].concat())?
            }
            Op::MultiplyAdd => {
                let product = self.compute(Op::Binary(BinaryOp::FMul), &operands[..2], types[0]);
                ValueIds::from_slice(&[self.compute(Op::Binary(BinaryOp::FAdd), &[product, operands[2]], types[0])])
            }
            Op::Load(_) | Op::UniformLoad => self.load(op, &operands, &types),
            Op::Store(_) => self.store(op, operands),
            Op::Copy { .. } | Op::Zero { .. } => self.add(Action::Access(op.clone()), &operands, &[]),
            Op::Atomic(atomic, _) if ![step.operand_type, step.result_type].contains(&Type::F16) => {
                self.atomic(op, atomic, operands, &types, step.is_result_used)
            }
            Op::Barrier { .. } if !self.has_meetings => ValueIds::new(),
            Op::Fence(..) | Op::Declare => ValueIds::new(),
            Op::Atomic(..) | Op::Barrier { .. } | Op::Collective(..) | Op::Printf(_) => {
                self.interpret(&operands, &types)
            }
            Op::Remark { remark: Remark::Meeting, .. } => {
                self.meeting = Some((self.step, self.copies(&operands)));
                ValueIds::new()
            }
            // These need the interpreter's count of steps, or its state of every group.
            Op::Remark { .. } | Op::Opaque(_) => return None,
            _ => ValueIds::from_slice(&[self.compute(op.clone(), &operands, types[0])]),
        })
    }

    fn region(&mut self, instance: &mut Instance, region: &ir::Instruction, operands: &[ValueId]) -> Option<ValueIds> {
        let (label, first) = (region.op.label()?, &region.blocks[0]);
        let branches = matches!(region.op, Op::If(_) | Op::Switch { .. });
        self.begin_region(branches.then(|| operands[0]));
        let exit = self.destination(instance, Jump::Break(label), &region.results);
        let program = self.program;
        if branches && let program::Action::Branch { first_wait_set, .. } = program.steps[self.step as usize].action {
            (first_wait_set..).zip(&region.blocks[1..]).for_each(|(wait_set, _)| _ = self.join(wait_set, &[], &[]));
        }
        self.push(Action::Open(exit..self.graph.joins.len()), &[], &[]);
        if branches {
            self.push(Action::Branch(region.op.clone(), exit + 1), operands, &[]);
        }
        if region.op.is_loop() {
            let types: Vec<Type> = first.parameters.iter().map(|&it| instance.function.ty(it)).collect();
            let parameters = self.values(&types, Source::Join);
            self.push(Action::Enter, operands, &parameters);
            let repeat = self.destination(instance, Jump::Continue(label), &first.parameters);
            self.graph.regions[self.region?].repeat = Some(repeat);
            self.push(Action::Head(repeat), &[], &[]);
            self.block(instance, first, &parameters)?;
            self.push(Action::Repeat(repeat), &self.graph.joins[repeat].values.clone(), &parameters);
        } else {
            self.block(instance, first, &[])?;
        }
        for (arm, block) in (exit + 1..).zip(&region.blocks[1..]) {
            self.push(Action::Resume(arm), &[], &[]);
            self.block(instance, block, &[])?;
        }
        Some(self.end_region(exit))
    }
}
