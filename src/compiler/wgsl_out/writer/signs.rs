//! Chooses between `i32` and `u32` for each integer, which has no sign in the IR.
//!
//! Either would be correct, but each change of type costs a conversion in the text. So values that meet in arithmetic
//! are put in one set, each operation votes for the sign that it needs, and the set gets the majority's.

use super::plan::Plan;
use crate::ir::*;
use crate::wgsl_out::memory::Scalar;

/// The votes of a test of a loop's counter. Tint sees that a loop ends only if its test has no conversion.
const COUNTER_WEIGHT: i64 = 1000;

pub struct Signs {
    /// A union-find forest over the values.
    parents: Vec<u32>,
    /// Positive for signed. While sets are being united, only the entry of each set's representative counts.
    votes: Vec<i64>,
}

/// Whether an operation treats its integers as signed, if it matters.
pub fn is_signed(op: &Op) -> Option<bool> {
    use BinaryOp::*;
    match *op {
        Op::Binary(op) | Op::Atomic(AtomicOp::Update(op), _) | Op::Collective(_, Collective::Reduce(op)) => match op {
            SMulHigh | SDiv | SRem | SMin | SMax | AShr => Some(true),
            UMulHigh | UDiv | URem | UMin | UMax | LShr => Some(false),
            _ => None,
        },
        Op::Compare(Comparison::SLt | Comparison::SLe) => Some(true),
        Op::Compare(Comparison::ULt | Comparison::ULe) => Some(false),
        Op::Convert(Conversion::SignedToFloat | Conversion::FloatToSigned) => Some(true),
        Op::Convert(Conversion::UnsignedToFloat | Conversion::FloatToUnsigned) => Some(false),
        _ => None,
    }
}

impl Signs {
    pub fn new(plan: &Plan, element: impl Fn(GlobalId) -> Scalar) -> Self {
        let function = plan.function;
        let count = function.value_count();
        let mut signs = Signs { parents: (0..count as u32).collect(), votes: vec![0; count] };
        let is_integer =
            |value: &Value| function.ty(*value) == Type::I32 && function.definition(*value) == Definition::Computed;
        let counters: Vec<Value> = plan.counters.values().map(|counter| counter.parameter).collect();
        let is_length = |&value: &Value| plan.definition(value).is_some_and(|it| it.op == Op::BufferSize);
        function.body.visit(&mut |instruction| {
            let Instruction { op, operands, results, .. } = instruction;
            // A bounds test is generated, and says nothing of how the source reads its index.
            if operands.iter().any(is_length) {
                return;
            }
            let (operands, signed) = match op {
                Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => (&operands[..1], is_signed(op)),
                Op::Collective(..) => (&operands[..1], is_signed(op)),
                Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Select | Op::Convert(_) => {
                    (&operands[..], is_signed(op))
                }
                Op::Load(_) | Op::Store(_) | Op::Atomic(..) => {
                    (&operands[1..], plan.address(operands[0]).map(|address| element(address.root) == Scalar::I32))
                }
                Op::Builtin(_) => (&operands[..], Some(false)),
                _ => return,
            };
            let integers: Values = operands.iter().chain(results).copied().filter(is_integer).collect();
            integers.windows(2).for_each(|pair| signs.unite(pair[0], pair[1]));
            if let (Some(&first), Some(signed)) = (integers.first(), signed) {
                let tests_counter = matches!(op, Op::Compare(_)) && integers.iter().any(|it| counters.contains(it));
                let (weight, representative) = (if tests_counter { COUNTER_WEIGHT } else { 1 }, signs.find(first));
                signs.votes[representative] += if signed { weight } else { -weight };
            }
        });
        plan.all_moves()
            .into_iter()
            .filter(|(_, value)| is_integer(value))
            .for_each(|(to, from)| signs.unite(to, from));
        for index in 0..count {
            let representative = signs.find(Value(index as u32));
            signs.votes[index] = signs.votes[representative];
        }
        signs
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        if self.votes[value.index()] > 0 { Scalar::I32 } else { Scalar::U32 }
    }

    fn find(&mut self, value: Value) -> usize {
        let mut index = value.index();
        while self.parents[index] as usize != index {
            self.parents[index] = self.parents[self.parents[index] as usize];
            index = self.parents[index] as usize;
        }
        index
    }

    fn unite(&mut self, a: Value, b: Value) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.parents[b] = a as u32;
            self.votes[a] += self.votes[b];
        }
    }
}
