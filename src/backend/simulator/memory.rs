//! The objects that pointers point into, and the bytes behind them.
//!
//! An *object* is a variable, or the range that a kernel argument names. Its bytes lie in a *store*: one array for all
//! private variables, one for local memory, one for constants, and one for each buffer.
//!
//! A pointer in a register has its object's number in the top 20 bits and an address in the low 44. So it still knows
//! its object however far out of bounds it goes. Stored in memory or cast to an integer, it is only the address.
//! Objects lie far apart, so an address is then taken to point into the nearest one.
//!
//! A program's `global` variables are a buffer that outlasts the launch. They can hold pointers to each other and to
//! the program's constants, so these *persistent* objects have the same addresses in every launch. The
//! buffers of a linked CUDA kernel have the addresses that its table gives, and its other objects lie above those.

use std::cell::Cell;
use std::sync::Arc;

use super::lanes::Lane;
use super::program::{Constant, Program, Variable};
use super::{Memories, variables_of};
use crate::allocation::filled;
use crate::*;
use clscope_base::sort::sort_by_key;
pub use clscope_codegen::conventions::{ADDRESS_BITS, ADDRESS_MASK, LOCAL, MAX_OFFSET, PRIVATE};
use clscope_compiler::cuda::AddressTable;
use clscope_compiler::ir::{AddressSpace, Global};
use clscope_compiler::kernel::{Argument, ArgumentKind};

/// The private memory of all of a group's work-items together.
const MAX_PRIVATE_BYTES: u64 = 256 << 20;
/// Objects start at multiples of this, which no type's alignment passes.
const ADDRESS_ALIGNMENT: u64 = 256;
/// Persistent objects have the top eighth of the address space.
const PERSISTENT_SHARE: u64 = 8;

/// Where buffers have given addresses, one that is further than this from every object belongs to none.
pub const MAX_STRAY: u64 = 2 << 20;

/// Under a check, a variable whose address escapes gets a new address each time that its lifetime begins, so that a
/// pointer from an earlier iteration or call does not pass for a current one. It takes this many addresses in turn. The
/// number is prime, so that no usual count of iterations brings the same address back.
const ADDRESSES_PER_VARIABLE: usize = 13;

/// The indices of the stores after [`PRIVATE`] and [`LOCAL`].
const CONSTANT: usize = 2;
pub const FIRST_BUFFER: usize = 3;
/// The store of the program's `global` variables, if it has any.
const GLOBAL: usize = FIRST_BUFFER;

pub fn unallocated() -> Failure {
    Failure::new(FailureKind::OutOfMemory, "the command uses a buffer that could not be allocated")
}

/// An object's name for a message. The compiler's temporaries have none.
pub fn quoted(name: &str) -> String {
    if name.is_empty() { "an unnamed value".to_owned() } else { format!("`{name}`") }
}

/// A variable, or the range that an argument names.
#[derive(Clone)]
pub struct Object {
    pub name: String,
    pub space: AddressSpace,
    pub size: u64,
    pub address: u64,
    pub store: usize,
    /// The object's offset in its store. For a private object, the offset in one work-item's part of the store.
    pub start: usize,
    /// The size of what a kernel's argument points to.
    pub element_bytes: Option<u32>,
    pub image: Option<ImageDescription>,
    /// Whether it has a value when a group starts.
    pub is_initialized: bool,
    /// Whether the kernel declares it `const` or `constant`.
    is_const: bool,
    /// For a private variable, its index in [`Program::variables`].
    pub variable: Option<u32>,
    /// The object that stands for the same variable in its next lifetime. See [`ADDRESSES_PER_VARIABLE`].
    pub next_lifetime: usize,
}

/// One work-item's access, once it is known to be in bounds.
#[derive(Clone, Copy)]
pub struct Target {
    pub lane: Lane,
    /// For a write, whether the bytes differ from what was there.
    pub changed: bool,
    pub object: u32,
    pub store: usize,
    /// The offset in the store.
    pub at: usize,
}

pub struct Memory {
    /// Object 0 is what a null pointer points to, and has no bytes.
    pub objects: Vec<Object>,
    pub stores: Vec<Vec<u8>>,
    buffers: Vec<MemoryId>,
    /// For each argument, its object; 0 for a null pointer or a sampler.
    pub arguments: Vec<usize>,
    /// The object of the first of the program's private variables.
    pub first_variable: usize,
    /// The bytes so far in the private (for one work-item), local, constant and global stores.
    sizes: [u64; 4],
    pub pointer_bytes: u32,
    /// The bits of an address that a `size_t` holds. A pointer in a register has all 44, so a large index does not wrap.
    pub address_mask: u64,
    /// Whether the dispatch gives its buffers' addresses.
    pub has_device_addresses: bool,
}

