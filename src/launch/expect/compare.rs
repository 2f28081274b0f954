//! Compares one buffer with what it should hold, number by number and in its own types.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use super::Mark;
use super::mark::Element;
use crate::cl::{Number, Result, Scalar};
use crate::compiler::kernel::DataType;
use crate::launch::Contents;
use crate::launch::given::{Attachment, Given, Path};
use crate::launch::values::*;

/// How many differences in one buffer are spelt out.
const MAX_FAILURES: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Tolerance {
    /// A number may be off by this times its magnitude, or times 1 if that is more.
    Stated(f64),
    /// Integers are exact, and floats may differ as they do when the same sum is taken in another order.
    Rounding,
    /// As `Rounding`, but for long sums that may cancel: ten times as much, of at least this magnitude.
    Reordered(f64),
}

pub(super) struct Comparison<'a> {
    contents: &'a Contents,
    name: &'a str,
    tolerance: Tolerance,
    failures: Vec<String>,
    count: usize,
    /// The buffer before the launch, if that is known.
    initial: Option<&'a [u8]>,
    /// The offsets of the first and the last wrong number.
    wrong: Option<[usize; 2]>,
    unwritten: usize,
    stray: usize,
}

/// The wrong numbers of a buffer.
pub(super) struct Misses {
    pub count: usize,
    /// How many are as they were before the launch.
    pub unwritten: usize,
    /// How many should have been.
    pub stray: usize,
    /// Such as `bodies[3].mass`.
    pub first: String,
    pub last: String,
}

/// A value within the buffer.
#[derive(Clone)]
struct Place<'a> {
    ty: &'a DataType,
    range: Range<usize>,
}

impl<'a> Place<'a> {
    fn inner(&self, ty: &'a DataType, inner: Range<usize>) -> Self {
        Self { ty, range: self.range.start + inner.start..self.range.start + inner.end }
    }

    fn item(&self, index: usize) -> Option<Self> {
        let items = Items::of(self.ty).filter(|items| index < items.count(self.range.len()))?;
        Some(self.inner(items.ty, items.range(index)))
    }

    /// The number at `index` of the flat array that a result has for a type without structs.
    fn flat_number(&self, index: usize) -> Option<(Slot, usize)> {
        if let Some((slot, lanes)) = lanes(self.ty) {
            return (index < lanes).then(|| (slot, self.range.start + index * slot.size()));
        }
        let each = Census::of(Items::of(self.ty)?.ty, Members::First).numbers as usize;
        self.item(index.checked_div(each)?)?.flat_number(index % each)
    }
}

impl<'a> Comparison<'a> {
    pub fn new(contents: &'a Contents, name: &'a str, tolerance: Tolerance) -> Self {
        Self {
            contents,
            name,
            tolerance,
            failures: Vec::new(),
            count: 0,
            initial: None,
            wrong: None,
            unwritten: 0,
            stray: 0,
        }
    }

    pub fn misses(&self) -> Option<Misses> {
        let [first, last] = self.wrong?.map(|offset| label(self.name, self.whole(), offset, &|_| false));
        Some(Misses { count: self.count, unwritten: self.unwritten, stray: self.stray, first, last })
    }

    pub fn add_to(self, mark: &mut Mark) {
        let stride = Items::of(&self.contents.ty).map(|items| items.stride);
        if let Some(index) = self.wrong.zip(stride).and_then(|([first, _], stride)| first.checked_div(stride)) {
            mark.element.get_or_insert_with(|| Element { name: self.name.to_owned(), index });
        }
        mark.failures.extend(self.failures());
    }

    pub fn failures(mut self) -> Vec<String> {
        if self.count > MAX_FAILURES {
            self.failures.push(format!("In all, {} has {} differences.", self.name, self.count));
        }
        self.failures
    }

