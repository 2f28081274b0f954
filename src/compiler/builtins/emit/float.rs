//! The math, common and geometric functions.

use std::f64::consts::{LN_2, LOG2_10, LOG10_2, PI};

use smallvec::smallvec;

use super::Call;
use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::{BinaryOp, Conversion, NativeOp, UnaryOp, Value, Values, eval};

/// The `half_` functions for which WGSL's own functions are within OpenCL's bound of 8192 ulp. For the others, WGSL
/// allows too large a relative error near their zeros, or has too small a range.
const NATIVE_HALF: [&str; 6] = ["exp", "exp2", "exp10", "sqrt", "rsqrt", "recip"];

impl Call<'_, '_> {
    pub(super) fn float(&mut self) -> Values {
        if let Some(name) = self.name.strip_prefix("native_") {
            return self.each_lane(|call, [x, y, _]| call.native_function(name, x, y));
        }
        if let Some(name) = self.name.strip_prefix("half_").filter(|name| NATIVE_HALF.contains(name)) {
            return self.each_lane(|call, [x, y, _]| {
                let result = call.native_function(name, x, y);
                if !name.starts_with("exp") {
                    return result;
                }
                // A software adapter's `exp2` clamps its argument, and so turns a NaN into a number.
                let is_nan = call.test_nan(x);
                call.select(is_nan, x, result)
            });
        }
        if self.signature.parameters.iter().all(|parameter| parameter.pointer.is_none()) {
            let lanes = 0..usize::from(self.signature.result.lanes);
            let inline: Option<Values> = lanes.map(|index| self.float_lane(self.lane(index))).collect();
            return inline.unwrap_or_else(|| self.library_lanes(self.name, self.signature.result.element));
        }
        let (returned, stored) = self.two_results();
        let access = Self::aligned(self.ty(stored[0]), stored.len());
        self.builder.store(self.scalar(self.arguments.len() - 1), &stored, access);
        returned
    }

    /// One lane of a function that takes only a few operations. `None` for any other, which the library implements.
    fn float_lane(&mut self, [x, y, z]: [Value; 3]) -> Option<Value> {
        Some(match self.name {
            "fabs" => self.builder.unary(UnaryOp::FAbs, x),
            "floor" => self.builder.unary(UnaryOp::Floor, x),
            "ceil" => self.builder.unary(UnaryOp::Ceil, x),
            "trunc" => self.builder.unary(UnaryOp::Trunc, x),
            "rint" => self.builder.unary(UnaryOp::RoundEven, x),
            "sqrt" => self.builder.unary(UnaryOp::Sqrt, x),
            "round" => self.round(x),
            "degrees" => self.scale(x, 180.0 / PI),
            "radians" => self.scale(x, PI / 180.0),
            "sign" => self.sign(x),
            "copysign" => self.copysign(x, y),
            "fmin" => self.min(x, y),
            "fmax" => self.max(x, y),
            "minmag" | "maxmag" => self.by_magnitude(x, y, self.name == "maxmag"),
            "fdim" => {
                let (is_less, difference) = (self.fle(x, y), self.fsub(x, y));
                self.select(is_less, 0, difference)
            }
            "half_divide" => self.builder.binary(BinaryOp::FDiv, x, y),
            "mad" => self.mad(x, y, z),
            "mix" => {
                let span = self.fsub(y, x);
                self.mad(span, z, x)
            }
            "step" => {
                let (is_below, one) = (self.flt(y, x), self.number(x, 1.0));
                self.select(is_below, 0, one)
            }
            "smoothstep" => self.smoothstep(x, y, z),
            "nextafter" => self.nextafter(x, y),
            "nan" => {
                let quiet = eval::float_bits(self.result_type(), f64::NAN);
                let bits = self.or(x, quiet);
                self.builder.convert(Conversion::Bitcast, bits, self.result_type())
            }
            _ => return None,
        })
    }

    /// For a function with a pointer argument: the lanes that it returns, and the lanes that it stores.
    fn two_results(&mut self) -> (Values, Values) {
        let element = self.element();
        let (first, second, second_element) = match self.name {
            "fract" => return self.arguments[0].iter().map(|&x| self.fract(x)).unzip(),
            "modf" => return self.arguments[0].iter().map(|&x| self.modf(x)).unzip(),
            "sincos" => ("sin", "cos", element),
            "frexp" => ("frexp", "frexp_exponent", Element::Int),
            "lgamma_r" => ("lgamma", "lgamma_sign", Element::Int),
            _remquo => ("remainder", "remquo_quotient", Element::Int),
        };
        (self.library_lanes(first, element), self.library_lanes(second, second_element))
    }

