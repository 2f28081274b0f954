//! Flattens the IR into a [`Program`], and gives each value a register for as long as it lives.
//!
//! A function's registers lie above those of all that it calls, so a call saves nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::{Variable, *};
use clscope_compiler::analysis::call_order;
use clscope_compiler::cuda::{CLOCK, GRID_BARRIER};
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::*;
use clscope_compiler::source::Span;

pub fn lower(mut module: Module) -> Result<Program, Diagnostic> {
    let kernel = module.kernels[0].function;
    let order = call_order(&module, [kernel]);
    if let Some(error) = order.recursion {
        return Err(error);
    }
    let functions = std::mem::take(&mut module.functions);
    let mut program = Program {
        module,
        frames: Vec::new(),
        steps: Vec::new(),
        entry: 0,
        constants: Vec::new(),
        parameters: RegisterList::new(),
        variables: Vec::new(),
        register_count: 0,
        wait_set_count: 0,
    };
    let mut constants = FxHashMap::default();
    let mut fixed = Vec::new();
    for &id in &order.functions {
        refuse_unsupported(&functions[id.index()])?;
        fixed.push(fixed_values(&functions[id.index()], &mut program, &mut constants));
    }
    let mut frames = vec![Frame::default(); functions.len()];
    for (&id, fixed) in order.functions.iter().zip(fixed) {
        frames[id.index()] = Lowering::function(&functions[id.index()], fixed, &frames, &mut program);
    }
    let Frame { entry, ref parameters, top, .. } = frames[kernel.index()];
    program.module.functions = functions;
    Ok(Program { entry, parameters: parameters.clone(), register_count: top, frames, ..program })
}

fn refuse_unsupported(function: &Function) -> Result<(), Diagnostic> {
    let mut error = None;
    function.body.visit(&mut |instruction| {
        if let Op::Opaque(what) = &instruction.op
            && ![CLOCK, GRID_BARRIER].contains(&&**what)
        {
            error
                .get_or_insert_with(|| Diagnostic::error(instruction.span, format!("the simulator cannot run {what}")));
        }
    });
    error.map_or(Ok(()), Err)
}

/// The registers of the values that no instruction of a function defines: its constants and the addresses of its
/// variables.
struct Fixed {
    /// By value.
    registers: Vec<Register>,
    /// The part of [`Program::variables`] that belongs to the function.
    variables: Range<u32>,
    /// For each of the function's variables that stay in memory, its index in [`Program::variables`].
    positions: FxHashMap<VariableId, u32>,
}

fn fixed_values(function: &Function, program: &mut Program, known: &mut FxHashMap<Constant, Register>) -> Fixed {
    let mut registers = vec![Register::MAX; function.value_count()];
    let (first_variable, mut positions) = (program.variables.len() as u32, FxHashMap::default());
    let escaping = escaping_variables(function);
    function.body.visit_uses(&mut |value| {
        let constant = match function.definition(value) {
            _ if registers[value.index()] != Register::MAX => return,
            Definition::Computed => return,
            Definition::Constant(bits) => Constant::Bits(bits),
            Definition::Undefined => Constant::Bits(0),
            Definition::Global(id) => Constant::Global(id.index()),
            Definition::Variable(id) => {
                positions.insert(id, program.variables.len() as u32);
                program.variables.push(Variable {
                    declaration: function.variables[id.index()].clone(),
                    register: program.constants.len() as Register,
                    escapes: escaping.contains(&id),
                });
                Constant::Variable(program.variables.len() - 1)
            }
        };
        registers[value.index()] = *known.entry(constant).or_insert_with(|| {
            program.constants.push(constant);
            program.constants.len() as Register - 1
        });
    });
    Fixed { registers, variables: first_variable..program.variables.len() as u32, positions }
}

/// The variables whose addresses are used for anything but an access.
fn escaping_variables(function: &Function) -> FxHashSet<VariableId> {
    let variable_of = |value| match function.definition(Value(value)) {
        Definition::Variable(variable) => Some(variable),
        _ => None,
    };
    let mut points_into: Vec<_> = (0..function.value_count() as u32).map(variable_of).collect();
    let mut escaping = FxHashSet::default();
    function.body.visit(&mut |Instruction { op, operands, results, .. }| {
        let passed_on = match op {
            Op::Offset { .. } => return points_into[results[0].index()] = points_into[operands[0].index()],
            Op::Load(_) | Op::Copy { .. } | Op::Zero { .. } | Op::Declare => return,
            Op::Store(_) => &operands[1..],
            _ => &operands[..],
        };
        escaping.extend(passed_on.iter().filter_map(|value| points_into[value.index()]));
    });
    function.body.visit_blocks(&mut |block| {
        escaping.extend(block.exit.values.iter().filter_map(|value| points_into[value.index()]));
    });
    escaping
}

