//! Makes a small counted loop do several iterations for each test. The original loop follows it, and does the rest.
//!
//! A native driver does this itself, so that the loads of several iterations overlap. Behind the index clamps that a
//! browser adds to WGSL, it no longer does.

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

/// A loop whose only way out is a comparison of a 32-bit counter with a bound.
struct Counted {
    /// Where in the body the `if` that leaves is.
    test: usize,
    /// Which of the body's parameters.
    counter: usize,
    step: i32,
    bound: Value,
    is_signed: bool,
    /// The loop also runs when the counter equals the bound.
    is_inclusive: bool,
    /// The values up to the test that may differ between iterations.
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

/// How many copies, and their size.
fn worthwhile_copies(region: &Instruction) -> Option<(usize, usize)> {
    let Op::Loop { unroll, .. } = region.op else { return None };
    let body = &region.blocks[0];
    if body.any(&|inner| inner.op.is_loop() || inner.op.synchronizes() || matches!(inner.op, Op::Call(_))) {
        return None;
    }
    let size = body.size();
    let copies = match unroll {
        UnrollHint::By(count) => (count as usize).min(MAX_REQUESTED_COPIES),
        UnrollHint::None | UnrollHint::Full => 1 << (MAX_SIZE / size.max(1)).min(MAX_COPIES).checked_ilog2()?,
    };
    (copies > 1).then_some((copies, copies * size))
}

impl Counted {
    fn of(function: &Function, region: &Instruction) -> Option<Self> {
        let (label, body) = (region.op.label()?, &region.blocks[0]);
        let test = body.instructions.iter().position(|inner| !inner.blocks.is_empty())?;
        let (header, branch) = (&body.instructions[..test], &body.instructions[test]);
        let Op::If(own) = branch.op else { return None };
        let goes_on = |arm: &Block| arm.instructions.is_empty() && arm.exit.jump == Jump::Break(own);
        let staying = branch.blocks.iter().position(goes_on)?;
        if branch.blocks[1 - staying].any_jump(&|jump| jump != Jump::Break(label))
            || !branch.results.is_empty()
            || body.exit.jump != Jump::Continue(label)
            || body.instructions[test + 1..].iter().any(Instruction::jumps_out)
        {
            return None;
        }

        let producer = |value: Value| body.instructions.iter().find(|inner| inner.results[..] == [value]);
        let Instruction { op: Op::Compare(comparison), operands, .. } = producer(branch.operands[0])? else {
            return None;
        };
        let (counter, step) = body.parameters.iter().enumerate().find_map(|(position, &parameter)| {
            let next = producer(body.exit.values[position]).filter(|_| operands.contains(&parameter))?;
            let (&Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[from, by]) = (&next.op, &next.operands[..])
            else {
                return None;
            };
            let step = eval::binary(op, Type::I32, 0, function.as_constant(by)?) as i32;
            let is_counter = from == parameter && function.ty(parameter) == Type::I32;
            (is_counter && (1..1 << 24).contains(&step.unsigned_abs())).then_some((position, step))
        })?;

        let counter_is_left = operands[0] == body.parameters[counter];
        let holds = staying == 0;
        let (is_signed, is_inclusive) = match (comparison, holds) {
            // A counter that is short of the bound is not equal to it.
            (Comparison::Ne, true) | (Comparison::Eq, false) => (false, false),
            _ if (counter_is_left == holds) != (step > 0) => return None,
            (Comparison::SLt, _) => (true, !holds),
            (Comparison::SLe, _) => (true, holds),
            (Comparison::ULt, _) => (false, !holds),
            (Comparison::ULe, _) => (false, holds),
            _ => return None,
        };
        let (bound, varying) = (operands[usize::from(counter_is_left)], varying(function, &body.parameters, header));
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
        let is_invariant = |inner: &mut Instruction| inner.results.first().is_some_and(|it| !self.varying.contains(it));
        let length = body.instructions.len();
        body.instructions.extract_if(..self.test, is_invariant).for_each(|invariant| builder.push(invariant));
        let mut untested = body.clone();
        untested.instructions.remove(self.test - (length - body.instructions.len()));
        let limit = self.limit(builder, copies);

        let label = builder.function.new_label();
        let [parameters, results] = [(); 2].map(|()| namesakes(builder.function, &body.parameters));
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

    /// While the counter is short of this, `copies` iterations are left. It stops at the end of the counter's range,
    /// so that nothing wraps.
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
fn namesakes(function: &mut Function, originals: &[Value]) -> Values {
    let namesake = |&original: &Value| {
        let value = function.new_value(function.ty(original));
        if let Some(variable) = function.named_after(original) {
            function.suggest_name(value, variable);
        }
        value
    };
    originals.iter().map(namesake).collect()
}
