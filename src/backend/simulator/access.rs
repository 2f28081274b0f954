//! Loads, stores, copies and atomics. Out of bounds, a load gives zeros and a store does nothing. A vector that
//! lies partly out of bounds is accessed component by component.

use super::lanes::Lane;
use super::machine::Machine;
use super::memory::{PRIVATE, Target, read_bits, write_bits};
use super::out_of_bounds::OutOfBounds;
use super::program::{Register, Step};
use crate::AccessKind;
use clscope_compiler::ir::*;

/// The bytes that a copy moves for the cost of one step.
pub(super) const BYTES_PER_STEP: u64 = 8;

/// What an atomic that writes leaves in memory. `operand` gives the instruction's operands by position.
#[inline(always)]
pub(super) fn updated(atomic: AtomicOp, ty: Type, old: u64, operand: impl Fn(usize) -> u64) -> u64 {
    match atomic {
        AtomicOp::Update(op) => eval::binary(op, ty, old, operand(1)),
        AtomicOp::CompareExchange if old == operand(1) => operand(2),
        AtomicOp::CompareExchange => old,
        _ => operand(1),
    }
}

impl Machine {
    pub(super) fn access(&mut self, op: &Op, step: &Step) {
        match *op {
            Op::Load(_) | Op::UniformLoad | Op::Atomic(AtomicOp::Load, _) => self.load(op, step),
            Op::Store(_) | Op::Atomic(AtomicOp::Store, _) => self.store(op, step),
            Op::Atomic(atomic, _) => {
                self.update(op, atomic, step);
                if let Some(meetings) = self.meetings.as_mut().filter(|_| step.is_result_used) {
                    meetings.note_poll(self.targets.iter().any(|target| target.changed));
                }
            }
            Op::Copy { bytes, .. } => self.copy(op, step, bytes),
            Op::Zero { bytes, .. } => {
                self.resolve(step.operands[0], bytes, 1, AccessKind::Write);
                self.targets.iter().for_each(|it| self.memory.stores[it.store][it.at..][..bytes as usize].fill(0));
                self.check(|checker, machine| checker.wrote(op, step, bytes, machine));
            }
            _ => unreachable!("lowering leaves no {op:?}"),
        }
        if self.checker.is_some() && self.meetings.is_some() && self.targets.iter().any(|it| it.store != PRIVATE) {
            self.note_work();
        }
        let writes = !matches!(op, Op::Load(_) | Op::UniformLoad | Op::Atomic(AtomicOp::Load, _));
        let changed = || writes && self.targets.iter().any(|target| target.changed && target.store != PRIVATE);
        self.deadlock.note_access(matches!(op, Op::Atomic(..)), changed);
    }

    /// Sets `targets` to where each active lane's access lands, and reports the lanes that are out of bounds.
    fn resolve(&mut self, pointer: Register, bytes: u32, components: usize, kind: AccessKind) {
        let (pointers, memory) = (self.registers.row(pointer), &self.memory);
        self.common_store = memory.targets_in_one_object(pointers, &self.active, bytes, &mut self.targets);
        if self.common_store.is_none() {
            self.targets.clear();
            self.targets.extend(
                self.active.iter().filter_map(|&lane| memory.target(pointers[usize::from(lane)].get(), bytes, lane)),
            );
        }
        self.extra_cost += u64::from(bytes) / BYTES_PER_STEP * self.active.len() as u64;
        if let Some(journal) = self.journal.as_mut().filter(|_| kind != AccessKind::Read) {
            journal.record(&self.memory, &self.targets, bytes as usize);
        }
        if self.targets.len() < self.active.len() {
            self.report_out_of_bounds(pointer, bytes, components, kind);
        }
    }

    /// Reports the first lane that is out of bounds: as a finding under a check, or else as a warning.
    #[cold]
    fn report_out_of_bounds(&mut self, register: Register, bytes: u32, components: usize, kind: AccessKind) {
        // Both lists are in lane order, so the first difference is the first lane that has no target.
        let position = self.targets.iter().zip(&self.active).take_while(|(target, lane)| target.lane == **lane).count();
        let lane = self.active[position];
        let pointer = self.registers.get(register, lane);
        let is_wild = |&lane: &Lane| self.memory.is_wild(self.registers.get(register, lane));
        self.bounds_warnings.has_wild_access |= self.active[position..].iter().any(is_wild);
        self.report_access(lane, pointer, bytes, components, kind);
    }

    pub(super) fn report_access(&mut self, lane: Lane, pointer: u64, bytes: u32, components: usize, kind: AccessKind) {
        let span = self.span();
        if self.checker.is_some() {
            return self.check(|checker, machine| checker.out_of_bounds(lane, pointer, bytes, kind, machine));
        }
        let size = bytes as usize / components;
        let is_inside =
            |index| self.memory.target(pointer.wrapping_add((index * size) as u64), size as u32, lane).is_some();
        let is_partial = (0..components).any(is_inside);
        let (group, memory) = (&self.group, &self.memory);
        let describe = || (group.name(group.work_item(lane)), OutOfBounds::of(pointer, bytes, kind, memory));
        self.bounds_warnings.add(span, kind, is_partial, describe);
    }

    /// For the lanes whose vector lies partly out of bounds, the components that are in bounds, each with its index in
    /// the vector.
    fn components_inside(&self, pointer: Register, size: usize, count: usize) -> Vec<(usize, Target)> {
        let mut inside = Vec::new();
        if count <= 1 || self.targets.len() == self.active.len() {
            return inside;
        }
        for &lane in &self.active {
            let start = self.registers.get(pointer, lane);
            let target =
                |index: usize, bytes| self.memory.target(start.wrapping_add((index * size) as u64), bytes as u32, lane);
            if target(0, size * count).is_none() {
                inside.extend((0..count).filter_map(|index| Some((index, target(index, size)?))));
            }
        }
        inside
    }

