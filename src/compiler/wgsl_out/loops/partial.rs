//! Unrolls a small loop in part, so that it does several iterations in each round.
//!
//! ```text
//! for (; i < n; i++) body(i);   =>   for (; i < n - 3; i += 4) { body(i); body(i + 1); body(i + 2); body(i + 3); }
//!                                    for (; i < n; i++) body(i);
//! ```
//!
//! A counted loop then tests once a round, and the loads of its iterations overlap. If its count is known, it counts its
//! rounds from 0 by 1, which is the only form to which Tint adds no guard. Any other loop keeps all its tests, and gains
//! by running Tint's guard less often.

use super::counted::{Counted, is_plainly_finite};
use crate::analysis::call_order;
use crate::ir::*;
use crate::passes::{Copier, iterations};
use crate::wgsl_out::integers::Range;
use crate::wgsl_out::words::Words;

/// How many copies of a body to make at most, and how many instructions they may have, unless a pragma asks for more.
#[derive(Clone, Copy)]
struct Budget {
    copies: usize,
    size: usize,
}

/// More copies would leave more iterations to the slow loop after them.
const UNKNOWN_COUNT: Budget = Budget { copies: 4, size: 256 };
const KNOWN_COUNT: Budget = Budget { copies: 16, size: 640 };
const UNCOUNTED: Budget = Budget { copies: 8, size: 192 };
const MAX_REQUESTED_COPIES: usize = 32;
/// Unrolling stops once it has added this many instructions to a module.
const MAX_GROWTH: usize = 4000;
/// In a small launch, a loop that is known to end sooner is left to the driver.
const MIN_KNOWN_TRIPS: u64 = 64;

struct Unroller {
    is_large: bool,
    /// By function: its instructions with those of its callees, if a loop that calls it may be unrolled.
    callee_sizes: Vec<Option<usize>>,
    growth: usize,
}

/// Returns whether any loop was unrolled.
pub fn unroll_partly(module: &mut Module, is_large: bool) -> bool {
    let mut unroller = Unroller { is_large, callee_sizes: vec![None; module.functions.len()], growth: 0 };
    for id in call_order(module, [module.kernels[0].function]).functions {
        let function = &mut module.functions[id.index()];
        unroller.callee_sizes[id.index()] = unroller.straight_size(&function.body).filter(|_| is_large);
        let mut body = std::mem::take(&mut function.body);
        body.visit_blocks_mut(&mut |block| {
            let mut builder = Builder::new(function, Type::I32);
            for mut instruction in std::mem::take(&mut block.instructions) {
                unroller.unroll(&mut builder, &mut instruction);
                builder.push(instruction);
            }
            block.instructions = builder.take_instructions();
        });
        function.body = body;
    }
    unroller.growth > 0
}

impl Unroller {
    /// The instructions of a block and of what it calls. `None` if any is a loop or waits for other work-items.
    fn straight_size(&self, block: &Block) -> Option<usize> {
        let mut total = Some(0usize);
        block.visit(&mut |instruction| {
            let size = match instruction.op {
                Op::Call(callee) => self.callee_sizes[callee.index()],
                ref op => (!op.is_loop() && !op.synchronizes()).then_some(1),
            };
            total = total.zip(size).map(|(total, size)| total.saturating_add(size));
        });
        total
    }

    /// How many copies to make of a body of `size` instructions, if more than one. They count as made.
    fn take_copies(&mut self, hint: UnrollHint, size: usize, budget: Budget) -> Option<usize> {
        let copies = match hint {
            UnrollHint::By(count) => (count as usize).min(MAX_REQUESTED_COPIES),
            UnrollHint::None | UnrollHint::Full => {
                1 << (budget.size / size.max(1)).min(budget.copies).checked_ilog2()?
            }
        };
        self.growth = Some(self.growth.saturating_add(size.saturating_mul(copies)))
            .filter(|&it| copies > 1 && it <= MAX_GROWTH)?;
        Some(copies)
    }

    /// Unrolls `region` if it is a loop that gains by it. A counted one stays as it is, after a new loop in `builder`.
    fn unroll(&mut self, builder: &mut Builder, region: &mut Instruction) -> Option<()> {
        let Op::Loop { label, unroll: hint } = region.op else { return None };
        let (body, function) = (&region.blocks[0], &mut *builder.function);
        let size = self.straight_size(body)?;
        let Some(counted) = Counted::of(function, region) else {
            let continues_early = body.instructions.iter().any(|it| it.any_jump(&|jump| jump == Jump::Continue(label)));
            let retries = body.any(&|it| matches!(it.op, Op::Atomic(AtomicOp::CompareExchange, _)));
            if !self.is_large || continues_early || retries || is_plainly_finite(function, body) {
                return None;
            }
            let copies = self.take_copies(hint, size, UNCOUNTED)?;
            repeat_body(function, region, label, copies);
            return Some(());
        };
        let constant = |value| function.as_constant(value).map(|bits| Range::constant(Type::I32, bits));
        let ends = constant(region.operands[counted.counter]).zip(constant(counted.bound));
        let trips = ends.and_then(|(first, bound)| counted.trips(first, bound, None)).map(|trips| *trips.end());
        let budget = match trips {
            Some(trips) if self.is_large => {
                Budget { copies: trips.min(KNOWN_COUNT.copies as u64) as usize, ..KNOWN_COUNT }
            }
            Some(..MIN_KNOWN_TRIPS) => return None,
            _ => UNKNOWN_COUNT,
        };
        let copies = self.take_copies(hint, size, budget)?;
        prepend_unrolled(builder, region, &counted, copies, trips.map(|trips| (trips / copies as u64) as u32));
        if self.is_large && trips.is_none() {
            // What is left then takes one round.
            let copies = self.take_copies(UnrollHint::By(UNKNOWN_COUNT.copies.min(copies) as u16), size, budget)?;
            repeat_body(builder.function, region, label, copies);
        }
        Some(())
    }
}

