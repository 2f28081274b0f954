//! Loads, stores, copies and atomics of a quad. Those that are not plainly in bounds, and long copies, are left to the host.

use super::address::{Addresses, Sum};
use super::assembler::{HOST_FUNCTION, Kind, Operand, Operand::*};
use super::opcodes::*;
use super::values::{Form, INT, INTS, LONG, Parts};
use super::{ALL_LANES, CONTEXT, FRAME, Generator, ITERATION, MASK};
use crate::wasm::QUAD;
use crate::wasm::graph::{NodeIndex, ValueId};
use crate::wasm::layout::{CHANGED, Input, JUNK_BYTES, VECTOR_BYTES};
use clscope_compiler::ir::{AtomicOp, Comparison, Op, Type};

/// How the components of one lane's access are moved: as `count` *words* of `bytes` each. A `uchar4` is one word.
#[derive(Clone, Copy)]
struct Words {
    bytes: u32,
    count: u32,
    component: Type,
}

impl Words {
    fn of(component: Type, components: usize) -> Self {
        let (size, total) = (component.bits() / 8, component.bits() / 8 * components as u32);
        let bytes = if size < 4 && total % 4 == 0 { 4 } else { size };
        Self { bytes, count: total / bytes, component }
    }

    fn form(self) -> Form {
        Form { ty: if self.bytes == 8 { Type::I64 } else { Type::I32 }, is_vector: true }
    }

    /// The address of a quad's words, if they lie side by side.
    fn contiguous(self, addresses: Addresses) -> Option<Operand> {
        let Addresses::Strided { first, stride } = addresses else { return None };
        (self.count == 1 && stride == i64::from(self.bytes)).then_some(first)
    }

    /// How many of the first words make whole vectors, which are moved whole and transposed.
    fn transposed(self) -> u32 {
        if self.bytes == 4 { self.count / 4 * 4 } else { 0 }
    }

    /// The part that holds a lane's word, and the word's index there.
    fn place(self, lane: usize) -> (usize, u8) {
        if self.bytes == 8 { (lane / 2, lane as u8 % 2) } else { (0, (lane as u32 * 4 / self.bytes) as u8) }
    }

    /// The word that holds a component, and the component's first bit there.
    fn holding(self, component: usize) -> (usize, u32) {
        let bit = component as u32 * self.component.bits();
        ((bit / (8 * self.bytes)) as usize, bit % (8 * self.bytes))
    }
}

/// The instructions that load and store one scalar.
fn opcodes_of(ty: Type) -> [Opcode; 2] {
    let kind = Form::scalar(ty).kind();
    match ty.bits() {
        8 => [I32_LOAD8_U, I32_STORE8],
        16 => [I32_LOAD16_U, I32_STORE16],
        _ => [kind.load(), kind.store()],
    }
}

