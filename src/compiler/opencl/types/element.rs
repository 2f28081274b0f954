//! C's arithmetic rules on the elements of scalars and vectors.

use crate::builtins::Element;

/// The element and lanes of a name such as `uint` or `float4`.
pub fn numeric_type_named(name: &str) -> Option<(Element, u8)> {
    let stem = name.trim_end_matches(|character: char| character.is_ascii_digit());
    let lanes = match &name[stem.len()..] {
        "" => 1,
        digits @ ("2" | "3" | "4" | "8" | "16") => digits.parse().ok()?,
        _ => return None,
    };
    Element::NUMBERS.into_iter().find(|element| element.name() == stem).map(|element| (element, lanes))
}

pub trait Arithmetic: Copy {
    /// A number or a `bool`.
    fn is_arithmetic(self) -> bool;
    fn width(self) -> u32;
    /// Orders the arithmetic types so that the usual arithmetic conversions pick the greater.
    fn rank(self) -> u32;
    /// The integer promotion.
    fn promoted(self) -> Self;
    /// The signed integer of the same width, which a vector comparison gives.
    fn signed(self) -> Self;
    /// The value of an integer's bits.
    fn integer_value(self, bits: u64) -> i128;
}

impl Arithmetic for Element {
    fn is_arithmetic(self) -> bool {
        !matches!(self, Element::Void | Element::Sampler | Element::Event | Element::Image(..))
    }

    fn width(self) -> u32 {
        self.ir_type().map_or(0, |ty| ty.bits())
    }

    fn rank(self) -> u32 {
        if self.is_float() { 256 + self.width() } else { 2 * self.width() + u32::from(!self.is_signed_integer()) }
    }

    fn promoted(self) -> Self {
        if self.rank() < Element::Int.rank() { Element::Int } else { self }
    }

    fn signed(self) -> Self {
        Element::integer(self.width().max(8), true)
    }

    fn integer_value(self, bits: u64) -> i128 {
        match self.ir_type() {
            Some(ty) if self.is_signed_integer() => ty.sign_extend(bits).into(),
            _ => bits.into(),
        }
    }
}