    fn whole(&self) -> Place<'a> {
        Place { ty: &self.contents.ty, range: 0..self.contents.bytes.len() }
    }

    /// `expected` has `data`, `at` or both.
    pub fn with_expected(&mut self, expected: &Given, path: Path) -> Result<()> {
        let mut whole = self.whole();
        // As in an argument, a list for a struct of one array is for the array.
        if let [only] = whole.ty.fields()
            && Items::of(&only.ty).is_some()
            && !expected.get("data").is_some_and(Given::is_object)
        {
            whole = whole.inner(&only.ty, field_range(only, whole.range.len()));
        }
        if let Some(data) = expected.get("data") {
            self.value(&whole, data, path.key("data"))?;
        }
        let entries = expected.get("at").map_or(&[][..], Given::entries);
        let mut in_order = BTreeMap::<usize, _>::new();
        in_order.extend(entries.iter().filter_map(|(key, value)| Some((key.parse().ok()?, (key, value)))));
        let (at, has_struct) = (path.key("at"), Census::of(whole.ty, Members::First).has_struct);
        for (index, (key, value)) in in_order {
            let name = self.name;
            match (value.number().filter(|_| !has_struct), whole.item(index)) {
                (Some(number), _) => match whole.flat_number(index) {
                    Some((slot, offset)) => self.number(slot, offset, number),
                    None => self.fail(|| format!("{name}[{index}] is missing, and should be {}.", spell(number, None))),
                },
                (None, Some(item)) => self.value(&item, value, at.key(key))?,
                (None, None) if Items::of(whole.ty).is_some() => self.fail(|| format!("{name}[{index}] is missing.")),
                (None, None) => {
                    return Err(at.error(format!("{} is not an array; give its fields as `data`", whole.ty.name)));
                }
            }
        }
        Ok(())
    }

    /// `initial` is what the buffer held before the launch.
    pub fn with_reference(&mut self, right: &Contents, initial: Option<&'a [u8]>) -> Result<()> {
        self.initial = initial.filter(|initial| initial.len() == right.bytes.len());
        if right.bytes.len() == self.contents.bytes.len() && have_same_layout(&self.contents.ty, &right.ty) {
            return self.bytes(&self.whole(), &right.bytes);
        }
        let (name, own) = (self.name, &self.contents.ty.name);
        self.fail(|| format!("{name} is {own}, which is not laid out as the reference's {}.", right.ty.name));
        Ok(())
    }

    /// An object checks the fields that it names. A list checks every element.
    fn value(&mut self, place: &Place<'a>, expected: &Given, path: Path) -> Result<()> {
        let (ty, size) = (place.ty, place.range.len());
        let is_struct = !ty.fields().is_empty();
        match (expected, Flat::of(expected), Items::of(ty)) {
            (Given::Object(entries), ..) if is_struct && !entries.is_empty() => {
                check_field_names(ty, expected, path)?;
                for field in ty.fields() {
                    let Some(value) = expected.entry(&field.name) else { continue };
                    self.value(&place.inner(&field.ty, field_range(field, size)), value, path.key(&field.name))?;
                }
            }
            (Given::Object(_), _, Some(items)) if items.count(size) == 1 && !items.ty.fields().is_empty() => {
                self.value(&place.inner(items.ty, items.range(0)), expected, path)?;
            }
            (Given::Attached(Attachment { element: None, bytes }), ..) => {
                if self.has_length(place, size, bytes.len(), "bytes") {
                    self.bytes(place, bytes)?;
                }
            }
            (Given::List(values), None, Some(items)) => {
                if self.has_length(place, items.count(size), values.len(), "elements") {
                    for (index, value) in values.iter().enumerate() {
                        self.value(&place.inner(items.ty, items.range(index)), value, path.index(index))?;
                    }
                }
            }
            (Given::List(_) | Given::Attached(_), Some(flat), _) => self.flat(place, flat, path)?,
            _ if is_struct => return Err(not_a_struct(ty, expected, path)),
            (_, Some(flat), _) => {
                expected.to_number(path)?;
                self.flat(place, flat, path)?;
            }
            _ => return Err(expected.unexpected(&format!("the numbers of {}", ty.name), path)),
        }
        Ok(())
    }

    /// The numbers in order. As in an argument, they may have the padding among them.
    fn flat(&mut self, place: &Place, flat: Flat, path: Path) -> Result<()> {
        let (ty, Range { start, end }) = (place.ty, place.range.clone());
        let count = count_numbers(ty, end - start, Members::First) as usize;
        let slot = Census::of(ty, Members::First).slot;
        let is_padded = flat.len() != count && slot.is_some_and(|slot| flat.len() * slot.size() == end - start);
        if !is_padded && !self.has_length(place, count, flat.len(), "numbers") {
            return (0..flat.len()).try_for_each(|index| flat.number(index, path.index(index)).map(drop));
        }
        let mut next = 0;
        for_each_run(ty, start..end, Members::First, &mut |run| {
            let size = run.slot.size();
            let first = if is_padded { (run.offset - start) / size } else { next };
            next += run.count;
            if let Flat::Typed(scalar, bytes) = flat
                && scalar == run.slot.scalar
                && bytes[first * size..][..run.count * size] == self.contents.bytes[run.range()]
            {
                return Ok(());
            }
            for (index, offset) in (first..).zip(run.range().step_by(size)) {
                self.number(run.slot, offset, flat.number(index, path.index(index))?);
            }
            Ok(())
        })
    }

    /// `expected` is laid out as `place` is. Padding is not compared.
    fn bytes(&mut self, place: &Place, expected: &[u8]) -> Result<()> {
        if self.contents.bytes[place.range.clone()] == *expected {
            return Ok(());
        }
        if count_numbers(place.ty, expected.len(), Members::All) == 0 {
            let name = self.name;
            self.fail(|| format!("The bytes of {name} are not as expected."));
        }
        for_each_run(place.ty, place.range.clone(), Members::All, &mut |run| {
            for offset in run.range().step_by(run.slot.size()) {
                self.number(run.slot, offset, run.slot.read(&expected[offset - place.range.start..]));
            }
            Ok(())
        })
    }

    fn has_length(&mut self, place: &Place, is: usize, should: usize, what: &str) -> bool {
        if is != should {
            let (whole, name) = (self.whole(), self.name);
            let is_it = |inner: &Place| std::ptr::eq(inner.ty, place.ty) && inner.range == place.range;
            self.fail(|| {
                format!("{} has {is} {what}, and should have {should}.", label(name, whole, place.range.start, &is_it))
            });
        }
        is == should
    }

    fn number(&mut self, slot: Slot, offset: usize, expected: Number) {
        let actual = slot.read(&self.contents.bytes[offset..]);
        if !matches(slot.scalar, actual, expected, self.tolerance) {
            self.wrong.get_or_insert([offset; 2])[1] = offset;
            if let Some(before) = self.initial.map(|initial| slot.read(&initial[offset..])) {
                let is_as_before = |number| usize::from(matches(slot.scalar, number, before, Tolerance::Stated(0.0)));
                self.unwritten += is_as_before(actual);
                self.stray += is_as_before(expected);
            }
            let (whole, name) = (self.whole(), self.name);
            self.fail(|| {
                let [actual, expected] = [actual, expected].map(|number| spell(number, Some(slot)));
                format!("{} is {actual}, and should be {expected}.", label(name, whole, offset, &|_| false))
            });
        }
    }

    fn fail(&mut self, sentence: impl FnOnce() -> String) {
        self.count += 1;
        if self.count <= MAX_FAILURES {
            self.failures.push(sentence());
        }
    }
}

