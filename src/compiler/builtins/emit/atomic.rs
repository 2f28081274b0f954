//! The atomic functions of every version. The IR has one kind of atomic, so orders and scopes are dropped.

use super::Call;
use super::ops::{last_word, named_operation};
use crate::compiler::ir::{AtomicOp, Op, Value};

impl Call<'_, '_> {
    pub(super) fn atomic(&mut self) -> Option<Value> {
        let word = last_word(self.name.trim_end_matches("_explicit"));
        let ty = self.element().ir_type()?;
        let pointer = self.scalar(0);
        let (zero, one) = (self.builder.constant(ty, 0), self.builder.constant(ty, 1));
        let update = AtomicOp::Update(named_operation(word, self.element()));
        match word {
            "load" => self.builder.emit(Op::Atomic(AtomicOp::Load), &[pointer], &[ty]).pop(),
            "init" | "store" | "clear" => {
                let value = if word == "clear" { zero } else { self.scalar(1) };
                self.builder.emit(Op::Atomic(AtomicOp::Store), &[pointer, value], &[]).pop()
            }
            "set" => {
                let old = self.modify(AtomicOp::Exchange, &[pointer, one]);
                Some(self.ne(old, 0))
            }
            "xchg" | "exchange" => Some(self.modify(AtomicOp::Exchange, &[pointer, self.scalar(1)])),
            "cmpxchg" => Some(self.modify(AtomicOp::CompareExchange, &[pointer, self.scalar(1), self.scalar(2)])),
            "strong" | "weak" => Some(self.compare_exchange()),
            "inc" | "dec" => Some(self.modify(update, &[pointer, one])),
            _ => Some(self.modify(update, &[pointer, self.scalar(1)])),
        }
    }

    fn modify(&mut self, op: AtomicOp, operands: &[Value]) -> Value {
        self.builder.emit(Op::Atomic(op), operands, &[self.ty(operands[1])])[0]
    }

    /// C11's form, which compares bits and reports a failure through its second pointer.
    fn compare_exchange(&mut self) -> Value {
        let (object, expectation) = (self.scalar(0), self.scalar(1));
        let desired = self.bits(self.scalar(2));
        let access = Self::aligned(self.ty(desired), 1);
        let expected = self.builder.load(expectation, self.ty(desired), 1, access)[0];
        let old = self.modify(AtomicOp::CompareExchange, &[object, expected, desired]);
        let failed = self.ne(old, expected);
        self.builder.if_then(failed, |builder| builder.store(expectation, &[old], access));
        self.not(failed)
    }
}
