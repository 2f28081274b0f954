//! Turns a function's IR into steps. A value is visible only to the end of its block, so registers are handed out like
//! a stack, and taken back when a block ends.

use super::assembler::{Assembler, Mark, negated};
use super::preserve::is_users;
use super::select::{Choice, Selector, with_values};
use super::usage::Usage;
use super::{Action, Code, Evaluation, Register, Source, Step};
use clscope::compiler::diagnostic::Diagnostic;
use clscope::compiler::ir::*;
use clscope_base::sort::sort_by_key;

/// Each call copies this many constants at most. Any others take a step where they are used.
const MAX_POOLED_CONSTANTS: usize = 512;
/// A return address and a saved frame pointer, which also keep the stack aligned.
const CALL_BYTES: u64 = 16;

/// `globals` has each global's address. If `is_checked`, the user's variables get blocks of their own, so that their
/// bounds are known.
pub fn translate(
    module: &Module,
    functions: &[FunctionId],
    globals: &[u64],
    is_checked: bool,
) -> Result<Code, Diagnostic> {
    let mut code = Code::default();
    code.functions.resize_with(module.functions.len(), Default::default);
    for &id in functions {
        let function = module.function(id);
        let selector = Selector::new(function);
        let translator = Translator {
            function,
            globals,
            usage: Usage::of(function, &selector),
            selector,
            out: Assembler::new(&mut code, Source { span: function.span, is_used: false }),
            registers: vec![None; function.value_count()],
            regions: vec![None; function.label_count()],
            next_register: 0,
            register_count: 0,
            own_variables: 0,
        };
        let translated = translator.function(is_checked);
        if translated.register_count > Register::MAX.into() {
            let message =
                format!("`{}` is too large: it has more than {} values at once", function.name, Register::MAX);
            return Err(Diagnostic::error(function.span, message).with_hint("split it into several functions"));
        }
        code.functions[id.index()] = translated;
    }
    Ok(code)
}

#[derive(Clone, Copy)]
struct Region<'a> {
    instruction: &'a Instruction,
    start: Mark,
    end: Mark,
}

struct Translator<'a> {
    function: &'a Function,
    globals: &'a [u64],
    selector: Selector<'a>,
    usage: Usage,
    out: Assembler<'a>,
    /// By original value.
    registers: Vec<Option<Register>>,
    /// By label.
    regions: Vec<Option<Region<'a>>>,
    next_register: usize,
    register_count: usize,
    own_variables: u32,
}

impl<'a> Translator<'a> {
    fn function(mut self, is_checked: bool) -> super::Function {
        let function = self.function;
        let (mut constants, mut on_stack, mut in_blocks) = (vec![0], Vec::new(), Vec::new());
        self.new_register();
        for value in (0..function.value_count() as u32).map(Value) {
            match function.definition(value) {
                _ if self.usage.counts[value.index()] == 0 => {}
                Definition::Computed => {}
                Definition::Variable(id) => {
                    let variable = &function.variables[id.index()];
                    let has_block = is_checked && is_users(variable);
                    if has_block { &mut in_blocks } else { &mut on_stack }.push((value, variable));
                }
                _ if self.bits(value) == 0 => self.registers[value.index()] = Some(0),
                _ if constants.len() < MAX_POOLED_CONSTANTS => {
                    constants.push(self.bits(value));
                    self.define(value);
                }
                _ => {}
            }
        }
        let (mut stack_offsets, mut stack_bytes) = (Vec::new(), 0u64);
        for (value, variable) in on_stack {
            let offset = stack_bytes.next_multiple_of(variable.align.max(1).into());
            stack_bytes = offset + u64::from(variable.size);
            stack_offsets.push(offset);
            self.define(value);
        }
        function.body.parameters.iter().for_each(|&parameter| _ = self.define(parameter));
        for (value, Variable { name, size, span, .. }) in in_blocks {
            let (a, x) = (self.define(value), self.out.code.variables.len() as u32);
            self.out.code.variables.push(super::Variable { name: name[..].into(), size: (*size).into(), span: *span });
            self.out.push(Step { a, x, ..Step::new(Action::BeginVariable) });
            self.own_variables += 1;
        }
        self.block(&function.body, None);
        super::Function {
            entry: self.out.finish(),
            constants,
            stack_offsets,
            stack_bytes: stack_bytes.next_multiple_of(CALL_BYTES) + CALL_BYTES,
            register_count: self.register_count,
        }
    }

