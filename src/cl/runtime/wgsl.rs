//! What WebGPU refuses of a WGSL launch. Every device refuses it, so that what runs on the simulator runs on a GPU.

use crate::error::Result;
use crate::object::kernel::describe;
use crate::require;
use clscope_backend::{ArgumentValue, NdRange};
use clscope_compiler::builtins::Access;
use clscope_compiler::kernel::{Argument, ArgumentKind};

pub(super) fn check_binding_size(argument: &Argument, size: u64) -> Result<()> {
    let needed = argument.binding.map_or(0, |binding| u64::from(binding.min_size));
    require!(size >= needed, INVALID_ARG_SIZE, "its type needs at least {needed} bytes, and the buffer has {size}");
    Ok(())
}

pub(super) fn check_launch(arguments: &[Argument], values: &[ArgumentValue], range: &NdRange) -> Result<()> {
    require!(
        range.offset == [0; 3],
        INVALID_GLOBAL_OFFSET,
        "WGSL has no global offset; pass it in a uniform and add it in the shader"
    );
    let bound: Vec<_> =
        (0..).zip(arguments).zip(values).filter_map(|(it, value)| Some((it, value.memory_range()?))).collect();
    for (position, &((index, argument), own)) in bound.iter().enumerate() {
        for &((earlier_index, earlier), other) in bound[..position].iter().filter(|it| it.1.memory == own.memory) {
            // WebGPU compares the ranges of two writable bindings, but lets no part of a written buffer be read-only.
            let conflicts = match (is_writable(earlier), is_writable(argument)) {
                (true, true) => own.offset < other.offset + other.size && other.offset < own.offset + own.size,
                (first, second) => first != second,
            };
            require!(
                !conflicts,
                INVALID_KERNEL_ARGS,
                "{} and {} share a memory object, which WGSL forbids when one of them is writable; give each its own",
                describe(earlier_index, earlier),
                describe(index, argument)
            );
        }
    }
    Ok(())
}

fn is_writable(argument: &Argument) -> bool {
    match argument.kind {
        ArgumentKind::Image { access, .. } => access != Access::ReadOnly,
        _ => !argument.qualifiers.is_const,
    }
}
