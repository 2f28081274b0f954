//! The operations that touch no memory: on scalars if the result has a stride, on vectors where WebAssembly can, and
//! otherwise lane by lane. The rarest are left to the host.

use smallvec::SmallVec;

use super::Generator;
use super::assembler::{HOST_FUNCTION, Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{DOUBLES, Form, INT, INTS, LONG, LONGS, Parts};
use crate::conventions::ADDRESS_BITS;
use crate::wasm::QUAD;
use crate::wasm::graph::{Action, NodeIndex, ValueId};
use clscope_compiler::ir::{BinaryOp, Comparison, Conversion::*, NativeOp, Op, Type, UnaryOp};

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
        let types = self.graph.types(node);
        let on_lane = |this: &mut Self, lane| {
            let operands: SmallVec<[Operand; 4]> = node.operands.iter().map(|&it| this.lane(it, lane)).collect();
            this.on_scalars(op, types, &operands).unwrap_or_else(|| this.ask_host(index, types, &operands))
        };
        if !self.form(node.results[0]).is_vector {
            return [on_lane(self, 0); 2];
        }
        let lane_by_lane = |this: &mut Self| {
            let lanes: Vec<Operand> = (0..QUAD).map(|lane| on_lane(this, lane)).collect();
            this.assemble(&lanes, types[1])
        };
        if let (&Op::Native(op), Type::F32) = (op, types[0])
            && let Some([results, doubts]) = self.approximate(op, &node.operands)
        {
            let (done, is_sure) = (self.begin(BLOCK), self.begin(BLOCK));
            let doubtful_lanes = self.lanes_where(doubts, INTS);
            self.code.leave_if(doubtful_lanes);
            self.code.op_with(BR, 1);
            self.end(is_sure);
            let exact = lane_by_lane(self)[0];
            self.code.set(results, Kind::V128, exact);
            self.end(done);
            return [results; 2];
        }
        self.on_vectors(op, types, &node.operands).unwrap_or_else(|| lane_by_lane(self))
    }

    fn ask_host(&mut self, index: NodeIndex, [ty, result_type]: [Type; 2], operands: &[Operand]) -> Operand {
        let bits = [operands[0], operands[operands.len() - 1]].map(|x| self.bits_of(x, ty));
        self.code.apply(CALL, &[Int(index as i32), Int(0), Int(0), bits[0], bits[1]]);
        self.code.byte(HOST_FUNCTION as u8);
        let result = self.code.pop(Kind::I64);
        self.with_bits(result, result_type)
    }

    pub(super) fn on_scalars(
        &mut self,
        op: &Op,
        [ty, result_type]: [Type; 2],
        operands: &[Operand],
    ) -> Option<Operand> {
        let (form, result) = (Form::scalar(ty), Form::scalar(result_type));
        Some(match (plainest(op), operands) {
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
            (Op::Native(NativeOp::InverseSqrt), &[x]) => {
                let double = Form::scalar(Type::F64);
                let x = if form.is_wide() { x } else { self.code.make(Kind::F64, PROMOTE, &[x]) };
                let operands = [self.with_bits(Long(1_f64.to_bits() as i64), Type::F64), self.emit(SQRT, double, &[x])];
                let inverse = self.emit(FLOAT_DIV, double, &operands);
                if form.is_wide() { inverse } else { self.code.make(Kind::F32, DEMOTE, &[inverse]) }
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

    fn on_vectors(&mut self, op: &Op, [ty, result_type]: [Type; 2], operands: &[ValueId]) -> Option<Parts> {
        let (form, result) = (Form { ty, is_vector: true }, Form { ty: result_type, is_vector: true });
        match (plainest(op), operands) {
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
            (&Op::Binary(op @ (BinaryOp::SDiv | BinaryOp::SRem)), &[x, divisor])
                if let Some(divisor @ 2..) = self.graph.constant(divisor)
                    && divisor.count_ones() == 1
                    && ty.bits() >= 32 =>
            {
                let (x, is_remainder) = (self.vector(x), op == BinaryOp::SRem);
                Some(self.each(form, &mut |this, at| this.divide_by_shift(form, is_remainder, x[at], divisor.ilog2())))
            }
            (Op::Binary(BinaryOp::Mul), &[a, b])
                if ty == Type::I64
                    && let Some(extension) =
                        (0..2).find(|&it| self.extends_word(a)[it] && self.extends_word(b)[it]) =>
            {
                let factors = [a, b].map(|value| self.low_words(value));
                Some(self.long_products(extension == 0, factors))
            }
            (&Op::Binary(op), &[a, b]) => {
                let [a, b] = [a, b].map(|value| self.vector(value));
                self.try_each(form, &mut |this, at| this.binary(op, form, a[at], b[at]))
            }
            (&Op::Compare(comparison), &[a, b]) => Some([self.compare_vectors(comparison, form, [a, b]); 2]),
            (&Op::Offset { stride }, &[pointer, index]) => Some(self.offset_vectors(pointer, index, stride)),
            (Op::Native(NativeOp::InverseSqrt), &[x]) => {
                let x = if form.is_wide() { self.vector(x) } else { self.promoted(x) };
                let one = self.constant(DOUBLES, 1_f64.to_bits());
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
}
