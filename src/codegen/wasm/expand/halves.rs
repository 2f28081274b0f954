//! Expands the operations on `half`s, which WebAssembly lacks, into those on `float`s and integers. A `float` has over twice
//! the digits, so rounding its sum, product, quotient or root to a `half` gives the correctly rounded one.

use super::Expansion;
use crate::wasm::graph::{Source, ValueId, ValueIds};
use clscope_compiler::ir::{BinaryOp, BinaryOp::*, Comparison, Conversion, Op, Type, UnaryOp};

/// The digits that a `float` has and a `half` lacks.
const EXTRA_DIGITS: u32 = 13;
/// The difference of their exponents' biases, in a `float`'s field.
const REBIAS: u32 = (127 - 15) << 23;
const HALF_SIGN: u32 = 0x8000;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_QUIET: u32 = 0x0200;
const LEAST_NORMAL_HALF: u32 = 0x0400;
const FLOAT_INFINITY: u32 = f32::INFINITY.to_bits();
/// The last digit of this `float` is worth a subnormal `half`'s, so adding it rounds a small number to those.
const ALIGNER: u32 = 0.5_f32.to_bits();

impl Expansion<'_> {
    /// `None` if the operation has no `half`, or is better left as it is.
    pub(super) fn on_halves(&mut self, op: &Op, operands: &[ValueId], result_type: Type) -> Option<ValueId> {
        let ty = self.graph.values[*operands.last()?].ty;
        match (op, ty, result_type) {
            (Op::Convert(Conversion::FloatResize), Type::F32, Type::F16) => return Some(self.half_of(operands[0])),
            (Op::Convert(Conversion::FloatResize), Type::F16, Type::F32) => return Some(self.float_of(operands[0])),
            (Op::Select | Op::Native(_) | Op::Convert(Conversion::Bitcast), ..) => return None,
            // These keep a NaN's bits.
            (Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs), ..) => return None,
            _ if ty != Type::F16 => return None,
            _ => {}
        }
        let floats: ValueIds = operands.iter().map(|&half| self.float_of(half)).collect();
        if result_type != Type::F16 {
            return Some(self.compute(op.clone(), &floats, result_type));
        }
        let result = self.compute(op.clone(), &floats, Type::F32);
        Some(self.half_of(result))
    }

    fn float_of(&mut self, half: ValueId) -> ValueId {
        let bits = self.convert(Conversion::Bitcast, half, Type::I16);
        let bits = self.convert(Conversion::ZeroExtend, bits, Type::I32);
        let (magnitude, sign) = (self.with(And, bits, HALF_SIGN - 1), self.with(And, bits, HALF_SIGN));
        let shifted = self.with(Shl, magnitude, EXTRA_DIGITS);
        let (normal, infinite) = (self.with(Add, shifted, REBIAS), self.with(Or, shifted, FLOAT_INFINITY));
        let nan = self.with(Or, infinite, HALF_QUIET << EXTRA_DIGITS);
        let aligned = self.with(Or, magnitude, ALIGNER);
        let subnormal = self.on_floats(FSub, aligned, ALIGNER);
        let ranges = [(HALF_INFINITY + 1, infinite), (HALF_INFINITY, normal), (LEAST_NORMAL_HALF, subnormal)];
        let operands = [self.by_range(magnitude, nan, ranges), self.with(Shl, sign, 16)];
        let bits = self.compute(Op::Binary(Or), &operands, Type::I32);
        self.convert(Conversion::Bitcast, bits, Type::F32)
    }

    fn half_of(&mut self, float: ValueId) -> ValueId {
        let bits = self.convert(Conversion::Bitcast, float, Type::I32);
        let (magnitude, high) = (self.with(And, bits, i32::MAX as u32), self.with(LShr, bits, 16));
        let kept = self.with(LShr, magnitude, EXTRA_DIGITS);
        let payload = self.with(And, kept, LEAST_NORMAL_HALF - 1);
        let nan = self.with(Or, payload, HALF_INFINITY | HALF_QUIET);
        // Just under half of the last digit, and the rest of it if that digit is odd, rounds ties to even.
        let terms = [
            self.with(Add, magnitude, (1_u32 << (EXTRA_DIGITS - 1)).wrapping_sub(REBIAS + 1)),
            self.with(And, kept, 1),
        ];
        let rounded = self.compute(Op::Binary(Add), &terms, Type::I32);
        let normal = self.with(LShr, rounded, EXTRA_DIGITS);
        let aligned = self.on_floats(FAdd, magnitude, ALIGNER);
        let (subnormal, infinite) = (self.with(Sub, aligned, ALIGNER), self.word(HALF_INFINITY));
        let as_float = |half: u32| (half << EXTRA_DIGITS) + REBIAS;
        let ranges = [
            (FLOAT_INFINITY + 1, infinite),
            (as_float(HALF_INFINITY), normal),
            (as_float(LEAST_NORMAL_HALF), subnormal),
        ];
        let operands = [self.by_range(magnitude, nan, ranges), self.with(And, high, HALF_SIGN)];
        let bits = self.compute(Op::Binary(Or), &operands, Type::I32);
        let bits = self.convert(Conversion::Truncate, bits, Type::I16);
        self.convert(Conversion::Bitcast, bits, Type::F16)
    }

    /// The value of the last range whose end is above `magnitude`, or else `above_all`.
    fn by_range(&mut self, magnitude: ValueId, above_all: ValueId, ranges: [(u32, ValueId); 3]) -> ValueId {
        ranges.into_iter().fold(above_all, |above, (end, within)| {
            let operands = [magnitude, self.word(end)];
            let is_within = self.compute(Op::Compare(Comparison::SLt), &operands, Type::Bool);
            self.compute(Op::Select, &[is_within, within, above], Type::I32)
        })
    }

    fn word(&mut self, bits: u32) -> ValueId {
        self.value(Type::I32, Source::Constant(bits.into()))
    }

    fn with(&mut self, op: BinaryOp, x: ValueId, constant: u32) -> ValueId {
        let operands = [x, self.word(constant)];
        self.compute(Op::Binary(op), &operands, Type::I32)
    }

    /// The operands and the result are the bits of `float`s.
    fn on_floats(&mut self, op: BinaryOp, x: ValueId, constant: u32) -> ValueId {
        let operands =
            [self.convert(Conversion::Bitcast, x, Type::F32), self.value(Type::F32, Source::Constant(constant.into()))];
        let result = self.compute(Op::Binary(op), &operands, Type::F32);
        self.convert(Conversion::Bitcast, result, Type::I32)
    }

    fn convert(&mut self, conversion: Conversion, x: ValueId, ty: Type) -> ValueId {
        self.compute(Op::Convert(conversion), &[x], ty)
    }
}
