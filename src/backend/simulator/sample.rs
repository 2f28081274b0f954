//! Runs chosen work-groups of a dispatch, and stops at each `Remark::Probe` for the caller to look. That is how a time is
//! predicted for a launch that is too large to run.
//!
//! No buffer is allocated. Its pages are asked for as they are touched, and writes change only those copies.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use super::lanes::by_sub_group;
use super::machine::{MIN_STEP_COST, Machine};
use super::memory::{ADDRESS_BITS, ADDRESS_MASK, read_bits, write_bits};
use super::program::{Action, Program, Step};
use super::{Memories, access, lower};
use crate::*;
use clscope_compiler::builtins;
use clscope_compiler::ir::{AddressSpace, AtomicOp, Module, Op, Pipeline, Remark};

/// Small, because a scattered read makes a page for each word.
const PAGE_BYTES: usize = 128;

/// The contents of a dispatch's buffers and images.
pub trait Buffers {
    /// Fills `bytes`, which are zeros, from `offset` on. They may reach past the memory's end.
    fn read(&self, memory: MemoryId, offset: u64, bytes: &mut [u8]);
}

pub struct Sampler<'a> {
    machine: Machine,
    program: Arc<Program>,
    buffers: &'a dyn Buffers,
    /// By object, the memory of an argument, and the object's offset in it.
    memories: Vec<Option<(MemoryId, u64)>>,
    pages: FxHashMap<(MemoryId, u64), [u8; PAGE_BYTES]>,
    /// The work so far. A step is one instruction for one work-item.
    pub steps: u64,
}

/// Why [`Sampler::run`] has returned.
pub enum Stop {
    Probe(u32),
    GroupEnded,
    OutOfSteps,
}

/// The variable or argument that a pointer points into.
pub struct Pointee {
    pub space: AddressSpace,
    pub addresses: std::ops::Range<u64>,
    /// Equal for the arguments that are parts of one memory.
    pub store: usize,
    pub memory: Option<MemoryId>,
    pub image: Option<ImageDescription>,
}

pub fn address_of(pointer: u64) -> u64 {
    pointer & ADDRESS_MASK
}

impl<'a> Sampler<'a> {
    /// `module` has the dispatch's kernel alone.
    pub fn new(module: Module, dispatch: Dispatch, buffers: &'a dyn Buffers) -> Result<Self, Failure> {
        let mut module = Pipeline::new("add_probes", module);
        let program = module.try_run("link_builtins", builtins::link).and_then(|()| lower::lower(module.finish()));
        let program = Arc::new(program.map_err(|error| Failure::at(FailureKind::Unsupported, error))?);
        let ranges: Vec<_> = dispatch.arguments.iter().map(|value| value.memory_range().copied()).collect();
        let mut empty: Memories = ranges.iter().flatten().map(|range| (range.memory, Vec::new())).collect();
        let machine = Machine::new(program.clone(), Dispatch { check: None, ..dispatch }, u64::MAX, &mut empty)?;
        let objects = &machine.memory.objects;
        let arguments = || machine.memory.arguments.iter().zip(&ranges);
        let memories = objects.iter().map(|object| {
            let (&argument, range) =
                arguments().find(|(it, range)| range.is_some() && objects[**it].store == object.store)?;
            let distance = machine.memory.distance(object.address, objects[argument].address);
            range.map(|range| (range.memory, range.offset.wrapping_add_signed(distance)))
        });
        Ok(Self { memories: memories.collect(), machine, program, buffers, pages: FxHashMap::default(), steps: 0 })
    }

    /// Groups are numbered with the first dimension fastest. The one before must have ended.
    pub fn start_group(&mut self, index: u64) {
        self.machine.start_group(index);
    }

    /// Runs until the group passes a probe or ends, or until [`Self::steps`] passes `limit`.
    pub fn run(&mut self, limit: u64) -> Stop {
        let program = self.program.clone();
        while self.steps <= limit {
            let step = &program.steps[self.machine.next as usize];
            self.steps += self.machine.active.len().max(MIN_STEP_COST) as u64;
            match &step.action {
                &Action::Operation(Op::Remark { remark: Remark::Probe(probe), .. }) => {
                    self.machine.next += 1;
                    return Stop::Probe(probe);
                }
                Action::Operation(op @ (Op::Load(_) | Op::UniformLoad | Op::Store(_) | Op::Atomic(..))) => {
                    self.for_each_lane(|sampler, lane| sampler.access(op, step, lane));
                }
                &Action::Operation(ref op @ (Op::Copy { bytes, .. } | Op::Zero { bytes, .. })) => {
                    self.steps += u64::from(bytes) * self.machine.active.len() as u64;
                    self.for_each_lane(|sampler, lane| sampler.copy(op, step, bytes, lane));
                }
                _ if !self.machine.execute(step) => return Stop::GroupEnded,
                _ => {}
            }
        }
        Stop::OutOfSteps
    }

