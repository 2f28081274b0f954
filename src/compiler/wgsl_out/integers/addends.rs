//! Moves the constants of sums outward, so that neighbouring indices share all but one addition.
//!
//! ```text
//! (i + 1) * 3 + row   =>   (i * 3 + row) + 3
//! ```
//!
//! A driver can then fetch neighbours together. And if the shared part is a multiple of 4, the constant tells which word
//! and which byte of it an index names, so that the bytes of one word take one load.

use rustc_hash::FxHashMap;

use super::Launch;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, rewrite};
use crate::wgsl_out::words::Words;

/// Must run when all integers are words.
pub fn gather_addends(module: &mut Module, launch: &Launch) -> Result<(), Diagnostic> {
    let size_type = module.size_type();
    module
        .functions
        .iter_mut()
        .try_for_each(|function| rewrite(function, size_type, &mut Gatherer { launch, sums: FxHashMap::default() }))
}

/// A word, as `base + addend`.
#[derive(Clone, Copy)]
struct Sum {
    base: Value,
    addend: u32,
    /// How many of the lowest bits of `base` are known to be zero.
    zeros: u32,
}

struct Gatherer<'a> {
    launch: &'a Launch<'a>,
    /// By the value before the rewrite.
    sums: FxHashMap<Value, Sum>,
}

impl Gatherer<'_> {
    fn sum(&self, rewriter: &mut Rewriter, value: Value) -> Sum {
        match rewriter.builder.function.as_constant(value) {
            Some(bits) => Sum { base: rewriter.builder.word(0), addend: bits as u32, zeros: 32 },
            None => self.sums.get(&value).copied().unwrap_or(Sum { base: rewriter.get(value), addend: 0, zeros: 0 }),
        }
    }
}

impl Lowering for Gatherer<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        use BinaryOp::*;
        let Instruction { op, operands, results, .. } = instruction;
        let (&[result], function) = (&results[..], &*rewriter.builder.function) else { return Ok(Lowered::Kept) };
        if let Some(argument) = self.launch.argument(function, instruction) {
            self.sums.insert(result, Sum { base: result, addend: 0, zeros: argument.zeros });
        }
        let (&Op::Binary(op), Type::I32) = (op, function.ty(result)) else { return Ok(Lowered::Kept) };
        let [left, right] = [0, 1].map(|side| function.as_constant(operands[side]).map(|bits| bits as u32));
        let ([a, b], [whole_a, whole_b]) =
            ([0, 1].map(|side| self.sum(rewriter, operands[side])), [0, 1].map(|side| rewriter.get(operands[side])));
        let builder = &mut rewriter.builder;
        let zeros_of = |sum: Sum| sum.zeros.min(sum.addend.trailing_zeros());
        let (base, addend, zeros) = match (op, right) {
            (Add, _) => (builder.op(op, a.base, b.base), a.addend.wrapping_add(b.addend), a.zeros.min(b.zeros)),
            // `15 - i` stays, since Tint could not prove `-i + 15` to be in bounds.
            (Sub, _) if left.is_none() => {
                (builder.op(op, a.base, b.base), a.addend.wrapping_sub(b.addend), a.zeros.min(b.zeros))
            }
            (Mul, Some(factor)) => {
                (builder.op(op, a.base, whole_b), a.addend.wrapping_mul(factor), a.zeros + factor.trailing_zeros())
            }
            (Mul, None) => (builder.op(op, whole_a, whole_b), 0, zeros_of(a) + zeros_of(b)),
            (Shl, Some(count @ ..32)) => (builder.op(op, a.base, whole_b), a.addend << count, a.zeros + count),
            (And, Some(mask)) if 32 - mask.leading_zeros() <= a.zeros => (builder.word(0), a.addend & mask, 32),
            (LShr, Some(count @ ..32)) if count <= a.zeros => {
                let rounded = builder.op_with(Add, a.base, a.addend >> count << count);
                (builder.op(op, rounded, whole_b), 0, 0)
            }
            _ => return Ok(Lowered::Kept),
        };
        self.sums.insert(result, Sum { base, addend, zeros: zeros.min(32) });
        Ok(Lowered::value(builder.op_with(Add, base, addend)))
    }
}
