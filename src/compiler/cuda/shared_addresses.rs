//! The addresses of 32 bits by which PTX names shared memory, as `__cvta_generic_to_shared` gives them.
//!
//! The IR's pointers do not fit in 32 bits, so each shared variable of a kernel gets a window of such addresses, with its
//! own start in the middle. Only a single kernel has one list of variables, so both conversions are built-ins until
//! they are linked.

use std::sync::Arc;

use crate::builtins::{BuiltinType, Element, Pointee, Signature};
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// Half of it is more than any GPU's shared memory.
const WINDOW: u64 = 1 << 20;
const SHARED: Type = Type::Pointer(AddressSpace::Local);

fn call(builder: &mut Builder, name: &str, operand: (Value, Element), result: BuiltinType, ty: Type) -> Value {
    let signature = Signature { name: name.to_owned(), parameters: vec![BuiltinType::scalar(operand.1)], result };
    builder.value(Op::Builtin(Arc::new(signature)), &[operand.0], ty)
}

/// `generic` is a pointer as an integer.
pub(super) fn address_of(builder: &mut Builder, generic: Value) -> Value {
    call(builder, "shared_address", (generic, Element::ULong), BuiltinType::scalar(Element::UInt), Type::I32)
}

pub(super) fn pointer_at(builder: &mut Builder, address: Value) -> Value {
    let pointee = Pointee { space: AddressSpace::Local, is_const: false, is_volatile: false, is_atomic: false };
    let result = BuiltinType { element: Element::UChar, lanes: 1, pointer: Some(pointee) };
    call(builder, "shared_pointer", (address, Element::UInt), result, SHARED)
}

/// Either built-in. What is in no window becomes 0, or a pointer before the first variable.
pub(crate) fn link(builder: &mut Builder, operand: Value, variables: &[GlobalId]) -> Value {
    let gives_pointer = builder.ty(operand) == Type::I32;
    let mut result = (!gives_pointer).then(|| builder.constant(Type::I32, 0));
    for (number, &variable) in (1..).zip(variables) {
        let (start, middle) = (builder.global_address(variable, AddressSpace::Local), number * WINDOW);
        let origin = match gives_pointer {
            true => builder.constant(Type::I32, middle),
            false => builder.convert(Conversion::PointerToInteger, start, Type::I64),
        };
        let offset = builder.binary(Sub, operand, origin);
        let (place, size) =
            (builder.binary_constant(Add, offset, WINDOW / 2), builder.constant(builder.ty(offset), WINDOW));
        let (is_inside, offset) =
            (builder.compare(Comparison::ULt, place, size), builder.resize(offset, Type::I32, true));
        let own =
            if gives_pointer { builder.offset(start, offset, 1) } else { builder.binary_constant(Add, offset, middle) };
        result = Some(result.map_or(own, |other| builder.select(is_inside, own, other)));
    }
    result.unwrap_or_else(|| builder.constant(SHARED, 0))
}
