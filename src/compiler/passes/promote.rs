//! Turns private variables into SSA values, like LLVM's `mem2reg` and scalar replacement of aggregates.
//!
//! `slots` splits each variable into scalars. One forward walk then keeps the current value of each slot: a store sets
//! that value, and a load is replaced by it. Where other compilers insert phi nodes, a region *carries* each slot that
//! it writes and that outlives it: the region gets a result for the slot, and a loop gets a parameter too.
//!
//! ```text
//! store &x, 0                     %x = if %c {
//! if %c { store &x, 1 } { }   =>    break 1
//! %x = load &x                    } { break 0 }
//! ```
//!
//! Many of those results are never used, so dead-code removal should follow.

use std::ops::Range;

use super::slots::{Place, Slots};
use crate::ir::*;
use clscope_base::sort::sort;

/// Returns whether any variable was promoted.
pub fn promote(function: &mut Function, module: &Module) -> bool {
    if function.variables.is_empty() {
        return false;
    }
    let slots = Slots::of(function, module.pointer_bytes);
    if slots.is_empty() {
        return false;
    }
    let carried = carried_slots(function, &slots);
    let mut body = std::mem::take(&mut function.body);
    let mut promoter = Promoter {
        current: slots.slots.iter().map(|slot| function.undefined(slot.ty)).collect(),
        replacements: (0..function.value_count() as u32).map(Value).collect(),
        builder: Builder::new(function, module.size_type()),
        slots: &slots,
        carried,
        undo: Vec::new(),
    };
    promoter.block(&mut body);
    function.body = body;
    true
}

/// The slots that an instruction writes.
fn written(instruction: &Instruction, function: &Function, slots: &Slots) -> Range<usize> {
    let bytes = match instruction.op {
        Op::Store(_) => {
            function.ty(instruction.operands[1]).bytes(slots.pointer_bytes) * (instruction.operands.len() as u32 - 1)
        }
        Op::Copy { bytes, .. } | Op::Zero { bytes, .. } => bytes,
        Op::Declare => u32::MAX,
        _ => return 0..0,
    };
    slots.place(instruction.operands[0]).map_or(0..0, |place| slots.overlapping(place, bytes))
}

/// The positions of the first and last instructions that use a variable, counted from 1 in the order of `visit`.
#[derive(Clone, Copy)]
struct Lifetime {
    /// 0 unless the first use is a `Declare`, since a loop could otherwise bring a value back to that use.
    first: usize,
    last: usize,
}

/// By variable. `None` for a variable that has no slots.
fn lifetimes(function: &Function, slots: &Slots) -> Vec<Option<Lifetime>> {
    let mut lifetimes = vec![None; function.variables.len()];
    let mut position = 0;
    function.body.visit(&mut |instruction| {
        position += 1;
        for place in instruction.operands.iter().filter_map(|&operand| slots.place(operand)) {
            let first = if instruction.op == Op::Declare { position } else { 0 };
            lifetimes[place.variable.index()].get_or_insert(Lifetime { first, last: 0 }).last = position;
        }
    });
    lifetimes
}

/// By label, the slots that each region writes, except those of variables that live only within the region.
fn carried_slots(function: &Function, slots: &Slots) -> Vec<Vec<usize>> {
    let carried = vec![Vec::new(); function.label_count()];
    let mut finder = CarriedFinder { function, slots, lifetimes: lifetimes(function, slots), position: 0, carried };
    finder.block(&function.body, &mut Vec::new());
    finder.carried
}

struct CarriedFinder<'a> {
    function: &'a Function,
    slots: &'a Slots,
    lifetimes: Vec<Option<Lifetime>>,
    position: usize,
    carried: Vec<Vec<usize>>,
}

impl CarriedFinder<'_> {
    /// Adds the slots that `block` writes to `writes`.
    fn block(&mut self, block: &Block, writes: &mut Vec<usize>) {
        for instruction in &block.instructions {
            self.position += 1;
            writes.extend(written(instruction, self.function, self.slots));
            let Some(label) = instruction.op.label() else { continue };
            let (region_start, mut inner) = (self.position, Vec::new());
            instruction.blocks.iter().for_each(|block| self.block(block, &mut inner));
            let region_end = self.position;
            sort(&mut inner);
            inner.dedup();
            inner.retain(|&slot| {
                let lifetime = self.lifetimes[self.slots.slots[slot].variable.index()];
                lifetime.is_some_and(|Lifetime { first, last }| first <= region_start || last > region_end)
            });
            writes.extend(&inner);
            self.carried[label.index()] = inner;
        }
    }
}

struct Promoter<'a> {
    builder: Builder<'a>,
    slots: &'a Slots,
    carried: Vec<Vec<usize>>,
    /// By slot, the value that it has at this point of the walk.
    current: Vec<Value>,
    /// Each write in the open blocks, as the slot and its earlier value, to be undone when its block ends.
    undo: Vec<(usize, Value)>,
    /// By value: what a removed load would have loaded. Any other value maps to itself.
    replacements: Vec<Value>,
}