/// The variables whose lifetimes begin or end with a block, and not with the call.
fn block_variables(function: &Function) -> Vec<VariableId> {
    let (mut variables, mut seen) = (Vec::new(), FxHashSet::default());
    function.body.visit(&mut |instruction| {
        if let Op::Remark { remark: Remark::Begin(variable) | Remark::Expire(variable), .. } = instruction.op {
            variables.extend(seen.insert(variable).then_some(variable));
        }
    });
    variables
}

/// Numbers the instructions and the exits of blocks in order, and sets `last` to the number of each value's last use.
fn last_uses(block: &Block, position: &mut u32, last: &mut [u32]) {
    for instruction in &block.instructions {
        *position += 1;
        instruction.operands.iter().for_each(|operand| last[operand.index()] = *position);
        instruction.blocks.iter().for_each(|inner| last_uses(inner, position, last));
    }
    *position += 1;
    block.exit.values.iter().for_each(|value| last[value.index()] = *position);
}

struct Lowering<'a> {
    function: &'a Function,
    frames: &'a [Frame],
    program: &'a mut Program,
    registers: Vec<Register>,
    positions: FxHashMap<VariableId, u32>,
    block_variables: Vec<VariableId>,
    last_use: Vec<u32>,
    position: u32,
    free: Vec<Register>,
    top: Register,
    destinations: FxHashMap<Jump, Destination>,
    first_steps: Vec<StepIndex>,
}

