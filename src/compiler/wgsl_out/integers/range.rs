//! Interval arithmetic on integers that wrap around.

use crate::ir::{BinaryOp, Comparison, Type};

/// The integer has the bits of some number from `low` to `high`. The IR's integers have no sign, so one range describes
/// both readings: in an `i32`, the range -1 to -1 also stands for 2³² - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    /// How many of the lowest bits are known to be zero. For a pointer this is all that is known, and it describes the
    /// offset in its object.
    pub zeros: u32,
}

const MAX_ZEROS: u32 = 64;
/// The number of values that a word has.
const WORD_VALUES: i128 = 1 << 32;
const SIGN_BIT: i128 = 1 << 31;

impl Range {
    pub fn any(ty: Type) -> Self {
        let half = 1 << (ty.bits() - 1);
        Self { low: -half, high: half - 1, zeros: 0 }
    }

    pub fn constant(ty: Type, bits: u64) -> Self {
        let value = ty.sign_extend(bits).into();
        Self { low: value, high: value, zeros: bits.trailing_zeros() }
    }

    pub fn up_to(high: u64) -> Self {
        Self { low: 0, high: high.into(), zeros: 0 }
    }

    /// The same set of bit patterns, in the normal form: `low` is a signed value of `ty`, and `high` may exceed that
    /// type.
    pub fn wrapped(self, ty: Type) -> Self {
        let (any, modulus) = (Self::any(ty), 1 << ty.bits());
        if self.high.checked_sub(self.low).is_none_or(|width| width >= modulus - 1) {
            return Self { zeros: self.zeros, ..any };
        }
        let low = ty.sign_extend(self.low as u64 & ty.mask()).into();
        Self { low, high: low + (self.high - self.low), ..self }
    }

    /// The numbers that a range in normal form stands for, when its bits are read as signed or as unsigned.
    pub fn read(self, ty: Type, signed: bool) -> Self {
        let modulus = 1 << ty.bits();
        let least = if signed { -modulus / 2 } else { 0 };
        let shift = if self.low < least { modulus } else { 0 };
        if self.high + shift < least + modulus {
            Self { low: self.low + shift, high: self.high + shift, ..self }
        } else {
            Self { low: least, high: least + modulus - 1, ..self }
        }
    }

