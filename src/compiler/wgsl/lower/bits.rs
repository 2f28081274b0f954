//! The built-in functions that work on bits: fields, counts, exponents and packing.

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::is_signed;
use crate::ir::BinaryOp::*;
use crate::ir::{Comparison, Conversion, Type, UnaryOp, Value, Values};
use crate::wgsl::builtin::Builtin;
use crate::wgsl::types::Scalar;

const MANTISSA_BITS: u64 = 23;
const EXPONENT_BIAS: u64 = 127;

/// What the fields of a packed `u32` hold.
#[derive(Clone, Copy)]
enum Field {
    Normalized(Scalar),
    Integer(Scalar),
    Clamped(Scalar),
    Half,
}

/// The fields' type and meaning, and whether the function packs rather than unpacks.
fn packing_of(function: Builtin) -> Option<(Type, Field, bool)> {
    let (signed, unsigned) = (Scalar::I32, Scalar::U32);
    let functions = [
        (Builtin::Pack4x8snorm, Builtin::Unpack4x8snorm, Type::I8, Field::Normalized(signed)),
        (Builtin::Pack4x8unorm, Builtin::Unpack4x8unorm, Type::I8, Field::Normalized(unsigned)),
        (Builtin::Pack2x16snorm, Builtin::Unpack2x16snorm, Type::I16, Field::Normalized(signed)),
        (Builtin::Pack2x16unorm, Builtin::Unpack2x16unorm, Type::I16, Field::Normalized(unsigned)),
        (Builtin::Pack2x16float, Builtin::Unpack2x16float, Type::F16, Field::Half),
        (Builtin::Pack4xI8, Builtin::Unpack4xI8, Type::I8, Field::Integer(signed)),
        (Builtin::Pack4xU8, Builtin::Unpack4xU8, Type::I8, Field::Integer(unsigned)),
        (Builtin::Pack4xI8Clamp, Builtin::Unpack4xI8, Type::I8, Field::Clamped(signed)),
        (Builtin::Pack4xU8Clamp, Builtin::Unpack4xU8, Type::I8, Field::Clamped(unsigned)),
    ];
    let (pack, _, ty, field) = functions.into_iter().find(|row| row.0 == function || row.1 == function)?;
    Some((ty, field, pack == function))
}

/// The greatest value of a field.
fn greatest(ty: Type, scalar: Scalar) -> u64 {
    ty.mask() >> u32::from(scalar == Scalar::I32)
}

impl Lowerer<'_, '_> {
    pub fn bit_function(&mut self, function: Builtin, scalar: Scalar, [x, y, z, w]: [Value; 4]) -> Option<Value> {
        let (ty, is_signed) = (self.builder.ty(x), is_signed(scalar));
        let top = u64::from(ty.bits() - 1);
        Some(match function {
            Builtin::CountTrailingZeros => self.builder.unary(UnaryOp::CountTrailingZeros, x),
            Builtin::CountLeadingZeros => self.builder.unary(UnaryOp::CountLeadingZeros, x),
            Builtin::CountOneBits => self.builder.unary(UnaryOp::PopCount, x),
            Builtin::ReverseBits => self.builder.unary(UnaryOp::ReverseBits, x),
            Builtin::FirstTrailingBit => {
                let (position, has_bit) = (self.builder.unary(UnaryOp::CountTrailingZeros, x), self.is_nonzero(x));
                let none = self.builder.int(ty, -1);
                self.builder.select(has_bit, position, none)
            }
            Builtin::FirstLeadingBit => {
                // In a negative number it is the first 0 that counts.
                let sign = if is_signed { self.builder.binary_constant(AShr, x, top) } else { self.builder.int(ty, 0) };
                let magnitude = self.builder.binary(Xor, x, sign);
                let (zeros, top) =
                    (self.builder.unary(UnaryOp::CountLeadingZeros, magnitude), self.builder.constant(ty, top));
                self.builder.binary(Sub, top, zeros)
            }
            Builtin::ExtractBits => {
                let (offset, unused, is_nonempty) = self.field(ty, y, z);
                let above = self.builder.binary(Sub, unused, offset);
                let raised = self.builder.binary(Shl, x, above);
                let (field, zero) =
                    (self.builder.binary(if is_signed { AShr } else { LShr }, raised, unused), self.builder.int(ty, 0));
                self.builder.select(is_nonempty, field, zero)
            }
            Builtin::InsertBits => {
                let ((offset, unused, is_nonempty), ones) = (self.field(ty, z, w), self.builder.int(ty, -1));
                let low_mask = self.builder.binary(LShr, ones, unused);
                let [mask, new] = [low_mask, y].map(|bits| self.builder.binary(Shl, bits, offset));
                let different = self.builder.binary(Xor, x, new);
                let flips = self.builder.binary(And, different, mask);
                let inserted = self.builder.binary(Xor, x, flips);
                self.builder.select(is_nonempty, inserted, x)
            }
            _ => return None,
        })
    }

    /// Clips a bit field to the width of `ty`. Gives the field's offset, the number of bits outside the field, and
    /// whether it is not empty.
    fn field(&mut self, ty: Type, offset: Value, count: Value) -> (Value, Value, Value) {
        let [offset, count] = [offset, count].map(|value| self.builder.resize(value, ty, false));
        let width = self.builder.constant(ty, ty.bits().into());
        let offset = self.builder.binary(UMin, offset, width);
        let room = self.builder.binary(Sub, width, offset);
        let count = self.builder.binary(UMin, count, room);
        (offset, self.builder.binary(Sub, width, count), self.is_nonzero(count))
    }

