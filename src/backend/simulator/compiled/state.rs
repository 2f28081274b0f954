//! The context and the frames of one launch, as [`layout`] arranges them, and the values that they hold.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Compiled, QUAD};
use crate::allocation::filled;
use crate::simulator::compute::evaluate;
use crate::simulator::lanes::Lane;
use crate::simulator::machine::Machine;
use crate::simulator::memory::{Memory, Object, PRIVATE};
use clscope_codegen::wasm::graph::{Action, Node, Source, ValueId};
use clscope_codegen::wasm::layout::{self, Input, MAX_OBJECT_BYTES, Slot, VECTOR_BYTES, object, splat};
use clscope_compiler::ir::{Op, Type, WorkItemQuery};

const CACHE_LINE_BYTES: usize = 64;

pub struct State {
    pub compiled: Arc<Compiled>,
    /// The context, the frames and the table of objects, as words of 32 bits. Compiled code has their addresses.
    words: Vec<u32>,
    /// Offsets in `words`, in bytes.
    context: u32,
    frames: u32,
    pub frame_bytes: u32,
    pub quad_count: usize,
    /// By value, those that are fixed for the launch.
    fixed: Vec<u64>,
    /// The inputs that change with the group, and their offsets.
    group_queries: Vec<(WorkItemQuery, u8, u32)>,
}

/// Where a vector lies in each frame, in words.
#[derive(Clone, Copy)]
pub struct Column {
    start: usize,
    is_wide: bool,
}

/// The frames from one quad on, whose first lane is 0 here.
pub struct Frames<'a> {
    words: &'a mut [u32],
    frame_words: usize,
}

impl Frames<'_> {
    #[inline(always)]
    fn place(&self, column: Column, lane: usize) -> usize {
        lane / QUAD * self.frame_words + column.start + ((lane % QUAD) << usize::from(column.is_wide))
    }

    /// A true `bool` has 32 bits set.
    #[inline(always)]
    pub fn read(&self, column: Column, lane: usize) -> u64 {
        let place = self.place(column, lane);
        u64::from(self.words[place]) | if column.is_wide { u64::from(self.words[place + 1]) << 32 } else { 0 }
    }

    #[inline(always)]
    pub fn write(&mut self, column: Column, lane: usize, bits: u64) {
        let place = self.place(column, lane);
        self.words[place] = bits as u32;
        if column.is_wide {
            self.words[place + 1] = (bits >> 32) as u32;
        }
    }
}

pub fn address_of<T>(items: &[T]) -> u32 {
    items.as_ptr().expose_provenance() as u32
}

fn host_address(memory: &mut Memory, pointer: u64) -> u32 {
    let &Object { store, start, .. } = memory.object(pointer);
    (memory.stores[store].as_mut_ptr().expose_provenance() + start) as u32
}

/// The bytes of an object that compiled code may touch.
fn reach(memory: &Memory, pointer: u64) -> u64 {
    let object = memory.object(pointer);
    object.size.min(memory.stores[object.store].len().saturating_sub(object.start) as u64).min(MAX_OBJECT_BYTES)
}

impl State {
    /// `None` if the host has no room.
    pub fn new(compiled: Arc<Compiled>, machine: &mut Machine) -> Option<Self> {
        let (layout, size) = (&compiled.layout, machine.group.size() as usize);
        // With an odd number of vectors in each, the frames' slots spread over the cache's sets.
        let (quad_count, frame_bytes) = (size.div_ceil(QUAD), layout.frame_bytes | VECTOR_BYTES);
        let parts = [
            layout.context_bytes().into(),
            quad_count as u64 * u64::from(frame_bytes),
            machine.memory.objects.len() as u64 * u64::from(object::ENTRY_BYTES),
        ];
        let words = filled(0, (parts.iter().sum::<u64>() + CACHE_LINE_BYTES as u64) / 4, "compiled code").ok()?;
        if size > 1 {
            // The spare lanes of the last quad read their private variables like any other.
            let length = quad_count * QUAD * machine.memory.private_bytes();
            let private = &mut machine.memory.stores[PRIVATE];
            private.try_reserve_exact(length - private.len()).ok()?;
            private.resize(length, 0);
        }
        let context = address_of(&words).wrapping_neg() % CACHE_LINE_BYTES as u32;
        let (frames, fixed) = (context + parts[0] as u32, vec![0; compiled.graph.values.len()]);
        let mut state =
            Self { compiled, words, context, frames, frame_bytes, quad_count, fixed, group_queries: Vec::new() };
        state.evaluate_prelude(machine);
        state.fill_context(machine);
        state.fill_frames(machine);
        Some(state)
    }