    /// Whether every `i64` in the range survives being cut to a word and extended again, with or without its sign.
    pub fn fits_word(self, signed: bool) -> bool {
        let least = if signed { -SIGN_BIT } else { 0 };
        least <= self.low && self.high < least + WORD_VALUES
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), zeros: self.zeros.min(other.zeros) }
    }

    /// A range that contains both. An end that has to move jumps to the next limit of a 32- or 64-bit type, so that a
    /// loop's counter settles in a few steps.
    pub fn widened(self, next: Self, ty: Type) -> Self {
        let (any, joined) = (Self::any(ty), self.join(next));
        let low = [self.low, 0, -SIGN_BIT, any.low].into_iter().find(|&low| low <= joined.low);
        let high = [self.high, SIGN_BIT - 1, WORD_VALUES - 1, any.high].into_iter().find(|&high| high >= joined.high);
        match low.zip(high) {
            Some((low, high)) => Self { low, high, ..joined }.wrapped(ty),
            None => Self { zeros: joined.zeros, ..any },
        }
    }

    /// `None` if the product overflows `i128`.
    fn product(self, other: Self) -> Option<Self> {
        let (mut low, mut high) = (i128::MAX, i128::MIN);
        for (a, b) in [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)] {
            let corner = a.checked_mul(b)?;
            (low, high) = (low.min(corner), high.max(corner));
        }
        Some(Self { low, high, zeros: (self.zeros + other.zeros).min(MAX_ZEROS) })
    }

    /// The range of `a op b`.
    pub fn binary(op: BinaryOp, ty: Type, a: Self, b: Self) -> Self {
        Self::unwrapped(op, ty, a, b).map_or(Self::any(ty), |range| range.wrapped(ty))
    }

    fn unwrapped(op: BinaryOp, ty: Type, a: Self, b: Self) -> Option<Self> {
        use BinaryOp::*;
        let (zeros, any) = (a.zeros.min(b.zeros), Self::any(ty));
        let between = |low, high, zeros| Some(Self { low, high, zeros });
        match op {
            Add => return between(a.low + b.low, a.high + b.high, zeros),
            Sub => return between(a.low - b.high, a.high - b.low, zeros),
            Mul => return a.product(b).or(between(any.low, any.high, a.zeros.max(b.zeros))),
            _ => {}
        }
        // A shift's count is taken modulo the width.
        let widest = i128::from(ty.bits()) - 1;
        let (fewest, most) = if b.low >= 0 && b.high <= widest { (b.low, b.high) } else { (0, widest) };
        if op == Shl {
            return Self::unwrapped(Mul, ty, a, Self { low: 1 << fewest, high: 1 << most, zeros: fewest as u32 });
        }
        let signed = matches!(op, SDiv | SRem | SMin | SMax | AShr);
        let (a, b) = (a.read(ty, signed), b.read(ty, signed));
        match op {
            And => between(0, a.high.min(b.high), a.zeros.max(b.zeros)),
            Or | Xor => between(0, (a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1, zeros),
            LShr | AShr => {
                let zeros = a.zeros.saturating_sub(most as u32);
                between((a.low >> fewest).min(a.low >> most), (a.high >> fewest).max(a.high >> most), zeros)
            }
            // Division by zero gives the dividend, and a remainder of zero.
            SDiv | UDiv if b.low >= 0 => between(a.low.min(0) / b.low.max(1), a.high.max(0) / b.low.max(1), 0),
            SRem | URem => {
                let largest = (b.high.max(-b.low) - 1).max(0);
                between(a.low.clamp(-largest, 0), a.high.clamp(0, largest), 0)
            }
            SMin | UMin => between(a.low.min(b.low), a.high.min(b.high), zeros),
            SMax | UMax => between(a.low.max(b.low), a.high.max(b.high), zeros),
            _ => None,
        }
    }

    /// The ranges of `a` and `b`, given that comparing them has this outcome. `None` if it never has.
    pub fn given(comparison: Comparison, outcome: bool, ty: Type, [a, b]: [Self; 2]) -> Option<[Self; 2]> {
        use Comparison::*;
        let signed = matches!(comparison, SLt | SLe);
        // Narrows two ranges, given that `small + gap <= large`.
        let ordered = |small: Self, large: Self, gap: i128| {
            let (x, y) = (small.read(ty, signed), large.read(ty, signed));
            let narrower =
                |old: Self, new: Self| if new.high - new.low < old.high - old.low { new.wrapped(ty) } else { old };
            (x.low + gap <= y.high).then(|| {
                let small = narrower(small, Self { high: x.high.min(y.high - gap), ..x });
                [small, narrower(large, Self { low: y.low.max(x.low + gap), ..y })]
            })
        };
        let is_strict = matches!(comparison, SLt | ULt);
        match (comparison, outcome) {
            (SLt | SLe | ULt | ULe, true) => ordered(a, b, is_strict.into()),
            (SLt | SLe | ULt | ULe, false) => ordered(b, a, (!is_strict).into()).map(|[b, a]| [a, b]),
            (Eq, true) | (Ne, false) => ordered(a, b, 0).and_then(|[a, b]| ordered(b, a, 0)).map(|[b, a]| [a, b]),
            _ => Some([a, b]),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::ir::eval;

    /// Some bits near a limit of a type, and a range that holds them.
    fn sample(ty: Type) -> impl Strategy<Value = (u64, Range)> {
        let reach = || (0..64u32, any::<u64>()).prop_map(|(shift, bits)| i128::from(bits >> shift >> 1));
        let limits = prop::sample::select(vec![0u64, 1 << 7, 1 << 31, 1 << 32, 1 << 63, 0u64.wrapping_sub(1 << 31)]);
        (limits, -40..40i64, reach(), reach(), 0..4u32).prop_map(move |(limit, step, below, above, shrink)| {
            let bits = limit.wrapping_add_signed(step) & ty.mask();
            let exact = Range::constant(ty, bits);
            let [below, above] = [below, above].map(|reach| reach >> (20 * shrink));
            (bits, Range { low: exact.low - below, high: exact.high + above, ..exact }.wrapped(ty))
        })
    }

    fn holds(range: Range, ty: Type, bits: u64) -> bool {
        let distance = (i128::from(bits) - range.low).rem_euclid(1 << ty.bits());
        distance <= range.high - range.low && bits.trailing_zeros() >= range.zeros
    }

    fn operands() -> impl Strategy<Value = (Type, (u64, Range), (u64, Range))> {
        prop::sample::select(vec![Type::I8, Type::I32, Type::I64])
            .prop_flat_map(|ty| (Just(ty), sample(ty), sample(ty)))
    }

    proptest! {
        #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_result_lies_in_its_range((ty, (x, a), (y, b)) in operands()) {
            use BinaryOp::*;
            for op in [Add, Sub, Mul, SDiv, UDiv, SRem, URem, SMin, SMax, UMin, UMax, And, Or, Xor, Shl, LShr, AShr] {
                prop_assert!(holds(Range::binary(op, ty, a, b), ty, eval::binary(op, ty, x, y)), "{op:?}");
            }
            let widened = a.widened(b, ty);
            prop_assert!(holds(widened, ty, x) && holds(widened, ty, y));
        }

        #[test]
        fn a_comparison_keeps_the_operands_that_give_its_outcome((ty, (x, a), (y, b)) in operands()) {
            use Comparison::*;
            for comparison in [Eq, Ne, SLt, SLe, ULt, ULe] {
                let left = Range::given(comparison, eval::compare(comparison, ty, x, y), ty, [a, b]);
                prop_assert!(left.is_some_and(|[a, b]| holds(a, ty, x) && holds(b, ty, y)), "{comparison:?}");
            }
        }
    }
}
