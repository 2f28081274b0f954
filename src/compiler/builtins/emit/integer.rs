//! The integer functions, and `min`, `max` and `clamp` of any number.

use super::Call;
use crate::ir::{BinaryOp, UnaryOp, Value};

impl Call<'_, '_> {
    pub(super) fn integer(&mut self, [a, b, c]: [Value; 3]) -> Value {
        match self.name {
            "min" => self.min(a, b),
            "max" => self.max(a, b),
            "clamp" => self.clamp(a, b, c),
            "abs" if self.is_signed() => {
                let negated = self.negate(a);
                self.max(a, negated)
            }
            "abs" => a,
            "abs_diff" => self.absolute_difference(a, b),
            "clz" => self.builder.unary(UnaryOp::CountLeadingZeros, a),
            "ctz" => self.builder.unary(UnaryOp::CountTrailingZeros, a),
            "popcount" => self.builder.unary(UnaryOp::PopCount, a),
            "add_sat" | "sub_sat" => self.saturating_sum(a, b, self.name == "sub_sat", self.is_signed()),
            "hadd" | "rhadd" => self.average(a, b, self.name == "rhadd"),
            "mul_hi" => self.high_product(a, b),
            "mul24" => self.mul(a, b),
            "mad_hi" | "mad24" => {
                let product = if self.name == "mad24" { self.mul(a, b) } else { self.high_product(a, b) };
                self.add(product, c)
            }
            "mad_sat" => self.saturating_mad(a, b, c),
            "rotate" => {
                let opposite = self.negate(b);
                let (left, right) = (self.shl(a, b), self.lshr(a, opposite));
                self.or(left, right)
            }
            _upsample => {
                let [high, low] = [a, b].map(|half| self.builder.resize(half, self.result_type(), false));
                let high = self.shl(high, self.width(a));
                self.or(high, low)
            }
        }
    }

    pub(super) fn clamp(&mut self, x: Value, low: Value, high: Value) -> Value {
        let raised = self.max(x, low);
        self.min(raised, high)
    }

    pub(super) fn absolute_difference(&mut self, a: Value, b: Value) -> Value {
        let (high, low) = (self.max(a, b), self.min(a, b));
        self.sub(high, low)
    }

    fn negate(&mut self, x: Value) -> Value {
        let zero = self.builder.constant(self.ty(x), 0);
        self.sub(zero, x)
    }

    fn high_product(&mut self, a: Value, b: Value) -> Value {
        self.builder.binary(if self.is_signed() { BinaryOp::SMulHigh } else { BinaryOp::UMulHigh }, a, b)
    }

    /// An arithmetic shift for a signed element, and a logical one otherwise.
    pub(super) fn shift_right(&mut self, x: Value, count: Value) -> Value {
        if self.is_signed() { self.ashr(x, count) } else { self.lshr(x, count) }
    }

    /// `hadd` and `rhadd` without overflow: `(a & b) + ((a ^ b) >> 1)`, or `(a | b) - ((a ^ b) >> 1)` to round up.
    fn average(&mut self, a: Value, b: Value, round_up: bool) -> Value {
        let (differing, one) = (self.xor(a, b), self.builder.constant(self.ty(a), 1));
        let half = self.shift_right(differing, one);
        let (common, adjust) = if round_up { (self.or(a, b), BinaryOp::Sub) } else { (self.and(a, b), BinaryOp::Add) };
        self.builder.binary(adjust, common, half)
    }

    /// The least signed integer if `x` is negative, else the greatest.
    fn signed_limit(&mut self, x: Value) -> Value {
        let sign = self.ashr(x, self.width(x) - 1);
        self.xor(sign, self.ty(x).mask() >> 1)
    }

    pub(super) fn saturating_sum(&mut self, a: Value, b: Value, subtract: bool, is_signed: bool) -> Value {
        let op = if subtract { BinaryOp::Sub } else { BinaryOp::Add };
        if !is_signed {
            // Add or subtract no more than there is room for.
            let room = if subtract { a } else { self.not(a) };
            let amount = self.builder.binary(BinaryOp::UMin, b, room);
            return self.builder.binary(op, a, amount);
        }
        // A sum overflows if its sign differs from both operands'. A difference does if its sign differs from `a`'s,
        // and `b`'s does too.
        let wrapped = self.builder.binary(op, a, b);
        let changed_sign = self.xor(a, wrapped);
        let could_overflow = self.xor(b, if subtract { a } else { wrapped });
        let overflow = self.and(changed_sign, could_overflow);
        let (overflowed, limit) = (self.test_sign(overflow), self.signed_limit(a));
        self.select(overflowed, limit, wrapped)
    }

    /// Computes `a * b + c` in twice the width, as a high and a low half, and saturates if the low half does not hold
    /// it.
    fn saturating_mad(&mut self, a: Value, b: Value, c: Value) -> Value {
        let (product, high) = (self.mul(a, b), self.high_product(a, b));
        let low = self.add(product, c);
        let carry = self.ult(low, product);
        let carry = self.builder.resize(carry, self.ty(a), false);
        let high = self.add(high, carry);
        if !self.is_signed() {
            let overflowed = self.ne(high, 0);
            return self.select(overflowed, u64::MAX, low);
        }
        let [addend_sign, low_sign] = [c, low].map(|x| self.ashr(x, self.width(x) - 1));
        let high = self.add(high, addend_sign);
        let (overflowed, limit) = (self.ne(high, low_sign), self.signed_limit(high));
        self.select(overflowed, limit, low)
    }
}
