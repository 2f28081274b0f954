//! Finds where a quad's access lies in the host's memory, and leaves for the host's help unless all of it is within one
//! object. Compiled code touches the kernel's memory only at addresses that have passed this test.
//!
//! A pointer is read as a sum of terms. Where every term has a stride, as in `in[y * n + get_global_id(0)]`, one scalar
//! test serves the quad. Further tests keep the terms so small that the sum is what the pointer's own arithmetic gives.
//! Where the terms only usually have strides, as clamped ones do, the same is tried first, after a test that they have.

use super::assembler::{Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{Form, INT, INTS, LONG, LONGS};
use super::{CONTEXT, FRAME, Generator, MASK};
use crate::conventions::ADDRESS_BITS;
use crate::wasm::QUAD;
use crate::wasm::analyze::{MAX_STRIDE, clamped, is_private, scaled};
use crate::wasm::graph::{Graph, Root, Source, ValueId};
use crate::wasm::layout::{Input, JUNK, MAX_OBJECT_BYTES, PRIVATE_OFFSET, VECTOR_BYTES, object};
use clscope_compiler::ir::{BinaryOp, Comparison, Conversion, Op, Type};

/// All the terms of one pointer together then stay below `MAX_OFFSET`, past which an index is clamped.
const MAX_TERM: i64 = 1 << 38;
const LAST_LANE: i64 = QUAD as i64 - 1;

#[derive(Clone, Copy)]
pub enum Addresses {
    /// Every lane's address is in bounds, whether or not the lane is active.
    Strided { first: Operand, stride: i64 },
    /// A vector, in which the idle lanes have the junk's address.
    Scattered(Operand),
}

struct Term {
    value: ValueId,
    factor: i64,
    /// How a value of up to 32 bits is extended.
    is_signed: bool,
}

/// A pointer, as another one and a number of bytes.
pub struct Sum {
    base: ValueId,
    constant: i64,
    terms: Vec<Term>,
}

/// The object that an access must lie in.
enum Object {
    /// By the pointer to its start.
    Known(ValueId),
    /// By the local with the address of its entry in the table, and the offset there of the size to use.
    Listed(u32, u32),
}

impl Sum {
    /// `None` if a stride is too large.
    pub fn of(graph: &Graph, pointer: ValueId) -> Option<Self> {
        let mut sum = Sum { base: pointer, constant: 0, terms: Vec::new() };
        while let Some((op, operands)) = graph.deferred(sum.base) {
            if let &Op::Offset { stride } = op {
                sum.add(graph, operands[1], stride.into())?;
            }
            sum.base = operands[0];
        }
        Some(sum)
    }

    /// Whether it has a vector for a term, and each of those is a word with a usual stride.
    pub fn is_usually_strided(&self, graph: &Graph) -> bool {
        let vectors = self.terms.iter().filter(|term| graph.values[term.value].stride.is_none());
        let has_stride = |term: &Term| {
            let value = &graph.values[term.value];
            value.ty == Type::I32 && value.usual_stride.is_some_and(|it| (it * term.factor).abs() <= MAX_STRIDE)
        };
        graph.values[self.base].is_uniform() && vectors.clone().count() > 0 && vectors.clone().all(has_stride)
    }

    fn add(&mut self, graph: &Graph, value: ValueId, factor: i64) -> Option<()> {
        if let Some(number) = graph.constant(value) {
            self.constant += number.checked_mul(factor).filter(|bytes| (-MAX_TERM..=MAX_TERM).contains(bytes))?;
            return Some(());
        }
        let (value, is_signed) = match graph.deferred(value) {
            _ if factor == 0 || factor.abs() > MAX_STRIDE => return None,
            Some((&Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[a, b])) => {
                self.add(graph, a, factor)?;
                return self.add(graph, b, if op == BinaryOp::Add { factor } else { -factor });
            }
            Some((&Op::Convert(conversion), &[word])) => (word, conversion == Conversion::SignExtend),
            Some((op, operands)) if let Some((value, scale)) = scaled(graph, op, operands) => {
                return self.add(graph, value, factor * scale);
            }
            _ => (value, true),
        };
        self.terms.push(Term { value, factor, is_signed });
        Some(())
    }
}

impl Generator<'_> {
    /// By how many bytes a term differs from lane to lane, if it is to be summed as a scalar.
    fn stride_of(&self, term: &Term, is_usual_enough: bool) -> Option<i64> {
        let value = &self.graph.values[term.value];
        let stride = if is_usual_enough { value.usual_stride } else { value.stride };
        Some(stride? * term.factor).filter(|bytes| bytes.abs() <= MAX_STRIDE)
    }

    /// Whether a value is one of a work-item's ids, which are known to be small.
    fn is_id(&self, value: ValueId) -> bool {
        match self.graph.definition(value) {
            Some((Op::Convert(Conversion::Truncate), &[wide])) => self.is_id(wide),
            definition => matches!(definition, Some((Op::WorkItem(..), _))),
        }
    }

    /// Computes the terms ahead of the block that tests them, so that later accesses can use them too.
    pub(super) fn prepare(&mut self, sum: &Sum) {
        sum.terms
            .iter()
            .filter(|term| self.graph.values[term.value].stride.is_some())
            .for_each(|it| _ = self.parts(it.value));
    }

    /// Leaves the innermost block unless `x` is less than `bound`, as unsigned scalars.
    fn require_below(&mut self, form: Form, x: Operand, bound: Operand) {
        let is_outside = self.compare(Comparison::ULe, form, bound, x);
        self.code.leave_if(is_outside);
    }

    /// Leaves the innermost block unless an `i64` is at most `most` away from 0.
    fn require_within(&mut self, x: Operand, most: i64) {
        let raised = self.plus(LONG, x, most);
        self.require_below(LONG, raised, Long(2 * most));
    }

    /// Leaves the innermost block unless the active lanes' accesses of `bytes` are all in bounds, and, if it
    /// `expects_strides`, unless the terms have their usual ones.
    pub(super) fn locate(&mut self, pointer: ValueId, sum: &Sum, bytes: u32, expects_strides: bool) -> Addresses {
        let is_private = is_private(self.graph, pointer);
        let object = self.object_of(sum.base, is_private);
        let (mut offset, mut stride, mut vectors) = (Long(sum.constant), 0, Vec::new());
        if !matches!(self.graph.values[sum.base].source, Source::Register(_)) {
            let start = match object {
                Object::Known(start) => self.parts(start)[0],
                Object::Listed(base, _) => Memory { load: I64_LOAD, base, offset: object::POINTER },
            };
            let base = self.parts(sum.base);
            if self.form(sum.base).is_vector {
                let starts = self.spread(start, 0, LONGS)[0];
                vectors.push((base.map(|part| self.emit(SUB, LONGS, &[part, starts])), LONGS, 1, true));
            } else {
                let distance = self.emit(SUB, LONG, &[base[0], start]);
                offset = self.plus(LONG, distance, sum.constant);
            }
        }
        for term in &sum.terms {
            if let Some(bytes) = self.stride_of(term, expects_strides) {
                let first = self.scalar_term(term);
                (offset, stride) = (self.emit(ADD, LONG, &[offset, first]), stride + bytes);
            } else if self.is_id(term.value) {
                vectors.push(([self.low_words(term.value); 2], INTS, term.factor, false));
            } else {
                let form = Form { is_vector: true, ..self.form(term.value) };
                vectors.push((self.vector(term.value), form, term.factor, term.is_signed));
            }
        }
        let mut start = match object {
            Object::Known(start) => self.input(Input::HostAddress(start), INT),
            Object::Listed(base, _) => Memory { load: I32_LOAD, base, offset: object::HOST_ADDRESS },
        };
        if is_private {
            start = self.emit(ADD, INT, &[start, Memory { load: I32_LOAD, base: FRAME, offset: PRIVATE_OFFSET }]);
        }
        let private_stride = if is_private { self.target.private_stride } else { 0 };
        if vectors.is_empty() {
            let room = self.room(&object, bytes + (LAST_LANE * stride.abs()) as u32, INT);
            let (least, room) = (self.plus(LONG, offset, LAST_LANE * stride.min(0)), self.extend(room, false));
            self.require_below(LONG, least, room);
            let offset = self.code.make(Kind::I32, WRAP, &[offset]);
            return Addresses::Strided {
                first: self.emit(ADD, INT, &[start, offset]),
                stride: stride + private_stride,
            };
        }
        let offsets = self.sum_vectors(offset, stride, &vectors, &object, bytes);
        let starts = self.spread(start, private_stride, INTS)[0];
        let (addresses, junk) = (self.emit(ADD, INTS, &[starts, offsets]), self.input(Input::JunkAddress, INTS));
        let mask = self.mask_vector();
        Addresses::Scattered(self.emit(SELECT, INTS, &[addresses, junk, mask]))
    }

    /// A term's bytes in the first lane, as an `i64`.
    fn scalar_term(&mut self, &Term { value, factor, is_signed }: &Term) -> Operand {
        let (form, is_id) = (Form::scalar(self.graph.values[value].ty), self.is_id(value));
        let stride = self.graph.values[value].usual_stride.unwrap_or(0);
        let mut first =
            if self.form(value).is_vector { self.require_stride(value, stride) } else { self.parts(value)[0] };
        if !form.is_wide() {
            // The later lanes must not wrap around.
            let reach = LAST_LANE * stride;
            if reach != 0 && !is_id {
                let least = if is_signed { i64::from(i32::MIN) } else { 0 } - reach.min(0);
                let raised = self.plus(INT, first, -least);
                self.require_below(INT, raised, Int(-reach.abs() as i32));
            }
            first = self.extend(first, is_signed);
        }
        let most = MAX_TERM / factor.abs();
        if most < 1 << 32 || form.is_wide() && !is_id {
            self.require_within(first, most);
        }
        self.times(LONG, first, factor)
    }

    /// Leaves the innermost block unless a vector of words has this stride, and gives its first lane.
    fn require_stride(&mut self, value: ValueId, stride: i64) -> Operand {
        if let Some([index, bound]) = self.graph.deferred(value).and_then(|(op, it)| clamped(self.graph, op, it)) {
            let [first, bound] = [index, bound].map(|value| self.parts(value)[0]);
            let [wide_first, bound] = [first, bound].map(|word| self.extend(word, false));
            let before_last = self.plus(LONG, wide_first, LAST_LANE * stride - 1);
            self.require_below(LONG, before_last, bound);
            return first;
        }
        let lanes = self.vector(value);
        let first = self.extract(lanes, INT, 0);
        let operands = [self.spread(first, stride, INTS)[0], lanes[0]];
        let differences = self.emit(XOR, INTS, &operands);
        let differs = self.code.make(Kind::I32, ANY_TRUE, &[differences]);
        self.code.leave_if(differs);
        first
    }

    /// Each lane's offset in the object. The scalar part and the vectors' each stay within [`MAX_OBJECT_BYTES`] of 0, so
    /// a sum that wraps around in 32 bits is out of bounds still.
    fn sum_vectors(
        &mut self,
        scalar: Operand,
        stride: i64,
        vectors: &[([Operand; 2], Form, i64, bool)],
        object: &Object,
        bytes: u32,
    ) -> Operand {
        self.require_within(scalar, MAX_OBJECT_BYTES as i64);
        let first = self.code.make(Kind::I32, WRAP, &[scalar]);
        let (mut offsets, mut faults) = (self.spread(first, stride, INTS)[0], Vec::new());
        for &(parts, form, factor, is_signed) in vectors {
            let words = self.narrow(parts, form);
            if form.is_wide() {
                let halves = [self.code.shuffle(parts, [1, 3, 5, 7]), self.shift(SHR_S, INTS, words, 31)];
                faults.push(self.emit(XOR, INTS, &halves));
            }
            let bits = (MAX_OBJECT_BYTES / factor.unsigned_abs() / vectors.len() as u64).ilog2();
            if bits < form.ty.bits() {
                let raised = self.plus(INTS, words, i64::from(is_signed) << bits);
                faults.push(self.shift(SHR_U, INTS, raised, bits + u32::from(is_signed)));
            }
            let term = self.times(INTS, words, factor);
            offsets = if (scalar, stride, vectors.len()) == (Long(0), 0, 1) {
                term
            } else {
                self.emit(ADD, INTS, &[offsets, term])
            };
        }
        let room = self.room(object, bytes, INTS);
        let is_outside = self.compare(Comparison::ULe, INTS, room, offsets);
        let operands =
            [faults.into_iter().fold(is_outside, |all, it| self.emit(OR, INTS, &[all, it])), self.mask_vector()];
        let in_active_lanes = self.emit(AND, INTS, &operands);
        let has_fault = self.code.make(Kind::I32, ANY_TRUE, &[in_active_lanes]);
        self.code.leave_if(has_fault);
        offsets
    }

    /// If the pointer's root is unknown, this takes the first active lane's object. The other lanes then fail the test of
    /// bounds unless it is theirs too.
    fn object_of(&mut self, pointer: ValueId, is_private: bool) -> Object {
        if let Root::Known(start, _) = self.graph.values[pointer].root {
            return Object::Known(start);
        }
        let [mut first, second] = self.parts(pointer);
        if self.form(pointer).is_vector {
            self.code.access(V128_STORE, &[Local(CONTEXT), first], JUNK);
            self.code.access(V128_STORE, &[Local(CONTEXT), second], JUNK + VECTOR_BYTES);
            let lane = self.emit(CTZ, INT, &[MASK]);
            let offset = self.times(INT, lane, (Type::I64.bits() / 8).into());
            let address = self.emit(ADD, INT, &[Local(CONTEXT), offset]);
            self.code.access(I64_LOAD, &[address], JUNK);
            first = self.code.pop(Kind::I64);
        }
        let number = self.shift(SHR_U, LONG, first, ADDRESS_BITS);
        let (number, count) = (self.code.make(Kind::I32, WRAP, &[number]), self.input(Input::ObjectCount, INT));
        self.require_below(INT, number, count);
        let operands = [self.input(Input::ObjectTable, INT), self.times(INT, number, object::ENTRY_BYTES.into())];
        let Local(entry) = self.emit(ADD, INT, &operands) else { unreachable!("a result is in a local") };
        Object::Listed(entry, if is_private { object::PRIVATE_SIZE } else { object::SHARED_SIZE })
    }

    /// How many offsets in an object have room for `bytes`.
    fn room(&mut self, object: &Object, bytes: u32, form: Form) -> Operand {
        match *object {
            Object::Known(start) => self.input(Input::Room(start, bytes), form),
            Object::Listed(base, offset) => {
                let room = self.plus(INT, Memory { load: I32_LOAD, base, offset }, 1 - i64::from(bytes));
                let room = self.extreme(BinaryOp::SMax, INT, room, Int(0));
                if form.is_vector { self.spread(room, 0, INTS)[0] } else { room }
            }
        }
    }
}
