//! Turns a call of a built-in into IR. Each [`Group`] of the table has an emitter, which tells its functions apart by
//! name.
//!
//! What a GPU does in a few instructions becomes those operations, so that the optimiser and the register estimate see
//! them. Anything larger becomes an `Op::Builtin`, which `library` implements. An element-wise function gets one for
//! each lane. An `Op::Builtin` takes no pointer, other than an image.
//!
//! Floats are classified by their bits, since WGSL may assume that there is no NaN or infinity.

mod atomic;
mod collective;
mod convert;
mod float;
mod integer;
mod integer_dot;
mod library;
mod media;
mod memory;
mod ops;
mod relational;
mod synchronization;
mod work_item;

use smallvec::{SmallVec, smallvec};

use super::table::Group;
use super::{BuiltinType, Element, Signature};
use crate::ir::{Builder, Type, Value, Values};

/// Adds a call of one of [`super::overloads`]' signatures. `operands` and the results hold one value for each lane.
pub fn emit_call(builder: &mut Builder, signature: &Signature, operands: &[Value]) -> Values {
    let mut rest = operands;
    let take = |parameter: &BuiltinType| {
        let (argument, after) = rest.split_at(parameter.ir_types().count());
        rest = after;
        argument
    };
    let arguments = signature.parameters.iter().map(take).collect();
    let mut call = Call { builder, signature, name: &signature.name, arguments };
    match super::names::row(&signature.name).expect("the signature came from the table").group {
        Group::WorkItem => smallvec![call.work_item()],
        Group::Synchronization => call.synchronize(),
        Group::Atomic => call.atomic(),
        Group::Collective => call.collective(),
        Group::Float => call.float(),
        // `dot` is in both groups.
        Group::Geometric if call.element().is_integer() => smallvec![call.integer_dot()],
        Group::IntegerDot => smallvec![call.integer_dot()],
        Group::Geometric => call.geometric(),
        Group::Integer => call.each_lane(Call::integer),
        Group::Relational => call.relational(),
        Group::Shuffle => call.shuffle(),
        Group::Convert => call.each_lane(Call::conversion),
        Group::Memory => call.memory(),
        Group::Block => call.block_access(),
        Group::Image => call.image(),
        Group::Media => call.media(),
    }
}

/// One call being emitted.
struct Call<'a, 'f> {
    builder: &'a mut Builder<'f>,
    signature: &'a Signature,
    name: &'a str,
    /// The lanes of each argument.
    arguments: SmallVec<[&'a [Value]; 4]>,
}

impl Call<'_, '_> {
    /// The element type of the first parameter, which tells the overloads of most functions apart.
    fn element(&self) -> Element {
        self.signature.parameters[0].element
    }

    fn is_signed(&self) -> bool {
        self.element().is_signed_integer()
    }

    /// The type of one lane of the result, which is not `void`.
    fn result_type(&self) -> Type {
        self.signature.result.ir_types().next().expect("the function returns a value")
    }

    fn scalar(&self, argument: usize) -> Value {
        self.arguments[argument][0]
    }

    /// Lane `index` of each of the first three arguments. A scalar argument has the same value in every lane. If there
    /// are fewer than three arguments, the last is repeated as filler.
    fn lane(&self, index: usize) -> [Value; 3] {
        [0, 1, 2].map(|position| {
            let argument = self.arguments[position.min(self.arguments.len() - 1)];
            argument[index.min(argument.len() - 1)]
        })
    }

    /// Calls `emit` for each lane of the result, with that [`Call::lane`] of the arguments.
    fn each_lane(&mut self, mut emit: impl FnMut(&mut Self, [Value; 3]) -> Value) -> Values {
        let lanes: SmallVec<[[Value; 3]; 4]> = (0..self.signature.result.lanes.into()).map(|i| self.lane(i)).collect();
        lanes.into_iter().map(|operands| emit(self, operands)).collect()
    }
}
