//! The part of `simplify` that applies algebraic identities to one operation at a time, such as `x * 1 = x`.
//!
//! An identity on floats must hold for NaN and for -0 too, so `x + 0.0` and `x * 0.0` stay.

use super::simplify::Simplifier;
use crate::ir::BinaryOp::*;
use crate::ir::*;

struct Choice {
    condition: Value,
    if_true: u64,
    if_false: u64,
}

impl Simplifier<'_> {
    /// A simpler value that equals `op` on `operands`, if an identity applies. It may add instructions to compute that
    /// value.
    pub(super) fn rewrite(&mut self, op: &Op, operands: &[Value], ty: Type) -> Option<Value> {
        match (op, operands) {
            (&Op::Unary(op), &[x]) => self.unary(op, x),
            (&Op::Binary(op), &[a, b]) => self.binary(op, a, b, ty),
            (&Op::Compare(comparison), &[a, b]) => self.compare(comparison, a, b),
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b, ty),
            (&Op::Convert(conversion), &[x]) => self.convert(conversion, x, ty),
            (&Op::Offset { stride }, &[pointer, index]) => self.offset(pointer, index, stride, ty),
            (&Op::PointsInto(space), &[pointer]) => {
                let known = self.function.ty(self.specific_pointer(pointer)).address_space()?;
                (known != AddressSpace::Generic).then(|| self.function.constant(Type::Bool, (known == space).into()))
            }
            (&Op::WorkItem(query, dimension), []) => {
                let size = self.facts.local_size?[usize::from(dimension)];
                match query {
                    WorkItemQuery::LocalSize => Some(self.function.constant(ty, size.into())),
                    WorkItemQuery::LocalId if size == 1 => Some(self.function.constant(ty, 0)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// If `pointer` was converted to the generic address space, the pointer before the conversion. Otherwise `pointer`.
    pub(super) fn specific_pointer(&self, pointer: Value) -> Value {
        match self.producer(pointer) {
            Some((Op::Convert(Conversion::AddressSpace), &[from])) if self.is_generic(pointer) => from,
            _ => pointer,
        }
    }

    fn is_generic(&self, pointer: Value) -> bool {
        self.function.ty(pointer) == Type::Pointer(AddressSpace::Generic)
    }

    fn not(&mut self, x: Value) -> Value {
        self.pure(Op::Unary(UnaryOp::Not), &[x], Type::Bool)
    }

    fn with_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let ty = self.function.ty(a);
        let b = self.function.constant(ty, bits);
        self.pure(Op::Binary(op), &[a, b], ty)
    }

    fn unary(&mut self, op: UnaryOp, x: Value) -> Option<Value> {
        match (op, self.producer(x)?) {
            (UnaryOp::Not | UnaryOp::FNeg, (&Op::Unary(inner), &[original])) if inner == op => Some(original),
            (UnaryOp::Not, (&Op::Compare(comparison), &[a, b])) => {
                let (opposite, operands) = match comparison {
                    Comparison::Eq => (Comparison::Ne, [a, b]),
                    Comparison::Ne => (Comparison::Eq, [a, b]),
                    Comparison::SLt => (Comparison::SLe, [b, a]),
                    Comparison::SLe => (Comparison::SLt, [b, a]),
                    Comparison::ULt => (Comparison::ULe, [b, a]),
                    Comparison::ULe => (Comparison::ULt, [b, a]),
                    _ => return None,
                };
                Some(self.pure(Op::Compare(opposite), &operands, Type::Bool))
            }
            _ => None,
        }
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value, ty: Type) -> Option<Value> {
        // The rules below look for a constant only on the right.
        if op.is_commutative() && self.function.as_constant(a).is_some() {
            return Some(self.pure(Op::Binary(op), &[b, a], ty));
        }
        let zero = self.function.constant(ty, 0);
        match op {
            And | Or | SMin | SMax | UMin | UMax if a == b => return Some(a),
            Sub | Xor if a == b => return Some(zero),
            Shl | LShr | AShr if a == zero => return Some(zero),
            _ => {}
        }
        let bits = self.function.as_constant(b)?;
        let count_mask = u64::from(ty.bits() - 1);
        // If `a` is itself `x op constant`, the two constants may combine.
        let inner = match self.producer(a) {
            Some((&Op::Binary(inner), &[x, y])) => self.function.as_constant(y).map(|bits| (inner, x, bits)),
            _ => None,
        };
        Some(match (op, bits) {
            (Add | Sub | Or | Xor | UMax, 0) | (Mul | SDiv | UDiv, 1) => a,
            (Mul | And | UMin, 0) | (SRem | URem, 1) => zero,
            (Shl | LShr | AShr, _) if bits & count_mask == 0 => a,
            (And, _) if bits == ty.mask() => a,
            (Or, _) if bits == ty.mask() => b,
            (Xor, 1) if ty == Type::Bool => self.not(a),
            (UDiv, _) if bits.is_power_of_two() => self.with_constant(LShr, a, bits.trailing_zeros().into()),
            (URem, _) if bits.is_power_of_two() => self.with_constant(And, a, bits - 1),
            (FMul | FDiv, _) if eval::float_value(ty, bits) == 1.0 => a,
            (Add | Sub, _) if let Some((inner @ (Add | Sub), x, first)) = inner => {
                let total = eval::binary(op, ty, eval::binary(inner, ty, 0, first), bits);
                self.with_constant(Add, x, total)
            }
            (Mul | And | Or | Xor, _) if let Some((_, x, first)) = inner.filter(|inner| inner.0 == op) => {
                self.with_constant(op, x, eval::binary(op, ty, first, bits))
            }
            _ => return None,
        })
    }

    /// Sees `x` as `condition ? if_true : if_false`, with constants for both.
    fn as_choice(&self, x: Value) -> Option<Choice> {
        let is_bool = |value| self.function.ty(value) == Type::Bool;
        match self.producer(x) {
            _ if is_bool(x) => Some(Choice { condition: x, if_true: 1, if_false: 0 }),
            Some((&Op::Convert(conversion), &[condition])) if is_bool(condition) => {
                let if_true = eval::convert(conversion, Type::Bool, self.function.ty(x), 1);
                Some(Choice { condition, if_true, if_false: 0 })
            }
            Some((Op::Select, &[condition, a, b])) => Some(Choice {
                condition,
                if_true: self.function.as_constant(a)?,
                if_false: self.function.as_constant(b)?,
            }),
            _ => None,
        }
    }

    fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Option<Value> {
        let ty = self.function.ty(a);
        if a == b && !comparison.is_float() {
            return Some(self.function.constant(Type::Bool, eval::compare(comparison, ty, 0, 0).into()));
        }
        let bits = self.function.as_constant(b)?;
        // The only constant pointer is null, and the address of a variable or a global is above that.
        if let Definition::Variable(_) | Definition::Global(_) = self.function.definition(self.constant_offset(a).0) {
            return Some(self.function.constant(Type::Bool, eval::compare(comparison, ty, 1, 0).into()));
        }
        // `(c ? 3 : 5) == 3` is `c`.
        let Choice { condition, if_true, if_false } = self.as_choice(a)?;
        Some(match [if_true, if_false].map(|value| eval::compare(comparison, ty, value, bits)) {
            [true, false] => condition,
            [false, true] => self.not(condition),
            [always, _] => self.function.constant(Type::Bool, always.into()),
        })
    }

    fn select(&mut self, condition: Value, a: Value, b: Value, ty: Type) -> Option<Value> {
        let is_undefined = |value| self.function.definition(value) == Definition::Undefined;
        match self.function.as_constant(condition) {
            Some(bits) => return Some(if bits == 0 { b } else { a }),
            None if a == b || is_undefined(b) => return Some(a),
            None if is_undefined(a) => return Some(b),
            None => {}
        }
        if let Some((Op::Unary(UnaryOp::Not), &[opposite])) = self.producer(condition) {
            return Some(self.pure(Op::Select, &[opposite, b, a], ty));
        }
        let (op, operands) = match (ty, self.function.as_constant(a), self.function.as_constant(b)) {
            (Type::Bool, Some(1), _) => (Or, [condition, b]),
            (Type::Bool, _, Some(0)) => (And, [condition, a]),
            (Type::Bool, Some(0), _) => (And, [self.not(condition), b]),
            (Type::Bool, _, Some(1)) => (Or, [self.not(condition), a]),
            // C's `&&` and `||` choose between integers that are 0 or 1. Choosing between `bool`s lets the rules above apply.
            _ if ty.is_integer() => {
                let (a, b) = (self.as_bool(a)?, self.as_bool(b)?);
                let chosen = self.pure(Op::Select, &[condition, a, b], Type::Bool);
                return Some(self.pure(Op::Convert(Conversion::ZeroExtend), &[chosen], ty));
            }
            _ => return None,
        };
        Some(self.pure(Op::Binary(op), &operands, ty))
    }

    /// The `bool` that is true where `x` is 1, if `x` is always 0 or 1.
    fn as_bool(&mut self, x: Value) -> Option<Value> {
        match (self.function.as_constant(x), self.as_choice(x)) {
            (Some(bits @ (0 | 1)), _) => Some(self.function.constant(Type::Bool, bits)),
            (_, Some(Choice { condition, if_true: 1, if_false: 0 })) => Some(condition),
            _ => None,
        }
    }

    /// Merges two conversions in a row.
    fn convert(&mut self, conversion: Conversion, x: Value, to: Type) -> Option<Value> {
        use Conversion::*;
        let (&Op::Convert(inner), &[original]) = self.producer(x)? else { return None };
        let from = self.function.ty(original);
        let merged = match (inner, conversion) {
            (Bitcast, Bitcast) | (AddressSpace, AddressSpace) | (PointerToInteger, IntegerToPointer) if from == to => {
                return Some(original);
            }
            (ZeroExtend | SignExtend, Truncate) if from == to => return Some(original),
            (ZeroExtend | SignExtend | Truncate, Truncate) if from.bits() > to.bits() => Truncate,
            (ZeroExtend | SignExtend, Truncate) | (ZeroExtend, ZeroExtend | SignExtend) | (SignExtend, SignExtend) => {
                inner
            }
            (FloatResize, FloatResize) if from == to && self.function.ty(x).bits() > to.bits() => {
                return Some(original);
            }
            _ => return None,
        };
        Some(self.pure(Op::Convert(merged), &[original], to))
    }

    /// Splits a pointer into a base and a constant number of bytes.
    pub(super) fn constant_offset(&self, pointer: Value) -> (Value, i64) {
        match self.producer(pointer) {
            Some((Op::Offset { stride: 1 }, &[base, index])) if let Some(bits) = self.function.as_constant(index) => {
                (base, self.function.ty(index).sign_extend(bits))
            }
            _ => (pointer, 0),
        }
    }

    fn offset(&mut self, pointer: Value, index: Value, stride: u32, ty: Type) -> Option<Value> {
        // Converting to a generic pointer after the offset lets a later access see the real address space.
        let specific = self.specific_pointer(pointer);
        if specific != pointer {
            let moved = self.pure(Op::Offset { stride }, &[specific, index], self.function.ty(specific));
            return Some(self.pure(Op::Convert(Conversion::AddressSpace), &[moved], ty));
        }
        // An index is signed, so it needs no extension.
        if let Some((Op::Convert(Conversion::SignExtend), &[narrow])) = self.producer(index)
            && self.function.ty(narrow) == Type::I32
        {
            return Some(self.pure(Op::Offset { stride }, &[pointer, narrow], ty));
        }
        // Constant offsets add up to one offset in bytes.
        let added =
            self.function.ty(index).sign_extend(self.function.as_constant(index)?).checked_mul(stride.into())?;
        let (base, before) = self.constant_offset(pointer);
        let bytes = i32::try_from(before.checked_add(added)?).ok()?;
        let total = self.function.constant(Type::I32, bytes as u64);
        match bytes {
            0 => Some(base),
            // It has that form already.
            _ if (base, total, 1) == (pointer, index, stride) => None,
            _ => Some(self.pure(Op::Offset { stride: 1 }, &[base, total], ty)),
        }
    }
}