impl Lowering<'_> {
    fn function(function: &Function, fixed: Fixed, frames: &[Frame], program: &mut Program) -> Frame {
        let Fixed { registers, variables, positions } = fixed;
        let mut top = program.constants.len() as Register;
        function.body.visit(&mut |instruction| {
            if let Op::Call(callee) = instruction.op {
                top = top.max(frames[callee.index()].top);
            }
        });
        let mut last_use = vec![0; function.value_count()];
        last_uses(&function.body, &mut 0, &mut last_use);
        let (entry, free, destinations) = (program.steps.len() as StepIndex, Vec::new(), FxHashMap::default());
        let mut this = Lowering {
            function,
            frames,
            program,
            registers,
            positions,
            block_variables: block_variables(function),
            last_use,
            position: 0,
            free,
            top,
            destinations,
            first_steps: Vec::new(),
        };
        let parameters = this.define(&function.body.parameters);
        let results: RegisterList = function.results.iter().map(|_| this.allocate()).collect();
        let wait_set = this.destination(Jump::Return, &results);
        this.block(&function.body, entry);
        this.push(Action::Resume(wait_set), &[], &[], Span::NONE).when_idle = this.here() + 1;
        this.push(Action::Return { variables: variables.clone() }, &[], &results, function.span);
        let Lowering { top, registers, destinations, first_steps, .. } = this;
        Frame { entry, parameters, results, variables, top, registers, destinations, first_steps }
    }

    fn here(&self) -> StepIndex {
        self.program.steps.len() as StepIndex
    }

    fn allocate(&mut self) -> Register {
        self.free.pop().unwrap_or_else(|| {
            self.top += 1;
            self.top - 1
        })
    }

    fn define(&mut self, values: &[Value]) -> RegisterList {
        values.iter().for_each(|value| self.registers[value.index()] = self.allocate());
        self.registers_of(values)
    }

    fn registers_of(&self, values: &[Value]) -> RegisterList {
        values.iter().map(|value| self.registers[value.index()]).collect()
    }

    fn new_wait_sets(&mut self, count: usize) -> WaitSet {
        self.program.wait_set_count += count as WaitSet;
        self.program.wait_set_count - count as WaitSet
    }

    fn destination(&mut self, jump: Jump, registers: &[Register]) -> WaitSet {
        let wait_set = self.new_wait_sets(1);
        self.destinations.insert(jump, Destination { wait_set, registers: registers.into() });
        wait_set
    }

    fn push(&mut self, action: Action, operands: &[Register], results: &[Register], span: Span) -> &mut Step {
        let (operands, results, when_idle) = (operands.into(), results.into(), StepIndex::MAX);
        let (operand_type, result_type, is_result_used) = (Type::I64, Type::I64, false);
        let is_plain = match &action {
            Action::Operation(op) => op.is_pure(),
            _ => matches!(action, Action::Move | Action::Branch { .. } | Action::Wait(_) | Action::Resume(_)),
        };
        let step =
            Step { action, operands, results, operand_type, result_type, is_result_used, is_plain, span, when_idle };
        self.program.steps.push(step);
        self.program.steps.last_mut().expect("it was just pushed")
    }

    fn control(&mut self, action: Action) {
        self.push(action, &[], &[], Span::NONE);
    }

    /// Moves registers as if all at once, going through spare registers where a source would be overwritten before it
    /// is read.
    fn copy(&mut self, from: &[Register], to: &[Register]) {
        let (from, to): (RegisterList, RegisterList) =
            from.iter().zip(to).filter(|(from, to)| from != to).map(|(from, to)| (*from, *to)).unzip();
        let written: FxHashMap<Register, usize> = to.iter().copied().zip(0..).collect();
        if from.iter().enumerate().any(|(index, source)| written.get(source).is_some_and(|&at| at < index)) {
            let spare: RegisterList = from.iter().map(|_| self.allocate()).collect();
            self.push(Action::Move, &from, &spare, Span::NONE);
            self.push(Action::Move, &spare, &to, Span::NONE);
            self.free.extend(spare);
        } else if !from.is_empty() {
            self.push(Action::Move, &from, &to, Span::NONE);
        }
    }

    /// Lowers a block. Its exit parks every lane, so a step from `start` on that leaves no lane active can skip to the
    /// block's end.
    fn block(&mut self, block: &Block, start: StepIndex) {
        let mut live = BinaryHeap::new();
        for instruction in &block.instructions {
            self.position += 1;
            self.first_steps.push(self.here());
            self.instruction(instruction);
            live.extend(
                instruction.results.iter().map(|v| Reverse((self.last_use[v.index()], self.registers[v.index()]))),
            );
            while let Some(&Reverse((_, register))) = live.peek().filter(|Reverse((last, _))| *last <= self.position) {
                self.free.push(register);
                live.pop();
            }
        }
        self.position += 1;
        // A faulty kernel may reach `Unreachable`. Such lanes return from the function.
        let jump = if block.exit.jump == Jump::Unreachable { Jump::Return } else { block.exit.jump };
        let Destination { wait_set, registers } = self.destinations[&jump].clone();
        self.copy(&self.registers_of(&block.exit.values), &registers);
        self.control(Action::Wait(wait_set));
        self.free.extend(live.into_iter().map(|Reverse((_, register))| register));
        let end = self.here();
        self.program.steps[start as usize..].iter_mut().for_each(|step| step.when_idle = step.when_idle.min(end));
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let (operands, results) = (self.registers_of(&instruction.operands), self.define(&instruction.results));
        if let Some(label) = instruction.op.label() {
            let after = self.destination(Jump::Break(label), &results);
            self.region(instruction, label, &operands);
            self.control(Action::Resume(after));
        } else if let Op::Call(callee) = instruction.op {
            let frame = &self.frames[callee.index()];
            self.copy(&operands, &frame.parameters);
            self.push(
                Action::Call { entry: frame.entry, variables: frame.variables.clone() },
                &[],
                &[],
                instruction.span,
            );
            self.copy(&frame.results, &results);
        } else if let Op::Remark { remark: Remark::Begin(variable), .. } = instruction.op {
            self.lifetime(variable, LifetimeEvent::Begins);
        } else if let Op::Remark { remark: Remark::Expire(variable), .. } = instruction.op {
            self.lifetime(variable, LifetimeEvent::Ends);
        } else if let Op::Remark { remark: Remark::InScope(in_scope), .. } = &instruction.op {
            let in_scope: FxHashSet<_> = in_scope.iter().collect();
            for variable in self.block_variables.clone() {
                let is_alive = in_scope.contains(&variable);
                self.lifetime(variable, if is_alive { LifetimeEvent::Resumes } else { LifetimeEvent::Ends });
            }
        } else if instruction.op == Op::Declare {
            if let Definition::Variable(variable) = self.function.definition(instruction.operands[0]) {
                self.lifetime(variable, LifetimeEvent::Begins);
            }
        } else {
            let [operand_type, result_type] = [instruction.operands.last(), instruction.results.first()]
                .map(|value| value.map_or(Type::I32, |&value| self.function.ty(value)));
            let is_result_used = instruction.results.iter().any(|result| self.last_use[result.index()] != 0);
            let step = self.push(Action::Operation(instruction.op.clone()), &operands, &results, instruction.span);
            (step.operand_type, step.result_type, step.is_result_used) = (operand_type, result_type, is_result_used);
        }
    }

    fn lifetime(&mut self, id: VariableId, event: LifetimeEvent) {
        if let Some(&variable) = self.positions.get(&id) {
            self.control(Action::Lifetime { variable, event });
        }
    }

    fn region(&mut self, region: &Instruction, label: Label, operands: &[Register]) {
        let first = &region.blocks[0];
        match region.op {
            Op::Scope(_) => self.block(first, self.here()),
            Op::Loop { .. } => {
                let parameters = self.define(&first.parameters);
                self.copy(operands, &parameters);
                let (wait_set, start) = (self.destination(Jump::Continue(label), &parameters), self.here());
                self.block(first, start);
                self.push(Action::Repeat { wait_set, start }, &[], &[], region.span).when_idle = self.here() + 1;
                self.free.extend(parameters);
            }
            _ => {
                let first_wait_set = self.new_wait_sets(region.blocks.len() - 1);
                self.push(Action::Branch { op: region.op.clone(), first_wait_set }, operands, &[], region.span);
                self.block(first, self.here() - 1);
                for (wait_set, block) in (first_wait_set..).zip(&region.blocks[1..]) {
                    self.control(Action::Resume(wait_set));
                    self.block(block, self.here() - 1);
                }
            }
        }
    }
}
