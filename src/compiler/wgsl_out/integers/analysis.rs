//! Finds the range of every integer in a function, and the alignment of every pointer.
//!
//! A walk goes forward through the function. Inside `if (i < n)` it narrows the ranges of `i` and `n`. At a loop it
//! assumes that each variable stays in the range that it starts with. If one does not, its range is widened and the
//! whole walk is repeated.

use rustc_hash::FxHashMap;

use super::range::Range;
use crate::ir::*;
use crate::wgsl_out::rewrite::definitions;

/// If the loop variables' ranges still change after this many walks, the last walk assumes nothing about them.
const MAX_WALKS: usize = 10;
/// How far into `a && b && …` to look for comparisons.
const MAX_CONDITION_DEPTH: usize = 6;

/// The source of the ranges that no instruction computes: ids, arguments and sizes.
pub trait Inputs {
    /// The range of an instruction's only result, if the launch tells it.
    fn range(&self, function: &Function, instruction: &Instruction) -> Option<Range>;
    fn alignment(&self, global: GlobalId) -> u32;
}

pub struct Ranges {
    /// Indexed by value: the range that holds wherever the value is used.
    values: Vec<Range>,
    /// The ranges of an instruction's first and last operands, by its result. They can be narrower than in `values`,
    /// because of the branches around the instruction.
    operands: FxHashMap<Value, [Range; 2]>,
}

impl Ranges {
    pub fn of(function: &Function, inputs: &impl Inputs) -> Self {
        let initial = |value: Value| match (function.definition(value), function.ty(value)) {
            (Definition::Constant(bits), ty) => Range::constant(ty, bits),
            (Definition::Global(id), ty) => Range { zeros: inputs.alignment(id).trailing_zeros(), ..Range::any(ty) },
            (_, ty) => Range::any(ty),
        };
        let values: Vec<Range> = (0..function.value_count() as u32).map(Value).map(initial).collect();
        let mut walk = Walk {
            function,
            inputs,
            definitions: definitions(function),
            current: values.clone(),
            ranges: Ranges { values, operands: FxHashMap::default() },
            undo: Vec::new(),
            arrivals: FxHashMap::default(),
            assumed: FxHashMap::default(),
            is_settled: false,
            assumes_nothing: false,
        };
        for count in 1..=MAX_WALKS {
            (walk.is_settled, walk.assumes_nothing) = (true, count == MAX_WALKS);
            walk.block(&function.body);
            if walk.is_settled {
                break;
            }
        }
        walk.ranges
    }

    pub fn of_value(&self, value: Value) -> Range {
        self.values[value.index()]
    }

    pub fn of_operands(&self, result: Value) -> Option<[Range; 2]> {
        self.operands.get(&result).copied()
    }
}

struct Walk<'a, I> {
    function: &'a Function,
    inputs: &'a I,
    definitions: Vec<Option<&'a Instruction>>,
    ranges: Ranges,
    /// Indexed by value: its range at this point of the walk, narrowed by the branches that lead here.
    current: Vec<Range>,
    /// What to restore in `current` on leaving a block.
    undo: Vec<(Value, Range)>,
    /// For each jump to an enclosing region, the ranges of the values that it has passed so far.
    arrivals: FxHashMap<Jump, Vec<Range>>,
    /// The range that each loop variable is assumed to stay in.
    assumed: FxHashMap<Value, Range>,
    /// No assumption has proved wrong in this walk.
    is_settled: bool,
    /// This is the last walk.
    assumes_nothing: bool,
}

