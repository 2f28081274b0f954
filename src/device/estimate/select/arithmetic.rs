//! Selects pure operations. Constants are immediates, and casts and negations are modifiers of their users. Addresses
//! that differ by a small constant share one register, since a load or store carries an offset.

use smallvec::smallvec;

use super::{Role, Selector};
use crate::estimate::backend::Vendor;
use crate::estimate::code::{Class, Kind, Node, Register, Registers, WORD};
use crate::estimate::costs::{self, Cost};
use crate::estimate::linear::mix;
use clscope_compiler::ir::*;

/// The share of an expansion's registers that it holds from start to end, in fifths.
const HELD_FIFTHS: u32 = 2;

impl Selector<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) {
        let Instruction { op, operands, results, .. } = instruction;
        self.linear.update(self.function, instruction);
        let (result, is_address) = (results[0], matches!(op, Op::Offset { .. }));
        let key = if is_address { self.address_key(result) } else { self.value_key(result) };
        if self.is_modifier(instruction) || is_address && key == self.address_key(operands[0]) {
            self.registers[result.index()] = self.registers[operands[0].index()];
            return;
        }
        if let Some(register) = self.available_register(key) {
            self.registers[result.index()] = Some(register);
            return;
        }

        let mut cost = costs::of(self.function, instruction, self.setting_of(instruction));
        let far_key = Role::FarAddress.key(self.linear.form(result).part);
        let near = self.available_register(far_key).filter(|_| is_address);
        let is_amds_division = self.backend.vendor == Vendor::Amd && *op == Op::Binary(BinaryOp::FDiv);
        let inputs = match *op {
            // An address that is too far for an offset is one sum away from an earlier one.
            _ if let Some(address) = near => smallvec![address],
            Op::Offset { stride } => self.address_inputs(instruction, stride),
            _ if is_amds_division && cost.is_some() && self.function.ty(result) == Type::F32 => {
                cost = Some(Cost { registers: 0, instructions: 3, branches: false });
                self.division_inputs(operands)
            }
            _ => {
                let mut inputs = self.uses(operands);
                inputs.extend(self.vector_copies(instruction, usize::from(*op == Op::Select)));
                inputs
            }
        };
        let register = self.define(result);
        self.expand(self.node(if is_address { Kind::Address } else { Kind::Pure }, inputs, smallvec![register]), cost);
        self.remember(key, register);
        if is_address && near.is_none() {
            self.remember(far_key, register);
        }
    }

    /// Adds a node that costs this much. An expansion that others can interleave with becomes two nodes.
    pub(super) fn expand(&mut self, mut node: Node, cost: Option<Cost>) {
        if let Some(Cost { registers, instructions, branches }) = cost {
            if registers > 0 && !branches && node.kind == Kind::Pure {
                let held = self.new_register(Class::Unfinished, (registers * WORD * HELD_FIFTHS + 2) / 5);
                let inputs = std::mem::replace(&mut node.inputs, smallvec![held]);
                node.cycles = instructions.div_ceil(2);
                self.push(Node { inputs, outputs: smallvec![held], latency: instructions, ..node.clone() });
            } else {
                node.cycles = instructions;
            }
            (node.working, node.splits) = (registers * WORD, branches);
        }
        self.push(node);
    }

    fn value_key(&self, value: Value) -> u64 {
        let role = match self.storage(value) {
            storage if storage.class == Class::Mask => Role::Mask,
            storage if storage.width > WORD => Role::Wide,
            _ => Role::Word,
        };
        role.key(self.linear.form(value).key())
    }

    /// A key that is equal for the pointers that can share a register, by using the offset in a load or store.
    fn address_key(&self, pointer: Value) -> u64 {
        let (mut form, reach) = (self.linear.form(pointer), self.backend.offset_reach);
        if self.memories.is_on_chip(pointer) || !self.storage(pointer).class.is_vector() {
            return Role::Address.key(form.part);
        }
        form.constant = form.constant.wrapping_add(reach);
        Role::Address.key(form.within(2 * reach))
    }

    /// Whether the result can use the register of the first operand.
    fn is_modifier(&self, Instruction { op, operands, results, .. }: &Instruction) -> bool {
        use Conversion::*;
        let is_number = || self.function.ty(operands[0]) != Type::Bool;
        match op {
            Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs) => true,
            Op::Convert(Bitcast | PointerToInteger | IntegerToPointer | AddressSpace) => true,
            Op::Convert(ZeroExtend) => is_number(),
            // NVIDIA extends an index within the instruction that scales it.
            Op::Convert(SignExtend) => {
                is_number() && (self.storage(results[0]).width <= WORD || self.backend.vendor == Vendor::Nvidia)
            }
            Op::Convert(Truncate) if self.function.ty(results[0]) == Type::I32 => {
                self.registers[operands[0].index()].is_some_and(|it| self.code.registers[it as usize].width <= WORD)
            }
            _ => false,
        }
    }

    /// AMD scales an index to 64 bits of bytes first. The addresses of `a[i]` and `b[i]` share that, though a 32-bit
    /// index is scaled again in each basic block.
    fn address_inputs(&mut self, instruction: &Instruction, stride: u32) -> Registers {
        let (&[pointer, index], address) = (&instruction.operands[..], self.storage(instruction.results[0])) else {
            return Registers::new();
        };
        if self.backend.vendor != Vendor::Amd || address.width <= WORD || !address.class.is_vector() {
            return self.uses(&instruction.operands);
        }
        let mut inputs = self.uses(&[pointer]);
        if let Some(register) = self.registers[index.index()] {
            let scope = if self.function.ty(index) == Type::I32 { self.basic_block } else { 0 };
            let key = Role::ByteOffset.key(mix(self.linear.form(index).times(stride.into()).key(), scope as u64));
            inputs.push(self.shared(key, smallvec![register], self.code.registers[register as usize].class, 2 * WORD));
        }
        // The carry into the upper half is a scalar operand too.
        inputs.extend(self.vector_copies(instruction, 1));
        inputs
    }

    /// AMD splits both floats into a mantissa and an exponent. Divisions by one number share that and its reciprocal.
    fn division_inputs(&mut self, operands: &[Value]) -> Registers {
        let split = |(&operand, role): (&Value, Role)| {
            let register = self.registers[operand.index()]?;
            let class = if self.storage(operand).class == Class::Varying { Class::Varying } else { Class::Uniform };
            Some(self.shared(role.key(self.linear.form(operand).key()), smallvec![register], class, 2 * WORD))
        };
        operands.iter().zip([Role::Dividend, Role::Divisor]).filter_map(split).collect()
    }

    /// The vector registers that scalar operands are copied to, where an instruction cannot read them all. `implicit`
    /// counts the masks that it reads too.
    fn vector_copies(&mut self, Instruction { op, operands, results, .. }: &Instruction, implicit: usize) -> Registers {
        let mut copies = Registers::new();
        if !operands.iter().chain(results).any(|&value| self.storage(value).class.is_vector()) {
            return copies;
        }
        let mut room = self.backend.scalar_operands - implicit;
        for (position, &operand) in operands.iter().enumerate() {
            if operands[..position].contains(&operand) || !self.is_scalar_operand(operand) {
                continue;
            }
            if room > 0 {
                room -= 1;
                continue;
            }
            let width = if matches!(op, Op::Offset { .. }) { WORD } else { self.storage(operand).width };
            let key = Role::VectorCopy.key(self.linear.form(operand).key());
            copies.push(self.shared(key, self.uses(&[operand]), Class::Uniform, width));
        }
        copies
    }

    /// Whether it is in a scalar register, or a constant that AMD's instructions have no short code for.
    fn is_scalar_operand(&self, value: Value) -> bool {
        let (ty, class) = (self.function.ty(value), |register: Register| self.code.registers[register as usize].class);
        match self.function.as_constant(value) {
            Some(bits) if ty.is_float() => ![0.0, 0.5, 1.0, 2.0, 4.0].contains(&eval::float_value(ty, bits).abs()),
            Some(bits) => !(-16..=64).contains(&ty.sign_extend(bits)),
            None => matches!(self.registers[value.index()].map(class), Some(Class::Scalar | Class::Argument)),
        }
    }
}
