//! An upper bound on the work that one work-item of a kernel does, from its code alone.

use rustc_hash::FxHashMap;

use super::call_order;
use crate::ir::{Block, FunctionId, Module, Op, PrintfArgument, Type};

/// What a call of the built-in library, or an operation on `double`s in software, counts as.
const LIBRARY_INSTRUCTIONS: u64 = 100;

/// A count is [`Workload::UNBOUNDED`] if a loop can raise it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Workload {
    pub instructions: u64,
    /// The 32-bit words that its `printf` calls record: one for each call and for each number, or two for a 64-bit
    /// number.
    pub printf_words: u64,
}

impl Workload {
    pub const UNBOUNDED: u64 = u64::MAX;

    pub fn of(module: &Module, kernel: usize) -> Self {
        let root = module.kernels[kernel].function;
        let mut callees = FxHashMap::default();
        for id in call_order(module, [root]).functions {
            callees.insert(id, Self::of_block(module, id, &module.function(id).body, &callees));
        }
        callees[&root]
    }

    fn of_block(module: &Module, owner: FunctionId, block: &Block, callees: &FxHashMap<FunctionId, Self>) -> Self {
        let mut sum = Self::default();
        for instruction in &block.instructions {
            let has_double = instruction.results.iter().any(|&value| module.function(owner).ty(value) == Type::F64);
            let inner = instruction.blocks.iter().map(|block| Self::of_block(module, owner, block, callees));
            let inner = inner.fold(Self { instructions: 1, printf_words: 0 }, Self::plus);
            sum = sum.plus(match &instruction.op {
                Op::Loop { .. } => inner.repeated(),
                // Only a recursive callee is missing, and no back end runs one.
                Op::Call(callee) => callees.get(callee).copied().unwrap_or_default(),
                Op::Printf(call) => Self { printf_words: 1 + call.arguments.iter().map(words).sum::<u64>(), ..inner },
                Op::Builtin(_) => Self { instructions: LIBRARY_INSTRUCTIONS, ..inner },
                Op::Binary(_) | Op::MultiplyAdd if has_double => Self { instructions: LIBRARY_INSTRUCTIONS, ..inner },
                _ => inner,
            });
        }
        sum
    }

    fn plus(self, other: Self) -> Self {
        Self {
            instructions: self.instructions.saturating_add(other.instructions),
            printf_words: self.printf_words.saturating_add(other.printf_words),
        }
    }

    /// The workload of a loop with this body. A loop that prints nothing still prints nothing.
    fn repeated(self) -> Self {
        Self { instructions: Self::UNBOUNDED, printf_words: self.printf_words.saturating_mul(Self::UNBOUNDED) }
    }
}

fn words(argument: &PrintfArgument) -> u64 {
    match *argument {
        PrintfArgument::Lanes { ty, count } => u64::from(count) * if ty.bits() == 64 { 2 } else { 1 },
        PrintfArgument::Text(_) => 0,
    }
}