    /// The work-items at the probe, by local linear id, in rising order.
    pub fn active(&self) -> &[u16] {
        &self.machine.active
    }

    /// The operands of the probe, each with a value for every work-item of the group. The caller may change them.
    pub fn operand(&self, index: usize) -> &[Cell<u64>] {
        self.machine.registers.row(self.program.steps[self.machine.next as usize - 1].operands[index])
    }

    pub fn pointee(&self, pointer: u64) -> Pointee {
        let object = self.machine.memory.object(pointer);
        Pointee {
            space: object.space,
            addresses: object.address..object.address + object.size,
            store: object.store,
            memory: self.memories[(pointer >> ADDRESS_BITS) as usize].map(|(memory, _)| memory),
            image: object.image,
        }
    }

    fn for_each_lane(&mut self, mut act: impl FnMut(&mut Self, u16)) {
        (0..self.machine.active.len()).for_each(|index| act(self, self.machine.active[index]));
        self.machine.next += 1;
    }

    fn access(&mut self, op: &Op, step: &Step, lane: u16) {
        let pointer = self.machine.registers.get(step.operands[0], lane);
        let ty = if step.results.is_empty() { step.operand_type } else { step.result_type };
        let size = ty.bytes(self.machine.memory.pointer_bytes) as usize;
        let count = if step.results.is_empty() { step.operands.len() - 1 } else { step.results.len() };
        for index in 0..count {
            let at = pointer.wrapping_add((index * size) as u64);
            let old = self.read(at, size, lane);
            let operand = |position: usize| self.machine.registers.get(step.operands[position], lane);
            let new = match *op {
                Op::Store(_) if ty.is_pointer() => Some(address_of(operand(1 + index))),
                Op::Store(_) => Some(operand(1 + index)),
                Op::Load(_) | Op::UniformLoad | Op::Atomic(AtomicOp::Load, _) => None,
                Op::Atomic(atomic, _) => Some(access::updated(atomic, ty, old, operand)),
                _ => unreachable!("{op:?} is no access"),
            };
            new.into_iter().for_each(|bits| self.write(at, size, lane, bits));
            if let Some(&result) = step.results.get(index) {
                let value = if ty.is_pointer() { self.machine.memory.pointer_at(old) } else { old };
                self.machine.registers.set(result, lane, value);
            }
        }
    }

    fn copy(&mut self, op: &Op, step: &Step, bytes: u32, lane: u16) {
        let pointer = |sampler: &Self, position: usize| sampler.machine.registers.get(step.operands[position], lane);
        for offset in 0..u64::from(bytes) {
            let is_copy = matches!(op, Op::Copy { .. });
            let byte = if is_copy { self.read(pointer(self, 1).wrapping_add(offset), 1, lane) } else { 0 };
            self.write(pointer(self, 0).wrapping_add(offset), 1, lane, byte);
        }
    }

    fn read(&mut self, pointer: u64, size: usize, lane: u16) -> u64 {
        match self.bytes(pointer, size, lane) {
            Some(bytes) if bytes.len() == size => read_bits(bytes),
            Some(_) => (0..size).fold(0, |bits, at| bits | self.read(pointer + at as u64, 1, lane) << (8 * at)),
            None => 0,
        }
    }

    fn write(&mut self, pointer: u64, size: usize, lane: u16, bits: u64) {
        match self.bytes(pointer, size, lane) {
            Some(bytes) if bytes.len() == size => write_bits(bytes, bits),
            Some(_) => (0..size).for_each(|at| self.write(pointer + at as u64, 1, lane, bits >> (8 * at))),
            None => {}
        }
    }

    /// `None` out of bounds. There are fewer than `size` if they straddle two pages.
    #[inline]
    fn bytes(&mut self, pointer: u64, size: usize, lane: u16) -> Option<&mut [u8]> {
        let target = self.machine.memory.target(pointer, size as u32, lane)?;
        let Some((memory, start)) = self.memories[target.object as usize] else {
            return Some(&mut self.machine.memory.stores[target.store][target.at..][..size]);
        };
        let offset = start + self.machine.memory.offset(pointer) as u64;
        let within = (offset % PAGE_BYTES as u64) as usize;
        let page = self.pages.entry((memory, offset - within as u64)).or_insert_with(|| {
            let mut page = [0; PAGE_BYTES];
            self.buffers.read(memory, offset - within as u64, &mut page);
            self.steps += PAGE_BYTES as u64;
            page
        });
        Some(&mut page[within..PAGE_BYTES.min(within + size)])
    }
}
