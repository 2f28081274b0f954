//! PTX's arithmetic on integers and bits.

use super::Assembler;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// The register that holds the carry flag. No name in PTX is like it.
pub(super) const CARRY: &str = "carry flag";

impl Assembler<'_, '_> {
    pub(super) fn on_integers(
        &mut self,
        name: &str,
        modifiers: &[&str],
        is_signed: bool,
        values: &[Value],
    ) -> Option<Value> {
        let ty = self.builder.ty(*values.first()?);
        let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        let (op, a, b) = match (name, modifiers, values) {
            ("add", [], &[a, b]) => (Add, a, b),
            ("sub", [], &[a, b]) => (Sub, a, b),
            ("add" | "sub", ["cc"], &[a, b]) | ("addc" | "subc", [] | ["cc"], &[a, b]) => {
                return self.with_carry(name, !modifiers.is_empty(), a, b);
            }
            ("mad", &[half, "cc"], &[a, b, c]) | ("madc", &[half] | &[half, "cc"], &[a, b, c]) if half != "wide" => {
                let product = self.on_integers("mul", &[half], is_signed, &[a, b])?;
                return self.with_carry(name, modifiers.len() == 2, product, c);
            }
            ("div", [], &[a, b]) => (by_sign(SDiv, UDiv), a, b),
            ("rem", [], &[a, b]) => (by_sign(SRem, URem), a, b),
            ("and", [], &[a, b]) => (And, a, b),
            ("or", [], &[a, b]) => (Or, a, b),
            ("xor", [], &[a, b]) => (Xor, a, b),
            ("min", [], &[a, b]) => (by_sign(SMin, UMin), a, b),
            ("max", [], &[a, b]) => (by_sign(SMax, UMax), a, b),
            ("mul", ["lo"], &[a, b]) => (Mul, a, b),
            ("mul", ["hi"], &[a, b]) => (by_sign(SMulHigh, UMulHigh), a, b),
            ("mul", ["wide"], &[a, b]) => {
                let wide = Type::integer(2 * ty.bits())?;
                (Mul, self.builder.resize(a, wide, is_signed), self.builder.resize(b, wide, is_signed))
            }
            ("mad", ["lo" | "hi"], &[a, b, c]) => (Add, self.on_integers("mul", modifiers, is_signed, &[a, b])?, c),
            ("neg", [], &[x]) => (Sub, self.builder.constant(ty, 0), x),
            ("abs", [], &[x]) => (SMax, x, self.on_integers("neg", &[], true, values)?),
            ("not", [], &[x]) => return Some(self.builder.unary(UnaryOp::Not, x)),
            ("brev", [], &[x]) => return Some(self.builder.unary(UnaryOp::ReverseBits, x)),
            ("popc", [], &[x]) => return Some(self.builder.unary(UnaryOp::PopCount, x)),
            ("clz", [], &[x]) => return Some(self.builder.unary(UnaryOp::CountLeadingZeros, x)),
            ("bfe", [], &[x, start, length]) if ty == Type::I32 => {
                return Some(self.field(x, start, length, is_signed));
            }
            ("bfi", [], &[field, base, start, length]) if ty == Type::I32 => {
                let (start, mask) = (self.builder.binary_constant(And, start, 0xff), self.low_ones(length));
                let [field, mask] = [field, mask].map(|it| self.shift(Shl, it, start));
                let differing = self.builder.binary(Xor, field, base);
                (Xor, base, self.builder.binary(And, differing, mask))
            }
            ("bfind", [], &[x]) if !is_signed => {
                let zeros = self.builder.unary(UnaryOp::CountLeadingZeros, x);
                (Sub, self.builder.constant(ty, u64::from(ty.bits() - 1)), zeros)
            }
            ("shf", &[side @ ("l" | "r"), mode @ ("wrap" | "clamp")], &[low, high, count]) if ty == Type::I32 => {
                let (op, bound) = if mode == "wrap" { (And, 31) } else { (UMin, 32) };
                let (count, width) = (self.builder.binary_constant(op, count, bound), self.builder.constant(ty, 32));
                let rest = self.builder.binary(Sub, width, count);
                let (up, down) = if side == "l" { (count, rest) } else { (rest, count) };
                (Or, self.shift(Shl, high, up), self.shift(LShr, low, down))
            }
            ("prmt", [], &[a, b, selectors]) if ty == Type::I32 => return Some(self.permute(a, b, selectors)),
            ("lop3", [], &[a, b, c, table]) => return self.look_up([a, b, c], table),
            _ => return None,
        };
        Some(self.builder.binary(op, a, b))
    }

