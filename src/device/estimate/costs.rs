//! What an operation needs beyond its operands, when it is more than one instruction.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::compiler::ir::{BinaryOp, Function, Instruction, Op, Type, UnaryOp};

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Cost {
    /// Vector registers, its operands among them.
    pub registers: u32,
    pub branches: bool,
}

/// By name, on 32-bit and on 64-bit operands, as `scripts/record-amd.ts` measures them in AMD's library.
static MEASURED: LazyLock<BTreeMap<&str, [Cost; 2]>> =
    LazyLock::new(|| serde_json::from_str(include_str!("builtins.json")).expect("a test reads the table"));

/// Whether it is one of the functions that reduce a huge argument through a table on NVIDIA's stack.
pub fn reduces_angle(instruction: &Instruction) -> bool {
    matches!(&instruction.op, Op::Builtin(signature) if matches!(&*signature.name, "sin" | "cos" | "tan"))
}

pub fn of(function: &Function, instruction: &Instruction, relaxed_math: bool) -> Cost {
    use BinaryOp::*;
    let Some(&first) = instruction.operands.first() else { return Cost::default() };
    let ty = function.ty(first);
    let by_constant = instruction.operands.get(1).is_some_and(|&second| function.as_constant(second).is_some());
    let name = match &instruction.op {
        Op::Binary(FDiv) if ty == Type::F64 || !(relaxed_math || by_constant) => "divide",
        // Scaling by a reciprocal takes what `ldexp` takes.
        Op::Binary(FDiv) if !relaxed_math => "ldexp",
        Op::Binary(SDiv | UDiv | SRem | URem) if !by_constant => "divide_integers",
        Op::Unary(UnaryOp::Sqrt) => "sqrt",
        Op::Builtin(signature) if matches!(&*signature.name, "length" | "normalize") => "hypot",
        Op::Builtin(signature) => &signature.name,
        _ => return Cost::default(),
    };
    MEASURED.get(name).map_or(Cost::default(), |costs| costs[usize::from(ty.bits() == 64)])
}
