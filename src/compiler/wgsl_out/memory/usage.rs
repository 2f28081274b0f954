//! Finds how each root is accessed, and chooses the WGSL type of its elements.
//!
//! An array of `u32` could hold anything. `f32`, `i32` and vectors are chosen where they save conversions or loads, and
//! `atomic` where work-items may touch the same word.

use super::points_to::{Analysis, Pointer};
use crate::ir::*;
use crate::wgsl_out::objects::Origin;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scalar {
    #[default]
    U32,
    I32,
    F32,
}

/// The element type of a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Representation {
    pub scalar: Scalar,
    /// 1, 2 or 4.
    pub lanes: u32,
    pub atomic: bool,
}

/// A summary of all accesses to one root.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub accessed: bool,
    pub written: bool,
    floats: bool,
    integers: bool,
    /// The root has atomic updates, stores to part of a word, or volatile accesses.
    needs_atomics: bool,
    /// The root has an atomic minimum or maximum of signed integers, which needs elements of that sign.
    signed_extrema: bool,
    unsigned_extrema: bool,
    /// Whether vectors of two words, and of four, would suit as elements.
    vectors: [VectorUsage; 2],
}

#[derive(Clone, Copy, Debug, Default)]
struct VectorUsage {
    /// Some access covers a whole element, or a later lane of one, which the driver can fetch with the first.
    helps: bool,
    /// Some access falls at an unknown place in an element, or stores to part of one. WGSL lets a store to a lane write
    /// the whole vector, which would race with the neighbours.
    ruled_out: bool,
}

impl Scalar {
    pub fn ir_type(self) -> Type {
        if self == Scalar::F32 { Type::F32 } else { Type::I32 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Scalar::U32 => "u32",
            Scalar::I32 => "i32",
            Scalar::F32 => "f32",
        }
    }
}

impl Representation {
    pub const ATOMIC_WORD: Self = Self { scalar: Scalar::U32, lanes: 1, atomic: true };

    pub fn bytes(self) -> u32 {
        self.lanes * 4
    }
}

/// Gives the usage of each global.
pub fn of(module: &Module, analysis: &Analysis) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); module.globals.len()];
    for (function, pointers) in module.functions.iter().zip(&analysis.functions) {
        function.body.visit(&mut |instruction| {
            let mut record = |operand: usize, note: &dyn Fn(&mut Usage, &Pointer)| {
                let pointer = pointers.get(function, instruction.operands[operand]);
                pointer.roots.iter().for_each(|root| note(&mut usage[root.index()], &pointer));
            };
            match instruction.op {
                Op::Load(access) | Op::Store(access) => {
                    let writes = matches!(instruction.op, Op::Store(_));
                    let lanes = if writes { &instruction.operands[1..] } else { &instruction.results[..] };
                    let ty = function.ty(lanes[0]);
                    record(0, &|usage, pointer| {
                        usage.access(
                            pointer,
                            ty.bytes(module.pointer_bytes) * lanes.len() as u32,
                            access.align,
                            writes,
                        );
                        usage.holds(ty);
                        usage.needs_atomics |= access.volatile;
                    });
                }
                Op::Zero { bytes, align } => record(0, &|usage, pointer| usage.access(pointer, bytes, align, true)),
                Op::Copy { bytes, align } => {
                    record(0, &|usage, pointer| usage.access(pointer, bytes, align, true));
                    record(1, &|usage, pointer| usage.access(pointer, bytes, align, false));
                }
                Op::Atomic(op, _) => record(0, &|usage, pointer| usage.atomic(pointer, op)),
                _ => {}
            }
        });
    }
    usage
}

impl Usage {
    fn access(&mut self, pointer: &Pointer, bytes: u32, align: u32, writes: bool) {
        self.accessed = true;
        self.written |= writes;
        let starts_word = pointer.shape.remainder(4).map_or(align >= 4, |remainder| remainder == 0);
        self.needs_atomics |= writes && !(starts_word && bytes.is_multiple_of(4));
        // Real kernels cast to vectors that are not aligned, so only what the offset's shape proves counts here.
        for (vector, size) in self.vectors.iter_mut().zip([8, 16]) {
            let remainder = pointer.shape.remainder(size);
            let starts_element = remainder == Some(0);
            let is_later_lane = pointer.shape.scale != 0 && remainder >= Some(size / 2);
            let stores_part = writes && !(starts_element && bytes.is_multiple_of(size));
            vector.helps |= (starts_element && bytes > size / 2) || is_later_lane;
            vector.ruled_out |= remainder.is_none() || stores_part;
        }
    }

    fn holds(&mut self, ty: Type) {
        self.floats |= ty == Type::F32;
        self.integers |= ty != Type::F32;
    }

    fn atomic(&mut self, pointer: &Pointer, op: AtomicOp) {
        // A narrower atomic works on the word that holds it.
        self.access(pointer, 4, 4, op != AtomicOp::Load);
        self.holds(Type::I32);
        self.needs_atomics = true;
        self.signed_extrema |= matches!(op, AtomicOp::Update(BinaryOp::SMin | BinaryOp::SMax));
        self.unsigned_extrema |= matches!(op, AtomicOp::Update(BinaryOp::UMin | BinaryOp::UMax));
    }

    pub fn representation(&self, global: &Global, origin: &Origin, declared_signed: bool) -> Representation {
        let is_private = global.space == AddressSpace::Private;
        let atomic =
            self.needs_atomics && self.written && matches!(global.space, AddressSpace::Global | AddressSpace::Local);
        // An initialiser can be written as floats only if WGSL has a literal for each word.
        let words = global.initializer.iter().flat_map(|bytes| bytes.as_chunks::<4>().0);
        let has_literals = words.map(|&word| f32::from_le_bytes(word)).all(|it| it.is_normal() || it.to_bits() == 0);
        let scalar = if self.floats && !self.integers && !atomic && has_literals {
            Scalar::F32
        } else if (self.signed_extrema || declared_signed) && !self.unsigned_extrema {
            Scalar::I32
        } else {
            Scalar::U32
        };
        let fits = |size: u32| global.size.is_multiple_of(size);
        let suits = |vector: VectorUsage, size| vector.helps && !vector.ruled_out && fits(size);
        let lanes = match origin {
            // Arrays among the uniforms need a stride of 16 bytes.
            Origin::Uniform(_) => global.size.div_ceil(4).next_power_of_two().min(4),
            Origin::Declared if global.space != AddressSpace::Local => 1,
            _ if is_private || atomic => 1,
            _ if suits(self.vectors[1], 16) => 4,
            _ if suits(self.vectors[0], 8) => 2,
            _ => 1,
        };
        Representation { scalar, lanes, atomic }
    }
}