impl Promoter<'_> {
    fn block(&mut self, block: &mut Block) {
        self.builder.begin_block();
        std::mem::take(&mut block.instructions).into_iter().for_each(|instruction| self.instruction(instruction));
        block.instructions = self.builder.end_block(Jump::Unreachable, &[]).instructions;
        self.resolve(&mut block.exit.values);
        if let Some(label) = block.exit.jump.region() {
            block.exit.values.extend(self.carried[label.index()].iter().map(|&slot| self.current[slot]));
        }
    }

    fn resolve(&self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = self.replacements[value.index()]);
    }

    fn set(&mut self, slot: usize, value: Value) {
        self.builder.function.suggest_name(value, self.slots.slots[slot].variable);
        self.undo.push((slot, std::mem::replace(&mut self.current[slot], value)));
    }

    /// Gives each slot that the region carries a new value, and adds those to `values`.
    fn redefine(&mut self, label: Label, values: &mut Values) {
        for position in 0..self.carried[label.index()].len() {
            let slot = self.carried[label.index()][position];
            let value = self.builder.function.new_value(self.slots.slots[slot].ty);
            self.set(slot, value);
            values.push(value);
        }
    }

    fn instruction(&mut self, mut instruction: Instruction) {
        let Some(label) = instruction.op.label() else { return self.operation(instruction) };
        self.resolve(&mut instruction.operands);
        self.builder.span = instruction.span;
        self.region(label, &mut instruction);
        self.builder.push(instruction);
    }

    /// Not inlined, to keep the frames of the recursive functions small.
    #[inline(never)]
    fn operation(&mut self, mut instruction: Instruction) {
        let place = instruction.operands.first().and_then(|&pointer| self.slots.place(pointer));
        let source = instruction.operands.get(1).and_then(|&pointer| self.slots.place(pointer));
        let overwritten = written(&instruction, self.builder.function, self.slots);
        self.resolve(&mut instruction.operands);
        self.builder.span = instruction.span;
        match (&instruction.op, place) {
            (Op::Offset { .. }, Some(_)) => {}
            (Op::Load(_), Some(place)) => {
                for (lane, &result) in instruction.results.iter().enumerate() {
                    let ty = self.builder.ty(result);
                    self.replacements[result.index()] = self.read(self.lane(place, ty, lane), ty);
                }
            }
            (Op::Store(_), Some(place)) => {
                for (lane, &value) in instruction.operands[1..].iter().enumerate() {
                    self.write(self.lane(place, self.builder.ty(value), lane), value);
                }
            }
            (Op::Zero { .. } | Op::Declare, Some(_)) => {
                let definition =
                    if instruction.op == Op::Declare { Definition::Undefined } else { Definition::Constant(0) };
                for slot in overwritten {
                    let value = self.builder.function.intern(self.slots.slots[slot].ty, definition);
                    self.set(slot, value);
                }
            }
            (&Op::Copy { align, .. }, Some(to)) => {
                self.copy_in(overwritten, to, source, instruction.operands[1], align)
            }
            (&Op::Copy { bytes, align }, None) if let Some(from) = source => {
                self.copy_out(from, bytes, instruction.operands[0], align);
            }
            _ => self.builder.push(instruction),
        }
    }

    fn region(&mut self, label: Label, region: &mut Instruction) {
        let is_loop = region.op.is_loop();
        if is_loop {
            region.operands.extend(self.carried[label.index()].iter().map(|&slot| self.current[slot]));
        }
        let mark = self.undo.len();
        for block in &mut region.blocks {
            if is_loop {
                self.redefine(label, &mut block.parameters);
            }
            self.block(block);
            self.undo.drain(mark..).rev().for_each(|(slot, value)| self.current[slot] = value);
        }
        self.redefine(label, &mut region.results);
    }

    /// The place of lane number `lane` of a vector at `place`.
    fn lane(&self, place: Place, ty: Type, lane: usize) -> Place {
        Place { offset: place.offset + lane as i64 * i64::from(ty.bytes(self.slots.pointer_bytes)), ..place }
    }

    /// The slot that holds a place, and the place's first bit in it.
    fn slot_at(&self, place: Place) -> (usize, u64) {
        let slot = self.slots.overlapping(place, 1).start;
        (slot, 8 * (place.offset as u64 - u64::from(self.slots.slots[slot].offset)))
    }

    /// The current value at a place, which may be only a part of an integer slot.
    fn read(&mut self, place: Place, ty: Type) -> Value {
        let (slot, shift) = self.slot_at(place);
        let whole = self.current[slot];
        if self.builder.ty(whole) == ty {
            return whole;
        }
        let shifted = self.builder.binary_constant(BinaryOp::LShr, whole, shift);
        let part = self.builder.resize(shifted, Type::integer(ty.bits()).unwrap_or(ty), false);
        self.builder.convert(Conversion::Bitcast, part, ty)
    }

    /// Sets the value at a place. If that is only a part of an integer slot, the other bits are kept.
    fn write(&mut self, place: Place, mut value: Value) {
        let (slot, shift) = self.slot_at(place);
        let (ty, slot_type) = (self.builder.ty(value), self.slots.slots[slot].ty);
        if ty != slot_type {
            value = self.builder.convert(Conversion::Bitcast, value, Type::integer(ty.bits()).unwrap_or(ty));
        }
        if ty.bits() < slot_type.bits() {
            let wide = self.builder.resize(value, slot_type, false);
            let placed = self.builder.binary_constant(BinaryOp::Shl, wide, shift);
            // If the slot was undefined, its other bits become zeros: an `Or` with undefined bits would be undefined.
            let is_fresh = self.builder.function.definition(self.current[slot]) == Definition::Undefined;
            // The simulator's checker looks for this `And` even then, to learn that a write was partial.
            let kept = self.builder.binary_constant(BinaryOp::And, self.current[slot], !(ty.mask() << shift));
            value = if is_fresh { placed } else { self.builder.binary(BinaryOp::Or, kept, placed) };
        }
        self.set(slot, value);
    }

    /// Splits slots into runs that one load or store can move: up to four neighbours of one type.
    fn runs(&self, slots: Range<usize>) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for index in slots {
            let slot = self.slots.slots[index];
            let follows = |run: &&mut Range<usize>| {
                let (first, size) = (self.slots.slots[run.start], slot.ty.bytes(self.slots.pointer_bytes));
                run.len() < 4 && first.ty == slot.ty && first.offset + run.len() as u32 * size == slot.offset
            };
            match runs.last_mut().filter(follows) {
                Some(run) => run.end += 1,
                None => runs.push(index..index + 1),
            }
        }
        runs
    }

    /// For a copy between `place` and the memory at `pointer`: the address in that memory which corresponds to `slot`,
    /// and its alignment.
    fn address_for_slot(&mut self, slot: usize, place: Place, pointer: Value, align: u32) -> (Value, MemoryAccess) {
        let offset = self.slots.slots[slot].offset - place.offset as u32;
        (self.builder.offset_bytes(pointer, offset), MemoryAccess::aligned(1 << (align | offset).trailing_zeros()))
    }

    /// A copy into `slots`, which start at `to`. The source is the promoted place `from`, or else the memory at
    /// `pointer`.
    fn copy_in(&mut self, slots: Range<usize>, to: Place, from: Option<Place>, pointer: Value, align: u32) {
        let mut values = Vec::new();
        for run in self.runs(slots.clone()) {
            let ty = self.slots.slots[run.start].ty;
            if let Some(from) = from {
                for slot in run {
                    let offset = i64::from(self.slots.slots[slot].offset) - to.offset + from.offset;
                    values.push(self.gather(Place { offset, ..from }, ty));
                }
            } else {
                let (address, access) = self.address_for_slot(run.start, to, pointer, align);
                values.extend(self.builder.load(address, ty, run.len(), access));
            }
        }
        slots.zip(values).for_each(|(slot, value)| self.set(slot, value));
    }

    /// Reads a value from a variable whose slots need not line up with it.
    fn gather(&mut self, place: Place, ty: Type) -> Value {
        let bytes = ty.bytes(self.slots.pointer_bytes);
        let overlapping = self.slots.overlapping(place, bytes);
        if overlapping.len() == 1 && self.slots.slots[overlapping.start].ty == ty && self.slot_at(place).1 == 0 {
            return self.current[overlapping.start];
        }
        let mut parts = Vec::new();
        for offset in place.offset..place.offset + i64::from(bytes) {
            let (slot, shift) = self.slot_at(Place { offset, ..place });
            let mut whole = self.current[slot];
            if self.builder.ty(whole).is_pointer() {
                whole = self.builder.convert(Conversion::PointerToInteger, whole, self.builder.size_type);
            }
            parts.push(self.builder.reinterpret(&[whole], Type::I8)[shift as usize / 8]);
        }
        let number = self.builder.reinterpret(&parts, if ty.is_pointer() { self.builder.size_type } else { ty })[0];
        self.builder.convert(Conversion::IntegerToPointer, number, ty)
    }

    /// A copy from a promoted place to the memory at `pointer`.
    fn copy_out(&mut self, from: Place, bytes: u32, pointer: Value, align: u32) {
        for run in self.runs(self.slots.overlapping(from, bytes)) {
            let (address, access) = self.address_for_slot(run.start, from, pointer, align);
            self.builder.store(address, &self.current[run], access);
        }
    }
}
