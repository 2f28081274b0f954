//! What the IR's arithmetic and comparisons make of formulas. Integers are taken never to wrap.

use super::formula::{Atom, Atoms, Formula, Operator};
use crate::compiler::ir::{BinaryOp, Comparison};

/// The widest shift that an address can have.
const MAX_SHIFT: i64 = 40;

/// `None` if the result has no formula.
pub fn binary(atoms: &mut Atoms, op: BinaryOp, a: &Formula, b: &Formula) -> Option<Formula> {
    use BinaryOp::*;
    let operator = match op {
        Add => return Some(a.plus(1, b)),
        Sub => return Some(a.plus(-1, b)),
        Mul => return Some(a.times(b)),
        Shl | LShr | AShr => {
            let power = match b.as_constant() {
                Some(count) => Formula::constant((0..=MAX_SHIFT).contains(&count).then(|| 1 << count)?),
                None => atoms.shared(Atom::Apply(Operator::PowerOfTwo, b.clone(), Formula::default())),
            };
            return binary(atoms, if op == Shl { Mul } else { UDiv }, a, &power);
        }
        SDiv | UDiv => match b.as_constant().and_then(|divisor| a.divided_exactly(divisor)) {
            Some(quotient) => return Some(quotient),
            None => Operator::Divide,
        },
        SRem | URem => Operator::Remainder,
        SMin | UMin => Operator::Min,
        SMax | UMax => Operator::Max,
        And => Operator::And,
        Or | Xor => Operator::Mix,
        _ => return None,
    };
    Some(atoms.shared(Atom::Apply(operator, a.clone(), b.clone())))
}

/// The formulas that are at least 0 when a comparison is false, and those when it is true.
pub fn compare(comparison: Comparison, a: &Formula, b: &Formula) -> [Vec<Formula>; 2] {
    let at_most = |low: &Formula, high: &Formula| high.plus(-1, low);
    let below = |low: &Formula, high: &Formula| at_most(low, high).plus(-1, &Formula::constant(1));
    match comparison {
        Comparison::SLt | Comparison::ULt => [vec![at_most(b, a)], vec![below(a, b)]],
        Comparison::SLe | Comparison::ULe => [vec![below(b, a)], vec![at_most(a, b)]],
        Comparison::Eq => [Vec::new(), vec![at_most(a, b), at_most(b, a)]],
        Comparison::Ne => [vec![at_most(a, b), at_most(b, a)], Vec::new()],
        _ => Default::default(),
    }
}
