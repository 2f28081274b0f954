//! Barriers and fences, and the arguments that name a memory order or scope.

use super::Call;
use crate::ir::{Consistency, FenceFlags, Jump, MemoryOrder, MemoryScope, Op, Remark, Scope, Value, Values};

/// By the values of their enumerators in `names::CONSTANTS`. Any other value means the strongest order, or the widest
/// scope.
const ORDERS: [(u64, MemoryOrder); 4] =
    [(0, MemoryOrder::Relaxed), (2, MemoryOrder::Acquire), (3, MemoryOrder::Release), (4, MemoryOrder::AcquireRelease)];
const SCOPES: [(u64, MemoryScope); 3] =
    [(0, MemoryScope::WorkItem), (1, MemoryScope::WorkGroup), (4, MemoryScope::SubGroup)];

type Emit<'e, C, T> = &'e dyn Fn(&mut C, T) -> Values;

impl Call<'_, '_> {
    pub(super) fn synchronize(&mut self) -> Values {
        // If the flags are no constant, assume that all are set.
        let flags = FenceFlags::from_bits(self.builder.function.as_constant(self.scalar(0)).unwrap_or(u64::MAX));
        match self.name {
            "wait_group_events" => {
                self.builder.remark(Remark::Wait, &self.arguments.concat());
                self.builder.emit(Op::Barrier { scope: Scope::WorkGroup, local: true, global: true }, &[], &[])
            }
            "atomic_work_item_fence" => {
                self.with_order(Some(self.scalar(1)), MemoryOrder::Sequential, &|call, order| {
                    call.with_scope(Some(call.scalar(2)), MemoryScope::Device, &|call, scope| {
                        call.fence(flags, order, scope)
                    })
                })
            }
            // OpenCL 1.2 has no scopes: its fences commit accesses to memory, where every work-item finds them.
            "mem_fence" => self.fence(flags, MemoryOrder::Sequential, MemoryScope::Device),
            "read_mem_fence" => self.fence(flags, MemoryOrder::Acquire, MemoryScope::Device),
            "write_mem_fence" => self.fence(flags, MemoryOrder::Release, MemoryScope::Device),
            _ => self.barrier(flags),
        }
    }

    fn fence(&mut self, flags: FenceFlags, order: MemoryOrder, scope: MemoryScope) -> Values {
        self.builder.emit(Op::Fence(flags, Consistency::new(order, scope)), &[], &[])
    }

    /// If the memory scope is wider than the group that meets at the barrier, a fence goes on each side of it.
    fn barrier(&mut self, flags: FenceFlags) -> Values {
        let (scope, group_scope) = match self.name {
            "sub_group_barrier" => (Scope::SubGroup, MemoryScope::SubGroup),
            _ => (Scope::WorkGroup, MemoryScope::WorkGroup),
        };
        let named = self.arguments.get(1).map(|argument| argument[0]);
        let fence = |call: &mut Self, scope| {
            if scope > group_scope { call.fence(flags, MemoryOrder::AcquireRelease, scope) } else { Values::new() }
        };
        self.with_scope(named, group_scope, &fence);
        self.builder.remark(Remark::BarrierArguments(scope), &self.arguments.concat());
        self.builder.emit(Op::Barrier { scope, local: flags.local, global: flags.global }, &[], &[]);
        self.with_scope(named, group_scope, &fence)
    }

    /// Calls `emit` with the order that `argument` names, or with `default` if the function has no such argument.
    pub(super) fn with_order(
        &mut self,
        argument: Option<Value>,
        default: MemoryOrder,
        emit: Emit<Self, MemoryOrder>,
    ) -> Values {
        match argument {
            Some(argument) => self.with_enumerator(argument, &ORDERS, MemoryOrder::Sequential, emit),
            None => emit(self, default),
        }
    }

    pub(super) fn with_scope(
        &mut self,
        argument: Option<Value>,
        default: MemoryScope,
        emit: Emit<Self, MemoryScope>,
    ) -> Values {
        match argument {
            Some(argument) => self.with_enumerator(argument, &SCOPES, MemoryScope::Device, emit),
            None => emit(self, default),
        }
    }

    /// Calls `emit` with what `value` means in `known`, or else with `other`. The IR needs orders and scopes as
    /// constants, so if `value` is not one, each meaning gets a branch.
    fn with_enumerator<T: Copy>(&mut self, value: Value, known: &[(u64, T)], other: T, emit: Emit<Self, T>) -> Values {
        let [(bits, meaning), rest @ ..] = known else { return emit(self, other) };
        let matches = self.eq(value, *bits);
        match self.builder.function.as_constant(matches) {
            Some(0) => self.with_enumerator(value, rest, other, emit),
            Some(_) => emit(self, *meaning),
            None => {
                let label = self.builder.function.new_label();
                let mut types = Vec::new();
                let blocks = [true, false].map(|matches| {
                    self.builder.begin_block();
                    let values =
                        if matches { emit(self, *meaning) } else { self.with_enumerator(value, rest, other, emit) };
                    types = values.iter().map(|&value| self.ty(value)).collect();
                    self.builder.end_block(Jump::Break(label), &values)
                });
                self.builder.region(Op::If(label), &[matches], blocks.into(), &types)
            }
        }
    }
}
