//! The machine instructions that an operation becomes. Those of loads and stores are counted as they are sampled.

use rustc_hash::FxHashSet;

use super::functions;
use super::loops::{Induction, signed_constant};
use super::uses::{self, Use};
use crate::counts::Class::{self, *};
use crate::counts::RowWork;
use clscope_compiler::analysis::{Uniformity, varies_in_hardware};
use clscope_compiler::ir::*;
use clscope_device::estimate::LinearForms;

/// The shuffles of a reduction or a scan across a wave.
const WAVE_STEPS: f64 = 5.0;
/// Of the instructions in a long expansion, this share wait for each other.
const SERIAL_SHARE: f64 = 0.7;
/// The special unit takes as long as this many plain instructions, one after another.
const SPECIAL_DEPTH: f64 = 4.5;

#[derive(Default)]
pub struct Cost {
    pub row: RowWork,
    /// What it is, if its cost is a guess.
    pub guessed: Option<&'static str>,
    /// Whether it branches for unusual operands, so that nothing after it can start early.
    pub has_branches: bool,
}

impl Cost {
    fn of(parts: &[(Class, f64)]) -> Self {
        let mut cost = Self::default();
        parts.iter().for_each(|&(class, count)| cost.row.work[class as usize] += count);
        cost
    }

    fn with_flops(mut self, ty: Type, flops: f64) -> Self {
        *if ty == Type::F64 { &mut self.row.double_flops } else { &mut self.row.flops } = flops;
        self
    }

    /// Its length as a chain of plain instructions.
    pub fn depth(&self) -> f64 {
        let work = |class: Class| self.row.work[class as usize];
        let all =
            self.row.work.iter().sum::<f64>() + work(Double) + (SPECIAL_DEPTH - 1.0) * (work(Special) + work(Round));
        if all > 2.0 * SPECIAL_DEPTH { SERIAL_SHARE * all } else { all }
    }
}

pub struct Costs {
    pub linear: LinearForms,
    pub uniformity: Uniformity,
    uses: Vec<Use>,
    /// The sums that some register holds, but for a constant.
    held: FxHashSet<u64>,
    /// The divisors whose reciprocals have been found, and the pairs that have been divided.
    divided: FxHashSet<(Option<Value>, Value)>,
    /// The 64-bit integers that are made of 32-bit ones. A division tests for such, and takes a short way.
    small: FxHashSet<Value>,
    is_relaxed: bool,
    /// CUDA's `/` and `sqrtf` are correctly rounded, and OpenCL's need not be.
    rounds_correctly: bool,
}

impl Costs {
    pub fn new(function: &Function, module: &Module) -> Self {
        let is_cuda = module.kernels.iter().any(|kernel| kernel.cuda.is_some());
        Self {
            linear: LinearForms::of(function),
            uniformity: Uniformity::of(function, &varies_in_hardware),
            uses: uses::of(function),
            held: FxHashSet::default(),
            divided: FxHashSet::default(),
            small: function.body.parameters.iter().copied().collect(),
            is_relaxed: module.relaxed_math,
            rounds_correctly: !module.relaxed_math && (is_cuda || module.needs_rounded_divide_sqrt),
        }
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.uses[value.index()].exists
    }

    pub fn is_address(&self, value: Value) -> bool {
        self.uses[value.index()].only_in_addresses
    }