impl<I: Inputs> Walk<'_, I> {
    fn define(&mut self, value: Value, range: Range) {
        self.ranges.values[value.index()] = range;
        self.current[value.index()] = range;
    }

    /// If the value is an extension: its operand, and whether it extends the sign.
    fn extended(&self, value: Value) -> Option<(Value, bool)> {
        let instruction = self.definitions[value.index()]?;
        let Op::Convert(conversion @ (Conversion::ZeroExtend | Conversion::SignExtend)) = instruction.op else {
            return None;
        };
        Some((instruction.operands[0], conversion == Conversion::SignExtend))
    }

    fn range(&self, value: Value) -> Range {
        let wide = self.current[value.index()];
        // A branch may have tested the narrow value since it was extended.
        let narrow =
            self.extended(value).map(|(from, signed)| self.current[from.index()].read(self.function.ty(from), signed));
        narrow.filter(|narrow| narrow.high - narrow.low < wide.high - wide.low).unwrap_or(wide)
    }

    fn block(&mut self, block: &Block) {
        let mark = self.undo.len();
        for instruction in &block.instructions {
            match instruction.op.label() {
                Some(label) => self.region(instruction, label),
                None => self.instruction(instruction),
            }
        }
        self.leave(&block.exit);
        self.restore(mark);
    }

    /// Adds the values that a block's exit passes to `arrivals`.
    #[inline(never)]
    fn leave(&mut self, exit: &Exit) {
        if exit.jump.region().is_some() {
            let earlier = self.arrivals.remove(&exit.jump);
            let arriving = exit.values.iter().enumerate().map(|(position, &value)| {
                let range = self.range(value);
                earlier.as_ref().map_or(range, |it| it[position].join(range).wrapped(self.function.ty(value)))
            });
            self.arrivals.insert(exit.jump, arriving.collect());
        }
    }

    fn restore(&mut self, mark: usize) {
        for (value, range) in self.undo.drain(mark..).rev() {
            self.current[value.index()] = range;
        }
    }

    fn region(&mut self, region: &Instruction, label: Label) {
        match region.op {
            Op::If(_) => {
                let mut goes_on = [false; 2];
                for (arm, block) in region.blocks.iter().enumerate() {
                    let mark = self.undo.len();
                    self.assume(region.operands[0], arm == 0, MAX_CONDITION_DEPTH);
                    self.block(block);
                    self.restore(mark);
                    goes_on[arm] = block.any_jump(&|jump| jump == Jump::Break(label));
                }
                // After `if (i >= n) return;` the rest of the block knows that `i < n`.
                if goes_on[0] != goes_on[1] {
                    self.assume(region.operands[0], goes_on[0], MAX_CONDITION_DEPTH);
                }
            }
            Op::Loop { .. } => {
                self.enter_loop(region);
                self.block(&region.blocks[0]);
                self.check_loop(region, label);
            }
            _ => region.blocks.iter().for_each(|block| self.block(block)),
        }
        let arrivals = self.arrivals.remove(&Jump::Break(label)).unwrap_or_default();
        region.results.iter().zip(arrivals).for_each(|(&result, range)| self.define(result, range));
    }

    #[inline(never)]
    fn enter_loop(&mut self, region: &Instruction) {
        for (&variable, &first) in region.blocks[0].parameters.iter().zip(&region.operands) {
            let (ty, first) = (self.function.ty(variable), self.range(first));
            let range = match self.assumed.get(&variable) {
                _ if self.assumes_nothing => Range::any(ty),
                Some(assumed) => assumed.widened(first, ty),
                None => first,
            };
            self.assumed.insert(variable, range);
            self.define(variable, range);
        }
    }

    /// Widens the assumption about each variable whose next value can lie outside it.
    #[inline(never)]
    fn check_loop(&mut self, region: &Instruction, label: Label) {
        let arrivals = self.arrivals.remove(&Jump::Continue(label)).unwrap_or_default();
        for (variable, next) in region.blocks[0].parameters.iter().zip(arrivals) {
            let assumed = self.assumed[variable];
            let widened = assumed.widened(next, self.function.ty(*variable));
            self.is_settled &= widened == assumed;
            self.assumed.insert(*variable, widened);
        }
    }

    /// Narrows what `condition` tests, for the code that runs only when it has this outcome.
    fn assume(&mut self, condition: Value, outcome: bool, depth: usize) {
        let Some(Instruction { op, operands, .. }) = self.definitions[condition.index()].filter(|_| depth > 0) else {
            return;
        };
        match (op, outcome) {
            (Op::Unary(UnaryOp::Not), _) => self.assume(operands[0], !outcome, depth - 1),
            (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => {
                operands.iter().for_each(|&operand| self.assume(operand, outcome, depth - 1));
            }
            (&Op::Compare(comparison), _) if self.function.ty(operands[0]).is_integer() => {
                let (ty, sides) = (self.function.ty(operands[0]), [operands[0], operands[1]]);
                let narrowed = Range::given(comparison, outcome, ty, sides.map(|side| self.range(side)));
                sides
                    .into_iter()
                    .zip(narrowed.into_iter().flatten())
                    .for_each(|(side, range)| self.narrow(side, range));
            }
            _ => {}
        }
    }

    fn narrow(&mut self, value: Value, range: Range) {
        self.undo.push((value, std::mem::replace(&mut self.current[value.index()], range)));
        if let Some((from, _)) = self.extended(value) {
            self.narrow(from, range.wrapped(self.function.ty(from)));
        }
    }

    #[inline(never)]
    fn instruction(&mut self, instruction: &Instruction) {
        let [result] = instruction.results[..] else { return };
        let ty = self.function.ty(result);
        let known = self.inputs.range(self.function, instruction).or_else(|| self.evaluate(instruction, ty));
        self.define(result, known.map_or(Range::any(ty), |range| range.wrapped(ty)));
    }

    /// The range of an instruction's result, from those of its operands. `None` if it can be anything.
    fn evaluate(&mut self, instruction: &Instruction, ty: Type) -> Option<Range> {
        let Instruction { op, operands, results, .. } = instruction;
        let (from, last) = (self.function.ty(*operands.first()?), *operands.last()?);
        let [a, b] = [operands[0], last].map(|operand| self.range(operand));
        if from.is_integer() && matches!(op, Op::Binary(_) | Op::Compare(_) | Op::Convert(_)) {
            self.ranges.operands.insert(results[0], [a, b]);
        }
        match *op {
            Op::Binary(op) if ty.is_integer() => Some(Range::binary(op, ty, a, b)),
            Op::Unary(UnaryOp::CountLeadingZeros | UnaryOp::CountTrailingZeros | UnaryOp::PopCount) => {
                Some(Range::up_to(ty.bits().into()))
            }
            Op::Select => Some(self.range(operands[1]).join(b)),
            Op::Convert(Conversion::Truncate | Conversion::AddressSpace) => Some(a),
            Op::Convert(Conversion::ZeroExtend) => Some(a.read(from, false)),
            Op::Convert(Conversion::SignExtend) => Some(a.read(from, true)),
            Op::Offset { stride } => {
                Some(Range { zeros: a.zeros.min(b.zeros + stride.trailing_zeros()), ..Range::any(ty) })
            }
            _ => None,
        }
    }
}
