//! What an operation needs beyond its operands, when it is more than one instruction.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::classes::Classes;
use clscope_compiler::ir::{BinaryOp, Function, Instruction, Op, Type, UnaryOp, Value, eval};

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Cost {
    /// Vector registers, its operands among them.
    pub registers: u32,
    pub branches: bool,
}

/// The cost of each built-in on 32-bit and on 64-bit operands, as `scripts/record-amd.ts` measures it in AMD's library.
static MEASURED: LazyLock<BTreeMap<&str, [Cost; 2]>> =
    LazyLock::new(|| serde_json::from_str(include_str!("builtins.json")).expect("a test reads the table"));

/// Integer division is cheaper if all lanes share the divisor, since the scalar unit finds its reciprocal, and cheaper
/// still if they share both operands.
const DIVISION_BY_SCALAR: [Cost; 2] = [Cost { registers: 4, branches: false }, Cost { registers: 9, branches: true }];
const SCALAR_DIVISION: [Cost; 2] = [Cost { registers: 1, branches: false }, Cost { registers: 2, branches: true }];

/// Whether it is one of the functions that reduce a huge argument through a table on NVIDIA's stack.
pub fn reduces_angle(instruction: &Instruction) -> bool {
    matches!(&instruction.op, Op::Builtin(signature) if matches!(&*signature.name, "sin" | "cos" | "tan"))
}

fn is_power_of_two(function: &Function, float: Value) -> bool {
    let value = function.as_constant(float).map(|bits| eval::float_value(function.ty(float), bits));
    value.is_some_and(|value| value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1)
}

pub fn of(function: &Function, instruction: &Instruction, classes: &Classes, relaxed_math: bool) -> Cost {
    use BinaryOp::*;
    let Some(&first) = instruction.operands.first() else { return Cost::default() };
    let ty = function.ty(first);
    let by_constant = instruction.operands.get(1).is_some_and(|&second| function.as_constant(second).is_some());
    let name = match &instruction.op {
        Op::Binary(FDiv) if is_power_of_two(function, instruction.operands[1]) => return Cost::default(),
        Op::Binary(FDiv) if ty == Type::F64 || !(relaxed_math || by_constant) => "divide",
        // Scaling by a reciprocal takes what `ldexp` takes.
        Op::Binary(FDiv) if !relaxed_math => "ldexp",
        Op::Binary(SDiv | UDiv | SRem | URem) if by_constant => return Cost::default(),
        Op::Binary(SDiv | UDiv | SRem | URem) => {
            let is_scalar =
                |position: usize| !classes.storage(function, instruction.operands[position]).class.is_vector();
            let costs = match (is_scalar(0), is_scalar(1)) {
                (true, true) => SCALAR_DIVISION,
                (false, true) => DIVISION_BY_SCALAR,
                _ => MEASURED["divide_integers"],
            };
            return costs[usize::from(ty.bits() == 64)];
        }
        Op::Unary(UnaryOp::Sqrt) => "sqrt",
        Op::Builtin(signature) if matches!(&*signature.name, "length" | "normalize") => "hypot",
        Op::Builtin(signature) => &signature.name,
        _ => return Cost::default(),
    };
    MEASURED.get(name).map_or(Cost::default(), |costs| costs[usize::from(ty.bits() == 64)])
}
