//! The atomic functions of every version.

use smallvec::smallvec;

use super::Call;
use super::ops::{last_word, named_operation};
use crate::ir::{AtomicOp, Consistency, MemoryOrder, MemoryScope, Op, Value, Values};

impl Call<'_, '_> {
    pub(super) fn atomic(&mut self) -> Values {
        let word = last_word(self.name.trim_end_matches("_explicit"));
        // The arguments after these are the orders and the scope of an `_explicit` function.
        let operand_count = match word {
            "load" | "clear" | "set" | "inc" | "dec" => 1,
            "strong" | "weak" | "cmpxchg" => 3,
            _ => 2,
        };
        let mut rest = (operand_count..self.arguments.len()).map(|index| self.scalar(index));
        let order = rest.next();
        let failure_order = if operand_count == 3 { rest.next() } else { None };
        let scope = rest.next();
        // OpenCL 1.2's functions take pointers to plain integers, and order nothing else.
        let is_legacy = !self.signature.parameters[0].pointer.is_some_and(|pointee| pointee.is_atomic);
        let default = if is_legacy { MemoryOrder::Relaxed } else { MemoryOrder::Sequential };
        self.with_order(order, default, &|call, order| {
            call.with_order(failure_order, order, &|call, failure_order| {
                call.with_scope(scope, MemoryScope::Device, &|call, scope| {
                    call.atomic_as(word, Consistency { order, failure_order, scope })
                })
            })
        })
    }

    /// `word` is the last word of the name, such as the `add` of `atomic_fetch_add`.
    fn atomic_as(&mut self, word: &str, consistency: Consistency) -> Values {
        let Some(ty) = self.element().ir_type() else { return Values::new() };
        let pointer = self.scalar(0);
        let (zero, one) = (self.builder.constant(ty, 0), self.builder.constant(ty, 1));
        let update = AtomicOp::Update(named_operation(word, self.element()));
        let (op, operands): (_, Values) = match word {
            // Initialisation is no atomic operation, so it races with those that are.
            "init" => {
                self.builder.store(pointer, self.arguments[1], Self::aligned(ty, 1));
                return Values::new();
            }
            "strong" | "weak" => return smallvec![self.compare_exchange(consistency)],
            "load" => (AtomicOp::Load, smallvec![pointer]),
            "store" => (AtomicOp::Store, smallvec![pointer, self.scalar(1)]),
            "clear" => (AtomicOp::Store, smallvec![pointer, zero]),
            "set" => (AtomicOp::Exchange, smallvec![pointer, one]),
            "xchg" | "exchange" => (AtomicOp::Exchange, smallvec![pointer, self.scalar(1)]),
            "cmpxchg" => (AtomicOp::CompareExchange, smallvec![pointer, self.scalar(1), self.scalar(2)]),
            "inc" | "dec" => (update, smallvec![pointer, one]),
            _ => (update, smallvec![pointer, self.scalar(1)]),
        };
        let result = (op != AtomicOp::Store).then_some(ty);
        let old = self.builder.emit(Op::Atomic(op, consistency), &operands, result.as_slice());
        if word == "set" { smallvec![self.ne(old[0], 0)] } else { old }
    }

    /// C11's form, which compares bits and reports a failure through its second pointer.
    fn compare_exchange(&mut self, consistency: Consistency) -> Value {
        let (object, expectation) = (self.scalar(0), self.scalar(1));
        let desired = self.bits(self.scalar(2));
        let (ty, op) = (self.ty(desired), Op::Atomic(AtomicOp::CompareExchange, consistency));
        let access = Self::aligned(ty, 1);
        let expected = self.builder.load(expectation, ty, 1, access)[0];
        let old = self.builder.emit(op, &[object, expected, desired], &[ty])[0];
        let failed = self.ne(old, expected);
        self.builder.if_then(failed, |builder| builder.store(expectation, &[old], access));
        self.not(failed)
    }
}
