//! The types that built-in functions take and return.

use crate::compiler::ir::{AddressSpace, Type};

/// One overload of a built-in. In the IR its vectors are flattened, in order, to one operand or result per lane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<BuiltinType>,
    pub result: BuiltinType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BuiltinType {
    pub element: Element,
    /// 1 for a scalar.
    pub lanes: u8,
    /// Present when the type is a pointer to `element` and `lanes`.
    pub pointer: Option<Pointee>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointee {
    pub space: AddressSpace,
    pub is_const: bool,
    pub is_volatile: bool,
    /// `atomic_int` and its kin.
    pub is_atomic: bool,
}

/// `size_t` is `UInt` or `ULong`, by the target. Enumerations such as `memory_order` are `UInt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Void,
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
    Sampler,
    Event,
    Image(ImageKind, Access),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image2dDepth,
    Image2dArrayDepth,
    Image3d,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Element {
    /// The IR type of one lane; `None` for `void`.
    pub fn ir_type(self) -> Option<Type> {
        Some(match self {
            Element::Void => return None,
            Element::Bool => Type::Bool,
            Element::Char | Element::UChar => Type::I8,
            Element::Short | Element::UShort => Type::I16,
            Element::Int | Element::UInt | Element::Sampler | Element::Event => Type::I32,
            Element::Long | Element::ULong => Type::I64,
            Element::Half => Type::F16,
            Element::Float => Type::F32,
            Element::Double => Type::F64,
            Element::Image(..) => Type::Pointer(AddressSpace::Global),
        })
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Element::Char | Element::Short | Element::Int | Element::Long)
    }
}

/// What a call does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    None,
    Reads,
    Writes,
}

impl Signature {
    pub fn effects(&self) -> Effects {
        let writes = |ty: &BuiltinType| ty.pointer.is_some_and(|pointee| !pointee.is_const);
        let reads = |ty: &BuiltinType| {
            ty.pointer.is_some() || matches!(ty.element, Element::Image(_, access) if access != Access::ReadOnly)
        };
        if self.result.element == Element::Void || self.parameters.iter().any(writes) {
            Effects::Writes
        } else if self.parameters.iter().any(reads) {
            Effects::Reads
        } else {
            Effects::None
        }
    }
}
