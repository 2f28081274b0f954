//! Conversions between types, of scalars and of vectors.

use super::Generator;
use super::assembler::{Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{Form, Parts};
use crate::wasm::graph::ValueId;
use clscope_compiler::ir::{BinaryOp, Conversion, Conversion::*, Type};

impl Generator<'_> {
    /// A scalar's bits as an `i64`, as the interpreter keeps them.
    pub(super) fn bits_of(&mut self, x: Operand, ty: Type) -> Operand {
        if Form::scalar(ty).is_wide() {
            return self.reinterpret(x, ty, Type::I64);
        }
        let word = self.reinterpret(x, ty, Type::I32);
        self.extend(word, false)
    }

    /// The reverse of [`Self::bits_of`].
    pub(super) fn with_bits(&mut self, bits: Operand, ty: Type) -> Operand {
        if Form::scalar(ty).is_wide() {
            return self.reinterpret(bits, Type::I64, ty);
        }
        let word = if let Long(number) = bits { Int(number as i32) } else { self.code.make(Kind::I32, WRAP, &[bits]) };
        self.reinterpret(word, Type::I32, ty)
    }

    pub(super) fn reinterpret(&mut self, x: Operand, from: Type, to: Type) -> Operand {
        let kind = Form::scalar(to).kind();
        if kind == Form::scalar(from).kind() { x } else { self.code.make(kind, I32_REINTERPRET + kind.rank(), &[x]) }
    }

    /// Changes an integer's width. The result of a vector must be one vector.
    pub(super) fn resize(&mut self, x: Operand, from: Form, to: Form, is_signed: bool) -> Operand {
        let x = if is_signed { self.signed(from, x) } else { x };
        let x = match (from.kind(), to.kind()) {
            (Kind::I32, Kind::I64) => self.extend(x, is_signed),
            (Kind::I64, Kind::I32) => self.code.make(Kind::I32, WRAP, &[x]),
            _ => x,
        };
        self.trimmed(to, x)
    }

    /// Brings an integer of 32 bits into the range of a narrower type.
    pub(super) fn saturate(&mut self, x: Operand, form: Form, is_signed: bool) -> Operand {
        if form.ty.bits() >= 32 {
            return x;
        }
        let most = form.ty.mask() >> u32::from(is_signed);
        let bounds: &[_] =
            if is_signed { &[(BinaryOp::SMin, most), (BinaryOp::SMax, !most)] } else { &[(BinaryOp::UMin, most)] };
        let bounded = bounds.iter().fold(x, |x, &(op, bound)| {
            let bound = self.constant(Form { ty: Type::I32, ..form }, bound);
            self.extreme(op, form, x, bound)
        });
        self.trimmed(form, bounded)
    }

    pub(super) fn convert_vector(&mut self, conversion: Conversion, value: ValueId, result: Form) -> Option<Parts> {
        let form = Form { is_vector: true, ..self.form(value) };
        let is_signed = matches!(conversion, SignExtend | SignedToFloat | FloatToSigned);
        Some(match (conversion, form.ty, result.ty) {
            (Truncate | ZeroExtend | SignExtend, ..)
            | (SignedToFloat | UnsignedToFloat, Type::I8 | Type::I16 | Type::I32, _) => {
                let words = self.low_words(value);
                let words = match form.ty {
                    Type::Bool if !is_signed => self.trimmed(form, words),
                    _ if is_signed => self.signed(form, words),
                    _ => words,
                };
                // Converting an unsigned lane takes several instructions, and a narrower one is as good as signed.
                let unsigned = Opcode::from(!is_signed && form.ty == Type::I32);
                match result.ty {
                    Type::F32 => [self.code.make(Kind::V128, F32X4_CONVERT_S + unsigned, &[words]); 2],
                    Type::F64 => self.doubles_of(F64X2_CONVERT_LOW_S + unsigned, words),
                    Type::I64 => self.widen(words, is_signed),
                    _ => [self.trimmed(result, words); 2],
                }
            }
            (FloatToSigned | FloatToUnsigned, Type::F32, Type::I8 | Type::I16 | Type::I32) => {
                let floats = self.vector(value)[0];
                let integers = self.code.make(Kind::V128, I32X4_TRUNC_SAT_S + Opcode::from(!is_signed), &[floats]);
                [self.saturate(integers, result, is_signed); 2]
            }
            (FloatToSigned | FloatToUnsigned, Type::F64, Type::I8 | Type::I16 | Type::I32) => {
                let opcode = I32X4_TRUNC_SAT_F64_S + Opcode::from(!is_signed);
                let pairs = self.vector(value).map(|pair| self.code.make(Kind::V128, opcode, &[pair]));
                let integers = self.code.shuffle(pairs, [0, 1, 4, 5]);
                [self.saturate(integers, result, is_signed); 2]
            }
            (FloatResize, Type::F32, Type::F64) => self.promoted(value),
            (FloatResize, Type::F64, Type::F32) => {
                let doubles = self.vector(value);
                self.floats_of(doubles)
            }
            _ => return None,
        })
    }

    /// A `float` as a vector of doubles.
    pub(super) fn promoted(&mut self, value: ValueId) -> Parts {
        let floats = self.vector(value)[0];
        self.doubles_of(F64X2_PROMOTE, floats)
    }

    /// `opcode` converts the first two lanes.
    pub(super) fn doubles_of(&mut self, opcode: Opcode, words: Operand) -> Parts {
        [words, self.code.shuffle([words; 2], [2, 3, 2, 3])].map(|pair| self.code.make(Kind::V128, opcode, &[pair]))
    }

    pub(super) fn floats_of(&mut self, doubles: Parts) -> Parts {
        let pairs = doubles.map(|pair| self.code.make(Kind::V128, F32X4_DEMOTE, &[pair]));
        [self.code.shuffle(pairs, [0, 1, 4, 5]); 2]
    }
}
