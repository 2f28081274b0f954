//! Turns an atomic operation of any type into those that WGSL has for the words of one root.

use smallvec::smallvec;

use super::access::{Location, cast};
use super::usage::Scalar;
use crate::ir::BinaryOp::{LShr, Shl, Xor};
use crate::ir::*;
use crate::wgsl_out::words::{WORD_ACCESS, Words};

impl Location {
    /// Performs an atomic operation, whose operands and result are `i32`s.
    pub fn atomic(self, builder: &mut Builder, op: AtomicOp, operands: &[Value]) -> Values {
        if !self.representation.atomic {
            return self.unshared_atomic(builder, op, operands);
        }
        let address = self.word_address(builder, 0);
        if let AtomicOp::Update(op @ (BinaryOp::SMin | BinaryOp::SMax | BinaryOp::FAdd)) = op
            && (op.is_float() || self.representation.scalar != Scalar::I32)
        {
            return update_by_exchange(builder, address, |builder, old| updated(builder, op, old, operands[0]));
        }
        let operands: Values = std::iter::once(address).chain(operands.iter().copied()).collect();
        builder.emit(
            Op::Atomic(op, Consistency::RELAXED),
            &operands,
            if op == AtomicOp::Store { &[] } else { &[Type::I32] },
        )
    }

    /// Performs an atomic operation on a `ty` of less than a word, by exchanging the word that holds it.
    pub fn narrow_atomic(self, builder: &mut Builder, op: AtomicOp, operands: &[Value], ty: Type) -> Values {
        let (shift, integer) = (self.shift(builder), Type::integer(ty.bits()).unwrap_or(ty));
        let part_of = |builder: &mut Builder, word: Value| {
            let low = builder.op(LShr, word, shift);
            let bits = builder.resize(low, integer, false);
            builder.convert(Conversion::Bitcast, bits, ty)
        };
        let with_new_part = |builder: &mut Builder, word: Value| {
            let old = part_of(builder, word);
            let new = after_atomic(builder, op, old, operands);
            let [old, new] = [old, new].map(|part| builder.convert(Conversion::Bitcast, part, integer));
            let changes = builder.binary(Xor, old, new);
            let changes = builder.resize(changes, Type::I32, false);
            let changes = builder.op(Shl, changes, shift);
            builder.op(Xor, word, changes)
        };
        let address = self.word_address(builder, 0);
        let word = if self.representation.atomic && op != AtomicOp::Load {
            update_by_exchange(builder, address, with_new_part)[0]
        } else {
            let access = MemoryAccess { volatile: self.representation.atomic, ..WORD_ACCESS };
            let word = builder.load(address, Type::I32, 1, access)[0];
            if op != AtomicOp::Load && self.space != AddressSpace::Constant {
                let new = with_new_part(builder, word);
                builder.store(address, &[new], access);
            }
            word
        };
        if op == AtomicOp::Store { Values::new() } else { smallvec![part_of(builder, word)] }
    }

    /// Performs an atomic operation with plain accesses, on memory that is private or never written.
    fn unshared_atomic(self, builder: &mut Builder, op: AtomicOp, operands: &[Value]) -> Values {
        let old = self.load(builder, 4, Type::I32);
        let new = match op {
            AtomicOp::Load => return old,
            AtomicOp::Update(op) => updated(builder, op, old[0], operands[0]),
            _ => after_atomic(builder, op, old[0], operands),
        };
        self.store(builder, 4, &[new]);
        if op == AtomicOp::Store { Values::new() } else { old }
    }
}

/// What an atomic operation leaves in place of `old`.
fn after_atomic(builder: &mut Builder, op: AtomicOp, old: Value, operands: &[Value]) -> Value {
    match op {
        AtomicOp::Load => old,
        AtomicOp::Store | AtomicOp::Exchange => operands[0],
        AtomicOp::Update(op) => builder.binary(op, old, operands[0]),
        AtomicOp::CompareExchange => {
            let is_expected = builder.compare(Comparison::Eq, old, operands[0]);
            builder.select(is_expected, operands[1], old)
        }
    }
}

/// What an atomic update stores. Floats come and go as their bits.
fn updated(builder: &mut Builder, op: BinaryOp, old: Value, operand: Value) -> Value {
    let values = cast(builder, &[old, operand], if op.is_float() { Type::F32 } else { Type::I32 });
    let new = builder.binary(op, values[0], values[1]);
    builder.convert(Conversion::Bitcast, new, Type::I32)
}

/// Performs an atomic update that WGSL lacks for the root's type, by a compare-and-exchange in a loop.
fn update_by_exchange(
    builder: &mut Builder,
    address: Value,
    update: impl FnOnce(&mut Builder, Value) -> Value,
) -> Values {
    let (label, guess) = (builder.function.new_label(), builder.function.new_value(Type::I32));
    let first = builder.emit(Op::Atomic(AtomicOp::Load, Consistency::RELAXED), &[address], &[Type::I32]);
    builder.begin_block();
    let new = update(builder, guess);
    let old =
        builder.emit(Op::Atomic(AtomicOp::CompareExchange, Consistency::RELAXED), &[address, guess, new], &[Type::I32]);
    let exchanged = builder.compare(Comparison::Eq, old[0], guess);
    builder.if_then(exchanged, |builder| builder.exit(Jump::Break(label), &old));
    let block = Block { parameters: smallvec![guess], ..builder.end_block(Jump::Continue(label), &old) };
    builder.region(Op::Loop { label, unroll: UnrollHint::None }, &first, vec![block], &[Type::I32])
}