impl Memory {
    /// Takes the dispatch's buffers out of `memories`, unless it fails.
    pub fn new(program: &Program, dispatch: &Dispatch, memories: &mut Memories) -> Result<Self, Failure> {
        let module = &program.module;
        let mut memory = Memory {
            objects: Vec::new(),
            stores: Vec::new(),
            buffers: Vec::new(),
            arguments: Vec::new(),
            first_variable: 1 + module.globals.len(),
            sizes: [0; 4],
            pointer_bytes: module.pointer_bytes,
            address_mask: module.size_type().mask() & ADDRESS_MASK,
            has_device_addresses: module.kernels[0].cuda.as_ref().is_some_and(|cuda| cuda.is_linked),
        };
        let has_variables = module.globals.iter().any(|global| global.space == AddressSpace::Global);
        let variables = has_variables.then(|| variables_of(Arc::as_ptr(&dispatch.compilation)));
        memory.buffers.extend(variables);
        memory.add("", AddressSpace::Constant, 0, 1);
        for global in &module.globals {
            memory.add(&global.name, global.space, global.size, global.align).is_initialized =
                global.initializer.is_some();
        }
        for (index, Variable { declaration, .. }) in (0..).zip(&program.variables) {
            let object = memory.add(&declaration.name, AddressSpace::Private, declaration.size, declaration.align);
            object.variable = Some(index);
        }
        for (index, variable) in program.variables.iter().enumerate() {
            if variable.escapes && dispatch.check.is_some() {
                memory.add_later_lifetimes(memory.first_variable + index);
            }
        }
        for (argument, value) in module.kernels[0].arguments.iter().zip(&dispatch.arguments) {
            let object = memory.add_argument(argument, value);
            memory.arguments.push(object);
        }
        if !memory.buffers.iter().all(|&buffer| memories.contains_key(&buffer) || Some(buffer) == variables) {
            return Err(unallocated());
        }
        memory.add_joined_arguments();
        memory.allocate(dispatch.range.group_size())?;
        memory.assign_addresses(&if has_variables { persistent_objects(program, dispatch) } else { Vec::new() })?;
        if let Some(ArgumentValue::Bytes(table)) = dispatch.arguments.last().filter(|_| memory.has_device_addresses) {
            memory.adopt_addresses(table);
        }
        memory.initialize(&module.globals, AddressSpace::Constant, 0);
        for (&object, value) in memory.arguments.iter().zip(&dispatch.arguments) {
            if let ArgumentValue::Bytes(bytes) = value {
                memory.stores[CONSTANT][memory.objects[object].start..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        let new_variables = variables.filter(|variables| !memories.contains_key(variables));
        if let Some(variables) = new_variables {
            memories.insert(variables, filled(0, memory.sizes[GLOBAL], "the program's variables")?);
        }
        memory.stores.extend(memory.buffers.iter().filter_map(|buffer| memories.remove(buffer)));
        if new_variables.is_some() {
            memory.initialize(&module.globals, AddressSpace::Global, 0);
        }
        Ok(memory)
    }

    /// Each buffer's store and memory.
    pub fn buffers(&self) -> impl Iterator<Item = (usize, MemoryId)> {
        (FIRST_BUFFER..).zip(self.buffers.iter().copied())
    }

    pub fn return_buffers(self, memories: &mut Memories) {
        memories.extend(self.buffers.into_iter().zip(self.stores.into_iter().skip(FIRST_BUFFER)));
    }

    fn add(&mut self, name: &str, space: AddressSpace, size: u32, align: u32) -> &mut Object {
        let store = match space {
            AddressSpace::Private => PRIVATE,
            AddressSpace::Local => LOCAL,
            AddressSpace::Global => GLOBAL,
            _ => CONSTANT,
        };
        let start = self.sizes[store].next_multiple_of(align.max(1).into());
        self.sizes[store] = start + u64::from(size);
        self.push(name, space, size.into(), store, start)
    }

    fn push(&mut self, name: &str, space: AddressSpace, size: u64, store: usize, start: u64) -> &mut Object {
        let object = Object {
            name: name.to_owned(),
            space,
            size,
            address: 0,
            store,
            start: start as usize,
            element_bytes: None,
            image: None,
            is_initialized: store > LOCAL,
            is_const: space == AddressSpace::Constant,
            variable: None,
            next_lifetime: self.objects.len(),
        };
        self.objects.push_mut(object)
    }

    /// Makes a variable's object the first of a ring of objects, which share its bytes.
    fn add_later_lifetimes(&mut self, first: usize) {
        for _ in 1..ADDRESSES_PER_VARIABLE {
            self.objects.push(self.objects[first].clone());
            self.objects[first].next_lifetime = self.objects.len() - 1;
        }
    }

    fn add_argument(&mut self, argument: &Argument, value: &ArgumentValue) -> usize {
        let (space, pointee) = match argument.kind {
            ArgumentKind::Pointer { space, pointee } => (space, Some(pointee)),
            _ => (AddressSpace::Global, None),
        };
        let object = match value {
            ArgumentValue::Null | ArgumentValue::Sampler(_) => return 0,
            ArgumentValue::Bytes(bytes) => self.add(&argument.name, AddressSpace::Constant, bytes.len() as u32, 1),
            ArgumentValue::Local(size) => self.add(&argument.name, space, *size, pointee.map_or(1, |it| it.align)),
            ArgumentValue::Buffer(range) | ArgumentValue::Image(range, _) => {
                let known = self.buffers.iter().position(|&buffer| buffer == range.memory);
                let store = FIRST_BUFFER + known.unwrap_or(self.buffers.len());
                self.buffers.extend(known.is_none().then_some(range.memory));
                self.push(&argument.name, space, range.size, store, range.offset)
            }
        };
        object.is_const |= argument.qualifiers.is_const;
        object.element_bytes = pointee.map(|pointee| pointee.size).filter(|&size| size > 0);
        object.image = if let ArgumentValue::Image(_, description) = value { Some(*description) } else { None };
        self.objects.len() - 1
    }

    /// Arguments can name parts of one buffer that overlap or touch, and then an address does not tell which of them a
    /// pointer came from. Each such run of arguments gets one more object that spans it, for [`Self::pointer_at`].
    fn add_joined_arguments(&mut self) {
        let arguments = self.arguments.iter().map(|&index| &self.objects[index]);
        let mut parts: Vec<Object> = arguments.filter(|object| object.store >= FIRST_BUFFER).cloned().collect();
        sort_by_key(&mut parts, |part| (part.store, part.start));
        let end = |object: &Object| object.start as u64 + object.size;
        let mut parts = parts.into_iter().peekable();
        while let Some(mut joined) = parts.next() {
            let mut count = 1;
            while let Some(part) = parts.next_if(|it| it.store == joined.store && it.start as u64 <= end(&joined)) {
                joined.size = end(&joined).max(end(&part)) - joined.start as u64;
                joined.is_const &= part.is_const;
                count += 1;
            }
            if count > 1 {
                self.objects.push(joined);
            }
        }
    }

    fn allocate(&mut self, group_size: u32) -> Result<(), Failure> {
        let [private, local, constant, _] = self.sizes;
        if private * u64::from(group_size) > MAX_PRIVATE_BYTES {
            let message = format!(
                "{group_size} work-items with {private} bytes of private memory each pass the simulator's limit of \
                 {} MiB for a work-group: use smaller private arrays or a smaller local size",
                MAX_PRIVATE_BYTES >> 20
            );
            return Err(Failure::new(FailureKind::Resources, message));
        }
        for size in [private * u64::from(group_size), local, constant] {
            self.stores.push(filled(0, size, "the kernel's variables")?);
        }
        Ok(())
    }

    /// Spreads the objects evenly. Arguments that name the same bytes get the same addresses.
    fn assign_addresses(&mut self, persistent: &[usize]) -> Result<(), Failure> {
        let is_buffer = |object: &Object| object.store >= FIRST_BUFFER;
        let mut extents = vec![0; self.buffers.len()];
        for object in self.objects.iter().filter(|object| is_buffer(object)) {
            let extent = &mut extents[object.store - FIRST_BUFFER];
            *extent = (object.start as u64 + object.size).max(*extent);
        }
        let used: u64 = self.sizes.iter().chain(&extents).sum();
        let reserved = self.address_mask / PERSISTENT_SHARE;
        let room = self.address_mask - if persistent.is_empty() { 0 } else { reserved };
        let floor = if self.has_device_addresses { DEVICE_ADDRESSES.end } else { 0 };
        let gap = room.saturating_sub(floor + used) / (self.objects.len() as u64 + 1);
        let persistent_bytes: u64 = persistent.iter().map(|&object| self.objects[object].size).sum();
        let persistent_gap = reserved.saturating_sub(persistent_bytes) / (persistent.len() as u64 + 1);
        if gap.min(persistent_gap) < 4 * ADDRESS_ALIGNMENT || self.objects.len() >> (64 - ADDRESS_BITS) != 0 {
            let message = "the kernel's buffers and variables do not fit the device's address space";
            return Err(Failure::new(FailureKind::OutOfMemory, message));
        }
        let mut place = placer(floor, gap);
        let bases: Vec<u64> = extents.into_iter().map(&mut place).collect();
        for object in &mut self.objects[1..] {
            object.address = if is_buffer(object) {
                bases[object.store - FIRST_BUFFER] + object.start as u64
            } else {
                place(object.size)
            };
        }
        let mut place = placer(room, persistent_gap);
        persistent.iter().for_each(|&object| self.objects[object].address = place(self.objects[object].size));
        Ok(())
    }

    /// Moves each buffer that has an address in the table there.
    fn adopt_addresses(&mut self, table: &[u8]) {
        let mut bases = vec![None; self.stores.len() + self.buffers.len()];
        for (address, &object) in AddressTable::addresses(table).zip(&self.arguments).filter(|it| it.0 != 0) {
            bases[self.objects[object].store] = Some(address - self.objects[object].start as u64);
        }
        for object in &mut self.objects {
            object.address = bases[object.store].map_or(object.address, |base| base + object.start as u64);
        }
    }

    /// Gives the globals of one space their first values.
    fn initialize(&mut self, globals: &[Global], space: AddressSpace, lane: Lane) {
        for (index, global) in globals.iter().enumerate().filter(|(_, global)| global.space == space) {
            let Some(initializer) = &global.initializer else { continue };
            let (store, start) = (self.objects[1 + index].store, self.start(1 + index, lane));
            let bytes = &mut self.stores[store][start..][..global.size as usize];
            bytes.fill(0);
            bytes[..initializer.len()].copy_from_slice(initializer);
            for relocation in &global.relocations {
                let address = self.objects[1 + relocation.target.index()].address;
                let place = &mut bytes[relocation.offset as usize..][..self.pointer_bytes as usize];
                write_bits(place, address.wrapping_add_signed(relocation.addend));
            }
        }
    }

    /// Local memory starts as zeros, as on WebGPU.
    pub fn start_group(&mut self, globals: &[Global], lanes: &[Lane]) {
        self.stores[LOCAL].fill(0);
        self.initialize(globals, AddressSpace::Local, 0);
        if globals.iter().any(|global| global.space == AddressSpace::Private) {
            lanes.iter().for_each(|&lane| self.initialize(globals, AddressSpace::Private, lane));
        }
    }

    /// Where a work-item's copy of an object starts in its store.
    #[inline(always)]
    pub fn start(&self, object: usize, lane: Lane) -> usize {
        let Object { store, start, .. } = self.objects[object];
        if store == PRIVATE { start + usize::from(lane) * self.sizes[PRIVATE] as usize } else { start }
    }

    /// Of one work-item.
    pub fn private_bytes(&self) -> usize {
        self.sizes[PRIVATE] as usize
    }

    pub fn is_writable(&self, store: usize) -> bool {
        self.objects.iter().any(|object| object.store == store && !object.is_const)
    }

    pub fn pointer_to(&self, object: usize) -> u64 {
        (object as u64) << ADDRESS_BITS | self.objects[object].address
    }

    pub fn constant(&self, constant: Constant) -> u64 {
        match constant {
            Constant::Bits(bits) => bits,
            Constant::Global(index) => self.pointer_to(1 + index),
            Constant::Variable(index) => self.pointer_to(self.first_variable + index),
        }
    }

    /// The pointer that an integer stands for. One that is too large for an address lands far outside every object.
    pub fn pointer_at(&self, integer: u64) -> u64 {
        let address = integer & self.address_mask;
        let distance = |object: &Object| {
            let below = object.address.saturating_sub(address);
            below.max((address + 1).saturating_sub(object.address + object.size))
        };
        // Of several at one distance the last wins, which is the object that joins them.
        let nearest = (0..self.objects.len()).rev().min_by_key(|&index| distance(&self.objects[index]));
        let is_near = |&index: &usize| integer <= ADDRESS_MASK && distance(&self.objects[index]) <= MAX_STRAY;
        let nearest = nearest.filter(|index| !self.has_device_addresses || is_near(index));
        let address =
            if integer > ADDRESS_MASK { address.wrapping_add_signed(MAX_OFFSET) & ADDRESS_MASK } else { address };
        (nearest.unwrap_or(0) as u64) << ADDRESS_BITS | address
    }

    #[inline(always)]
    pub fn object(&self, pointer: u64) -> &Object {
        &self.objects[(pointer >> ADDRESS_BITS) as usize]
    }

    /// How far a pointer is from its object's start.
    #[inline(always)]
    pub fn offset(&self, pointer: u64) -> i64 {
        self.distance(pointer, self.object(pointer).address)
    }

    /// Whether a pointer is null, or so far from its object that a GPU would have no memory there.
    pub fn is_wild(&self, pointer: u64) -> bool {
        let (object, offset) = (self.object(pointer), self.offset(pointer));
        object.address == 0 || offset < -(MAX_STRAY as i64) || offset > (object.size + MAX_STRAY) as i64
    }

    /// How far `a` lies past `b`.
    #[inline(always)]
    pub fn distance(&self, a: u64, b: u64) -> i64 {
        let unused = 64 - ADDRESS_BITS;
        (a.wrapping_sub(b) << unused) as i64 >> unused
    }

    /// Sets `targets` to each lane's, and gives their store, if all are within the first lane's object. If not, `targets`
    /// means nothing.
    #[inline(always)]
    pub fn targets_in_one_object(
        &self,
        pointers: &[Cell<u64>],
        lanes: &[Lane],
        bytes: u32,
        targets: &mut Vec<Target>,
    ) -> Option<usize> {
        let index = (pointers[usize::from(*lanes.first()?)].get() >> ADDRESS_BITS) as usize;
        let (&Object { store, start, size, .. }, first) = (&self.objects[index], self.pointer_to(index));
        let (last_offset, stride) =
            (size.checked_sub(bytes.into())?, if store == PRIVATE { self.private_bytes() } else { 0 });
        targets.resize(lanes.len(), Target { lane: 0, changed: true, object: 0, store, at: 0 });
        for (target, &lane) in targets.iter_mut().zip(lanes) {
            let offset = Some(pointers[usize::from(lane)].get().wrapping_sub(first)).filter(|&it| it <= last_offset)?;
            let at = start + usize::from(lane) * stride + offset as usize;
            *target = Target { lane, changed: true, object: index as u32, store, at };
        }
        Some(store)
    }

    /// `None` if any of the bytes is outside the pointer's object.
    #[inline(always)]
    pub fn target(&self, pointer: u64, bytes: u32, lane: Lane) -> Option<Target> {
        let (index, object) = ((pointer >> ADDRESS_BITS) as usize, self.object(pointer));
        let offset = (pointer & ADDRESS_MASK).checked_sub(object.address)?;
        (offset + u64::from(bytes) <= object.size).then(|| {
            let at = self.start(index, lane) + offset as usize;
            Target { lane, changed: true, object: index as u32, store: object.store, at }
        })
    }
}

/// The objects of the `global` and `constant` variables in the user's source. The built-in library's variables come
/// after those.
fn persistent_objects(program: &Program, dispatch: &Dispatch) -> Vec<usize> {
    let own = dispatch.module().globals.iter().filter(|global| global.is_per_program()).count();
    let objects = (1..).zip(&program.module.globals).filter(|(_, global)| global.is_per_program());
    objects.map(|(object, _)| object).take(own).collect()
}

/// Returns a function that gives an address to each size that it is called with, starting after `end` and leaving about
/// `gap` between them.
fn placer(mut end: u64, gap: u64) -> impl FnMut(u64) -> u64 {
    move |size| {
        let address = (end + gap) & !(ADDRESS_ALIGNMENT - 1);
        end = address + size;
        address
    }
}

#[inline(always)]
pub fn read_bits(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
    }
}

#[inline(always)]
pub fn write_bits(bytes: &mut [u8], bits: u64) {
    match <&mut [u8; 4]>::try_from(&mut *bytes) {
        Ok(word) => *word = (bits as u32).to_le_bytes(),
        Err(_) => bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, value)| *byte = value),
    }
}
