//! The types that built-in functions take and return.

use crate::ir::{AddressSpace, Type};
use crate::transfer::{Decode, Encode};

/// One overload of a built-in. In the IR its vectors are flattened, in order, to one operand or result per lane.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<BuiltinType>,
    pub result: BuiltinType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct BuiltinType {
    pub element: Element,
    /// 1 for a scalar.
    pub lanes: u8,
    /// Present when the type is a pointer to `element` and `lanes`.
    pub pointer: Option<Pointee>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Pointee {
    pub space: AddressSpace,
    pub is_const: bool,
    pub is_volatile: bool,
    /// `atomic_int`, `atomic_float` and so on.
    pub is_atomic: bool,
}

/// A scalar type, or the type of a vector's lanes. `size_t` is `UInt` or `ULong`, by the target. Enumerations such as
/// `memory_order` are `UInt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl ImageKind {
    pub const ALL: [ImageKind; 8] = {
        use ImageKind::*;
        [Image1d, Image1dBuffer, Image1dArray, Image2d, Image2dArray, Image2dDepth, Image2dArrayDepth, Image3d]
    };

    /// Not counting an array's layers.
    pub fn dimensions(self) -> u8 {
        match self {
            ImageKind::Image1d | ImageKind::Image1dBuffer | ImageKind::Image1dArray => 1,
            ImageKind::Image3d => 3,
            _ => 2,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, ImageKind::Image1dArray | ImageKind::Image2dArray | ImageKind::Image2dArrayDepth)
    }

    pub fn is_depth(self) -> bool {
        matches!(self, ImageKind::Image2dDepth | ImageKind::Image2dArrayDepth)
    }

    pub fn name(self) -> &'static str {
        match self {
            ImageKind::Image1d => "image1d_t",
            ImageKind::Image1dBuffer => "image1d_buffer_t",
            ImageKind::Image1dArray => "image1d_array_t",
            ImageKind::Image2d => "image2d_t",
            ImageKind::Image2dArray => "image2d_array_t",
            ImageKind::Image2dDepth => "image2d_depth_t",
            ImageKind::Image2dArrayDepth => "image2d_array_depth_t",
            ImageKind::Image3d => "image3d_t",
        }
    }
}

impl Element {
    pub const NUMBERS: [Element; 11] = {
        use Element::*;
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    /// The type's name in OpenCL C.
    pub fn name(self) -> &'static str {
        match self {
            Element::Void => "void",
            Element::Bool => "bool",
            Element::Char => "char",
            Element::UChar => "uchar",
            Element::Short => "short",
            Element::UShort => "ushort",
            Element::Int => "int",
            Element::UInt => "uint",
            Element::Long => "long",
            Element::ULong => "ulong",
            Element::Half => "half",
            Element::Float => "float",
            Element::Double => "double",
            Element::Sampler => "sampler_t",
            Element::Event => "event_t",
            Element::Image(kind, _) => kind.name(),
        }
    }

    /// The inverse of [`Element::name`], except for images.
    pub fn named(name: &str) -> Option<Element> {
        let others = [Element::Void, Element::Bool, Element::Sampler, Element::Event];
        Element::NUMBERS.into_iter().chain(others).find(|element| element.name() == name)
    }

    /// The integer of 8, 16, 32 or 64 bits.
    pub fn integer(bits: u32, signed: bool) -> Element {
        // `NUMBERS` starts with the integers by size, each signed one before its unsigned one.
        Element::NUMBERS[2 * (bits / 8).ilog2() as usize + usize::from(!signed)]
    }

    pub fn is_integer(self) -> bool {
        self.is_signed_integer() || matches!(self, Element::UChar | Element::UShort | Element::UInt | Element::ULong)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Element::Half | Element::Float | Element::Double)
    }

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

impl BuiltinType {
    pub fn scalar(element: Element) -> Self {
        Self { element, lanes: 1, pointer: None }
    }

    /// The IR types of the values that hold it: none for `void`, one for a pointer, else one for each lane.
    pub fn ir_types(self) -> impl Iterator<Item = Type> {
        let (ty, count) = match self.pointer {
            Some(pointee) => (Some(Type::Pointer(pointee.space)), 1),
            None => (self.element.ir_type(), usize::from(self.lanes)),
        };
        ty.into_iter().cycle().take(count)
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