    pub fn packing(&mut self, function: Builtin, operands: &[Values]) -> Option<Values> {
        if let Builtin::Dot4I8Packed | Builtin::Dot4U8Packed = function {
            let unpack = if function == Builtin::Dot4I8Packed { Builtin::Unpack4xI8 } else { Builtin::Unpack4xU8 };
            let (a, b) = (self.packing(unpack, &operands[..1])?, self.packing(unpack, &operands[1..])?);
            return Some(smallvec![self.dot(&a, &b)]);
        }
        let (ty, field, packs) = packing_of(function)?;
        Some(if packs {
            let fields: Values = operands[0].iter().map(|&lane| self.pack(lane, ty, field)).collect();
            self.builder.reinterpret(&fields, Type::I32)
        } else {
            self.builder.reinterpret(&operands[0], ty).into_iter().map(|bits| self.unpack(bits, field)).collect()
        })
    }

    fn pack(&mut self, x: Value, ty: Type, field: Field) -> Value {
        let integer = match field {
            Field::Half => return self.builder.convert(Conversion::FloatResize, x, ty),
            Field::Integer(_) => x,
            Field::Clamped(Scalar::U32) => self.builder.binary_constant(UMin, x, ty.mask()),
            Field::Clamped(scalar) => {
                let raised = self.builder.binary_constant(SMax, x, !greatest(ty, scalar));
                self.builder.binary_constant(SMin, raised, greatest(ty, scalar))
            }
            Field::Normalized(scalar) => {
                let clamped = self.clamp_float(x, if scalar == Scalar::I32 { -1.0 } else { 0.0 }, 1.0);
                let scaled = self.with_float(FMul, clamped, greatest(ty, scalar) as f64);
                let halfway = self.with_float(FAdd, scaled, 0.5);
                let rounded = self.builder.unary(UnaryOp::Floor, halfway);
                self.builder.convert(Conversion::FloatToSigned, rounded, Type::I32)
            }
        };
        self.builder.resize(integer, ty, false)
    }

    fn unpack(&mut self, bits: Value, field: Field) -> Value {
        match field {
            Field::Half => self.builder.convert(Conversion::FloatResize, bits, Type::F32),
            Field::Integer(scalar) | Field::Clamped(scalar) => {
                self.builder.resize(bits, Type::I32, scalar == Scalar::I32)
            }
            Field::Normalized(scalar) => {
                let integer = self.unpack(bits, Field::Integer(scalar));
                let float = self.convert_lane(integer, scalar, Scalar::F32);
                let scaled = self.with_float(FDiv, float, greatest(self.builder.ty(bits), scalar) as f64);
                self.with_float(FMax, scaled, -1.0)
            }
        }
    }

    /// Multiplies by three powers of two, since the whole power may be out of range when the product is not.
    pub fn ldexp(&mut self, x: Value, exponent: Value) -> Value {
        let raised = self.builder.binary_constant(SMax, exponent, (3 * (EXPONENT_BIAS - 1)).wrapping_neg());
        let exponent = self.builder.binary_constant(SMin, raised, 3 * EXPONENT_BIAS);
        let third = self.builder.binary_constant(SDiv, exponent, 3);
        let rest = self.builder.binary(Sub, exponent, third);
        let half = self.builder.binary_constant(AShr, rest, 1);
        let parts = [third, half, self.builder.binary(Sub, rest, half)];
        let wide = self.builder.convert(Conversion::FloatResize, x, Type::F32);
        let product = parts.into_iter().fold(wide, |product, part| {
            let biased = self.builder.binary_constant(Add, part, EXPONENT_BIAS);
            let bits = self.builder.binary_constant(Shl, biased, MANTISSA_BITS);
            let power = self.builder.convert(Conversion::Bitcast, bits, Type::F32);
            self.builder.binary(FMul, product, power)
        });
        self.builder.convert(Conversion::FloatResize, product, self.builder.ty(x))
    }

    /// A subnormal `f32` is taken as zero, which WGSL allows.
    pub fn frexp(&mut self, x: Value) -> (Value, Value) {
        let wide = self.builder.convert(Conversion::FloatResize, x, Type::F32);
        let bits = self.builder.convert(Conversion::Bitcast, wide, Type::I32);
        let shifted = self.builder.binary_constant(LShr, bits, MANTISSA_BITS);
        let (biased, zero) = (self.builder.binary_constant(And, shifted, 0xff), self.builder.int(Type::I32, 0));
        let exponent = self.builder.binary_constant(Sub, biased, EXPONENT_BIAS - 1);
        let rest = self.builder.binary_constant(And, bits, !(0xff << MANTISSA_BITS));
        let fraction = self.builder.binary_constant(Or, rest, (EXPONENT_BIAS - 1) << MANTISSA_BITS);
        let is_zero = self.builder.compare(Comparison::Eq, biased, zero);
        let [fraction, exponent] = [fraction, exponent].map(|value| self.builder.select(is_zero, zero, value));
        let fraction = self.builder.convert(Conversion::Bitcast, fraction, Type::F32);
        (self.builder.convert(Conversion::FloatResize, fraction, self.builder.ty(x)), exponent)
    }
}
