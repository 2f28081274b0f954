//! Works out in floats what a formula of doubles rounds to, and leaves the slow doubles to the rare cases that are close.
//!
//! Most doubles come from constants with no `f`, as in `grey = 0.299 * r + 0.587 * g + 0.114 * b`. Such a *formula* has sums
//! and products of floats, integers and constants. Its *estimate*, a pair of floats, has a bounded error. Where every number
//! within the bound gives the same float, integer or order, that is the result of the doubles too:
//!
//! ```text
//! y = (float)(0.1 * x)   =>   y = the estimate is sure ? its rounding : (float)(0.1 * x)
//! ```
//!
//! Take a formula of `n` leaves and operations, and a float's rounding error `u`. As shares of the formula's value without
//! any cancelling, the pair's first float is off by at most `n u`, and the pair by under `3 n² u²`. The bounds in use are
//! wider. The arithmetic is in the library's `float/estimate.cl`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::helpers;
use super::rewrite::{Lowered, Lowering, Rewriter, rewrite};
use super::words::Words;
use crate::diagnostic::Diagnostic;
use crate::ir::BinaryOp::{And, FAdd, FDiv, FMul, FSub};
use crate::ir::*;
use crate::passes::remove_dead_code;

/// The estimate of a longer formula would be unsure too often.
const MAX_SIZE: u32 = 48;
const ROUNDING_ERROR: f64 = f32::EPSILON as f64 / 2.0;
/// Both floats of a constant within this factor of 1 are normal.
const MAX_CONSTANT: f64 = (1u64 << 60) as f64;
/// Scaling by up to this cannot make much of a float that was flushed.
const MAX_SCALE: f64 = 65536.0;

/// The built-ins that this calls must be linked twice, since they may call `fma`.
pub fn estimate(module: &mut Module) -> Result<(), Diagnostic> {
    let size_type = module.size_type();
    for function in &mut module.functions {
        if (0..function.value_count() as u32).any(|index| function.ty(Value(index)) == Type::F64) {
            rewrite(function, size_type, &mut Estimator::default())?;
            // At once, or a clean-up would merge each formula's copy with the original.
            remove_dead_code(function);
        }
    }
    Ok(())
}

/// How many digits a double is likely to have. One with few often lies half way between two floats, where no bound helps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Digits {
    Float,
    /// A float times a moderate power of two.
    Scaled,
    /// The sum of two of those, which rounds as the sum of floats does.
    Sum,
    Few,
    Many,
}

#[derive(Clone, Copy)]
struct Estimate {
    /// The two floats, and the value without any cancelling.
    parts: [Value; 3],
    size: u32,
    digits: Digits,
}

#[derive(Default)]
struct Estimator {
    /// For each formula, its estimate, and its last operation with the operands.
    formulas: FxHashMap<Value, (Estimate, Op, Values)>,
    /// The integers that were extended from 16 bits or fewer, without a sign.
    small_integers: FxHashSet<Value>,
}

impl Lowering for Estimator {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let (op, &[result], Some(&first)) = (&instruction.op, &instruction.results[..], instruction.operands.first())
        else {
            return Ok(Lowered::Kept);
        };
        let operands: Values = instruction.operands.iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        match (builder.ty(first), builder.ty(result)) {
            (_, Type::F64) => {
                let estimate = self.estimate(builder, op, &operands).filter(|it| it.size <= MAX_SIZE);
                self.formulas.extend(estimate.map(|estimate| (result, (estimate, op.clone(), operands))));
            }
            (Type::F64, ty) => return Ok(self.end(builder, op, &operands, ty).map_or(Lowered::Kept, Lowered::value)),
            (Type::I8 | Type::I16, _) if *op == Op::Convert(Conversion::ZeroExtend) => {
                _ = self.small_integers.insert(result)
            }
            _ => {}
        }
        Ok(Lowered::Kept)
    }
}

impl Estimator {
    fn of(&self, builder: &mut Builder, double: Value) -> Option<Estimate> {
        match as_number(builder, double) {
            Some(number) => constant(builder, number),
            None => Some(self.formulas.get(&double)?.0),
        }
    }

    fn estimate(&self, builder: &mut Builder, op: &Op, operands: &[Value]) -> Option<Estimate> {
        Some(match (op, operands) {
            (&Op::Convert(conversion), &[x]) => return self.converted(builder, conversion, x),
            (Op::Unary(UnaryOp::FNeg), &[x]) => self.of(builder, x)?.negated(builder),
            (Op::Binary(FAdd), &[a, b]) => self.of(builder, a)?.plus(self.of(builder, b)?, builder),
            (Op::Binary(FSub), &[a, b]) => self.of(builder, a)?.plus(self.of(builder, b)?.negated(builder), builder),
            (Op::Binary(FMul), &[a, b]) => self.product(builder, a, b)?,
            (Op::Binary(FDiv), &[a, b]) => {
                let inverse = builder.float(Type::F64, as_number(builder, b)?.recip());
                self.product(builder, a, inverse)?
            }
            (Op::MultiplyAdd, &[a, b, c]) => self.product(builder, a, b)?.plus(self.of(builder, c)?, builder),
            _ => return None,
        })
    }