    fn modf(&mut self, x: Value) -> (Value, Value) {
        let (whole, is_infinite) = (self.builder.unary(UnaryOp::Trunc, x), self.test_infinite(x));
        let fraction = self.fsub(x, whole);
        let fraction = self.select(is_infinite, 0, fraction);
        (self.copysign(fraction, x), whole)
    }

    fn native_function(&mut self, name: &str, x: Value, y: Value) -> Value {
        let (op, operands) = match name {
            "sin" => (NativeOp::Sin, [x, y]),
            "cos" => (NativeOp::Cos, [x, y]),
            "tan" => (NativeOp::Tan, [x, y]),
            "exp" => (NativeOp::Exp, [x, y]),
            "exp2" => (NativeOp::Exp2, [x, y]),
            "exp10" => (NativeOp::Exp2, [self.scale(x, LOG2_10), y]),
            "log2" => (NativeOp::Log2, [x, y]),
            "log" | "log10" => {
                let binary = self.native(NativeOp::Log2, &[x]);
                return self.scale(binary, if name == "log" { LN_2 } else { LOG10_2 });
            }
            "sqrt" => (NativeOp::Sqrt, [x, y]),
            "rsqrt" => (NativeOp::InverseSqrt, [x, y]),
            "recip" => (NativeOp::Divide, [self.number(x, 1.0), x]),
            "divide" => (NativeOp::Divide, [x, y]),
            _powr => (NativeOp::Pow, [x, y]),
        };
        self.native(op, &operands[..op.operand_count()])
    }

    fn scale(&mut self, x: Value, factor: f64) -> Value {
        self.fmul(x, eval::float_bits(self.ty(x), factor))
    }

    /// Rounds halves away from zero. Adding a half first would round twice.
    fn round(&mut self, x: Value) -> Value {
        let whole = self.builder.unary(UnaryOp::Trunc, x);
        let fraction = self.fsub(x, whole);
        let (fraction, half) = (self.builder.unary(UnaryOp::FAbs, fraction), self.number(x, 0.5));
        let (goes_away, one) = (self.fle(half, fraction), self.number(x, 1.0));
        let step = self.copysign(one, x);
        let away = self.fadd(whole, step);
        self.select(goes_away, away, whole)
    }

    fn sign(&mut self, x: Value) -> Value {
        let (magnitude, one) = (self.magnitude(x), self.number(x, 1.0));
        let (is_zero, is_nan, unit) = (self.eq(magnitude, 0), self.test_nan(x), self.copysign(one, x));
        let sign = self.select(is_zero, x, unit);
        self.select(is_nan, 0, sign)
    }

    /// `maxmag` if `greater`, else `minmag`.
    fn by_magnitude(&mut self, x: Value, y: Value, greater: bool) -> Value {
        let [size_x, size_y] = [x, y].map(|value| self.builder.unary(UnaryOp::FAbs, value));
        let (x_is_less, y_is_less) = (self.flt(size_x, size_y), self.flt(size_y, size_x));
        let (tie, if_x_less, if_y_less) = if greater { (self.max(x, y), y, x) } else { (self.min(x, y), x, y) };
        let otherwise = self.select(y_is_less, if_y_less, tie);
        self.select(x_is_less, if_x_less, otherwise)
    }

    fn smoothstep(&mut self, low: Value, high: Value, x: Value) -> Value {
        let [zero, one, minus_two, three] = [0.0, 1.0, -2.0, 3.0].map(|value| self.number(x, value));
        let (distance, span) = (self.fsub(x, low), self.fsub(high, low));
        let t = self.builder.binary(BinaryOp::FDiv, distance, span);
        let t = self.clamp(t, zero, one);
        let (square, slope) = (self.fmul(t, t), self.mad(minus_two, t, three));
        self.fmul(square, slope)
    }

