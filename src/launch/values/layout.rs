//! Where the numbers of a type are.
//!
//! A value is a type and its bytes. An array without a length has as many items as its bytes hold.

use std::ops::Range;
use std::sync::Arc;

use crate::cl::{Error, Number, Result, Scalar};
use crate::compiler::builtins::Element;
use crate::compiler::kernel::{DataType, Field, Shape};
use crate::launch::given::{Given, Path};

/// The type of one number in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    /// `uchar` for a `bool`.
    pub scalar: Scalar,
    pub is_bool: bool,
}

impl Slot {
    pub fn size(self) -> usize {
        self.scalar.size()
    }

    /// The number at the start of `bytes`.
    pub fn read(self, bytes: &[u8]) -> Number {
        self.scalar.decode(bytes).next().expect("a type's numbers lie within its bytes")
    }
}

/// The number type and the lanes of a scalar, an atomic or a vector.
pub(crate) fn lanes(ty: &DataType) -> Option<(Slot, usize)> {
    let (element, lanes) = match ty.shape {
        Shape::Scalar(element) | Shape::Atomic(element) => (element, 1),
        Shape::Vector { element, lanes } => (element, lanes.into()),
        _ => return None,
    };
    let is_bool = element == Element::Bool;
    let scalar = if is_bool { Scalar::UChar } else { Scalar::from_element(element)? };
    Some((Slot { scalar, is_bool }, lanes))
}

/// An array of `scalar`s without a length, whose items are arrays with the `axes`, the outermost first.
pub(crate) fn array_of(scalar: Scalar, axes: &[u32]) -> Arc<DataType> {
    let size = scalar.size() as u32;
    let number = DataType::new(scalar.name().to_owned(), size, size, Shape::Scalar(scalar.element()));
    DataType::buffer_of(axes.iter().rev().fold(number, |item, &length| {
        let (name, stride) = (format!("{}[{length}]", item.name), item.size);
        DataType::new(name, stride.saturating_mul(length), size, Shape::Array { item, length: Some(length), stride })
    }))
}

/// The elements of an array, or the columns of a matrix.
#[derive(Clone, Copy)]
pub(crate) struct Items<'a> {
    pub ty: &'a DataType,
    pub length: Option<u32>,
    pub stride: usize,
}

impl<'a> Items<'a> {
    pub fn of(ty: &'a DataType) -> Option<Self> {
        let (ty, length, stride) = match &ty.shape {
            Shape::Array { item, length, stride } => (item, *length, stride),
            Shape::Matrix { column, columns, stride } => (column, Some((*columns).into()), stride),
            _ => return None,
        };
        Some(Self { ty, length, stride: *stride as usize })
    }

    /// The items of `ty`, or else `ty` itself as the only item.
    pub fn or_single(ty: &'a DataType) -> Self {
        Self::of(ty).unwrap_or(Self { ty, length: Some(1), stride: ty.size as usize })
    }

    /// How many there are in a value of `size` bytes. Items that take no room do not count.
    pub fn count(self, size: usize) -> usize {
        size.checked_div(self.stride).unwrap_or(0)
    }

    pub fn range(self, index: usize) -> Range<usize> {
        index * self.stride..index * self.stride + self.ty.size as usize
    }
}

/// Whether the buffer decides its size: it is an array without a length, or a struct that ends in one.
pub(crate) fn is_open_ended(ty: &DataType) -> bool {
    let last = ty.fields().last().map_or(ty, |field| &field.ty);
    matches!(last.shape, Shape::Array { length: None, .. })
}

/// The bytes of `field` in a struct of `size` bytes.
pub(crate) fn field_range(field: &Field, size: usize) -> Range<usize> {
    let start = field.offset as usize;
    start..if matches!(field.ty.shape, Shape::Array { length: None, .. }) {
        size
    } else {
        start + field.ty.size as usize
    }
}

