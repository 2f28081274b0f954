//! Offsets in the form `index * scale + constant`.
//!
//! Keeping the scale out of the index lets `p[i]` become WGSL's `p[i]`, with no multiplication and division between. It
//! also tells where in a word or a vector an access falls.

use crate::ir::BinaryOp::{Add, LShr, Mul};
use crate::ir::{Builder, Value};
use crate::wgsl_out::words::Words;

/// What is known of an offset in bytes: it is `index * scale + constant` for some index. With a scale of 0 it is
/// constant. For `p[i].y`, where `p` points to `float4`, the scale is 16 and the constant 4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub scale: u32,
    pub constant: i32,
}

/// An offset in bytes, with the value that holds its index at run time.
#[derive(Clone, Copy)]
pub struct Offset {
    pub index: Value,
    pub shape: Shape,
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Shape {
    pub const UNKNOWN: Shape = Shape { scale: 1, constant: 0 };

    /// The shape of the sum of two offsets.
    pub fn plus(self, other: Shape) -> Shape {
        Shape { scale: gcd(self.scale, other.scale), constant: self.constant.wrapping_add(other.constant) }
    }

    /// The most precise shape that fits both.
    pub fn join(self, other: Shape) -> Shape {
        Shape { scale: gcd(gcd(self.scale, other.scale), self.constant.abs_diff(other.constant)), ..self }
    }

    /// The offset modulo a power of two, if that is known.
    pub fn remainder(self, modulus: u32) -> Option<u32> {
        self.scale.is_multiple_of(modulus).then_some(self.constant as u32 % modulus)
    }
}

impl Offset {
    pub fn plus(self, builder: &mut Builder, other: Offset) -> Offset {
        let shape = self.shape.plus(other.shape);
        let [a, b] = [self, other].map(|part| part.rescaled(builder, shape.scale));
        Offset { index: builder.op(Add, a, b), shape }
    }

    pub fn plus_bytes(self, bytes: u32) -> Offset {
        Offset { shape: self.shape.plus(Shape { scale: 0, constant: bytes as i32 }), ..self }
    }

    /// The index for a scale that divides this one.
    fn rescaled(self, builder: &mut Builder, scale: u32) -> Value {
        builder.op_with(Mul, self.index, self.shape.scale.checked_div(scale).unwrap_or(0))
    }

    /// The index that gives this offset in a more general shape.
    pub fn index_in(self, builder: &mut Builder, shape: Shape) -> Value {
        let index = self.rescaled(builder, shape.scale);
        let difference = i64::from(self.shape.constant) - i64::from(shape.constant);
        builder.op_with(Add, index, difference.checked_div(shape.scale.into()).unwrap_or(0) as u32)
    }

    pub fn bytes(self, builder: &mut Builder) -> Value {
        self.index_in(builder, Shape::UNKNOWN)
    }

    /// The index of the element of `size` bytes, a power of two, that holds this byte.
    pub fn element(self, builder: &mut Builder, size: u32) -> Value {
        if let Some(remainder) = self.shape.remainder(size) {
            return self.index_in(builder, Shape { scale: size, constant: remainder as i32 });
        }
        let unit = 1 << (self.shape.scale | self.shape.constant as u32).trailing_zeros();
        let units = self.index_in(builder, Shape { scale: unit, constant: 0 });
        builder.op_with(LShr, units, (size / unit).ilog2())
    }
}
