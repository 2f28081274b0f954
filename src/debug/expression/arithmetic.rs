//! Operators on numbers and vectors, with each language's conversions. `ir::eval` computes, as it does for the kernel.

use clscope::compiler::Language;
use clscope::compiler::builtins::Element;
use clscope::compiler::ir::{BinaryOp, Comparison, Conversion, Type, UnaryOp, eval};
use clscope::compiler::opencl::Arithmetic;
use smallvec::smallvec;

use super::value::{Bits, Storage, Value, mask};
use super::{Context, Evaluated};

/// A scalar or a vector that has been read.
#[derive(Clone)]
pub struct Numbers {
    pub element: Element,
    pub bits: Bits,
}

pub fn ir_type(element: Element) -> Type {
    element.ir_type().unwrap_or(Type::I32)
}

/// Chooses the variant of an operation for floats, for signed integers, or for the rest.
pub fn by_kind<T>(element: Element, [float, signed, unsigned]: [T; 3]) -> T {
    match element {
        _ if element.is_float() => float,
        _ if element.is_signed_integer() => signed,
        _ => unsigned,
    }
}

impl Numbers {
    pub fn one(element: Element, bits: Option<u64>) -> Self {
        Self { element, bits: smallvec![bits] }
    }

    pub fn map(&self, element: Element, function: impl Fn(u64) -> u64) -> Self {
        Self { element, bits: self.bits.iter().map(|bits| bits.map(&function)).collect() }
    }

    /// A scalar goes with every lane of a vector.
    pub fn zip(&self, other: &Self, element: Element, function: impl Fn(u64, u64) -> u64) -> Self {
        let pairs = self.bits.iter().cycle().zip(other.bits.iter().cycle()).take(self.bits.len().max(other.bits.len()));
        Self { element, bits: pairs.map(|(a, b)| Some(function((*a)?, (*b)?))).collect() }
    }

    pub fn to(&self, element: Element) -> Self {
        use Conversion::*;
        let (from, to) = (ir_type(self.element), ir_type(element));
        let conversion = match (from.is_float(), to.is_float()) {
            _ if element == self.element => return self.clone(),
            (true, _) if element == Element::Bool => {
                return self.map(element, |it| (eval::float_value(from, it) != 0.0).into());
            }
            _ if element == Element::Bool => return self.map(element, |it| (it != 0).into()),
            (true, _) => by_kind(element, [FloatResize, FloatToSigned, FloatToUnsigned]),
            (false, true) => by_kind(self.element, [FloatResize, SignedToFloat, UnsignedToFloat]),
            (false, false) => by_kind(self.element, [FloatResize, SignExtend, ZeroExtend]),
        };
        self.map(element, |bits| eval::convert(conversion, from, to, bits))
    }
}

impl<'a> Context<'a> {
    pub fn numbers(&self, value: &Value<'a>) -> Evaluated<Numbers> {
        let bits = self.read(value)?;
        Ok(Numbers { element: self.source.types.numeric(value.ty).map_or(Element::Int, |(element, _)| element), bits })
    }