    /// `innermost` is the loop that the instruction is in.
    pub fn of(&mut self, function: &Function, instruction: &Instruction, innermost: Option<&Induction>) -> Cost {
        let Instruction { op, operands, results, .. } = instruction;
        let ty = operands.last().or(results.first()).map_or(Type::I32, |&value| function.ty(value));
        if self.gives_small_value(function, instruction) {
            self.small.extend(results);
        }
        match op {
            Op::Barrier { scope: Scope::WorkGroup, .. } => Self::synchronizing(1.0, 0.0),
            Op::UniformLoad => Self::synchronizing(2.0, 0.0),
            Op::Collective(Scope::SubGroup, Collective::Ballot) => Cost::of(&[(Logic, 1.0)]),
            Op::Collective(Scope::SubGroup, Collective::Shuffle) => {
                Self::synchronizing(0.0, f64::from(ty.bits().div_ceil(32)))
            }
            Op::Collective(Scope::SubGroup, _) => Self::synchronizing(0.0, WAVE_STEPS),
            Op::Collective(Scope::WorkGroup, _) => Self::synchronizing(2.0, 2.0 * WAVE_STEPS),
            Op::Printf(printf) if !printf.is_fatal => Cost { guessed: Some("`printf`"), ..Cost::of(&[(Add, 500.0)]) },
            Op::Opaque(_) => Cost { guessed: Some("this operation"), ..Cost::of(&[(Add, 1.0)]) },
            Op::Builtin(_) if super::sites::takes_image(op) => Cost::default(),
            Op::Builtin(signature) => self.function(&signature.name, function.ty(operands[0])),
            Op::If(_) | Op::Switch { .. } => {
                Cost::of(&[(Control, if self.uniformity.is_uniform(operands[0]) { 1.0 } else { 2.0 })])
            }
            _ if !op.is_pure() => Cost::default(),
            Op::Select | Op::Convert(_) => self.moved(function, instruction),
            _ if ty.is_float() => self.floating(function, instruction, ty),
            _ => {
                let cost = self.integer(function, instruction, ty, innermost);
                let is_scalar = self.uniformity.is_uniform(results[0]) && cost.row.work[Special as usize] == 0.0;
                if is_scalar { Cost::of(&[(Scalar, cost.row.work.iter().sum())]) } else { cost }
            }
        }
    }

