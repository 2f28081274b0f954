//! The single numbers that a launch gives a kernel: its scalar arguments, the lanes and fields of the others, and the
//! sizes that it can ask an array or an image for.

use crate::compiler::builtins::Element;
use crate::compiler::kernel::{Argument, ArgumentKind};
use crate::compiler::kernel::{DataType, Field, Shape};

/// A longer array is filled as a whole.
pub const MAX_SPELT_ITEMS: u32 = 16;
/// So is an array whose items hold more bytes together, such as one of structs with arrays.
const MAX_SPELT_BYTES: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// At this offset in the argument's bytes.
    Bytes(u32),
    /// The length of the run-time array in a WGSL binding.
    Length,
    /// An image's size along this axis. An array's layers come last.
    ImageSize(usize),
}

#[derive(Clone, Debug)]
pub struct Scalar {
    pub argument: usize,
    pub place: Place,
    pub element: Element,
    /// Of the argument, or of the innermost field.
    pub name: String,
    /// Its position in a vector or an array.
    pub lane: Option<usize>,
}

/// The item and the stride of a type that is nothing but an array as long as its buffer.
pub fn item_of(ty: &DataType) -> Option<(&DataType, u32)> {
    match &ty.shape {
        Shape::Array { item, length: None, stride } => Some((item, (*stride).max(1))),
        _ => None,
    }
}

/// The offset, the item and the stride of the array that makes a buffer as long as it is.
pub fn open_array(ty: &DataType) -> Option<(u32, &DataType, u32)> {
    let (offset, last) = ty.fields().last().map_or((0, ty), |field| (field.offset, &field.ty));
    item_of(last).map(|(item, stride)| (offset, item, stride))
}

/// Whether a launch gives each item of this array a value of its own.
pub fn is_spelt_out(length: u32, stride: u32) -> bool {
    length <= MAX_SPELT_ITEMS && length.saturating_mul(stride) <= MAX_SPELT_BYTES
}

/// In order of argument and place. `blocks` is [`super::Survey::parameter_blocks`].
pub fn list(arguments: &[Argument], blocks: &[Option<u32>]) -> Vec<Scalar> {
    let mut scalars = Vec::new();
    for (index, (argument, block)) in arguments.iter().zip(blocks).enumerate() {
        let mut add = |place, element, name: &str, lane| {
            scalars.push(Scalar { argument: index, place, element, name: name.to_owned(), lane });
        };
        let (name, ty) = (&argument.name, &*argument.data_type);
        if let ArgumentKind::Image { kind, .. } = argument.kind {
            for axis in 0..usize::from(kind.dimensions()) + usize::from(kind.is_array()) {
                add(Place::ImageSize(axis), Element::UInt, name, Some(axis));
            }
        } else if let (Some(count), Some((item, stride))) = (*block, item_of(ty)) {
            for position in 0..count {
                visit(item, position * stride, name, (count > 1).then_some(position as usize), &mut add);
            }
        } else {
            visit(ty, 0, name, None, &mut add);
            if argument.binding.is_some() && open_array(ty).is_some() {
                add(Place::Length, Element::UInt, name, None);
            }
        }
    }
    scalars
}

type Add<'a> = &'a mut dyn FnMut(Place, Element, &str, Option<usize>);

fn visit(ty: &DataType, offset: u32, name: &str, lane: Option<usize>, add: Add) {
    match &ty.shape {
        Shape::Scalar(element) | Shape::Atomic(element) => add(Place::Bytes(offset), *element, name, lane),
        Shape::Vector { element, lanes } => {
            for lane in 0..u32::from(*lanes) {
                add(Place::Bytes(offset + lane * bytes_of(*element)), *element, name, Some(lane as usize));
            }
        }
        Shape::Array { item, length: Some(length), stride } if is_spelt_out(*length, *stride) => {
            (0..*length).for_each(|index| visit(item, offset + index * stride, name, Some(index as usize), add));
        }
        Shape::Struct(_) | Shape::Union(_) => {
            distinct_fields(ty).for_each(|field| visit(&field.ty, offset + field.offset, &field.name, None, add));
        }
        _ => {}
    }
}

/// A type's fields, without those that share their bytes with an earlier one.
pub fn distinct_fields(ty: &DataType) -> impl Iterator<Item = &Field> {
    let mut end = 0;
    ty.fields().iter().filter(move |field| {
        let is_apart = field.offset >= end;
        end = if is_apart { field.offset + field.ty.size } else { end };
        is_apart
    })
}

pub fn bytes_of(element: Element) -> u32 {
    element.ir_type().map_or(1, |ty| ty.bytes(8))
}