    /// Of a value that is not computed.
    fn bits(&self, value: Value) -> u64 {
        match self.function.definition(value) {
            Definition::Constant(bits) => bits,
            Definition::Global(id) => self.globals[id.index()],
            _ => 0,
        }
    }

    fn new_register(&mut self) -> Register {
        self.next_register += 1;
        self.register_count = self.register_count.max(self.next_register);
        (self.next_register - 1) as Register
    }

    fn define(&mut self, value: Value) -> Register {
        let register = self.new_register();
        self.registers[value.index()] = Some(register);
        register
    }

    fn register(&mut self, value: Value) -> Register {
        let value = self.selector.original(value);
        self.registers[value.index()].unwrap_or_else(|| {
            let a = self.new_register();
            self.out.push(Step { a, ..Step::with_bits(Action::XorBits, self.bits(value)) });
            a
        })
    }

    fn list(&mut self, values: &[Value]) -> Vec<Register> {
        values.iter().map(|&value| self.register(value)).collect()
    }

    fn step(&mut self, Choice { step, values }: Choice) -> Step {
        let [a, b, c, x] = values.map(|value| value.map(|value| self.register(value)));
        Step { a: a.unwrap_or(0), b: b.unwrap_or(0), c: c.unwrap_or(0), x: x.map_or(step.x, u32::from), ..step }
    }

    /// `next` is the mark that follows the block's steps.
    fn block(&mut self, block: &'a Block, next: Option<Mark>) {
        let outer_registers = self.next_register;
        for instruction in &block.instructions {
            if !self.usage.is_needed(instruction) {
                continue;
            }
            self.out.source.span = instruction.span;
            let first_result = self.next_register as Register;
            instruction.results.iter().for_each(|&result| _ = self.define(result));
            let with_results = self.next_register;
            match instruction.op.label() {
                Some(label) => self.region(label, instruction),
                None => self.operation(instruction, first_result),
            }
            self.next_register = with_results;
        }
        self.exit(&block.exit, next);
        self.next_register = outer_registers;
    }

    /// Not inlined, to keep the frames of the recursive functions small.
    #[inline(never)]
    fn operation(&mut self, instruction: &Instruction, first_result: Register) {
        let Instruction { op, operands, results, .. } = instruction;
        self.out.source.is_used = results.iter().any(|result| self.usage.matters[result.index()]);
        if let Some(choices) = self.selector.choose(instruction) {
            for choice in choices {
                let step = self.step(choice);
                self.out.push(step);
            }
        } else if let Op::Call(callee) = op {
            let arguments = self.list(operands);
            self.out.push_with_list(Step { a: first_result, x: callee.0, ..Step::new(Action::Call) }, &arguments);
        } else if let (true, [.., last], &[result]) = (op.is_pure(), &operands[..], &results[..]) {
            let evaluate = Step { y: self.out.code.evaluations.len() as u32, ..Step::new(Action::Evaluate) };
            let (operand_type, result_type) = (self.function.ty(*last), self.function.ty(result));
            let operand_count = operands.len();
            self.out.code.evaluations.push(Evaluation { op: op.clone(), operand_count, operand_type, result_type });
            let step = self.step(with_values(evaluate, Some(result), operands));
            self.out.push(step);
        } else {
            let name = if let Op::Opaque(name) = op { name.clone() } else { "an operation of the device".into() };
            let known = &mut self.out.code.primitives;
            let x = known.iter().position(|other| *other == name).unwrap_or(known.len());
            known.extend((x == known.len()).then_some(name));
            let (arguments, a) =
                (self.list(operands), if results.is_empty() { self.new_register() } else { first_result });
            let unused_bits = results.first().map_or(0, |&result| 64 - self.function.ty(result).bits()) as u8;
            self.out.push_with_list(Step { a, x: x as u32, unused_bits, ..Step::new(Action::Primitive) }, &arguments);
        }
    }

