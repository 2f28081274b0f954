//! Gives the generator a value in the form that it asks for: as a scalar, as a vector, or one lane of it.
//!
//! A vector has a lane of 32 bits for each lane of the quad, and a value of 64 bits is two vectors. Narrower integers are
//! extended with zeros. A `bool` is 0 or 1 in a scalar, and all zeros or all ones in a lane.

use super::assembler::{Kind, Operand, Operand::*};
use super::opcodes::*;
use super::{CONTEXT, FRAME, Generator, MASK};
use crate::conventions::is_same_for_group;
use crate::wasm::QUAD;
use crate::wasm::graph::{Source, ValueId};
use crate::wasm::layout::{Input, MASK_VECTORS, Slot, VECTOR_BYTES, splat};
use clscope_compiler::ir::{Conversion, Op, Type, WorkItemQuery};

/// The second is used only by a vector of 64 bits.
pub type Parts = [Operand; 2];

#[derive(Clone, Copy)]
pub struct Form {
    pub ty: Type,
    pub is_vector: bool,
}

pub const INT: Form = Form { ty: Type::I32, is_vector: false };
pub const LONG: Form = Form { ty: Type::I64, is_vector: false };
pub const INTS: Form = Form { ty: Type::I32, is_vector: true };
pub const LONGS: Form = Form { ty: Type::I64, is_vector: true };
pub const FLOATS: Form = Form { ty: Type::F32, is_vector: true };
pub const DOUBLES: Form = Form { ty: Type::F64, is_vector: true };

impl Form {
    pub fn scalar(ty: Type) -> Self {
        Self { ty, is_vector: false }
    }

    pub fn is_wide(self) -> bool {
        self.ty.bits() == 64
    }

    pub fn part_count(self) -> usize {
        1 + usize::from(self.is_vector && self.is_wide())
    }

    pub fn kind(self) -> Kind {
        match self.ty {
            _ if self.is_vector => Kind::V128,
            Type::F32 => Kind::F32,
            Type::F64 => Kind::F64,
            _ if self.is_wide() => Kind::I64,
            _ => Kind::I32,
        }
    }

    /// 0 if there is none.
    pub fn opcode(self, row: Row) -> Opcode {
        row[2 * usize::from(self.is_vector) + usize::from(self.is_wide())]
    }
}

