//! What a buffer or image holds after a launch, read as its type.

use std::borrow::Cow;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::layout::{Census, Items, Members, array_of, field_range, for_each_run, lanes};
use crate::cl::{Number, Scalar};
use crate::compiler::kernel::{DataType, Field};
use crate::launch::MAX_STRUCT_NUMBERS;

/// The elements of a buffer or image after a launch. JavaScript gets `half`s in a `Float32Array`.
#[derive(Debug)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "typescript", ts(rename = "BufferContents", type = "{ data: TypedArray; shape?: number[] }"))]
pub struct Contents {
    pub ty: Arc<DataType>,
    pub bytes: Vec<u8>,
}

/// A value, one level down.
pub enum Part<'a> {
    Bool(bool),
    Number(Scalar, Number),
    /// The lanes of a vector, the columns of a matrix or the elements of an array.
    List(Box<dyn Iterator<Item = Part<'a>> + 'a>),
    /// The fields that hold numbers. A union has all its members.
    Fields(Box<dyn Iterator<Item = (&'a str, Part<'a>)> + 'a>),
}

impl<'a> Part<'a> {
    fn of(ty: &'a DataType, bytes: &'a [u8]) -> Self {
        if let Some((slot, lanes)) = lanes(ty) {
            let lane = move |index: usize| match slot.read(&bytes[index * slot.size()..]) {
                number if slot.is_bool => Part::Bool(number != Number::Integer(0)),
                number => Part::Number(slot.scalar, number),
            };
            return if lanes == 1 { lane(0) } else { Part::List(Box::new((0..lanes).map(lane))) };
        }
        if let Some(items) = Items::of(ty) {
            let item = move |index| Part::of(items.ty, &bytes[items.range(index)]);
            return Part::List(Box::new((0..items.count(bytes.len())).map(item)));
        }
        let value = move |field: &'a Field| Part::of(&field.ty, &bytes[field_range(field, bytes.len())]);
        let fields = ty.fields().iter().filter(|field| holds_numbers(&field.ty));
        Part::Fields(Box::new(fields.map(move |field| (field.name.as_str(), value(field)))))
    }
}

fn holds_numbers(ty: &DataType) -> bool {
    let Census { slot, is_mixed, .. } = Census::of(ty, Members::All);
    slot.is_some() || is_mixed
}

/// How many numbers a value of `size` bytes has.
pub(crate) fn count_numbers(ty: &DataType, size: usize, members: Members) -> u64 {
    let open = ty.fields().last().map_or((ty, 0), |last| (&last.ty, last.offset as usize));
    let items = Items::of(open.0).filter(|items| items.length.is_none());
    let in_open_array =
        |items: Items| Census::of(items.ty, members).numbers.saturating_mul(items.count(size - open.1) as u64);
    Census::of(ty, members).numbers.saturating_add(items.map_or(0, in_open_array))
}

impl Contents {
    pub fn value(&self) -> Part<'_> {
        Part::of(&self.ty, &self.bytes)
    }

    /// What the result has as `data`.
    pub fn data(&self) -> impl Serialize {
        Once::of(match self.element() {
            Some(scalar) => Part::List(Box::new(self.numbers().map(move |number| Part::Number(scalar, number)))),
            None => self.value(),
        })
    }

    /// Whether a value has structs, and too many numbers to give as objects.
    pub(crate) fn is_too_large(ty: &DataType, size: usize) -> bool {
        Census::of(ty, Members::All).has_struct && count_numbers(ty, size, Members::All) > MAX_STRUCT_NUMBERS
    }

    /// The type of the result's flat array, or `None` if the result has objects. What has no numbers is given as bytes.
    pub fn element(&self) -> Option<Scalar> {
        match Census::of(&self.ty, Members::All) {
            Census { has_struct: true, .. } if holds_numbers(&self.ty) => {
                Self::is_too_large(&self.ty, self.bytes.len()).then_some(Scalar::UChar)
            }
            Census { slot, .. } => Some(slot.map_or(Scalar::UChar, |slot| slot.scalar)),
        }
    }

    /// The type from which the flat array is read.
    fn flat_type(&self) -> Arc<DataType> {
        let census = Census::of(&self.ty, Members::All);
        if census.has_struct || census.slot.is_none() { array_of(Scalar::UChar, &[]) } else { self.ty.clone() }
    }

    /// The bytes of the flat array, which has no padding.
    pub fn packed(&self) -> Cow<'_, [u8]> {
        let mut packed = Cow::Borrowed(&self.bytes[..0]);
        let gathered = for_each_run(&self.flat_type(), 0..self.bytes.len(), Members::First, &mut |run| {
            if packed.is_empty() {
                packed = Cow::Borrowed(&self.bytes[run.range()]);
            } else {
                packed.to_mut().extend_from_slice(&self.bytes[run.range()]);
            }
            Ok(())
        });
        gathered.map_or(Cow::Borrowed(&[]), |()| packed)
    }

    /// The numbers of the flat array. For structs, those are their bytes.
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        let (scalar, packed) = (self.element().unwrap_or(Scalar::UChar), self.packed());
        (0..packed.len()).step_by(scalar.size()).filter_map(move |at| scalar.decode(&packed[at..]).next())
    }

    /// The axes of the flat array as NumPy orders them, if it has more than one.
    pub fn shape(&self) -> Option<Vec<usize>> {
        let flat = self.flat_type();
        let (mut ty, mut size, mut shape) = (&*flat, self.bytes.len(), Vec::new());
        while let Some(items) = Items::of(ty) {
            shape.push(items.count(size));
            (ty, size) = (items.ty, items.ty.size as usize);
        }
        shape.extend(lanes(ty).map(|(_, lanes)| lanes).filter(|lanes| *lanes > 1));
        (shape.len() > 1).then_some(shape)
    }
}

impl Serialize for Contents {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Contents", 2)?;
        fields.serialize_field("data", &self.data())?;
        self.shape().map_or(Ok(()), |shape| fields.serialize_field("shape", &shape))?;
        fields.end()
    }
}

/// A [`Part`] for serde, which only borrows what it writes.
struct Once<'a>(std::cell::Cell<Option<Part<'a>>>);

impl<'a> Once<'a> {
    fn of(part: Part<'a>) -> Self {
        Self(Some(part).into())
    }
}

impl Serialize for Once<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.take().expect("serde writes a value once") {
            Part::Bool(flag) => serializer.serialize_bool(flag),
            Part::Number(Scalar::Long | Scalar::ULong, number) => serializer.collect_str(&number),
            Part::Number(_, number) => number.serialize(serializer),
            Part::List(items) => serializer.collect_seq(items.map(Once::of)),
            Part::Fields(fields) => serializer.collect_map(fields.map(|(name, part)| (name, Once::of(part)))),
        }
    }
}
