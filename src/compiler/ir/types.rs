//! The types of values.

use crate::transfer::{Decode, Encode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub enum AddressSpace {
    Private,
    Local,
    Global,
    Constant,
    Generic,
}

/// Integers have no sign: the operations do. `Bool` never goes to memory; C's `bool` is stored as an `I8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Encode, Decode)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    Pointer(AddressSpace),
}

impl Type {
    pub fn integer(bits: u32) -> Option<Type> {
        [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find(|ty| ty.bits() == bits)
    }

    /// The width of a value. A pointer counts 64 here; its size in memory is [`Type::bytes`].
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Type::Bool => 1,
            Type::I8 => 8,
            Type::I16 | Type::F16 => 16,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 | Type::Pointer(_) => 64,
        }
    }

    pub fn bytes(self, pointer_bytes: u32) -> u32 {
        if self.is_pointer() { pointer_bytes } else { self.bits().div_ceil(8) }
    }

    /// All the bits that a value of this type can have set.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline]
    pub fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        ((bits << unused) as i64) >> unused
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::F32 | Type::F64)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Type::Pointer(_))
    }

    pub fn address_space(self) -> Option<AddressSpace> {
        match self {
            Type::Pointer(space) => Some(space),
            _ => None,
        }
    }
}
