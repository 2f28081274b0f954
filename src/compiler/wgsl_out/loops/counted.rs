//! Recognises a counted loop, and works out how often it runs.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use crate::ir::*;
use crate::wgsl_out::integers::Range;

/// Below this, the steps of all copies add up to far less than a counter's range.
const MAX_STEP: u32 = 1 << 24;

/// A loop whose only way out is a comparison of a 32-bit counter with a bound.
pub struct Counted {
    /// The position in the body of the `if` that leaves the loop.
    pub test: usize,
    /// The counter's position among the body's parameters.
    pub counter: usize,
    pub step: i32,
    pub bound: Value,
    pub is_signed: bool,
    /// The loop also runs when the counter equals the bound.
    pub is_inclusive: bool,
    /// The test is by order, and not `!=`, which a counter can step over.
    is_ordering: bool,
    goes_on_if_true: bool,
    /// Of the values that are defined before the test, those that may differ between iterations.
    pub varying: FxHashSet<Value>,
}

/// The position of the `if` that is the loop's only way out, and whether the loop goes on when its condition holds.
fn exit_test(label: Label, body: &Block) -> Option<(usize, bool)> {
    let position = body.instructions.iter().position(|inner| !inner.blocks.is_empty())?;
    let branch = &body.instructions[position];
    let Op::If(if_label) = branch.op else { return None };
    let goes_on = |arm: &Block| arm.instructions.is_empty() && arm.exit.jump == Jump::Break(if_label);
    let staying = branch.blocks.iter().position(goes_on)?;
    let only_leaves =
        branch.results.is_empty() && !branch.blocks[1 - staying].any_jump(&|jump| jump != Jump::Break(label));
    let rest_runs_to_the_end = body.exit.jump == Jump::Continue(label)
        && !body.instructions[position + 1..].iter().any(Instruction::jumps_out);
    (only_leaves && rest_runs_to_the_end).then_some((position, staying == 0))
}

/// The instruction directly in `body` whose only result is `value`.
fn producer(body: &Block, value: Value) -> Option<&Instruction> {
    body.instructions.iter().find(|inner| inner.results[..] == [value])
}

/// The constant that each iteration adds to the loop parameter at `position`, if that parameter is a 32-bit counter.
fn step_of(function: &Function, body: &Block, position: usize) -> Option<i32> {
    let (parameter, next) = (body.parameters[position], producer(body, body.exit.values[position])?);
    let (&Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[from, by]) = (&next.op, &next.operands[..]) else {
        return None;
    };
    let step = eval::binary(op, Type::I32, 0, function.as_constant(by)?) as i32;
    let is_counter = from == parameter && function.ty(parameter) == Type::I32;
    (is_counter && (1..MAX_STEP).contains(&step.unsigned_abs())).then_some(step)
}

/// Whether Tint sees that a loop ends, and so adds no guard: it opens by comparing a counter that steps by 1 with a
/// constant, and leaves with nothing to assign.
pub fn is_plainly_finite(function: &Function, body: &Block) -> bool {
    let Some(test) = body.instructions.iter().find(|inner| !inner.blocks.is_empty()) else { return false };
    let comparison = test.operands.first().and_then(|&condition| producer(body, condition));
    let Some(Instruction { op: Op::Compare(_), operands, .. }) = comparison else { return false };
    let counts = |position: usize| {
        operands.contains(&body.parameters[position])
            && step_of(function, body, position).is_some_and(|step| step.abs() == 1)
    };
    operands.iter().any(|&operand| function.as_constant(operand).is_some())
        && test.blocks.iter().all(|arm| arm.instructions.is_empty() && arm.exit.values.is_empty())
        && body.exit.values.len() == body.parameters.len()
        && (0..body.parameters.len()).any(counts)
}