    /// A name that ends in `c` takes the carry, or the borrow, of an earlier instruction of the same `asm` statement.
    fn with_carry(&mut self, name: &str, sets_carry: bool, a: Value, b: Value) -> Option<Value> {
        let carry = self.read(if name.ends_with('c') { CARRY } else { "0" }, Type::Bool)?;
        let (op, builder) = (if name.starts_with("sub") { Sub } else { Add }, &mut *self.builder);
        let (partial, unit) = (builder.binary(op, a, b), builder.resize(carry, builder.ty(a), false));
        let result = builder.binary(op, partial, unit);
        let pairs = if op == Add { [(partial, a), (result, partial)] } else { [(a, b), (partial, unit)] };
        let [first, second] = pairs.map(|(less, greater)| builder.compare(Comparison::ULt, less, greater));
        let carry = builder.binary(Or, first, second);
        if sets_carry {
            self.write(CARRY, carry)?;
        }
        Some(result)
    }

    /// As many ones as the low byte of `length` says.
    fn low_ones(&mut self, length: Value) -> Value {
        let (length, ones) = (self.builder.binary_constant(And, length, 0xff), self.builder.int(Type::I32, -1));
        let above = self.shift(Shl, ones, length);
        self.builder.unary(UnaryOp::Not, above)
    }

    fn field(&mut self, x: Value, start: Value, length: Value, is_signed: bool) -> Value {
        let (start, mask) = (self.builder.binary_constant(And, start, 0xff), self.low_ones(length));
        let shifted = self.shift(if is_signed { AShr } else { LShr }, x, start);
        let (field, builder) = (self.builder.binary(And, shifted, mask), &mut *self.builder);
        if !is_signed {
            return field;
        }
        let below_sign = builder.binary_constant(LShr, mask, 1);
        let sign = builder.binary(Xor, mask, below_sign);
        let flipped = builder.binary(Xor, field, sign);
        builder.binary(Sub, flipped, sign)
    }

    /// Each of four nibbles chooses one of the eight bytes of `a` and `b`. Its high bit asks for that byte's sign.
    fn permute(&mut self, a: Value, b: Value, selectors: Value) -> Value {
        let builder = &mut *self.builder;
        let zero = builder.constant(Type::I32, 0);
        let bytes = [0, 4, 8, 12].map(|at| {
            let nibble = builder.binary_constant(LShr, selectors, at);
            let [is_first, is_plain] = [4, 8].map(|bit| {
                let bit = builder.binary_constant(And, nibble, bit);
                builder.compare(Comparison::Eq, bit, zero)
            });
            // The shift takes its count modulo 32.
            let (word, start) = (builder.select(is_first, a, b), builder.binary_constant(Shl, nibble, 3));
            let shifted = builder.binary(LShr, word, start);
            let byte = builder.resize(shifted, Type::I8, false);
            let sign = builder.binary_constant(AShr, byte, 7);
            builder.select(is_plain, byte, sign)
        });
        builder.reinterpret(&bytes, Type::I32)[0]
    }

    /// `dp4a`.
    pub(super) fn dot_product(&mut self, types: [&str; 2], sources: &[&str]) -> Option<Value> {
        let &[a, b, mut sum] = &self.read_all(sources, Type::I32)?[..] else { return None };
        let [left, right] = [(a, types[0]), (b, types[1])].map(|(word, ty)| bytes_in(self.builder, word, ty == "s32"));
        for (a, b) in left.into_iter().zip(right) {
            let product = self.builder.binary(Mul, a, b);
            sum = self.builder.binary(Add, sum, product);
        }
        Some(sum)
    }

    /// Unlike the IR's, PTX's shifts go on past the width.
    pub(super) fn shift(&mut self, op: BinaryOp, x: Value, count: Value) -> Value {
        let ty = self.builder.ty(x);
        let clamped = self.builder.binary_constant(UMin, count, u64::from(ty.bits() - 1));
        let is_within = self.builder.compare(Comparison::Eq, clamped, count);
        let clamped = self.builder.resize(clamped, ty, false);
        let (shifted, zero) = (self.builder.binary(op, x, clamped), self.builder.constant(ty, 0));
        if op == AShr { shifted } else { self.builder.select(is_within, shifted, zero) }
    }

    /// The bitwise function whose truth table is `table`, with the first input as the highest bit of a row's number.
    fn look_up(&mut self, inputs: [Value; 3], table: Value) -> Option<Value> {
        let (table, builder) = (self.builder.function.as_constant(table)?, &mut *self.builder);
        let mut result = builder.constant(builder.ty(inputs[0]), 0);
        for row in (0..8).filter(|row| table >> row & 1 == 1) {
            let term =
                |at: usize| if row << at & 4 == 0 { builder.unary(UnaryOp::Not, inputs[at]) } else { inputs[at] };
            let [a, b, c] = [0, 1, 2].map(term);
            let both = builder.binary(And, a, b);
            let all = builder.binary(And, both, c);
            result = builder.binary(Or, result, all);
        }
        Some(result)
    }
}

/// Each byte of `word`, extended to 32 bits.
pub(super) fn bytes_in(builder: &mut Builder, word: Value, is_signed: bool) -> Values {
    builder.reinterpret(&[word], Type::I8).into_iter().map(|byte| builder.resize(byte, Type::I32, is_signed)).collect()
}
