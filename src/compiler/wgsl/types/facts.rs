//! A type's memory layout, and the kinds of part that decide where it may be used.

use super::{Count, Scalar, Type, Types, round_up};
use crate::wgsl::limits::MAX_ARRAY_COUNT;

/// What is known of a type from its parts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    /// In bytes. An array whose count is not fixed counts one element, as WebGPU's minimum binding size does.
    pub size: u32,
    pub align: u32,
    /// How deeply composites nest in it.
    pub depth: u32,
    /// The constants below, for it and all its parts.
    pub(super) holds: u16,
}

impl Facts {
    pub const BOOL: u16 = 1;
    pub const ATOMIC: u16 = 2;
    pub const RUNTIME_SIZED: u16 = 4;
    pub const OVERRIDE_SIZED: u16 = 8;
    pub const ABSTRACT: u16 = 16;
    pub const F16: u16 = 32;
    pub const ARRAY: u16 = 64;
    pub const BUFFER: u16 = 128;
    /// A texture, a sampler, or a binding array.
    pub const HANDLE: u16 = 256;
    /// A pointer, a reference, or no value at all.
    pub const UNSTORABLE: u16 = 512;
    /// `atomic<vec2<u32>>`.
    pub const WIDE_ATOMIC: u16 = 1024;
    /// An array that is too long for any address space but storage.
    pub const LONG_ARRAY: u16 = 2048;
    /// An array or struct that is not laid out in steps of 16 bytes, as uniform buffers once had to be.
    pub const TIGHT_LAYOUT: u16 = 4096;

    /// What no array or struct can hold. A struct's last member may be a runtime-sized array all the same.
    pub const NOT_A_PART: u16 =
        Self::RUNTIME_SIZED | Self::OVERRIDE_SIZED | Self::HANDLE | Self::UNSTORABLE | Self::BUFFER;
    /// What no value can hold.
    pub const NOT_A_VALUE: u16 = Self::NOT_A_PART | Self::ATOMIC;
}

impl Types {
    /// A size that does not fit is `u32::MAX`, which the checker refuses.
    pub(super) fn facts_of(&self, ty: Type) -> Facts {
        let opaque = |holds| Facts { size: 0, align: 1, depth: 0, holds };
        let sized = |count| match count {
            Count::Fixed(count) => (count, 0),
            Count::Runtime => (1, Facts::RUNTIME_SIZED),
            _ => (1, Facts::OVERRIDE_SIZED),
        };
        match ty {
            Type::Error => opaque(0),
            Type::Void | Type::Pointer(_) | Type::Reference(_) => opaque(Facts::UNSTORABLE),
            Type::Sampler { .. } | Type::Texture(_) | Type::BindingArray(..) => opaque(Facts::HANDLE),
            Type::Scalar(scalar) => {
                let holds = match scalar {
                    Scalar::Bool => Facts::BOOL,
                    Scalar::F16 => Facts::F16,
                    _ if scalar.is_abstract() => Facts::ABSTRACT,
                    _ => 0,
                };
                Facts { size: scalar.bytes(), align: scalar.bytes(), depth: 0, holds }
            }
            Type::Vector(scalar, size) => {
                let size = scalar.bytes() * u32::from(size);
                Facts { size, align: size.next_power_of_two(), depth: 1, ..self.facts(scalar.id()) }
            }
            Type::Matrix { scalar, columns, rows } => {
                let column = self.facts(scalar.vector(rows));
                Facts { size: column.align * u32::from(columns), depth: 2, ..column }
            }
            Type::Atomic(inner) => {
                let wide = if self.facts(inner).depth > 0 { Facts::WIDE_ATOMIC } else { 0 };
                Facts { depth: 0, holds: Facts::ATOMIC | wide, ..self.facts(inner) }
            }
            Type::Array(element, count) => {
                let (facts, (count, holds)) = (self.facts(element), sized(count));
                let holds =
                    facts.holds | holds | Facts::ARRAY | if count > MAX_ARRAY_COUNT { Facts::LONG_ARRAY } else { 0 };
                let holds = holds | if self.stride(element).is_multiple_of(16) { 0 } else { Facts::TIGHT_LAYOUT };
                Facts {
                    size: self.stride(element).saturating_mul(count),
                    align: facts.align,
                    depth: facts.depth + 1,
                    holds,
                }
            }
            Type::Buffer(count) => {
                let (size, holds) = sized(count);
                Facts { size: if holds == 0 { size } else { 4 }, align: 16, depth: 0, holds: holds | Facts::BUFFER }
            }
            Type::Struct(index) => {
                let (mut whole, mut padded_end) = (opaque(0), 0);
                for member in &self.structs[index as usize].members {
                    let mut facts = self.facts(member.ty);
                    let step = if matches!(self[member.ty], Type::Array(..) | Type::Struct(_)) { 16 } else { 1 };
                    if member.offset % step != 0 || member.offset < padded_end {
                        facts.holds |= Facts::TIGHT_LAYOUT;
                    }
                    padded_end = member.offset.saturating_add(round_up(facts.size, step));
                    whole = Facts {
                        size: member.offset.saturating_add(member.size),
                        align: whole.align.max(member.align),
                        depth: whole.depth.max(facts.depth + 1),
                        holds: whole.holds | facts.holds,
                    };
                }
                Facts { size: round_up(whole.size, whole.align), ..whole }
            }
        }
    }
}
