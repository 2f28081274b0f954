//! Places, and loading and storing through them.
//!
//! An access to some of a vector's components touches only those, so that work-items can share a vector.

use super::function::Lowering;
use crate::ir::{AddressSpace, Bounded, Comparison, MemoryAccess, Op, Remark, Type, Value, Values};
use crate::opencl::tree::{Components, ExprId, ExprKind, Initializer, VariableId};
use crate::opencl::types::{Lanes, TypeId, TypeKind};

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub pointer: Value,
    pub access: MemoryAccess,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Access,
    /// It may lie past the end of its array.
    Address,
}

pub(super) enum Place {
    Whole(Memory),
    /// Some components of the vector in this memory, which has `lanes` of them.
    Components {
        vector: Memory,
        lanes: usize,
        components: Components,
    },
    /// The component of a vector of type `ty` that `index` picks. It needs no address, so the vector can stay in
    /// registers.
    Picked {
        vector: Box<Place>,
        ty: TypeId,
        index: Value,
    },
}

impl From<Memory> for Place {
    fn from(memory: Memory) -> Self {
        Place::Whole(memory)
    }
}

/// The alignment that an address is still known to have after a multiple of `step` is added to it.
fn alignment_after(align: u32, step: u32) -> u32 {
    1 << (align | step).trailing_zeros()
}

/// The runs of consecutive lanes, as first lane and length, among the first `lanes` of a vector's.
fn runs(components: &[u8], lanes: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
    let mut used = components.iter().filter(|&&lane| usize::from(lane) < lanes).fold(0u32, |set, lane| set | 1 << lane);
    std::iter::from_fn(move || {
        let first = used.trailing_zeros();
        let length = used.checked_shr(first)?.trailing_ones();
        used &= !0 << (first + length);
        Some((first as usize, length as usize))
    })
}

impl Lowering<'_, '_> {
    pub fn place(&mut self, id: ExprId) -> Place {
        match self.tree[id].kind {
            ExprKind::Swizzle(vector, ref components) => {
                let (lanes, components) = (self.lanes_of(vector).count, **components);
                Place::Components { vector: self.memory(vector, Purpose::Access), lanes, components }
            }
            ExprKind::Component(vector, index) => {
                let (place, index) = (self.place(vector), self.scalar(index));
                self.builder.span = self.tree[id].span;
                self.bound_vector(self.lanes_of(vector).count, index);
                match place {
                    Place::Whole(memory) if self.builder.ty(memory.pointer) != Type::Pointer(AddressSpace::Private) => {
                        self.indexed(memory, index, self.type_of(id)).into()
                    }
                    _ => Place::Picked { vector: Box::new(place), ty: self.type_of(vector), index },
                }
            }
            _ => self.memory(id, Purpose::Access).into(),
        }
    }

    /// The memory of an aggregate value, or of a place other than a vector's components.
    pub fn memory(&mut self, id: ExprId, purpose: Purpose) -> Memory {
        let expr = &self.tree[id];
        let (ty, span) = (expr.ty(), expr.span);
        let mut memory = match expr.kind {
            ExprKind::Variable(variable) => {
                self.builder.span = span;
                let memory = self.variable_memory(variable);
                if purpose == Purpose::Address {
                    self.pointed_to.insert(memory.pointer);
                }
                memory
            }
            ExprKind::CompoundLiteral(variable, ref initializer) => {
                let initializer = Initializer::clone(initializer);
                self.builder.span = span;
                let memory = self.variable_memory(variable);
                if purpose == Purpose::Address {
                    self.begin(memory.pointer);
                    self.pointed_to.insert(memory.pointer);
                }
                self.initialize(variable, &initializer);
                memory
            }
            ExprKind::Member(whole, offset) => {
                let whole = self.memory(whole, purpose);
                self.builder.span = span;
                self.part_of(whole, offset)
            }
            ExprKind::Element(array, index) => {
                let (memory, index) = (self.memory(array, purpose), self.scalar(index));
                self.builder.span = span;
                if purpose == Purpose::Access {
                    self.bound_inner_array(array, index);
                }
                self.indexed(memory, index, ty.ty)
            }
            ExprKind::Dereference(pointer) => {
                let pointer = self.scalar(pointer);
                self.memory_at(pointer, ty.ty)
            }
            _ => {
                let pointer = self.scalar(id);
                self.memory_at(pointer, ty.ty)
            }
        };
        memory.access.volatile = ty.qualifiers.is_volatile;
        memory
    }

    /// Records the length of an array within a struct or another array, so that an index past it can be reported. A
    /// whole variable's bounds are known already, and an array of one element may be a flexible array member.
    fn bound_inner_array(&mut self, array: ExprId, index: Value) {
        if let TypeKind::Array(_, Some(length @ 2..)) = self.types.kind(self.type_of(array))
            && !matches!(self.tree[array].kind, ExprKind::Variable(_))
        {
            let length = self.builder.constant(self.builder.ty(index), length.into());
            self.builder.bound(Bounded::InnerArray, index, length);
        }
    }

    pub fn bound_vector(&mut self, lanes: usize, index: Value) {
        let length = self.builder.constant(self.builder.ty(index), lanes as u64);
        self.builder.bound(Bounded::Vector, index, length);
    }

    pub fn memory_at(&self, pointer: Value, ty: TypeId) -> Memory {
        Memory { pointer, access: MemoryAccess { align: self.types.align(ty), volatile: false } }
    }

    pub fn variable_memory(&mut self, id: VariableId) -> Memory {
        let (align, volatile) = (self.program.alignment_of(id), self.program[id].ty.qualifiers.is_volatile);
        Memory { pointer: self.address_of(id), access: MemoryAccess { align, volatile } }
    }

