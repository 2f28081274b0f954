//! Remarks: annotations that tell the simulator's checker what the source says and the other operations lose, such as
//! an array's length or the end of a variable's life.

use std::ops::Range;
use std::sync::Arc;

use super::{Scope, VariableId};
use crate::source::Span;
use crate::transfer::{Decode, Encode};

/// The comment on each gives its form as `[operands] -> result`. A result is a copy of the last operand, or undefined
/// if there is no operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Remark {
    /// `[index, length]`, of one type: the index must be below the length.
    Bound(Bounded),
    /// `[index, length]`, after the pointer if it is to a run-time array or a texture: WGSL clamps this index, which
    /// should have been below the length.
    Clamped(Arc<Subscript>),
    /// `[pointer to a vector]`: the store that follows writes one component, and WGSL lets it access them all.
    WholeVector {
        bytes: u32,
        /// Whether the component is chosen at run time.
        is_computed: bool,
    },
    /// `[]`: the whole sub-group must get here together.
    WholeSubGroup,
    /// `[mask]`: a CUDA warp function follows, which waits for each lane of the mask that has not exited.
    Meeting,
    /// `[values]`: the work-items of the scope that get here together must agree on these.
    Agreed(Scope, Agreement),
    /// `[flags]` or `[flags, scope]`: the arguments of the barrier that follows.
    BarrierArguments(Scope),
    /// `[destination, source, count, stride, event] -> event`: the accesses up to `CopyEnd` are an asynchronous copy's.
    /// A kept remark gives a new event in place of 0.
    CopyStart {
        /// The lanes of an element that hold a value. A vector of three is copied as four.
        lanes: u8,
    },
    /// `[]`
    CopyEnd,
    /// `[count, pointer to events]`: the barrier that follows stands for `wait_group_events`.
    Wait,
    /// `[]`: these bytes of the `Op::Copy` that follows are padding.
    Padding(Arc<Vec<Range<u32>>>),
    /// `[] -> any`: what a function returns when it runs off its end.
    NoReturnValue,
    /// `[a, b, mask, result] -> result`: each bit of the result depends on only one of `a` and `b`.
    BitSelect,
    /// `[]`: the life of a variable that has no `Op::Declare` begins.
    Begin(VariableId),
    /// `[]`: the variable's life ends.
    Expire(VariableId),
    /// `[]`: at a `goto`'s label, the variables with a `Begin` or an `Expire` that are alive. The rest are not.
    InScope(Arc<Vec<VariableId>>),
    /// `[pointers]`: what they point to must stay in memory.
    InMemory,
    /// `[values]`: where the simulator's sampler stops, to show these to its caller. The number is the caller's.
    Probe(u32),
    /// `[]`: this one of the statements in the module's `debug` table begins.
    Statement(u32),
    /// `[values]`: from here on, this slot of that table holds these.
    Holds(u32),
}

/// What an index chooses from. An index can pass these bounds and still be within its variable or buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Bounded {
    /// An array within another, or within a struct.
    InnerArray,
    /// The components of a vector.
    Vector,
    /// An axis of an image.
    Image(u8),
    /// The work-items that a broadcast can name.
    Broadcast,
}

/// An index in WGSL.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Subscript {
    pub of: Indexed,
    /// What is indexed.
    pub base: Span,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Indexed {
    Array,
    RuntimeArray {
        stride: u32,
    },
    Vector,
    Matrix,
    /// The offsets at which a view fits its `buffer`.
    Buffer,
    TextureAxis(u8),
    TextureLayers,
    TextureLevels,
    TextureSamples,
}

/// An argument that must be the same for several work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Agreement {
    BroadcastId,
    Ballot,
    BlockAddress,
}