impl Generator<'_> {
    pub(super) fn access(&mut self, index: NodeIndex, op: &Op) {
        let (graph, node) = (self.graph, &self.graph.nodes[index]);
        let (pointers, values) = node.operands.split_at(if let Op::Copy { .. } = op { 2 } else { 1 });
        let words = match *op {
            Op::Copy { bytes, .. } | Op::Zero { bytes, .. } => Words::of(Type::I8, bytes as usize),
            Op::Atomic(..) => Words::of(graph.values[values[0]].ty, 1),
            _ if values.is_empty() => Words::of(graph.values[node.results[0]].ty, node.results.len()),
            _ => Words::of(graph.values[values[0]].ty, values.len()),
        };
        let bytes = words.bytes * words.count;
        let sums: Option<Vec<Sum>> = pointers.iter().map(|&pointer| Sum::of(graph, pointer)).collect();
        let Some(sums) = sums.filter(|_| (1..=JUNK_BYTES).contains(&bytes)) else {
            self.leave_to_host(index);
            return node.results.iter().for_each(|&result| _ = self.slot(result));
        };
        let results: Vec<Parts> = node.results.iter().map(|&result| self.new_locals(result)).collect();
        sums.iter().for_each(|sum| self.prepare(sum));
        let (done, has_usual_strides) = (self.begin(BLOCK), sums.iter().any(|sum| sum.is_usually_strided(graph)));
        for expects_strides in has_usual_strides.then_some(true).into_iter().chain([false]) {
            let in_bounds = self.begin(BLOCK);
            let locate = |(&pointer, sum): (&ValueId, &Sum)| {
                self.locate(pointer, sum, bytes, expects_strides && sum.is_usually_strided(graph))
            };
            let places: Vec<Addresses> = pointers.iter().zip(&sums).map(locate).collect();
            match *op {
                Op::Atomic(atomic, _) => {
                    let olds = self.update_lanes(atomic, places[0], values, !results.is_empty());
                    if let Some(&result) = node.results.first() {
                        let form = self.form(result);
                        let parts = if form.is_vector { self.assemble(&olds, form.ty) } else { [olds[0]; 2] };
                        self.assign(results[0], result, parts);
                    }
                }
                Op::Copy { .. } | Op::Zero { .. } => self.copy_lanes(places[0], places.get(1).copied(), bytes),
                Op::Store(_) => self.store(places[0], words, values),
                _ => self.load(places[0], words, &node.results, &results),
            }
            self.code.op_with(BR, 1);
            self.end(in_bounds);
        }
        self.leave_to_host(index);
        for (&result, &locals) in node.results.iter().zip(&results) {
            let slot = self.slot(result);
            self.assign(locals, result, slot);
        }
        self.end(done);
        node.results.iter().zip(results).for_each(|(&result, locals)| self.define(result, locals));
    }

    /// The host finds the operands in the frame, and leaves the results there.
    fn leave_to_host(&mut self, index: NodeIndex) {
        self.graph.nodes[index].operands.iter().for_each(|&operand| self.save(operand));
        let iteration = if self.is_loop { self.extend(ITERATION, false) } else { Long(0) };
        self.code.apply(CALL, &[Int(index as i32), Local(FRAME), MASK, iteration, Long(0)]);
        self.code.byte(HOST_FUNCTION as u8);
        self.code.op(DROP);
    }

    fn lane_addresses(&mut self, addresses: Addresses) -> [Operand; QUAD] {
        std::array::from_fn(|lane| match addresses {
            Addresses::Strided { first, stride } => self.plus(INT, first, stride * lane as i64),
            Addresses::Scattered(vector) => self.extract([vector; 2], INT, lane),
        })
    }

    /// As [`Self::lane_addresses`], with the junk's address for each idle lane.
    fn active_addresses(&mut self, addresses: Addresses) -> [Operand; QUAD] {
        let lanes = self.lane_addresses(addresses);
        if let Addresses::Scattered(_) = addresses {
            return lanes;
        }
        let (lanes, junk) =
            (lanes.map(|address| self.code.copy(Kind::I32, address)), self.input(Input::JunkAddress, INT));
        self.code.apply(NE[0], &[MASK, ALL_LANES]);
        self.code.op(IF);
        for (lane, address) in lanes.into_iter().enumerate() {
            let is_active = self.emit(AND, INT, &[MASK, Int(1 << lane)]);
            self.code.apply(SELECT[0], &[address, junk, is_active]);
            self.code.pop_to(address);
        }
        self.code.op(END);
        lanes
    }

    pub(super) fn read(&mut self, kind: Kind, opcode: Opcode, address: Operand, offset: u32) -> Operand {
        self.code.access(opcode, &[address], offset);
        self.code.pop(kind)
    }

    fn transpose(&mut self, [a, b, c, d]: [Operand; QUAD]) -> [Operand; QUAD] {
        let mut columns = [a; QUAD];
        for (half, lanes) in [[0, 4, 1, 5], [2, 6, 3, 7]].into_iter().enumerate() {
            let pairs = [self.code.shuffle([a, b], lanes), self.code.shuffle([c, d], lanes)];
            columns[2 * half] = self.code.shuffle(pairs, [0, 1, 4, 5]);
            columns[2 * half + 1] = self.code.shuffle(pairs, [2, 3, 6, 7]);
        }
        columns
    }

    fn load(&mut self, addresses: Addresses, words: Words, results: &[ValueId], places: &[Parts]) {
        let (ty, form) = (words.component, self.form(results[0]));
        let loaded = if form.is_vector { self.load_words(addresses, words) } else { Vec::new() };
        for (index, (&result, &place)) in results.iter().zip(places).enumerate() {
            let (word, bit) = words.holding(index);
            let parts = match addresses {
                Addresses::Strided { first, .. } if !form.is_vector => {
                    [self.read(form.kind(), opcodes_of(ty)[0], first, index as u32 * ty.bits() / 8); 2]
                }
                _ if ty.bits() == 8 * words.bytes => loaded[word],
                _ => {
                    let lowered = self.shift(SHR_U, INTS, loaded[word][0], bit);
                    [self.trimmed(form, lowered); 2]
                }
            };
            self.assign(place, result, parts);
        }
    }

    fn load_words(&mut self, addresses: Addresses, words: Words) -> Vec<Parts> {
        if let Some(first) = words.contiguous(addresses) {
            return vec![self.each(words.form(), &mut |this, at| match words.bytes {
                1 => {
                    let bytes = this.read(Kind::V128, V128_LOAD32_ZERO, first, 0);
                    let shorts = this.code.make(Kind::V128, I16X8_EXTEND_LOW_U, &[bytes]);
                    this.code.make(Kind::V128, I32X4_EXTEND_LOW_U, &[shorts])
                }
                2 => this.read(Kind::V128, V128_LOAD16X4_U, first, 0),
                _ => this.read(Kind::V128, V128_LOAD, first, at as u32 * VECTOR_BYTES),
            })];
        }
        let (lanes, mut loaded) = (self.lane_addresses(addresses), Vec::new());
        for word in (0..words.transposed()).step_by(QUAD) {
            let rows = lanes.map(|address| self.read(Kind::V128, V128_LOAD, address, word * words.bytes));
            loaded.extend(self.transpose(rows).map(|column| [column; 2]));
        }
        for offset in (words.transposed()..words.count).map(|word| word * words.bytes) {
            let mut parts = [self.constant(INTS, 0); 2];
            for (lane, address) in lanes.into_iter().enumerate() {
                let (at, index) = words.place(lane);
                if index == 0 && words.bytes >= 4 {
                    self.code.access(V128_LOAD32_ZERO + words.bytes as Opcode / 8, &[address], offset);
                } else {
                    self.code.access(V128_LOAD8_LANE + words.bytes.ilog2() as Opcode, &[address, parts[at]], offset);
                    self.code.byte(index);
                }
                parts[at] = self.code.pop(Kind::V128);
            }
            loaded.push(parts);
        }
        loaded
    }

    /// Lanes store in rising order, so the last one's value stays where several have one address.
    fn store(&mut self, addresses: Addresses, words: Words, values: &[ValueId]) {
        if let Addresses::Strided { first, stride: 0 } = addresses
            && values.iter().all(|&value| self.graph.values[value].is_uniform())
        {
            for (index, &value) in (0..).zip(values) {
                let operands = [first, self.parts(value)[0]];
                self.code.access(opcodes_of(words.component)[1], &operands, index * words.component.bits() / 8);
            }
            return;
        }
        let mut packed: Vec<Parts> = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            match (self.vector(value), words.holding(index)) {
                (parts, (_, 0)) => packed.push(parts),
                (parts, (word, bit)) => {
                    let raised = self.shift(SHL, INTS, parts[0], bit);
                    packed[word] = [self.emit(OR, INTS, &[packed[word][0], raised]); 2];
                }
            }
        }
        if let Some(first) = words.contiguous(addresses).filter(|_| words.bytes >= 4) {
            return self.store_contiguous(first, words.form(), packed[0]);
        }
        let (whole, rest) = packed.split_at(words.transposed() as usize);
        let rows: Vec<_> =
            whole.chunks(QUAD).map(|it| self.transpose([it[0][0], it[1][0], it[2][0], it[3][0]])).collect();
        for (lane, address) in self.active_addresses(addresses).into_iter().enumerate() {
            for (index, row) in (0..).zip(&rows) {
                self.code.access(V128_STORE, &[address, row[lane]], index * VECTOR_BYTES);
            }
            for (word, parts) in (words.transposed()..).zip(rest) {
                let (at, index) = words.place(lane);
                self.code.access(
                    V128_STORE8_LANE + words.bytes.ilog2() as Opcode,
                    &[address, parts[at]],
                    word * words.bytes,
                );
                self.code.byte(index);
            }
        }
    }

    /// An idle lane stores what is there already.
    fn store_contiguous(&mut self, first: Operand, form: Form, parts: Parts) {
        let offsets = (0..form.part_count()).map(|at| (at, at as u32 * VECTOR_BYTES));
        self.code.apply(EQ[0], &[MASK, ALL_LANES]);
        self.code.op(IF);
        offsets.clone().for_each(|(at, offset)| self.code.access(V128_STORE, &[first, parts[at]], offset));
        self.code.op(ELSE);
        let mask = self.mask_vector();
        let masks = self.widen_mask(mask, form);
        for (at, offset) in offsets {
            let old = self.read(Kind::V128, V128_LOAD, first, offset);
            let blended = self.emit(SELECT, form, &[parts[at], old, masks[at]]);
            self.code.access(V128_STORE, &[first, blended], offset);
        }
        self.code.op(END);
    }

    /// With no source, it stores zeros.
    fn copy_lanes(&mut self, target: Addresses, source: Option<Addresses>, bytes: u32) {
        // The last piece may overlap the one before it.
        let size = 1 << bytes.min(VECTOR_BYTES).ilog2();
        let offsets: Vec<u32> = (0..bytes).step_by(size as usize).map(|offset| offset.min(bytes - size)).collect();
        let (kind, [load, store]) = match Type::integer(8 * size) {
            Some(ty) => (Form::scalar(ty).kind(), opcodes_of(ty)),
            None => (Kind::V128, [V128_LOAD, V128_STORE]),
        };
        let zero = self.constant(Type::integer(8 * size).map_or(INTS, Form::scalar), 0);
        let sources = source.map(|source| self.lane_addresses(source));
        for (lane, target) in self.active_addresses(target).into_iter().enumerate() {
            let read = |&offset: &u32| sources.map_or(zero, |sources| self.read(kind, load, sources[lane], offset));
            let pieces: Vec<Operand> = offsets.iter().map(read).collect();
            pieces
                .into_iter()
                .zip(&offsets)
                .for_each(|(piece, &offset)| self.code.access(store, &[target, piece], offset));
        }
    }

    /// Gives each lane's old value. If the atomic `is_poll`, the context notes whether it has changed anything.
    fn update_lanes(&mut self, op: AtomicOp, addresses: Addresses, values: &[ValueId], is_poll: bool) -> Vec<Operand> {
        let form = Form::scalar(self.graph.values[values[0]].ty);
        let ([load, store], mut olds) = (opcodes_of(form.ty), Vec::new());
        let mut changed_lanes = Int(0);
        for (lane, address) in self.active_addresses(addresses).into_iter().enumerate() {
            let (old, operand) = (self.read(form.kind(), load, address, 0), self.lane(values[0], lane));
            let new = match op {
                AtomicOp::Update(op) => {
                    self.binary(op, form, old, operand).expect("atomics add, combine bits or compare")
                }
                AtomicOp::CompareExchange => {
                    let operands = [self.lane(values[1], lane), old, self.has_same_bits(old, operand, form.ty)];
                    self.emit(SELECT, form, &operands)
                }
                _ => operand,
            };
            self.code.access(store, &[address, new], 0);
            if is_poll {
                let is_same = self.has_same_bits(old, new, form.ty);
                let own_bit = self.emit(SELECT, INT, &[Int(0), Int(1 << lane), is_same]);
                changed_lanes = self.emit(OR, INT, &[changed_lanes, own_bit]);
            }
            olds.push(old);
        }
        if is_poll {
            let changed_lanes = self.emit(AND, INT, &[changed_lanes, MASK]);
            self.update(Memory { load: I32_LOAD, base: CONTEXT, offset: CHANGED }, OR, changed_lanes);
        }
        olds
    }

    fn has_same_bits(&mut self, a: Operand, b: Operand, ty: Type) -> Operand {
        let [a, b] = [a, b].map(|x| self.bits_of(x, ty));
        self.compare(Comparison::Eq, LONG, a, b)
    }
}