    fn converted(&self, builder: &mut Builder, conversion: Conversion, x: Value) -> Option<Estimate> {
        let of_float = |builder: &mut Builder, x: Value| {
            let float = builder.convert(conversion, x, Type::F32);
            Estimate { parts: call(builder, "estimate_of", &[&[float]]), size: 1, digits: Digits::Float }
        };
        match (conversion, builder.ty(x)) {
            (Conversion::Bitcast, _) | (_, Type::I64) => None,
            (_, Type::I32) if !self.small_integers.contains(&x) => {
                let [high, low] = [!0xff, 0xff].map(|mask| builder.op_with(And, x, mask));
                Some(of_float(builder, high).plus(of_float(builder, low), builder))
            }
            _ => Some(of_float(builder, x)),
        }
    }

    fn product(&self, builder: &mut Builder, a: Value, b: Value) -> Option<Estimate> {
        let is_scale = |number: f64| {
            number.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1
                && (MAX_SCALE.recip()..=MAX_SCALE).contains(&number.abs())
        };
        let scales = [a, b].into_iter().filter_map(|factor| as_number(builder, factor)).any(is_scale);
        let (a, b) = (self.of(builder, a)?, self.of(builder, b)?);
        let digits = match a.digits.max(b.digits) {
            Digits::Float if scales => Digits::Scaled,
            digits if scales => digits.max(Digits::Few),
            _ => Digits::Many,
        };
        Some(Estimate {
            parts: call(builder, "estimate_product", &[&a.parts, &b.parts]),
            size: a.size + b.size + 1,
            digits,
        })
    }

    /// The result of a conversion or a comparison of formulas.
    fn end(&self, builder: &mut Builder, op: &Op, operands: &[Value], to: Type) -> Option<Value> {
        use Conversion::{FloatResize, FloatToSigned, FloatToUnsigned};
        let mut estimate = self.of(builder, operands[0])?;
        if let &[_, right] = operands {
            estimate = estimate.plus(self.of(builder, right)?.negated(builder), builder);
        }
        let first_error = f64::from(estimate.size + 2) * ROUNDING_ERROR * 2.0;
        let (name, numbers) = match (op, estimate.digits) {
            (Op::Convert(FloatResize), Digits::Sum) if to == Type::F32 => ("estimate_rounded", vec![0.0]),
            (Op::Convert(FloatResize), Digits::Many) if to == Type::F32 => {
                ("estimate_rounded", vec![first_error.powi(2)])
            }
            (&Op::Convert(conversion @ (FloatToSigned | FloatToUnsigned)), _) => {
                let is_signed = conversion == FloatToSigned;
                let end = 2f64.powi(to.bits().min(24) as i32 - i32::from(is_signed));
                ("estimate_whole", vec![first_error, if is_signed { -end } else { -1.0 }, end])
            }
            (Op::Compare(_), _) => ("estimate_sign", vec![first_error]),
            _ => return None,
        };
        let numbers: Values = numbers.into_iter().map(|number| builder.float(Type::F32, number)).collect();
        let ([float, sureness], zero) =
            (call(builder, name, &[&estimate.parts, &numbers]), builder.float(Type::F32, 0.0));
        let from_estimate = |builder: &mut Builder| match *op {
            Op::Convert(conversion) => builder.convert(conversion, float, to),
            _ => builder.value(op.clone(), &[float, zero], to),
        };
        let from_doubles = |builder: &mut Builder| {
            let doubles: Values = operands.iter().map(|&double| self.copy(builder, double)).collect();
            builder.emit(op.clone(), &doubles, &[to])
        };
        let is_sure = builder.compare(Comparison::FLt, zero, sureness);
        Some(builder.if_else(is_sure, |builder| Values::from_slice(&[from_estimate(builder)]), from_doubles)[0])
    }

    /// Computes a formula anew.
    fn copy(&self, builder: &mut Builder, value: Value) -> Value {
        let Some((_, op, operands)) = self.formulas.get(&value) else { return value };
        let operands: Values = operands.iter().map(|&operand| self.copy(builder, operand)).collect();
        builder.emit(op.clone(), &operands, &[Type::F64])[0]
    }
}

impl Estimate {
    fn negated(self, builder: &mut Builder) -> Self {
        let [first, second, bulk] = self.parts;
        Self {
            parts: [builder.unary(UnaryOp::FNeg, first), builder.unary(UnaryOp::FNeg, second), bulk],
            size: self.size + 1,
            ..self
        }
    }

    fn plus(self, other: Self, builder: &mut Builder) -> Self {
        let digits = match self.digits.max(other.digits) {
            Digits::Float | Digits::Scaled => Digits::Sum,
            digits => digits.max(Digits::Few),
        };
        Self {
            parts: call(builder, "estimate_sum", &[&self.parts, &other.parts]),
            size: self.size + other.size + 1,
            digits,
        }
    }
}

fn as_number(builder: &Builder, double: Value) -> Option<f64> {
    builder.function.as_constant(double).map(f64::from_bits)
}

fn constant(builder: &mut Builder, number: f64) -> Option<Estimate> {
    let first = f64::from(number as f32);
    let parts = [first, number - first, first.abs().max(MAX_CONSTANT.recip())];
    let digits = if first == number { Digits::Float } else { Digits::Many };
    let is_moderate = number == 0.0 || (MAX_CONSTANT.recip()..=MAX_CONSTANT).contains(&number.abs());
    is_moderate.then(|| Estimate { parts: parts.map(|part| builder.float(Type::F32, part)), size: 1, digits })
}

fn call<const N: usize>(builder: &mut Builder, name: &str, arguments: &[&[Value]]) -> [Value; N] {
    let results = helpers::call(builder, name, arguments, &[Type::F32; N]);
    std::array::from_fn(|lane| results[lane])
}