/// Names the number at `offset`, as `bodies[3].at[1]`, or the first value around it that `is_wanted`.
fn label(name: &str, mut place: Place, offset: usize, is_wanted: &dyn Fn(&Place) -> bool) -> String {
    let mut label = name.to_owned();
    while !is_wanted(&place) {
        let (within, size) = (offset - place.range.start, place.range.len());
        let index = Items::of(place.ty).and_then(|items| within.checked_div(items.stride));
        let field = place.ty.fields().iter().find(|field| field_range(field, size).contains(&within));
        if let Some((index, item)) = index.and_then(|index| Some((index, place.item(index)?))) {
            let _ = write!(label, "[{index}]");
            place = item;
        } else if let Some(field) = field {
            let _ = write!(label, ".{}", field.name);
            place = place.inner(&field.ty, field_range(field, size));
        } else {
            if let Some((slot, 2..)) = lanes(place.ty) {
                let _ = write!(label, "[{}]", within / slot.size());
            }
            break;
        }
    }
    label
}

fn have_same_layout(a: &DataType, b: &DataType) -> bool {
    let same_items = match (Items::of(a), Items::of(b)) {
        (Some(a), Some(b)) => (a.length, a.stride) == (b.length, b.stride) && have_same_layout(a.ty, b.ty),
        (a, b) => a.is_none() && b.is_none(),
    };
    let mut fields = a.fields().iter().zip(b.fields());
    same_items
        && lanes(a) == lanes(b)
        && a.fields().len() == b.fields().len()
        && fields.all(|(a, b)| a.offset == b.offset && have_same_layout(&a.ty, &b.ty))
}

fn matches(scalar: Scalar, actual: Number, expected: Number, tolerance: Tolerance) -> bool {
    let (is, should) = (actual.to_float(), expected.to_float());
    let rounding = match scalar {
        Scalar::Half => 2e-3,
        Scalar::Float => 1e-5,
        Scalar::Double => 1e-12,
        _ => 0.0,
    };
    let allowed = match tolerance {
        Tolerance::Stated(tolerance) => tolerance * should.abs().max(1.0),
        Tolerance::Rounding => rounding * should.abs(),
        Tolerance::Reordered(typical) => 10.0 * rounding * should.abs().max(typical),
    };
    if !should.is_finite() {
        return is == should || (is.is_nan() && should.is_nan());
    }
    // A 64-bit integer can lose digits as a float.
    if let (Number::Integer(is), Some(should)) = (actual, expected.to_integer()) {
        return is.abs_diff(should) as f64 <= allowed;
    }
    (is - should).abs() <= allowed || (scalar.is_float() && is.is_finite() && is == nearest(scalar, expected))
}

/// A `float` holds only the nearest value to 0.1, or to 1e20.
fn nearest(scalar: Scalar, number: Number) -> f64 {
    let mut bytes = [0; 8];
    scalar.write_wrapping(number, &mut bytes[..scalar.size()]);
    Slot { scalar, is_bool: false }.read(&bytes).to_float()
}

/// With the fewest digits that tell it from the other numbers of its type.
fn spell(number: Number, slot: Option<Slot>) -> String {
    let float = match (number, slot) {
        (Number::Integer(flag @ (0 | 1)), Some(Slot { is_bool: true, .. })) => return (flag == 1).to_string(),
        (Number::Float(float), _) if float.is_normal() => float,
        _ => return number.to_string(),
    };
    let is_single = slot.is_some_and(|slot| slot.scalar == Scalar::Float) && f64::from(float as f32) == float;
    // Rust would write out every zero of a very large or very small number.
    match (is_single, (1e-6..1e15).contains(&float.abs())) {
        (true, true) => (float as f32).to_string(),
        (true, false) => format!("{:e}", float as f32),
        (false, true) => float.to_string(),
        (false, false) => format!("{float:e}"),
    }
}