impl Generator<'_> {
    pub(super) fn emit(&mut self, row: Row, form: Form, operands: &[Operand]) -> Operand {
        self.code.make(form.kind(), form.opcode(row), operands)
    }

    /// Makes each part of a value.
    pub(super) fn each(&mut self, form: Form, make: &mut dyn FnMut(&mut Self, usize) -> Operand) -> Parts {
        let first = make(self, 0);
        [first, if form.part_count() == 2 { make(self, 1) } else { first }]
    }

    /// The form in which a value is kept.
    pub(super) fn form(&self, value: ValueId) -> Form {
        Form { ty: self.graph.values[value].ty, is_vector: self.graph.values[value].stride.is_none() }
    }

    pub(super) fn input(&mut self, input: Input, form: Form) -> Operand {
        Memory { load: form.kind().load(), base: CONTEXT, offset: self.layout.input(input) }
    }

    /// Engines build a constant vector with several instructions, so it is loaded instead.
    pub(super) fn constant(&mut self, form: Form, bits: u64) -> Operand {
        match form.kind() {
            Kind::I32 => Int(bits as i32),
            Kind::I64 => Long(bits as i64),
            _ if form.ty == Type::Bool => self.input(Input::Bits([bits.wrapping_neg(); 2]), form),
            _ => self.input(Input::Bits(splat(bits, form.is_wide())), form),
        }
    }

    pub(super) fn slot(&mut self, value: ValueId) -> Parts {
        let (load, offset) = (self.form(value).kind().load(), self.layout.slot(Slot::Value(value), self.graph));
        [offset, offset + VECTOR_BYTES].map(|offset| Memory { load, base: FRAME, offset })
    }

    pub(super) fn new_locals(&mut self, value: ValueId) -> Parts {
        let form = self.form(value);
        self.each(form, &mut |this, _| this.code.local(form.kind()))
    }

    /// Sets the locals or the slot that hold a value.
    pub(super) fn assign(&mut self, place: Parts, value: ValueId, parts: Parts) {
        let form = self.form(value);
        (0..form.part_count()).for_each(|at| self.code.set(place[at], form.kind(), parts[at]));
    }

    pub(super) fn remember(&mut self, value: ValueId, is_vector_of_scalar: bool, parts: Parts) -> Parts {
        let entry = 2 * value + usize::from(is_vector_of_scalar);
        parts.into_iter().for_each(|part| self.code.pin(part));
        self.known[entry] = Some(parts);
        self.trail.push(entry);
        parts
    }

    pub(super) fn define(&mut self, value: ValueId, parts: Parts) {
        self.remember(value, false, parts);
        self.save_if_needed_later(value);
    }

    pub(super) fn save_if_needed_later(&mut self, value: ValueId) {
        if self.graph.values[value].last_use >= self.nodes.end {
            self.save(value);
        }
    }

    /// Puts in the frame what the host needs to find a value.
    pub(super) fn save(&mut self, value: ValueId) {
        if let Some((_, operands)) = self.graph.deferred(value) {
            operands.iter().for_each(|&operand| self.save(operand));
        } else if let Some(parts) = self.known[2 * value].filter(|_| !self.graph.values[value].is_fixed_for_launch()) {
            let place = self.slot(value);
            self.assign(place, value, parts);
        }
    }

    /// A value in its own form.
    pub(super) fn parts(&mut self, id: ValueId) -> Parts {
        let (value, form) = (&self.graph.values[id], self.form(id));
        if let Some(parts) = self.known[2 * id] {
            return parts;
        }
        let parts = match value.source {
            Source::Constant(bits) => return [self.constant(form, bits); 2],
            Source::Register(_) | Source::Prelude => [self.input(Input::Value(id), form); 2],
            _ if value.is_deferred => {
                let parts = self.compute(value.defined);
                return self.remember(id, false, parts);
            }
            _ => self.slot(id),
        };
        if form.is_vector {
            return parts;
        }
        // With a scalar in a local, the engine can share the arithmetic of several addresses.
        let local = self.code.copy(form.kind(), parts[0]);
        self.remember(id, false, [local; 2])
    }

    pub(super) fn vector(&mut self, id: ValueId) -> Parts {
        let (value, form) = (&self.graph.values[id], Form { is_vector: true, ..self.form(id) });
        match (value.source, value.stride, self.known[2 * id + 1]) {
            (_, None, _) => self.parts(id),
            (_, _, Some(parts)) => parts,
            (Source::Constant(bits), ..) => [self.constant(form, bits); 2],
            _ if value.is_fixed_for_launch() && form.ty != Type::Bool => [self.input(Input::Value(id), form); 2],
            (_, Some(stride), None) => {
                let first = self.parts(id)[0];
                let parts = self.spread(first, stride, form);
                self.remember(id, true, parts)
            }
        }
    }

    /// The vector whose lanes start at `first`, and rise by `stride`.
    pub(super) fn spread(&mut self, first: Operand, stride: i64, form: Form) -> Parts {
        let first = if form.ty == Type::Bool { self.emit(SUB, INT, &[Int(0), first]) } else { first };
        let all = self.code.make(Kind::V128, I32X4_SPLAT + Form::scalar(form.ty).kind().rank(), &[first]);
        if stride == 0 {
            return [all; 2];
        }
        let lane = |lane: usize| (lane as i64 * stride) as u64;
        let pair = |first: usize| lane(first + 1) << 32 | lane(first) & u64::from(u32::MAX);
        self.each(form, &mut |this, at| {
            let steps = if form.is_wide() { [lane(2 * at), lane(2 * at + 1)] } else { [pair(0), pair(2)] };
            let steps = this.input(Input::Bits(steps), form);
            this.emit(ADD, form, &[all, steps])
        })
    }

    /// The low 32 bits of each lane of a value, without making the high ones where that can be avoided.
    pub(super) fn low_words(&mut self, id: ValueId) -> Operand {
        let (value, form) = (&self.graph.values[id], self.form(id));
        match (self.graph.deferred(id), value.stride) {
            _ if !form.is_wide() => self.vector(id)[0],
            _ if let Some(number) = self.graph.constant(id) => self.constant(INTS, number as u64),
            (_, Some(stride)) => {
                let first = self.parts(id)[0];
                let first = self.code.make(Kind::I32, WRAP, &[first]);
                self.spread(first, stride, INTS)[0]
            }
            (Some((Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend), &[word])), _) => self.vector(word)[0],
            (Some((&Op::WorkItem(query, axis), _)), _) => self.query(query, axis, INTS),
            _ => {
                let parts = self.parts(id);
                self.narrow(parts, form)
            }
        }
    }

    /// The low 32 bits of each lane, if the form is a vector of 64 bits.
    pub(super) fn narrow(&mut self, parts: Parts, form: Form) -> Operand {
        if form.part_count() == 2 { self.code.shuffle(parts, [0, 2, 4, 6]) } else { parts[0] }
    }

    pub(super) fn widen(&mut self, words: Operand, is_signed: bool) -> Parts {
        let opcode = I64X2_EXTEND_LOW_S + 2 * Opcode::from(!is_signed);
        [opcode, opcode + 1].map(|opcode| self.code.make(Kind::V128, opcode, &[words]))
    }

    pub(super) fn widen_mask(&mut self, mask: Operand, form: Form) -> Parts {
        if form.is_wide() { self.widen(mask, true) } else { [mask; 2] }
    }

    /// The active lanes, as a vector of `bool`s.
    pub(super) fn mask_vector(&mut self) -> Operand {
        let offset = self.times(INT, MASK, VECTOR_BYTES.into());
        let address = self.emit(ADD, INT, &[Local(CONTEXT), offset]);
        self.code.access(V128_LOAD, &[address], MASK_VECTORS);
        self.code.pop(Kind::V128)
    }

    /// The answer to a work-item's query, in 32 bits.
    pub(super) fn query(&mut self, query: WorkItemQuery, axis: u8, form: Form) -> Operand {
        let first = self.input(Input::Query(query, axis), form);
        if is_same_for_group(query) {
            return first;
        }
        let offset = self.layout.slot(Slot::Query(query, axis), self.graph);
        let distance = Memory { load: form.kind().load(), base: FRAME, offset };
        match query {
            WorkItemQuery::LocalId => self.code.copy(form.kind(), distance),
            _ => self.emit(ADD, form, &[first, distance]),
        }
    }

    /// One lane of a value, as a scalar.
    pub(super) fn lane(&mut self, id: ValueId, lane: usize) -> Operand {
        let (parts, form) = (self.parts(id), Form::scalar(self.graph.values[id].ty));
        match self.graph.values[id].stride {
            Some(stride) => self.plus(form, parts[0], stride * lane as i64),
            None if form.ty == Type::Bool => {
                let all_bits = self.extract(parts, form, lane);
                self.emit(AND, INT, &[all_bits, Int(1)])
            }
            None => self.extract(parts, form, lane),
        }
    }

    /// `form` is that of the result.
    pub(super) fn extract(&mut self, parts: Parts, form: Form, lane: usize) -> Operand {
        let per_part = if form.is_wide() { 2 } else { QUAD };
        self.code.apply(I32X4_EXTRACT_LANE + 2 * form.kind().rank(), &[parts[lane / per_part]]);
        self.code.byte((lane % per_part) as u8);
        self.code.pop(form.kind())
    }

    /// Makes a vector of a scalar for each lane.
    pub(super) fn assemble(&mut self, lanes: &[Operand], ty: Type) -> Parts {
        let (form, rank) = (Form { ty, is_vector: true }, Form::scalar(ty).kind().rank());
        let per_part = QUAD / form.part_count();
        self.each(form, &mut |this, at| {
            this.code.apply(I32X4_SPLAT + rank, &[lanes[at * per_part]]);
            for lane in 1..per_part {
                this.code.apply(I32X4_EXTRACT_LANE + 2 * rank + 1, &[lanes[at * per_part + lane]]);
                this.code.byte(lane as u8);
            }
            let (vector, zero) = (this.code.pop(Kind::V128), this.constant(INTS, 0));
            if ty == Type::Bool { this.emit(SUB, INTS, &[zero, vector]) } else { vector }
        })
    }
}
