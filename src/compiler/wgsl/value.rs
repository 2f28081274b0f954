//! The values of const- and override-expressions. A value means nothing without its type.

use std::sync::Arc;

use super::types::Scalar;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An integer within its type's range, or 0 or 1 for a `bool`.
    Int(i128),
    /// Finite, and already rounded to its type.
    Float(f64),
    /// A vector's components, a matrix's columns, an array's elements or a struct's members.
    Composite(Arc<[Value]>),
    /// An array's elements, all the same, as in `array<u32, 1000>()`.
    Repeated(Arc<Value>),
}

impl Value {
    /// A composite's part. A scalar is its own every part, which is how it mixes with a vector.
    pub fn part(&self, index: usize) -> &Value {
        match self {
            Self::Composite(parts) => &parts[index],
            Self::Repeated(part) => part,
            scalar => scalar,
        }
    }

    /// 0 unless it is an integer or a `bool`.
    pub fn int(&self) -> i128 {
        if let Self::Int(value) = *self { value } else { 0 }
    }

    /// 0 unless it is a scalar.
    pub fn float(&self) -> f64 {
        if let Self::Float(value) = *self { value } else { self.int() as f64 }
    }

    /// A scalar as it is in memory.
    pub fn bits(&self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::F16 => half::f16::from_f64(self.float()).to_bits().into(),
            Scalar::F32 => (self.float() as f32).to_bits().into(),
            Scalar::F64 | Scalar::AbstractFloat => self.float().to_bits(),
            _ => self.int() as u64 & (u64::MAX >> (64 - 8 * scalar.bytes())),
        }
    }
}