    fn evaluate_prelude(&mut self, machine: &Machine) {
        let compiled = self.compiled.clone();
        for (fixed, value) in self.fixed.iter_mut().zip(&compiled.graph.values) {
            match value.source {
                Source::Constant(bits) => *fixed = bits,
                Source::Register(register) => *fixed = machine.registers.get(register, 0),
                _ => {}
            }
        }
        for node in &compiled.graph.prelude {
            self.fixed[node.results[0]] = self.evaluate(node, 0, machine);
        }
    }

    fn fill_context(&mut self, machine: &mut Machine) {
        let (compiled, table, memory) = (self.compiled.clone(), self.frame(self.quad_count), &mut machine.memory);
        for word in 0..QUAD as u32 * (1 << QUAD) {
            let (mask, lane) = (word / QUAD as u32, word % QUAD as u32);
            self.set_word(self.context + layout::MASK_VECTORS + 4 * word, (mask >> lane & 1).wrapping_neg());
        }
        for (&input, &offset) in &compiled.layout.inputs {
            let word = |number: u64| splat(number, false);
            let vector = match input {
                Input::Bits(vector) => vector,
                Input::Value(value) => splat(self.fixed[value], compiled.graph.values[value].ty.bits() == 64),
                Input::Query(query, axis) => {
                    self.group_queries.push((query, axis, self.context + offset));
                    continue;
                }
                Input::HostAddress(start) => word(host_address(memory, self.fixed[start]).into()),
                Input::Room(start, bytes) => word((reach(memory, self.fixed[start]) + 1).saturating_sub(bytes.into())),
                Input::JunkAddress => word(self.address(self.context + layout::JUNK).into()),
                Input::ObjectTable => word(self.address(table).into()),
                Input::ObjectCount => word(memory.objects.len() as u64),
            };
            self.set_long(self.context + offset, vector[0]);
            self.set_long(self.context + offset + 8, vector[1]);
        }
        for index in 0..memory.objects.len() {
            let (entry, pointer) = (table + index as u32 * object::ENTRY_BYTES, memory.pointer_to(index));
            let size = if memory.objects[index].store == PRIVATE { object::PRIVATE_SIZE } else { object::SHARED_SIZE };
            self.set_long(entry + object::POINTER, pointer);
            self.set_word(entry + object::HOST_ADDRESS, host_address(memory, pointer));
            self.set_word(entry + size, reach(memory, pointer) as u32);
        }
    }

    fn fill_frames(&mut self, machine: &Machine) {
        for quad in 0..self.quad_count {
            self.set_word(
                self.frame(quad) + layout::PRIVATE_OFFSET,
                (quad * QUAD * machine.memory.private_bytes()) as u32,
            );
        }
        for (&slot, &offset) in &self.compiled.clone().layout.slots {
            let Slot::Query(query, axis) = slot else { continue };
            let answer = |lane: usize| machine.group.answer(query, axis.into(), lane as Lane) as u32;
            for lane in 0..machine.group.size() as usize {
                let place = self.frame(lane / QUAD) + offset + 4 * (lane % QUAD) as u32;
                self.set_word(place, answer(lane).wrapping_sub(answer(0)));
            }
        }
    }

    /// Makes every lane active, for the machine's group.
    pub fn start_group(&mut self, machine: &Machine) {
        for &(query, axis, offset) in &self.group_queries {
            self.words[offset as usize / 4..][..QUAD].fill(machine.group.answer(query, axis.into(), 0) as u32);
        }
        let (size, frames) = (machine.group.size() as usize, &mut self.words[self.frames as usize / 4..]);
        for quad in 0..self.quad_count {
            frames[(quad * self.frame_bytes as usize + layout::ACTIVE as usize) / 4] =
                (1 << QUAD.min(size - quad * QUAD)) - 1;
        }
    }

    pub fn address(&self, offset: u32) -> u32 {
        address_of(&self.words) + offset
    }

