//! Finds the integers and pointers that differ only by a constant.

use crate::compiler::ir::*;

/// By value, a hash of it as a sum of multiples of other values, without its constant term. The hash is itself linear,
/// so the order of the sum does not matter.
pub struct LinearParts(Vec<u64>);

fn scramble(seed: u64) -> u64 {
    let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) | 1
}

impl LinearParts {
    pub fn of(function: &Function) -> Self {
        let own = |index| if function.as_constant(Value(index)).is_some() { 0 } else { scramble(index.into()) };
        let mut parts = Self((0..function.value_count() as u32).map(own).collect());
        function.body.visit(&mut |instruction| {
            if let Some(part) = parts.combine(function, instruction) {
                parts.0[instruction.results[0].index()] = part;
            }
        });
        parts
    }

    pub fn part(&self, value: Value) -> u64 {
        self.0[value.index()]
    }

    fn combine(&self, function: &Function, Instruction { op, operands, .. }: &Instruction) -> Option<u64> {
        let part = |position: usize| self.part(operands[position]);
        let constant = || Some(function.ty(operands[1]).sign_extend(function.as_constant(operands[1])?) as u64);
        Some(match *op {
            Op::WorkItem(query, dimension) => scramble((1 << 32) + 3 * query as u64 + u64::from(dimension)),
            Op::Convert(Conversion::Truncate | Conversion::SignExtend | Conversion::ZeroExtend) => part(0),
            Op::Binary(BinaryOp::Add) => part(0).wrapping_add(part(1)),
            Op::Binary(BinaryOp::Sub) => part(0).wrapping_sub(part(1)),
            Op::Binary(BinaryOp::Mul) => part(0).wrapping_mul(constant()?),
            Op::Binary(BinaryOp::Shl) => part(0).wrapping_shl(constant()? as u32),
            Op::Offset { stride } => part(0).wrapping_add(part(1).wrapping_mul(stride.into())),
            _ => return None,
        })
    }
}
