//! The built-in functions of floats. Each step is rounded to the type, and none may overflow.

use std::cell::Cell;
use std::f64::consts::PI;

use super::composite;
use super::number::{Outcome, float, round};
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::types::Scalar;
use crate::wgsl::value::Value;

/// Rounds the steps of a formula, and remembers one that left the type's range.
struct Steps {
    scalar: Scalar,
    overflow: Cell<Option<f64>>,
}

impl Steps {
    fn round(&self, exact: f64) -> f64 {
        let rounded = round(exact, self.scalar);
        if !rounded.is_finite() {
            self.overflow.set(self.overflow.get().or(Some(exact)));
        }
        rounded
    }

    fn result(&self, exact: f64) -> Outcome {
        float(self.overflow.get().unwrap_or(exact), self.scalar)
    }

    fn dot(&self, left: &[f64], right: &[f64]) -> f64 {
        left.iter().zip(right).fold(0.0, |sum, (a, b)| self.round(sum + self.round(a * b)))
    }

    fn length(&self, vector: &[f64]) -> f64 {
        if let [only] = vector { only.abs() } else { self.round(self.dot(vector, vector).sqrt()) }
    }

    /// Expands by the first of the columns from `column` on, and of `rows`.
    fn determinant(&self, matrix: &Value, column: usize, rows: &[usize]) -> f64 {
        let terms = rows.iter().enumerate().map(|(index, &row)| {
            let others: Vec<_> = rows.iter().copied().filter(|&other| other != row).collect();
            let minor = if others.is_empty() { 1.0 } else { self.determinant(matrix, column + 1, &others) };
            self.round(matrix.part(column).part(row).float() * minor) * if index % 2 == 0 { 1.0 } else { -1.0 }
        });
        terms.fold(0.0, |sum, term| self.round(sum + term))
    }
}

/// One component of the result.
pub fn of_floats(builtin: Builtin, scalar: Scalar, arguments: &[&Value]) -> Outcome {
    let [x, y, z] = [0, 1, 2].map(|index| arguments.get(index).map_or(0.0, |argument| argument.float()));
    let domain = match builtin {
        Acos | Asin if x.abs() > 1.0 => "from -1 to 1",
        Atanh if x.abs() >= 1.0 => "between -1 and 1",
        Acosh if x < 1.0 => "of at least 1",
        Log | Log2 | InverseSqrt if x <= 0.0 => "above 0",
        Sqrt if x < 0.0 => "of at least 0",
        Pow if x < 0.0 || (x == 0.0 && y <= 0.0) => "above 0, or 0 with an exponent above 0",
        _ => "",
    };
    if !domain.is_empty() {
        return Err(format!("{} needs a value {domain}", builtin.name()));
    }
    let steps = Steps { scalar, overflow: Cell::new(None) };
    let r = |exact| steps.round(exact);
    let exact = match builtin {
        Abs => x.abs(),
        Acos => libm::acos(x),
        // For large values, the library's formulas overflow where the result does not.
        Acosh | Asinh if x.abs() > 1e150 => (libm::log(x.abs()) + std::f64::consts::LN_2).copysign(x),
        Acosh => libm::acosh(x),
        Asin => libm::asin(x),
        Asinh => libm::asinh(x),
        Atan => libm::atan(x),
        Atanh => libm::atanh(x),
        Atan2 => libm::atan2(x, y),
        Ceil => x.ceil(),
        Clamp => x.max(y).min(z),
        Cos => libm::cos(x),
        Cosh => libm::cosh(x),
        Degrees => x * r(180.0 / PI),
        Exp => libm::exp(x),
        Exp2 => libm::pow(2.0, x),
        Floor => x.floor(),
        Fma => r(x * y) + z,
        Fract => x - x.floor(),
        InverseSqrt => 1.0 / r(x.sqrt()),
        Ldexp => libm::ldexp(x, y as i32),
        Log => libm::log(x),
        Log2 => libm::log2(x),
        Max => x.max(y),
        Min => x.min(y),
        Mix => r(x * r(1.0 - z)) + r(y * z),
        Pow => libm::pow(x, y),
        QuantizeToF16 => return float(x, Scalar::F16),
        Radians => x * r(PI / 180.0),
        Round => x.round_ties_even(),
        Saturate => x.clamp(0.0, 1.0),
        Sign => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        Sin => libm::sin(x),
        Sinh => libm::sinh(x),
        Smoothstep => {
            let t = r(r(z - x) / r(y - x)).clamp(0.0, 1.0);
            r(t * t) * r(3.0 - r(2.0 * t))
        }
        Sqrt => x.sqrt(),
        Step => f64::from(x <= y),
        Tan => libm::tan(x),
        Tanh => libm::tanh(x),
        _ => x.trunc(),
    };
    steps.result(exact)
}

/// A member of the result of `frexp` or `modf`.
pub fn split(builtin: Builtin, x: f64, member: usize) -> Value {
    match (builtin, member) {
        (Frexp, 0) => Value::Float(libm::frexp(x).0),
        (Frexp, _) => Value::Int(libm::frexp(x).1.into()),
        (_, 0) => Value::Float(x - x.trunc()),
        _ => Value::Float(x.trunc()),
    }
}

/// The functions that mix components. `count` is how many the first argument has.
pub fn geometric(builtin: Builtin, scalar: Scalar, count: usize, arguments: &[&Value]) -> Outcome {
    let steps = Steps { scalar, overflow: Cell::new(None) };
    let r = |exact| steps.round(exact);
    let each = |lane: &dyn Fn(usize) -> f64| (0..count).map(lane).collect::<Vec<_>>();
    let [a, b, c] = [0, 1, 2].map(|index| each(&|lane| arguments.get(index).map_or(0.0, |it| it.part(lane).float())));
    let vector = match builtin {
        Determinant => return steps.result(steps.determinant(arguments[0], 0, &[0, 1, 2, 3][..count])),
        Length => return steps.result(steps.length(&a)),
        Distance => return steps.result(steps.length(&each(&|i| r(a[i] - b[i])))),
        Cross => each(&|i| r(a[(i + 1) % 3] * b[(i + 2) % 3]) - r(a[(i + 2) % 3] * b[(i + 1) % 3])),
        FaceForward => each(&|i| if steps.dot(&b, &c) < 0.0 { a[i] } else { -a[i] }),
        Normalize if steps.length(&a) == 0.0 => return Err("normalize needs a vector whose length is not 0".into()),
        Normalize => each(&|i| a[i] / steps.length(&a)),
        Reflect => each(&|i| a[i] - r(r(2.0 * steps.dot(&b, &a)) * b[i])),
        _ => {
            let (ratio, cosine) = (c[0], steps.dot(&b, &a));
            let k = r(1.0 - r(r(ratio * ratio) * r(1.0 - r(cosine * cosine))));
            each(&|i| if k < 0.0 { 0.0 } else { r(ratio * a[i]) - r(r(r(ratio * cosine) + r(k.sqrt())) * b[i]) })
        }
    };
    composite(count, &mut |lane| steps.result(vector[lane]))
}
