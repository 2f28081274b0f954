//! The functions that the headers declare with no body, whose names start with `__clscope_`.

use std::sync::Arc;

use smallvec::smallvec;

use super::shared_addresses;
use crate::builtins::Element;
use crate::ir::*;

/// The texts of the `Op::Opaque`s that the simulator can run.
pub const GRID_BARRIER: &str = "a barrier across the grid: its blocks do not all run at once";
pub const CLOCK: &str = "`clock`";

/// `parameters` has the element of each scalar, or of what each pointer points to.
pub fn emit(builder: &mut Builder, name: &str, parameters: &[Element], result: Element, operands: &[Value]) -> Values {
    let name = name.trim_start_matches("__clscope_");
    if name.starts_with("texture_") {
        return super::texture::emit(builder, result, operands);
    }
    let result = result.ir_type();
    if let Some((operation, scope)) = name.strip_prefix("atomic_").and_then(|rest| rest.split_once('_'))
        && let Some(&element) = parameters.first()
    {
        let (scope, order) = (memory_scope(scope), memory_order(scope));
        return builder.emit(
            Op::Atomic(atomic(operation, element), Consistency::new(order, scope)),
            operands,
            result.as_slice(),
        );
    }
    let op = match (name, result) {
        ("fence_device" | "fence_work_group", _) => fence(memory_scope(name)),
        // It is kept until the function that has it is inlined.
        ("meet", _) => Op::Remark { remark: Remark::Meeting, is_kept: true },
        ("warp_barrier", _) => Op::Barrier { scope: Scope::SubGroup, local: true, global: true },
        ("reverse_bits", _) => Op::Unary(UnaryOp::ReverseBits),
        ("ballot", Some(ty)) => {
            let words = builder.emit(Op::Collective(Scope::SubGroup, Collective::Ballot), operands, &[Type::I32; 4]);
            return builder.reinterpret(&words[..ty.bits() as usize / 32], ty);
        }
        ("fail_assertion", _) => return fail(builder, "this assertion is false"),
        ("shared_address", _) => return smallvec![shared_addresses::address_of(builder, operands[0])],
        ("shared_pointer", _) => {
            let pointer = shared_addresses::pointer_at(builder, operands[0]);
            return smallvec![builder.convert(Conversion::PointerToInteger, pointer, Type::I64)];
        }
        ("is_shared", _) => Op::PointsInto(AddressSpace::Local),
        ("is_local", _) => Op::PointsInto(AddressSpace::Private),
        ("is_global", _) => Op::PointsInto(AddressSpace::Global),
        ("fail_barrier", _) => {
            return fail(builder, "clscope cannot run this barrier, which is for only part of a block,");
        }
        ("trap", _) => return fail(builder, "the kernel traps"),
        ("leave_surface", _) => return fail(builder, "these coordinates are outside the surface"),
        ("exhaust_heap", _) => return fail(builder, "`malloc` passes the limit of 32 MiB, freed memory included,"),
        ("grid_barrier", _) => Op::Opaque(GRID_BARRIER.into()),
        ("clock", _) => Op::Opaque(CLOCK.into()),
        ("split_barrier", _) => Op::Opaque("a barrier for some of a block's warps, or one that is split in two".into()),
        _ => Op::Opaque(format!("`{}`", name.trim_start_matches("unsupported_")).into()),
    };
    builder.emit(op, operands, result.as_slice())
}

pub fn fence(scope: MemoryScope) -> Op {
    Op::Fence(FenceFlags::BOTH, Consistency::new(MemoryOrder::Sequential, scope))
}

fn memory_scope(name: &str) -> MemoryScope {
    if name.ends_with("work_group") { MemoryScope::WorkGroup } else { MemoryScope::Device }
}

fn memory_order(name: &str) -> MemoryOrder {
    if name.starts_with("ordered") { MemoryOrder::Sequential } else { MemoryOrder::Relaxed }
}

fn atomic(operation: &str, element: Element) -> AtomicOp {
    use BinaryOp::*;
    let by_sign = |signed, unsigned| if element.is_signed_integer() { signed } else { unsigned };
    AtomicOp::Update(match operation {
        "load" => return AtomicOp::Load,
        "store" => return AtomicOp::Store,
        "compare" => return AtomicOp::CompareExchange,
        "Exch" => return AtomicOp::Exchange,
        "Add" if element.is_float() => FAdd,
        "Add" => Add,
        "Sub" => Sub,
        "Min" => by_sign(SMin, UMin),
        "Max" => by_sign(SMax, UMax),
        "And" => And,
        "Or" => Or,
        _ => Xor,
    })
}

/// Fails the launch, and says in which thread.
pub fn fail(builder: &mut Builder, what: &str) -> Values {
    let mut ids = Values::new();
    for query in [WorkItemQuery::LocalId, WorkItemQuery::GroupId] {
        ids.extend([0, 1, 2].map(|axis| builder.work_item(query, axis, Type::I32)));
    }
    let format = format!("{what} in thread (%u, %u, %u) of block (%u, %u, %u)").into_bytes();
    let arguments = vec![PrintfArgument::Lanes { ty: Type::I32, count: 1 }; ids.len()];
    builder.emit(Op::Printf(Arc::new(Printf { format, arguments, is_fatal: true })), &ids, &[Type::I32]);
    smallvec![]
}
