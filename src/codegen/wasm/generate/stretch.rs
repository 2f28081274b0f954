//! Writes a function for each *stretch* of the interpreter's steps: a row of them that only compute. It takes one lane at a time
//! through all of them, and leaves the registers as the interpreter would.

use std::ops::Range;

use super::assembler::{self, Functions, Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{Form, INT};
use super::{Generator, Target};
use crate::conventions::Lane;
use crate::program::{Action, Constant, Program, Register, Step};
use crate::wasm::graph::Graph;
use clscope_compiler::ir::{BinaryOp, Op, Type};

/// The parameters: the address of the registers, and those of the first lane in the list and of the list's end.
const REGISTERS: Operand = Local(0);
const LANE: Operand = Local(1);
const LANES_END: Operand = Local(2);

const REGISTER_BYTES: u32 = 8;
/// Keeps the values at hand few enough to search.
const MAX_LENGTH: usize = 200;

/// A register whose value the code has at hand.
struct Held {
    register: Register,
    ty: Type,
    operand: Operand,
    is_written: bool,
}

struct Stretch<'a, 'g> {
    generator: &'a mut Generator<'g>,
    constants: &'a [Constant],
    /// The local with the address of the lane's first register, and how far apart its registers lie.
    base: u32,
    row_bytes: u32,
    held: Vec<Held>,
}

/// Gives the module, and the steps of each of its functions. A group has `width` lanes.
pub fn generate_stretches(program: &Program, width: u32, target: Target) -> (Vec<u8>, Vec<Range<usize>>) {
    let (graph, steps) = (Graph::default(), &program.steps);
    let mut starts_loop = vec![false; steps.len()];
    for step in steps {
        if let Action::Repeat { start, .. } = step.action {
            starts_loop[start as usize] = true;
        }
    }
    let (mut generator, mut functions) = (Generator::new(&graph, target), Functions::default());
    let (mut stretches, mut start) = (Vec::new(), 0);
    while start < steps.len() {
        let mut stretch = Stretch::begin(&mut generator, &program.constants, width);
        let candidates = (start..steps.len().min(start + MAX_LENGTH)).take_while(|&at| at == start || !starts_loop[at]);
        let length = candidates.take_while(|&at| stretch.step(&steps[at]).is_some()).count();
        stretch.end();
        let code = std::mem::take(&mut generator.code);
        if length > 0 {
            functions.add(code);
            stretches.push(start..start + length);
        }
        start += length.max(1);
    }
    (assembler::module(functions), stretches)
}

impl<'a, 'g> Stretch<'a, 'g> {
    fn begin(generator: &'a mut Generator<'g>, constants: &'a [Constant], width: u32) -> Self {
        generator.code.op(LOOP);
        let lane = generator.read(Kind::I32, I32_LOAD16_U, LANE, 0);
        let offset = generator.times(INT, lane, REGISTER_BYTES.into());
        let Local(base) = generator.emit(ADD, INT, &[REGISTERS, offset]) else {
            unreachable!("a result is in a local")
        };
        generator.code.pin(Local(base));
        Self { generator, constants, base, row_bytes: width * REGISTER_BYTES, held: Vec::new() }
    }

    fn end(self) {
        let Self { generator, base, row_bytes, .. } = self;
        for Held { register, ty, operand, .. } in self.held.into_iter().filter(|held| held.is_written) {
            let bits = generator.bits_of(operand, ty);
            generator.code.access(I64_STORE, &[Local(base), bits], register * row_bytes);
        }
        generator.update(LANE, ADD, Int(size_of::<Lane>() as i32));
        generator.code.apply(LT_U[0], &[LANE, LANES_END]);
        generator.code.op_with(BR_IF, 0);
        generator.code.op(END);
        generator.code.push(Int(0));
    }

    /// `None` if the interpreter must take the step.
    fn step(&mut self, step: &Step) -> Option<()> {
        self.generator.code.free_temporaries();
        match &step.action {
            Action::Move => {
                for (&from, &to) in step.operands.iter().zip(&step.results) {
                    let ty = self.held.iter().find(|held| held.register == from).map_or(Type::I64, |held| held.ty);
                    let value = self.read(from, ty);
                    self.hold(to, ty, value, true);
                }
            }
            Action::Operation(op) if step.is_plain && !step.operands.is_empty() => {
                let result = self.operation(op, step)?;
                self.hold(step.results[0], step.result_type, result, true);
            }
            _ => return None,
        }
        Some(())
    }

    fn operation(&mut self, op: &Op, step: &Step) -> Option<Operand> {
        let (ty, mut operands) = (step.operand_type, Vec::new());
        // The checker looks at each divisor that could be at fault.
        if matches!(op, Op::Binary(op) if op.divides_integers()) {
            self.constant(step.operands[1]).filter(|&divisor| divisor != 0 && divisor != ty.mask())?;
        }
        for &register in &step.operands {
            let ty = match op {
                Op::Select if operands.is_empty() => Type::Bool,
                Op::Offset { .. } if operands.is_empty() => Type::I64,
                _ => ty,
            };
            operands.push(self.read(register, ty));
        }
        if let (Op::MultiplyAdd, &[a, b, c]) = (op, &operands[..]) {
            let product = self.generator.binary(BinaryOp::FMul, Form::scalar(ty), a, b)?;
            return self.generator.binary(BinaryOp::FAdd, Form::scalar(ty), product, c);
        }
        self.generator.on_scalars(op, [ty, step.result_type], &operands)
    }

    fn constant(&self, register: Register) -> Option<u64> {
        if let Some(&Constant::Bits(bits)) = self.constants.get(register as usize) { Some(bits) } else { None }
    }

    fn read(&mut self, register: Register, ty: Type) -> Operand {
        let kind = Form::scalar(ty).kind();
        if let Some(bits) = self.constant(register) {
            return self.generator.with_bits(Long(bits as i64), ty);
        }
        match self.held.iter().find(|held| held.register == register) {
            Some(held) if Form::scalar(held.ty).kind() == kind => held.operand,
            // A move does not know the type of what it copies.
            Some(held) => {
                let bits = self.generator.bits_of(held.operand, held.ty);
                self.generator.with_bits(bits, ty)
            }
            None => {
                let value = self.generator.read(kind, kind.load(), Local(self.base), register * self.row_bytes);
                self.hold(register, ty, value, false);
                value
            }
        }
    }

    fn hold(&mut self, register: Register, ty: Type, operand: Operand, is_written: bool) {
        self.generator.code.pin(operand);
        self.held.retain(|held| held.register != register);
        self.held.push(Held { register, ty, operand, is_written });
    }
}
