//! An argument's type, field by field, with offsets and padding.

use serde::Serialize;

use super::layout::ElementType;
use crate::compiler::kernel::{DataType, Shape};

/// A type as the host must lay it out. Sizes and offsets are in bytes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct TypeLayout {
    /// As the source spells it.
    pub name: String,
    /// An `opaque` type has no numbers to set: it is `void`, a pointer, or past the limits on size.
    #[cfg_attr(
        feature = "typescript",
        ts(type = r#""scalar" | "atomic" | "vector" | "matrix" | "array" | "struct" | "union" | "opaque""#)
    )]
    pub kind: &'static str,
    /// An array without a `length` counts as empty.
    pub size: u32,
    pub align: u32,
    /// The type of a scalar or an atomic, or of a vector's lanes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<ElementType>,
    /// 1 for a scalar or an atomic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lanes: Option<u8>,
    /// An array's element, or a matrix's column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<Box<TypeLayout>>,
    /// The number of items. Absent for an array that is as long as its buffer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<u32>,
    /// From one item to the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stride: Option<u32>,
    /// The fields of a struct or union. Those of an anonymous member are listed in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<FieldLayout>>,
}

/// One field of a struct or union.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FieldLayout {
    pub name: String,
    pub offset: u32,
    /// The unused bytes after it.
    pub padding: u32,
    pub r#type: TypeLayout,
}

impl TypeLayout {
    /// A type that mentions more than `most_parts` others is given as opaque.
    pub(crate) fn of(ty: &DataType, most_parts: u32) -> Self {
        let shape = if ty.parts() > most_parts { &Shape::Opaque } else { &ty.shape };
        let (kind, numbers, items) = match *shape {
            Shape::Scalar(element) => ("scalar", Some((element, 1)), None),
            Shape::Atomic(element) => ("atomic", Some((element, 1)), None),
            Shape::Vector { element, lanes } => ("vector", Some((element, lanes)), None),
            Shape::Matrix { ref column, columns, stride } => {
                ("matrix", None, Some((column, Some(columns.into()), stride)))
            }
            Shape::Array { ref item, length, stride } => ("array", None, Some((item, length, stride))),
            Shape::Struct(_) => ("struct", None, None),
            Shape::Union(_) => ("union", None, None),
            Shape::Pointer(_) | Shape::Opaque => ("opaque", None, None),
        };
        Self {
            name: ty.name.clone(),
            kind,
            size: ty.size,
            align: ty.align,
            element: numbers.map(|(element, _)| ElementType(element.name())),
            lanes: numbers.map(|(_, lanes)| lanes),
            item: items.map(|(item, ..)| Box::new(Self::of(item, most_parts))),
            length: items.and_then(|(_, length, _)| length),
            stride: items.map(|(.., stride)| stride),
            fields: matches!(shape, Shape::Struct(_) | Shape::Union(_)).then(|| fields(ty, most_parts)),
        }
    }
}

fn fields(ty: &DataType, most_parts: u32) -> Vec<FieldLayout> {
    let (mut fields, mut end) = (Vec::new(), 0);
    for (index, field) in ty.fields().iter().enumerate() {
        // Of fields that overlap, the last has the padding after them all.
        end = end.max(field.offset.saturating_add(field.ty.size));
        let next = ty.fields().get(index + 1).map_or(ty.size, |next| next.offset);
        let is_open_ended = matches!(field.ty.shape, Shape::Array { length: None, .. });
        fields.push(FieldLayout {
            name: field.name.clone(),
            offset: field.offset,
            padding: if is_open_ended { 0 } else { next.saturating_sub(end) },
            r#type: TypeLayout::of(&field.ty, most_parts),
        });
    }
    fields
}
