//! The type of a kernel's argument as the host lays it out, in any language.
//!
//! Types share their parts, so a struct that is used a thousand times is held once. [`DataType::new`] bounds how deep and
//! how large a type is when spelt out, so code that walks one may simply recurse.

use std::sync::Arc;

use crate::builtins::Element;
use crate::transfer::{Decode, Encode};

/// How deeply arrays and structs may nest before a type is [`Shape::Opaque`].
pub const MAX_TYPE_DEPTH: u32 = 32;
/// How many types a type may mention, counting each time that it does, before it is [`Shape::Opaque`].
pub const MAX_TYPE_PARTS: u32 = 1 << 14;

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct DataType {
    /// In the source's own words, such as `float3`, `vec3<f32>` or `Body`.
    pub name: String,
    /// In bytes. An array without a length counts as empty.
    pub size: u32,
    pub align: u32,
    pub shape: Shape,
    number_types: NumberTypes,
    holds_pointer: bool,
    depth: u32,
    parts: u32,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Shape {
    /// A number or a `bool`.
    Scalar(Element),
    Atomic(Element),
    Vector {
        element: Element,
        lanes: u8,
    },
    Matrix {
        column: Arc<DataType>,
        columns: u8,
        stride: u32,
    },
    /// Without a `length`, it is as long as its buffer.
    Array {
        item: Arc<DataType>,
        length: Option<u32>,
        stride: u32,
    },
    /// The members of an anonymous struct or union are listed in its place, so even a struct's fields may overlap.
    Struct(Vec<Field>),
    Union(Vec<Field>),
    /// A pointer to items of this type. Where a struct points to its own kind, the item is opaque.
    Pointer(Arc<DataType>),
    /// What has no numbers for the host to set: `void`, an image, a sampler, or a type past the limits.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub ty: Arc<DataType>,
}

impl DataType {
    pub fn new(name: String, size: u32, align: u32, shape: Shape) -> Arc<Self> {
        let (mut number_types, mut depth, mut parts) = (NumberTypes::default(), 0, 1_u32);
        let mut holds_pointer = matches!(shape, Shape::Pointer(_));
        let mut include = |inner: &DataType| {
            holds_pointer |= inner.holds_pointer;
            number_types.0 |= inner.number_types.0;
            depth = depth.max(inner.depth + 1);
            parts = parts.saturating_add(inner.parts);
        };
        match &shape {
            Shape::Scalar(element) | Shape::Atomic(element) | Shape::Vector { element, .. } => {
                number_types = NumberTypes::of(*element);
            }
            Shape::Matrix { column: inner, .. } | Shape::Array { item: inner, .. } => include(inner),
            Shape::Struct(fields) | Shape::Union(fields) => fields.iter().for_each(|field| include(&field.ty)),
            Shape::Pointer(_) | Shape::Opaque => {}
        }
        let fits = depth <= MAX_TYPE_DEPTH && parts <= MAX_TYPE_PARTS;
        let (shape, depth, parts) = if fits { (shape, depth, parts) } else { (Shape::Opaque, 0, 1) };
        Arc::new(Self { name, size, align, shape, number_types, holds_pointer, depth, parts })
    }

    /// A type of which only the name is known.
    pub fn opaque(name: String) -> Arc<Self> {
        Self::new(name, 0, 1, Shape::Opaque)
    }

    /// What a pointer to `item` points into: an array that is as long as its buffer.
    pub fn buffer_of(item: Arc<Self>) -> Arc<Self> {
        let (name, stride) = (format!("{}[]", item.name), item.size);
        Self::new(name, 0, item.align, Shape::Array { item, length: None, stride })
    }

    pub fn number_types(&self) -> NumberTypes {
        self.number_types
    }

    /// Whether it is a pointer, or has one among its items or fields.
    pub fn holds_pointer(&self) -> bool {
        self.holds_pointer
    }

    /// The item of an array of any rank, or else the type itself.
    pub fn innermost_item(&self) -> &DataType {
        if let Shape::Array { item, .. } = &self.shape { item.innermost_item() } else { self }
    }

    /// The fields and indices that lead to the byte at `offset`, such as `.items[3].mass`.
    pub fn path_to(&self, offset: u32) -> String {
        if let Shape::Array { item, stride: stride @ 1.., .. } = &self.shape {
            return format!("[{}]{}", offset / stride, item.path_to(offset % stride));
        }
        let field = self.fields().iter().rfind(|field| field.offset <= offset);
        field.map(|field| format!(".{}{}", field.name, field.ty.path_to(offset - field.offset))).unwrap_or_default()
    }

    /// Whether another of this type's fields overlaps `field`.
    pub fn shares_bytes(&self, field: &Field) -> bool {
        let overlaps = |it: &&Field| it.offset < field.offset + field.ty.size && field.offset < it.offset + it.ty.size;
        self.fields().iter().filter(overlaps).count() > 1
    }

    /// How many types this one mentions when spelt out, itself included.
    pub fn parts(&self) -> u32 {
        self.parts
    }

    /// Empty unless it is a struct or a union.
    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Struct(fields) | Shape::Union(fields) => fields,
            _ => &[],
        }
    }
}

/// The set of number types that a type contains, at any depth of arrays and structs, as a bit for each of
/// [`Element::NUMBERS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct NumberTypes(u16);

impl NumberTypes {
    /// Empty if `element` is no number.
    fn of(element: Element) -> Self {
        Self(Element::NUMBERS.iter().position(|number| *number == element).map_or(0, |bit| 1 << bit))
    }

    pub fn iter(self) -> impl Iterator<Item = Element> {
        Element::NUMBERS.into_iter().filter(move |&element| self.0 & Self::of(element).0 != 0)
    }
}
