//! Unrolls a small counted loop in part, so that it does several iterations for each test of its condition.
//!
//! ```text
//! for (; i < n; i++) body(i);   =>   for (; i < n - 3; i += 4) { body(i); body(i + 1); body(i + 2); body(i + 3); }
//!                                    for (; i < n; i++) body(i);
//! ```
//!
//! A native driver does this by itself, so that the loads of several iterations overlap. It fails to do so behind the
//! index clamps that a browser adds to WGSL.

use rustc_hash::FxHashSet;

use super::copy::Copier;
use crate::ir::*;

const MAX_COPIES: usize = 4;
/// The most instructions in all copies of a body, unless a pragma asks for more.
const MAX_SIZE: usize = 256;
const MAX_REQUESTED_COPIES: usize = 32;
/// Unrolling stops once it has added this many instructions to a module.
const MAX_GROWTH: usize = 4000;
/// A loop that is known to end sooner is left to the driver, which can unroll all of it.
const MIN_KNOWN_TRIPS: u64 = 64;
/// Below this, the steps of all copies add up to far less than a counter's range.
const MAX_STEP: u32 = 1 << 24;

/// A loop whose only way out is a comparison of a 32-bit counter with a bound.
struct Counted {
    /// The position in the body of the `if` that leaves the loop.
    test: usize,
    /// The counter's position among the body's parameters.
    counter: usize,
    step: i32,
    bound: Value,
    is_signed: bool,
    /// The loop also runs when the counter equals the bound.
    is_inclusive: bool,
    /// Of the values that are defined before the test, those that may differ between iterations.
    varying: FxHashSet<Value>,
}

/// Returns whether any loop was unrolled.
pub fn unroll_partly(module: &mut Module) -> bool {
    let mut growth = 0;
    module.functions.iter_mut().for_each(|function| unroll_within(function, &mut growth));
    growth > 0
}

fn unroll_within(function: &mut Function, growth: &mut usize) {
    let mut body = std::mem::take(&mut function.body);
    body.visit_blocks_mut(&mut |block| {
        let mut builder = Builder::new(function, Type::I32);
        for mut instruction in std::mem::take(&mut block.instructions) {
            if let Some((copies, size)) = worthwhile_copies(&instruction)
                && *growth + size <= MAX_GROWTH
                && let Some(counted) = Counted::of(builder.function, &instruction)
                && !counted.is_short(builder.function, &instruction)
            {
                *growth += size;
                counted.prepend_unrolled(&mut builder, &mut instruction, copies);
            }
            builder.push(instruction);
        }
        block.instructions = builder.take_instructions();
    });
    function.body = body;
}

/// For a loop that is simple and small enough: how many copies of its body to make, and their total size.
fn worthwhile_copies(region: &Instruction) -> Option<(usize, usize)> {
    let Op::Loop { unroll, .. } = region.op else { return None };
    let body = &region.blocks[0];
    if body.any(&|inner| inner.op.is_loop() || inner.op.synchronizes() || matches!(inner.op, Op::Call(_))) {
        return None;
    }
    let size = body.size();
    let copies = match unroll {
        UnrollHint::By(count) => (count as usize).min(MAX_REQUESTED_COPIES),
        UnrollHint::None | UnrollHint::Full => {
            let fitting = (MAX_SIZE / size.max(1)).min(MAX_COPIES);
            1 << fitting.checked_ilog2()?
        }
    };
    (copies > 1).then_some((copies, copies * size))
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

impl Counted {
    fn of(function: &Function, region: &Instruction) -> Option<Self> {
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
        (!varying.contains(&bound)).then_some(Self { test, counter, step, bound, is_signed, is_inclusive, varying })
    }

    fn is_short(&self, function: &Function, region: &Instruction) -> bool {
        let ends = function.as_constant(region.operands[self.counter]).zip(function.as_constant(self.bound));
        ends.is_some_and(|(first, bound)| {
            let distance = Type::I32.sign_extend(bound.wrapping_sub(first) & Type::I32.mask()).unsigned_abs();
            distance / u64::from(self.step.unsigned_abs()) < MIN_KNOWN_TRIPS
        })
    }

    /// Adds the unrolled loop, and makes `region` start where that ends.
    fn prepend_unrolled(&self, builder: &mut Builder, region: &mut Instruction, copies: usize) {
        builder.span = region.span;
        let body = &mut region.blocks[0];
        // The limit is computed before the loop, so the bound, and all else that does not vary, moves there.
        let is_invariant = |inner: &mut Instruction| inner.results.first().is_some_and(|it| !self.varying.contains(it));
        let length = body.instructions.len();
        body.instructions.extract_if(..self.test, is_invariant).for_each(|invariant| builder.push(invariant));
        let moved_out = length - body.instructions.len();
        let mut untested = body.clone();
        untested.instructions.remove(self.test - moved_out);
        let limit = self.limit(builder, copies);

        let label = builder.function.new_label();
        let parameters = values_like(builder.function, &body.parameters);
        let results = values_like(builder.function, &body.parameters);
        builder.begin_block();
        let (low, high) =
            if self.step > 0 { (parameters[self.counter], limit) } else { (limit, parameters[self.counter]) };
        let has_room = builder.compare(if self.is_signed { Comparison::SLt } else { Comparison::ULt }, low, high);
        let leave = |builder: &mut Builder| {
            builder.exit(Jump::Break(label), &parameters);
            Values::new()
        };
        builder.if_else(has_room, |_| Values::new(), leave);
        let mut values = parameters.clone();
        for _ in 0..copies {
            let copy = Copier::within(builder.function).apply(&untested, &values);
            copy.instructions.into_iter().for_each(|instruction| builder.push(instruction));
            values = copy.exit.values;
        }
        let block = Block { parameters, ..builder.end_block(Jump::Continue(label), &values) };
        let unrolled = Op::Loop { label, unroll: UnrollHint::By(1) };
        builder.push(Instruction::region(unrolled, &region.operands, &results, vec![block], region.span));
        region.operands = results;
    }

    /// The bound, moved toward the counter by `copies - 1` steps: while the counter is short of this limit, at least
    /// `copies` iterations are left. The bound is clamped first, so that the move cannot wrap.
    fn limit(&self, builder: &mut Builder, copies: usize) -> Value {
        use BinaryOp::*;
        let margin = (copies as u32 - 1) * self.step.unsigned_abs() - u32::from(self.is_inclusive);
        let (clamp, end, retreat) = match (self.step > 0, self.is_signed) {
            (true, true) => (SMax, i32::MIN as u32 + margin, Sub),
            (true, false) => (UMax, margin, Sub),
            (false, true) => (SMin, i32::MAX as u32 - margin, Add),
            (false, false) => (UMin, u32::MAX - margin, Add),
        };
        let clamped = builder.binary_constant(clamp, self.bound, end.into());
        builder.binary_constant(retreat, clamped, margin.into())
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

/// New values with the types and names of these.
fn values_like(function: &mut Function, originals: &[Value]) -> Values {
    let value_like = |&original: &Value| {
        let value = function.new_value(function.ty(original));
        if let Some(variable) = function.named_after(original) {
            function.suggest_name(value, variable);
        }
        value
    };
    originals.iter().map(value_like).collect()
}
