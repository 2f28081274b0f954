//! Lays a given value out as the kernel's type has it. Padding is zero, and a number that does not fit is an error.

use std::borrow::Cow;
use std::ops::Range;

use super::description::Description;
use super::fill::{self, Fill};
use super::flat::{Counted, Flat};
use super::layout::*;
use crate::cl::{Number, Result};
use crate::compiler::kernel::{DataType, Field, Shape};
use crate::launch::given::{Attachment, Given, Path};
use crate::launch::pointers::Pointers;

/// From the default seed of one random fill to that of the next in the same argument.
const SEED_STEP: u64 = 1 << 32;

/// Every floating type holds the numbers up to this.
const LARGEST_HALF: f64 = 65504.0;

pub(crate) struct Packer<'p> {
    /// The seed of the next random fill that gives none.
    pub seed: u64,
    /// Whether a number too large for a floating type becomes infinity, as it does where the launch states the type.
    pub may_overflow: bool,
    /// Present in a CUDA launch, whose values may hold pointers.
    pub pointers: Option<&'p mut Pointers>,
}

impl Packer<'_> {
    /// The `size` bytes of the value, where `size` is [`Description::size`]. `None` stands for zeros.
    pub fn pack<'a>(
        &mut self,
        ty: &DataType,
        value: &Description<'a>,
        size: usize,
        path: Path,
    ) -> Result<Option<Cow<'a, [u8]>>> {
        let is_plain = value.shape.is_none() && matches!(ty.shape, Shape::Array { length: None, .. });
        let numbers =
            Items::of(ty).and_then(|items| lanes(items.ty)).filter(|(slot, lanes)| !slot.is_bool && *lanes != 3);
        let dense_numbers = numbers.map(|(slot, _)| slot.scalar);
        match (value.data, value.fill, value.fields) {
            (None, Fill::Zero, None) if is_plain => return Ok(None),
            (Some(Given::Attached(Attachment { element, bytes })), ..)
                if is_plain && bytes.len() == size && (element.is_none() || *element == dense_numbers) =>
            {
                return Ok(Some(bytes.into()));
            }
            _ => {}
        }
        let mut bytes = vec![0; size];
        self.described(ty, value, &mut bytes, path)?;
        Ok(Some(bytes.into()))
    }

    fn value(&mut self, ty: &DataType, given: &Given, bytes: &mut [u8], path: Path) -> Result<()> {
        if let Some(pointers) = &mut self.pointers
            && let Some(address) = pointers.address_for(ty, given, path)?
        {
            bytes.copy_from_slice(&address.to_le_bytes());
            return Ok(());
        }
        self.described(ty, &Description::read(ty, given, path)?, bytes, path)
    }

    fn described(&mut self, ty: &DataType, value: &Description, bytes: &mut [u8], path: Path) -> Result<()> {
        // WGSL wraps many an array in a struct of one field, and what describes the struct describes the array.
        if let [only] = ty.fields()
            && is_open_ended(ty)
            && !value.data.is_some_and(Given::is_object)
        {
            return self.described(&only.ty, value, bytes, path);
        }
        let count = Items::of(ty).map(|items| items.count(bytes.len()) as u64);
        match (value.length, count) {
            (Some(length), Some(count)) if length != count => {
                return Err(path.key("length").error(format!("it is {length}, and there are {count} elements")));
            }
            (Some(_), None) if !is_open_ended(ty) => {
                return Err(path.key("length").error(format!("{} is not an array", ty.name)));
            }
            _ => {}
        }
        if let Some(data) = value.data {
            return self.data(ty, data, value.shape.as_deref(), bytes, value.data_path(&path));
        }
        let skipped = value.first_item.wrapping_mul(Census::of(Items::or_single(ty).ty, Members::First).numbers);
        match value.fill {
            Fill::Zero => bytes.fill(0),
            Fill::Iota => fill::iota(ty, bytes, skipped)?,
            Fill::Random { seed, range } => {
                let seed = seed.unwrap_or(self.seed);
                self.seed = seed.wrapping_add(SEED_STEP);
                fill::random(ty, bytes, (seed, skipped), range, path.key("range"))?;
            }
            Fill::Value(given) => self.repeat(ty, given, bytes, if value.is_bare { path } else { path.key("fill") })?,
        }
        value.fields.map_or(Ok(()), |fields| self.columns(ty, fields, (value.first_item, bytes), path.key("fields")))
    }

    fn data(&mut self, ty: &DataType, data: &Given, shape: Option<&[u64]>, bytes: &mut [u8], path: Path) -> Result<()> {
        let (items, is_struct) = (Items::of(ty), !ty.fields().is_empty());
        match (data, Flat::of(data), items) {
            (Given::Attached(Attachment { element: None, bytes: given }), ..) => {
                if given.len() != bytes.len() {
                    return Err(path.error(format!("it has {} bytes, and {} are needed", given.len(), bytes.len())));
                }
                bytes.copy_from_slice(given);
                Ok(())
            }
            _ if matches!(ty.shape, Shape::Pointer(_)) && self.pointers.is_some() => self.value(ty, data, bytes, path),
            (Given::Object(_), ..) if is_struct => self.fields(ty, data, bytes, path),
            (Given::Object(_), _, Some(items)) if items.count(bytes.len()) == 1 && !items.ty.fields().is_empty() => {
                self.fields(items.ty, data, &mut bytes[items.range(0)], path)
            }
            (Given::List(_) | Given::Attached(_), Some(flat), _) if !(is_struct && is_open_ended(ty)) => {
                self.flat(ty, flat, shape, bytes, path)
            }
            (Given::List(values), _, Some(items)) => {
                let count = items.count(bytes.len());
                if values.len() != count {
                    return Err(path.error(format!("it has {} elements, and {count} are needed", values.len())));
                }
                let mut values = values.iter().enumerate();
                values.try_for_each(|(at, value)| {
                    self.value(items.ty, value, &mut bytes[items.range(at)], path.index(at))
                })
            }
            _ if is_struct => Err(not_a_struct(ty, data, path)),
            // One number is a scalar, every lane of a vector, or an array of one.
            _ if lanes(ty).is_some()
                || Census::of(ty, Members::First).slot.is_some_and(|it| it.size() == bytes.len()) =>
            {
                self.number_everywhere(ty, data.to_number(path)?, bytes, path)
            }
            (_, _, Some(items)) => Err(data.unexpected(&format!("an array of {}", items.ty.name), path)),
            _ => Err(path.error(format!("{} has no numbers to set; give its `bytes`", ty.name))),
        }
    }

    fn flat(&self, ty: &DataType, flat: Flat, shape: Option<&[u64]>, bytes: &mut [u8], path: Path) -> Result<()> {
        let items = Items::or_single(ty);
        let element = if let Flat::Typed(element, _) = flat { Some(element) } else { None };
        let length = Some(items.count(bytes.len()) as u64);
        let is_padded = Counted { numbers: flat.len() as u64, element, shape, length }.divide(items, path)?.is_padded;
        let mut next = 0;
        for_each_run(ty, 0..bytes.len(), Members::First, &mut |run| {
            let (size, places) = (run.slot.size(), &mut bytes[run.range()]);
            let first = if is_padded { run.offset / size } else { next };
            next += run.count;
            if let Flat::Typed(scalar, given) = flat
                && run.slot == (Slot { scalar, is_bool: false })
            {
                places.copy_from_slice(&given[first * size..][..places.len()]);
                return Ok(());
            }
            (first..).zip(places.chunks_exact_mut(size)).try_for_each(|(index, place)| {
                let path = path.index(index);
                self.number(run.slot, flat.number(index, path)?, place, path)
            })
        })
    }

    fn fields(&mut self, ty: &DataType, given: &Given, bytes: &mut [u8], path: Path) -> Result<()> {
        check_field_names(ty, given, path)?;
        let (mut written, mut end) = (Vec::<(&Field, Range<usize>)>::new(), 0);
        let overlap = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start)..a.end.min(b.end);
        let size = bytes.len();
        for field in ty.fields() {
            let Some(value) = given.entry(&field.name) else { continue };
            let range = field_range(field, size);
            // Members of a union may all be given, as a result gives them, if they agree.
            let before = (range.start < end).then(|| bytes[range.clone()].to_vec());
            self.value(&field.ty, value, &mut bytes[range.clone()], path.key(&field.name))?;
            if let Some(before) = before {
                let differs =
                    |earlier: &Range<usize>| overlap(earlier, &range).any(|at| bytes[at] != before[at - range.start]);
                if let Some((other, _)) = written.iter().find(|(_, earlier)| differs(earlier)) {
                    return Err(
                        path.error(format!("`{}` and `{}` share their bytes; give one", other.name, field.name))
                    );
                }
            }
            end = end.max(range.end);
            written.push((field, range));
        }
        let has_pointers = self.pointers.is_some();
        let is_missing = |field: &&Field| {
            let range = field_range(field, size);
            given.entry(&field.name).is_none()
                && !is_padding(field)
                && (Census::of(&field.ty, Members::First).numbers > 0 || has_pointers && field.ty.holds_pointer())
                && written.iter().all(|(_, other)| overlap(other, &range).is_empty())
        };
        ty.fields().iter().find(is_missing).map_or(Ok(()), |field| Err(missing_field(ty, field, path)))
    }

    /// Sets each field that `columns` names, in every struct of an array.
    fn columns(
        &mut self,
        ty: &DataType,
        columns: &Given,
        (first_item, bytes): (u64, &mut [u8]),
        path: Path,
    ) -> Result<()> {
        let items = Items::or_single(ty);
        if items.ty.fields().is_empty() {
            return Err(path.error(format!("{} is not a struct", items.ty.name)));
        }
        if is_open_ended(ty) && Items::of(ty).is_none() {
            return Err(path.error(format!("{} ends in an array, so give its fields by themselves", ty.name)));
        }
        check_field_names(items.ty, columns, path)?;
        for field in items.ty.fields().iter().filter(|field| field.ty.size > 0) {
            let Some(given) = columns.entry(&field.name) else { continue };
            let (column_type, path) = (DataType::buffer_of(field.ty.clone()), path.key(&field.name));
            let size = field.ty.size as usize;
            let mut column = vec![0; size * items.count(bytes.len())];
            let contents = Description { first_item, ..Description::of_column(&column_type, given, path)? };
            self.described(&column_type, &contents, &mut column, path)?;
            for (index, value) in column.chunks_exact(size).enumerate() {
                bytes[index * items.stride + field.offset as usize..][..size].copy_from_slice(value);
            }
        }
        Ok(())
    }

    /// Gives every number, or every item, the one value.
    fn repeat(&mut self, ty: &DataType, given: &Given, bytes: &mut [u8], path: Path) -> Result<()> {
        match (given.number(), Items::of(ty)) {
            (Some(number), _) => self.number_everywhere(ty, number, bytes, path),
            // Each pointer gets a buffer of its own.
            (None, Some(items)) if items.ty.holds_pointer() => (0..items.count(bytes.len()))
                .try_for_each(|at| self.value(items.ty, given, &mut bytes[items.range(at)], path.index(at))),
            (None, Some(items)) if items.count(bytes.len()) > 0 => {
                self.value(items.ty, given, &mut bytes[items.range(0)], path)?;
                (1..items.count(bytes.len())).for_each(|at| bytes.copy_within(items.range(0), at * items.stride));
                Ok(())
            }
            (None, _) => Err(given.unexpected("a number", path)),
        }
    }

    fn number_everywhere(&self, ty: &DataType, number: Number, bytes: &mut [u8], path: Path) -> Result<()> {
        for_each_run(ty, 0..bytes.len(), Members::First, &mut |run| {
            let mut places = bytes[run.range()].chunks_exact_mut(run.slot.size());
            let Some(first) = places.next() else { return Ok(()) };
            self.number(run.slot, number, first, path)?;
            places.for_each(|place| place.copy_from_slice(first));
            Ok(())
        })
    }

    fn number(&self, slot: Slot, number: Number, place: &mut [u8], path: Path) -> Result<()> {
        if slot.is_bool && !matches!(number.to_integer(), Some(0 | 1)) {
            return Err(path.error(format!("{number} is not of type bool, which is true or false")));
        }
        slot.scalar.check(number).map_err(|reason| path.error(reason))?;
        slot.scalar.write_wrapping(number, place);
        let is_large = slot.scalar.is_float() && (LARGEST_HALF..f64::INFINITY).contains(&number.to_float().abs());
        if is_large && !self.may_overflow && slot.read(place).to_float().is_infinite() {
            return Err(path.error(format!("{:e} is too large for a {}", number.to_float(), slot.scalar.name())));
        }
        Ok(())
    }
}

/// Whether its name says that it only takes up room, as `_pad0` does.
fn is_padding(field: &Field) -> bool {
    let word = field.name.trim_matches(|letter: char| letter == '_' || letter.is_ascii_digit());
    ["pad", "padding", "reserved", "unused"].iter().any(|known| word.eq_ignore_ascii_case(known))
}
