//! Writes float arithmetic so that it keeps its meaning.
//!
//! WGSL lets a driver reorder sums and products, and assume that no number is infinite or NaN. Mostly that only moves a
//! rounding. But `(x + c) - c` would become `x`, so there the operand is made opaque: its bits are combined with a
//! uniform that is always zero.

use super::function::{FunctionWriter, WriteResult};
use super::syntax::{Expression, F32, U32};
use crate::ir::*;

/// How far into a sum to look for a term that cancels. Knuth's two-sum needs this many.
const SUM_DEPTH: usize = 3;

impl FunctionWriter<'_, '_> {
    pub fn float_arithmetic(&mut self, op: &Op, operands: &[Value]) -> WriteResult<Expression> {
        let mut arguments = self.float_operands(op, operands)?;
        let operator = match op {
            Op::MultiplyAdd => return Ok(Expression::call("fma", &arguments, F32)),
            Op::Binary(BinaryOp::FDiv) if self.needs_scaling(operands[0], operands[1]) => {
                self.interface.helpers.insert("divide".to_owned());
                return Ok(Expression::call("divide", &arguments, F32));
            }
            Op::Binary(BinaryOp::FAdd) => "+",
            Op::Binary(BinaryOp::FSub) => "-",
            Op::Binary(BinaryOp::FMul) => "*",
            _ => "/",
        };
        let right = arguments.remove(1);
        Ok(arguments.remove(0).binary(operator, right))
    }

    /// An `fma` that must round once, on an adapter whose own does.
    pub fn fused_multiply_add(&mut self, operands: &[Value]) -> WriteResult<Expression> {
        let mut arguments = self.float_operands(&Op::MultiplyAdd, operands)?;
        // Tint would evaluate one of constants.
        let is_constant = operands.iter().all(|&operand| self.function.as_constant(operand).is_some());
        for (index, &operand) in operands.iter().enumerate() {
            // A driver would regroup a product with this one, so that `fma(a, b, -a * b)` cancels or two constants merge.
            let mut sources = self.terms(operand, 1).into_iter().filter_map(|term| self.plan.definition(term));
            if is_constant && index == 2 || sources.any(|source| source.op == Op::Binary(BinaryOp::FMul)) {
                let bits = self.value(operand, U32)?;
                arguments[index] = self.opaque(bits).reinterpreted(F32);
            }
        }
        Ok(Expression::call("fma", &arguments, F32))
    }

    /// Whether the divisor may be past 2^126, where OpenCL bounds the error and WGSL does not. A dividend of 1 or less
    /// then gives a subnormal, which may be flushed anyway.
    fn needs_scaling(&self, dividend: Value, divisor: Value) -> bool {
        let may_exceed = |value, limit: f32| {
            self.function.as_constant(value).is_none_or(|bits| f32::from_bits(bits as u32).abs() > limit)
        };
        !self.interface.relaxed_math() && may_exceed(dividend, 1.0) && may_exceed(divisor, f32::MIN_POSITIVE.recip())
    }

    fn float_operands(&mut self, op: &Op, operands: &[Value]) -> WriteResult<Vec<Expression>> {
        let is_strict = !self.interface.relaxed_math();
        let operand = |(index, &value): (usize, &Value)| match self.function.as_constant(value) {
            // `x * 0` and `x + 0` would be folded.
            Some(0) if is_strict => Ok(self.interface.zero().reinterpreted(F32)),
            None if is_strict && self.could_fold(op, operands, index) => {
                let bits = self.value(value, U32)?;
                Ok(self.opaque(bits).reinterpreted(F32))
            }
            _ => self.value(value, F32),
        };
        operands.iter().enumerate().map(operand).collect()
    }

    /// Whether reordering would let a part of this operand cancel or merge with a part of the other.
    fn could_fold(&self, op: &Op, operands: &[Value], index: usize) -> bool {
        use BinaryOp::*;
        let (&Op::Binary(op), &[left, right]) = (op, operands) else { return false };
        let (this, other) = if index == 0 { (left, right) } else { (right, left) };
        let is_constant = |value: &Value| self.function.as_constant(*value).is_some();
        match op {
            FSub | FDiv if left == right => index == 1,
            FAdd | FSub => {
                let [these_terms, other_terms] = [this, other].map(|value| self.terms(value, SUM_DEPTH));
                let meets = |term: &Value| {
                    other_terms.iter().any(|other| other == term || is_constant(other) && is_constant(term))
                };
                these_terms.len() > 1 && these_terms.iter().any(meets)
            }
            _ => {
                let is_product = |it: &&Instruction| matches!(it.op, Op::Binary(FMul | FDiv));
                let product = self.plan.definition(this).filter(is_product);
                is_constant(&other) && product.is_some_and(|product| product.operands.iter().any(is_constant))
            }
        }
    }

    /// A value, and if it is a sum, its terms and theirs.
    fn terms(&self, value: Value, depth: usize) -> Vec<Value> {
        let parts = match self.plan.definition(value).filter(|_| depth > 0) {
            Some(Instruction { op: Op::Binary(BinaryOp::FAdd | BinaryOp::FSub), operands, .. })
            | Some(Instruction { op: Op::Unary(UnaryOp::FNeg), operands, .. }) => &operands[..],
            Some(Instruction { op: Op::MultiplyAdd, operands, .. }) => &operands[2..],
            _ => &[],
        };
        std::iter::once(value).chain(parts.iter().flat_map(|&part| self.terms(part, depth - 1))).collect()
    }
}
