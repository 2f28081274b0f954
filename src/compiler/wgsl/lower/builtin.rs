//! Sends a call of a built-in function to the module of its kind. Atomics and barriers are here.

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::{by_kind, lane_type};
use crate::ir::BinaryOp::*;
use crate::ir::{AtomicOp, Comparison, Consistency, Conversion, Op, Scope, Type, Value, Values};
use crate::wgsl::builtin::Builtin;
use crate::wgsl::tree::ExprId;
use crate::wgsl::types::{self, Scalar, TypeId};

impl Lowerer<'_, '_> {
    /// `operands` are the values of `arguments`.
    #[inline(never)]
    pub fn builtin(&mut self, function: Builtin, arguments: &[ExprId], operands: &[Values], result: TypeId) -> Values {
        match function {
            _ if function.takes_derivative() => self.unsupported("a derivative", result),
            _ if function.is_texture() => self.texture(function, arguments, operands, result),
            _ if function.is_subgroup() => self.subgroup(function, arguments, operands),
            _ if function.is_atomic() => self.atomic(function, self.shape_of(arguments[0]).scalar, operands, result),
            Builtin::WorkgroupBarrier => self.barrier(Scope::WorkGroup, true, false),
            Builtin::StorageBarrier | Builtin::TextureBarrier => self.barrier(Scope::WorkGroup, false, true),
            Builtin::SubgroupBarrier => self.barrier(Scope::SubGroup, true, true),
            Builtin::WorkgroupUniformLoad => {
                self.barrier(Scope::WorkGroup, true, false);
                let values = match self.source.tree.types[self.source.stored(self.type_of(arguments[0]))] {
                    types::Type::Atomic(_) => self.relaxed(AtomicOp::Load, &operands[0], &self.source.ir_types(result)),
                    _ => self.load(operands[0][0], result),
                };
                self.barrier(Scope::WorkGroup, true, false);
                values
            }
            Builtin::ArrayLength => {
                smallvec![self.array_length(&operands[0], self.source.stored(self.type_of(arguments[0])))]
            }
            Builtin::BufferLength => smallvec![operands[0][1]],
            Builtin::BufferView | Builtin::BufferArrayView => {
                self.buffer_view(arguments, operands, self.source.stored(result))
            }
            Builtin::All | Builtin::Any => {
                let op = if function == Builtin::All { And } else { Or };
                operands[0].iter().copied().reduce(|a, b| self.builder.binary(op, a, b)).into_iter().collect()
            }
            Builtin::Select => {
                self.each_lane(operands, |this, [a, b, condition, _]| this.builder.select(condition, b, a))
            }
            Builtin::Bitcast => self.builder.reinterpret(&operands[0], self.source.ir_types(result)[0]),
            _ => self.math(function, self.shape_of(arguments[0]), operands, result),
        }
    }

    fn barrier(&mut self, scope: Scope, local: bool, global: bool) -> Values {
        self.builder.emit(Op::Barrier { scope, local, global }, &[], &[])
    }

    fn relaxed(&mut self, op: AtomicOp, operands: &[Value], results: &[Type]) -> Values {
        self.builder.emit(Op::Atomic(op, Consistency::RELAXED), operands, results)
    }

    fn atomic(&mut self, function: Builtin, scalar: Scalar, operands: &[Values], result: TypeId) -> Values {
        let (all, ty): (Values, _) = (operands.iter().flatten().copied().collect(), lane_type(scalar));
        match function {
            Builtin::AtomicLoad => self.relaxed(AtomicOp::Load, &all, &[ty]),
            Builtin::AtomicStore => self.relaxed(AtomicOp::Store, &all, &[]),
            Builtin::AtomicExchange => self.relaxed(AtomicOp::Exchange, &all, &[ty]),
            Builtin::AtomicCompareExchangeWeak => {
                let old = self.relaxed(AtomicOp::CompareExchange, &all, &[ty]);
                let exchanged = self.builder.compare(Comparison::Eq, old[0], all[1]);
                self.construct(result, &[old, smallvec![exchanged]])
            }
            Builtin::AtomicStoreMin | Builtin::AtomicStoreMax => {
                let wide = self.builder.reinterpret(&all[1..], Type::I64)[0];
                self.atomic_update(function, Scalar::U64, all[0], wide);
                Values::new()
            }
            _ => smallvec![self.atomic_update(function, scalar, all[0], all[1])],
        }
    }

    /// Gives the old value.
    pub fn atomic_update(&mut self, function: Builtin, scalar: Scalar, address: Value, operand: Value) -> Value {
        use Builtin::*;
        let op = match function {
            AtomicSub => by_kind(scalar, [FSub, Sub, Sub]),
            AtomicMin | AtomicStoreMin | TextureAtomicMin => by_kind(scalar, [FMin, SMin, UMin]),
            AtomicMax | AtomicStoreMax | TextureAtomicMax => by_kind(scalar, [FMax, SMax, UMax]),
            AtomicAnd | TextureAtomicAnd => And,
            AtomicOr | TextureAtomicOr => Or,
            AtomicXor | TextureAtomicXor => Xor,
            _ => by_kind(scalar, [FAdd, Add, Add]),
        };
        if !scalar.is_float() {
            return self.relaxed(AtomicOp::Update(op), &[address, operand], &[self.builder.ty(operand)])[0];
        }
        // The IR has no arithmetic on atomic floats, so this tries until no other invocation comes between.
        let first = self.relaxed(AtomicOp::Load, &[address], &[Type::I32])[0];
        let old = self.iterate(first, |this, expected| {
            let old = this.builder.convert(Conversion::Bitcast, expected, Type::F32);
            let new = this.builder.binary(op, old, operand);
            let new = this.builder.convert(Conversion::Bitcast, new, Type::I32);
            let found = this.relaxed(AtomicOp::CompareExchange, &[address, expected, new], &[Type::I32])[0];
            (found, this.builder.compare(Comparison::Eq, found, expected))
        });
        self.builder.convert(Conversion::Bitcast, old, Type::F32)
    }
}
