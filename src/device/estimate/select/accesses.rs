//! Selects loads, stores and whatever else has an effect. A value that was loaded or stored stays in its register until
//! something may overwrite its place, and loads from neighbouring addresses become one.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Role, Selector};
use crate::estimate::backend::Vendor;
use crate::estimate::code::{Class, Kind, Node, Register, Registers, WORD};
use crate::estimate::costs;
use crate::estimate::linear::{Linear, mix};
use crate::estimate::memories::{Memory, READ_IMAGES, WRITTEN_IMAGES};
use clscope_base::sort::sort;
use clscope_compiler::builtins::Element;
use clscope_compiler::ir::*;

const IMAGE_DESCRIPTOR_WORDS: u32 = 8;
/// A larger copy is a loop.
const MAX_COPY_WORDS: u32 = 16;
const WIDEST_LOAD_BYTES: u32 = 16;
/// NVIDIA keeps no value from global memory in a register while this many others are computed.
const MAX_KEPT_DISTANCE: usize = 128;

/// The [`Class::Version`] of each memory. Later versions are greater.
pub struct Versions {
    by_memory: Vec<Writes>,
    /// The last barrier, atomic or call, which may have changed any memory that work-items share.
    fence: Option<Register>,
    /// By [`Writes::key`], the last store to each address of a run.
    by_address: FxHashMap<u64, usize>,
    /// By the span of memory that it reads and its version, the index of the last load.
    loads: FxHashMap<u64, usize>,
}

/// The writes to one memory. The last of them are a *run*: their addresses differ only by constants, so they leave
/// alone any other address that differs from theirs by a constant.
#[derive(Clone, Copy, Default)]
struct Writes {
    last: Option<Register>,
    before_run: Option<Register>,
    run_part: u64,
}

impl Writes {
    fn key(&self, address: Linear) -> u64 {
        mix(address.key(), self.before_run.map_or(u64::MAX, u64::from))
    }
}

impl Versions {
    pub fn new(memories: usize) -> Self {
        let by_memory = vec![Writes::default(); memories];
        Self { by_memory, fence: None, by_address: FxHashMap::default(), loads: FxHashMap::default() }
    }
}

fn takes_image(op: &Op) -> bool {
    let Op::Builtin(signature) = op else { return false };
    signature.parameters.first().is_some_and(|first| matches!(first.element, Element::Image(..)))
}

