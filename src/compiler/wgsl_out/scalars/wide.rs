//! Operations on 64-bit integers, done on pairs of words. The cheap ones are written out, so that they fold when a half
//! is constant or unused.

use smallvec::smallvec;

use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::wgsl_out::helpers;
use crate::wgsl_out::words::Words;

/// The low word, then the high word.
type Pair = [Value; 2];

pub fn operation(builder: &mut Builder, op: &Op, operands: &[Values]) -> Option<Values> {
    let pair = |position: usize| [operands[position][0], operands[position][1]];
    Some(match *op {
        Op::Unary(op) => Values::from_slice(&unary(builder, op, pair(0))),
        Op::Binary(op) => Values::from_slice(&binary(builder, op, pair(0), pair(1))),
        Op::Compare(comparison) => smallvec![compare(builder, comparison, pair(0), pair(1))],
        _ => return None,
    })
}

/// The position of the case that has this value, or the number of cases.
pub fn case_position(builder: &mut Builder, cases: &[Vec<u64>], selector: Pair) -> Value {
    let mut found = builder.word(cases.len() as u32);
    for (position, values) in (0..).zip(cases) {
        for &value in values {
            let value = [value as u32, (value >> 32) as u32].map(|word| builder.word(word));
            let (matches, position) = (compare(builder, Comparison::Eq, selector, value), builder.word(position));
            found = builder.select(matches, position, found);
        }
    }
    found
}

fn unary(builder: &mut Builder, op: UnaryOp, x: Pair) -> Pair {
    let ([low, high], zero) = (x.map(|word| builder.unary(op, word)), builder.word(0));
    let mut count_zeros = |first_word: Value, first: Value, second: Value| {
        let all_zero = builder.compare(Comparison::Eq, first_word, zero);
        let further = builder.select(all_zero, second, zero);
        [builder.op(Add, first, further), zero]
    };
    match op {
        UnaryOp::CountLeadingZeros => count_zeros(x[1], high, low),
        UnaryOp::CountTrailingZeros => count_zeros(x[0], low, high),
        UnaryOp::PopCount => [builder.op(Add, low, high), zero],
        UnaryOp::ReverseBits => [high, low],
        _ => [low, high],
    }
}

fn binary(builder: &mut Builder, op: BinaryOp, a: Pair, b: Pair) -> Pair {
    if op.divides_integers()
        && let [Some(divisor @ 1..), Some(0)] = b.map(|word| builder.function.as_constant(word))
        && builder.function.as_constant(a[1]) != Some(0)
    {
        return divide_by_word(builder, op, a, divisor as u32);
    }
    let helper = match op {
        Add | Sub => {
            let (low, high) = (builder.op(op, a[0], b[0]), builder.op(op, a[1], b[1]));
            if low == a[0] || op == Add && low == b[0] {
                return [low, high];
            }
            let (smaller, larger) = if op == Add { (low, a[0]) } else { (a[0], b[0]) };
            let carries = builder.compare(Comparison::ULt, smaller, larger);
            let carry = builder.resize(carries, Type::I32, false);
            return [low, builder.op(op, high, carry)];
        }
        Mul => {
            let terms = [builder.op(UMulHigh, a[0], b[0]), builder.op(Mul, a[0], b[1]), builder.op(Mul, a[1], b[0])];
            let cross = builder.op(Add, terms[1], terms[2]);
            return [builder.op(Mul, a[0], b[0]), builder.op(Add, terms[0], cross)];
        }
        SMin | SMax | UMin | UMax => {
            let less =
                compare(builder, if matches!(op, SMin | SMax) { Comparison::SLt } else { Comparison::ULt }, a, b);
            let (chosen, other) = if matches!(op, SMin | UMin) { (a, b) } else { (b, a) };
            return [0, 1].map(|half| builder.select(less, chosen[half], other[half]));
        }
        Shl | LShr | AShr => return shift(builder, op, a, b[0]),
        UDiv | URem if [a[1], b[1]].iter().all(|&high| builder.function.as_constant(high) == Some(0)) => {
            return [builder.op(op, a[0], b[0]), a[1]];
        }
        SMulHigh => "smul_high64",
        UMulHigh => "umul_high64",
        SDiv => "sdiv64",
        UDiv => "udiv64",
        SRem => "srem64",
        URem => "urem64",
        _ => return [0, 1].map(|half| builder.op(op, a[half], b[half])),
    };
    call(builder, helper, &[&a, &b])
}