    pub fn value_of(&self, Numbers { element, bits }: Numbers) -> Value<'a> {
        Value { ty: self.source.types.numbers(element, bits.len() as u8), storage: Storage::Lanes(bits) }
    }

    pub fn scalar(&self, element: Element, bits: Option<u64>) -> Value<'a> {
        self.value_of(Numbers::one(element, bits.map(|bits| bits & mask(element))))
    }

    pub fn truth_value(&self, truth: Option<bool>) -> Value<'a> {
        self.value_of(self.truths(Numbers::one(Element::Bool, truth.map(u64::from)), Element::Int))
    }

    /// `bool`s as the language gives them for a test of `tested` numbers. OpenCL C has 1 for a scalar and -1 in a vector.
    pub fn truths(&self, bools: Numbers, tested: Element) -> Numbers {
        match (self.source.language, bools.bits.len()) {
            (Language::OpenCl, 1) => bools.to(Element::Int),
            (Language::OpenCl, _) => bools.map(tested.signed(), |truth| truth * mask(tested.signed())),
            _ => bools,
        }
    }

    fn promoted(&self, numbers: Numbers) -> Numbers {
        let is_promoted = self.source.language != Language::Wgsl && numbers.bits.len() == 1;
        if is_promoted { numbers.to(numbers.element.promoted()) } else { numbers }
    }

    /// Both in one type.
    pub fn balanced(&self, left: Numbers, right: Numbers) -> Evaluated<[Numbers; 2]> {
        let (left, right) = (self.promoted(left), self.promoted(right));
        let (a, b, lanes) = (left.element, right.element, [left.bits.len(), right.bits.len()]);
        // WGSL's abstract numbers take the type of what they meet.
        let adapts = |from, to: Element| {
            from == Element::Long && to != Element::Bool || from == Element::Double && to.is_float()
        };
        let element = match (self.source.language, lanes) {
            (_, [first, second]) if first != second && first.min(second) > 1 => None,
            _ if a == b => Some(a),
            (Language::Wgsl, _) => [(a, b), (b, a)].into_iter().find(|&(from, to)| adapts(from, to)).map(|(_, to)| to),
            (_, [1, 1]) => Some(if a.rank() > b.rank() { a } else { b }),
            (_, [_, 1]) => Some(a).filter(|_| a.is_float() || !b.is_float()),
            (_, [1, _]) => Some(b).filter(|_| b.is_float() || !a.is_float()),
            _ => None,
        };
        element.map(|element| [left.to(element), right.to(element)]).ok_or_else(|| {
            let [left, right] = [left, right].map(|it| self.source.types.name(self.value_of(it).ty));
            format!("`{left}` and `{right}` do not mix: convert one of them")
        })
    }

    pub fn unary_arithmetic(&self, operator: &str, operand: Numbers) -> Evaluated<Numbers> {
        if operator == "!" {
            return Ok(self.truths(operand.to(Element::Bool).map(Element::Bool, |truth| truth ^ 1), operand.element));
        }
        let operand = self.promoted(operand);
        let (element, ty) = (operand.element, ir_type(operand.element));
        Ok(match operator {
            "-" if ty.is_float() => operand.map(element, |bits| eval::unary(UnaryOp::FNeg, ty, bits)),
            "-" => operand.map(element, |bits| eval::binary(BinaryOp::Sub, ty, 0, bits)),
            "~" if ty.is_float() => return Err("`~` needs an integer".to_owned()),
            "~" => operand.map(element, |bits| eval::unary(UnaryOp::Not, ty, bits)),
            _ => operand,
        })
    }

    pub fn arithmetic(&self, operator: &str, left: Numbers, right: Numbers) -> Evaluated<Numbers> {
        use BinaryOp::*;
        let needs_integers = || format!("`{operator}` needs integers");
        let [left, right] = match operator {
            "<<" | ">>" if left.element.is_float() || right.element.is_float() => return Err(needs_integers()),
            "<<" | ">>" if right.bits.len() == 1 || right.bits.len() == left.bits.len() => {
                let left = self.promoted(left);
                let count = right.to(left.element);
                [left, count]
            }
            _ => self.balanced(left, right)?,
        };
        let (element, ty, is_wgsl) = (left.element, ir_type(left.element), self.source.language == Language::Wgsl);
        let test = |tests: [Comparison; 3], [a, b]: [&Numbers; 2]| {
            let holds = |a, b| eval::compare(by_kind(element, tests), ty, a, b).into();
            Ok(self.truths(a.zip(b, Element::Bool, holds), element))
        };
        let (less, at_most) =
            ([Comparison::FLt, Comparison::SLt, Comparison::ULt], [Comparison::FLe, Comparison::SLe, Comparison::ULe]);
        let variants = match operator {
            "==" => return test([Comparison::FEq, Comparison::Eq, Comparison::Eq], [&left, &right]),
            "!=" => return test([Comparison::FNe, Comparison::Ne, Comparison::Ne], [&left, &right]),
            "<" => return test(less, [&left, &right]),
            ">" => return test(less, [&right, &left]),
            "<=" => return test(at_most, [&left, &right]),
            ">=" => return test(at_most, [&right, &left]),
            "&&" | "||" => {
                let both = |a, b| if operator == "&&" { a & b } else { a | b };
                return Ok(
                    self.truths(left.to(Element::Bool).zip(&right.to(Element::Bool), Element::Bool, both), element)
                );
            }
            "+" => [FAdd, Add, Add],
            "-" => [FSub, Sub, Sub],
            "*" => [FMul, Mul, Mul],
            "/" | "%" if !ty.is_float() && !is_wgsl && right.bits.contains(&Some(0)) => {
                return Err("division by zero".to_owned());
            }
            "/" => [FDiv, SDiv, UDiv],
            "%" if ty.is_float() && is_wgsl => {
                let whole = |a, b| eval::unary(UnaryOp::Trunc, ty, eval::binary(FDiv, ty, a, b));
                return Ok(
                    left.zip(&right, element, |a, b| eval::binary(FSub, ty, a, eval::binary(FMul, ty, b, whole(a, b))))
                );
            }
            _ if ty.is_float() => return Err(needs_integers()),
            "%" => [SRem, SRem, URem],
            "&" => [And; 3],
            "|" => [Or; 3],
            "^" => [Xor; 3],
            "<<" => [Shl; 3],
            _ => [AShr, AShr, LShr],
        };
        Ok(left.zip(&right, element, |a, b| eval::binary(by_kind(element, variants), ty, a, b)))
    }
}
