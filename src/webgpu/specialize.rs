//! The facts about one launch that its shader may rely on.

use super::Gpu;
use super::memory::Memories;
use super::mirrors::is_filterable;
use clscope_backend::{ArgumentValue, Dispatch, MemoryRange};
use clscope_compiler::wgsl_out::{ArgumentFacts, IntegerFacts, Integers, Magnitude, MemoryFacts, Specialization};

/// From this many work-items on, a launch repays a longer translation.
const LARGE_LAUNCH: f64 = 65_536.0;

pub fn is_large(dispatch: &Dispatch) -> bool {
    dispatch.range.global.iter().map(|&size| size as f64).product::<f64>() >= LARGE_LAUNCH
}

/// All the facts but those about integers. Those are kept apart, since a pipeline serves every launch whose integers
/// are no larger than it assumed.
pub fn layout_facts(gpu: &Gpu, dispatch: &Dispatch, memories: &Memories) -> Specialization {
    let (arguments, is_large, [columns, rows, planes]) =
        (&dispatch.arguments, is_large(dispatch), dispatch.range.groups());
    let facts = arguments.iter().enumerate().map(|(index, argument)| match argument {
        ArgumentValue::Null => ArgumentFacts::Null,
        ArgumentValue::Local(bytes) => ArgumentFacts::Local(*bytes),
        ArgumentValue::Sampler(bits) if is_large => ArgumentFacts::Sampler(*bits),
        ArgumentValue::Bytes(_) | ArgumentValue::Sampler(_) => ArgumentFacts::Unknown,
        ArgumentValue::Buffer(range) | ArgumentValue::Image(range, _) => ArgumentFacts::Memory(MemoryFacts {
            shares_with: arguments[..index]
                .iter()
                .position(|earlier| earlier.memory_range().is_some_and(|earlier| earlier.memory == range.memory)),
            has_offset: range.offset != 0,
            part_granule: is_part(range, memories).then(|| 1 << (range.size | 16).trailing_zeros()),
            format: match argument {
                ArgumentValue::Image(_, image) => Some([image.channel_order, image.channel_type, image.pixel_bytes]),
                _ => None,
            },
            is_filterable: is_large && matches!(argument, ArgumentValue::Image(_, image) if is_filterable(gpu, dispatch.declaration().arguments[index].kind, range, image)),
        }),
    });
    Specialization {
        local_size: Some(dispatch.range.local),
        arguments: facts.collect(),
        zero_offset: dispatch.range.offset == [0; 3],
        is_folded: columns > gpu.limits.max_compute_workgroups_per_dimension.into() && [rows, planes] == [1, 1],
        is_large,
        ..Specialization::default()
    }
}

/// Whether the range's GPU buffer holds other data too. The padding of the back end's own buffers does not count.
fn is_part(range: &MemoryRange, memories: &Memories) -> bool {
    let in_use =
        memories.find(range.memory).map(|memory| if memory.is_ours { memory.size } else { memory.buffer.size() });
    range.offset != 0 || in_use.is_some_and(|bytes| range.size < bytes)
}

pub fn integer_facts(dispatch: &Dispatch) -> Integers {
    let range = &dispatch.range;
    Integers {
        ids: std::array::from_fn(|dimension| Magnitude::of(range.offset[dimension] + range.global[dimension])),
        arguments: dispatch
            .integer_arguments()
            .map(|bits| bits.map_or(IntegerFacts::UNKNOWN, IntegerFacts::of))
            .collect(),
    }
}