/// Makes each round of a loop run its body `copies` times, with all its tests.
fn repeat_body(function: &mut Function, region: &mut Instruction, label: Label, copies: usize) {
    let body = &region.blocks[0];
    let copied = iterations(function, label, &vec![body; copies], body.parameters.clone(), region.span);
    region.blocks[0] = Block { parameters: body.parameters.clone(), ..copied };
}

/// Adds the unrolled loop, and makes `region` start where that ends. `rounds` is how often it runs, if that is known.
fn prepend_unrolled(
    builder: &mut Builder,
    region: &mut Instruction,
    counted: &Counted,
    copies: usize,
    rounds: Option<u32>,
) {
    builder.span = region.span;
    let body = &mut region.blocks[0];
    // The limit is computed before the loop, so the bound, and all else that does not vary, moves there.
    let is_invariant = |inner: &mut Instruction| inner.results.first().is_some_and(|it| !counted.varying.contains(it));
    let length = body.instructions.len();
    body.instructions.extract_if(..counted.test, is_invariant).for_each(|invariant| builder.push(invariant));
    let moved_out = length - body.instructions.len();
    let mut untested = body.clone();
    untested.instructions.remove(counted.test - moved_out);

    let label = builder.function.new_label();
    let [parameters, results] = [(); 2].map(|()| values_like(builder.function, &body.parameters));
    let (first, counter) = (region.operands[counted.counter], parameters[counted.counter]);
    let stride = (counted.step as u32).wrapping_mul(copies as u32);
    let counter_in = |builder: &mut Builder, round: Value| {
        let advance = builder.op_with(BinaryOp::Mul, round, stride);
        builder.op(BinaryOp::Add, advance, first)
    };
    let end = match rounds {
        Some(rounds) => builder.word(rounds),
        None => limit(builder, counted, copies),
    };
    builder.begin_block();
    let has_room = match (rounds, if counted.is_signed { Comparison::SLt } else { Comparison::ULt }) {
        (Some(_), _) => builder.compare(Comparison::ULt, counter, end),
        (None, less) if counted.step > 0 => builder.compare(less, counter, end),
        (None, less) => builder.compare(less, end, counter),
    };
    let leave = |builder: &mut Builder| {
        builder.exit(Jump::Break(label), &parameters);
        Values::new()
    };
    builder.if_else(has_room, |_| Values::new(), leave);
    let (mut values, mut starts) = (parameters.clone(), region.operands.clone());
    if rounds.is_some() {
        (values[counted.counter], starts[counted.counter]) = (counter_in(builder, counter), builder.word(0));
    }
    for _ in 0..copies {
        let copy = Copier::within(builder.function).apply(&untested, &values);
        copy.instructions.into_iter().for_each(|instruction| builder.push(instruction));
        values = copy.exit.values;
    }
    region.operands = results.clone();
    if rounds.is_some() {
        values[counted.counter] = builder.op_with(BinaryOp::Add, counter, 1);
        region.operands[counted.counter] = counter_in(builder, end);
    }
    let block = Block { parameters, ..builder.end_block(Jump::Continue(label), &values) };
    let unrolled = Op::Loop { label, unroll: UnrollHint::By(1) };
    builder.push(Instruction::region(unrolled, &starts, &results, vec![block], region.span));
}

/// The bound, moved toward the counter by `copies - 1` steps: while the counter is short of this limit, at least
/// `copies` iterations are left. The bound is clamped first, so that the move cannot wrap.
fn limit(builder: &mut Builder, counted: &Counted, copies: usize) -> Value {
    use BinaryOp::*;
    let margin = (copies as u32 - 1) * counted.step.unsigned_abs() - u32::from(counted.is_inclusive);
    let (clamp, end, retreat) = match (counted.step > 0, counted.is_signed) {
        (true, true) => (SMax, i32::MIN as u32 + margin, Sub),
        (true, false) => (UMax, margin, Sub),
        (false, true) => (SMin, i32::MAX as u32 - margin, Add),
        (false, false) => (UMin, u32::MAX - margin, Add),
    };
    let clamped = builder.binary_constant(clamp, counted.bound, end.into());
    builder.binary_constant(retreat, clamped, margin.into())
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