/// A quotient or a remainder, for a positive constant divisor.
fn divide_by_word(builder: &mut Builder, op: BinaryOp, a: Pair, divisor: u32) -> Pair {
    let (word, zero) = (builder.word(divisor), builder.word(0));
    let sign = if matches!(op, SDiv | SRem) { builder.op_with(AShr, a[1], 31) } else { zero };
    let with_sign = |builder: &mut Builder, x: Pair| {
        let flipped = x.map(|half| builder.op(Xor, half, sign));
        binary(builder, Sub, flipped, [sign; 2])
    };
    let size = with_sign(builder, a);
    let quotient = if divisor <= 1 << 16 {
        call(builder, "udiv64_by_digit", &[&size, &[word]])
    } else {
        let inverse = builder.word((u64::MAX / u64::from(divisor << divisor.leading_zeros())) as u32);
        call(builder, "udiv64_by_word", &[&size, &[word], &[inverse]])
    };
    if matches!(op, SDiv | UDiv) {
        return with_sign(builder, quotient);
    }
    let multiple = builder.op(Mul, quotient[0], word);
    let remainder = builder.op(Sub, size[0], multiple);
    with_sign(builder, [remainder, zero])
}

fn call(builder: &mut Builder, helper: &str, arguments: &[&[Value]]) -> Pair {
    let results = helpers::call(builder, helper, arguments, &[Type::I32; 2]);
    [results[0], results[1]]
}

fn shift(builder: &mut Builder, op: BinaryOp, x: Pair, count: Value) -> Pair {
    let Some(count) = builder.function.as_constant(count).map(|count| count as u32 % 64) else {
        let helper = match op {
            Shl => "shl64",
            LShr => "lshr64",
            _ => "ashr64",
        };
        return call(builder, helper, &[&x, &[count]]);
    };
    // Bits move from the source word into the target word.
    let (source, target, along, back) = if op == Shl { (x[0], x[1], Shl, LShr) } else { (x[1], x[0], LShr, Shl) };
    let (source, target) = match count {
        0 => (source, target),
        1..32 => {
            let (kept, moved) = (builder.op_with(along, target, count), builder.op_with(back, source, 32 - count));
            (builder.op_with(op, source, count), builder.op(Or, kept, moved))
        }
        _ => {
            let fill = if op == AShr { builder.op_with(AShr, source, 31) } else { builder.word(0) };
            (fill, builder.op_with(op, source, count - 32))
        }
    };
    if op == Shl { [source, target] } else { [target, source] }
}

fn compare(builder: &mut Builder, comparison: Comparison, a: Pair, b: Pair) -> Value {
    let on_low = match comparison {
        Comparison::SLt => Comparison::ULt,
        Comparison::SLe => Comparison::ULe,
        unsigned => unsigned,
    };
    let high = builder.compare(comparison, a[1], b[1]);
    // Low words that cannot tip a tie leave the answer to the high ones.
    const MAX: u64 = u32::MAX as u64;
    if let (Comparison::ULt, Some(MAX), _)
    | (Comparison::ULt, _, Some(0))
    | (Comparison::ULe, Some(0), _)
    | (Comparison::ULe, _, Some(MAX)) =
        (on_low, builder.function.as_constant(a[0]), builder.function.as_constant(b[0]))
    {
        return high;
    }
    let low = builder.compare(on_low, a[0], b[0]);
    match comparison {
        Comparison::Eq => builder.binary(And, low, high),
        Comparison::Ne => builder.binary(Or, low, high),
        _ => {
            let tied = builder.compare(Comparison::Eq, a[1], b[1]);
            builder.select(tied, low, high)
        }
    }
}
