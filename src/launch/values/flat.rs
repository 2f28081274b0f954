//! Numbers that come in one list, for a type that has vectors, matrices or structs.
//!
//! They are the type's numbers in order, without padding. A host program often has the padding in its array too, as four
//! numbers for each `float3`. That is taken when the count allows only it, and a count that allows both is refused.

use super::layout::{Census, Items, Members};
use crate::cl::{Number, Result, Scalar};
use crate::launch::given::{Attachment, Given, Path};

#[derive(Clone, Copy)]
pub(crate) enum Flat<'a> {
    Listed(&'a [Given]),
    Typed(Scalar, &'a [u8]),
}

impl<'a> Flat<'a> {
    /// `None` for plain bytes, an object, and a list that starts with anything but a number. Null pointers are passed over.
    pub fn of(given: &'a Given) -> Option<Self> {
        match given {
            Given::Attached(Attachment { element, bytes }) => Some(Flat::Typed((*element)?, bytes)),
            Given::List(items) => match items.iter().find(|item| !matches!(item, Given::Null)) {
                Some(Given::List(_) | Given::Object(_) | Given::Attached(_)) => None,
                None if !items.is_empty() => None,
                _ => Some(Flat::Listed(items)),
            },
            Given::Object(_) => None,
            _ => Some(Flat::Listed(std::slice::from_ref(given))),
        }
    }

    pub fn len(self) -> usize {
        match self {
            Flat::Listed(items) => items.len(),
            Flat::Typed(scalar, bytes) => bytes.len() / scalar.size(),
        }
    }

    /// `path` is that of the number.
    pub fn number(self, index: usize, path: Path) -> Result<Number> {
        match self {
            Flat::Listed(items) => items[index].to_number(path),
            Flat::Typed(scalar, bytes) => {
                Ok(scalar.decode(&bytes[index * scalar.size()..]).next().expect("the index is below the length"))
            }
        }
    }
}

/// How a count of numbers divides among items.
pub(super) struct Division {
    pub items: u64,
    /// Whether the numbers include the padding, and so lie as they will in memory.
    pub is_padded: bool,
}

/// Numbers to divide, and what else is known of them.
pub(super) struct Counted<'a> {
    pub numbers: u64,
    /// The type of the typed array that holds them.
    pub element: Option<Scalar>,
    /// As NumPy gives it.
    pub shape: Option<&'a [u64]>,
    /// How many items there must be.
    pub length: Option<u64>,
}

impl Counted<'_> {
    pub fn divide(&self, items: Items, path: Path) -> Result<Division> {
        let (name, census) = (&items.ty.name, Census::of(items.ty, Members::First));
        let packed = census.numbers;
        if packed == 0 {
            return Err(path.error(format!("{name} has no numbers to set; give its bytes, or a type as `buffer`")));
        }
        let padded = census.slot.filter(|slot| items.stride.is_multiple_of(slot.size()));
        let padded = padded.map_or(packed, |slot| (items.stride / slot.size()) as u64);
        let widths = match self.width_by_shape([packed, padded], name, path)? {
            Some(width) => [width; 2],
            None if self.may_be_bits(census) => {
                return Err(path.error(format!(
                    "a typed array could hold the numbers of each {name}, or its bytes; for bytes give the array's \
                     `buffer`, and for numbers a `shape` that ends in {packed}"
                )));
            }
            None => [packed, padded],
        };
        let fits = |width: u64| match self.length {
            Some(length) => length.checked_mul(width) == Some(self.numbers),
            None => self.numbers.is_multiple_of(width),
        };
        let numbers = self.numbers;
        let width = match (widths.map(fits), self.length) {
            ([true, true], None) if widths[0] != widths[1] && numbers > 0 => {
                return Err(path.error(format!(
                    "{numbers} numbers could be {} of {name}, or {} with their padding; give a `length`, or a list for each",
                    numbers / packed,
                    numbers / padded
                )));
            }
            ([true, _], _) => widths[0],
            ([_, true], _) => widths[1],
            (_, Some(length)) => {
                let needed = length.saturating_mul(widths[0]);
                return Err(path.error(format!("it has {numbers} elements, and {needed} are needed")));
            }
            (_, None) => return Err(path.error(format!("it has {numbers} numbers, and each {name} takes {packed}"))),
        };
        Ok(Division { items: numbers / width, is_padded: width != packed })
    }

    /// The numbers for each item, if the last axes of the shape tell which of the two `widths` it is.
    fn width_by_shape(&self, widths: [u64; 2], name: &str, path: Path) -> Result<Option<u64>> {
        let Some(shape) = self.shape else { return Ok(None) };
        if product(shape) != self.numbers {
            return Err(path.error(format!("it has {} numbers, and its `shape` has {}", self.numbers, product(shape))));
        }
        let [_, .., last] = *shape else { return Ok(None) };
        let is_item = |width: &u64| (1..shape.len()).any(|axis| product(&shape[axis..]) == *width);
        let whole_items = last.is_multiple_of(widths[0]).then_some(widths[0]);
        match widths.into_iter().find(is_item).or(whole_items) {
            // One column, or all of one item.
            None if last == 1 || self.numbers == widths[0] => Ok(None),
            None => Err(path.error(format!("its `shape` ends in {last}, and each {name} takes {} numbers", widths[0]))),
            width => Ok(width),
        }
    }

    /// Hosts keep structs in a `Uint8Array`, or write floats and integers through two views of one buffer.
    fn may_be_bits(&self, census: Census) -> bool {
        let is_widened = |element: Scalar| element.size() == 1 && census.slot.is_some_and(|slot| slot.size() > 1);
        census.has_struct && self.element.is_some_and(|element| census.is_mixed || is_widened(element))
    }
}

pub(crate) fn product(shape: &[u64]) -> u64 {
    shape.iter().copied().fold(1, u64::saturating_mul)
}
