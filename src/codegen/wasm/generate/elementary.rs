//! The commonest of a GPU's own functions, on a vector of floats. `ir::eval` rounds a double's result, which takes a call of the
//! host for each lane. Here a series in doubles comes close enough to tell how nearly every result rounds, and the host is
//! asked only for the rest (Ziv's method).

use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::Generator;
use super::assembler::Operand;
use super::opcodes::*;
use super::values::{DOUBLES, FLOATS, LONGS, Parts};
use crate::wasm::graph::ValueId;
use clscope_compiler::ir::NativeOp;

/// No approximation is further from the truth than this share of it.
const TOLERANCE: f64 = 1.0 / (1_u64 << 36) as f64;
const FRACTION_BITS: u32 = 52;
/// Adding this rounds a smaller double to a whole number, which is then in the sum's low bits.
pub const ROUNDER: f64 = (3_u64 << (FRACTION_BITS - 1)) as f64;
/// Past this exponent, a float has overflowed or underflowed.
const MAX_EXPONENT: f64 = 200.0;
/// The first two parts of π have 30 digits, so their products with the half turns of an angle up to `MAX_ANGLE` are exact.
const PI_PARTS: [f64; 3] = [3.141592651605606, 1.9841871583270443e-9, 1.034036596358821e-18];
const MAX_ANGLE: f64 = (1 << 22) as f64;

