//! Shorthands for building the arithmetic on 32-bit words that the passes generate.

use smallvec::smallvec;

use crate::ir::*;

/// Extends [`Builder`]. An operation that does nothing, such as adding zero, is left out.
pub trait Words {
    /// An `i32` constant.
    fn word(&mut self, bits: u32) -> Value;

    /// `a op b`.
    fn op(&mut self, op: BinaryOp, a: Value, b: Value) -> Value;

    /// `a op bits`.
    fn op_with(&mut self, op: BinaryOp, a: Value, bits: u32) -> Value {
        let b = self.word(bits);
        self.op(op, a, b)
    }

    /// Runs `body` with each index below `count`, which is not zero.
    fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, Value));
}

impl Words for Builder<'_> {
    fn word(&mut self, bits: u32) -> Value {
        self.constant(Type::I32, bits.into())
    }

    fn op(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        use BinaryOp::*;
        const ONES: u64 = u32::MAX as u64;
        match (op, self.function.as_constant(a), self.function.as_constant(b)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul, _, Some(1)) | (And, _, Some(ONES)) => a,
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) | (And, Some(ONES), _) => b,
            (Mul | UMulHigh | And | Shl | LShr | AShr, Some(0), _) => a,
            (Mul | UMulHigh | And, _, Some(0)) => b,
            _ => self.binary(op, a, b),
        }
    }

    fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, Value)) {
        let (label, index) = (self.function.new_label(), self.function.new_value(Type::I32));
        let (zero, count) = (self.word(0), self.word(count));
        self.begin_block();
        let done = self.compare(Comparison::ULe, count, index);
        self.if_then(done, |builder| builder.exit(Jump::Break(label), &[]));
        body(self, index);
        let next = self.op_with(BinaryOp::Add, index, 1);
        let block = Block { parameters: smallvec![index], ..self.end_block(Jump::Continue(label), &[next]) };
        self.region(Op::Loop { label, unroll: UnrollHint::None }, &[zero], vec![block], &[]);
    }
}

/// An ordinary access that is aligned to a word.
pub const WORD_ACCESS: MemoryAccess = MemoryAccess { align: 4, volatile: false };