/// Refuses a key of the object `given` that is no field of `ty`.
pub(crate) fn check_field_names(ty: &DataType, given: &Given, path: Path) -> Result<()> {
    if ty.fields().iter().filter(|field| given.entry(&field.name).is_some()).count() == given.entries().len() {
        return Ok(());
    }
    let unknown = given.keys().find(|key| ty.fields().iter().all(|field| field.name != *key)).unwrap_or_default();
    Err(path.error(format!("{} has no field `{unknown}`; it has {}", ty.name, field_names(ty))))
}

pub(super) fn missing_field(ty: &DataType, field: &Field, path: Path) -> Error {
    path.error(format!("the field `{}` is missing; {} has {}", field.name, ty.name, field_names(ty)))
}

pub(crate) fn not_a_struct(ty: &DataType, given: &Given, path: Path) -> Error {
    given.unexpected(&format!("an object with the fields of {} ({})", ty.name, field_names(ty)), path)
}

fn field_names(ty: &DataType) -> String {
    ty.fields().iter().map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// Which of a union's members to visit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Members {
    /// The one that an initialiser in C would set.
    First,
    All,
}

impl Members {
    fn of(self, ty: &DataType) -> impl Iterator<Item = &Field> {
        let mut end = 0;
        ty.fields().iter().filter(move |field| {
            let is_chosen = self == Members::All || field.offset >= end;
            end = if is_chosen { field.offset + field.ty.size } else { end };
            is_chosen
        })
    }
}

/// What a type holds. An array without a length counts as empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub numbers: u64,
    /// The type of its numbers, if they all have one.
    pub slot: Option<Slot>,
    pub is_mixed: bool,
    pub has_struct: bool,
}

impl Census {
    pub fn of(ty: &DataType, members: Members) -> Self {
        if let Some((slot, lanes)) = lanes(ty) {
            return Self { numbers: lanes as u64, slot: Some(slot), ..Self::default() };
        }
        if let Some(items) = Items::of(ty) {
            let item = Self::of(items.ty, members);
            return Self { numbers: item.numbers.saturating_mul(items.length.unwrap_or(0).into()), ..item };
        }
        let mut all = Self { has_struct: !ty.fields().is_empty(), ..Self::default() };
        for field in members.of(ty).map(|field| Self::of(&field.ty, members)) {
            all.numbers = all.numbers.saturating_add(field.numbers);
            all.is_mixed |= field.is_mixed || all.slot.zip(field.slot).is_some_and(|(a, b)| a != b);
            all.slot = all.slot.or(field.slot);
        }
        Self { slot: all.slot.filter(|_| !all.is_mixed), ..all }
    }
}

/// Numbers of one type that follow each other in memory.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub offset: usize,
    pub slot: Slot,
    pub count: usize,
}

impl Run {
    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.count * self.slot.size()
    }
}

/// Visits in order the numbers of a value that has the bytes `range`. An array with no padding is one run.
pub(crate) fn for_each_run(
    ty: &DataType,
    range: Range<usize>,
    members: Members,
    visit: &mut dyn FnMut(Run) -> Result<()>,
) -> Result<()> {
    let offset = range.start;
    let moved = |inner: Range<usize>| offset + inner.start..offset + inner.end;
    if let Some((slot, count)) = lanes(ty) {
        return visit(Run { offset, slot, count });
    }
    let Some(items) = Items::of(ty) else {
        let mut fields = members.of(ty);
        return fields.try_for_each(|it| for_each_run(&it.ty, moved(field_range(it, range.len())), members, visit));
    };
    let Census { numbers, slot, has_struct, .. } = Census::of(items.ty, members);
    let may_overlap = has_struct && members == Members::All;
    match slot {
        Some(slot) if !may_overlap && numbers * slot.size() as u64 == items.stride as u64 => {
            visit(Run { offset, slot, count: items.count(range.len()) * numbers as usize })
        }
        _ if numbers == 0 => Ok(()),
        _ => (0..items.count(range.len()))
            .try_for_each(|at| for_each_run(items.ty, moved(items.range(at)), members, visit)),
    }
}
