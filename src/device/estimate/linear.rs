//! Finds the values that are equal, and the integers and pointers that differ only by a constant, such as `p + i` and
//! `p + i + 4`. Those can share a register.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use clscope_compiler::ir::*;

/// A value as a sum of multiples of other values, and a constant.
#[derive(Clone, Copy)]
pub struct Linear {
    /// A hash of the sum without its constant. The hash is itself linear, so the order of the terms does not matter.
    pub part: u64,
    pub constant: i64,
}

/// The linear form of each value of a function.
pub struct LinearForms(Vec<Linear>);

fn scramble(seed: u64) -> u64 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) | 1
}

/// A hash of two numbers, in their order.
pub fn mix(first: u64, second: u64) -> u64 {
    scramble(scramble(first) ^ second)
}

impl Linear {
    /// A value that equals no other, unless that has the same seed.
    pub fn unknown(seed: u64) -> Self {
        Self { part: scramble(seed), constant: 0 }
    }

    /// A key that is equal for equal values.
    pub fn key(self) -> u64 {
        mix(self.part, self.constant as u64)
    }

    fn plus(self, other: Self) -> Self {
        let (part, constant) = (self.part.wrapping_add(other.part), self.constant.wrapping_add(other.constant));
        Self { part, constant }
    }

    pub fn times(self, factor: i64) -> Self {
        Self { part: self.part.wrapping_mul(factor as u64), constant: self.constant.wrapping_mul(factor) }
    }

    /// A product of two hashes is the hash of the product, so `(y + 1) * n` equals `y * n + n`.
    fn product(self, other: Self) -> Self {
        let whole = self.part.wrapping_add(self.constant as u64);
        self.times(other.constant).plus(Self { part: whole.wrapping_mul(other.part), constant: 0 })
    }

    /// A key that is equal for values that differ only by a constant, and lie in one aligned span of `bytes`.
    pub fn within(self, bytes: i64) -> u64 {
        self.part.wrapping_add(scramble(!self.constant.div_euclid(bytes) as u64))
    }
}

impl LinearForms {
    pub fn of(function: &Function) -> Self {
        let own = |value| match function.as_constant(value) {
            Some(bits) => Linear { part: 0, constant: function.ty(value).sign_extend(bits) },
            None => Linear::unknown(value.0.into()),
        };
        let mut forms = Self((0..function.value_count() as u32).map(Value).map(own).collect());
        function.body.visit(&mut |instruction| forms.update(function, instruction));
        forms
    }

    /// Works out the form of an instruction's result from those that its operands have now.
    pub fn update(&mut self, function: &Function, instruction: &Instruction) {
        let (&[result], true) = (&instruction.results[..], instruction.op.is_pure()) else { return };
        let form = self.combine(function, instruction).unwrap_or_else(|| {
            let operation = mix(FxBuildHasher.hash_one(&instruction.op), function.ty(result).bits().into());
            Linear::unknown(instruction.operands.iter().map(|&operand| self.form(operand).key()).fold(operation, mix))
        });
        self.set(result, form);
    }

    pub fn set(&mut self, value: Value, form: Linear) {
        self.0[value.index()] = form;
    }

    pub fn form(&self, value: Value) -> Linear {
        self.0[value.index()]
    }

    fn combine(&self, function: &Function, Instruction { op, operands, .. }: &Instruction) -> Option<Linear> {
        use Conversion::*;
        let form = |position: usize| self.form(operands[position]);
        let constant = || function.as_constant(operands[1]).map(|_| form(1).constant);
        Some(match *op {
            Op::WorkItem(query, dimension) => Linear::unknown((1 << 32) + 3 * query as u64 + u64::from(dimension)),
            Op::Convert(Truncate | SignExtend | ZeroExtend | AddressSpace) => form(0),
            Op::Binary(BinaryOp::Add) => form(0).plus(form(1)),
            Op::Binary(BinaryOp::Sub) => form(0).plus(form(1).times(-1)),
            Op::Binary(BinaryOp::Mul) => form(0).product(form(1)),
            Op::Binary(BinaryOp::Shl) => form(0).times(1i64.wrapping_shl(constant()? as u32)),
            Op::Offset { stride } => form(0).plus(form(1).times(stride.into())),
            _ => return None,
        })
    }
}