    pub fn variable_place(&mut self, id: VariableId) -> Place {
        self.variable_memory(id).into()
    }

    pub fn part_of(&mut self, whole: Memory, offset: u32) -> Memory {
        let access = MemoryAccess { align: alignment_after(whole.access.align, offset), ..whole.access };
        Memory { pointer: self.builder.offset_bytes(whole.pointer, offset), access }
    }

    fn indexed(&mut self, array: Memory, index: Value, element: TypeId) -> Memory {
        let stride = self.types.size(element);
        let access = MemoryAccess { align: alignment_after(array.access.align, stride), ..array.access };
        Memory { pointer: self.builder.offset(array.pointer, index, stride), access }
    }

    fn lane_within(&mut self, vector: Memory, lane: usize, ty: Type) -> Memory {
        self.part_of(vector, lane as u32 * ty.bytes(self.types.pointer_bytes))
    }

    pub fn load(&mut self, place: &Place, ty: TypeId) -> Values {
        match (place, self.types.lanes(ty)) {
            (Place::Whole(memory), Some(Lanes { ty: Type::Bool, .. })) => {
                let byte = self.builder.load(memory.pointer, Type::I8, 1, memory.access)[0];
                let zero = self.builder.constant(Type::I8, 0);
                Values::from_elem(self.builder.compare(Comparison::Ne, byte, zero), 1)
            }
            (Place::Whole(memory), Some(lanes)) => {
                self.builder.load(memory.pointer, lanes.ty, lanes.count, memory.access)
            }
            (Place::Whole(memory), None) => Values::from_elem(self.aligned_address(*memory, ty), 1),
            (Place::Components { vector, lanes, components }, Some(result)) => {
                let components = &components[..result.count];
                let mut loaded = [None; 16];
                for (first, length) in runs(components, *lanes) {
                    let run = self.lane_within(*vector, first, result.ty);
                    let values = self.builder.load(run.pointer, result.ty, length, run.access);
                    (first..).zip(values).for_each(|(lane, value)| loaded[lane] = Some(value));
                }
                let picked = components.iter().map(|&lane| loaded.get(usize::from(lane)).copied().flatten());
                picked.map(|value| value.unwrap_or_else(|| self.builder.function.undefined(result.ty))).collect()
            }
            (Place::Components { .. }, None) => Values::new(),
            (Place::Picked { vector, ty, index }, _) => {
                let lanes = self.load(vector, *ty);
                Values::from_elem(self.pick(&lanes, *index), 1)
            }
        }
    }

    /// An aggregate value must have its type's alignment, so a member of a packed struct is copied to a temporary.
    fn aligned_address(&mut self, memory: Memory, ty: TypeId) -> Value {
        if memory.access.align >= self.types.align(ty) {
            return memory.pointer;
        }
        let copy = self.temporary(ty);
        let op = Op::Copy { bytes: self.types.size(ty), align: memory.access.align };
        self.builder.emit(op, &[copy, memory.pointer], &[]);
        copy
    }

    /// Selects the lane at `index`, which need not be constant.
    pub fn pick(&mut self, lanes: &[Value], index: Value) -> Value {
        (1..).zip(&lanes[1..]).fold(lanes[0], |picked, (position, &lane)| {
            let is_picked = self.equals(index, position);
            self.builder.select(is_picked, lane, picked)
        })
    }

    fn equals(&mut self, index: Value, position: u64) -> Value {
        let position = self.builder.constant(self.builder.ty(index), position);
        self.builder.compare(Comparison::Eq, index, position)
    }

    /// Padding need not be written before it is copied to global memory.
    fn state_padding(&mut self, destination: Value, ty: TypeId) {
        if let Type::Pointer(AddressSpace::Global | AddressSpace::Generic) = self.builder.ty(destination) {
            let padding = self.types.padding(ty);
            if !padding.is_empty() {
                self.builder.remark(Remark::Padding(padding.into()), &[]);
            }
        }
    }

    pub fn store(&mut self, place: &Place, ty: TypeId, values: &[Value]) {
        match place {
            Place::Whole(memory) if self.types.is_aggregate(ty) => {
                let (bytes, align) = (self.types.size(ty), memory.access.align.min(self.types.align(ty)));
                if bytes > 0 {
                    self.state_padding(memory.pointer, ty);
                    self.builder.emit(Op::Copy { bytes, align }, &[memory.pointer, values[0]], &[]);
                }
            }
            Place::Whole(memory) if self.builder.ty(values[0]) == Type::Bool => {
                let byte = self.builder.resize(values[0], Type::I8, false);
                self.builder.store(memory.pointer, &[byte], memory.access);
            }
            Place::Whole(memory) => self.builder.store(memory.pointer, values, memory.access),
            Place::Components { vector, lanes, components } => {
                let components = &components[..values.len()];
                let mut stored = [values[0]; 17];
                components.iter().zip(values).for_each(|(&lane, &value)| stored[usize::from(lane).min(16)] = value);
                for (first, length) in runs(components, *lanes) {
                    let run = self.lane_within(*vector, first, self.builder.ty(values[0]));
                    self.builder.store(run.pointer, &stored[first..first + length], run.access);
                }
            }
            Place::Picked { vector, ty, index } => {
                let mut lanes = self.load(vector, *ty);
                for (position, lane) in (0..).zip(&mut lanes) {
                    let is_picked = self.equals(*index, position);
                    *lane = self.builder.select(is_picked, values[0], *lane);
                }
                self.store(vector, *ty, &lanes);
            }
        }
    }
}