impl Generator<'_> {
    /// The results, and a vector of `bool`s that says which are doubtful. `None` for any other function.
    pub(super) fn approximate(&mut self, op: NativeOp, operands: &[ValueId]) -> Option<[Operand; 2]> {
        use NativeOp::*;
        if !matches!(op, Exp | Exp2 | Log | Log2 | Pow | Sin | Cos | Tanh) {
            return None;
        }
        let doubles: Vec<Parts> = operands.iter().map(|&operand| self.promoted(operand)).collect();
        // A NaN stands for an argument that is out of a series' range.
        let results = self.each(DOUBLES, &mut |this, at| {
            let x = doubles[0][at];
            match op {
                Sin | Cos => this.sine(x, op == Cos),
                Log2 => this.log2(x),
                Log => {
                    let logarithm = this.log2(x);
                    this.with_double(FLOAT_MUL, logarithm, LN_2)
                }
                Tanh => this.tanh(x),
                _ => {
                    let exponent = match op {
                        Exp => this.with_double(FLOAT_MUL, x, LOG2_E),
                        Exp2 => x,
                        _ => {
                            let logarithm = this.log2(x);
                            this.emit(FLOAT_MUL, DOUBLES, &[logarithm, doubles[1][at]])
                        }
                    };
                    let parts = this.exp2_parts(exponent);
                    this.emit(FLOAT_ADD, DOUBLES, &parts)
                }
            }
        });
        let bounds = [1.0 - TOLERANCE, 1.0 + TOLERANCE].map(|factor| {
            let bound = results.map(|result| self.with_double(FLOAT_MUL, result, factor));
            self.floats_of(bound)[0]
        });
        Some([bounds[0], self.emit(FLOAT_NE, FLOATS, &bounds)])
    }

    pub(super) fn with_double(&mut self, row: Row, x: Operand, constant: f64) -> Operand {
        self.with_constant(row, DOUBLES, x, constant.to_bits())
    }

    /// A polynomial with `count` terms. `ratio` gives each coefficient from the one before it, whose index it takes.
    fn series(&mut self, x: Operand, first: f64, count: u32, ratio: fn(f64) -> f64) -> Operand {
        let mut coefficients = vec![first];
        (1..count).for_each(|index| coefficients.push(coefficients[index as usize - 1] * ratio(f64::from(index - 1))));
        let mut sum = self.constant(DOUBLES, coefficients[count as usize - 1].to_bits());
        for &coefficient in coefficients.iter().rev().skip(1) {
            let product = self.emit(FLOAT_MUL, DOUBLES, &[sum, x]);
            sum = self.with_double(FLOAT_ADD, product, coefficient);
        }
        sum
    }

    /// The nearest whole number, and a double that has it in its low bits.
    fn nearest_whole(&mut self, x: Operand) -> [Operand; 2] {
        let raised = self.with_double(FLOAT_ADD, x, ROUNDER);
        [self.with_double(FLOAT_SUB, raised, ROUNDER), raised]
    }

    /// Two to the power of `x`, as the sum of a whole power and the rest.
    fn exp2_parts(&mut self, x: Operand) -> [Operand; 2] {
        let x = self.with_double(PSEUDO_MAX, x, -MAX_EXPONENT);
        let x = self.with_double(PSEUDO_MIN, x, MAX_EXPONENT);
        let [whole, bits] = self.nearest_whole(x);
        let fraction = self.emit(FLOAT_SUB, DOUBLES, &[x, whole]);
        let quotient = self.series(fraction, LN_2, 10, |index| LN_2 / (index + 2.0));
        let excess = self.emit(FLOAT_MUL, DOUBLES, &[quotient, fraction]);
        let exponent = self.shift(SHL, LONGS, bits, FRACTION_BITS);
        let power = self.with_double(ADD, exponent, 1.0);
        [power, self.emit(FLOAT_MUL, DOUBLES, &[power, excess])]
    }

    fn tanh(&mut self, x: Operand) -> Operand {
        let exponent = self.with_double(FLOAT_MUL, x, 2.0 * LOG2_E);
        let [power, rest] = self.exp2_parts(exponent);
        let [above, below] = [-1.0, 1.0].map(|term| {
            let sum = self.with_double(FLOAT_ADD, power, term);
            self.emit(FLOAT_ADD, DOUBLES, &[sum, rest])
        });
        // Only a zero would lose its sign.
        let operands = [self.emit(FLOAT_DIV, DOUBLES, &[above, below]), self.with_double(AND, x, -0.0)];
        self.emit(OR, DOUBLES, &operands)
    }

    /// `x` is 2ⁿ m, with m from √½ to √2, and ln m is 2 atanh((m - 1) / (m + 1)).
    fn log2(&mut self, x: Operand) -> Operand {
        let raised = self.with_constant(ADD, LONGS, x, 1_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
        let biased = self.shift(SHR_U, LONGS, raised, FRACTION_BITS);
        let biased = self.with_double(OR, biased, ROUNDER);
        let doublings = self.with_double(FLOAT_SUB, biased, ROUNDER + f64::from(f64::MAX_EXP - 1));
        let fraction = self.with_constant(AND, LONGS, raised, (1 << FRACTION_BITS) - 1);
        let m = self.with_double(ADD, fraction, FRAC_1_SQRT_2);
        let sides = [-1.0, 1.0].map(|term| self.with_double(FLOAT_ADD, m, term));
        let quotient = self.emit(FLOAT_DIV, DOUBLES, &sides);
        let rest = self.odd_series(quotient, 2.0 * LOG2_E, |index| (2.0 * index + 1.0) / (2.0 * index + 3.0));
        let logarithm = self.emit(FLOAT_ADD, DOUBLES, &[doublings, rest]);
        let (zero, is_finite) = (self.constant(DOUBLES, 0), self.with_double(FLOAT_LT, x, f64::INFINITY));
        let is_positive = self.emit(FLOAT_LT, DOUBLES, &[zero, x]);
        let is_ordinary = self.emit(AND, DOUBLES, &[is_finite, is_positive]);
        self.nan_unless(is_ordinary, logarithm)
    }

    /// The angle is so many half turns and a rest of at most a quarter turn. A cosine is the sine of a quarter turn more.
    fn sine(&mut self, x: Operand, is_cosine: bool) -> Operand {
        let (lead, half_turns) = (if is_cosine { 0.5 } else { 0.0 }, self.with_double(FLOAT_MUL, x, FRAC_1_PI));
        let half_turns = self.with_double(FLOAT_ADD, half_turns, lead);
        let [whole, bits] = self.nearest_whole(half_turns);
        let whole = self.with_double(FLOAT_SUB, whole, lead);
        let rest = PI_PARTS.into_iter().fold(x, |rest, part| {
            let product = self.with_double(FLOAT_MUL, whole, part);
            self.emit(FLOAT_SUB, DOUBLES, &[rest, product])
        });
        let sine = self.odd_series(rest, 1.0, |index| -1.0 / ((2.0 * index + 2.0) * (2.0 * index + 3.0)));
        let sign = self.shift(SHL, LONGS, bits, 63);
        let (sine, size) = (self.emit(XOR, DOUBLES, &[sine, sign]), self.emit(FLOAT_ABS, DOUBLES, &[x]));
        let is_small = self.with_double(FLOAT_LT, size, MAX_ANGLE);
        self.nan_unless(is_small, sine)
    }

    /// In the odd powers of `x`, up to the 17th.
    fn odd_series(&mut self, x: Operand, first: f64, ratio: fn(f64) -> f64) -> Operand {
        let square = self.emit(FLOAT_MUL, DOUBLES, &[x, x]);
        let quotient = self.series(square, first, 9, ratio);
        self.emit(FLOAT_MUL, DOUBLES, &[quotient, x])
    }

    fn nan_unless(&mut self, condition: Operand, x: Operand) -> Operand {
        let nans = self.with_constant(XOR, LONGS, condition, u64::MAX);
        self.emit(OR, LONGS, &[x, nans])
    }
}
