//! Does arithmetic on doubles in `float` wherever that gives the same result, for devices whose doubles are slow.
//!
//! In `y = x * 0.5`, C widens `x`, multiplies doubles and rounds the product to a float. A double has more than twice a
//! float's digits, so one `+`, `-`, `*`, `/` or square root of floats, rounded to double and then to float, is the
//! correctly rounded float result. That covers `x * 0.5`, but not `x * 0.1`, as 0.1 is no float, nor
//! `x * 0.5 + y`, which is two operations.
//!
//! One forward walk gives each such double a *twin*: the float that it rounds to. Conversions and comparisons then use
//! the twins, and the doubles and twins that nothing needs are dead code.
//!
//! WebGPU's own division and square root are not correctly rounded, so those call the library, and `builtins::link` must
//! follow. A GPU may flush subnormal floats. OpenCL lets it do that to a float that it widens and to one that it rounds
//! to, but not to a double, so no constant becomes a subnormal operand.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::remove_dead_code;
use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::BinaryOp::{FAdd, FDiv, FMax, FMin, FMul, FSub};
use crate::ir::*;

/// A float holds every integer up to this size.
const EXACT_INTEGERS: f64 = (1 << f32::MANTISSA_DIGITS) as f64;
/// Scaling by a power of two up to this, or down to its inverse, keeps a 32-bit integer among the normal floats, and a
/// subnormal float below 1.
const MAX_SCALE: f64 = (1u128 << 64) as f64;

/// It finds most in a module that has been optimised.
pub fn narrow_doubles(module: &mut Module) {
    let size_type = module.size_type();
    module.functions.iter_mut().for_each(|function| narrow_doubles_in(function, size_type));
}

/// The same for one function.
pub fn narrow_doubles_in(function: &mut Function, size_type: Type) {
    if (0..function.value_count() as u32).all(|index| function.ty(Value(index)) != Type::F64) {
        return;
    }
    let mut body = std::mem::take(&mut function.body);
    let mut narrower = Narrower {
        builder: Builder::new(function, size_type),
        twins: FxHashMap::default(),
        small_integers: FxHashMap::default(),
        replacements: FxHashMap::default(),
        result_fits: FxHashMap::default(),
    };
    narrower.block(&mut body);
    function.body = body;
    remove_dead_code(function);
}

/// How closely a twin matches its double, closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// The double of a 32-bit integer, which the twin rounds if it is large.
    Integer,
    /// Rounded, and zero only if the double is.
    Rounded,
    /// A float times a power of two, which is rounded only if it underflows or overflows.
    Scaled,
    /// Rounded, perhaps to zero.
    MayUnderflow,
}

impl Fit {
    /// The fit of a value that may be either of two, as after a `select`.
    fn or(self, other: Fit) -> Fit {
        match (self.min(other), self.max(other)) {
            (Fit::Integer | Fit::Rounded, Fit::Scaled) => Fit::MayUnderflow,
            (_, Fit::Integer) => Fit::Rounded,
            (_, looser) => looser,
        }
    }
}

#[derive(Clone, Copy)]
struct Twin {
    value: Value,
    fit: Fit,
}

struct Narrower<'f> {
    builder: Builder<'f>,
    /// By double.
    twins: FxHashMap<Value, Twin>,
    /// The integers that were extended from 16 bits or fewer, which a float holds exactly. True if the extension was
    /// signed.
    small_integers: FxHashMap<Value, bool>,
    /// For a comparison or a conversion of doubles, the same result computed from twins.
    replacements: FxHashMap<Value, Value>,
    /// By region, for each of its results that is a double: the loosest fit among the breaks so far, or `None` if a
    /// break had no twin.
    result_fits: FxHashMap<Label, Vec<Option<Fit>>>,
}