    fn region(&mut self, label: Label, instruction: &'a Instruction) {
        let (start, end) = (self.out.new_mark(), self.out.new_mark());
        self.regions[label.index()] = Some(Region { instruction, start, end });
        let Instruction { op, operands, blocks, .. } = instruction;
        match op {
            Op::If(_) => self.branch(operands[0], blocks, end),
            Op::Switch { cases, .. } => {
                let marks: Vec<_> = blocks.iter().map(|_| self.out.new_mark()).collect();
                let arms = cases.iter().zip(&marks);
                let mut table: Vec<_> = arms.flat_map(|(values, mark)| values.iter().map(|&it| (it, mark.0))).collect();
                sort_by_key(&mut table, |&(value, _)| value);
                let (b, x) = (self.register(operands[0]), self.out.code.switches.len() as u32);
                self.out.code.switches.push(table);
                self.out.push(Step { b, x, y: marks[cases.len()].0, ..Step::new(Action::Switch) });
                for (block, mark) in blocks.iter().zip(marks) {
                    self.out.place(mark);
                    self.block(block, None);
                }
            }
            _ => {
                blocks[0].parameters.iter().for_each(|&parameter| _ = self.define(parameter));
                self.assign(&blocks[0].parameters, operands);
                self.out.place(start);
                self.block(&blocks[0], Some(end));
            }
        }
        self.out.place(end);
    }

    fn branch(&mut self, condition: Value, arms: &'a [Block], end: Mark) {
        let if_true = self.step(self.selector.jump_if(condition));
        let if_false = negated(if_true).expect("the selector gives a conditional jump");
        for (jump, skipped, other) in [(if_true, &arms[0], &arms[1]), (if_false, &arms[1], &arms[0])] {
            if skipped.instructions.is_empty()
                && skipped.exit.values.is_empty()
                && let Some((mark, _)) = self.destination(skipped.exit.jump)
            {
                self.out.push(Step { y: mark.0, ..jump });
                return self.block(other, Some(end));
            }
        }
        let second = self.out.new_mark();
        self.out.push(Step { y: second.0, ..if_false });
        self.block(&arms[0], None);
        self.out.place(second);
        self.block(&arms[1], Some(end));
    }

    /// Where a break or a continue goes, and the values that receive what it carries.
    fn destination(&self, jump: Jump) -> Option<(Mark, &'a [Value])> {
        let Region { instruction, start, end } = self.regions[jump.region()?.index()]?;
        Some(match jump {
            Jump::Break(_) => (end, &instruction.results),
            _ => (start, &instruction.blocks[0].parameters),
        })
    }

    #[inline(never)]
    fn exit(&mut self, exit: &Exit, next: Option<Mark>) {
        if let Some((mark, receivers)) = self.destination(exit.jump) {
            self.assign(receivers, &exit.values);
            if next != Some(mark) {
                // An endless loop is then reported at the loop, whatever its last instruction is.
                let region = exit.jump.region().and_then(|label| self.regions[label.index()]);
                self.out.source.span = region.map_or(self.out.source.span, |region| region.instruction.span);
                self.out.jump(mark);
            }
        } else if exit.jump == Jump::Return {
            let results = self.list(&exit.values);
            if self.own_variables > 0 {
                self.out.push(Step { x: self.own_variables, ..Step::new(Action::EndVariables) });
            }
            self.out.push_with_list(Step::new(Action::Return), &results);
        } else {
            self.out.push(Step::new(Action::Unreachable));
        }
    }

    fn assign(&mut self, receivers: &[Value], values: &[Value]) {
        let (targets, sources) = (self.list(receivers), self.list(values));
        let mut moves = Vec::new();
        for ((&target, &source), &value) in targets.iter().zip(&sources).zip(values) {
            let has_other_uses = self.usage.counts[self.selector.original(value).index()] > 1;
            let may_redirect = !has_other_uses && !sources.contains(&target);
            if target != source && !(may_redirect && self.out.redirect_result(source, target)) {
                moves.push((target, source));
            }
        }
        let spare = self.new_register();
        self.next_register -= 1;
        self.out.move_all(moves, spare);
    }
}