impl Selector<'_> {
    pub(super) fn access(&mut self, instruction: &Instruction) {
        let Instruction { op, operands, results, .. } = instruction;
        let arrays = self.arrays;
        if !op.is_pure()
            && let Some((variable, words)) = operands.iter().take(2).find_map(|&pointer| arrays.in_registers(pointer))
        {
            let mut inputs = self.uses(operands);
            inputs.push(self.array_register(variable, words));
            let outputs = self.define_unknown(results);
            return self
                .push(Node { memory: self.memories.of(operands[0]), ..self.node(Kind::Store, inputs, outputs) });
        }
        match *op {
            Op::Load(MemoryAccess { volatile: false, .. }) => self.load(operands[0], results),
            Op::Store(access) => self.store(operands[0], &operands[1..], access.volatile),
            _ if takes_image(op) => self.image(instruction),
            _ => self.other_effect(instruction),
        }
    }

    /// New versions of the memories that a loop writes, since each iteration sees the writes of the last.
    pub(super) fn carry_versions(&mut self, body: &Block) -> Registers {
        let (first, mut versions) = (Some(self.code.registers.len() as Register), Registers::new());
        body.visit(&mut |instruction| {
            if let Some(memory) = self.memories.written_by(instruction)
                && self.versions.by_memory[memory].last < first
            {
                versions.push(self.overwrite(memory));
            }
            if matches!(instruction.op, Op::Barrier { .. } | Op::Fence(..) | Op::Call(_)) && self.versions.fence < first
            {
                let version = self.new_register(Class::Version, 0);
                versions.push(*self.versions.fence.insert(version));
            }
        });
        versions
    }

    /// The version after a write to any place in the memory.
    fn overwrite(&mut self, memory: Memory) -> Register {
        let version = self.new_register(Class::Version, 0);
        self.versions.by_memory[memory] = Writes { last: Some(version), before_run: Some(version), run_part: 0 };
        version
    }

    /// The last write that may have changed what is at `address`.
    fn version_at(&self, memory: Memory, address: Linear) -> Option<Register> {
        let writes = &self.versions.by_memory[memory];
        let in_run = || self.versions.by_address.get(&writes.key(address)).map(|&version| version as Register);
        let last = if writes.run_part == address.part { writes.before_run.max(in_run()) } else { writes.last };
        match self.memories.space(memory) {
            AddressSpace::Constant => None,
            AddressSpace::Private => last,
            _ => last.max(self.versions.fence),
        }
    }

    fn lane_address(&self, pointer: Value, lane: usize, value: Value) -> Linear {
        let Linear { part, constant } = self.linear.form(pointer);
        Linear { part, constant: constant.wrapping_add(lane as i64 * i64::from(self.function.ty(value).bits() / 8)) }
    }

    /// The key of what the memory holds now, at one lane of an access that moves `value`.
    fn contents_key(&self, pointer: Value, lane: usize, value: Value) -> u64 {
        let address = self.lane_address(pointer, lane, value);
        let version = self.version_at(self.memories.of(pointer), address).map_or(u64::MAX, u64::from);
        Role::Contents.key(mix(mix(address.key(), version), self.function.ty(value).bits().into()))
    }

    fn note_contents(&mut self, pointer: Value, values: &[Value]) {
        for (lane, &value) in values.iter().enumerate() {
            self.known.insert(self.contents_key(pointer, lane, value), self.state(value));
        }
    }

    fn load(&mut self, pointer: Value, results: &[Value]) {
        let (memory, address) = (self.memories.of(pointer), self.linear.form(pointer));
        let (space, version) = (self.memories.space(memory), self.version_at(memory, address));
        let may_forget = self.setting.is_nvidia && !self.memories.is_on_chip(pointer);
        let oldest = if may_forget { self.code.registers.len().saturating_sub(MAX_KEPT_DISTANCE) } else { 0 };
        let held = |(lane, &result): (usize, &Value)| {
            let known = self.available(self.contents_key(pointer, lane, result));
            known.filter(|known| known.register.is_none_or(|register| register as usize >= oldest))
        };
        if let Some(held) = results.iter().enumerate().map(held).collect::<Option<Vec<_>>>() {
            return results.iter().zip(held).for_each(|(&result, known)| self.assign(result, known));
        }
        let (mut inputs, outputs) = (self.uses(&[pointer]), self.define_unknown(results));
        // NVIDIA's instructions read a kernel's arguments and constants in place.
        let is_fixed = inputs.iter().all(|&input| self.code.registers[input as usize].class == Class::Argument);
        let is_constant = self.function.ty(pointer) == Type::Pointer(AddressSpace::Constant);
        if self.setting.is_nvidia && self.setting.is_cuda && is_constant && is_fixed {
            return results.iter().for_each(|result| self.registers[result.index()] = None);
        }
        self.note_contents(pointer, results);
        if self.join_load(space, address, version, &outputs) {
            return;
        }
        inputs.extend(version);
        let latency = match space {
            AddressSpace::Local => self.backend.latencies.local_load,
            _ if self.code.vector_width(&outputs) == 0 => self.backend.latencies.scalar_load,
            _ => self.backend.latencies.load,
        };
        self.push(Node { memory, latency, ..self.node(Kind::Load(space), inputs, outputs) });
    }

    /// Makes a load part of an earlier one from the addresses beside it, if there is one and it has room. NVIDIA needs
    /// an alignment for that, which it can prove only in local memory.
    fn join_load(
        &mut self,
        space: AddressSpace,
        address: Linear,
        version: Option<Register>,
        outputs: &Registers,
    ) -> bool {
        let width = self.code.vector_width(outputs);
        if width == 0 || space == AddressSpace::Private || self.setting.is_nvidia && space != AddressSpace::Local {
            return false;
        }
        let key = mix(address.within(WIDEST_LOAD_BYTES.into()), version.map_or(u64::MAX, u64::from));
        let has_room = |&index: &usize| {
            let joined = self.code.vector_width(&self.code.nodes[index].outputs) + width;
            index >= self.basic_block && 4 * joined / WORD <= WIDEST_LOAD_BYTES
        };
        let Some(index) = self.versions.loads.get(&key).copied().filter(has_room) else {
            self.versions.loads.insert(key, self.code.nodes.len());
            return false;
        };
        let earlier = &mut self.code.nodes[index].outputs;
        outputs.iter().for_each(|&output| self.homes[output as usize] = self.homes[earlier[0] as usize]);
        earlier.extend_from_slice(outputs);
        true
    }

    fn store(&mut self, pointer: Value, values: &[Value], is_volatile: bool) {
        let (memory, part) = (self.memories.of(pointer), self.linear.form(pointer).part);
        let mut inputs = self.uses(&[pointer]);
        // An address that all lanes share needs vector registers too: on AMD one for an offset of 0.
        let address_width = match self.backend.vendor {
            _ if self.storage(pointer).class.is_vector() => 0,
            Vendor::Nvidia => 2 * WORD,
            _ => WORD,
        };
        inputs.extend(self.gather(values, address_width));
        let (mut writes, version) = (self.versions.by_memory[memory], self.new_register(Class::Version, 0));
        inputs.extend(writes.last.into_iter().chain(self.versions.fence));
        if writes.run_part != part {
            (writes.before_run, writes.run_part) = (writes.last, part);
        }
        self.versions.by_memory[memory] = Writes { last: Some(version), ..writes };
        for (lane, &value) in values.iter().enumerate() {
            self.versions.by_address.insert(writes.key(self.lane_address(pointer, lane, value)), version as usize);
        }
        if !is_volatile {
            self.note_contents(pointer, values);
        }
        self.push(Node { memory, ..self.node(Kind::Store, inputs, smallvec![version]) });
    }

    /// The registers of a store's data, with `extra_width` more. A store takes consecutive vector registers, so data
    /// that is constant, scalar or repeated is first copied. NVIDIA has a register that is always 0.
    fn gather(&mut self, data: &[Value], extra_width: u32) -> Registers {
        let mut held = self.uses(data);
        sort(&mut held);
        held.dedup();
        let is_copied = |&&value: &&Value| !(self.setting.is_nvidia && self.function.as_constant(value) == Some(0));
        let width: u32 = data.iter().filter(is_copied).map(|&value| self.storage(value).width).sum();
        let missing = width.saturating_sub(self.code.vector_width(&held)) + extra_width;
        if missing > 0 {
            let copies = self.new_register(Class::Uniform, missing);
            self.add(Kind::Fill, Registers::new(), smallvec![copies]);
            held.push(copies);
        }
        held
    }

    fn image(&mut self, Instruction { operands, results, .. }: &Instruction) {
        let descriptor = self.new_register(Class::Argument, IMAGE_DESCRIPTOR_WORDS * WORD);
        self.add(Kind::Pure, self.uses(&operands[..1]), smallvec![descriptor]);
        let mut inputs: Registers = smallvec![descriptor];
        if !results.is_empty() {
            inputs.extend(self.uses(&operands[1..]));
            let (outputs, latency) = (self.define_unknown(results), self.backend.latencies.load);
            let load = self.node(Kind::Load(AddressSpace::Constant), inputs, outputs);
            return self.push(Node { memory: READ_IMAGES, latency, ..load });
        }
        // A write leaves out the last channels if they are 0.
        let dropped = operands.iter().rev().take(3).take_while(|&&it| self.function.as_constant(it) == Some(0)).count();
        inputs.extend(self.gather(&operands[1..(operands.len() - dropped).max(1)], 0));
        self.push(Node { memory: WRITTEN_IMAGES, ..self.node(Kind::Store, inputs, Registers::new()) });
    }

    /// A copy, a call, a barrier, an atomic, or a function with several results.
    fn other_effect(&mut self, instruction: &Instruction) {
        let Instruction { op, operands, results, .. } = instruction;
        let (inputs, outputs) = (self.uses(operands), self.define_unknown(results));
        let mut node = self.node(Kind::Fence, inputs, outputs);
        node.working = match *op {
            Op::Call(callee) => self.callees[callee.index()],
            Op::Copy { bytes, .. } => {
                bytes.div_ceil(4).min(MAX_COPY_WORDS) * WORD + self.code.vector_width(&node.inputs)
            }
            _ => 0,
        };
        match op {
            Op::Copy { .. } | Op::Zero { .. } => {
                (node.kind, node.memory) = (Kind::Store, self.memories.of(operands[0]));
                node.inputs.extend(self.versions.fence);
                node.outputs.push(self.overwrite(node.memory));
            }
            _ if op.is_pure() => node.kind = Kind::Pure,
            _ => {
                let version = self.new_register(Class::Version, 0);
                node.inputs.extend(self.versions.fence.replace(version));
                node.outputs.push(version);
            }
        }
        self.expand(node, costs::of(self.function, instruction, self.setting_of(instruction)));
    }

    /// An array is live from its first access.
    fn array_register(&mut self, variable: VariableId, words: u32) -> Register {
        let key = Role::Array.key(variable.0.into());
        self.known.get(&key).and_then(|known| known.register).unwrap_or_else(|| {
            let register = self.new_register(Class::Varying, words * WORD);
            self.add(Kind::Fill, Registers::new(), smallvec![register]);
            self.remember(key, register);
            register
        })
    }
}