impl Counted {
    pub fn of(function: &Function, region: &Instruction) -> Option<Self> {
        let (label, body) = (region.op.label()?, &region.blocks[0]);
        let (test, goes_on_if_true) = exit_test(label, body)?;
        let Instruction { op: Op::Compare(comparison), operands, .. } =
            producer(body, body.instructions[test].operands[0])?
        else {
            return None;
        };
        let (counter, step) = (0..body.parameters.len())
            .filter(|&position| operands.contains(&body.parameters[position]))
            .find_map(|position| Some((position, step_of(function, body, position)?)))?;

        let counter_is_left = operands[0] == body.parameters[counter];
        let runs_below_bound = counter_is_left == goes_on_if_true;
        let (is_signed, is_inclusive) = match (comparison, goes_on_if_true) {
            // `i != n` holds at least while `i` is short of `n`, and the original loop does whatever remains.
            (Comparison::Ne, true) | (Comparison::Eq, false) => (false, false),
            // The counter moves away from the bound.
            _ if runs_below_bound != (step > 0) => return None,
            (Comparison::SLt, _) => (true, !goes_on_if_true),
            (Comparison::SLe, _) => (true, goes_on_if_true),
            (Comparison::ULt, _) => (false, !goes_on_if_true),
            (Comparison::ULe, _) => (false, goes_on_if_true),
            _ => return None,
        };
        let bound = if counter_is_left { operands[1] } else { operands[0] };
        let varying = varying(function, &body.parameters, &body.instructions[..test]);
        let is_ordering = !matches!(comparison, Comparison::Eq | Comparison::Ne);
        let counted =
            Self { test, counter, step, bound, is_signed, is_inclusive, is_ordering, goes_on_if_true, varying };
        Some(counted).filter(|it| !it.varying.contains(&bound))
    }

    /// The least and the most iterations, if the counter starts in `first` and the bound lies in `bound`. `offset` is the
    /// bound less the start, modulo 2³², if that is known. `None` if the counter might step past the bound and wrap.
    pub fn trips(&self, first: Range, bound: Range, offset: Option<i32>) -> Option<RangeInclusive<u64>> {
        // Mirrored so that the counter rises.
        let [(first_low, first_high), (bound_low, bound_high), (_, end)] =
            [first, bound, Range::any(Type::I32)].map(|it| {
                let Range { low, high, .. } = it.read(Type::I32, self.is_signed);
                if self.step > 0 { (low, high) } else { (-high, -low) }
            });
        let (step, extra) = (i128::from(self.step.unsigned_abs()), i128::from(self.is_inclusive));
        let distances = match offset.map(|offset| i128::from(offset) * i128::from(self.step.signum())) {
            Some(distance @ 0..) if first_high + distance <= end => [distance; 2],
            _ => [bound_low - first_high, bound_high - first_low],
        };
        let [least, most] = distances.map(|distance| ((distance + extra + step - 1) / step).max(0) as u64);
        (self.is_ordering && bound_high + extra + step - 1 <= end).then_some(least..=most)
    }

    /// The body with the outcome of its test fixed.
    pub fn body_that(&self, function: &mut Function, body: &Block, goes_on: bool) -> Block {
        let mut body = body.clone();
        body.instructions[self.test].operands[0] =
            function.constant(Type::Bool, (goes_on == self.goes_on_if_true).into());
        body
    }
}

/// The loop's parameters, and the results in `header` that depend on them or on memory that can change.
fn varying(function: &Function, parameters: &[Value], header: &[Instruction]) -> FxHashSet<Value> {
    let mut varying: FxHashSet<Value> = parameters.iter().copied().collect();
    for Instruction { op, operands, results, .. } in header {
        let is_repeatable = match op {
            Op::Load(access) => !access.volatile && function.ty(operands[0]) == Type::Pointer(AddressSpace::Constant),
            _ => op.is_pure(),
        };
        if !is_repeatable || operands.iter().any(|operand| varying.contains(operand)) {
            varying.extend(results.iter().copied());
        }
    }
    varying
}