    /// Gives zeros to the lanes that are out of bounds, by clearing every lane before the rest are loaded.
    fn clear_results(&self, step: &Step) {
        if self.targets.len() < self.active.len() {
            step.results.iter().for_each(|&result| self.registers.generate(&self.active, result, |_| 0));
        }
    }

    fn load(&mut self, op: &Op, step: &Step) {
        let size = step.result_type.bytes(self.memory.pointer_bytes) as usize;
        let bytes = (size * step.results.len()) as u32;
        self.resolve(step.operands[0], bytes, step.results.len(), AccessKind::Read);
        self.clear_results(step);
        for (index, target) in self.components_inside(step.operands[0], size, step.results.len()) {
            let bits = read_bits(&self.memory.stores[target.store][target.at..][..size]);
            self.registers.set(step.results[index], target.lane, bits);
        }
        for (index, &result) in step.results.iter().enumerate() {
            let row = self.registers.row(result);
            if let (Some(store), 4) = (self.common_store, size) {
                let store = &self.memory.stores[store][index * 4..];
                self.targets.iter().for_each(|it| row[usize::from(it.lane)].set(read_bits(&store[it.at..it.at + 4])));
            } else if let (Some(store), 1) = (self.common_store, size) {
                let store = &self.memory.stores[store][index..];
                self.targets.iter().for_each(|it| row[usize::from(it.lane)].set(store[it.at].into()));
            } else {
                for target in &self.targets {
                    let bits = read_bits(&self.memory.stores[target.store][target.at + index * size..][..size]);
                    row[usize::from(target.lane)].set(bits);
                }
            }
            if step.result_type.is_pointer() {
                // Neighbours mostly hold the same pointer, and finding its object takes a search.
                let (mut last_address, mut last_pointer) = (0, 0);
                self.registers.generate(&self.active, result, |lane| {
                    let address = row[usize::from(lane)].get();
                    if address != last_address {
                        (last_address, last_pointer) = (address, self.memory.pointer_at(address));
                    }
                    last_pointer
                });
            }
        }
        self.check(|checker, machine| checker.read(op, step, bytes, machine));
    }

    fn store(&mut self, op: &Op, step: &Step) {
        let (size, values) = (step.operand_type.bytes(self.memory.pointer_bytes) as usize, &step.operands[1..]);
        let mask = if step.operand_type.is_pointer() { self.memory.address_mask } else { u64::MAX };
        let bytes = (size * values.len()) as u32;
        self.resolve(step.operands[0], bytes, values.len(), AccessKind::Write);
        for (index, target) in self.components_inside(step.operands[0], size, values.len()) {
            self.journal.iter_mut().for_each(|journal| journal.record(&self.memory, &[target], size));
            let place = &mut self.memory.stores[target.store][target.at..][..size];
            write_bits(place, self.registers.get(values[index], target.lane));
        }
        if let (Some(store), 4, 1) = (self.common_store, size, values.len()) {
            let (store, row) = (&mut self.memory.stores[store][..], self.registers.row(values[0]));
            for target in &mut self.targets {
                let (place, bits) = (&mut store[target.at..target.at + 4], row[usize::from(target.lane)].get() & mask);
                target.changed = read_bits(place) != bits;
                write_bits(place, bits);
            }
            return self.check(|checker, machine| checker.wrote(op, step, bytes, machine));
        }
        for target in &mut self.targets {
            target.changed = false;
            for (index, &value) in values.iter().enumerate() {
                let place = &mut self.memory.stores[target.store][target.at + index * size..][..size];
                let bits = self.registers.get(value, target.lane) & mask;
                target.changed |= read_bits(place) != bits;
                write_bits(place, bits);
            }
        }
        self.check(|checker, machine| checker.wrote(op, step, bytes, machine));
    }

    fn update(&mut self, op: &Op, atomic: AtomicOp, step: &Step) {
        let (ty, operands) = (step.result_type, &step.operands);
        let bytes = ty.bytes(self.memory.pointer_bytes);
        self.resolve(operands[0], bytes, 1, AccessKind::Atomic);
        self.clear_results(step);
        for target in &mut self.targets {
            let place = &mut self.memory.stores[target.store][target.at..][..bytes as usize];
            let old = read_bits(place);
            let new = updated(atomic, ty, old, |position| self.registers.get(operands[position], target.lane));
            write_bits(place, new);
            target.changed = new != old;
            self.registers.set(step.results[0], target.lane, old);
        }
        self.check(|checker, machine| checker.updated(op, atomic, step, bytes, machine));
    }

    fn copy(&mut self, op: &Op, step: &Step, bytes: u32) {
        let size = bytes as usize;
        self.resolve(step.operands[1], bytes, 1, AccessKind::Read);
        self.check(|checker, machine| checker.read(op, step, bytes, machine));
        let sources = std::mem::take(&mut self.targets);
        self.resolve(step.operands[0], bytes, 1, AccessKind::Write);
        let mut data = vec![0; size];
        for target in &mut self.targets {
            match sources.binary_search_by_key(&target.lane, |source| source.lane).map(|index| sources[index]) {
                Ok(source) => data.copy_from_slice(&self.memory.stores[source.store][source.at..][..size]),
                Err(_) => data.fill(0),
            }
            let place = &mut self.memory.stores[target.store][target.at..][..size];
            target.changed = *place != *data;
            place.copy_from_slice(&data);
        }
        self.check(|checker, machine| checker.copied(op, step, bytes, &sources, machine));
    }
}
