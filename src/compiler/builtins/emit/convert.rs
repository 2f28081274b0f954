//! `convert_*`, with saturation and rounding modes.
//!
//! The IR converts to floats by rounding to nearest. A directed rounding converts that result back, sees which way it
//! went, and steps to the neighbouring float if that was the wrong way.

use super::Call;
use super::ops::last_word;
use crate::ir::{BinaryOp, Conversion, Type, UnaryOp, Value, eval};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

impl Call<'_, '_> {
    pub(super) fn conversion(&mut self, [x, ..]: [Value; 3]) -> Value {
        let (to, to_signed) = (self.result_type(), self.signature.result.element.is_signed_integer());
        match (self.element().is_float(), to.is_float()) {
            (true, true) => self.resize_float(x, to),
            (true, false) => self.float_to_integer(x, to, to_signed),
            (false, true) => self.integer_to_float(x, to),
            (false, false) => {
                let x = if self.saturates() { self.clamp_integer(x, to, to_signed) } else { x };
                self.builder.resize(x, to, self.is_signed())
            }
        }
    }

    fn saturates(&self) -> bool {
        self.name.contains("_sat")
    }

    fn rounding(&self, default: Rounding) -> Rounding {
        match last_word(self.name) {
            "rte" => Rounding::Nearest,
            "rtz" => Rounding::TowardZero,
            "rtp" => Rounding::Up,
            "rtn" => Rounding::Down,
            _ => default,
        }
    }

    fn clamp_integer(&mut self, mut x: Value, to: Type, to_signed: bool) -> Value {
        let (from_low, from_high) = range(self.ty(x), self.is_signed());
        let (low, high) = range(to, to_signed);
        if from_low < low {
            x = self.builder.binary_constant(BinaryOp::SMax, x, low as u64);
        }
        if from_high > high {
            let limit = self.builder.constant(self.ty(x), high as u64);
            x = self.min(x, limit);
        }
        x
    }

    fn float_to_integer(&mut self, x: Value, to: Type, to_signed: bool) -> Value {
        let x = if self.ty(x) == Type::F16 { self.builder.convert(Conversion::FloatResize, x, Type::F32) } else { x };
        // A float holds both ends of a narrow type, and a maximum with 0 makes a NaN 0.
        let is_clamped = self.saturates() && !to_signed && to.bits() <= 16;
        let x = if is_clamped {
            let (zero, greatest) = (self.number(x, 0.0), self.number(x, to.mask() as f64));
            let raised = self.builder.binary(BinaryOp::FMax, x, zero);
            self.builder.binary(BinaryOp::FMin, raised, greatest)
        } else {
            x
        };
        let whole = match self.rounding(Rounding::TowardZero) {
            Rounding::Nearest => self.builder.unary(UnaryOp::RoundEven, x),
            Rounding::TowardZero => x,
            Rounding::Up => self.builder.unary(UnaryOp::Ceil, x),
            Rounding::Down => self.builder.unary(UnaryOp::Floor, x),
        };
        let conversion = if to_signed { Conversion::FloatToSigned } else { Conversion::FloatToUnsigned };
        let converted = self.builder.convert(conversion, whole, to);
        if is_clamped || !self.saturates() {
            return converted;
        }
        let (low, high) = range(to, to_signed);
        let (least, past_greatest) = (self.number(x, low as f64), self.number(x, (high + 1) as f64));
        let (is_low, is_high, is_nan) = (self.fle(whole, least), self.fle(past_greatest, whole), self.test_nan(x));
        let result = self.select(is_low, low as u64, converted);
        let result = self.select(is_high, high as u64, result);
        self.select(is_nan, 0, result)
    }

    fn integer_to_float(&mut self, x: Value, to: Type) -> Value {
        let signed = self.is_signed();
        let conversion = if signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
        // The bits of the significand, with its hidden one.
        let digits = eval::float_bits(to, f64::INFINITY).trailing_zeros() + 1;
        if self.rounding(Rounding::Nearest) == Rounding::Nearest || self.ty(x).bits() <= digits {
            return self.builder.convert(conversion, x, to);
        }
        if to == Type::F16 {
            // Rounding twice in one direction does no harm, and a float holds any integer's magnitude.
            let single = self.integer_to_float(x, Type::F32);
            return self.resize_float(single, to);
        }
        let nearest = self.builder.convert(conversion, x, to);
        let (size, is_negative) = if signed {
            let zero = self.builder.constant(self.ty(x), 0);
            let negated = self.sub(zero, x);
            (self.max(x, negated), self.test_sign(x))
        } else {
            (x, self.builder.bool(false))
        };
        let nearest_size = self.builder.unary(UnaryOp::FAbs, nearest);
        // The largest integers round up to a power of two that their type cannot hold, so converting back would
        // overflow.
        let fits = self.flt(nearest_size, eval::float_bits(to, (range(self.ty(x), false).1 + 1) as f64));
        let back = self.builder.convert(Conversion::FloatToUnsigned, nearest_size, self.ty(x));
        let (grew, shrank, overflowed) = (self.ult(size, back), self.ult(back, size), self.not(fits));
        let (grew, shrank) = (self.or(grew, overflowed), self.and(shrank, fits));
        self.apply_direction(nearest, is_negative, grew, shrank)
    }

    /// Rounds as the function's name says.
    pub(super) fn resize_float(&mut self, x: Value, to: Type) -> Value {
        let nearest = self.builder.convert(Conversion::FloatResize, x, to);
        if self.rounding(Rounding::Nearest) == Rounding::Nearest || self.ty(x).bits() <= to.bits() {
            return nearest;
        }
        let back = self.builder.convert(Conversion::FloatResize, nearest, self.ty(x));
        let (size, back) = (self.magnitude(x), self.magnitude(back));
        let (grew, shrank, is_negative) = (self.ult(size, back), self.ult(back, size), self.test_sign(x));
        let (directed, is_nan) = (self.apply_direction(nearest, is_negative, grew, shrank), self.test_nan(x));
        self.select(is_nan, nearest, directed)
    }

    /// Turns `nearest`, whose magnitude `grew` or `shrank` when it was rounded, into the result for the rounding mode
    /// in the function's name.
    fn apply_direction(&mut self, nearest: Value, is_negative: Value, grew: Value, shrank: Value) -> Value {
        let away_from_zero = match self.rounding(Rounding::Nearest) {
            Rounding::Up => self.not(is_negative),
            Rounding::Down => is_negative,
            _ => self.builder.bool(false),
        };
        let bits = self.bits(nearest);
        let [grew, shrank] = [grew, shrank].map(|flag| self.builder.resize(flag, self.ty(bits), false));
        let (outer, inner) = (self.add(bits, shrank), self.sub(bits, grew));
        let bits = self.select(away_from_zero, outer, inner);
        self.with_type_of(nearest, bits)
    }
}

/// The least and the greatest value of an integer type.
fn range(ty: Type, signed: bool) -> (i128, i128) {
    let count = 1i128 << ty.bits();
    if signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}
