//! Which bits of a result depend on undefined bits of its operands. In `x & 1` with `x` undefined, only the lowest does.

use clscope_compiler::ir::*;

/// A value of which the bits in `unknown` could be anything.
#[derive(Clone, Copy, Default)]
pub struct Partial {
    pub value: u64,
    pub unknown: u64,
}

impl Partial {
    fn least(self) -> u64 {
        self.value & !self.unknown
    }

    fn most(self) -> u64 {
        self.value | self.unknown
    }

    fn known(self) -> Option<u64> {
        (self.unknown == 0).then_some(self.value)
    }
}

/// The unknown bits of an operation's result, in a lane where some operand has unknown bits. `ty` is the last operand's
/// type.
pub fn of(op: &Op, ty: Type, result_type: Type, operands: &[Partial]) -> u64 {
    let unknown = match (op, operands) {
        (Op::Unary(UnaryOp::Not | UnaryOp::FNeg), [x]) => x.unknown,
        (&Op::Unary(op @ (UnaryOp::FAbs | UnaryOp::ReverseBits)), [x]) => eval::unary(op, ty, x.unknown),
        (&Op::Binary(op), &[a, b]) => binary(op, ty, a, b),
        (&Op::Compare(comparison), &[a, b]) => decided(comparison, ty, a, b).is_none().into(),
        (Op::Select, &[condition, a, b]) => match condition.known() {
            Some(0) => b.unknown,
            Some(_) => a.unknown,
            None => either(a, b),
        },
        (Op::Convert(Conversion::Truncate | Conversion::ZeroExtend | Conversion::Bitcast), [x]) => x.unknown,
        (Op::Convert(Conversion::SignExtend), [x]) => ty.sign_extend(x.unknown) as u64,
        (Op::Remark { remark: Remark::BitSelect, .. }, &[a, b, mask, _]) => {
            a.unknown & !mask.value | b.unknown & mask.value | mask.unknown & either(a, b)
        }
        _ => u64::MAX,
    };
    unknown & result_type.mask()
}

/// The unknown bits of a value that may be either `a` or `b`.
fn either(a: Partial, b: Partial) -> u64 {
    a.unknown | b.unknown | (a.value ^ b.value)
}

/// These bits and all above them, which a carry can reach.
fn and_above(bits: u64) -> u64 {
    bits | bits.wrapping_neg()
}

/// Only integer operations keep any bits known. An undefined float may be NaN or infinite, so even multiplying it by 0
/// does not define it.
fn binary(op: BinaryOp, ty: Type, a: Partial, b: Partial) -> u64 {
    use BinaryOp::*;
    let any = a.unknown | b.unknown;
    let factor = b.known().map(|factor| (a, factor)).or(a.known().map(|factor| (b, factor)));
    match (op, b.known()) {
        (And, _) => any & a.most() & b.most(),
        (Or, _) => any & !a.least() & !b.least(),
        (Xor, _) => any,
        (Add, _) => any | (a.least().wrapping_add(b.least()) ^ a.most().wrapping_add(b.most())),
        (Sub, _) => any | (a.least().wrapping_sub(b.most()) ^ a.most().wrapping_sub(b.least())),
        (Mul | SMulHigh | UMulHigh, _) if matches!(factor, Some((_, 0))) => 0,
        (Mul, _) => match factor {
            Some((x, factor)) if factor.is_power_of_two() => x.unknown << factor.trailing_zeros(),
            Some((x, factor)) => and_above(x.unknown << factor.trailing_zeros()),
            None => and_above(any),
        },
        (Shl | LShr | AShr, _) if b.unknown & u64::from(ty.bits() - 1) == 0 => eval::binary(op, ty, a.unknown, b.value),
        (UDiv | URem, Some(divisor)) if divisor.is_power_of_two() => eval::binary(op, ty, a.unknown, divisor),
        (SDiv | SRem, Some(divisor)) if divisor.is_power_of_two() && ty.sign_extend(a.most() | divisor) >= 0 => {
            eval::binary(op, ty, a.unknown, divisor)
        }
        (SMin | SMax | UMin | UMax, _) => {
            let comparison = if matches!(op, SMin | SMax) { Comparison::SLe } else { Comparison::ULe };
            let (lesser, greater) = match [(a, b), (b, a)].map(|(a, b)| decided(comparison, ty, a, b)) {
                [Some(true), _] => (a, b),
                [_, Some(true)] => (b, a),
                _ => return u64::MAX,
            };
            if matches!(op, SMin | UMin) { lesser.unknown } else { greater.unknown }
        }
        _ => u64::MAX,
    }
}

/// The comparison's result, if it is the same whatever the unknown bits are.
fn decided(comparison: Comparison, ty: Type, a: Partial, b: Partial) -> Option<bool> {
    use Comparison::*;
    // With their signs flipped, signed numbers compare as unsigned ones.
    let sign = if matches!(comparison, SLt | SLe) { 1 << (ty.bits() - 1) } else { 0 };
    let [a, b] = [a, b].map(|x| Partial { value: x.value ^ sign, ..x });
    let (surely, possibly) = match comparison {
        Eq | Ne => return ((a.value ^ b.value) & !(a.unknown | b.unknown) != 0).then_some(comparison == Ne),
        SLt | ULt => (a.most() < b.least(), a.least() < b.most()),
        SLe | ULe => (a.most() <= b.least(), a.least() <= b.most()),
        FEq | FNe | FLt | FLe => return None,
    };
    (surely == possibly).then_some(surely)
}
