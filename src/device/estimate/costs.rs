//! What an operation needs beyond its operands, when it is more than one instruction.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use clscope_base::json;
use clscope_compiler::ir::{BinaryOp, Function, Instruction, Op, Type, UnaryOp, Value, eval};

#[derive(Clone, Copy)]
pub struct Cost {
    /// Vector registers, its operands among them.
    pub registers: u32,
    pub instructions: u32,
    pub branches: bool,
}

/// A [`Cost`]'s fields, on 32-bit and on 64-bit operands.
type Costs = [(u32, u32, bool); 2];

/// The costs of the built-ins, as `scripts/record-amd.ts` measures them in AMD's library.
static MEASURED: LazyLock<BTreeMap<String, Costs>> = LazyLock::new(|| json::embedded(include_str!("builtins.json")));

const DIVISION_BY_CONSTANT: Costs = [(0, 4, false); 2];
/// On AMD, integer division is cheaper if all lanes share the divisor, since the scalar unit finds its reciprocal, and
/// cheaper still if they share both operands.
const DIVISION_BY_SCALAR: Costs = [(4, 15, false), (9, 60, true)];
const SCALAR_DIVISION: Costs = [(1, 10, false), (2, 20, true)];
const NVIDIA_SIGNED_DIVISION: Costs = [(6, 20, false), (18, 40, true)];
const NVIDIA_UNSIGNED_DIVISION: Costs = [(6, 20, false), (14, 40, true)];
/// nvcc rounds division and square roots correctly, and calls a function for the hard cases.
const NVCC_DIVISION: Costs = [(10, 10, true), (20, 30, true)];

/// What the cost of an operation depends on.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub relaxed_math: bool,
    pub is_nvidia: bool,
    pub is_cuda: bool,
    /// Whether each of the first two operands is in a scalar register.
    pub is_scalar: [bool; 2],
}

/// Whether it is one of the functions that reduce a huge argument through a table on NVIDIA's stack.
pub fn reduces_angle(instruction: &Instruction) -> bool {
    matches!(&instruction.op, Op::Builtin(signature) if matches!(&*signature.name, "sin" | "cos" | "tan"))
}

fn is_power_of_two(function: &Function, float: Value) -> bool {
    let value = function.as_constant(float).map(|bits| eval::float_value(function.ty(float), bits));
    value.is_some_and(|value| value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1)
}

/// `None` for a single instruction.
pub fn of(function: &Function, instruction: &Instruction, setting: Setting) -> Option<Cost> {
    let Instruction { op, operands, .. } = instruction;
    let ty = function.ty(*operands.first()?);
    let by_constant = operands.get(1).is_some_and(|&second| function.as_constant(second).is_some());
    let rounds_correctly = setting.is_nvidia && setting.is_cuda && !setting.relaxed_math;
    let costs = match op {
        Op::Binary(BinaryOp::FDiv) if is_power_of_two(function, operands[1]) => return None,
        Op::Binary(BinaryOp::FDiv) | Op::Unary(UnaryOp::Sqrt) if rounds_correctly => NVCC_DIVISION,
        Op::Binary(BinaryOp::FDiv) if ty == Type::F64 || !setting.relaxed_math => MEASURED["divide"],
        Op::Binary(op) if op.divides_integers() => match setting.is_scalar {
            _ if by_constant => DIVISION_BY_CONSTANT,
            _ if setting.is_nvidia && matches!(op, BinaryOp::UDiv | BinaryOp::URem) => NVIDIA_UNSIGNED_DIVISION,
            _ if setting.is_nvidia => NVIDIA_SIGNED_DIVISION,
            [true, true] => SCALAR_DIVISION,
            [false, true] => DIVISION_BY_SCALAR,
            _ => MEASURED["divide_integers"],
        },
        Op::Unary(UnaryOp::Sqrt) => MEASURED["sqrt"],
        Op::Builtin(signature) if matches!(&*signature.name, "length" | "normalize") => MEASURED["hypot"],
        Op::Builtin(signature) => *MEASURED.get(&*signature.name)?,
        _ => return None,
    };
    let (registers, instructions, branches) = costs[usize::from(ty.bits() == 64)];
    Some(Cost { registers, instructions: instructions.max(1), branches })
}

/// How many instructions an optimiser counts it as.
pub fn size(function: &Function, instruction: &Instruction, setting: Setting) -> usize {
    use clscope_compiler::ir::Conversion::*;
    match instruction.op {
        Op::Declare | Op::Scope(_) | Op::Unary(UnaryOp::FNeg | UnaryOp::FAbs) => 0,
        Op::Convert(Truncate | SignExtend | ZeroExtend | Bitcast | AddressSpace) => 0,
        Op::Offset { .. } if function.as_constant(instruction.operands[1]).is_some() => 0,
        _ => of(function, instruction, setting).map_or(1, |cost| cost.instructions as usize),
    }
}