impl Narrower<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            self.resolve(&mut instruction.operands);
            if let Some(label) = instruction.op.label() {
                instruction.blocks.iter_mut().for_each(|inner| self.block(inner));
                self.receive_twins(label, &mut instruction.results);
            } else {
                self.operation(&instruction);
                block.instructions.append(&mut self.builder.take_instructions());
            }
            block.instructions.push(instruction);
        }
        self.resolve(&mut block.exit.values);
        self.send_twins(&mut block.exit);
    }

    fn resolve(&self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = self.replacements.get(value).copied().unwrap_or(*value));
    }

    fn doubles_among(&self, values: &[Value]) -> Values {
        values.iter().copied().filter(|&value| self.builder.ty(value) == Type::F64).collect()
    }

    /// Makes a break carry a twin for each double that it carries, for code such as `y = x > 0 ? x / 3.0 : 1.0`.
    #[inline(never)]
    fn send_twins(&mut self, exit: &mut Exit) {
        let Jump::Break(label) = exit.jump else { return };
        let twins: Vec<_> = self.doubles_among(&exit.values).into_iter().map(|double| self.twin(double)).collect();
        let fits = self.result_fits.entry(label).or_insert_with(|| vec![Some(Fit::Exact); twins.len()]);
        for (fit, twin) in fits.iter_mut().zip(twins) {
            *fit = fit.zip(twin).map(|(fit, twin)| fit.or(twin.fit));
            exit.values.push(twin.map_or_else(|| self.builder.function.undefined(Type::F32), |twin| twin.value));
        }
    }

    /// Gives a region a result for each twin that its breaks carry.
    #[inline(never)]
    fn receive_twins(&mut self, label: Label, results: &mut Values) {
        let mut fits = self.result_fits.remove(&label).unwrap_or_default().into_iter();
        for double in self.doubles_among(results) {
            let value = self.builder.function.new_value(Type::F32);
            results.push(value);
            self.twins.extend(fits.next().flatten().map(|fit| (double, Twin { value, fit })));
        }
    }

    #[inline(never)]
    fn operation(&mut self, Instruction { op, operands, results, span, .. }: &Instruction) {
        let (&[result], Some(&last)) = (&results[..], operands.last()) else { return };
        self.builder.span = *span;
        match (op, self.builder.ty(last), self.builder.ty(result)) {
            (_, _, Type::F64) => {
                let twin = self.twin_of_result(op, operands);
                self.twins.extend(twin.map(|twin| (result, twin)));
            }
            (_, Type::F64, ty) => {
                let narrowed = self.use_twins(op, operands, ty);
                self.replacements.extend(narrowed.map(|value| (result, value)));
            }
            (Op::Convert(how @ (Conversion::ZeroExtend | Conversion::SignExtend)), from, _) if from.bits() <= 16 => {
                self.small_integers.insert(result, *how == Conversion::SignExtend);
            }
            _ => {}
        }
    }

    fn constant(&self, double: Value) -> Option<f64> {
        self.builder.function.as_constant(double).map(f64::from_bits)
    }

    fn twin(&mut self, double: Value) -> Option<Twin> {
        let Some(number) = self.constant(double) else { return self.twins.get(&double).copied() };
        let fit = match number as f32 {
            rounded if number != 0.0 && rounded.abs() < f32::MIN_POSITIVE => Fit::MayUnderflow,
            rounded if f64::from(rounded) == number => Fit::Exact,
            _ => Fit::Rounded,
        };
        Some(Twin { value: self.builder.float(Type::F32, number), fit })
    }

    /// The twin, if its fit is `loosest` or closer.
    fn twin_within(&mut self, double: Value, loosest: Fit) -> Option<Twin> {
        self.twin(double).filter(|twin| twin.fit <= loosest)
    }

    fn exact(&mut self, double: Value) -> Option<Value> {
        Some(self.twin_within(double, Fit::Exact)?.value)
    }

    fn twin_of_result(&mut self, op: &Op, operands: &[Value]) -> Option<Twin> {
        let (value, fit) = match (op, operands) {
            (&Op::Convert(conversion), &[x]) => return self.twin_of_conversion(conversion, x),
            (&Op::Binary(op), &[a, b]) => return self.twin_of_binary(op, a, b),
            (Op::MultiplyAdd, &[a, b, c]) => {
                // The front end fuses `x + 2.0 * 3.0` before the product of the constants is folded.
                let product = self.builder.float(Type::F64, self.constant(a)? * self.constant(b)?);
                return self.twin_of_binary(FAdd, product, c);
            }
            (&Op::Unary(op @ (UnaryOp::FNeg | UnaryOp::FAbs)), &[x]) => {
                let twin = self.twin(x)?;
                (self.builder.unary(op, twin.value), twin.fit)
            }
            (Op::Unary(UnaryOp::Sqrt), &[x]) => {
                let x = self.exact(x)?;
                (self.call("rounded_sqrt", &[x]), Fit::Rounded)
            }
            (&Op::Unary(to_whole_number), &[x]) => {
                let x = self.exact(x)?;
                (self.builder.unary(to_whole_number, x), Fit::Exact)
            }
            (Op::Select, &[condition, a, b]) => {
                let (a, b) = (self.twin(a)?, self.twin(b)?);
                (self.builder.select(condition, a.value, b.value), a.fit.or(b.fit))
            }
            _ => return None,
        };
        Some(Twin { value, fit })
    }

    fn twin_of_conversion(&mut self, conversion: Conversion, x: Value) -> Option<Twin> {
        let bits = self.builder.ty(x).bits();
        let fit = match (conversion, self.small_integers.get(&x)) {
            (Conversion::Bitcast, _) => return None,
            (Conversion::FloatResize, _) | (Conversion::SignedToFloat, Some(_)) | (_, Some(false)) => Fit::Exact,
            _ if bits <= 16 => Fit::Exact,
            _ if bits == 32 => Fit::Integer,
            // A double rounds a 64-bit integer, and rounding twice is not rounding once.
            _ => return None,
        };
        Some(Twin { value: self.builder.convert(conversion, x, Type::F32), fit })
    }

    fn twin_of_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Twin> {
        if let Some((x, factor)) = self.scaling(op, a, b) {
            let (x, factor) = (self.twin_within(x, Fit::Integer)?, self.builder.float(Type::F32, factor));
            let fit = if x.fit == Fit::Exact { Fit::Scaled } else { Fit::Rounded };
            return Some(Twin { value: self.builder.binary(FMul, x.value, factor), fit });
        }
        // Rounding keeps numbers in order, so the operands of a minimum or maximum may be rounded first. But one that
        // underflows could then tie with a zero of the other sign.
        let loosest = if matches!(op, FMin | FMax) { Fit::Rounded } else { Fit::Exact };
        let (a, b) = (self.twin_within(a, loosest)?, self.twin_within(b, loosest)?);
        let (value, fit) = match op {
            FDiv => (self.call("rounded_divide", &[a.value, b.value]), Fit::MayUnderflow),
            FMul => (self.builder.binary(op, a.value, b.value), Fit::MayUnderflow),
            FAdd | FSub => (self.builder.binary(op, a.value, b.value), Fit::Rounded),
            _ => (self.builder.binary(op, a.value, b.value), a.fit.or(b.fit)),
        };
        Some(Twin { value, fit })
    }

    /// The other operand and the factor, if this multiplies or divides by a moderate power of two.
    fn scaling(&self, op: BinaryOp, a: Value, b: Value) -> Option<(Value, f64)> {
        let (x, factor) = match (op, self.constant(a), self.constant(b)) {
            (FMul, _, Some(factor)) => (a, factor),
            (FMul, Some(factor), _) => (b, factor),
            (FDiv, _, Some(divisor)) if is_power_of_two(divisor) => (a, divisor.recip()),
            _ => return None,
        };
        (is_power_of_two(factor) && (MAX_SCALE.recip()..=MAX_SCALE).contains(&factor.abs())).then_some((x, factor))
    }

    fn call(&mut self, name: &str, operands: &[Value]) -> Value {
        let float = BuiltinType::scalar(Element::Float);
        let signature = Signature { name: name.to_owned(), parameters: vec![float; operands.len()], result: float };
        self.builder.emit(Op::Builtin(Arc::new(signature)), operands, &[Type::F32])[0]
    }

    /// The result of a comparison or a conversion of doubles, computed from their twins, if that is sure to be the
    /// same.
    fn use_twins(&mut self, op: &Op, operands: &[Value], to: Type) -> Option<Value> {
        match (op, operands) {
            (&Op::Compare(comparison), &[a, b]) => self.compare(comparison, a, b),
            (&Op::Convert(conversion), &[x]) => {
                let twin = self.twin(x)?;
                let is_same = match conversion {
                    Conversion::FloatResize => to == Type::F32 || twin.fit == Fit::Exact,
                    // What underflows is truncated to 0 anyway, and what overflows fits no integer.
                    Conversion::FloatToSigned | Conversion::FloatToUnsigned => {
                        matches!(twin.fit, Fit::Exact | Fit::Scaled)
                    }
                    _ => false,
                };
                is_same.then(|| self.builder.convert(conversion, twin.value, to))
            }
            _ => None,
        }
    }

    /// Compares two exact twins, or a twin with any constant: `x < 0.1` is `x <= f`, for the float `f` just below 0.1.
    fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Option<Value> {
        if let (Some(a), Some(b)) = (self.exact(a), self.exact(b)) {
            return Some(self.builder.compare(comparison, a, b));
        }
        let (x, limit, is_upper_limit) = match self.constant(b) {
            Some(limit) => (a, limit, true),
            None => (b, self.constant(a)?, false),
        };
        // Only a large integer is rounded, and that leaves it on the same side of a small limit.
        let x = self.twin_within(x, if limit.abs() < EXACT_INTEGERS { Fit::Integer } else { Fit::Exact })?.value;
        let near = float_toward_zero(limit);
        if near.is_subnormal() {
            return None;
        }
        let comparison = match comparison {
            _ if f64::from(near) == limit => comparison,
            Comparison::FEq | Comparison::FNe => return Some(self.builder.bool(comparison == Comparison::FNe)),
            // No float lies between `near` and the limit, so only the answer for `near` itself has to be chosen.
            _ if (f64::from(near) < limit) == is_upper_limit => Comparison::FLe,
            _ => Comparison::FLt,
        };
        let near = self.builder.float(Type::F32, near.into());
        let (a, b) = if is_upper_limit { (x, near) } else { (near, x) };
        Some(self.builder.compare(comparison, a, b))
    }
}

fn is_power_of_two(number: f64) -> bool {
    number.is_normal() && number.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1
}

fn float_toward_zero(number: f64) -> f32 {
    let nearest = number as f32;
    f32::from_bits(nearest.to_bits() - u32::from(f64::from(nearest).abs() > number.abs()))
}