    fn fract(&mut self, x: Value) -> (Value, Value) {
        let whole = self.builder.unary(UnaryOp::Floor, x);
        let fraction = self.fsub(x, whole);
        let below_one = self.builder.constant(self.ty(x), eval::float_bits(self.ty(x), 1.0) - 1);
        let fraction = self.min(fraction, below_one);
        // Zeros and infinities give a zero of their sign. Subtracting 1 wraps a zero around, so one test finds both.
        let (magnitude, zero) = (self.magnitude(x), self.number(x, 0.0));
        let lowered = self.sub(magnitude, 1);
        let is_ordinary = self.ult(lowered, self.infinity_bits(x) - 1);
        let signed_zero = self.copysign(zero, x);
        let fraction = self.select(is_ordinary, fraction, signed_zero);
        let is_nan = self.test_nan(x);
        (self.select(is_nan, x, fraction), whole)
    }

    /// Adds 1 to the bits of `x` to move away from zero, or subtracts 1 to move toward it.
    fn nextafter(&mut self, x: Value, y: Value) -> Value {
        let (bits, target) = (self.bits(x), self.bits(y));
        let (size, target_size) = (self.magnitude(x), self.magnitude(y));
        let differing = self.xor(bits, target);
        let (crosses_zero, is_larger) = (self.test_sign(differing), self.ult(target_size, size));
        let shrinks = self.or(crosses_zero, is_larger);
        let (smaller, larger) = (self.sub(bits, 1), self.add(bits, 1));
        let next = self.select(shrinks, smaller, larger);
        // From a zero, the next float is the least one with the sign of `y`.
        let target_sign = self.xor(target, target_size);
        let (is_zero, least) = (self.eq(size, 0), self.or(target_sign, 1));
        let next = self.select(is_zero, least, next);
        // If the two are equal or either is a NaN, there is no step.
        let either_size = self.or(size, target_size);
        let (is_same, are_zeros) = (self.eq(differing, 0), self.eq(either_size, 0));
        let (is_equal, y_is_nan, x_is_nan) = (self.or(is_same, are_zeros), self.test_nan(y), self.test_nan(x));
        let gives_y = self.or(is_equal, y_is_nan);
        let next = self.select(gives_y, target, next);
        let next = self.select(x_is_nan, bits, next);
        self.with_type_of(x, next)
    }

    pub(super) fn geometric(&mut self) -> Values {
        let (p, q) = (self.arguments[0], self.arguments[self.arguments.len() - 1]);
        let vector: Values = match self.name {
            "dot" => return smallvec![self.dot(p, q)],
            "cross" => return self.cross(p, q),
            "distance" | "fast_distance" => p.iter().zip(q).map(|(&a, &b)| self.fsub(a, b)).collect(),
            _ => p.into(),
        };
        match (self.name, &vector[..]) {
            ("length" | "distance", &[x]) => smallvec![self.builder.unary(UnaryOp::FAbs, x)],
            ("length" | "distance", _) => self.library_geometric("length", vector),
            ("normalize", _) => self.library_geometric("normalize", vector),
            ("fast_normalize", _) => {
                let square = self.dot(p, p);
                let (is_zero, one) = (self.fle(square, 0), self.number(square, 1.0));
                let inverse = self.native(NativeOp::InverseSqrt, &[square]);
                let factor = self.select(is_zero, one, inverse);
                p.iter().map(|&x| self.fmul(x, factor)).collect()
            }
            _ => {
                let square = self.dot(&vector, &vector);
                smallvec![self.native(NativeOp::Sqrt, &[square])]
            }
        }
    }

    /// The library has `length` and `normalize` only for four lanes. Padding with zeros changes neither.
    fn library_geometric(&mut self, name: &str, mut vector: Values) -> Values {
        let padded = BuiltinType { lanes: 4, ..self.signature.parameters[0] };
        let result = if name == "length" { self.signature.result } else { padded };
        vector.resize(4, self.number(vector[0], 0.0));
        let mut lanes =
            self.library_call(Signature { name: name.to_owned(), parameters: vec![padded], result }, &vector);
        lanes.truncate(self.signature.result.lanes.into());
        lanes
    }

    fn dot(&mut self, p: &[Value], q: &[Value]) -> Value {
        let first = self.fmul(p[0], q[0]);
        p.iter().zip(q).skip(1).fold(first, |sum, (&a, &b)| self.mad(a, b, sum))
    }

    fn cross(&mut self, p: &[Value], q: &[Value]) -> Values {
        let mut lanes = Values::new();
        for (i, j) in [(1, 2), (2, 0), (0, 1)] {
            let (plus, minus) = (self.fmul(p[i], q[j]), self.fmul(p[j], q[i]));
            lanes.push(self.fsub(plus, minus));
        }
        lanes.resize(p.len(), self.number(p[0], 0.0));
        lanes
    }
}
