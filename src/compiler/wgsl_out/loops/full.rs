//! Unrolls a loop wholly, once the launch's constants and ranges tell how often it runs.
//!
//! `passes::unroll` takes the loops that constants decide. This module adds those that start from a work-item's id, such
//! as `for (i = get_local_id(0); i < 1024; i += 256)` and `for (x = centre - 2; x <= centre + 2; x++)`. Where such a window
//! is cut off at an image's edge, by `max(centre - 2, 0)`, each copy keeps its test.

use rustc_hash::FxHashMap;

use super::counted::Counted;
use crate::ir::*;
use crate::passes::{self, Facts, Unrolling, iterations};
use crate::wgsl_out::integers::Launch;

/// The most instructions that a loop may have once unrolled. Past this, it would outgrow a GPU's instruction cache.
pub const MAX_SIZE: usize = 2400;
const MAX_INTERRUPTED_SIZE: usize = 400;
/// A loop that is longer than about this gains as much from being unrolled in part.
const MAX_COPIES: usize = 64;
const MAX_WINDOW: u64 = 16;
/// The most instructions that are added to a module.
const MAX_GROWTH: usize = 10_000;
/// Each round unrolls one level of nested loops.
const MAX_ROUNDS: usize = 5;
/// The driver will inline a call, and this is about the size of a math function.
const CALL_SIZE: usize = 36;

/// Gives the size to which a loop with this body may be unrolled.
pub type Allowance = fn(&Function, &Block) -> usize;

pub fn unroll_fully(module: &mut Module, launch: &Launch) {
    let mut room = MAX_GROWTH;
    for index in 0..module.functions.len() {
        let mut function = std::mem::take(&mut module.functions[index]);
        unroll_function(&mut function, module, launch, usual_allowance, &mut room);
        module.functions[index] = function;
    }
}

/// Copies of a loop that holds another would save little, except in a network of steps between barriers, whose inner loops
/// then get counts. Loads overlap only up to the next exit or barrier, so copies of a loop with those save only its counting.
fn usual_allowance(_: &Function, body: &Block) -> usize {
    let exits = body.instructions.iter().filter(|instruction| instruction.jumps_out()).count();
    let waits = body.any(&|it| it.op.synchronizes());
    if body.any(&|it| it.op.is_loop()) && !waits {
        return 0;
    }
    if exits > 1 || waits { MAX_INTERRUPTED_SIZE } else { MAX_SIZE.min(MAX_COPIES * body.size()) }
}

/// `room` counts down the instructions that may be added.
pub fn unroll_function(
    function: &mut Function,
    module: &Module,
    launch: &Launch,
    allowance: Allowance,
    room: &mut usize,
) {
    let limits = Unrolling {
        threshold: 0,
        private_array_threshold: 0,
        local_array_threshold: 0,
        earned_threshold: allowance,
        size_of: |_, instruction| size_of(instruction),
    };
    for _ in 0..MAX_ROUNDS {
        let has_loops = function.body.any(&|it| it.op.is_loop());
        if !has_loops
            || !(passes::unroll(function, limits, room) || by_ranges(function, module, launch, allowance, room))
        {
            break;
        }
        passes::clean_up(function, module, Facts { local_size: launch.local_size });
    }
}

fn size_of(instruction: &Instruction) -> usize {
    match instruction.op {
        Op::Call(_) => CALL_SIZE,
        Op::Declare | Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend | Conversion::Truncate) => 0,
        _ => 1,
    }
}

/// For each sum of a value and a constant, the two.
fn sums_with_constants(function: &Function) -> FxHashMap<Value, (Value, i32)> {
    let mut sums = FxHashMap::default();
    function.body.visit(&mut |Instruction { op, operands, results, .. }| {
        if let &Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)) = op
            && let Some(bits) = function.as_constant(operands[1])
        {
            sums.insert(results[0], (operands[0], eval::binary(op, Type::I32, 0, bits & Type::I32.mask()) as i32));
        }
    });
    sums
}

/// For each signed minimum or maximum, which it is, and its operands.
fn extrema(function: &Function) -> FxHashMap<Value, (BinaryOp, [Value; 2])> {
    let mut extrema = FxHashMap::default();
    function.body.visit(&mut |Instruction { op, operands, results, .. }| {
        if let &Op::Binary(op @ (BinaryOp::SMin | BinaryOp::SMax)) = op {
            extrema.insert(results[0], (op, [operands[0], operands[1]]));
        }
    });
    extrema
}

/// Unrolls the counted loops whose number of iterations is known to within one, and the windows. Returns whether there were any.
fn by_ranges(
    function: &mut Function,
    module: &Module,
    launch: &Launch,
    allowance: Allowance,
    room: &mut usize,
) -> bool {
    let (ranges, sums) = (launch.ranges(function, &module.globals), sums_with_constants(function));
    let trips_between = |counted: &Counted, first: Value, bound: Value| {
        let [(base, start), (other, end)] = [first, bound].map(|it| sums.get(&it).copied().unwrap_or((it, 0)));
        let offset = (base == other).then(|| end.wrapping_sub(start));
        counted.trips(ranges.of_value(first), ranges.of_value(bound), offset).map(|it| it.into_inner())
    };
    let extrema = extrema(function);
    let operands_of = |wanted, value| extrema.get(&value).filter(|it| it.0 == wanted).map_or([value; 2], |it| it.1);
    // A window runs no longer than it would if it were not cut off.
    let window_trips = |counted: &Counted, first: Value| {
        let (firsts, bounds) = (operands_of(BinaryOp::SMax, first), operands_of(BinaryOp::SMin, counted.bound));
        let ends = firsts.into_iter().flat_map(|first| bounds.map(|bound| (first, bound)));
        let most = ends.filter_map(|(first, bound)| Some(trips_between(counted, first, bound)?.1)).min()?;
        let is_cut_off = firsts[0] != first || bounds[0] != counted.bound;
        (is_cut_off && counted.is_signed && counted.step > 0 && most <= MAX_WINDOW).then_some((0, most))
    };
    let trips_of = |counted: &Counted, first: Value| {
        let known = trips_between(counted, first, counted.bound).filter(|&(least, most)| most <= least + 1);
        known.or_else(|| window_trips(counted, first))
    };
    let (mut whole, room_before) = (std::mem::take(&mut function.body), *room);
    whole.visit_blocks_mut(&mut |block| {
        for region in &mut block.instructions {
            let Op::Loop { label, unroll: UnrollHint::None | UnrollHint::Full } = region.op else { continue };
            let Some(counted) = Counted::of(function, region) else { continue };
            let Some((least, most)) = trips_of(&counted, region.operands[counted.counter]) else { continue };
            let (body, mut size) = (&region.blocks[0], 0);
            body.visit(&mut |instruction| size += size_of(instruction));
            if most.max(1) * size as u64 > allowance(function, body).min(*room) as u64 {
                continue;
            }
            *room -= most.max(1) as usize * size;
            let [going_on, leaving] = [true, false].map(|goes_on| counted.body_that(function, body, goes_on));
            let mut bodies = vec![&going_on; least as usize];
            bodies.resize(most as usize, body);
            bodies.push(&leaving);
            let laid_out = iterations(function, label, &bodies, std::mem::take(&mut region.operands), region.span);
            (region.op, region.blocks) =
                (Op::Scope(label), [Block::new(laid_out.instructions, Exit::default())].into());
        }
    });
    function.body = whole;
    *room < room_before
}