    pub fn context_address(&mut self) -> u32 {
        self.words.as_mut_ptr().expose_provenance() as u32 + self.context
    }

    /// A quad's frame, as an offset.
    pub fn frame(&self, quad: usize) -> u32 {
        self.frames + quad as u32 * self.frame_bytes
    }

    pub fn quad_at(&self, frame_address: u32) -> usize {
        ((frame_address - self.address(self.frames)) / self.frame_bytes) as usize
    }

    pub fn word(&self, offset: u32) -> u32 {
        self.words[offset as usize / 4]
    }

    pub fn set_word(&mut self, offset: u32, word: u32) {
        self.words[offset as usize / 4] = word;
    }

    pub fn note_change(&mut self) {
        self.set_word(self.context + layout::CHANGED, 1);
    }

    /// Whether an atomic whose result is used has changed something since the last call.
    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.words[(self.context + layout::CHANGED) as usize / 4]) != 0
    }

    /// `None` if one of these vectors is never kept, as a result that nothing uses is not.
    pub fn columns<const N: usize>(&self, values: [ValueId; N]) -> Option<[Column; N]> {
        let Compiled { graph, layout, .. } = &*self.compiled;
        let column = |id: ValueId| Column {
            start: layout.value_slots[id] as usize / 4,
            is_wide: graph.values[id].ty.bits() == 64,
        };
        Some(values.map(column)).filter(|columns| columns.iter().all(|column| column.start != 0))
    }

    pub fn frames_from(&mut self, quad: usize) -> Frames<'_> {
        let start = self.frame(quad) as usize / 4;
        Frames { words: &mut self.words[start..], frame_words: self.frame_bytes as usize / 4 }
    }

    fn set_long(&mut self, offset: u32, bits: u64) {
        self.set_word(offset, bits as u32);
        self.set_word(offset + 4, (bits >> 32) as u32);
    }

    /// Where a lane of a value lies, or its first lane if it has a stride. `None` if the value is never kept.
    #[inline(always)]
    fn place(&self, id: ValueId, lane: Lane) -> Option<u32> {
        let (value, slot) = (&self.compiled.graph.values[id], self.compiled.layout.value_slots[id]);
        let index = if value.stride.is_some() { 0 } else { u32::from(lane) % QUAD as u32 };
        (slot != 0)
            .then(|| self.frame(usize::from(lane) / QUAD) + slot + index * if value.ty.bits() == 64 { 8 } else { 4 })
    }

    /// A value that is fixed or in the frame, or is deferred and made of such values.
    #[inline]
    pub fn get(&self, id: ValueId, lane: Lane, machine: &Machine) -> u64 {
        let value = &self.compiled.graph.values[id];
        if value.is_deferred {
            return self.evaluate(&self.compiled.graph.nodes[value.defined], lane, machine);
        }
        let Some(place) = self.place(id, lane) else { return self.fixed[id] };
        let high = if value.ty.bits() == 64 { self.word(place + 4) } else { 0 };
        let distance = value.stride.unwrap_or(0) * (i64::from(lane) % QUAD as i64);
        (u64::from(high) << 32 | u64::from(self.word(place))).wrapping_add_signed(distance) & value.ty.mask()
    }

    /// Sets a value that is a vector or is uniform.
    #[inline]
    pub fn set(&mut self, id: ValueId, lane: Lane, bits: u64) {
        let (value, Some(place)) = (&self.compiled.graph.values[id], self.place(id, lane)) else { return };
        match value.ty {
            ty if ty.bits() == 64 => self.set_long(place, bits),
            Type::Bool if value.stride.is_none() => self.set_word(place, (bits as u32).wrapping_neg()),
            _ => self.set_word(place, bits as u32),
        }
    }

    #[inline(never)]
    fn evaluate(&self, node: &Node, lane: Lane, machine: &Machine) -> u64 {
        let types = self.compiled.graph.types(node);
        match &node.action {
            &Action::Compute(Op::WorkItem(query, axis)) => {
                machine.group.answer(query, axis.into(), lane) & types[1].mask()
            }
            Action::Compute(op) => {
                let operands: SmallVec<[u64; 4]> =
                    node.operands.iter().map(|&it| self.get(it, lane, machine)).collect();
                evaluate(op, types, &operands, &machine.memory)
            }
            _ => unreachable!("only an operation is evaluated"),
        }
    }
}