    /// Ids, sizes and what they add up to, but not a product of two work-items' own numbers.
    fn gives_small_value(&self, function: &Function, Instruction { op, operands, .. }: &Instruction) -> bool {
        let is_small = |value: &Value| self.small.contains(value) || function.as_constant(*value).is_some();
        match op {
            Op::WorkItem(..) | Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) => true,
            Op::Binary(BinaryOp::Mul) if !operands.iter().any(|&it| self.uniformity.is_uniform(it)) => false,
            Op::Binary(_) => function.ty(operands[0]) == Type::I64 && operands.iter().all(is_small),
            _ => false,
        }
    }

    fn synchronizing(barriers: f64, shuffles: f64) -> Cost {
        let mut cost = Cost::of(&[(Control, barriers + shuffles), (Add, (shuffles - 1.0).max(0.0))]);
        (cost.row.barriers, cost.row.shuffles) = (barriers, shuffles);
        cost
    }

    fn function(&self, name: &str, ty: Type) -> Cost {
        let [floats, all, doubles] = functions::instructions(name.trim_start_matches("half_"));
        let (parts, flops): (&[_], _) = match functions::relaxed_specials(name).filter(|_| self.is_relaxed) {
            _ if name == "fma" => (&[(float_class(ty), 1.0)], 2.0),
            _ if name.starts_with("mma_") => {
                return Cost { guessed: Some("the tensor cores"), ..Cost::of(&[(Special, 1.0)]) };
            }
            _ if name.starts_with("texture_") => {
                return Cost { guessed: Some("a texture object"), ..Self::synchronizing(0.0, 4.0) };
            }
            _ if ty == Type::F64 => (&[(Double, doubles), (Add, all - doubles), (Special, 1.0)], doubles),
            Some(specials) => (&[(Float, specials), (Special, specials)], 1.0),
            None => (&[(Float, 0.7 * floats), (Logic, 0.3 * floats - 0.9), (Special, 1.0)], floats),
        };
        let has_branches = name != "fma" && (ty == Type::F64 || !self.is_relaxed && functions::has_branches(name));
        Cost { has_branches, ..Cost::of(parts).with_flops(ty, flops) }
    }

    fn moved(&self, function: &Function, Instruction { op, operands, results, .. }: &Instruction) -> Cost {
        use Conversion::*;
        let (from, to) = (function.ty(operands[0]), function.ty(results[0]));
        let words = f64::from(to.bits().div_ceil(32));
        Cost::of(&[match op {
            Op::Select if to == Type::Bool => (Logic, 0.0),
            Op::Select => (Logic, words),
            Op::Convert(SignedToFloat | UnsignedToFloat) if (from, to) == (Type::I32, Type::F32) => (FromInteger, 1.0),
            Op::Convert(FloatResize) if from != Type::F64 && to != Type::F64 => (Add, 1.0),
            Op::Convert(SignedToFloat | UnsignedToFloat | FloatToSigned | FloatToUnsigned | FloatResize) => {
                (Round, 1.0)
            }
            Op::Convert(ZeroExtend | SignExtend) if from == Type::Bool => (Logic, 1.0),
            _ => (Add, 0.0),
        }])
    }

    fn floating(&self, function: &Function, Instruction { op, operands, results, .. }: &Instruction, ty: Type) -> Cost {
        use BinaryOp::{FAdd, FDiv, FMul, FSub};
        let (class, is_double) = (float_class(ty), ty == Type::F64);
        let by_constant = || function.as_constant(operands[1]).map(|bits| eval::float_value(ty, bits));
        let is_exact = |divisor: f64| divisor.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
        let (parts, flops): (&[_], _) = match op {
            Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs) => (&[], 0.0),
            Op::Binary(FMul) if self.uses[results[0].index()].only_added => (&[], 1.0),
            Op::Binary(FAdd | FSub | FMul) => (&[(class, 1.0)], 1.0),
            Op::MultiplyAdd => (&[(class, 1.0)], 2.0),
            Op::Binary(FDiv)
                if by_constant().is_some_and(|it| is_exact(it) || !is_double && !self.rounds_correctly) =>
            {
                (&[(class, 1.0)], 1.0)
            }
            Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt) if is_double => {
                (&[(Double, 9.0), (Add, 17.0), (Special, 1.0)], 9.0)
            }
            Op::Binary(FDiv) if self.rounds_correctly => (&[(Float, 6.0), (Control, 5.0), (Special, 2.0)], 1.0),
            Op::Unary(UnaryOp::Sqrt) if self.rounds_correctly => {
                (&[(Float, 4.0), (Logic, 2.0), (Control, 4.0), (Special, 1.0)], 1.0)
            }
            Op::Binary(FDiv) if !self.is_relaxed => (&[(Float, 5.0), (Logic, 2.0), (Special, 1.0)], 1.0),
            Op::Native(NativeOp::Pow | NativeOp::Tan | NativeOp::Tanh) => (&[(Float, 2.0), (Special, 2.0)], 1.0),
            Op::Native(NativeOp::Asin | NativeOp::Acos | NativeOp::Atan | NativeOp::Atan2) => {
                (&[(Float, 16.0), (Special, 1.0)], 16.0)
            }
            Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt) | Op::Native(_) => (&[(Float, 1.0), (Special, 1.0)], 1.0),
            Op::Unary(_) => (&[(Round, 1.0)], 0.0),
            Op::Compare(_) if is_double => (&[(Double, 1.0)], 0.0),
            _ if is_double => (&[(Double, 1.0), (Logic, 4.0)], 0.0),
            _ => (&[(Logic, 1.0)], 0.0),
        };
        let has_branches = parts.len() > 1
            && matches!(op, Op::Binary(FDiv) | Op::Unary(UnaryOp::Sqrt))
            && (is_double || self.rounds_correctly);
        Cost { has_branches, ..Cost::of(parts).with_flops(ty, flops) }
    }

    fn integer(
        &mut self,
        function: &Function,
        instruction: &Instruction,
        ty: Type,
        innermost: Option<&Induction>,
    ) -> Cost {
        use BinaryOp::{Add, And, Mul, Or, SMulHigh, Shl, Sub, UMulHigh, Xor};
        let Instruction { op, operands, results, .. } = instruction;
        let used = self.uses[results[0].index()];
        let is_wide = ty == Type::I64 && !used.only_low_half;
        let words = if is_wide { 2.0 } else { 1.0 };
        let is_sum = matches!(op, Op::Offset { .. } | Op::Binary(Add | Sub | Mul | Shl));
        if is_sum {
            let part = |value: &Value| self.linear.form(*value).part;
            let is_held =
                operands.iter().any(|it| part(it) == part(&results[0])) || !self.held.insert(part(&results[0]));
            if is_held && used.only_in_addresses {
                return Cost::default();
            }
        }
        let is_shift = || operands.iter().any(|&it| function.as_constant(it).is_some_and(u64::is_power_of_two));
        Cost::of(match *op {
            Op::WorkItem(WorkItemQuery::GlobalId, _) => &[(Class::Add, 2.0), (Multiply, 1.0)][..],
            Op::WorkItem(..) | Op::BufferSize | Op::ImageProperty(_) | Op::PointsInto(_) => &[(Class::Add, 1.0)],
            Op::Offset { .. }
                if matches!(function.ty(operands[0]), Type::Pointer(AddressSpace::Local | AddressSpace::Private)) =>
            {
                &[(Class::Add, 1.0)]
            }
            Op::Offset { .. } => &[(Class::Add, 1.5)],
            Op::Binary(Shl) if used.only_added && function.as_constant(operands[1]).is_some() => &[],
            Op::Binary(Mul) if is_shift() && used.only_added => &[],
            Op::Binary(Mul) if is_wide && !self.small.contains(&results[0]) => &[(Multiply, 3.0), (Class::Add, 1.0)],
            // With the addition that follows, it is one instruction.
            Op::Binary(Mul) if used.only_added => &[(Multiply, 1.0), (Class::Add, -1.0)],
            Op::Binary(Mul) => &[(Multiply, 1.0)],
            Op::Binary(SMulHigh | UMulHigh) if ty == Type::I64 => &[(Multiply, 6.0), (Class::Add, 4.0)],
            Op::Binary(SMulHigh | UMulHigh) => &[(Multiply, 2.0)],
            Op::Binary(op) if op.divides_integers() => return self.division(function, op, operands, innermost),
            Op::Binary(Add | Sub) | Op::PointerDifference => return Cost::of(&[(Class::Add, words)]),
            Op::Unary(UnaryOp::Not) => &[],
            Op::Unary(_) => return Cost::of(&[(Round, f64::from(ty.bits().div_ceil(32)))]),
            // A comparison can combine its result with another's.
            _ if ty == Type::Bool => &[],
            // One instruction does any two of these.
            Op::Binary(And | Or | Xor) => return Cost::of(&[(Logic, 0.75 * words)]),
            Op::Compare(_) => return Cost::of(&[(Logic, f64::from(ty.bits().div_ceil(32)))]),
            _ => return Cost::of(&[(Logic, words)]),
        })
    }

    fn division(
        &mut self,
        function: &Function,
        op: BinaryOp,
        operands: &[Value],
        innermost: Option<&Induction>,
    ) -> Cost {
        let (dividend, divisor) = (operands[0], operands[1]);
        let is_wide = function.ty(dividend) == Type::I64 && !self.small.contains(&dividend);
        let signs = if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) { 1.0 } else { 0.0 };
        if !self.divided.insert((Some(dividend), divisor)) {
            return Cost::of(&[(Multiply, 1.0)]);
        }
        match signed_constant(function, divisor) {
            Some(constant) if constant.unsigned_abs().is_power_of_two() => Cost::of(&[(Logic, 1.0 + 2.0 * signs)]),
            Some(_) if is_wide => Cost::of(&[(Multiply, 12.0), (Add, 14.0)]),
            Some(_) => Cost::of(&[(Multiply, 3.0), (Logic, 1.0 + signs)]),
            None if is_wide => {
                Cost::of(&[(Multiply, 40.0), (Add, 40.0 + 30.0 * signs), (Logic, 25.0), (Round, 2.0), (Special, 1.0)])
            }
            None => {
                let is_hoisted = innermost.is_some_and(|it| it.is_fixed(divisor));
                let reciprocals = if self.divided.insert((None, divisor)) && !is_hoisted { 1.0 } else { 0.0 };
                let multiplications = 3.0 + 3.0 * reciprocals;
                Cost::of(&[
                    (Multiply, multiplications),
                    (Add, 3.0 + 3.0 * signs),
                    (Logic, 3.0 + 3.0 * signs),
                    (Round, 2.0 * reciprocals),
                    (Special, reciprocals),
                ])
            }
        }
    }
}

fn float_class(ty: Type) -> Class {
    if ty == Type::F64 { Double } else { Float }
}
