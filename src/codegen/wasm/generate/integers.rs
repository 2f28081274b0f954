//! The operations on integers that WebAssembly has no one instruction for.

use super::Generator;
use super::assembler::{Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{DOUBLES, Form, INT, INTS, LONG, Parts};
use clscope_compiler::ir::Comparison;

impl Generator<'_> {
    /// The divisor, or 1 where the division of scalars would trap.
    pub(super) fn safe_divisor(&mut self, is_signed: bool, form: Form, a: Operand, b: Operand) -> Operand {
        if matches!(b, Int(1..) | Long(1..)) {
            return b;
        }
        let form = if form.is_wide() { LONG } else { INT };
        let mut traps = self.equals(form, b, 0);
        if is_signed {
            let halves = [self.equals(form, a, 1 << (form.ty.bits() - 1)), self.equals(form, b, u64::MAX)];
            let overflows = self.emit(AND, INT, &halves);
            traps = self.emit(OR, INT, &[traps, overflows]);
        }
        let one = self.constant(form, 1);
        self.emit(SELECT, form, &[one, b, traps])
    }

    fn equals(&mut self, form: Form, x: Operand, bits: u64) -> Operand {
        let constant = self.constant(form, bits);
        self.compare(Comparison::Eq, form, x, constant)
    }

    /// The quotients or the remainders of vectors of 32 bits. A double has the digits to truncate each quotient exactly.
    pub(super) fn divide_words(&mut self, is_signed: bool, is_remainder: bool, a: Operand, b: Operand) -> Operand {
        let is_zero = self.equals(INTS, b, 0);
        let b = self.emit(SUB, INTS, &[b, is_zero]);
        let [dividends, divisors] = [a, b].map(|x| self.doubles_of(F64X2_CONVERT_LOW_S + Opcode::from(!is_signed), x));
        let raised = self.each(DOUBLES, &mut |this, at| {
            let quotient = this.emit(FLOAT_DIV, DOUBLES, &[dividends[at], divisors[at]]);
            let whole = this.emit(TRUNC, DOUBLES, &[quotient]);
            this.with_double(FLOAT_ADD, whole, super::elementary::ROUNDER)
        });
        let quotient = self.narrow(raised, DOUBLES);
        if !is_remainder {
            return quotient;
        }
        let product = self.emit(MUL, INTS, &[quotient, b]);
        self.emit(SUB, INTS, &[a, product])
    }

    /// The same for signed lanes and a divisor of `1 << shift`, with `shift` at least 1.
    pub(super) fn divide_by_shift(&mut self, form: Form, is_remainder: bool, x: Operand, shift: u32) -> Operand {
        let sign = self.shift(SHR_S, form, x, form.ty.bits() - 1);
        let bias = self.shift(SHR_U, form, sign, form.ty.bits() - shift);
        let toward_zero = self.emit(ADD, form, &[x, bias]);
        if !is_remainder {
            return self.shift(SHR_S, form, toward_zero, shift);
        }
        let multiple = self.with_constant(AND, form, toward_zero, u64::MAX << shift);
        self.emit(SUB, form, &[x, multiple])
    }

    /// The whole products of two vectors of 32 bits.
    pub(super) fn long_products(&mut self, is_signed: bool, factors: [Operand; 2]) -> Parts {
        let opcode = I64X2_EXTMUL_LOW_S + 2 * Opcode::from(!is_signed);
        [opcode, opcode + 1].map(|opcode| self.code.make(Kind::V128, opcode, &factors))
    }

    /// Narrow signed operands have had their signs extended.
    pub(super) fn high_half(&mut self, is_signed: bool, form: Form, a: Operand, b: Operand) -> Operand {
        let high = match form.kind() {
            _ if form.is_wide() => return self.wide_high_half(is_signed, form, a, b),
            Kind::V128 if form.ty.bits() == 32 => {
                let products = self.long_products(is_signed, [a, b]);
                self.code.shuffle(products, [1, 3, 5, 7])
            }
            Kind::V128 => {
                let product = self.emit(MUL, form, &[a, b]);
                self.shift(SHR_U, form, product, form.ty.bits())
            }
            _ => {
                let factors = [a, b].map(|x| self.extend(x, is_signed));
                let product = self.emit(MUL, LONG, &factors);
                let high = self.shift(SHR_U, LONG, product, form.ty.bits());
                self.code.make(Kind::I32, WRAP, &[high])
            }
        };
        self.trimmed(form, high)
    }

    /// By the four products of the factors' halves.
    fn wide_high_half(&mut self, is_signed: bool, form: Form, a: Operand, b: Operand) -> Operand {
        let split =
            |this: &mut Self, x| [this.with_constant(AND, form, x, u32::MAX.into()), this.shift(SHR_U, form, x, 32)];
        let ([a_low, a_high], [b_low, b_high]) = (split(self, a), split(self, b));
        let product_plus = |this: &mut Self, factors: [Operand; 2], term| {
            let product = this.emit(MUL, form, &factors);
            this.emit(ADD, form, &[product, term])
        };
        let lowest = self.emit(MUL, form, &[a_low, b_low]);
        let carry = self.shift(SHR_U, form, lowest, 32);
        let middle = product_plus(self, [a_high, b_low], carry);
        let [middle_low, middle_high] = split(self, middle);
        let (middle, high) =
            (product_plus(self, [a_low, b_high], middle_low), product_plus(self, [a_high, b_high], middle_high));
        let carry = self.shift(SHR_U, form, middle, 32);
        let mut high = self.emit(ADD, form, &[high, carry]);
        // Read as unsigned, a negative factor has added the other one to the high half.
        for (factor, other) in [(a, b), (b, a)].into_iter().filter(|_| is_signed) {
            let sign = self.shift(SHR_S, form, factor, 63);
            let excess = self.emit(AND, form, &[sign, other]);
            high = self.emit(SUB, form, &[high, excess]);
        }
        high
    }

    /// Swaps the halves, then the halves of those, and so on. The type has 32 bits or more.
    pub(super) fn reverse_bits(&mut self, form: Form, mut x: Operand) -> Operand {
        for width in (0..form.ty.bits().ilog2()).map(|level| 1 << level) {
            let mask = u64::MAX / ((1 << width) + 1);
            let (low, lowered) = (self.with_constant(AND, form, x, mask), self.shift(SHR_U, form, x, width));
            let halves = [self.shift(SHL, form, low, width), self.with_constant(AND, form, lowered, mask)];
            x = self.emit(OR, form, &halves);
        }
        x
    }

    /// Of a vector of up to 32 bits.
    pub(super) fn count_ones(&mut self, x: Operand) -> Operand {
        let opcodes = [I8X16_POPCNT, I16X8_ADD_PAIRS_U, I32X4_ADD_PAIRS_U];
        opcodes.into_iter().fold(x, |x, opcode| self.code.make(Kind::V128, opcode, &[x]))
    }
}
