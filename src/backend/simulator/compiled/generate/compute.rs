//! The operations that touch no memory: on scalars if the result has a stride, on vectors where WebAssembly can, and
//! otherwise lane by lane. The rarest are left to the host.

use smallvec::SmallVec;

use super::Generator;
use super::assembler::{HOST_FUNCTION, Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{Form, INT, INTS, LONG, LONGS, Parts};
use crate::simulator::compiled::QUAD;
use crate::simulator::compiled::graph::{Action, NodeIndex, ValueId};
use crate::simulator::memory::ADDRESS_BITS;
use clscope_compiler::ir::{BinaryOp, Comparison, Conversion, Conversion::*, NativeOp, Op, Type, UnaryOp, eval};

const DOUBLES: Form = Form { ty: Type::F64, is_vector: true };

/// Whether an operation takes only a few quick instructions.
pub fn is_cheap(op: &Op, types: [Type; 2]) -> bool {
    let is_quick = match op {
        Op::Binary(op) => {
            !op.divides_integers() && !matches!(op, BinaryOp::SMulHigh | BinaryOp::UMulHigh | BinaryOp::FDiv)
        }
        Op::Unary(op) => matches!(op, UnaryOp::Not | UnaryOp::FNeg | UnaryOp::FAbs),
        Op::Convert(conversion) => *conversion != IntegerToPointer,
        _ => matches!(op, Op::Compare(_) | Op::Select | Op::Offset { .. } | Op::WorkItem(..)),
    };
    is_quick && !types.contains(&Type::F16)
}

/// Some of a GPU's own instructions are exact on the simulator.
fn plainest(op: &Op) -> &Op {
    match op {
        Op::Native(NativeOp::Sqrt) => &Op::Unary(UnaryOp::Sqrt),
        Op::Native(NativeOp::Divide) => &Op::Binary(BinaryOp::FDiv),
        _ => op,
    }
}

impl Generator<'_> {
    /// The result of a node whose action is `Compute`, in its own form.
    pub(super) fn compute(&mut self, index: NodeIndex) -> Parts {
        let node = &self.graph.nodes[index];
        let Action::Compute(op) = &node.action else { unreachable!("only an operation is computed") };
        let (op, types) = (plainest(op), self.graph.types(node));
        let on_lane = |this: &mut Self, lane| {
            let operands: SmallVec<[Operand; 4]> = node.operands.iter().map(|&it| this.lane(it, lane)).collect();
            this.on_scalars(op, types, &operands).unwrap_or_else(|| this.ask_host(index, types, &operands))
        };
        if !self.form(node.results[0]).is_vector {
            return [on_lane(self, 0); 2];
        }
        self.on_vectors(op, types, &node.operands).unwrap_or_else(|| {
            let lanes: Vec<Operand> = (0..QUAD).map(|lane| on_lane(self, lane)).collect();
            self.assemble(&lanes, types[1])
        })
    }

    fn ask_host(&mut self, index: NodeIndex, [ty, result_type]: [Type; 2], operands: &[Operand]) -> Operand {
        let bits = [operands[0], operands[operands.len() - 1]].map(|x| {
            let integer = if Form::scalar(ty).is_wide() { Type::I64 } else { Type::I32 };
            let x = self.reinterpret(x, ty, integer);
            if integer == Type::I64 { x } else { self.extend(x, false) }
        });
        self.code.apply(CALL, &[Int(index as i32), Int(0), Int(0), bits[0], bits[1]]);
        self.code.byte(HOST_FUNCTION as u8);
        let result = self.code.pop(Kind::I64);
        if Form::scalar(result_type).is_wide() {
            return self.reinterpret(result, Type::I64, result_type);
        }
        let word = self.code.make(Kind::I32, WRAP, &[result]);
        self.reinterpret(word, Type::I32, result_type)
    }

    fn reinterpret(&mut self, x: Operand, from: Type, to: Type) -> Operand {
        let kind = Form::scalar(to).kind();
        if kind == Form::scalar(from).kind() { x } else { self.code.make(kind, I32_REINTERPRET + kind.rank(), &[x]) }
    }

    fn on_scalars(&mut self, op: &Op, [ty, result_type]: [Type; 2], operands: &[Operand]) -> Option<Operand> {
        let (form, result) = (Form::scalar(ty), Form::scalar(result_type));
        Some(match (op, operands) {
            (&Op::WorkItem(query, axis), _) => {
                let answer = self.query(query, axis, INT);
                if result.is_wide() { self.extend(answer, false) } else { answer }
            }
            (Op::Select, &[condition, a, b]) => self.emit(SELECT, form, &[a, b, condition]),
            (Op::Convert(Bitcast | AddressSpace), &[x]) => self.reinterpret(x, ty, result_type),
            _ if ty == Type::F16 || result_type == Type::F16 => return None,
            (&Op::Unary(op), &[x]) => self.unary(op, form, x)?,
            (&Op::Binary(op), &[a, b]) => self.binary(op, form, a, b)?,
            (&Op::Compare(comparison), &[a, b]) => self.compare(comparison, form, a, b),
            (&Op::Offset { stride }, &[pointer, index]) => {
                let index = if form.is_wide() { index } else { self.extend(index, true) };
                let bytes = self.offset_bytes(LONG, index, ty, stride);
                self.moved(LONG, pointer, bytes)
            }
            (Op::PointerDifference, &[a, b]) => {
                let difference = self.emit(SUB, LONG, &[a, b]);
                let raised = self.shift(SHL, LONG, difference, 64 - ADDRESS_BITS);
                let bytes = self.shift(SHR_S, LONG, raised, 64 - ADDRESS_BITS);
                self.resize(bytes, LONG, result, false)
            }
            (Op::Convert(PointerToInteger), &[x]) => {
                let address = self.with_constant(AND, LONG, x, self.target.address_mask);
                self.resize(address, LONG, result, false)
            }
            (&Op::Convert(conversion @ (Truncate | ZeroExtend | SignExtend)), &[x]) => {
                self.resize(x, form, result, conversion == SignExtend)
            }
            (&Op::Convert(conversion @ (SignedToFloat | UnsignedToFloat)), &[x]) => {
                let x = if conversion == SignedToFloat { self.signed(form, x) } else { x };
                let variant = Opcode::from(conversion == UnsignedToFloat) + 2 * Opcode::from(form.is_wide());
                let opcode = if result.is_wide() { F64_CONVERT_I32_S } else { F32_CONVERT_I32_S };
                self.code.make(result.kind(), opcode + variant, &[x])
            }
            (&Op::Convert(conversion @ (FloatToSigned | FloatToUnsigned)), &[x]) => {
                let widths = 2 * Opcode::from(form.is_wide()) + 4 * Opcode::from(result.is_wide());
                let opcode = I32_TRUNC_SAT_F32_S + Opcode::from(conversion == FloatToUnsigned) + widths;
                let integer = self.code.make(result.kind(), opcode, &[x]);
                self.saturate(integer, result, conversion == FloatToSigned)
            }
            (Op::Convert(FloatResize), &[x]) if ty != result_type => {
                self.code.make(result.kind(), if result.is_wide() { PROMOTE } else { DEMOTE }, &[x])
            }
            _ => return None,
        })
    }

    /// Changes an integer's width. The result of a vector must be one vector.
    fn resize(&mut self, x: Operand, from: Form, to: Form, is_signed: bool) -> Operand {
        let x = if is_signed { self.signed(from, x) } else { x };
        let x = match (from.kind(), to.kind()) {
            (Kind::I32, Kind::I64) => self.extend(x, is_signed),
            (Kind::I64, Kind::I32) => self.code.make(Kind::I32, WRAP, &[x]),
            _ => x,
        };
        self.trimmed(to, x)
    }

    /// Brings an integer of 32 bits into the range of a narrower type.
    fn saturate(&mut self, x: Operand, form: Form, is_signed: bool) -> Operand {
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

    fn on_vectors(&mut self, op: &Op, [ty, result_type]: [Type; 2], operands: &[ValueId]) -> Option<Parts> {
        let (form, result) = (Form { ty, is_vector: true }, Form { ty: result_type, is_vector: true });
        match (op, operands) {
            (&Op::WorkItem(query, axis), _) => {
                let answers = self.query(query, axis, INTS);
                Some(if result.is_wide() { self.widen(answers, false) } else { [answers; 2] })
            }
            (Op::Select, &[condition, a, b]) => {
                let [condition, a, b] = [condition, a, b].map(|value| self.vector(value));
                let masks = self.widen_mask(condition[0], form);
                Some(self.each(form, &mut |this, at| this.emit(SELECT, form, &[a[at], b[at], masks[at]])))
            }
            (Op::Convert(Bitcast | AddressSpace), &[x]) => Some(self.vector(x)),
            _ if ty == Type::F16 || result_type == Type::F16 => None,
            (&Op::Unary(op), &[x]) => {
                let x = self.vector(x);
                self.try_each(form, &mut |this, at| this.unary(op, form, x[at]))
            }
            (&Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)), &[x, count]) => {
                let count = self.graph.values[count].is_uniform().then(|| self.parts(count)[0])?;
                let (x, count) = (self.vector(x), self.resize(count, Form::scalar(ty), INT, false));
                self.try_each(form, &mut |this, at| this.binary(op, form, x[at], count))
            }
            (&Op::Binary(op), &[a, b]) => {
                let [a, b] = [a, b].map(|value| self.vector(value));
                self.try_each(form, &mut |this, at| this.binary(op, form, a[at], b[at]))
            }
            (&Op::Compare(comparison), &[a, b]) => Some([self.compare_vectors(comparison, form, [a, b]); 2]),
            (&Op::Offset { stride }, &[pointer, index]) => Some(self.offset_vectors(pointer, index, stride)),
            (Op::Native(NativeOp::InverseSqrt), &[x]) => {
                let (x, one) = (self.vector(x), self.constant(DOUBLES, eval::float_bits(Type::F64, 1.0)));
                let x = if form.is_wide() { x } else { self.doubles_of(F64X2_PROMOTE, x[0]) };
                let inverses = self.each(DOUBLES, &mut |this, at| {
                    let root = this.emit(SQRT, DOUBLES, &[x[at]]);
                    this.emit(FLOAT_DIV, DOUBLES, &[one, root])
                });
                Some(if form.is_wide() { inverses } else { self.floats_of(inverses) })
            }
            (&Op::Convert(conversion), &[x]) if result_type != Type::Bool => self.convert_vector(conversion, x, result),
            _ => None,
        }
    }

    fn try_each(&mut self, form: Form, make: &mut dyn FnMut(&mut Self, usize) -> Option<Operand>) -> Option<Parts> {
        let first = make(self, 0)?;
        Some([first, if form.is_wide() { make(self, 1)? } else { first }])
    }

    /// Whether an `i64` is known to be the sign extension of its low half, and whether its zero extension.
    fn extends_word(&self, value: ValueId) -> [bool; 2] {
        let in_prelude = || self.graph.prelude_definition(value);
        match self.graph.definition(value).or_else(in_prelude) {
            Some((Op::WorkItem(..), _)) => [true; 2],
            Some((Op::Convert(SignExtend), _)) => [true, false],
            Some((Op::Convert(ZeroExtend), _)) => [false, true],
            _ => self
                .graph
                .constant(value)
                .map_or([false; 2], |it| [i32::try_from(it).is_ok(), u32::try_from(it).is_ok()]),
        }
    }

    /// A comparison of `size_t`s, as in `get_global_id(0) < n`, can mostly be made in 32 bits.
    fn compare_vectors(&mut self, comparison: Comparison, form: Form, operands: [ValueId; 2]) -> Operand {
        let [a, b] = operands.map(|value| self.extends_word(value));
        let in_words = match comparison {
            _ if form.ty != Type::I64 => None,
            _ if a[0] && b[0] => Some(comparison),
            _ if !(a[1] && b[1]) => None,
            Comparison::SLt => Some(Comparison::ULt),
            Comparison::SLe => Some(Comparison::ULe),
            _ => Some(comparison),
        };
        if let Some(comparison) = in_words {
            let [a, b] = operands.map(|value| self.low_words(value));
            return self.compare(comparison, INTS, a, b);
        }
        let [a, b] = operands.map(|value| self.vector(value));
        let masks = self.each(form, &mut |this, at| this.compare(comparison, form, a[at], b[at]));
        self.narrow(masks, form)
    }

    fn offset_vectors(&mut self, pointer: ValueId, index: ValueId, stride: u32) -> Parts {
        let (pointers, ty) = (self.vector(pointer), self.graph.values[index].ty);
        let bytes = if self.graph.values[index].is_uniform() {
            let index = self.parts(index)[0];
            let index = self.resize(index, Form::scalar(ty), LONG, true);
            let bytes = self.offset_bytes(LONG, index, ty, stride);
            self.spread(bytes, 0, LONGS)
        } else {
            let indices = self.vector(index);
            let indices = if ty == Type::I64 { indices } else { self.widen(indices[0], true) };
            indices.map(|indices| self.offset_bytes(LONGS, indices, ty, stride))
        };
        self.each(LONGS, &mut |this, at| this.moved(LONGS, pointers[at], bytes[at]))
    }

    fn convert_vector(&mut self, conversion: Conversion, value: ValueId, result: Form) -> Option<Parts> {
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
            (FloatResize, Type::F32, Type::F64) => {
                let floats = self.vector(value)[0];
                self.doubles_of(F64X2_PROMOTE, floats)
            }
            (FloatResize, Type::F64, Type::F32) => {
                let doubles = self.vector(value);
                self.floats_of(doubles)
            }
            _ => return None,
        })
    }

    /// `opcode` converts the first two lanes.
    fn doubles_of(&mut self, opcode: Opcode, words: Operand) -> Parts {
        [words, self.code.shuffle([words; 2], [2, 3, 2, 3])].map(|pair| self.code.make(Kind::V128, opcode, &[pair]))
    }

    fn floats_of(&mut self, doubles: Parts) -> Parts {
        let pairs = doubles.map(|pair| self.code.make(Kind::V128, F32X4_DEMOTE, &[pair]));
        [self.code.shuffle(pairs, [0, 1, 4, 5]); 2]
    }
}
