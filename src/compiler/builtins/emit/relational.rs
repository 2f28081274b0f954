//! The relational functions, `select` and the vector shuffles.

use smallvec::smallvec;

use super::Call;
use super::ops::named_operation;
use crate::ir::{Comparison, Remark, Type, Value, Values};

impl Call<'_, '_> {
    pub(super) fn relational(&mut self) -> Values {
        let is_vector = self.signature.result.lanes > 1;
        match self.name {
            "any" | "all" => {
                let (op, lanes) = (named_operation(self.name, self.element()), self.arguments[0]);
                let combined = lanes[1..].iter().fold(lanes[0], |sum, &lane| self.builder.binary(op, sum, lane));
                let is_set = self.test_sign(combined);
                smallvec![self.builder.resize(is_set, Type::I32, false)]
            }
            "select" => self.each_lane(|call, [a, b, c]| {
                let takes_b = if is_vector { call.test_sign(c) } else { call.ne(c, 0) };
                call.select(takes_b, b, a)
            }),
            "bitselect" => self.each_lane(|call, operands| {
                let [a, b, c] = operands.map(|operand| call.bits(operand));
                let differing = call.xor(a, b);
                let flipped = call.and(differing, c);
                let bits = call.xor(a, flipped);
                let bits = call.builder.remarked(Remark::BitSelect, &[a, b, c, bits], call.ty(bits));
                call.with_type_of(operands[0], bits)
            }),
            // True is 1 in a scalar and -1 in a vector.
            _ => self.each_lane(|call, [x, y, _]| {
                let holds = call.test(x, y);
                call.builder.resize(holds, call.result_type(), is_vector)
            }),
        }
    }

    fn test(&mut self, x: Value, y: Value) -> Value {
        match self.name {
            "isequal" => self.builder.compare(Comparison::FEq, x, y),
            "isnotequal" => self.builder.compare(Comparison::FNe, x, y),
            "isgreater" => self.flt(y, x),
            "isgreaterequal" => self.fle(y, x),
            "isless" => self.flt(x, y),
            "islessequal" => self.fle(x, y),
            "islessgreater" => {
                let (is_less, is_greater) = (self.flt(x, y), self.flt(y, x));
                self.or(is_less, is_greater)
            }
            "isordered" | "isunordered" => {
                let (x_is_nan, y_is_nan) = (self.test_nan(x), self.test_nan(y));
                let is_unordered = self.or(x_is_nan, y_is_nan);
                if self.name == "isordered" { self.not(is_unordered) } else { is_unordered }
            }
            "isinf" => self.test_infinite(x),
            "isnan" => self.test_nan(x),
            "isfinite" => {
                let magnitude = self.magnitude(x);
                self.ult(magnitude, self.infinity_bits(x))
            }
            "isnormal" => {
                let (magnitude, infinity) = (self.magnitude(x), self.infinity_bits(x));
                let least_normal = 1 << infinity.trailing_zeros();
                let above_least = self.sub(magnitude, least_normal);
                self.ult(above_least, infinity - least_normal)
            }
            _signbit => self.test_sign(x),
        }
    }

    pub(super) fn shuffle(&mut self) -> Values {
        let (mask, sources) = self.arguments.split_last().expect("a shuffle has a mask");
        let (mask, lanes) = (*mask, sources.concat());
        mask.iter().map(|&index| self.pick(&lanes, index)).collect()
    }

    /// `lanes[index]`, with the index taken modulo their number, a power of two.
    pub(super) fn pick(&mut self, lanes: &[Value], index: Value) -> Value {
        if let [only] = *lanes {
            return only;
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let bit = self.and(index, low.len() as u64);
        let (is_high, high, low) = (self.ne(bit, 0), self.pick(high, index), self.pick(low, index));
        self.select(is_high, high, low)
    }
}
